//! Answers "can this be reached?" and "can it always be?" on a slice, and widens the slice until it can tell.
//!
//! "No" needs the goal outside all that *may* be reached. "Yes" needs it inside what *must* be, and
//! gives the steps. "Always" needs every state that may be reached to be one from which the goal must
//! be reachable. Between those, the moves at the border are made sure, and the question is asked again.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use storyproof_story::SlotId;

use super::{
    Ground, aim,
    bits::{Bits, Change},
    diagram::{ALL, Diagrams, Exhausted, Level, NONE, Node},
    model::{Bounds, Model, Move, PointId, Target},
    path,
    saturate::Saturation,
    slice::{Index, Slice, View},
    spread::spread,
    walker::{Happening, Step},
};

/// How many moves that do more than feed a counter are made sure at once.
const MOST_WIDENED: usize = 64;

/// A state at a point of the model.
#[derive(Clone)]
pub struct Origin {
    pub point: PointId,
    pub words: Vec<u64>,
}

/// Some states at one point, and what to do there.
#[derive(Clone)]
pub struct Goal {
    pub point: PointId,
    pub states: Bounds,
    /// Each way to finish, with the states in which it works. None if being there is enough.
    pub finishes: Vec<(Node, Vec<Step>)>,
}

/// Why a question stays open.
pub struct Open(pub String);

pub struct Prover<'m> {
    pub ground: &'m Ground<'m>,
    pub model: &'m Model<'m>,
    pub index: &'m Index,
    pub diagrams: Diagrams<'m>,
    pub slice: Slice<'m>,
    pub origin: Origin,
    pub is_guided: bool,
    /// If not, "yes" comes with no steps, which saves finding them.
    pub wants_steps: bool,
    /// What may be reached, as of the last answer.
    pub reached: Node,
    /// How many of the moves that feed a counter the next widening may make sure.
    quota: usize,
}

impl Goal {
    pub fn at(point: PointId, states: Bounds) -> Self {
        Self { point, states, finishes: Vec::new() }
    }

    /// For each point, the states in which one of its moves leads to a target in the states that `wanted` gives for it.
    pub fn of_moves(
        model: &Model<'_>,
        rooms: usize,
        diagrams: &mut Diagrams<'_>,
        wanted: impl Fn(Target) -> Option<Bounds>,
    ) -> Vec<Self> {
        Self::of_ways(diagrams, model.moves(rooms).filter_map(|(point, one)| Some((point, one, wanted(one.to)?))))
    }

    /// The same for these moves, which are in the order of their points.
    pub fn of_ways<'w>(
        diagrams: &mut Diagrams<'_>,
        ways: impl Iterator<Item = (PointId, &'w Move, Bounds)>,
    ) -> Vec<Self> {
        let mut goals = Vec::<Self>::new();
        for (point, one, beyond) in ways {
            let states = one.relation.combine(beyond, |relation, set| diagrams.leading_into(relation, set));
            let mut goal = goals.pop_if(|goal| goal.point == point).unwrap_or(Self::at(point, Bounds::NONE));
            goal.states = goal.states.combine(states, |a, b| diagrams.union(a, b));
            goal.finishes.push((states.sure, one.steps.clone()));
            goals.extend((goal.states.may != NONE).then_some(goal));
        }
        goals
    }
}

impl<'m> Prover<'m> {
    pub fn new(
        ground: &'m Ground<'m>,
        model: &'m Model<'m>,
        index: &'m Index,
        origin: Origin,
        is_guided: bool,
        effort: u64,
    ) -> Self {
        let mut diagrams = model.diagrams.with_effort(effort);
        let is_settled =
            |var| model.bits.slot(var).and_then(|slot| ground.settled_value(&origin.words, slot)).is_some();
        let mut slice = Slice::new(ground, model, index, &mut diagrams, is_settled);
        slice.want_point(&mut diagrams, origin.point);
        Self { ground, model, index, diagrams, slice, origin, is_guided, wants_steps: true, reached: ALL, quota: 4 }
    }

    /// A state's bit at a level.
    pub fn bit(&self, point: PointId, words: &[u64], level: Level) -> bool {
        let Some((var, bit)) = Bits::at(level) else { return self.model.points[point].flags.contains(&level) };
        let value =
            self.model.bits.slot(var).map_or(self.model.whereabouts(point), |slot| self.ground.value(words, slot));
        self.model.bits.bit(var, value, bit)
    }

    pub fn is_in(&self, set: Node, state: &Origin) -> bool {
        self.diagrams.contains(set, |level| self.bit(state.point, &state.words, level))
    }

    /// The set of one state, as far as it is tracked.
    pub fn set_of(&mut self, Origin { point, words }: &Origin) -> Node {
        let (values, place) = (self.values_of(words), self.place(*point, &self.flag_levels()));
        self.diagrams.compose(values, place)
    }

    fn values_of(&mut self, words: &[u64]) -> Node {
        let bits = &self.model.bits;
        let tracked = (0..bits.len()).filter(|&var| self.slice.is_tracked[var]);
        tracked
            .filter_map(|var| Some((var, self.ground.value(words, bits.slot(var)?))))
            .fold(ALL, |below, (var, value)| {
                bits.relation(&mut self.diagrams, var, (value, value), Change::Add(0), below)
            })
    }

    /// The levels that tell the kept points apart, lowest first.
    fn flag_levels(&self) -> BTreeSet<Level> {
        let kept = (0..self.model.points.len()).filter(|&point| self.slice.keeps(point));
        kept.flat_map(|point| &self.model.points[point].flags).chain(&self.model.number_levels).copied().collect()
    }

    /// The states in which the game stands at a point.
    fn place(&mut self, point: PointId, levels: &BTreeSet<Level>) -> Node {
        let (model, whereabouts) = (self.model, self.model.whereabouts(point));
        let room = model.bits.relation(
            &mut self.diagrams,
            model.bits.whereabouts,
            (whereabouts, whereabouts),
            Change::Add(0),
            ALL,
        );
        levels.iter().fold(room, |below, level| {
            let is_set = model.points[point].flags.contains(level);
            self.diagrams.node(*level, if is_set { [NONE, NONE, NONE, below] } else { [below, NONE, NONE, NONE] })
        })
    }

    /// For each point, the values that it may be reached with, or that it `surely` is.
    pub fn spread(&mut self, view: &View, surely: bool) -> Vec<Node> {
        let start = (self.origin.point, self.values_of(&self.origin.words.clone()));
        spread(&mut self.diagrams, self.index, view, self.model.points.len(), start, surely)
    }

    /// The reached states from which the moves may, or `surely` do, lead to `goal`.
    fn backward(&mut self, view: &View, surely: bool, goal: Node) -> Node {
        let (moves, mut memo) = (view.moves(&mut self.diagrams, surely), HashMap::default());
        let reversed: Vec<_> = moves.iter().map(|&relation| self.diagrams.reverse(relation, &mut memo)).collect();
        self.close(&reversed, goal, self.reached)
    }

    /// The states of `within` that the moves lead to from `from`. No way out of `within` may lead back into it.
    pub fn close(&mut self, moves: &[Node], from: Node, within: Node) -> Node {
        // So any wider bound gives the same answer. One that leaves out the whereabouts and the shared
        // counters lets all stages of the story share the work of walking about and trading.
        let is_left_out = |level| Bits::at(level).is_some_and(|(var, _)| var <= self.model.bits.whereabouts);
        let bound = self.diagrams.hide_guards(within, false, &mut HashMap::default(), &is_left_out);
        let found = Saturation::new(&mut self.diagrams, moves).close(from, bound);
        self.diagrams.intersection(found, within)
    }

    /// The states of `within` that may be, or `surely` are, in a goal.
    pub fn in_goals(&mut self, goals: &[Goal], surely: bool, within: Node) -> Node {
        // Goals with the same states differ only in the lowest levels, so they are joined first.
        let mut places = BTreeMap::<Node, Vec<Node>>::new();
        for goal in goals {
            let states = self.slice.project(&mut self.diagrams, goal.states);
            let here = self.model.passage(&mut self.diagrams, goal.point, goal.point);
            places.entry(if surely { states.sure } else { states.may }).or_default().push(here);
        }
        places.into_iter().fold(NONE, |all, (states, points)| {
            let points = self.diagrams.union_of(points);
            let placed = self.diagrams.compose(states, points);
            let found = Saturation::new(&mut self.diagrams, &[]).image(placed, within, ALL);
            self.diagrams.union(all, found)
        })
    }

    /// Makes the slice track what the goals turn on.
    pub fn aim_at(&mut self, goals: &[Goal]) -> View {
        for goal in goals {
            self.slice.want_point(&mut self.diagrams, goal.point);
            [goal.states.may, goal.states.sure]
                .into_iter()
                .for_each(|states| self.slice.want_set(&self.diagrams, states));
        }
        self.slice.view(&mut self.diagrams)
    }

    fn view_for(&mut self, goals: &[Goal]) -> View {
        let view = self.aim_at(goals);
        self.reached = if self.model.is_tangled {
            let (values, levels) = (self.spread(&view, false), self.flag_levels());
            let placed = |(point, values)| {
                let place = self.place(point, &levels);
                self.diagrams.compose(values, place)
            };
            let sets = values.into_iter().enumerate().filter(|(_, values)| *values != NONE).map(placed).collect();
            self.diagrams.union_of(sets)
        } else {
            let (origin, moves) = (self.set_of(&self.origin.clone()), view.moves(&mut self.diagrams, false));
            Saturation::new(&mut self.diagrams, moves).close(origin, ALL)
        };
        view
    }

    /// The widest counter that is tracked, which is what makes a question hard.
    fn hardest(&self) -> Option<SlotId> {
        let bits = &self.model.bits;
        (0..bits.len())
            .filter(|&var| self.slice.is_tracked[var])
            .filter_map(|var| bits.slot(var))
            .find(|&slot| self.ground.is_counter(slot))
    }

    pub fn check(&self) -> Result<(), Open> {
        self.diagrams
            .check()
            .map_err(|exhausted| Open(super::reason(exhausted, self.hardest().map(|slot| self.ground.name(slot)))))
    }

    /// Steps that reach a goal, or `None` if nothing does.
    pub fn reach(&mut self, goals: &[Goal]) -> Result<Option<Vec<Step>>, Open> {
        self.reach_or_play(goals, None)
    }

    /// The same. If the goals lead to a happening, play looks for it before any costly slice is tried, or the proof is given up.
    pub fn reach_or_play(
        &mut self,
        goals: &[Goal],
        mut happening: Option<Happening>,
    ) -> Result<Option<Vec<Step>>, Open> {
        let mut play = |this: &Self| aim::by_play(this, goals, happening.take()?);
        self.widen_until_decided(goals, &mut play).or_else(|open| play(self).map(Some).ok_or(open))
    }

    fn widen_until_decided(
        &mut self,
        goals: &[Goal],
        mut play: impl FnMut(&Self) -> Option<Vec<Step>>,
    ) -> Result<Option<Vec<Step>>, Open> {
        // With a token, a few narrow slices take less time than one play of the story.
        let mut quick_tries = if self.model.has_token { 2 } else { 0 };
        loop {
            let view = self.view_for(goals);
            let hit = self.in_goals(goals, false, self.reached);
            self.check()?;
            if hit == NONE {
                return Ok(None);
            } else if self.slice.want_travel(&mut self.diagrams) {
                continue;
            } else if let Some(steps) = self.attempt(&view, goals)? {
                return Ok(Some(steps));
            } else if quick_tries > 0 && !self.slice.wants_wide() {
                quick_tries -= 1;
            } else if let Some(steps) = play(self) {
                return Ok(Some(steps));
            }
        }
    }

    /// Gives sure steps to a goal that may be reached, or widens the slice on the way to it.
    fn attempt(&mut self, view: &View, goals: &[Goal]) -> Result<Option<Vec<Step>>, Open> {
        let target = self.in_goals(goals, true, self.reached);
        let winning = self.backward(view, true, target);
        self.check()?;
        if self.is_in(winning, &self.origin) {
            return if self.wants_steps {
                path::find(self, view, goals, target, winning).map(Some)
            } else {
                Ok(Some(Vec::new()))
            };
        }
        let doubtful = self.diagrams.difference(self.reached, winning);
        self.widen(view, goals, doubtful, winning).map(|()| None)
    }

    /// Steps to a roaming state from which no goal can follow, or `None` if there is no such state.
    pub fn strand(&mut self, goals: &[Goal]) -> Result<Option<Vec<Step>>, Open> {
        let roaming: Vec<_> =
            (0..self.ground.rooms.len()).map(|room| Goal::at(room, self.model.points[room].quiet)).collect();
        self.slice.want_travel(&mut self.diagrams);
        roaming.iter().for_each(|room| self.slice.want_set(&self.diagrams, room.states.may));
        loop {
            let view = self.view_for(goals);
            let target = self.in_goals(goals, true, self.reached);
            let winning = self.backward(&view, true, target);
            let doubtful = self.diagrams.difference(self.reached, winning);
            let is_clear = roaming
                .chunk_by(|a, b| a.states == b.states)
                .all(|rooms| self.in_goals(rooms, false, doubtful) == NONE);
            self.check()?;
            if is_clear {
                return Ok(None);
            }
            let target = self.in_goals(goals, false, self.reached);
            let hopeful = self.backward(&view, false, target);
            let lost = self.diagrams.difference(self.reached, hopeful);
            let stranded = roaming
                .chunk_by(|a, b| a.states == b.states)
                .map(|rooms| (rooms, self.in_goals(rooms, false, lost)))
                .find(|(_, hit)| *hit != NONE);
            self.check()?;
            let Some((rooms, hit)) = stranded else {
                self.widen(&view, goals, doubtful, winning)?;
                continue;
            };
            let is_lost = |room: &Goal| {
                Goal::at(
                    room.point,
                    room.states.combine(Bounds { sure: hit, may: hit }, |a, b| self.diagrams.compose(a, b)),
                )
            };
            let dead_ends: Vec<_> = rooms.iter().map(is_lost).collect();
            // Whether the player roams there may turn on a counter that is left out.
            if rooms.iter().filter(|room| self.slice.make_sure(&mut self.diagrams, room.states.may)).count() == 0
                && let Some(steps) = self.attempt(&view, &dead_ends)?
            {
                return Ok(Some(steps));
            }
        }
    }

    /// Makes sure of some of the moves that may lead from `from` into `into`, the most gainful first.
    fn widen(&mut self, view: &View, goals: &[Goal], from: Node, into: Node) -> Result<(), Open> {
        if self.in_goals(goals, true, self.reached) != self.in_goals(goals, false, self.reached)
            && goals.iter().filter(|goal| self.slice.make_sure(&mut self.diagrams, goal.states.may)).count() > 0
        {
            return Ok(());
        }
        let mut unsure: Vec<_> = view.edges.iter().filter(|edge| edge.data.may != edge.data.sure).collect();
        unsure.sort_by_cached_key(|edge| {
            (self.slice.price(edge.number, 2), std::cmp::Reverse(self.index.edges[edge.number].action.gain))
        });
        let mut crosses = HashMap::default();
        // One more chest or patch always helps a little, so those wait until nothing else stands in the way.
        // If making sure of the border is not enough, something further in is vague or unsure.
        for (of_donors, anywhere) in [(false, false), (true, false), (false, true), (true, true)] {
            let mut widened = 0;
            for seen in &unsure {
                let (edge, quota) = (&self.index.edges[seen.number], if of_donors { self.quota } else { MOST_WIDENED });
                let mut image = |diagrams: &mut Diagrams<'_>| {
                    let relation = seen.relation(diagrams, false);
                    *crosses
                        .entry(relation)
                        .or_insert_with(|| Saturation::new(diagrams, &[]).image(relation, from, into) != NONE)
                };
                if widened < quota && self.slice.is_donor(edge) == of_donors && (anywhere || image(&mut self.diagrams))
                {
                    widened += usize::from(self.slice.make_sure(&mut self.diagrams, edge.action.relation.may));
                }
            }
            self.check()?;
            if widened > 0 {
                self.quota += widened * usize::from(of_donors);
                return Ok(());
            }
        }
        Err(Open(super::vague_reason(self.model.vague.or(self.hardest()).map(|slot| self.ground.name(slot)))))
    }

    pub fn too_long(&self) -> Open {
        let cause = self.ground.space.limits.check_time().err().map_or(Exhausted::Effort, Exhausted::Limit);
        Open(super::reason(cause, self.hardest().map(|slot| self.ground.name(slot))))
    }
}
