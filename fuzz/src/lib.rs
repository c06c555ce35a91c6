//! What the targets share.

use std::sync::LazyLock;

use storyproof_compile::{Compiled, World, compile_path};
use storyproof_engine::{State, step};
use storyproof_story::Story;

/// The example world that has most of the language in it.
pub static SALT_BELL: LazyLock<Compiled> =
    LazyLock::new(|| compile_path(concat!(env!("CARGO_MANIFEST_DIR"), "/../worlds/salt-bell").as_ref()));

/// That world.
pub fn world() -> &'static World {
    SALT_BELL.world.as_ref().expect("the example compiles")
}

/// Takes some of the inputs that a game offers, and shows each event.
pub fn wander(story: &Story, mut game: State) {
    for turn in 0..20 {
        let inputs = game.inputs(story);
        let Some(&input) = inputs.get(turn * 7 % inputs.len().max(1)) else { return };
        if step(story, &mut game, input, &mut ()).is_ok() {
            std::hint::black_box(format!("{:?}", game.prompt(story)));
        }
    }
}
