//! Transfers, and what commands do to events.

use std::{collections::BTreeSet, rc::Rc};

use storyproof_event::{Command, code, route};
use storyproof_project::{Place, Way};

use super::{EventId, Flag, Key, Known, Lowerer, Mode, State, flow::Run};
use crate::{
    doubt::Doubt,
    draft::{Passage, Script},
    manifest::Ending,
    program::REMOVE,
    survey::{self, Fact},
    terrain::{Area, Spot, blocks},
};

/// A transfer through variables that could lead to more cells than this is taken to lead to any area.
const MOST_TARGETS: usize = 4096;

impl<'a> Lowerer<'a> {
    /// The event that a command means by a number, if it is on the player's map.
    pub(super) fn target(&self, own: Option<EventId>, who: i64, state: &State) -> Option<EventId> {
        let id = match who {
            0 => own.filter(|own| state.spots.is_empty() || state.spots.iter().any(|spot| spot.map == own.0))?,
            _ => (state.map()?, who.try_into().ok()?),
        };
        self.game.project.maps.get(&id.0)?.event(id.1).map(|_| id)
    }

    pub(super) fn go(&mut self, areas: &BTreeSet<Area>, doubt: &Doubt) -> Script {
        let (ways, mut script): (Vec<_>, _) =
            (areas.iter().map(|&area| format!("[Scene]: {}", self.scene(area)).into()).collect(), Script::default());
        script.guess(doubt, ways);
        script
    }

    fn raise(&mut self, event: EventId, flag: Flag) -> Script {
        self.learned.flags.insert((event, flag));
        self.set(Key::Flag(event, flag), true)
    }

    /// Writes a command that moves or erases an event.
    pub(super) fn displace(&mut self, own: Option<EventId>, command: &Command, state: &State, script: &mut Script) {
        let (target, route) = (self.target(own, command.int(0), state), command.get(1));
        match (command.code, target) {
            (code::ERASE_EVENT, Some(event)) => script.append(self.raise(event, Flag::Erased)),
            (REMOVE, Some(event)) => script.append(self.raise(event, Flag::Removed)),
            (code::MOVE_ROUTE, Some(event)) if survey::displaces(route) => {
                let reach = self.learned.moved.entry(event).or_insert_with(|| Some(BTreeSet::new()));
                reach.take_if(|_| route::has(route, route::THROUGH_ON) || route::has(route, route::JUMP));
                script.append(self.raise(event, Flag::Moved));
            }
            (code::MOVE_ROUTE, Some(event)) => {
                let last =
                    route::steps(route).filter(|step| matches!(step.0, route::THROUGH_ON | route::THROUGH_OFF)).last();
                if last.is_some_and(|step| step.0 == route::THROUGH_ON) {
                    script.append(self.raise(event, Flag::Moved));
                }
            }
            (code::PLACE_EVENT, Some(event)) => {
                let cell =
                    self.terrain(event.0).tiles.cell(command.int(2), command.int(3)).filter(|_| !command.flag(1));
                let swapped = self.target(own, command.int(2), state).filter(|_| command.int(1) == 2);
                for event in [event].into_iter().chain(swapped) {
                    let reach = self.learned.moved.entry(event).or_insert_with(|| Some(BTreeSet::new()));
                    *reach = reach.take().zip(cell).map(|(cells, cell)| cells.into_iter().chain([cell]).collect());
                    script.append(self.raise(event, Flag::Moved));
                }
            }
            (code::PLACE_VEHICLE, _) if !command.flag(1) => _ = self.learned.unbounded.insert(command.id(2)),
            (code::PLACE_VEHICLE | code::TILESET, _) => {
                self.learned.unbounded.extend(state.spots.iter().map(|spot| spot.map))
            }
            _ => {}
        }
    }

    /// Whether an event that commands move could then stand in the player's way.
    pub fn may_obstruct(&self, event: EventId) -> bool {
        let pages = self.game.project.maps[&event.0].event(event.1).into_iter().flat_map(|event| &event.pages);
        self.known.moved.contains_key(&event) && pages.into_iter().any(blocks)
    }

    /// The numbers that a variable may hold. `None` if there is no telling.
    fn candidates(&mut self, id: u32, state: &State) -> Option<Vec<i64>> {
        match self.read(id, state)? {
            Known::Number(number) => Some(vec![number]),
            Known::Copy(Fact::Variable(id)) if !self.is_counted(id) => {
                let initial = (!state.values.contains_key(&id)).then_some(0);
                Some(self.known.constants.get(&id).into_iter().flatten().copied().chain(initial).collect())
            }
            _ => None,
        }
    }

    /// Entering another map builds its events afresh, and drops the parallel pages of the one that is left.
    fn leave(&mut self, state: &State, to: u32) -> Script {
        let is_left =
            |map: u32| map != to && (state.spots.is_empty() || state.spots.iter().any(|spot| spot.map == map));
        let (known, mut start) = (self.known, Script::default());
        let [first, last] =
            [state.spots.first().map_or(0, |spot| spot.map), state.spots.last().map_or(u32::MAX, |spot| spot.map)];
        let flags = known.flags.range(((first, 0), Flag::Erased)..=((last, u32::MAX), Flag::Removed));
        for &(event, flag) in flags.filter(|(event, flag)| *flag != Flag::Removed && is_left(event.0)) {
            start.append(self.set(Key::Flag(event, flag), false));
        }
        for &place in known.phases.keys().filter(|place| matches!(place, Place::Page { map, .. } if is_left(*map))) {
            start.append(self.set(Key::Phase(place), 0));
        }
        self.passage(None, Passage { start, blocks: Vec::new() })
    }

    pub(super) fn transfer(
        &mut self,
        run: &mut Run<'a>,
        command: &Command,
        state: State,
        script: &mut Script,
    ) -> Option<State> {
        let project = self.game.project;
        let [maps, xs, ys] = [1, 2, 3].map(|at| {
            if command.flag(0) { self.candidates(command.id(at), &state) } else { Some(vec![command.int(at)]) }
        });
        let exists = |map: &i64| u32::try_from(*map).is_ok_and(|map| project.maps.contains_key(&map));
        if let Some([only]) = maps.as_deref()
            && !exists(only)
            && (!command.flag(0) || state.values.contains_key(&command.id(1)))
        {
            script.append(self.set(Key::Crash, "1 / 0"));
            return None;
        }
        let is_told = maps.is_some();
        for &map in maps.iter().flatten().filter(|map| !exists(map)) {
            let is_it = self.compare(Key::Fact(Fact::Variable(command.id(1))), "==", map);
            script.when(is_it, self.set(Key::Crash, "1 / 0"));
        }
        let maps: BTreeSet<u32> = maps.map_or(project.maps.keys().copied().collect(), |maps| {
            maps.iter().filter(|map| exists(map)).map(|&map| map as u32).collect()
        });
        let through = state.spots.iter().any(|spot| spot.through);
        let kept_ways: BTreeSet<_> = if state.is_rough || state.spots.is_empty() {
            Way::ALL.into()
        } else {
            state.spots.iter().map(|spot| spot.way).collect()
        };
        let ways = Way::of(command.int(4)).map_or(kept_ways, |way| [way].into());
        let places = xs.zip(ys).filter(|(xs, ys)| xs.len() * ys.len() <= MOST_TARGETS);

        let (mut spots, mut arrivals) = (BTreeSet::new(), Vec::new());
        for &map in &maps {
            let terrain = self.terrain(map);
            let (last_x, last_y) = (i64::from(terrain.map.width) - 1, i64::from(terrain.map.height) - 1);
            let mut cells: BTreeSet<_> = match &places {
                Some((xs, ys)) => xs
                    .iter()
                    .flat_map(|x| {
                        ys.iter().filter_map(|y| terrain.tiles.cell(*x.clamp(&0, &last_x), *y.clamp(&0, &last_y)))
                    })
                    .collect(),
                // Numbers that are not followed are taken to be a place where the player once stood.
                None => self.learned.returned_to.entry(map).or_default().clone(),
            };
            if cells.is_empty() && is_told {
                cells = terrain.landings();
            } else if cells.iter().any(|&cell| terrain.is_ground(cell)) && places.is_some() {
                cells.retain(|&cell| terrain.is_ground(cell));
            }
            spots.extend(
                cells
                    .iter()
                    .flat_map(|&cell| ways.iter().map(move |&way| (cell, way)))
                    .map(|(cell, way)| Spot { through, ..terrain.spot(cell, way) }),
            );
            let mut arrival = self.leave(&state, map);
            if places
                .as_ref()
                .is_some_and(|(xs, ys)| xs.iter().any(|&x| ys.iter().any(|&y| terrain.tiles.cell(x, y).is_none())))
            {
                arrival.relies_on(Doubt::Positions);
            }
            arrival.append(self.go(&cells.iter().map(|&cell| terrain.area(cell)).collect(), &Doubt::Positions));
            arrival.append(self.reach_ending(|ending| ending == Ending::Map(map)));
            arrivals.extend((!cells.is_empty()).then_some((map, arrival)));
        }
        let is_dispatched =
            command.flag(0) && is_told && !matches!(state.values.get(&command.id(1)), Some(Known::Number(_)));
        let may_stay = is_dispatched || arrivals.is_empty();
        if is_dispatched {
            for (map, arrival) in arrivals {
                let is_it = self.compare(Key::Fact(Fact::Variable(command.id(1))), "==", map.into());
                script.when(is_it, arrival);
            }
        } else {
            script.guess(&Doubt::Positions, arrivals.into_iter().map(|(_, arrival)| arrival));
        }
        let changes_map = state.map().is_some_and(|from| !maps.contains(&from));
        let is_sure = places.as_ref().is_some_and(|(xs, ys)| xs.len() * ys.len() * maps.len() == 1) && ways.len() == 1;
        let arrived = (!spots.is_empty()).then(|| State {
            spots: Rc::new(spots),
            is_rough: places.is_none(),
            is_sure,
            turned: BTreeSet::new(),
            ..state.clone()
        });
        let after = State::join(arrived, (may_stay && !state.spots.is_empty()).then(|| state.clone())).unwrap_or(state);
        if run.mode == Mode::Parallel && changes_map {
            run.stop(after, script);
            return None;
        }
        Some(after)
    }
}
