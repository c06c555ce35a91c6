//! Lays a story's slots out as levels of a diagram, and spells out tests and assignments in bits.
//!
//! The order changes no answer, only the time. It follows a real playthrough, depth first, so that
//! each quest's flags lie together with the earliest at the bottom. What every quest touches, such as
//! gold and the player's whereabouts, lies below them all.

use foldhash::HashMap;
use storyproof_story::*;

use super::{
    Ground,
    diagram::{ALL, Diagrams, Level, NONE, Node},
    walker::Deed,
};

/// Each variable has this many levels: its bits, and then spare ones for the model's own flags.
const STRIDE: Level = 256;
const VALUE_LEVELS: Level = 32;

/// A variable's place in the order, from the bottom.
pub type Var = usize;

pub struct Bits {
    /// For each variable, its slot, least value and width. The one with no slot says where the game stands.
    vars: Vec<(Option<SlotId>, i64, u32)>,
    of_slot: Vec<Option<Var>>,
    pub whereabouts: Var,
}

/// What happens to a variable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// It never passes its range, which the tracer has seen to.
    Add(i64),
    Set(i64),
    /// To any number that its bits can hold.
    Any,
}

impl Bits {
    pub fn new(ground: &Ground<'_>, deeds: &[Deed]) -> Self {
        let story = ground.story;
        let width = |slot: SlotId| u32::BITS - story[slot].max.abs_diff(story[slot].min).leading_zeros();
        let is_variable = |slot: SlotId| slot != SlotId::SCENE && width(slot) > 0 && story[slot].role != Role::Spare;
        let mut shared: Vec<_> = story.ids().filter(|&slot| is_variable(slot) && ground.is_shared(slot)).collect();
        shared.sort_by_key(|&slot| std::cmp::Reverse(width(slot)));

        let is_own = |slot: SlotId| is_variable(slot) && !ground.is_shared(slot);
        let mut own = in_order_of_use(deeds, is_own);
        let is_placed: foldhash::HashSet<SlotId> = own.iter().copied().collect();
        own.extend(story.ids().filter(|&slot| is_own(slot) && !is_placed.contains(&slot)));
        let order: Vec<_> = shared.iter().copied().map(Some).chain([None]).chain(own.into_iter().map(Some)).collect();

        let mut of_slot = vec![None; story.slots.len()];
        order.iter().enumerate().for_each(|(var, slot)| slot.iter().for_each(|slot| of_slot[slot.index()] = Some(var)));
        let whereabouts = (None, 0, (2 * ground.rooms.len()).next_power_of_two().ilog2());
        let vars = order
            .into_iter()
            .map(|slot| slot.map_or(whereabouts, |slot| (Some(slot), story[slot].min.into(), width(slot))));
        Self { vars: vars.collect(), of_slot, whereabouts: shared.len() }
    }

    pub fn len(&self) -> usize {
        self.vars.len()
    }

    /// `None` for a slot that never changes.
    pub fn of_slot(&self, slot: SlotId) -> Option<Var> {
        self.of_slot[slot.index()]
    }

    pub fn slot(&self, var: Var) -> Option<SlotId> {
        self.vars[var].0
    }

    /// The least bit of the whereabouts says whether a script is running, and the rest which room it is.
    pub fn lowest_room_level(&self) -> Level {
        Self::level(self.whereabouts, 1)
    }

    pub fn width(&self, var: Var) -> u32 {
        self.vars[var].2
    }

    /// The variable and the bit at a level. `None` for a spare level.
    pub fn at(level: Level) -> Option<(Var, u32)> {
        let bit = (level - 1) % STRIDE;
        (bit < VALUE_LEVELS).then_some((((level - 1) / STRIDE) as Var, bit))
    }

    /// The spare levels from just above a variable upwards.
    pub fn spare_levels(var: Var) -> impl Iterator<Item = Level> {
        (var as Level * STRIDE + 1..).filter(|&level| Self::at(level).is_none())
    }

    /// One bit of what a variable holds for a value.
    pub fn bit(&self, var: Var, value: i64, bit: u32) -> bool {
        self.offset(var, value) >> bit & 1 == 1
    }

    /// What a variable's bits hold for a value.
    fn offset(&self, var: Var, value: i64) -> u64 {
        (value - self.vars[var].1) as u64
    }

    /// The relation that wants `var` in `min..=max`, changes it, and does `below` at the lower levels.
    pub fn relation(
        &self,
        diagrams: &mut Diagrams<'_>,
        var: Var,
        (min, max): (i64, i64),
        change: Change,
        below: Node,
    ) -> Node {
        let (min, max) = (self.offset(var, min), self.offset(var, max));
        // Built from the least bit up, for each case of the greater bits: whether they equal those of
        // `min`, whether they equal those of `max`, and whether they count on a carry.
        let mut cases: [Node; 8] = std::array::from_fn(|case| if case & 1 == 0 { below } else { NONE });
        for bit in 0..self.width(var) {
            let of = |number: u64| (number >> bit & 1) as usize;
            cases = std::array::from_fn(|case| {
                let (at_min, at_max, carries) = (case & 4 != 0, case & 2 != 0, case & 1);
                let children = std::array::from_fn(|pair| {
                    let (old, new) = (pair >> 1, pair & 1);
                    let carry_in = match change {
                        Change::Add(amount) => Some(old ^ new ^ of(amount as u64))
                            .filter(|carry| (old + of(amount as u64) + carry) >> 1 == carries),
                        Change::Set(value) => (carries == 0 && new == of(self.offset(var, value))).then_some(0),
                        Change::Any => (carries == 0).then_some(0),
                    };
                    let is_in_range = (!at_min || old >= of(min)) && (!at_max || old <= of(max));
                    let lower = |carry| {
                        usize::from(at_min && old == of(min)) << 2 | usize::from(at_max && old == of(max)) << 1 | carry
                    };
                    carry_in.filter(|_| is_in_range).map_or(NONE, |carry| cases[lower(carry)])
                });
                let is_used = bit + 1 < self.width(var) || (at_min && at_max);
                if is_used { diagrams.node(Self::level(var, bit), children) } else { NONE }
            });
        }
        // Subtracting is adding modulo the width, which carries out of the top bit.
        cases[6 + usize::from(matches!(change, Change::Add(amount) if amount < 0))]
    }

    /// The states in which `var` leaves `residue` when it is divided by `divisor`.
    pub fn with_residue(&self, diagrams: &mut Diagrams<'_>, var: Var, divisor: i64, residue: i64) -> Node {
        // Indexed by what the greater bits leave.
        let (wanted, divisor) = ((residue - self.vars[var].1).rem_euclid(divisor) as usize, divisor as usize);
        let mut cases: Vec<Node> = (0..divisor).map(|left| if left == wanted { ALL } else { NONE }).collect();
        for bit in 0..self.width(var) {
            let case = |left| {
                diagrams.node(
                    Self::level(var, bit),
                    [cases[2 * left % divisor], NONE, NONE, cases[(2 * left + 1) % divisor]],
                )
            };
            cases = (0..divisor).map(case).collect();
        }
        cases[0]
    }

    /// The relation that leaves `var` as it is, or `raises` it by any amount, or else lowers it.
    pub fn drift(&self, diagrams: &mut Diagrams<'_>, var: Var, raises: bool) -> Node {
        let (mut so_far_equal, mut any) = (ALL, ALL);
        for level in (0..self.width(var)).map(|bit| Self::level(var, bit)) {
            let (up, down) = if raises { (any, NONE) } else { (NONE, any) };
            (so_far_equal, any) =
                (diagrams.node(level, [so_far_equal, up, down, so_far_equal]), diagrams.node(level, [any; 4]));
        }
        so_far_equal
    }

    fn level(var: Var, bit: u32) -> Level {
        var as Level * STRIDE + 1 + bit
    }
}

/// The slots that the deeds touch, each just after what its first change depends on.
fn in_order_of_use(deeds: &[Deed], is_wanted: impl Fn(SlotId) -> bool) -> Vec<SlotId> {
    let (mut first_writer, mut depths) = (HashMap::default(), Vec::<usize>::new());
    // A deed also depends on the one that first led into its room.
    let mut first_arrival = HashMap::from_iter(deeds.first().map(|first| (first.rooms[0], 0)));
    for (index, deed) in deeds.iter().enumerate() {
        let causes =
            deed.reads.iter().filter_map(|slot| first_writer.get(slot)).chain(first_arrival.get(&deed.rooms[0]));
        depths.push(causes.filter_map(|&cause: &usize| depths.get(cause)).map(|depth| depth + 1).max().unwrap_or(0));
        deed.writes
            .iter()
            .filter(|&&slot| is_wanted(slot))
            .for_each(|&slot| _ = first_writer.entry(slot).or_insert(index));
        first_arrival.entry(deed.rooms[1]).or_insert(index);
    }
    let (mut order, mut is_placed, mut is_begun) = (Vec::new(), foldhash::HashSet::default(), vec![false; deeds.len()]);
    let widely_read = read_in_many_rooms(deeds);
    let is_first = |index: &usize| deeds[*index].writes.iter().any(|slot| first_writer.get(slot) == Some(index));
    let mut pending: Vec<(usize, bool)> = (0..deeds.len()).filter(is_first).map(|index| (index, false)).collect();
    while let Some((index, causes_are_placed)) = pending.pop() {
        let deed = &deeds[index];
        if causes_are_placed {
            let early = deed.reads.iter().filter(|slot| !first_writer.contains_key(slot) || widely_read.contains(slot));
            let own = deed.writes.iter().filter(|slot| first_writer.get(slot) == Some(&index));
            order.extend(early.chain(own).filter(|&&slot| is_wanted(slot) && is_placed.insert(slot)));
        } else if !std::mem::replace(&mut is_begun[index], true) {
            // The other half of an `or` may have come later, and belongs here all the same.
            let causes = deed
                .reads
                .iter()
                .filter_map(|slot| first_writer.get(slot))
                .chain(first_arrival.get(&deed.rooms[0]))
                .copied();
            let mut causes: Vec<_> = causes.filter(|&cause| depths[cause] <= depths[index] + 1).collect();
            // The longest chain of causes goes lowest, which leaves the short ones next to their effect.
            causes.sort_unstable_by_key(|&cause| (cause < index, depths[cause], cause));
            pending.extend([(index, true)].into_iter().chain(causes.into_iter().map(|cause| (cause, false))));
        }
    }
    order
}

/// Such a slot goes where it is first read. Any higher, it would draw the moves of all those rooms up to its level.
fn read_in_many_rooms(deeds: &[Deed]) -> foldhash::HashSet<SlotId> {
    const FEW_ROOMS: usize = 16;
    let mut reads = Vec::from_iter(deeds.iter().flat_map(|deed| deed.reads.iter().map(|&slot| (slot, deed.rooms[0]))));
    reads.sort_unstable();
    reads.dedup();
    reads.chunk_by(|a, b| a.0 == b.0).filter(|rooms| rooms.len() > FEW_ROOMS).map(|rooms| rooms[0].0).collect()
}
