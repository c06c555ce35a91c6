//! A story as bytes: the magic word, the format's version, a checksum, and the tables in postcard.

use core::fmt;

use crate::*;

const MAGIC: &[u8; 8] = b"STRYPROF";

/// The version of the compiled format. Any change to the story's types raises it.
pub const FORMAT_VERSION: u32 = 2;

/// Why bytes are not a story that this version can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadError {
    /// They do not begin as a compiled story does.
    NotAStory,
    /// They were written in this other version of the format.
    OtherVersion(u32),
    /// They are cut short or altered, or their tables do not fit together; the text says where.
    Damaged(&'static str),
}

/// FNV-1a, a word at a time.
fn checksum(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let words = words.iter().map(|word| u64::from_le_bytes(*word)).chain(rest.iter().map(|&byte| byte.into()));
    words.fold(bytes.len() as u64, |sum, word| (sum ^ word).wrapping_mul(0x0100_0000_01B3).rotate_left(29))
}

impl Story {
    /// What `storyproof build` writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let tables = postcard::to_allocvec(self).expect("a story is plain data");
        [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &checksum(&tables).to_le_bytes(), &tables].concat()
    }

    /// Loads what `storyproof build` wrote. The engine neither panics nor hangs on a story that this accepts.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(LoadError::NotAStory)?;
        let (version, rest) = rest.split_first_chunk().ok_or(LoadError::Damaged("header"))?;
        if u32::from_le_bytes(*version) != FORMAT_VERSION {
            return Err(LoadError::OtherVersion(u32::from_le_bytes(*version)));
        }
        let (sum, tables) = rest.split_first_chunk().ok_or(LoadError::Damaged("header"))?;
        if u64::from_le_bytes(*sum) != checksum(tables) {
            return Err(LoadError::Damaged("checksum"));
        }
        let mut story: Self = postcard::from_bytes(tables).map_err(|_| LoadError::Damaged("tables"))?;
        story.validate().map_err(LoadError::Damaged)?;
        story.pack();
        Ok(story)
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAStory => write!(f, "this is not a compiled story; make one with `storyproof build`"),
            Self::OtherVersion(version) => {
                write!(
                    f,
                    "this story was compiled in format {version}, and this engine reads format {FORMAT_VERSION}; rebuild it"
                )
            }
            Self::Damaged(part) => write!(f, "this compiled story is damaged (in its {part}); rebuild it"),
        }
    }
}

impl core::error::Error for LoadError {}
