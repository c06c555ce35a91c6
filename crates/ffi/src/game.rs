//! Games: inputs, events, values and saves.

use std::{
    collections::VecDeque,
    ffi::{CString, c_char},
    ptr,
    sync::Arc,
};

use storyproof_engine::{BattleOutcome, Event, Input, QteOutcome, State, StepError, resume, step};
use storyproof_save::Save;
use storyproof_story::*;

use crate::{
    boundary::{Failure, SpStatus, borrow, borrow_mut, c_string, free, guard, remember, text, variant},
    event::{Owned, SpEvent},
    story::SpStory,
};

/// One game in progress. Use it from one thread at a time.
pub struct SpGame {
    pub(crate) story: Arc<Story>,
    pub(crate) state: State,
    events: VecDeque<Owned>,
    /// What C was last given pointers into.
    shown: Option<Owned>,
    text: CString,
    lost: Vec<CString>,
}

/// What the player or the game does. `id` and `value` are 0 unless they are named here.
#[repr(u32)]
#[allow(dead_code, reason = "only C makes these")]
pub enum SpInput {
    /// Dismisses a message, or finishes a host command.
    Continue,
    /// The body `id`.
    Talk,
    /// The body `id`.
    Touch,
    /// To the scene `id`.
    Walk,
    /// The entry whose mark is `id`.
    Start,
    /// The variable `id`, which the manifest gives to the host, becomes `value`.
    Set,
    /// Any flag, number or item `id` becomes `value`, at any pause. The verifier's proofs do not cover this.
    Store,
    /// The item `id`.
    Equip,
    /// The item `id`.
    Unequip,
    /// `value` milliseconds pass.
    Wait,
    /// The option at position `id`.
    Choose,
    Cancel,
    Win,
    Lose,
    Flee,
    Success,
    Failure,
    /// The item `id`.
    Pick,
    /// The item `id`.
    Buy,
    /// The item `id`.
    Sell,
    Leave,
    /// The host condition is `value`.
    Assume,
}

/// How a body stands.
#[repr(C)]
pub struct SpBody {
    /// The scene that it is in, or -1 while it is absent.
    pub scene: i32,
    /// Whether it has an active stage.
    pub is_active: bool,
    /// Whether that stage takes `TOUCH` and not `TALK`.
    pub takes_touch: bool,
    pub is_asleep: bool,
    /// Its picture, which lasts until the game next gives out text.
    pub sprite: *const c_char,
}

/// In the order of `SpInput`.
fn inputs(id: u32, value: i32) -> [Input; SpInput::Assume as usize + 1] {
    let (body, item) = (BodyId(id), VariableId(id));
    [
        Input::Continue,
        Input::Talk(body),
        Input::Touch(body),
        Input::Walk(SceneId(id)),
        Input::Start(MarkId(id)),
        Input::Set(item, value),
        Input::Store(item, value),
        Input::Equip(item),
        Input::Unequip(item),
        Input::Wait(Millis(value.max(0) as u64)),
        Input::Choose(id),
        Input::Cancel,
        Input::Battle(BattleOutcome::Win),
        Input::Battle(BattleOutcome::Lose),
        Input::Battle(BattleOutcome::Flee),
        Input::Qte(QteOutcome::Success),
        Input::Qte(QteOutcome::Failure),
        Input::Pick(item),
        Input::Buy(item),
        Input::Sell(item),
        Input::Leave,
        Input::Assume(value != 0),
    ]
}

impl SpGame {
    /// A game whose first events are waiting.
    fn begin(story: &SpStory, state: State, lost: Vec<CString>) -> *mut Self {
        let mut game = Self {
            story: story.story.clone(),
            state,
            events: VecDeque::new(),
            shown: None,
            text: CString::default(),
            lost,
        };
        let Self { story, state, events, .. } = &mut game;
        resume(story, state, &mut |event: Event<'_>| events.extend(Owned::of(story, event))).unwrap_or_else(remember);
        Box::into_raw(Box::new(game))
    }

    fn give(&mut self, text: impl Into<Vec<u8>>) -> *const c_char {
        self.text = c_string(text);
        self.text.as_ptr()
    }

    fn known<I: Id>(&self, id: i32) -> Result<I, Failure> {
        Some(I::at(id as usize)).filter(|&id| self.story.get(id).is_some()).ok_or_else(|| "there is no such id".into())
    }
}

/// Starts a new game. Its first events are waiting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_game_new(story: *const SpStory, seed: u64) -> *mut SpGame {
    guard(ptr::null_mut(), || {
        unsafe { borrow(story) }.map(|story| SpGame::begin(story, State::new(&story.story, seed), Vec::new()))
    })
}

/// Picks up what `sp_game_save` gave, in a story that may have been edited since. Null if it cannot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_game_load(story: *const SpStory, save: *const c_char) -> *mut SpGame {
    guard(ptr::null_mut(), || {
        let (story, save) = unsafe { (borrow(story)?, text(save)?) };
        let restored = Save::from_text(save)?.restore(&story.story)?;
        Ok(SpGame::begin(story, restored.state, restored.lost.iter().map(|lost| c_string(lost.to_string())).collect()))
    })
}

/// Each thing that loading could not carry over, counted from 0. Null past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_game_lost(game: *const SpGame, index: usize) -> *const c_char {
    guard(ptr::null(), || Ok(unsafe { borrow(game) }?.lost.get(index).map_or(ptr::null(), |lost| lost.as_ptr())))
}

/// The save, as text that lasts until the game next gives out text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_game_save(game: *mut SpGame) -> *const c_char {
    guard(ptr::null(), || {
        unsafe { borrow_mut(game) }.map(|game| game.give(Save::of(&game.story, &game.state).to_text()))
    })
}

/// Writes the save to a file, replacing it whole or not at all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_game_save_to(game: *const SpGame, path: *const c_char) -> SpStatus {
    guard(SpStatus::Error, || {
        let (game, path) = unsafe { (borrow(game)?, text(path)?) };
        Ok(Save::of(&game.story, &game.state).write(path).map(|()| SpStatus::Ok)?)
    })
}

/// Frees a game. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_game_free(game: *mut SpGame) {
    unsafe { free(game) }
}

/// Takes an `SpInput`, and runs to the next pause. Read what happened with `sp_game_next`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_game_send(game: *mut SpGame, input: u32, id: i32, value: i32) -> SpStatus {
    guard(SpStatus::Error, || {
        let SpGame { story, state, events, .. } = unsafe { borrow_mut(game) }?;
        let outcome = step(story, state, variant(&inputs(id as u32, value), input)?, &mut |event: Event<'_>| {
            events.extend(Owned::of(story, event))
        });
        Ok(match outcome.inspect_err(|error| remember(error)) {
            Ok(()) => SpStatus::Ok,
            Err(StepError::Refused(_)) => SpStatus::Refused,
            Err(StepError::Fault(_)) => SpStatus::Fault,
        })
    })
}

/// The next event, or null if there is none. It lasts until this is called again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_game_next(game: *mut SpGame) -> *const SpEvent {
    guard(ptr::null(), || {
        let game = unsafe { borrow_mut(game) }?;
        game.shown = game.events.pop_front();
        Ok(game.shown.as_ref().map_or(ptr::null(), |shown| &raw const shown.event))
    })
}

/// The player's scene, or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_game_scene(game: *const SpGame) -> i32 {
    guard(-1, || unsafe { borrow(game) }.map(|game| game.state.scene(&game.story).0 as i32))
}

/// A variable's value or an item's count; a flag is 0 or 1. 0 for an unknown id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_game_value(game: *const SpGame, variable: i32) -> i32 {
    guard(0, || unsafe { borrow(game) }.and_then(|game| Ok(game.state.value(&game.story, game.known(variable)?))))
}

/// Whether a heading or a label is seen.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_game_has_seen(game: *const SpGame, mark: i32) -> bool {
    guard(false, || unsafe { borrow(game) }.and_then(|game| Ok(game.state.has_seen(&game.story, game.known(mark)?))))
}

/// What a `Text` variable holds, which lasts until the game next gives out text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_game_text(game: *mut SpGame, variable: i32) -> *const c_char {
    guard(ptr::null(), || {
        unsafe { borrow_mut(game) }
            .and_then(|game| Ok(game.give(game.state.text(&game.story, game.known(variable)?).to_owned())))
    })
}

/// Stores words in a `Text` variable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_game_set_text(game: *mut SpGame, variable: i32, words: *const c_char) -> SpStatus {
    guard(SpStatus::Error, || {
        let (game, words) = unsafe { (borrow_mut(game)?, text(words)?) };
        let variable = Some(game.known::<VariableId>(variable)?)
            .filter(|&id| game.story[id].kind == Kind::Text)
            .ok_or("that variable is not a `Text`")?;
        game.state.set_text(&game.story, variable, words);
        Ok(SpStatus::Ok)
    })
}

/// Fills `out` with how a body stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_game_body(game: *mut SpGame, body: i32, out: *mut SpBody) -> SpStatus {
    guard(SpStatus::Error, || {
        let game = unsafe { borrow_mut(game) }?;
        let (story, state, body) = (&*game.story, &game.state, game.known::<BodyId>(body)?);
        let is_present = story[body].home.is_some() && state.read(story, |reader| reader.is_present(body));
        let stage = state.active_stage(story, body);
        let standing = SpBody {
            scene: if is_present { state.slot(story, story[body].location) } else { -1 },
            is_active: stage != Ok(None),
            takes_touch: matches!(stage, Ok(Some(stage)) if story[stage].trigger == Trigger::Touch),
            is_asleep: state.sleeps_for(body).is_some(),
            sprite: game.give(state.sprite(story, body).to_owned()),
        };
        unsafe { ptr::NonNull::new(out).ok_or("a pointer is null")?.write(standing) };
        Ok(SpStatus::Ok)
    })
}
