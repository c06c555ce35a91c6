#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod code;
mod cue;
mod expr;
mod file;
mod find;
mod flow;
mod ids;
mod mark;
mod prompt;
mod slot;
mod spelling;
mod text;
mod validate;
mod world;

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};
pub use storyproof_qte as qte;
pub use storyproof_qte::Millis;

pub use crate::{code::*, cue::*, expr::*, file::*, ids::*, mark::*, prompt::*, slot::*, text::*, world::*};

/// A whole world, ready to run. Index it with any id: `story[body].name`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Story {
    /// The manifest's title, or empty.
    pub title: String,
    /// Every number that a game in progress holds.
    pub slots: Vec<Slot>,
    /// Where each slot lies in a packed state. [`Story::pack`] derives it.
    #[serde(skip)]
    pub layout: Layout,
    /// Variables and items. The first is [`VariableId::GOLD`].
    pub variables: Vec<Variable>,
    /// At least one; the game starts in the first.
    pub chapters: Vec<Chapter>,
    /// At least one; the game starts in the first.
    pub scenes: Vec<Scene>,
    /// In world order.
    pub bodies: Vec<Body>,
    /// Body by body, in file order.
    pub stages: Vec<Stage>,
    /// Headings, options and branches.
    pub marks: Vec<Mark>,
    /// The declared endings.
    pub endings: Vec<Declared>,
    /// Speakers that are not bodies.
    pub cast: Vec<Declared>,
    /// The host game's own commands.
    pub commands: Vec<Declared>,
    /// Headings that the host may start while the player roams.
    pub entries: Vec<MarkId>,
    /// With no manifest, the host may start any heading, as an RPG Maker event page does.
    pub any_heading_starts: bool,
    /// What the writer wants proved.
    pub rules: Vec<Rule>,
    /// Expression nodes. Operands come before the node that uses them.
    pub exprs: Vec<Expr>,
    /// Each division that could be by zero.
    pub divisions: Vec<Division>,
    /// Values of `Text` variables, and sprite images. The first is empty.
    pub strings: Vec<String>,
    /// Dialogue and narration.
    pub messages: Vec<Message>,
    /// Numbered lists.
    pub choices: Vec<Choice>,
    /// `[Battle]` commands.
    pub battles: Vec<Battle>,
    /// `[QTE]` commands.
    pub qtes: Vec<Qte>,
    /// `[Random]` commands.
    pub randoms: Vec<Random>,
    /// Shop tables.
    pub shops: Vec<Shop>,
    /// Presentation commands.
    pub cues: Vec<Cue>,
    /// Everything that the host runs or answers.
    pub host_code: Vec<HostCode>,
    /// All scripts, end to end.
    pub code: Vec<Instr>,
    /// Where each instruction came from; as long as `code`.
    pub sites: Vec<Site>,
}
