//! The part of a model that one question depends on, and the model as seen through it.
//!
//! A slice tracks some variables and forgets the rest. A move *may* happen if it does for some values
//! of the forgotten ones, and *must* if it does for all, so what may be reached is a superset of the
//! truth and what must is a subset. That holds for any slice; choosing a good one only saves time.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;
use storyproof_story::Slot;

use super::{
    Ground,
    bits::{Bits, Change, Var},
    diagram::{ALL, Diagrams, Level, NONE, Node},
    model::{Bounds, Model, Move, PointId, Target},
};

/// A variable with more moves than this that change it is tracked without them, until they prove to matter.
const MOST_FOLLOWED_WRITERS: usize = 6;
/// A counter with more bits than this cannot be walked to its end one step at a time.
const NARROW: u32 = 8;

/// A move from one point to another.
pub struct Edge {
    pub from: PointId,
    pub to: PointId,
    pub action: Move,
    pub writes: Arc<[Var]>,
    pub reads: Arc<[Var]>,
    /// For each counter that it raises or lowers, the relation that does so by any amount.
    drifts: Vec<(Var, Node)>,
}

/// A model's edges, indexed for slicing.
pub struct Index {
    pub edges: Vec<Edge>,
    writers: Vec<Vec<usize>>,
    /// Points of one script share a group: a slice keeps all of a shop or a menu, or none of it.
    groups: Vec<usize>,
    edges_of_group: HashMap<usize, Vec<usize>>,
}

impl Index {
    pub fn new(ground: &Ground<'_>, model: &mut Model<'_>) -> Self {
        let (mut edges, mut known) = (Vec::<Edge>::new(), HashMap::<Node, usize>::default());
        for (from, one) in model.moves(ground.rooms.len()) {
            let Target::Point(to) = one.to else { continue };
            let edge = match edges.get(*known.entry(one.relation.may).or_insert(edges.len())) {
                Some(alike) => Edge {
                    from,
                    to,
                    action: one.clone(),
                    drifts: Vec::new(),
                    writes: alike.writes.clone(),
                    reads: alike.reads.clone(),
                },
                None => Edge::new(&model.diagrams, from, to, one.clone()),
            };
            edges.push(edge);
        }
        let rounds = super::rounds::find(ground, model, &edges);
        edges.extend(rounds);
        let (Model { diagrams, bits, .. }, mut memos) = (&mut *model, HashMap::<_, [_; 2]>::default());
        let mut drifts = HashMap::<Node, Vec<_>>::default();
        for edge in &mut edges {
            if let Some(known) = drifts.get(&edge.action.relation.may) {
                edge.drifts.clone_from(known);
                continue;
            }
            for &var in edge.writes.iter().filter(|&&var| bits.slot(var).is_some_and(|slot| ground.is_bulky(slot))) {
                let (is_other, [effects, guards]) =
                    (|level| Bits::at(level).map(|at| at.0) != Some(var), memos.entry(var).or_default());
                let alone = diagrams.hide_effects(edge.action.relation.may, effects, &is_other);
                let alone = diagrams.hide_guards(alone, false, guards, &is_other);
                let Slot { min, max, .. } = ground.story[bits.slot(var).unwrap_or_default()];
                let in_range = bits.relation(diagrams, var, (min.into(), max.into()), Change::Add(0), ALL);
                let alone = diagrams.compose(in_range, alone);
                let [up, down] = [true, false].map(|raises| bits.drift(diagrams, var, raises));
                edge.drifts.extend(
                    [(up, down), (down, up)]
                        .into_iter()
                        .filter(|(_, other)| diagrams.difference(alone, *other) != NONE)
                        .map(|(drift, _)| (var, drift)),
                );
            }
            drifts.insert(edge.action.relation.may, edge.drifts.clone());
        }
        let mut scripts = UnionFind::new(model.points.len());
        let is_inner = |point: PointId| model.points[point].is_in_script;
        edges
            .iter()
            .filter(|edge| is_inner(edge.from) && is_inner(edge.to))
            .for_each(|edge| _ = scripts.union(edge.from, edge.to));
        let (groups, mut writers, mut edges_of_group) =
            (scripts.into_labeling(), vec![Vec::new(); model.bits.len()], HashMap::<_, Vec<_>>::default());
        for (index, edge) in edges.iter().enumerate() {
            edge.writes.iter().for_each(|&var| writers[var].push(index));
            [edge.from, edge.to]
                .into_iter()
                .find(|&point| is_inner(point))
                .into_iter()
                .for_each(|point| edges_of_group.entry(groups[point]).or_default().push(index));
        }
        Self { edges, writers, groups, edges_of_group }
    }
}

impl Edge {
    pub fn new(diagrams: &Diagrams<'_>, from: PointId, to: PointId, action: Move) -> Self {
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        diagrams.visit_levels(action.relation.may, |level, changes| {
            reads.extend(Bits::at(level).map(|(var, _)| var));
            writes.extend(reads.last().filter(|_| changes));
        });
        for vars in [&mut reads, &mut writes] {
            vars.sort_unstable();
            vars.dedup();
        }
        Self { from, to, action, writes: writes.into(), reads: reads.into(), drifts: Vec::new() }
    }

    pub fn counts_widely(&self, bits: &Bits, is_tracked: impl Fn(Var) -> bool) -> bool {
        self.writes.iter().any(|&var| is_tracked(var) && Self::is_wide(bits, var))
    }

    pub fn is_wide(bits: &Bits, var: Var) -> bool {
        bits.width(var) > NARROW
    }
}

pub struct Slice<'m> {
    model: &'m Model<'m>,
    index: &'m Index,
    pub is_tracked: Vec<bool>,
    /// Whether the conditions on the ways between points are still left out. Many goals are out of reach even so.
    is_lean: bool,
    /// The variables whose writers have been looked at.
    is_followed: Vec<bool>,
    kept_groups: HashSet<usize>,
    pending: Vec<Var>,
    /// Counters multiply the work, so each is left out until something is found to turn on it.
    is_left_out: Vec<bool>,
    hidden: [HashMap<Node, Node>; 3],
    /// The relations whose needs are tracked, for each variable that they were asked about, and those needs.
    wanted: HashSet<(Node, Option<Var>)>,
    needs: HashMap<Option<Var>, HashMap<Node, Node>>,
}

/// An edge as a slice sees it.
pub struct Seen {
    pub number: usize,
    /// What it may and must do to the tracked slots.
    pub data: Bounds,
    passage: Node,
    /// A move on a wide counter keeps its own relation, so that it can be doubled.
    is_wide: bool,
}

impl Seen {
    pub fn relation(&self, diagrams: &mut Diagrams<'_>, surely: bool) -> Node {
        diagrams.compose(if surely { self.data.sure } else { self.data.may }, self.passage)
    }
}

/// A slice's edges, each with the relation between tracked states that it may and must be.
pub struct View {
    pub edges: Vec<Seen>,
    joined: [OnceCell<Vec<Node>>; 2],
}

impl View {
    /// What the edges may do, or what they `surely` do, joined where that is quicker.
    pub fn moves(&self, diagrams: &mut Diagrams<'_>, surely: bool) -> &[Node] {
        self.joined[usize::from(surely)].get_or_init(|| {
            // A big world does the same thing in many places, so the places are joined first.
            let mut places = BTreeMap::<(Level, bool, Node), Vec<Node>>::new();
            for edge in &self.edges {
                let data = if surely { edge.data.sure } else { edge.data.may };
                let level = diagrams.level(data).max(diagrams.level(edge.passage));
                places.entry((level, edge.is_wide, data)).or_default().push(edge.passage);
            }
            let mut alike = BTreeMap::<_, Vec<Node>>::new();
            for ((level, is_wide, data), passages) in places.into_iter().filter(|((.., data), _)| *data != NONE) {
                let anywhere = diagrams.union_of(passages);
                alike.entry((level, is_wide.then_some(data))).or_default().push(diagrams.compose(data, anywhere));
            }
            alike.into_values().map(|relations| diagrams.union_of(relations)).collect()
        })
    }
}

impl<'m> Slice<'m> {
    /// Tracks where the game stands, and the variables that `is_settled` says will not change again.
    pub fn new(
        ground: &Ground<'_>,
        model: &'m Model<'m>,
        index: &'m Index,
        diagrams: &mut Diagrams<'_>,
        is_settled: impl Fn(Var) -> bool,
    ) -> Self {
        let is_tracked: Vec<bool> =
            (0..model.bits.len()).map(|var| var == model.bits.whereabouts || is_settled(var)).collect();
        let is_left_out =
            (0..model.bits.len()).map(|var| model.bits.slot(var).is_some_and(|slot| ground.is_bulky(slot))).collect();
        let (kept_groups, pending, hidden, wanted, needs) = Default::default();
        let mut slice = Self {
            model,
            index,
            is_followed: is_tracked.clone(),
            is_tracked,
            is_lean: true,
            kept_groups,
            pending,
            is_left_out,
            hidden,
            wanted,
            needs,
        };
        let moves_on = |edge: &&Edge| model.points[edge.from].room != model.points[edge.to].room;
        index
            .edges
            .iter()
            .filter(moves_on)
            .flat_map(|edge| [edge.from, edge.to])
            .for_each(|point| slice.want_point(diagrams, point));
        slice.pending.extend(
            (0..model.bits.len())
                .filter(|&var| model.bits.slot(var).is_some_and(|slot| model.is_tangled && ground.is_progress(slot))),
        );
        if !model.is_tangled {
            slice.want_travel(diagrams);
        }
        slice
    }

    /// Tracks what it takes to get about. Says whether that had not been asked for yet.
    pub fn want_travel(&mut self, diagrams: &mut Diagrams<'_>) -> bool {
        let (model, was_lean) = (self.model, std::mem::take(&mut self.is_lean));
        for edge in self.index.edges.iter().filter(|edge| was_lean && edge.from != edge.to) {
            if model.points[edge.from].room != model.points[edge.to].room
                || (self.keeps(edge.from) && self.keeps(edge.to))
            {
                self.want_edge(diagrams, edge, None);
            }
        }
        was_lean
    }

    /// Tracks the narrow counters that the ways between rooms turn on, such as keys. Says whether there were any left.
    pub fn want_items(&mut self, diagrams: &mut Diagrams<'_>) -> bool {
        let (model, before) = (self.model, self.pending.len());
        let matters = |edge: &&Edge| {
            model.points[edge.from].room != model.points[edge.to].room
                || edge.writes.iter().any(|&var| self.is_tracked[var])
        };
        let relations: BTreeSet<_> =
            self.index.edges.iter().filter(matters).map(|edge| edge.action.relation.may).collect();
        for relation in relations {
            let needs = self.hide_effects(diagrams, relation);
            diagrams.visit_levels(needs, |level, _| {
                Bits::at(level)
                    .into_iter()
                    .for_each(|(var, _)| self.is_left_out[var] &= Edge::is_wide(&model.bits, var))
            });
            self.want_set(diagrams, needs);
        }
        self.pending.len() > before
    }

    /// Whether the next view would track another wide counter.
    pub fn wants_wide(&self) -> bool {
        self.pending.iter().any(|&var| Edge::is_wide(&self.model.bits, var))
    }

    pub fn keeps(&self, point: PointId) -> bool {
        !self.model.points[point].is_in_script || self.kept_groups.contains(&self.index.groups[point])
    }

    pub fn want_point(&mut self, diagrams: &mut Diagrams<'_>, point: PointId) {
        if !self.keeps(point) {
            let (index, group) = (self.index, self.index.groups[point]);
            self.kept_groups.insert(group);
            let passages = index.edges_of_group.get(&group).into_iter().flatten().map(|&edge| &index.edges[edge]);
            let is_lean = self.is_lean;
            passages
                .filter(|edge| edge.from != edge.to && !is_lean)
                .for_each(|edge| self.want_edge(diagrams, edge, None));
        }
    }

    /// Tracks each variable that a set depends on, but for the counters that are still left out.
    pub fn want_set(&mut self, diagrams: &Diagrams<'_>, set: Node) {
        let is_new = |&var: &Var| !self.is_tracked[var] && !self.is_left_out[var];
        diagrams.visit_levels(set, |level, _| self.pending.extend(Bits::at(level).map(|(var, _)| var).filter(is_new)));
    }

    /// Tracks what decides whether an edge is taken, and what it makes of `var`.
    fn want_edge(&mut self, diagrams: &mut Diagrams<'_>, edge: &Edge, var: Option<Var>) {
        if self.wanted.insert((edge.action.relation.may, var)) {
            let is_other = |level| Bits::at(level).map(|at| at.0) != var;
            let needs = diagrams.hide_effects(edge.action.relation.may, self.needs.entry(var).or_default(), &is_other);
            self.want_set(diagrams, needs);
        }
        [edge.from, edge.to].into_iter().for_each(|point| self.want_point(diagrams, point));
    }

    /// Tracks what it takes for a relation to do for certain what it does to the tracked variables. Says whether that is news.
    pub fn make_sure(&mut self, diagrams: &mut Diagrams<'_>, relation: Node) -> bool {
        let (before, needs) = (self.pending.len(), self.hide_effects(diagrams, relation));
        diagrams.visit_levels(needs, |level, _| {
            Bits::at(level).into_iter().for_each(|(var, _)| self.is_left_out[var] = false)
        });
        self.want_set(diagrams, needs);
        self.pending.len() > before
    }

    /// Whether all that an edge does to the tracked variables is to move counters.
    pub fn is_donor(&self, edge: &Edge) -> bool {
        let is_counter = |var: &Var| edge.drifts.iter().any(|drift| drift.0 == *var);
        edge.from == edge.to && edge.writes.iter().filter(|&&var| self.is_tracked[var]).all(is_counter)
    }

    /// Roughly how many variables it would take to make an edge sure: the longest chain of its causes.
    pub fn price(&self, edge: usize, depth: usize) -> usize {
        let index = self.index;
        let causes = index.edges[edge]
            .reads
            .iter()
            .filter(|&&var| !self.is_tracked[var] && !index.edges[edge].writes.contains(&var));
        let price = |&var: &Var| match (&index.writers[var][..], depth) {
            ([cause, ..], 1..) if !self.is_left_out[var] => 1 + self.price(*cause, depth - 1),
            _ => MOST_FOLLOWED_WRITERS,
        };
        causes.map(price).max().unwrap_or(0)
    }

    /// Follows what has been wanted back to its causes.
    fn close(&mut self, diagrams: &mut Diagrams<'_>) {
        let index = self.index;
        while let Some(var) = self.pending.pop() {
            self.is_tracked[var] = true;
            if !std::mem::replace(&mut self.is_followed[var], true) && index.writers[var].len() <= MOST_FOLLOWED_WRITERS
            {
                index.writers[var].iter().for_each(|&edge| self.want_edge(diagrams, &index.edges[edge], Some(var)));
            }
        }
    }

    fn is_hidden(is_tracked: &[bool], level: Level) -> bool {
        Bits::at(level).is_some_and(|(var, _)| !is_tracked[var])
    }

    fn hide_effects(&mut self, diagrams: &mut Diagrams<'_>, relation: Node) -> Node {
        diagrams.hide_effects(relation, &mut self.hidden[0], &|level| Self::is_hidden(&self.is_tracked, level))
    }

    /// A relation or a set as it may be and as it must be, seen through the slice.
    pub fn project(&mut self, diagrams: &mut Diagrams<'_>, exact: Bounds) -> Bounds {
        let [may, sure] = [exact.may, exact.sure].map(|relation| self.hide_effects(diagrams, relation));
        let is_hidden = |level| Self::is_hidden(&self.is_tracked, level);
        Bounds {
            may: diagrams.hide_guards(may, false, &mut self.hidden[1], &is_hidden),
            sure: diagrams.hide_guards(sure, true, &mut self.hidden[2], &is_hidden),
        }
    }

    /// Settles the slice, and gives its moves. A script that is left out changes nothing that is tracked
    /// and ends in the room where it began, so no tracked state depends on it.
    pub fn view(&mut self, diagrams: &mut Diagrams<'_>) -> View {
        let (model, index) = (self.model, self.index);
        let changes_something = |this: &Self, edge: &Edge| edge.writes.iter().any(|&var| this.is_tracked[var]);
        loop {
            self.close(diagrams);
            let left_out =
                index.edges.iter().filter(|edge| changes_something(self, edge)).flat_map(|edge| [edge.from, edge.to]);
            let left_out: Vec<_> = left_out.filter(|&point| !self.keeps(point)).collect();
            if left_out.is_empty() {
                break;
            }
            left_out.into_iter().for_each(|point| self.want_point(diagrams, point));
        }
        self.hidden = Default::default();

        let (mut edges, mut passages) = (Vec::new(), HashMap::default());
        for (number, edge) in index.edges.iter().enumerate() {
            if !(self.keeps(edge.from) && self.keeps(edge.to))
                || (edge.from == edge.to && !changes_something(self, edge))
            {
                continue;
            }
            let passage =
                *passages.entry((edge.from, edge.to)).or_insert_with(|| model.passage(diagrams, edge.from, edge.to));
            let mut data = self.project(diagrams, edge.action.relation);
            // A move that is not sure could be taken any number of times anyway, and ranges cost far less than sums.
            for &(_, drift) in
                edge.drifts.iter().filter(|(var, _)| self.is_tracked[*var] && data.may != data.sure).collect::<Vec<_>>()
            {
                data.may = diagrams.compose(data.may, drift);
            }
            let is_wide = edge.counts_widely(&model.bits, |var| self.is_tracked[var]);
            edges.extend(diagrams.spend(0).then_some(Seen { number, data, passage, is_wide }));
        }
        View { edges, joined: Default::default() }
    }
}
