//! Guided play: a real playthrough that does everything new that it can, looking one action ahead.
//!
//! It proves only that things *can* happen, and each such claim comes with the steps that do it. It
//! takes what is free before what costs, and finishes a room before it opens the next, so one play
//! of a sound campaign sees nearly all of it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::{HashMap, HashSet};
use storyproof_engine::{Input, Pause};
use storyproof_story::*;

use super::{
    Ground,
    walker::{Happening, Step, Walker},
};

/// How many states within one action are looked at.
const LOOKAHEAD: usize = 100;
/// How many actions a play may take beyond a few for each body.
const SPARE_ACTIONS: usize = 30_000;

/// A value that has come back this often is worth no more journeys: the journeys themselves may be what brings it back.
const MOST_RETURNS: u32 = 8;

/// How a play decides. Different tempers see different things.
#[derive(Clone, Copy, Default)]
pub struct Temper {
    /// Takes the last answer that does something new, and not the first.
    pub is_contrary: bool,
    /// Picks nothing up until someone has asked for it, and so hears every refusal.
    pub is_lazy: bool,
    /// Spends all that it can before it pays for anything that it needs.
    pub is_spendthrift: bool,
    /// Looks into every room that it can before it does anything, and so meets everyone while they still wait.
    pub is_curious: bool,
}

pub struct Record {
    pub steps: Vec<Step>,
    /// For each happening, how many of the steps lead to it, and then which others.
    pub found: BTreeMap<Happening, (usize, Vec<Step>)>,
    /// Where it stopped.
    pub words: Vec<u64>,
}

impl Record {
    pub fn steps_to(&self, happening: Happening) -> Option<Vec<Step>> {
        self.found.get(&happening).map(|(taken, more)| [&self.steps[..*taken], more].concat())
    }
}

/// What a play is told by whoever wants it.
pub struct Guide<'h> {
    /// The roaming states that it may go to.
    pub allows: &'h dyn Fn(&[u64]) -> bool,
    /// Whether it has done its job, in this state and having just met these.
    pub is_done: &'h dyn Fn(&[u64], &[Happening]) -> bool,
}

impl Guide<'_> {
    pub const FREE: Self = Self { allows: &|_| true, is_done: &|_, _| false };
}

/// One way for an action to end in roaming.
struct Leaf {
    steps: Vec<Step>,
    words: Vec<u64>,
    changes: Vec<SlotId>,
    marks: Vec<MarkId>,
}

#[derive(Default)]
struct Room {
    /// Empty until the room is entered.
    actions: Vec<Step>,
    is_entered: bool,
    /// The actions to look at, since something that they read has changed.
    fresh: VecDeque<usize>,
    is_fresh: Vec<bool>,
    /// Those that do something new for free. All that is fresh is looked at before one is taken.
    ready: VecDeque<usize>,
    /// Those that do something new at a cost.
    costly: BTreeSet<usize>,
    /// Those that a lazy play has put off.
    gifts: BTreeSet<usize>,
    /// Those of them that give something that has been asked for.
    wanted: BTreeSet<usize>,
    /// Those that move the player or flip something, and so may be on the way to another room.
    movers: BTreeSet<usize>,
    /// Those that take gold.
    sinks: BTreeSet<usize>,
}

struct Play<'g, 'h> {
    ground: &'g Ground<'g>,
    walker: Walker<'g>,
    guide: &'h Guide<'h>,
    temper: Temper,
    record: Record,
    rooms: Vec<Room>,
    /// For each slot, the rooms and actions that read it when they were last looked at.
    watchers: Vec<Vec<(usize, usize)>>,
    /// For each slot, the gifts that change it.
    givers: Vec<Vec<(usize, usize)>>,
    /// The slots that a refusal has turned on, since they last changed.
    asked_for: HashSet<SlotId>,
    /// How often each slot has taken each value.
    values_held: HashMap<(SlotId, i64), u32>,
    marks_passed: HashSet<MarkId>,
    /// Whether it has seen a way into a new room since it last found none to take.
    has_seen_a_way: bool,
    /// Whether a counter has risen since it last went shopping.
    has_gained: bool,
    actions_left: usize,
    is_done: bool,
}

pub fn play<'g>(ground: &'g Ground<'g>, from: &[u64], temper: Temper, guide: &Guide<'_>) -> Record {
    let mut play = Play::new(ground, from, temper, guide);
    if play.walker.pause(from) != Pause::Roaming {
        let leaves = play.look(from, None, true);
        let Some(leaf) = play.choose(leaves, |_, _| true) else { return play.record };
        play.commit(leaf);
    }
    play.go_on()
}

/// Takes the given steps, looking round after each deed, and then plays on. Given a playthrough that
/// goes straight for an ending, it sees what only a player in a hurry does.
pub fn tour<'g>(ground: &'g Ground<'g>, steps: &[Step], temper: Temper) -> Record {
    let mut play = Play::new(ground, &ground.space.start, temper, &Guide::FREE);
    for deed in play.walker.deeds(&ground.space.start, steps) {
        while play.look_round() {}
        let from = play.record.words.clone();
        let Some(words) = play.walker.replay(&from, deed.steps.iter().copied()) else { break };
        if play.walker.pause(&words) == Pause::Roaming {
            let marks = play.walker.marks().collect();
            play.commit(Leaf { changes: ground.changes(&from, &words), steps: deed.steps, words, marks });
        }
    }
    play.go_on()
}

impl<'g, 'h> Play<'g, 'h> {
    fn new(ground: &'g Ground<'g>, from: &[u64], temper: Temper, guide: &'h Guide<'h>) -> Self {
        let mut play = Self {
            ground,
            walker: Walker::new(ground),
            guide,
            temper,
            record: Record { steps: Vec::new(), found: BTreeMap::new(), words: from.to_vec() },
            rooms: std::iter::repeat_with(Room::default).take(ground.rooms.len()).collect(),
            watchers: vec![Vec::new(); ground.story.slots.len()],
            givers: vec![Vec::new(); ground.story.slots.len()],
            asked_for: HashSet::default(),
            values_held: HashMap::default(),
            marks_passed: HashSet::default(),
            has_seen_a_way: false,
            has_gained: true,
            actions_left: SPARE_ACTIONS + 8 * ground.story.bodies.len(),
            is_done: false,
        };
        if play.walker.pause(from) == Pause::Roaming {
            play.is_done = (guide.is_done)(from, &[]);
            play.enter_room();
        }
        play
    }

    fn go_on(mut self) -> Record {
        let has_work = |room: &Room| !room.fresh.is_empty() || !room.ready.is_empty();
        while self.goes_on()
            && (self.look_round()
                || (self.temper.is_curious && self.look_abroad())
                || self.take_free()
                || self.travel(has_work)
                || (self.temper.is_spendthrift && self.go_shopping())
                || self.take_costly()
                || self.take_gift(|room| &mut room.wanted, |room| !room.wanted.is_empty())
                || self.explore()
                || self.take_gift(|room| &mut room.gifts, |room| !room.gifts.is_empty()))
        {}
        self.record
    }

    fn goes_on(&self) -> bool {
        !self.is_done
            && self.actions_left > 0
            && (!self.actions_left.is_multiple_of(256) || self.ground.space.limits.check_time().is_ok())
    }

    fn here(&self) -> usize {
        self.ground.room(&self.record.words)
    }

    /// The ways for an action, or with none for the pause at `from`, to end in roaming. If `from` is
    /// where the play stands, what happens on them is recorded.
    fn look(&mut self, from: &[u64], first: Option<Step>, is_real: bool) -> Vec<Leaf> {
        let (mut leaves, mut inputs, mut visited) = (Vec::new(), Vec::new(), HashSet::default());
        let mut queue: VecDeque<(Vec<Step>, Vec<u64>, Vec<MarkId>)> = [(Vec::new(), from.to_vec(), Vec::new())].into();
        while let Some((steps, words, marks)) = queue.pop_front() {
            // One deal a visit is enough, since a shop can be visited again.
            match (steps.last().map(|step| step.input), first) {
                (None, Some(first)) => inputs.push(first.input),
                (Some(Input::Buy(_) | Input::Sell(_)), _) => inputs.push(Input::Leave),
                _ => self.ground.space.list_answers(self.walker.pause(&words), &mut inputs),
            }
            for input in inputs.drain(..) {
                let (step, mut words) =
                    (first.filter(|_| steps.is_empty()).unwrap_or(Step { stand: None, input }), words.clone());
                self.walker.happenings.clear();
                if !self.walker.take(&mut words, step) {
                    continue;
                }
                let (steps, marks): (Vec<_>, Vec<_>) =
                    ([&steps[..], &[step]].concat(), marks.iter().copied().chain(self.walker.marks()).collect());
                if is_real {
                    self.is_done |= (self.guide.is_done)(from, &self.walker.happenings);
                    for &happening in &self.walker.happenings {
                        self.record.found.entry(happening).or_insert_with(|| (self.record.steps.len(), steps.clone()));
                    }
                }
                match self.walker.pause(&words) {
                    Pause::Roaming => {
                        leaves.push(Leaf { changes: self.ground.changes(from, &words), steps, words, marks })
                    }
                    Pause::Over(_) => {
                        leaves.push(Leaf { changes: Vec::new(), steps: Vec::new(), words: from.to_vec(), marks })
                    }
                    _ if visited.len() < LOOKAHEAD && visited.insert(words.clone()) => {
                        queue.push_back((steps, words, marks))
                    }
                    _ => {}
                }
            }
        }
        leaves
    }

    fn choose(&self, mut leaves: Vec<Leaf>, is_wanted: impl Fn(&Self, &Leaf) -> bool) -> Option<Leaf> {
        if self.temper.is_contrary {
            leaves.reverse();
        }
        leaves
            .into_iter()
            .find(|leaf| !leaf.steps.is_empty() && is_wanted(self, leaf) && (self.guide.allows)(&leaf.words))
    }

    /// Whether it lowers an item, gold or some other count.
    fn costs(&self, from: &[u64], leaf: &Leaf) -> bool {
        let (ground, story) = (self.ground, self.ground.story);
        let is_count =
            |slot: SlotId| matches!(story[slot].role, Role::Variable(variable) if story[variable].kind != Kind::Flag);
        leaf.changes.iter().any(|&slot| is_count(slot) && ground.value(&leaf.words, slot) < ground.value(from, slot))
    }

    fn is_new(&self, leaf: &Leaf) -> bool {
        let (ground, from) = (self.ground, &self.record.words);
        let is_first_time = leaf.marks.iter().any(|mark| !self.marks_passed.contains(mark));
        leaf.changes.iter().any(|&slot| {
            let (old, new) = (ground.value(from, slot), ground.value(&leaf.words, slot));
            let is_unheld = !self.values_held.contains_key(&(slot, new));
            // A counter is worth moving only towards a number that something compares it with.
            match ground.thresholds[slot.index()] {
                _ if !ground.is_counter(slot) => is_unheld,
                _ if is_first_time && new > old && !self.costs(from, leaf) => true,
                Some((_, greatest)) if new > old => {
                    old <= greatest && (is_unheld || self.asked_for.contains(&slot) || !self.costs(from, leaf))
                }
                Some((least, _)) => least < 0 && old >= least && is_unheld,
                None => false,
            }
        })
    }

    fn commit(&mut self, leaf: Leaf) {
        for &slot in &leaf.changes {
            let held = [&self.record.words, &leaf.words].map(|words| (slot, self.ground.value(words, slot)));
            self.values_held.entry(held[0]).or_default();
            let times = *self.values_held.entry(held[1]).and_modify(|times| *times += 1).or_default();
            self.asked_for.remove(&slot);
            // A counter changes all the time, and is worth a journey only where it passes some threshold.
            let [(_, old), (_, new)] = held;
            self.has_gained |= new > old && self.ground.is_counter(slot);
            let is_far_news = !self.ground.is_counter(slot)
                || self.ground.thresholds[slot.index()]
                    .is_some_and(|(least, greatest)| old.min(new) <= greatest && old.max(new) >= least);
            let here = self.ground.room(&leaf.words);
            self.watchers[slot.index()].retain(|&(room, action)| {
                let wakes =
                    room == here || (is_far_news && times < MOST_RETURNS && !self.rooms[room].sinks.contains(&action));
                if wakes {
                    self.rooms[room].refresh(action);
                }
                !wakes
            });
        }
        self.marks_passed.extend(leaf.marks);
        self.record.steps.extend(leaf.steps);
        self.record.words = leaf.words;
        self.actions_left = self.actions_left.saturating_sub(1);
        self.is_done |= (self.guide.is_done)(&self.record.words, &[]);
        self.enter_room();
    }

    fn enter_room(&mut self) {
        let here = self.here();
        if !self.rooms[here].is_entered {
            let actions = self.ground.actions(here);
            let (fresh, is_fresh) = ((0..actions.len()).collect(), vec![true; actions.len()]);
            self.rooms[here] = Room { actions, is_entered: true, fresh, is_fresh, ..Room::default() };
        }
    }

    fn look_here(&mut self, action: usize) -> Vec<Leaf> {
        self.look(&self.record.words.clone(), Some(self.rooms[self.here()].actions[action]), true)
    }

    /// Looks at one fresh action of this room, and files it. Says whether there was one.
    fn look_round(&mut self) -> bool {
        let (ground, here) = (self.ground, self.here());
        let Some(action) = self.rooms[here].fresh.pop_front() else { return false };
        let (leaves, from) = (self.look_here(action), self.record.words.clone());
        let marks = leaves.iter().flat_map(|leaf| leaf.marks.iter().copied());
        let scene = leaves.first().map_or(ground.scene(&from), |leaf| ground.scene(&leaf.words));
        ground.reads(self.rooms[here].actions[action], &from, marks, scene, |slot| {
            if ground.story[slot].min < ground.story[slot].max
                && self.watchers[slot.index()].last() != Some(&(here, action))
            {
                self.watchers[slot.index()].push((here, action));
            }
        });

        let leaves_room = |leaf: &Leaf| ground.room(&leaf.words) != here;
        let flips = |leaf: &Leaf| {
            leaf.changes.iter().any(|&slot| !ground.is_counter(slot) && ground.last_value(slot).is_none())
        };
        self.has_seen_a_way |= leaves.iter().any(|leaf| !self.rooms[ground.room(&leaf.words)].is_entered);
        let gold = ground.story[VariableId::GOLD].slot;
        let is_costly = leaves.iter().any(|leaf| self.is_new(leaf) && (self.costs(&from, leaf) || leaves_room(leaf)));
        let is_mover = leaves.iter().any(|leaf| leaves_room(leaf) || (flips(leaf) && !self.costs(&from, leaf)));
        let shops = |leaf: &Leaf| leaf.steps.last().is_some_and(|step| step.input == Input::Leave);
        let is_sink = leaves.iter().any(|leaf| {
            shops(leaf) || (ground.value(&leaf.words, gold) < ground.value(&from, gold) && !self.is_new(leaf))
        });
        let free = leaves.iter().find(|leaf| self.is_new(leaf) && !self.costs(&from, leaf) && !leaves_room(leaf));
        let gift = free.filter(|leaf| self.temper.is_lazy && ground.is_gift(&leaf.changes));
        let is_ready = free.is_some() && gift.is_none();
        self.file_wishes(action, gift);
        let room = &mut self.rooms[here];
        room.ready.extend(is_ready.then_some(action));
        room.is_fresh[action] = false;
        room.costly.extend(is_costly.then_some(action));
        room.sinks.extend(is_sink.then_some(action));
        if is_mover || matches!(room.actions[action].input, Input::Walk(_)) {
            room.movers.insert(action)
        } else {
            room.movers.remove(&action)
        };
        true
    }

    /// Notes what an action's stage is refused for want of, and what the action has to give.
    fn file_wishes(&mut self, action: usize, gift: Option<&Leaf>) {
        let (ground, here) = (self.ground, self.here());
        let mut slots = ground.lacking(&self.record.words, self.rooms[here].actions[action]);
        // What is lacking may be for sale.
        if slots.iter().filter(|&&slot| self.asked_for.insert(slot) && ground.is_shared(slot)).count() > 0
            && !self.temper.is_lazy
        {
            self.rooms.iter_mut().for_each(|room| room.costly.extend(&room.sinks));
        }
        for &slot in gift.iter().flat_map(|gift| &gift.changes) {
            self.rooms[here].gifts.insert(action);
            self.givers[slot.index()].push((here, action));
            slots.extend(self.asked_for.contains(&slot).then_some(slot));
        }
        // One giver at a time, since one may be enough.
        for slot in slots {
            let givers = &mut self.givers[slot.index()];
            while givers.pop_if(|(room, giver)| !self.rooms[*room].gifts.contains(giver)).is_some() {}
            givers.last().into_iter().for_each(|&(room, giver)| _ = self.rooms[room].wanted.insert(giver));
        }
    }

    /// Takes one action from a list of those put off, going to its room first. Says whether anything was tried.
    fn take_gift(&mut self, list: fn(&mut Room) -> &mut BTreeSet<usize>, has_one: fn(&Room) -> bool) -> bool {
        let here = self.here();
        let Some(action) = list(&mut self.rooms[here]).pop_first() else { return self.travel(has_one) };
        self.rooms[here].gifts.remove(&action);
        self.rooms[here].ready.push_back(action);
        true
    }

    /// Takes the latest action that was found to be new and free, if it still is. Says whether there was one.
    fn take_free(&mut self) -> bool {
        let here = self.here();
        let Some(action) = self.rooms[here].ready.pop_back() else { return false };
        let is_free =
            |this: &Self, leaf: &Leaf| !this.costs(&this.record.words, leaf) && this.ground.room(&leaf.words) == here;
        let leaves = self.look_here(action);
        if let Some(leaf) = self.choose(leaves, |this, leaf| this.is_new(leaf) && is_free(this, leaf)) {
            self.rooms[here].refresh(action);
            self.commit(leaf);
        }
        true
    }

    /// Takes one action that is new but has a cost, going to its room first. Says whether anything was tried.
    fn take_costly(&mut self) -> bool {
        let here = self.here();
        let costly = &mut self.rooms[here].costly;
        let Some(action) = (if self.temper.is_contrary { costly.pop_last() } else { costly.pop_first() }) else {
            return self.travel(|room| !room.costly.is_empty());
        };
        let leaves = self.look_here(action);
        // What leaves the room may be a one-way door, so it waits until nothing else is left.
        let stays = |this: &Self, leaf: &Leaf| {
            this.ground.room(&leaf.words) == here || this.rooms[this.ground.room(&leaf.words)].is_entered
        };
        if let Some(leaf) = self.choose(leaves, |this, leaf| this.is_new(leaf) && stays(this, leaf)) {
            self.rooms[here].refresh(action);
            self.commit(leaf);
        }
        true
    }

    /// Goes to squander whatever it has gained since it last did. Says whether there was anything.
    fn go_shopping(&mut self) -> bool {
        let has_gained = self.has_gained;
        if has_gained && (!self.rooms[self.here()].sinks.is_empty() || self.travel(|room| !room.sinks.is_empty())) {
            self.squander();
        }
        self.has_gained = false;
        has_gained
    }

    /// Makes every bad bargain in this room, selling to pay for more, until there is nothing left to lose.
    fn squander(&mut self) {
        let (ground, story) = (self.ground, self.ground.story);
        // What a deal does to gold and to what the items would fetch. `None` if it does more than deal.
        let profit = |from: &[u64], leaf: &Leaf| {
            let worth = |&slot: &SlotId| {
                let Role::Variable(variable) = story[slot].role else { return None };
                let each = if variable == VariableId::GOLD { 1 } else { story[variable].price().unwrap_or(0) / 2 };
                Some((ground.value(&leaf.words, slot) - ground.value(from, slot)) * i64::from(each))
            };
            leaf.changes
                .iter()
                .map(worth)
                .sum::<Option<i64>>()
                .filter(|_| ground.room(&leaf.words) == ground.room(from))
        };
        for action in self.rooms[self.here()].sinks.clone() {
            while self.goes_on() {
                let mut leaves = self.look_here(action);
                let sells = |leaf: &Leaf| leaf.steps.iter().any(|step| matches!(step.input, Input::Sell(_)));
                leaves.retain(|leaf| profit(&self.record.words, leaf).is_some_and(|profit| profit < 0 || sells(leaf)));
                let Some(leaf) = leaves.into_iter().min_by_key(|leaf| profit(&self.record.words, leaf)) else { break };
                self.commit(leaf);
            }
        }
    }

    /// Goes to a room where there is something to look at. Says whether there was one.
    fn look_abroad(&mut self) -> bool {
        self.has_seen_a_way = self.has_seen_a_way && self.explore();
        self.has_seen_a_way || self.travel(|room| !room.fresh.is_empty())
    }

    fn explore(&mut self) -> bool {
        self.travel(|room| !room.is_entered)
    }

    /// Goes to the nearest other room that is wanted, flipping levers on the way if need be.
    /// Only a step to a new room, or to a new value of some slot, is followed up, so the search is linear.
    fn travel(&mut self, is_wanted: fn(&Room) -> bool) -> bool {
        let ground = self.ground;
        if !self.rooms.iter().any(is_wanted) {
            return false;
        }
        let is_exploring = is_wanted(&Room::default());
        let mut news = HashSet::from_iter([(SlotId::SCENE, self.here() as i64)]);
        let mut found = vec![(
            0,
            Leaf { steps: Vec::new(), words: self.record.words.clone(), changes: Vec::new(), marks: Vec::new() },
        )];
        let mut next = 0;
        while let Some(from) = found.get(next).map(|(_, leaf)| leaf.words.clone()) {
            let here = ground.room(&from);
            for action in self.rooms[here].movers.clone() {
                for leaf in self.look(&from, Some(self.rooms[here].actions[action]), false) {
                    let there = ground.room(&leaf.words);
                    let is_open = if self.rooms[there].is_entered { !self.costs(&from, &leaf) } else { is_exploring };
                    let facts = leaf
                        .changes
                        .iter()
                        .filter(|&&slot| !ground.is_counter(slot))
                        .map(|&slot| (slot, ground.value(&leaf.words, slot)));
                    let facts: Vec<_> =
                        facts.chain([(SlotId::SCENE, there as i64)]).filter(|fact| !news.contains(fact)).collect();
                    if !is_open || facts.is_empty() || !(self.guide.allows)(&leaf.words) {
                        continue;
                    }
                    news.extend(facts);
                    found.push((next, leaf));
                    if there != self.here() && is_wanted(&self.rooms[there]) {
                        let way: Vec<_> = std::iter::successors(Some(found.len() - 1), |&index| Some(found[index].0))
                            .take_while(|&index| index > 0)
                            .collect();
                        let mut leaves: Vec<_> = found.into_iter().map(|(_, leaf)| Some(leaf)).collect();
                        way.into_iter()
                            .rev()
                            .filter_map(|index| leaves[index].take())
                            .for_each(|leaf| self.retake(leaf));
                        return true;
                    }
                }
            }
            next += 1;
        }
        // What cannot be reached now is let go, until something that it reads changes.
        for room in self.rooms.iter_mut().filter(|room| is_wanted(room)) {
            room.fresh.drain(..).for_each(|action| room.is_fresh[action] = false);
            room.ready.clear();
            room.costly.clear();
            room.wanted.clear();
            room.gifts.clear();
        }
        false
    }

    /// Commits a leaf that was found from a state ahead, recording what happens on it now that it is real.
    fn retake(&mut self, leaf: Leaf) {
        self.look(&self.record.words.clone(), leaf.steps.first().copied(), true);
        self.commit(leaf);
    }
}

impl Room {
    fn refresh(&mut self, action: usize) {
        if !std::mem::replace(&mut self.is_fresh[action], true) {
            self.fresh.push_back(action);
        }
    }
}
