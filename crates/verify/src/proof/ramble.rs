//! Rambles: many short plays, each from a state in which something was seen for the first time.
//!
//! A guided play never goes back, so one wrong turn can cost it the rest of a tangled game. Rambles take every turn
//! sooner or later. They only ever show that something can happen, by real steps, and their dice are fixed.

use std::{collections::BTreeMap, hash::BuildHasher, rc::Rc};

use foldhash::{HashMap, HashSet, fast::FixedState};
use storyproof_engine::Pause;
use storyproof_story::*;

use super::{
    Ground,
    play::Record,
    walker::{Happening, Step, Walker},
};

/// Rambling ends once it has found nothing new in this many steps for each action that it knows.
const STEPS_PER_ACTION: usize = 60;
/// A counter that is compared with a greater number than this is told apart only by its size.
const EXACT_COUNT: i64 = 128;

pub struct Rambles {
    /// The way to the state that had the most done, with one to each happening that is not a mark.
    pub record: Record,
    pub marks: Vec<MarkId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum News {
    Mark(MarkId),
    Room(usize),
    Value(SlotId, i64),
}

/// The steps from the start, sharing their beginning with others.
#[derive(Default)]
struct Trail {
    before: Option<Rc<Trail>>,
    steps: Vec<Step>,
}

/// A state to start from.
#[derive(Clone)]
struct Camp {
    words: Vec<u64>,
    trail: Rc<Trail>,
    score: i64,
}

#[derive(Default)]
struct Room {
    /// The actions that have never left the room, and those that have.
    stays: Vec<Step>,
    exits: Vec<Step>,
}

struct Rambler<'g> {
    ground: &'g Ground<'g>,
    walker: Walker<'g>,
    rolls: u64,
    rooms: Vec<Option<Room>>,
    actions: usize,
    camps: Vec<Camp>,
    /// The camp for each thing that has been seen.
    seen: HashMap<News, Option<usize>>,
    found: BTreeMap<Happening, Vec<Step>>,
    /// Steps since something was seen for the first time.
    idle: usize,
}

/// One play from a camp.
struct Ramble {
    at: Camp,
    /// The steps since `at.trail`.
    steps: Vec<Step>,
    seen: HashSet<News>,
    /// For each room, how much had been seen when its actions were last tried, and which exit is next.
    visits: HashMap<usize, (usize, usize)>,
    to_try: Vec<Step>,
    /// The steps since it last roamed, the room that it roamed in, and whether they have moved a counter to a new number.
    deed: Vec<Step>,
    room: usize,
    has_counted: bool,
    /// Steps to take again, last first.
    encore: Vec<Step>,
    /// Of eight actions, how many it passes by.
    laziness: usize,
    idle: usize,
}

/// It goes on until it has taken at least `patience` steps with nothing new.
pub fn ramble<'g>(ground: &'g Ground<'g>, seed: u64, patience: usize) -> Rambles {
    let start = Camp { words: ground.space.start.clone(), trail: Rc::default(), score: 0 };
    let mut rambler = Rambler {
        ground,
        walker: Walker::new(ground),
        rolls: seed << 48,
        rooms: std::iter::repeat_with(|| None).take(ground.rooms.len()).collect(),
        actions: 16,
        camps: vec![start],
        seen: HashMap::default(),
        found: BTreeMap::new(),
        idle: 0,
    };
    while rambler.idle < patience.max(STEPS_PER_ACTION * rambler.actions) && ground.space.limits.check_time().is_ok() {
        // The later a camp was made, the likelier it is.
        let span = (rambler.camps.len() >> rambler.roll(6).saturating_sub(2)).max(1);
        let camp = rambler.camps.len() - 1 - rambler.roll(span);
        rambler.set_out(camp);
    }
    let furthest = rambler.camps.iter().max_by_key(|camp| camp.score).unwrap_or(&rambler.camps[0]);
    let found = rambler.found.into_iter().map(|(happening, steps)| (happening, (0, steps))).collect();
    Rambles {
        record: Record { steps: furthest.trail.all(), found, words: furthest.words.clone() },
        marks: rambler
            .seen
            .into_keys()
            .filter_map(|news| if let News::Mark(mark) = news { Some(mark) } else { None })
            .collect(),
    }
}

/// Roughly how much has been done.
fn score(ground: &Ground<'_>, words: &[u64]) -> i64 {
    let worth = |slot| if ground.is_progress(slot) { ground.value(words, slot).abs() } else { 1 };
    ground.changes(&ground.space.start, words).into_iter().map(worth).sum()
}

impl Trail {
    fn all(&self) -> Vec<Step> {
        let parts: Vec<_> = std::iter::successors(Some(self), |trail| trail.before.as_deref()).collect();
        parts.iter().rev().flat_map(|trail| &trail.steps).copied().collect()
    }
}

impl Ramble {
    fn camp(&mut self, ground: &Ground<'_>) -> Camp {
        self.at.score = score(ground, &self.at.words);
        if !self.steps.is_empty() {
            self.at.trail =
                Rc::new(Trail { before: Some(self.at.trail.clone()), steps: std::mem::take(&mut self.steps) });
        }
        self.at.clone()
    }
}

impl Rambler<'_> {
    fn roll(&mut self, faces: usize) -> usize {
        self.rolls += 1;
        (FixedState::with_seed(0).hash_one(self.rolls) >> 16) as usize % faces
    }

    fn set_out(&mut self, camp: usize) {
        let (steps, seen, visits, to_try, deed, has_counted, encore) = Default::default();
        let laziness = [0, 0, 4, 7][self.roll(4)];
        let (at, room) = (self.camps[camp].clone(), self.ground.room(&self.camps[camp].words));
        let mut ramble = Ramble { at, steps, seen, visits, to_try, deed, room, has_counted, encore, laziness, idle: 0 };
        let patience = 32 + (self.actions >> self.roll(5));
        let (mut answers, mut before) = (Vec::new(), Vec::new());
        while ramble.idle < patience {
            (ramble.idle, self.idle) = (ramble.idle + 1, self.idle + 1);
            let pause = self.walker.pause(&ramble.at.words);
            if pause == Pause::Roaming {
                self.end_deed(&mut ramble);
            }
            let step = match pause {
                _ if let Some(step) = ramble.encore.pop() => Some(step),
                Pause::Roaming => self.next_action(&mut ramble),
                pause => {
                    answers.clear();
                    self.ground.space.list_answers(pause, &mut answers);
                    answers.get(self.roll(answers.len().max(1))).map(|&input| Step { stand: None, input })
                }
            };
            let Some(step) = step else { return };
            before.clone_from(&ramble.at.words);
            self.walker.happenings.clear();
            if self.walker.take(&mut ramble.at.words, step) {
                self.note(&mut ramble, &before, step);
            } else {
                ramble.encore.clear();
            }
        }
    }

    /// All that a room offers is tried again when there is news, and then its exits are taken in turn.
    fn next_action(&mut self, ramble: &mut Ramble) -> Option<Step> {
        let (here, is_whim, first_exit) = (self.ground.room(&ramble.at.words), self.roll(8) == 0, self.roll(1 << 16));
        let room = self.rooms[here].take().unwrap_or_else(|| {
            let stays = self.ground.actions(here);
            self.actions += stays.len();
            Room { stays, exits: Vec::new() }
        });
        let (swept, turn) = ramble.visits.entry(here).or_insert((usize::MAX, first_exit));
        if ramble.to_try.is_empty() {
            *turn += 1 + usize::from(is_whim);
            let is_due =
                std::mem::replace(swept, ramble.seen.len()) != ramble.seen.len() || is_whim || room.exits.is_empty();
            ramble.to_try.extend(room.exits.get(*turn % room.exits.len().max(1)));
            for &step in room.stays.iter().filter(|_| is_due) {
                if self.roll(8) >= ramble.laziness || ramble.to_try.is_empty() {
                    ramble.to_try.push(step);
                    let (last, first) = (ramble.to_try.len() - 1, usize::from(!room.exits.is_empty()));
                    ramble.to_try.swap(last, first + self.roll(last + 1 - first));
                }
            }
        }
        self.rooms[here] = Some(room);
        ramble.to_try.pop()
    }

    /// Files what a step has led to. One that ends the game is taken back.
    fn note(&mut self, ramble: &mut Ramble, before: &[u64], step: Step) {
        let (ground, mut news) = (self.ground, Vec::new());
        for &happening in &self.walker.happenings {
            match happening {
                Happening::Mark(mark) => news.push(News::Mark(mark)),
                _ => {
                    _ = self
                        .found
                        .entry(happening)
                        .or_insert_with(|| [ramble.at.trail.all(), ramble.steps.clone(), vec![step]].concat())
                }
            }
        }
        let is_over = matches!(self.walker.pause(&ramble.at.words), Pause::Over(_));
        if is_over {
            ramble.at.words.copy_from_slice(before);
        } else if ramble.at.words != before {
            ramble.steps.push(step);
            ramble.deed.push(step);
            news.extend(
                ground.changes(before, &ramble.at.words).into_iter().map(|slot| self.news_of(slot, &ramble.at.words)),
            );
            news.push(News::Room(ground.room(&ramble.at.words)));
        }
        let mut made = None;
        for news in news.into_iter().filter(|&news| ramble.seen.insert(news)).collect::<Vec<_>>() {
            ramble.idle = 0;
            ramble.has_counted |=
                matches!(news, News::Value(slot, _) if ground.is_counter(slot) && !self.seen.contains_key(&news));
            match self.seen.get(&news) {
                None => {
                    self.idle = 0;
                    if made.is_none() && !is_over {
                        made = Some(self.camps.len());
                        self.camps.push(ramble.camp(ground));
                    }
                    self.seen.insert(news, made);
                }
                Some(&Some(camp))
                    if matches!(news, News::Room(_)) && self.camps[camp].score < score(ground, &ramble.at.words) =>
                {
                    self.camps[camp] = ramble.camp(ground);
                }
                _ => {}
            }
        }
    }

    /// A deed that has led elsewhere is an exit from now on. One that has raised a count is done again.
    fn end_deed(&mut self, ramble: &mut Ramble) {
        let here = self.ground.room(&ramble.at.words);
        let (from, has_counted) = (std::mem::replace(&mut ramble.room, here), std::mem::take(&mut ramble.has_counted));
        ramble.encore.clear();
        if from != here {
            ramble.to_try.clear();
            if let Some(room) = &mut self.rooms[from] {
                room.exits.extend(room.stays.extract_if(.., |step| Some(&*step) == ramble.deed.first()));
            }
        } else if has_counted {
            ramble.encore.extend(ramble.deed.iter().rev());
        }
        ramble.deed.clear();
    }

    fn news_of(&self, slot: SlotId, words: &[u64]) -> News {
        let value = self.ground.value(words, slot);
        let value = match self.ground.thresholds[slot.index()].unwrap_or((0, 0)) {
            _ if !self.ground.is_counter(slot) => value,
            (least, greatest) => value.clamp(least.saturating_sub(1), greatest.saturating_add(1)),
        };
        let size = value.unsigned_abs().checked_ilog2().unwrap_or(0);
        News::Value(slot, if value.abs() > EXACT_COUNT { value >> (size - 2) << (size - 2) } else { value })
    }
}
