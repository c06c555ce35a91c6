//! One shard of the set of states found: open addressing over hashes and state numbers.
//!
//! It is written out, not taken from a library, so that a batch can touch its slots ahead of time.
//! Waiting for memory is most of what a look-up costs, and the waits then overlap.

/// Not zero: the system maps untouched zeros to one shared page, and writing there later stalls every thread.
const EMPTY: u64 = u64::MAX;

pub struct Table {
    /// A state's hash above its number.
    entries: Vec<u64>,
    len: usize,
}

pub enum Entry {
    Found(u32),
    /// Where a new state goes.
    Vacant(usize),
}

impl Table {
    pub fn new() -> Self {
        Self { entries: vec![EMPTY; 16], len: 0 }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.entries[..])
    }

    /// The bytes that it would hold with room for `more` states.
    pub fn bytes_with(&self, more: usize) -> usize {
        self.bytes().max(((self.len + more) * 4 / 3 + 1).next_power_of_two() * size_of::<u64>())
    }

    /// Makes room for `more` states, so that positions stay put while they are inserted.
    pub fn reserve(&mut self, more: usize) {
        let size = self.bytes_with(more) / size_of::<u64>();
        if size > self.entries.len() {
            let old = std::mem::replace(&mut self.entries, vec![EMPTY; size]);
            for entry in old.into_iter().filter(|&entry| entry != EMPTY) {
                if let Entry::Vacant(position) = self.find((entry >> 32) as u32, |_| false) {
                    self.entries[position] = entry;
                }
            }
        }
    }

    /// The high bits choose the slot, so growing reads and writes the table in order.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.entries.len() as u64) >> 32) as usize
    }

    /// Brings the slots for these hashes into the cache.
    #[inline]
    pub fn touch(&self, hashes: impl Iterator<Item = u32>) {
        std::hint::black_box(hashes.fold(0, |sum, hash| sum ^ self.entries[self.home(hash)]));
    }

    /// Looks for the state with this hash that `is_it` knows by its number.
    #[inline]
    pub fn find(&self, hash: u32, is_it: impl Fn(u32) -> bool) -> Entry {
        let mut position = self.home(hash);
        loop {
            match self.entries[position] {
                EMPTY => return Entry::Vacant(position),
                entry if (entry >> 32) as u32 == hash && is_it(entry as u32) => {
                    return Entry::Found(entry as u32);
                }
                _ => position = (position + 1) & (self.entries.len() - 1),
            }
        }
    }

    #[inline]
    pub fn insert(&mut self, position: usize, hash: u32, state: u32) {
        self.entries[position] = u64::from(hash) << 32 | u64::from(state);
        self.len += 1;
    }

    #[inline]
    pub fn renumber(&mut self, position: usize, state: u32) {
        self.entries[position] = self.entries[position] >> 32 << 32 | u64::from(state);
    }
}
