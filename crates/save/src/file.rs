//! Saves as text, and as files.

use std::{
    fmt, fs,
    io::{self, Read},
    path::Path,
};

use ron::{extensions::Extensions, ser::PrettyConfig};

use crate::{SAVE_VERSION, Save, write_atomically};

/// The largest save that is read.
const MAX_SAVE_BYTES: u64 = 256 << 20;

/// Why a save cannot be loaded.
#[derive(Debug)]
#[non_exhaustive]
pub enum SaveError {
    /// The file cannot be read.
    Io(io::Error),
    /// The text is not a whole save.
    Damaged {
        /// Where it stops making sense, from 1.
        line: usize,
        /// How.
        reason: String,
    },
    /// It was written in this later version of the format.
    Newer(u32),
    /// The story has neither the saved scene nor this, its chapter.
    NoSuchChapter(String),
}

fn ron() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

impl Save {
    /// The save as RON.
    pub fn to_text(&self) -> String {
        let layout = PrettyConfig::new().new_line("\n").depth_limit(2);
        ron().to_string_pretty(self, layout).expect("a save is plain data") + "\n"
    }

    /// Reads what [`to_text`](Self::to_text) wrote, in this release or an earlier one.
    pub fn from_text(text: &str) -> Result<Self, SaveError> {
        #[derive(serde::Deserialize)]
        #[serde(rename = "Save")]
        struct Header {
            version: u32,
        }
        let text = text.trim_start_matches('\u{FEFF}');
        match ron().from_str::<Self>(text) {
            Ok(save) if save.version == SAVE_VERSION => Ok(save),
            Ok(Self { version: 0, .. }) => Err(SaveError::Damaged { line: 1, reason: "there is no version 0".into() }),
            Ok(save) => Err(SaveError::Newer(save.version)),
            Err(error) => match ron().from_str(text) {
                Ok(Header { version }) if version > SAVE_VERSION => Err(SaveError::Newer(version)),
                _ => Err(SaveError::Damaged { line: error.span.start.line, reason: error.code.to_string() }),
            },
        }
    }

    /// Writes the save to a file, replacing it whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> io::Result<()> {
        write_atomically(path.as_ref(), self.to_text().as_bytes())
    }

    /// Reads a save from a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        Self::from_text(
            &fs::File::open(path)
                .and_then(|file| io::read_to_string(file.take(MAX_SAVE_BYTES)))
                .map_err(SaveError::Io)?,
        )
    }
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => write!(f, "the save cannot be read: {error}"),
            Self::Damaged { line, reason } => {
                write!(f, "this is a damaged save, or not a save: at line {line}, {reason}")
            }
            Self::Newer(version) => write!(
                f,
                "this save is in format {version}, from a newer release; this one reads up to format {SAVE_VERSION}"
            ),
            Self::NoSuchChapter(name) => {
                write!(f, "the story has neither the scene of this save nor its chapter, `{name}`")
            }
        }
    }
}

impl std::error::Error for SaveError {}
