//! Lays a project out as files: the manifest, one for each map, and one each for common events and troops.

use std::{collections::BTreeSet, fmt::Write};

use rayon::prelude::*;
use storyproof_compile::MANIFEST;
use storyproof_diagnostic::Span;
use storyproof_event::form;
use storyproof_project::{Map, Need, Page, Place, Project};

use crate::{
    names::{COMMON_EVENTS, Names, TROOPS, Value, does_something},
    script::{Printer, is_counted},
};

pub struct Draft {
    /// In world order.
    pub files: Vec<(String, String)>,
    /// Where each list's heading and script are.
    pub lists: Vec<(Place, Span)>,
    pub commands: usize,
    pub raw: usize,
}

/// One Markdown file.
struct File<'a> {
    project: &'a Project,
    names: &'a Names,
    kept_raw: &'a BTreeSet<Place>,
    name: String,
    text: String,
    lists: Vec<(Place, std::ops::Range<usize>)>,
    used: BTreeSet<Value>,
    commands: usize,
    raw: usize,
}

/// The lists in `kept_raw` are written as blocks of `events`.
pub fn write(project: &Project, names: &Names, kept_raw: &BTreeSet<Place>) -> Draft {
    let file = |name: String| {
        let (text, lists, used, commands, raw) = Default::default();
        File { project, names, kept_raw, name, text, lists, used, commands, raw }
    };
    let map = |map: &Map| file(format!("maps/{:03} {}.md", map.id, names.maps[&map.id])).map(map);
    let mut files: Vec<_> = project.maps.par_iter().map(|(_, data)| map(data)).collect();
    files.extend([file("common events.md".into()).common_events(), file("troops.md".into()).troops()]);
    files.retain(|file| !file.lists.is_empty());
    files.sort_by(|a, b| a.name.cmp(&b.name));

    let manifest = manifest(project, names, &files.iter().flat_map(|file| &file.used).copied().collect());
    let spans = |(file, data): (u32, &File<'_>)| {
        let span = |(place, at): &(Place, std::ops::Range<usize>)| {
            (*place, Span { file, start: at.start as u32, end: at.end as u32 })
        };
        data.lists.iter().map(span).collect::<Vec<_>>()
    };
    Draft {
        lists: (0..).zip(&files).flat_map(spans).collect(),
        commands: files.iter().map(|file| file.commands).sum(),
        raw: files.iter().map(|file| file.raw).sum(),
        files: files.into_iter().map(|file| (file.name, file.text)).chain([(MANIFEST.into(), manifest)]).collect(),
    }
}

impl File<'_> {
    fn heading(&mut self, lines: &str) {
        self.text += if self.text.is_empty() { "" } else { "\n" };
        self.text += lines;
    }

    /// A heading with its properties, and the list at `place` under it.
    fn list(&mut self, place: Place, heading: &str, properties: impl FnOnce(&Printer<'_>) -> String) {
        let list = form::essential(self.project.engine, self.project.list(place).unwrap_or_default());
        let map = if let Place::Page { map, .. } = place { Some(map) } else { None };
        let (mut printer, start) = (Printer::new(self.project, self.names, &list, map), self.text.len());
        if self.kept_raw.contains(&place) || printer.script().is_none() {
            printer.events();
        }
        let properties = properties(&printer);
        let gap = if properties.is_empty() || printer.text.is_empty() { "" } else { "\n" };
        self.heading(&format!("{heading}\n{properties}{gap}{}", printer.text));
        self.lists.push((place, start..self.text.len()));
        self.used.append(printer.used.get_mut());
        self.commands += list.iter().filter(is_counted).count();
        self.raw += printer.raw;
    }

    fn map(mut self, map: &Map) -> Self {
        let names = self.names;
        for (event, name) in map.events.iter().filter_map(|event| Some((event, names.bodies.get(&(map.id, event.id))?)))
        {
            self.heading(&format!("# {name}\n- scene: {}\n- event: {}\n", names.maps[&map.id], event.id));
            for (number, page) in (1..).zip(&event.pages) {
                let place = Place::Page { map: map.id, event: event.id, page: number };
                self.list(place, &format!("## page {number}"), |printer| properties(printer, names, page, number));
            }
        }
        self
    }

    fn common_events(mut self) -> Self {
        self.heading(&format!("# {COMMON_EVENTS}\n"));
        for (&id, name) in &self.names.common_events {
            self.list(Place::CommonEvent(id), &format!("### {name}"), |_| format!("- common: {id}\n"));
        }
        self
    }

    fn troops(mut self) -> Self {
        self.heading(&format!("# {TROOPS}\n"));
        for (troop, page, heading) in troop_pages(self.project, self.names) {
            self.list(Place::Troop { troop, page }, &format!("### {heading}"), |_| {
                format!("- troop: {troop} {page}\n")
            });
        }
        self
    }
}

fn troop_pages(project: &Project, names: &Names) -> Vec<(u32, u32, String)> {
    let pages = project.lists().filter(|(_, list)| does_something(list)).filter_map(|(place, _)| match place {
        Place::Troop { troop, page } => Some((troop, page, format!("{}, page {page}", names.troops[&troop]))),
        _ => None,
    });
    pages.collect()
}

fn properties(printer: &Printer<'_>, names: &Names, page: &Page, number: u32) -> String {
    let need = |need| match need {
        Need::Switch(id) => printer.name(Value::Switch(id)),
        Need::Variable(id, least) => format!("{} >= {least}", printer.name(Value::Variable(id))),
        Need::SelfSwitch(letter) => format!("self({})", char::from(b'A' + letter)),
        Need::Item(id) => printer.name(Value::Good(0, id)),
        Need::Actor(id) => format!("party({})", actor(names, id)),
    };
    let needs: Vec<_> = page.conditions.needs().into_iter().map(need).collect();
    let when = match (needs.is_empty(), number) {
        (true, 1) => String::new(),
        (true, _) => "- when: true\n".into(),
        _ => format!("- when: {}\n", needs.join(" and ")),
    };
    let trigger = ["touch", "touch", "auto", "parallel"].get(usize::from(page.trigger).wrapping_sub(1));
    when + &trigger.map_or(String::new(), |trigger| format!("- trigger: {trigger}\n"))
}

fn actor(names: &Names, id: u32) -> String {
    names.actors.get(&id).cloned().unwrap_or_else(|| format!("unlisted actor {id}'"))
}

fn manifest(project: &Project, names: &Names, used: &BTreeSet<Value>) -> String {
    let mut text = format!("World(\n    title: {:?},\n", project.system.game_title);
    let mut section = |name: &str, [open, close]: [char; 2], rows: Vec<String>| {
        if !rows.is_empty() {
            _ = writeln!(text, "    {name}: {open}\n        {},\n    {close},", rows.join(",\n        "));
        }
    };
    let (list, table) = (['[', ']'], ['{', '}']);
    let mut maps: Vec<_> = names.maps.iter().collect();
    maps.sort_by_key(|(id, _)| **id != project.system.start_map_id);
    section("scenes", list, maps.iter().map(|(_, name)| format!("\"{name}\"")).collect());
    section("maps", table, names.maps.iter().map(|(id, name)| format!("\"{name}\": {id}")).collect());

    let (mut variables, mut items) = (vec!["\"gold\": Int(max: 99999999)".to_owned()], Vec::new());
    for &value in used {
        let name = names.value(value);
        match value {
            Value::Switch(id) => variables.push(format!("\"{name}\": Flag(id: {id})")),
            Value::Variable(id) => variables.push(format!("\"{name}\": Int(id: {id})")),
            Value::Good(kind, id) => {
                let price = project.goods[kind]
                    .get(id)
                    .filter(|good| good.price > 0)
                    .map(|good| format!(", price: {}", good.price));
                items.push(format!(
                    "\"{name}\": Item(id: {id}{}{})",
                    ["", ", kind: Weapon", ", kind: Armor"][kind],
                    price.unwrap_or_default()
                ));
            }
        }
    }
    section("variables", table, variables);
    section("items", table, items);

    let pages = project.maps.values().flat_map(|map| &map.events).flat_map(|event| &event.pages);
    let awaited = pages
        .flat_map(|page| page.conditions.needs())
        .filter_map(|need| if let Need::Actor(id) = need { Some(id) } else { None });
    let row = |id: u32| {
        let joined = if project.system.party_members.contains(&id) { ", joined: true" } else { "" };
        let level = project.actors.get(id).map_or(1, |actor| actor.initial_level.max(1));
        format!("\"{}\": Actor(id: {id}{joined}, level: {level})", actor(names, id))
    };
    section(
        "actors",
        table,
        names.actors.keys().copied().chain(awaited).collect::<BTreeSet<_>>().into_iter().map(row).collect(),
    );

    let used_by_the_player: BTreeSet<_> =
        project.goods[0].iter().chain(project.skills.iter()).flat_map(|(_, row)| row.common_events()).collect();
    let is_entry = |id: u32| {
        used_by_the_player.contains(&id) || project.common_events.get(id).is_some_and(|event| event.trigger > 0)
    };
    let common = names
        .common_events
        .iter()
        .filter(|(id, _)| is_entry(**id))
        .map(|(_, name)| format!("\"{COMMON_EVENTS}.{name}\""));
    let troops = troop_pages(project, names).into_iter().map(|(.., heading)| format!("\"{TROOPS}.{heading}\""));
    section("entries", list, common.chain(troops).collect());
    text + ")\n"
}
