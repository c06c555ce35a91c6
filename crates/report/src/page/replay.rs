//! A witness as a transcript, with what each step changes.

use serde::Serialize;
use storyproof_compile::World;
use storyproof_diagnostic::Span;
use storyproof_engine::{Event, Sink, State};
use storyproof_playthrough::{Entry, Player, parse_actions};
use storyproof_story::*;
use storyproof_syntax::Fragment;

/// How many lines of one step are kept. A step that grinds has millions.
const MOST_LINES: usize = 60;
/// Of more values than this, one is shown only once it is something else than 0.
const MOST_ALWAYS_SHOWN: usize = 20;

#[derive(Default, Serialize)]
pub struct Step {
    action: String,
    /// Each with its style and its speaker.
    lines: Vec<(&'static str, String, String)>,
    /// Each value that it changes, with the new one.
    changes: Vec<(String, String)>,
    fatal: bool,
}

struct Scribe<'s> {
    story: &'s Story,
    step: Step,
    culprit: Option<Span>,
}

impl Scribe<'_> {
    fn change(&mut self, name: &str, value: String) {
        self.step.changes.retain(|(other, _)| other != name);
        self.step.changes.push((name.into(), value));
    }

    fn value(&mut self, variable: VariableId, number: i32) {
        let Variable { name, kind, .. } = &self.story[variable];
        match kind {
            Kind::Text => {}
            Kind::Flag => self.change(name, (number != 0).to_string()),
            _ => self.change(name, number.to_string()),
        }
    }
}

impl Sink for Scribe<'_> {
    fn event(&mut self, event: Event<'_>) {
        let story = self.story;
        match event {
            Event::Changed { variable, to, .. } => self.value(variable, to),
            Event::Scene(scene) => self.change("(scene)", story[scene].name.clone()),
            _ => {}
        }
        if self.step.lines.len() < MOST_LINES {
            self.step.lines.extend(Entry::of(story, event).map(|entry| match entry {
                Entry::Speech(speaker, words) => ("speech", speaker, words),
                Entry::Narration(words) => ("speech", String::new(), words),
                Entry::Title(words) | Entry::Deed(words) | Entry::Aside(words) | Entry::Mistake(words) => {
                    ("aside", String::new(), words)
                }
            }));
        }
    }

    fn ran(&mut self, pc: Pc) {
        self.step.fatal |= Some(self.story.site(pc).span) == self.culprit && !self.story.site(pc).recap;
    }
}

/// The start, and then each step. The fatal one is the last that runs the `culprit`'s line, or else the very last.
pub fn steps(world: Option<&World>, from: Option<&State>, actions: &[String], culprit: Option<Span>) -> Vec<Step> {
    let names = ["the start"].into_iter().chain(actions.iter().map(String::as_str));
    let mut steps: Vec<_> = names.map(|action| Step { action: action.into(), ..Step::default() }).collect();
    if let Some(world @ World { story, .. }) = world {
        let (state, mut scribe) =
            (from.cloned().unwrap_or_else(|| State::new(story, 0)), Scribe { story, step: Step::default(), culprit });
        scribe.change("(scene)", story[state.scene(story)].name.clone());
        story
            .ids()
            .filter(|&id| story.variables.len() <= MOST_ALWAYS_SHOWN || state.value(story, id) != 0)
            .for_each(|id| scribe.value(id, state.value(story, id)));
        let mut player = Player::new(story, state, scribe);
        player.waits_for_rolls = true;
        for (position, step) in steps.iter_mut().enumerate() {
            let lines =
                parse_actions(world, Fragment::file(0, if position > 0 { &step.action } else { "" }), &mut Vec::new());
            let stuck = player
                .run(&lines, Span::default())
                .err()
                .map(|stuck| ("aside", String::new(), stuck.diagnostic.message));
            *step = Step { action: std::mem::take(&mut step.action), ..std::mem::take(&mut player.sink.step) };
            step.lines.extend(stuck);
        }
    }
    let fatal = steps.iter().rposition(|step| step.fatal).unwrap_or(actions.len());
    steps.iter_mut().enumerate().for_each(|(position, step)| step.fatal = culprit.is_some() && position == fatal);
    steps
}
