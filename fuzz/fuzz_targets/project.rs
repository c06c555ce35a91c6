//! Any map file is refused, or can be imported and verified.
#![no_main]

use std::{sync::LazyLock, time::Duration};

use storyproof_event::Engine;
use storyproof_generate::Adventure;
use storyproof_project::Project;
use storyproof_verify::Options;
use tempfile::TempDir;

static PROJECTS: LazyLock<[TempDir; 2]> = LazyLock::new(|| {
    [Engine::Mv, Engine::Ace].map(|engine| {
        let folder = TempDir::new().unwrap();
        Adventure { maps: 2, events: 2 }.write(engine, 0, folder.path()).unwrap();
        folder
    })
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let is_marshal = bytes.starts_with(&[4, 8]);
    let folder = PROJECTS[usize::from(is_marshal)].path();
    std::fs::write(folder.join(if is_marshal { "Data/Map001.rvdata2" } else { "data/Map001.json" }), bytes).unwrap();
    if let Ok(project) = Project::read(folder) {
        _ = storyproof_import::import(&project);
        let audit = storyproof_rpgmaker::verify(
            folder,
            &Options { threads: 1, timeout: Duration::from_secs(1), ..Options::default() },
        );
        assert!(
            audit.findings.iter().all(|finding| !finding.message.contains("more than the verifier can model")),
            "{:?}",
            audit.findings
        );
    }
});
