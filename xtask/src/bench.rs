//! `cargo xtask bench`.

use std::{
    fs::{self, File},
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use storyproof_event::{Engine, json};
use storyproof_generate::{Adventure, Campaign};

use crate::{Failure, cargo, root};

/// Each size's name, its campaign's regions in hundredths of a full one's, and its project.
const SIZES: [(&str, usize, Adventure); 3] = [
    ("small", 5, Adventure { maps: 10, events: 5 }),
    ("full", 100, Adventure { maps: 200, events: 21 }),
    ("tenfold", 1000, Adventure { maps: 999, events: 45 }),
];

/// Run in this order in a size's folder, each with what to delete before a run. A peer that is missing is left blank.
const COMMANDS: [(&str, &str); 18] = [
    ("storyproof new fresh", "fresh"),
    ("storyproof build world -o world.story", ""),
    ("storyproof check world", ""),
    ("storyproof fmt world --check", ""),
    ("storyproof lsp", ""),
    ("storyproof graph world -o graph.dot", ""),
    ("storyproof graph world --format svg -o graph.svg", ""),
    ("storyproof verify world --witnesses world/tests", ""),
    ("storyproof report world -o report.html", ""),
    ("storyproof test world --coverage lcov.info", ""),
    ("storyproof play world", ""),
    ("storyproof translate world --lang zh", ""),
    ("msgmerge --quiet world/locales/zh.po world/locales/zh.po -o merged.po", ""),
    ("storyproof check world --format sarif", ""),
    ("storyproof check game", ""),
    ("storyproof verify game", ""),
    ("storyproof import game -o story", "story"),
    ("storyproof export story -o game", ""),
];

/// The language server is timed for one of this many edits.
const EDITS: u32 = 20;
/// A command that takes longer than this is run once.
const SLOW_SECONDS: f64 = 3.0;

pub fn run(seed: u64, has_libraries: bool) -> Result<(), Failure> {
    crate::run(&mut cargo("build --quiet --release --target-dir target --package storyproof-cli"))?;
    let mut rows = COMMANDS.map(|(line, _)| format!("| `{}` |", line.trim_start_matches("storyproof ")));
    for (name, share, adventure) in SIZES {
        let (folder, full) = (root().join("target/bench").join(name), Campaign::full(seed).varied());
        _ = fs::remove_dir_all(&folder);
        Campaign { regions: (full.regions * share / 100).max(2), ..full }.generate().write(&folder.join("world"))?;
        adventure.write(Engine::Mv, seed, &folder.join("game"))?;
        fs::write(folder.join("edits"), edits(&folder.join("world/draft.md")))?;
        for (row, (line, leftover)) in rows.iter_mut().zip(COMMANDS) {
            let mut runs = Vec::new();
            while runs.len() < 3 && runs.iter().all(|&(seconds, _)| seconds < SLOW_SECONDS) {
                if !leftover.is_empty() {
                    _ = fs::remove_dir_all(folder.join(leftover));
                }
                let Some(run) = time(&folder, line) else { break };
                runs.push(run);
            }
            *row += &match runs.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((seconds, 0)) => format!(" {seconds:.3} |"),
                Some((seconds, code)) => format!(" {seconds:.3} (exit {code}) |"),
                None => " |".into(),
            };
        }
    }
    println!("| Seconds | small | full | tenfold |\n| --- | --- | --- | --- |\n{}", rows.join("\n"));
    if has_libraries { crate::run(&mut cargo("bench --package storyproof-benches --features peers")) } else { Ok(()) }
}

/// The seconds that a command takes, and its exit code.
fn time(folder: &Path, line: &str) -> Option<(f64, i32)> {
    let (program, arguments) = line.split_once(' ')?;
    let mut command =
        Command::new(if program == "storyproof" { root().join("target/release/storyproof") } else { program.into() });
    let (input, share) =
        if arguments == "lsp" { (File::open(folder.join("edits")).ok()?.into(), EDITS) } else { (Stdio::null(), 1) };
    command.args(arguments.split(' ')).current_dir(folder).stdin(input).stdout(Stdio::null()).stderr(Stdio::null());
    let started = Instant::now();
    let status = command.status().ok()?;
    Some(((started.elapsed() / share).as_secs_f64(), status.code().unwrap_or(-1)))
}

/// What an editor sends as a new file is typed into. It asks for the outline each time, so that no edit is skipped.
fn edits(file: &Path) -> String {
    let document = json!({"uri": format!("file://{}", file.display())});
    let mut messages = vec![
        json!({"id": 0, "method": "initialize", "params": {"capabilities": {}}}),
        json!({"method": "initialized", "params": {}}),
    ];
    for edit in 1..=EDITS {
        let change =
            json!({"textDocument": document, "contentChanges": [{"text": format!("# Draft\n### idea\nTake {edit}.")}]});
        messages.push(json!({"method": "textDocument/didChange", "params": change}));
        messages
            .push(json!({"id": edit, "method": "textDocument/documentSymbol", "params": {"textDocument": document}}));
    }
    messages.extend([json!({"id": EDITS + 1, "method": "shutdown"}), json!({"method": "exit"})]);
    messages
        .iter()
        .map(ToString::to_string)
        .map(|text| format!("Content-Length: {}\r\n\r\n{text}", text.len()))
        .collect()
}
