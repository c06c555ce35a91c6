//! Divides a map into areas: sets of cells within which the player can always walk about.
//!
//! A cell on which an event can block the way, or start by being stepped on, is in no area of plain cells. It joins
//! the one beside it if standing there leads nowhere else and reaches nothing more; otherwise it is an area by itself.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::unionfind::UnionFind;
use storyproof_event::{form, route};
use storyproof_project::{Cell, Event, Map, Page, Place, Tiles, Way};

use crate::{game::Game, survey};

/// A map, and the first cell of one of its areas.
pub type Area = (u32, Cell);

/// How the player stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot {
    pub map: u32,
    pub cell: Cell,
    pub way: Way,
    /// The area that the model has the player in. It lags behind where a route may have led into a wall.
    pub area: Cell,
    /// Whether a route has left Through on.
    pub through: bool,
}

impl Spot {
    pub fn area(self) -> Area {
        (self.map, self.area)
    }
}

pub struct Terrain<'a> {
    pub map: &'a Map,
    pub tiles: Tiles<'a>,
    /// The events that stay on each cell unless a command moves them.
    pub standing: BTreeMap<Cell, Vec<&'a Event>>,
    /// For each cell, the first cell of its area.
    first: Vec<Cell>,
    /// The cells of each area that has more than one.
    members: BTreeMap<Cell, Vec<Cell>>,
    /// The areas in which the player can walk, and start or get past some event.
    pub inhabited: BTreeSet<Cell>,
    /// Groups of those that would be one if a region made its tiles passable, as many plugins have it.
    pub crossings: Vec<BTreeSet<Cell>>,
}

pub fn blocks(page: &Page) -> bool {
    page.priority_type == 1 && !page.through
}

/// The tile that a page lays over the map's own.
pub fn laid_tile(page: &Page) -> Option<u16> {
    Some(page.image.tile_id).filter(|&tile| tile > 0 && page.priority_type == 0 && !page.through)
}

/// Whether a page walks about by itself.
pub fn wanders(page: &Page) -> bool {
    matches!(page.move_type, 1 | 2) || (page.move_type == 3 && survey::displaces(&form::undress(&page.move_route)))
}

/// Whether a page's own route ignores what is in its way.
pub fn flies(page: &Page) -> bool {
    page.through
        || (page.move_type == 3
            && route::steps(&page.move_route).any(|step| matches!(step.0, route::THROUGH_ON | route::JUMP)))
}

impl Game<'_> {
    /// Whether stepping onto a page's cell runs something that matters, so that the player cannot just walk across.
    pub fn springs(&self, place: Place, page: &Page) -> bool {
        page.is_touched() && page.priority_type != 1 && self.acts(place)
    }
}

impl<'a> Terrain<'a> {
    /// `is_a_wall` says whether an event always blocks its cell.
    pub fn of(game: &Game<'a>, map: &'a Map, is_a_wall: impl Fn(&Event) -> bool) -> Self {
        let tiles = game.project.tiles(map);
        let mut standing = BTreeMap::<_, Vec<_>>::new();
        for event in map.events.iter().filter(|event| !event.pages.iter().all(wanders)) {
            let is_inside = (0..map.width as i32).contains(&event.x) && (0..map.height as i32).contains(&event.y);
            tiles
                .cell(event.x.into(), event.y.into())
                .filter(|_| is_inside)
                .into_iter()
                .for_each(|cell| standing.entry(cell).or_default().push(event));
        }
        let interferes = |event: &&Event| {
            let place = |page| Place::Page { map: map.id, event: event.id, page };
            (1..)
                .zip(&event.pages)
                .any(|(number, page)| blocks(page) || laid_tile(page).is_some() || game.springs(place(number), page))
        };
        let special: BTreeSet<Cell> =
            standing.iter().filter(|(_, events)| events.iter().any(interferes)).map(|(cell, _)| *cell).collect();
        let mut terrain = Self {
            map,
            tiles,
            standing,
            first: tiles.cells().collect(),
            members: BTreeMap::new(),
            inhabited: BTreeSet::new(),
            crossings: Vec::new(),
        };

        let mut is_plain = vec![true; terrain.first.len()];
        special.iter().for_each(|&cell| is_plain[cell as usize] = false);
        let mut is_open = is_plain.clone();
        for start in tiles.cells() {
            let cells = terrain.flood([start], |cell| std::mem::take(&mut is_open[cell as usize]));
            cells.iter().for_each(|&cell| terrain.first[cell as usize] = start);
            terrain.members.extend((cells.len() > 1).then_some((start, cells)));
        }
        let walls: BTreeSet<_> = special
            .iter()
            .copied()
            .filter(|cell| terrain.standing[cell].iter().any(|event| is_a_wall(event)))
            .collect();
        let joined: Vec<_> = special
            .difference(&walls)
            .filter_map(|&cell| Some((cell, terrain.area_to_join(cell, &is_plain, &walls)?)))
            .collect();
        for (cell, first) in joined {
            terrain.first[cell as usize] = first;
            terrain.members.entry(first).or_insert_with(|| vec![first]).push(cell);
        }
        let is_of_use = |event: &&Event| {
            event.pages.iter().any(|page| {
                (page.trigger < Page::AUTORUN && page.list.len() > 1) || (blocks(page) && event.pages.len() > 1)
            })
        };
        let cells = terrain.standing.iter().filter(|(_, events)| events.iter().any(is_of_use)).map(|(cell, _)| *cell);
        let near =
            cells.flat_map(|cell| Way::ALL.into_iter().filter_map(move |way| tiles.beside(cell, way)).chain([cell]));
        terrain.inhabited = near
            .filter(|&cell| terrain.is_ground(cell) && !walls.contains(&cell))
            .map(|cell| terrain.first[cell as usize])
            .collect();
        // A stepping stone can be stood on though no step leads off it.
        let is_watched = |event: &&Event| {
            event.pages.iter().any(|page| page.trigger != Page::AUTORUN && !blocks(page) && page.list.len() > 1)
        };
        let stones = terrain.standing.iter().filter(|(cell, events)| {
            events.iter().any(is_watched) && Way::ALL.into_iter().any(|way| tiles.opens(**cell, way))
        });
        terrain.inhabited.extend(stones.map(|(cell, _)| terrain.first[*cell as usize]));
        terrain.crossings = terrain.joined_by_regions();
        terrain
    }

    /// The areas that a transfer to an unknown cell is taken to lead to: those with room to walk and something to do.
    pub fn landings(&self) -> BTreeSet<Cell> {
        let roomy = self.members.keys().copied();
        let lively: BTreeSet<_> = roomy.clone().filter(|first| self.inhabited.contains(first)).collect();
        if lively.is_empty() {
            roomy.max_by_key(|first| self.members[first].len()).or(Some(0)).into_iter().collect()
        } else {
            lively
        }
    }

    fn joined_by_regions(&self) -> Vec<BTreeSet<Cell>> {
        let is_for_encounters =
            |region| self.map.encounter_list.iter().any(|encounter| encounter.region_set.contains(&region));
        let is_painted =
            |cell| Some(self.tiles.region(cell)).is_some_and(|region| region != 0 && !is_for_encounters(region));
        let is_vacant = |cell| {
            !self.standing.get(&cell).is_some_and(|events| events.iter().flat_map(|event| &event.pages).any(blocks))
        };
        let mut areas = UnionFind::new(self.first.len());
        for (cell, way) in self
            .tiles
            .cells()
            .filter(|&cell| is_painted(cell) && is_vacant(cell))
            .flat_map(|cell| Way::ALL.map(|way| (cell, way)))
        {
            let next = self
                .tiles
                .beside(cell, way)
                .filter(|&next| is_vacant(next) && (is_painted(next) || self.tiles.opens(next, way.back())));
            if let Some(next) = next.filter(|_| self.tiles.step(cell, way).is_none()) {
                areas.union(self.first[cell as usize], self.first[next as usize]);
            }
        }
        let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
        self.inhabited.iter().for_each(|&first| _ = groups.entry(areas.find(first)).or_default().insert(first));
        groups.into_values().filter(|group| group.len() > 1).collect()
    }

    /// The cells that the tiles connect with `starts`, through those that `takes` accepts. It must accept none twice.
    pub fn flood(&self, starts: impl IntoIterator<Item = Cell>, mut takes: impl FnMut(Cell) -> bool) -> Vec<Cell> {
        let mut cells: Vec<_> = starts.into_iter().filter(|&cell| takes(cell)).collect();
        let mut next = 0;
        while let Some(&cell) = cells.get(next) {
            cells.extend(Way::ALL.into_iter().filter_map(|way| self.tiles.step(cell, way)).filter(|&cell| takes(cell)));
            next += 1;
        }
        cells
    }

    pub fn lays_tiles(&self, cell: Cell) -> bool {
        self.standing
            .get(&cell)
            .is_some_and(|events| events.iter().flat_map(|event| &event.pages).any(|page| laid_tile(page).is_some()))
    }

    /// Where a step may lead, whatever events are laid on the way.
    pub fn may_step(&self, cell: Cell, way: Way) -> Option<Cell> {
        let opens = |cell, side| self.tiles.opens(cell, side) || self.lays_tiles(cell);
        self.tiles.beside(cell, way).filter(|&next| opens(cell, way) && opens(next, way.back()))
    }

    fn area_to_join(&self, cell: Cell, is_plain: &[bool], walls: &BTreeSet<Cell>) -> Option<Cell> {
        let plain_beside = |cell: Cell, by_foot: bool| {
            let beside = move |way| if by_foot { self.tiles.step(cell, way) } else { self.tiles.beside(cell, way) };
            Way::ALL
                .into_iter()
                .filter_map(beside)
                .filter(|&next| is_plain[next as usize])
                .map(|next| self.first[next as usize])
        };
        let area = plain_beside(cell, true).next().filter(|_| !self.lays_tiles(cell))?;
        let adds_nothing = |way: Way| {
            let Some(next) = self.tiles.beside(cell, way) else { return true };
            let is_walked_to = self.may_step(cell, way).is_some() && !walls.contains(&next);
            match (is_plain[next as usize], is_walked_to) {
                _ if self.tiles.is_counter(next) => false,
                (true, true) => self.first[next as usize] == area,
                (false, true) => !self.lays_tiles(next) && plain_beside(next, true).any(|other| other == area),
                (_, false) => {
                    !self.standing.contains_key(&next) || plain_beside(next, false).any(|other| other == area)
                }
            }
        };
        Way::ALL.into_iter().all(adds_nothing).then_some(area)
    }

    pub fn area(&self, cell: Cell) -> Area {
        (self.map.id, self.first[cell as usize])
    }

    pub fn cells(&self, first: Cell) -> impl Iterator<Item = Cell> {
        let members = self.members.get(&first);
        members.into_iter().flatten().copied().chain(members.is_none().then_some(first))
    }

    /// Whether the player could take any step from a cell.
    pub fn is_ground(&self, cell: Cell) -> bool {
        Way::ALL.into_iter().any(|way| self.may_step(cell, way).is_some())
    }

    pub fn spot(&self, cell: Cell, way: Way) -> Spot {
        Spot { map: self.map.id, cell, way, area: self.first[cell as usize], through: false }
    }

    /// Where a route can leave the player, who starts at one of `spots`.
    pub fn follow(&self, mut spots: BTreeSet<Spot>, route: &storyproof_event::Value) -> BTreeSet<Spot> {
        let (skips, mut is_fixed) = (route["skippable"] == true, false);
        for (code, parameters) in route::steps(route) {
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
                        let way = match [number(0), number(1)] {
                            [right, down] if right.unsigned_abs() > down.unsigned_abs() => {
                                if right < 0 {
                                    Way::Left
                                } else {
                                    Way::Right
                                }
                            }
                            [_, 0] => spot.way,
                            [_, down] => {
                                if down < 0 {
                                    Way::Up
                                } else {
                                    Way::Down
                                }
                            }
                        };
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
            }
        }
        spots
    }
}
