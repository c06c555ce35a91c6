//! Tells a chain of effects that never ends from one that is only long.
//!
//! A chain is deterministic, so it is endless if it comes back to a state that it was in. One that
//! counts as it goes may take billions of steps to do so. For those, each counter that has moved is
//! widened to all that lies ahead of it, and the interpreter is run on those ranges: if every test
//! has one answer for the whole range and the ranges come back inside themselves, it is endless too.

use storyproof_engine::{
    STEP_LIMIT,
    interpreter::{At, Control, Interpreter, Machine, Stop, Values},
};
use storyproof_graph::Interval;
use storyproof_story::*;

use super::{
    expand::{Notes, Probe},
    places::Runaway,
};
use crate::limits::{Limit, Limits};

/// How far past the engine's limit a chain is followed, to learn whether it would have ended.
const MOST_STEPS: u32 = 32 * STEP_LIMIT;
/// A slot with fewer values than this soon repeats by itself, and may be what the chain tests.
const NARROW: u32 = 1 << 10;

enum Fate {
    Paused,
    Endless(MarkId),
    StillGoing,
}

/// Runs on to the next pause, or says that the engine would give up before it.
#[cold]
pub fn follow(run: &mut Interpreter<'_, Probe<'_>>, limits: &Limits<'_>) -> Result<Option<Runaway>, Limit> {
    match watch(run, STEP_LIMIT, limits)? {
        Fate::Paused => return Ok(None),
        Fate::Endless(heading) => return Ok(Some(Runaway { heading, is_endless: Some(true) })),
        Fate::StillGoing => {}
    }
    // The engine has given up by now, so what the chain does from here on happens in no play.
    let mut unseen = Notes::default();
    unseen.sightings.entered = vec![false; run.story.marks.len()];
    std::mem::swap(run.machine.notes, &mut unseen);
    let heading = heading_of(run.story, run.control).unwrap_or_default();
    let fate = watch(run, MOST_STEPS, limits);
    std::mem::swap(run.machine.notes, &mut unseen);
    Ok(Some(match fate? {
        Fate::Paused => Runaway { heading, is_endless: Some(false) },
        Fate::Endless(heading) => Runaway { heading, is_endless: Some(true) },
        Fate::StillGoing => Runaway { heading, is_endless: None },
    }))
}

fn heading_of(story: &Story, control: &Control) -> Option<MarkId> {
    match control.at {
        At::Script(pc) => Some(story.heading_at(pc)),
        At::Trigger => story[control.runner].stages.first().map(|&stage| story[stage].mark),
        At::Settle | At::Gate(_) => None,
    }
}

fn is_same_place(now: &Control, then: &Control) -> bool {
    (now.at, now.runner, &now.stack, &now.queue) == (then.at, then.runner, &then.stack, &then.queue)
}

/// Takes one step, and says whether the chain goes on.
fn take_step<M: Machine>(run: &mut Interpreter<'_, M>) -> bool {
    run.run(run.control.steps) != Stop::Paused
}

/// Brent's search for a cycle: compare with a state that is renewed after ever longer stretches.
fn watch(run: &mut Interpreter<'_, Probe<'_>>, last_step: u32, limits: &Limits<'_>) -> Result<Fate, Limit> {
    let mut stretch = 64;
    loop {
        limits.check_time()?;
        let (words, control) = (run.machine.slots.words.to_vec(), run.control.clone());
        let mut first_heading = None;
        for _ in 0..stretch {
            if run.control.steps > last_step {
                return Ok(Fate::StillGoing);
            } else if !take_step(run) {
                return Ok(Fate::Paused);
            }
            first_heading = first_heading.into_iter().chain(heading_of(run.story, run.control)).min();
            if is_same_place(run.control, &control) && *run.machine.slots.words == words {
                return Ok(Fate::Endless(first_heading.unwrap_or_default()));
            }
        }
        if drifts_for_ever(run, &words, stretch) {
            return Ok(Fate::Endless(first_heading.unwrap_or_default()));
        }
        stretch *= 2;
    }
}

fn drifts_for_ever(run: &Interpreter<'_, Probe<'_>>, earlier: &[u64], stretch: u32) -> bool {
    let story = run.story;
    let ahead = |(id, slot): (SlotId, &Slot)| match (
        story.field(id).read(earlier),
        story.field(id).read(run.machine.slots.words),
    ) {
        (then, now) if then == now || slot.max.abs_diff(slot.min) < NARROW => Interval::point(now),
        (then, now) if then < now => Interval { min: now, max: slot.max.into() },
        (_, now) => Interval { min: slot.min.into(), max: now },
    };
    let start: Vec<Interval> = story.rows().map(ahead).collect();
    let machine = Ranges { story, slots: start.clone(), start: &start, escaped: 0, is_unsure: false };
    let mut widened = Interpreter { story, machine, control: &mut run.control.clone() };
    for _ in 0..stretch {
        if !take_step(&mut widened) || widened.machine.is_unsure {
            return false;
        } else if widened.machine.escaped == 0 && is_same_place(widened.control, run.control) {
            return true;
        }
    }
    false
}

/// A store with a range in each slot.
struct Ranges<'a> {
    story: &'a Story,
    slots: Vec<Interval>,
    start: &'a [Interval],
    /// How many slots are outside the range that they started with.
    escaped: usize,
    /// Whether some test had more than one answer.
    is_unsure: bool,
}

impl Values for Ranges<'_> {
    type Value = Interval;

    fn constant(&mut self, number: i64) -> Interval {
        Interval::point(number)
    }

    fn load(&mut self, slot: SlotId) -> Interval {
        self.slots[slot.index()]
    }

    fn apply(&mut self, operator: Operator, left: Interval, right: Interval) -> Interval {
        left.apply(operator, right)
    }

    fn decide(&mut self, value: Interval) -> i64 {
        self.is_unsure |= value.min != value.max;
        value.min
    }

    fn holds(&mut self, value: Interval) -> bool {
        self.is_unsure |= value.may_hold() && value.may_fail();
        value.may_hold()
    }
}

impl Machine for Ranges<'_> {
    fn store(&mut self, slot: SlotId, value: Interval) {
        let (start, new) = (self.start[slot.index()], value.clamped(&self.story[slot]));
        let old = std::mem::replace(&mut self.slots[slot.index()], new);
        self.escaped = self.escaped + usize::from(!start.contains(new)) - usize::from(!start.contains(old));
    }
}
