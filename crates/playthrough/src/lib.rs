#![doc = include_str!("../README.md")]

mod coverage;
mod describe;
mod parse;
mod player;
mod record;
mod transcript;

use std::path::{Path, PathBuf};

use storyproof_diagnostic::Span;
use storyproof_engine::Input;
use storyproof_story::{EndingId, ExprId, VariableId};

pub use crate::{
    coverage::Coverage,
    describe::{describe_pause, describe_values},
    parse::{MAX_STEPS, parse, parse_actions},
    player::{Player, Stuck},
    record::{record, spell},
    transcript::Entry,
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

/// The `.play` files in a folder, in order.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let is_playthrough = |path: &PathBuf| {
        let is_hidden = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['.', '~']));
        !is_hidden && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("play"))
    };
    let mut files: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).filter(is_playthrough).collect();
    files.sort();
    files
}
