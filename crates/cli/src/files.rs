//! Reads and writes the files that several commands take, with what is wrong as diagnostics.

use std::path::Path;

use storyproof_compile::{Compiled, MANIFEST, World, compile_path};
use storyproof_diagnostic::{Code, Diagnostic, Sources, Span};
use storyproof_engine::State;
use storyproof_playthrough::Line;
use storyproof_report::Report;
use storyproof_save::{Save, SaveError, write_atomically};
use storyproof_story::Story;
use storyproof_syntax::Fragment;

use crate::output;

/// A world that compiles. If it does not, its mistakes are printed.
pub fn world(path: &Path) -> Option<(Sources, World)> {
    match compile_path(path) {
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
    let is_story =
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) || path.ends_with(MANIFEST);
    let written = if is_story {
        Err("that is the name of a story's own file".into())
    } else {
        write_atomically(path, bytes).map_err(|error| error.to_string())
    };
    written.map_err(|reason| {
        let name = path.display().to_string();
        Diagnostic::new(Code::Unwritable, sources.mention(&name), format!("`{name}` cannot be written: {reason}"))
            .into()
    })
}
