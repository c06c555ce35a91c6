//! What the language means, shown by playing small stories.

mod engine;
mod scripts;
mod stages;
mod text;

use storyproof_compile::{World, compile_texts};
use storyproof_diagnostic::Span;
use storyproof_engine::{Event, State};
use storyproof_playthrough::{Player, parse};
use storyproof_syntax::Fragment;

fn world(fields: &str, story: &str) -> World {
    let compiled = compile_texts([("story.md", story), ("world.ron", &format!("World({fields})"))]);
    compiled.world.unwrap_or_else(|| panic!("{:#?}", compiled.diagnostics))
}

/// Runs a playthrough whose lines are joined by ` / `, and gives what is said, or why it stopped.
fn try_play(world: &mut World, steps: &str) -> Result<Vec<String>, String> {
    let mut mistakes = Vec::new();
    let lines = parse(world, Fragment::file(0, &steps.replace(" / ", "\n")), &mut mistakes);
    assert_eq!(mistakes, []);
    let mut said = Vec::new();
    let mut player = Player::new(&world.story, State::new(&world.story, 0), |event: Event<'_>| match event {
        Event::Message(speaker, line) => said.push(format!("{speaker}|{}", line.words)),
        Event::Narration(line) => said.push(line.words.to_string()),
        Event::Cue { cue, .. } => said.push(format!("{cue:?}")),
        Event::HostCommand(name, arguments) => said.push(format!("{name}({arguments})")),
        _ => {}
    });
    player.run(&lines, Span::default()).map_err(|stuck| stuck.diagnostic.message)?;
    Ok(said)
}

#[track_caller]
fn check(fields: &str, story: &str, steps: &str, said: &[&str]) {
    assert_eq!(try_play(&mut world(fields, story), steps).unwrap(), said);
}

#[track_caller]
fn check_stuck(fields: &str, story: &str, steps: &str, reason: &str) {
    let message = try_play(&mut world(fields, story), steps).unwrap_err();
    assert!(message.contains(reason), "{message}");
}
