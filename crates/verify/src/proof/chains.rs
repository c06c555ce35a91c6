//! Finds the states from which the player might never get control back: effect loops and traps.
//!
//! Nothing here depends on how a state was reached, so it is worked out exactly, backwards from the
//! ways out, for every value of every slot. Whether such a state can be reached is asked afterwards.
//! Rounds are counted, so a state that is cleared has a way out within the engine's limit of steps.

use storyproof_engine::STEP_LIMIT;

use super::{
    diagram::{ALL, Diagrams, NONE},
    model::{Bounds, Model, PointId, Target},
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
    let mut sources = vec![Vec::new(); points.len()];
    for (from, one) in
        points.iter().enumerate().flat_map(|(from, point)| point.moves.iter().map(move |one| (from, one)))
    {
        if let Target::Point(to) = one.to {
            sources[to].push(from);
        }
    }
    let longest = points
        .iter()
        .flat_map(|point| point.moves.iter().chain(&point.actions))
        .map(|one| one.length)
        .fold(1, u32::max);
    let mut pending: Vec<PointId> = (0..points.len()).collect();
    for _ in 0..if prompts_count { MOST_ROUNDS.min((STEP_LIMIT / longest).saturating_sub(1)) } else { MOST_ROUNDS } {
        let grow = |point: PointId| {
            let grown = points[point].moves.iter().fold(out[point], |so_far, one| {
                let beyond = match one.to {
                    Target::Point(to) => out[to],
                    Target::Prompt(_) if prompts_count => Bounds::ALL,
                    Target::Happening(Happening::Ending(_) | Happening::GameOver | Happening::Fault(_)) => Bounds::ALL,
                    _ => return so_far,
                };
                one.relation
                    .combine(beyond, |relation, set| diagrams.leading_into(relation, set))
                    .combine(so_far, |a, b| diagrams.union(a, b))
            });
            (grown != out[point]).then_some((point, grown))
        };
        let grown: Vec<_> = pending.drain(..).filter(|&point| out[point] != Bounds::ALL).filter_map(grow).collect();
        for (point, set) in grown {
            out[point] = set;
            pending.extend(&sources[point]);
        }
        pending.sort_unstable();
        pending.dedup();
    }
    let stuck = |out: Bounds| Bounds {
        sure: if pending.is_empty() { diagrams.difference(ALL, out.may) } else { NONE },
        may: diagrams.difference(ALL, out.sure),
    };
    out.into_iter().map(stuck).collect()
}
