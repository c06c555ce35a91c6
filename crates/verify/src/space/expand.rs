//! The states that can follow a state, found by running the engine's interpreter on each input.

use std::collections::BTreeMap;

use storyproof_engine::{
    Fault, Input, Outcome, Pause,
    interpreter::{At, Control, Exact, Interpreter, Machine, Packed, Reader, Stop},
};
use storyproof_story::*;

use super::{
    Space, endless,
    places::{Place, PlaceCache, ROAMING, Touch},
};
use crate::limits::Limit;

/// Chains longer than this are watched for loops, which is slower than running them.
const UNWATCHED_STEPS: u32 = 200;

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
            pause => self.space.list_answers(pause, &mut self.inputs),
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

    /// The state after one input, if it is taken.
    pub fn follow(&mut self, from: &[u64], input: Input) -> Result<Option<Successor<'_>>, Limit> {
        self.notes.origin = Some((0, input));
        let steps = self.take(from, self.space.place.read(from) as u32, input)?;
        Ok(steps.map(|steps| Successor {
            input,
            words: &self.words,
            steps,
            trail: self.notes.trail.as_deref().unwrap_or_default(),
        }))
    }

    pub fn place_of(&mut self, words: &[u64]) -> &Place {
        self.places.place(self.space.place.read(words) as u32)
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
            space.list_host_actions(|slot| reader.number(slot) != 0, &mut self.inputs);
        });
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
        let stage = |body| self.space.read(from, |reader| reader.active_stage(body)).ok().flatten();
        let touch = if let Input::Touch(body) = input { stage(body).map(Touch::new) } else { touch };
        self.place.touch = touch.map(|touch| touch.after(story, Some((input, at, runner)), &self.notes.sleepers));
        self.notes.sleepers.clear();
        if let (Pause::Roaming, Some(Touch { stage, slept: false, fled_from: Some(battle) })) =
            (self.place.control.pause, self.place.touch)
            && !self.notes.sightings.flee_loops.contains_key(&battle)
            && self.starts_again(stage, battle)
        {
            self.notes.sightings.flee_loops.extend(self.notes.origin.map(|origin| (battle, origin)));
        }
    }

    fn starts_again(&self, stage: StageId, battle: Pc) -> bool {
        let (story, mut words) = (self.space.story(), self.words.clone());
        let machine = Packed::new(story, &mut words[..]);
        starts_again(&mut Interpreter { story, machine, control: &mut self.place.control.clone() }, stage, battle)
    }
}

/// Whether walking into the body of `stage` again leads to the same battle, or to a prompt of the same stage.
pub fn starts_again<M: Machine>(roaming: &mut Interpreter<'_, M>, stage: StageId, battle: Pc) -> bool {
    let body = roaming.story[stage].body;
    let is_same_stage = Reader::new(roaming.story, &mut roaming.machine).active_stage(body) == Ok(Some(stage));
    let pauses = roaming.accept(Input::Touch(body)).is_ok() && roaming.run(UNWATCHED_STEPS) == Stop::Paused;
    let Control { at, pause, .. } = *roaming.control;
    pauses && (at == At::Script(battle) || (is_same_stage && (pause.is_prompt() || matches!(pause, Pause::Chance(_)))))
}
