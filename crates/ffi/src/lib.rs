//! The engine, saves and QTEs for C. `include/storyproof.h` is generated from this crate.
//!
//! No panic crosses the boundary. A pointer that a function takes may be null, which is an error;
//! otherwise it must be one that this library gave out and that has not been freed, or for text, a
//! NUL-terminated UTF-8 string.
#![allow(unsafe_code, reason = "this crate is the boundary")]
#![allow(clippy::missing_safety_doc, reason = "every function has the one contract above")]

mod boundary;
mod event;
mod game;
mod qte;
mod story;
