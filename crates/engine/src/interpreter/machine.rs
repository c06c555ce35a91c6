//! The values and the store that the interpreter runs on.

use storyproof_story::{BodyId, ChapterId, Field, Id, MarkId, Millis, Operator, Pc, SceneId, SlotId, Story};

/// Reads slots and computes with what they hold.
pub trait Values {
    /// A number, or whatever stands for one.
    type Value: Copy;
    /// The value of a literal.
    fn constant(&mut self, number: i64) -> Self::Value;
    /// What a slot holds.
    fn load(&mut self, slot: SlotId) -> Self::Value;
    /// The result of an operator. A divisor has been tested against zero already.
    fn apply(&mut self, operator: Operator, left: Self::Value, right: Self::Value) -> Self::Value;
    /// The one number that a value is. Control flow depends on values only through this and `holds`.
    fn decide(&mut self, value: Self::Value) -> i64;
    /// Whether a value is other than zero.
    #[inline]
    fn holds(&mut self, value: Self::Value) -> bool {
        self.decide(value) != 0
    }
}

/// Also writes slots, and hears of what a run does.
#[allow(unused_variables)]
pub trait Machine: Values {
    /// Whether [`advance`](super::Interpreter::advance) also comes back after each instruction that
    /// can fork on a value, so that a script can be traced a block at a time.
    const STOPS_AFTER_TESTS: bool = false;
    /// Stores a value, clamped to the slot's range.
    fn store(&mut self, slot: SlotId, value: Self::Value);
    /// A run has come to an instruction.
    #[inline]
    fn ran(&mut self, pc: Pc) {}
    /// A run has entered a mark.
    #[inline]
    fn entered(&mut self, mark: MarkId) {}
    /// The player has entered a scene.
    #[inline]
    fn arrived(&mut self, scene: SceneId) {}
    /// A `[Chapter]` has started this chapter.
    #[inline]
    fn began(&mut self, chapter: ChapterId) {}
    /// A body has been put to sleep.
    #[inline]
    fn slept(&mut self, body: BodyId, time: Millis) {}
    /// The `[Take]` at `pc` is about to subtract `taken` from `held`.
    #[inline]
    fn taking(&mut self, pc: Pc, held: Self::Value, taken: Self::Value) {}
}

/// A store of plain numbers.
pub trait Exact {
    /// What a slot holds.
    fn get(&self, slot: SlotId) -> i64;
}

impl<T: Exact> Values for T {
    type Value = i64;
    #[inline]
    fn constant(&mut self, number: i64) -> i64 {
        number
    }
    #[inline]
    fn load(&mut self, slot: SlotId) -> i64 {
        self.get(slot)
    }
    #[inline]
    fn apply(&mut self, operator: Operator, left: i64, right: i64) -> i64 {
        operator.apply(left, right)
    }
    #[inline]
    fn decide(&mut self, value: i64) -> i64 {
        value
    }
}

/// Slots packed into words by a story's layout.
#[derive(Clone, Copy)]
pub struct Packed<'a, W> {
    fields: &'a [Field],
    /// The packed state.
    pub words: W,
}

impl<'a, W> Packed<'a, W> {
    /// Views `words` through the layout of `story`.
    #[inline]
    pub fn new(story: &'a Story, words: W) -> Self {
        Self { fields: &story.layout.fields, words }
    }
}

impl<W: AsRef<[u64]>> Exact for Packed<'_, W> {
    #[inline]
    fn get(&self, slot: SlotId) -> i64 {
        self.fields[slot.index()].read(self.words.as_ref())
    }
}

impl<W: AsRef<[u64]> + AsMut<[u64]>> Machine for Packed<'_, W> {
    #[inline]
    fn store(&mut self, slot: SlotId, value: i64) {
        self.fields[slot.index()].write(self.words.as_mut(), value);
    }
}
