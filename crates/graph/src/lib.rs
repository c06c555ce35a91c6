#![doc = include_str!("../README.md")]

mod access;
mod cycles;
mod dependencies;
mod interval;
mod lints;
mod possible;
mod waits;

use storyproof_diagnostic::Diagnostic;
use storyproof_story::Story;

pub use crate::{
    access::{Access, Written},
    dependencies::{Dependencies, Link, Node},
    interval::Interval,
    possible::Possible,
};

/// Everything that `check` finds in a story that compiles.
pub fn check(story: &Story) -> Vec<Diagnostic> {
    let access = Access::of(story);
    let dependencies = Dependencies::of(&access);
    let mut findings = Vec::new();
    waits::check(&access, &dependencies, &mut findings);
    cycles::check(&access, &mut findings);
    lints::check(&access, &dependencies, &mut findings);
    findings
}
