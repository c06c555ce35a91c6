//! Events as C structs.

use std::ffi::{CString, c_char};

use storyproof_engine::{Event, Line, Outcome};
use storyproof_story::{qte::Action, *};

use crate::boundary::c_string;

/// What happened, and which fields of `SpEvent` tell of it. The others are 0 or empty.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum SpEventKind {
    /// The player roams.
    Roaming,
    /// `name` speaks `text`; `id` is the body or -1, `picture` the portrait, `a` its face or -1. Send `CONTINUE`.
    Message,
    /// `text`. Send `CONTINUE`.
    Narration,
    /// `items` are the options: `kind` is the position to send with `CHOOSE`. `a` is whether `CANCEL` is allowed.
    Choice,
    /// `name` is the enemy; `a` is whether the player may flee, `b` whether the story goes on after a loss.
    Battle,
    /// `items` are the steps: `kind` is an `SpQteStep`, `text` the key, `a` the count or time, `b` the limit.
    Qte,
    /// `items` are the goods: `kind` is the item, `text` its name, `a` its price. `a` is whether the shop buys.
    Shop,
    /// Send `PICK` or `CANCEL`.
    PickItem,
    /// The game's own command `name`, with the arguments `text`. Send `CONTINUE`.
    HostCommand,
    /// Opaque code `text`, whose value goes in the variable `id` unless that is -1. Send `CONTINUE`.
    HostCode,
    /// The opaque condition `text`. Send `ASSUME`.
    HostCondition,
    /// The ending `id`, called `name`.
    Ending,
    /// The game is lost, or has faulted.
    GameOver,
    /// The player entered the scene `id`, called `name`.
    Scene,
    /// The chapter `id`, called `name`, began.
    Chapter,
    /// The variable `id`, called `name`, went from `a` to `b`.
    Changed,
    /// The body `id`, called `name`, appeared, vanished, moved, or changed stage, picture or sleep.
    Body,
    /// `items` are the steps: `kind` is an `SpRouteStep`. `a` is whether to wait for it. In this and the next
    /// three, `name` is who (empty for the player), and `id` their body or -1.
    Move,
    /// The balloon `text`.
    Balloon,
    /// The animation `text`.
    Animation,
    /// To the tile `a`, `b`.
    Warp,
    /// The file `text` at volume `a`.
    Sound,
    /// The file `text` at volume `a`; empty stops it.
    Music,
    /// The file `picture` at `a`, `b`; empty clears it.
    Picture,
    /// In the direction `id` (up, left, down, right from 0), by `a` tiles in `b` milliseconds.
    Scroll,
    /// With power `a`, for `b` milliseconds.
    Shake,
    /// For `b` milliseconds.
    Wait,
    /// The message box's setting `name` is now `text`.
    Dialog,
}

/// A step of a move route, with its numbers in `a` and `b`. Directions are up, left, down, right from 0.
#[repr(u32)]
pub enum SpRouteStep {
    /// `b` steps in the direction `a`.
    Step,
    Forward,
    Back,
    Jump,
    GoTo,
    Face,
    TurnLeft,
    TurnRight,
    TurnAbout,
    FixFacing,
    PassThrough,
    Stepping,
    Invisible,
    Speed,
    Frequency,
    Opacity,
    Wait,
    Switch,
    /// A step that only RPG Maker has; `a` is its number there.
    RpgMaker,
}

/// A step of a QTE.
#[repr(u32)]
pub enum SpQteStep {
    Down,
    Press,
    Hold,
    Mash,
    Timing,
    /// `a` is left, middle or right, from 0.
    Click,
    Shake,
    /// `a` is the notches; up is positive.
    Wheel,
}

/// One option, good or step of an event.
#[repr(C)]
pub struct SpItem {
    pub kind: u32,
    pub a: i64,
    pub b: i64,
    pub text: *const c_char,
    /// An option's label.
    pub label: *const c_char,
}

/// One event. Its strings are never null.
#[repr(C)]
pub struct SpEvent {
    pub kind: SpEventKind,
    pub id: i32,
    pub a: i64,
    pub b: i64,
    pub name: *const c_char,
    pub text: *const c_char,
    /// A message's label.
    pub label: *const c_char,
    pub picture: *const c_char,
    pub items: *const SpItem,
    pub item_count: usize,
}

/// An event, with all that its pointers point into.
pub struct Owned {
    pub event: SpEvent,
    items: Vec<SpItem>,
    strings: Vec<CString>,
}

impl Owned {
    /// `None` for the events that C does not hear of.
    pub fn of(story: &Story, event: Event<'_>) -> Option<Self> {
        let empty = c"".as_ptr();
        let blank = SpEvent {
            kind: SpEventKind::Roaming,
            id: -1,
            a: 0,
            b: 0,
            name: empty,
            text: empty,
            label: empty,
            picture: empty,
            items: std::ptr::null(),
            item_count: 0,
        };
        let mut owned = Self { event: blank, items: Vec::new(), strings: Vec::new() };
        owned.event.kind = owned.fill(story, event)?;
        (owned.event.items, owned.event.item_count) = (owned.items.as_ptr(), owned.items.len());
        Some(owned)
    }

    fn keep(&mut self, text: impl Into<Vec<u8>>) -> *const c_char {
        self.strings.push(c_string(text));
        self.strings[self.strings.len() - 1].as_ptr()
    }

    fn with_words(&mut self, kind: SpEventKind, name: &str, text: &str) -> SpEventKind {
        (self.event.name, self.event.text) = (self.keep(name), self.keep(text));
        kind
    }

    fn with_numbers(&mut self, kind: SpEventKind, a: impl Into<i64>, b: impl Into<i64>) -> SpEventKind {
        (self.event.a, self.event.b) = (a.into(), b.into());
        kind
    }

    fn about(&mut self, kind: SpEventKind, id: u32, name: &str) -> SpEventKind {
        self.event.id = id as i32;
        self.with_words(kind, name, "")
    }

    fn item(&mut self, (kind, a, b): (u32, i64, i64), text: &str, label: Option<&str>) {
        let (text, label) = (self.keep(text), self.keep(label.unwrap_or_default()));
        self.items.push(SpItem { kind, a, b, text, label });
    }

    fn line(&mut self, kind: SpEventKind, speaker: &str, line: Line<'_>) -> SpEventKind {
        (self.event.id, self.event.a) = (line.body.map_or(-1, |body| body.0 as i32), line.face.map_or(-1, i64::from));
        (self.event.label, self.event.picture) =
            (self.keep(line.label.unwrap_or_default()), self.keep(line.portrait.unwrap_or_default()));
        self.with_words(kind, speaker, &line.words.to_string())
    }

    fn fill(&mut self, story: &Story, event: Event<'_>) -> Option<SpEventKind> {
        use SpEventKind as K;
        Some(match event {
            Event::Roaming => K::Roaming,
            Event::PickItem => K::PickItem,
            Event::Message(speaker, line) => self.line(K::Message, speaker, line),
            Event::Narration(line) => self.line(K::Narration, "", line),
            Event::Choice(offers) => {
                offers
                    .iter()
                    .for_each(|offer| self.item((offer.position, 0, 0), &offer.words.to_string(), offer.label));
                self.with_numbers(K::Choice, offers.can_cancel(), 0)
            }
            Event::Battle(battle) => {
                self.with_numbers(K::Battle, battle.flee.is_some(), battle.lose.is_some());
                self.with_words(K::Battle, &battle.enemy, "")
            }
            Event::Qte(steps) => {
                for step in steps {
                    let (kind, key, amount) = qte_step(&step.action);
                    self.item((kind as u32, amount, step.limit.0 as i64), key, None);
                }
                K::Qte
            }
            Event::Shop(shop) => {
                shop.goods
                    .iter()
                    .for_each(|&(item, price)| self.item((item.0, price.into(), 0), &story[item].name, None));
                self.with_numbers(K::Shop, shop.buys, 0)
            }
            Event::HostCommand(name, arguments) => self.with_words(K::HostCommand, name, arguments),
            Event::HostCondition(code) => self.with_words(K::HostCondition, "", code),
            Event::HostCode(code) => {
                self.event.id = if let HostKind::Assign(variable) = code.kind { variable.0 as i32 } else { -1 };
                self.with_words(K::HostCode, "", &code.spelling())
            }
            Event::Over(Outcome::Ending(ending)) => self.about(K::Ending, ending.0, &story[ending].name),
            Event::Over(_) => K::GameOver,
            Event::Scene(scene) => self.about(K::Scene, scene.0, &story[scene].name),
            Event::Chapter(chapter) => self.about(K::Chapter, chapter.0, &story[chapter].name),
            Event::Body(body) => self.about(K::Body, body.0, &story[body].name),
            Event::Changed { variable, from, to } => {
                self.with_numbers(K::Changed, from, to);
                self.about(K::Changed, variable.0, &story[variable].name)
            }
            Event::Cue { cue, runner } => self.cue(story, cue, runner),
            _ => return None,
        })
    }

    fn cue(&mut self, story: &Story, cue: &Cue, runner: BodyId) -> SpEventKind {
        use SpEventKind as K;
        let who = cue.actor().and_then(|actor| story.actor_name(actor, runner)).unwrap_or_default();
        self.event.id = cue.actor().and_then(|actor| actor.body(runner)).map_or(-1, |body| body.0 as i32);
        let (kind, text) = match cue {
            Cue::Balloon { kind, .. } => (K::Balloon, kind.as_str()),
            Cue::Animation { name, .. } => (K::Animation, name.as_str()),
            Cue::Warp { x, y, .. } => (self.with_numbers(K::Warp, *x, *y), ""),
            Cue::Sound { file, volume } => (self.with_numbers(K::Sound, *volume, 0), file.as_str()),
            Cue::Music { file, volume } => {
                (self.with_numbers(K::Music, *volume, 0), file.as_deref().unwrap_or_default())
            }
            Cue::Shake { time, power } => (self.with_numbers(K::Shake, *power, time.0 as i64), ""),
            Cue::Wait(time) => (self.with_numbers(K::Wait, 0, time.0 as i64), ""),
            Cue::Move { route, wait, .. } => {
                route.iter().for_each(|&step| self.item(route_step(step), "", None));
                (self.with_numbers(K::Move, *wait, 0), "")
            }
            Cue::Picture { file, x, y } => {
                self.event.picture = self.keep(file.as_deref().unwrap_or_default());
                (self.with_numbers(K::Picture, *x, *y), "")
            }
            Cue::Scroll { direction, tiles, time } => {
                self.event.id = *direction as i32;
                (self.with_numbers(K::Scroll, *tiles, time.0 as i64), "")
            }
            Cue::Dialog(DialogSetting::Position(place)) => {
                return self.with_words(K::Dialog, "position", ["top", "middle", "bottom"][*place as usize]);
            }
            Cue::Dialog(DialogSetting::Skin(skin)) => return self.with_words(K::Dialog, "skin", skin),
            Cue::Dialog(DialogSetting::Other(name, value)) => return self.with_words(K::Dialog, name, value),
        };
        self.with_words(kind, &who, text)
    }
}

fn qte_step(action: &Action<String>) -> (SpQteStep, &str, i64) {
    match action {
        Action::Down(key) => (SpQteStep::Down, key, 0),
        Action::Press(key) => (SpQteStep::Press, key, 0),
        Action::Hold(key, time) => (SpQteStep::Hold, key, time.0 as i64),
        Action::Mash(key, count) => (SpQteStep::Mash, key, (*count).into()),
        Action::Timing(key, moment) => (SpQteStep::Timing, key, moment.0 as i64),
        Action::Click(button) => (SpQteStep::Click, "", *button as i64),
        Action::Shake(count) => (SpQteStep::Shake, "", (*count).into()),
        Action::Wheel(qte::WheelDirection::Up, count) => (SpQteStep::Wheel, "", (*count).into()),
        Action::Wheel(qte::WheelDirection::Down, count) => (SpQteStep::Wheel, "", -i64::from(*count)),
    }
}

fn route_step(step: RouteStep) -> (u32, i64, i64) {
    use SpRouteStep as S;
    let (kind, a, b) = match step {
        RouteStep::Step(direction, count) => (S::Step, direction as i64, count.into()),
        RouteStep::Forward(count) => (S::Forward, count.into(), 0),
        RouteStep::Back(count) => (S::Back, count.into(), 0),
        RouteStep::Jump(x, y) => (S::Jump, x.into(), y.into()),
        RouteStep::GoTo(x, y) => (S::GoTo, x.into(), y.into()),
        RouteStep::Face(direction) => (S::Face, direction as i64, 0),
        RouteStep::TurnLeft => (S::TurnLeft, 0, 0),
        RouteStep::TurnRight => (S::TurnRight, 0, 0),
        RouteStep::TurnAbout => (S::TurnAbout, 0, 0),
        RouteStep::FixFacing(on) => (S::FixFacing, on.into(), 0),
        RouteStep::PassThrough(on) => (S::PassThrough, on.into(), 0),
        RouteStep::Stepping(on) => (S::Stepping, on.into(), 0),
        RouteStep::Invisible(on) => (S::Invisible, on.into(), 0),
        RouteStep::Speed(speed) => (S::Speed, speed.into(), 0),
        RouteStep::Frequency(frequency) => (S::Frequency, frequency.into(), 0),
        RouteStep::Opacity(opacity) => (S::Opacity, opacity.into(), 0),
        RouteStep::Wait(frames) => (S::Wait, frames.into(), 0),
        RouteStep::Switch(id, on) => (S::Switch, id.into(), on.into()),
        RouteStep::RpgMaker(code, _) => (S::RpgMaker, code.into(), 0),
    };
    (kind as u32, a, b)
}
