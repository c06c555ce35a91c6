//! Turns "this must be reachable" into steps.
//!
//! Guided play that never leaves the winning states usually walks straight there. From where it stops, the
//! winning states are found again one move at a time, backwards, and the moves are read off forwards.

use foldhash::{HashMap, HashSet};
use storyproof_engine::{Input, Pause};

use super::{
    diagram::{Level, Node},
    model::PointId,
    play::{Guide, Temper, play},
    prover::{Goal, Open, Origin, Prover},
    saturate::Saturation,
    slice::{Seen, View},
    walker::{Step, Walker},
};

/// No one would read, or wait for, a longer playthrough.
const MOST_STEPS: usize = 20_000_000;

pub fn find(
    prover: &mut Prover<'_>,
    view: &View,
    goals: &[Goal],
    target: Node,
    winning: Node,
) -> Result<Vec<Step>, Open> {
    let ground = prover.ground;
    let (mut origin, mut steps) = (prover.origin.clone(), Vec::new());
    let is_in =
        |set, words: &[u64]| prover.diagrams.contains(set, |level| prover.bit(ground.room(words), words, level));
    let guide = Guide {
        allows: &|words| is_in(winning, words),
        is_done: &|words, happenings| happenings.is_empty() && is_in(target, words),
    };
    let played = prover.is_guided.then(|| play(ground, &origin.words, Temper::default(), &guide));
    let mut walker = Walker::new(ground);
    if let Some(record) = played.filter(|record| walker.pause(&record.words) == Pause::Roaming) {
        (origin, steps) = (Origin { point: ground.room(&record.words), words: record.words }, record.steps);
    } else {
        steps.extend(beginning(&mut walker, &origin));
    }
    // Little is still open where the play has stopped, which keeps the layers small.
    let here = prover.set_of(&origin);
    let sure = view.moves(&mut prover.diagrams, true);
    let ahead = if prover.is_in(target, &origin) { here } else { prover.close(sure, here, winning) };
    let target = prover.diagrams.compose(target, ahead);
    steps.extend(by_layers(prover, &origin, view, goals, target, ahead)?);
    Ok(steps)
}

/// The model runs by itself where the engine must be told to begin.
fn beginning(walker: &mut Walker<'_>, origin: &Origin) -> Option<Step> {
    (walker.pause(&origin.words) == Pause::Ready).then_some(Step { stand: None, input: Input::Continue })
}

/// Edges taken from a state, with all that they change.
struct Trail<'p, 'm> {
    prover: &'p Prover<'m>,
    words: &'p [u64],
    point: PointId,
    flipped: HashSet<Level>,
    steps: Vec<Step>,
}

impl<'p, 'm> Trail<'p, 'm> {
    fn new(prover: &'p Prover<'m>, origin: &'p Origin) -> Self {
        Self { prover, words: &origin.words, point: origin.point, flipped: HashSet::default(), steps: Vec::new() }
    }

    fn bit(&self, level: Level) -> bool {
        self.prover.bit(self.point, self.words, level) != self.flipped.contains(&level)
    }

    fn is_in(&self, set: Node) -> bool {
        self.prover.diagrams.contains(set, |level| self.bit(level))
    }

    fn take(&mut self, edge: usize, times: u64) -> Option<()> {
        let edge = &self.prover.index.edges[edge];
        let mut flips = Vec::new();
        for time in 1..=times {
            if self.steps.len() > MOST_STEPS
                || (time.is_multiple_of(1 << 16) && self.prover.ground.space.limits.check_time().is_err())
                || times > MOST_STEPS as u64
                || !self.prover.diagrams.follow(edge.action.relation.sure, &|level| self.bit(level), &mut flips)
            {
                return None;
            }
            flips.drain(..).for_each(|level| _ = self.flipped.remove(&level) || self.flipped.insert(level));
            self.steps.extend(&edge.action.steps);
        }
        self.point = edge.to;
        Some(())
    }

    /// All the steps, with those that finish the goal that it has come into.
    fn finish(self, goals: &[Goal]) -> Vec<Step> {
        let goal = goals.iter().find(|goal| goal.point == self.point && self.is_in(goal.states.sure));
        let last = goal.and_then(|goal| goal.finishes.iter().find(|(states, _)| self.is_in(*states)));
        [&self.steps[..], last.map_or(&[], |(_, steps)| steps)].concat()
    }
}

fn by_layers(
    prover: &mut Prover<'_>,
    origin: &Origin,
    view: &View,
    goals: &[Goal],
    target: Node,
    winning: Node,
) -> Result<Vec<Step>, Open> {
    let mut memo = HashMap::default();
    let reversed = |edge: &Seen| {
        let relation = edge.relation(&mut prover.diagrams, true);
        (edge.number, prover.diagrams.reverse(relation, &mut memo))
    };
    let mut moves: Vec<_> = view.edges.iter().map(reversed).collect();
    moves.sort_by_key(|(_, reversed)| std::cmp::Reverse(prover.diagrams.level(*reversed)));

    // Each layer is the one before and what leads into it by an edge taken some number of times.
    let mut layers = vec![(target, 0, 0u64)];
    'growing: while !prover.is_in(layers[layers.len() - 1].0, origin) {
        let before = layers.len();
        for &(edge, reversed) in &moves {
            let (mut power, mut times) = (reversed, 1u64);
            loop {
                let last = layers[layers.len() - 1].0;
                let earlier = Saturation::new(&mut prover.diagrams, &[]).image(power, last, winning);
                let grown = prover.diagrams.union(last, earlier);
                prover.check()?;
                if grown == last {
                    break;
                }
                layers.push((grown, edge, times));
                if prover.is_in(grown, origin) {
                    break 'growing;
                }
                (power, times) = (prover.diagrams.compose(power, power), times.saturating_mul(2));
            }
        }
        if layers.len() == before {
            return Err(prover.too_long());
        }
        moves.reverse();
    }

    let mut trail = Trail::new(prover, origin);
    loop {
        let layer = layers.partition_point(|(set, ..)| !trail.is_in(*set));
        if layer == 0 {
            return Ok(trail.finish(goals));
        }
        layers.get(layer).and_then(|&(_, edge, times)| trail.take(edge, times)).ok_or_else(|| prover.too_long())?;
    }
}
