//! Witnesses as playthroughs, ready to become tests.

use storyproof_diagnostic::harmless;

use crate::Report;

impl Report {
    /// A file's name and text for each ending that is reached, and for each finding that has a witness.
    pub fn playthroughs(&self) -> Vec<(String, String)> {
        let endings = (1..).zip(self.verification.iter().flat_map(|verification| &verification.endings)).filter_map(
            |(number, ending)| {
                // A project's model numbers its endings.
                let name = if self.world.is_some() { ending.name.clone() } else { number.to_string() };
                Some((
                    "ending",
                    &ending.name,
                    format!("Reaches `{}`.", ending.name),
                    ending.witness.as_ref()?,
                    format!("ending \"{name}\"\n"),
                ))
            },
        );
        let findings = self.findings.iter().filter(|finding| !finding.folded);
        let findings = findings.filter_map(|finding| {
            Some((
                finding.code.name(),
                &finding.subject,
                finding.message.clone(),
                finding.witness.as_ref()?,
                String::new(),
            ))
        });
        let mut files = Vec::<(String, String)>::new();
        for (kind, subject, about, steps, check) in endings.chain(findings) {
            let words = subject.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            let stem: String =
                [kind].into_iter().chain(words).collect::<Vec<_>>().join("-").to_lowercase().chars().take(60).collect();
            let mut names =
                (1..).map(|copy| if copy == 1 { format!("{stem}.play") } else { format!("{stem}-{copy}.play") });
            let name = names.find(|name| files.iter().all(|(other, _)| other != name)).unwrap_or_default();
            files.push((
                name,
                format!(
                    "# {}\n{}{check}",
                    harmless(&about),
                    steps.iter().flat_map(|step| [step, "\n"]).collect::<String>()
                ),
            ));
        }
        files
    }
}
