//! Any save is refused, or gives a game that can be played and saved again.
#![no_main]

use storyproof_save::Save;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let story = &storyproof_fuzz::world().story;
    if let Ok(restored) = Save::from_text(text).and_then(|save| save.restore(story)) {
        assert!(Save::from_text(&Save::of(story, &restored.state).to_text()).is_ok());
        storyproof_fuzz::wander(story, restored.state);
    }
});
