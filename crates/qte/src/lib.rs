//! Quick-time events: what the player must do, and how fast.
//!
//! Never reads a clock or a device, and depends on no other storyproof crate.
#![no_std]

mod step;

pub use step::{Action, Millis, MouseButton, Step, WheelDirection};
