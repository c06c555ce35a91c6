//! Explains a state from which a goal is out of reach: the step that did it, and what was lost.
//!
//! The fatal step leads from a state that can reach the goal to one that cannot.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use storyproof_engine::{Input, Pause};
use storyproof_story::*;

use super::{
    graph::{Graph, States},
    judge::Judge,
};
use crate::blame;
use crate::evidence::{Culprit, DeadEnd, Fatal};
use crate::space::Expander;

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
    let suspect = |expander: &mut Expander<'_>, &state: &u32| {
        fatal_edge(state).and_then(|(from, to)| {
            let (input, trail) = edge(graph, expander, from, to)?;
            blame::culprit(space, graph.state(from), &graph.place(from).control, input, &trail)
        })
    };
    let examined = &stuck[..stuck.len().min(MOST_EXAMINED)];
    let culprits: Vec<_> =
        examined.par_iter().with_min_len(1 << 10).map_init(|| Expander::tracing(space), suspect).collect();
    let mut seen = HashSet::default();
    let firsts: Vec<_> =
        examined.iter().zip(culprits).filter(|(_, culprit)| seen.insert(*culprit)).take(most).collect();

    let explain = |(&state, culprit): (&u32, Option<Culprit>)| {
        let slots = blame::slots(space, graph.state(state));
        let Some(((from, to), culprit)) = fatal_edge(state).zip(culprit) else {
            return (DeadEnd { slots, ..DeadEnd::default() }, state);
        };
        let beyond = all_beyond(graph, to);
        let way = way_from(graph, from, |state| may.has(state), &is_goal).unwrap_or_default();
        let fatal = Some(Fatal { step: graph.path_to(from).len() - 1, culprit, is_sure: true });
        let mut expander = Expander::tracing(space);
        let stride = |pair: &[u32]| {
            edge(graph, &mut expander, pair[0], pair[1])
                .map(|(input, trail)| (graph.state(pair[0]).to_vec(), input, trail))
        };
        let way: Vec<_> = way.windows(2).filter_map(stride).collect();
        let holds_in = |need, state| {
            !matches!(graph.pause(state), Pause::Over(_))
                && space.read(graph.state(state), |reader| blame::holds(need, reader))
        };
        let losses = blame::losses(space, &way, |need, _| !beyond.par_iter().any(|&state| holds_in(need, state)));
        let meets_loop = beyond.iter().any(|&state| graph.place(state).runaway.is_some());
        (DeadEnd { slots, fatal, losses, meets_loop }, state)
    };
    firsts.into_par_iter().map(explain).collect()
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
