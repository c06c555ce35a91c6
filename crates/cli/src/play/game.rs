//! A game being played: its steps, undo, saves, recording, and carrying on in an edited story.

use std::{collections::VecDeque, path::Path};

use storyproof_compile::{Compiled, World};
use storyproof_diagnostic::{Code, Diagnostic, Sources, Span};
use storyproof_engine::{Dice, Event, Input, Pause, Sink, State, StepError, step};
use storyproof_playthrough::Entry;
use storyproof_playthrough::{Line, Player, spell};
use storyproof_report::{Report, Verdict, excerpt};
use storyproof_save::{Lost, Save};
use storyproof_story::Story;

use super::view;
use crate::{files, translate::Language};

const MOST_UNDOS: usize = 500;

pub struct Game {
    sources: Sources,
    world: World,
    pub state: State,
    pub log: Vec<Entry>,
    /// The steps since the start, or since a save was loaded.
    recording: Vec<String>,
    history: VecDeque<Checkpoint>,
    /// The worst that has gone wrong.
    pub verdict: Verdict,
}

/// The game before a decision. It is a save, so that it outlasts edits to the story.
struct Checkpoint {
    save: Save,
    log: usize,
    recording: usize,
}

fn logger<'a>(story: &'a Story, log: &'a mut Vec<Entry>) -> impl Sink + 'a {
    move |event: Event<'_>| log.extend(Entry::of(story, event))
}

impl Game {
    pub fn new(mut sources: Sources, world: World, seed: u64) -> Self {
        sources.name_by_path();
        let mut state = State::new(&world.story, seed);
        state.set_dice(Dice::Host);
        let story = &world.story;
        let log = Vec::from_iter((story.scenes.len() > 1).then(|| Entry::Title(story.scenes[0].name.clone())));
        Self { sources, world, state, log, recording: Vec::new(), history: VecDeque::new(), verdict: Verdict::Pass }
    }

    pub fn story(&self) -> &Story {
        &self.world.story
    }

    fn say(&mut self, aside: impl Into<String>) {
        self.log.push(Entry::Aside(aside.into()));
    }

    fn complain(&mut self, mistakes: impl IntoIterator<Item = Diagnostic>) {
        for mistake in mistakes {
            self.log.push(Entry::Mistake(excerpt(&self.sources, &mistake)));
            self.verdict = match mistake.code {
                Code::NotCarriedOver => self.verdict,
                Code::TestFailed if self.verdict != Verdict::Invalid => Verdict::Fail,
                _ => Verdict::Invalid,
            };
        }
    }

    fn checkpoint(&mut self) {
        self.history.drain(..usize::from(self.history.len() == MOST_UNDOS));
        self.history.push_back(Checkpoint {
            save: Save::of(self.story(), &self.state),
            log: self.log.len(),
            recording: self.recording.len(),
        });
    }

    /// Takes one input, and goes on to the next thing that the player should see.
    pub fn send(&mut self, input: Input) {
        if let Some(step) = spell(self.story(), input) {
            self.checkpoint();
            self.log.push(Entry::Deed(view::label(self.story(), &self.state, input)));
            self.recording.push(step);
        }
        self.step(input);
        self.run_on();
    }

    fn step(&mut self, input: Input) {
        let outcome = step(&self.world.story, &mut self.state, input, &mut logger(&self.world.story, &mut self.log));
        if let Err(error) = outcome {
            if let (StepError::Refused(_), Some(checkpoint)) = (error, self.history.back()) {
                self.recording.truncate(checkpoint.recording);
                self.history.pop_back();
            }
            self.say(error.to_string());
        }
    }

    /// Runs past whatever needs nothing of the player.
    pub fn run_on(&mut self) {
        loop {
            let input = match self.state.pause() {
                Pause::Ready | Pause::Host(_) => Input::Continue,
                Pause::Chance(random) => Input::Roll(self.state.roll(&self.world.story[random])),
                _ => return,
            };
            self.recording.extend(spell(self.story(), input));
            self.step(input);
        }
    }

    /// Runs a typed line: a command, a number from the menu, or playthrough steps. Says whether to go on.
    pub fn command(&mut self, line: &str) -> bool {
        let (word, rest) = line.trim().split_once(' ').map_or((line.trim(), ""), |(word, rest)| (word, rest.trim()));
        match (word, rest) {
            ("quit", "") => return false,
            ("undo", "") => self.undo(),
            ("why", "") => self.log.extend(view::why(&self.world.story, &self.state).into_iter().map(Entry::Narration)),
            ("inventory", "") => self.say(view::inventory(self.story(), &self.state)),
            ("save" | "load" | "record", "") => self.say(format!("name a file: `{word} FILE`")),
            ("save", path) => self.save(path.as_ref()),
            ("record", path) => self.record(path.as_ref()),
            ("load", path) => self.load(path.as_ref()),
            (number, "") if let Ok(number) = number.parse::<usize>() => {
                match view::menu(self.story(), &self.state).get(number.wrapping_sub(1)) {
                    Some(&(_, input)) => self.send(input),
                    None => self.say(format!("the menu has no {number}")),
                }
            }
            _ => {
                let file = self.sources.add("input", line);
                let steps = files::steps(&mut self.world, &self.sources, file);
                self.take_steps(steps);
            }
        }
        true
    }

    pub fn replay(&mut self, path: &Path) {
        let steps = files::playthrough(&mut self.world, &mut self.sources, path);
        self.take_steps(steps);
    }

    fn take_steps(&mut self, steps: Result<(Vec<Line>, Span), Vec<Diagnostic>>) {
        let (lines, start) = match steps {
            Ok(steps) => steps,
            Err(mistakes) => return self.complain(mistakes),
        };
        self.checkpoint();
        let story = &self.world.story;
        let (outcome, state, inputs) = {
            let mut player = Player::new(story, self.state.clone(), logger(story, &mut self.log));
            player.inputs = Some(Vec::new());
            (player.run(&lines, start), player.state, player.inputs)
        };
        let inputs = inputs.unwrap_or_default();
        self.state = state;
        self.recording.extend(storyproof_playthrough::record(story, &inputs));
        self.history.truncate(self.history.len() - usize::from(inputs.is_empty()));
        self.complain(outcome.err().map(|stuck| *stuck.diagnostic));
    }

    fn adopt(&mut self, mut state: State) {
        state.set_dice(Dice::Host);
        self.state = state;
    }

    pub fn undo(&mut self) {
        if !self.rewind() {
            self.say("there is nothing to undo");
        }
    }

    /// Goes back to the last decision whose line the story still has.
    fn rewind(&mut self) -> bool {
        while let Some(checkpoint) = self.history.pop_back() {
            if let Some((state, _)) = carry_over(&checkpoint.save, self.story()) {
                self.log.truncate(checkpoint.log);
                self.recording.truncate(checkpoint.recording);
                self.adopt(state);
                self.run_on();
                return true;
            }
        }
        false
    }

    fn write(&mut self, path: &Path, text: &str, done: &str) {
        match files::write(&mut self.sources, path, text.as_bytes()) {
            Ok(()) => self.say(format!("{done} {}", path.display())),
            Err(mistake) => self.complain([*mistake]),
        }
    }

    pub fn save(&mut self, path: &Path) {
        self.write(path, &Save::of(self.story(), &self.state).to_text(), "saved to");
    }

    pub fn record(&mut self, path: &Path) {
        let ending = view::ending(self.story(), &self.state);
        let text: String = self.recording.iter().chain(&ending).map(|step| format!("{step}\n")).collect();
        self.write(path, &text, "recorded to");
    }

    pub fn load(&mut self, path: &Path) {
        let mut mistakes = Vec::new();
        if let Some(state) = files::save(&self.world.story, &mut self.sources, path, &mut mistakes) {
            self.adopt(state);
            self.history.clear();
            self.recording = vec![format!("# These steps follow the save {:?}.", path.display().to_string())];
            self.log = vec![Entry::Title(self.story()[self.state.scene(self.story())].name.clone())];
            self.log.extend(self.state.prompt(&self.world.story).and_then(|event| Entry::of(&self.world.story, event)));
        }
        self.complain(mistakes);
    }

    /// Carries the game over into the world as it is on disk now. If that has mistakes, gives them and changes nothing.
    pub fn reload(&mut self, path: &Path, language: &Language) -> Result<(), String> {
        let (mut sources, world) = match language.compile(path) {
            Compiled { sources, world: Some(world), .. } => (sources, world),
            broken => return Err(Report::check(broken).human()),
        };
        sources.name_by_path();
        let (save, seed) = (Save::of(self.story(), &self.state), self.state.luck().0);
        let was_reading = matches!(self.state.pause(), Pause::Message(_));
        (self.sources, self.world) = (sources, world);
        match carry_over(&save, self.story()) {
            Some((state, lost)) => {
                self.adopt(state);
                // The line being read may be the one that was edited.
                let is_line = |entry: &Entry| matches!(entry, Entry::Speech(..) | Entry::Narration(_));
                if let (true, Some(line), Some(Some(edited))) = (
                    was_reading,
                    self.log.iter().rposition(is_line),
                    self.state.prompt(self.story()).map(|event| Entry::of(self.story(), event)),
                ) {
                    self.log[line] = edited;
                }
                lost.into_iter().for_each(|lost| self.say(lost.to_string()));
            }
            None if self.rewind() => {
                self.say("the line that you were at is gone, so you are back at your last decision")
            }
            None => {
                *self = Self::new(self.sources.clone(), std::mem::take(&mut self.world), seed);
                self.say("the line that you were at is gone, so the game starts again");
            }
        }
        self.run_on();
        Ok(())
    }
}

/// The saved game in `story`, unless the script that it was running cannot go on.
fn carry_over(save: &Save, story: &Story) -> Option<(State, Vec<Lost>)> {
    let restored = save.restore(story).ok()?;
    (!restored.lost.iter().any(|lost| matches!(lost, Lost::Place(_)))).then_some((restored.state, restored.lost))
}
