#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod attempt;
mod challenge;
mod event;
mod runner;
mod step;

pub use crate::{
    challenge::{Challenge, Context, Input, Reaction, Settings, WrongKey},
    event::{ChainId, Event, Failure, Grade, Progress},
    runner::{Chain, Runner},
    step::{Action, Flaw, Millis, MouseButton, Step, WheelDirection},
};
