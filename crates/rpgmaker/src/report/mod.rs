//! Puts what the verifier finds in the model into the editor's names.

mod dead;
mod endings;
mod freezes;
mod lints;
mod witness;

use std::collections::{BTreeMap, BTreeSet};

use storyproof_compile::World;
use storyproof_diagnostic::{Code, Diagnostic, Severity, Sources, Span, listed};
use storyproof_project::{Place, map_file};
use storyproof_story::{Id, MarkId};
use storyproof_verify::{Assumption, Options, Undecided, Verification, verify_model};

use self::{dead::Dead, witness::Replayer};
use crate::{
    doubt::Doubt,
    draft::{Content, Note},
    game::Game,
    model::Model,
    program::Origin,
};

/// How many pieces of code a finding names.
const NAMED: usize = 3;

pub struct Reporter<'a> {
    game: &'a Game<'a>,
    sources: Sources,
    files: BTreeMap<String, Span>,
    findings: Vec<Diagnostic>,
}

/// A model that compiles.
#[derive(Clone, Copy)]
pub struct Built<'m> {
    pub model: &'m Model,
    pub world: &'m World,
}

impl<'m> Built<'m> {
    pub fn note(self, span: Span) -> Option<&'m Note> {
        self.model.notes.get(self.model.compiled.sources.line(span) - 1).filter(|_| span.file == 0)
    }

    pub fn note_of(self, mark: MarkId) -> Option<&'m Note> {
        self.note(self.world.story[mark].span)
    }
}

/// The first line of some code, cut short.
fn glimpse(code: &str) -> String {
    const LONGEST: usize = 60;
    let line: String = code.lines().next().unwrap_or_default().chars().take(LONGEST).collect();
    if line.len() < code.len() { line + " ..." } else { line }
}

impl<'a> Reporter<'a> {
    pub fn new(game: &'a Game<'a>, sources: Sources) -> Self {
        Self { game, sources, files: BTreeMap::new(), findings: Vec::new() }
    }

    pub fn finish(self) -> (Sources, Vec<Diagnostic>) {
        (self.sources, self.findings)
    }

    fn file(&mut self, name: &str) -> Span {
        *self.files.entry(name.into()).or_insert_with(|| self.sources.mention(self.game.project.folder.name(name)))
    }

    fn at(&mut self, code: Code, place: Place, message: String) -> Diagnostic {
        let in_project = match place {
            Place::Page { map, event, page } => vec![("map", map), ("event", event), ("page", page)],
            Place::CommonEvent(id) => vec![("common_event", id)],
            Place::Troop { troop, page } => vec![("troop", troop), ("page", page)],
        };
        Diagnostic {
            in_project,
            ..Diagnostic::new(code, self.file(&place.file()), message).about(self.game.project.describe(place))
        }
    }

    fn about_map(&mut self, code: Code, map: u32, message: String) -> Diagnostic {
        let finding =
            Diagnostic::new(code, self.file(&map_file(map)), message).about(self.game.project.describe_map(map));
        Diagnostic { in_project: vec![("map", map)], ..finding }
    }

    pub fn without_search(&mut self) {
        let dead = Dead::hidden(self.game);
        self.lint(&dead);
        self.report_dead(&dead);
    }

    pub fn search(&mut self, model: &Model, options: &Options<'_>) -> Option<Verification> {
        let Some(world) = &model.compiled.world else {
            let mistake = model.compiled.diagnostics.iter().find(|mistake| mistake.code.is_unusable())?;
            let place = model.notes.get(model.compiled.sources.line(mistake.span) - 1).and_then(|note| note.origin);
            let message = format!("this is more than the verifier can model: {}", mistake.message);
            let finding = self.at(Code::TooLarge, place.map_or(Place::CommonEvent(0), |origin| origin.place), message);
            self.findings.push(finding.help("please report it, with the project"));
            return None;
        };
        let (built, story) = (Built { model, world }, &world.story);
        let (mut numbers, unasked) = (BTreeMap::<Content, u32>::new(), dead::unasked(self.game, model));
        let number = |mark| {
            let content = built.note_of(mark)?.content.filter(|content| !unasked.contains(&content.place))?;
            let next = numbers.len() as u32;
            Some(*numbers.entry(content).or_insert(next))
        };
        let content: Vec<_> = story.ids().map(number).collect();
        let mut verification = verify_model(world, &content, options);
        let (dead_lines, problems): (Vec<_>, Vec<_>) = std::mem::take(&mut verification.findings)
            .into_iter()
            .partition(|finding| finding.code == Code::DeadContent);

        let dead_lines = BTreeSet::from_iter(dead_lines.iter().map(|dead| dead.span));
        let is_dead = story.marks_within(|mark| dead_lines.contains(&mark.span));
        let live =
            story.ids::<MarkId>().filter(|mark| !is_dead[mark.index()]).filter_map(|mark| built.note_of(mark)?.content);
        let live = live.filter(|content| !unasked.contains(&content.place));
        let dead = Dead::of(self.game, model, &live.collect());
        let mut doubts = BTreeMap::<&Doubt, Option<Origin>>::new();
        for note in model.notes.iter().filter(|note| note.origin.is_none_or(|origin| dead.holding(origin).is_none())) {
            note.doubt.iter().for_each(|doubt| _ = doubts.entry(doubt).or_insert(note.origin));
        }
        let is_on_a_live_map = |map: &Option<u32>| map.is_none_or(|map| !dead.maps.contains(&map));
        if self.game.parallels.keys().any(is_on_a_live_map) {
            doubts.entry(&Doubt::Parallel).or_default();
        }
        if !model.obstructions.is_empty()
            || model.has_a_walker_in_the_way
            || !self.game.is_on_its_map(self.game.start())
        {
            doubts.entry(&Doubt::Positions).or_default();
        }

        self.lint(&dead);
        let unseen: Vec<_> =
            doubts.keys().filter(|doubt| matches!(doubt, Doubt::Command(_))).map(|&doubt| doubt.clone()).collect();
        let replayer = Replayer::new(built, self.game.manifest, *options);
        problems.into_iter().for_each(|problem| self.report_problem(&replayer, problem, &unseen));
        for (doubt, origin) in self.report_freezes(model, &dead) {
            doubts.insert(doubt, Some(origin));
        }
        self.report_dead(&dead);
        self.suggest_endings(&dead);

        let names: Vec<_> = self.game.manifest.endings.keys().collect();
        let rename = |number: &mut String| {
            number.parse::<usize>().into_iter().for_each(|index| number.clone_from(names[index - 1]))
        };
        verification.endings.iter_mut().for_each(|ending| rename(&mut ending.name));
        for Undecided { subject, reason, .. } in &mut verification.undecided {
            rename(subject);
            // The verifier's advice is for those who wrote the world.
            if !reason.contains("limit") {
                *reason =
                    "plays showed nothing wrong, but the proof grew too large; a longer `--timeout` gives it more room"
                        .into();
            }
            reason.truncate(reason.find(", or else").unwrap_or(reason.len()));
        }
        // One piece of code is one line of the manifest.
        let scripts: Vec<_> =
            doubts.keys().filter_map(|doubt| if let Doubt::Script(code) = doubt { Some(code) } else { None }).collect();
        doubts.retain(|doubt, _| !matches!(doubt, Doubt::Command(code) if scripts.contains(&code)));
        verification.assumptions = doubts.into_iter().map(|(doubt, origin)| self.assumption(doubt, origin)).collect();
        verification.manifest = crate::MANIFEST;
        Some(verification)
    }

    fn assumption(&mut self, doubt: &Doubt, origin: Option<Origin>) -> Assumption {
        let (accepted, file) =
            (self.game.manifest.accepts(doubt.name()), origin.map_or("System".into(), |origin| origin.place.file()));
        Assumption {
            code: doubt.name().into(),
            span: self.file(&file),
            claim: doubt.claim(),
            accepted,
            needed: !accepted,
        }
    }

    /// Makes a finding a warning if it rests on something that the manifest has not accepted.
    fn excuse(&self, finding: &mut Diagnostic, doubts: impl IntoIterator<Item = Doubt>) {
        let mut seen = BTreeSet::new();
        let doubts =
            doubts.into_iter().filter(|doubt| !self.game.manifest.accepts(doubt.name()) && seen.insert(doubt.clone()));
        let (code, guesses): (Vec<_>, Vec<_>) = doubts.partition(Doubt::is_code);
        if !code.is_empty() {
            let more = if code.len() > NAMED { format!(", or {} more", code.len() - NAMED) } else { String::new() };
            let named = listed(code.iter().take(NAMED).map(|code| glimpse(code.name())));
            finding.message += &format!(", unless a script or a plugin sees to it: {named}{more}");
        }
        if !guesses.is_empty() {
            finding.message +=
                &format!("; this rests on what is assumed of {}", listed(guesses.iter().map(Doubt::name)));
        }
        if !code.is_empty() || !guesses.is_empty() {
            finding.severity = Severity::Warning;
        }
    }

    /// The verifier's words, with each heading of the model as the place that it stands for.
    fn reword(&self, built: Built<'_>, message: &str) -> String {
        let story = &built.world.story;
        let place = |name: &str| {
            let heading =
                story.ids::<MarkId>().find(|&mark| story[mark].is_heading() && story.full_name(mark) == name)?;
            Some(self.game.project.describe(built.note_of(heading)?.origin?.place))
        };
        let part = |(position, part): (usize, &str)| {
            if position % 2 == 0 { part.into() } else { place(part).unwrap_or(format!("`{part}`")) }
        };
        // A gate of the model is the page conditions of some event in the way, which no one would want to read.
        let mut message = message.to_owned();
        while let Some(start) = message.find("the way to `")
            && let Some((_, rest)) = message[start..].split_once("` needs `")
            && let Some((_, after)) = rest.split_once("`, which can no longer be had")
        {
            message = format!("{}an event stays in the way{after}", &message[..start]);
        }
        message.split('`').enumerate().map(part).collect()
    }

    fn report_problem(&mut self, replayer: &Replayer<'_>, problem: Diagnostic, unseen: &[Doubt]) {
        let (built, project) = (replayer.built, self.game.project);
        let replay = problem.witness.as_ref().map(|steps| replayer.examine(steps, problem.code));
        let origin = built.note(problem.span).and_then(|note| note.origin);
        let looping = replay.as_ref().map_or(&[][..], |replay| &replay.looping);
        let is_autorun = |place: &&Place| match **place {
            Place::CommonEvent(id) => project
                .common_events
                .get(id)
                .is_some_and(|event| event.trigger == storyproof_project::CommonEvent::AUTORUN),
            _ => project.page(**place).is_some_and(|page| page.trigger == storyproof_project::Page::AUTORUN),
        };
        let autorun = looping.iter().find(is_autorun).copied();
        let place = autorun.or(origin.map(|origin| origin.place)).or(looping.first().copied());
        let name = place.map_or(String::new(), |place| project.describe(place));
        let stop = "end every way through it by turning on a self switch for a later page, by turning its switch off, or with Erase Event";
        let (message, help) = match (problem.code, autorun) {
            (Code::FleeLoop | Code::Overdraw, _) => return,
            (Code::EndingUnreachable, _) => return self.report_ending(&problem.subject, unseen),
            (Code::EffectLoop, Some(_)) => {
                (format!("the autorun at {name} starts again for ever, and the game freezes"), stop)
            }
            (Code::EffectLoop, _) => {
                (format!("{name} loops for ever, and the game freezes"), "give the loop a way out")
            }
            (Code::Fault, _) if problem.message.contains("divides") => {
                let transfer = origin.and_then(|origin| lints::missing_map(self.game, origin));
                let cause = transfer.map_or(
                    "it transfers to a map that does not exist, or calls nest 100 deep".into(),
                    |map| {
                        format!(
                            "it transfers to {}, and `{}` does not exist",
                            project.describe_map(map),
                            project.folder.name(&map_file(map))
                        )
                    },
                );
                (
                    format!("the game stops with an error at {name}: {cause}"),
                    "choose the map again in the editor, or restore its file",
                )
            }
            (Code::Softlock, _) if replay.as_ref().is_some_and(|replay| replay.is_at_a_prompt) => (
                format!("whatever the player answers at {name}, they never get control back"),
                if autorun.is_some() { stop } else { "offer a way out" },
            ),
            _ => (
                self.reword(built, &problem.message),
                "keep the player from this step until it is safe, or give them another way on",
            ),
        };
        let mut finding = match place {
            Some(place) => self.at(problem.code, place, message),
            None => {
                self.about_map(problem.code, replay.as_ref().map_or(self.game.start().0, |replay| replay.map), message)
            }
        };
        if self.findings.iter().any(|other| {
            (other.code, &other.subject) == (finding.code, &finding.subject) && other.severity == Severity::Error
        }) {
            return;
        }
        let is_a_dead_end =
            problem.code == Code::Softlock && replay.as_ref().is_none_or(|replay| !replay.is_at_a_prompt);
        let (doubts, witness) = replay.map_or((Vec::new(), None), |replay| (replay.doubts, Some(replay.steps)));
        self.excuse(&mut finding, doubts.into_iter().chain(unseen.iter().filter(|_| is_a_dead_end).cloned()));
        // One that is sure takes the place of one that is not, and a crash that of the note that its map is missing.
        let is_outdone = |other: &Diagnostic| {
            other.subject == finding.subject
                && (other.code == finding.code
                    || (finding.code == Code::Fault && other.message.contains("transfers to")))
        };
        self.findings.retain(|other| !is_outdone(other));
        self.findings.push(Diagnostic { witness, folded: problem.folded, ..finding.help(help) });
    }
}
