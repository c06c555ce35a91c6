//! A headless Bevy app that compiles a folder of Markdown at start-up, and drives the story and its
//! quick-time events from Bevy's time and keyboard.
//!
//! With no window there are no real keys, so one system presses them as a player would.

use std::{path::PathBuf, time::Duration};

use bevy::{
    app::ScheduleRunnerPlugin,
    input::{
        ButtonState, InputPlugin, InputSystems,
        keyboard::{Key, KeyboardInput, NativeKey},
    },
    prelude::*,
};
use storyproof_engine::{self as engine, Input, Outcome, Pause, QteOutcome, story::Story};
use storyproof_qte as qte;

#[derive(Resource)]
struct Game {
    story: Story,
    state: engine::State,
    runner: qte::Runner<KeyCode>,
    chain: Option<qte::ChainId>,
}

fn main() -> AppExit {
    let folder =
        std::env::args_os().nth(1).map_or(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("mod"), PathBuf::from);
    let compiled = storyproof_compile::compile_path(&folder);
    for mistake in &compiled.diagnostics {
        eprintln!(
            "{}:{}: {}",
            compiled.sources.path(mistake.span),
            compiled.sources.line(mistake.span),
            mistake.message
        );
    }
    let Some(world) = compiled.world else { return AppExit::error() };
    let game = Game { state: engine::State::new(&world.story, 0), story: world.story, runner: default(), chain: None };
    App::new()
        .add_plugins((MinimalPlugins.set(ScheduleRunnerPlugin::run_loop(Duration::from_secs(1) / 60)), InputPlugin))
        .insert_resource(game)
        .add_systems(PreUpdate, stand_in_player.before(InputSystems))
        .add_systems(Update, (play_qte, advance_story).chain())
        .run()
}

impl Game {
    fn send(&mut self, input: Input) {
        let mut show = |event: engine::Event<'_>| match event {
            engine::Event::Message(speaker, line) => println!("{speaker}: {}", line.words),
            engine::Event::Narration(line) => println!("{}", line.words),
            _ => {}
        };
        if let Err(error) = engine::step(&self.story, &mut self.state, input, &mut show) {
            eprintln!("{error}");
        }
    }
}

/// The story names keys, and the game says what the names mean.
fn key_named(name: String) -> KeyCode {
    match name.as_str() {
        "A" => KeyCode::KeyA,
        "B" => KeyCode::KeyB,
        "X" => KeyCode::KeyX,
        _ => KeyCode::Space,
    }
}

fn play_qte(mut game: ResMut<Game>, time: Res<Time>, mut keys: MessageReader<KeyboardInput>) {
    let (game, now) = (&mut *game, qte::Millis(time.elapsed().as_millis() as u64));
    for key in keys.read() {
        let input = if key.state.is_pressed() { qte::Input::KeyDown } else { qte::Input::KeyUp };
        game.runner.input(now, &input(key.key_code));
    }
    if let (Pause::Qte(id), None) = (game.state.pause(), game.chain) {
        let steps = game.story[id].steps.iter().cloned().map(|step| step.map_key(key_named));
        game.chain = Some(game.runner.start(now, qte::Chain::new(steps)));
    }
    game.runner.update(now);
    while let Some((_, event)) = game.runner.poll() {
        let outcome = match event {
            qte::Event::Succeeded { .. } => QteOutcome::Success,
            qte::Event::Failed { .. } => QteOutcome::Failure,
            _ => continue,
        };
        game.chain = None;
        game.send(Input::Qte(outcome));
    }
}

/// Enter dismisses a message, or takes the first thing on offer.
fn advance_story(
    mut game: ResMut<Game>,
    time: Res<Time>,
    keys: Res<ButtonInput<KeyCode>>,
    mut exit: MessageWriter<AppExit>,
) {
    game.send(Input::Wait(qte::Millis(time.delta().as_millis() as u64)));
    match game.state.pause() {
        Pause::Over(Outcome::Ending(ending)) => {
            println!("Ending: {}", game.story[ending].name);
            exit.write(AppExit::Success);
        }
        Pause::Over(_) => _ = exit.write(AppExit::error()),
        Pause::Qte(_) => {}
        _ if keys.just_pressed(KeyCode::Enter) => match game.state.inputs(&game.story).first() {
            Some(&input) => game.send(input),
            None => _ = exit.write(AppExit::Success),
        },
        _ => {}
    }
}

/// Taps, every other frame, the key that the game is waiting for.
fn stand_in_player(game: Res<Game>, mut held: Local<Option<KeyCode>>, mut keys: MessageWriter<KeyboardInput>) {
    let mut wanted = KeyCode::Enter;
    if let (Pause::Qte(id), Some(progress)) =
        (game.state.pause(), game.chain.and_then(|chain| game.runner.progress(chain)))
    {
        game.story[id].steps[progress.step].clone().map_key(|name| wanted = key_named(name));
    }
    let (key_code, state) = match held.take() {
        Some(key) => (key, ButtonState::Released),
        None => (*held.insert(wanted), ButtonState::Pressed),
    };
    let logical_key = Key::Unidentified(NativeKey::Unidentified);
    keys.write(KeyboardInput { key_code, logical_key, state, text: None, repeat: false, window: Entity::PLACEHOLDER });
}
