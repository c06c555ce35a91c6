//! What a strategy found, before it is replayed and put into words.

use std::collections::BTreeSet;

use storyproof_diagnostic::{Code, Severity};
use storyproof_engine::Input;
use storyproof_story::*;

use crate::Undecided;

#[derive(Default)]
pub struct Evidence {
    /// For each ending, a play that reaches it.
    pub endings: Vec<Option<Vec<Input>>>,
    pub problems: Vec<Problem>,
    pub undecided: Vec<Undecided>,
    /// The host code that a pass would rest on.
    pub relied_on: BTreeSet<HostId>,
    pub strategy: &'static str,
    pub states: u64,
}

pub struct Problem {
    pub kind: ProblemKind,
    /// Inputs that lead from the start to the state described.
    pub witness: Option<Vec<Input>>,
    /// Host code that could explain it away. Empty if it is certain.
    pub excuses: Vec<HostId>,
}

pub enum ProblemKind {
    EndingUnreachable(EndingId),
    /// The witness ends in a chain that never stops.
    EffectLoop,
    /// The witness ends in a chain that the engine gives up on.
    Runaway,
    DivisionByZero(ExprId),
    /// The witness ends at a prompt with no way out.
    Trap,
    /// No ending can follow the witness.
    Softlock(DeadEnd),
    NeverBroken(RuleId),
    NotPossible(RuleId),
    NotAlwaysPossible(RuleId, DeadEnd),
    /// Evaluating the rule after the witness divides by zero.
    RuleFault(RuleId, ExprId),
    Dead(MarkId),
    Overdraw(Pc),
    FleeLoop(Pc),
}

impl ProblemKind {
    pub fn code(&self) -> Code {
        match self {
            Self::EndingUnreachable(_) => Code::EndingUnreachable,
            Self::EffectLoop => Code::EffectLoop,
            Self::Runaway | Self::DivisionByZero(_) | Self::RuleFault(..) => Code::Fault,
            Self::Trap | Self::Softlock(_) => Code::Softlock,
            Self::NeverBroken(_) | Self::NotPossible(_) | Self::NotAlwaysPossible(..) => Code::RuleBroken,
            Self::Dead(_) => Code::DeadContent,
            Self::Overdraw(_) => Code::Overdraw,
            Self::FleeLoop(_) => Code::FleeLoop,
        }
    }

    pub fn is_error(&self) -> bool {
        self.code().severity() == Severity::Error
    }
}

/// A state from which some goal can no longer be reached.
#[derive(Default)]
pub struct DeadEnd {
    /// What the slots that matter hold there.
    pub slots: Vec<(SlotId, i64)>,
    /// The step after which the goal was out of reach; `None` if it was from the start.
    pub fatal: Option<Fatal>,
    /// What the way to the goal takes and can no longer be had, most telling first.
    pub losses: Vec<Loss>,
    /// Whether an effect loop lies ahead.
    pub meets_loop: bool,
}

#[derive(Clone, Copy)]
pub struct Fatal {
    /// Its position in the witness.
    pub step: usize,
    pub culprit: Culprit,
    /// If not, the goal was lost somewhere about here, and is proved lost only at the witness's end.
    pub is_sure: bool,
}

/// The part of the story that a step sets going.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Culprit {
    Mark(MarkId),
    Prompt(Pc),
    Exit(SceneId, SceneId),
    Host(VariableId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Loss {
    /// The stage can no longer be triggered.
    Stage(StageId),
    /// At this mark, the condition can no longer have this value.
    Condition(MarkId, ExprId, bool),
    /// The gate to this scene can no longer be opened.
    Gate(SceneId, ExprId),
}
