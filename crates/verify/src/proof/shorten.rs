//! Clears a playthrough of the steps that play no part. Each shorter one is replayed and tested before it is kept.

use foldhash::{HashMap, HashSet};
use storyproof_story::SlotId;

use super::walker::{Deed, Step, Walker};

/// Trying to do without each deed takes time quadratic in their number.
const MOST_TRIED_SINGLY: usize = 120;

/// A part of `steps` after which `is_good` still holds of the state and of the walker's happenings.
/// `matters` are slots that it is known to read; with `None`, it is enough that the last deed begins.
/// A `thorough` job also tries to do without each deed.
pub fn shorten(
    walker: &mut Walker<'_>,
    from: &[u64],
    steps: Vec<Step>,
    matters: Option<&[SlotId]>,
    thorough: bool,
    is_good: &mut dyn FnMut(&Walker<'_>, &[u64]) -> bool,
) -> Vec<Step> {
    let ground = walker.ground;
    if ground.space.limits.check_time().is_err() {
        return steps;
    }
    let mut deeds = walker.deeds(from, &steps);
    if let (Some(last), None) = (deeds.last_mut(), matters) {
        let before = walker
            .replay(from, steps[..steps.len() - last.steps.len()].iter().copied())
            .unwrap_or_else(|| from.to_vec());
        last.reads.clear();
        ground.reads(last.steps[0], &before, std::iter::empty(), ground.scene(&before), |slot| last.reads.push(slot));
    }
    let matters = matters.unwrap_or_default();
    let mut attempt = |walker: &mut Walker<'_>, kept: &[usize]| {
        ground.space.limits.check_time().ok()?;
        let kept = without_detours(walker, from, &deeds, kept)?;
        let words = walker.replay(from, kept.iter().flat_map(|&deed| deeds[deed].steps.iter().copied()))?;
        is_good(walker, &words).then_some(kept)
    };
    // Every deed touches gold, so counters are left out of what a deed depends on, and then the
    // fewest of the deeds that move the counters read are put back.
    let (bare, mut counters) = causes(walker, &deeds, matters, &[]);
    let donors_of = |counters: &HashSet<SlotId>| {
        Vec::from_iter((0..deeds.len()).filter(|&deed| deeds[deed].writes.iter().any(|slot| counters.contains(slot))))
    };
    while let (_, more) = causes(walker, &deeds, matters, &donors_of(&counters))
        && more.len() > counters.len()
    {
        counters = more;
    }
    // Those that take the fewest other deeds go first: a chest before the reward for a quest.
    let (mut efforts, mut of_slot) = (Vec::new(), HashMap::default());
    for (index, deed) in deeds.iter().enumerate() {
        let before = deed.reads.iter().filter_map(|slot| of_slot.get(slot)).fold(0, |most, &effort| most.max(effort));
        efforts.push(if bare.binary_search(&index).is_ok() { 0 } else { before + 1 });
        of_slot
            .extend(deed.writes.iter().filter(|&&slot| !ground.is_counter(slot)).map(|&slot| (slot, efforts[index])));
    }
    let mut donors = donors_of(&counters);
    donors.sort_by_key(|&deed| efforts[deed]);
    let mut best = attempt(walker, &bare);
    if best.is_none() {
        let (mut too_few, mut enough) = (0, donors.len() + 1);
        while enough - too_few > 1 && ground.space.limits.check_time().is_ok() {
            let count = if best.is_none() { donors.len().min(2 * too_few + 1) } else { (too_few + enough) / 2 };
            match attempt(walker, &causes(walker, &deeds, matters, &donors[..count]).0) {
                Some(kept) => (best, enough) = (Some(kept), count),
                None => too_few = count,
            }
        }
    }
    let Some(mut best) = best.or_else(|| attempt(walker, &Vec::from_iter(0..deeds.len()))) else { return steps };
    let mut position = if thorough && best.len() <= MOST_TRIED_SINGLY { best.len() } else { 0 };
    while position > 0 && ground.space.limits.check_time().is_ok() {
        position -= 1;
        if let Some(kept) = attempt(walker, &[&best[..position], &best[position + 1..]].concat()) {
            (position, best) = (position.min(kept.len()), kept);
        }
    }
    best.into_iter().flat_map(|deed| deeds[deed].steps.iter().copied()).collect()
}

/// The first and last deeds, the `donors`, and all that those depend on; and the counters that they read.
fn causes(walker: &Walker<'_>, deeds: &[Deed], matters: &[SlotId], donors: &[usize]) -> (Vec<usize>, HashSet<SlotId>) {
    let (mut counters, mut needed): (HashSet<_>, HashSet<_>) =
        matters.iter().partition(|&&slot| walker.ground.is_counter(slot));
    needed.insert(SlotId::SCENE);
    let (mut kept, donors) = (Vec::new(), HashSet::from_iter(donors));
    for (index, deed) in deeds.iter().enumerate().rev() {
        let is_opening = deed.steps[0].stand.is_none() && index == 0;
        if is_opening
            || index + 1 == deeds.len()
            || donors.contains(&index)
            || deed.writes.iter().any(|slot| needed.contains(slot))
        {
            deed.reads.iter().for_each(|&slot| {
                _ = if walker.ground.is_counter(slot) { &mut counters } else { &mut needed }.insert(slot)
            });
            kept.push(index);
        }
    }
    kept.reverse();
    (kept, counters)
}

/// The deeds without each stretch that comes back to the state that it left. `None` if they cannot be taken.
fn without_detours(walker: &mut Walker<'_>, from: &[u64], deeds: &[Deed], kept: &[usize]) -> Option<Vec<usize>> {
    use std::hash::BuildHasher;
    let ground = walker.ground;
    // A clash of hashes only spoils this attempt, which is replayed before it is kept.
    let name = |words: &mut [u64]| {
        ground.story.field(SlotId::SCENE).write(words, ground.rooms.scenes[ground.room(words)][0].0.into());
        foldhash::fast::FixedState::default().hash_one(words)
    };
    let (mut words, mut way) = (from.to_vec(), Vec::new());
    let mut names = vec![name(&mut words)];
    let mut lengths = HashMap::from_iter([(names[0], 0)]);
    for (position, &deed) in kept.iter().enumerate() {
        walker.happenings.clear();
        deeds[deed].steps.iter().all(|&step| walker.take(&mut words, step)).then_some(())?;
        way.push(deed);
        names.push(name(&mut words));
        let length = *lengths.entry(names[way.len()]).or_insert(way.len());
        if length < way.len() && position + 1 < kept.len() {
            names.drain(length + 1..).rev().skip(1).for_each(|name| _ = lengths.remove(&name));
            way.truncate(length);
        }
    }
    Some(way)
}
