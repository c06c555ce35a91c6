//! Whether a goal can always be reached; and if not, the step that puts it out of reach and what is lost.
//!
//! A play that ends without the goal is only a suspect. Nothing is called a dead end until the goal is
//! proved unreachable from the very state that the witness leads to.

use storyproof_engine::Pause;
use storyproof_story::*;

use super::{
    Proof,
    diagram::{ALL, NONE},
    model::Bounds,
    play::{Guide, Temper, play},
    prover::{Goal, Open, Origin, Prover},
    saturate::Saturation,
    shorten::shorten,
    walker::{Happening, Step, Walker},
};
use crate::{
    blame,
    evidence::{DeadEnd, Fatal, Loss},
};

/// What a proof that only improves an explanation may take, and how many may run out before the rest are skipped.
const QUICK_EFFORT: u64 = 2_000_000;
const MOST_FAILURES: usize = 2;
/// What it may take to prove that the end of a play is lost: this, or so much for each variable of a long story.
const SURE_EFFORT: u64 = 25_000_000;
const SURE_EFFORT_FOR_A_VARIABLE: u64 = 10_000;

/// What must stay within reach.
#[derive(Clone, Copy)]
pub enum Aim {
    AnyEnding,
    Rule(RuleId),
}

impl Aim {
    fn is_met_by(self, happening: Happening) -> bool {
        match self {
            Self::AnyEnding => matches!(happening, Happening::Ending(_)),
            Self::Rule(rule) => happening == Happening::Holds(rule),
        }
    }
}

struct Inquiry<'p, 'm> {
    proof: &'p Proof<'m>,
    aim: Aim,
    walker: Walker<'m>,
}

/// A witness that ends in a dead end, or `None` if there is no dead end.
pub fn find(proof: &Proof<'_>, aim: Aim) -> Result<Option<(Vec<Step>, DeadEnd)>, Open> {
    let mut inquiry = Inquiry { proof, aim, walker: Walker::new(proof.ground) };
    for record in &proof.plays {
        if inquiry.walker.pause(&record.words) == Pause::Roaming
            && let Some(found) = inquiry.examine(&record.steps)
        {
            return Ok(Some(found));
        }
    }
    // This is the claim that matters most, so it gets more than the others.
    let mut prover = proof.prover(proof.origin(), proof.effort.saturating_mul(10).min(super::FULL_EFFORT));
    let goals = inquiry.goals(&mut prover);
    let Some(steps) = prover.strand(&goals)? else { return Ok(None) };
    let words = inquiry.walker.replay(&proof.ground.space.start, steps.iter().copied()).unwrap_or_default();
    let plain = || (steps.clone(), DeadEnd { slots: blame::slots(proof.ground.space, &words), ..DeadEnd::default() });
    Ok(Some(inquiry.examine(&steps).unwrap_or_else(plain)))
}

impl<'m> Inquiry<'_, 'm> {
    fn goals(&self, prover: &mut Prover<'_>) -> Vec<Goal> {
        match self.aim {
            Aim::AnyEnding => self.proof.goals(prover, |happening| self.aim.is_met_by(happening)),
            Aim::Rule(rule) => self.proof.rule_goals(prover, rule, |value| value == Ok(true)),
        }
    }

    /// Steps with which guided play meets the aim from this state.
    fn win_by_play(&self, words: &[u64]) -> Option<Vec<Step>> {
        let ground = self.proof.ground;
        if let Aim::Rule(rule) = self.aim
            && Walker::new(ground).pause(words) == Pause::Roaming
            && ground.space.read(words, |reader| reader.holds(ground.story[rule].condition)) == Ok(true)
        {
            return Some(Vec::new());
        }
        let guide = Guide {
            is_done: &|_, happenings| happenings.iter().any(|&happening| self.aim.is_met_by(happening)),
            ..Guide::FREE
        };
        let record = self.proof.is_guided.then(|| play(ground, words, Temper::default(), &guide))?;
        record.steps_to(*record.found.keys().find(|&&happening| self.aim.is_met_by(happening))?)
    }

    /// Asks whether the aim can be met from this roaming state.
    fn ask(&self, words: &[u64], effort: u64, wants_steps: bool) -> (Prover<'m>, Result<Option<Vec<Step>>, Open>) {
        let mut prover =
            self.proof.prover(Origin { point: self.proof.ground.room(words), words: words.to_vec() }, effort);
        prover.wants_steps = wants_steps;
        let goals = self.goals(&mut prover);
        let answer = prover.reach(&goals);
        (prover, answer)
    }

    /// The proof that it cannot.
    fn prove_lost(&self, words: &[u64], effort: u64) -> Option<Prover<'m>> {
        let (prover, answer) = self.ask(words, effort, false);
        matches!(answer, Ok(None)).then_some(prover)
    }

    fn state_after(&mut self, steps: &[Step]) -> Vec<u64> {
        self.walker
            .replay(&self.proof.ground.space.start, steps.iter().copied())
            .unwrap_or_else(|| self.proof.ground.space.start.clone())
    }

    /// The lengths of the parts of `steps` that end roaming.
    fn ends(&mut self, steps: &[Step]) -> Vec<usize> {
        let (start, mut taken) = (&self.proof.ground.space.start, 0);
        let deeds = self.walker.deeds(start, steps).into_iter().map(|deed| {
            taken += deed.steps.len();
            taken
        });
        (self.walker.pause(start) == Pause::Roaming).then_some(0).into_iter().chain(deeds).collect()
    }

    /// How many of `ends` leave a state from which play wins, supposing that those come first.
    fn count_won(&mut self, steps: &[Step], ends: &[usize]) -> usize {
        ends.partition_point(|&end| {
            let words = self.state_after(&steps[..end]);
            self.win_by_play(&words).is_some()
        })
    }

    /// The first part of `steps` that ends roaming and is proved lost, with the proof.
    fn first_lost(&mut self, steps: &[Step]) -> Option<(usize, Prover<'m>)> {
        let last = self.state_after(steps);
        if self.win_by_play(&last).is_some() {
            return None;
        }
        let effort = SURE_EFFORT.max(SURE_EFFORT_FOR_A_VARIABLE * self.proof.model().0.bits.len() as u64);
        let mut found = (steps.len(), self.prove_lost(&last, self.proof.effort.min(effort))?);
        // Play is the cheaper judge, and is usually right about where the way is lost. The verdict is
        // safe by now, so an earlier point is worth only a quick try.
        let ends = self.ends(steps);
        let (mut open, mut next, mut failures) =
            (&ends[self.count_won(steps, &ends).min(ends.len() - 1)..ends.len() - 1], 0, 0);
        while let Some(&end) = open.get(next).filter(|_| failures < MOST_FAILURES) {
            let words = self.state_after(&steps[..end]);
            match self.ask(&words, QUICK_EFFORT, false) {
                (prover, Ok(None)) => (found, open) = ((end, prover), &open[..next]),
                (_, answer) => (failures, open) = (failures + usize::from(answer.is_err()), &open[next + 1..]),
            }
            next = open.len() / 2;
        }
        Some(found)
    }

    /// Cuts steps that end in a dead end down to what leads there, and explains it. `None` if none can be proved.
    fn examine(&mut self, steps: &[Step]) -> Option<(Vec<Step>, DeadEnd)> {
        let (ground, space) = (self.proof.ground, self.proof.ground.space);
        let (end, prover) = self.first_lost(steps)?;
        let mut walker = Walker::new(ground);
        let is_small = ground.story.bodies.len() < 200;
        let mut seems_lost = |_: &Walker<'_>, words: &[u64]| {
            Walker::new(ground).pause(words) == Pause::Roaming
                && self.win_by_play(words).is_none()
                && (!is_small || self.prove_lost(words, QUICK_EFFORT).is_some())
        };
        let short = shorten(&mut walker, &space.start, steps[..end].to_vec(), Some(&[]), is_small, &mut seems_lost);
        let words = self.state_after(&short);
        let proved = if short[..] == steps[..end] { None } else { self.prove_lost(&words, QUICK_EFFORT) };
        let (steps, mut prover) = proved.map_or((steps[..end].to_vec(), prover), |prover| (short, prover));
        let mut dead_end = DeadEnd { slots: blame::slots(space, &prover.origin.words), ..DeadEnd::default() };
        let ahead = play(ground, &prover.origin.words, Temper::default(), &Guide::FREE);
        dead_end.meets_loop = ahead.found.keys().any(|found| matches!(found, Happening::Runaway(..)));
        if let Some((won, before, way)) = self.last_chance(&steps) {
            dead_end.fatal = self.fatal_step(&steps, won, &before);
            let aim = self.aim;
            let mut wins =
                |walker: &Walker<'_>, _: &[u64]| walker.happenings.iter().any(|&happening| aim.is_met_by(happening));
            let way = shorten(&mut walker, &before, way, Some(&[]), false, &mut wins);
            dead_end.losses = blame::losses(space, &self.walker.strides(&before, &way), |need, scene| {
                is_lost(&mut prover, need, scene)
            });
        }
        Some((steps, dead_end))
    }

    /// The last point of a witness from which a way to the aim is known: the steps taken, the state, and the way.
    fn last_chance(&mut self, steps: &[Step]) -> Option<(usize, Vec<u64>, Vec<Step>)> {
        let mut ends = self.ends(steps);
        ends.pop();
        let before = self.state_after(&steps[..*ends.last().unwrap_or(&0)]);
        let is_roaming = !ends.is_empty();
        if let Some(way) = self
            .win_by_play(&before)
            .or_else(|| is_roaming.then(|| self.ask(&before, 2 * QUICK_EFFORT, true).1.ok()?)?)
        {
            return Some((*ends.last().unwrap_or(&0), before, way));
        }
        let won = self.count_won(steps, &ends).checked_sub(1).map_or(0, |last| ends[last]);
        let before = self.state_after(&steps[..won]);
        let way = self.win_by_play(&before).or_else(|| {
            let mut prover = self.proof.prover(self.proof.origin(), QUICK_EFFORT);
            let goals = self.goals(&mut prover);
            prover.reach(&goals).map_or(Some(Vec::new()), |way| way)
        })?;
        Some((won, before, way))
    }

    /// The step to blame among those after the first `won`: the last that spends something, else the last that changes anything.
    fn fatal_step(&mut self, steps: &[Step], won: usize, before: &[u64]) -> Option<Fatal> {
        let (ground, end) = (self.proof.ground, self.state_after(steps));
        let mut strides = self.walker.strides(before, &steps[won..]);
        let afters = strides.iter().skip(1).map(|stride| &stride.0).chain([&end]);
        let weight = |((from, ..), after): (&blame::Stride, &Vec<u64>)| {
            let is_variable = |slot: SlotId| matches!(ground.story[slot].role, Role::Variable(_));
            let weigh =
                |slot| (is_variable(slot), is_variable(slot) && ground.value(after, slot) < ground.value(from, slot));
            ground.changes(from, after).into_iter().map(weigh).max()
        };
        let weights: Vec<_> = strides.iter().zip(afters).map(weight).collect();
        let fatal = (0..weights.len()).max_by_key(|&step| weights[step])?;
        let (from, input, trail) = strides.swap_remove(fatal);
        let culprit = blame::culprit(ground.space, &from, &self.walker.control(&from), input, &trail)?;
        Some(Fatal { step: won + fatal, culprit, is_sure: self.walker.deeds(before, &steps[won..]).len() == 1 })
    }
}

/// Whether a need is met in no state that the proof found may be reached.
fn is_lost(prover: &mut Prover<'_>, need: Loss, scene: SceneId) -> bool {
    let (ground, model) = (prover.ground, prover.model);
    let met =
        Bounds::where_true(ground.story, &mut prover.diagrams, &model.bits, scene, |reader| blame::holds(need, reader));
    let found = match need {
        Loss::Stage(_) => prover.in_goals(&[Goal::at(ground.rooms.room(scene), met)], false, prover.reached),
        _ => {
            let met = prover.slice.project(&mut prover.diagrams, met).may;
            Saturation::new(&mut prover.diagrams, &[]).image(met, prover.reached, ALL)
        }
    };
    found == NONE && prover.check().is_ok()
}
