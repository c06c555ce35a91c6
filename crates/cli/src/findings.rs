//! How `check`, `verify` and `test` write what they find.

use clap::{Args, ValueEnum};
use storyproof_report::{Report, Verdict};

use crate::output;

#[derive(Args)]
pub struct Findings {
    /// How to write the findings
    #[arg(long, value_enum, default_value_t = Format::Human)]
    pub format: Format,
    /// Fail on warnings too
    #[arg(long, value_enum)]
    deny: Option<Denied>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Human,
    Json,
    Sarif,
    Junit,
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
enum Denied {
    Warnings,
}

impl Findings {
    pub fn denies_warnings(&self) -> bool {
        self.deny.is_some()
    }

    pub fn show(&self, mut report: Report) -> Verdict {
        report.denies_warnings = self.denies_warnings();
        output::print(&match self.format {
            Format::Human => report.human(),
            Format::Json => report.json(),
            Format::Sarif => report.sarif(),
            Format::Junit => report.junit(),
            Format::Github => report.github(),
        });
        let verdict = report.verdict();
        // The program is about to end, and freeing a large story takes longer than writing about it.
        std::mem::forget(report);
        verdict
    }
}
