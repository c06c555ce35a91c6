//! `test`.

use std::path::{Path, PathBuf};

use clap::Args;
use storyproof_compile::World;
use storyproof_diagnostic::{Code, Diagnostic, Sources};
use storyproof_engine::State;
use storyproof_playthrough::Player;
use storyproof_report::{Verdict, excerpt, harmless};

use crate::{files, output};

#[derive(Args)]
pub struct Test {
    /// A world's folder, or one .md file
    world: PathBuf,
    /// The playthroughs to run [default: WORLD/tests/*.play]
    #[arg(value_name = "FILE.play")]
    files: Vec<PathBuf>,
    /// Seeds the rolls that no `roll` step forces
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Test {
    pub fn run(self) -> Verdict {
        let Some((mut sources, mut world)) = files::world(&self.world) else { return Verdict::Invalid };
        let folder = sources.root.join("tests");
        let files = if self.files.is_empty() { playthroughs_in(&folder) } else { self.files.clone() };
        sources.name_by_path();
        if files.is_empty() {
            let mistake = Diagnostic::new(
                Code::BadPlaythrough,
                sources.mention(folder.display().to_string()),
                "there are no playthroughs to run",
            );
            output::print(&excerpt(
                &sources,
                &mistake.help("write one step a line, such as `talk Dahu`, in a `.play` file in this folder"),
            ));
            return Verdict::Invalid;
        }

        let (mut failed, mut verdict) = (0, Verdict::Pass);
        for file in &files {
            let mistakes = self.play(&mut world, &mut sources, file);
            output::print(&format!(
                "{} {}\n",
                if mistakes.is_empty() { "ok    " } else { "FAILED" },
                harmless(&file.display().to_string())
            ));
            for mistake in &mistakes {
                output::print(&(excerpt(&sources, mistake) + "\n"));
                verdict = if mistake.code.is_unusable() || verdict == Verdict::Invalid {
                    Verdict::Invalid
                } else {
                    Verdict::Fail
                };
            }
            failed += usize::from(!mistakes.is_empty());
        }
        output::print(&format!("{} passed, {failed} failed\n", files.len() - failed));
        verdict
    }

    /// Runs one playthrough, and gives what is wrong with it.
    fn play(&self, world: &mut World, sources: &mut Sources, path: &Path) -> Vec<Diagnostic> {
        let played = files::playthrough(world, sources, path).and_then(|(lines, start)| {
            let mut player = Player::new(&world.story, State::new(&world.story, self.seed), ());
            player.run(&lines, start).map_err(|stuck| vec![*stuck.diagnostic])
        });
        played.err().unwrap_or_default()
    }
}

fn playthroughs_in(folder: &Path) -> Vec<PathBuf> {
    let is_playthrough = |path: &PathBuf| {
        let is_hidden = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
        !is_hidden && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("play"))
    };
    let mut files: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).filter(is_playthrough).collect();
    files.sort();
    files
}
