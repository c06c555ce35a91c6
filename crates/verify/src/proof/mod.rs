//! Decides stories whose states are far too many to list.
//!
//! Guided [`play`] shows that most things can happen. For the rest, the interpreter is [`trace`]d to
//! a [`model`] of exact relations on [`diagram`]s, and the [`prover`] answers each question on the
//! [`slice`] of it that the question depends on. Each module's opening says why it loses nothing.

mod aim;
mod bits;
mod chains;
mod coverage;
mod dead_end;
mod diagram;
mod ground;
mod model;
mod path;
mod play;
mod prover;
mod questions;
mod ramble;
mod rooms;
mod rounds;
mod saturate;
mod scout;
mod shorten;
mod slice;
mod spread;
mod stages;
mod token;
mod trace;
mod walker;

use storyproof_engine::{State, interpreter::Halt};
use storyproof_story::*;

use self::{
    bits::Bits,
    coverage::Coverage,
    diagram::Exhausted,
    ground::Ground,
    model::{Bounds, Model, Target},
    play::Record,
    prover::{Goal, Origin, Prover},
    slice::Index,
    walker::{Happening, Walker},
};
use crate::{
    Strategy,
    evidence::Evidence,
    limits::Limits,
    space::{Reduced, Space},
};

const FULL_EFFORT: u64 = 400_000_000;
/// The effort for each second of the time limit in a world that a program wrote. Those questions are quick or hopeless.
const MODEL_EFFORT: u64 = 40_000;

/// What all the questions about one story share.
struct Proof<'m> {
    ground: &'m Ground<'m>,
    /// Or why the story has none.
    traced: &'m Result<(Model<'m>, Index), String>,
    plays: Vec<Record>,
    /// What those plays have entered.
    coverage: Coverage,
    /// How much work one question may take, in steps on diagrams.
    effort: u64,
    /// Whether a program wrote the story.
    is_generated: bool,
    is_guided: bool,
    is_from_save: bool,
}

pub fn decide(
    story: &Story,
    start: &State,
    strategy: Strategy,
    content: Option<&[Option<u32>]>,
    limits: &Limits<'_>,
) -> Evidence {
    let is_guided = !matches!(strategy, Strategy::Symbolic { guided: false } | Strategy::Token);
    let mut reduced = Reduced::of(story, start);
    stages::derive(&mut reduced, story, start);
    let space = Space::new(story, reduced, start, limits);
    let ground = Ground::new(&space);
    let (mut coverage, is_generated) = (Coverage::new(story, content), content.is_some());
    let (mut plays, deeds) = scout::scout(&ground, &mut coverage, is_generated);
    if !is_guided {
        (plays, coverage) = (Vec::new(), Coverage::new(story, content));
    }
    let is_asked = |happening| match happening {
        _ if is_generated && Happening::is_a_slip(happening) => false,
        Happening::Mark(mark) => coverage.is_open(mark),
        _ => !plays.iter().any(|record| record.found.contains_key(&happening)),
    };
    let traced = match space.reduced.sampled {
        Some(variable) => Err(crate::space::too_many_values(story, variable)),
        None => Model::new(&ground, Bits::new(&ground, &deeds), &Walker::new(&ground).control(&space.start), &is_asked),
    };
    let traced = traced.and_then(|mut model| {
        let is_bare = strategy == Strategy::Symbolic { guided: false };
        if !is_bare {
            token::place(&mut model, ground.rooms.len(), &deeds, strategy == Strategy::Token);
        }
        // A writer's world has many points only by having many shops and menus, and is large in its quests all the same.
        model.is_tangled = is_bare || (model.is_tangled && is_generated && !model.has_token);
        let index = Index::new(&ground, &mut model);
        model.diagrams.check().map(|()| (model, index)).map_err(|exhausted| reason(exhausted, None))
    });
    let effort = if is_generated { limits.seconds().saturating_mul(MODEL_EFFORT) } else { FULL_EFFORT };
    let is_from_save = *start != State::new(story, 0);
    questions::answer_all(&Proof {
        ground: &ground,
        traced: &traced,
        plays,
        coverage,
        effort,
        is_generated,
        is_guided,
        is_from_save,
    })
}

impl<'m> Proof<'m> {
    /// Only for a story that has a model.
    fn model(&self) -> &'m (Model<'m>, Index) {
        self.traced.as_ref().expect("questions are put only to a story with a model")
    }

    fn origin(&self) -> Origin {
        Origin { point: self.model().0.start, words: self.ground.space.start.clone() }
    }

    fn prover(&self, origin: Origin, effort: u64) -> Prover<'m> {
        Prover::new(self.ground, &self.model().0, &self.model().1, origin, self.is_guided, effort)
    }

    /// The states from which one move leads to a wanted happening.
    fn goals(&self, prover: &mut Prover<'_>, is_wanted: impl Fn(Happening) -> bool) -> Vec<Goal> {
        let wanted =
            |target| matches!(target, Target::Happening(happening) if is_wanted(happening)).then_some(Bounds::ALL);
        Goal::of_moves(prover.model, self.ground.rooms.len(), &mut prover.diagrams, wanted)
    }

    /// The roaming states in which a rule's condition has a wanted value.
    fn rule_goals(
        &self,
        prover: &mut Prover<'_>,
        rule: RuleId,
        is_wanted: impl Fn(Result<bool, Halt>) -> bool,
    ) -> Vec<Goal> {
        let (story, model, diagrams) = (self.ground.story, prover.model, &mut prover.diagrams);
        let goal = |(room, scenes): (usize, &Vec<SceneId>)| {
            let states = Bounds::where_true(story, diagrams, &model.bits, scenes[0], |reader| {
                is_wanted(reader.holds(story[rule].condition))
            });
            Goal::at(room, states.combine(model.points[room].quiet, |a, b| diagrams.compose(a, b)))
        };
        self.ground.rooms.scenes.iter().enumerate().map(goal).filter(|goal| goal.states.may != diagram::NONE).collect()
    }
}

/// Why a question was given up, naming the counter that it turned on.
fn reason(exhausted: Exhausted, counter: Option<&str>) -> String {
    let advice = counter.map_or("split the story into chapters, so that less is in play at once".into(), |name| {
        format!("it turns on `{name}`: give that a smaller `max`, or a source that never runs dry")
    });
    match exhausted {
        Exhausted::Limit(limit) => format!("{}, or else {advice}", limit.reason("the proof")),
        Exhausted::Effort => format!("the proof grew too large; {advice}"),
    }
}

fn vague_reason(counter: Option<&str>) -> String {
    match counter {
        Some(name) => format!(
            "it turns on arithmetic with `{name}`, which has too many values; only add constants to it and compare it with constants, or give it a range of at most 128"
        ),
        None => "a condition can go too many ways; split it".into(),
    }
}
