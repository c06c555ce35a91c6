//! One input in, events out: the interpreter as a game uses it.

use alloc::vec::Vec;
use core::fmt;

use storyproof_story::*;

use crate::{
    Dice, Event, Fault, Input, Outcome, Pause, Refusal, STEP_LIMIT, Sink, State,
    interpreter::{Exact, Interpreter, Machine, Packed, Stop},
};

/// Why a step did not go through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepError {
    /// The input was wrong. Nothing changed and no event was sent.
    Refused(Refusal),
    /// The story is wrong. The game is over.
    Fault(Fault),
}

/// Takes one input and runs to the next pause, changing `state` in place and sending what happens to `sink`.
///
/// `state` must have been made for this `story`.
pub fn step(story: &Story, state: &mut State, input: Input, sink: &mut impl Sink) -> Result<(), StepError> {
    let mut input = match (state.pause(), input) {
        (_, Input::Wait(time)) => {
            pass_time(state, time, sink);
            return Ok(());
        }
        (Pause::Roaming, Input::Talk(body) | Input::Touch(body)) if state.sleeps_for(body).is_some() => {
            return Err(StepError::Refused(Refusal::Asleep));
        }
        (pause, Input::Store(variable, value)) => {
            if story.get(variable).is_none_or(|variable| variable.kind == Kind::Text) {
                return Err(StepError::Refused(Refusal::NoSuchThing));
            } else if !state.read(story, |reader| reader.is_running(story[variable].chapter)) {
                return Err(StepError::Refused(Refusal::NotTheHosts));
            }
            interpreter(story, state, sink).assign(variable, value.into());
            // The world may have to settle, and a choice may now offer other options.
            if !matches!(pause, Pause::Roaming | Pause::Choice(_)) {
                return Ok(());
            }
            state.control.pause = Pause::Ready;
            Input::Continue
        }
        (Pause::Chance(random), Input::Continue) => Input::Roll(state.roll(&story[random])),
        _ => input,
    };
    loop {
        let mut interpreter = interpreter(story, state, sink);
        interpreter.accept(input).map_err(StepError::Refused)?;
        loop {
            match interpreter.run(STEP_LIMIT) {
                Stop::Paused => break,
                Stop::Winded => interpreter.control.pause = Pause::Over(Outcome::Fault(Fault::Runaway)),
                Stop::Cue(cue) => {
                    interpreter.machine.sink.event(Event::Cue { cue: &story[cue], runner: interpreter.control.runner });
                }
            }
        }
        match state.pause() {
            Pause::Chance(random) if state.dice == Dice::Seeded => input = Input::Roll(state.roll(&story[random])),
            _ => break,
        }
    }
    if let Some(event) = state.prompt(story) {
        sink.event(event);
    }
    match state.pause() {
        Pause::Over(Outcome::Fault(fault)) => Err(StepError::Fault(fault)),
        _ => Ok(()),
    }
}

/// Starts a new game or picks up a loaded one: runs it if it is ready to, and otherwise says again what it waits for.
pub fn resume(story: &Story, state: &mut State, sink: &mut impl Sink) -> Result<(), StepError> {
    match state.prompt(story) {
        Some(event) => sink.event(event),
        None => step(story, state, Input::Continue, sink)?,
    }
    Ok(())
}

fn pass_time(state: &mut State, time: Millis, sink: &mut impl Sink) {
    state.sleepers.retain_mut(|(body, left)| {
        left.0 = left.0.saturating_sub(time.0);
        if left.0 == 0 {
            sink.event(Event::Body(*body));
        }
        left.0 > 0
    });
}

#[inline]
pub(crate) fn interpreter<'a, S>(
    story: &'a Story,
    state: &'a mut State,
    sink: &'a mut S,
) -> Interpreter<'a, Game<'a, S>> {
    let slots = Packed::new(story, &mut state.words[..]);
    Interpreter {
        story,
        machine: Game { story, slots, sleepers: &mut state.sleepers, sink },
        control: &mut state.control,
    }
}

/// The store of a real game, which tells the host of every change that it could want to show.
pub(crate) struct Game<'a, S> {
    story: &'a Story,
    slots: Packed<'a, &'a mut [u64]>,
    sleepers: &'a mut Vec<(BodyId, Millis)>,
    sink: &'a mut S,
}

impl<S> Exact for Game<'_, S> {
    #[inline]
    fn get(&self, slot: SlotId) -> i64 {
        self.slots.get(slot)
    }
}

impl<S: Sink> Machine for Game<'_, S> {
    #[inline]
    fn store(&mut self, slot: SlotId, value: i64) {
        let from = self.get(slot) as i32;
        self.slots.store(slot, value);
        let to = self.get(slot) as i32;
        match self.story[slot].role {
            _ if from == to => {}
            Role::Variable(variable) => self.sink.event(Event::Changed { variable, from, to }),
            Role::Stage(body) | Role::Presence(body) | Role::Location(body) | Role::Sprite(body) => {
                self.sink.event(Event::Body(body));
            }
            _ => {}
        }
    }

    #[inline]
    fn ran(&mut self, pc: Pc) {
        self.sink.ran(pc);
    }

    #[inline]
    fn entered(&mut self, mark: MarkId) {
        self.sink.event(Event::Entered(mark));
    }

    fn arrived(&mut self, scene: SceneId) {
        self.sink.event(Event::Scene(scene));
    }

    fn began(&mut self, chapter: ChapterId) {
        self.sleepers.clear();
        self.sink.event(Event::Chapter(chapter));
    }

    fn slept(&mut self, body: BodyId, time: Millis) {
        self.sleepers.retain(|sleeper| sleeper.0 != body);
        if time.0 > 0 {
            self.sleepers.push((body, time));
        }
        self.sink.event(Event::Body(body));
    }

    #[inline]
    fn taking(&mut self, pc: Pc, held: i64, taken: i64) {
        if taken > held {
            self.sink.event(Event::Overdrawn(pc));
        }
    }
}

impl fmt::Display for StepError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(refusal) => refusal.fmt(f),
            Self::Fault(fault) => fault.fmt(f),
        }
    }
}

impl core::error::Error for StepError {}
