//! Says what is to blame for a dead end, and what was lost.
//!
//! What was lost is found by following the way to the goal from just before the fatal step, and noting
//! what that way takes which holds in no state after the step.

use storyproof_engine::{
    Input, Pause,
    interpreter::{At, Control, Reader, Values},
};
use storyproof_story::*;

use crate::{
    evidence::{Culprit, Loss},
    space::Space,
};

/// A state on the way to a goal, the input taken there, and the marks that it enters.
pub type Stride = (Vec<u64>, Input, Vec<MarkId>);

/// What the slots that are read hold in a state.
pub fn slots(space: &Space<'_>, words: &[u64]) -> Vec<(SlotId, i64)> {
    let read = space.story().ids::<SlotId>().filter(|slot| space.reduced.is_read.get(slot.index()) == Some(&true));
    read.map(|slot| (slot, space.story().field(slot).read(words))).collect()
}

/// The part of the story that an input sets going.
pub fn culprit(space: &Space<'_>, from: &[u64], control: &Control, input: Input, trail: &[MarkId]) -> Option<Culprit> {
    let (story, first) = (space.story(), trail.first().copied());
    match (input, control.at) {
        (Input::Set(variable, _) | Input::Equip(variable) | Input::Unequip(variable), _) => {
            Some(first.map_or(Culprit::Host(variable), Culprit::Mark))
        }
        (Input::Walk(there), _) | (_, At::Gate(there)) => {
            let here = space.read(from, |reader| reader.scene());
            let can_return = story[there].exits.iter().any(|back| back.to == here && back.needs.is_none());
            Some(first.filter(|_| can_return).map_or(Culprit::Exit(here, there), Culprit::Mark))
        }
        (_, At::Script(pc)) => {
            let answer = first.filter(|&mark| {
                story[mark].parent == Some(story.site(pc).mark) && !matches!(control.pause, Pause::Shop(_))
            });
            Some(answer.map_or(Culprit::Prompt(pc), Culprit::Mark))
        }
        _ => first.map(Culprit::Mark),
    }
}

/// Whether what a loss is of is there to be had.
pub fn holds<V: Values>(need: Loss, reader: &mut Reader<'_, &mut V>) -> bool {
    let story = reader.story;
    match need {
        Loss::Stage(stage) => {
            let (body, scene) = (story[stage].body, reader.scene());
            reader.stands_in(body, scene) && reader.active_stage(body) == Ok(Some(stage))
        }
        Loss::Condition(mark, condition, value) => {
            reader.runner = story[mark].body;
            reader.holds(condition) == Ok(value)
        }
        Loss::Gate(_, condition) => reader.holds(condition) == Ok(true),
    }
}

/// The first stage and the first condition on `way` that are lost. `is_lost` is told the scene that each is needed in.
pub fn losses(space: &Space<'_>, way: &[Stride], mut is_lost: impl FnMut(Loss, SceneId) -> bool) -> Vec<Loss> {
    let story = space.story();
    // An `if` may only choose a line of text, so it is blamed last.
    let (mut stages, mut conditions, mut branches) = (Vec::new(), Vec::new(), Vec::new());
    let mut noted = foldhash::HashSet::default();
    for (position, (words, input, trail)) in way.iter().enumerate() {
        let scene = space.read(words, |reader| reader.scene());
        let mut note = |list: &mut Vec<_>, need: Loss| {
            if space.read(words, |reader| holds(need, reader)) && noted.insert(need) {
                list.push((need, scene, position));
            }
        };
        if let Input::Walk(to) = *input {
            let needs = story[scene].exits.iter().find(|exit| exit.to == to).and_then(|exit| exit.needs);
            needs
                .into_iter()
                .flat_map(|needs| story.conjuncts(needs))
                .for_each(|part| note(&mut conditions, Loss::Gate(to, part)));
        }
        for &mark in trail {
            let guards = match story[mark].kind {
                MarkKind::Stage(stage) => {
                    note(&mut stages, Loss::Stage(stage));
                    story[stage].needs
                }
                MarkKind::Option => story[mark].condition,
                _ => None,
            };
            guards
                .into_iter()
                .flat_map(|guard| story.conjuncts(guard))
                .for_each(|part| note(&mut conditions, Loss::Condition(mark, part, true)));
            for pc in story.script_from(story[mark].entry).filter(|&pc| story.site(pc).mark == mark) {
                if let Instr::Unless(condition, _) = story[pc] {
                    [true, false]
                        .into_iter()
                        .for_each(|value| note(&mut branches, Loss::Condition(mark, condition, value)));
                }
            }
        }
    }
    let mut first_lost = |needs: Vec<_>| needs.into_iter().find(|&(need, scene, _)| is_lost(need, scene));
    let (stage, condition) = (first_lost(stages), first_lost(conditions));
    // A stage that is lost only because it waits for the one whose condition failed says nothing new.
    let stage = stage.filter(|stage| condition.is_none_or(|condition| stage.2 < condition.2));
    branches.reverse();
    let found: Vec<_> = stage.into_iter().chain(condition).map(|found| found.0).collect();
    if found.is_empty() { Vec::from_iter(first_lost(branches).map(|found| found.0)) } else { found }
}
