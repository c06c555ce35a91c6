//! Expressions. True is 1 and false is 0.

use crate::*;

/// One node of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expr {
    /// A number or a truth value.
    Const(i64),
    /// A slot's value.
    Slot(SlotId),
    /// A self switch of the body that began the run.
    SelfSwitch(u8),
    /// A condition that the host answers.
    Host(HostId),
    /// The opposite of a condition.
    Not(ExprId),
    /// Evaluates the second only if the first holds.
    And(ExprId, ExprId),
    /// Evaluates the second only if the first does not hold.
    Or(ExprId, ExprId),
    /// Arithmetic or a comparison.
    Binary(Operator, ExprId, ExprId),
}

/// Arithmetic and comparisons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Operator {
    /// Saturates at 64 bits and truncates toward zero. The caller rules out a zero divisor, which gives 0.
    #[inline]
    pub fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Self::Add => left.saturating_add(right),
            Self::Subtract => left.saturating_sub(right),
            Self::Multiply => left.saturating_mul(right),
            Self::Divide if right == 0 => 0,
            Self::Divide => left.saturating_div(right),
            Self::Remainder => left.checked_rem(right).unwrap_or(0),
            Self::Equal => (left == right).into(),
            Self::NotEqual => (left != right).into(),
            Self::Less => (left < right).into(),
            Self::LessOrEqual => (left <= right).into(),
            Self::Greater => (left > right).into(),
            Self::GreaterOrEqual => (left >= right).into(),
        }
    }

    /// Whether a zero on the right is a fault.
    #[inline]
    pub fn divides(self) -> bool {
        matches!(self, Self::Divide | Self::Remainder)
    }

    /// Whether it gives a truth value.
    pub fn compares(self) -> bool {
        !matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Remainder)
    }

    /// As a story spells it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
        }
    }
}

/// A division whose divisor is not a constant other than zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Division {
    /// The dividing node.
    pub expr: ExprId,
    /// Where it is written.
    pub span: Span,
    /// The heading that it stands under; `None` in the manifest.
    pub heading: Option<MarkId>,
}

impl Expr {
    /// The nodes that this one reads.
    pub fn operands(self) -> impl Iterator<Item = ExprId> {
        let pair = match self {
            Self::Const(_) | Self::Slot(_) | Self::SelfSwitch(_) | Self::Host(_) => [None, None],
            Self::Not(inner) => [Some(inner), None],
            Self::And(left, right) | Self::Or(left, right) | Self::Binary(_, left, right) => [Some(left), Some(right)],
        };
        pair.into_iter().flatten()
    }
}

impl Story {
    /// Calls `visit` on `expr` and on every node below it.
    pub fn walk(&self, expr: ExprId, visit: &mut impl FnMut(Expr)) {
        visit(self[expr]);
        self[expr].operands().for_each(|operand| self.walk(operand, visit));
    }

    /// Whether evaluating `expr` could divide by zero.
    pub fn may_fault(&self, expr: ExprId) -> bool {
        self.is_risky_division(self[expr]) || self[expr].operands().any(|operand| self.may_fault(operand))
    }

    /// Whether this very node could divide by zero.
    pub fn is_risky_division(&self, expr: Expr) -> bool {
        matches!(expr, Expr::Binary(operator, _, divisor)
            if operator.divides() && !matches!(self[divisor], Expr::Const(value) if value != 0))
    }

    /// Whether evaluating `expr` could ask the host.
    pub fn may_ask(&self, expr: ExprId) -> bool {
        matches!(self[expr], Expr::Host(_)) || self[expr].operands().any(|operand| self.may_ask(operand))
    }

    /// The parts of `expr` that `and` joins.
    pub fn conjuncts(&self, expr: ExprId) -> Vec<ExprId> {
        let (mut parts, mut pending) = (Vec::new(), alloc::vec![expr]);
        while let Some(part) = pending.pop() {
            match self[part] {
                Expr::And(left, right) => pending.extend([right, left]),
                _ => parts.push(part),
            }
        }
        parts
    }
}
