//! Chooses the plays that are made before anything is proved. The more they see, the less is left to ask.

use rayon::prelude::*;
use storyproof_story::*;

use super::{
    Ground,
    coverage::Coverage,
    play::{self, Guide, Record, Temper},
    ramble::{self, Rambles},
    shorten::shorten,
    walker::{Deed, Happening, Walker},
};

/// A world that a program wrote is rambled through for this much longer.
const MODEL_PATIENCE: usize = 150_000;

/// Makes the plays and notes them in `coverage`. Also gives the deeds of the two most thorough, which order the variables.
pub fn scout(ground: &Ground<'_>, coverage: &mut Coverage, is_generated: bool) -> (Vec<Record>, Vec<Deed>) {
    let start = &ground.space.start;
    let both_ways = |temper| [false, true].map(|is_contrary| Temper { is_contrary, ..temper });
    let play_all = |tempers: &[Temper]| -> Vec<_> {
        tempers.par_iter().map(|&temper| play::play(ground, start, temper, &Guide::FREE)).collect()
    };
    let lazy = Temper { is_lazy: true, ..Temper::default() };
    let mut tempers = [both_ways(Temper::default()), both_ways(lazy)].concat();
    tempers.extend(
        ground.space.reduced.reads(VariableId::GOLD).then_some(Temper { is_spendthrift: true, ..Temper::default() }),
    );
    let mut plays = play_all(&tempers);
    let tours: Vec<_> =
        plays[..2].par_iter().zip(tempers).filter_map(|(record, temper)| hurry(ground, record, temper)).collect();
    plays.extend(tours);
    plays.iter().for_each(|record| coverage.note(record));
    coverage.rule_out(ground, &[]);

    if !is_generated && coverage.has_many_open() && ground.rooms.len() > 1 {
        let curious = play_all(&both_ways(Temper { is_curious: true, ..lazy }));
        plays.extend(curious.into_iter().inspect(|record| coverage.note(record)));
    }
    let is_missed = |ending| !plays.iter().any(|record| record.found.contains_key(&Happening::Ending(ending)));
    let mut thorough = 0..2;
    if coverage.is_poor() || (is_generated && ground.story.ids().any(is_missed)) {
        thorough = plays.len()..plays.len() + 2;
        let patience = if is_generated { MODEL_PATIENCE } else { 0 };
        let rambles: Vec<_> = [1, 2].into_par_iter().map(|seed| ramble::ramble(ground, seed, patience)).collect();
        for Rambles { record, marks } in rambles {
            marks.into_iter().for_each(|mark| coverage.settle(mark));
            plays.push(record);
        }
    }
    let deeds =
        plays[thorough].par_iter().flat_map_iter(|record| Walker::new(ground).deeds(start, &record.steps)).collect();
    (plays, deeds)
}

/// A tour that goes straight for the last ending that a play found.
fn hurry(ground: &Ground<'_>, record: &Record, temper: Temper) -> Option<Record> {
    let is_an_ending = |found: &Happening| matches!(found, Happening::Ending(_));
    let (&last, _) =
        record.found.iter().filter(|(found, _)| is_an_ending(found)).max_by_key(|(_, (taken, _))| taken)?;
    let mut ends = |walker: &Walker<'_>, _: &[u64]| walker.happenings.iter().any(is_an_ending);
    let steps = shorten(&mut Walker::new(ground), &ground.space.start, record.steps_to(last)?, None, false, &mut ends);
    Some(play::tour(ground, &steps, temper))
}
