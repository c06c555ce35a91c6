//! Runs the engine's interpreter on unknown values, once for each way that its tests can go.
//!
//! Each way gives a range for every slot that it tests and a change for every slot that it writes.
//! The ranges of the ways do not overlap and cover every state, so together they are the rules of
//! the language exactly. Arithmetic other than adding a constant or taking a remainder is done on each value in
//! turn; where there are too many, the way is *vague*: it may happen, but is never counted on.

use std::collections::BTreeMap;

use storyproof_engine::interpreter::{Machine, Values};
use storyproof_story::*;

use super::{
    bits::{Bits, Change},
    diagram::{ALL, Diagrams, Node},
};

/// A slot with more values than this is not computed with one by one.
const MOST_VALUES: i64 = 128;
const MOST_WAYS: usize = 1 << 15;

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Known(i64),
    /// What the slot held at the start, plus this.
    Shifted(SlotId, i64),
    /// Computed from this slot, which has too many values.
    Vague(SlotId),
}

/// One way through some of the story.
pub struct Way<'s> {
    story: &'s Story,
    /// The answers to give at the first forks, and then the answers given.
    forks: Vec<bool>,
    forked: usize,
    ranges: BTreeMap<SlotId, (i64, i64)>,
    /// For a slot and a divisor, what is left when the slot's first value is divided, from 0 up.
    residues: BTreeMap<(SlotId, i64), i64>,
    written: BTreeMap<SlotId, Value>,
    pub scene: SceneId,
    /// Bodies but this one are taken to be absent, so that `auto` stages can be traced one at a time.
    pub only_body: Option<BodyId>,
    pub vague: Option<SlotId>,
    pub marks: Vec<MarkId>,
    pub overdraws: Vec<Pc>,
    pub sleepers: Vec<BodyId>,
}

/// Every way through `run`, starting in `scene`, with what it gives. `None` if there are too many.
pub fn ways<'s, T>(
    story: &'s Story,
    scene: SceneId,
    mut run: impl FnMut(Way<'s>) -> (Way<'s>, T),
) -> Option<Vec<(Way<'s>, T)>> {
    let (mut found, mut forks) = (Vec::new(), Vec::new());
    while found.len() < MOST_WAYS {
        let (ranges, residues, written, marks, overdraws, sleepers) = Default::default();
        let (mut way, result) = run(Way {
            story,
            forks,
            forked: 0,
            ranges,
            residues,
            written,
            scene,
            only_body: None,
            vague: None,
            marks,
            overdraws,
            sleepers,
        });
        forks = std::mem::take(&mut way.forks);
        found.push((way, result));
        while forks.pop_if(|answer| *answer).is_some() {}
        match forks.last_mut() {
            Some(answer) => *answer = true,
            None => return Some(found),
        }
    }
    None
}

impl Way<'_> {
    fn fork(&mut self) -> bool {
        self.forks.resize(self.forks.len().max(self.forked + 1), false);
        self.forked += 1;
        self.forks[self.forked - 1]
    }

    fn range(&self, slot: SlotId) -> (i64, i64) {
        self.ranges.get(&slot).copied().unwrap_or((self.story[slot].min.into(), self.story[slot].max.into()))
    }

    /// Whether the slot started at `bound` or below.
    fn is_at_most(&mut self, slot: SlotId, bound: i128) -> bool {
        let (min, max) = self.range(slot);
        if bound < min.into() || bound >= max.into() {
            return bound >= max.into();
        }
        let is_above = self.fork();
        self.ranges.insert(slot, if is_above { (bound as i64 + 1, max) } else { (min, bound as i64) });
        !is_above
    }

    /// The value as one number, if its slot has few enough.
    fn pin(&mut self, value: Value) -> Value {
        let Value::Shifted(slot, shift) = value else { return value };
        loop {
            match self.range(slot) {
                (min, max) if min == max => return Value::Known(min + shift),
                (min, max) if max - min >= MOST_VALUES => return Value::Vague(slot),
                (min, max) => self.is_at_most(slot, (min + (max - min) / 2).into()),
            };
        }
    }

    fn remainder(&mut self, slot: SlotId, shift: i64, divisor: i64) -> i64 {
        let is_negative = self.compare(slot, shift, Operator::Less, 0);
        let known = self.residues.get(&(slot, divisor)).copied();
        let residue = known.or_else(|| (1..divisor).find(|_| self.fork())).unwrap_or(0);
        self.residues.insert((slot, divisor), residue);
        let left = (residue + shift).rem_euclid(divisor);
        if is_negative && left > 0 { left - divisor } else { left }
    }

    fn compare(&mut self, slot: SlotId, shift: i64, operator: Operator, number: i64) -> bool {
        let bound = i128::from(number) - i128::from(shift);
        match operator {
            Operator::Less => self.is_at_most(slot, bound - 1),
            Operator::LessOrEqual => self.is_at_most(slot, bound),
            Operator::Greater => !self.is_at_most(slot, bound),
            Operator::GreaterOrEqual => !self.is_at_most(slot, bound - 1),
            _ => (self.is_at_most(slot, bound) && !self.is_at_most(slot, bound - 1)) == (operator == Operator::Equal),
        }
    }

    /// The states in which this way is taken; with `effects`, the relation to what it makes of them.
    pub fn relation(&self, diagrams: &mut Diagrams<'_>, bits: &Bits, effects: bool) -> Node {
        let slots = self.ranges.keys().chain(self.written.keys().filter(|_| effects));
        let mut vars: Vec<_> = slots.filter_map(|&slot| Some((bits.of_slot(slot)?, slot))).collect();
        vars.sort_unstable();
        vars.dedup();
        let ranged = vars.into_iter().fold(ALL, |below, (var, slot)| {
            let change = match self.written.get(&slot).filter(|_| effects) {
                None => Change::Add(0),
                Some(Value::Shifted(_, shift)) => Change::Add(*shift),
                Some(Value::Known(number)) => Change::Set(*number),
                Some(Value::Vague(_)) => Change::Any,
            };
            // Bits can hold more than a range has. Those values count as its greatest, so that the ways
            // cover them too and a test that does not matter leaves no trace.
            let (min, max) = self.range(slot);
            let top = i64::from(self.story[slot].min) + (1 << bits.width(var)) - 1;
            let is_open = max == i64::from(self.story[slot].max) && !matches!(change, Change::Add(shift) if shift > 0);
            bits.relation(diagrams, var, (min, if is_open { top } else { max }), change, below)
        });
        self.residues
            .iter()
            .filter_map(|(&(slot, divisor), &residue)| Some((bits.of_slot(slot)?, divisor, residue)))
            .fold(ranged, |relation, (var, divisor, residue)| {
                let guard = bits.with_residue(diagrams, var, divisor, residue);
                diagrams.compose(guard, relation)
            })
    }

    /// The most that it adds to any slot.
    pub fn gain(&self) -> i64 {
        self.written
            .values()
            .map(|value| if let Value::Shifted(_, shift) = value { *shift } else { 0 })
            .fold(0, i64::max)
    }
}

impl Values for Way<'_> {
    type Value = Value;

    fn constant(&mut self, number: i64) -> Value {
        Value::Known(number)
    }

    fn load(&mut self, slot: SlotId) -> Value {
        match (self.story[slot].role, self.range(slot)) {
            (Role::Scene, _) => Value::Known(self.scene.0.into()),
            (Role::Presence(body), _) if self.only_body.is_some_and(|only| only != body) => {
                Value::Known(Presence::Absent as i64)
            }
            _ if let Some(&value) = self.written.get(&slot) => value,
            (_, (min, max)) if min == max && self.story[slot].min == self.story[slot].max => Value::Known(min),
            _ => Value::Shifted(slot, 0),
        }
    }

    fn apply(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        use {Operator::*, Value::*};
        let is_small = |number: i64| number.unsigned_abs() < 1 << 40;
        let size = |this: &Self, slot| this.range(slot).1 - this.range(slot).0;
        match (operator, left, right) {
            (_, Known(left), Known(right)) => Known(operator.apply(left, right)),
            (Multiply, Known(0), _) | (Multiply, _, Known(0)) => Known(0),
            (_, Vague(slot), _) | (_, _, Vague(slot)) => Vague(slot),
            (Multiply, Known(1), value) | (Multiply | Divide, value, Known(1)) => value,
            (Add, Shifted(slot, shift), Known(number)) | (Add, Known(number), Shifted(slot, shift))
                if is_small(number) =>
            {
                Shifted(slot, shift + number)
            }
            (Subtract, Shifted(slot, shift), Known(number)) if is_small(number) => Shifted(slot, shift - number),
            (_, Shifted(slot, shift), Known(number)) if operator.compares() => {
                Known(self.compare(slot, shift, operator, number).into())
            }
            (Remainder, Shifted(slot, shift), Known(divisor @ 1..=MOST_VALUES)) => {
                Known(self.remainder(slot, shift, divisor))
            }
            (Less | GreaterOrEqual, Known(_), _) => {
                self.apply(if operator == Less { Greater } else { LessOrEqual }, right, left)
            }
            (Greater | LessOrEqual, Known(_), _) => {
                self.apply(if operator == Greater { Less } else { GreaterOrEqual }, right, left)
            }
            (Equal | NotEqual, Known(_), _) => self.apply(operator, right, left),
            (_, Shifted(first, _), Shifted(second, _)) if size(self, first) < size(self, second) => {
                let left = self.pin(left);
                self.apply(operator, left, right)
            }
            (_, _, Shifted(..)) => {
                let right = self.pin(right);
                self.apply(operator, left, right)
            }
            _ => {
                let left = self.pin(left);
                self.apply(operator, left, right)
            }
        }
    }

    fn decide(&mut self, value: Value) -> i64 {
        match value {
            Value::Known(number) => number,
            Value::Shifted(slot, shift) => {
                // Only stages and flags are asked for their very number, and they have few.
                while let (min, max) = self.range(slot)
                    && min < max
                {
                    self.is_at_most(slot, (min + (max - min) / 2).into());
                }
                self.range(slot).0 + shift
            }
            Value::Vague(slot) => {
                self.vague = Some(slot);
                self.fork().into()
            }
        }
    }

    fn holds(&mut self, value: Value) -> bool {
        let truth = self.apply(Operator::NotEqual, value, Value::Known(0));
        self.decide(truth) != 0
    }
}

impl Machine for Way<'_> {
    const STOPS_AFTER_TESTS: bool = true;

    fn store(&mut self, slot: SlotId, value: Value) {
        let (min, max) = (i64::from(self.story[slot].min), i64::from(self.story[slot].max));
        if let (SlotId::SCENE, Value::Known(scene)) = (slot, value) {
            self.scene = SceneId(scene as u32);
        }
        if slot == SlotId::SCENE || min == max {
            return;
        }
        let value = match value {
            Value::Shifted(source, shift) if self.compare(source, shift, Operator::Less, min) => Value::Known(min),
            Value::Shifted(source, shift) if self.compare(source, shift, Operator::Greater, max) => Value::Known(max),
            Value::Shifted(source, _) if source != slot => self.pin(value),
            Value::Known(number) => Value::Known(number.clamp(min, max)),
            _ => value,
        };
        if let Value::Vague(source) = value {
            self.vague = Some(source);
        }
        self.written.insert(slot, value);
    }

    fn entered(&mut self, mark: MarkId) {
        self.marks.push(mark);
    }

    fn slept(&mut self, body: BodyId, time: Millis) {
        self.sleepers.retain(|&sleeper| sleeper != body);
        self.sleepers.extend((time.0 > 0).then_some(body));
    }

    fn taking(&mut self, pc: Pc, held: Value, taken: Value) {
        let is_more = self.apply(Operator::Greater, taken, held);
        if self.holds(is_more) {
            self.overdraws.push(pc);
        }
    }
}
