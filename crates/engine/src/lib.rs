#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod event;
mod input;
pub mod interpreter;
mod query;
mod state;
mod step;
mod words;

pub use storyproof_story as story;

pub use crate::{
    event::{Event, Line, Offer, Offers, Sink},
    input::{BattleOutcome, Input, QteOutcome, Refusal},
    interpreter::{Fault, Outcome, Pause, STEP_LIMIT},
    state::{Dice, State},
    step::{StepError, resume, step},
    words::{Piece, Words},
};
