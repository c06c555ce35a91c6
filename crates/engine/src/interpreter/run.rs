//! Runs scripts and settles the world, up to the next point that needs the host.

use storyproof_story::*;

use super::{At, Fault, Halt, Interpreter, Machine, Outcome, Pause};

/// Why [`Interpreter::run`] came back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The game waits for input; its control says for which.
    Paused,
    /// There is something to present. Run again to go on.
    Cue(CueId),
    /// The allowance of steps is used up. Run again with a greater one to go on.
    Winded,
}

impl<M: Machine> Interpreter<'_, M> {
    /// Runs a game that is [`Pause::Ready`] until it stops, or its count of steps passes `allowance`.
    #[inline]
    pub fn run(&mut self, allowance: u32) -> Stop {
        while self.control.pause == Pause::Ready {
            if self.control.steps > allowance {
                return Stop::Winded;
            }
            if let Some(cue) = self.advance() {
                return Stop::Cue(cue);
            }
        }
        Stop::Paused
    }

    /// Runs a game that is [`Pause::Ready`] up to its next pause, cue or step, whichever comes first.
    #[inline]
    pub fn advance(&mut self) -> Option<CueId> {
        let progress = match self.control.at {
            At::Script(pc) => self.script(pc),
            At::Settle => self.settle().map(|()| None),
            At::Trigger => self.trigger().map(|()| None),
            At::Gate(to) => self.pass_gate(to).map(|()| None),
        };
        progress.unwrap_or_else(|halt| {
            self.control.pause = match halt {
                Halt::Ask(code) => Pause::Ask(code),
                Halt::DivisionByZero(expr) => Pause::Over(Outcome::Fault(Fault::DivisionByZero(expr))),
            };
            None
        })
    }

    /// Moves on from a finished test, whose answers are then stale.
    #[inline]
    pub(super) fn go(&mut self, at: At) {
        self.control.at = at;
        self.control.answers.clear();
    }

    #[inline]
    fn settle(&mut self) -> Result<(), Halt> {
        if !self.control.queue.is_empty() {
            let body = self.control.queue.remove(0);
            self.control.steps += 1;
            if self.reader().is_present(body) {
                self.control.runner = body;
                self.go(At::Trigger);
            }
            return Ok(());
        }
        let (story, scene) = (self.story, self.reader().scene());
        for &body in &story[scene].autos {
            let mut reader = self.reader();
            if reader.stands_in(body, scene)
                && let Some(stage) = reader.active_stage(body)?
                && story[stage].trigger == Trigger::Auto
                && reader.allows(story[stage].needs)?
            {
                self.control.runner = body;
                self.control.steps += 1;
                self.go(At::Script(story[story[stage].mark].entry));
                return Ok(());
            }
        }
        self.go(At::Settle);
        self.control.pause = Pause::Roaming;
        Ok(())
    }

    #[inline]
    fn trigger(&mut self) -> Result<(), Halt> {
        let (story, body) = (self.story, self.control.runner);
        let mut reader = self.reader();
        let entry = match reader.active_stage(body)?.map(|stage| &story[stage]) {
            None => None,
            Some(stage) if reader.allows(stage.needs)? => Some(story[stage.mark].entry),
            Some(Stage { otherwise: Some(heading), .. }) => Some(story[*heading].entry),
            Some(stage) => {
                let earlier = if stage.when.is_some() { story[body].current } else { story[body].previous };
                story[body].stage(reader.number(earlier)).and_then(|earlier| story[earlier].recap)
            }
        };
        self.go(entry.map_or(At::Settle, At::Script));
        Ok(())
    }

    #[inline]
    fn pass_gate(&mut self, to: SceneId) -> Result<(), Halt> {
        if let Some(exit) = self.exit_to(to)
            && self.reader().allows(exit.needs)?
        {
            self.arrive(to);
        }
        self.go(At::Settle);
        Ok(())
    }

    #[inline]
    pub(super) fn exit_to(&mut self, to: SceneId) -> Option<Exit> {
        self.story[self.reader().scene()].exits.iter().find(|exit| exit.to == to).copied()
    }

    /// Runs instructions until one pauses, presents something, or takes a step.
    #[inline]
    fn script(&mut self, mut pc: Pc) -> Result<Option<CueId>, Halt> {
        let story = self.story;
        let pause = loop {
            // An instruction that asks the host starts over from here, so none changes anything before it has asked.
            self.control.at = At::Script(pc);
            self.machine.ran(pc);
            let mut next = pc.next();
            match story[pc] {
                Instr::Say(message) => break Pause::Message(message),
                Instr::Host(code) => break Pause::Host(code),
                Instr::Battle(battle) => break Pause::Battle(battle),
                Instr::Qte(qte) => break Pause::Qte(qte),
                Instr::Random(random) => break Pause::Chance(random),
                Instr::Shop(shop) => break Pause::Shop(shop),
                Instr::Pick(variable) => break Pause::Pick(variable),
                Instr::Ending(ending) => break Pause::Over(Outcome::Ending(ending)),
                Instr::GameOver => break Pause::Over(Outcome::GameOver),
                Instr::Choose(choice) => {
                    let mut offered = false;
                    for option in &story[choice].options {
                        offered |= self.reader().allows(option.offered)?;
                    }
                    if offered {
                        break Pause::Choice(choice);
                    }
                    self.control.answers.clear();
                    next = story[choice].after;
                }
                Instr::Cue(cue) => {
                    self.control.at = At::Script(next);
                    return Ok(Some(cue));
                }
                Instr::Skip(to) => next = to,
                Instr::Unless(condition, to) => {
                    if !self.reader().holds(condition)? {
                        next = to;
                    }
                    self.control.answers.clear();
                }
                instr @ (Instr::Jump(to) | Instr::Call(to)) => {
                    if matches!(instr, Instr::Call(_)) {
                        self.control.stack.push(next);
                    }
                    self.control.steps += 1;
                    self.control.at = At::Script(to);
                    return Ok(None);
                }
                Instr::Return => match self.control.stack.pop() {
                    Some(back) => next = back,
                    None => {
                        self.control.at = At::Settle;
                        return Ok(None);
                    }
                },
                Instr::Chapter(chapter) => {
                    self.begin_chapter(chapter);
                    return Ok(None);
                }
                Instr::Enter(mark) => self.enter(mark),
                Instr::Set(variable, value) => {
                    let value = self.reader().value(value)?;
                    self.assign(variable, value);
                    self.control.answers.clear();
                }
                Instr::Take(variable, amount) => {
                    let (held, taken) = (self.machine.load(story[variable].slot), self.reader().value(amount)?);
                    self.machine.taking(pc, held, taken);
                    let left = self.machine.apply(Operator::Subtract, held, taken);
                    self.assign(variable, left);
                }
                Instr::SetSelf(letter, on) => self.put(story[self.control.runner].self_switch(letter), on.into()),
                Instr::Stage(stage) => self.make_current(&story[stage]),
                Instr::Trigger(target) => {
                    let body = target.or(self.control.runner);
                    if !self.control.queue.contains(&body) {
                        self.control.queue.push(body);
                    }
                }
                Instr::Scene(scene) => self.arrive(scene),
                Instr::Spawn(target, scene) => self.place(target, Presence::Present, scene),
                Instr::Remove(target) => self.place(target, Presence::Absent, None),
                Instr::Erase => {
                    let (body, scene) = (self.control.runner, self.reader().scene());
                    if self.reader().stands_in(body, scene) {
                        self.put(story[body].presence, Presence::Erased as i64);
                    }
                }
                Instr::Sleep(time) => self.machine.slept(self.control.runner, Millis(time.into())),
                Instr::Sprite(target, image) => self.put(story[target.or(self.control.runner)].sprite, image.0.into()),
            }
            if M::STOPS_AFTER_TESTS && matches!(story[pc], Instr::Unless(..) | Instr::Set(..) | Instr::Take(..)) {
                self.control.at = At::Script(next);
                return Ok(None);
            }
            pc = next;
        };
        self.control.pause = pause;
        Ok(None)
    }

    #[inline]
    pub(super) fn put(&mut self, slot: SlotId, number: i64) {
        let value = self.machine.constant(number);
        self.machine.store(slot, value);
    }

    /// Stores a variable's value; an item whose count falls to 0 is unequipped.
    #[inline]
    pub fn assign(&mut self, variable: VariableId, value: M::Value) {
        let (variable, machine) = (&self.story[variable], &mut self.machine);
        machine.store(variable.slot, value);
        if let Some(equipped) = variable.equipped() {
            let (count, was_equipped) = (machine.load(variable.slot), machine.load(equipped));
            let still_equipped = machine.apply(Operator::Multiply, count, was_equipped);
            machine.store(equipped, still_equipped);
        }
    }

    #[inline]
    fn enter(&mut self, mark: MarkId) {
        self.machine.entered(mark);
        let story = self.story;
        let Some(seen) = story[mark].seen else { return };
        if !story[mark].listeners.is_empty() && self.reader().number(seen) == 0 {
            for &stage in &story[mark].listeners {
                let stage = &story[stage];
                let mut reader = self.reader();
                let waiting = reader.is(story[stage.body].current, Operator::Less, stage.number.into())
                    && reader.is_running(story.chapter_of(stage.body))
                    && reader.allows(stage.after) == Ok(false);
                if waiting {
                    self.put(seen, 1);
                    if self.reader().allows(stage.after) == Ok(true) {
                        self.make_current(stage);
                    }
                    self.put(seen, 0);
                }
            }
        }
        self.put(seen, 1);
    }

    #[inline]
    fn make_current(&mut self, stage: &Stage) {
        let body = &self.story[stage.body];
        if self.reader().is(body.current, Operator::NotEqual, stage.number.into()) {
            let current = self.machine.load(body.current);
            self.machine.store(body.previous, current);
            self.put(body.current, stage.number.into());
        }
    }

    fn place(&mut self, target: Target, presence: Presence, scene: Option<SceneId>) {
        let body = &self.story[target.or(self.control.runner)];
        if let Some(scene) = scene.or(body.home) {
            self.put(body.location, scene.0.into());
            self.put(body.presence, presence as i64);
        }
    }

    #[inline]
    pub(super) fn arrive(&mut self, scene: SceneId) {
        // A body is erased only in the player's scene, so no other scene has any to bring back.
        let story = self.story;
        for &body in &story[self.reader().scene()].erasable {
            if self.reader().is(story[body].presence, Operator::Equal, Presence::Erased as i64) {
                self.put(story[body].presence, Presence::Present as i64);
            }
        }
        self.put(SlotId::SCENE, scene.0.into());
        self.machine.arrived(scene);
    }

    fn begin_chapter(&mut self, chapter: ChapterId) {
        // Only the running chapter's slots ever leave their start, so the new chapter is fresh already.
        let story = self.story;
        for &slot in &story[story[self.reader().scene()].chapter].slots {
            self.put(slot, story[slot].start.into());
        }
        self.control.stack.clear();
        self.control.queue.clear();
        self.machine.began(chapter);
        self.arrive(story[chapter].first_scene);
        self.go(At::Settle);
    }
}
