//! Checks everything about a story that the engine relies on without testing it.

use crate::*;

/// Far above what the compiler makes, and far below what would overflow a stack or stall a frame.
const DEEPEST_EXPRESSION: u32 = 1000;
const LARGEST_EXPRESSION: u32 = 1 << 24;

impl Story {
    /// Names the first table that does not fit the others.
    pub fn validate(&self) -> Result<(), &'static str> {
        type Check = fn(&Story) -> bool;
        let checks: [(&str, Check); 8] = [
            ("slots", Self::slots_fit),
            ("expressions", Self::expressions_fit),
            ("variables", Self::variables_fit),
            ("scenes", Self::scenes_fit),
            ("bodies", Self::bodies_fit),
            ("marks", Self::marks_fit),
            ("text", Self::text_fits),
            ("code", Self::code_fits),
        ];
        checks.into_iter().find(|(_, fits)| !fits(self)).map_or(Ok(()), |(table, _)| Err(table))
    }

    fn has<I: Id>(&self, id: I) -> bool {
        self.get(id).is_some()
    }

    fn has_all<I: Id>(&self, ids: impl IntoIterator<Item = I>) -> bool {
        ids.into_iter().all(|id| self.has(id))
    }

    fn holds_a_scene(&self, slot: SlotId) -> bool {
        self.get(slot).is_some_and(|slot| slot.min >= 0 && self.has(SceneId(slot.max as u32)))
    }

    fn slots_fit(&self) -> bool {
        let role_fits = |role| match role {
            Role::Scene | Role::Spare => true,
            Role::Variable(variable) | Role::Equipped(variable) => self.has(variable),
            Role::Seen(mark) => self.has(mark),
            Role::SelfSwitch(body, letter) => self.has(body) && letter < Body::SELF_SWITCHES,
            Role::Stage(body)
            | Role::PreviousStage(body)
            | Role::Presence(body)
            | Role::Location(body)
            | Role::Sprite(body) => self.has(body),
        };
        self.holds_a_scene(SlotId::SCENE)
            && self.slots.iter().all(|slot| (slot.min..=slot.max).contains(&slot.start) && role_fits(slot.role))
    }

    fn expressions_fit(&self) -> bool {
        let mut measures: Vec<(u32, u32)> = Vec::with_capacity(self.exprs.len());
        let fits = |&expr: &Expr| {
            let below = expr.operands().try_fold((0, 0), |(depth, size), operand| {
                measures.get(operand.index()).map(|measure| (measure.0.max(depth), measure.1 + size))
            });
            let Some((depth, size)) =
                below.filter(|&(depth, size)| depth < DEEPEST_EXPRESSION && size < LARGEST_EXPRESSION)
            else {
                return false;
            };
            measures.push((depth + 1, size + 1));
            match expr {
                Expr::Slot(slot) => self.has(slot),
                Expr::SelfSwitch(letter) => letter < Body::SELF_SWITCHES,
                Expr::Host(code) => self.has(code),
                _ => true,
            }
        };
        self.exprs.iter().all(fits)
            && self.has_all(self.rules.iter().map(|rule| rule.condition))
            && self.divisions.iter().all(|division| self.has(division.expr) && self.has_all(division.heading))
    }

    fn variables_fit(&self) -> bool {
        let fits = |variable: &Variable| {
            self.has(variable.slot) && self.has_all(variable.equipped()) && self.has_all(variable.chapter)
        };
        self.has(VariableId::GOLD) && self.variables.iter().all(fits)
    }

    fn scenes_fit(&self) -> bool {
        let scene_fits = |scene: &Scene| {
            self.has(scene.chapter)
                && scene.exits.iter().all(|exit| self.has(exit.to) && self.has_all(exit.needs))
                && self.has_all(scene.bodies.iter().chain(&scene.autos).chain(&scene.erasable).copied())
        };
        self.scenes.iter().all(scene_fits)
            && self
                .chapters
                .iter()
                .all(|chapter| self.has(chapter.first_scene) && self.has_all(chapter.slots.iter().copied()))
    }

    fn bodies_fit(&self) -> bool {
        let body_fits = |body: &Body| {
            self.has_all([body.current, body.previous, body.presence, body.sprite, body.self_switches])
                && self.has(body.self_switch(Body::SELF_SWITCHES - 1))
                && self.holds_a_scene(body.location)
                && self.has_all(body.home)
                && self.has_all(body.stages.iter().chain(&body.overrides).copied())
        };
        let stage_fits = |stage: &Stage| {
            self.has(stage.body)
                && self.has_all([Some(stage.mark), stage.otherwise].into_iter().flatten())
                && self.has_all([stage.after, stage.when, stage.needs].into_iter().flatten())
                && self.has_all(stage.once)
                && self.has_all(stage.recap)
        };
        !self.bodies.is_empty() && self.bodies.iter().all(body_fits) && self.stages.iter().all(stage_fits)
    }

    fn marks_fit(&self) -> bool {
        let fits = |mark: &Mark| {
            (self.has(mark.body) && self.has(mark.heading) && self.has(mark.entry))
                && (self.has_all(mark.parent) && self.has_all(mark.seen) && self.has_all(mark.condition))
                && self.has_all(mark.listeners.iter().copied())
                && !matches!(mark.kind, MarkKind::Stage(stage) if !self.has(stage))
        };
        self.marks.iter().all(fits) && self.has_all(self.entries.iter().copied())
    }

    fn text_fits(&self) -> bool {
        let words_fit = |text: &Text| {
            text.inserts.is_sorted_by_key(|insert| insert.0)
                && self.has_all(text.exprs())
                && text.inserts.iter().all(|(offset, insert)| {
                    text.words.is_char_boundary(*offset as usize)
                        && !matches!(insert, Insert::Words(variable) if !self.has(*variable))
                })
        };
        let message_fits = |message: &Message| {
            let speaker_fits = match message.speaker {
                Some(Speaker::Body(body)) => self.has(body),
                Some(Speaker::Cast(member)) => self.has(member),
                _ => true,
            };
            speaker_fits && self.has_all(message.label) && words_fit(&message.text)
        };
        let cue_fits = |cue: &Cue| match cue.actor() {
            Some(Actor::Body(body)) => self.has(*body),
            Some(Actor::Cast(member)) => self.has(*member),
            _ => true,
        };
        let host_fits = |code: &HostCode| match code.kind {
            HostKind::Command(command) => self.has(command),
            HostKind::Assign(variable) => self.has(variable),
            _ => true,
        };
        let mut options = self.choices.iter().flat_map(|choice| &choice.options);
        self.messages.iter().all(message_fits)
            && options.all(|option| self.has(option.mark) && self.has_all(option.offered) && words_fit(&option.text))
            && self.cues.iter().all(cue_fits)
            && self.host_code.iter().all(host_fits)
    }

    fn code_fits(&self) -> bool {
        let has_target = |target| !matches!(target, Target::Body(body) if !self.has(body));
        let operands_fit = |instr| match instr {
            Instr::Enter(mark) => self.has(mark),
            Instr::Say(message) => self.has(message),
            Instr::Cue(cue) => self.has(cue),
            Instr::Host(code) => self.has(code),
            Instr::Set(variable, expr) | Instr::Take(variable, expr) => self.has(variable) && self.has(expr),
            Instr::SetSelf(letter, _) => letter < Body::SELF_SWITCHES,
            Instr::Unless(condition, _) => self.has(condition),
            Instr::Choose(choice) => self.has(choice),
            Instr::Battle(battle) => self.has(battle),
            Instr::Qte(qte) => self.has(qte),
            Instr::Random(random) => self.get(random).is_some_and(|random| {
                random.branches.iter().map(|branch| u64::from(branch.0)).sum::<u64>() <= Random::CERTAIN.into()
            }),
            Instr::Shop(shop) => self.get(shop).is_some_and(|shop| self.has_all(shop.goods.iter().map(|good| good.0))),
            Instr::Pick(variable) => self.has(variable),
            Instr::Stage(stage) => self.has(stage),
            Instr::Trigger(target) | Instr::Remove(target) | Instr::Sprite(target, _) => has_target(target),
            Instr::Spawn(target, scene) => has_target(target) && self.has_all(scene),
            Instr::Scene(scene) => self.has(scene),
            Instr::Chapter(chapter) => self.has(chapter),
            Instr::Ending(ending) => self.has(ending),
            Instr::Skip(_)
            | Instr::Jump(_)
            | Instr::Call(_)
            | Instr::Return
            | Instr::Erase
            | Instr::Sleep(_)
            | Instr::GameOver => true,
        };
        // Only jumps and calls count as steps, so nothing else may lead backwards.
        let leads_on = |pc: Pc, instr| {
            let mut fits = true;
            self.successors(pc, |next| {
                fits &= self.has(next) && (next > pc || matches!(instr, Instr::Jump(_) | Instr::Call(_)))
            });
            fits && !matches!(instr, Instr::Choose(choice) if self[choice].after <= pc || !self.has(self[choice].after))
        };
        self.sites.len() == self.code.len()
            && self.has_all(self.sites.iter().map(|site| site.mark))
            && self.rows::<Pc>().all(|(pc, &instr)| operands_fit(instr) && leads_on(pc, instr))
    }
}
