//! The rules of the language, written once.
//!
//! Play, tests and the verifier all run this interpreter. It is generic over the values that it
//! computes with and the store that holds them, so a proof can run it on sets of values.
//! Games use [`step`](crate::step) instead.

mod accept;
mod control;
mod machine;
mod read;
mod run;

pub use self::{
    control::{At, Control, Fault, Outcome, Pause},
    machine::{Exact, Machine, Packed, Values},
    read::{Halt, Reader},
    run::Stop,
};
use storyproof_story::Story;

/// How many jumps, calls and triggers may pass with no prompt or roaming.
pub const STEP_LIMIT: u32 = 1_000_000;

/// A story at work on one game.
pub struct Interpreter<'a, M> {
    /// What is being run.
    pub story: &'a Story,
    /// Holds the slots.
    pub machine: M,
    /// Holds the place in the story.
    pub control: &'a mut Control,
}

impl<M: Machine> Interpreter<'_, M> {
    #[inline]
    fn reader(&mut self) -> Reader<'_, &mut M> {
        Reader {
            story: self.story,
            values: &mut self.machine,
            runner: self.control.runner,
            answers: &self.control.answers,
        }
    }
}
