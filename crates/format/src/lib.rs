#![doc = include_str!("../README.md")]

mod layout;
mod spelling;

use storyproof_compile::{Analysis, MANIFEST, analyse};
use storyproof_diagnostic::{Code, Diagnostic, Sources, Span};
use storyproof_story::Story;
use storyproof_syntax::Fragment;

/// What formatting a world comes to.
#[derive(Clone, Debug, Default)]
pub struct Formatted {
    /// The number and the new text of each file that changes.
    pub files: Vec<(u32, String)>,
    /// Why some files are left alone.
    pub errors: Vec<Diagnostic>,
}

/// Formats each Markdown file that has no error.
pub fn format(sources: &Sources) -> Formatted {
    let scripts = (0..).zip(&sources.files).filter(|(_, file)| file.name != MANIFEST);
    let tidied = scripts.filter_map(|(number, file)| {
        Some((number, layout::tidy(Fragment::file(number, &file.text)).filter(|text| *text != file.text)?))
    });
    let ((mut errors, before), (mut files, after)) = std::thread::scope(|scope| {
        let before = scope.spawn(|| meaning(sources, &[]));
        let files: Vec<_> = tidied.collect();
        let after = (!files.is_empty()).then(|| meaning(sources, &files).1);
        (before.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), (files, after))
    });
    let is_sound = errors.is_empty() && after.is_none_or(|after| after == before);
    files.retain(|(file, _)| {
        !errors.iter().any(|error| error.span.file == *file || sources.file(error.span).name == MANIFEST)
    });
    if !is_sound && meaning(sources, &files).1 != before {
        for (file, _) in files.extract_if(.., |file| meaning(sources, std::slice::from_ref(file)).1 != before) {
            let error = Diagnostic::new(
                Code::Unformatted,
                Span { file, ..Span::default() },
                "formatting would change what this file means, so it is left alone",
            );
            errors.push(error.help("put names that have full-width punctuation or digits in double quotes"));
        }
    }
    Formatted { files, errors }
}

/// The errors of a world with some files replaced, and its story with no trace of where things are written.
fn meaning(sources: &Sources, replaced: &[(u32, String)]) -> (Vec<Diagnostic>, Story) {
    let mut sources = sources.clone();
    replaced.iter().for_each(|(file, text)| sources.replace(*file, text.clone()));
    let Analysis { mut diagnostics, world, .. } = analyse(sources);
    diagnostics.retain(|diagnostic| diagnostic.code.is_unusable());
    (diagnostics, world.story.without_spans())
}
