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
mod listing;
mod model;
mod path;
mod play;
mod prover;
mod questions;
mod ramble;
mod rooms;
mod rounds;
mod saturate;
mod shorten;
mod slice;
mod spread;
mod stages;
mod trace;
mod walker;

use rayon::prelude::*;
use storyproof_engine::{State, interpreter::Halt};
use storyproof_story::*;

use self::{
    bits::Bits,
    coverage::Coverage,
    diagram::Exhausted,
    ground::Ground,
    model::{Bounds, Model, Target},
    play::{Guide, Record, Temper},
    prover::{Goal, Origin, Prover},
    ramble::Rambles,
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
/// Such a world is rambled through for longer instead.
const MODEL_PATIENCE: usize = 150_000;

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
    let is_guided = !matches!(strategy, Strategy::Symbolic { guided: false } | Strategy::Listed);
    let mut reduced = Reduced::of(story, start);
    stages::derive(&mut reduced, story, start);
    let space = Space::new(story, reduced, start, limits);
    let ground = Ground::new(&space);
    let has_gold = space.reduced.reads(VariableId::GOLD);
    let temper = |is_contrary, is_lazy, is_spendthrift| Temper { is_contrary, is_lazy, is_spendthrift };
    let tempers = [
        temper(false, false, false),
        temper(true, false, false),
        temper(false, true, false),
        temper(true, true, false),
        temper(false, false, true),
    ];
    let mut plays: Vec<_> = tempers[..4 + usize::from(has_gold)]
        .par_iter()
        .map(|&temper| play::play(&ground, &space.start, temper, &Guide::FREE))
        .collect();

    let hurry = |(record, temper): (&Record, Temper)| {
        let (&last, _) = record
            .found
            .iter()
            .filter(|(found, _)| matches!(found, Happening::Ending(_)))
            .max_by_key(|(_, (taken, _))| taken)?;
        let mut ends = |walker: &Walker<'_>, _: &[u64]| {
            walker.happenings.iter().any(|found| matches!(found, Happening::Ending(_)))
        };
        let mut walker = Walker::new(&ground);
        Some(play::tour(
            &ground,
            &shorten::shorten(&mut walker, &space.start, record.steps_to(last)?, None, false, &mut ends),
            temper,
        ))
    };
    let tours: Vec<_> = plays[..2].par_iter().zip(tempers).filter_map(hurry).collect();
    plays.extend(tours);
    let mut coverage = Coverage::new(story, content);
    plays.iter().for_each(|record| coverage.note(record));
    coverage.rule_out(&ground, &[]);
    let (mut thorough, is_generated) = (0..2, content.is_some());
    let is_missed = |ending| !plays.iter().any(|record| record.found.contains_key(&Happening::Ending(ending)));
    if coverage.is_poor() || (is_generated && story.ids().any(is_missed)) {
        thorough = plays.len()..plays.len() + 2;
        for Rambles { record, marks } in [1, 2]
            .into_par_iter()
            .map(|seed| ramble::ramble(&ground, seed, if is_generated { MODEL_PATIENCE } else { 0 }))
            .collect::<Vec<_>>()
        {
            marks.into_iter().for_each(|mark| coverage.settle(mark));
            plays.push(record);
        }
    }
    let deeds: Vec<_> = plays[thorough]
        .par_iter()
        .flat_map_iter(|record| Walker::new(&ground).deeds(&space.start, &record.steps))
        .collect();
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
        // A writer's world has that many only by having many shops and menus, and is large in its quests all the same.
        model.is_tangled = (model.is_tangled && is_generated) || strategy == Strategy::Symbolic { guided: false };
        model.is_long |= strategy == Strategy::Listed;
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
