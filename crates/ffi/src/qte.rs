//! Plays the QTE that a game is waiting for.

use std::{ffi::c_char, ptr};

use storyproof_engine::Pause;
use storyproof_qte::{Chain, ChainId, Event, Input, Millis, MouseButton, Runner, Settings, WrongKey};

use crate::{
    boundary::{SpStatus, borrow, borrow_mut, free, guard, text, variant},
    game::SpGame,
};

/// A QTE being played. Times are milliseconds on the caller's own clock.
pub struct SpQte {
    runner: Runner<String>,
    chain: ChainId,
    verdict: SpQteVerdict,
}

/// What the player did.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum SpQteInput {
    /// The `key`, named as the story names it, in any case.
    KeyDown,
    KeyUp,
    /// `x` is left, middle or right, from 0.
    Click,
    /// By `x` and `y` pixels.
    MouseMove,
    /// By `x` notches; up is positive.
    Wheel,
}

#[repr(u32)]
#[derive(Clone, Copy)]
pub enum SpQteVerdict {
    Running,
    Succeeded,
    Failed,
}

/// How a QTE stands. The numbers are 0 once it has ended.
#[repr(C)]
pub struct SpQteProgress {
    pub verdict: SpQteVerdict,
    pub step: usize,
    pub value: u64,
    pub goal: u64,
    pub time_left: u64,
}

/// Starts the QTE that the game is waiting for. Null if it waits for something else. 100 is the usual ease.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_qte_start(
    game: *const SpGame,
    now: u64,
    ease_percent: u32,
    wrong_key_fails: bool,
) -> *mut SpQte {
    guard(ptr::null_mut(), || {
        let game = unsafe { borrow(game) }?;
        let Pause::Qte(qte) = game.state.pause() else { return Err("the game is not waiting for a QTE".into()) };
        let steps = game.story[qte].steps.iter().cloned().map(|step| step.map_key(|key| key.to_lowercase()));
        let wrong_key = if wrong_key_fails { WrongKey::Fail } else { WrongKey::Ignore };
        let mut runner = Runner::default();
        let chain = runner
            .start(Millis(now), Chain::new(steps).with(Settings { ease_percent, wrong_key, ..Settings::default() }));
        Ok(Box::into_raw(Box::new(SpQte { runner, chain, verdict: SpQteVerdict::Running })))
    })
}

/// Takes an `SpQteInput` that happened at the instant `at`. `key` may be null for the mouse.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_qte_input(
    qte: *mut SpQte,
    at: u64,
    input: u32,
    key: *const c_char,
    x: i32,
    y: i32,
) -> SpStatus {
    use SpQteInput as I;
    guard(SpStatus::Error, || {
        let input = match variant(&[I::KeyDown, I::KeyUp, I::Click, I::MouseMove, I::Wheel], input)? {
            I::KeyDown => Input::KeyDown(unsafe { text(key) }?.to_lowercase()),
            I::KeyUp => Input::KeyUp(unsafe { text(key) }?.to_lowercase()),
            I::Click => Input::Click(variant(&[MouseButton::Left, MouseButton::Middle, MouseButton::Right], x as u32)?),
            I::MouseMove => Input::MouseMove(x, y),
            I::Wheel => Input::Wheel(x),
        };
        unsafe { borrow_mut(qte) }?.runner.input(Millis(at), &input);
        Ok(SpStatus::Ok)
    })
}

/// Lets time pass. Once the QTE has ended, send the game `SUCCESS` or `FAILURE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_qte_update(qte: *mut SpQte, now: u64) -> SpQteProgress {
    let ended = |verdict| SpQteProgress { verdict, step: 0, value: 0, goal: 0, time_left: 0 };
    guard(ended(SpQteVerdict::Failed), || {
        let qte = unsafe { borrow_mut(qte) }?;
        qte.runner.update(Millis(now));
        while let Some((_, event)) = qte.runner.poll() {
            match event {
                Event::Succeeded { .. } => qte.verdict = SpQteVerdict::Succeeded,
                Event::Failed { .. } => qte.verdict = SpQteVerdict::Failed,
                _ => {}
            }
        }
        let Some(progress) = qte.runner.progress(qte.chain) else { return Ok(ended(qte.verdict)) };
        Ok(SpQteProgress {
            verdict: qte.verdict,
            step: progress.step,
            value: progress.value,
            goal: progress.goal,
            time_left: progress.time_left.0,
        })
    })
}

/// Frees a QTE. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sp_qte_free(qte: *mut SpQte) {
    unsafe { free(qte) }
}
