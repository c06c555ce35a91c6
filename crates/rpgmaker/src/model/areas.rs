//! What the player can do in an area: the steps out of it, and the events within reach.

use std::collections::{BTreeMap, BTreeSet};

use storyproof_event::code;
use storyproof_project::{Cell, Event, Page, Place, Way};

use super::{Body, Builder, Stage};
use crate::{
    doubt::Doubt,
    draft::{Condition, Note, Script, plain},
    lower::{Flag, Mode, State},
    terrain::{Area, Spot, Terrain, flies, wanders},
};

pub fn body_name(map: u32, event: &Event) -> String {
    format!("{map}/{} {}", event.id, plain(&event.name)).trim_end().into()
}

impl<'a> Builder<'a> {
    pub(super) fn write_area(&mut self, area: Area) {
        let terrain = self.lowerer.terrain(area.0);
        self.write_gates(&terrain, area);
        let mut bodies = Vec::new();
        for event in &terrain.map.events {
            let mut versions: Vec<Vec<Stage>> = Vec::new();
            for (number, page) in (1..).zip(&event.pages) {
                let place = Place::Page { map: area.0, event: event.id, page: number };
                let (game, is_active) = (self.lowerer.game, self.lowerer.is_active(area.0, event, number));
                let has_commands = game.lists.contains_key(&place);
                if is_active == Condition::Known(false) {
                    continue;
                }
                let stage = |trigger, when, script| Stage {
                    name: format!("page {number}"),
                    trigger,
                    when,
                    script,
                    place: Some(place),
                };
                if let Some(route) = game.routes.get(&place) {
                    let (script, exit) =
                        self.lowerer.write(place, route, Some((area.0, event.id)), Mode::Aside, self.anywhere_in(area));
                    exit.iter().for_each(|exit| self.land(exit, None, true));
                    let (name, stages) = (
                        format!("{} route {number}", body_name(area.0, event)),
                        vec![stage("talk", is_active.clone(), script)],
                    );
                    bodies.push(Body { name, stages, is_parallel: true });
                }
                match page.trigger {
                    _ if !has_commands => {}
                    Page::AUTORUN => {}
                    _ if game.is_scenery(place) && !game.acts(place) && !game.summaries[&place].has_code => {}
                    Page::PARALLEL => {
                        let script = self.run(place, Mode::Parallel, self.anywhere_in(area));
                        let (name, stages) = (
                            format!("{} parallel {number}", body_name(area.0, event)),
                            vec![stage("talk", is_active, script)],
                        );
                        bodies.push(Body { name, stages, is_parallel: true });
                    }
                    _ => {
                        let trigger = if page.trigger == Page::ACTION { "talk" } else { "touch" };
                        for (version, (when, script)) in
                            self.ways_to_start(&terrain, area, event, place).into_iter().enumerate()
                        {
                            versions.resize_with(versions.len().max(version + 1), Vec::new);
                            versions[version].push(stage(trigger, Condition::all([is_active.clone(), when]), script));
                        }
                    }
                }
            }
            bodies.extend(versions.into_iter().map(|stages| Body {
                name: body_name(area.0, event),
                stages,
                is_parallel: false,
            }));
        }
        let beyond = terrain.crossings.iter().filter(|group| group.contains(&area.1)).flatten();
        for there in beyond.map(|&first| (area.0, first)).filter(|&there| there != area) {
            let mut script = Script::default();
            script.relies_on(Doubt::Regions);
            script.act(format!("[Scene]: {}", self.lowerer.scene(there)));
            self.discover(there);
            bodies.push(Body::plain(format!("across a region to {}", self.lowerer.scene(there)), script, None));
        }
        bodies.extend(self.encounters(&terrain, area));
        bodies.extend(self.menu(Some(area)));
        self.discover(area).bodies = bodies;
    }

    pub(super) fn anywhere_in(&self, (map, cell): Area) -> State {
        State::at([Spot { map, cell, way: Way::Down, area: cell, through: false }], true)
    }

    /// The script for a list that the player or the engine starts.
    pub(super) fn run(&mut self, place: Place, mode: Mode, state: State) -> Script {
        let event = place.event();
        let (mut script, exit) = self.lowerer.list(place, event, mode, &state);
        if let Some(exit) = exit {
            let wakes = exit.map() != state.map() || state.map().is_some_and(|map| self.wakes_autoruns(place, map));
            self.land(&exit, Some(place), wakes);
        }
        self.finish(place, &mut script);
        script
    }

    /// Areas meet only at the cells of events.
    fn write_gates(&mut self, terrain: &Terrain<'a>, area: Area) {
        let beside =
            |&cell: &Cell| Way::ALL.into_iter().filter_map(move |way| Some((cell, way, terrain.may_step(cell, way)?)));
        let steps = terrain
            .standing
            .keys()
            .flat_map(beside)
            .flat_map(|(cell, way, next)| [(cell, way, next), (next, way.back(), cell)]);
        for (from, way, to) in steps.filter(|&(from, _, to)| terrain.area(from) == area && terrain.area(to) != area) {
            let is_open =
                Condition::all([self.lowerer.can_step(terrain, from, way, to), !self.lowerer.is_sprung(terrain, to)]);
            if is_open != Condition::Known(false) {
                self.discover(terrain.area(to));
                self.discover(area).gates.entry(terrain.area(to)).or_default().push(is_open);
            }
        }
    }

    /// Each way in which the player can stand as they start a page from within an area, and when they can.
    fn approaches(&mut self, terrain: &Terrain<'a>, area: Area, cell: Cell, page: &Page) -> Vec<(Condition, Spot)> {
        let mut found = Vec::new();
        for way in Way::ALL {
            let [near, far] = terrain.within_reach(cell, way.back());
            let stands = match (page.priority_type, page.trigger) {
                (1, _) => [near, far],
                (_, Page::ACTION) => [Some(cell), None],
                _ => [near, None],
            };
            for stand in stands.into_iter().flatten().filter(|&stand| terrain.area(stand) == area) {
                let can_stand =
                    if area.1 == stand { Condition::Known(true) } else { self.lowerer.is_free(terrain, stand) };
                found.push(match page.priority_type != 1 && page.is_touched() {
                    true => (
                        Condition::all([can_stand, self.lowerer.can_step(terrain, stand, way, cell)]),
                        terrain.spot(cell, way),
                    ),
                    false => (can_stand, terrain.spot(stand, way)),
                });
            }
        }
        found.retain(|(when, _)| *when != Condition::Known(false));
        found
    }

    /// The scripts for a page that the player starts from within an area, each with when it can be started.
    fn ways_to_start(
        &mut self,
        terrain: &Terrain<'a>,
        area: Area,
        event: &Event,
        place: Place,
    ) -> Vec<(Condition, Script)> {
        let (game, id) = (self.lowerer.game, (area.0, event.id));
        let (Some(page), uses_spot) = (game.project.page(place), game.summaries[&place].uses_spot) else {
            return Vec::new();
        };
        let home = terrain.tiles.cell(event.x.into(), event.y.into());
        let approaches = home.map(|cell| self.approaches(terrain, area, cell, page)).unwrap_or_default();
        let is_displaced = self.lowerer.known.moved.contains_key(&id);
        let has_left = if is_displaced { self.lowerer.flag(id, Flag::Moved) } else { Condition::Known(false) };
        let strays = event.pages.iter().any(wanders);

        let mut groups = BTreeMap::<Condition, Vec<Spot>>::new();
        for (when, spot) in approaches.iter().filter(|_| !wanders(page)).cloned() {
            let is_plain = |(other, _): &(Condition, Spot)| *other == Condition::Known(true);
            let when = if uses_spot {
                Condition::all([when, !has_left.clone()])
            } else if approaches.iter().any(is_plain) {
                Condition::Known(true)
            } else {
                when
            };
            groups.entry(when).or_default().push(spot);
        }
        let mut ways: Vec<_> =
            groups.into_iter().map(|(when, spots)| (when, self.start_from(terrain, area, place, &spots))).collect();

        let is_near_home = !approaches.is_empty() || home.is_some_and(|cell| terrain.area(cell) == area);
        let elsewhere = match () {
            _ if !uses_spot && !ways.is_empty() => None,
            _ if wanders(page) && is_near_home => Some((Condition::Known(true), None)),
            _ if self.lowerer.known.unbounded.contains(&area.0) => {
                Some((Condition::Known(true), Some(Doubt::Vehicles)))
            }
            _ if !(strays || is_displaced) || !self.can_come_to(terrain, event, area) => None,
            _ => Some((if strays { Condition::Known(true) } else { has_left }, Some(Doubt::Positions))),
        };
        if let Some((when, doubt)) = elsewhere {
            let mut script = Script::default();
            doubt.into_iter().for_each(|doubt| script.relies_on(doubt));
            script.append(self.run(place, Mode::Main, self.anywhere_in(area)));
            ways.push((when, script));
        }
        for (_, script) in ways.iter_mut().filter(|_| home.is_some_and(|cell| terrain.has_rival(cell, event, page))) {
            script.relies_first_on(Doubt::Positions);
        }
        ways
    }

    /// The script for a page that can be started from any of these spots. Where it matters which, the player chooses.
    fn start_from(&mut self, terrain: &Terrain<'a>, area: Area, place: Place, spots: &[Spot]) -> Script {
        let size = if self.lowerer.game.summaries[&place].uses_spot { 1 } else { spots.len() };
        let mut versions: Vec<(Spot, Script)> = Vec::new();
        for spots in spots.chunks(size) {
            let (mut script, there) = (Script::default(), terrain.area(spots[0].cell));
            if there != area {
                script.act(format!("[Scene]: {}", self.lowerer.scene(there)));
            }
            script.append(self.run(
                place,
                Mode::Main,
                State { is_sure: size == 1, ..State::at(spots.iter().copied(), false) },
            ));
            versions.extend((!versions.iter().any(|(_, other)| *other == script)).then_some((spots[0], script)));
        }
        if let [(_, only)] = &mut versions[..] {
            return std::mem::take(only);
        }
        let option =
            |(spot, script): (Spot, Script)| (format!("facing {:?}", spot.way).to_lowercase(), Note::default(), script);
        let mut script = Script::default();
        script.offer(versions.into_iter().map(option).collect());
        script
    }

    /// Whether an event that walks or is moved can come within reach of an area.
    fn can_come_to(&mut self, terrain: &Terrain<'a>, event: &Event, area: Area) -> bool {
        let placed = self.lowerer.known.moved.get(&(area.0, event.id));
        if placed.is_some_and(Option::is_none) || event.pages.iter().any(flies) {
            return true;
        }
        let areas = || {
            let home = terrain.tiles.cell(event.x.into(), event.y.into());
            let mut is_new = vec![true; terrain.tiles.cells().len()];
            let cells = terrain.flood(placed.into_iter().flatten().flatten().copied().chain(home), |cell| {
                std::mem::take(&mut is_new[cell as usize])
            });
            let near = cells.into_iter().flat_map(|cell| {
                Way::ALL.into_iter().flat_map(move |way| terrain.within_reach(cell, way)).flatten().chain([cell])
            });
            let mut is_near = vec![false; is_new.len()];
            near.map(|cell| terrain.area(cell).1)
                .filter(|&first| !std::mem::replace(&mut is_near[first as usize], true))
                .collect()
        };
        self.reach.entry(area.0).or_default().entry(event.id).or_insert_with(areas).contains(&area.1)
    }

    fn encounters(&mut self, terrain: &Terrain<'a>, area: Area) -> Vec<Body> {
        let is_met = |regions: &[u16]| {
            regions.is_empty() || terrain.cells(area.1).any(|cell| regions.contains(&terrain.tiles.region(cell)))
        };
        let met = terrain.map.encounter_list.iter().filter(|encounter| is_met(&encounter.region_set));
        let troops: BTreeSet<_> = met
            .map(|encounter| encounter.troop_id)
            .filter(|&id| self.lowerer.game.project.troops.get(id).is_some())
            .collect();
        let has_room = terrain.cells(area.1).nth(1).is_some();
        let fight = |troop: u32| {
            let (mut state, mut script) = (self.anywhere_in(area), Script::default());
            if self.lowerer.game.disabled.contains(&code::ENCOUNTERS) {
                script.relies_on(Doubt::Battles);
            }
            let (spoils, _) = self.lowerer.fight(&[troop], &mut state, &mut script);
            script.nest("- win".into(), Note::default(), spoils);
            self.land(&state, None, state.has_acted);
            Body::plain(format!("{} troop {troop}", area.0), script, None)
        };
        troops.into_iter().filter(|_| has_room).map(fight).collect()
    }
}

impl Body {
    /// One that is always there to talk to.
    pub(super) fn plain(name: String, script: Script, place: Option<Place>) -> Self {
        let stage = Stage { name: "it".into(), trigger: "talk", when: Condition::Known(true), script, place };
        Self { name, stages: vec![stage], is_parallel: false }
    }
}
