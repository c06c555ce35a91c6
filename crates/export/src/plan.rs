//! Lists all that a world puts into a project.

use std::collections::BTreeMap;

use storyproof_event::{code, json};
use storyproof_name::key;
use storyproof_project::{Page, Place, Project};
use storyproof_story::*;

use crate::{
    List, NewPage,
    numbers::Kind as Number,
    script::{Exporter, Setting},
};

/// All that the world has to put into the project.
#[derive(Debug, Default)]
pub struct Plan {
    /// By map and event.
    pub events: BTreeMap<(u32, u32), Vec<NewPage>>,
    /// Lists whose page or common event is otherwise left as it is.
    pub lists: BTreeMap<Place, List>,
}

impl Exporter<'_, '_> {
    pub fn plan(&mut self) -> Plan {
        let (story, mut plan) = (self.story, Plan::default());
        self.check_goods();
        self.choose_styles();
        self.upkeep = self.needs_upkeep().then(|| self.numbers.kept(Number::CommonEvent, "upkeep"));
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
            let event = place.event();
            let is_parallel = self.project.page(*place).is_some_and(|page| page.trigger == Page::PARALLEL);
            let (setting, pool) =
                (Setting { runner: story[*heading].body, event, is_verbatim: false }, format!("{place} "));
            let list = self.list(setting, story[*heading].span, if is_parallel { &pool } else { "" }, |this| {
                this.emit(code::COMMENT, json!([line]));
                match story.rows::<StageId>().find(|(_, stage)| stage.mark == *heading) {
                    Some((id, stage)) => {
                        if stage.when.is_some() || stage.after.is_some() || stage.once.is_some() {
                            let message = "an `AUTO:` page runs when its own conditions say, so `when`, `after` and `once` are not exported";
                            this.warn(message, "give the page those conditions, or take the `AUTO:` line out and export the whole body");
                        }
                        this.trigger(id);
                    }
                    None => this.run(*heading),
                }
                this.settle();
            });
            plan.lists.insert(*place, list);
        }
        let bindings = &self.world.bindings;
        let common = bindings.common_events.iter().map(|(heading, id)| (*heading, Place::CommonEvent(*id)));
        let troops =
            bindings.troop_pages.iter().map(|(heading, &(troop, page))| (*heading, Place::Troop { troop, page }));
        for (heading, place) in common.chain(troops) {
            let setting = Setting { runner: story[heading].body, event: None, is_verbatim: self.is_imported(place) };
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
        let is_by_hand = self.origin.is_some_and(|origin| origin.lists.is_empty());
        for (_, item) in self.story.items().filter(|_| is_by_hand) {
            let Some(number) = item.number else { continue };
            if let Some(kind) =
                number.table.kind_of_good().filter(|&kind| self.project.goods[kind].get(number.id).is_none())
            {
                self.span = item.span;
                let message = format!(
                    "`{}` is {} {}, which the project does not have",
                    item.name,
                    Project::GOODS[kind],
                    number.id
                );
                self.refuse(message, "add it in the database, or leave the `id` out and export adds an item for it");
            }
        }
    }

    /// The manifest's entries that have no place in the project yet. Each becomes a common event, for an item to call.
    pub fn entries(&self) -> Vec<MarkId> {
        let bindings = &self.world.bindings;
        let has_place =
            |entry: &MarkId| bindings.common_events.contains_key(entry) || bindings.troop_pages.contains_key(entry);
        self.story.entries.iter().copied().filter(|entry| !self.story.any_heading_starts && !has_place(entry)).collect()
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
