//! Any manifest gives diagnostics that can be shown, or a valid story.
#![no_main]

use storyproof_compile::{MANIFEST, compile_texts};

libfuzzer_sys::fuzz_target!(|manifest: &str| {
    let compiled = compile_texts([("story.md", include_str!("../../worlds/tutorial/story.md")), (MANIFEST, manifest)]);
    compiled.world.iter().for_each(|world| assert_eq!(world.story.validate(), Ok(())));
    assert!(!storyproof_report::Report::check(compiled).human().is_empty());
});
