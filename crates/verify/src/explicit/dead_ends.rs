//! Explains a state from which a goal is out of reach: the step that did it, and what was lost.
//!
//! The fatal step leads from a state that can reach the goal to one that cannot. What was lost is
//! found by following the way to the goal from before that step, and noting what it takes that
//! holds in no state after the step.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use storyproof_engine::{Input, Pause, interpreter::At};
use storyproof_story::*;

use super::{
    expand::Expander,
    graph::{Graph, States},
    judge::Judge,
};
use crate::evidence::{Culprit, DeadEnd, Fatal, Loss};

/// How many dead ends are sorted by cause. A cause that only deeper ones have shows once the others are mended.
const MOST_EXAMINED: usize = 1 << 20;

/// The first input that leads from one state to another, and the marks that it enters.
pub fn edge(graph: &Graph, expander: &mut Expander<'_>, from: u32, to: u32) -> Option<(Input, Vec<MarkId>)> {
    let mut found = None;
    _ = expander.expand(from, graph.state(from), |successor| {
        if found.is_none() && successor.words == graph.state(to) {
            found = Some((successor.input, successor.trail.to_vec()));
        }
    });
    found
}

/// A shortest way from `start` to a goal through allowed states.
pub fn way_from(
    graph: &Graph,
    start: u32,
    is_allowed: impl Fn(u32) -> bool,
    is_goal: impl Fn(u32) -> bool,
) -> Option<Vec<u32>> {
    let (mut parents, mut queue) = (HashMap::from_iter([(start, start)]), VecDeque::from([start]));
    while let Some(state) = queue.pop_front() {
        if is_goal(state) {
            let mut way: Vec<_> =
                std::iter::successors(Some(state), |state| (*state != start).then(|| parents[state])).collect();
            way.reverse();
            return Some(way);
        }
        for &next in graph.successors(state).iter().filter(|&&next| is_allowed(next)) {
            parents.entry(next).or_insert_with(|| {
                queue.push_back(next);
                state
            });
        }
    }
    None
}

/// One dead end for each cause among `stuck`, with the state that shows it. `may` can still reach a goal.
pub fn causes(
    judge: &Judge<'_>,
    may: &States,
    stuck: &[u32],
    is_goal: impl Fn(u32) -> bool + Sync + Send,
    most: usize,
) -> Vec<(DeadEnd, u32)> {
    let (space, graph) = (judge.space, judge.graph);
    let fatal_edge = |mut state: u32| {
        while state > 0 && !may.has(graph.parents[state as usize]) {
            state = graph.parents[state as usize];
        }
        (state > 0).then(|| (graph.parents[state as usize], state))
    };
    let blame = |expander: &mut Expander<'_>, &state: &u32| {
        fatal_edge(state).and_then(|(from, to)| culprit(judge, expander, from, to))
    };
    let examined = &stuck[..stuck.len().min(MOST_EXAMINED)];
    let culprits: Vec<_> =
        examined.par_iter().with_min_len(1 << 10).map_init(|| Expander::tracing(space), blame).collect();
    let mut seen = HashSet::default();
    let firsts: Vec<_> =
        examined.iter().zip(culprits).filter(|(_, culprit)| seen.insert(*culprit)).take(most).collect();

    let explain = |(&state, culprit): (&u32, Option<Culprit>)| {
        let read = space.story().ids::<SlotId>().filter(|slot| space.reduced.is_read.get(slot.index()) == Some(&true));
        let slots = read.map(|slot| (slot, space.story().field(slot).read(graph.state(state)))).collect();
        let Some(((from, to), culprit)) = fatal_edge(state).zip(culprit) else {
            return (DeadEnd { slots, ..DeadEnd::default() }, state);
        };
        let beyond = all_beyond(graph, to);
        let way = way_from(graph, from, |state| may.has(state), &is_goal).unwrap_or_default();
        let fatal = Some(Fatal { step: graph.path_to(from).len() - 1, culprit });
        let meets_loop = beyond.iter().any(|&state| graph.place(state).runaway.is_some());
        (DeadEnd { slots, fatal, losses: losses(judge, &way, &beyond), meets_loop }, state)
    };
    firsts.into_par_iter().map(explain).collect()
}

fn culprit(judge: &Judge<'_>, expander: &mut Expander<'_>, from: u32, to: u32) -> Option<Culprit> {
    let (story, graph) = (judge.story, judge.graph);
    let (input, trail) = edge(graph, expander, from, to)?;
    let first = trail.first().copied();
    match (input, graph.place(from).control.at) {
        (Input::Set(variable, _) | Input::Equip(variable) | Input::Unequip(variable), _) => {
            Some(first.map_or(Culprit::Host(variable), Culprit::Mark))
        }
        (Input::Walk(there), _) | (_, At::Gate(there)) => {
            let here = judge.space.read(graph.state(from), |reader| reader.scene());
            let can_return = story[there].exits.iter().any(|back| back.to == here && back.needs.is_none());
            Some(first.filter(|_| can_return).map_or(Culprit::Exit(here, there), Culprit::Mark))
        }
        (_, At::Script(pc)) => {
            let answer = first.filter(|&mark| {
                story[mark].parent == Some(story.site(pc).mark) && !matches!(graph.pause(from), Pause::Shop(_))
            });
            Some(answer.map_or(Culprit::Prompt(pc), Culprit::Mark))
        }
        _ => first.map(Culprit::Mark),
    }
}

fn all_beyond(graph: &Graph, start: u32) -> Vec<u32> {
    let (mut found, mut is_found, mut done) = (vec![start], vec![false; graph.len()], 0);
    while let Some(&state) = found.get(done) {
        found.extend(
            graph.successors(state).iter().filter(|&&next| !std::mem::replace(&mut is_found[next as usize], true)),
        );
        done += 1;
    }
    found
}

/// What `way` takes that holds nowhere in `beyond`: the first stage that is out of reach, and the first condition.
fn losses(judge: &Judge<'_>, way: &[u32], beyond: &[u32]) -> Vec<Loss> {
    let (space, story, graph) = (judge.space, judge.story, judge.graph);
    let holds = |need: Loss, state: u32| {
        space.read(graph.state(state), |reader| match need {
            Loss::Stage(stage) => {
                let (body, scene) = (story[stage].body, reader.scene());
                reader.stands_in(body, scene) && reader.active_stage(body) == Ok(Some(stage))
            }
            Loss::Condition(mark, condition, value) => {
                reader.runner = story[mark].body;
                reader.holds(condition) == Ok(value)
            }
            Loss::Gate(_, condition) => reader.holds(condition) == Ok(true),
        })
    };
    let is_lost = |need: &Loss| {
        !beyond.par_iter().any(|&state| !matches!(graph.pause(state), Pause::Over(_)) && holds(*need, state))
    };
    // An `if` may only choose a line of text, so it is blamed last.
    let (mut stages, mut conditions, mut branches) = (Vec::new(), Vec::new(), Vec::new());
    let mut expander = Expander::tracing(space);
    for pair in way.windows(2) {
        let Some((input, trail)) = edge(graph, &mut expander, pair[0], pair[1]) else { continue };
        let note = |list: &mut Vec<Loss>, need: Loss| {
            if holds(need, pair[0]) && !list.contains(&need) {
                list.push(need);
            }
        };
        if let Input::Walk(to) = input {
            let exits = &story[space.read(graph.state(pair[0]), |reader| reader.scene())].exits;
            let needs = exits.iter().find(|exit| exit.to == to).and_then(|exit| exit.needs);
            needs
                .into_iter()
                .flat_map(|needs| story.conjuncts(needs))
                .for_each(|part| note(&mut conditions, Loss::Gate(to, part)));
        }
        for mark in trail {
            let guards = match story[mark].kind {
                MarkKind::Stage(stage) => {
                    note(&mut stages, Loss::Stage(stage));
                    [story[stage].needs, story[stage].when]
                }
                MarkKind::Option => [story[mark].condition, None],
                _ => [None, None],
            };
            guards
                .into_iter()
                .flatten()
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
    let (stage, condition) = (stages.into_iter().find(is_lost), conditions.into_iter().find(is_lost));
    // A stage that is lost only because it waits for the one whose condition failed says nothing new.
    let comes_first = |stage: &Loss| {
        let position = |need| way.iter().position(|&state| holds(need, state));
        condition.is_none_or(|condition| {
            !matches!((stage, condition), (Loss::Stage(stage), Loss::Condition(mark, ..)) if story[*stage].mark == mark)
                && position(*stage) < position(condition)
        })
    };
    let found: Vec<_> = stage.filter(comes_first).into_iter().chain(condition).collect();
    if found.is_empty() { Vec::from_iter(branches.into_iter().rev().find(is_lost)) } else { found }
}
