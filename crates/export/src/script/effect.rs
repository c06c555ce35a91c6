//! The commands that change the story.

use storyproof_event::{Engine, Value, code, json, literal};
use storyproof_name::key;
use storyproof_story::*;

use super::{Exporter, Operand, Test, value::Store};
use crate::{numbers::Kind as Number, targets::arrival};

/// The most that RPG Maker lets the player hold.
const MOST_GOLD: i64 = 99_999_999;
const MOST_ITEMS: i64 = 99;

impl Exporter<'_, '_> {
    pub(super) fn instruction(&mut self, instr: Instr) {
        let (story, runner) = (self.story, self.setting.runner);
        match instr {
            Instr::Cue(cue) => self.cue(cue, true),
            Instr::Host(code) => self.host(&story[code]),
            Instr::Shop(shop) => self.shop(shop),
            Instr::Pick(variable) => self.pick(variable),
            Instr::Set(variable, value) => self.assign(variable, value),
            Instr::Take(variable, amount) => self.gain(variable, amount, true),
            Instr::SetSelf(letter, on) => self.put_slot(story[runner].self_switch(letter), on.into()),
            Instr::Return => self.stop(),
            Instr::Stage(stage) => {
                if self.targets.is_marked(story, story[stage].body) {
                    let message = "an `AUTO:` page runs when its own conditions say, whatever its body's stage is";
                    self.warn(message, "turn on a switch that the page waits for");
                }
                self.make_current(stage);
            }
            Instr::Trigger(target) => self.enqueue(target.or(runner)),
            Instr::Scene(scene) => self.go_to_scene(scene),
            Instr::Spawn(target, scene) => self.place_body(target.or(runner), Presence::Present, scene),
            Instr::Remove(target) => self.place_body(target.or(runner), Presence::Absent, None),
            Instr::Erase if !self.styles[runner.index()].is_managed => self.emit(code::ERASE_EVENT, json!([])),
            Instr::Erase => self
                .where_it_stands(runner, &mut |this, _| this.put_slot(story[runner].presence, Presence::Erased as i64)),
            Instr::Sleep(time) => {
                if self.targets.is_marked(story, runner) {
                    self.require_event(runner);
                }
                let (frames, sleep) = (super::cue::frames(Millis(time.into())), self.sleep(runner));
                self.put(sleep, frames);
            }
            Instr::Sprite(target, image) => {
                let body = target.or(runner);
                self.require_event(body);
                self.put_slot(story[body].sprite, image.0.into());
            }
            Instr::Chapter(chapter) => self.begin_chapter(chapter),
            Instr::Ending(ending) => {
                let switch = self.numbers.named(Number::Switch, &format!("ending {}", story[ending].name));
                self.turn(switch, true);
                self.common_event_called("Ending")
                    .into_iter()
                    .for_each(|id| self.emit(code::COMMON_EVENT, json!([id])));
                self.emit(code::TITLE, json!([]));
                self.emit(code::EXIT, json!([]));
            }
            Instr::GameOver => {
                self.emit(code::GAME_OVER, json!([]));
                if !self.setting.is_verbatim {
                    self.emit(code::EXIT, json!([]));
                }
            }
            _ => unreachable!("only lowering makes the other instructions"),
        }
    }

    pub(super) fn common_event_called(&self, name: &str) -> Option<u32> {
        self.project.common_events.iter().find(|(_, event)| key(&event.name) == key(name)).map(|(id, _)| id)
    }

    fn host(&mut self, code: &HostCode) {
        match code.kind {
            HostKind::Command(command) => self.hook(&self.story[command].name, &code.text),
            HostKind::CommonEvent => {
                match code.text.parse::<u32>().ok().or_else(|| self.common_event_called(&code.text)) {
                    Some(id) => self.emit(code::COMMON_EVENT, json!([id])),
                    None => self.refuse(
                        format!("the project has no common event called `{}`", code.text),
                        "add it, or give its number",
                    ),
                }
            }
            _ => self
                .refuse("these parameters are not a list of literals", "write them like `[0, \"text\", true, null]`"),
        }
    }

    /// Hands a command to a plugin, or to a script in VX Ace, if the project has one for it.
    pub(super) fn hook(&mut self, name: &str, arguments: &str) {
        match self.engine {
            Engine::Ace => {
                let call = format!("story_command({}, {})", self.quoted(name), self.quoted(arguments));
                self.emit(code::SCRIPT, json!([format!("{call} if respond_to?(:story_command, true)")]));
            }
            _ => self.emit(code::PLUGIN, json!([format!("{} {arguments}", name.replace(' ', "_")).trim_end()])),
        }
    }

    /// Text as a literal of the engine's script language.
    pub(super) fn quoted(&self, text: &str) -> String {
        match self.engine {
            Engine::Ace => format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'")),
            _ => literal::print(&text.into()).replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029"),
        }
    }

    /// Stores a number in one of the story's values.
    pub fn set(&mut self, variable: VariableId, number: i64) {
        let (story, slot) = (self.story, self.story[variable].slot);
        let number = number.clamp(story[slot].min.into(), story[slot].max.into());
        match self.store(slot) {
            Store::Numbered(Table::Variable, id) if story[variable].kind == Kind::Text => {
                self.control(id, None, [json!(4), self.quoted(&story[StringId(number as u32)]).into()]);
            }
            Store::Numbered(Table::Variable, id) => self.put(id, number),
            Store::Numbered(Table::Actor, id) => {
                self.emit(code::PARTY_MEMBER, json!([id, u8::from(number == 0), false]))
            }
            Store::Numbered(Table::Switch, id) => self.turn(id, number != 0),
            _ => self.make_it(variable, vec![0, number]),
        }
    }

    /// Gold, items and levels can only be gained or lost, so the difference is worked out.
    fn make_it(&mut self, variable: VariableId, value: Vec<i64>) {
        let (difference, held) = (self.load(value), self.slot_operand(self.story[variable].slot));
        self.control(difference, Some(Operator::Subtract), held);
        self.change_holding(variable, Operand::Variable(difference), false);
    }

    fn assign(&mut self, variable: VariableId, value: ExprId) {
        let (story, slot) = (self.story, self.story[variable].slot);
        let change = match story[value] {
            Expr::Const(number) => return self.set(variable, number),
            Expr::Binary(operator, left, right) if story[left] == Expr::Slot(slot) && !operator.compares() => {
                Some((operator, right))
            }
            _ => None,
        };
        match (self.store(slot), change) {
            (Store::Numbered(Table::Switch | Table::Actor, _), _) => {
                let test = self.holds(value);
                return self.either(test, |this| this.set(variable, 1), |this| this.set(variable, 0));
            }
            (Store::Numbered(Table::Variable, id), Some((operator, right))) => self.apply(id, operator, right),
            (Store::Numbered(Table::Variable, id), None) => {
                let operand = self.operand(value);
                self.control(id, None, operand);
            }
            (_, Some((operator @ (Operator::Add | Operator::Subtract), amount))) => {
                return self.gain(variable, amount, operator == Operator::Subtract);
            }
            _ => {
                let operand = self.operand(value);
                self.make_it(variable, operand);
            }
        }
        let sides = match change.map(|(operator, right)| (operator, story[right])) {
            Some((operator @ (Operator::Add | Operator::Subtract), Expr::Const(amount))) => {
                let rises = (amount > 0) == (operator == Operator::Add);
                [!rises, rises]
            }
            _ => [true; 2],
        };
        self.clamp(variable, sides);
    }

    pub(super) fn fetch(&mut self, variable: VariableId, operator: Option<Operator>, operand: &[Value]) {
        operand.get(1).and_then(Value::as_str).into_iter().for_each(|script| self.check_language(script));
        match self.store(self.story[variable].slot) {
            Store::Numbered(Table::Variable, id) => self.control(id, operator, operand.iter().cloned()),
            _ => {
                let held = self.slot_operand(self.story[variable].slot);
                let value = self.load(held);
                self.control(value, operator, operand.iter().cloned());
                self.make_it(variable, vec![1, value.into()]);
            }
        }
        self.clamp(variable, [true; 2]);
    }

    fn gain(&mut self, variable: VariableId, amount: ExprId, loses: bool) {
        let amount = self.number(amount);
        self.change_holding(variable, amount, loses);
        let is_sure = matches!(amount, Operand::Known(0..));
        self.clamp(variable, [loses || !is_sure, !loses || !is_sure]);
    }

    pub(super) fn change_holding(&mut self, variable: VariableId, amount: Operand, loses: bool) {
        // A gain that is worked out may be negative.
        let takes_worn = loses || !(self.setting.is_verbatim || matches!(amount, Operand::Known(0..)));
        let ([kind, amount], way) = (amount.parameters(), u8::from(loses));
        match self.store(self.story[variable].slot) {
            Store::Numbered(Table::Item, id) => self.emit(code::ITEMS, json!([id, way, kind, amount])),
            Store::Numbered(Table::Weapon, id) => self.emit(code::WEAPONS, json!([id, way, kind, amount, takes_worn])),
            Store::Numbered(Table::Armor, id) => self.emit(code::ARMORS, json!([id, way, kind, amount, takes_worn])),
            Store::Numbered(_, actor) => self.emit(code::LEVEL, json!([0, actor, way, kind, amount, false])),
            _ => self.emit(code::GOLD, json!([way, kind, amount])),
        }
    }

    /// Brings a value back into its range, on the sides (below, above) where it may have left it and RPG Maker allows that.
    pub(super) fn clamp(&mut self, variable: VariableId, sides: [bool; 2]) {
        let (story, slot) = (self.story, self.story[variable].slot);
        let limits = match self.store(slot) {
            // A variable has no limits. One that is the project's own is left without.
            Store::Numbered(Table::Variable, _) if story[variable].kind == Kind::Int => {
                let is_its_own = self.setting.is_verbatim || story.any_heading_starts;
                if is_its_own { [i32::MIN, i32::MAX].map(i64::from) } else { [i64::MIN, i64::MAX] }
            }
            // With no manifest, the limit on gold is the project's own.
            Store::Gold if !story.any_heading_starts => [0, MOST_GOLD],
            Store::Numbered(Table::Item | Table::Weapon | Table::Armor, _) => [0, MOST_ITEMS],
            _ => return,
        };
        let [min, max] = [story[slot].min, story[slot].max].map(i64::from);
        if min < limits[0] || max > limits[1] {
            let (line, name) = (std::mem::replace(&mut self.span, story[variable].span), &story[variable].name);
            self.warn(
                format!("RPG Maker keeps `{name}` from {} to {}", limits[0], limits[1]),
                "give it a range within that",
            );
            self.span = line;
        }
        let bounds = [(Operator::Less, min, min > limits[0]), (Operator::Greater, max, max < limits[1])];
        for ((operator, bound, _), _) in
            bounds.into_iter().zip(sides).filter(|((.., is_narrower), may_pass)| *is_narrower && *may_pass)
        {
            let test = self.slot_is(slot, operator, bound);
            self.when(test, |this| this.set(variable, bound));
        }
    }

    /// Makes a mark seen, and moves on each body that waited for it.
    pub(super) fn enter(&mut self, mark: MarkId) {
        let story = self.story;
        let Some(seen) = story[mark].seen.filter(|seen| self.read.contains(seen)) else { return };
        let mut were_waiting = Vec::new();
        for &stage in &story[mark].listeners {
            let (waits, fired) = (self.load([0, 1]), self.allows(story[stage].after));
            self.when(fired, |this| this.put(waits, 0));
            were_waiting.push((stage, waits));
        }
        self.put_slot(seen, 1);
        for (stage, waited) in were_waiting {
            let Stage { body, number, after, .. } = story[stage];
            let is_running =
                match story.chapter_of(body).filter(|&chapter| Some(chapter) != story.chapter_of(story[mark].body)) {
                    Some(chapter) if story.chapters.len() > 1 => Test::is(self.chapter(), chapter.0.into()),
                    _ => Test::Known(true),
                };
            let tests = [
                Test::is(waited, 1),
                is_running,
                self.slot_is(story[body].current, Operator::Less, number.into()),
                self.allows(after),
            ];
            self.when_all(&tests, &mut |this| this.make_current(stage));
        }
    }

    pub fn when_all(&mut self, tests: &[Test], then: &mut dyn FnMut(&mut Self)) {
        match tests.split_first() {
            Some((first, rest)) => self.when(first.clone(), |this| this.when_all(rest, then)),
            None => then(self),
        }
    }

    fn make_current(&mut self, stage: StageId) {
        let Stage { body, number, .. } = self.story[stage];
        let Body { current, previous, .. } = self.story[body];
        let is_new = self.slot_is(current, Operator::NotEqual, number.into());
        self.when(is_new, |this| {
            if let Store::Shifted(before, _) = this.store(previous) {
                let operand = this.slot_operand(current);
                this.control(before, None, operand);
            }
            this.put_slot(current, number.into());
        });
    }

    fn require_event(&mut self, body: BodyId) {
        if !self.styles[body.index()].is_managed {
            let message = format!(
                "only `AUTO:` pages use `{}`, so export cannot show, hide or trigger it, or make it sleep",
                self.story[body].name
            );
            self.refuse(
                message,
                "use a switch and the page's conditions, or take the `AUTO:` line out and export the whole body",
            );
        }
    }

    fn place_body(&mut self, body: BodyId, presence: Presence, scene: Option<SceneId>) {
        let Body { location, presence: slot, home, .. } = self.story[body];
        if let Some(scene) = scene.or(home) {
            self.require_event(body);
            self.put_slot(location, scene.0.into());
            self.put_slot(slot, presence as i64);
        }
    }

    fn enqueue(&mut self, body: BodyId) {
        self.require_event(body);
        let (place, (length, switch)) = (self.place_in_queue(body), self.queue());
        self.when(Test::is(place, 0), |this| {
            this.control(length, Some(Operator::Add), [0, 1]);
            this.control(place, None, [1, length]);
            this.turn(switch, true);
        });
    }

    pub fn go_to_scene(&mut self, scene: SceneId) {
        if let Some(map) =
            self.targets.maps[scene.index()].filter(|_| self.story.scenes.len() > 1).map(|map| &self.project.maps[&map])
        {
            let ((x, y), is_guess) = arrival(self.project, map);
            if is_guess {
                let message = format!(
                    "nothing says where the player arrives on {}, so it is at {x}, {y}",
                    self.project.describe_map(map.id)
                );
                self.warn(message, "place an event called `arrival` there");
            }
            self.emit(code::TRANSFER, json!([0, map.id, x, y, 0, 0]));
        }
        self.arrived();
    }

    /// Entering a scene brings back what was erased, even where the map stays the same.
    pub(super) fn arrived(&mut self) {
        if let Some(upkeep) = self.upkeep.filter(|_| !self.setting.is_verbatim) {
            let last_map = self.last_map();
            self.put(last_map, 0);
            self.emit(code::COMMON_EVENT, json!([upkeep]));
        }
    }

    fn begin_chapter(&mut self, chapter: ChapterId) {
        let (story, running) = (self.story, self.chapter());
        for (id, ended) in story.rows::<ChapterId>() {
            self.when(Test::is(running, id.0.into()), |this| {
                for &slot in &ended.slots {
                    match story[slot].role {
                        Role::Variable(variable) => this.set(variable, story[slot].start.into()),
                        Role::Seen(_) if !this.read.contains(&slot) => {}
                        Role::SelfSwitch(body, _) if !this.styles[body.index()].runs_elsewhere => {}
                        _ => this.put_slot(slot, story[slot].start.into()),
                    }
                }
            });
        }
        self.clear_queue_and_sleepers();
        self.put(running, chapter.0.into());
        self.go_to_scene(story[chapter].first_scene);
        self.emit(code::EXIT, json!([]));
    }
}
