//! `check` and `verify`.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{Args, ValueEnum};
use indicatif::{HumanBytes, HumanCount, ProgressBar};
use storyproof_compile::Compiled;
use storyproof_report::{Report, Verdict};
use storyproof_rpgmaker::{Audit, is_project};
use storyproof_verify::{Options, Progress};

use crate::{files, findings::Findings, translate};

#[derive(Args)]
pub struct Check {
    /// A world's folder, one .md file, or an RPG Maker project
    world: PathBuf,
    #[command(flatten)]
    findings: Findings,
}

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    check: Check,
    #[command(flatten)]
    search: Search,
    /// Write each witness into this folder as a playthrough
    #[arg(long, value_name = "DIR", conflicts_with = "from")]
    witnesses: Option<PathBuf>,
}

#[derive(Args)]
pub struct Search {
    /// How to decide
    #[arg(long, value_enum, default_value_t = Strategy::Auto)]
    strategy: Strategy,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Give up after this long, with the verdict "inconclusive"
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "100")]
    timeout: Duration,
    /// Give up before holding more than this, such as 500M or 4G
    #[arg(long, value_name = "SIZE", value_parser = bytes, default_value = "2G")]
    max_memory: u64,
    /// Say whether the player of this save can still finish
    #[arg(long, value_name = "SAVE")]
    from: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Strategy {
    /// Whatever decides fastest
    Auto,
    /// Enumerate every state
    Explicit,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("give a number of seconds, such as 60")
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    // Memory is counted in powers of two, however its unit is spelled.
    let number = text.trim_end_matches(['B', 'b']).trim_end_matches(['i', 'I']);
    let binary = if number.ends_with(char::is_alphabetic) { format!("{number}iB") } else { number.into() };
    binary.parse().map(|size: bytesize::ByteSize| size.as_u64()).map_err(|_| "give a size, such as 500M or 4G")
}

fn of_project(Audit { sources, findings, verification }: Audit) -> Report {
    Report::of(sources, findings, verification)
}

/// A world, with what is wrong with its translations.
fn compile(path: &Path) -> Compiled {
    let mut compiled = files::compile(path);
    translate::check(path, &mut compiled);
    compiled
}

impl Check {
    pub fn run(self) -> Verdict {
        self.findings.show(match is_project(&self.world) {
            true => of_project(storyproof_rpgmaker::check(&self.world)),
            false => Report::check(compile(&self.world)),
        })
    }
}

impl Verify {
    pub fn run(self) -> Verdict {
        let mut report = self.search.run(&self.check.world);
        if let Some(folder) = &self.witnesses {
            // A whole path stands for itself among names that are relative to the world.
            let folder = std::path::absolute(folder).unwrap_or(folder.clone());
            let files: Vec<_> =
                report.playthroughs().into_iter().map(|(name, text)| (folder.join(name), text.into())).collect();
            report
                .findings
                .extend(files::write_with_folders(&mut report.sources, &files).err().map(|mistake| *mistake));
        }
        self.check.findings.show(report)
    }
}

impl Search {
    pub fn run(&self, path: &Path) -> Report {
        // It draws on standard error, and only if that is a terminal.
        let spinner = ProgressBar::new_spinner();
        let progress = |Progress { states, waiting, bytes }| {
            spinner.set_message(format!(
                "{} states, {} to go, {}",
                HumanCount(states),
                HumanCount(waiting),
                HumanBytes(bytes)
            ));
        };
        let options = Options {
            from: None,
            strategy: match self.strategy {
                Strategy::Auto => storyproof_verify::Strategy::Auto,
                Strategy::Explicit => storyproof_verify::Strategy::Explicit,
            },
            threads: self.threads.map_or(0, usize::from),
            timeout: self.timeout,
            max_memory: self.max_memory,
            progress: &progress,
        };
        let report = match is_project(path) && self.from.is_none() {
            true => of_project(storyproof_rpgmaker::verify(path, &options)),
            false => self.of_world(path, options),
        };
        spinner.finish_and_clear();
        report
    }

    fn of_world(&self, path: &Path, options: Options<'_>) -> Report {
        let mut compiled = compile(path);
        let saved = self.from.as_ref().zip(compiled.world.as_ref()).and_then(|(path, world)| {
            // A whole path stands for itself among names that are relative to the world.
            let path = &std::path::absolute(path).unwrap_or(path.clone());
            compiled.diagnostics.clear();
            files::save(&world.story, &mut compiled.sources, path, &mut compiled.diagnostics)
        });
        compiled.world = compiled.world.filter(|_| saved.is_some() == self.from.is_some());
        Report::verify(compiled, &Options { from: saved.as_ref(), ..options })
    }
}
