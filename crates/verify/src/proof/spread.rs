//! Finds what is reached a point at a time, with a set of the slots' values for each.
//!
//! It finds what saturation does. It is the quicker where scripts stop at hundreds of points, and the slower where
//! many quests go on side by side.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    diagram::{ALL, Diagrams, NONE, Node},
    model::PointId,
    saturate::Saturation,
    slice::{Index, View},
};

/// For each point, the values with which it may be, or `surely` is, reached from `values` at `start`.
pub fn spread(
    diagrams: &mut Diagrams<'_>,
    index: &Index,
    view: &View,
    points: usize,
    (start, values): (PointId, Node),
    surely: bool,
) -> Vec<Node> {
    let mut moves = vec![BTreeMap::<PointId, Vec<Node>>::new(); points];
    for edge in &view.edges {
        let (from, to) = (index.edges[edge.number].from, index.edges[edge.number].to);
        moves[from].entry(to).or_default().push(if surely { edge.data.sure } else { edge.data.may });
    }
    let join =
        |ways: BTreeMap<_, _>| ways.into_iter().map(|(to, relations)| (to, diagrams.union_of(relations))).collect();
    let moves: Vec<Vec<_>> = moves.into_iter().map(join).collect();

    let (mut reached, mut pending) = (vec![NONE; points], BTreeSet::from([start]));
    reached[start] = values;
    let mut images = Saturation::new(diagrams, &[]);
    // The rooms come first, so this runs each script to its end before the player roams on.
    while let Some(from) = pending.pop_last().filter(|_| images.diagrams.check().is_ok()) {
        for &(to, relation) in &moves[from] {
            let image = images.image(relation, reached[from], ALL);
            let grown = images.diagrams.union(reached[to], image);
            pending.extend((std::mem::replace(&mut reached[to], grown) != grown).then_some(to));
        }
    }
    reached
}
