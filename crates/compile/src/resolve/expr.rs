//! Resolves and type-checks expressions, and tells the host's code from the story's.

use storyproof_diagnostic::{Code, is_near_miss};
use storyproof_story::*;
use storyproof_syntax::{
    Fragment,
    expression::{self as syntax, ExprKind, Test},
    key,
};

use super::Resolver;

/// An expression with its type.
#[derive(Clone, Copy)]
pub enum Typed {
    Truth(ExprId),
    Number(ExprId),
    /// An item or gold: a number, which alone means "at least one".
    Count(ExprId),
    Words(VariableId),
    /// Not in this language.
    Host,
}

impl Resolver<'_> {
    /// A condition, which may be the host's to answer.
    pub(super) fn condition(&mut self, source: Fragment<'_>) -> Option<ExprId> {
        let source = source.unticked();
        match self.expression(source)? {
            Typed::Host => {
                let code = self.host_code(HostKind::Condition, source.literal().into(), source.span());
                Some(self.story.add(Expr::Host(code)))
            }
            typed => self.as_truth(typed, source),
        }
    }

    /// A rule's or an assertion's condition, which nobody is there to answer.
    pub fn claim(&mut self, source: Fragment<'_>) -> Option<ExprId> {
        let tree = self.ok(syntax::expression(source.unticked()))?;
        self.truth(&tree)
    }

    pub(super) fn story_condition(&mut self, source: Fragment<'_>) -> Option<ExprId> {
        let source = source.unticked();
        if source.split_once('(').is_some_and(|(function, _)| function.trim().is("seen")) {
            let mistake = source.error(Code::BadExpression, "an `after` names headings directly");
            return self.fail(mistake.help("leave `seen( )` out: `after: Body.heading`"));
        }
        let tree = self.ok(syntax::story_condition(source))?;
        self.truth(&tree)
    }

    pub(super) fn expression(&mut self, source: Fragment<'_>) -> Option<Typed> {
        match syntax::expression(source) {
            Ok(tree) if self.is_hosts(&tree, source) => Some(Typed::Host),
            Ok(tree) => self.typed(&tree),
            Err(mistake) if mistake.code == Code::TooLarge || source.is_empty() => self.fail(*mistake),
            Err(_) if !self.has_manifest() || source.split_once('$').is_some() => Some(Typed::Host),
            Err(mistake) => self.fail(*mistake),
        }
    }

    /// With no manifest, a name that nothing declares is the host's.
    fn is_hosts(&mut self, tree: &syntax::Expr<'_>, whole: Fragment<'_>) -> bool {
        match &tree.kind {
            _ if self.has_manifest() => false,
            ExprKind::Name if self.lookup().variables(tree.source).is_err() => {
                if let Some(meant) =
                    self.story.variables.iter().find(|variable| is_near_miss(tree.source.text, &variable.name))
                {
                    let message = format!("no variable is called `{}`, so `{whole}` is left to the host", tree.source);
                    self.diagnostics.push(tree.source.error(Code::NearMiss, message).suggest(Some(&meant.name)));
                }
                true
            }
            ExprKind::Test(Test::Party | Test::Level, _) => true,
            ExprKind::Not(inner) | ExprKind::Negate(inner) => self.is_hosts(inner, whole),
            ExprKind::And(sides) | ExprKind::Or(sides) | ExprKind::Binary(_, sides) => {
                sides.iter().any(|side| self.is_hosts(side, whole))
            }
            _ => false,
        }
    }

    fn typed(&mut self, tree: &syntax::Expr<'_>) -> Option<Typed> {
        let truth = match &tree.kind {
            ExprKind::Number(number) => return Some(Typed::Number(self.constant(*number))),
            ExprKind::Name => return self.variable(tree.source).map(|variable| self.read(variable)),
            ExprKind::Gold => return Some(self.read(VariableId::GOLD)),
            ExprKind::Numbered(number) => {
                return self.numbered(*number, None, tree.source).map(|variable| self.read(variable));
            }
            ExprKind::Negate(inner) => {
                let inner = self.number(inner)?;
                return Some(Typed::Number(match self.story[inner] {
                    Expr::Const(number) => self.constant(number.saturating_neg()),
                    _ => {
                        let zero = self.constant(0);
                        self.binary(Operator::Subtract, zero, inner, tree.source)
                    }
                }));
            }
            ExprKind::Binary(operator, sides) => return self.operation(*operator, sides, tree.source),
            ExprKind::Truth(truth) => Expr::Const((*truth).into()),
            ExprKind::Test(Test::Party, actor) => return self.of_actor("party", *actor).map(|flag| self.read(flag)),
            ExprKind::Test(Test::Level, actor) => return self.of_actor("level", *actor).map(|level| self.read(level)),
            ExprKind::Test(test, argument) => self.test(*test, *argument)?,
            ExprKind::Not(inner) => Expr::Not(self.truth(inner)?),
            ExprKind::And(sides) | ExprKind::Or(sides) => {
                let (left, right) = (self.truth(&sides[0]), self.truth(&sides[1]));
                (if matches!(tree.kind, ExprKind::And(_)) { Expr::And } else { Expr::Or })(left?, right?)
            }
        };
        Some(Typed::Truth(self.story.add(truth)))
    }

    fn operation(&mut self, operator: Operator, sides: &[syntax::Expr<'_>; 2], source: Fragment<'_>) -> Option<Typed> {
        let (left, right) = (self.typed(&sides[0]), self.typed(&sides[1]));
        let (left, right) = (left?, right?);
        let is_truth = |side| matches!(side, Typed::Truth(_));
        let compares_truths =
            matches!(operator, Operator::Equal | Operator::NotEqual) && (is_truth(left) || is_truth(right));
        let coerce = if compares_truths { Self::as_truth } else { Self::as_number };
        let (left, right) = (coerce(self, left, sides[0].source), coerce(self, right, sides[1].source));
        let expr = self.binary(operator, left?, right?, source);
        Some(if operator.compares() { Typed::Truth(expr) } else { Typed::Number(expr) })
    }

    fn test(&mut self, test: Test, argument: Fragment<'_>) -> Option<Expr> {
        let (slot, value) = match test {
            Test::Seen => return self.mark(argument).map(|mark| Expr::Slot(self.seen(mark))),
            Test::Equipped => return self.item(argument).and_then(|item| self.story[item].equipped()).map(Expr::Slot),
            Test::SelfSwitch if self.body_in_scope().is_none() => {
                let mistake =
                    argument.error(Code::Misplaced, "a self switch belongs to a body, and none is running here");
                return self.fail(mistake.help("use a flag, or `seen(Body.heading)`"));
            }
            Test::SelfSwitch => return self.self_switch(argument).map(Expr::SelfSwitch),
            Test::Party | Test::Level => unreachable!("these are read as variables"),
            Test::Scene => (SlotId::SCENE, self.scene(argument)?.0.into()),
            Test::Stage => {
                let stage = self.stage(argument)?;
                (self.story[self.story[stage].body].current, self.story[stage].number.into())
            }
        };
        Some(Expr::Binary(Operator::Equal, self.story.add(Expr::Slot(slot)), self.constant(value)))
    }

    pub(super) fn of_actor(&mut self, function: &str, name: Fragment<'_>) -> Option<VariableId> {
        let name = name.unquoted();
        let found = self.names.variables.get(&key(&format!("{function}({name})"))).map(|found| found[0]);
        found.or_else(|| {
            let mistake = name.error(Code::UnknownName, format!("no actor is called `{name}`"));
            self.fail(mistake.about(name.literal()).help("add it to `actors` in world.ron"))
        })
    }

    pub(super) fn item(&mut self, name: Fragment<'_>) -> Option<VariableId> {
        let item = self.variable(name)?;
        if self.story[item].is_item() {
            return Some(item);
        }
        self.fail(
            name.error(Code::WrongType, format!("`{name}` is not an item"))
                .help("items are listed under `items` in world.ron"),
        )
    }

    pub(super) fn self_switch(&mut self, letter: Fragment<'_>) -> Option<u8> {
        let found = (0..).zip(["A", "B", "C", "D"]).find(|(_, name)| letter.unquoted().is(name));
        found.map(|(index, _)| index).or_else(|| {
            self.fail(
                letter
                    .error(Code::BadArguments, format!("`{letter}` is not a self switch"))
                    .help("they are A, B, C and D"),
            )
        })
    }

    pub(super) fn read(&mut self, variable: VariableId) -> Typed {
        let value = self.story.add(Expr::Slot(self.story[variable].slot));
        match self.story[variable].kind {
            Kind::Flag => Typed::Truth(value),
            Kind::Int if variable != VariableId::GOLD => Typed::Number(value),
            Kind::Int | Kind::Item { .. } => Typed::Count(value),
            Kind::Text => Typed::Words(variable),
        }
    }

    fn truth(&mut self, tree: &syntax::Expr<'_>) -> Option<ExprId> {
        self.typed(tree).and_then(|typed| self.as_truth(typed, tree.source))
    }

    fn number(&mut self, tree: &syntax::Expr<'_>) -> Option<ExprId> {
        self.typed(tree).and_then(|typed| self.as_number(typed, tree.source))
    }

    fn as_truth(&mut self, typed: Typed, source: Fragment<'_>) -> Option<ExprId> {
        match typed {
            Typed::Truth(truth) => Some(truth),
            Typed::Count(count) => {
                let one = self.constant(1);
                Some(self.story.add(Expr::Binary(Operator::GreaterOrEqual, count, one)))
            }
            _ => self.mismatch(typed, source, "true or false"),
        }
    }

    pub(super) fn as_number(&mut self, typed: Typed, source: Fragment<'_>) -> Option<ExprId> {
        match typed {
            Typed::Number(number) | Typed::Count(number) => Some(number),
            _ => self.mismatch(typed, source, "a number"),
        }
    }

    pub(super) fn mismatch<T>(&mut self, typed: Typed, source: Fragment<'_>, wanted: &str) -> Option<T> {
        let (found, help) = match typed {
            Typed::Truth(_) => {
                ("true or false", "branch on it with `- if`; for a range, write `1 < x and x < 5`".into())
            }
            Typed::Number(_) | Typed::Count(_) => {
                ("a number", format!("compare it, as in `{source} > 0`; a flag is `true` or `false`"))
            }
            Typed::Words(_) => ("text", "text can be shown but not tested; keep a flag or a number beside it".into()),
            Typed::Host => ("host code", "store it in a variable with `[Set]` first".into()),
        };
        self.fail(
            source.error(Code::WrongType, format!("`{source}` is {found}, but {wanted} is needed here")).help(help),
        )
    }

    pub(super) fn constant(&mut self, number: i64) -> ExprId {
        self.story.add(Expr::Const(number))
    }

    pub(super) fn binary(&mut self, operator: Operator, left: ExprId, right: ExprId, source: Fragment<'_>) -> ExprId {
        let expr = self.story.add(Expr::Binary(operator, left, right));
        if self.story.is_risky_division(self.story[expr]) {
            let heading = self.mark_in_scope().map(|mark| mark.heading);
            self.story.divisions.push(Division { expr, span: source.span(), heading });
        }
        expr
    }

    /// All of `parts`, tested in order. The tree is balanced, so that no number of bullets makes it deep.
    pub(super) fn conjunction(&mut self, parts: &[ExprId]) -> Option<ExprId> {
        if parts.len() < 2 {
            return parts.first().copied();
        }
        let (first, second) = parts.split_at(parts.len().div_ceil(2));
        let both = Expr::And(self.conjunction(first)?, self.conjunction(second)?);
        Some(self.story.add(both))
    }

    pub(super) fn host_code(&mut self, kind: HostKind, text: String, span: Span) -> HostId {
        self.story.add(HostCode { kind, text, span, accepted: false })
    }
}
