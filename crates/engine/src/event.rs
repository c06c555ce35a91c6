//! What the engine tells the host.

use core::fmt;

use storyproof_story::*;

use crate::{Outcome, Pause, State, Words};

/// Takes events as they happen. Any closure over [`Event`] is one, and `()` drops them.
pub trait Sink {
    /// Hears one event, which borrows from the story and the state.
    fn event(&mut self, event: Event<'_>);

    /// Hears each instruction as it is run, for tools that follow a game line by line.
    #[inline]
    fn ran(&mut self, _: Pc) {}
}

impl<F: FnMut(Event<'_>)> Sink for F {
    #[inline]
    fn event(&mut self, event: Event<'_>) {
        self(event);
    }
}

impl Sink for () {
    #[inline]
    fn event(&mut self, _: Event<'_>) {}
}

/// Something that happened. The last event of a step says what the game now waits for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A run entered a heading, an option, a branch or a labelled message.
    Entered(MarkId),
    /// The player entered a scene.
    Scene(SceneId),
    /// A `[Chapter]` started this chapter.
    Chapter(ChapterId),
    /// A variable or an item's count changed.
    Changed {
        /// Which one.
        variable: VariableId,
        /// Its old value.
        from: i32,
        /// Its new value.
        to: i32,
    },
    /// The `[Take]` here took more than the player held.
    Overdrawn(Pc),
    /// A body appeared, vanished, moved, changed stage or picture, fell asleep or woke.
    Body(BodyId),
    /// An animation, move route, sound or other presentation command. Play them in order.
    Cue {
        /// What to present.
        cue: &'a Cue,
        /// Whom [`Actor::Runner`] means.
        runner: BodyId,
    },
    /// Someone speaks. Answer `Continue`.
    Message(&'a str, Line<'a>),
    /// Text with no speaker. Answer `Continue`.
    Narration(Line<'a>),
    /// One of the manifest's commands, with its arguments as written. Answer `Continue`.
    HostCommand(&'a str, &'a str),
    /// Opaque code for the host to run. Answer `Continue`.
    HostCode(&'a HostCode),
    /// An opaque condition. Answer `Assume`.
    HostCondition(&'a str),
    /// The dice are the host's to roll. Answer `Roll` or `Continue`.
    Chance(&'a Random),
    /// Answer `Choose` or `Cancel`.
    Choice(Offers<'a>),
    /// Answer `Battle`.
    Battle(&'a Battle),
    /// Answer `Qte`.
    Qte(&'a [qte::Step<alloc::string::String>]),
    /// Answer `Buy`, `Sell` or `Leave`. It comes again after each deal.
    Shop(&'a Shop),
    /// Answer `Pick` or `Cancel`.
    PickItem,
    /// The player roams.
    Roaming,
    /// The game has ended.
    Over(Outcome),
}

/// One box of text.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// What it says.
    pub words: Words<'a>,
    /// The body that speaks, if one does.
    pub body: Option<BodyId>,
    /// The line's own portrait, else the body's.
    pub portrait: Option<&'a str>,
    /// Which face in the portrait.
    pub face: Option<u32>,
    /// The line's `{#label}`.
    pub label: Option<&'a str>,
}

/// The options that a choice offers now.
#[derive(Clone, Copy)]
pub struct Offers<'a> {
    story: &'a Story,
    state: &'a State,
    choice: &'a Choice,
}

/// One offered option.
#[derive(Clone, Copy, Debug)]
pub struct Offer<'a> {
    /// What to pass to `Input::Choose`.
    pub position: u32,
    /// What it says.
    pub words: Words<'a>,
    /// Its `{#label}`.
    pub label: Option<&'a str>,
}

impl<'a> Offers<'a> {
    /// The offered options, in source order.
    pub fn iter(self) -> impl Iterator<Item = Offer<'a>> {
        let Self { story, state, choice } = self;
        let offered =
            move |option: &ChoiceOption| state.read(story, |reader| reader.allows(option.offered)) == Ok(true);
        (0..).zip(&choice.options).filter(move |(_, option)| offered(option)).map(move |(position, option)| Offer {
            position,
            words: Words { story, state, text: &option.text },
            label: Some(story[option.mark].name.as_str()).filter(|label| !label.is_empty()),
        })
    }

    /// Whether the cancel key does anything here.
    pub fn can_cancel(self) -> bool {
        self.choice.dismissible || self.iter().any(|offer| Some(offer.position) == self.choice.cancel)
    }
}

impl fmt::Debug for Offers<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl State {
    /// The event that announced the present pause, to show it again. `None` if the game is ready to run.
    #[inline]
    pub fn prompt<'a>(&'a self, story: &'a Story) -> Option<Event<'a>> {
        Some(match self.pause() {
            Pause::Ready => return None,
            Pause::Roaming => Event::Roaming,
            Pause::Message(message) => self.message(story, &story[message]),
            Pause::Host(code) => match &story[code] {
                HostCode { kind: HostKind::Command(command), text, .. } => {
                    Event::HostCommand(&story[*command].name, text)
                }
                code => Event::HostCode(code),
            },
            Pause::Ask(code) => Event::HostCondition(&story[code].text),
            Pause::Chance(random) => Event::Chance(&story[random]),
            Pause::Choice(choice) => Event::Choice(Offers { story, state: self, choice: &story[choice] }),
            Pause::Battle(battle) => Event::Battle(&story[battle]),
            Pause::Qte(qte) => Event::Qte(&story[qte].steps),
            Pause::Shop(shop) => Event::Shop(&story[shop]),
            Pause::Pick(_) => Event::PickItem,
            Pause::Over(outcome) => Event::Over(outcome),
        })
    }

    #[inline]
    fn message<'a>(&'a self, story: &'a Story, message: &'a Message) -> Event<'a> {
        let body = match message.speaker {
            Some(Speaker::Body(body)) => Some(body),
            _ => None,
        };
        let own_portrait = message.portrait.as_ref();
        let line = Line {
            words: Words { story, state: self, text: &message.text },
            body,
            portrait: own_portrait.map(|portrait| portrait.file.as_str()).or_else(|| story[body?].portrait.as_deref()),
            face: own_portrait.and_then(|portrait| portrait.index),
            label: message.label.map(|label| story[label].name.as_str()),
        };
        match &message.speaker {
            Some(speaker) => Event::Message(story.speaker_name(speaker), line),
            None => Event::Narration(line),
        }
    }
}
