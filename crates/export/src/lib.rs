#![doc = include_str!("../README.md")]

mod apply;
mod ledger;
mod numbers;
mod pages;
mod plan;
mod script;
mod style;
mod targets;
mod upkeep;

use std::{collections::BTreeMap, path::PathBuf};

use storyproof_compile::World;
use storyproof_diagnostic::{Diagnostic, Sources, Span};
use storyproof_event::Command;
use storyproof_project::{Need, Place, Project};

pub use crate::ledger::{IMPORT_RECORD, Ledger};
use crate::{numbers::Numbers, plan::Plan, script::Exporter, targets::Targets};

/// What exporting would do.
#[derive(Debug, Default)]
pub struct Export {
    /// If any is an error, there are no files.
    pub diagnostics: Vec<Diagnostic>,
    /// Each file that changes, with its new bytes, in the order in which to write them.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// The pages and common events that change.
    pub changed: Vec<Place>,
}

/// A list of commands, in their essential form.
#[derive(Clone, Debug)]
struct List {
    /// The heading that it is made from.
    span: Span,
    commands: Vec<Command>,
}

/// A page of an event whose pages are all the world's.
#[derive(Clone, Debug)]
struct NewPage {
    /// Tells it from the event's other pages, from one export to the next.
    name: String,
    /// The page whose looks it takes if none has had its name, from 0.
    like: usize,
    needs: Vec<Need>,
    trigger: u8,
    image: Option<String>,
    list: List,
}

/// With no `origin`, the world is being imported.
fn plan<'a>(
    world: &'a World,
    sources: &Sources,
    project: &'a Project,
    lock: &Ledger,
    origin: Option<&Ledger>,
) -> (Plan, Numbers<'a>, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let targets = Targets::find(world, sources, project, &mut diagnostics);
    let numbers = Numbers::new(world, sources, project, lock, origin.is_none_or(|origin| !origin.lists.is_empty()));
    let mut exporter = Exporter::new(world, project, &targets, origin, numbers, diagnostics);
    let plan = exporter.plan();
    let (numbers, mut diagnostics) = exporter.finish();
    diagnostics.extend(numbers.clashes());
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.dedup();
    (plan, numbers, diagnostics)
}

/// Works out what exporting `world` changes. Unless `force`d, it refuses to overwrite what was written in the editor.
pub fn export(world: &World, sources: &mut Sources, project: &Project, force: bool) -> Export {
    let ledgers = [ledger::lock_of(project), sources.root.join(IMPORT_RECORD)];
    let [lock, origin] = match (project.check_whole(), ledgers.map(|path| Ledger::read(&path))) {
        (Ok(()), [Ok(lock), Ok(origin)]) => [lock, origin],
        (Err(flaw), _) | (_, [Err(flaw), _] | [_, Err(flaw)]) => {
            return Export { diagnostics: vec![flaw.diagnostic(sources)], ..Export::default() };
        }
    };
    let (plan, numbers, diagnostics) = plan(world, sources, project, &lock, Some(&origin));
    let mut export = Export { diagnostics, ..Export::default() };
    // Files with no manifest are exported one at a time, so none of them is the whole story.
    export.diagnostics.extend(
        (!world.story.any_heading_starts).then(|| apply::abandoned(project, &plan, [&lock, &origin])).flatten(),
    );
    let has_error = |export: &Export| export.diagnostics.iter().any(|diagnostic| diagnostic.code.is_unusable());
    if !has_error(&export) {
        let applied = apply::apply(project, plan, &numbers, [&lock, &origin], force, &mut export);
        export.diagnostics.extend(applied.err().map(|flaw| flaw.diagnostic(sources)));
    }
    if has_error(&export) {
        (export.files, export.changed) = Default::default();
    }
    export
}

/// The list that each page and common event would get, in its essential form.
pub fn lists(world: &World, sources: &Sources, project: &Project) -> (BTreeMap<Place, Vec<Command>>, Vec<Diagnostic>) {
    let (plan, _, diagnostics) = plan(world, sources, project, &Ledger::default(), None);
    let pages = plan.events.into_iter().flat_map(|((map, event), pages)| {
        (1..).zip(pages).map(move |(page, new)| (Place::Page { map, event, page }, new.list))
    });
    (pages.chain(plan.lists).map(|(place, list)| (place, list.commands)).collect(), diagnostics)
}
