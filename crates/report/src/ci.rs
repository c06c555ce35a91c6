//! The report as SARIF, as JUnit XML and as GitHub's annotations.

use std::{collections::BTreeSet, fmt::Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use storyproof_diagnostic::{Severity, Span, harmless, markup};

use crate::Report;

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
/// How many steps of a witness an annotation shows.
const MOST_STEPS: usize = 200;

/// A finding, or something that keeps the run from passing.
struct Item {
    code: &'static str,
    subject: String,
    severity: Severity,
    is_open: bool,
    span: Option<Span>,
    /// The message first.
    lines: Vec<String>,
}

impl Report {
    /// One for each cause.
    fn items(&self) -> Vec<Item> {
        let findings = self.findings.iter().filter(|finding| !finding.folded).map(|finding| {
            let steps = finding.witness.iter().flat_map(|steps| {
                let more = (steps.len() > MOST_STEPS).then(|| "  # and more; `--witnesses` writes them all".into());
                ["playthrough:".into()]
                    .into_iter()
                    .chain(steps.iter().take(MOST_STEPS).map(|step| format!("  {step}")))
                    .chain(more)
            });
            let lines = [finding.message.clone()]
                .into_iter()
                .chain(finding.help.iter().map(|help| format!("help: {help}")))
                .chain(steps);
            let severity = if self.fails(finding) { Severity::Error } else { finding.severity };
            Item {
                code: finding.code.name(),
                subject: finding.subject.clone(),
                severity,
                is_open: false,
                span: Some(finding.span),
                lines: lines.collect(),
            }
        });
        let open = |code, subject: &str, span, message| Item {
            code,
            subject: subject.into(),
            severity: Severity::Error,
            is_open: true,
            span,
            lines: vec![message],
        };
        let left = self.verification.iter().flat_map(|verification| {
            let undecided = verification.undecided.iter().map(move |question| {
                open(
                    "undecided",
                    &question.subject,
                    None,
                    format!("`{}` is undecided, because {}", question.code.name(), question.reason),
                )
            });
            undecided.chain(verification.assumptions.iter().filter(|assumption| assumption.needed).map(
                move |assumption| {
                    let message = format!(
                        "a pass rests on `{}`: {}; if so, list it under `assume` in {}",
                        assumption.code, assumption.claim, verification.manifest
                    );
                    open("assumption", &assumption.code, Some(assumption.span), message)
                },
            ))
        });
        findings.chain(left).collect()
    }

    /// A span's path as CI knows it, and its line.
    fn place(&self, span: Option<Span>) -> (String, usize) {
        let span = span.unwrap_or(Span {
            file: self.sources.files.iter().position(|file| file.name == storyproof_compile::MANIFEST).unwrap_or(0)
                as u32,
            ..Span::default()
        });
        if self.sources.files.is_empty() {
            return (self.sources.root.display().to_string(), 1);
        }
        (
            self.sources.path(span).replace(std::path::MAIN_SEPARATOR, "/").trim_start_matches("./").into(),
            self.sources.line(span),
        )
    }

    /// SARIF 2.1.0, for code scanning.
    pub fn sarif(&self) -> String {
        let items = self.items();
        let result = |item: &Item| {
            let (path, line) = self.place(item.span);
            // In a message, brackets make a link and braces a placeholder.
            let text = item
                .lines
                .join("\n")
                .replace('\\', "\\\\")
                .replace('[', "\\[")
                .replace(']', "\\]")
                .replace('{', "{{")
                .replace('}', "}}");
            let location = json!({"artifactLocation": {"uri": utf8_percent_encode(&path, NOT_IN_A_PATH).to_string()}, "region": {"startLine": line}});
            json!({"ruleId": item.code, "level": item.severity.name(), "message": {"text": text}, "locations": [{"physicalLocation": location}]})
        };
        let rules: Vec<_> = BTreeSet::from_iter(items.iter().map(|item| item.code))
            .into_iter()
            .map(|code| json!({"id": code}))
            .collect();
        let tool = json!({"driver": {"name": "storyproof", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
        let run = json!({"tool": tool, "results": items.iter().map(result).collect::<Vec<_>>()});
        format!(
            "{:#}\n",
            json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
        )
    }

    /// JUnit XML: a case for each finding, each ending that is reached and each playthrough that passes.
    pub fn junit(&self) -> String {
        let (items, mut cases) = (self.items(), String::new());
        let endings = self
            .verification
            .iter()
            .flat_map(|verification| &verification.endings)
            .filter(|ending| ending.reachable == Some(true));
        let mut passed: Vec<_> =
            endings.map(|ending| format!("ending {}", ending.name)).chain(self.passed.iter().cloned()).collect();
        passed.extend((passed.is_empty() && items.is_empty()).then(|| "no findings".into()));
        passed
            .iter()
            .for_each(|name| _ = writeln!(cases, "<testcase classname=\"storyproof\" name=\"{}\"/>", markup(name)));
        let tag = |item: &Item| {
            if item.is_open {
                "error"
            } else if item.severity == Severity::Error {
                "failure"
            } else {
                "system-out"
            }
        };
        for item in &items {
            let ((path, line), tag) = (self.place(item.span), tag(item));
            let message = if tag == "system-out" {
                String::new()
            } else {
                format!(" type=\"{}\" message=\"{}\"", item.code, markup(&item.lines[0]))
            };
            let text: Vec<_> = item.lines.iter().map(|line| markup(line)).collect();
            let name = markup(&format!("{} {} ({path}:{line})", item.code, item.subject));
            _ = writeln!(
                cases,
                "<testcase classname=\"storyproof\" name=\"{name}\" file=\"{}\" line=\"{line}\"><{tag}{message}>{}</{tag}></testcase>",
                markup(&path),
                text.join("\n")
            );
        }
        let [failures, errors] =
            ["failure", "error"].map(|wanted| items.iter().filter(|item| tag(item) == wanted).count());
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"storyproof\" tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\">\n{cases}</testsuite>\n</testsuites>\n",
            passed.len() + items.len()
        )
    }

    /// GitHub's workflow commands, which put each finding on its line of a pull request.
    pub fn github(&self) -> String {
        let (data, mut text) = (|text: &str| harmless(text).replace('%', "%25"), String::new());
        for item in self.items() {
            let ((path, line), lines) =
                (self.place(item.span), Vec::from_iter(item.lines.iter().map(|line| data(line))));
            let level = if item.severity == Severity::Note { "notice" } else { item.severity.name() };
            _ = writeln!(
                text,
                "::{level} file={},line={line},title={}::{}",
                data(&path).replace(':', "%3A").replace(',', "%2C"),
                item.code,
                lines.join("%0A")
            );
        }
        text + &format!("{}\n", self.verdict().name())
    }
}
