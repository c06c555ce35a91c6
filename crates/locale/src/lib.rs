#![doc = include_str!("../README.md")]

mod lines;
mod merge;
mod po;

use foldhash::HashMap;
use storyproof_diagnostic::{Code, Diagnostic, Span};
use storyproof_story::Story;

use crate::lines::Line;
pub use crate::po::{Catalog, Entry};

impl Catalog {
    /// Each line of a story, with its finished translation if it has one.
    fn pair(&self, story: &Story) -> impl Iterator<Item = (Line, Option<&Entry>)> {
        let finished = self.entries.iter().filter(|entry| entry.is_finished());
        let by_key: HashMap<_, _> =
            finished.map(|entry| ((entry.context.as_str(), entry.source.as_str()), entry)).collect();
        let find = |line: &Line| by_key.get(&(line.context.as_str(), line.source.as_str())).copied();
        lines::of(story)
            .into_iter()
            .map(|line| (find(&line), line))
            .map(|(entry, line)| (line, entry))
            .collect::<Vec<_>>()
            .into_iter()
    }

    /// The story in this language. A line whose translation is missing, fuzzy or broken stays as it is.
    pub fn translate(&self, story: &Story) -> Story {
        let mut translated = story.clone();
        for (line, entry) in self.pair(story) {
            if let Some(Ok(text)) = entry.map(|entry| line.read(story, &entry.translation)) {
                line.put(&mut translated, text);
            }
        }
        translated
    }

    /// The translations that are broken, and one warning for all that are missing. `file` is this catalog's.
    pub fn check(&self, story: &Story, file: u32) -> Vec<Diagnostic> {
        let (mut findings, mut missing) = (Vec::new(), Vec::new());
        for (line, entry) in self.pair(story) {
            match entry.map(|entry| (entry.span, line.read(story, &entry.translation))) {
                Some((span, Err(problem))) => {
                    let finding = Diagnostic::new(Code::BrokenTranslation, span, problem)
                        .about(&line.context)
                        .see(line.span, "translates this");
                    findings.push(
                        finding.help(
                            "copy each expression in backticks from the msgid as it is; they may come in any order",
                        ),
                    );
                }
                Some(_) => {}
                None => missing.push(line.span),
            }
        }
        findings.dedup_by_key(|finding| finding.span);
        if let Some(&first) = missing.first() {
            let message =
                format!("{} of the story's lines have no translation here, or only a fuzzy one", missing.len());
            let finding = Diagnostic::new(Code::MissingTranslation, Span { file, ..Span::default() }, message)
                .see(first, "the first of them");
            findings
                .push(finding.help(
                    "`storyproof translate` brings the file up to date; then fill in each empty or fuzzy msgstr",
                ));
        }
        findings
    }
}
