//! One game in progress.

use alloc::{string::String, vec::Vec};

use rand_pcg::{
    Pcg32,
    rand_core::{Rng, SeedableRng},
};
use storyproof_story::{BodyId, Kind, Millis, Random, Story, VariableId};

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
    pub(crate) seed: u64,
    /// How many times the seeded dice have rolled.
    pub(crate) rolls: u64,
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
            seed,
            rolls: 0,
            dice: Dice::Seeded,
        }
    }

    /// A game put together from its parts, as a save is restored. They must be ones that this story can come to.
    pub fn from_parts(
        words: Vec<u64>,
        control: Control,
        sleepers: Vec<(BodyId, Millis)>,
        (seed, rolls): (u64, u64),
    ) -> Self {
        Self { words, control, sleepers, strings: Vec::new(), seed, rolls, dice: Dice::Seeded }
    }

    /// The same game, taken to be at another pause.
    #[must_use]
    pub fn with_pause(mut self, pause: crate::Pause) -> Self {
        self.control.pause = pause;
        self
    }

    /// Stores words in a `Text` variable, such as a name that the player has typed. Other variables are left alone.
    pub fn set_text(&mut self, story: &Story, variable: VariableId, words: &str) {
        if story[variable].kind != Kind::Text {
            return;
        }
        let known = story.strings.iter().chain(&self.strings).position(|string| string == words);
        let index = known.unwrap_or_else(|| {
            self.strings.push(words.into());
            story.strings.len() + self.strings.len() - 1
        });
        story.field(story[variable].slot).write(&mut self.words, index as i64);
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

    /// The seed, and how many times its dice have rolled.
    pub fn luck(&self) -> (u64, u64) {
        (self.seed, self.rolls)
    }

    /// Rolls the seeded dice, and gives the `Input::Roll` that they come to.
    pub fn roll(&mut self, random: &Random) -> u32 {
        let mut generator = Pcg32::seed_from_u64(self.seed);
        generator.advance(self.rolls);
        self.rolls = self.rolls.wrapping_add(1);
        let mut point = ((u64::from(generator.next_u32()) * u64::from(Random::CERTAIN)) >> 32) as u32;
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
            seed: self.seed,
            rolls: self.rolls,
            dice: self.dice,
        }
    }

    // Unlike the derived one, this reuses memory, so restoring a snapshot does not allocate.
    fn clone_from(&mut self, source: &Self) {
        self.words.clone_from(&source.words);
        self.control.clone_from(&source.control);
        self.sleepers.clone_from(&source.sleepers);
        self.strings.clone_from(&source.strings);
        (self.seed, self.rolls, self.dice) = (source.seed, source.rolls, source.dice);
    }
}
