//! Battles: the troop's pages and skills, how they end, and their spoils.

use std::collections::BTreeSet;

use storyproof_event::code;
use storyproof_project::{Place, Troop};

use super::{Key, Known, Lowerer, Mode, State, flow::Run};
use crate::{
    doubt::Doubt,
    draft::{Condition, Note, Script, plain},
    survey::Fact,
};

impl<'a> Lowerer<'a> {
    pub(super) fn battle(
        &mut self,
        run: &mut Run<'a>,
        at: usize,
        mut state: State,
        script: &mut Script,
    ) -> Option<State> {
        let (project, list, command) = (self.game.project, &run.list.commands, &run.list.commands[at]);
        let troops: BTreeSet<u32> = match command.int(0) {
            0 => [command.id(1)].into(),
            1 if let Some(Known::Number(troop)) = self.read(command.id(1), &state) => {
                troop.try_into().into_iter().collect()
            }
            2 if let Some(map) = state.map() => {
                project.maps[&map].encounter_list.iter().map(|encounter| encounter.troop_id).collect()
            }
            _ => project.troops.iter().map(|(id, _)| id).collect(),
        };
        let troops: Vec<_> = troops.into_iter().filter(|&id| project.troops.get(id).is_some()).collect();
        if troops.is_empty() {
            return Some(state);
        }
        let (spoils, aborts) = self.fight(&troops, &mut state, script);
        let (openers, mut exit) = (Self::openers(list, at, code::IF_WIN..=code::IF_LOSE), None);
        let mut spoils = Some(spoils);
        for (code, bullet, can_happen) in [
            (code::IF_WIN, "- win", true),
            (code::IF_ESCAPE, "- flee", command.flag(2) || aborts),
            (code::IF_LOSE, "- lose", command.flag(3)),
        ] {
            let (note, inside, after) = match openers.iter().find(|&&row| list[row].code == code) {
                _ if !can_happen => continue,
                Some(&row) => self.block(run, row, state.clone()),
                None => (Note::default(), Script::default(), Some(state.clone())),
            };
            let mut branch = spoils.take().unwrap_or_default();
            branch.append(inside);
            let is_doubtful = aborts && (code != code::IF_ESCAPE || !command.flag(2));
            script.nest(bullet.into(), Note { doubt: is_doubtful.then_some(Doubt::Battles), ..note }, branch);
            exit = State::join(exit, after);
        }
        exit
    }

    /// Writes a battle with one of these troops, up to its outcome. Gives what winning brings, and whether it can be aborted.
    pub fn fight(&mut self, ids: &[u32], state: &mut State, script: &mut Script) -> (Script, bool) {
        let (project, before) = (self.game.project, state.clone());
        let troops: Vec<_> = ids.iter().filter_map(|&id| Some((id, project.troops.get(id)?))).collect();
        let (mut during, mut spoils) = (Vec::new(), Vec::new());
        for &(id, troop) in &troops {
            let (events, after) = self.battle_events(id, troop, before.clone());
            *state = State::join(Some(state.clone()), after).unwrap_or_default();
            during.extend((!during.contains(&events)).then_some(events));
            spoils.extend(Some(self.spoils(troop)).filter(|won| !spoils.contains(won)));
        }
        Self::forget_copies(state, |_| true);
        script.guess(&Doubt::Battles, during);
        script.act(format!(
            "[Battle]: {}",
            if let [(_, only)] = troops[..] { plain(&only.name) } else { "one of several troops".into() }
        ));
        let mut won = Script::default();
        won.guess(&Doubt::Battles, spoils);
        let mut rows = troops.iter().flat_map(|(_, troop)| &troop.pages).flat_map(|page| &page.list);
        (won, rows.any(|row| row.code == code::ABORT_BATTLE))
    }

    fn spoils(&mut self, troop: &Troop) -> Script {
        let (game, mut script) = (self.game, Script::default());
        let enemies: Vec<_> =
            troop.members.iter().filter_map(|member| game.project.enemies.get(member.enemy_id)).collect();
        let gold = enemies.iter().fold(0i64, |sum, enemy| sum.saturating_add(enemy.gold));
        if gold > 0 && game.matters(Fact::Gold) {
            script.append(self.gain(Fact::Gold, Some(Known::Number(gold)), false));
        }
        for drop in enemies.iter().flat_map(|enemy| &enemy.drop_items).filter(|drop| (1..=3).contains(&drop.kind)) {
            let good = Fact::Good(drop.kind - 1, drop.data_id);
            if game.matters(good) && game.can_write(good) {
                let ways = [self.gain(good, Some(Known::Number(1)), false)]
                    .into_iter()
                    .chain((drop.denominator > 1).then(Script::default));
                script.fork(ways.map(|way| (Note::default(), way)).collect());
            }
        }
        script
    }

    fn battle_events(&mut self, id: u32, troop: &Troop, mut state: State) -> (Script, Option<State>) {
        let (game, project) = (self.game, self.game.project);
        let enemies = troop.members.iter().filter_map(|member| project.enemies.get(member.enemy_id));
        let skills = enemies.flat_map(|enemy| &enemy.actions).filter_map(|action| project.skills.get(action.skill_id));
        let called: BTreeSet<_> = skills.flat_map(|skill| skill.common_events()).collect();
        let (mut script, mut turns) = (Script::default(), Vec::new());
        // Each comes with when it may run, and whether it surely does so, once, as the battle starts.
        let mut lists: Vec<_> =
            called.into_iter().map(|id| (Place::CommonEvent(id), Condition::Known(true), false)).collect();
        for (page, data) in (1..).zip(&troop.pages) {
            let when = &data.conditions;
            let turns_on_the_fight = when.turn_ending || when.enemy_valid || when.actor_valid;
            if turns_on_the_fight || when.turn_valid || when.switch_valid {
                let is_due = if when.switch_valid {
                    self.is(Key::Fact(Fact::Switch(when.switch_id)))
                } else {
                    Condition::Known(true)
                };
                let is_first =
                    !turns_on_the_fight && data.span < 2 && when.turn_valid && when.turn_a == 0 && when.turn_b == 0;
                // One that runs at each moment may keep the others, and the battle, from going on.
                if data.span == 2 && data.list.len() > 1 {
                    script.relies_on(Doubt::Battles);
                }
                lists.push((Place::Troop { troop: id, page }, is_due, is_first));
            }
        }
        for (place, is_due, is_first) in lists.into_iter().filter(|(place, ..)| game.lists.contains_key(place)) {
            state.values.retain(|id, _| is_first || !game.summaries[&place].writes.contains(&Fact::Variable(*id)));
            let (inside, after) = self.list(place, None, Mode::Aside, &state);
            state = State::join(Some(state), after).unwrap_or_default();
            let mut turn = Script::default();
            turn.when(is_due, inside);
            if is_first || !turn.acts() { script.append(turn) } else { turns.push(turn) }
        }
        if !turns.is_empty() {
            let mut round = Script::default();
            round.guess(&Doubt::Battles, ["[Break]".to_owned().into()].into_iter().chain(turns));
            script.nest("- loop".into(), Note::default(), round);
        }
        (script, Some(state))
    }
}
