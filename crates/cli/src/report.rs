//! `report`.

use std::path::PathBuf;

use clap::Args;
use storyproof_diagnostic::Sources;
use storyproof_report::{Verdict, harmless};

use crate::{files, output, verify::Search};

#[derive(Args)]
pub struct Report {
    /// A world's folder, one .md file, or an RPG Maker project
    world: PathBuf,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html", default_value = "report.html")]
    output: PathBuf,
    #[command(flatten)]
    search: Search,
}

impl Report {
    pub fn run(self) -> Verdict {
        let (report, mut outside) = (self.search.run(&self.world), Sources::default());
        if report.verdict() == Verdict::Invalid {
            output::print(&report.human());
            return Verdict::Invalid;
        }
        let written = files::write(&mut outside, &self.output, report.html().as_bytes());
        let text = format!("{}: wrote {}\n", report.verdict().name(), harmless(&self.output.display().to_string()));
        match output::outcome(&outside, written.map(|()| text)) {
            Verdict::Pass => report.verdict(),
            failed => failed,
        }
    }
}
