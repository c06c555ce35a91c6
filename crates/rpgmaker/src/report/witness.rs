//! Replays a witness to learn what it rests on.
//!
//! The verifier may leave a parallel event waiting for as long as it likes, and the engine does not. So a witness that
//! does is played again with each parallel event run as soon as it can, and stands as sure only if it ends as badly.

use std::collections::BTreeSet;

use foldhash::HashSet;
use storyproof_diagnostic::Code;
use storyproof_engine::{Dice, Event, Fault, Input, Outcome, Pause, State, StepError, step};
use storyproof_playthrough::{Step, parse_actions, record};
use storyproof_project::Place;
use storyproof_story::{BodyId, MarkId, Story, VariableId};
use storyproof_syntax::Fragment;
use storyproof_verify::{Options, verify_model};

use super::Built;
use crate::{doubt::Doubt, manifest::Manifest};

/// How many states of a loop or a trap are looked at for code that could lead out of it.
const MOST_LOOKED_AT: usize = 2000;
/// How many turns parallel events may take between two steps of the player's.
const MOST_TURNS: usize = 50;

pub struct Replayer<'m> {
    pub built: Built<'m>,
    manifest: &'m Manifest,
    options: Options<'m>,
    parallels: Vec<Input>,
    obstructions: Vec<VariableId>,
}

pub struct Replay {
    pub steps: Vec<String>,
    pub doubts: Vec<Doubt>,
    /// The lists that run again and again at its end.
    pub looping: Vec<Place>,
    pub is_at_a_prompt: bool,
    pub map: u32,
}

#[derive(Clone)]
struct Play {
    state: State,
    inputs: Vec<Input>,
    /// The marks entered, each once, and those entered since the player last roamed.
    marks: BTreeSet<MarkId>,
    recent: std::collections::VecDeque<MarkId>,
    doubts: Vec<Doubt>,
}

impl Play {
    /// Says whether the input was taken.
    fn take(&mut self, story: &Story, input: Input) -> bool {
        const KEPT: usize = 2000;
        let mut sink = |event: Event<'_>| {
            if let Event::Entered(mark) = event {
                // A chain that never ends enters the same few marks a million times.
                if self.recent.len() < KEPT {
                    self.marks.insert(mark)
                } else {
                    self.recent.pop_front().is_some()
                };
                self.recent.push_back(mark);
            }
        };
        let is_taken = !matches!(step(story, &mut self.state, input, &mut sink), Err(StepError::Refused(_)));
        self.inputs.extend(is_taken.then_some(input));
        if self.state.pause() == Pause::Roaming {
            self.marks.extend(self.recent.drain(..));
        }
        is_taken
    }
}

impl<'m> Replayer<'m> {
    pub fn new(built: Built<'m>, manifest: &'m Manifest, options: Options<'m>) -> Self {
        let (story, model) = (&built.world.story, built.model);
        let bodies = story
            .rows::<BodyId>()
            .filter(|(_, body)| model.parallels.contains(&body.name))
            .map(|(id, _)| Input::Talk(id));
        let entries = story
            .entries
            .iter()
            .filter(|&&entry| model.parallels.contains(&story.full_name(entry)))
            .map(|&entry| Input::Start(entry));
        let obstructions =
            story.rows::<VariableId>().filter(|(_, variable)| model.obstructions.contains(&variable.name));
        Self {
            built,
            manifest,
            options,
            parallels: bodies.chain(entries).collect(),
            obstructions: obstructions.map(|(id, _)| id).collect(),
        }
    }

    fn doubts_of(&self, marks: impl Iterator<Item = MarkId>) -> impl Iterator<Item = Doubt> {
        marks.filter_map(|mark| self.built.note_of(mark)?.doubt.clone())
    }

    /// The play after one parallel event has had a turn that changes something. `Err` if there is no telling what one does.
    fn next_turn(&self, play: &Play) -> Result<Option<Play>, ()> {
        let story = &self.built.world.story;
        let values =
            |state: &State| (state.scene(story), story.ids().map(|id| state.value(story, id)).collect::<Vec<_>>());
        for &input in &self.parallels {
            if matches!(input, Input::Talk(body) if story[body].home != Some(play.state.scene(story))) {
                continue;
            }
            let mut turn = play.clone();
            turn.take(story, input);
            // A parallel event that goes on from where it was is the sure one of its two ways.
            while matches!(turn.state.pause(), Pause::Chance(_)) && self.is_resuming(&turn) {
                turn.take(story, Input::Roll(1));
            }
            match turn.state.pause() {
                Pause::Roaming if values(&turn.state) == values(&play.state) => {}
                Pause::Roaming | Pause::Over(_) => return Ok(Some(turn)),
                _ => return Err(()),
            }
        }
        Ok(None)
    }

    fn is_resuming(&self, play: &Play) -> bool {
        let story = &self.built.world.story;
        let Pause::Chance(random) = play.state.pause() else { return false };
        let doubts = story[random]
            .branches
            .iter()
            .map(|&(_, entry)| self.built.note(story.site(entry).span).and_then(|note| note.doubt.as_ref()));
        doubts.eq([None, Some(&Doubt::Parallel)])
    }

    /// Plays `inputs`. If `is_eager`, parallel events take their turns when they can, and not when the inputs say.
    fn play(&self, inputs: &[Input], is_eager: bool) -> Option<Play> {
        let (story, mut state) = (&self.built.world.story, State::new(&self.built.world.story, 0));
        state.set_dice(Dice::Host);
        let mut play =
            Play { state, inputs: Vec::new(), marks: BTreeSet::new(), recent: Default::default(), doubts: Vec::new() };
        play.take(story, Input::Continue);
        let mut is_skipping = false;
        for input in inputs.iter().copied().map(Some).chain([None]) {
            for turns in 0.. {
                let turn = if play.state.pause() == Pause::Roaming && !play.doubts.contains(&Doubt::Parallel) {
                    self.next_turn(&play)
                } else {
                    Ok(None)
                };
                match turn {
                    Ok(None) => break,
                    Ok(Some(turn)) if is_eager && turns < MOST_TURNS => play = turn,
                    _ if is_eager => return None,
                    _ if input.is_some_and(|input| self.parallels.contains(&input)) => break,
                    _ => play.doubts.push(Doubt::Parallel),
                }
            }
            let Some(input) = input else { break };
            let is_roaming = play.state.pause() == Pause::Roaming;
            if is_roaming && self.obstructions.iter().any(|&flag| play.state.value(story, flag) != 0) {
                play.doubts.push(Doubt::Positions);
            }
            is_skipping = is_eager
                && (self.parallels.contains(&input) || (is_skipping && !play.state.inputs(story).contains(&input)));
            if !is_skipping && !play.take(story, input) {
                return None;
            }
        }
        Some(play)
    }

    /// The marks that can be entered from a prompt or a roll before the player roams again.
    fn beyond(&self, play: &Play) -> Vec<MarkId> {
        let (story, mut marks) = (&self.built.world.story, Vec::new());
        let (mut pending, mut seen) = (vec![play.state.clone()], HashSet::default());
        while let Some(state) = pending.pop().filter(|_| seen.len() < MOST_LOOKED_AT) {
            for input in state.inputs(story).into_iter().filter(|_| state.pause() != Pause::Roaming) {
                let mut next = Play {
                    state: state.clone(),
                    inputs: Vec::new(),
                    marks: BTreeSet::new(),
                    recent: Default::default(),
                    doubts: Vec::new(),
                };
                next.take(story, input);
                marks.extend(next.recent);
                if seen.insert((
                    next.state.words().to_vec(),
                    next.state.control().at,
                    next.state.control().stack.clone(),
                )) {
                    pending.push(next.state);
                }
            }
        }
        marks
    }

    /// Whether the game is as badly off after `eager` as after `lazy`.
    fn ends_alike(&self, eager: &Play, lazy: &Play, code: Code) -> bool {
        let (story, at) = (&self.built.world.story, |play: &Play| play.state.control().at);
        match (eager.state.pause(), lazy.state.pause()) {
            (Pause::Over(Outcome::Fault(eager)), Pause::Over(Outcome::Fault(lazy))) => {
                eager == lazy || (eager, code) == (Fault::Runaway, Code::EffectLoop)
            }
            (Pause::Roaming, Pause::Roaming) => {
                let from_there = verify_model(
                    self.built.world,
                    &vec![None; story.marks.len()],
                    &Options { from: Some(&eager.state), ..self.options },
                );
                from_there.endings.iter().all(|ending| ending.reachable == Some(false))
            }
            (pause, other) => pause == other && at(eager) == at(lazy) && eager.state.words() == lazy.state.words(),
        }
    }

    pub fn examine(&self, steps: &[String], code: Code) -> Replay {
        let story = &self.built.world.story;
        let lines = parse_actions(self.built.world, Fragment::file(0, &steps.join("\n")), &mut Vec::new());
        let steps_taken = lines.iter().flat_map(|line| (0..line.times).flat_map(|_| &line.steps));
        let inputs: Vec<_> =
            steps_taken.filter_map(|(_, step)| if let Step::Do(input) = step { Some(*input) } else { None }).collect();
        let Some(mut play) = self.play(&inputs, false) else {
            return Replay {
                steps: steps.into(),
                doubts: vec![Doubt::Numbers],
                looping: Vec::new(),
                is_at_a_prompt: false,
                map: 0,
            };
        };
        if play.doubts.contains(&Doubt::Parallel) && !self.manifest.accepts(Doubt::Parallel.name()) {
            play = self.play(&inputs, true).filter(|eager| self.ends_alike(eager, &play, code)).unwrap_or(play);
        }
        let beyond = self.beyond(&play);
        let is_endless = play.state.pause() == Pause::Over(Outcome::Fault(Fault::Runaway));
        let repeated = play.recent.iter().copied().filter(|_| is_endless).chain(beyond.iter().copied());
        let mut looping: Vec<_> = repeated
            .filter_map(|mark| self.built.note_of(mark)?.content.filter(|content| content.branch.is_none()))
            .map(|content| content.place)
            .collect();
        looping.sort_unstable();
        looping.dedup();
        // A route that is blocked after all freezes the game, which is no better.
        let passed = self
            .doubts_of(play.recent.iter().rev().chain(&play.marks).copied())
            .filter(|doubt| *doubt != Doubt::Routes);
        // What can only go more ways than it does in the game cannot be what shuts the player in.
        let ahead = self.doubts_of(beyond.into_iter()).filter(|doubt| matches!(doubt, Doubt::Command(_)));
        let scene = &story[play.state.scene(story)].name;
        Replay {
            steps: record(story, &play.inputs),
            doubts: ahead.chain(passed).chain(play.doubts.iter().cloned()).collect(),
            looping,
            is_at_a_prompt: play.state.pause().is_prompt(),
            map: scene.split(' ').next().and_then(|map| map.parse().ok()).unwrap_or_default(),
        }
    }
}
