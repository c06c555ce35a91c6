//! Spells where the game stands as a token: each point has a level of its own, and just one of those bits is set.
//!
//! As a number, the whereabouts lie below all the flags, and each step of a walk goes down through every one: cubic
//! time in a long story. A room's own level lies beside the flags that open it, so that a move stays local. Either
//! spelling tells the same points apart, so the choice changes no answer.

use std::collections::{BTreeSet, VecDeque};

use foldhash::HashSet;

use super::{
    bits::{Bits, Var},
    model::{Model, Point, PointId, Target},
    walker::Deed,
};

/// With fewer variables than this for each way that crosses one level, the map is more a web than a road, and a number is quicker.
const VARIABLES_FOR_A_CROSSING: usize = 6;

/// Pairs of points: from, and to.
type Ways = BTreeSet<(PointId, PointId)>;

/// Changes a model over to the token if that suits it, or if it `is_forced`.
pub fn place(model: &mut Model<'_>, rooms: usize, deeds: &[Deed], is_forced: bool) {
    let points = &model.points;
    let is_numbered = |point: &Point| point.flags.iter().any(|level| model.number_levels.contains(level));
    let (mut ways, mut scripted) = (Ways::new(), Ways::new());
    for (from, one) in model.moves(rooms) {
        let Target::Point(to) = one.to else { continue };
        ways.extend(Some((points[from].room, points[to].room)).filter(|(from, to)| from != to));
        scripted.extend((from != to && is_numbered(&points[from]) && is_numbered(&points[to])).then_some((from, to)));
    }
    let of_room = anchors(&model.bits, rooms, deeds, &ways);
    let anchor = |point: &Point| {
        let own = is_numbered(point).then(|| highest_changed(model, point)).flatten();
        own.unwrap_or(0).max(of_room[point.room])
    };
    let anchors = Vec::from_iter(points.iter().map(anchor));
    ways.append(&mut scripted);
    let crossing = most_crossing(&model.bits, &anchors, &ways);
    if !is_forced && (crossing == 0 || crossing * VARIABLES_FOR_A_CROSSING > model.bits.len()) {
        return;
    }
    let unplaced = Vec::from_iter((0..points.len()).filter(|&id| id < rooms || is_numbered(&points[id])));
    let mut taken: HashSet<_> = points.iter().flat_map(|point| point.flags.iter().copied()).collect();
    for id in unplaced {
        model.points[id].flags = Vec::from_iter(Bits::spare_levels(anchors[id]).find(|&level| taken.insert(level)));
    }
    (model.has_token, model.number_levels) = (true, Vec::new());
}

/// A point of a long script goes with the variables that it changes.
fn highest_changed(model: &Model<'_>, point: &Point) -> Option<Var> {
    let mut highest = None;
    for one in point.moves.iter().filter(|one| matches!(one.to, Target::Point(_))) {
        model.diagrams.visit_levels(one.relation.may, |level, changes| {
            highest = highest.max(Bits::at(level).filter(|_| changes).map(|(var, _)| var));
        });
    }
    highest
}

/// For each room, the highest variable that the deeds had to change to get there. One that they missed goes with a room before it.
fn anchors(bits: &Bits, rooms: usize, deeds: &[Deed], ways: &Ways) -> Vec<Var> {
    let (mut anchors, mut changed) = (vec![None; rooms], HashSet::default());
    for Deed { reads, writes, rooms: [from, to], .. } in deeds {
        let before = *anchors[*from].get_or_insert(bits.whereabouts);
        let causes = reads.iter().filter(|slot| changed.contains(*slot)).filter_map(|&slot| bits.of_slot(slot));
        anchors[*to].get_or_insert_with(|| causes.fold(before, Var::max));
        changed.extend(writes.iter().copied());
    }
    let mut queue = VecDeque::from_iter((0..rooms).filter(|&room| anchors[room].is_some()));
    while let Some(from) = queue.pop_front() {
        for &(_, to) in ways.range((from, 0)..(from + 1, 0)) {
            if anchors[to].is_none() {
                anchors[to] = anchors[from];
                queue.push_back(to);
            }
        }
    }
    anchors.into_iter().map(|anchor| anchor.unwrap_or(bits.whereabouts)).collect()
}

/// The most ways that begin at, end at or pass any one variable.
fn most_crossing(bits: &Bits, anchors: &[Var], ways: &Ways) -> usize {
    let mut changes = vec![0; bits.len() + 1];
    for &(from, to) in ways {
        changes[anchors[from].min(anchors[to])] += 1;
        changes[anchors[from].max(anchors[to]) + 1] -= 1;
    }
    let crossing = changes.into_iter().scan(0, |so_far: &mut usize, change| {
        *so_far = so_far.saturating_add_signed(change);
        Some(*so_far)
    });
    crossing.max().unwrap_or(0)
}
