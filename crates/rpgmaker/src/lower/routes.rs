//! Move routes: where they leave the player, and whether they come to an end.

use std::{
    cell::Cell as Flag,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use storyproof_event::{Value, code, route};
use storyproof_project::{Cell, Event, Page, Way};

use super::{Lowerer, Mode, State, flow::Run};
use crate::{
    doubt::Doubt,
    draft::{Note, Script},
    survey,
    terrain::{Area, Spot, Terrain, blocks, wanders},
};

/// Whether a step of a route is blocked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Risk {
    None,
    Some,
    Blocked,
}

impl<'a> Lowerer<'a> {
    /// Writes Set Movement Route. `None` if the list never goes on.
    pub(super) fn route(
        &mut self,
        run: &mut Run<'a>,
        at: usize,
        mut state: State,
        script: &mut Script,
    ) -> Option<State> {
        let command = &run.list.commands[at];
        let (route, has_walker) =
            (command.get(1), command.int(0) < 0 || self.target(run.event, command.int(0), &state).is_some());
        // An autorun with no conditions finds the player where they have just arrived.
        let page = self.game.project.page(run.list.origins[at].place);
        let is_sure = state.is_sure
            || page.is_some_and(|page| page.trigger == Page::AUTORUN && page.conditions.needs().is_empty());
        let risk = if command.int(0) < 0 { self.walk_player(route, &mut state, script) } else { Risk::Some };
        self.displace(run.event, command, &state, script);
        if route["wait"] != true || !has_walker || !matches!(run.mode, Mode::Main | Mode::Shared) {
            return Some(state);
        }
        let (game, map) = (self.game, state.map());
        let may_be_replaced =
            || game.parallels_on(map).any(|place| game.rows_run_by(place).any(|(row, _)| row.code == code::MOVE_ROUTE));
        if route["repeat"] == true && may_be_replaced() {
            script.relies_on(Doubt::Routes);
        } else if route["repeat"] == true {
            let mut round = self.may_end();
            if game.parallels_on(map).next().is_some() {
                round.relies_on(Doubt::Parallel);
                self.meanwhile(&mut state, &mut round, |this, place| this.game.summaries[&place].leaves);
            }
            script.nest("- loop".into(), Note::default(), round);
            return None;
        }
        if risk != Risk::None && route["skippable"] != true && route::steps(route).any(|step| matches!(step.0, 1..=13))
        {
            script.relies_on(Doubt::Routes);
            self.blocked.extend((risk == Risk::Blocked && is_sure).then_some(run.list.origins[at]));
        }
        Some(state)
    }

    /// Each way in which the player may stand, with every cell of an area that is only roughly known.
    fn exact_spots(&mut self, state: &State) -> BTreeSet<Spot> {
        if !state.is_rough {
            return (*state.spots).clone();
        }
        let (areas, mut spots): (BTreeSet<_>, _) =
            (state.spots.iter().map(|&spot| (spot.area(), spot.through)).collect(), BTreeSet::new());
        for ((map, first), through) in areas {
            spots.extend(
                self.terrain(map)
                    .cells(first)
                    .flat_map(|cell| Way::ALL.map(|way| Spot { map, cell, way, area: first, through })),
            );
        }
        spots
    }

    fn walk_player(&mut self, route: &Value, state: &mut State, script: &mut Script) -> Risk {
        let passes = route::steps(route).any(|step| matches!(step.0, route::THROUGH_ON | route::THROUGH_OFF));
        // From a place that is only roughly known, plain steps lead nowhere that the player could not walk to.
        let is_bound = survey::keeps_to_the_tiles(route) && state.spots.iter().all(|spot| !spot.through);
        if state.is_rough && (is_bound || !(passes || survey::displaces(route))) {
            return Risk::Some;
        }
        let starts = if survey::displaces(route) { self.exact_spots(state) } else { (*state.spots).clone() };
        let mut by_area = BTreeMap::<Area, BTreeSet<Spot>>::new();
        starts.into_iter().for_each(|spot| _ = by_area.entry(spot.area()).or_default().insert(spot));
        let (mut ends, mut ways, mut is_doubtful) = (BTreeSet::new(), Vec::new(), false);
        let mut risk = if state.is_rough || state.spots.is_empty() { Risk::Some } else { Risk::None };
        let is_exact = risk == Risk::None && by_area.len() == 1;
        for (from, starts) in by_area {
            let terrain = self.terrain(from.0);
            let known = self.known;
            let has_moved = |event: &&Event| known.flags.contains(&((from.0, event.id), super::Flag::Moved));
            let is_a_wall = |cell| terrain.walls.contains(&cell) && !terrain.standing[&cell].iter().any(has_moved);
            let found = terrain.follow(starts, route, is_a_wall, &mut risk);
            if terrain.map.events.iter().any(|event| has_moved(&event) || event.pages.iter().any(wanders)) {
                risk = risk.max(Risk::Some);
            }
            if !is_exact || known.unbounded.contains(&from.0) || !terrain.crossings.is_empty() {
                risk = Risk::Some;
            }
            let found = found.into_iter().map(|spot| (spot, terrain.area(spot.cell).1));
            // A start that is only a guess, and from which the route leads to nothing, is not one that it was made for.
            let (likely, unlikely): (Vec<_>, Vec<_>) =
                found.partition(|&(_, area)| state.is_sure || area == from.1 || terrain.inhabited.contains(&area));
            is_doubtful |= !unlikely.is_empty();
            let unlikely = unlikely.into_iter().map(|(spot, _)| spot).filter(|spot| spot.through || likely.is_empty());
            let found: BTreeSet<_> = likely.iter().map(|&(spot, area)| Spot { area, ..spot }).chain(unlikely).collect();
            ways.push((from, found.iter().map(|spot| spot.area()).collect::<BTreeSet<_>>()));
            ends.extend(found);
        }
        if is_doubtful {
            script.relies_on(Doubt::Positions);
        }
        let (is_one_place, mut bullet) = (ways.len() == 1, "- if");
        for (from, to) in ways.into_iter().filter(|(from, to)| !to.iter().eq([from])) {
            let (go, test) = (self.go(&to, &Doubt::Positions), format!("{bullet} scene({})", self.scene(from)));
            if is_one_place {
                script.append(go)
            } else {
                script.nest(test, Default::default(), go)
            }
            bullet = "- else if";
        }
        (state.spots, state.is_rough) = (Rc::new(ends), state.is_rough && !survey::displaces(route));
        risk
    }
}

/// Where a jump leaves its character facing, unless it is on the spot.
fn way_of_jump(right: i64, down: i64) -> Option<Way> {
    match right.unsigned_abs() > down.unsigned_abs() {
        true => Some(if right < 0 { Way::Left } else { Way::Right }),
        false => (down != 0).then_some(if down < 0 { Way::Up } else { Way::Down }),
    }
}

impl Terrain<'_> {
    /// Where a route can leave the player, who starts at one of `spots`.
    /// `is_a_wall` says whether an event is surely on a cell, and `risk` is raised by what the steps meet.
    fn follow(
        &self,
        mut spots: BTreeSet<Spot>,
        route: &Value,
        is_a_wall: impl Fn(Cell) -> bool,
        risk: &mut Risk,
    ) -> BTreeSet<Spot> {
        let (skips, mut is_fixed) = (route["skippable"] == true, false);
        for (code, parameters) in route::steps(route) {
            let (some_blocked, some_free) = (Flag::new(false), Flag::new(false));
            let number = |position: usize| parameters.get(position).map_or(0, storyproof_event::int);
            is_fixed = if matches!(code, 35 | 36) { code == 35 } else { is_fixed };
            let advance = |spot: &Spot, is_forced: bool| -> Vec<Spot> {
                let facing = |way| Spot { way: if is_fixed { spot.way } else { way }, ..*spot };
                let step = |from: Cell, way| {
                    if spot.through || is_forced { self.tiles.beside(from, way) } else { self.may_step(from, way) }
                };
                let walk = |to: Option<Cell>, turned: Spot| {
                    let may_be_blocked = to.is_none_or(|to| {
                        !spot.through
                            && self
                                .standing
                                .get(&to)
                                .is_some_and(|events| events.iter().flat_map(|event| &event.pages).any(blocks))
                    });
                    if !is_forced {
                        some_blocked.set(some_blocked.get() || may_be_blocked);
                        some_free.set(some_free.get() || to.is_some_and(|to| spot.through || !is_a_wall(to)));
                    }
                    to.map(|cell| Spot { cell, ..turned })
                        .into_iter()
                        .chain((skips && may_be_blocked).then_some(turned))
                        .collect::<Vec<_>>()
                };
                let ahead = |way| walk(step(spot.cell, way), facing(way));
                match code {
                    1..=4 => ahead(Way::ALL[code as usize - 1]),
                    5..=8 => {
                        let (across, along) =
                            ([Way::Right, Way::Left][code as usize % 2], if code < 7 { Way::Down } else { Way::Up });
                        let by = |first, second| step(step(spot.cell, first)?, second);
                        walk(by(across, along).or_else(|| by(along, across)), *spot)
                    }
                    9 => Way::ALL.into_iter().flat_map(ahead).chain([*spot]).collect(),
                    12 => ahead(spot.way),
                    13 => walk(step(spot.cell, spot.way.back()), *spot),
                    route::JUMP => {
                        let (x, y) = self.tiles.place(spot.cell);
                        let way = way_of_jump(number(0), number(1)).unwrap_or(spot.way);
                        self.tiles
                            .cell(x.saturating_add(number(0)), y.saturating_add(number(1)))
                            .map(|cell| Spot { cell, ..facing(way) })
                            .into_iter()
                            .collect()
                    }
                    16..=19 => vec![facing(Way::ALL[code as usize - 16])],
                    20 => vec![facing(spot.way.clockwise())],
                    21 => vec![facing(spot.way.clockwise().back())],
                    22 => vec![facing(spot.way.back())],
                    23 | 24 => Way::ALL.map(facing).into(),
                    route::THROUGH_ON | route::THROUGH_OFF => {
                        vec![Spot { through: code == route::THROUGH_ON, ..*spot }]
                    }
                    _ => vec![*spot],
                }
            };
            if matches!(code, 1..=14 | 16..=24 | route::THROUGH_ON | route::THROUGH_OFF) {
                // A step that is blocked from everywhere would freeze the game, so something must have cleared the way.
                let ways = [false, true]
                    .into_iter()
                    .map(|is_forced| spots.iter().flat_map(|spot| advance(spot, is_forced)).collect::<BTreeSet<_>>());
                spots = ways.into_iter().find(|next| !next.is_empty()).unwrap_or(spots);
                if some_blocked.get() {
                    *risk = (*risk).max(if some_free.get() { Risk::Some } else { Risk::Blocked });
                }
            }
        }
        spots
    }
}
