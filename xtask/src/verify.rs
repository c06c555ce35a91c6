//! `cargo xtask verify`.

use std::{io::Write, path::PathBuf, process::ExitCode};

use storyproof_compile::compile_path;
use storyproof_report::{Report, Verdict, harmless};
use storyproof_verify::{Options, Strategy};

use crate::disagreement::disagreement;

pub fn run(mut worlds: Vec<PathBuf>) -> ExitCode {
    if worlds.is_empty() {
        let here = std::env::current_dir().unwrap_or_default();
        let entries = crate::root().join("worlds").read_dir().expect("the workspace has worlds").flatten();
        let folders = entries.map(|entry| entry.path()).filter(|path| path.is_dir());
        worlds.extend(folders.map(|path| path.strip_prefix(&here).unwrap_or(&path).to_owned()));
        worlds.sort();
    }
    let mut verdicts = Vec::new();
    for world in worlds {
        let compiled = compile_path(&world);
        let [explicit, auto] = [Strategy::Explicit, Strategy::Auto]
            .map(|strategy| Report::verify(compiled.clone(), &Options { strategy, ..Options::default() }));
        let mut text = format!("== {}\n{}", harmless(&world.display().to_string()), explicit.human());
        verdicts.push(explicit.verdict());
        if let Some(difference) = disagreement(&explicit, &auto) {
            text += &format!("error: `auto` and `explicit` disagree on {}\n", harmless(&difference));
            verdicts.push(Verdict::Fail);
        }
        _ = writeln!(anstream::stdout(), "{text}");
    }
    let worst =
        [Verdict::Invalid, Verdict::Fail, Verdict::Inconclusive].into_iter().find(|verdict| verdicts.contains(verdict));
    worst.unwrap_or(Verdict::Pass).exit_code().into()
}
