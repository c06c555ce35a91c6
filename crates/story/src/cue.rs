//! Presentation: what the host shows and plays. None of it changes the story.

use crate::*;

/// A presentation command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the fields are named as in the language reference")]
pub enum Cue {
    /// An emotion balloon over someone's head.
    Balloon { who: Actor, kind: String },
    /// A named animation played on someone.
    Animation { who: Actor, name: String },
    /// A move route. Routes that are not waited for run in step with each other.
    Move { who: Actor, route: Vec<RouteStep>, wait: bool },
    /// Puts someone on a tile at once.
    Warp { who: Actor, x: i32, y: i32 },
    /// A sound effect. The volume is 0 to 100.
    Sound { file: String, volume: u8 },
    /// Background music; no file stops it.
    Music { file: Option<String>, volume: u8 },
    /// A picture over the map; no file clears it.
    Picture { file: Option<String>, x: i32, y: i32 },
    /// Pans the camera.
    Scroll { direction: Direction, tiles: u32, time: Millis },
    /// Shakes the screen. The power is 1 to 9.
    Shake { time: Millis, power: u8 },
    /// A pause in the presentation.
    Wait(Millis),
    /// A setting of the message box.
    Dialog(DialogSetting),
}

/// Whom a cue acts on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Actor {
    /// The player.
    Player,
    /// The body that began the run.
    Runner,
    /// A body.
    Body(BodyId),
    /// One of the manifest's cast.
    Cast(CastId),
    /// An RPG Maker event, by id.
    Event(u32),
    /// A name for the host to resolve.
    Named(String),
}

/// A setting of the message box.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum DialogSetting {
    /// Where the box sits.
    Position(BoxPosition),
    /// The box's skin, by name.
    Skin(String),
    /// A setting of the host's own, and its value.
    Other(String, String),
}

/// Where the message box sits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum BoxPosition {
    Top,
    Middle,
    Bottom,
}

/// A way to step, face or scroll.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Direction {
    Up,
    Left,
    Down,
    Right,
}

/// One token of a move route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RouteStep {
    /// This many steps in a direction.
    Step(Direction, u32),
    /// This many steps forward.
    Forward(u32),
    /// This many steps back.
    Back(u32),
    /// A jump by x and y.
    Jump(i32, i32),
    /// Go straight to x and y.
    GoTo(i32, i32),
    /// Face a direction.
    Face(Direction),
    /// A quarter turn to the left.
    TurnLeft,
    /// A quarter turn to the right.
    TurnRight,
    /// A half turn.
    TurnAbout,
    /// Fixed facing, on or off.
    FixFacing(bool),
    /// Passing through things, on or off.
    PassThrough(bool),
    /// Stepping on the spot, on or off.
    Stepping(bool),
    /// Being invisible, on or off.
    Invisible(bool),
    /// Speed, 1 to 6.
    Speed(u8),
    /// Frequency, 1 to 5.
    Frequency(u8),
    /// Opacity, 0 to 255.
    Opacity(u8),
    /// Wait this many frames.
    Wait(u32),
    /// Turns a numbered switch on or off. The engine does this itself; a host need not.
    Switch(u32, bool),
    /// A step that only RPG Maker has: its number there, and its parameters as JSON.
    RpgMaker(u32, StringId),
}

impl Cue {
    /// Whom it acts on, if anyone.
    pub fn actor(&self) -> Option<&Actor> {
        match self {
            Self::Balloon { who, .. }
            | Self::Animation { who, .. }
            | Self::Move { who, .. }
            | Self::Warp { who, .. } => Some(who),
            _ => None,
        }
    }
}

impl Actor {
    /// The body that it is, in a run that `runner` began.
    pub fn body(&self, runner: BodyId) -> Option<BodyId> {
        match self {
            Self::Runner => Some(runner),
            Self::Body(body) => Some(*body),
            _ => None,
        }
    }
}

impl Story {
    /// What an actor is called, in a run that `runner` began. `None` for the player.
    pub fn actor_name(&self, actor: &Actor, runner: BodyId) -> Option<String> {
        match actor {
            Actor::Cast(member) => Some(self[*member].name.clone()),
            Actor::Event(id) => Some(alloc::format!("event {id}")),
            Actor::Named(name) => Some(name.clone()),
            _ => actor.body(runner).map(|body| self[body].name.clone()),
        }
    }
}
