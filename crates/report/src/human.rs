//! The report as text, with colour codes that the caller may strip.

use std::fmt::Write;

use annotate_snippets::{
    AnnotationKind, Group, Level, Origin, Renderer, Snippet,
    renderer::{AnsiColor, Style},
};
use storyproof_diagnostic::{Code, Diagnostic, Severity, Sources, Span, harmless, listed};
use storyproof_verify::Verification;

use crate::{Report, Verdict};

/// How many findings of one kind are shown. JSON has them all.
const MOST_OF_A_KIND: usize = 50;
/// How many lines of a witness are shown at each end.
const WITNESS_ENDS: usize = 25;
/// How many bytes of a long line are shown on each side of a mistake.
const CONTEXT: usize = 300;

fn snippet<'a>(
    sources: &'a Sources,
    span: Span,
    kind: AnnotationKind,
    label: Option<&'a str>,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let (file, line) = (sources.file(span), sources.line(span));
    let line_start = file.line_starts().get(line - 1).map_or(0, |&start| start as usize);
    let text = sources.line_text(span.file, line);
    let offset = |byte: u32| text.floor_char_boundary((byte as usize).saturating_sub(line_start));
    let (start, end) = (offset(span.start), offset(span.end.min(span.start + CONTEXT as u32)));
    let first = if start > 10 * CONTEXT { text.floor_char_boundary(start - CONTEXT) } else { 0 };
    let shown = harmless(&text[first..text.floor_char_boundary(end + CONTEXT)]);
    let width = |until: usize| harmless(&text[first..until]).len();
    let path = harmless(&sources.path(span)).into_owned();
    Snippet::source(shown)
        .line_start(line)
        .path(path)
        .annotation(kind.span(width(start)..width(end.max(start))).label(label))
}

/// One diagnostic, with the lines that it is about and its witness.
pub fn excerpt(sources: &Sources, finding: &Diagnostic) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(harmless(&finding.message)).id(finding.code.name()));
    let labels: Vec<_> = finding.related.iter().map(|(span, label)| (*span, harmless(label))).collect();
    let (here, elsewhere): (Vec<_>, Vec<_>) = labels.iter().partition(|(span, _)| *span == finding.span);
    group = match sources.file(finding.span).text.is_empty() {
        true => group.element(Origin::path(harmless(&sources.path(finding.span)).into_owned())),
        false => group.element(snippet(
            sources,
            finding.span,
            AnnotationKind::Primary,
            here.first().map(|(_, label)| &**label),
        )),
    };
    for (span, label) in elsewhere {
        group = group.element(snippet(sources, *span, AnnotationKind::Context, Some(label)));
    }
    if let Some(help) = &finding.help {
        group = group.element(Level::HELP.message(harmless(help)));
    }
    if let Some(witness) = &finding.witness {
        group = group.element(Level::NOTE.with_name("playthrough").message(playthrough(witness)));
    }
    Renderer::styled().term_width(160).render(&[group]) + "\n"
}

fn playthrough(steps: &[String]) -> String {
    // A line may hold several steps, so a walk across the map takes one.
    let is_walk = |step: &String| step.starts_with("walk ");
    let mut lines: Vec<_> =
        steps.chunk_by(|a, b| is_walk(a) && is_walk(b)).map(|line| harmless(&line.join("; ")).into_owned()).collect();
    let hidden = lines.len().saturating_sub(2 * WITNESS_ENDS);
    if hidden > 1 {
        lines.splice(
            WITNESS_ENDS..WITNESS_ENDS + hidden,
            [format!("# {hidden} more lines; `--format json` has them all")],
        );
    }
    if lines.is_empty() { "# no step is needed".into() } else { lines.join("\n") }
}

/// `1 error`, `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Report {
    /// The findings, one for each cause, then what was proved and the verdict.
    pub fn human(&self) -> String {
        let mut text = String::new();
        let shown: Vec<_> = self.findings.iter().filter(|finding| !finding.folded).collect();
        let mut counts = std::collections::BTreeMap::<Code, usize>::new();
        for finding in &shown {
            let count = counts.entry(finding.code).or_default();
            *count += 1;
            if *count <= MOST_OF_A_KIND {
                text += &excerpt(&self.sources, finding);
                text.push('\n');
            }
        }
        for (code, count) in counts.into_iter().filter(|(_, count)| *count > MOST_OF_A_KIND) {
            _ = writeln!(
                text,
                "{} more of `{}` are not shown; `--format json` has them all\n",
                count - MOST_OF_A_KIND,
                code.name()
            );
        }
        if let Some(verification) = &self.verification {
            self.write_search(&mut text, verification);
        }

        let count = |severity| shown.iter().filter(|finding| finding.severity == severity).count();
        let (word, colour) = (
            self.verdict().name(),
            match self.verdict() {
                Verdict::Pass => AnsiColor::Green,
                Verdict::Fail | Verdict::Invalid => AnsiColor::Red,
                Verdict::Inconclusive => AnsiColor::Yellow,
            },
        );
        let style = Style::new().bold().fg_color(Some(colour.into()));
        _ = write!(
            text,
            "{style}{word}{style:#}: {}, {}",
            counted(count(Severity::Error), "error"),
            counted(count(Severity::Warning), "warning")
        );
        _ = match &self.verification {
            Some(Verification { stats, .. }) => {
                writeln!(text, " ({} in {:.2} s)", counted(stats.states as usize, "state"), stats.time.as_secs_f64())
            }
            None if self.verdict() == Verdict::Pass => {
                writeln!(text, " (no search was made; `verify` proves the rest)")
            }
            None => writeln!(text),
        };
        text
    }

    fn write_search(&self, text: &mut String, verification: &Verification) {
        for ending in &verification.endings {
            let outcome = match (&ending.witness, ending.reachable) {
                (Some(steps), _) if steps.iter().any(|step| step.starts_with("repeat ")) => {
                    "can be reached, with some grinding".into()
                }
                (Some(steps), _) => format!("can be reached in {}", counted(steps.len(), "step")),
                (_, Some(false)) => "cannot be reached".into(),
                _ => "is undecided".to_owned(),
            };
            _ = writeln!(text, "ending `{}` {outcome}", harmless(&ending.name));
        }
        let mut open = verification.undecided.iter().collect::<Vec<_>>();
        open.sort_by_key(|open| &open.reason);
        for same_reason in open.chunk_by(|first, second| first.reason == second.reason) {
            let questions =
                same_reason.iter().map(|open| format!("{} {}", open.code.name(), open.subject).trim_end().to_owned());
            _ = writeln!(
                text,
                "undecided: {}\n  because {}",
                harmless(&listed(questions)),
                harmless(&same_reason[0].reason)
            );
        }
        let needed: Vec<_> = verification.assumptions.iter().filter(|assumption| assumption.needed).collect();
        if !needed.is_empty() {
            _ = writeln!(
                text,
                "a pass rests on these; if the claims are true, list them under `assume` in {}:",
                verification.manifest
            );
        }
        for assumption in needed.iter().take(MOST_OF_A_KIND) {
            let (path, line) = (self.sources.path(assumption.span), self.sources.line(assumption.span));
            _ = writeln!(text, "  {:?},  // {}:{line}: {}", assumption.code, harmless(&path), assumption.claim);
        }
        if needed.len() > MOST_OF_A_KIND {
            _ = writeln!(text, "  // {} more; `--format json` has them all", needed.len() - MOST_OF_A_KIND);
        }
        if !verification.inferred_entries.is_empty() {
            let entries = harmless(&listed(&verification.inferred_entries)).into_owned();
            _ = writeln!(text, "assumed, as there is no world.ron: the game may start {entries} at any time");
        }
        if verification.is_from_save {
            if needed.is_empty() && verification.endings.iter().any(|ending| ending.reachable == Some(true)) {
                text.push_str("proved: this player can still finish\n");
            }
            return;
        }
        let is_clear = |code| {
            !self.findings.iter().any(|finding| finding.code == code) && !open.iter().any(|open| open.code == code)
        };
        let no_softlock =
            if verification.endings.is_empty() { "no prompt traps the player" } else { "no player can get stuck" };
        // A player in an effect loop is stuck in every sense but the one that `softlock` has.
        let is_clear = |code| is_clear(code) && is_clear(Code::EffectLoop);
        let claims = [(Code::Softlock, no_softlock), (Code::EffectLoop, "no chain of effects runs for ever")];
        let proved: Vec<_> = claims
            .into_iter()
            .filter(|(code, _)| is_clear(*code) && needed.is_empty())
            .map(|(_, claim)| claim)
            .collect();
        if !proved.is_empty() {
            _ = writeln!(text, "proved: {}", proved.join("; "));
        }
    }
}
