//! The states that can follow a state, found by running the engine's interpreter on each input.

use std::collections::BTreeMap;

use storyproof_engine::{
    BattleOutcome, Fault, Input, Outcome, Pause, QteOutcome, State,
    interpreter::{At, Exact, Interpreter, Machine, Packed, Reader, Stop},
};
use storyproof_story::*;

use super::{
    endless,
    places::{Place, PlaceCache, Places, ROAMING, Touch},
};
use crate::{
    limits::{Limit, Limits},
    reduce::Reduced,
};

/// Chains longer than this are watched for loops, which is slower than running them.
const UNWATCHED_STEPS: u32 = 200;

/// What every thread of one search shares.
pub struct Space<'a> {
    pub reduced: Reduced,
    pub limits: &'a Limits<'a>,
    pub places: Places,
    /// Holds the number of a state's place.
    pub place: Field,
    pub start: Vec<u64>,
    watches_fleeing: bool,
    /// The items whose count is read.
    items: Vec<VariableId>,
    /// The items of which it is read whether they are equipped.
    gear: Vec<(VariableId, SlotId)>,
}

impl<'a> Space<'a> {
    pub fn new(original: &Story, start: &State, limits: &'a Limits<'a>) -> Self {
        let mut reduced = Reduced::of(original, start);
        let has_touch = original.stages.iter().any(|stage| stage.trigger == Trigger::Touch);
        let watches_fleeing = has_touch && original.battles.iter().any(|battle| battle.flee.is_some());
        let max = if watches_fleeing { i32::MAX } else { most_places(&reduced.story, start) };
        let slot: SlotId = reduced.story.add(Slot { role: Role::Spare, min: 0, max, start: 0 });
        reduced.story.pack();

        let (story, places) = (&reduced.story, Places::new());
        let mut words = story.layout.start.clone();
        original.ids().for_each(|slot| story.field(slot).write(&mut words, start.slot(original, slot).into()));
        let mut control = start.control().clone();
        // The reduced story shows no messages, and so is never paused at one.
        if let (Pause::Message(_), At::Script(pc)) = (control.pause, control.at) {
            (control.pause, control.at) = (Pause::Ready, At::Script(pc.next()));
        }
        let number = if control.pause == Pause::Roaming {
            ROAMING
        } else {
            places.cache().number(&Place { control, ..Place::default() })
        };
        story.field(slot).write(&mut words, number.into());
        let items: Vec<_> = story.items().map(|(item, _)| item).filter(|&item| reduced.reads(item)).collect();
        let gear = items
            .iter()
            .filter_map(|&item| Some((item, story[item].equipped().filter(|slot| reduced.is_read[slot.index()])?)));
        Self {
            place: *story.field(slot),
            gear: gear.collect(),
            items,
            reduced,
            limits,
            places,
            start: words,
            watches_fleeing,
        }
    }

    pub fn story(&self) -> &Story {
        &self.reduced.story
    }

    /// Asks the interpreter a question about a packed state.
    #[inline]
    pub fn read<T>(&self, words: &[u64], question: impl FnOnce(&mut Reader<'_, &mut Packed<'_, &[u64]>>) -> T) -> T {
        question(&mut Reader::new(self.story(), &mut Packed::new(self.story(), words)))
    }
}

/// A bound on the places of a story. With no calls, queue or host answers, a place is a line and a runner.
fn most_places(story: &Story, start: &State) -> i32 {
    let has_more = story.code.iter().any(|instr| matches!(instr, Instr::Call(_) | Instr::Trigger(_)))
        || !story.host_code.is_empty();
    if has_more || start.control().at != At::Settle {
        return i32::MAX;
    }
    let runners = story.runners();
    let pauses = story.rows::<Pc>().filter(|(_, instr)| {
        matches!(
            instr,
            Instr::Choose(_) | Instr::Battle(_) | Instr::Qte(_) | Instr::Random(_) | Instr::Shop(_) | Instr::Pick(_)
        )
    });
    let pauses: usize = pauses.map(|(pc, _)| runners[story.heading_at(pc).index()].len()).sum();
    let (ends, runaways) = (story.endings.len() + story.divisions.len() + 3, story.marks.len() * 3);
    (pauses + ends + runaways).try_into().unwrap_or(i32::MAX)
}

/// What runs did, apart from where they led.
#[derive(Clone, Default)]
pub struct Sightings {
    pub entered: Vec<bool>,
    /// For each `[Take]` that took too much, the first state and input with which it did.
    pub overdraws: BTreeMap<Pc, (u32, Input)>,
    /// Likewise for each battle that fleeing leads back into.
    pub flee_loops: BTreeMap<Pc, (u32, Input)>,
    /// The most steps that any one input led to.
    pub longest_chain: u32,
}

impl Sightings {
    pub fn merge(&mut self, other: &Self) {
        self.entered.iter_mut().zip(&other.entered).for_each(|(mine, theirs)| *mine |= theirs);
        for (mine, theirs) in [(&mut self.overdraws, &other.overdraws), (&mut self.flee_loops, &other.flee_loops)] {
            for (&pc, &found) in theirs {
                mine.entry(pc)
                    .and_modify(|first| *first = if found.0 < first.0 { found } else { *first })
                    .or_insert(found);
            }
        }
        self.longest_chain = self.longest_chain.max(other.longest_chain);
    }
}

/// What the run of one input does.
#[derive(Default)]
pub struct Notes {
    pub sightings: Sightings,
    /// The state being expanded and the input being tried.
    origin: Option<(u32, Input)>,
    sleepers: Vec<BodyId>,
    /// If set, collects the marks entered, in order.
    pub trail: Option<Vec<MarkId>>,
}

/// The store that the search runs on.
pub struct Probe<'a> {
    pub slots: Packed<'a, &'a mut [u64]>,
    pub notes: &'a mut Notes,
}

impl Exact for Probe<'_> {
    #[inline]
    fn get(&self, slot: SlotId) -> i64 {
        self.slots.get(slot)
    }
}

impl Machine for Probe<'_> {
    #[inline]
    fn store(&mut self, slot: SlotId, value: i64) {
        self.slots.store(slot, value);
    }

    #[inline]
    fn entered(&mut self, mark: MarkId) {
        const LONGEST_TRAIL: usize = 10_000;
        self.notes.sightings.entered[mark.index()] = true;
        if let Some(trail) = self.notes.trail.as_mut().filter(|trail| trail.len() < LONGEST_TRAIL) {
            trail.push(mark);
        }
    }

    fn slept(&mut self, body: BodyId, time: Millis) {
        self.notes.sleepers.retain(|&sleeper| sleeper != body);
        self.notes.sleepers.extend((time.0 > 0).then_some(body));
    }

    #[inline]
    fn taking(&mut self, pc: Pc, held: i64, taken: i64) {
        if let (true, Some(origin)) = (taken > held, self.notes.origin) {
            self.notes.sightings.overdraws.entry(pc).or_insert(origin);
        }
    }
}

/// One input and what came of it.
pub struct Successor<'a> {
    pub input: Input,
    pub words: &'a [u64],
    pub steps: u32,
    pub trail: &'a [MarkId],
}

/// One thread's means of expanding states. It must be given them in rising order.
pub struct Expander<'a> {
    space: &'a Space<'a>,
    pub places: PlaceCache<'a>,
    pub notes: Notes,
    /// For each scene, the bodies that may still do something new.
    bodies: Vec<Vec<BodyId>>,
    /// The idle stages that have entered every mark that they can.
    is_spent: Vec<bool>,
    inputs: Vec<Input>,
    place: Place,
    words: Vec<u64>,
}

impl<'a> Expander<'a> {
    pub fn new(space: &'a Space<'a>) -> Self {
        let story = space.story();
        let sightings = Sightings { entered: vec![false; story.marks.len()], ..Sightings::default() };
        Self {
            space,
            places: space.places.cache(),
            notes: Notes { sightings, ..Notes::default() },
            bodies: story.scenes.iter().map(|scene| scene.bodies.clone()).collect(),
            is_spent: vec![false; story.stages.len()],
            inputs: Vec::new(),
            place: Place::default(),
            words: space.start.clone(),
        }
    }

    /// An expander whose successors come with the marks entered on the way.
    pub fn tracing(space: &'a Space<'a>) -> Self {
        let mut expander = Self::new(space);
        expander.notes.trail = Some(Vec::new());
        expander
    }

    /// Stops trying the stages that can change nothing and have nothing more to show.
    pub fn retire_idle_stages(&mut self, entered: &[bool]) {
        let story = self.space.story();
        for (is_spent, marks) in self.is_spent.iter_mut().zip(&self.space.reduced.idle) {
            *is_spent = marks.as_ref().is_some_and(|marks| marks.iter().all(|mark| entered[mark.index()]));
        }
        let is_done = |&stage: &StageId| self.is_spent[stage.index()] && story[stage].when.is_none();
        self.bodies.iter_mut().for_each(|bodies| bodies.retain(|&body| !story[body].stages.iter().all(is_done)));
    }

    /// Visits each successor of the state `from`, which is numbered `id`, but for `from` itself.
    #[inline]
    pub fn expand(&mut self, id: u32, from: &[u64], mut visit: impl FnMut(Successor<'_>)) -> Result<(), Limit> {
        let number = self.space.place.read(from) as u32;
        self.inputs.clear();
        match self.places.place(number).control.pause {
            Pause::Roaming => self.list_actions(from),
            pause => self.list_answers(pause),
        }
        for index in 0..self.inputs.len() {
            let input = self.inputs[index];
            self.notes.origin = Some((id, input));
            if let Some(steps) = self.take(from, number, input)?
                && self.words.iter().ne(from)
            {
                visit(Successor {
                    input,
                    words: &self.words,
                    steps,
                    trail: self.notes.trail.as_deref().unwrap_or_default(),
                });
            }
        }
        Ok(())
    }

    #[inline]
    fn list_actions(&mut self, from: &[u64]) {
        let (space, story) = (self.space, self.space.story());
        space.read(from, |reader| {
            let scene = reader.scene();
            for &body in &self.bodies[scene.index()] {
                match reader.stands_in(body, scene).then(|| reader.active_stage(body)) {
                    None | Some(Ok(None)) => {}
                    Some(Ok(Some(stage))) if self.is_spent[stage.index()] => {}
                    Some(Ok(Some(stage))) if story[stage].trigger == Trigger::Touch => {
                        self.inputs.push(Input::Touch(body))
                    }
                    Some(_) => self.inputs.push(Input::Talk(body)),
                }
            }
            self.inputs.extend(story[scene].exits.iter().map(|exit| Input::Walk(exit.to)));
            self.inputs.extend(story.entries.iter().copied().map(Input::Start));
            for &(item, equipped) in &space.gear {
                self.inputs.push(if reader.number(equipped) == 0 { Input::Equip(item) } else { Input::Unequip(item) });
            }
            for (variable, values) in &space.reduced.host_values {
                self.inputs.extend(values.iter().map(|&value| Input::Set(*variable, value)));
            }
        });
    }

    fn list_answers(&mut self, pause: Pause) {
        let (space, story, inputs) = (self.space, self.space.story(), &mut self.inputs);
        let items = space.items.iter().copied();
        match pause {
            Pause::Roaming | Pause::Over(_) => {}
            Pause::Ready | Pause::Message(_) | Pause::Host(_) => inputs.push(Input::Continue),
            Pause::Ask(_) => inputs.extend([true, false].map(Input::Assume)),
            Pause::Chance(random) => {
                inputs.extend((1..=story[random].branches.len() as u32).chain([0]).map(Input::Roll))
            }
            Pause::Choice(choice) => {
                inputs.extend((0..story[choice].options.len() as u32).map(Input::Choose));
                inputs.extend(story[choice].dismissible.then_some(Input::Cancel));
            }
            Pause::Battle(_) => {
                inputs.extend([BattleOutcome::Win, BattleOutcome::Lose, BattleOutcome::Flee].map(Input::Battle))
            }
            Pause::Qte(_) => inputs.extend([QteOutcome::Success, QteOutcome::Failure].map(Input::Qte)),
            // A deal or a pick in things that nothing reads is as good as none.
            Pause::Shop(shop) => {
                let goods = story[shop].goods.iter().map(|good| good.0).filter(|&good| space.reduced.reads(good));
                inputs.extend([Input::Leave].into_iter().chain(goods.map(Input::Buy)).chain(items.map(Input::Sell)));
            }
            Pause::Pick(variable) => {
                inputs.extend(
                    [Input::Cancel].into_iter().chain(items.filter(|_| space.reduced.reads(variable)).map(Input::Pick)),
                );
            }
        }
    }

    /// Leaves the state after `input` in `self.words`, and gives the steps that it took. `None` if it is refused.
    #[inline]
    fn take(&mut self, from: &[u64], number: u32, input: Input) -> Result<Option<u32>, Limit> {
        let (space, story) = (self.space, self.space.story());
        self.words.iter_mut().zip(from).for_each(|(word, from)| *word = *from);
        let before = self.places.place(number);
        self.place.control.clone_from(&before.control);
        let (touch, at) = (before.touch, before.control.at);
        self.notes.trail.iter_mut().for_each(Vec::clear);

        let machine = Probe { slots: Packed::new(story, &mut self.words[..]), notes: &mut self.notes };
        let mut interpreter = Interpreter { story, machine, control: &mut self.place.control };
        if interpreter.accept(input).is_err() {
            return Ok(None);
        }
        let runner = interpreter.control.runner;
        self.place.runaway = match interpreter.run(UNWATCHED_STEPS) {
            Stop::Paused => None,
            Stop::Winded | Stop::Cue(_) => endless::follow(&mut interpreter, space.limits)?,
        };
        let steps = std::mem::take(&mut self.place.control.steps);
        self.notes.sightings.longest_chain = self.notes.sightings.longest_chain.max(steps);
        if space.watches_fleeing {
            self.watch_fleeing(from, input, touch, at, runner);
        }
        let number = if self.place.control.pause == Pause::Roaming && self.place.runaway.is_none() {
            ROAMING
        } else {
            self.number_place()
        };
        space.place.write(&mut self.words, number.into());
        Ok(Some(steps))
    }

    /// Forgets what no longer matters at the place reached, so that equal states are packed alike.
    fn number_place(&mut self) -> u32 {
        if self.place.runaway.is_some() {
            self.place.control.pause = Pause::Over(Outcome::Fault(Fault::Runaway));
        }
        if let pause @ Pause::Over(_) = self.place.control.pause {
            self.words.fill(0);
            self.place = Place { runaway: self.place.runaway, ..Place::default() };
            self.place.control.pause = pause;
        } else if matches!(self.place.control.at, At::Settle | At::Gate(_)) {
            self.place.control.runner = BodyId::default();
        }
        self.places.number(&self.place)
    }

    fn watch_fleeing(&mut self, from: &[u64], input: Input, touch: Option<Touch>, at: At, runner: BodyId) {
        let story = self.space.story();
        self.place.touch = match input {
            Input::Touch(body) => {
                let stage = self.space.read(from, |reader| reader.active_stage(body)).ok().flatten();
                stage.map(|stage| Touch { stage, slept: false, fled_from: None })
            }
            _ => touch,
        };
        if let Some(touch) = &mut self.place.touch {
            let body = story[touch.stage].body;
            touch.slept |= self.notes.sleepers.contains(&body);
            if let (Input::Battle(BattleOutcome::Flee), At::Script(pc), true) = (input, at, runner == body) {
                touch.fled_from = Some(pc);
            }
        }
        self.notes.sleepers.clear();
        if let (Pause::Roaming, Some(Touch { stage, slept: false, fled_from: Some(battle) })) =
            (self.place.control.pause, self.place.touch)
            && !self.notes.sightings.flee_loops.contains_key(&battle)
            && self.starts_again(stage, battle)
        {
            self.notes.sightings.flee_loops.extend(self.notes.origin.map(|origin| (battle, origin)));
        }
    }

    /// Whether walking into the body again leads to the same battle, or to a prompt of the same stage.
    fn starts_again(&self, stage: StageId, battle: Pc) -> bool {
        let (story, mut words, mut control) = (self.space.story(), self.words.clone(), self.place.control.clone());
        let body = story[stage].body;
        let is_same_stage = self.space.read(&words, |reader| reader.active_stage(body)) == Ok(Some(stage));
        let mut again = Interpreter { story, machine: Packed::new(story, &mut words[..]), control: &mut control };
        again.accept(Input::Touch(body)).is_ok()
            && again.run(UNWATCHED_STEPS) == Stop::Paused
            && (control.at == At::Script(battle)
                || (is_same_stage && (control.pause.is_prompt() || matches!(control.pause, Pause::Chance(_)))))
    }
}
