#![doc = include_str!("../README.md")]

pub mod arguments;
mod comments;
pub mod expression;
mod fragment;
mod line;
pub mod prose;
mod tree;

use storyproof_diagnostic::Diagnostic;
pub use storyproof_name::{composed, fold, key};

pub use crate::{
    comments::blank_out_comments,
    fragment::Fragment,
    line::{Bullet, Line},
    tree::{Heading, MAX_NESTING, Node, Section, parse},
};

/// A part of a line, or what is wrong with it.
pub type Parsed<T> = Result<T, Box<Diagnostic>>;
