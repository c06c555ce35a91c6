//! The tests that need a browser or an editor. Their scripts are in `xtask/desk`.

use std::{fs, path::PathBuf, process::Command};

use storyproof_generate::{Campaign, Fault};

use crate::{Failure, cargo, root, run};

/// Builds the program, and gives an empty folder to work in.
fn prepare(name: &str) -> Result<PathBuf, Failure> {
    run(&mut cargo("build --quiet --target-dir target --package storyproof-cli"))?;
    let folder = root().join("target/desk").join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

pub fn browser() -> Result<(), Failure> {
    let folder = prepare("browser")?;
    Campaign { fault: Some(Fault::KeyGivenAway), ..Campaign::full(1) }.generate().write(&folder.join("campaign"))?;
    run(Command::new("npm").args(["ci", "--prefix", "xtask/desk", "--no-audit", "--no-fund"]))?;
    run(Command::new("npm").args(["test", "--prefix", "xtask/desk"]))
}

pub fn editor() -> Result<(), Failure> {
    let folder = prepare("editor")?;
    run(Command::new("luacheck").args(["xtask/desk/editor.lua", "--globals", "vim", "--quiet"]))?;
    run(Command::new("nvim")
        .args(["--headless", "--clean", "-n", "-c", "luafile xtask/desk/editor.lua"])
        .env("WORLD", folder))
}
