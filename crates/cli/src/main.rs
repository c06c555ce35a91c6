//! The `storyproof` program: arguments, files and the terminal, and nothing else.

mod build;
mod export;
mod files;
mod import;
mod output;
mod play;
mod test;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Checks, proves, tests and plays RPG stories written in Markdown.
#[derive(Parser)]
#[command(
    name = "storyproof",
    version,
    after_help = "Exit codes: 0 pass, 1 an error in the story, 2 unusable input, 3 inconclusive."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Finds mistakes in a world, with no search
    Check(verify::Check),
    /// Proves that every ending can be reached, nobody gets stuck and nothing loops for ever
    Verify(verify::Verify),
    /// Runs playthroughs
    Test(test::Test),
    /// Plays a world in the terminal
    Play(play::Play),
    /// Compiles a world to one file that a game loads
    Build(build::Build),
    /// Turns an RPG Maker project into a world
    Import(import::Import),
    /// Writes a world into an RPG Maker project as events
    Export(export::Export),
}

fn main() -> ExitCode {
    let verdict = match Arguments::parse().command {
        Command::Check(check) => check.run(),
        Command::Verify(verify) => verify.run(),
        Command::Test(test) => test.run(),
        Command::Play(play) => play.run(),
        Command::Build(build) => build.run(),
        Command::Import(import) => import.run(),
        Command::Export(export) => export.run(),
    };
    verdict.exit_code().into()
}
