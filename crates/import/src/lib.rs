#![doc = include_str!("../README.md")]

mod manifest;
mod names;
mod script;
mod text;
mod world;

use std::collections::BTreeSet;

use storyproof_compile::compile_texts;
use storyproof_diagnostic::Span;
use storyproof_event::form;
use storyproof_export::{IMPORT_RECORD, Ledger};
use storyproof_project::{Flaw, Place, Project};

use crate::{names::Names, world::Draft};

/// A project as a world.
#[derive(Clone, Debug)]
pub struct Import {
    /// Each file's path in the world's folder, and its text.
    pub files: Vec<(String, String)>,
    /// How many commands there are, apart from scripts and plugin calls, and not counting a command's further rows.
    pub commands: usize,
    /// How many of those have no spelling of their own.
    pub raw: usize,
}

/// Imports a project. Exporting the result gives every list back as it is.
pub fn import(project: &Project) -> Result<Import, Flaw> {
    project.check_whole()?;
    let (names, mut kept_raw) = (Names::of(project), BTreeSet::new());
    loop {
        let Draft { mut files, lists, commands, raw } = world::write(project, &names, &kept_raw);
        let compiled = compile_texts(files.iter().map(|(name, text)| (name.as_str(), text.as_str())));
        let exported = compiled.world.as_ref().map(|world| storyproof_export::lists(world, &compiled.sources, project));
        let (exported, refusals) = exported.unwrap_or_default();
        let mistakes = compiled.diagnostics.iter().chain(&refusals).filter(|mistake| mistake.code.is_unusable());
        let mistakes: Vec<_> = mistakes.filter(|_| !lists.is_empty()).collect();
        let list_at =
            |span: Span| lists.iter().find(|(_, at)| at.file == span.file && (at.start..at.end).contains(&span.start));
        let differs = |place: &Place| {
            let [stored, written] = [project.list(*place), exported.get(place).map(Vec::as_slice)];
            stored.map(|list| form::essential(project.engine, list))
                != written.map(|list| form::essential(project.engine, list))
        };
        let failed: BTreeSet<Place> = match mistakes.is_empty() {
            true => lists.iter().map(|(place, _)| *place).filter(differs).collect(),
            false => mistakes.iter().filter_map(|mistake| list_at(mistake.span)).map(|(place, _)| *place).collect(),
        };
        if failed.is_empty() && mistakes.is_empty() {
            files.push((IMPORT_RECORD.into(), Ledger::of_import(project, &exported).to_text()));
            return Ok(Import { files, commands, raw });
        } else if failed.is_subset(&kept_raw) {
            let place = failed.first().map_or("the project".into(), |&place| project.describe(place));
            let reason = mistakes.first().map_or("it would not come back the same", |mistake| &mistake.message);
            return Err(Flaw {
                path: project.folder.path(&failed.first().map_or("System".into(), |place| place.file())),
                message: format!("{place} cannot be imported: {reason}"),
                help: "open it in the editor and save the project again",
            });
        }
        kept_raw.extend(failed);
    }
}
