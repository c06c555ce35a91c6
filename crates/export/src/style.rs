//! Decides how each body is exported.
//!
//! Where RPG Maker's own page conditions can say when each stage is active, a stage is a page and no more. Any other
//! body is *managed*: one variable picks its page, and the [upkeep](crate::upkeep) works that variable out.

use storyproof_project::Need;
use storyproof_story::*;

use crate::script::Exporter;

/// What the story does with a body.
#[derive(Clone, Copy, Default)]
pub struct Style {
    pub is_managed: bool,
    /// Whether its scripts also run away from one page of one event, where there are no self switches for it.
    pub runs_elsewhere: bool,
    pub is_queued: bool,
    pub sleeps: bool,
    pub comes_and_goes: bool,
    pub is_erased: bool,
    pub changes_stage: bool,
    pub changes_picture: bool,
}

impl Exporter<'_, '_> {
    pub fn choose_styles(&mut self) {
        let (story, runners) = (self.story, self.story.runners());
        let mut styles = vec![Style::default(); story.bodies.len()];
        for (pc, instr) in story.rows::<Pc>() {
            let (target, note): (_, fn(&mut Style)) = match *instr {
                Instr::Trigger(target) => (target, |style| style.is_queued = true),
                Instr::Spawn(target, _) | Instr::Remove(target) => (target, |style| style.comes_and_goes = true),
                Instr::Sprite(target, _) => (target, |style| style.changes_picture = true),
                Instr::Stage(stage) => (Target::Body(story[stage].body), |style| style.changes_stage = true),
                Instr::Sleep(_) => (Target::Runner, |style| style.sleeps = true),
                Instr::Erase => (Target::Runner, |style| style.is_erased = true),
                _ => continue,
            };
            let own = if let Target::Body(body) = &target {
                std::slice::from_ref(body)
            } else {
                &runners[story.heading_at(pc).index()]
            };
            own.iter().for_each(|body| note(&mut styles[body.index()]));
        }
        let entries = self.entries();
        let has_self_switches = story.code.iter().any(|instr| matches!(instr, Instr::SetSelf(..)))
            || story.exprs.iter().any(|expr| matches!(expr, Expr::SelfSwitch(_)));
        let restarts = story.code.iter().any(|instr| matches!(instr, Instr::Chapter(_)));
        for (id, style) in story.ids::<BodyId>().zip(&mut styles) {
            let has_entry = entries.iter().any(|&entry| story[entry].body == id);
            style.runs_elsewhere = has_self_switches
                && (style.is_queued || has_entry || restarts || self.targets.homes[id.index()].len() > 1);
            style.changes_stage |= story[id].stages.iter().any(|&stage| story[stage].after.is_some());
        }
        self.styles = styles;
        for (id, body) in story.rows::<BodyId>().filter(|(id, _)| !self.targets.homes[id.index()].is_empty()) {
            let (style, is_imported) = (self.styles[id.index()], self.is_an_imported_event(id));
            let is_plain = |stage: &Stage| {
                stage.needs.is_none() && stage.once.is_none() && (is_imported || stage.trigger != Trigger::Auto)
            };
            let is_plain =
                body.stages.iter().all(|&stage| is_plain(&story[stage]) && self.page_needs(&story[stage]).is_some())
                    && body.stages.iter().skip(1).all(|&stage| story[stage].when.is_some())
                    && story[body.presence].start == Presence::Present as i32
                    && !(style.is_queued
                        || style.comes_and_goes
                        || style.changes_stage
                        || style.changes_picture
                        || style.sleeps)
                    && (is_imported || !style.is_erased);
            let style = &mut self.styles[id.index()];
            // The upkeep tests a managed body's conditions, from whichever event has called it.
            (style.is_managed, style.runs_elsewhere) =
                (!is_plain, style.runs_elsewhere || (has_self_switches && !is_plain));
        }
    }

    /// Whether anything in the story can change a slot of a body's.
    pub fn may_change(&self, role: Role) -> bool {
        let falls_back = |body: BodyId| self.story[body].stages.iter().any(|&stage| self.story[stage].recap.is_some());
        match role {
            Role::Stage(body) => self.styles[body.index()].changes_stage,
            Role::PreviousStage(body) => self.styles[body.index()].changes_stage && falls_back(body),
            Role::Presence(body) => self.styles[body.index()].comes_and_goes || self.styles[body.index()].is_erased,
            Role::Sprite(body) => self.styles[body.index()].changes_picture,
            _ => true,
        }
    }

    /// A stage's `when` as a page's conditions, if they can say it.
    pub fn page_needs(&mut self, stage: &Stage) -> Option<Vec<Need>> {
        let (story, mut needs) = (self.story, Vec::new());
        for part in stage.when.into_iter().flat_map(|when| story.conjuncts(when)) {
            let (slot, least) = match story[part] {
                Expr::Const(1) => continue,
                Expr::SelfSwitch(letter) if !self.styles[stage.body.index()].runs_elsewhere => {
                    needs.push(Need::SelfSwitch(letter));
                    continue;
                }
                Expr::Slot(slot) => (slot, None),
                Expr::Binary(Operator::GreaterOrEqual, left, right)
                    if let (Expr::Slot(slot), Expr::Const(least)) = (story[left], story[right]) =>
                {
                    (slot, Some(least))
                }
                _ => return None,
            };
            let Role::Variable(variable @ VariableId(1..)) = story[slot].role else { return None };
            needs.push(match (self.numbers.of(variable), least) {
                ((Table::Switch, id), None) => Need::Switch(id),
                ((Table::Actor, id), None) => Need::Actor(id),
                ((Table::Variable, id), Some(least)) => Need::Variable(id, least),
                ((Table::Item, id), Some(1)) => Need::Item(id),
                _ => return None,
            });
        }
        let count = |need: &Need| {
            needs.iter().filter(|other| std::mem::discriminant(*other) == std::mem::discriminant(need)).count()
        };
        needs.iter().all(|need| count(need) <= 1 + usize::from(matches!(need, Need::Switch(_)))).then_some(needs)
    }
}
