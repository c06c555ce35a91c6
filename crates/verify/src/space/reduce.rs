//! A copy of a story that holds only what something reads.
//!
//! A slot is *read* if a condition, rule, divisor, `[Take]` or trade depends on it, or a slot that
//! is read is computed from it. Every other slot is fixed, and instructions that only present
//! something or write such slots are skipped. Control flow never depends on what was dropped, so
//! the copy has the same prompts, steps, faults and marks as the story, for any inputs.

use storyproof_engine::State;
use storyproof_graph::Access;
use storyproof_story::*;

/// The host's values are tried one by one only if there are no more than this.
const MOST_HOST_VALUES: i64 = 4096;

pub struct Reduced {
    pub story: Story,
    pub is_read: Vec<bool>,
    /// For each stage that cannot change the state, the marks that it can enter.
    pub idle: Vec<Option<Vec<MarkId>>>,
    /// The host's variables that are read, with the values worth setting them to.
    pub host_values: Vec<(VariableId, Vec<i32>)>,
    /// A variable of the host's with too many values to try them all.
    pub sampled: Option<VariableId>,
}

impl Reduced {
    pub fn of(story: &Story, start: &State) -> Self {
        let access = Access::of(story);
        let is_read = slots_read(&access);
        let mut can_change = vec![false; story.slots.len()];
        access.roaming_writes().for_each(|slot| can_change[slot.index()] = true);
        story.ids().for_each(|pc| access.writes(pc, |slot, _| can_change[slot.index()] = true));

        let mut copy = story.clone();
        for (id, slot) in story.rows::<SlotId>() {
            if !is_read[id.index()] || !(can_change[id.index()] || start.slot(story, id) != slot.start) {
                copy[id] = Slot { min: slot.start, max: slot.start, ..*slot };
            }
        }
        for pc in story.ids::<Pc>().rev() {
            let is_idle = match story[pc] {
                Instr::Say(_) | Instr::Cue(_) | Instr::Sprite(..) => true,
                Instr::Host(code) => !story[code].is_unvouched(),
                Instr::Set(variable, value) => !is_read[story[variable].slot.index()] && !can_halt(story, value),
                _ => false,
            };
            let skip = if let Instr::Skip(to) = story[pc] { Some(to) } else { is_idle.then(|| pc.next()) };
            if let Some(to) = skip {
                copy[pc] = if matches!(copy[to], Instr::Skip(_) | Instr::Return) { copy[to] } else { Instr::Skip(to) };
            }
        }
        for stage in copy.stages.iter_mut().filter(|stage| !is_read[story[stage.body].previous.index()]) {
            stage.recap = None;
        }
        copy.pack();

        let idle = copy.stages.iter().map(|stage| idle_marks(&copy, &is_read, stage)).collect();
        let mut reduced = Self { story: copy, is_read, idle, host_values: Vec::new(), sampled: None };
        reduced.choose_host_values();
        reduced
    }

    pub fn reads(&self, variable: VariableId) -> bool {
        self.is_read[self.story[variable].slot.index()]
    }

    /// A value that is only ever compared with constants matters only by which of them it is below, at or above.
    fn choose_host_values(&mut self) {
        let story = &self.story;
        let hosts = story.rows::<VariableId>().filter(|(id, variable)| variable.host.is_some() && self.reads(*id));
        let hosts: Vec<_> = hosts.map(|(id, variable)| (id, variable.slot)).collect();
        if hosts.is_empty() {
            return;
        }
        let mut thresholds = vec![Vec::new(); story.slots.len()];
        let mut is_computed_with = vec![false; story.slots.len()];
        let mut computes_with = |expr: ExprId| {
            if let Expr::Slot(slot) = story[expr] {
                is_computed_with[slot.index()] = true;
            }
        };
        for &expr in &story.exprs {
            match threshold(story, expr) {
                Some((slot, number)) => thresholds[slot.index()].push(number),
                None => expr.operands().for_each(&mut computes_with),
            }
        }
        let mut counted = Vec::new();
        for instr in &story.code {
            match *instr {
                Instr::Set(_, value) => computes_with(value),
                Instr::Take(variable, amount) => {
                    computes_with(amount);
                    counted.push(variable);
                }
                Instr::Shop(_) => counted.extend(
                    hosts.iter().map(|host| host.0).filter(|&host| host == VariableId::GOLD || story[host].is_item()),
                ),
                _ => {}
            }
        }
        for (variable, slot) in hosts {
            let (min, max) = (i64::from(story[slot].min), i64::from(story[slot].max));
            let needs_all = is_computed_with[slot.index()] || counted.contains(&variable);
            let mut values: Vec<i64> = if needs_all && max - min < MOST_HOST_VALUES {
                (min..=max).collect()
            } else {
                self.sampled = self.sampled.or(needs_all.then_some(variable));
                // Zero is a threshold of every flag and item: for being held, and for being equipped.
                let around = thresholds[slot.index()]
                    .iter()
                    .chain(&[0])
                    .flat_map(|number| [-1, 0, 1].map(|by| number.saturating_add(by)));
                around.map(|number| number.clamp(min, max)).collect()
            };
            values.sort_unstable();
            values.dedup();
            self.host_values.push((variable, values.into_iter().map(|value| value as i32).collect()));
        }
    }
}

/// The slot and the number, if an expression compares one with the other.
pub fn threshold(story: &Story, expr: Expr) -> Option<(SlotId, i64)> {
    let Expr::Binary(operator, left, right) = expr else { return None };
    match (story[left], story[right]) {
        (Expr::Slot(slot), Expr::Const(number)) | (Expr::Const(number), Expr::Slot(slot)) if operator.compares() => {
            Some((slot, number))
        }
        _ => None,
    }
}

fn can_halt(story: &Story, expr: ExprId) -> bool {
    story.may_fault(expr) || story.may_ask(expr)
}

fn slots_read(access: &Access<'_>) -> Vec<bool> {
    let story = access.story;
    let mut read = vec![SlotId::SCENE];
    // What else is read once a slot is.
    let mut sources = vec![Vec::new(); story.slots.len()];
    let gates = story.scenes.iter().flat_map(|scene| &scene.exits).filter_map(|exit| exit.needs);
    let afters = story.stages.iter().filter_map(|stage| stage.after);
    for condition in story.rules.iter().map(|rule| rule.condition).chain(gates).chain(afters) {
        access.reads(condition, &[], |slot| read.push(slot));
    }
    story.stages.iter().for_each(|stage| access.stage_reads(stage, |slot| read.push(slot)));
    for (_, item) in story.items() {
        item.equipped().into_iter().for_each(|equipped| sources[equipped.index()].push(item.slot));
    }
    let gold = story[VariableId::GOLD].slot;
    for (pc, instr) in story.rows::<Pc>() {
        let runners = access.runners(pc);
        match *instr {
            // Falling back shows text and changes nothing, so it matters only where it can fault or ask.
            Instr::Unless(condition, _) if story.site(pc).recap => {
                let body = story[story.site(pc).mark].body;
                let previous = story[body].previous;
                read.extend(can_halt(story, condition).then_some(previous));
                access.reads(condition, &[body], |slot| sources[previous.index()].push(slot));
            }
            Instr::Set(_, value) if can_halt(story, value) => access.reads(value, runners, |slot| read.push(slot)),
            Instr::Set(variable, value) => {
                access.reads(value, runners, |slot| sources[story[variable].slot.index()].push(slot))
            }
            Instr::Take(variable, amount) => {
                read.push(story[variable].slot);
                access.reads(amount, runners, |slot| read.push(slot));
            }
            Instr::Pick(variable) => {
                sources[story[variable].slot.index()].extend(story.items().map(|(_, item)| item.slot))
            }
            Instr::Shop(shop) => {
                sources[gold.index()].extend(access.wares(shop).map(|ware| story[ware].slot));
                story[shop].goods.iter().for_each(|good| sources[story[good.0].slot.index()].push(gold));
            }
            _ => access.tests(pc, |condition| access.reads(condition, runners, |slot| read.push(slot))),
        }
    }
    let mut is_read = vec![false; story.slots.len()];
    while let Some(slot) = read.pop() {
        is_read[slot.index()] = true;
        read.append(&mut sources[slot.index()]);
    }
    is_read
}

/// If triggering `stage` can do nothing but enter marks, those marks.
fn idle_marks(story: &Story, is_read: &[bool], stage: &Stage) -> Option<Vec<MarkId>> {
    let shows_earlier = stage.needs.is_some() && is_read[story[stage.body].previous.index()];
    // Every trigger is followed by settling, which may ask the host again and get another answer.
    let settling_asks = story.host_code.iter().any(|code| code.kind == HostKind::Condition)
        && story.scenes.iter().any(|scene| !scene.autos.is_empty());
    if shows_earlier || settling_asks || stage.needs.is_some_and(|needs| can_halt(story, needs)) {
        return None;
    }
    let mut marks = Vec::new();
    for heading in [stage.mark].into_iter().chain(stage.otherwise) {
        for pc in story.script_from(story[heading].entry) {
            match story[pc] {
                Instr::Enter(mark) if story[mark].seen.is_none_or(|seen| !is_read[seen.index()]) => marks.push(mark),
                Instr::Unless(condition, _) if !can_halt(story, condition) => {}
                Instr::Skip(_) | Instr::Return | Instr::Sleep(_) => {}
                _ => return None,
            }
        }
    }
    Some(marks)
}
