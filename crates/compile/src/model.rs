//! Scripts with every name resolved, still nested as they were written.

use storyproof_story::{Anchor, BattleId, ChoiceId, ExprId, Instr, MarkId, MessageId, QteId, RandomId, Span};

/// The script under one heading.
#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    /// The heading.
    pub heading: MarkId,
    /// What it does.
    pub steps: Vec<Step>,
}

/// One message, command, list or group of branches.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Its first line.
    pub span: Span,
    /// The stable name of that line.
    pub anchor: Anchor,
    /// What it does.
    pub kind: StepKind,
}

/// What a step does.
#[derive(Clone, Debug, PartialEq)]
pub enum StepKind {
    /// Shows a message.
    Say(MessageId),
    /// A command that is one instruction and names no heading.
    Do(Instr),
    /// Goes on at a heading, if the condition is absent or holds.
    Jump(MarkId, Option<ExprId>),
    /// Goes on after this body's one conditional jump to the heading.
    JumpBack(MarkId),
    /// Runs a heading and comes back.
    Call(MarkId),
    /// `if`, `once` and `else`: takes the first branch whose mark's condition is absent or holds.
    Branches(Vec<Branch>),
    /// A list, with a branch for each option.
    Choice(ChoiceId, Vec<Branch>),
    /// A battle, with its `win`, `lose` and `flee` branches.
    Battle(BattleId, Box<[Option<Branch>; 3]>),
    /// A quick-time event, with its `success` and `failure` branches.
    Qte(QteId, Box<[Option<Branch>; 2]>),
    /// A roll, with a branch for each share.
    Random(RandomId, Vec<Branch>),
}

/// An option or a branch.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    /// Entered when it is taken.
    pub mark: MarkId,
    /// What it does.
    pub steps: Vec<Step>,
}
