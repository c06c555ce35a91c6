//! What a save holds. Players keep these files, so a change here needs a new version and a migration.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The version of the save format that is written. Every earlier one can be read.
pub const SAVE_VERSION: u32 = 1;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A game in progress, by the names of things and not by their numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Save {
    pub(crate) version: u32,
    /// The title of the story that it was made in.
    pub title: String,
    /// The running chapter; empty in a world that lists none.
    pub chapter: String,
    /// The player's scene.
    pub scene: String,
    pub(crate) values: BTreeMap<String, Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) equipped: Vec<String>,
    /// Only those that differ from their start.
    pub(crate) bodies: BTreeMap<String, BodyState>,
    pub(crate) run: Run,
    pub(crate) seed: u64,
    pub(crate) rolls: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Flag(bool),
    Number(i32),
    Text(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BodyState {
    #[serde(skip_serializing_if = "is_default")]
    pub stage: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub previous: Option<String>,
    /// The stages whose `after` holds. Any other whose `after` holds on loading is new, and fires then.
    #[serde(skip_serializing_if = "is_default")]
    pub fired: Vec<String>,
    /// Headings.
    #[serde(skip_serializing_if = "is_default")]
    pub seen: Vec<String>,
    /// Labels, and options and branches that are `once`.
    #[serde(skip_serializing_if = "is_default")]
    pub passed: Vec<Spot>,
    #[serde(skip_serializing_if = "is_default")]
    pub presence: Option<Whereabouts>,
    #[serde(skip_serializing_if = "is_default")]
    pub scene: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub sprite: Option<String>,
    /// The letters of the self switches that are on.
    #[serde(skip_serializing_if = "is_default")]
    pub switches: String,
    /// In milliseconds.
    #[serde(skip_serializing_if = "is_default")]
    pub sleep: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Whereabouts {
    Absent,
    Present,
    Erased,
}

/// What is running, and what is still to run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Run {
    pub at: Position,
    #[serde(default, skip_serializing_if = "is_default")]
    pub runner: Option<String>,
    /// The calls to come back to, outermost first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub calls: Vec<Line>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub queue: Vec<String>,
    /// The host's answers so far to the conditions being tested, each with its code.
    #[serde(default, skip_serializing_if = "is_default")]
    pub answers: Vec<(String, bool)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub steps: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Position {
    #[default]
    Roaming,
    Settling,
    Triggering,
    Gate(String),
    Line(Line),
    Ending(String),
    GameOver,
}

/// A line of a script at which a run waits, or to which it comes back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Line {
    pub body: String,
    pub kind: LineKind,
    /// The line itself, or each option of a choice.
    pub spots: Vec<Spot>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub falling_back: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LineKind {
    Message,
    Choice,
    Battle,
    Qte,
    Random,
    Shop,
    Pick,
    Host,
    Call,
    Test,
}

/// Finds a line again: by its label, or else by its text under its heading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spot {
    pub heading: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: String,
    /// Hashes of its text, of what is around it, and of the line after it.
    pub text: (u64, u32, u64),
    /// Where lines under the heading have the same text: its place among them, their number,
    /// and how many of them have the same lines around them too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub twins: Option<(usize, usize, usize)>,
}
