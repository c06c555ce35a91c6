//! Autoruns, and the turns that they take.
//!
//! The engine runs the first one that is due. One that ends with no wait lets the later ones run in the same frame;
//! one that has waited is due again before them.

use storyproof_event::{code, route};
use storyproof_project::Place;

use super::{Body, Builder, Stage, areas::body_name};
use crate::{
    draft::{Condition, Note, Script},
    lower::{Flag, Key, Mode, State},
    terrain::Area,
};

impl Builder<'_> {
    /// Whether some autorun of a map turns on how the player stands, and whether one turns Through off for them.
    pub(super) fn autoruns_walk(&mut self, map: u32) -> (bool, bool) {
        let game = self.lowerer.game;
        *self.walks.entry(map).or_insert_with(|| {
            let autoruns = game.autoruns(map);
            let mut routes = autoruns
                .iter()
                .flat_map(|place| &game.lists[place].commands)
                .filter(|row| row.code == code::MOVE_ROUTE && row.int(0) < 0);
            let passes = routes.any(|row| route::has(row.get(1), route::THROUGH_OFF));
            (passes || autoruns.iter().any(|place| game.summaries[place].uses_spot), passes)
        })
    }

    /// Whether running a list can make an autorun of a map due.
    pub(super) fn wakes_autoruns(&mut self, place: Place, map: u32) -> bool {
        let game = self.lowerer.game;
        let is_woken =
            |&autorun: &Place| game.deciders(autorun).iter().any(|fact| game.summaries[&place].writes.contains(fact));
        self.autoruns_walk(map).0 && game.summaries.contains_key(&place) && game.autoruns(map).iter().any(is_woken)
    }

    pub(super) fn write_autoruns(&mut self, area: Area) {
        let (game, autoruns) = (self.lowerer.game, self.lowerer.game.autoruns(area.0));
        let event_of = |place: &Place| if let Place::Page { event, .. } = *place { Some(event) } else { None };
        let is_shared = autoruns.iter().any(|place| event_of(place) != event_of(&autoruns[0]));
        let is_quick = |place: &Place| is_shared && event_of(place).is_some() && !game.surely_waits(*place);
        let takers: Vec<_> = autoruns.iter().copied().filter(is_quick).collect();
        let mut next_frame = Script::default();
        takers.iter().for_each(|&place| next_frame.append(self.lowerer.set(Key::Ran(place), false)));

        let mut bodies = Vec::new();
        for &place in &autoruns {
            let has_run =
                if takers.contains(&place) { self.lowerer.is(Key::Ran(place)) } else { Condition::Known(false) };
            let when = Condition::all([self.lowerer.is_due(place), !has_run]);
            if when == Condition::Known(false) {
                continue;
            }
            let may_not_wait = !takers.is_empty() && !game.surely_waits(place);
            let mut script = self.autorun(area, place, if may_not_wait { Mode::Shared } else { Mode::Main });
            if may_not_wait {
                let mut waited = self.lowerer.set(Key::Waited, false);
                waited.append(next_frame.clone());
                script.nest(format!("- if {}", self.lowerer.name(Key::Waited)), Note::default(), waited);
                if takers.contains(&place) {
                    script.nest("- else".into(), Note::default(), self.lowerer.set(Key::Ran(place), true));
                }
            } else {
                script.append(next_frame.clone());
            }
            let event = event_of(&place).and_then(|event| game.project.maps[&area.0].event(event));
            let name = format!("{} autorun", event.map_or(place.to_string(), |event| body_name(area.0, event)));
            bodies.push(Body {
                name,
                stages: vec![Stage { name: "it".into(), trigger: "auto", when, script, place: Some(place) }],
                is_parallel: false,
            });
        }
        if let Some(&first) = takers.first() {
            let when = Condition::any(takers.iter().map(|&place| self.lowerer.is(Key::Ran(place))).collect::<Vec<_>>());
            let stage = Stage { name: "it".into(), trigger: "auto", when, script: next_frame, place: Some(first) };
            bodies.push(Body { name: format!("{} the next frame", area.0), stages: vec![stage], is_parallel: false });
        }
        self.discover(area).autoruns = bodies;
    }

    fn autorun(&mut self, area: Area, place: Place, mode: Mode) -> Script {
        let game = self.lowerer.game;
        let rests = self.scenes[&area].rests.iter().flatten().filter(|(_, by)| *by != Some(place));
        let mut state = State::at(rests.map(|(spot, _)| *spot), false);
        if state.spots.is_empty() {
            state = self.anywhere_in(area);
        }
        let mut script = self.lowerer.may_end();
        let (summary, deciders) = (&game.summaries[&place], game.deciders(place));
        let stops_itself = game.may_stop_itself(place);
        self.lowerer.meanwhile(&mut state, &mut script, |lowerer, parallel| {
            let is_last_chance = summary.leaves || lowerer.informs(place, game.deciders(parallel));
            // A common event that does not know the map has had its turns before.
            let is_new_here = matches!(parallel, Place::Page { .. }) || game.summaries[&parallel].uses_map;
            (is_last_chance && matches!(parallel, Place::Page { .. }))
                || (is_new_here && lowerer.informs(parallel, summary.reads.iter().copied()))
                || (!stops_itself
                    && (game.summaries[&parallel].acts || lowerer.informs(parallel, deciders.iter().copied())))
        });
        if let Some(&code) = game.stoppers(place).first() {
            let stopped = match place {
                Place::Page { map, event, .. } => {
                    self.lowerer.learned.flags.insert(((map, event), Flag::Erased));
                    self.lowerer.set(Key::Flag((map, event), Flag::Erased), true)
                }
                _ => self.lowerer.set(Key::Fact(game.deciders(place)[0]), false),
            };
            script.relies_on(code.clone());
            script.append(stopped);
        }
        script.append(self.run(place, mode, state));
        script
    }
}
