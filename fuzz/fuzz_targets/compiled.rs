//! The engine neither panics nor hangs on a story that loads.
#![no_main]

use storyproof_engine::State;
use storyproof_story::Story;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = Story::from_bytes(bytes);
    // The checksum would stop nearly every input, so the tables are given a right one.
    let header = Story::default().to_bytes().len() - postcard::to_allocvec(&Story::default()).unwrap().len();
    let tables = bytes.get(header..).and_then(|tables| postcard::from_bytes::<Story>(tables).ok());
    if let Some(Ok(story)) = tables.map(|tables| Story::from_bytes(&tables.to_bytes())) {
        storyproof_fuzz::wander(&story, State::new(&story, 0));
    }
});
