//! Notices when a world is edited.

use std::{
    path::Path,
    sync::mpsc::{Receiver, channel},
    time::{Duration, Instant},
};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use storyproof_compile::{MANIFEST, is_markdown};

/// Editors write a file in several steps, so an edit counts once there has been quiet for this long.
const QUIET: Duration = Duration::from_millis(120);

pub struct Edits {
    _watcher: RecommendedWatcher,
    changes: Receiver<notify::Result<notify::Event>>,
    latest: Option<Instant>,
}

impl Edits {
    pub fn of(world: &Path) -> notify::Result<Self> {
        let (sender, changes) = channel();
        let mut watcher = notify::recommended_watcher(sender)?;
        // An editor may replace a file and not write to it, so it is the folder that is watched.
        match std::path::absolute(world)? {
            folder if folder.is_dir() => watcher.watch(&folder, RecursiveMode::Recursive),
            file => watcher.watch(file.parent().unwrap_or(&file), RecursiveMode::NonRecursive),
        }?;
        Ok(Self { _watcher: watcher, changes, latest: None })
    }

    /// Whether there has been an edit since this last said so.
    pub fn take(&mut self) -> bool {
        let is_story = |path: &Path| {
            is_markdown(path) || path.ends_with(MANIFEST) || path.extension().is_some_and(|kind| kind == "po")
        };
        let is_edit = |change: &notify::Event| {
            !change.kind.is_access() && change.paths.iter().any(|path| is_story(path) || path.is_dir())
        };
        if self.changes.try_iter().flatten().filter(is_edit).count() > 0 {
            self.latest = Some(Instant::now());
        }
        self.latest.take_if(|at| at.elapsed() > QUIET).is_some()
    }
}
