//! Scripts with every name resolved, still nested as they were written.

use std::collections::{BTreeMap, BTreeSet};

use storyproof_event::{Command, Value};
use storyproof_story::*;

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
    /// A list, with a branch for each option, and one more if it has a `cancelled` branch.
    Choice(ChoiceId, Vec<Branch>),
    /// A battle, with its `win`, `lose` and `flee` branches.
    Battle(BattleId, Box<[Option<Branch>; 3]>),
    /// A quick-time event, with its `success` and `failure` branches.
    Qte(QteId, Box<[Option<Branch>; 2]>),
    /// A roll, with a branch for each share.
    Random(RandomId, Vec<Branch>),
    /// Runs its script until that leaves it.
    Loop(Branch),
    /// Goes on after the innermost loop.
    Break,
    /// A place to go to, within one heading.
    Label(String),
    /// Goes on at the first label of this name.
    GoTo(String),
    /// RPG Maker's own commands, and what they mean to the story.
    Native(Vec<Command>, Vec<Step>),
    /// Changes a variable by an operand of RPG Maker's Control Variables; and what that means to the story.
    Fetch(VariableId, Option<Operator>, Vec<Value>, Vec<Step>),
}

impl StepKind {
    /// Whether falling back stops here: it prompts, jumps, calls or ends the run.
    pub fn ends_a_recap(&self) -> bool {
        match self {
            Self::Do(instr) => {
                matches!(
                    instr,
                    Instr::Return
                        | Instr::Shop(_)
                        | Instr::Pick(_)
                        | Instr::Chapter(_)
                        | Instr::Ending(_)
                        | Instr::GameOver
                )
            }
            Self::Say(_)
            | Self::Branches(_)
            | Self::Random(..)
            | Self::Label(_)
            | Self::Native(..)
            | Self::Fetch(..) => false,
            _ => true,
        }
    }

    /// The options and branches that stand directly in it.
    pub fn branches(&self) -> Vec<&Branch> {
        match self {
            Self::Branches(branches) | Self::Choice(_, branches) | Self::Random(_, branches) => {
                branches.iter().collect()
            }
            Self::Battle(_, branches) => branches.iter().flatten().collect(),
            Self::Qte(_, branches) => branches.iter().flatten().collect(),
            Self::Loop(branch) => vec![branch],
            _ => Vec::new(),
        }
    }
}

/// Visits every step of a script, however deep it stands, and those that RPG Maker's commands amount to.
pub fn walk<'a>(steps: &'a [Step], visit: &mut impl FnMut(&'a Step)) {
    for step in steps {
        visit(step);
        step.kind.branches().into_iter().for_each(|branch| walk(&branch.steps, visit));
        if let StepKind::Native(_, meaning) | StepKind::Fetch(.., meaning) = &step.kind {
            walk(meaning, visit);
        }
    }
}

/// What a world says of its place in an RPG Maker project.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bindings {
    /// The manifest's `maps`.
    pub maps: BTreeMap<SceneId, u32>,
    /// Each body's `event`.
    pub events: BTreeMap<BodyId, u32>,
    /// Each passage's `common`.
    pub common_events: BTreeMap<MarkId, u32>,
    /// Each passage's `troop`, and the page of it, from 1.
    pub troop_pages: BTreeMap<MarkId, (u32, u32)>,
    /// The goods whose row says `-`, and so leaves the price to the database.
    pub list_prices: BTreeSet<(ShopId, VariableId)>,
}

/// An option or a branch.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    /// Entered when it is taken.
    pub mark: MarkId,
    /// What it does.
    pub steps: Vec<Step>,
}
