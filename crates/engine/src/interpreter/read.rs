//! Questions about a state that change nothing: conditions, presence, the active stage.

use storyproof_story::*;

use super::Values;

/// Why an expression has no value yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The host must answer this condition first.
    Ask(HostId),
    /// This node divides by zero.
    DivisionByZero(ExprId),
}

/// Evaluates a story's conditions over some values.
pub struct Reader<'a, V> {
    /// Whose conditions they are.
    pub story: &'a Story,
    /// The slots.
    pub values: V,
    /// The body that `self(A)` reads.
    pub runner: BodyId,
    /// The host's answers so far.
    pub answers: &'a [(HostId, bool)],
}

impl<'a, V: Values> Reader<'a, &'a mut V> {
    /// A reader outside any run.
    #[inline]
    pub fn new(story: &'a Story, values: &'a mut V) -> Self {
        Self { story, values, runner: BodyId(0), answers: &[] }
    }
}

impl<V: Values> Reader<'_, &mut V> {
    /// The value of an expression.
    #[inline]
    pub fn value(&mut self, expr: ExprId) -> Result<V::Value, Halt> {
        match self.story[expr] {
            Expr::Const(number) => Ok(self.values.constant(number)),
            Expr::Slot(slot) => Ok(self.values.load(slot)),
            node => self.compound(expr, node),
        }
    }

    fn compound(&mut self, expr: ExprId, node: Expr) -> Result<V::Value, Halt> {
        let truth = match node {
            Expr::Const(_) | Expr::Slot(_) => return self.value(expr),
            Expr::SelfSwitch(letter) => return Ok(self.values.load(self.story[self.runner].self_switch(letter))),
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                if operator.divides() && !self.values.holds(right) {
                    return Err(Halt::DivisionByZero(expr));
                }
                return Ok(self.values.apply(operator, left, right));
            }
            Expr::Host(code) => self.answers.iter().find(|answer| answer.0 == code).ok_or(Halt::Ask(code))?.1,
            Expr::Not(inner) => !self.holds(inner)?,
            Expr::And(left, right) => self.holds(left)? && self.holds(right)?,
            Expr::Or(left, right) => self.holds(left)? || self.holds(right)?,
        };
        Ok(self.values.constant(truth.into()))
    }

    /// Whether a condition holds.
    #[inline]
    pub fn holds(&mut self, condition: ExprId) -> Result<bool, Halt> {
        let value = self.value(condition)?;
        Ok(self.values.holds(value))
    }

    /// Whether a condition is absent or holds.
    #[inline]
    pub fn allows(&mut self, condition: Option<ExprId>) -> Result<bool, Halt> {
        condition.map_or(Ok(true), |condition| self.holds(condition))
    }

    /// The number in a slot.
    #[inline]
    pub fn number(&mut self, slot: SlotId) -> i64 {
        let value = self.values.load(slot);
        self.values.decide(value)
    }

    /// Compares a slot with a number.
    #[inline]
    pub fn is(&mut self, slot: SlotId, operator: Operator, number: i64) -> bool {
        let (value, number) = (self.values.load(slot), self.values.constant(number));
        let result = self.values.apply(operator, value, number);
        self.values.holds(result)
    }

    /// The player's scene.
    #[inline]
    pub fn scene(&mut self) -> SceneId {
        SceneId(self.number(SlotId::SCENE) as u32)
    }

    /// Whether something of this chapter, or of the whole world, is in play.
    #[inline]
    pub fn is_running(&mut self, chapter: Option<ChapterId>) -> bool {
        self.story.chapters.len() == 1 || chapter.is_none_or(|chapter| self.story[self.scene()].chapter == chapter)
    }

    /// Whether a body is present, wherever it stands.
    #[inline]
    pub fn is_present(&mut self, body: BodyId) -> bool {
        self.is(self.story[body].presence, Operator::Equal, Presence::Present as i64)
    }

    /// Whether a body is present in `scene`.
    #[inline]
    pub fn stands_in(&mut self, body: BodyId, scene: SceneId) -> bool {
        self.is_present(body) && self.is(self.story[body].location, Operator::Equal, scene.0.into())
    }

    /// The stage that triggering the body would try. Makes that body the runner.
    #[inline]
    pub fn active_stage(&mut self, body: BodyId) -> Result<Option<StageId>, Halt> {
        self.runner = body;
        let body = &self.story[body];
        for &stage in &body.overrides {
            if !self.is_spent(stage) && self.allows(self.story[stage].when)? {
                return Ok(Some(stage));
            }
        }
        Ok(body.stage(self.number(body.current)).filter(|&stage| !self.is_spent(stage)))
    }

    #[inline]
    fn is_spent(&mut self, stage: StageId) -> bool {
        self.story[stage].once.is_some_and(|seen| self.number(seen) != 0)
    }
}
