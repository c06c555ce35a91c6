//! Gives lines names that survive edits elsewhere. Saves hold these hashes, so they must never change.

use foldhash::HashMap;
use storyproof_story::Anchor;
use storyproof_syntax::fold;

#[derive(Default)]
pub struct Anchors {
    /// How often each text has come up under this heading.
    counts: HashMap<u64, u32>,
    /// The text of the line before, which at the start of a branch is the branch's own.
    pub previous: u64,
}

/// FNV-1a over the characters, ignoring spaces, comments, ASCII case and full-width forms.
pub fn hash<'a>(texts: impl IntoIterator<Item = &'a str>) -> u64 {
    let letters = texts.into_iter().flat_map(str::chars).map(|c| fold(c).to_ascii_lowercase()).filter(|&c| c > ' ');
    letters.fold(0xCBF2_9CE4_8422_2325, |hash, c| (hash ^ u64::from(c)).wrapping_mul(0x0100_0000_01B3))
}

impl Anchors {
    pub fn start_heading(&mut self) {
        // Clearing costs the table's capacity, which one long script would leave large for all the rest.
        self.counts.clear();
        self.counts.shrink_to(64);
        self.previous = 0;
    }

    /// The anchor of a line whose text hashes to `hash`, known among its twins by `context`.
    pub fn among(&mut self, hash: u64, context: u64) -> Anchor {
        let count = self.counts.entry(hash).or_default();
        *count += 1;
        self.previous = hash;
        Anchor { hash, context: (context >> 32) as u32 ^ context as u32, ordinal: *count - 1 }
    }

    /// The anchor of the next line, known among its twins by the line before it.
    pub fn next(&mut self, hash: u64) -> Anchor {
        self.among(hash, self.previous)
    }
}
