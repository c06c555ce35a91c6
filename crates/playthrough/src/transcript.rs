//! What has happened in a game, as lines to show.

use storyproof_engine::{Event, Outcome};
use storyproof_story::*;

/// One line of a transcript.
#[derive(Clone, Debug)]
pub enum Entry {
    /// Who says what.
    Speech(String, String),
    /// A message with no speaker.
    Narration(String),
    /// A scene, a chapter or the end.
    Title(String),
    /// What the player did.
    Deed(String),
    /// Stage directions, and what the program has to say.
    Aside(String),
    /// A rendered diagnostic, which is safe to print as it is.
    Mistake(String),
}

impl Entry {
    /// How an event reads, if it is one to show.
    pub fn of(story: &Story, event: Event<'_>) -> Option<Self> {
        Some(match event {
            Event::Message(speaker, line) => Self::Speech(speaker.into(), line.words.to_string()),
            Event::Narration(line) => Self::Narration(line.words.to_string()),
            Event::Scene(scene) => Self::Title(story[scene].name.clone()),
            Event::Chapter(chapter) => Self::Title(format!("Chapter: {}", story[chapter].name)),
            Event::Changed { variable, from, to } if variable == VariableId::GOLD || story[variable].is_item() => {
                Self::Aside(format!("{:+} {}", i64::from(to) - i64::from(from), story[variable].name))
            }
            Event::Cue { cue, runner } => Self::Aside(direction(story, cue, runner)),
            Event::HostCommand(name, arguments) => Self::Aside(format!("{name} {arguments}").trim_end().into()),
            Event::HostCode(code) => Self::Aside(format!("host code, not run here: {}", code.spelling())),
            Event::Battle(battle) => Self::Aside(format!("battle: {}", battle.enemy)),
            Event::Over(Outcome::Ending(ending)) => Self::Title(format!("Ending: {}", story[ending].name)),
            Event::Over(_) => Self::Title("Game over".into()),
            _ => return None,
        })
    }
}

fn direction(story: &Story, cue: &Cue, runner: BodyId) -> String {
    let who = cue.actor().and_then(|actor| story.actor_name(actor, runner)).unwrap_or_else(|| "the player".into());
    match cue {
        Cue::Balloon { kind: what, .. } | Cue::Animation { name: what, .. } => format!("{who}: {what}"),
        Cue::Move { .. } | Cue::Warp { .. } => format!("{who} moves"),
        Cue::Sound { file, .. } => format!("sound: {file}"),
        Cue::Music { file, .. } => format!("music: {}", file.as_deref().unwrap_or("stops")),
        Cue::Picture { file, .. } => format!("picture: {}", file.as_deref().unwrap_or("clears")),
        Cue::Scroll { .. } => "the view pans".into(),
        Cue::Shake { .. } => "the screen shakes".into(),
        Cue::Wait(time) => format!("{time} pass"),
        Cue::Dialog(_) => "the message box changes".into(),
    }
}
