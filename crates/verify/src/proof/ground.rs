//! What every part of a proof knows of the story.

use storyproof_engine::Input;
use storyproof_graph::{Access, Written};
use storyproof_story::*;

use super::{rooms::Rooms, walker::Step};
use crate::space::{Space, threshold};

/// A slot that more lines than this write belongs to no one quest.
const MOST_OWN_WRITERS: u32 = 4;

pub struct Ground<'a> {
    pub space: &'a Space<'a>,
    pub story: &'a Story,
    pub access: Access<'a>,
    pub rooms: Rooms,
    writers: Vec<u32>,
    /// For a slot that every line sets to the same number, that number.
    last_values: Vec<Option<i64>>,
    /// For each slot, the least and the greatest number that it is compared with.
    pub thresholds: Vec<Option<(i64, i64)>>,
    /// For each slot, whether some `needs` reads it, and whether it decides which stage some other body is at.
    uses: Vec<[bool; 2]>,
    /// For each slot, how many `when`s read it.
    decided: Vec<u32>,
    /// The slots in each word of a packed state.
    slots_by_word: Vec<Vec<SlotId>>,
}

impl<'a> Ground<'a> {
    pub fn new(space: &'a Space<'a>) -> Self {
        let (story, slots) = (space.story(), space.story().slots.len());
        let access = Access::of(story);
        let (mut writers, mut last_values) = (vec![0; slots], vec![None; slots]);
        let mut note = |slot: SlotId, written, weight| {
            let number = match written {
                Written::Number(number) => Some(number),
                Written::Value(value) if let Expr::Const(number) = story[value] => Some(number),
                _ => None,
            };
            last_values[slot.index()] =
                number.filter(|_| writers[slot.index()] == 0 || last_values[slot.index()] == number);
            writers[slot.index()] += weight;
        };
        access.roaming_writes().for_each(|slot| note(slot, Written::Anything, 1));
        for (pc, instr) in story.rows::<Pc>() {
            access.writes(pc, |slot, written| {
                note(slot, written, if matches!(instr, Instr::Shop(_)) { MOST_OWN_WRITERS } else { 1 })
            });
        }
        let mut thresholds = vec![None; slots];
        for (slot, number) in story.exprs.iter().filter_map(|&expr| threshold(story, expr)) {
            let (least, greatest) = thresholds[slot.index()].unwrap_or((number, number));
            thresholds[slot.index()] = Some((number.min(least), number.max(greatest)));
        }
        let mut uses = vec![[false; 2]; slots];
        for stage in &story.stages {
            let is_own = |slot: SlotId| {
                matches!(story[slot].role, Role::Seen(mark) if story[mark].body == stage.body)
                    || matches!(story[slot].role, Role::SelfSwitch(..))
            };
            stage.needs.into_iter().for_each(|needs| access.reads(needs, &[], |slot| uses[slot.index()][0] = true));
            stage
                .when
                .or(stage.after)
                .into_iter()
                .for_each(|when| access.reads(when, &[], |slot| uses[slot.index()][1] |= !is_own(slot)));
        }
        let mut decided = vec![0; slots];
        story
            .stages
            .iter()
            .filter_map(|stage| stage.when)
            .for_each(|when| access.reads(when, &[], |slot| decided[slot.index()] += 1));
        let mut slots_by_word = vec![Vec::new(); space.start.len()];
        for (id, _) in story
            .rows::<SlotId>()
            .filter(|(_, slot)| slot.min < slot.max && !matches!(slot.role, Role::Scene | Role::Spare))
        {
            slots_by_word[story.field(id).word()].push(id);
        }
        Self {
            space,
            story,
            access,
            rooms: Rooms::of(story),
            writers,
            last_values,
            thresholds,
            uses,
            decided,
            slots_by_word,
        }
    }

    pub fn is_shared(&self, slot: SlotId) -> bool {
        self.writers[slot.index()] > MOST_OWN_WRITERS && matches!(self.story[slot].role, Role::Variable(_))
    }

    /// Whether it counts something, as opposed to naming one of a few states.
    pub fn is_counter(&self, slot: SlotId) -> bool {
        let Slot { role, min, max, .. } = self.story[slot];
        matches!(role, Role::Variable(variable) if self.story[variable].kind != Kind::Flag && (self.is_shared(slot) || max.abs_diff(min) > 8))
    }

    /// Whether it is the kind of counter that says how far the story has come: a small one that many stages wait for.
    pub fn is_progress(&self, slot: SlotId) -> bool {
        let Slot { role, min, max, .. } = self.story[slot];
        let is_a_number = matches!(role, Role::Variable(variable) if self.story[variable].kind == Kind::Int);
        is_a_number && max.abs_diff(min) < 128 && self.decided[slot.index()] > MOST_OWN_WRITERS
    }

    /// Whether it is a counter that is best left out of a proof until something turns on it. A key is none, whatever its `max`.
    pub fn is_bulky(&self, slot: SlotId) -> bool {
        let is_an_item = matches!(self.story[slot].role, Role::Variable(variable) if self.story[variable].is_item());
        let is_a_key = is_an_item
            && !self.is_shared(slot)
            && self.thresholds[slot.index()].is_some_and(|(_, greatest)| greatest <= 1);
        self.is_counter(slot) && !self.is_progress(slot) && !is_a_key
    }

    /// The number that a slot keeps, until its chapter ends, once it has it.
    pub fn last_value(&self, slot: SlotId) -> Option<i64> {
        self.last_values[slot.index()]
    }

    /// That number, if the slot has it in this state.
    pub fn settled_value(&self, words: &[u64], slot: SlotId) -> Option<i64> {
        self.last_value(slot).filter(|&last| last == self.value(words, slot))
    }

    /// Whether these changes serve some `needs`, and move no one's story on.
    pub fn is_gift(&self, changes: &[SlotId]) -> bool {
        changes.iter().any(|slot| self.uses[slot.index()][0]) && !changes.iter().any(|slot| self.uses[slot.index()][1])
    }

    /// The slots in the `needs` that a step is refused by.
    pub fn lacking(&self, words: &[u64], step: Step) -> Vec<SlotId> {
        let (Input::Talk(body) | Input::Touch(body)) = step.input else { return Vec::new() };
        let unmet = self.space.read(words, |reader| {
            self.story[reader.active_stage(body).ok()??].needs.filter(|&needs| reader.holds(needs) == Ok(false))
        });
        let mut slots = Vec::new();
        unmet.into_iter().for_each(|needs| self.access.reads(needs, &[body], |slot| slots.push(slot)));
        slots
    }

    pub fn name(&self, slot: SlotId) -> &str {
        if let Role::Variable(variable) = self.story[slot].role { &self.story[variable].name } else { "" }
    }

    pub fn value(&self, words: &[u64], slot: SlotId) -> i64 {
        self.story.field(slot).read(words)
    }

    pub fn scene(&self, words: &[u64]) -> SceneId {
        SceneId(self.value(words, SlotId::SCENE) as u32)
    }

    pub fn room(&self, words: &[u64]) -> usize {
        self.rooms.room(self.scene(words))
    }

    /// The slots, but for the scene, that differ between two states.
    pub fn changes(&self, before: &[u64], after: &[u64]) -> Vec<SlotId> {
        let words = (0..before.len()).filter(|&word| before[word] != after[word]);
        words
            .flat_map(|word| &self.slots_by_word[word])
            .copied()
            .filter(|&slot| self.value(before, slot) != self.value(after, slot))
            .collect()
    }

    /// Every step that could ever be taken while roaming a room, but for the walks within it.
    pub fn actions(&self, room: usize) -> Vec<Step> {
        let (story, mut steps) = (self.story, Vec::new());
        for &scene in &self.rooms.scenes[room] {
            let triggers = story[scene].bodies.iter().flat_map(|&body| {
                let stages = story[body].stages.iter().chain(&story[body].overrides);
                let has =
                    move |by_touch| stages.clone().any(|&stage| (story[stage].trigger == Trigger::Touch) == by_touch);
                [has(false).then_some(Input::Talk(body)), has(true).then_some(Input::Touch(body))]
            });
            let exits =
                story[scene].exits.iter().filter(|exit| exit.needs.is_some() || self.rooms.room(exit.to) != room);
            steps.extend(
                triggers
                    .flatten()
                    .chain(exits.map(|exit| Input::Walk(exit.to)))
                    .map(|input| Step { stand: Some(scene), input }),
            );
        }
        let mut of_the_host = Vec::new();
        self.space.list_host_actions(|_| false, &mut of_the_host);
        let undoing = of_the_host
            .iter()
            .filter_map(|input| if let Input::Equip(item) = input { Some(Input::Unequip(*item)) } else { None });
        steps.extend(of_the_host.iter().copied().chain(undoing).map(|input| Step { stand: None, input }));
        steps
    }

    /// Visits, roughly, the slots on which it depended that `first`, taken in `before`, entered these marks and came to `scene`.
    pub fn reads(
        &self,
        first: Step,
        before: &[u64],
        marks: impl Iterator<Item = MarkId>,
        scene: SceneId,
        mut visit: impl FnMut(SlotId),
    ) {
        let (story, access) = (self.story, &self.access);
        let (mut bodies, is_triggered) =
            (story[scene].autos.clone(), matches!(first.input, Input::Talk(_) | Input::Touch(_)));
        match (first.input, first.stand) {
            (Input::Talk(body) | Input::Touch(body), _) => bodies.push(body),
            (Input::Walk(to), Some(from)) => {
                let needs = story[from].exits.iter().find(|exit| exit.to == to).and_then(|exit| exit.needs);
                needs.into_iter().for_each(|needs| access.reads(needs, &[], &mut visit));
            }
            (Input::Equip(item) | Input::Unequip(item), _) => {
                [Some(story[item].slot), story[item].equipped()].into_iter().flatten().for_each(&mut visit)
            }
            _ => {}
        }
        for mark in marks.filter(|&mark| story[mark].is_heading()) {
            bodies.extend((!bodies.contains(&story[mark].body)).then_some(story[mark].body));
            for pc in story.script_from(story[mark].entry) {
                access.tests(pc, |condition| access.reads(condition, &bodies, &mut visit));
                match story[pc] {
                    Instr::Set(_, value) if !matches!(story[value], Expr::Binary(Operator::Add, ..)) => {
                        access.reads(value, &bodies, &mut visit)
                    }
                    Instr::Shop(_) => visit(story[VariableId::GOLD].slot),
                    _ => {}
                }
            }
        }
        for (position, &body) in bodies.iter().enumerate() {
            // Of a body that the player triggers, only the active stage has its `needs` tested.
            let active = self
                .space
                .read(before, |reader| reader.active_stage(body))
                .ok()
                .filter(|_| is_triggered && position == story[scene].autos.len());
            for &id in &story[body].stages {
                let needs = story[id].needs.filter(|_| active.is_none_or(|active| active == Some(id)));
                access.stage_reads(&Stage { needs, ..story[id] }, &mut visit);
            }
        }
    }
}
