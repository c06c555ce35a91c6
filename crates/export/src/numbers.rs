//! Gives names their numbers in the project, the same ones at each export.

use std::collections::{BTreeMap, BTreeSet};

use storyproof_compile::{World, is_markdown};
use storyproof_diagnostic::{Code, Diagnostic, Sources, Span};
use storyproof_event::{Command, code, int, route};
use storyproof_name::key;
use storyproof_project::{Need, Project};
use storyproof_story::{Story, Table, Variable, VariableId};

use crate::Ledger;

/// What the names of the exporter's own switches, variables and events begin with.
pub const OWN: &str = "storyproof";

/// A list of numbered things.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Switch,
    Variable,
    Item,
    CommonEvent,
}

pub struct Numbers<'a> {
    story: &'a Story,
    project: &'a Project,
    /// What earlier exports gave out, and this one.
    pub given: BTreeMap<String, u32>,
    /// Each number that this export uses, with the name that the editor should show if it shows none.
    pub used: BTreeMap<(Kind, u32), String>,
    /// The price of each item that export has added to the database, and that has not been priced in the editor since.
    pub prices: BTreeMap<u32, u32>,
    last_prices: BTreeMap<u32, u32>,
    /// Ends the names of what one world's upkeep owns, since lone files are exported into a project side by side.
    pub scope: String,
    /// The numbers that the world gives itself, with where it does.
    bound: BTreeMap<(Kind, u32), Span>,
    /// For each kind, the last number that the project or the world has any use for.
    last: BTreeMap<Kind, u32>,
    /// The project's numbers by their names, but for those that the world has under another.
    by_name: BTreeMap<(Kind, String), u32>,
}

impl<'a> Numbers<'a> {
    pub fn new(world: &'a World, sources: &Sources, project: &'a Project, lock: &Ledger, is_imported: bool) -> Self {
        let (story, system) = (&world.story, &project.system);
        let listed = [(Kind::Switch, &system.switches), (Kind::Variable, &system.variables)];
        let names =
            (listed.into_iter().flat_map(|(kind, names)| (0..).zip(names).map(move |(id, name)| (kind, id, name))))
                .chain(project.goods[0].iter().map(|(id, item)| (Kind::Item, id, &item.name)))
                .chain(project.common_events.iter().map(|(id, event)| (Kind::CommonEvent, id, &event.name)));
        let names: Vec<_> = names.collect();
        let kinds = [Kind::Switch, Kind::Variable, Kind::Item, Kind::CommonEvent];
        let numbered =
            |variable: &Variable| Some(((kind_of(variable.number?.table)?, variable.number?.id), variable.span));
        let common =
            world.bindings.common_events.iter().map(|(&heading, &id)| ((Kind::CommonEvent, id), story[heading].span));
        let bound: BTreeMap<_, _> = story.variables.iter().filter_map(numbered).chain(common).collect();
        let number = |name: &str, id| Some((kinds.into_iter().find(|kind| name.starts_with(&entry(*kind, "")))?, id));
        // An import has taken over what earlier exports numbered, so those names get new numbers if they are needed again.
        let mut given = lock.numbers.clone();
        given.retain(|name, id| !(is_imported && number(name, *id).is_some_and(|number| bound.contains_key(&number))));
        let locked = given.iter().filter_map(|(name, id)| number(name, *id));
        let taken: BTreeSet<_> = bound.keys().copied().chain(locked).collect();

        // New numbers come after the editor's lists, since a script or a plugin may use any number in them.
        let mut last = BTreeMap::new();
        let all = names.iter().map(|(kind, id, _)| (*kind, *id)).chain(taken.iter().copied()).chain(mentioned(project));
        for (kind, id) in all {
            last.entry(kind).and_modify(|last: &mut u32| *last = id.max(*last)).or_insert(id);
        }
        let free = names.into_iter().rev().filter(|(kind, id, _)| *id > 0 && !taken.contains(&(*kind, *id)));
        let by_name = free.map(|(kind, id, name)| ((kind, key(name)), id)).collect();
        Self {
            story,
            project,
            given,
            used: BTreeMap::new(),
            prices: BTreeMap::new(),
            last_prices: lock.prices.clone(),
            scope: match &sources.files[..] {
                [file, rest @ ..]
                    if story.any_heading_starts && !rest.iter().any(|file| is_markdown(file.name.as_ref())) =>
                {
                    format!(" of {}", file.name)
                }
                _ => String::new(),
            },
            bound,
            last,
            by_name,
        }
    }

    /// The number for a name: the one that it had, the project's of that name, or a new one.
    pub fn named(&mut self, kind: Kind, name: &str) -> u32 {
        let id = *self.given.entry(entry(kind, &key(name))).or_insert_with(|| {
            self.by_name.remove(&(kind, key(name))).unwrap_or_else(|| {
                let last = self.last.entry(kind).or_default();
                *last += 1;
                *last
            })
        });
        self.used.insert((kind, id), name.into());
        id
    }

    /// The number for something of the exporter's own.
    pub fn own(&mut self, kind: Kind, name: &str) -> u32 {
        self.named(kind, &format!("{OWN}: {name}"))
    }

    /// The number for something that the upkeep looks after.
    pub fn kept(&mut self, kind: Kind, name: &str) -> u32 {
        self.own(kind, &format!("{name}{}", self.scope))
    }

    /// Refuses each number that the world gives itself and that an earlier export gave to something else.
    pub fn clashes(&self) -> impl Iterator<Item = Diagnostic> {
        self.bound.iter().filter_map(|(number, &span)| {
            // Another lone file may have the common event.
            let is_it = |(name, id): (&String, &u32)| {
                let name = name.strip_prefix(&entry(Kind::CommonEvent, ""))?;
                ((Kind::CommonEvent, *id) == *number).then(|| name.to_owned())
            };
            let name = self
                .used
                .get(number)
                .filter(|name| !name.is_empty())
                .cloned()
                .or_else(|| self.given.iter().find_map(is_it))?;
            let message = format!("an earlier export gave the number {} to `{name}`", number.1);
            Some(Diagnostic::new(Code::CannotExport, span, message).help("use a number that the project has free"))
        })
    }

    /// The table and the number of one of the story's values.
    pub fn of(&mut self, id: VariableId) -> (Table, u32) {
        let variable = &self.story[id];
        if let Some(number) = variable.number {
            kind_of(number.table).into_iter().for_each(|kind| _ = self.used.entry((kind, number.id)).or_default());
            return (number.table, number.id);
        }
        let name = variable
            .chapter
            .map_or(variable.name.clone(), |chapter| format!("{} ({})", variable.name, self.story[chapter].name));
        let mut gear = [Table::Weapon, Table::Armor].into_iter().zip(&self.project.goods[1..]);
        let gear =
            gear.find_map(|(table, rows)| Some((table, rows.iter().find(|(_, row)| key(&row.name) == key(&name))?.0)));
        match variable.kind {
            storyproof_story::Kind::Flag => (Table::Switch, self.named(Kind::Switch, &name)),
            storyproof_story::Kind::Item { price, .. } => gear.unwrap_or_else(|| {
                let id = self.named(Kind::Item, &name);
                if self.project.goods[0].get(id).is_none_or(|row| self.last_prices.get(&id) == Some(&row.price)) {
                    self.prices.insert(id, price.unwrap_or(0));
                }
                (Table::Item, id)
            }),
            _ => (Table::Variable, self.named(Kind::Variable, &name)),
        }
    }
}

fn entry(kind: Kind, name: &str) -> String {
    format!("{kind:?} {name}")
}

fn kind_of(table: Table) -> Option<Kind> {
    match table {
        Table::Switch => Some(Kind::Switch),
        Table::Variable => Some(Kind::Variable),
        Table::Item => Some(Kind::Item),
        _ => None,
    }
}

/// The last switch or variable that each command writes. VX Ace takes numbers beyond its lists.
pub fn written(command: &Command) -> Vec<(Kind, u32)> {
    match command.code {
        code::SWITCHES => vec![(Kind::Switch, command.id(1))],
        code::VARIABLES => vec![(Kind::Variable, command.id(1))],
        code::INPUT_NUMBER | code::SELECT_ITEM | code::LOCATION_INFO => vec![(Kind::Variable, command.id(0))],
        code::MOVE_ROUTE => (route::steps(command.get(1))
            .filter(|step| matches!(step.0, route::SWITCH_ON | route::SWITCH_OFF)))
        .filter_map(|step| Some((Kind::Switch, int(step.1.first()?).try_into().ok()?)))
        .collect(),
        _ => Vec::new(),
    }
}

fn mentioned(project: &Project) -> impl Iterator<Item = (Kind, u32)> {
    let pages = project.maps.values().flat_map(|map| &map.events).flat_map(|event| &event.pages);
    let tested = pages.flat_map(|page| page.conditions.needs()).filter_map(|need| match need {
        Need::Switch(id) => Some((Kind::Switch, id)),
        Need::Variable(id, _) => Some((Kind::Variable, id)),
        _ => None,
    });
    project
        .lists()
        .flat_map(|(_, list)| list)
        .flat_map(written)
        .chain(tested)
        .filter(|(_, id)| *id <= crate::apply::LARGEST_NUMBER)
}
