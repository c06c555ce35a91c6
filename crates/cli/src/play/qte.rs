//! A real, timed QTE on the terminal's keys and mouse.

use std::time::Instant;

use crossterm::event::{Event as TerminalEvent, KeyCode, KeyEventKind, MouseButton as Button, MouseEventKind};
use storyproof_engine::QteOutcome;
use storyproof_qte::{Action, Chain, ChainId, Event, Failure, Input, Millis, MouseButton, Runner, Settings, Step};

/// Where the terminal reports no releases, a key that comes again sooner than any finger could is auto-repeat.
const QUICKEST_FINGER: u64 = 50;
/// There, too, a key counts as held until its auto-repeat should have begun, and then between repeats.
const REPEAT_DELAY: u64 = 650;
const REPEAT_GAP: u64 = 150;
const BAR: u64 = 30;

pub struct Qte {
    steps: Vec<Step<String>>,
    runner: Runner<String>,
    chain: ChainId,
    began: Instant,
    reports_release: bool,
    /// The key taken to be down: when it last came, and when it is taken to come up.
    held: Option<(String, u64, u64)>,
    mouse: Option<(u16, u16)>,
    ease: Settings,
}

impl Qte {
    pub fn start(steps: &[Step<String>], ease_percent: u32, reports_release: bool) -> Self {
        let ease = Settings { ease_percent, swing: 3, ..Settings::default() };
        let mut runner = Runner::default();
        let chain = Chain::new(steps.iter().cloned().map(|step| step.map_key(|key| key.to_lowercase())));
        let chain = runner.start(Millis(0), chain.with(ease));
        Self {
            steps: steps.into(),
            runner,
            chain,
            began: Instant::now(),
            reports_release,
            held: None,
            mouse: None,
            ease,
        }
    }

    /// The time, having let go of a key whose repeats have stopped.
    fn now(&mut self) -> Millis {
        let now = self.began.elapsed().as_millis() as u64;
        if let Some((key, _, until)) = self.held.take_if(|held| held.2 <= now) {
            self.runner.input(Millis(until), &Input::KeyUp(key));
        }
        Millis(now)
    }

    pub fn take(&mut self, event: &TerminalEvent) {
        let now = self.now();
        let input = match event {
            TerminalEvent::Key(key) if key.code == KeyCode::Esc => return self.runner.cancel(now, self.chain),
            TerminalEvent::Key(key) => match (key.kind, key.code.to_string().to_lowercase()) {
                (KeyEventKind::Release, name) => Input::KeyUp(name),
                (_, name) if self.reports_release => Input::KeyDown(name),
                (_, name) => self.infer_release(name, now),
            },
            TerminalEvent::Mouse(mouse) => match mouse.kind {
                MouseEventKind::Down(Button::Left) => Input::Click(MouseButton::Left),
                MouseEventKind::Down(Button::Middle) => Input::Click(MouseButton::Middle),
                MouseEventKind::Down(Button::Right) => Input::Click(MouseButton::Right),
                MouseEventKind::ScrollUp => Input::Wheel(1),
                MouseEventKind::ScrollDown => Input::Wheel(-1),
                _ => {
                    let (x, y) = self.mouse.replace((mouse.column, mouse.row)).unwrap_or((mouse.column, mouse.row));
                    Input::MouseMove(i32::from(mouse.column) - i32::from(x), i32::from(mouse.row) - i32::from(y))
                }
            },
            _ => return,
        };
        self.runner.input(now, &input);
    }

    fn infer_release(&mut self, key: String, now: Millis) -> Input<String> {
        let is_holding = self
            .runner
            .progress(self.chain)
            .is_some_and(|progress| matches!(self.steps[progress.step].action, Action::Hold(..)));
        let is_repeat = self
            .held
            .as_ref()
            .is_some_and(|(held, last, _)| *held == key && (is_holding || now.0 - last < QUICKEST_FINGER));
        let until = now.0 + if is_repeat { REPEAT_GAP } else { REPEAT_DELAY };
        if let Some((before, ..)) = self.held.replace((key.clone(), now.0, until)).filter(|_| !is_repeat) {
            self.runner.input(now, &Input::KeyUp(before));
        }
        Input::KeyDown(key)
    }

    /// How it ended and why, once it has.
    pub fn outcome(&mut self) -> Option<(QteOutcome, &'static str)> {
        let now = self.now();
        self.runner.update(now);
        std::iter::from_fn(|| self.runner.poll()).find_map(|(_, event)| match event {
            Event::Succeeded { .. } => Some((QteOutcome::Success, "made it")),
            Event::Failed { reason: Failure::Cancelled, .. } => Some((QteOutcome::Failure, "gave up")),
            Event::Failed { reason: Failure::TooEarly, .. } => Some((QteOutcome::Failure, "too early")),
            Event::Failed { .. } => Some((QteOutcome::Failure, "too slow")),
            _ => None,
        })
    }

    pub fn rows(&self) -> Vec<String> {
        let Some(progress) = self.runner.progress(self.chain) else { return Vec::new() };
        let bar = |part: u64, whole: u64| {
            let filled = (part.saturating_mul(BAR) / whole.max(1)).min(BAR) as usize;
            format!("[{}{}]", "#".repeat(filled), "-".repeat(BAR as usize - filled))
        };
        let step = &self.steps[progress.step];
        vec![
            format!("{}/{}  {}", progress.step + 1, self.steps.len(), step.to_string().to_uppercase()),
            format!("done {}", bar(progress.value, progress.goal)),
            format!(
                "time {} {:.1}s",
                bar(progress.time_left.0, self.ease.allow(step.limit).0),
                progress.time_left.0 as f64 / 1000.0
            ),
        ]
    }
}
