//! Gives each numbered thing of a project a name that a story can spell, and that nothing else has.

use std::collections::{BTreeMap, BTreeSet};

use storyproof_name::key;
use storyproof_project::{Event, Project};

/// The things that share the names of a world's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Switch(u32),
    Variable(u32),
    /// 0 is an item, 1 a weapon and 2 an armor.
    Good(usize, u32),
}

pub const COMMON_EVENTS: &str = "Common events";
pub const TROOPS: &str = "Troops";
const KEYWORDS: [&str; 5] = ["and", "or", "not", "true", "false"];
const LONGEST_NAME: usize = 60;

pub struct Names {
    values: BTreeMap<Value, String>,
    pub maps: BTreeMap<u32, String>,
    /// By map and event, for the events that do something.
    pub bodies: BTreeMap<(u32, u32), String>,
    /// For those that do something.
    pub common_events: BTreeMap<u32, String>,
    pub troops: BTreeMap<u32, String>,
    pub actors: BTreeMap<u32, String>,
    /// The keys of the bodies' names, which a line of text must not seem to begin with.
    pub speakers: BTreeSet<String>,
}

/// The keys of the names given out.
struct Taken(BTreeSet<String>);

impl Taken {
    fn reserving(names: &[&str]) -> Self {
        Self(names.iter().map(|name| key(name)).collect())
    }

    /// The editor's name without its punctuation. One that is blank or taken gets its number.
    fn give(&mut self, name: &str, kind: &str, id: u32) -> String {
        let letters: String = name
            .chars()
            .map(|c| if c.is_alphanumeric() || c == '_' || c == '\'' { c } else { ' ' })
            .take(LONGEST_NAME)
            .collect();
        let mut name = letters.split_whitespace().collect::<Vec<_>>().join(" ");
        if !name.contains(char::is_alphabetic) || key(&name).contains(['"', '(', ')']) {
            name = format!("{kind} {id}");
        }
        while !self.0.insert(key(&name)) {
            name += &format!(" {id}");
        }
        name
    }
}

pub fn does_something(list: &[storyproof_event::Command]) -> bool {
    list.iter().any(|command| command.code != 0)
}

impl Names {
    pub fn of(project: &Project) -> Self {
        let mut taken = Taken::reserving(&["gold"]);
        let mut values = BTreeMap::new();
        for (kind, rows) in project.goods.iter().enumerate() {
            let named =
                rows.iter().map(|(id, row)| (Value::Good(kind, id), taken.give(&row.name, Project::GOODS[kind], id)));
            values.extend(named);
        }
        for (id, name) in (0..).zip(&project.system.switches).skip(1) {
            values.insert(Value::Switch(id), taken.give(name, "switch", id));
        }
        for (id, name) in (0..).zip(&project.system.variables).skip(1) {
            values.insert(Value::Variable(id), taken.give(name, "variable", id));
        }

        let all = |rows: &mut dyn Iterator<Item = (u32, &String)>, kind: &str| {
            let mut taken = Taken::reserving(&["Switches", "Variables", "Move"]);
            rows.map(|(id, name)| (id, taken.give(name, kind, id))).collect::<BTreeMap<_, _>>()
        };
        let maps = all(&mut project.maps.values().map(|map| (map.id, &map.name)), "map");
        let is_story = |event: &&Event| event.pages.iter().any(|page| does_something(&page.list));
        let events =
            || project.maps.values().flat_map(|map| map.events.iter().filter(is_story).map(|event| (map.id, event)));
        let mut counts = BTreeMap::<String, u32>::new();
        events().for_each(|(_, event)| *counts.entry(key(&event.name)).or_default() += 1);
        let mut speakers = Taken::reserving(&[COMMON_EVENTS, TROOPS, "player", "self", "event"]);
        let body = |(map, event): (u32, &Event)| {
            let is_telling = counts[&key(&event.name)] == 1 && event.name != format!("EV{:03}", event.id);
            let name = if is_telling { event.name.clone() } else { format!("{} {}", maps[&map], event.name) };
            ((map, event.id), speakers.give(&name, "event", event.id))
        };
        let common = project.common_events.iter().filter(|(_, event)| does_something(&event.list));
        Self {
            values,
            bodies: events().map(body).collect(),
            common_events: all(&mut common.map(|(id, event)| (id, &event.name)), "common event"),
            troops: all(&mut project.troops.iter().map(|(id, troop)| (id, &troop.name)), "troop"),
            actors: all(&mut project.actors.iter().map(|(id, actor)| (id, &actor.name)), "actor"),
            speakers: speakers.0,
            maps,
        }
    }

    /// A value's name. One that the editor's lists do not reach has none of theirs.
    pub fn value(&self, value: Value) -> String {
        self.values.get(&value).cloned().unwrap_or_else(|| match value {
            Value::Switch(id) => format!("unlisted switch {id}'"),
            Value::Variable(id) => format!("unlisted variable {id}'"),
            Value::Good(kind, id) => format!("unlisted {} {id}'", Project::GOODS[kind]),
        })
    }

    /// The same as an expression or a `[Give]` has to spell it.
    pub fn spelled(&self, value: Value) -> String {
        let name = self.value(value);
        let is_special = |word: &str| KEYWORDS.contains(&key(word).as_str());
        let is_number = |word: &str| !word.contains(char::is_alphabetic);
        let needs_quotes =
            name.split(' ').any(|word| is_special(word) || (is_number(word) && matches!(value, Value::Good(..))));
        if needs_quotes { format!("\"{name}\"") } else { name }
    }

    /// Whether `name count` would be read as some other value's whole name.
    pub fn is_value(&self, words: &str) -> bool {
        self.values.range(Value::Switch(0)..).any(|(_, name)| name.len() == words.len() && key(name) == key(words))
    }
}
