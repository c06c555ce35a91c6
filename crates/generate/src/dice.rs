//! Small random choices.

use rand_pcg::{
    Pcg32,
    rand_core::{Rng, SeedableRng},
};

/// A seeded source of choices.
pub struct Dice(Pcg32);

impl Dice {
    /// The same seed gives the same choices.
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    /// A number below `bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.0.next_u32()) * bound as u64) >> 32) as usize
    }

    /// A number from `least` to `most`.
    pub fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.below(most - least + 1)
    }

    /// True this many times in a hundred.
    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    /// One of `items`.
    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
    }

    /// A line of filler.
    pub fn sentence(&mut self) -> String {
        const WORDS: [&str; 16] = [
            "the", "old", "mill", "by", "river", "has", "no", "lamp", "since", "winter", "and", "we", "keep", "its",
            "door", "shut",
        ];
        let words: Vec<_> = (0..self.between(6, 11)).map(|_| self.pick(&WORDS)).collect();
        format!("So {}.", words.join(" "))
    }
}
