//! Runs a playthrough on the engine.

use storyproof_diagnostic::{Code, Diagnostic, Span, listed};
use storyproof_engine::{Dice, Event, Fault, Input, Outcome, Pause, Refusal, Sink, State, StepError};
use storyproof_story::*;
use storyproof_syntax::composed;

use crate::{Line, Step, describe_pause, describe_values};

/// A game that a playthrough drives. It dismisses messages and waits for sleepers by itself.
pub struct Player<'s, S> {
    story: &'s Story,
    /// The game.
    pub state: State,
    /// Hears every event.
    pub sink: S,
    /// If set, collects each input sent, with the rolls that the seeded dice came to.
    pub inputs: Option<Vec<Input>>,
    /// Whether a `[Random]` after the last step waits, because more steps are to come.
    pub waits_for_rolls: bool,
    /// The messages since the last action.
    heard: Vec<String>,
}

/// Why a playthrough did not run to its end.
#[derive(Clone, Debug, PartialEq)]
pub struct Stuck {
    /// The step, and what was wrong.
    pub diagnostic: Box<Diagnostic>,
    /// The story's own fault, if that is what stopped it.
    pub fault: Option<Fault>,
}

/// What went wrong with a step, and the next thing to try.
enum Failure {
    Step(String, String),
    Fault(Fault),
}

/// Keeps the messages for `expect`, and passes everything on.
struct Listener<'p, S> {
    heard: &'p mut Vec<String>,
    sink: &'p mut S,
}

impl<S: Sink> Sink for Listener<'_, S> {
    fn event(&mut self, event: Event<'_>) {
        // A chain that runs away can say a million things, and no `expect` is about those.
        const MESSAGES_KEPT: usize = 100_000;
        if let (Event::Message(_, line) | Event::Narration(line), ..MESSAGES_KEPT) = (event, self.heard.len()) {
            self.heard.push(composed(line.words.to_string()));
        }
        self.sink.event(event);
    }

    fn ran(&mut self, pc: Pc) {
        self.sink.ran(pc);
    }
}

impl<'s, S: Sink> Player<'s, S> {
    /// Takes over a game, new or not.
    pub fn new(story: &'s Story, mut state: State, sink: S) -> Self {
        state.set_dice(Dice::Host);
        Self { story, state, sink, inputs: None, waits_for_rolls: false, heard: Vec::new() }
    }

    /// Runs every line. A fault before the first step is reported at `start`.
    pub fn run(&mut self, lines: &[Line], start: Span) -> Result<(), Stuck> {
        let mut steps = lines.iter().flat_map(|line| {
            (0..line.times).flat_map(move |round| line.steps.iter().map(move |step| (line, round, step)))
        });
        let waits = self.waits_for_rolls;
        // A `[Random]` waits only if the next thing to do is a `roll`.
        let rolls_next = |ahead: &mut dyn Iterator<Item = (_, _, &(Span, Step))>| {
            let is_action = |step: &&Step| matches!(step, Step::Do(_) | Step::ChooseText(_) | Step::Set(..));
            const CHECKS_LOOKED_PAST: usize = 1000;
            ahead
                .take(CHECKS_LOOKED_PAST)
                .map(|(.., (_, step))| step)
                .find(is_action)
                .map_or(waits, |step| matches!(step, Step::Do(Input::Roll(_))))
        };
        let mut outcome =
            self.run_on(|| rolls_next(&mut steps.clone())).map_err(|failure| self.stuck(failure, start, None));
        while let (Ok(()), Some((line, round, (span, step)))) = (&outcome, steps.next()) {
            let done = self.take(step).and_then(|()| self.run_on(|| rolls_next(&mut steps.clone())));
            outcome = done.map_err(|failure| self.stuck(failure, *span, (line.times > 1).then_some(round + 1)));
        }
        outcome
    }

    fn stuck(&self, failure: Failure, span: Span, round: Option<u64>) -> Stuck {
        let round = round.map_or(String::new(), |round| format!(", in round {round}"));
        let failed = |message: String| Diagnostic::new(Code::TestFailed, span, message + &round);
        match failure {
            Failure::Step(message, help) => Stuck { diagnostic: failed(message).help(help).into(), fault: None },
            Failure::Fault(fault) => {
                let mut diagnostic = failed(fault.to_string()).help("`verify` explains where and why");
                if let Some(division) =
                    self.story.divisions.iter().find(|division| Fault::DivisionByZero(division.expr) == fault)
                {
                    diagnostic = diagnostic.see(division.span, "here");
                }
                Stuck { diagnostic: diagnostic.into(), fault: Some(fault) }
            }
        }
    }

    /// Runs past everything that needs no step.
    fn run_on(&mut self, rolls_next: impl Fn() -> bool) -> Result<(), Failure> {
        loop {
            match self.state.pause() {
                Pause::Ready | Pause::Message(_) | Pause::Host(_) => self.send(Input::Continue)?,
                Pause::Chance(random) if !rolls_next() => {
                    let roll = self.state.roll(&self.story[random]);
                    self.send(Input::Roll(roll))?;
                }
                _ => return Ok(()),
            }
        }
    }

    fn send(&mut self, input: Input) -> Result<(), Failure> {
        let mut sink = Listener { heard: &mut self.heard, sink: &mut self.sink };
        let outcome = storyproof_engine::step(self.story, &mut self.state, input, &mut sink);
        if let (Some(inputs), false) =
            (&mut self.inputs, input == Input::Continue || matches!(outcome, Err(StepError::Refused(_))))
        {
            inputs.push(input);
        }
        outcome.map_err(|error| match error {
            StepError::Fault(fault) => Failure::Fault(fault),
            StepError::Refused(refusal) => self.refused(refusal),
        })
    }

    fn refused(&self, refusal: Refusal) -> Failure {
        Failure::Step(format!("this step cannot be taken: {refusal}"), describe_pause(self.story, &self.state))
    }

    fn take(&mut self, step: &Step) -> Result<(), Failure> {
        let (story, state) = (self.story, &self.state);
        let check = |holds: bool, message: &str, help: &dyn Fn() -> String| {
            if holds { Ok(()) } else { Err(Failure::Step(message.into(), help())) }
        };
        let is_over = |outcome| {
            check(state.pause() == Pause::Over(outcome), "the game has not ended so", &|| describe_pause(story, state))
        };
        let input = match step {
            Step::Do(input) => *input,
            Step::ChooseText(text) => Input::Choose(self.position_of(text)?),
            Step::Set(variables, value) => {
                let running = variables
                    .iter()
                    .find(|&&variable| state.read(story, |reader| reader.is_running(story[variable].chapter)));
                Input::Set(*running.unwrap_or(&variables[0]), *value)
            }
            Step::Ending(ending) => return is_over(Outcome::Ending(*ending)),
            Step::GameOver => return is_over(Outcome::GameOver),
            Step::Expect(words) => {
                let is_heard = self
                    .heard
                    .iter()
                    .any(|message| message.contains(words) || message.replace('\n', " ").contains(words));
                let heard = || {
                    if self.heard.is_empty() {
                        "there was no message".into()
                    } else {
                        format!("the messages were {}", listed(&self.heard))
                    }
                };
                return check(is_heard, "no message since the last action has these words", &heard);
            }
            Step::Assert(condition) => {
                let holds = state.read(story, |reader| reader.holds(*condition)) == Ok(true);
                return check(holds, "this does not hold", &|| describe_values(story, state, *condition));
            }
        };
        if let Input::Talk(body) | Input::Touch(body) = input
            && let Some(time) = self.state.sleeps_for(body)
        {
            self.send(Input::Wait(time))?;
        }
        if !matches!(input, Input::Assume(_) | Input::Roll(_)) {
            self.heard.clear();
        }
        self.send(input)
    }

    fn position_of(&self, text: &str) -> Result<u32, Failure> {
        let Some(Event::Choice(offers)) = self.state.prompt(self.story) else {
            return Err(self.refused(Refusal::NotNow));
        };
        let offer = offers.iter().find(|offer| composed(offer.words.to_string()) == text);
        offer.map(|offer| offer.position).ok_or_else(|| self.refused(Refusal::NotOffered))
    }
}
