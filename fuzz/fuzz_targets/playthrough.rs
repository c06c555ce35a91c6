//! Any playthrough runs, or is refused at a place in its own text.
#![no_main]

use storyproof_engine::State;
use storyproof_playthrough::{Player, parse};
use storyproof_syntax::Fragment;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (mut world, mut mistakes) = (storyproof_fuzz::world().clone(), Vec::new());
    let mut lines = parse(&mut world, Fragment::file(99, text), &mut mistakes);
    lines.iter_mut().for_each(|line| line.times = line.times.min(20));
    let stuck = Player::new(&world.story, State::new(&world.story, 0), ()).run(&lines, Default::default()).err();
    for mistake in mistakes.iter().chain(stuck.as_ref().map(|stuck| &*stuck.diagnostic)) {
        assert!(text.get(mistake.span.start as usize..mistake.span.end as usize).is_some());
    }
});
