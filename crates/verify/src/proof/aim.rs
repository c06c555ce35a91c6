//! Guided play with one thing in mind: it does all that it can, but nothing that rules the goal out for good.
//!
//! A play that does everything never sees what is kept for those who leave something undone, and
//! a proof of that may have to count every coin on the way. It only ever says yes, with real steps.

use rayon::prelude::*;

use super::{
    bits::Bits,
    play::{Guide, Temper, play},
    prover::{Goal, Prover},
    walker::{Happening, Step},
};

pub fn by_play(prover: &Prover<'_>, goals: &[Goal], wanted: Happening) -> Option<Vec<Step>> {
    let (ground, bits) = (prover.ground, &prover.model.bits);
    let is_still_open = |words: &[u64]| {
        let settled = |level| {
            let (var, bit) = Bits::at(level)?;
            Some(bits.bit(var, ground.settled_value(words, bits.slot(var)?)?, bit))
        };
        goals.iter().any(|goal| prover.diagrams.meets(goal.states.may, settled))
    };
    [false, true].into_par_iter().filter(|_| prover.is_guided).find_map_first(|is_contrary| {
        let guide = Guide { allows: &is_still_open, is_done: &|_, happenings| happenings.contains(&wanted) };
        play(ground, &prover.origin.words, Temper { is_contrary, ..Temper::default() }, &guide).steps_to(wanted)
    })
}
