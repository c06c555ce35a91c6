//! The `storyproof` program: arguments, files and the terminal, and nothing else.

mod output;
mod test;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Checks, proves and tests RPG stories written in Markdown.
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
}

fn main() -> ExitCode {
    let verdict = match Arguments::parse().command {
        Command::Check(check) => check.run(),
        Command::Verify(verify) => verify.run(),
        Command::Test(test) => test.run(),
    };
    verdict.exit_code().into()
}
