//! What one step of a quick-time event asks of the player.

use core::fmt;

/// A length of time, or an instant on the game's own clock, in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Millis(pub u64);

/// One thing to do within a time limit. `K` is the game's own type for keys.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Step<K> {
    /// What to do.
    pub action: Action<K>,
    /// Counted from the end of the step before.
    pub limit: Millis,
}

/// What the player must do to pass a step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Action<K> {
    /// Have the key down. One that is down already counts.
    Down(K),
    /// Push the key anew.
    Press(K),
    /// Keep the key down for this long without a break.
    Hold(K, Millis),
    /// Push the key this many times.
    Mash(K, u32),
    /// Push a mouse button.
    Click(MouseButton),
    /// Swing the mouse back or forth this many times.
    Shake(u32),
    /// Turn the wheel by this many notches.
    Wheel(WheelDirection, u32),
    /// Push the key as near as possible to this long after the step began.
    Timing(K, Millis),
}

/// A button of the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum MouseButton {
    /// The main button.
    Left,
    /// The wheel, pushed.
    Middle,
    /// The second button.
    Right,
}

/// The way the wheel turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum WheelDirection {
    /// Away from the player.
    Up,
    /// Towards the player.
    Down,
}

impl fmt::Display for Millis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ms if ms % 1000 == 0 => write!(f, "{}s", ms / 1000),
            ms if ms > 1000 && ms % 100 == 0 => write!(f, "{}.{}s", ms / 1000, ms % 1000 / 100),
            ms => write!(f, "{ms}ms"),
        }
    }
}

/// Writes the step as a story spells it: `mash B x10 2s`.
impl<K: fmt::Display> fmt::Display for Step<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.action {
            Action::Down(key) => write!(f, "down {key}"),
            Action::Press(key) => write!(f, "press {key}"),
            Action::Hold(key, time) => write!(f, "hold {key} {time}"),
            Action::Mash(key, count) => write!(f, "mash {key} x{count}"),
            Action::Click(MouseButton::Left) => write!(f, "click left"),
            Action::Click(MouseButton::Middle) => write!(f, "click middle"),
            Action::Click(MouseButton::Right) => write!(f, "click right"),
            Action::Shake(count) => write!(f, "shake x{count}"),
            Action::Wheel(WheelDirection::Up, count) => write!(f, "wheel up x{count}"),
            Action::Wheel(WheelDirection::Down, count) => write!(f, "wheel down x{count}"),
            Action::Timing(key, target) => write!(f, "timing {key} {target}"),
        }?;
        write!(f, " {}", self.limit)
    }
}

/// Why no person could pass a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// The limit is shorter than anyone's reaction.
    TooQuick,
    /// The hold, or the moment to hit, does not fit in the limit.
    PastTheLimit,
    /// It asks for more than this many a second.
    TooMany(u32),
}

impl<K> Step<K> {
    /// The same step with another type of key, such as the game's own for a story's name.
    pub fn map_key<T>(self, map: impl FnOnce(K) -> T) -> Step<T> {
        let action = match self.action {
            Action::Down(key) => Action::Down(map(key)),
            Action::Press(key) => Action::Press(map(key)),
            Action::Hold(key, time) => Action::Hold(map(key), time),
            Action::Mash(key, count) => Action::Mash(map(key), count),
            Action::Timing(key, moment) => Action::Timing(map(key), moment),
            Action::Click(button) => Action::Click(button),
            Action::Shake(count) => Action::Shake(count),
            Action::Wheel(direction, count) => Action::Wheel(direction, count),
        };
        Step { action, limit: self.limit }
    }

    /// What makes the step impossible at full difficulty, if anything does. The bounds are those of record holders.
    pub fn flaw(&self) -> Option<Flaw> {
        const QUICKEST_REACTION: Millis = Millis(100);
        let at_most = |count: u32, rate: u32| {
            (u64::from(count - count.min(1)) * 1000 > self.limit.0.saturating_mul(rate.into()))
                .then_some(Flaw::TooMany(rate))
        };
        match self.action {
            Action::Hold(_, time) | Action::Timing(_, time) if time >= self.limit => Some(Flaw::PastTheLimit),
            _ if self.limit < QUICKEST_REACTION => Some(Flaw::TooQuick),
            Action::Mash(_, count) | Action::Shake(count) => at_most(count, 16),
            Action::Wheel(_, count) => at_most(count, 60),
            _ => None,
        }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooQuick => write!(f, "nobody reacts in under 100 ms"),
            Self::PastTheLimit => write!(f, "its time does not fit in its limit"),
            Self::TooMany(rate) => write!(f, "nobody manages more than {rate} a second"),
        }
    }
}
