//! Numbers each place that a game can stand at, so that a packed state holds one small number for it.
//!
//! The numbers depend on which thread meets a place first. Nothing else depends on the numbers.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use storyproof_engine::{
    BattleOutcome, Input, Pause,
    interpreter::{At, Control},
};
use storyproof_story::{BodyId, MarkId, Pc, StageId, Story};

/// All of a state but its slots.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub control: Control,
    pub touch: Option<Touch>,
    /// Set for the end of a chain that the engine gives up on.
    pub runaway: Option<Runaway>,
}

/// What has happened since the player walked into a body, where that could make a flee loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Touch {
    pub stage: StageId,
    pub slept: bool,
    pub fled_from: Option<Pc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Runaway {
    /// The first heading of the story among those that it runs through.
    pub heading: MarkId,
    /// Whether it would never end; `None` if that could not be told.
    pub is_endless: Option<bool>,
}

impl Touch {
    pub fn new(stage: StageId) -> Self {
        Self { stage, slept: false, fled_from: None }
    }

    /// The same after some of the run: an input taken at some place by some runner, and the bodies put to sleep.
    pub fn after(mut self, story: &Story, taken: Option<(Input, At, BodyId)>, sleepers: &[BodyId]) -> Self {
        let body = story[self.stage].body;
        self.slept |= sleepers.contains(&body);
        if let Some((Input::Battle(BattleOutcome::Flee), At::Script(pc), _)) = taken.filter(|taken| taken.2 == body) {
            self.fled_from = Some(pc);
        }
        self
    }
}

pub const ROAMING: u32 = 0;

#[derive(Default)]
struct Numbering {
    places: Vec<Arc<Place>>,
    numbers: HashMap<Arc<Place>, u32>,
}

/// The numbering that all threads share.
pub struct Places(Mutex<Numbering>);

/// One thread's copy of the numbering, brought up to date when it lacks a place.
pub struct PlaceCache<'a> {
    shared: &'a Places,
    known: Numbering,
}

impl Numbering {
    fn add(&mut self, place: Arc<Place>) -> u32 {
        self.numbers.insert(place.clone(), self.places.len() as u32);
        self.places.push(place);
        self.places.len() as u32 - 1
    }
}

impl Places {
    pub fn new() -> Self {
        let mut numbering = Numbering::default();
        let control = Control { at: At::Settle, pause: Pause::Roaming, ..Control::default() };
        numbering.add(Arc::new(Place { control, ..Place::default() }));
        Self(Mutex::new(numbering))
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, Numbering> {
        self.0.lock().expect("no thread panics while it numbers a place")
    }

    pub fn cache(&self) -> PlaceCache<'_> {
        PlaceCache { shared: self, known: Numbering::default() }
    }

    pub fn all(&self) -> Vec<Arc<Place>> {
        self.lock().places.clone()
    }
}

impl PlaceCache<'_> {
    fn catch_up(&mut self) {
        for place in &self.shared.lock().places[self.known.places.len()..] {
            self.known.add(place.clone());
        }
    }

    pub fn len(&self) -> usize {
        self.known.places.len()
    }

    #[inline]
    pub fn place(&mut self, number: u32) -> &Place {
        if number as usize >= self.len() {
            self.catch_up();
        }
        &self.known.places[number as usize]
    }

    pub fn number(&mut self, place: &Place) -> u32 {
        if let Some(&number) = self.known.numbers.get(place) {
            return number;
        }
        let mut shared = self.shared.lock();
        let number = shared.numbers.get(place).copied().unwrap_or_else(|| shared.add(Arc::new(place.clone())));
        drop(shared);
        self.catch_up();
        number
    }
}
