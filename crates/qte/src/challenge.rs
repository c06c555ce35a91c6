//! What every kind of step is to the runner, and what it is told.

use crate::{Failure, Grade, Millis, MouseButton};

/// Something that the player did. `K` is the game's own type for keys, gamepad buttons and the like.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Input<K> {
    /// A key went down. Another with no `KeyUp` between is auto-repeat, and is dropped.
    KeyDown(K),
    /// A key came up.
    KeyUp(K),
    /// A mouse button went down.
    Click(MouseButton),
    /// The mouse moved by this much, in the game's own units.
    MouseMove(i32, i32),
    /// The wheel turned by this many notches; up is positive.
    Wheel(i32),
}

/// How strictly a chain is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Settings {
    /// What a key or button that no running step wants does.
    pub wrong_key: WrongKey,
    /// For accessibility. At 200, limits and timing windows are doubled, and counts and holds are halved.
    pub ease_percent: u32,
    /// How far the mouse must go one way for a swing to count.
    pub swing: u32,
    /// How far from its moment a press may be, either way, to be perfect, good and fair.
    pub windows: [Millis; 3],
}

/// What a wrong key does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum WrongKey {
    /// Nothing.
    Ignore,
    /// It fails the chain.
    Fail,
}

impl Default for Settings {
    fn default() -> Self {
        Self { wrong_key: WrongKey::Ignore, ease_percent: 100, swing: 20, windows: [40, 90, 160].map(Millis) }
    }
}

impl Settings {
    /// A time that the player is given, eased.
    pub fn allow(&self, time: Millis) -> Millis {
        Millis(time.0.saturating_mul(self.ease_percent.max(1).into()) / 100)
    }

    /// A count or an effort that the player must make, eased. Rounded up, so never to nothing.
    pub fn demand(&self, amount: u64) -> u64 {
        amount.saturating_mul(100).div_ceil(self.ease_percent.max(1).into())
    }
}

/// What a step can know.
pub struct Context<'a, K> {
    /// Since the step began.
    pub elapsed: Millis,
    /// The chain's settings.
    pub settings: &'a Settings,
    pub(crate) held: &'a [Option<K>],
}

impl<K: PartialEq> Context<'_, K> {
    /// Whether a key is down now.
    pub fn is_held(&self, key: &K) -> bool {
        self.held.iter().flatten().any(|held| held == key)
    }
}

/// What an input does to a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reaction {
    /// It means nothing to the step. If it is a key or a button, it is a wrong one.
    Unwanted,
    /// It was the step's to take, and the step goes on.
    Taken,
    /// The step is passed.
    Passed(Option<Grade>),
    /// The step is failed.
    Failed(Failure),
}

/// A kind of step. Implement it for a game's own; [`Step`](crate::Step) has the usual ones.
///
/// To stay independent of the frame rate, a step changes only in `begin` and `input`.
pub trait Challenge<K>: Send + Sync {
    /// How long the player has, before it is eased.
    fn limit(&self) -> Millis;

    /// The step has become the current one.
    fn begin(&mut self, _context: &Context<'_, K>) {}

    /// Takes an input.
    fn input(&mut self, input: &Input<K>, context: &Context<'_, K>) -> Reaction;

    /// When, counted from its beginning, the step is passed if nothing more happens.
    fn passes_at(&self, _settings: &Settings) -> Option<Millis> {
        None
    }

    /// Its value so far, and the value to get to.
    fn progress(&self, context: &Context<'_, K>) -> (u64, u64);
}
