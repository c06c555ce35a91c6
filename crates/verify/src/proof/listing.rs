//! Lists the states of a slice one by one, for a game that is long but narrow: many rooms, and few ways to have got on.
//!
//! Diagrams take cubic time there, since each step of a walk goes down through all the flags that are set. The reasoning
//! is the [`prover`](super::prover)'s, over the same moves that may and must happen. Whatever is too wide is left to it.

use std::rc::Rc;

use foldhash::HashMap;

use super::{
    bits::Bits,
    diagram::{ALL, Diagrams, Level, NONE, Node},
    model::{Bounds, MANY_ROOMS, PointId},
    path,
    prover::{Goal, Prover},
    slice::View,
    walker::Step,
};

/// A slice is too wide if its values come in more combinations than this for each room.
const VALUES_FOR_A_ROOM: usize = 16;
/// A move is too wide if finding all that it leads to takes more steps than this.
const LONGEST_WALK: usize = 10_000;
const ABSENT: u32 = u32::MAX;

/// The bits of the tracked variables.
type Values = Rc<[u64]>;

struct Move {
    from: u32,
    to: u32,
    /// Its position in the view.
    edge: u32,
    is_sure: bool,
}

/// All that may be reached. The origin is state 0.
struct Listing {
    /// For each variable, where its bits begin.
    offsets: Vec<usize>,
    values: Vec<Values>,
    numbers: HashMap<Values, u32>,
    /// For each of the values, its state at each point.
    at: Vec<Vec<u32>>,
    states: Vec<(u32, u32)>,
    /// In the order of the states that they start from.
    moves: Vec<Move>,
}

impl Listing {
    fn of(prover: &Prover<'_>, view: &View) -> Option<Self> {
        let (bits, points, limits) = (&prover.model.bits, prover.model.points.len(), prover.ground.space.limits);
        let (mut offsets, mut origin, mut width) = (vec![0; bits.len()], Vec::new(), 0);
        for (var, slot) in
            (0..bits.len()).filter(|&var| prover.slice.is_tracked[var]).filter_map(|var| Some((var, bits.slot(var)?)))
        {
            let value = prover.ground.value(&prover.origin.words, slot);
            (offsets[var], width) = (width, width + bits.width(var) as usize);
            origin.extend((0..bits.width(var)).map(|bit| bits.bit(var, value, bit)));
        }
        let origin: Values =
            origin.chunks(64).map(|word| word.iter().rfold(0, |word, &bit| word << 1 | u64::from(bit))).collect();
        let mut leaving = vec![Vec::new(); points];
        (0..)
            .zip(&view.edges)
            .for_each(|(edge, seen)| leaving[prover.index.edges[seen.number].from].push((edge, seen)));

        let (values, numbers, at, states, moves) = Default::default();
        let mut this = Self { offsets, values, numbers, at, states, moves };
        let first = this.number(origin, points);
        this.state(first, prover.origin.point);
        let (mut from, mut flips, mut found) = (0, Vec::new(), Vec::new());
        while let Some(&(own, point)) = this.states.get(from) {
            let values = this.values[own as usize].clone();
            for &(edge, seen) in &leaving[point as usize] {
                let (Bounds { may, sure }, mut steps_left) = (seen.data, LONGEST_WALK);
                this.outcomes(&prover.diagrams, may, &values, &mut flips, &mut found, &mut steps_left)?;
                for changed in found.drain(..) {
                    let after = changed.as_ref().unwrap_or(&values);
                    let is_sure = sure == may || this.relates(&prover.diagrams, sure, &values, after);
                    let number = changed.map_or(own, |changed| this.number(changed, points));
                    let to = this.state(number, prover.index.edges[seen.number].to);
                    this.moves.push(Move { from: from as u32, to, edge, is_sure });
                }
            }
            from += 1;
            let bytes = || (this.values.len() * points * 4 + this.moves.len() * 40) * rayon::current_num_threads();
            if this.values.len() > VALUES_FOR_A_ROOM * prover.ground.rooms.len().max(MANY_ROOMS)
                || (from.is_multiple_of(1 << 12)
                    && limits.check_time().and(limits.check_memory(bytes() as u64)).is_err())
            {
                return None;
            }
        }
        Some(this)
    }

    fn number(&mut self, values: Values, points: usize) -> u32 {
        *self.numbers.entry(values).or_insert_with_key(|values| {
            self.values.push(values.clone());
            self.at.push(vec![ABSENT; points]);
            self.values.len() as u32 - 1
        })
    }

    fn state(&mut self, values: u32, point: PointId) -> u32 {
        let state = &mut self.at[values as usize][point];
        if *state == ABSENT {
            *state = self.states.len() as u32;
            self.states.push((values, point as u32));
        }
        *state
    }

    fn position(&self, level: Level) -> usize {
        let (var, bit) = Bits::at(level).expect("a slice's data is over variables alone");
        self.offsets[var] + bit as usize
    }

    fn bit(&self, values: &[u64], level: Level) -> bool {
        let position = self.position(level);
        values[position / 64] >> (position % 64) & 1 == 1
    }

    /// Adds all that a relation makes of some values, with `None` for no change.
    fn outcomes(
        &self,
        diagrams: &Diagrams<'_>,
        relation: Node,
        values: &[u64],
        flips: &mut Vec<usize>,
        found: &mut Vec<Option<Values>>,
        steps_left: &mut usize,
    ) -> Option<()> {
        *steps_left = steps_left.checked_sub(1)?;
        if relation == ALL {
            found.push((!flips.is_empty()).then(|| {
                let mut changed = values.to_vec();
                flips.iter().for_each(|position| changed[position / 64] ^= 1 << (position % 64));
                changed.into()
            }));
        } else if relation != NONE {
            let level = diagrams.level(relation);
            let [zero, raised, lowered, one] = diagrams.children(relation, level);
            let (stay, flip) = if self.bit(values, level) { (one, lowered) } else { (zero, raised) };
            self.outcomes(diagrams, stay, values, flips, found, steps_left)?;
            flips.push(self.position(level));
            self.outcomes(diagrams, flip, values, flips, found, steps_left)?;
            flips.pop();
        }
        Some(())
    }

    /// Whether a relation takes some values to others.
    fn relates(&self, diagrams: &Diagrams<'_>, relation: Node, before: &Values, after: &Values) -> bool {
        let (mut found, mut steps_left) = (Vec::new(), LONGEST_WALK);
        self.outcomes(diagrams, relation, before, &mut Vec::new(), &mut found, &mut steps_left);
        found.iter().any(|changed| changed.as_ref().unwrap_or(before) == after)
    }

    /// For each state, whether it may be in a goal, and whether it surely is.
    fn in_goals(&self, prover: &mut Prover<'_>, goals: &[Goal]) -> [Vec<bool>; 2] {
        let mut found = [vec![false; self.states.len()], vec![false; self.states.len()]];
        for goal in goals {
            let Bounds { may, sure } = prover.slice.project(&mut prover.diagrams, goal.states);
            for (values, at) in self.values.iter().zip(&self.at).filter(|(_, at)| at[goal.point] != ABSENT) {
                for (found, set) in found.iter_mut().zip([may, sure]) {
                    found[at[goal.point] as usize] |= prover.diagrams.contains(set, |level| self.bit(values, level));
                }
            }
        }
        found
    }

    /// Spreads from the marked states along the moves, or `backward`. Gives the move that each state was found by.
    fn close(&self, marked: &mut [bool], surely: bool, backward: bool) -> Vec<u32> {
        let ends = |one: &Move| {
            if backward { (one.to as usize, one.from as usize) } else { (one.from as usize, one.to as usize) }
        };
        let (mut first, mut next) = (vec![ABSENT; marked.len()], vec![ABSENT; self.moves.len()]);
        for (number, one) in self.moves.iter().enumerate().rev().filter(|(_, one)| one.is_sure || !surely) {
            next[number] = std::mem::replace(&mut first[ends(one).0], number as u32);
        }
        let mut queue: std::collections::VecDeque<_> = (0..marked.len()).filter(|&state| marked[state]).collect();
        let mut found_by = vec![ABSENT; marked.len()];
        while let Some(state) = queue.pop_front() {
            let mut number = first[state];
            while let Some(one) = self.moves.get(number as usize) {
                if !std::mem::replace(&mut marked[ends(one).1], true) {
                    found_by[ends(one).1] = number;
                    queue.push_back(ends(one).1);
                }
                number = next[number as usize];
            }
        }
        found_by
    }

    /// The edges of the model that surely lead from the origin to a wanted state.
    fn way_to(&self, view: &View, is_wanted: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
        let mut is_reached: Vec<_> = (0..self.states.len()).map(|state| state == 0).collect();
        let found_by = self.close(&mut is_reached, true, false);
        let last = (0..is_reached.len()).find(|&state| is_reached[state] && is_wanted(state))?;
        let before = |state: usize| self.moves.get(found_by[state] as usize);
        let moves: Vec<_> = std::iter::successors(before(last), |one| before(one.from as usize)).collect();
        Some(moves.iter().rev().map(|one| view.edges[one.edge as usize].number).collect())
    }

    /// A set that holds all that was listed, wherever the game stands.
    fn as_a_set(&self, prover: &mut Prover<'_>) -> Node {
        let levels = Vec::from_iter(prover.model.bits.levels_of(|var| prover.slice.is_tracked[var]));
        let alone = |values: &Values| {
            levels.iter().fold(ALL, |below, &level| {
                prover.diagrams.node(
                    level,
                    if self.bit(values, level) { [NONE, NONE, NONE, below] } else { [below, NONE, NONE, NONE] },
                )
            })
        };
        let sets = self.values.iter().map(alone).collect();
        prover.diagrams.union_of(sets)
    }
}

impl Prover<'_> {
    /// Steps to a goal or, given where the player is `roaming`, to a state there from which none can follow. The inner
    /// `None` is a proof that there are no such steps, and the outer one says that listing cannot tell.
    pub fn by_listing(&mut self, goals: &[Goal], roaming: Option<&[Goal]>) -> Option<Option<Vec<Step>>> {
        if !self.model.is_long {
            return None;
        }
        // On a copy, since it widens more at once than diagrams could bear.
        let mut own = self.clone();
        own.slice.want_travel(&mut own.diagrams);
        let watched = [goals, roaming.unwrap_or_default()].concat();
        loop {
            let view = own.aim_at(&watched);
            own.check().ok()?;
            let listing = Listing::of(&own, &view)?;
            let [mut hopeful, mut winning] = listing.in_goals(&mut own, goals);
            let roams = roaming.map(|roaming| listing.in_goals(&mut own, roaming));
            own.check().ok()?;
            let way = match &roams {
                None if !hopeful.contains(&true) => {
                    // Only explanations go by this, and they ask `check` first.
                    own.reached = listing.as_a_set(&mut own);
                    *self = own;
                    return Some(None);
                }
                None => listing.way_to(&view, |state| winning[state]),
                Some([may_roam, surely_roams]) => {
                    listing.close(&mut winning, true, true);
                    if may_roam.iter().zip(&winning).all(|(roams, wins)| *wins || !roams) {
                        return Some(None);
                    }
                    listing.close(&mut hopeful, false, true);
                    listing.way_to(&view, |state| surely_roams[state] && !hopeful[state])
                }
            };
            if let Some(way) = way {
                return path::along(&own, way, if roaming.is_some() { &[] } else { goals }).map(Some);
            }
            let unsure = listing.moves.iter().filter(|one| !one.is_sure && !winning[one.from as usize]);
            let unsure = unsure.map(|one| self.index.edges[view.edges[one.edge as usize].number].action.relation.may);
            let needed: std::collections::BTreeSet<_> =
                unsure.chain(watched.iter().map(|goal| goal.states.may)).collect();
            if needed.into_iter().filter(|&relation| own.slice.make_sure(&mut own.diagrams, relation)).count() == 0 {
                return None;
            }
        }
    }
}
