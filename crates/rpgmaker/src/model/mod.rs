//! The model: a world with a scene for each area that the player can get to, and a body for each way to start a list.

mod areas;
mod autoruns;
mod menu;
mod print;

use std::collections::{BTreeMap, BTreeSet};

use storyproof_compile::Compiled;
use storyproof_project::{Cell, Place, Way};

use crate::{
    draft::{Condition, Note, Script},
    game::Game,
    lower::{Key, Lessons, Lowerer, State},
    program::Origin,
    survey::Fact,
    terrain::{Area, Spot},
};

pub struct Model {
    pub compiled: Compiled,
    /// What each line of the story stands for.
    pub notes: Vec<Note>,
    /// The lists that the player can start but that change nothing, and so are left out.
    pub unasked: BTreeSet<Place>,
    /// The maps that have a scene in which the player may roam, or that a script passes through.
    pub maps: BTreeSet<u32>,
    /// The bodies and the entries that stand for parallel events.
    pub parallels: BTreeSet<String>,
    /// The flags that say that an event which blocks the way has been moved.
    pub obstructions: Vec<String>,
    /// Whether some event walks about where it cannot be passed.
    pub has_a_walker_in_the_way: bool,
    /// The routes that walk the player into something, and wait for ever.
    pub blocked: BTreeSet<Origin>,
}

struct Stage {
    name: String,
    trigger: &'static str,
    when: Condition,
    script: Script,
    place: Option<Place>,
}

struct Body {
    name: String,
    stages: Vec<Stage>,
    is_parallel: bool,
}

#[derive(Default)]
struct Scene {
    gates: BTreeMap<Area, Vec<Condition>>,
    autoruns: Vec<Body>,
    bodies: Vec<Body>,
    /// How the player can stand as an autorun begins, with the list that left them so. `None` is any way at all.
    rests: Option<BTreeSet<(Spot, Option<Place>)>>,
}

struct Builder<'a> {
    lowerer: Lowerer<'a>,
    scenes: BTreeMap<Area, Scene>,
    /// The areas whose bodies are still to be written, and those whose autoruns are.
    pending: [BTreeSet<Area>; 2],
    /// What the player can start anywhere.
    entries: Vec<Body>,
    unasked: BTreeSet<Place>,
    /// For each map, the areas that each event which moves can get to.
    reach: BTreeMap<u32, BTreeMap<u32, BTreeSet<Cell>>>,
    /// For each map, what its autoruns do with the player.
    walks: BTreeMap<u32, (bool, bool)>,
}

impl Model {
    pub fn of(game: &Game<'_>) -> Self {
        let system = &game.project.system;
        let vehicles = [system.boat, system.ship, system.airship].map(|vehicle| vehicle.start_map_id);
        let mut lessons = Lessons { unbounded: vehicles.into(), ..Lessons::default() };
        loop {
            let (scenes, pending, entries, unasked, reach, walks) = Default::default();
            let mut builder =
                Builder { lowerer: Lowerer::new(game, &lessons), scenes, pending, entries, unasked, reach, walks };
            let start = builder.build();
            if builder.lowerer.learned == lessons {
                return builder.print(start);
            }
            lessons = builder.lowerer.learned;
        }
    }
}

impl Builder<'_> {
    /// Writes all that can be reached from the start, and gives the area that that is in.
    fn build(&mut self) -> Area {
        let (map, x, y) = self.lowerer.game.start();
        let terrain = self.lowerer.terrain(map);
        let start = terrain.spot(terrain.tiles.cell(x.into(), y.into()).unwrap_or(0), Way::Down);
        self.land(&State::at([start], false), None, true);
        self.write_entries();
        loop {
            if let Some(area) = self.pending[0].pop_first() {
                self.write_area(area);
            } else if let Some(area) = self.pending[1].pop_first() {
                self.write_autoruns(area);
            } else {
                break;
            }
        }
        for (map, cells) in &mut self.lowerer.learned.returned_to {
            cells.extend(self.scenes.range((*map, 0)..=(*map, Cell::MAX)).map(|(area, _)| area.1));
        }
        terrain.area(start.cell)
    }

    fn discover(&mut self, area: Area) -> &mut Scene {
        self.scenes.entry(area).or_insert_with(|| {
            self.pending.iter_mut().for_each(|pending| _ = pending.insert(area));
            Scene { rests: Some(BTreeSet::new()), ..Scene::default() }
        })
    }

    /// Notes where a run can leave the player. If it `wakes`, an autorun may begin with the player standing so.
    fn land(&mut self, state: &State, by: Option<Place>, wakes: bool) {
        const MOST_RESTS: usize = 64;
        for &spot in state.spots.iter() {
            let area = spot.area();
            let (walks, passes) = self.autoruns_walk(spot.map);
            if spot.through && !passes {
                self.lowerer.learned.unbounded.insert(spot.map);
            }
            let rests = &mut self.discover(area).rests;
            if let Some(known) = rests.as_mut().filter(|_| wakes && walks)
                && (known.insert((spot, by)) || state.is_rough)
            {
                rests.take_if(|known| known.len() > MOST_RESTS || state.is_rough);
                self.pending[1].insert(area);
            }
        }
    }

    /// Ends a script that the player or the engine starts: it clears the variables that it only worked in.
    fn finish(&mut self, place: Place, script: &mut Script) {
        let written = self.lowerer.game.summaries.get(&place).into_iter().flat_map(|summary| &summary.writes);
        for &fact in written {
            if matches!(fact, Fact::Variable(id) if !self.lowerer.known.carried.contains(&id))
                && self.lowerer.keys.contains_key(&Key::Fact(fact))
            {
                script.append(self.lowerer.set(Key::Fact(fact), 0));
            }
        }
    }
}
