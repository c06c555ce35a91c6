//! Narrows a verification that began at a save to its one question: can this player still finish?

use storyproof_diagnostic::{Code, Diagnostic, Severity};
use storyproof_engine::{State, interpreter::At};
use storyproof_story::Story;

use crate::Verification;

pub fn narrow(story: &Story, saved: &State, verification: &mut Verification) {
    verification.is_from_save = true;
    let Verification { endings, findings, undecided, .. } = verification;
    let is_lost = !endings.is_empty() && endings.iter().all(|ending| ending.reachable == Some(false));
    let is_excused =
        findings.iter().any(|finding| finding.code == Code::EndingUnreachable && finding.severity < Severity::Error);
    // What is out of reach from here may well have been reached before.
    findings.retain(|finding| finding.witness.is_some() && !(is_lost && finding.code == Code::Softlock));
    for finding in findings.iter_mut().filter(|finding| finding.severity == Severity::Error) {
        let is_here_already = finding.witness.as_ref().is_some_and(Vec::is_empty) && finding.code != Code::RuleBroken;
        finding.severity = if is_here_already { Severity::Error } else { Severity::Warning };
    }
    if endings.iter().any(|ending| ending.reachable == Some(true)) {
        undecided.clear();
    } else if is_lost {
        let (span, subject) = match saved.control().at {
            At::Script(pc) => (story.site(pc).span, story.full_name(story.heading_at(pc))),
            _ => (story.endings[0].span, story[saved.scene(story)].name.clone()),
        };
        let finding = Diagnostic::new(Code::Softlock, span, "from this save, no ending can be reached").about(subject);
        let finding = finding.help(
            "`play --load` and its `why` show what each body waits for. If `verify` passes without `--from`, the story has \
             changed since the save: give such players another way on",
        );
        let severity = if is_excused { Severity::Warning } else { Severity::Error };
        findings.push(Diagnostic { witness: Some(Vec::new()), severity, ..finding });
    }
}
