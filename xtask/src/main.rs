//! The project's chores: `cargo xtask --help`.

mod agree;
mod bench;
mod campaigns;
mod desk;
mod disagreement;
mod embedding;
mod fuzz;
mod verify;

use std::{
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use clap::Parser;

/// The project's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Simulates every path of each world in parallel, and fails if the default strategy disagrees
    Verify {
        /// [default: all of worlds/]
        worlds: Vec<PathBuf>,
    },
    /// Holds the proofs against plain enumeration on random worlds, with and without guided play
    Agree {
        /// How many worlds
        #[arg(long, default_value_t = 10_000)]
        worlds: u64,
        /// The first world's seed
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    /// Verifies generated campaigns, sound and with each planted fault, and checks the verdicts
    Campaigns(campaigns::Campaigns),
    /// Compiles and runs the C example, and checks that the header is current
    C,
    /// Lints and runs the Bevy example
    Bevy,
    /// Writes the C header anew
    Header,
    /// Checks the report's script, and uses the report in headless Chromium
    Browser,
    /// Drives the language server from headless Neovim
    Editor,
    /// Times every command, beside the peers that are installed
    Bench {
        /// Seeds the inputs
        #[arg(long, default_value_t = 9005)]
        seed: u64,
        /// Run the benchmarks of the libraries too, with their peers
        #[arg(long)]
        libraries: bool,
    },
    /// Runs the fuzz targets, on stable Rust
    Fuzz {
        /// How long each target runs
        #[arg(long, default_value_t = 60)]
        seconds: u32,
        /// [default: all of them]
        targets: Vec<String>,
    },
}

/// Why a chore failed.
type Failure = Box<dyn std::error::Error>;

/// Runs a program in the workspace's root.
fn run(command: &mut Command) -> Result<(), Failure> {
    let status = command.current_dir(root()).status().map_err(|error| format!("{command:?} cannot be run: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments.split(' '));
    command
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the workspace")
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Verify { worlds } => return verify::run(worlds),
        Task::Agree { worlds, seed } => agree::run(seed..seed + worlds),
        Task::Campaigns(campaigns) => campaigns.run(),
        Task::C => embedding::c_example(),
        Task::Bevy => embedding::bevy_example(),
        Task::Header => embedding::write_header(),
        Task::Browser => desk::browser(),
        Task::Editor => desk::editor(),
        Task::Bench { seed, libraries } => bench::run(seed, libraries),
        Task::Fuzz { seconds, targets } => fuzz::run(seconds, targets),
    };
    outcome.map_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
