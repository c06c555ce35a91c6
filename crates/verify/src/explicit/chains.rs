//! Finds a chain through chance or the host that outlasts the engine's limit even by its quickest way out.

use std::{cmp::Reverse, collections::BinaryHeap};

use foldhash::HashMap;
use rayon::prelude::*;
use storyproof_engine::{Pause, STEP_LIMIT};

use super::graph::Graph;
use crate::space::{Expander, Space};

/// Whether the engine goes on counting steps across this pause.
pub fn is_within_chain(pause: Pause) -> bool {
    matches!(pause, Pause::Chance(_) | Pause::Ask(_) | Pause::Host(_))
}

/// The way into such a chain, given the most steps that any one edge takes.
pub fn too_long(space: &Space<'_>, graph: &Graph, longest_edge: u32) -> Option<Vec<u32>> {
    let is_within = |state| is_within_chain(graph.pause(state));
    let inner = graph
        .all()
        .filter(|&state| is_within(state) && graph.successors(state).iter().all(|&next| is_within(next)))
        .count();
    if (inner as u64 + 2) * u64::from(longest_edge) <= STEP_LIMIT.into() {
        return None;
    }
    let mut expander = Expander::new(space);
    let mut costs = |state: u32| {
        let (mut costs, mut targets) = (Vec::new(), graph.successors(state).iter());
        _ = expander.expand(state, graph.state(state), |successor| {
            costs.extend(targets.next().map(|&next| (next, u64::from(successor.steps))))
        });
        costs
    };

    let (mut sources, mut queue) = (HashMap::<u32, Vec<(u32, u64)>>::default(), BinaryHeap::new());
    for state in (0..graph.len() as u32).filter(|&state| is_within(state)) {
        queue.extend((state as usize >= graph.expanded()).then_some(Reverse((0, state))));
        for (next, cost) in costs(state) {
            if is_within(next) {
                sources.entry(next).or_default().push((state, cost))
            } else {
                queue.push(Reverse((cost, state)))
            }
        }
    }
    let mut way_out = HashMap::<u32, u64>::default();
    while let Some(Reverse((steps, state))) = queue.pop() {
        if *way_out.entry(state).or_insert(steps) == steps {
            queue.extend(
                sources.remove(&state).into_iter().flatten().map(|(source, cost)| Reverse((steps + cost, source))),
            );
        }
    }
    let is_too_long = |next: &u32, cost: u64| way_out.get(next).is_some_and(|steps| steps + cost > STEP_LIMIT.into());
    let suspects = (0..graph.expanded() as u32)
        .filter(|&state| graph.successors(state).iter().any(|next| is_too_long(next, longest_edge.into())));
    let (state, next) = suspects
        .into_iter()
        .find_map(|state| Some((state, costs(state).into_iter().find(|(next, cost)| is_too_long(next, *cost))?.0)))?;
    Some(graph.path_to(state).into_iter().chain([next]).collect())
}
