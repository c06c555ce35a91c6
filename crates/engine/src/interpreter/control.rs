//! A game's place in its story: everything about it that is not a slot.

use alloc::vec::Vec;
use core::fmt;

use storyproof_story::*;

/// Where a game stands, and what it has still to do.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Control {
    /// What runs next.
    pub at: At,
    /// What the game is waiting for.
    pub pause: Pause,
    /// The body that began the run.
    pub runner: BodyId,
    /// Where calls come back to.
    pub stack: Vec<Pc>,
    /// Bodies queued by `[Trigger]`, first first.
    pub queue: Vec<BodyId>,
    /// The host's answers for the test at `at`, which starts over after each of them.
    pub answers: Vec<(HostId, bool)>,
    /// Jumps, calls and triggers since the last prompt or roaming.
    pub steps: u32,
}

/// What runs next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum At {
    /// Queued and `auto` bodies, and then roaming.
    Settle,
    /// The triggering of the runner.
    Trigger,
    /// The test of a gate to this scene.
    Gate(SceneId),
    /// An instruction.
    Script(Pc),
}

/// What a game is waiting for, which says what input it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pause {
    /// It can run on: `Continue`. A new game is here.
    Ready,
    /// The player roams: `Talk`, `Touch`, `Walk`, `Start`, `Set`, `Equip` or `Unequip`.
    Roaming,
    /// A message is showing: `Continue`.
    Message(MessageId),
    /// The host is running its own command or code: `Continue`.
    Host(HostId),
    /// The host is asked a condition: `Assume`.
    Ask(HostId),
    /// The dice are about to roll: `Roll`.
    Chance(RandomId),
    /// `Choose` or `Cancel`.
    Choice(ChoiceId),
    /// `Battle`.
    Battle(BattleId),
    /// `Qte`.
    Qte(QteId),
    /// `Buy`, `Sell` or `Leave`.
    Shop(ShopId),
    /// `Pick` or `Cancel`, into this variable.
    Pick(VariableId),
    /// The game has ended.
    Over(Outcome),
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// At a declared ending.
    Ending(EndingId),
    /// With a loss.
    GameOver,
    /// With a mistake in the story.
    Fault(Fault),
}

/// A mistake in a story that only shows while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// This node divided by zero.
    DivisionByZero(ExprId),
    /// More than [`STEP_LIMIT`](super::STEP_LIMIT) steps passed with no prompt or roaming.
    Runaway,
}

impl Pause {
    /// Whether it is a choice, battle, QTE, shop or item pick.
    #[inline]
    pub fn is_prompt(self) -> bool {
        matches!(self, Self::Choice(_) | Self::Battle(_) | Self::Qte(_) | Self::Shop(_) | Self::Pick(_))
    }
}

impl Default for Control {
    fn default() -> Self {
        Self {
            at: At::Settle,
            pause: Pause::Ready,
            runner: BodyId(0),
            stack: Vec::new(),
            queue: Vec::new(),
            answers: Vec::new(),
            steps: 0,
        }
    }
}

impl Clone for Control {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    // Unlike the derived one, this reuses the lists' memory.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        #[inline]
        fn copy<T: Copy>(to: &mut Vec<T>, from: &[T]) {
            to.clear();
            if !from.is_empty() {
                to.extend_from_slice(from);
            }
        }
        (self.at, self.pause, self.runner, self.steps) = (source.at, source.pause, source.runner, source.steps);
        copy(&mut self.stack, &source.stack);
        copy(&mut self.queue, &source.queue);
        copy(&mut self.answers, &source.answers);
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DivisionByZero(_) => "the story divided by zero",
            Self::Runaway => "the story ran for a million steps with no prompt or roaming",
        })
    }
}
