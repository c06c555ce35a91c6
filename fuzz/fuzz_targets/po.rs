//! Any PO file is refused, or leaves the logic alone and is merged with no translation lost.
#![no_main]

use storyproof_locale::Catalog;
use storyproof_syntax::Fragment;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(catalog) = Catalog::parse(Fragment::file(0, text)) else { return };
    let story = &storyproof_fuzz::world().story;
    let translated = catalog.translate(story);
    assert!(translated.code == story.code && translated.validate().is_ok());
    let merged = catalog.merged(story, &storyproof_fuzz::SALT_BELL.sources);
    let again = Catalog::parse(Fragment::file(0, &merged.to_string())).unwrap();
    for old in catalog.entries.iter().filter(|entry| entry.is_finished()) {
        assert!(again.entries.iter().any(|entry| entry.translation == old.translation));
    }
});
