//! The report as JSON. Scripts depend on these names.

use serde::Serialize;
use storyproof_diagnostic::Span;

use crate::{Report, Verdict};

#[derive(Serialize)]
struct Json<'a> {
    verdict: Verdict,
    endings: Vec<Ending<'a>>,
    findings: Vec<Finding<'a>>,
    undecided: Vec<Undecided<'a>>,
    assumptions: Vec<Assumption<'a>>,
    stats: Stats,
}

#[derive(Serialize)]
struct Ending<'a> {
    name: &'a str,
    reachable: Option<bool>,
    witness: Option<&'a [String]>,
}

#[derive(Serialize)]
struct Finding<'a> {
    code: &'static str,
    severity: &'static str,
    subject: &'a str,
    message: &'a str,
    help: Option<&'a str>,
    #[serde(flatten)]
    place: Place,
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    rpgmaker: serde_json::Map<String, serde_json::Value>,
    witness: Option<&'a [String]>,
}

#[derive(Serialize)]
struct Place {
    file: String,
    line: usize,
}

#[derive(Serialize)]
struct Undecided<'a> {
    code: &'static str,
    subject: &'a str,
    reason: &'a str,
}

#[derive(Serialize)]
struct Assumption<'a> {
    code: &'a str,
    assumes: &'static str,
    accepted: bool,
    needed: bool,
    #[serde(flatten)]
    place: Place,
}

#[derive(Serialize)]
struct Stats {
    strategy: &'static str,
    /// A string, since a count of states can be too large for a JSON reader's numbers.
    states: String,
    seconds: f64,
}

impl Report {
    /// The same input gives the same bytes, `stats` aside.
    pub fn json(&self) -> String {
        let nothing = Default::default();
        let verification = self.verification.as_ref().unwrap_or(&nothing);
        let place = |span: Span| Place {
            file: Some(self.sources.file(span).name.clone())
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| self.sources.path(span)),
            line: self.sources.line(span),
        };
        let endings = verification.endings.iter().map(|ending| Ending {
            name: &ending.name,
            reachable: ending.reachable,
            witness: ending.witness.as_deref(),
        });
        let findings = self.findings.iter().map(|finding| Finding {
            code: finding.code.name(),
            severity: finding.severity.name(),
            subject: &finding.subject,
            message: &finding.message,
            help: finding.help.as_deref(),
            place: place(finding.span),
            rpgmaker: finding.in_project.iter().map(|&(name, number)| (name.into(), number.into())).collect(),
            witness: finding.witness.as_deref(),
        });
        let undecided = verification.undecided.iter().map(|open| Undecided {
            code: open.code.name(),
            subject: &open.subject,
            reason: &open.reason,
        });
        let assumptions = verification.assumptions.iter().map(|assumption| Assumption {
            code: &assumption.code,
            assumes: assumption.claim,
            accepted: assumption.accepted,
            needed: assumption.needed,
            place: place(assumption.span),
        });
        let stats = &verification.stats;
        let json = Json {
            verdict: self.verdict(),
            endings: endings.collect(),
            findings: findings.collect(),
            undecided: undecided.collect(),
            assumptions: assumptions.collect(),
            stats: Stats {
                strategy: if self.verification.is_some() { stats.strategy } else { "none" },
                states: stats.states.to_string(),
                seconds: stats.time.as_micros() as f64 / 1e6,
            },
        };
        serde_json::to_string_pretty(&json).expect("these types always serialise") + "\n"
    }
}
