#![doc = include_str!("../README.md")]

mod describe;
mod parse;
mod player;
mod record;

use storyproof_diagnostic::Span;
use storyproof_engine::Input;
use storyproof_story::{EndingId, ExprId, VariableId};

pub use crate::{
    describe::{describe_pause, describe_values},
    parse::{MAX_STEPS, parse, parse_actions},
    player::{Player, Stuck},
    record::{record, spell},
};

/// Steps that run together some number of times: one line of a playthrough.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// 1, unless the line is a `repeat`.
    pub times: u64,
    /// The steps, each with where it is written.
    pub steps: Vec<(Span, Step)>,
}

/// Something to do, or to check.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// An input for the engine.
    Do(Input),
    /// `choose "Yes"`
    ChooseText(String),
    /// `set`, of whichever variable of this name is in the running chapter.
    Set(Vec<VariableId>, i32),
    /// Some message since the last action has these words.
    Expect(String),
    /// The condition holds now.
    Assert(ExprId),
    /// The game has reached this ending.
    Ending(EndingId),
    /// The game has been lost.
    GameOver,
}
