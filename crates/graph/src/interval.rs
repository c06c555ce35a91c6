//! Arithmetic on ranges of numbers.

use storyproof_story::{Operator, Slot};

/// Every number from `min` to `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    /// The least.
    pub min: i64,
    /// The greatest.
    pub max: i64,
}

impl Interval {
    /// True or false.
    pub const EITHER: Self = Self { min: 0, max: 1 };

    /// One number.
    pub fn point(number: i64) -> Self {
        Self { min: number, max: number }
    }

    /// A slot's whole range.
    pub fn of(slot: &Slot) -> Self {
        Self { min: slot.min.into(), max: slot.max.into() }
    }

    /// A condition that may be true, may be false, or both.
    pub fn truth(may_hold: bool, may_fail: bool) -> Self {
        Self { min: (!may_fail).into(), max: (may_hold || !may_fail).into() }
    }

    /// Whether it has a number other than zero.
    pub fn may_hold(self) -> bool {
        self != Self::point(0)
    }

    /// Whether it has zero.
    pub fn may_fail(self) -> bool {
        self.contains(Self::point(0))
    }

    /// Whether it has every number of `other`.
    pub fn contains(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    /// The least interval that has both.
    #[must_use]
    pub fn join(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// What a slot holds once any of these numbers is stored in it.
    #[must_use]
    pub fn clamped(self, slot: &Slot) -> Self {
        let clamp = |number: i64| number.clamp(slot.min.into(), slot.max.into());
        Self { min: clamp(self.min), max: clamp(self.max) }
    }

    /// An interval with every result of the operator on numbers of `self` and `right`, a zero divisor aside.
    #[must_use]
    pub fn apply(self, operator: Operator, right: Self) -> Self {
        let corners = || {
            let results = [(self.min, right.min), (self.min, right.max), (self.max, right.min), (self.max, right.max)];
            results
                .map(|(a, b)| Self::point(operator.apply(a, b)))
                .into_iter()
                .reduce(Self::join)
                .expect("there are four")
        };
        let size = |range: Self| range.min.saturating_abs().max(range.max.saturating_abs());
        let overlap = self.min <= right.max && right.min <= self.max;
        match operator {
            _ if self.min == self.max && right.min == right.max => Self::point(operator.apply(self.min, right.min)),
            Operator::Equal => Self::truth(overlap, true),
            Operator::NotEqual => Self::truth(true, overlap),
            Operator::Divide if right.may_fail() => Self { min: (-size(self)).min(self.min), max: size(self) },
            Operator::Remainder => Self { min: self.min.clamp(-size(right), 0), max: self.max.clamp(0, size(right)) },
            // The rest are monotone in each operand.
            _ => corners(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn number_in_a_range() -> impl Strategy<Value = (i64, Interval)> {
        let number = || prop_oneof![-6i64..6, Just(i64::MIN), Just(i64::MAX), any::<i64>()];
        [number(), number(), number()].prop_map(|mut numbers| {
            numbers.sort_unstable();
            (numbers[1], Interval { min: numbers[0], max: numbers[2] })
        })
    }

    proptest! {
        #[test]
        fn no_result_is_left_out((a, left) in number_in_a_range(), (b, right) in number_in_a_range()) {
            use Operator::*;
            for operator in [Add, Subtract, Multiply, Divide, Remainder, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual] {
                let result = Interval::point(operator.apply(a, b));
                prop_assert!(operator.divides() && b == 0 || left.apply(operator, right).contains(result), "{operator:?}");
            }
        }
    }
}
