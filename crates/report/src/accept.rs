//! Warnings that a writer has accepted in a comment: `<!-- accept dead-content: kept for the sequel -->`.

use std::collections::BTreeSet;

use storyproof_diagnostic::{Diagnostic, Severity, Sources, lines};
use storyproof_syntax::fold;

/// The codes that the comment in a line accepts.
fn codes(line: &str) -> Vec<String> {
    let line: String = line.chars().map(fold).collect();
    let comment =
        line.trim_start().strip_prefix('>').or_else(|| Some(line.split_once("<!--").or(line.split_once("//"))?.1));
    let codes = comment.and_then(|comment| comment.trim_start().strip_prefix("accept ")?.split(':').next());
    codes
        .into_iter()
        .flat_map(|codes| codes.split([',', ' ']))
        .map(|word| word.trim_end_matches("-->").into())
        .collect()
}

/// Makes a warning a note if its line, or a comment right above that, accepts it.
pub fn apply(sources: &Sources, findings: &mut [Diagnostic]) {
    let mut accepted = BTreeSet::new();
    for (number, file) in
        (0..).zip(&sources.files).filter(|(_, file)| !findings.is_empty() && file.text.contains("accept "))
    {
        let mut above = Vec::new();
        for (line, (_, text)) in (1..).zip(lines(&file.text)) {
            above.extend(text.contains("accept ").then(|| codes(text)).into_iter().flatten());
            if !["<!--", ">", "//"].iter().any(|opening| text.trim_start().starts_with(opening)) {
                accepted.extend(above.drain(..).map(|code| (number, line, code)));
            }
        }
    }
    let is_accepted = |finding: &&mut Diagnostic| {
        accepted.contains(&(finding.span.file, sources.line(finding.span), finding.code.name().into()))
    };
    for finding in findings.iter_mut().filter(is_accepted) {
        match finding.severity {
            // An error may hide others behind it, so letting it by could make a broken story pass.
            Severity::Error => finding.help = Some("only a warning can be accepted, and this is an error".into()),
            _ => (finding.severity, finding.folded) = (Severity::Note, true),
        }
    }
}
