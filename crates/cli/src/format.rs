//! `fmt`.

use std::path::PathBuf;

use clap::Args;
use storyproof_compile::read_world;
use storyproof_diagnostic::{Sources, Span};
use storyproof_format::{Formatted, format};
use storyproof_report::{Report, Verdict, harmless};

use crate::{files, output};

#[derive(Args)]
pub struct Format {
    /// A world's folder, or one .md file
    world: PathBuf,
    /// Write nothing, and fail if some file would change
    #[arg(long)]
    check: bool,
}

impl Format {
    pub fn run(self) -> Verdict {
        let (sources, unreadable) = read_world(&self.world);
        let Formatted { files, errors } =
            if unreadable.is_empty() { format(&sources) } else { Formatted { files: Vec::new(), errors: unreadable } };
        let files: Vec<_> = files
            .into_iter()
            .map(|(file, text)| {
                (sources.root.join(&sources.file(Span { file, ..Span::default() }).name), text.into_bytes())
            })
            .collect();
        let verb = if self.check { "would format" } else { "formatted" };
        let text =
            files.iter().map(|(path, _)| format!("{verb} {}\n", harmless(&path.display().to_string()))).collect();
        let mut outside = Sources::default();
        let written = files::write_all(&mut outside, if self.check { &[] } else { &files });
        let verdict = output::outcome(&outside, written.map(|()| text));
        if !errors.is_empty() {
            let report = Report::of(sources, errors, None);
            output::print(&report.human());
            return report.verdict();
        }
        if self.check && !files.is_empty() { Verdict::Fail } else { verdict }
    }
}
