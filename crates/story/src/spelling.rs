//! Spells a compiled expression as a writer would, for explanations.

use alloc::{format, string::ToString};

use crate::*;

const OR: u8 = 0;
const AND: u8 = 1;
const NOT: u8 = 2;
const COMPARISON: u8 = 3;
const SUM: u8 = 4;
const PRODUCT: u8 = 5;
const ATOM: u8 = 6;

impl Story {
    /// `expr` in the story's language.
    pub fn spell(&self, expr: ExprId) -> String {
        self.spell_ranked(expr).0
    }

    /// A rule as the manifest spells it, without the quotes: `Never(gold > 5)`.
    pub fn spell_rule(&self, rule: RuleId) -> String {
        format!("{:?}({})", self[rule].kind, self[rule].text)
    }

    fn spell_within(&self, expr: ExprId, loosest: u8) -> String {
        match self.spell_ranked(expr) {
            (text, rank) if rank < loosest => format!("({text})"),
            (text, _) => text,
        }
    }

    fn spell_ranked(&self, expr: ExprId) -> (String, u8) {
        let infix = |left, symbol: &str, right, rank: u8| {
            (format!("{} {symbol} {}", self.spell_within(left, rank), self.spell_within(right, rank + 1)), rank)
        };
        match self[expr] {
            Expr::Const(value) => (value.to_string(), ATOM),
            Expr::Slot(slot) => (self.spell_slot(slot), ATOM),
            Expr::SelfSwitch(letter) => (format!("self({})", char::from(b'A' + letter)), ATOM),
            Expr::Host(code) => (self[code].text.clone(), OR),
            Expr::Not(inner) => (format!("not {}", self.spell_within(inner, NOT)), NOT),
            Expr::And(left, right) => infix(left, "and", right, AND),
            Expr::Or(left, right) => infix(left, "or", right, OR),
            Expr::Binary(operator, left, right) => match (self.spell_test(operator, left, right), operator) {
                (Some(test), _) => (test, ATOM),
                (None, _) if operator.compares() => infix(left, operator.symbol(), right, COMPARISON),
                (None, Operator::Add | Operator::Subtract) => infix(left, operator.symbol(), right, SUM),
                (None, _) => infix(left, operator.symbol(), right, PRODUCT),
            },
        }
    }

    /// The comparisons that the language has a shorter spelling for.
    fn spell_test(&self, operator: Operator, left: ExprId, right: ExprId) -> Option<String> {
        let (Expr::Slot(slot), Expr::Const(value)) = (self[left], self[right]) else { return None };
        match (self[slot].role, operator) {
            (Role::Scene, Operator::Equal) => Some(format!("scene({})", self.get(SceneId(value as u32))?.name)),
            (Role::Stage(body), Operator::Equal) => {
                Some(format!("stage({})", self.full_name(self[self[body].stage(value)?].mark)))
            }
            (Role::Variable(item), Operator::GreaterOrEqual) if value == 1 && self[item].is_item() => {
                Some(self[item].name.clone())
            }
            _ => None,
        }
    }

    fn spell_slot(&self, slot: SlotId) -> String {
        match self[slot].role {
            Role::Variable(variable) => self[variable].name.clone(),
            Role::Equipped(item) => format!("equipped({})", self[item].name),
            Role::Seen(mark) => format!("seen({})", self.full_name(mark)),
            role => format!("{role:?}"),
        }
    }
}
