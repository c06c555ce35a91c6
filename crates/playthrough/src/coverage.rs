//! Which lines some playthroughs run.

use std::{collections::BTreeMap, fmt::Write};

use storyproof_diagnostic::{Sources, Span, harmless};
use storyproof_engine::{Event, Sink};
use storyproof_story::{Id, Instr, Pc, Story};

/// How often each instruction has run. Give it to a [`Player`](crate::Player) as its sink.
#[derive(Clone, Debug, Default)]
pub struct Coverage(Vec<u64>);

impl Sink for &mut Coverage {
    fn event(&mut self, _: Event<'_>) {}

    fn ran(&mut self, pc: Pc) {
        self.0.resize(self.0.len().max(pc.index() + 1), 0);
        self.0[pc.index()] += 1;
    }
}

impl Coverage {
    /// How often each line that does something has run, by its file and its number.
    pub fn lines(&self, story: &Story, sources: &Sources) -> BTreeMap<(u32, usize), u64> {
        let (mut lines, mut branches) = (BTreeMap::new(), Vec::new());
        for (pc, instr) in story.rows::<Pc>() {
            let (span, count) = (story.site(pc).span, self.0.get(pc.index()).copied().unwrap_or(0));
            let most: &mut u64 = lines.entry((span.file, sources.line(span))).or_default();
            *most = count.max(*most);
            branches.extend(
                matches!(instr, Instr::Enter(mark) if !story[*mark].is_heading())
                    .then_some((span, count))
                    .filter(|_| !story.site(pc).recap),
            );
        }
        // An option's line counts when it is taken, not when it is offered.
        lines.extend(branches.into_iter().map(|(span, count)| ((span.file, sources.line(span)), count)));
        lines
    }

    /// The same as an LCOV tracefile.
    pub fn lcov(&self, story: &Story, sources: &Sources) -> String {
        let (lines, mut text) = (Vec::from_iter(self.lines(story, sources)), String::new());
        for lines in lines.chunk_by(|a, b| a.0.0 == b.0.0) {
            _ = writeln!(text, "SF:{}", harmless(&sources.path(Span { file: lines[0].0.0, ..Span::default() })));
            lines.iter().for_each(|((_, line), count)| _ = writeln!(text, "DA:{line},{count}"));
            _ = writeln!(
                text,
                "LF:{}\nLH:{}\nend_of_record",
                lines.len(),
                lines.iter().filter(|(_, count)| *count > 0).count()
            );
        }
        text
    }
}
