//! `cargo xtask campaigns`.

use std::{path::PathBuf, time::Instant};

use clap::Args;
use storyproof_diagnostic::Severity;
use storyproof_generate::{Campaign, Fault};
use storyproof_report::Report;
use storyproof_verify::Options;

use crate::Failure;

#[derive(Args)]
pub struct Campaigns {
    /// How many; they take turns at being sound and at each fault
    #[arg(long, default_value_t = 12)]
    count: u64,
    /// The first one's seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many times the size of a full campaign, which has about 3,000 bodies
    #[arg(long, default_value_t = 1)]
    scale: usize,
    /// Join their scenes by doors, which makes twenty times the rooms
    #[arg(long)]
    doors: bool,
    /// Write them into this folder, and verify nothing
    #[arg(long, value_name = "FOLDER")]
    write: Option<PathBuf>,
}

impl Campaigns {
    pub fn run(self) -> Result<(), Failure> {
        let mut wrong = 0;
        for seed in self.seed..self.seed + self.count {
            let fault = Fault::ALL.get(seed as usize % (Fault::ALL.len() + 1)).copied();
            let full = Campaign::full(seed).varied();
            let campaign = Campaign { regions: full.regions * self.scale, doors: self.doors, fault, ..full };
            let files = campaign.generate();
            if let Some(folder) = &self.write {
                files.write(&folder.join(seed.to_string()))?;
                continue;
            }
            let started = Instant::now();
            let report = Report::verify(files.compile(), &Options::default());
            let found: Vec<_> = report
                .findings
                .iter()
                .filter(|finding| finding.severity == Severity::Error)
                .map(|finding| finding.code.name())
                .collect();
            let expected = match fault {
                None => &[][..],
                Some(Fault::RareLoop) => &["effect-loop", "softlock"],
                Some(Fault::ImpossibleEnding) => &["ending-unreachable"],
                Some(_) => &["softlock"],
            };
            // A player who is about to meet the herald may or may not have another way on.
            let is_right = expected.first().is_none_or(|code| found.contains(code))
                && found.iter().all(|code| expected.contains(code));
            let open = report.verification.map_or(0, |verification| verification.undecided.len());
            wrong += usize::from(!is_right || open > 0);
            let Campaign { economy, spelling, chapter_length, relocking, .. } = campaign;
            let shape = format!(
                "{economy:?}, {spelling:?}, chapters {}, relocking {relocking}, {fault:?}",
                chapter_length.is_some()
            );
            println!(
                "seed {seed} ({shape}): {:.2} s, {found:?}, {open} undecided{}",
                started.elapsed().as_secs_f64(),
                if is_right { "" } else { ", WRONG" }
            );
        }
        if wrong == 0 { Ok(()) } else { Err(format!("{wrong} campaigns got a wrong verdict or none").into()) }
    }
}
