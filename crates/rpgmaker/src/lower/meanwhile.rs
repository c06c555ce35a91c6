//! What parallel events do while the main interpreter is busy.

use storyproof_event::{Command, code};
use storyproof_project::Place;

use super::{Lowerer, Mode, State, flow::Run};
use crate::{
    doubt::Doubt,
    draft::Script,
    survey::{self, Fact},
};

impl Lowerer<'_> {
    /// Whether one list can change what another goes by. A variable that lists only work in does not count.
    pub fn informs(&self, writer: Place, facts: impl IntoIterator<Item = Fact>) -> bool {
        let is_kept = |fact: &Fact| !matches!(fact, Fact::Variable(id) if !self.known.carried.contains(id));
        self.game
            .summaries
            .get(&writer)
            .is_some_and(|summary| facts.into_iter().filter(is_kept).any(|fact| summary.writes.contains(&fact)))
    }

    /// Gives a turn to each parallel event for which it matters that it runs while the main interpreter is busy.
    pub fn meanwhile(&mut self, state: &mut State, script: &mut Script, matters: impl Fn(&Self, Place) -> bool) {
        let game = self.game;
        for place in game.parallels_on(state.map()).filter(|&place| matters(self, place)).collect::<Vec<_>>() {
            let event = place.event();
            let (turn, exit) = self.list(
                place,
                event,
                Mode::Parallel,
                &State { spots: state.spots.clone(), is_rough: true, ..State::default() },
            );
            if turn.acts() {
                let mut either = Script::default();
                either.unless(Doubt::Parallel, turn, Script::default());
                script.when(self.is_due(place), either);
                state.values.retain(|id, _| {
                    !game.summaries[&place].writes.contains(&Fact::Variable(*id)) || !self.known.carried.contains(id)
                });
                if let Some(exit) = exit.filter(|exit| exit.spots != state.spots && !exit.spots.is_empty()) {
                    let moved = State { spots: exit.spots, ..state.clone() };
                    *state = State::join(Some(state.clone()), Some(moved)).unwrap_or_default();
                }
            }
        }
    }

    /// Before the test at a row, gives a turn to each parallel event that this list has woken and then waited for.
    pub(super) fn hear_answers(&mut self, run: &Run<'_>, at: usize, state: &mut State, script: &mut Script) {
        let list = &run.list.commands;
        let (Some((tested, _)), Some(wait)) = (survey::tested(&list[at]), list[..at].iter().rposition(survey::waits))
        else {
            return;
        };
        let answers = |this: &Self, place: Place| {
            let is_shared = |fact: &Fact| !matches!(fact, Fact::SelfSwitch(_)) || place.event() == run.event;
            let switches = this.game.watched_by(place).filter(|fact| matches!(fact, Fact::Switch(_)));
            let wakers: Vec<_> = this.game.deciders(place).into_iter().filter(is_shared).chain(switches).collect();
            let wakes = |row: &Command| match row.code {
                code::COMMON_EVENT => this.informs(Place::CommonEvent(row.id(0)), wakers.iter().copied()),
                _ => survey::changed(row).iter().any(|(fact, _)| wakers.contains(fact)),
            };
            this.informs(place, Some(tested).filter(is_shared)) && list[..wait].iter().any(wakes)
        };
        self.meanwhile(state, script, answers);
    }
}
