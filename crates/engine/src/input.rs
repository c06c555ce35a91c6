//! What the host tells the engine, and why the engine may refuse it.

use core::fmt;

use storyproof_story::{BodyId, MarkId, Millis, SceneId, VariableId};

/// One thing that the player or the host does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// Starts the game, dismisses a message, finishes a host command, or lets the seeded dice roll.
    Continue,
    /// Presses the confirm key at a body.
    Talk(BodyId),
    /// Walks into a body.
    Touch(BodyId),
    /// Takes a path or an open gate to a scene.
    Walk(SceneId),
    /// Starts an entry.
    Start(MarkId),
    /// Changes a value that the manifest gives to the host.
    Set(VariableId, i32),
    /// Stores a number in any flag, number or item, at any pause, as the host's own code does.
    /// The verifier's proofs do not cover it.
    Store(VariableId, i32),
    /// Equips a held item.
    Equip(VariableId),
    /// Takes off an equipped item.
    Unequip(VariableId),
    /// Lets time pass, so that sleeping bodies wake. Allowed at any pause.
    Wait(Millis),
    /// Picks an option by its position in the source list, from 0. Hidden options count.
    Choose(u32),
    /// The cancel key, at a choice or an item pick.
    Cancel,
    /// How the battle went.
    Battle(BattleOutcome),
    /// How the quick-time event went.
    Qte(QteOutcome),
    /// Picks a held item.
    Pick(VariableId),
    /// Buys one.
    Buy(VariableId),
    /// Sells one.
    Sell(VariableId),
    /// Leaves the shop.
    Leave,
    /// Forces a `[Random]` branch, counted from 1; 0 is none of them.
    Roll(u32),
    /// Answers a host condition.
    Assume(bool),
}

/// How a battle ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum BattleOutcome {
    Win,
    Lose,
    Flee,
}

/// How a quick-time event ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum QteOutcome {
    Success,
    Failure,
}

/// Why an input was not taken. The state is as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`Display` says what each means")]
pub enum Refusal {
    NotNow,
    NoSuchThing,
    NotHere,
    Asleep,
    NeedsTalk,
    NeedsTouch,
    NoPath,
    GateShut,
    NotAnEntry,
    NotTheHosts,
    OutOfRange,
    OnlyRises,
    NotHeld,
    NotEquipped,
    NotOffered,
    NoCancelling,
    NoFleeing,
    NotForSale,
    TooDear,
    TooMany,
    NotWanted,
    ImpossibleRoll,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotNow => "the game is waiting for something else",
            Self::NoSuchThing => "the story has no such thing",
            Self::NotHere => "that body is not in the player's scene",
            Self::Asleep => "that body is asleep",
            Self::NeedsTalk => "that body is started by talking, not by touch",
            Self::NeedsTouch => "that body is started by touch, not by talking",
            Self::NoPath => "no path or gate leads there from the player's scene",
            Self::GateShut => "the gate is shut",
            Self::NotAnEntry => "that heading is not an entry of the running chapter",
            Self::NotTheHosts => "that value is not the host's to change now",
            Self::OutOfRange => "the value is outside the variable's range",
            Self::OnlyRises => "that value can only rise",
            Self::NotHeld => "the player does not hold that item",
            Self::NotEquipped => "that item is not equipped",
            Self::NotOffered => "that option is not offered",
            Self::NoCancelling => "this choice cannot be cancelled",
            Self::NoFleeing => "there is no fleeing from this battle",
            Self::NotForSale => "the shop does not sell that",
            Self::TooDear => "the player cannot pay for that",
            Self::TooMany => "the player cannot hold any more of that",
            Self::NotWanted => "the shop does not buy that",
            Self::ImpossibleRoll => "that roll cannot come up",
        })
    }
}

impl core::error::Error for Refusal {}
