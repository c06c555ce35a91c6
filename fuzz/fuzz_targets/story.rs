//! Any text gives diagnostics that can be shown, or a story that passes the engine's validation. One formatting is enough.
#![no_main]

use storyproof_compile::{MANIFEST, compile_texts};
use storyproof_report::Report;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A NUL parts the manifest from the scripts, and one script from the next.
    let names = if text.contains('\0') { [MANIFEST, "a.md", "b.md", "c.md"] } else { ["a.md"; 4] };
    let compiled = compile_texts(names.into_iter().zip(text.split('\0')));
    if let Some(world) = &compiled.world {
        assert_eq!(world.story.validate(), Ok(()));
    }
    let mut sources = compiled.sources.clone();
    storyproof_format::format(&compiled.sources).files.into_iter().for_each(|(file, text)| sources.replace(file, text));
    assert_eq!(storyproof_format::format(&sources).files, []);
    let report = Report::check(compiled);
    assert!(!report.human().is_empty() && !report.json().is_empty());
});
