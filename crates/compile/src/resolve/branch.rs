//! Bullets with scripts: `if` and `once`, and the outcomes of battles, QTEs and rolls.

use storyproof_diagnostic::Code;
use storyproof_story::*;
use storyproof_syntax::{Bullet, Fragment, Line, Node, arguments};

use super::{Resolver, script::Rest};
use crate::model::{Branch, StepKind};

/// Takes the next line if it is a bullet that `wanted` has a value for.
fn take_bullet<'d, 's, T>(
    rest: &mut Rest<'d, 's>,
    wanted: impl FnOnce(Bullet<'s>) -> Option<T>,
) -> Option<(&'d Node<'s>, T)> {
    let (node @ Node { line: Line::Bullet { kind, .. }, .. }, after) = rest.split_first()? else { return None };
    let value = wanted(*kind)?;
    *rest = after;
    Some((node, value))
}

impl Resolver<'_> {
    /// Reads an `if` or a `once` from the start of `rest`, with each `else` that follows it.
    pub(super) fn branches(&mut self, rest: &mut Rest<'_, '_>) -> StepKind {
        let before = self.anchors.previous;
        let mut branches = Vec::new();
        let goes_on = |kind, is_first| is_first || matches!(kind, Bullet::ElseIf(_) | Bullet::Else);
        while let Some((node, kind)) = take_bullet(rest, |kind| goes_on(kind, branches.is_empty()).then_some(kind)) {
            if node.children.is_empty() {
                let help =
                    "indent its lines under it; to guard an option, write the condition alone, as ``- `gold > 5` ``";
                self.diagnostics.push(node.source.error(Code::MissingScript, "this branch has no script").help(help));
            }
            let mark = self.fork_mark(MarkKind::Branch, node, &node.children, before);
            self.story[mark].condition = match kind {
                Bullet::If(condition) | Bullet::ElseIf(condition) => self.condition(condition),
                Bullet::Once => Some(self.not_yet(mark)),
                _ => None,
            };
            branches.push(self.branch(mark, &node.children));
            if kind == Bullet::Else {
                break;
            }
        }
        StepKind::Branches(branches)
    }

    /// Reads the branches for `outcomes`, which may come in any order or not at all.
    fn outcomes<const N: usize>(
        &mut self,
        rest: &mut Rest<'_, '_>,
        outcomes: [Bullet<'_>; N],
    ) -> Box<[Option<Branch>; N]> {
        let before = self.anchors.previous;
        let mut branches = Box::new([const { None::<Branch> }; N]);
        while let Some((node, outcome)) = take_bullet(rest, |kind| outcomes.iter().position(|outcome| *outcome == kind))
        {
            let mark = self.fork_mark(MarkKind::Branch, node, &node.children, before);
            if let Some(first) = branches[outcome].replace(self.branch(mark, &node.children)) {
                let mistake = node.source.error(Code::Misplaced, "this outcome has a branch already");
                self.diagnostics.push(mistake.see(self.story[first.mark].span, "here").help("join the two"));
            }
        }
        branches
    }

    pub(super) fn battle(&mut self, enemy: Fragment<'_>, rest: &mut Rest<'_, '_>) -> StepKind {
        let branches = self.outcomes(rest, [Bullet::Win, Bullet::Lose, Bullet::Flee]);
        StepKind::Battle(
            self.story.add(Battle { enemy: enemy.unquoted().literal().into(), ..Battle::default() }),
            branches,
        )
    }

    pub(super) fn qte(&mut self, name: Fragment<'_>, steps: Fragment<'_>, rest: &mut Rest<'_, '_>) -> StepKind {
        let steps = self.ok(arguments::qte_steps(steps)).unwrap_or_default();
        let branches = self.outcomes(rest, [Bullet::Success, Bullet::Failure]);
        let heading = self.mark_in_scope().map(|mark| self.story.full_name(mark.heading)).unwrap_or_default();
        for (source, flaw) in steps.iter().filter_map(|(source, step)| Some((source, step.flaw()?))) {
            let warning = source.error(Code::ImpossibleQte, format!("no person could pass `{source}`: {flaw}"));
            self.diagnostics
                .push(warning.about(&heading).help("allow more time; the last time of a step is its limit"));
        }
        if branches[1].is_none() {
            let warning = name.error(
                Code::QteWithoutFailure,
                "this QTE has no `failure` branch, so a player who fails goes straight on",
            );
            self.diagnostics
                .push(warning.about(heading).help("add `- failure`, which may be empty if that is what you want"));
        }
        let steps = steps.into_iter().map(|(_, step)| step).collect();
        StepKind::Qte(self.story.add(Qte { steps, ..Qte::default() }), branches)
    }

    pub(super) fn random(&mut self, name: Fragment<'_>, rest: &mut Rest<'_, '_>) -> StepKind {
        let before = self.anchors.previous;
        let (mut random, mut branches, mut total) = (Random::default(), Vec::new(), 0u32);
        let share = |kind| if let Bullet::Percent(share) = kind { Some(share) } else { None };
        while let Some((node, share)) = take_bullet(rest, share) {
            if total <= Random::CERTAIN && total.saturating_add(share) > Random::CERTAIN {
                let mistake =
                    node.source.error(Code::BadRange, "with this branch, the percentages add up to more than 100");
                self.diagnostics
                    .push(mistake.help(format!("{}% is left for it", f64::from(Random::CERTAIN - total) / 100.0)));
            }
            total = total.saturating_add(share);
            let mark = self.fork_mark(MarkKind::Branch, node, &node.children, before);
            random.branches.push((share, Pc::default()));
            branches.push(self.branch(mark, &node.children));
        }
        if branches.is_empty() {
            let mistake = name.error(Code::MissingScript, "this `[Random]` has no branches");
            self.diagnostics.push(mistake.help("follow it with bullets such as `- 70%`, each with an indented script"));
        }
        StepKind::Random(self.story.add(random), branches)
    }
}
