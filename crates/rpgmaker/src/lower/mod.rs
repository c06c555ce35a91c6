//! Writes lists of commands as scripts of the model.
//!
//! It follows what is known at each row: how the player stands, and which variables hold a constant. That settles
//! transfers through variables and tests of facing here, so that the verifier never has to count cells.

mod battle;
mod flow;
mod meanwhile;
mod moves;
mod names;
mod routes;
mod shop;
mod values;

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use foldhash::HashMap;
use storyproof_project::{Cell, Place};

pub use self::{
    flow::Mode,
    names::{Flag, Key},
};
use crate::{
    draft::{Passage, Script, Words},
    game::Game,
    program::Origin,
    survey::Fact,
    terrain::{Area, Spot, Terrain},
};

/// A map and one of its events.
pub type EventId = (u32, u32);

/// What writing the model has shown of the game. The model is written again until it shows nothing new.
#[derive(Clone, Default, PartialEq)]
pub struct Lessons {
    /// The variables that get a number that the model cannot follow.
    pub loose: BTreeSet<u32>,
    /// The variables that a script reads before it has written them.
    pub carried: BTreeSet<u32>,
    /// The variables that are counted up, and those that are counted down.
    pub counted: [BTreeSet<u32>; 2],
    /// The constants that each variable is given.
    pub constants: BTreeMap<u32, BTreeSet<i64>>,
    /// The flags that some command raises.
    pub flags: BTreeSet<(EventId, Flag)>,
    /// For each event that commands move, the cells that it is put on; `None` if it can get anywhere.
    pub moved: BTreeMap<EventId, Option<BTreeSet<Cell>>>,
    /// The parallel lists that stop midway, with the rows at which they go on.
    pub phases: BTreeMap<Place, BTreeSet<usize>>,
    /// The maps on which the tiles may not hold the player.
    pub unbounded: BTreeSet<u32>,
    /// The maps that a transfer through variables can lead back to, with a cell of each area that the player is ever in.
    pub returned_to: BTreeMap<u32, BTreeSet<Cell>>,
}

/// What is known of a variable at a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Known {
    Number(i64),
    /// It equals this fact, which has not changed since.
    Copy(Fact),
    /// Only that this run has written it.
    Written,
}

/// What is known at a row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// Each way in which the player may stand. With none, they may be anywhere in the game.
    pub spots: Rc<BTreeSet<Spot>>,
    /// Whether each spot stands for all of its area.
    pub is_rough: bool,
    /// Whether the player surely stands as the one spot says.
    pub is_sure: bool,
    pub values: BTreeMap<u32, Known>,
    /// Whether this run may have changed the story.
    pub has_acted: bool,
    /// The switches that this run may have turned and that a parallel event watches.
    pub turned: BTreeSet<u32>,
    /// The gear that this run has surely given, which the player has had no time to put on.
    pub gained: BTreeSet<Fact>,
}

impl State {
    pub fn at(spots: impl IntoIterator<Item = Spot>, is_rough: bool) -> Self {
        Self { spots: Rc::new(spots.into_iter().collect()), is_rough, ..Self::default() }
    }

    /// The map that the player is surely on.
    pub fn map(&self) -> Option<u32> {
        self.spots.first().map(|spot| spot.map).filter(|&map| self.spots.last().is_some_and(|last| last.map == map))
    }

    /// What is known whichever of two ways was taken. `None` is a way that does not get here.
    pub fn join(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        let (mut first, second) = match (first, second) {
            (Some(first), Some(second)) => (first, second),
            (first, second) => return first.or(second),
        };
        if first.spots.is_empty() || second.spots.is_empty() {
            first.spots = Rc::default();
        } else if first.spots != second.spots {
            Rc::make_mut(&mut first.spots).extend(second.spots.iter());
        }
        first.values.retain(|id, known| {
            let other = second.values.get(id);
            *known = if other == Some(known) { *known } else { Known::Written };
            other.is_some()
        });
        first.turned.extend(second.turned);
        first.gained.retain(|gear| second.gained.contains(gear));
        Some(Self {
            is_rough: first.is_rough || second.is_rough,
            is_sure: first.is_sure && second.is_sure,
            has_acted: first.has_acted || second.has_acted,
            ..first
        })
    }
}

type Call = (Place, Option<EventId>, Mode, State);

pub struct Lowerer<'a> {
    pub game: &'a Game<'a>,
    /// What this writing goes by.
    pub known: &'a Lessons,
    /// That, and what it has shown so far.
    pub learned: Lessons,
    terrains: HashMap<u32, Rc<Terrain<'a>>>,
    /// Each passage, with the list that it is a version of.
    pub passages: Vec<(Option<Place>, Rc<Passage>)>,
    numbers: HashMap<Rc<Passage>, usize>,
    calls: HashMap<Call, (Script, Option<State>)>,
    /// How many calls are being written, one inside the other.
    depth: usize,
    /// The name of each value that the model uses.
    pub keys: BTreeMap<Key, String>,
    /// The name of each area that the model mentions.
    pub scenes: BTreeMap<Area, String>,
    /// The routes that walk the player into something, and wait for ever.
    pub blocked: BTreeSet<Origin>,
    /// The switches that each map's parallel events read, and under `None` those that common ones do.
    watched: BTreeMap<Option<u32>, BTreeSet<u32>>,
}

impl<'a> Lowerer<'a> {
    pub fn new(game: &'a Game<'a>, known: &'a Lessons) -> Self {
        let watches = |&place: &Place| {
            game.watched_by(place).filter_map(|fact| if let Fact::Switch(id) = fact { Some(id) } else { None })
        };
        let watched =
            game.parallels.iter().map(|(map, places)| (*map, places.iter().flat_map(watches).collect())).collect();
        let (terrains, passages, numbers, calls, depth, keys, scenes, blocked) = Default::default();
        Self {
            game,
            known,
            learned: known.clone(),
            terrains,
            passages,
            numbers,
            calls,
            depth,
            keys,
            scenes,
            blocked,
            watched,
        }
    }

    pub fn terrain(&mut self, map: u32) -> Rc<Terrain<'a>> {
        let (game, known) = (self.game, self.known);
        let is_a_wall = |event: &storyproof_project::Event| {
            let stays =
                known.flags.range(((map, event.id), Flag::Erased)..=((map, event.id), Flag::Removed)).next().is_none();
            let is_solid = |page| crate::terrain::blocks(page) && !crate::terrain::wanders(page);
            stays
                && event.pages.iter().all(is_solid)
                && event.pages.iter().any(|page| page.conditions.needs().is_empty())
        };
        self.terrains
            .entry(map)
            .or_insert_with(|| Rc::new(Terrain::of(game, &game.project.maps[&map], is_a_wall)))
            .clone()
    }

    /// A script that runs a passage. A short one that neither jumps nor stops is written out.
    pub fn passage(&mut self, place: Option<Place>, passage: Passage) -> Script {
        const LONGEST_WRITTEN_OUT: usize = 24;
        let lines = &passage.start.0;
        let is_plain =
            lines.iter().all(|line| line.depth < 8 && matches!(line.words, Words::Plain(_) | Words::Call(_)));
        if passage.blocks.is_empty() && lines.len() <= LONGEST_WRITTEN_OUT && is_plain {
            return passage.start;
        }
        let scripts = [&passage.start].into_iter().chain(passage.blocks.iter().map(|block| &block.1));
        let acts = scripts.flat_map(|script| &script.0).any(|line| line.acts && line.words != Words::Stop);
        let number = *self.numbers.entry(Rc::new(passage)).or_insert_with_key(|passage| {
            self.passages.push((place, passage.clone()));
            self.passages.len() - 1
        });
        let mut call = Script::default();
        call.push(Words::Call(number), acts);
        call
    }
}
