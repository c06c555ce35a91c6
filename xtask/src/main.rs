//! The project's chores: `cargo xtask --help`.

mod verify;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Simulates every path of each world in parallel, and fails if the default strategy disagrees
    Verify {
        /// [default: all of worlds/]
        worlds: Vec<PathBuf>,
    },
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the workspace")
}

fn main() -> ExitCode {
    match Task::parse() {
        Task::Verify { worlds } => verify::run(worlds),
    }
}
