//! `test`.

use std::path::{Path, PathBuf};

use clap::Args;
use storyproof_compile::{Compiled, World};
use storyproof_diagnostic::{Code, Diagnostic, Sources};
use storyproof_engine::State;
use storyproof_playthrough::{Coverage, Player, files_in};
use storyproof_report::{Report, Verdict, excerpt, harmless};

use crate::{
    files,
    findings::{Findings, Format},
    output,
};

#[derive(Args)]
pub struct Test {
    /// A world's folder, one .md file, or an RPG Maker project
    world: PathBuf,
    /// The playthroughs to run [default: WORLD/tests/*.play]
    #[arg(value_name = "FILE.play")]
    files: Vec<PathBuf>,
    /// Seeds the rolls that no `roll` step forces
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Say how many lines the playthroughs run, and write which as LCOV
    #[arg(long, value_name = "FILE")]
    coverage: Option<PathBuf>,
    #[command(flatten)]
    findings: Findings,
}

impl Test {
    pub fn run(self) -> Verdict {
        let (mut sources, mut world, mut findings) = match files::compile(&self.world) {
            Compiled { sources, world: Some(world), diagnostics } => (sources, world, diagnostics),
            broken => return self.findings.show(Report::check(broken)),
        };
        findings.retain(|_| self.findings.denies_warnings());
        let folder = sources.root.join("tests");
        let files = if self.files.is_empty() { files_in(&folder) } else { self.files.clone() };
        sources.name_by_path();
        if files.is_empty() {
            let mistake = Diagnostic::new(
                Code::BadPlaythrough,
                sources.mention(folder.display().to_string()),
                "there are no playthroughs to run",
            );
            findings.push(mistake.help("write one step a line, such as `talk Dahu`, in a `.play` file in this folder"));
        }

        let (mut coverage, mut passed, mut text) = (Coverage::default(), Vec::new(), String::new());
        let excerpts = |sources: &Sources, mistakes: &[Diagnostic]| {
            mistakes.iter().map(|mistake| excerpt(sources, mistake) + "\n").collect::<String>()
        };
        let mut shown = Report::of(sources.clone(), findings.clone(), None).findings;
        shown.retain(|finding| !finding.folded);
        text += &excerpts(&sources, &shown);
        for file in &files {
            let (mistakes, name) =
                (self.play(&mut world, &mut sources, file, &mut coverage), file.display().to_string());
            text += &format!(
                "{} {}\n{}",
                if mistakes.is_empty() { "ok    " } else { "FAILED" },
                harmless(&name),
                excerpts(&sources, &mistakes)
            );
            passed.extend(mistakes.is_empty().then_some(name));
            findings.extend(mistakes);
        }
        if let Some(path) = &self.coverage {
            let (lines, lcov) = (coverage.lines(&world.story, &sources), coverage.lcov(&world.story, &sources));
            let run = lines.values().filter(|&&count| count > 0).count();
            let unwritten =
                Vec::from_iter(files::write(&mut sources, path, lcov.as_bytes()).err().map(|mistake| *mistake));
            text += &format!(
                "{}{run} of {} lines were run ({}%)\n",
                excerpts(&sources, &unwritten),
                lines.len(),
                100 * run / lines.len().max(1)
            );
            findings.extend(unwritten);
        }
        text += &format!("{} passed, {} failed\n", passed.len(), files.len() - passed.len());
        let report =
            Report { passed, denies_warnings: self.findings.denies_warnings(), ..Report::of(sources, findings, None) };
        if self.findings.format != Format::Human {
            return self.findings.show(report);
        }
        output::print(&text);
        report.verdict()
    }

    /// Runs one playthrough, and gives what is wrong with it.
    fn play(&self, world: &mut World, sources: &mut Sources, path: &Path, coverage: &mut Coverage) -> Vec<Diagnostic> {
        let played = files::playthrough(world, sources, path).and_then(|(lines, start)| {
            let mut player = Player::new(&world.story, State::new(&world.story, self.seed), coverage);
            player.run(&lines, start).map_err(|stuck| vec![*stuck.diagnostic])
        });
        played.err().unwrap_or_default()
    }
}
