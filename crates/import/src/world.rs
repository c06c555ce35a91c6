//! Lays a project out as files: the manifest, one for each map, and one each for common events and troops.

use std::collections::BTreeSet;

use rayon::prelude::*;
use storyproof_compile::MANIFEST;
use storyproof_diagnostic::Span;
use storyproof_event::form;
use storyproof_project::{Map, Need, Page, Place, Project};

use crate::{
    manifest::{actor, manifest},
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
        let (mut printer, start) = (Printer::new(self.project, self.names, &list, place.map()), self.text.len());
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

pub fn troop_pages(project: &Project, names: &Names) -> Vec<(u32, u32, String)> {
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
