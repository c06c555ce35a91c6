//! What the requester of a chain hears.

use crate::Millis;

/// Names one started chain. Ids are never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ChainId(pub u64);

/// Something that happened to a chain. Steps count from 0. Every chain ends with one `Succeeded` or `Failed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "`at` is the exact instant, whichever frame it is heard in")]
pub enum Event {
    /// How the current step stands: at its start, after each input that counts, and on each update.
    Progress(Progress),
    /// A step was passed. Only a timing window has a grade.
    Passed { step: usize, at: Millis, grade: Option<Grade> },
    /// Every step was passed.
    Succeeded { at: Millis },
    /// A step was not.
    Failed { step: usize, at: Millis, reason: Failure },
}

/// How a step stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Progress {
    /// Which step, from 0.
    pub step: usize,
    /// Presses, swings or notches so far; for a hold or a timing window, milliseconds.
    pub value: u64,
    /// The value to get to.
    pub goal: u64,
    /// Until the step fails.
    pub time_left: Millis,
}

/// How near a press came to its moment, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs)]
pub enum Grade {
    Fair,
    Good,
    Perfect,
}

/// Why a chain failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Failure {
    /// The step's time ran out.
    TimedOut,
    /// Another key or button was pushed.
    WrongKey,
    /// The key was pushed before its timing window.
    TooEarly,
    /// The key was pushed after its timing window.
    TooLate,
    /// The game called the chain off.
    Cancelled,
    /// A game's own kind of step failed, for a reason that the game numbers.
    Other(u32),
}
