//! Cuts a large diagram down to what a person can take in.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use storyproof_story::BodyId;

use crate::{Diagram, Edge};

/// A node with more arrows than this, such as gold, ties no quest to another.
const MOST_OWN_EDGES: usize = 12;
const MOST_IN_A_QUEST: usize = 40;

/// For each node, the positions of its edges.
struct Neighbours<'d>(&'d Diagram, Vec<Vec<usize>>);

impl<'d> Neighbours<'d> {
    fn of(diagram: &'d Diagram) -> Self {
        let mut edges = vec![Vec::new(); diagram.nodes.len()];
        for (position, edge) in diagram.edges.iter().enumerate() {
            [edge.from, edge.to].into_iter().for_each(|node| edges[node].push(position));
        }
        Self(diagram, edges)
    }

    fn is_a_hub(&self, node: usize) -> bool {
        self.1[node].len() > MOST_OWN_EDGES && self.0.nodes[node].kind == "value"
    }

    fn beside(&self, node: usize) -> impl Iterator<Item = usize> {
        self.1[node].iter().map(move |&edge| self.0.edges[edge].from + self.0.edges[edge].to - node)
    }

    /// Some nodes, with all their edges and the nodes at the other ends.
    fn part(&self, core: &[usize]) -> Diagram {
        let edges: BTreeSet<_> = core.iter().flat_map(|&node| &self.1[node]).collect();
        let edges: Vec<_> = edges.into_iter().map(|&edge| &self.0.edges[edge]).collect();
        let kept = Vec::from_iter(BTreeSet::from_iter(
            edges.iter().flat_map(|edge| [edge.from, edge.to]).chain(core.iter().copied()),
        ));
        let position = |node| kept.partition_point(|&other| other < node);
        Diagram {
            nodes: kept.iter().map(|&node| self.0.nodes[node].clone()).collect(),
            edges: edges
                .into_iter()
                .map(|edge| Edge { from: position(edge.from), to: position(edge.to), ..edge.clone() })
                .collect(),
        }
    }
}

impl Diagram {
    /// A body's headings, and all that is within `depth` arrows of them. It does not go on through a value that many use.
    #[must_use]
    pub fn around(&self, body: BodyId, depth: usize) -> Self {
        let neighbours = Neighbours::of(self);
        let mut core: BTreeSet<_> = (0..self.nodes.len()).filter(|&node| self.nodes[node].body == Some(body)).collect();
        for _ in 1..depth.min(self.nodes.len()) {
            let further: Vec<_> = core
                .iter()
                .flat_map(|&node| neighbours.beside(node))
                .filter(|&node| !neighbours.is_a_hub(node))
                .collect();
            core.extend(further);
        }
        neighbours.part(&Vec::from_iter(core))
    }

    /// The parts that hang together, in world order, each named after its first node. A long one comes in pieces.
    pub fn quests(&self) -> Vec<(String, Self)> {
        let (neighbours, mut quests, mut headings) = (Neighbours::of(self), Vec::new(), BTreeMap::<_, Vec<_>>::new());
        self.nodes.iter().enumerate().for_each(|(position, node)| {
            node.body.into_iter().for_each(|body| headings.entry(body).or_default().push(position))
        });
        let mut is_taken: Vec<_> = (0..self.nodes.len()).map(|node| neighbours.is_a_hub(node)).collect();
        for first in (0..self.nodes.len()).filter(|&node| !neighbours.1[node].is_empty()) {
            let (mut core, mut pending) = (Vec::new(), VecDeque::from([first]));
            while let Some(node) = pending.pop_front().filter(|_| core.len() < MOST_IN_A_QUEST) {
                if !std::mem::replace(&mut is_taken[node], true) {
                    core.push(node);
                    let siblings = self.nodes[node].body.iter().flat_map(|body| &headings[body]).copied();
                    pending.extend(siblings.chain(neighbours.beside(node)).take(4 * MOST_IN_A_QUEST));
                }
            }
            quests.extend((!core.is_empty()).then(|| (self.nodes[first].label.clone(), neighbours.part(&core))));
        }
        quests
    }
}
