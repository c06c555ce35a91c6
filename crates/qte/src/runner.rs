//! Runs chains of steps against timestamped input.

use alloc::{boxed::Box, collections::VecDeque, vec::Vec};

use crate::{
    ChainId, Challenge, Context, Event, Failure, Grade, Input, Millis, Progress, Reaction, Settings, Step, WrongKey,
    attempt::Attempt,
};

/// More keys than hands and a gamepad can hold. Past it, the first to go down is forgotten.
const MOST_HELD: usize = 32;

type Queue = VecDeque<(ChainId, Event)>;

/// Steps that must all be passed, one after another.
pub struct Chain<K> {
    steps: Vec<Box<dyn Challenge<K>>>,
    settings: Settings,
    listener: Option<Box<dyn FnMut(Event) + Send + Sync>>,
}

impl<K: PartialEq + Send + Sync + 'static> Chain<K> {
    /// A chain of built-in steps, with the default settings.
    pub fn new(steps: impl IntoIterator<Item = Step<K>>) -> Self {
        steps.into_iter().fold(Self { steps: Vec::new(), settings: Settings::default(), listener: None }, Self::then)
    }

    /// Adds a built-in step.
    #[must_use]
    pub fn then(self, step: Step<K>) -> Self {
        self.then_custom(Attempt::new(step))
    }

    /// Adds a step of the game's own kind.
    #[must_use]
    pub fn then_custom(mut self, step: impl Challenge<K> + 'static) -> Self {
        self.steps.push(Box::new(step));
        self
    }

    /// Sets how strictly it is judged.
    #[must_use]
    pub fn with(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Sends its events to a closure, in place of [`Runner::poll`].
    #[must_use]
    pub fn on_event(self, listener: impl FnMut(Event) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Box::new(listener)), ..self }
    }
}

/// Runs any number of chains at once. Only starting one allocates.
///
/// Give it a frame's inputs, in order, before that frame's [`update`](Self::update). Time never runs
/// back: an earlier timestamp is taken as the latest one seen.
pub struct Runner<K> {
    now: Millis,
    held: [Option<K>; MOST_HELD],
    running: Vec<Running<K>>,
    queue: Queue,
    /// How many of the running chains have been polled for progress since anything last happened.
    polled: usize,
    started: u64,
}

struct Running<K> {
    id: ChainId,
    chain: Chain<K>,
    step: usize,
    began: Millis,
    is_over: bool,
    /// Its latest, if that has not been polled.
    progress: Option<Progress>,
    /// To the input being handled.
    reaction: Reaction,
}

impl<K> Default for Runner<K> {
    fn default() -> Self {
        Self {
            now: Millis(0),
            held: [const { None }; MOST_HELD],
            running: Vec::new(),
            queue: Queue::new(),
            polled: 0,
            started: 0,
        }
    }
}

impl<K: PartialEq + Clone> Runner<K> {
    /// Starts a chain at `now`.
    pub fn start(&mut self, now: Millis, chain: Chain<K>) -> ChainId {
        self.advance(now);
        self.started += 1;
        let id = ChainId(self.started);
        self.running.push(Running {
            id,
            chain,
            step: 0,
            began: self.now,
            is_over: false,
            progress: None,
            reaction: Reaction::Unwanted,
        });
        // Each step can leave one `Passed`, and each chain its end.
        self.queue.reserve(self.running.iter().map(|running| running.chain.steps.len() + 1).sum());
        if let Some(running) = self.running.last_mut() {
            running.begin(self.now, &self.held, &mut self.queue);
        }
        self.advance(now);
        id
    }

    /// Takes something that the player did at the instant `at`. Tell it of keys even while no chain runs.
    pub fn input(&mut self, at: Millis, input: &Input<K>) {
        self.advance(at);
        if !self.track_keys(input) {
            return;
        }
        let (now, held, queue) = (self.now, &self.held, &mut self.queue);
        for Running { chain, step, began, reaction, .. } in &mut self.running {
            let context = Context { elapsed: Millis(now.0 - began.0), settings: &chain.settings, held };
            *reaction = chain.steps[*step].input(input, &context);
        }
        // A key that one chain wants is not a wrong key for the others.
        let is_wrong = matches!(input, Input::KeyDown(_) | Input::Click(_))
            && self.running.iter().all(|running| running.reaction == Reaction::Unwanted);
        for running in &mut self.running {
            match running.reaction {
                Reaction::Unwanted if is_wrong && running.chain.settings.wrong_key == WrongKey::Fail => {
                    running.fail(now, Failure::WrongKey, queue)
                }
                Reaction::Unwanted => {}
                Reaction::Taken => running.report(now, held, queue),
                Reaction::Passed(grade) => running.pass(now, grade, held, queue),
                Reaction::Failed(reason) => running.fail(now, reason, queue),
            }
        }
        self.advance(at);
    }

    /// Lets time pass up to `now`, and reports each running chain's progress.
    pub fn update(&mut self, now: Millis) {
        self.advance(now);
        self.running.iter_mut().for_each(|running| running.report(self.now, &self.held, &mut self.queue));
    }

    /// Calls a chain off, which it reports as a failure. Does nothing if the chain has ended by `now`.
    pub fn cancel(&mut self, now: Millis, chain: ChainId) {
        self.advance(now);
        self.running
            .extract_if(.., |running| running.id == chain)
            .for_each(|mut running| running.fail(self.now, Failure::Cancelled, &mut self.queue));
    }

    /// The next event of the chains that have no closure. Of a chain's `Progress`, only the latest waits, and comes last.
    pub fn poll(&mut self) -> Option<(ChainId, Event)> {
        self.queue.pop_front().or_else(|| {
            self.running.iter_mut().skip(self.polled).find_map(|running| {
                self.polled += 1;
                Some((running.id, Event::Progress(running.progress.take()?)))
            })
        })
    }

    /// How a chain stands; `None` once it has ended.
    pub fn progress(&self, chain: ChainId) -> Option<Progress> {
        self.running.iter().find(|running| running.id == chain).map(|running| running.progress(self.now, &self.held))
    }

    /// Says whether the input is news, which auto-repeat is not.
    fn track_keys(&mut self, input: &Input<K>) -> bool {
        let (Input::KeyDown(key) | Input::KeyUp(key)) = input else { return true };
        match (input, self.held.iter().position(|held| held.as_ref() == Some(key))) {
            (Input::KeyDown(_), None) => {
                self.held.rotate_right(1);
                self.held[0] = Some(key.clone());
            }
            (Input::KeyUp(_), Some(position)) => {
                self.held[position] = None;
                self.held[position..].rotate_left(1);
            }
            _ => return false,
        }
        true
    }

    /// Settles, in order of time, every hold that completes and every limit that passes up to `now`.
    fn advance(&mut self, now: Millis) {
        (self.now, self.polled) = (self.now.max(now), 0);
        loop {
            self.running.retain(|running| !running.is_over);
            let Some(running) = self.running.iter_mut().min_by_key(|running| running.due().0) else { return };
            match running.due() {
                (at, _) if at > self.now => return,
                (at, true) => running.pass(at, None, &self.held, &mut self.queue),
                (at, false) => running.fail(at, Failure::TimedOut, &mut self.queue),
            }
        }
    }
}

impl<K> Running<K> {
    /// The closing instant is outside the limit, so an input at it is late.
    fn deadline(&self) -> Millis {
        Millis(self.began.0.saturating_add(self.chain.settings.allow(self.chain.steps[self.step].limit()).0))
    }

    /// When the step ends if nothing more happens, and whether it is passed then.
    fn due(&self) -> (Millis, bool) {
        let passes = self.chain.steps[self.step]
            .passes_at(&self.chain.settings)
            .map(|after| Millis(self.began.0.saturating_add(after.0)));
        passes.filter(|&at| at <= self.deadline()).map_or((self.deadline(), false), |at| (at, true))
    }

    fn progress(&self, now: Millis, held: &[Option<K>]) -> Progress {
        let context = Context { elapsed: Millis(now.0 - self.began.0), settings: &self.chain.settings, held };
        let (value, goal) = self.chain.steps[self.step].progress(&context);
        Progress { step: self.step, value, goal, time_left: Millis(self.deadline().0 - now.0) }
    }

    fn emit(&mut self, event: Event, queue: &mut Queue) {
        match (&mut self.chain.listener, event) {
            (Some(listener), _) => listener(event),
            (None, Event::Progress(progress)) => self.progress = Some(progress),
            (None, _) => {
                self.progress = None;
                queue.push_back((self.id, event));
            }
        }
    }

    fn report(&mut self, now: Millis, held: &[Option<K>], queue: &mut Queue) {
        self.emit(Event::Progress(self.progress(now, held)), queue);
    }

    fn begin(&mut self, at: Millis, held: &[Option<K>], queue: &mut Queue) {
        self.began = at;
        let Some(step) = self.chain.steps.get_mut(self.step) else {
            self.is_over = true;
            return self.emit(Event::Succeeded { at }, queue);
        };
        step.begin(&Context { elapsed: Millis(0), settings: &self.chain.settings, held });
        self.report(at, held, queue);
    }

    fn pass(&mut self, at: Millis, grade: Option<Grade>, held: &[Option<K>], queue: &mut Queue) {
        self.emit(Event::Passed { step: self.step, at, grade }, queue);
        self.step += 1;
        self.begin(at, held, queue);
    }

    fn fail(&mut self, at: Millis, reason: Failure, queue: &mut Queue) {
        self.is_over = true;
        self.emit(Event::Failed { step: self.step, at, reason }, queue);
    }
}
