//! One game in progress.

use alloc::{string::String, vec::Vec};

use rand_pcg::{
    Pcg32,
    rand_core::{Rng, SeedableRng},
};
use storyproof_story::{BodyId, Millis, Random, Story};

use crate::interpreter::Control;

/// Everything about one game of one story. Clone it for a snapshot.
#[derive(Debug, PartialEq)]
pub struct State {
    pub(crate) words: Vec<u64>,
    pub(crate) control: Control,
    /// Each sleeping body, with the time until it wakes.
    pub(crate) sleepers: Vec<(BodyId, Millis)>,
    /// Texts that the host has stored, numbered on from the story's own strings.
    pub(crate) strings: Vec<String>,
    pub(crate) generator: Pcg32,
    pub(crate) dice: Dice,
}

/// Who rolls for `[Random]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dice {
    /// The seeded generator, with no pause.
    Seeded,
    /// The game pauses, and takes `Roll`, or `Continue` to leave it to the generator.
    Host,
}

impl State {
    /// A new game. Send [`Input::Continue`](crate::Input::Continue) to start it.
    pub fn new(story: &Story, seed: u64) -> Self {
        // Room for what real stories need, so that stepping does not allocate.
        const ROOM: usize = 16;
        let control = Control {
            stack: Vec::with_capacity(ROOM),
            queue: Vec::with_capacity(ROOM),
            answers: Vec::with_capacity(ROOM),
            ..Control::default()
        };
        Self {
            words: story.layout.start.clone(),
            control,
            sleepers: Vec::with_capacity(ROOM),
            strings: Vec::new(),
            generator: Pcg32::seed_from_u64(seed),
            dice: Dice::Seeded,
        }
    }

    /// Says who rolls for `[Random]` from now on.
    pub fn set_dice(&mut self, dice: Dice) {
        self.dice = dice;
    }

    /// The slots, packed by the story's layout.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The game's place in its story.
    pub fn control(&self) -> &Control {
        &self.control
    }

    /// A branch counted from 1, or 0 for none.
    pub(crate) fn roll(&mut self, random: &Random) -> u32 {
        let mut point = ((u64::from(self.generator.next_u32()) * u64::from(Random::CERTAIN)) >> 32) as u32;
        for (roll, &(share, _)) in (1..).zip(&random.branches) {
            if point < share {
                return roll;
            }
            point -= share;
        }
        0
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self {
            words: self.words.clone(),
            control: self.control.clone(),
            sleepers: self.sleepers.clone(),
            strings: self.strings.clone(),
            generator: self.generator.clone(),
            dice: self.dice,
        }
    }

    // Unlike the derived one, this reuses memory, so restoring a snapshot does not allocate.
    fn clone_from(&mut self, source: &Self) {
        self.words.clone_from(&source.words);
        self.control.clone_from(&source.control);
        self.sleepers.clone_from(&source.sleepers);
        self.strings.clone_from(&source.strings);
        self.generator.clone_from(&source.generator);
        self.dice = source.dice;
    }
}
