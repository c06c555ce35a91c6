//! `export`.

use std::{path::PathBuf, time::Duration};

use clap::Args;
use storyproof_diagnostic::Sources;
use storyproof_project::Project;
use storyproof_report::{Verdict, counted, excerpt, harmless};

use crate::{files, output, translate::Language, watch::Edits};

/// How many of the pages that change are named.
const NAMED: usize = 20;

#[derive(Args)]
pub struct Export {
    /// A world's folder, or one .md file
    world: PathBuf,
    /// The RPG Maker project to write to; close it in the editor first
    #[arg(short, long, value_name = "PROJECT")]
    output: PathBuf,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Export again whenever the world is edited
    #[arg(long)]
    watch: bool,
    /// Overwrite pages that were written or changed in the editor
    #[arg(long, conflicts_with = "watch")]
    force: bool,
    #[command(flatten)]
    language: Language,
}

impl Export {
    pub fn run(self) -> Verdict {
        let edits = self.watch.then(|| Edits::of(&self.world));
        let verdict = self.export();
        match edits {
            None => verdict,
            Some(Err(error)) => {
                output::print(&format!("error: edits cannot be watched: {}\n", harmless(&error.to_string())));
                Verdict::Invalid
            }
            Some(Ok(mut edits)) => loop {
                std::thread::sleep(Duration::from_millis(40));
                if edits.take() {
                    self.export();
                }
            },
        }
    }

    fn export(&self) -> Verdict {
        let Some((mut sources, world)) = files::usable(self.language.compile(&self.world)) else {
            return Verdict::Invalid;
        };
        let mut outside = Sources::default();
        let project = match Project::read(&self.output) {
            Ok(project) => project,
            Err(flaw) => {
                let mistake = flaw.diagnostic(&mut outside);
                return output::outcome(&outside, Err(mistake.into()));
            }
        };
        let export = storyproof_export::export(&world, &mut sources, &project, self.force);
        export.diagnostics.iter().for_each(|diagnostic| output::print(&(excerpt(&sources, diagnostic) + "\n")));
        if export.diagnostics.iter().any(|diagnostic| diagnostic.code.is_unusable()) {
            output::print("nothing was written\n");
            return Verdict::Invalid;
        }
        let mut text = String::new();
        for &place in export.changed.iter().take(if self.dry_run { usize::MAX } else { NAMED }) {
            text += &format!("  {}\n", harmless(&project.describe(place)));
        }
        if !self.dry_run && export.changed.len() > NAMED {
            text += &format!("  and {} more\n", export.changed.len() - NAMED);
        }
        let (lists, files) = (counted(export.changed.len(), "page"), counted(export.files.len(), "file"));
        text += &match (export.files.is_empty(), self.dry_run) {
            (true, _) => "the project is up to date\n".into(),
            (_, true) => format!("would write {lists} in {files}\n"),
            _ => format!("wrote {lists} in {files}\n"),
        };
        let written = files::write_all(&mut outside, if self.dry_run { &[] } else { &export.files });
        output::outcome(&outside, written.map(|()| text))
    }
}
