//! `cargo xtask verify`.

use std::{collections::BTreeSet, io::Write, path::PathBuf, process::ExitCode};

use storyproof_compile::compile_path;
use storyproof_report::{Report, Verdict, harmless};
use storyproof_verify::{Options, Strategy};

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

/// What one report finds and the other, having decided it, does not.
pub fn disagreement(first: &Report, second: &Report) -> Option<String> {
    let unmatched = |one: &Report, other: &Report, has_doubts: bool| {
        let theirs = claims(other);
        let open: Vec<_> = other
            .verification
            .iter()
            .flat_map(|verification| &verification.undecided)
            .map(|open| open.code.name())
            .collect();
        claims(one).into_iter().find(|claim| {
            let is_in_doubt = has_doubts && claim.0 == "dead-content" && claim.1.contains(':');
            !theirs.contains(claim) && !open.contains(&claim.0) && !is_in_doubt
        })
    };
    // What is inside something undecided is reported by itself, and not as a part of it.
    let has_doubts = |report: &Report| {
        report
            .verification
            .iter()
            .flat_map(|verification| &verification.undecided)
            .any(|open| open.code.name() == "dead-content")
    };
    let unmatched = |one, other| unmatched(one, other, has_doubts(one));
    unmatched(first, second).or_else(|| unmatched(second, first)).map(|(code, subject)| format!("{code} {subject}"))
}

/// Strategies may blame different steps for a dead end or a loop, but must agree on whether there is one.
fn claims(report: &Report) -> BTreeSet<(&'static str, String)> {
    let claim = |finding: &storyproof_diagnostic::Diagnostic| match finding.code.name() {
        code @ ("softlock" | "effect-loop" | "fault") => (code, String::new()),
        "possible-loop" | "endless-cycle" => ("", String::new()),
        code => (
            code,
            format!(
                "{} at line {}",
                finding.subject,
                if code == "rule-broken" { 0 } else { report.sources.line(finding.span) }
            ),
        ),
    };
    report.findings.iter().map(claim).filter(|claim| !claim.0.is_empty()).collect()
}
