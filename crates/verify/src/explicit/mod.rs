//! The exhaustive search: every state, breadth first, so that witnesses are shortest.
//!
//! A state is a point at which the player, chance or the host decides. States are compared whole,
//! never by a hash alone.

mod chains;
mod dead_ends;
mod graph;
mod judge;
mod search;
mod table;

use storyproof_engine::State;
use storyproof_story::Story;

use crate::{
    evidence::Evidence,
    limits::Limits,
    space::{Reduced, Space},
};

pub fn decide(story: &Story, start: &State, limits: &Limits<'_>) -> Evidence {
    let space = Space::new(story, Reduced::of(story, start), start, limits);
    let (graph, sightings) = search::search(&space);
    judge::judge(&space, &graph, &sightings)
}

/// The same, but `None` if the search is cut short.
pub fn decide_if_within(story: &Story, start: &State, limits: &Limits<'_>) -> Option<Evidence> {
    let space = Space::new(story, Reduced::of(story, start), start, limits);
    let (graph, sightings) = search::search(&space);
    graph.cut_by.is_none().then(|| judge::judge(&space, &graph, &sightings))
}
