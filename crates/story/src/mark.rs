//! Places in a script that a run enters, and the names that outlast edits.

use crate::*;

/// Bytes of one source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    /// The file's position among the world's sources.
    pub file: u32,
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

/// A heading, an option, a branch or a labelled message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// Which of those it is.
    pub kind: MarkKind,
    /// The body in whose text it stands.
    pub body: BodyId,
    /// The heading that it stands under; a heading's is itself.
    pub heading: MarkId,
    /// The heading, option or branch that directly holds it; `None` for a heading.
    pub parent: Option<MarkId>,
    /// The heading's text or the label. Empty where there is no label.
    pub name: String,
    /// Its line.
    pub span: Span,
    /// Finds it again in an edited story, where it has no name.
    pub anchor: Anchor,
    /// Its [`Instr::Enter`].
    pub entry: Pc,
    /// Remembers that it was entered. Only named and `once` marks have one.
    pub seen: Option<SlotId>,
    /// What an option or an `if` branch requires.
    pub condition: Option<ExprId>,
    /// The stages whose `after` names it, in world order.
    pub listeners: Vec<StageId>,
}

/// The kinds of [`Mark`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MarkKind {
    /// A `##` heading.
    Stage(StageId),
    /// A deeper heading.
    Passage,
    /// An item of a numbered list.
    Option,
    /// A bullet with a script.
    Branch,
    /// A message with a label.
    Message,
}

impl Mark {
    /// Whether it is a stage or a passage.
    pub fn is_heading(&self) -> bool {
        self.parent.is_none()
    }
}

/// Names a line within its heading by what it says, so that edits elsewhere leave the name alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Anchor {
    /// A hash of the line's text.
    pub hash: u64,
    /// A hash of the lines around it, which tells lines with the same text apart.
    pub context: u32,
    /// How many lines with the same text come before it under the heading.
    pub ordinal: u32,
}

/// Where an instruction came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// The innermost heading, option or branch around it.
    pub mark: MarkId,
    /// Its line.
    pub span: Span,
    /// The stable name of that line.
    pub anchor: Anchor,
    /// Whether it is part of a [`Stage::recap`].
    pub recap: bool,
}

impl Story {
    /// Where the instruction at `pc` came from.
    pub fn site(&self, pc: Pc) -> &Site {
        &self.sites[pc.index()]
    }

    /// The story with no trace of where things are written, to compare with another.
    #[must_use]
    pub fn without_spans(mut self) -> Self {
        macro_rules! clear {
            ($($table:ident)*) => { $(self.$table.iter_mut().for_each(|row| row.span = Span::default());)* };
        }
        clear!(variables chapters scenes bodies marks endings cast commands rules divisions host_code sites);
        self.scenes.iter_mut().flat_map(|scene| &mut scene.exits).for_each(|exit| exit.span = Span::default());
        self
    }

    /// The heading that the instruction at `pc` stands under.
    pub fn heading_at(&self, pc: Pc) -> MarkId {
        self[self.site(pc).mark].heading
    }

    /// `Body.heading`, or `Body.label`. A mark with no name gives that of its heading.
    pub fn full_name(&self, mark: MarkId) -> String {
        let mark = &self[mark];
        let name = if mark.name.is_empty() { &self[mark.heading].name } else { &mark.name };
        alloc::format!("{}.{name}", self[mark.body].name)
    }
}
