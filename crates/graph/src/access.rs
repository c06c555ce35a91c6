//! Which slots each instruction and condition can read and write.

use storyproof_story::*;

/// A story, with the bodies that can be running each of its headings.
pub struct Access<'s> {
    /// The story.
    pub story: &'s Story,
    runners: Vec<Vec<BodyId>>,
}

/// What an instruction stores in a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    /// This number.
    Number(i64),
    /// The value of this expression.
    Value(ExprId),
    /// What it held, less this expression.
    Less(ExprId),
    /// Anything in its range.
    Anything,
}

impl<'s> Access<'s> {
    /// Works out who runs what.
    pub fn of(story: &'s Story) -> Self {
        Self { story, runners: story.runners() }
    }

    /// The bodies that can have begun a run that comes to `pc`.
    pub fn runners(&self, pc: Pc) -> &[BodyId] {
        &self.runners[self.story.heading_at(pc).index()]
    }

    /// The bodies that `target` can mean at `pc`.
    pub fn targets<'a>(&'a self, target: &'a Target, pc: Pc) -> &'a [BodyId] {
        match target {
            Target::Runner => self.runners(pc),
            Target::Body(body) => std::slice::from_ref(body),
        }
    }

    /// Visits each slot that `expr` reads in a run begun by one of `runners`.
    pub fn reads(&self, expr: ExprId, runners: &[BodyId], mut visit: impl FnMut(SlotId)) {
        self.story.walk(expr, &mut |node| match node {
            Expr::Slot(slot) => visit(slot),
            Expr::SelfSwitch(letter) => runners.iter().for_each(|&body| visit(self.story[body].self_switch(letter))),
            _ => {}
        });
    }

    /// Visits each slot that decides whether `stage` is active and runs.
    pub fn stage_reads(&self, stage: &Stage, mut visit: impl FnMut(SlotId)) {
        let body = &self.story[stage.body];
        [body.presence, body.location, body.current].into_iter().chain(stage.once).for_each(&mut visit);
        for condition in [stage.when, stage.needs].into_iter().flatten() {
            self.reads(condition, &[stage.body], &mut visit);
        }
    }

    /// Visits each condition that decides where control goes from `pc`.
    pub fn tests(&self, pc: Pc, mut visit: impl FnMut(ExprId)) {
        match self.story[pc] {
            Instr::Unless(condition, _) => visit(condition),
            Instr::Choose(choice) => {
                self.story[choice].options.iter().filter_map(|option| option.offered).for_each(visit)
            }
            _ => {}
        }
    }

    /// The items whose count a shop can change.
    pub fn wares(&self, shop: ShopId) -> impl Iterator<Item = VariableId> {
        let shop = &self.story[shop];
        let sold = self.story.items().filter(|(_, item)| shop.buys && item.price().is_some());
        shop.goods.iter().map(|good| good.0).chain(sold.map(|(item, _)| item))
    }

    /// Visits each slot that the instruction at `pc` can write. Left out are writes that only undo another:
    /// a chapter's return to its start, the end of an `[Erase]`, and unequipping.
    pub fn writes(&self, pc: Pc, mut visit: impl FnMut(SlotId, Written)) {
        let story = self.story;
        let make_current = |stage: StageId, visit: &mut dyn FnMut(SlotId, Written)| {
            let body = &story[story[stage].body];
            visit(body.current, Written::Number(story[stage].number.into()));
            visit(body.previous, Written::Anything);
        };
        let mut for_targets = |target: Target, write: &dyn Fn(&Body) -> (SlotId, i64)| {
            for (slot, number) in self.targets(&target, pc).iter().map(|&body| write(&story[body])) {
                visit(slot, Written::Number(number));
            }
        };
        match story[pc] {
            Instr::SetSelf(letter, on) => for_targets(Target::Runner, &|body| (body.self_switch(letter), on.into())),
            Instr::Erase => for_targets(Target::Runner, &|body| (body.presence, Presence::Erased as i64)),
            Instr::Remove(target) => for_targets(target, &|body| (body.presence, Presence::Absent as i64)),
            Instr::Sprite(target, image) => for_targets(target, &|body| (body.sprite, image.0.into())),
            Instr::Spawn(target, scene) => {
                for_targets(target, &|body| (body.presence, Presence::Present as i64));
                for_targets(target, &|body| (body.location, scene.or(body.home).unwrap_or_default().0.into()));
            }
            Instr::Enter(mark) => {
                story[mark].seen.into_iter().for_each(|seen| visit(seen, Written::Number(1)));
                story[mark].listeners.iter().for_each(|&stage| make_current(stage, &mut visit));
            }
            Instr::Stage(stage) => make_current(stage, &mut visit),
            Instr::Set(variable, value) => visit(story[variable].slot, Written::Value(value)),
            Instr::Take(variable, amount) => visit(story[variable].slot, Written::Less(amount)),
            Instr::Pick(variable) => visit(story[variable].slot, Written::Anything),
            Instr::Shop(shop) => {
                self.wares(shop).chain([VariableId::GOLD]).for_each(|ware| visit(story[ware].slot, Written::Anything));
            }
            Instr::Scene(scene) => visit(SlotId::SCENE, Written::Number(scene.0.into())),
            Instr::Chapter(chapter) => visit(SlotId::SCENE, Written::Number(story[chapter].first_scene.0.into())),
            _ => {}
        }
    }

    /// The slots that change between runs: the player's scene, what is equipped, and the host's values.
    pub fn roaming_writes(&self) -> impl Iterator<Item = SlotId> {
        let variables = self.story.variables.iter();
        let of_the_host = variables.clone().filter(|variable| variable.host.is_some()).map(|variable| variable.slot);
        of_the_host.chain(variables.filter_map(Variable::equipped)).chain([SlotId::SCENE])
    }
}
