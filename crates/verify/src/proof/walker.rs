//! Takes steps in the real interpreter, a room at a time, and notes what they read, change and lead to.

use foldhash::HashMap;
use storyproof_engine::{Fault, Input, Outcome, Pause};
use storyproof_story::*;

use super::Ground;
use crate::{
    blame::Stride,
    space::{Expander, Runaway},
};

/// Past this many of one deed, the rest of a stretch of them is one deed.
const MOST_GROUND_SINGLY: usize = 50_000;

/// An input. One taken while roaming has the scene of the room to walk to first, if that matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub stand: Option<SceneId>,
    pub input: Input,
}

/// Something that a play can do and a verdict turns on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Happening {
    Ending(EndingId),
    GameOver,
    Fault(ExprId),
    /// A chain that the engine gives up on, by its heading, and whether it is endless.
    Runaway(MarkId, Option<bool>),
    /// The rule's condition holds while the player roams.
    Holds(RuleId),
    Overdraw(Pc),
    FleeLoop(Pc),
    Mark(MarkId),
}

impl Happening {
    /// Whether it is only a sign that a writer has overlooked something.
    pub fn is_a_slip(self) -> bool {
        matches!(self, Self::Overdraw(_) | Self::FleeLoop(_))
    }
}

/// The steps from one roaming state to the next.
pub struct Deed {
    pub steps: Vec<Step>,
    /// Roughly: the slots in the conditions of all that it ran.
    pub reads: Vec<SlotId>,
    pub writes: Vec<SlotId>,
    /// The rooms that it begins and ends in.
    pub rooms: [usize; 2],
}

pub struct Walker<'g> {
    pub ground: &'g Ground<'g>,
    expander: Expander<'g>,
    /// What the steps since it was last cleared have led to.
    pub happenings: Vec<Happening>,
}

impl<'g> Walker<'g> {
    pub fn new(ground: &'g Ground<'g>) -> Self {
        Self { ground, expander: Expander::tracing(ground.space), happenings: Vec::new() }
    }

    pub fn pause(&mut self, words: &[u64]) -> Pause {
        let place = self.expander.place_of(words);
        place.control.pause
    }

    pub fn control(&mut self, words: &[u64]) -> storyproof_engine::interpreter::Control {
        self.expander.place_of(words).control.clone()
    }

    /// Takes a step in place. Says whether it could be taken; if not, only the scene within the room may have changed.
    pub fn take(&mut self, words: &mut [u64], step: Step) -> bool {
        let (ground, story) = (self.ground, self.ground.story);
        if let Some(stand) = step.stand {
            if self.pause(words) != Pause::Roaming || ground.rooms.room(stand) != ground.room(words) {
                return false;
            }
            story.field(SlotId::SCENE).write(words, stand.0.into());
        }
        let Ok(Some(next)) = self.expander.follow(words, step.input) else { return false };
        words.copy_from_slice(next.words);
        self.happenings.extend(next.trail.iter().copied().map(Happening::Mark));
        let sightings = &mut self.expander.notes.sightings;
        self.happenings.extend(std::mem::take(&mut sightings.overdraws).into_keys().map(Happening::Overdraw));
        self.happenings.extend(std::mem::take(&mut sightings.flee_loops).into_keys().map(Happening::FleeLoop));
        let place = self.expander.place_of(words);
        match (place.control.pause, place.runaway) {
            (_, Some(Runaway { heading, is_endless })) => self.happenings.push(Happening::Runaway(heading, is_endless)),
            (Pause::Over(Outcome::Ending(ending)), _) => self.happenings.push(Happening::Ending(ending)),
            (Pause::Over(Outcome::Fault(Fault::DivisionByZero(expr))), _) => {
                self.happenings.push(Happening::Fault(expr))
            }
            (Pause::Roaming, _) => {
                let holds = |(_, rule): &(RuleId, &Rule)| {
                    ground.space.read(words, |reader| reader.holds(rule.condition)) == Ok(true)
                };
                self.happenings.extend(story.rows().filter(holds).map(|(rule, _)| Happening::Holds(rule)));
            }
            _ => {}
        }
        true
    }

    /// The state after `steps`, if all can be taken. What the last deed led to is left in `happenings`.
    pub fn replay(&mut self, from: &[u64], steps: impl IntoIterator<Item = Step>) -> Option<Vec<u64>> {
        let mut words = from.to_vec();
        self.happenings.clear();
        let is_taken = |step| {
            if self.pause(&words) == Pause::Roaming {
                self.happenings.clear();
            }
            self.take(&mut words, step)
        };
        steps.into_iter().all(is_taken).then_some(words)
    }

    pub fn marks(&self) -> impl Iterator<Item = MarkId> {
        self.happenings
            .iter()
            .filter_map(|happening| if let Happening::Mark(mark) = happening { Some(*mark) } else { None })
    }

    /// Splits steps into deeds, as far as they can be taken. Long grinding is joined, but for the last deed.
    pub fn deeds(&mut self, from: &[u64], steps: &[Step]) -> Vec<Deed> {
        let (mut deeds, mut words, mut before, mut first) = (Vec::<Deed>::new(), from.to_vec(), from.to_vec(), 0);
        let (mut times, mut was_grinding) = (HashMap::<Input, usize>::default(), false);
        self.happenings.clear();
        for (index, &step) in steps.iter().enumerate() {
            let is_last = index + 1 == steps.len();
            if !self.take(&mut words, step) {
                break;
            } else if self.pause(&words) != Pause::Roaming && !is_last {
                continue;
            }
            let times = *times.entry(steps[first].input).and_modify(|times| *times += 1).or_insert(1);
            let is_grinding = times > MOST_GROUND_SINGLY && !is_last;
            match deeds.last_mut().filter(|_| is_grinding && was_grinding) {
                Some(stretch) => {
                    stretch.steps.extend(&steps[first..=index]);
                    stretch.rooms[1] = self.ground.room(&words);
                    // Later rounds read and change the same, near enough for choosing what to try without.
                    if times == MOST_GROUND_SINGLY + 1 {
                        let round = self.deed(&steps[first..=index], &before, &words);
                        stretch.reads.extend(round.reads);
                        stretch.writes.extend(round.writes);
                    }
                }
                _ => deeds.push(self.deed(&steps[first..=index], &before, &words)),
            }
            before.copy_from_slice(&words);
            self.happenings.clear();
            (first, was_grinding) = (index + 1, is_grinding);
        }
        deeds
    }

    /// The deed that has just been done.
    fn deed(&mut self, steps: &[Step], before: &[u64], after: &[u64]) -> Deed {
        let (ground, mut reads) = (self.ground, Vec::new());
        ground.reads(steps[0], before, self.marks(), ground.scene(after), |slot| reads.push(slot));
        let after = if matches!(self.pause(after), Pause::Over(_)) { before } else { after };
        let (mut writes, rooms) = (ground.changes(before, after), [ground.room(before), ground.room(after)]);
        writes.extend((rooms[0] != rooms[1]).then_some(SlotId::SCENE));
        Deed { steps: steps.to_vec(), reads, writes, rooms }
    }

    /// Each state on the way, with the input taken there and the marks that it enters.
    pub fn strides(&mut self, from: &[u64], steps: &[Step]) -> Vec<Stride> {
        let mut words = from.to_vec();
        let stride = |&step: &Step| {
            step.stand
                .into_iter()
                .for_each(|stand| self.ground.story.field(SlotId::SCENE).write(&mut words, stand.0.into()));
            let before = words.clone();
            self.happenings.clear();
            self.take(&mut words, step).then(|| (before, step.input, self.marks().collect()))
        };
        steps.iter().map_while(stride).collect()
    }

    /// The inputs for `steps` with the walks within rooms written out, and where each step's own input is among them.
    pub fn inputs(&mut self, steps: &[Step]) -> (Vec<Input>, Vec<usize>) {
        let (ground, mut words) = (self.ground, self.ground.space.start.clone());
        let (mut inputs, mut positions) = (Vec::new(), Vec::new());
        for &step in steps {
            let route = step.stand.map(|stand| ground.rooms.route(ground.story, ground.scene(&words), stand));
            inputs.extend(route.into_iter().flatten().map(Input::Walk));
            positions.push(inputs.len());
            inputs.push(step.input);
            self.happenings.clear();
            self.take(&mut words, step);
        }
        // A witness leaves no roll to the seed, unless the rolls never end.
        const MOST_ROLLS: usize = 100;
        let mut answers = Vec::new();
        for _ in 0..MOST_ROLLS {
            let pause @ Pause::Chance(_) = self.pause(&words) else { return (inputs, positions) };
            ground.space.list_answers(pause, &mut answers);
            inputs.extend(answers.drain(..).rev().find(|&input| self.take(&mut words, Step { stand: None, input })));
        }
        inputs.truncate(inputs.len().saturating_sub(MOST_ROLLS));
        (inputs, positions)
    }
}
