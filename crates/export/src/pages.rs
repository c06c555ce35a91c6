//! Turns bodies into the pages of their events.
//!
//! Where RPG Maker's own page conditions can say when each stage is active, a stage is a page and no more. Any other
//! body is *managed*: one variable picks its page, and the [upkeep](crate::upkeep) works that variable out.

use storyproof_event::{code, json};
use storyproof_name::key;
use storyproof_project::{Need, Page, Place};
use storyproof_story::*;

use crate::{
    List, NewPage, Plan,
    numbers::Kind as Number,
    script::{Exporter, Operand, Setting, Test},
    targets::Home,
};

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

/// One page of a managed body.
#[derive(Clone, Copy, PartialEq)]
pub struct Showing {
    /// `None` while it has no active stage.
    pub stage: Option<StageId>,
    pub runs_by_itself: bool,
}

impl Exporter<'_, '_> {
    pub fn plan(&mut self) -> Plan {
        let (story, mut plan) = (self.story, Plan::default());
        self.check_goods();
        self.choose_styles();
        self.upkeep = self.needs_upkeep().then(|| self.numbers.own(Number::CommonEvent, "upkeep"));
        for (body, homes) in story.ids::<BodyId>().zip(&self.targets.homes) {
            for &home in homes {
                let pages = if self.styles[body.index()].is_managed {
                    self.managed_pages(body, home)
                } else {
                    self.plain_pages(body, home)
                };
                plan.events.insert((home.map, home.event), pages);
            }
        }
        for (place, line, heading) in &self.targets.marked {
            let event = if let Place::Page { map, event, .. } = *place { Some((map, event)) } else { None };
            let is_parallel = self.project.page(*place).is_some_and(|page| page.trigger == Page::PARALLEL);
            let (setting, pool) =
                (Setting { runner: story[*heading].body, event, is_verbatim: false }, format!("{place} "));
            let list = self.list(setting, story[*heading].span, if is_parallel { &pool } else { "" }, |this| {
                this.emit(code::COMMENT, json!([line]));
                this.run(*heading);
                this.settle();
            });
            plan.lists.insert(*place, list);
        }
        let bindings = &self.world.bindings;
        let common = bindings.common_events.iter().map(|(heading, id)| (*heading, Place::CommonEvent(*id)));
        let troops =
            bindings.troop_pages.iter().map(|(heading, &(troop, page))| (*heading, Place::Troop { troop, page }));
        for (heading, place) in common.chain(troops) {
            let setting = Setting { runner: story[heading].body, event: None, is_verbatim: true };
            let list = self.list(setting, story[heading].span, &format!("{place} "), |this| this.run(heading));
            if plan.lists.insert(place, list).is_some() {
                self.refuse(
                    format!("another heading is {} too", self.project.describe(place)),
                    "give each its own number",
                );
            }
        }
        for entry in self.entries() {
            let list =
                self.list(Setting { runner: story[entry].body, ..Setting::default() }, story[entry].span, "", |this| {
                    this.run(entry);
                    this.settle();
                });
            plan.lists.insert(Place::CommonEvent(self.numbers.own(Number::CommonEvent, &story.full_name(entry))), list);
        }
        self.plan_exits(&mut plan);
        self.plan_upkeep(&mut plan);
        plan
    }

    /// RPG Maker ignores a gift of what its database lacks. An imported game may do that already, and is left to.
    fn check_goods(&mut self) {
        for (_, item) in self.story.items().filter(|_| self.world.bindings.events.is_empty()) {
            let Some(number) = item.number else { continue };
            let kind = [Table::Item, Table::Weapon, Table::Armor].iter().position(|table| *table == number.table);
            if let Some(kind) = kind.filter(|&kind| self.project.goods[kind].get(number.id).is_none()) {
                self.span = item.span;
                let message = format!(
                    "`{}` is {} {}, which the project does not have",
                    item.name,
                    ["item", "weapon", "armor"][kind],
                    number.id
                );
                self.refuse(message, "add it in the database, or leave the `id` out and export adds an item for it");
            }
        }
    }

    /// The manifest's entries that have no place in the project yet. Each becomes a common event, for an item to call.
    fn entries(&self) -> Vec<MarkId> {
        let bindings = &self.world.bindings;
        let has_place =
            |entry: &MarkId| bindings.common_events.contains_key(entry) || bindings.troop_pages.contains_key(entry);
        self.story.entries.iter().copied().filter(|entry| !self.story.any_heading_starts && !has_place(entry)).collect()
    }

    fn choose_styles(&mut self) {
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
        let has_self_switches = story.code.iter().any(|instr| matches!(instr, Instr::SetSelf(..)));
        let restarts = story.code.iter().any(|instr| matches!(instr, Instr::Chapter(_)));
        for (id, style) in story.ids::<BodyId>().zip(&mut styles) {
            let has_entry = entries.iter().any(|&entry| story[entry].body == id);
            style.runs_elsewhere = has_self_switches
                && (style.is_queued || has_entry || restarts || self.targets.homes[id.index()].len() > 1);
            style.changes_stage |= story[id].stages.iter().any(|&stage| story[stage].after.is_some());
        }
        self.styles = styles;
        for (id, body) in story.rows::<BodyId>().filter(|(id, _)| !self.targets.homes[id.index()].is_empty()) {
            let (style, is_imported) = (self.styles[id.index()], self.world.bindings.events.contains_key(&id));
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
    fn page_needs(&mut self, stage: &Stage) -> Option<Vec<Need>> {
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

    /// Lets the pages of managed bodies catch up with what a script has done.
    pub fn settle(&mut self) {
        self.upkeep
            .filter(|_| !self.setting.is_verbatim)
            .into_iter()
            .for_each(|upkeep| self.emit(code::COMMON_EVENT, json!([upkeep])));
    }

    fn page(&mut self, body: BodyId, home: Home, stage: Option<StageId>, write: impl FnOnce(&mut Self)) -> NewPage {
        let (story, stage) = (self.story, stage.map(|stage| &self.story[stage]));
        let is_verbatim = self.world.bindings.events.contains_key(&body) && !self.styles[body.index()].is_managed;
        let trigger = stage.map(|stage| stage.trigger).unwrap_or_default();
        let pool = if trigger == Trigger::Parallel { format!("{} ", story[body].name) } else { String::new() };
        let setting = Setting { runner: body, event: Some((home.map, home.event)), is_verbatim };
        NewPage {
            name: stage.map_or(String::new(), |stage| story[stage.mark].name.clone()),
            like: stage.map_or(0, |stage| stage.number as usize - 1),
            needs: Vec::new(),
            trigger: match trigger {
                Trigger::Talk => Page::ACTION,
                Trigger::Touch => Page::PLAYER_TOUCH,
                Trigger::Auto => Page::AUTORUN,
                Trigger::Parallel => Page::PARALLEL,
            },
            image: Some(story[StringId(story[story[body].sprite].start as u32)].clone())
                .filter(|image| !image.is_empty()),
            list: self.list(setting, stage.map_or(story[body].span, |stage| story[stage.mark].span), &pool, write),
        }
    }

    fn plain_pages(&mut self, body: BodyId, home: Home) -> Vec<NewPage> {
        let story = self.story;
        let page = |&stage: &StageId| {
            let page = self.page(body, home, Some(stage), |this| {
                this.run(story[stage].mark);
                this.settle();
            });
            NewPage { needs: self.page_needs(&story[stage]).unwrap_or_default(), ..page }
        };
        story[body].stages.iter().map(page).collect()
    }

    /// The pages that a managed body has for each of its pictures.
    pub fn showings(&self, body: BodyId) -> Vec<Showing> {
        let stages = self.story[body].stages.iter().flat_map(|&stage| {
            let ways = if self.story[stage].trigger == Trigger::Auto { &[false, true][..] } else { &[false] };
            ways.iter().map(move |&runs_by_itself| Showing { stage: Some(stage), runs_by_itself })
        });
        stages.chain([Showing { stage: None, runs_by_itself: false }]).collect()
    }

    /// The pictures that a body can have, its first one first.
    pub fn pictures(&self, body: BodyId) -> Vec<StringId> {
        let story = self.story;
        let mut pictures = vec![StringId(story[story[body].sprite].start as u32)];
        for instr in story.code.iter().filter(|_| self.styles[body.index()].changes_picture) {
            if let Instr::Sprite(target, image) = *instr
                && target.or(body) == body
                && !pictures.contains(&image)
            {
                pictures.push(image);
            }
        }
        pictures
    }

    pub fn page_variable(&mut self, body: BodyId, home: Home) -> u32 {
        let story = self.story;
        let scene = if story[body].home == Some(home.scene) {
            String::new()
        } else {
            format!(" in {}", story[home.scene].name)
        };
        self.numbers.own(Number::Variable, &format!("{} page{scene}", story[body].name))
    }

    fn managed_pages(&mut self, body: BodyId, home: Home) -> Vec<NewPage> {
        let (variable, showings, mut pages) = (self.page_variable(body, home), self.showings(body), Vec::new());
        for (position, picture) in self.pictures(body).into_iter().enumerate() {
            for &Showing { stage, runs_by_itself } in &showings {
                let number = pages.len() as i64 + 1;
                let mut page = self.page(body, home, stage, |this| {
                    let Some(stage) = stage else { return };
                    // The page may be a frame out of date.
                    this.settle();
                    this.when(Test::compare(variable, Operator::NotEqual, Operand::Known(number)), |this| {
                        this.emit(code::EXIT, json!([]))
                    });
                    if this.styles[body.index()].sleeps && !runs_by_itself {
                        let asleep = Test::compare(this.sleep(body), Operator::Greater, Operand::Known(0));
                        this.when(asleep, |this| this.emit(code::EXIT, json!([])));
                    }
                    if runs_by_itself {
                        this.run(this.story[stage].mark)
                    } else {
                        this.trigger(stage)
                    }
                    this.settle();
                });
                page.needs.push(Need::Variable(variable, number));
                if page.trigger == Page::AUTORUN && !runs_by_itself {
                    (page.trigger, page.name) = (Page::ACTION, page.name + " (waiting)");
                }
                if position > 0 {
                    (page.name, page.image) =
                        (format!("{} as {}", page.name, self.story[picture]), Some(self.story[picture].clone()));
                }
                pages.push(page);
            }
        }
        pages
    }

    /// Runs an active stage if its `needs` holds, and else its `otherwise` or the stage that it falls back to.
    pub fn trigger(&mut self, id: StageId) {
        let (story, stage) = (self.story, &self.story[id]);
        self.span = story[stage.mark].span;
        let needs = self.allows(stage.needs);
        let refused = |this: &mut Self| {
            if let Some(heading) = stage.otherwise {
                return this.run(heading);
            }
            let body = &story[stage.body];
            let earlier: Vec<_> =
                body.stages.iter().copied().filter(|&earlier| story[earlier].recap.is_some()).collect();
            let slot = if stage.when.is_some() { body.current } else { body.previous };
            let is_it = &mut |this: &mut Self, index: usize| {
                this.slot_is(slot, Operator::Equal, story[earlier[index]].number.into())
            };
            this.cases(earlier.len(), is_it, &mut |this, index| this.recap(earlier[index]));
        };
        self.either(needs, |this| this.run(stage.mark), refused);
    }

    /// An event called `to market` takes the player along the path or through the gate to that scene.
    fn plan_exits(&mut self, plan: &mut Plan) {
        let story = self.story;
        for (from, exit) in
            story.rows::<SceneId>().flat_map(|(id, scene)| scene.exits.iter().map(move |exit| (id, exit)))
        {
            let Some(map) = self.targets.maps[from.index()].map(|map| &self.project.maps[&map]) else { continue };
            let name = format!("to {}", story[exit.to].name);
            let doors: Vec<_> = map
                .events
                .iter()
                .filter(|event| key(&event.name) == key(&name) && !plan.events.contains_key(&(map.id, event.id)))
                .collect();
            if doors.is_empty() && exit.needs.is_some() {
                self.span = exit.span;
                let message = format!(
                    "{} has no event called `{name}`, so nothing there tests this gate",
                    self.project.describe_map(map.id)
                );
                self.warn(message, "name the events that lead through it so, and export fills them in");
            }
            for door in doors {
                let setting = Setting { event: Some((map.id, door.id)), ..Setting::default() };
                let list: List = self.list(setting, exit.span, "", |this| {
                    let is_open = this.allows(exit.needs);
                    this.when(is_open, |this| this.go_to_scene(exit.to));
                });
                let page = NewPage {
                    name: name.clone(),
                    like: 0,
                    needs: Vec::new(),
                    trigger: Page::PLAYER_TOUCH,
                    image: None,
                    list,
                };
                plan.events.insert((map.id, door.id), vec![page]);
            }
        }
    }
}
