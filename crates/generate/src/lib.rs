//! Seeded worlds for the project's own tests and benchmarks. The same seed always gives the same text.

mod adventure;
mod campaign;
mod dice;
mod tangle;
mod twin;

use std::{fs, io, path::Path};

use storyproof_compile::{Compiled, MANIFEST, World, compile_texts};

pub use crate::{
    adventure::Adventure,
    campaign::{Campaign, Economy, Fault, Spelling},
    dice::Dice,
    tangle::Tangle,
    twin::twin_stories,
};

/// A world as text.
#[derive(Clone, PartialEq)]
pub struct Files {
    /// `world.ron`.
    pub manifest: String,
    /// The Markdown files, in world order.
    pub scripts: Vec<String>,
}

impl Files {
    fn named(&self) -> Vec<(String, &str)> {
        let scripts =
            self.scripts.iter().enumerate().map(|(index, text)| (format!("part{index:03}.md"), text.as_str()));
        scripts.chain([(MANIFEST.into(), self.manifest.as_str())]).collect()
    }

    /// Compiles it.
    pub fn compile(&self) -> Compiled {
        compile_texts(self.named().iter().map(|(name, text)| (name.as_str(), *text)))
    }

    /// Compiles it, and panics if it has a mistake.
    pub fn world(&self) -> World {
        let compiled = self.compile();
        compiled
            .world
            .unwrap_or_else(|| panic!("a generated world must compile: {:#?}\n{self:?}", compiled.diagnostics))
    }

    /// Writes it into `folder`.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        self.named().into_iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
    }

    /// How many lines of Markdown it has.
    pub fn lines(&self) -> usize {
        self.scripts.iter().map(|script| script.lines().count()).sum()
    }
}

impl std::fmt::Debug for Files {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}\n{}", self.manifest, self.scripts.concat())
    }
}
