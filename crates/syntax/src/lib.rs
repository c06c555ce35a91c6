//! Text to trees. Every part of a tree is a [`Fragment`] of the source, so nothing typed is lost.
//!
//! It knows no names: whether `Dahu:` is a speaker or `[Give]` a command is the compiler's to say.

pub mod arguments;
mod comments;
pub mod expression;
mod fragment;
mod line;
pub mod prose;
mod tree;

use storyproof_diagnostic::Diagnostic;
pub use storyproof_name::{fold, key};

pub use crate::{
    comments::blank_out_comments,
    fragment::Fragment,
    line::{Bullet, Line},
    tree::{Heading, MAX_NESTING, Node, Section, parse},
};

/// A part of a line, or what is wrong with it.
pub type Parsed<T> = Result<T, Box<Diagnostic>>;
