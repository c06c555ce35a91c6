//! The C header, and the examples of a story inside a game.

use std::{
    fs,
    process::{Command, Stdio},
};

use crate::{Failure, cargo, root, run};

const HEADER: &str = "crates/ffi/include/storyproof.h";

fn header() -> Result<Vec<u8>, Failure> {
    let output = cargo("run --quiet --package xtask --bin header --features header")
        .current_dir(root())
        .stderr(Stdio::inherit())
        .output()?;
    if output.status.success() { Ok(output.stdout) } else { Err("the header cannot be generated".into()) }
}

pub fn write_header() -> Result<(), Failure> {
    Ok(fs::write(root().join(HEADER), header()?)?)
}

pub fn c_example() -> Result<(), Failure> {
    if fs::read(root().join(HEADER))? != header()? {
        return Err(format!("{HEADER} is stale; run `cargo xtask header`").into());
    }
    run(&mut cargo("build --quiet --target-dir target --package storyproof-ffi"))?;
    run(&mut cargo("run --quiet --package storyproof-cli -- build worlds/salt-bell -o target/salt-bell.story"))?;
    let flags = "-std=c11 -Wall -Wextra -Wpedantic -Werror -Icrates/ffi/include -o target/salt_bell crates/ffi/examples/salt_bell.c";
    run(Command::new("cc").args(flags.split(' ')).args(["target/debug/libstoryproof.a", "-lpthread", "-ldl", "-lm"]))?;
    run(Command::new(root().join("target/salt_bell")).arg("target/salt-bell.story"))
}

pub fn bevy_example() -> Result<(), Failure> {
    const PLACE: &str = "--manifest-path crates/bevy-example/Cargo.toml";
    run(&mut cargo(&format!("fmt --check {PLACE}")))?;
    run(&mut cargo(&format!("clippy --quiet --locked {PLACE} --target-dir target/bevy -- -D warnings")))?;
    run(&mut cargo(&format!("run --quiet --locked {PLACE} --target-dir target/bevy")))
}
