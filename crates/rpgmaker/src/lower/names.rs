//! What the model calls things, and the conditions under which pages are active and cells are open.

use storyproof_project::{Cell, Event, Need, Page, Place, Way};

use super::{EventId, Lowerer};
use crate::{
    draft::{Condition, Script, plain},
    game::is_implied,
    survey::Fact,
    terrain::{Area, Terrain, blocks, laid_tile, wanders},
};

/// What commands have done to an event. All but `Removed` last until the player leaves the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flag {
    Erased,
    /// It has left its cell, or lets the player through.
    Moved,
    Removed,
}

/// A value of the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Fact(Fact),
    SelfSwitch(EventId, u8),
    Flag(EventId, Flag),
    /// The row at which a parallel list goes on, or 0.
    Phase(Place),
    /// An autorun has had its turn in this frame.
    Ran(Place),
    /// The game has waited since an autorun began.
    Waited,
    /// The gear that an actor starts with has been sold.
    Stripped(u32),
    /// The gear that is being tested is worn, and so not held.
    Worn,
    /// Which ending has been reached, from 1.
    Ended,
    /// Divided by zero where the engine would stop with an error.
    Crash,
}

impl Lowerer<'_> {
    /// A value's name, in quotes.
    pub fn name(&mut self, key: Key) -> String {
        let game = self.game;
        let name = || match key {
            Key::Fact(fact) => plain(&game.describe(fact)),
            Key::SelfSwitch((map, event), letter) => {
                format!("self switch {} of {map}/{event}", char::from(b'A' + letter))
            }
            Key::Flag((map, event), flag) => format!("{map}/{event} {flag:?}").to_lowercase(),
            Key::Phase(place) => format!("progress of {place}"),
            Key::Ran(place) => format!("{place} has run"),
            Key::Stripped(actor) => format!("gear of actor {actor} sold"),
            Key::Worn | Key::Waited | Key::Ended | Key::Crash => format!("{key:?}").to_lowercase(),
        };
        format!("\"{}\"", self.keys.entry(key).or_insert_with(name))
    }

    pub fn is(&mut self, key: Key) -> Condition {
        Condition::Text(self.name(key))
    }

    pub fn compare(&mut self, key: Key, sign: &str, number: i64) -> Condition {
        Condition::Text(format!("{} {sign} {number}", self.name(key)))
    }

    pub fn set(&mut self, key: Key, value: impl std::fmt::Display) -> Script {
        format!("[Set]: {} = {value}", self.name(key)).into()
    }

    pub fn scene(&mut self, area: Area) -> String {
        let (map, (x, y)) = (&self.game.project.maps[&area.0], self.terrain(area.0).tiles.place(area.1));
        self.scenes.entry(area).or_insert_with(|| format!("{} {} at {x}/{y}", map.id, plain(&map.name))).clone()
    }

    pub fn flag(&mut self, event: EventId, flag: Flag) -> Condition {
        if self.known.flags.contains(&(event, flag)) {
            self.is(Key::Flag(event, flag))
        } else {
            Condition::Known(false)
        }
    }

    fn need(&mut self, event: EventId, need: Need) -> Condition {
        match need {
            Need::Variable(id, least) => {
                self.learned.carried.insert(id);
                self.compare(Key::Fact(Fact::Variable(id)), ">=", least)
            }
            Need::SelfSwitch(letter) => self.is(Key::SelfSwitch(event, letter)),
            _ => self.is(Key::Fact(need.into())),
        }
    }

    /// When a page is the active one: its conditions hold, those of no later page do, and the event is there.
    pub fn is_active(&mut self, map: u32, event: &Event, page: u32) -> Condition {
        let (id, own) = ((map, event.id), event.pages[page as usize - 1].conditions.needs());
        let mut parts: Vec<_> = own.iter().map(|&need| self.need(id, need)).collect();
        for later in &event.pages[page as usize..] {
            let further = later.conditions.needs().into_iter().filter(|&need| !is_implied(need, &own));
            parts.push(!Condition::all(further.map(|need| self.need(id, need)).collect::<Vec<_>>()));
        }
        parts.extend([Flag::Erased, Flag::Removed].map(|flag| !self.flag(id, flag)));
        Condition::all(parts)
    }

    /// When an autorun or a parallel list is due.
    pub fn is_due(&mut self, place: Place) -> Condition {
        let project = self.game.project;
        match place {
            Place::Page { map, event, page } => {
                project.maps[&map].event(event).map(|event| self.is_active(map, event, page))
            }
            Place::CommonEvent(id) => {
                project.common_events.get(id).map(|event| self.is(Key::Fact(Fact::Switch(event.switch_id))))
            }
            Place::Troop { .. } => None,
        }
        .unwrap_or(Condition::Known(false))
    }

    /// When some event that has not been moved from a cell has a wanted page active.
    fn some_page(&mut self, terrain: &Terrain<'_>, cell: Cell, is_wanted: impl Fn(Place, &Page) -> bool) -> Condition {
        let (map, mut ways) = (terrain.map.id, Vec::new());
        for event in terrain.standing.get(&cell).into_iter().flatten() {
            let wanted = (1..).zip(&event.pages).filter(|(page, data)| {
                !wanders(data) && is_wanted(Place::Page { map, event: event.id, page: *page }, data)
            });
            let wanted: Vec<u32> = wanted.map(|(page, _)| page).collect();
            let is_always =
                wanted.len() == event.pages.len() && event.pages.iter().any(|page| page.conditions.needs().is_empty());
            let is_on = match is_always {
                true => Condition::all([Flag::Erased, Flag::Removed].map(|flag| !self.flag((map, event.id), flag))),
                false => {
                    Condition::any(wanted.into_iter().map(|page| self.is_active(map, event, page)).collect::<Vec<_>>())
                }
            };
            ways.push(Condition::all([is_on, !self.flag((map, event.id), Flag::Moved)]));
        }
        Condition::any(ways)
    }

    pub fn is_free(&mut self, terrain: &Terrain<'_>, cell: Cell) -> Condition {
        !self.some_page(terrain, cell, |_, page| blocks(page))
    }

    /// When stepping onto a cell starts something.
    pub fn is_sprung(&mut self, terrain: &Terrain<'_>, cell: Cell) -> Condition {
        let game = self.game;
        self.some_page(terrain, cell, |place, page| game.springs(place, page))
    }

    fn opens(&mut self, terrain: &Terrain<'_>, cell: Cell, side: Way) -> Condition {
        let is_open = terrain.tiles.opens(cell, side);
        let overrules =
            |_, page: &Page| laid_tile(page).and_then(|tile| terrain.tiles.tile_opens(tile, side)) == Some(!is_open);
        let is_overruled = self.some_page(terrain, cell, overrules);
        if is_open { !is_overruled } else { is_overruled }
    }

    /// When the player can step from one cell to the next one.
    pub fn can_step(&mut self, terrain: &Terrain<'_>, from: Cell, way: Way, to: Cell) -> Condition {
        Condition::all([self.opens(terrain, from, way), self.opens(terrain, to, way.back()), self.is_free(terrain, to)])
    }
}
