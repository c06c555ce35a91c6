//! What can start on any map: items, skills and parallel common events.

use storyproof_event::{Engine, code};
use storyproof_project::{CommonEvent, Place, Usable};

use super::{Body, Builder};
use crate::{
    doubt::Doubt,
    draft::{Condition, Script, plain},
    lower::{Key, Mode, State},
    survey::Fact,
    terrain::Area,
};

const NEVER: u8 = 3;
const IN_BATTLE: u8 = 1;

impl Builder<'_> {
    pub(super) fn write_entries(&mut self) {
        self.entries = self.menu(None);
        let ends = self.lowerer.may_end();
        self.entries.extend((!ends.0.is_empty()).then(|| Body::plain("the end".into(), ends, None)));
    }

    /// Those that have to know the map, for an area; with none, the others.
    pub(super) fn menu(&mut self, area: Option<Area>) -> Vec<Body> {
        let (game, project, mut bodies) = (self.lowerer.game, self.lowerer.game.project, Vec::new());
        let state = area.map_or(State::default(), |area| self.anywhere_in(area));
        let belongs = |places: &[Place]| {
            places.iter().filter_map(|place| game.summaries.get(place)).any(|summary| summary.uses_map)
                == area.is_some()
        };
        for (id, _) in project.common_events.iter().filter(|(_, event)| event.trigger == CommonEvent::PARALLEL) {
            let place = Place::CommonEvent(id);
            if !game.acts(place) {
                self.unasked.insert(place);
            } else if belongs(&[place]) {
                let (mut script, turn) = (Script::default(), self.run(place, Mode::Parallel, state.clone()));
                script.when(self.lowerer.is_due(place), turn);
                bodies
                    .push(Body { is_parallel: true, ..Body::plain(format!("{place} parallel"), script, Some(place)) });
            }
        }
        let items = project.goods[0].iter().map(|(id, item)| (Some(Fact::Good(0, id)), format!("item {id}"), item));
        let skills = project.skills.iter().map(|(id, skill)| (None, format!("skill {id}"), skill));
        for (item, name, usable) in items.chain(skills).filter(|(.., usable)| usable.occasion != NEVER) {
            // Before MZ there is room for one reserved common event, so the last takes the place of the others.
            let lost = if project.engine == Engine::Mz { 0 } else { usable.common_events().count().saturating_sub(1) };
            let (called, idle): (Vec<_>, Vec<_>) =
                usable.common_events().skip(lost).map(Place::CommonEvent).partition(|&place| game.acts(place));
            self.unasked.extend(idle);
            let is_used_up =
                usable.consumable && item.is_some_and(|item| game.tested.contains(&item)) && !usable.effects.is_empty();
            if (is_used_up || !called.is_empty()) && belongs(&called) {
                let script = self.usage(item, usable, &called, &state);
                bodies.push(Body::plain(
                    format!("use {name} {}", plain(&usable.name)).trim_end().into(),
                    script,
                    called.first().copied(),
                ));
            }
        }
        bodies
    }

    fn usage(&mut self, item: Option<Fact>, usable: &Usable, called: &[Place], state: &State) -> Script {
        let (mut script, mut used) = (Script::default(), Script::default());
        // Only a call of a common event is sure to have some effect, and so to be allowed.
        let is_sure = item.is_some() && usable.occasion != IN_BATTLE && usable.common_events().next().is_some();
        if !is_sure || self.lowerer.game.disabled.contains(&code::MENU_ACCESS) {
            used.relies_on(Doubt::Menu);
        }
        if let Some(item) = item.filter(|_| usable.consumable) {
            used.act(format!("[Set]: {} -= 1", self.lowerer.name(Key::Fact(item))));
        }
        called.iter().for_each(|&place| used.append(self.run(place, Mode::Main, state.clone())));
        script.when(item.map_or(Condition::Known(true), |item| self.lowerer.is(Key::Fact(item))), used);
        script
    }
}
