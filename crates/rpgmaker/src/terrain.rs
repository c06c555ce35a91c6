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
    /// The cells that some event always blocks, unless a command moves it.
    pub walls: BTreeSet<Cell>,
    /// The areas in which the player can walk, and start or get past some event.
    pub inhabited: BTreeSet<Cell>,
    /// Groups of those that would be one if a region made its tiles passable, as many plugins have it.
    pub crossings: Vec<BTreeSet<Cell>>,
}

pub fn blocks(page: &Page) -> bool {
    let turns_through_on = || route::has(&page.move_route, route::THROUGH_ON);
    page.priority_type == 1 && !page.through && !(page.move_type == 3 && turns_through_on())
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
            walls: BTreeSet::new(),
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
        (terrain.crossings, terrain.walls) = (terrain.joined_by_regions(), walls);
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

    /// The next cell in a direction, and the one beyond it if that is across a counter.
    pub fn within_reach(&self, cell: Cell, way: Way) -> [Option<Cell>; 2] {
        let near = self.tiles.beside(cell, way);
        [near, near.filter(|&near| self.tiles.is_counter(near)).and_then(|near| self.tiles.beside(near, way))]
    }

    /// Whether what starts a page may start another event too, on its cell, or instead, on a counter before it.
    pub fn has_rival(&self, cell: Cell, event: &Event, page: &Page) -> bool {
        let counters = Way::ALL
            .into_iter()
            .filter_map(|way| self.tiles.beside(cell, way))
            .filter(|&next| self.tiles.is_counter(next) && page.priority_type == 1 && !self.tiles.is_counter(cell));
        let others = counters.chain([cell]).filter_map(|cell| self.standing.get(&cell)).flatten();
        let starts_alike = |other: &Page| {
            other.trigger < Page::AUTORUN
                && other.list.len() > 1
                && (other.priority_type == 1) == (page.priority_type == 1)
        };
        others.filter(|other| other.id != event.id).flat_map(|other| &other.pages).any(starts_alike)
    }

    /// Whether an event walks about where there is no room to pass it, or turns Through on and off by itself.
    pub fn has_a_walker_in_the_way(&self) -> bool {
        let walkers =
            self.map.events.iter().filter(|event| event.pages.iter().any(|page| wanders(page) && blocks(page)));
        let is_narrow = |cell| {
            let [down, left, right, up] = Way::ALL.map(|way| self.tiles.step(cell, way).is_some());
            (down || up) != (left || right)
        };
        let flickers = |page: &Page| {
            page.move_type == 3
                && page.priority_type == 1
                && route::has(&page.move_route, route::THROUGH_ON)
                && route::has(&page.move_route, route::THROUGH_OFF)
        };
        walkers.filter_map(|event| self.tiles.cell(event.x.into(), event.y.into())).any(is_narrow)
            || self.map.events.iter().flat_map(|event| &event.pages).any(flickers)
    }

    pub fn spot(&self, cell: Cell, way: Way) -> Spot {
        Spot { map: self.map.id, cell, way, area: self.first[cell as usize], through: false }
    }
}
