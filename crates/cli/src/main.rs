//! The `storyproof` program: arguments, files and the terminal, and nothing else.

mod build;
mod export;
mod files;
mod findings;
mod format;
mod graph;
mod import;
mod new;
mod output;
mod play;
mod report;
mod test;
mod translate;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use storyproof_report::Verdict;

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
    /// Makes a small world to start from
    New(new::New),
    /// Finds mistakes in a world, with no search
    Check(verify::Check),
    /// Proves that every ending can be reached, nobody gets stuck and nothing loops for ever
    Verify(verify::Verify),
    /// Runs playthroughs
    Test(test::Test),
    /// Plays a world in the terminal
    Play(play::Play),
    /// Verifies a world, and writes the result as a page to look at
    Report(report::Report),
    /// Draws what waits for what
    Graph(graph::Graph),
    /// Writes or updates a PO file for translators
    Translate(translate::Translate),
    /// Formats a world's Markdown
    Fmt(format::Format),
    /// Serves an editor, as a language server
    Lsp {
        /// Some editors pass this; it is the only way there is
        #[arg(long, hide = true)]
        stdio: bool,
    },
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
        Command::New(new) => new.run(),
        Command::Report(report) => report.run(),
        Command::Graph(graph) => graph.run(),
        Command::Translate(translate) => translate.run(),
        Command::Fmt(format) => format.run(),
        Command::Lsp { .. } => storyproof_lsp::serve()
            .map_err(|error| eprintln!("error: {error}"))
            .map_or(Verdict::Invalid, |()| Verdict::Pass),
        Command::Build(build) => build.run(),
        Command::Import(import) => import.run(),
        Command::Export(export) => export.run(),
    };
    verdict.exit_code().into()
}
