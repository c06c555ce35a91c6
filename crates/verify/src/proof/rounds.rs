//! Finds the rounds by which a counter is farmed in several moves, such as fighting a monster and
//! stepping out and in again to bring it back, or selling what it drops.
//!
//! A round is only its moves composed, so adding it as a move of its own changes nothing that can be
//! reached. But as one move it can be doubled, which its parts cannot.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use storyproof_engine::Input;
use storyproof_story::VariableId;

use super::{
    Ground,
    bits::{Bits, Var},
    diagram::{ALL, Diagrams, NONE, Node},
    model::{Bounds, Model, Move},
    slice::Edge,
};

const LONGEST_ROUND: usize = 8;
const MOST_TRIED: usize = 300;
/// In how many shops a way to farm one item is looked for.
const MOST_SHOPS: usize = 3;

struct Search<'s, 'a> {
    diagrams: &'s mut Diagrams<'a>,
    bits: &'s Bits,
    /// For each point.
    leaving: Vec<Vec<&'s Edge>>,
}

pub fn find(ground: &Ground<'_>, model: &mut Model<'_>, edges: &[Edge]) -> Vec<Edge> {
    let Model { diagrams, bits, points, .. } = model;
    let mut search = Search { diagrams, bits, leaving: vec![Vec::new(); points.len()] };
    edges.iter().for_each(|edge| search.leaving[edge.from].push(edge));
    let is_lasting = |var| bits.slot(var).is_some_and(|slot| ground.last_value(slot).is_some());
    let (mut rounds, mut shops) = (Vec::new(), HashMap::<VariableId, usize>::default());
    for first in edges.iter().filter(|edge| edge.counts_widely(bits, |_| true)) {
        let relation = first.action.relation.may;
        if let Some(item) = sold(first) {
            // A sale repeats only until the item runs out, so it takes a round that gets another, at a profit or a loss.
            let tried = shops.entry(item).or_default();
            *tried += 1;
            let gold = bits.of_slot(ground.story[VariableId::GOLD].slot).filter(|_| *tried <= MOST_SHOPS);
            for (gold, raises) in gold.into_iter().flat_map(|gold| [(gold, true), (gold, false)]) {
                rounds.extend(search.round(first, |search, round| search.only_moves(round, gold, raises)));
            }
        } else if !(first.from == first.to && search.repeats(relation, &|_| true))
            && search.repeats(relation, &is_lasting)
        {
            rounds.extend(search.round(first, |search, round| search.repeats(round, &|_| true)));
        }
    }
    rounds
}

fn sold(edge: &Edge) -> Option<VariableId> {
    match edge.action.steps[..] {
        [step] if let Input::Sell(item) = step.input => Some(item),
        _ => None,
    }
}

impl Search<'_, '_> {
    /// The shortest way back to where `first` begins that `is_wanted`.
    fn round(&mut self, first: &Edge, is_wanted: impl Fn(&mut Self, Node) -> bool) -> Option<Edge> {
        let reads: HashSet<_> = first.reads.iter().filter(|&&var| !Edge::is_wide(self.bits, var)).collect();
        let could_help = |edge: &&Edge| {
            edge.from != edge.to || (edge.writes.iter().any(|var| reads.contains(var)) && sold(edge).is_none())
        };
        let counting =
            first.action.relation.combine(Bounds::ALL, |relation, same| self.diagrams.difference(relation, same));
        let start = Move { relation: counting, ..first.action.clone() };
        let (mut queue, mut tried) = (VecDeque::from([(first.to, start, 1)]), HashSet::default());
        while let Some((at, round, length)) = queue.pop_front().filter(|_| tried.len() < MOST_TRIED) {
            if length > 1 && at == first.from && is_wanted(self, round.relation.may) {
                return Some(Edge::new(self.diagrams, at, at, round));
            }
            for next in self.leaving[at].iter().copied().filter(could_help).filter(|_| length < LONGEST_ROUND) {
                let longer = round.then(&next.action, self.diagrams);
                let is_new = longer.relation.may != NONE && tried.insert((next.to, longer.relation));
                queue.extend(is_new.then_some((next.to, longer, length + 1)));
            }
        }
        None
    }

    /// Whether a relation can be taken again and again, and count each time, as far as `matters` goes.
    fn repeats(&mut self, relation: Node, matters: &dyn Fn(Var) -> bool) -> bool {
        let is_hidden = |level| Bits::at(level).is_some_and(|(var, _)| !Edge::is_wide(self.bits, var) && !matters(var));
        let counted = self.diagrams.hide_effects(relation, &mut HashMap::default(), &is_hidden);
        let counted = self.diagrams.hide_guards(counted, false, &mut HashMap::default(), &is_hidden);
        let counted = self.diagrams.difference(counted, ALL);
        let twice = self.diagrams.compose(counted, counted);
        self.diagrams.compose(twice, counted) != NONE
    }

    /// Whether a relation can raise gold, or else lower it, and leave all else as it was.
    fn only_moves(&mut self, relation: Node, gold: Var, raises: bool) -> bool {
        let drift = self.bits.drift(self.diagrams, gold, raises);
        let moved = self.diagrams.intersection(relation, drift);
        self.repeats(moved, &|_| true)
    }
}
