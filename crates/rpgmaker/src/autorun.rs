//! What can be told of a list that starts by itself from its commands alone: when it is due, whether it waits, and how it stops.

use storyproof_event::{Command, code};
use storyproof_project::{CommonEvent, Page, Place};

use crate::{
    doubt::Doubt,
    game::Game,
    program::{OPAQUE, REMOVE},
    survey::{self, Fact},
};

impl Game<'_> {
    /// The autoruns that can run on a map, in the order in which the engine looks at them.
    pub fn autoruns(&self, map: u32) -> Vec<Place> {
        let pages = self.project.maps[&map].events.iter().flat_map(|event| {
            let autoruns = (1..).zip(&event.pages).filter(|(_, page)| page.trigger == Page::AUTORUN);
            autoruns.map(move |(page, _)| Place::Page { map, event: event.id, page })
        });
        let common = self.project.common_events.iter().filter(|(_, event)| event.trigger == CommonEvent::AUTORUN);
        pages
            .chain(common.map(|(id, _)| Place::CommonEvent(id)))
            .filter(|place| self.lists.contains_key(place))
            .collect()
    }

    /// What decides whether a list is due.
    pub fn deciders(&self, place: Place) -> Vec<Fact> {
        match place {
            Place::Page { map, event, page } => {
                let pages = self.project.maps[&map]
                    .event(event)
                    .into_iter()
                    .flat_map(|event| &event.pages[page as usize - 1..]);
                pages.flat_map(|page| page.conditions.needs()).map(Fact::from).collect()
            }
            Place::CommonEvent(id) => {
                Vec::from_iter(self.project.common_events.get(id).map(|event| Fact::Switch(event.switch_id)))
            }
            Place::Troop { .. } => Vec::new(),
        }
    }

    /// Whether every way through a list takes a frame or more.
    pub fn surely_waits(&self, place: Place) -> bool {
        let mut certain = self.lists[&place]
            .commands
            .iter()
            .take_while(|row| !matches!(row.code, code::EXIT | code::JUMP | code::BREAK));
        certain.any(|row| row.indent == 0 && survey::waits(row))
    }

    /// What a list waits for or tests.
    pub fn watched_by(&self, place: Place) -> impl Iterator<Item = Fact> {
        self.deciders(place).into_iter().chain(self.summaries[&place].reads.iter().copied())
    }

    /// The rows of a list and of all that it calls.
    pub fn rows_run_by(&self, place: Place) -> impl Iterator<Item = (&Command, &Option<Doubt>)> {
        let called = self.summaries[&place].called.iter().filter_map(|&id| self.lists.get(&Place::CommonEvent(id)));
        [&self.lists[&place]].into_iter().chain(called).flat_map(|list| list.commands.iter().zip(&list.doubts))
    }

    /// Whether an autorun has some command that could keep it from starting again.
    pub fn may_stop_itself(&self, place: Place) -> bool {
        let summary = &self.summaries[&place];
        let erases_it = |(command, _): (&Command, _)| {
            let is_its_own = !command.flag(0) || matches!(place, Place::Page { event, .. } if event == command.id(0));
            matches!(command.code, code::ERASE_EVENT | REMOVE) && is_its_own
        };
        summary.leaves
            || self.rows_run_by(place).any(erases_it)
            || self.deciders(place).iter().any(|fact| summary.writes.contains(fact))
    }

    /// Whether a parallel list shows a message each time round, and never stops.
    pub fn nags(&self, place: Place) -> bool {
        let is_parallel = match place {
            Place::CommonEvent(id) => {
                self.project.common_events.get(id).is_some_and(|event| event.trigger == CommonEvent::PARALLEL)
            }
            _ => self.project.page(place).is_some_and(|page| page.trigger == Page::PARALLEL),
        };
        // A loop is no condition, and a long wait lets the player get on between messages.
        let rows = &self.lists[&place].commands;
        let mut certain =
            rows.iter().take_while(|row| !matches!(row.code, code::IF | code::EXIT | code::JUMP | code::BREAK));
        is_parallel
            && certain.any(|row| matches!(row.code, code::TEXT | code::CHOICES))
            && !self.rows_run_by(place).any(|(row, _)| row.code == code::WAIT && row.int(0) >= 60)
            && !self.may_stop_itself(place)
            && !self.summaries[&place].has_code
    }

    /// The code in an autorun that has no other way to stop itself.
    pub fn stoppers(&self, place: Place) -> Vec<&Doubt> {
        let code = self
            .rows_run_by(place)
            .filter(|(command, _)| command.code == OPAQUE)
            .filter_map(|(_, doubt)| doubt.as_ref());
        if self.may_stop_itself(place) { Vec::new() } else { code.collect() }
    }
}
