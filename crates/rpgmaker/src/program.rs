//! A project's lists with their scripts and plugin commands read, as far as they can be.

use std::{collections::BTreeMap, rc::Rc};

use storyproof_event::{Command, code, form, json, literal, route, script};
use storyproof_project::{Place, Project};

use crate::{doubt::Doubt, hunch::Hunches, manifest::Manifest};

/// Code that cannot be seen into.
pub const OPAQUE: u32 = 1000;
/// Takes an event away for good.
pub const REMOVE: u32 = 1001;

/// A row of a list, from 0, with the editor's copies of rows left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    pub place: Place,
    pub row: u32,
}

/// A list in its essential form. Beside each command stands where it is from, and why it might not run.
#[derive(Clone, Default)]
pub struct List {
    pub commands: Vec<Command>,
    pub origins: Vec<Origin>,
    pub doubts: Vec<Option<Doubt>>,
}

impl List {
    pub fn push(&mut self, command: Command, origin: Origin, doubt: Option<Doubt>) {
        self.commands.push(command);
        self.origins.push(origin);
        self.doubts.push(doubt);
    }

    pub fn is_empty(&self) -> bool {
        self.commands.len() <= 1
    }

    pub fn called(&self) -> impl Iterator<Item = u32> {
        self.commands.iter().filter(|command| command.code == code::COMMON_EVENT).map(|command| command.id(0))
    }

    /// Adds what a script or a plugin command does.
    fn push_code(
        &mut self,
        text: &str,
        is_script: bool,
        manifest: &Manifest,
        hunches: &Hunches,
        origin: Origin,
        indent: u32,
    ) {
        let understand =
            |text: &str| manifest.declared(text).or_else(|| is_script.then(|| script::understand(text))?);
        let by_line = || Some(text.lines().map(understand).collect::<Option<Vec<_>>>()?.concat());
        let mut push = |command, doubt| self.push(Command { indent, ..command }, origin, doubt);
        match understand(text).or_else(by_line) {
            Some(commands) => {
                // A page with any command at all is not empty, and so an autorun of it repeats.
                push(Command::new(code::COMMENT, json!([])), None);
                commands.into_iter().for_each(|command| push(command, None));
            }
            None => {
                let code: Rc<str> = text.trim().into();
                push(Command::new(OPAQUE, json!([])), Some(Doubt::Command(code.clone())));
                let statements = text.split(['\n', ';', '{', '}']).flat_map(|part| part.split(" if ").take(1));
                let guesses = statements.flat_map(|statement| {
                    understand(statement).unwrap_or_else(|| hunches.about(statement, origin.place))
                });
                guesses.for_each(|command| push(command, Some(Doubt::Script(code.clone()))));
            }
        }
    }
}

/// The text of the script or the plugin command at a row, and whether it is a script.
pub fn code_at(list: &[Command], row: usize) -> Option<(String, bool)> {
    let command = &list[row];
    match command.code {
        code::SCRIPT => {
            let lines = [command].into_iter().chain(form::continuation(list, row, code::SCRIPT_LINE));
            Some((lines.map(|line| line.text(0)).collect::<Vec<_>>().join("\n"), true))
        }
        code::PLUGIN => Some((command.text(0).into(), false)),
        code::MZ_PLUGIN => {
            let arguments = command.get(3).as_object().into_iter().flatten();
            let arguments = arguments
                .map(|(key, value)| format!(" {key}={}", value.as_str().map_or(literal::print(value), str::to_owned)));
            Some((format!("{} {}{}", command.text(0), command.text(1), arguments.collect::<String>()), false))
        }
        _ => None,
    }
}

fn read(project: &Project, manifest: &Manifest, hunches: &Hunches, place: Place, stored: &[Command]) -> List {
    let (essence, mut list) = (form::essential(project.engine, stored), List::default());
    for (row, command) in essence.iter().enumerate() {
        let (origin, mut command) = (Origin { place, row: row as u32 }, command.clone());
        match command.code {
            _ if let Some((text, is_script)) = code_at(&essence, row) => {
                list.push_code(&text, is_script, manifest, hunches, origin, command.indent)
            }
            code::SCRIPT_LINE | code::TEXT_LINE | code::SCROLLING_LINE | code::COMMENT_LINE => {}
            code::IF if command.int(0) == 12 => {
                command.parameters = script::condition(command.text(1)).unwrap_or(command.parameters);
                list.push(command, origin, None);
            }
            code::MOVE_ROUTE => {
                list.push(command.clone(), origin, None);
                for effect in route_effects(command.get(1)) {
                    match effect {
                        Ok(switch) => list.push(Command { indent: command.indent, ..switch }, origin, None),
                        Err(text) => list.push_code(text, true, manifest, hunches, origin, command.indent),
                    }
                }
            }
            // Only the pseudo-commands above may have these numbers.
            OPAQUE.. => list.push(Command { code: code::COMMENT, ..command }, origin, None),
            _ => list.push(command, origin, None),
        }
    }
    list
}

/// What a route does to the story: commands for its switches, and the text of its scripts.
fn route_effects(route: &storyproof_event::Value) -> impl Iterator<Item = Result<Command, &str>> {
    route::steps(route).filter_map(|step| match step {
        (code @ (route::SWITCH_ON | route::SWITCH_OFF), [id]) => {
            Some(Ok(Command::new(code::SWITCHES, json!([id, id, code - route::SWITCH_ON]))))
        }
        (route::SCRIPT, [text]) => text.as_str().map(Err),
        _ => None,
    })
}

/// What a page's own route does, as a list that may get through any part of it.
pub fn own_route(project: &Project, manifest: &Manifest, place: Place) -> Option<List> {
    let (page, mut list) = (project.page(place).filter(|page| page.move_type == 3)?, List::default());
    let (route, origin) = (form::undress(&page.move_route), Origin { place, row: 0 });
    for effect in route_effects(&route) {
        match effect {
            Ok(switch) => list.push(switch, origin, Some(Doubt::Parallel)),
            Err(text) => list.push_code(text, true, manifest, &Hunches::default(), origin, 0),
        }
    }
    list.push(Command::default(), origin, None);
    Some(list).filter(|list| !list.is_empty())
}

/// Every list that has commands.
pub fn lists(project: &Project, manifest: &Manifest) -> BTreeMap<Place, List> {
    let stored: Vec<_> = project.lists().filter(|(_, list)| list.len() > 1).collect();
    let read_all = |hunches: &Hunches| {
        stored.iter().map(|&(place, list)| (place, read(project, manifest, hunches, place, list))).collect()
    };
    let lists = read_all(&Hunches::default());
    let has_code = |lists: &BTreeMap<Place, List>| {
        lists.values().flat_map(|list| &list.commands).any(|command| command.code == OPAQUE)
    };
    if has_code(&lists) { read_all(&Hunches::of(project, &lists)) } else { lists }
}
