//! Compares two strategies' reports. A fuzz target uses this file too.

use std::collections::BTreeSet;

use storyproof_report::Report;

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
