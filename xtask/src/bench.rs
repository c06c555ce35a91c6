//! `cargo xtask bench`.

use std::{
    fs,
    process::{Command, Stdio},
    time::Instant,
};

use storyproof_event::Engine;
use storyproof_generate::{Adventure, Campaign};

use crate::{Failure, cargo, root};

/// Each size's name, its campaign's regions in hundredths of a full one's, and its project.
const SIZES: [(&str, usize, Adventure); 3] = [
    ("small", 5, Adventure { maps: 10, events: 5 }),
    ("full", 100, Adventure { maps: 200, events: 21 }),
    ("tenfold", 1000, Adventure { maps: 999, events: 45 }),
];

/// Run in this order in a size's folder. Those that start with `!` are peers, and those with `?` skip the largest size.
const COMMANDS: [&str; 18] = [
    "build world -o world.story",
    "check world",
    "fmt world --check",
    "graph world --format svg -o graph.svg",
    "graph world -o graph.dot",
    "?verify world --witnesses world/tests",
    "?report world -o report.html",
    "?test world --coverage lcov.info",
    "play world",
    "translate world --lang zh",
    "!msgmerge --quiet world/locales/zh.po world/locales/zh.po -o merged.po",
    "check world --format sarif",
    "new fresh",
    "check game",
    "?verify game",
    "import game -o fresh",
    "import game -o story",
    "export story -o game",
];

pub fn run(seed: u64, has_libraries: bool) -> Result<(), Failure> {
    crate::run(&mut cargo("build --quiet --release --target-dir target --package storyproof-cli"))?;
    let mut rows: Vec<_> =
        COMMANDS.iter().map(|command| format!("| `{}` |", command.trim_start_matches(['!', '?']))).collect();
    for (position, (name, share, adventure)) in SIZES.into_iter().enumerate() {
        let (folder, full) = (root().join("target/bench").join(name), Campaign::full(seed).varied());
        _ = fs::remove_dir_all(&folder);
        Campaign { regions: (full.regions * share / 100).max(2), ..full }.generate().write(&folder.join("world"))?;
        adventure.write(Engine::Mv, seed, &folder.join("game"))?;
        for (row, line) in rows.iter_mut().zip(COMMANDS) {
            let mut words = line.trim_start_matches(['!', '?']).split(' ');
            let program = if line.starts_with('!') {
                words.next().unwrap_or_default().into()
            } else {
                root().join("target/release/storyproof")
            };
            let mut command = Command::new(program);
            command.args(words).current_dir(&folder).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            let time = |_| {
                _ = fs::remove_dir_all(folder.join("fresh"));
                let started = Instant::now();
                command.status().ok().map(|status| (started.elapsed(), status.code()))
            };
            let is_skipped = line.starts_with('?') && position == SIZES.len() - 1;
            let runs = if is_skipped {
                0
            } else if line.ends_with("story") && line.starts_with("import") {
                1
            } else {
                3
            };
            *row += &match (0..runs).filter_map(time).min() {
                Some((time, Some(0))) => format!(" {:.3} |", time.as_secs_f64()),
                Some((time, code)) => format!(" {:.3} (exit {}) |", time.as_secs_f64(), code.unwrap_or(-1)),
                None => " |".into(),
            };
        }
    }
    rows.retain(|row| !row.contains("-o story`"));
    println!("| Seconds, best of three | small | full | tenfold |\n| --- | --- | --- | --- |\n{}", rows.join("\n"));
    if has_libraries { crate::run(&mut cargo("bench --package storyproof-benches --features peers")) } else { Ok(()) }
}
