//! The report as one HTML file that needs nothing else.

mod replay;

use std::collections::BTreeSet;

use serde_json::{Value, json};
use storyproof_diagnostic::{Code, Span, markup};
use storyproof_diagram::Diagram;
use storyproof_story::{Id, Story};

use crate::Report;

/// How many witnesses of each sort can be stepped through. The rest are only listed.
const MOST_REPLAYED: usize = 30;

impl Report {
    /// The verdict, the witnesses, the graphs and the script.
    pub fn html(&self) -> String {
        let (sources, story, nothing) =
            (&self.sources, self.world.as_ref().map(|world| &world.story), Default::default());
        let verification = self.verification.as_ref().unwrap_or(&nothing);
        let witness = |position: usize, steps: &Option<Vec<String>>, culprit| {
            Some(replay::steps(
                self.world.as_ref().filter(|_| position < MOST_REPLAYED),
                self.from.as_ref(),
                steps.as_ref()?,
                culprit,
            ))
        };
        let endings = verification.endings.iter().enumerate();
        let endings = endings.map(|(position, ending)| json!({"name": ending.name, "reachable": ending.reachable, "steps": witness(position, &ending.witness, None)}));
        let findings = self.findings.iter().filter(|finding| !finding.folded).enumerate().map(|(position, finding)| {
            json!({
                "code": finding.code.name(), "severity": finding.severity.name(), "message": finding.message, "help": finding.help,
                "file": finding.span.file, "line": sources.line(finding.span), "steps": witness(position, &finding.witness, Some(finding.span)),
            })
        });
        let undecided = verification
            .undecided
            .iter()
            .map(|open| format!("`{}` {} is undecided, because {}", open.code.name(), open.subject, open.reason));
        let assumed = verification.assumptions.iter().filter(|assumption| assumption.needed);
        let assumed = assumed.map(|assumption| format!("A pass rests on `{}`: {}", assumption.code, assumption.claim));
        let dead = story.map(|story| self.dead_lines(story)).unwrap_or_default();
        let files = (0..).zip(&sources.files).map(|(number, file)| {
            let dead: Vec<_> = dead.range((number, 0)..(number + 1, 0)).map(|(_, line)| line).collect();
            json!({"name": file.name, "text": file.text, "dead": dead})
        });
        let drawings =
            |story| [("Scenes".into(), Diagram::of_scenes(story))].into_iter().chain(Diagram::of(story).quests());
        let drawings = story.into_iter().flat_map(drawings).map(|(name, diagram): (String, _)| {
            json!({"name": name, "labels": diagram.nodes.iter().map(|node| &node.label).collect::<Vec<_>>(), "svg": diagram.svg(sources)})
        });
        let data = json!({
            "verdict": self.verdict(), "endings": Value::from_iter(endings), "findings": Value::from_iter(findings),
            "open": Value::from_iter(undecided.chain(assumed)), "files": Value::from_iter(files), "drawings": Value::from_iter(drawings),
        });
        let title = story.map(|story| story.title.as_str()).filter(|title| !title.is_empty()).unwrap_or("storyproof");
        format!(
            include_str!("page.html"),
            title = markup(title),
            style = include_str!("page.css"),
            data = data.to_string().replace('<', "\\u003c"),
            script = include_str!("page.js")
        )
    }

    /// The lines of all that no play enters, by file and number.
    fn dead_lines(&self, story: &Story) -> BTreeSet<(u32, usize)> {
        let spans: BTreeSet<Span> = self
            .findings
            .iter()
            .filter(|finding| finding.code == Code::DeadContent)
            .map(|finding| finding.span)
            .collect();
        let is_dead = story.marks_within(|mark| spans.contains(&mark.span));
        let sites = story.sites.iter().filter(|site| is_dead[site.mark.index()]).map(|site| site.span);
        sites.chain(spans).map(|span| (span.file, self.sources.line(span))).collect()
    }
}
