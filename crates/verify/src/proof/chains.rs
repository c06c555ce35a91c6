//! Finds the states from which the player might never get control back: effect loops and traps.
//!
//! Nothing here depends on how a state was reached, so it is worked out exactly, backwards from the
//! ways out, for every value of every slot. Whether such a state can be reached is asked afterwards.
//! Rounds are counted, so a state that is cleared has a way out within the engine's limit of steps.

use std::collections::BTreeSet;

use petgraph::{Incoming, algo::kosaraju_scc, graph::DiGraph};
use storyproof_engine::STEP_LIMIT;

use super::{
    diagram::{ALL, Diagrams, NONE},
    model::{Bounds, Model, Point, PointId, Target},
    walker::Happening,
};

const MOST_ROUNDS: u32 = 1000;

/// For each point, the states that surely have no way out, and those that may have none or only too long a one.
/// A prompt is a way out if `prompts_count`; roaming and an end of the game always are.
pub fn without_way_out(model: &Model<'_>, diagrams: &mut Diagrams<'_>, prompts_count: bool) -> Vec<Bounds> {
    let points = &model.points;
    let mut out: Vec<Bounds> = points
        .iter()
        .map(|point| if prompts_count && point.pause.is_prompt() { Bounds::ALL } else { point.quiet })
        .collect();
    let mut graph = DiGraph::<(), (), usize>::default();
    points.iter().for_each(|_| _ = graph.add_node(()));
    for (from, point) in points.iter().enumerate() {
        let onward =
            point.moves.iter().filter_map(|one| if let Target::Point(to) = one.to { Some((from, to)) } else { None });
        graph.extend_with_edges(onward.collect::<BTreeSet<_>>());
    }
    let longest = points
        .iter()
        .flat_map(|point| point.moves.iter().chain(&point.actions))
        .map(|one| one.length)
        .fold(1, u32::max);
    let most_rounds =
        if prompts_count { MOST_ROUNDS.min((STEP_LIMIT / longest).saturating_sub(1)) } else { MOST_ROUNDS };

    // Each cycle is settled after all that it leads to. A point's depth is the most moves that its ways out take.
    let (mut depths, mut is_settled) = (vec![0; points.len()], true);
    for cycle in kosaraju_scc(&graph) {
        let members: BTreeSet<PointId> = cycle.iter().map(|node| node.index()).collect();
        let mut depth =
            cycle.iter().flat_map(|&node| graph.neighbors(node)).map(|next| depths[next.index()]).max().unwrap_or(0);
        let mut pending = members.clone();
        while !pending.is_empty() && depth < most_rounds {
            let grow = |point: PointId| {
                Some((point, grown(&points[point], out[point], &out, diagrams, prompts_count)))
                    .filter(|(_, set)| *set != out[point])
            };
            let grown: Vec<_> = std::mem::take(&mut pending).into_iter().filter_map(grow).collect();
            depth += u32::from(!grown.is_empty());
            for (point, set) in grown {
                out[point] = set;
                pending.extend(
                    graph
                        .neighbors_directed(point.into(), Incoming)
                        .map(|node| node.index())
                        .filter(|point| members.contains(point)),
                );
            }
        }
        is_settled &= pending.is_empty();
        members.into_iter().for_each(|point| depths[point] = depth);
    }
    let stuck = |out: Bounds| Bounds {
        sure: if is_settled { diagrams.difference(ALL, out.may) } else { NONE },
        may: diagrams.difference(ALL, out.sure),
    };
    out.into_iter().map(stuck).collect()
}

/// The states of a point that are `known` to have a way out, and those from which one move leads `out`.
fn grown(point: &Point, known: Bounds, out: &[Bounds], diagrams: &mut Diagrams<'_>, prompts_count: bool) -> Bounds {
    point.moves.iter().fold(known, |so_far, one| {
        let beyond = match one.to {
            _ if so_far == Bounds::ALL => return so_far,
            Target::Point(to) => out[to],
            Target::Prompt(_) if prompts_count => Bounds::ALL,
            Target::Happening(Happening::Ending(_) | Happening::GameOver | Happening::Fault(_)) => Bounds::ALL,
            _ => return so_far,
        };
        one.relation
            .combine(beyond, |relation, set| diagrams.leading_into(relation, set))
            .combine(so_far, |a, b| diagrams.union(a, b))
    })
}
