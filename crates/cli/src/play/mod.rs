//! `play`: a game in the terminal, or a transcript where there is none.

mod game;
mod plain;
mod qte;
mod screen;
mod terminal;
mod view;

use std::{
    io::{IsTerminal, stdin, stdout},
    path::PathBuf,
};

use clap::Args;
use storyproof_report::Verdict;

use self::game::Game;
use crate::{files, output, translate::Language};

#[derive(Args)]
pub struct Play {
    /// A world's folder, or one .md file
    world: PathBuf,
    /// Start from this save
    #[arg(long, value_name = "SAVE")]
    load: Option<PathBuf>,
    /// Take these steps first
    #[arg(long, value_name = "FILE.play")]
    replay: Option<PathBuf>,
    /// Save here on leaving
    #[arg(long, value_name = "SAVE")]
    save: Option<PathBuf>,
    /// Write the steps taken here on leaving, as a playthrough
    #[arg(long, value_name = "FILE.play")]
    record: Option<PathBuf>,
    /// Seeds the dice of a new game
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Eases quick-time events: at 200, time limits are doubled and counts are halved
    #[arg(long, value_name = "PERCENT", default_value_t = 100, value_parser = clap::value_parser!(u32).range(10..=10_000))]
    ease: u32,
    #[command(flatten)]
    language: Language,
}

impl Play {
    pub fn run(self) -> Verdict {
        let Some((sources, world)) = files::usable(self.language.compile(&self.world)) else { return Verdict::Invalid };
        let mut game = Game::new(sources, world, self.seed);
        let is_interactive = stdin().is_terminal() && stdout().is_terminal();
        self.load.iter().for_each(|save| game.load(save));
        match &self.replay {
            _ if game.verdict != Verdict::Pass => {}
            Some(playthrough) => game.replay(playthrough),
            // A piped playthrough may begin by forcing a roll.
            None if !is_interactive => {}
            None => game.run_on(),
        }
        if game.verdict != Verdict::Pass {
            output::print(&plain::transcript(&game.log));
            return game.verdict;
        }

        if !is_interactive {
            plain::run(&mut game);
        } else if let Err(error) = screen::run(&mut game, &self) {
            output::print(&format!("error: the terminal cannot be used: {error}\n"));
            game.verdict = Verdict::Invalid;
        }
        game.log.clear();
        self.save.iter().for_each(|path| game.save(path));
        self.record.iter().for_each(|path| game.record(path));
        output::print(&plain::transcript(&game.log));
        game.verdict
    }
}
