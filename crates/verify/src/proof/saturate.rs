//! Closes a set of states under a list of moves, by saturation.
//!
//! A node is closed under the moves that reach no higher than its level as soon as it is made, so
//! independent quests never meet as half-finished combinations. A move that adds states is tried
//! again twice over, four times over and so on, which takes a counter to its limit in a few rounds.
//! Moves that change the whereabouts are not: their powers would spell out every path through the world.
//! Only real sequences of moves are ever applied, and the loop ends only when none adds a state.

use foldhash::HashMap;

use super::diagram::{ALL, Diagrams, Level, NONE, Node};

const RUN: usize = 16;

pub struct Saturation<'d, 'a> {
    pub diagrams: &'d mut Diagrams<'a>,
    /// Each level at which some moves begin, lowest first, with those moves and whether each is worth doubling.
    levels: Vec<(Level, Vec<(Node, bool)>)>,
    images: HashMap<(u32, Node, Node, Node), Node>,
    closures: HashMap<(u32, [Node; 2], Node), Node>,
}

impl<'d, 'a> Saturation<'d, 'a> {
    /// With no moves, it takes plain images.
    pub fn new(diagrams: &'d mut Diagrams<'a>, moves: &[Node]) -> Self {
        let mut moves: Vec<_> = moves
            .iter()
            .map(|&relation| (diagrams.level(relation), relation))
            .filter(|(level, _)| *level > 0)
            .collect();
        moves.sort_by_key(|(level, _)| *level);
        let levels = moves.chunk_by(|a, b| a.0 == b.0).map(|same| {
            (same[0].0, same.iter().map(|&(_, relation)| (relation, !diagrams.changes_hinted(relation))).collect())
        });
        let levels = levels.collect();
        Self { diagrams, levels, images: HashMap::default(), closures: HashMap::default() }
    }

    /// All that the moves can reach from `set` without leaving `within`.
    pub fn close(&mut self, set: Node, within: Node) -> Node {
        self.image(ALL, set, within)
    }

    /// The same from the states that `relation` leads to from `set`.
    pub fn image(&mut self, relation: Node, set: Node, within: Node) -> Node {
        self.fire(self.levels.len(), relation, set, within)
    }

    /// `groups` counts the levels with moves that lie at or below this part of the diagram.
    fn fire(&mut self, groups: usize, relation: Node, set: Node, within: Node) -> Node {
        if within == NONE || !self.diagrams.may_apply(relation, set) {
            return NONE;
        } else if groups == 0 && relation == ALL && (within == ALL || within == set) {
            return set;
        }
        let next_moves = groups.checked_sub(1).map_or(0, |group| self.levels[group].0);
        let level =
            [relation, set, within].into_iter().map(|node| self.diagrams.level(node)).fold(next_moves, Level::max);
        let below = groups - usize::from(level == next_moves);
        let [zero, _, _, one] = self.diagrams.children(set, level);
        // Finished quests make long runs of nodes with one child. Nothing branches there, so few need remembering.
        let is_run = (zero == NONE || one == NONE)
            && self.diagrams.level(relation) < level
            && below < groups
            && !groups.is_multiple_of(RUN);
        let key = (groups as u32, relation, set, within);
        if let Some(&result) = (!is_run).then(|| self.images.get(&key)).flatten() {
            return result;
        } else if !self.diagrams.spend(self.images.len() + self.closures.len()) {
            return NONE;
        }
        let mut halves = [NONE; 2];
        self.add_image(level, below, relation, [zero, one], &mut halves, within);
        let result =
            if below < groups { self.saturate(level, below, halves, within) } else { self.join(level, halves) };
        if !is_run {
            self.images.insert(key, result);
        }
        result
    }

    fn join(&mut self, level: Level, [zero, one]: [Node; 2]) -> Node {
        self.diagrams.node(level, [zero, NONE, NONE, one])
    }

    /// Closes a node, whose halves are closed already, under the moves of its own level.
    fn saturate(&mut self, level: Level, group: usize, mut halves: [Node; 2], within: Node) -> Node {
        let key = (group as u32, halves, within);
        if let Some(&closed) = self.closures.get(&key) {
            return closed;
        }
        // Going round until every move in turn has added nothing.
        let (moves, mut index, mut idle) = (self.levels[group].1.len(), 0, 0);
        while idle < moves {
            let (mut power, doubles) = self.levels[group].1[index];
            idle += 1;
            while self.add_image(level, group, power, halves, &mut halves, within) && self.diagrams.spend(0) {
                (power, idle) = (if doubles { self.diagrams.compose(power, power) } else { power }, 0);
            }
            index = (index + 1) % moves;
        }
        let closed = self.join(level, halves);
        self.closures.extend([(key, closed), ((key.0, halves, within), closed)]);
        closed
    }

    /// Adds the image of `from` to `to`, both split at `level`. Says whether that added anything.
    fn add_image(
        &mut self,
        level: Level,
        groups: usize,
        relation: Node,
        from: [Node; 2],
        to: &mut [Node; 2],
        within: Node,
    ) -> bool {
        let (moves, within, before) =
            (self.diagrams.children(relation, level), self.diagrams.children(within, level), *to);
        for (pair, relation) in
            moves.into_iter().enumerate().filter(|&(pair, relation)| relation != NONE && from[pair >> 1] != NONE)
        {
            let image = self.fire(groups, relation, from[pair >> 1], within[(pair & 1) * 3]);
            to[pair & 1] = self.diagrams.union(to[pair & 1], image);
        }
        *to != before
    }
}
