//! Puts each question that a verdict needs to the plays, and then to the prover.
//!
//! Opaque host code is taken both ways, or as doing nothing. Here a pass is taken to rest on all of it
//! that has not been accepted, which is more than enumeration would ask for and never less.

use std::collections::BTreeSet;

use rayon::prelude::*;
use storyproof_diagnostic::Code;
use storyproof_engine::{Pause, interpreter::Halt};
use storyproof_story::*;

use super::{
    Proof, chains, coverage,
    dead_end::{self, Aim},
    diagram::NONE,
    model::{Bounds, Target},
    prover::{Goal, Open, Prover},
    shorten::shorten,
    walker::{Happening, Step, Walker},
};
use crate::{
    Undecided,
    evidence::{Evidence, Problem, ProblemKind},
};

#[derive(Clone, Copy)]
enum Question {
    Loops,
    Traps,
    Softlocks,
    DeadContent,
    Rule(RuleId),
    Can(Happening),
}

/// The evidence for one question.
struct Answer<'p, 'm> {
    proof: &'p Proof<'m>,
    walker: Walker<'m>,
    evidence: Evidence,
}

pub fn answer_all(proof: &Proof<'_>) -> Evidence {
    let story = proof.ground.story;
    let mut happenings: BTreeSet<_> = proof.plays.iter().flat_map(|record| record.found.keys().copied()).collect();
    match proof.traced {
        Ok((model, _)) => {
            let targets =
                model.points.iter().flat_map(|point| point.moves.iter().chain(&point.actions)).map(|one| one.to);
            happenings.extend(
                targets.filter_map(
                    |target| if let Target::Happening(happening) = target { Some(happening) } else { None },
                ),
            );
        }
        Err(_) => happenings.extend([
            Happening::Fault(ExprId(u32::MAX)),
            Happening::Overdraw(Pc(u32::MAX)),
            Happening::FleeLoop(Pc(u32::MAX)),
        ]),
    }
    happenings.retain(|&happening| {
        matches!(happening, Happening::Fault(_) | Happening::Runaway(..))
            || (happening.is_a_slip() && !proof.is_generated)
    });
    let questions: Vec<_> = ([Question::Softlocks, Question::DeadContent, Question::Loops, Question::Traps]
        .into_iter())
    .chain(story.ids().map(Happening::Ending).chain(happenings).map(Question::Can))
    .chain(story.ids().map(Question::Rule))
    .collect();
    let answer = |&question: &Question| {
        let mut answer = Answer { proof, walker: Walker::new(proof.ground), evidence: Evidence::default() };
        answer.question(question);
        answer.evidence
    };
    let mut all = Evidence { strategy: "symbolic", ..Evidence::default() };
    for mut one in questions.par_iter().with_max_len(1).map(answer).collect::<Vec<_>>() {
        all.endings.append(&mut one.endings);
        all.problems.append(&mut one.problems);
        all.undecided.append(&mut one.undecided);
    }
    all.undecided.dedup();
    all.states = proof.plays.iter().map(|record| record.steps.len() as u64).sum();
    all.relied_on = story.rows::<HostId>().filter(|(_, code)| code.is_unvouched()).map(|(id, _)| id).collect();
    all
}

impl<'m> Answer<'_, 'm> {
    fn question(&mut self, question: Question) {
        let story = self.proof.ground.story;
        let (code, subject, outcome) = match question {
            Question::Loops => (Code::EffectLoop, String::new(), self.chains(true)),
            Question::Traps => (Code::Softlock, String::new(), self.chains(false)),
            Question::Softlocks if story.endings.is_empty() => return,
            Question::Softlocks => (Code::Softlock, String::new(), self.dead_end(Aim::AnyEnding)),
            Question::DeadContent if self.proof.is_from_save => return,
            Question::DeadContent => (Code::DeadContent, String::new(), self.dead_content()),
            Question::Rule(rule) => (Code::RuleBroken, story.spell_rule(rule), self.rule(rule)),
            Question::Can(Happening::Ending(ending)) => {
                (Code::EndingUnreachable, story[ending].name.clone(), self.ending(ending))
            }
            Question::Can(happening) => {
                let kind = match happening {
                    Happening::Fault(expr) => ProblemKind::DivisionByZero(expr),
                    Happening::Overdraw(pc) => ProblemKind::Overdraw(pc),
                    Happening::FleeLoop(pc) => ProblemKind::FleeLoop(pc),
                    Happening::Runaway(_, Some(true)) => ProblemKind::EffectLoop,
                    _ => ProblemKind::Runaway,
                };
                (
                    kind.code(),
                    String::new(),
                    self.steps_to(happening).map(|steps| {
                        steps.into_iter().zip([kind]).for_each(|(steps, kind)| self.report(kind, Some(&steps)))
                    }),
                )
            }
        };
        if let Err(Open(reason)) = outcome {
            self.evidence.undecided.push(Undecided { code, subject, reason });
        }
    }

    fn prover(&self, effort: u64) -> Result<Prover<'m>, Open> {
        self.proof
            .traced
            .as_ref()
            .map(|_| self.proof.prover(self.proof.origin(), effort))
            .map_err(|reason| Open(reason.clone()))
    }

    fn report(&mut self, mut kind: ProblemKind, steps: Option<&[Step]>) {
        let (ground, story) = (self.proof.ground, self.proof.ground.story);
        let mut excuses = BTreeSet::new();
        let witness = steps.map(|steps| {
            let (inputs, positions) = self.walker.inputs(steps);
            if let ProblemKind::Softlock(dead_end) | ProblemKind::NotAlwaysPossible(_, dead_end) = &mut kind {
                dead_end.fatal.iter_mut().for_each(|fatal| fatal.step = positions[fatal.step]);
            }
            let mut words = ground.space.start.clone();
            for &step in steps.iter().filter(|_| !story.host_code.is_empty()) {
                excuses.extend(if let Pause::Ask(code) | Pause::Host(code) = self.walker.pause(&words) {
                    Some(code)
                } else {
                    None
                });
                self.walker.take(&mut words, step);
            }
            inputs
        });
        // A host command could do anything, so it could make any claim that something cannot happen false.
        if witness.is_none()
            || matches!(
                kind,
                ProblemKind::Softlock(_)
                    | ProblemKind::NotAlwaysPossible(..)
                    | ProblemKind::Trap
                    | ProblemKind::EffectLoop
            )
        {
            excuses
                .extend(story.rows::<HostId>().filter(|(_, code)| code.kind != HostKind::Condition).map(|(id, _)| id));
        }
        let excuses = excuses.into_iter().filter(|&code| story[code].is_unvouched() && kind.is_error()).collect();
        self.evidence.problems.push(Problem { kind, witness, excuses });
    }

    /// Short steps that end with a happening, or `None` if no play does.
    fn steps_to(&mut self, happening: Happening) -> Result<Option<Vec<Step>>, Open> {
        let (ground, start) = (self.proof.ground, &self.proof.ground.space.start);
        let played = self.proof.plays.iter().filter_map(|record| record.steps_to(happening)).min_by_key(Vec::len);
        let steps = match played {
            Some(steps) => steps,
            None => {
                let mut prover = self.prover(self.proof.effort)?;
                let goals = match happening {
                    Happening::Holds(rule) => self.proof.rule_goals(&mut prover, rule, |value| value == Ok(true)),
                    _ => self.proof.goals(&mut prover, |other| other == happening),
                };
                let Some(steps) = prover.reach_or_play(&goals, Some(happening))? else { return Ok(None) };
                steps
            }
        };
        let mut happens = |walker: &Walker<'_>, _: &[u64]| walker.happenings.contains(&happening);
        if matches!(happening, Happening::FleeLoop(_))
            && !self.walker.replay(start, steps.iter().copied()).is_some_and(|words| happens(&self.walker, &words))
        {
            return Err(Open(
                "an `auto` stage runs after the player flees, and what it leaves could not be told".into(),
            ));
        }
        let mut matters = Vec::new();
        if let Happening::Holds(rule) = happening {
            ground.access.reads(ground.story[rule].condition, &[], |slot| matters.push(slot));
        }
        let is_quick = !matches!(happening, Happening::Runaway(_, Some(false) | None));
        Ok(Some(shorten(&mut self.walker, start, steps, Some(&matters), is_quick, &mut happens)))
    }

    fn ending(&mut self, ending: EndingId) -> Result<(), Open> {
        let steps = self.steps_to(Happening::Ending(ending));
        let witness = steps.as_ref().ok().and_then(Option::as_ref).map(|steps| self.walker.inputs(steps).0);
        self.evidence.endings.push(witness);
        if steps?.is_none() {
            self.report(ProblemKind::EndingUnreachable(ending), None);
        }
        Ok(())
    }

    fn dead_end(&mut self, aim: Aim) -> Result<(), Open> {
        self.proof.traced.as_ref().map_err(|reason| Open(reason.clone()))?;
        if let Some((steps, dead_end)) = dead_end::find(self.proof, aim)? {
            let kind = if let Aim::Rule(rule) = aim {
                ProblemKind::NotAlwaysPossible(rule, dead_end)
            } else {
                ProblemKind::Softlock(dead_end)
            };
            self.report(kind, Some(&steps));
        }
        Ok(())
    }

    fn rule(&mut self, rule: RuleId) -> Result<(), Open> {
        let (ground, condition) = (self.proof.ground, self.proof.ground.story[rule].condition);
        if ground.story.may_fault(condition) {
            let mut prover = self.prover(self.proof.effort)?;
            let goals = self.proof.rule_goals(&mut prover, rule, |value| value.is_err());
            if let Some(steps) = prover.reach(&goals)?
                && let Some(words) = self.walker.replay(&ground.space.start, steps.iter().copied())
                && let Err(Halt::DivisionByZero(expr)) = ground.space.read(&words, |reader| reader.holds(condition))
            {
                self.report(ProblemKind::RuleFault(rule, expr), Some(&steps));
            }
        }
        match ground.story[rule].kind {
            RuleKind::AlwaysPossible => return self.dead_end(Aim::Rule(rule)),
            kind => match (kind, self.steps_to(Happening::Holds(rule))?) {
                (RuleKind::Never, Some(steps)) => self.report(ProblemKind::NeverBroken(rule), Some(&steps)),
                (RuleKind::Possible, None) => self.report(ProblemKind::NotPossible(rule), None),
                _ => {}
            },
        }
        Ok(())
    }

    /// Effect loops and chains that are too long, if `of_effects`; else prompts with no way out.
    fn chains(&mut self, of_effects: bool) -> Result<(), Open> {
        let (ground, mut prover) = (self.proof.ground, self.prover(self.proof.effort / 3)?);
        let (model, rooms) = (prover.model, ground.rooms.len());
        let stuck = chains::without_way_out(model, &mut prover.diagrams, of_effects);
        prover.check()?;
        let goals = |prover: &mut Prover<'_>, part: &dyn Fn(usize) -> Bounds| {
            let points = model
                .points
                .iter()
                .enumerate()
                .filter(|(id, point)| (*id < rooms || point.is_in_script) && point.pause.is_prompt() != of_effects);
            let mut goals: Vec<_> =
                points.map(|(id, _)| Goal::at(id, part(id))).filter(|goal| goal.states.may != NONE).collect();
            let inlined = |target| {
                if let (Target::Prompt(prompt), false) = (target, of_effects) { Some(part(prompt)) } else { None }
            };
            goals.extend(Goal::of_moves(model, rooms, &mut prover.diagrams, inlined));
            goals
        };
        let is_known = of_effects
            && self
                .proof
                .plays
                .iter()
                .flat_map(|record| record.found.keys())
                .any(|found| matches!(found, Happening::Runaway(_, Some(true))));
        let certain = goals(&mut prover, &|point| Bounds { sure: stuck[point].sure, may: stuck[point].sure });
        if !is_known
            && !certain.is_empty()
            && let Some(steps) = prover.reach(&certain)?
        {
            let end =
                self.walker.replay(&ground.space.start, steps.iter().copied()).map(|words| self.walker.control(&words));
            let mut ends_alike = |walker: &Walker<'_>, _: &[u64]| {
                end.is_some()
                    && walker.happenings.iter().any(|found| matches!(found, Happening::Runaway(_, Some(true))))
            };
            let steps = if of_effects {
                shorten(&mut self.walker, &ground.space.start, steps, Some(&[]), true, &mut ends_alike)
            } else {
                steps
            };
            self.report(if of_effects { ProblemKind::EffectLoop } else { ProblemKind::Trap }, Some(&steps));
        }
        let unknown: Vec<_> = stuck.iter().map(|stuck| prover.diagrams.difference(stuck.may, stuck.sure)).collect();
        let suspects = goals(&mut prover, &|point| Bounds { sure: unknown[point], may: unknown[point] });
        if !suspects.is_empty() && !matches!(prover.reach(&suspects), Ok(None)) {
            let reason = "a chain goes round over a thousand times, or turns on arithmetic with a wide counter; end it with a flag".to_owned();
            self.evidence.undecided.extend(of_effects.then(|| Undecided {
                code: Code::Fault,
                subject: String::new(),
                reason: reason.clone(),
            }));
            return Err(Open(reason));
        }
        Ok(())
    }

    fn dead_content(&mut self) -> Result<(), Open> {
        let (dead, outcome) = coverage::find_dead(self.proof);
        dead.into_iter().for_each(|mark| self.report(ProblemKind::Dead(mark), None));
        outcome
    }
}
