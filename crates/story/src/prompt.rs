//! The points at which a script forks on the player or on chance.

use crate::*;

/// A numbered list. With no option offered, the script goes on at `after`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// In source order.
    pub options: Vec<ChoiceOption>,
    /// The option that the cancel key picks.
    pub cancel: Option<u32>,
    /// Whether the cancel key may leave the list without picking any.
    pub dismissible: bool,
    /// The line after the list.
    pub after: Pc,
}

/// One answer of a [`Choice`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChoiceOption {
    /// Picking it goes on at this mark's entry.
    pub mark: MarkId,
    /// What the player reads.
    pub text: Text,
    /// It is offered only while this holds. Includes its `once`.
    pub offered: Option<ExprId>,
}

/// A fight that the host plays out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Battle {
    /// The host's name for the enemy.
    pub enemy: String,
    /// Where a win goes on.
    pub win: Pc,
    /// Where a loss goes on; with none, it is game over.
    pub lose: Option<Pc>,
    /// Where fleeing goes on; with none, there is no fleeing.
    pub flee: Option<Pc>,
}

/// A quick-time event. Keys are named as the writer typed them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Qte {
    /// All must pass, in order.
    pub steps: Vec<qte::Step<String>>,
    /// Where success goes on.
    pub success: Pc,
    /// Where failure goes on.
    pub failure: Pc,
}

/// A roll of the dice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Random {
    /// Each branch's share of [`Random::CERTAIN`], and where it goes on.
    pub branches: Vec<(u32, Pc)>,
    /// Where the remaining share goes on.
    pub after: Pc,
}

impl Random {
    /// 100%, in hundredths of a percent.
    pub const CERTAIN: u32 = 10_000;

    /// Where `roll` goes on: a branch counted from 1, or 0 for none. `None` if that roll cannot come up.
    pub fn target(&self, roll: u32) -> Option<Pc> {
        let (share, target) = match roll.checked_sub(1) {
            Some(branch) => *self.branches.get(branch as usize)?,
            None => (Self::CERTAIN - self.branches.iter().map(|branch| branch.0).sum::<u32>(), self.after),
        };
        (share > 0).then_some(target)
    }
}

/// A shop table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shop {
    /// What the player can buy, and for how much.
    pub goods: Vec<(VariableId, u32)>,
    /// Whether it also takes the player's priced items, at half price.
    pub buys: bool,
}
