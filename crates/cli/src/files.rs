//! Reads and writes the files that several commands take, with what is wrong as diagnostics.

use std::path::{Path, PathBuf};

use storyproof_compile::{Compiled, MANIFEST, World, compile_path, is_markdown};
use storyproof_diagnostic::{Code, Diagnostic, Sources, Span};
use storyproof_engine::State;
use storyproof_playthrough::Line;
use storyproof_report::Report;
use storyproof_save::{Save, SaveError, write_all_atomically, write_atomically};
use storyproof_story::Story;
use storyproof_syntax::Fragment;

use crate::output;

/// A world, or the model of an RPG Maker project.
pub fn compile(path: &Path) -> Compiled {
    if storyproof_rpgmaker::is_project(path) { storyproof_rpgmaker::model(path) } else { compile_path(path) }
}

/// A world that compiles. If it does not, its mistakes are printed.
pub fn usable(compiled: Compiled) -> Option<(Sources, World)> {
    match compiled {
        Compiled { sources, world: Some(world), .. } => Some((sources, world)),
        broken => {
            output::print(&Report::check(broken).human());
            None
        }
    }
}

/// A playthrough's lines, and where it starts.
pub fn playthrough(
    world: &mut World,
    sources: &mut Sources,
    path: &Path,
) -> Result<(Vec<Line>, Span), Vec<Diagnostic>> {
    let file = sources.read(&path.display().to_string(), path).map_err(|mistake| vec![*mistake])?;
    steps(world, sources, file)
}

/// The playthrough in a file of `sources`.
pub fn steps(world: &mut World, sources: &Sources, file: u32) -> Result<(Vec<Line>, Span), Vec<Diagnostic>> {
    let mut mistakes = Vec::new();
    let lines =
        storyproof_playthrough::parse(world, Fragment::file(file, &sources.files[file as usize].text), &mut mistakes);
    if mistakes.is_empty() { Ok((lines, Span { file, start: 0, end: 0 })) } else { Err(mistakes) }
}

/// A saved game. What could not be carried over becomes warnings.
pub fn save(story: &Story, sources: &mut Sources, path: &Path, diagnostics: &mut Vec<Diagnostic>) -> Option<State> {
    let file = sources.read(&path.display().to_string(), path).map_err(|mistake| diagnostics.push(*mistake)).ok()?;
    let source = &sources.files[file as usize];
    let at_line =
        |line: usize| source.line_starts().get(line - 1).or(source.line_starts().last()).map_or(0, |&start| start);
    let place = |line| Span { file, start: at_line(line), end: at_line(line) };
    match Save::from_text(&source.text).and_then(|save| save.restore(story)) {
        Ok(restored) => {
            diagnostics.extend(
                restored.lost.iter().map(|lost| Diagnostic::new(Code::NotCarriedOver, place(1), lost.to_string())),
            );
            Some(restored.state)
        }
        Err(error) => {
            let line = if let SaveError::Damaged { line, .. } = error { line } else { 1 };
            diagnostics.push(Diagnostic::new(Code::BadSave, place(line), error.to_string()));
            None
        }
    }
}

/// Replaces a file whole, unless it could be a part of a story.
pub fn write(sources: &mut Sources, path: &Path, bytes: &[u8]) -> Result<(), Box<Diagnostic>> {
    match is_markdown(path) || path.ends_with(MANIFEST) {
        true => Err(unwritable(sources, path, "that is the name of a story's own file")),
        false => write_atomically(path, bytes).map_err(|error| unwritable(sources, path, error)),
    }
}

/// Replaces several files, each whole or not at all.
pub fn write_all(sources: &mut Sources, files: &[(PathBuf, Vec<u8>)]) -> Result<(), Box<Diagnostic>> {
    write_all_atomically(files.iter().map(|(path, bytes)| (path.as_path(), bytes.as_slice())))
        .map_err(|(path, error)| unwritable(sources, path, error))
}

/// Fills a folder that is new or holds only hidden files.
pub fn create_folder(sources: &mut Sources, folder: &Path, files: &[(String, String)]) -> Result<(), Box<Diagnostic>> {
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    let is_hidden = |name: &str| name.starts_with('.') && !files.iter().any(|(file, _)| folder.join(file).exists());
    if entries.any(|entry| !is_hidden(&entry.file_name().to_string_lossy())) {
        return Err(unwritable(sources, folder, "it has files in it already")
            .help("give a new or empty folder")
            .into());
    }
    let files: Vec<_> = files.iter().map(|(name, text)| (folder.join(name), text.clone().into())).collect();
    write_with_folders(sources, &files)
}

/// Writes several files, and makes the folders that they need.
pub fn write_with_folders(sources: &mut Sources, files: &[(PathBuf, Vec<u8>)]) -> Result<(), Box<Diagnostic>> {
    for parent in files.iter().filter_map(|(path, _)| path.parent()) {
        std::fs::create_dir_all(parent).map_err(|error| unwritable(sources, parent, error))?;
    }
    write_all(sources, files)
}

fn unwritable(sources: &mut Sources, path: &Path, reason: impl std::fmt::Display) -> Box<Diagnostic> {
    let name = path.display().to_string();
    Diagnostic::new(Code::Unwritable, sources.mention(&name), format!("`{name}` cannot be written: {reason}")).into()
}
