//! Finds and reads the files of a world.

use std::path::{Path, PathBuf};

use storyproof_diagnostic::{Code, Diagnostic, SourceFile, Sources};
use walkdir::WalkDir;

/// The manifest's file name.
pub const MANIFEST: &str = "world.ron";

/// Reads the world at `path`: a folder, its manifest, or a lone `.md` file. Sources come in world order.
pub fn read_world(path: &Path) -> (Sources, Vec<Diagnostic>) {
    let mut sources = Sources::at(path);
    let mut diagnostics = Vec::new();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let parent = path.parent().unwrap_or(path);
    let files = match path.metadata() {
        Ok(metadata) if metadata.is_dir() => list(&mut sources, &mut diagnostics),
        Ok(_) if name == MANIFEST => return read_world(if parent == Path::new("") { Path::new(".") } else { parent }),
        Ok(_) if is_markdown(path) => {
            sources.root = parent.into();
            vec![(name.into_owned(), path.into())]
        }
        Ok(_) => {
            let mistake = Diagnostic::new(Code::NoStory, sources.mention(""), "this file is not a world");
            return (sources, vec![mistake.help("give a world's folder, or one `.md` file")]);
        }
        Err(error) => {
            diagnostics.push(sources.unreadable("", &error));
            Vec::new()
        }
    };
    for (name, path) in files {
        diagnostics.extend(sources.read(&name, &path).err().map(|mistake| *mistake));
    }
    (sources, diagnostics)
}

/// Editors keep locks and copies under names like `.#story.md` and `~$story.md`.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['.', '~']))
}

/// Whether the file at this path from a world's folder is one of its scripts.
pub fn is_script(path: &Path) -> bool {
    is_markdown(path)
        && !path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"))
        && !path.ancestors().any(is_hidden)
}

/// Whether a file is named as Markdown is.
pub fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}

fn list(sources: &mut Sources, diagnostics: &mut Vec<Diagnostic>) -> Vec<(String, PathBuf)> {
    let root = sources.root.clone();
    let relative = |path: &Path| {
        let parts: Vec<_> =
            path.strip_prefix(&root).unwrap_or(path).iter().map(|part| part.to_string_lossy()).collect();
        parts.join("/")
    };
    let is_story = |path: &Path| is_script(relative(path).as_ref());
    let mut files = Vec::new();
    for entry in WalkDir::new(&root)
        .follow_links(true)
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()))
    {
        match entry {
            Ok(entry) if !entry.file_type().is_file() => {}
            Ok(entry) if entry.depth() == 1 && entry.file_name().eq_ignore_ascii_case(MANIFEST) => {
                files.push((MANIFEST.into(), entry.into_path()));
            }
            Ok(entry) if is_story(entry.path()) => files.push((relative(entry.path()), entry.into_path())),
            Ok(_) => {}
            // A link that leads in a circle or to nothing holds no story, unless it is named as one.
            Err(error) => {
                if let (Some(path), Some(error)) = (error.path(), error.io_error())
                    && !is_hidden(path)
                    && (is_story(path) || path.ends_with(MANIFEST) || !path.is_symlink())
                {
                    diagnostics.push(sources.unreadable(&relative(path), error));
                }
            }
        }
    }
    files.sort();
    files
}

/// Says why a file of notes has errors at all: its first one gets the advice to move it.
pub fn point_out_notes(sources: &Sources, diagnostics: &mut [Diagnostic]) {
    let has_scenes = |file: &SourceFile| file.name != MANIFEST && file.text.contains("scene");
    for mistakes in diagnostics.chunk_by_mut(|a, b| a.span.file == b.span.file) {
        let file = sources.file(mistakes[0].span);
        if let Some(first) = mistakes.iter_mut().find(|mistake| mistake.code.is_unusable())
            && file.name != MANIFEST
            && !has_scenes(file)
            && sources.files.iter().any(has_scenes)
        {
            let advice =
                "every `.md` file in the folder is story: if this one is not, move it out or begin its name with `.`";
            first.help = Some(first.help.as_ref().map_or(advice.into(), |help| format!("{help}. Also, {advice}")));
        }
    }
}
