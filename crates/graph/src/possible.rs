//! What might happen in some play, ignoring order.
//!
//! Each slot gets one range for the whole game, which only grows, and a condition is passed if any
//! numbers in those ranges pass it. So whatever this calls impossible is impossible.

use storyproof_story::*;

use crate::{Access, Interval, Written};

/// A superset of what can happen.
pub struct Possible<'a> {
    access: &'a Access<'a>,
    ranges: Vec<Interval>,
    reached: Vec<bool>,
    may_be_current: Vec<bool>,
    entered: Vec<bool>,
    /// For each body, whether it can stand in a scene that might be entered, or be triggered from one.
    is_met: Vec<bool>,
    /// The tasks to look at again when a slot's range grows.
    watchers: Vec<Vec<Task>>,
    pending: Vec<Task>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Instr(Pc),
    Stage(StageId),
    /// The ways out of a scene.
    Exits(SceneId),
}

impl<'a> Possible<'a> {
    /// What might happen from the start of the game.
    pub fn from_the_start(access: &'a Access<'a>) -> Self {
        Self::from(access, access.story.entries.iter().map(|&entry| access.story[entry].entry), access.story.ids(), &[])
    }

    /// The same for a player who starts in `scene` and has to find a way to the others, given some marks that no play enters.
    pub fn without(access: &'a Access<'a>, scene: SceneId, dead: &[MarkId]) -> Self {
        let story = access.story;
        Self::from(access, story.entries.iter().map(|&entry| story[entry].entry), [scene].into_iter(), dead)
    }

    /// What might happen if every line could be reached.
    pub fn from_anywhere(access: &'a Access<'a>) -> Self {
        Self::from(access, access.story.ids(), access.story.ids(), &[])
    }

    fn from(
        access: &'a Access<'a>,
        starts: impl Iterator<Item = Pc>,
        scenes: impl Iterator<Item = SceneId>,
        dead: &[MarkId],
    ) -> Self {
        let story = access.story;
        let mut this = Self {
            access,
            ranges: story.slots.iter().map(|slot| Interval::point(slot.start.into())).collect(),
            reached: vec![false; story.code.len()],
            may_be_current: story
                .stages
                .iter()
                .map(|stage| story[story[stage.body].current].start == stage.number)
                .collect(),
            entered: vec![false; story.scenes.len()],
            is_met: story.bodies.iter().map(|body| body.home.is_none()).collect(),
            watchers: vec![Vec::new(); story.slots.len()],
            pending: story.ids().map(Task::Stage).collect(),
        };
        // Opaque code could set any variable or self switch.
        let is_opaque = story.host_code.iter().any(|code| code.is_unvouched() && code.kind != HostKind::Condition);
        let settable = story
            .rows::<SlotId>()
            .filter(|(_, slot)| is_opaque && matches!(slot.role, Role::Variable(_) | Role::SelfSwitch(..)));
        for slot in access.roaming_writes().chain(settable.map(|(slot, _)| slot)) {
            this.ranges[slot.index()] = Interval::of(&story[slot]);
        }
        for (id, stage) in story.rows::<StageId>() {
            let mut watch = |slot: SlotId| this.watchers[slot.index()].push(Task::Stage(id));
            watch(story[stage.body].presence);
            for condition in [stage.after, stage.when, stage.needs].into_iter().flatten() {
                access.reads(condition, &[stage.body], &mut watch);
            }
        }
        // What counts as reached already is never run.
        dead.iter().for_each(|&mark| this.reached[story[mark].entry.index()] = true);
        starts.for_each(|pc| this.reach(pc));
        scenes.for_each(|scene| this.enter(scene));
        // Working in rounds lets one look at a task answer for many changes.
        while !this.pending.is_empty() {
            let mut round = std::mem::take(&mut this.pending);
            round.sort_unstable();
            round.dedup();
            for task in round {
                match task {
                    Task::Instr(pc) => this.run(pc),
                    Task::Stage(stage) => this.trigger(stage),
                    Task::Exits(scene) => {
                        for exit in &story[scene].exits {
                            if this.allows(exit.needs, &[]) {
                                this.enter(exit.to);
                            }
                        }
                    }
                }
            }
        }
        dead.iter().for_each(|&mark| this.reached[story[mark].entry.index()] = false);
        this
    }

    /// Whether the instruction might run.
    pub fn reaches(&self, pc: Pc) -> bool {
        self.reached[pc.index()]
    }

    /// The numbers that a slot might hold.
    pub fn range(&self, slot: SlotId) -> Interval {
        self.ranges[slot.index()]
    }

    /// The values that `expr` might have in a run begun by one of `runners`.
    pub fn value(&self, expr: ExprId, runners: &[BodyId]) -> Interval {
        let story = self.access.story;
        let value = |expr| self.value(expr, runners);
        match story[expr] {
            Expr::Const(number) => Interval::point(number),
            Expr::Slot(slot) => self.range(slot),
            Expr::Host(_) => Interval::EITHER,
            Expr::SelfSwitch(letter) => {
                let switches = runners.iter().map(|&body| self.range(story[body].self_switch(letter)));
                switches.reduce(Interval::join).unwrap_or(Interval::EITHER)
            }
            Expr::Not(inner) => {
                let inner = value(inner);
                Interval::truth(inner.may_fail(), inner.may_hold())
            }
            Expr::And(left, right) => {
                let (left, right) = (value(left), value(right));
                Interval::truth(left.may_hold() && right.may_hold(), left.may_fail() || right.may_fail())
            }
            Expr::Or(left, right) => {
                let (left, right) = (value(left), value(right));
                Interval::truth(left.may_hold() || right.may_hold(), left.may_fail() && right.may_fail())
            }
            Expr::Binary(operator, left, right) => value(left).apply(operator, value(right)),
        }
    }

    /// Whether a condition is absent or might hold.
    pub fn allows(&self, condition: Option<ExprId>, runners: &[BodyId]) -> bool {
        condition.is_none_or(|condition| self.value(condition, runners).may_hold())
    }

    fn reach(&mut self, pc: Pc) {
        if std::mem::replace(&mut self.reached[pc.index()], true) {
            return;
        }
        let access = self.access;
        let mut watch =
            |expr| access.reads(expr, access.runners(pc), |slot| self.watchers[slot.index()].push(Task::Instr(pc)));
        access.tests(pc, &mut watch);
        if let Instr::Set(_, value) | Instr::Take(_, value) = access.story[pc] {
            watch(value);
        }
        self.pending.push(Task::Instr(pc));
    }

    fn enter(&mut self, scene: SceneId) {
        let (access, story) = (self.access, self.access.story);
        if std::mem::replace(&mut self.entered[scene.index()], true) {
            return;
        }
        for needs in story[scene].exits.iter().filter_map(|exit| exit.needs) {
            access.reads(needs, &[], |slot| self.watchers[slot.index()].push(Task::Exits(scene)));
        }
        self.pending.push(Task::Exits(scene));
        story[scene].bodies.iter().for_each(|&body| self.meet(body));
    }

    fn meet(&mut self, body: BodyId) {
        if !std::mem::replace(&mut self.is_met[body.index()], true) {
            self.pending.extend(self.access.story[body].stages.iter().map(|&stage| Task::Stage(stage)));
        }
    }

    fn trigger(&mut self, id: StageId) {
        let story = self.access.story;
        let (stage, runner) = (&story[id], &[story[id].body]);
        self.may_be_current[id.index()] |= stage.after.is_some() && self.allows(stage.after, runner);
        let may_be_active =
            self.may_be_current[id.index()] || (stage.when.is_some() && self.allows(stage.when, runner));
        if may_be_active
            && self.is_met[stage.body.index()]
            && self.range(story[stage.body].presence).contains(Interval::point(Presence::Present as i64))
        {
            if self.allows(stage.needs, runner) {
                self.reach(story[stage.mark].entry);
            }
            stage.otherwise.into_iter().for_each(|otherwise| self.reach(story[otherwise].entry));
        }
    }

    fn run(&mut self, pc: Pc) {
        let (access, story) = (self.access, self.access.story);
        let runners = access.runners(pc);
        access.writes(pc, |slot, written| self.write(slot, written, runners));
        match story[pc] {
            Instr::Unless(condition, to) => {
                let truth = self.value(condition, runners);
                let ways = [(pc.next(), truth.may_hold()), (to, truth.may_fail())];
                ways.into_iter().filter(|way| way.1).for_each(|(next, _)| self.reach(next));
            }
            Instr::Choose(choice) => story.successors(pc, |next| {
                let option = match story[next] {
                    Instr::Enter(mark) if next != story[choice].after => story[mark].condition,
                    _ => None,
                };
                if self.allows(option, runners) {
                    self.reach(next);
                }
            }),
            instr => {
                match instr {
                    Instr::Stage(stage) => {
                        self.may_be_current[stage.index()] = true;
                        self.pending.push(Task::Stage(stage));
                    }
                    Instr::Trigger(Target::Body(body)) => self.meet(body),
                    Instr::Trigger(Target::Runner) => runners.iter().for_each(|&body| self.meet(body)),
                    _ => {}
                }
                story.successors(pc, |next| self.reach(next));
            }
        }
    }

    fn write(&mut self, id: SlotId, written: Written, runners: &[BodyId]) {
        if let (SlotId::SCENE, Written::Number(scene)) = (id, written) {
            self.enter(SceneId(scene as u32));
        }
        let (story, old) = (self.access.story, self.range(id));
        let whole = Interval::of(&story[id]);
        let (value, can_repeat) = match written {
            Written::Anything => (whole, false),
            Written::Number(number) => (Interval::point(number), false),
            Written::Value(expr) => (self.value(expr, runners), !matches!(story[expr], Expr::Const(_))),
            Written::Less(amount) => {
                // Nothing wakes this task when its own slot grows, so allow for any number held.
                let amount = self.value(amount, runners);
                (
                    Interval {
                        min: if amount.max > 0 { whole.min } else { old.min },
                        max: if amount.min < 0 { whole.max } else { old.max },
                    },
                    false,
                )
            }
        };
        let mut new = old.join(value.clamped(&story[id]));
        // A change that feeds on itself would creep there one round at a time.
        if can_repeat {
            new.min = if new.min < old.min { whole.min } else { new.min };
            new.max = if new.max > old.max { whole.max } else { new.max };
        }
        if new != old {
            self.ranges[id.index()] = new;
            self.pending.extend(&self.watchers[id.index()]);
        }
    }
}
