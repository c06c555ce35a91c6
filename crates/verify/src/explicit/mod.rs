//! The exhaustive search: every state, breadth first, so that witnesses are shortest.
//!
//! A state is a point at which the player, chance or the host decides. States are compared whole,
//! never by a hash alone.

mod chains;
mod dead_ends;
mod endless;
mod expand;
mod graph;
mod judge;
mod places;
mod search;
mod table;

use storyproof_engine::State;
use storyproof_story::Story;

use crate::{evidence::Evidence, limits::Limits};

pub fn decide(story: &Story, start: &State, limits: &Limits<'_>) -> Evidence {
    let space = expand::Space::new(story, start, limits);
    let (graph, sightings) = search::search(&space);
    judge::judge(&space, &graph, &sightings)
}
