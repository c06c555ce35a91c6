//! Any map file is refused, or can be imported, exported and verified.
#![no_main]

use std::{sync::LazyLock, time::Duration};

use storyproof_compile::compile_texts;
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
        if let Ok(import) = storyproof_import::import(&project) {
            // An edit, so that the map is written again.
            let texts: Vec<_> = import.files.iter().map(|(name, text)| (name, text.replace("Pass.", "Go."))).collect();
            let mut compiled = compile_texts(texts.iter().map(|(name, text)| (name.as_str(), text.as_str())));
            compiled
                .world
                .iter()
                .for_each(|world| _ = storyproof_export::export(world, &mut compiled.sources, &project, true));
        }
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
