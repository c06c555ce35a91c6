//! Decision diagrams over bits, for sets of states and for relations between them.
//!
//! A node has a child for each pair of a bit's old and new value. A level that is skipped keeps its
//! bit as it is, whatever it is. A set is the relation that leaves its members alone, so one kind of
//! node serves both. Nodes are shared, so equal diagrams have equal numbers.

use foldhash::HashMap;

use crate::limits::{Limit, Limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

/// No state, or no move.
pub const NONE: Node = Node(0);
/// Every state, or staying as it is.
pub const ALL: Node = Node(1);

/// Higher levels are nearer the root. The two leaves are at level 0.
pub type Level = u32;
/// Indexed by twice the old bit plus the new one.
pub type Children = [Node; 4];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    Union,
    Intersection,
    Difference,
    Composition,
}

/// Why an answer cannot be trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exhausted {
    Limit(Limit),
    /// More work than one question is allowed.
    Effort,
}

pub struct Diagrams<'a> {
    nodes: Vec<(Level, Children)>,
    /// For each node, a bit for each number that the seven levels from `hinted` up may hold before it applies.
    hints: Vec<u128>,
    hinted: Level,
    numbers: HashMap<(Level, Children), Node>,
    results: HashMap<(Operation, Node, Node), Node>,
    /// For a relation, the states in which it applies.
    domains: HashMap<Node, Node>,
    limits: &'a Limits<'a>,
    effort_left: u64,
    /// Once set, every operation gives up at once and its result means nothing.
    exhausted: Option<Exhausted>,
}

impl<'a> Diagrams<'a> {
    /// `hinted` is the lowest level of a number that most relations test, far below their roots.
    pub fn new(limits: &'a Limits<'a>, hinted: Level) -> Self {
        let nodes = vec![(0, [NONE; 4]); 2];
        Self {
            nodes,
            hints: vec![0, u128::MAX],
            hinted,
            numbers: HashMap::default(),
            results: HashMap::default(),
            domains: HashMap::default(),
            limits,
            effort_left: u64::MAX,
            exhausted: None,
        }
    }

    /// A copy for one question, which may take this many steps.
    pub fn with_effort(&self, effort: u64) -> Self {
        Self {
            nodes: self.nodes.clone(),
            hints: self.hints.clone(),
            numbers: self.numbers.clone(),
            results: HashMap::default(),
            domains: HashMap::default(),
            effort_left: effort,
            ..*self
        }
    }

    pub fn effort_left(&self) -> u64 {
        self.effort_left
    }

    /// Must be asked before anything is concluded from a result.
    pub fn check(&self) -> Result<(), Exhausted> {
        self.exhausted.map_or(Ok(()), Err)
    }

    /// Counts a step of work, and says whether to go on. `memo` is how many results the caller holds.
    #[inline]
    pub fn spend(&mut self, memo: usize) -> bool {
        self.effort_left = self.effort_left.saturating_sub(1);
        if self.effort_left.is_multiple_of(1 << 14) && self.exhausted.is_none() {
            // Tables double as they grow, and every thread has its own.
            let bytes = (self.nodes.len() * 130 + (self.results.len() + memo) * 50) * rayon::current_num_threads();
            let limit =
                self.limits.check_time().and(self.limits.check_memory(bytes as u64)).err().map(Exhausted::Limit);
            self.exhausted = limit.or((self.effort_left == 0).then_some(Exhausted::Effort));
        }
        self.exhausted.is_none()
    }

    #[inline]
    pub fn level(&self, node: Node) -> Level {
        self.nodes[node.0 as usize].0
    }

    /// A node's children as seen from `level`, which is its own or a higher one.
    #[inline]
    pub fn children(&self, node: Node, level: Level) -> Children {
        let (own, children) = self.nodes[node.0 as usize];
        if own == level { children } else { [node, NONE, NONE, node] }
    }

    #[inline]
    pub fn node(&mut self, level: Level, children: Children) -> Node {
        if children == [children[0], NONE, NONE, children[0]] {
            return children[0];
        }
        *self.numbers.entry((level, children)).or_insert_with(|| {
            let hint = |pair: usize| self.hints[children[pair].0 as usize];
            let (if_zero, if_one) = (hint(0) | hint(1), hint(2) | hint(3));
            self.hints.push(match level.checked_sub(self.hinted).filter(|bit| *bit < 7) {
                Some(bit) => {
                    let without_bit = u128::MAX / ((1 << (1 << bit)) + 1);
                    if_zero & without_bit | if_one & !without_bit
                }
                None => if_zero | if_one,
            });
            self.nodes.push((level, children));
            Node(self.nodes.len() as u32 - 1)
        })
    }

    /// False only if the relation applies to no state of the set. It looks at no node below the two.
    #[inline]
    pub fn may_apply(&self, relation: Node, set: Node) -> bool {
        self.hints[relation.0 as usize] & self.hints[set.0 as usize] != 0
    }

    #[inline]
    pub fn union(&mut self, a: Node, b: Node) -> Node {
        if a == b || b == NONE {
            a
        } else if a == NONE {
            b
        } else {
            self.apply(Operation::Union, a.min(b), a.max(b))
        }
    }

    /// Joins them in pairs, which keeps the parts small for longest.
    pub fn union_of(&mut self, mut nodes: Vec<Node>) -> Node {
        nodes.sort_unstable();
        nodes.dedup();
        while nodes.len() > 1 {
            nodes = nodes.chunks(2).map(|pair| self.union(pair[0], pair[pair.len() - 1])).collect();
        }
        nodes.pop().unwrap_or(NONE)
    }

    #[inline]
    pub fn intersection(&mut self, a: Node, b: Node) -> Node {
        if a == b || a == NONE {
            a
        } else if b == NONE || self.level(a.max(b)) == 0 {
            NONE
        } else {
            self.apply(Operation::Intersection, a.min(b), a.max(b))
        }
    }

    #[inline]
    pub fn difference(&mut self, a: Node, b: Node) -> Node {
        if a == b || a == NONE {
            NONE
        } else if b == NONE {
            a
        } else {
            self.apply(Operation::Difference, a, b)
        }
    }

    /// First `a`, then `b`.
    #[inline]
    pub fn compose(&mut self, a: Node, b: Node) -> Node {
        if a == NONE || b == ALL {
            a
        } else if b == NONE || a == ALL {
            b
        } else {
            self.apply(Operation::Composition, a, b)
        }
    }

    fn apply(&mut self, operation: Operation, a: Node, b: Node) -> Node {
        const MOST_RESULTS: usize = 1 << 21;
        if let Some(&result) = self.results.get(&(operation, a, b)) {
            return result;
        } else if !self.spend(0) {
            return NONE;
        }
        let level = self.level(a).max(self.level(b));
        let (left, right) = (self.children(a, level), self.children(b, level));
        let children = std::array::from_fn(|pair| match operation {
            Operation::Union => self.union(left[pair], right[pair]),
            Operation::Intersection => self.intersection(left[pair], right[pair]),
            Operation::Difference => self.difference(left[pair], right[pair]),
            Operation::Composition => {
                let [through_zero, through_one] =
                    [0, 1].map(|middle| self.compose(left[pair & 2 | middle], right[middle << 1 | pair & 1]));
                self.union(through_zero, through_one)
            }
        });
        let result = self.node(level, children);
        if self.results.len() == MOST_RESULTS {
            self.results.clear();
        }
        self.results.insert((operation, a, b), result);
        result
    }

    /// Rebuilds a diagram from the leaves up, with `make` in place of each node.
    fn rewrite(
        &mut self,
        node: Node,
        memo: &mut HashMap<Node, Node>,
        make: &impl Fn(&mut Self, Level, Children) -> Node,
    ) -> Node {
        let (level, children) = self.nodes[node.0 as usize];
        if level == 0 {
            return node;
        } else if let Some(&result) = memo.get(&node) {
            return result;
        } else if !self.spend(memo.len()) {
            return NONE;
        }
        let children = children.map(|child| self.rewrite(child, memo, make));
        let result = make(self, level, children);
        memo.insert(node, result);
        result
    }

    /// The relation run backwards.
    pub fn reverse(&mut self, relation: Node, memo: &mut HashMap<Node, Node>) -> Node {
        self.rewrite(relation, memo, &|this, level, [a, b, c, d]| this.node(level, [a, c, b, d]))
    }

    /// The relation with what it does to the hidden levels forgotten, but not what it asks of them.
    pub fn hide_effects(
        &mut self,
        relation: Node,
        memo: &mut HashMap<Node, Node>,
        is_hidden: &impl Fn(Level) -> bool,
    ) -> Node {
        self.rewrite(relation, memo, &|this, level, children @ [a, b, c, d]| {
            let children = if is_hidden(level) { [this.union(a, b), NONE, NONE, this.union(c, d)] } else { children };
            this.node(level, children)
        })
    }

    /// Of a relation with no effect on the hidden levels, what it does for some values of them, or for `every` value.
    pub fn hide_guards(
        &mut self,
        relation: Node,
        every: bool,
        memo: &mut HashMap<Node, Node>,
        is_hidden: &impl Fn(Level) -> bool,
    ) -> Node {
        self.rewrite(relation, memo, &|this, level, children @ [zero, _, _, one]| match (is_hidden(level), every) {
            (false, _) => this.node(level, children),
            (true, false) => this.union(zero, one),
            (true, true) => this.intersection(zero, one),
        })
    }

    /// The states from which the relation leads into `set`.
    pub fn leading_into(&mut self, relation: Node, set: Node) -> Node {
        let into = self.compose(relation, set);
        let mut memo = std::mem::take(&mut self.domains);
        let domain = self.hide_effects(into, &mut memo, &|_| true);
        self.domains = memo;
        domain
    }

    /// Visits each node's level, with whether the node can change its bit.
    pub fn visit_levels(&self, root: Node, mut visit: impl FnMut(Level, bool)) {
        let (mut pending, mut visited) = (vec![root], foldhash::HashSet::default());
        while let Some(node) = pending.pop() {
            let (level, children) = self.nodes[node.0 as usize];
            if level > 0 && visited.insert(node) {
                visit(level, children[1] != NONE || children[2] != NONE);
                pending.extend(children);
            }
        }
    }

    /// Whether a relation can change the hinted number.
    pub fn changes_hinted(&self, relation: Node) -> bool {
        let mut found = false;
        self.visit_levels(relation, |level, changes| {
            found |= changes && (self.hinted..self.hinted + 31).contains(&level)
        });
        found
    }

    /// Whether a set has the state whose bits `bit` gives.
    pub fn contains(&self, mut set: Node, bit: impl Fn(Level) -> bool) -> bool {
        while self.level(set) > 0 {
            let (level, children) = self.nodes[set.0 as usize];
            set = children[if bit(level) { 3 } else { 0 }];
        }
        set == ALL
    }

    /// Whether a set has some state with the bits that `known` gives.
    pub fn meets(&self, set: Node, known: impl Fn(Level) -> Option<bool>) -> bool {
        let (mut pending, mut visited) = (vec![set], foldhash::HashSet::default());
        while let Some(node) = pending.pop() {
            let (level, [zero, _, _, one]) = self.nodes[node.0 as usize];
            if node == ALL {
                return true;
            } else if level > 0 && visited.insert(node) {
                let bit = known(level);
                pending
                    .extend((bit != Some(true)).then_some(zero).into_iter().chain((bit != Some(false)).then_some(one)));
            }
        }
        false
    }

    /// Adds to `flips` the levels that a relation changes in one state. Says whether it applies there.
    pub fn follow(&self, relation: Node, bit: &impl Fn(Level) -> bool, flips: &mut Vec<Level>) -> bool {
        let (level, children) = self.nodes[relation.0 as usize];
        if level == 0 {
            return relation == ALL;
        }
        let (stay, flip) = if bit(level) { (children[3], children[2]) } else { (children[0], children[1]) };
        self.follow(stay, bit, flips)
            || (self.follow(flip, bit, flips) && {
                flips.push(level);
                true
            })
    }
}
