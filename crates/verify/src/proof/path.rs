//! Turns "this must be reachable" into steps.
//!
//! Guided play that never leaves the winning states usually walks straight there. From where it stops, the
//! winning states are found again one move at a time, backwards, and the moves are read off forwards.

use foldhash::{HashMap, HashSet};
use storyproof_engine::{Input, Pause};

use super::{
    diagram::{Level, Node},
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
    } else if walker.pause(&origin.words) == Pause::Ready {
        // The model runs by itself where the engine must be told to begin.
        steps.push(Step { stand: None, input: Input::Continue });
    }
    // Little is still open where the play has stopped, which keeps the layers small.
    let here = prover.set_of(&origin);
    let sure = view.moves(&mut prover.diagrams, true);
    let ahead = if prover.is_in(target, &origin) { here } else { prover.close(sure, here, winning) };
    let target = prover.diagrams.compose(target, ahead);
    steps.extend(by_layers(prover, &origin, view, goals, target, ahead)?);
    Ok(steps)
}

/// The steps that finish a goal from this state, if it is in one.
fn finish(prover: &Prover<'_>, goals: &[Goal], point: usize, bit: impl Fn(Level) -> bool) -> Option<Vec<Step>> {
    let has = |set| prover.diagrams.contains(set, &bit);
    let goal = goals.iter().find(|goal| goal.point == point && has(goal.states.sure))?;
    Some(goal.finishes.iter().find(|(states, _)| has(*states)).map_or(Vec::new(), |(_, steps)| steps.clone()))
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
    let mut flipped = HashSet::default();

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

    let (mut point, mut steps) = (origin.point, Vec::new());
    loop {
        let bit = |flipped: &HashSet<Level>, point, level| {
            prover.bit(point, &origin.words, level) != flipped.contains(&level)
        };
        let layer =
            layers.partition_point(|(set, ..)| !prover.diagrams.contains(*set, |level| bit(&flipped, point, level)));
        let (_, edge, times) = *layers.get(layer).ok_or_else(|| prover.too_long())?;
        if layer == 0 {
            steps.extend(finish(prover, goals, point, |level| bit(&flipped, point, level)).unwrap_or_default());
            return Ok(steps);
        }
        let edge = &prover.index.edges[edge];
        for _ in 0..times {
            let mut flips = Vec::new();
            if steps.len() > MOST_STEPS
                || times > MOST_STEPS as u64
                || !prover.diagrams.follow(edge.action.relation.sure, &|level| bit(&flipped, point, level), &mut flips)
            {
                return Err(prover.too_long());
            }
            flips.into_iter().for_each(|level| _ = flipped.remove(&level) || flipped.insert(level));
            steps.extend(&edge.action.steps);
        }
        point = edge.to;
    }
}
