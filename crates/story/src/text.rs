//! What the player reads.

use crate::*;

/// One box of dialogue or narration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// Who says it; `None` for narration.
    pub speaker: Option<Speaker>,
    /// A picture given on the line itself.
    pub portrait: Option<Portrait>,
    /// The words.
    pub text: Text,
    /// Its `{#label}`.
    pub label: Option<MarkId>,
}

/// Who says a message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Speaker {
    /// A body.
    Body(BodyId),
    /// One of the manifest's cast.
    Cast(CastId),
    /// Anyone else, named by a portrait line.
    Named(String),
}

/// A face to show beside a message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Portrait {
    /// The image.
    pub file: String,
    /// Which face in it.
    pub index: Option<u32>,
}

/// Words, with the places where values are filled in when they are shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Text {
    /// The words as typed, without the inline expressions. Lines are joined by `\n`.
    pub words: String,
    /// Each inline expression with the byte of `words` that it stands before, in order.
    pub inserts: Vec<(u32, Insert)>,
}

/// An inline expression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Insert {
    /// Shown in digits.
    Number(ExprId),
    /// Shown as `true` or `false`.
    Truth(ExprId),
    /// The words that a `Text` variable holds.
    Words(VariableId),
    /// Host code, which the host evaluates itself.
    Host(String),
}

impl Text {
    /// The expressions that are evaluated to show it.
    pub fn exprs(&self) -> impl Iterator<Item = ExprId> {
        self.inserts.iter().filter_map(|(_, insert)| match insert {
            Insert::Number(expr) | Insert::Truth(expr) => Some(*expr),
            Insert::Words(_) | Insert::Host(_) => None,
        })
    }
}

impl Story {
    /// The name to show for a speaker.
    pub fn speaker_name<'a>(&'a self, speaker: &'a Speaker) -> &'a str {
        match speaker {
            Speaker::Body(body) => self[*body].shown_name.as_deref().unwrap_or(&self[*body].name),
            Speaker::Cast(member) => &self[*member].name,
            Speaker::Named(name) => name,
        }
    }
}
