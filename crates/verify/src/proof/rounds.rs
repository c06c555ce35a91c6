//! Finds the rounds by which a counter is farmed in several moves, such as fighting a monster and
//! stepping out and in again to bring it back.
//!
//! A round is only its moves composed, so adding it as a move of its own changes nothing that can be
//! reached. But as one move it can be doubled, which its parts cannot.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::{
    Ground,
    bits::Bits,
    diagram::{ALL, Diagrams, NONE},
    model::{Bounds, Model, Move},
    slice::Edge,
};

const LONGEST_ROUND: usize = 8;
const MOST_TRIED: usize = 300;

pub fn find(ground: &Ground<'_>, model: &mut Model<'_>, edges: &[Edge]) -> Vec<Edge> {
    let Model { diagrams, bits, points, .. } = model;
    let mut leaving = vec![Vec::new(); points.len()];
    edges.iter().for_each(|edge| leaving[edge.from].push(edge));
    let is_lasting = |var| bits.slot(var).is_some_and(|slot| ground.last_value(slot).is_some());
    let is_wide = |var| Edge::is_wide(bits, var);
    let mut rounds = Vec::new();
    for first in edges.iter().filter(|edge| edge.counts_widely(bits, |_| true)) {
        // Whether it can be taken twice running, and count both times, as far as `matters` goes.
        let repeats = |diagrams: &mut Diagrams<'_>, relation, matters: &dyn Fn(usize) -> bool| {
            let is_hidden = |level| Bits::at(level).is_some_and(|(var, _)| !is_wide(var) && !matters(var));
            let counted = diagrams.hide_effects(relation, &mut HashMap::default(), &is_hidden);
            let counted = diagrams.hide_guards(counted, false, &mut HashMap::default(), &is_hidden);
            let counted = diagrams.difference(counted, ALL);
            let twice = diagrams.compose(counted, counted);
            diagrams.compose(twice, counted) != NONE
        };
        if (first.from == first.to && repeats(diagrams, first.action.relation.may, &|_| true))
            || !repeats(diagrams, first.action.relation.may, &is_lasting)
        {
            continue;
        }
        let reads: HashSet<_> = first.reads.iter().filter(|&&var| !is_wide(var)).collect();
        let could_help = |edge: &&&Edge| edge.from != edge.to || edge.writes.iter().any(|var| reads.contains(var));
        let counting = first.action.relation.combine(Bounds::ALL, |relation, same| diagrams.difference(relation, same));
        let start = Move { relation: counting, ..first.action.clone() };
        let (mut queue, mut tried) = (VecDeque::from([(first.to, start, 1)]), HashSet::default());
        while let Some((at, round, length)) = queue.pop_front().filter(|_| tried.len() < MOST_TRIED) {
            if length > 1 && at == first.from && repeats(diagrams, round.relation.may, &|_| true) {
                rounds.push(Edge::new(diagrams, at, at, round));
                break;
            }
            for next in leaving[at].iter().filter(could_help).filter(|_| length < LONGEST_ROUND) {
                let longer = round.then(&next.action, diagrams);
                queue.extend((longer.relation.may != NONE && tried.insert((next.to, longer.relation))).then_some((
                    next.to,
                    longer,
                    length + 1,
                )));
            }
        }
    }
    rounds
}
