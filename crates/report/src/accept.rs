//! Warnings that a writer has accepted in a comment: `<!-- accept dead-content: kept for the sequel -->`.

use storyproof_diagnostic::{Diagnostic, Severity, Sources};
use storyproof_syntax::fold;

/// Whether the comment in a line accepts a code.
fn accepts(line: &str, code: &str) -> bool {
    let line: String = line.chars().map(fold).collect();
    let comment =
        line.trim_start().strip_prefix('>').or_else(|| Some(line.split_once("<!--").or(line.split_once("//"))?.1));
    let codes = comment.and_then(|comment| comment.trim_start().strip_prefix("accept ")?.split(':').next());
    codes.is_some_and(|codes| codes.split([',', ' ']).any(|word| word.trim_end_matches("-->") == code))
}

/// Makes a warning a note if its line, or a comment right above that, accepts it.
pub fn apply(sources: &Sources, finding: &mut Diagnostic) {
    let (file, line, code) = (finding.span.file, sources.line(finding.span), finding.code.name());
    let is_a_comment = |text: &&str| ["<!--", ">", "//"].iter().any(|opening| text.trim_start().starts_with(opening));
    let above = (1..line).rev().map(|line| sources.line_text(file, line)).take_while(is_a_comment);
    let own = Some(sources.line_text(file, line)).filter(|text| text.contains("accept"));
    if !own.into_iter().chain(above).any(|text| accepts(text, code)) {
        return;
    }
    match finding.severity {
        // An error may hide others behind it, so letting it by could make a broken story pass.
        Severity::Error => finding.help = Some("only a warning can be accepted, and this is an error".into()),
        _ => (finding.severity, finding.folded) = (Severity::Note, true),
    }
}
