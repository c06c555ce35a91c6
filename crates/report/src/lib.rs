#![doc = include_str!("../README.md")]

mod accept;
mod ci;
mod human;
mod json;
mod page;
mod witnesses;

use std::cmp::Reverse;

use storyproof_compile::{Compiled, World};
pub use storyproof_diagnostic::harmless;
use storyproof_diagnostic::{Diagnostic, Severity, Sources};
use storyproof_engine::State;
use storyproof_verify::{Options, Verification};

pub use crate::human::{counted, excerpt};

/// All that one run of `check` or `verify` has to say.
#[derive(Clone, Debug)]
pub struct Report {
    /// The files that the findings point into.
    pub sources: Sources,
    /// Errors first, then by kind and place.
    pub findings: Vec<Diagnostic>,
    /// What the search decided, if there was one. Its findings have joined the others.
    pub verification: Option<Verification>,
    /// The world, if it compiled.
    pub world: Option<World>,
    /// The saved game that the witnesses start from, if they do not start a new one.
    pub from: Option<State>,
    /// The playthroughs that passed, if any were run.
    pub passed: Vec<String>,
    /// Whether a warning fails the run.
    pub denies_warnings: bool,
}

/// The outcome of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Everything holds.
    Pass = 0,
    /// An error was found in the story.
    Fail = 1,
    /// The input is unusable.
    Invalid = 2,
    /// No error was found, but something is undecided or rests on an assumption.
    Inconclusive = 3,
}

impl Verdict {
    /// As reports spell it.
    pub fn name(self) -> &'static str {
        ["pass", "fail", "invalid", "inconclusive"][self as usize]
    }

    /// The program's exit code.
    pub fn exit_code(self) -> u8 {
        self as u8
    }
}

impl Report {
    /// Analyses a world with no search.
    pub fn check(compiled: Compiled) -> Self {
        let findings = compiled.world.as_ref().map(|world| storyproof_graph::check(&world.story));
        Self::new(compiled, findings.unwrap_or_default(), None)
    }

    /// Analyses a world, and then decides the rest.
    pub fn verify(compiled: Compiled, options: &Options<'_>) -> Self {
        let mut verification = compiled.world.as_ref().map(|world| storyproof_verify::verify(world, options));
        let findings = verification.as_mut().map(|verification| std::mem::take(&mut verification.findings));
        Self { from: options.from.cloned(), ..Self::new(compiled, findings.unwrap_or_default(), verification) }
    }

    fn new(compiled: Compiled, found: Vec<Diagnostic>, verification: Option<Verification>) -> Self {
        Self {
            world: compiled.world,
            ..Self::of(compiled.sources, [compiled.diagnostics, found].concat(), verification)
        }
    }

    /// Puts findings in order, and makes notes of the warnings that the source accepts.
    pub fn of(sources: Sources, mut findings: Vec<Diagnostic>, verification: Option<Verification>) -> Self {
        for finding in findings.iter_mut().filter(|finding| finding.is_about_a_line) {
            finding.subject = format!("{}:{}", finding.subject, sources.line(finding.span));
        }
        accept::apply(&sources, &mut findings);
        // Mistakes of spelling read best in file order. Among witnesses of one kind, the shortest is first already.
        findings.sort_by_key(|finding| {
            let kind = Some(finding.code).filter(|code| !code.is_unusable());
            (Reverse(finding.severity), kind, finding.witness.is_none().then_some(finding.span))
        });
        Self { sources, findings, verification, world: None, from: None, passed: Vec::new(), denies_warnings: false }
    }

    /// A warning that follows from another finding is denied or accepted with that.
    fn fails(&self, finding: &Diagnostic) -> bool {
        finding.severity == Severity::Error
            || (self.denies_warnings && finding.severity == Severity::Warning && !finding.folded)
    }

    /// The outcome. It is never a pass while anything is left open.
    pub fn verdict(&self) -> Verdict {
        let is_open = |verification: &Verification| {
            !verification.undecided.is_empty() || verification.assumptions.iter().any(|assumption| assumption.needed)
        };
        if self.findings.iter().any(|finding| finding.code.is_unusable()) {
            Verdict::Invalid
        } else if self.findings.iter().any(|finding| self.fails(finding)) {
            Verdict::Fail
        } else if self.verification.as_ref().is_some_and(is_open) {
            Verdict::Inconclusive
        } else {
            Verdict::Pass
        }
    }
}
