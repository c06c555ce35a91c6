//! Guesses at what unknown code does. Games define their own shorthand, such as `SS[5, "A"] = true`.
//!
//! Code that says "true" or "on" and has the number of something that is waited for, and that no command turns on, may
//! be what turns it on. A guess only ever adds a way to play, and what is found on that way names the code.

use std::collections::{BTreeMap, BTreeSet};

use storyproof_event::{Command, code, json};
use storyproof_project::{Place, Project};

use crate::{
    program::List,
    survey::{self, Fact},
};

/// The switches and self switches that are tested and never turned on, each with its map and event if it has them.
#[derive(Default)]
pub struct Hunches(BTreeSet<(Option<(u32, u32)>, Fact)>);

impl Hunches {
    pub fn of(project: &Project, lists: &BTreeMap<Place, List>) -> Self {
        let key = |place, fact| match (place, fact) {
            (Place::Page { map, event, .. }, Fact::SelfSwitch(_)) => Some((Some((map, event)), fact)),
            (_, Fact::Switch(_)) => Some((None, fact)),
            _ => None,
        };
        let needs = |(place, _)| {
            project
                .page(place)
                .into_iter()
                .flat_map(|page| page.conditions.needs())
                .filter_map(move |need| key(place, need.into()))
        };
        let rows = || lists.iter().flat_map(|(&place, list)| list.commands.iter().map(move |command| (place, command)));
        let tests = rows()
            .filter(|(_, command)| command.code == code::IF)
            .filter_map(|(place, command)| key(place, survey::tested(command)?.0));
        let mut awaited: BTreeSet<_> = project.lists().flat_map(needs).chain(tests).collect();
        for (place, command) in rows() {
            let raised = survey::changed(command).into_iter().filter(|(_, is_on)| *is_on);
            raised.filter_map(|(fact, _)| key(place, fact)).for_each(|key| _ = awaited.remove(&key));
        }
        Self(awaited)
    }

    /// The commands that a statement may stand for.
    pub fn about(&self, statement: &str, place: Place) -> Vec<Command> {
        let words: Vec<_> = statement.split(|c: char| !c.is_ascii_alphanumeric()).collect();
        if !words.iter().any(|word| ["true", "on"].iter().any(|yes| word.eq_ignore_ascii_case(yes))) {
            return Vec::new();
        }
        let named: Vec<_> = (0..).zip(["A", "B", "C", "D"]).filter(|(_, letter)| words.contains(letter)).collect();
        let letters = if named.is_empty() { (0..).zip(["A", "B", "C", "D"]).collect() } else { named.clone() };
        let mut commands = Vec::new();
        for id in words.iter().filter_map(|word| word.parse::<u32>().ok()) {
            if named.is_empty() && self.0.contains(&(None, Fact::Switch(id))) {
                commands.push(Command::new(code::SWITCHES, json!([id, id, 0])));
            }
            if let Place::Page { map, .. } = place {
                let awaited =
                    letters.iter().filter(|(index, _)| self.0.contains(&(Some((map, id)), Fact::SelfSwitch(*index))));
                commands
                    .extend(awaited.map(|(_, letter)| Command::new(code::SELF_SWITCH, json!([letter, 0, map, id]))));
            }
        }
        commands
    }
}
