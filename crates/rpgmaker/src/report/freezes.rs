//! What would freeze the game, and that the model plays on past so that what lies beyond is looked at too.

use std::collections::BTreeSet;

use storyproof_diagnostic::{Code, Diagnostic, Severity};
use storyproof_event::code;
use storyproof_project::Place;

use super::{Reporter, dead::Dead};
use crate::{doubt::Doubt, model::Model, program::Origin, survey::Fact};

impl Reporter<'_> {
    /// Warns of each, and gives what it takes to assume them away.
    pub(super) fn report_freezes(&mut self, model: &Model, dead: &Dead) -> Vec<(&'static Doubt, Origin)> {
        let (game, mut assumed) = (self.game, Vec::new());
        self.report_unstopped(dead);
        let starts = game.lists.keys().map(|&place| Origin { place, row: 0 });
        let blocked = model.blocked.iter().map(|&origin| (origin, &Doubt::Routes));
        let nagging = starts.clone().filter(|origin| game.nags(origin.place)).map(|origin| (origin, &Doubt::Parallel));
        let stalling = starts.filter(|origin| self.stalls(origin.place)).map(|origin| (origin, &Doubt::Battles));
        for (origin, doubt) in Vec::from_iter(blocked.chain(nagging).chain(stalling)) {
            let (what, help) = match doubt {
                Doubt::Routes => (
                    "walks the player into something and waits, which would freeze the game",
                    "change the route, or tick Skip If Cannot Move",
                ),
                Doubt::Parallel => (
                    "runs in parallel and has no command that stops it, so its message would open again and again",
                    "end it by turning on a self switch for a later page, by turning its switch off, or with Erase Event",
                ),
                _ => (
                    "runs at each moment and has no command that stops it, so the battle would not go on",
                    "set its span to Battle or Turn",
                ),
            };
            if dead.holding(origin).is_none() {
                let finding =
                    self.at(Code::EffectLoop, origin.place, format!("{} {what}", game.project.describe(origin.place)));
                let finding = Diagnostic { severity: Severity::Warning, ..finding.help(help) };
                self.findings.extend((!self.findings.contains(&finding)).then_some(finding));
                assumed.push((doubt, origin));
            }
        }
        assumed
    }

    /// Whether a troop's page is due again as soon as it has run.
    fn stalls(&self, place: Place) -> bool {
        let Place::Troop { troop, page } = place else { return false };
        let (game, summary) = (self.game, &self.game.summaries[&place]);
        let Some(page) = game.project.troops.get(troop).map(|troop| &troop.pages[page as usize - 1]) else {
            return false;
        };
        let when = &page.conditions;
        let stops = summary.leaves
            || summary.has_code
            || game
                .rows_run_by(place)
                .any(|(row, _)| matches!(row.code, code::ABORT_BATTLE | code::HP | code::STATE | 331 | 333))
            || (when.switch_valid && summary.writes.contains(&Fact::Switch(when.switch_id)));
        page.span == 2 && (when.turn_valid || when.switch_valid) && !(when.enemy_valid || when.actor_valid || stops)
    }

    /// The model lets code stop an autorun that nothing else does.
    fn report_unstopped(&mut self, dead: &Dead) {
        let (game, mut seen) = (self.game, BTreeSet::new());
        for place in game.project.maps.keys().flat_map(|&map| game.autoruns(map)).filter(|&place| seen.insert(place)) {
            let code = game.stoppers(place);
            if !code.is_empty() && dead.holding(Origin { place, row: 0 }).is_none() {
                let message = format!(
                    "the autorun at {} has no command that stops it, and would freeze the game",
                    game.project.describe(place)
                );
                let mut finding = self.at(Code::EffectLoop, place, message);
                self.excuse(&mut finding, code.into_iter().rev().cloned());
                let help = format!(
                    "if that stops it, say so under `commands` in {}, with `Erase(0)`, `Remove(0)` or `GameOver`",
                    crate::MANIFEST
                );
                self.findings.push(finding.help(help));
            }
        }
    }
}
