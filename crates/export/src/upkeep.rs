//! What our engine does between scripts, as two common events.
//!
//! The *upkeep* sets a new game up and picks each managed body's page. Exported scripts call it, and so does a parallel
//! event on each map that has such a body, since the player and other events change values too. The *queue* runs the
//! bodies that `[Trigger]` has named.

use std::collections::{BTreeMap, BTreeSet};

use storyproof_event::{code, json};
use storyproof_project::{Page, Place};
use storyproof_story::*;

use crate::{
    NewPage, Plan,
    numbers::{Kind as Number, OWN},
    pages::Showing,
    script::{Exporter, Operand, Setting, Test},
    style::Style,
    targets::Home,
};

/// The name of the autorun common event, and of its switch.
pub const QUEUE: &str = "queue";

impl Exporter<'_, '_> {
    pub fn sleep(&mut self, body: BodyId) -> u32 {
        self.numbers.kept(Number::Variable, &format!("{} sleep", self.story[body].name))
    }

    /// Holds 1 for the first body in the queue, and 0 for one that is not in it.
    pub fn place_in_queue(&mut self, body: BodyId) -> u32 {
        self.numbers.kept(Number::Variable, &format!("{} place in queue", self.story[body].name))
    }

    /// The queue's length, and the switch that is on while it has any.
    pub fn queue(&mut self) -> (u32, u32) {
        (self.numbers.kept(Number::Variable, "length of queue"), self.numbers.kept(Number::Switch, QUEUE))
    }

    pub fn chapter(&mut self) -> u32 {
        self.numbers.own(Number::Variable, "chapter")
    }

    pub fn last_map(&mut self) -> u32 {
        self.numbers.kept(Number::Variable, "last map")
    }

    fn managed(&self, is_wanted: fn(&Style) -> bool) -> Vec<BodyId> {
        self.story
            .ids::<BodyId>()
            .zip(&self.styles)
            .filter(|(_, style)| style.is_managed && is_wanted(style))
            .map(|found| found.0)
            .collect()
    }

    /// The values that do not start as RPG Maker's do. The party is the editor's to set up.
    fn started(&self) -> Vec<VariableId> {
        let story = self.story;
        let is_ours = |variable: &Variable| {
            !variable.number.is_some_and(|number| matches!(number.table, Table::Actor | Table::Level))
        };
        let started = story
            .rows::<VariableId>()
            .filter(|(_, variable)| story[variable.slot].start != 0 || variable.kind == Kind::Text);
        started.filter(|(_, variable)| is_ours(variable)).map(|(id, _)| id).collect()
    }

    pub fn needs_upkeep(&self) -> bool {
        !self.started().is_empty() || self.styles.iter().any(|style| style.is_managed)
    }

    pub fn clear_queue_and_sleepers(&mut self) {
        for body in self.managed(|style| style.is_queued) {
            let (place, (length, switch)) = (self.place_in_queue(body), self.queue());
            [place, length].into_iter().for_each(|variable| self.put(variable, 0));
            self.turn(switch, false);
        }
        for body in self.managed(|style| style.sleeps) {
            let sleep = self.sleep(body);
            self.put(sleep, 0);
        }
    }

    fn stands_at(&mut self, body: BodyId, home: Home) -> [Test; 2] {
        let Body { presence, location, .. } = self.story[body];
        [
            self.slot_is(presence, Operator::Equal, Presence::Present as i64),
            self.slot_is(location, Operator::Equal, home.scene.0.into()),
        ]
    }

    /// Writes something for the case that a body is present on the player's map.
    pub fn where_it_stands(&mut self, body: BodyId, write: &mut dyn FnMut(&mut Self, Home)) {
        let map = self.map_number();
        for &home in &self.targets.homes[body.index()] {
            let [is_present, is_there] = self.stands_at(body, home);
            let is_here = if self.story.scenes.len() > 1 { Test::is(map, home.map.into()) } else { Test::Known(true) };
            self.when_all(&[is_here, is_present, is_there], &mut |this| write(this, home));
        }
    }

    /// Writes `case` for whichever stage of a body is active, or for none.
    fn by_active_stage(&mut self, id: BodyId, case: &mut dyn FnMut(&mut Self, Option<StageId>)) {
        let (story, body) = (self.story, &self.story[id]);
        self.setting.runner = id;
        let plain = body.stages.iter().filter(|&&stage| story[stage].when.is_none());
        let stages: Vec<_> = body.overrides.iter().chain(plain).copied().map(Some).chain([None]).collect();
        let is_active = &mut |this: &mut Self, index: usize| {
            let Some(stage) = stages[index].map(|stage| &story[stage]) else { return Test::Known(true) };
            this.span = story[stage.mark].span;
            let is_due = |this: &mut Self| match stage.when {
                Some(when) => this.holds(when),
                None => this.slot_is(body.current, Operator::Equal, stage.number.into()),
            };
            let Some(seen) = stage.once else { return is_due(this) };
            let (active, is_fresh) = (this.load([0, 0]), this.slot_is(seen, Operator::Equal, 0));
            this.when(is_fresh, |this| {
                let is_due = is_due(this);
                this.when(is_due, |this| this.put(active, 1));
            });
            Test::is(active, 1)
        };
        self.cases(stages.len(), is_active, &mut |this, index| case(this, stages[index]));
    }

    /// Works out a body's page. `no_auto` is 0 until some `auto` stage is due, since only the first one runs.
    fn pick_page(&mut self, body: BodyId, home: Home, no_auto: u32) {
        let (story, showings, variable) = (self.story, self.showings(body), self.page_variable(body, home));
        let number = |showing| showings.iter().position(|known| *known == showing).unwrap_or(0) as i64 + 1;
        let (page, stands) = (self.load([0, 0]), self.stands_at(body, home));
        self.when_all(&stands, &mut |this| {
            this.by_active_stage(body, &mut |this, stage| {
                this.put(page, number(Showing { stage, runs_by_itself: false }));
                if let Some(auto) = stage.filter(|&stage| story[stage].trigger == Trigger::Auto) {
                    this.when(Test::is(no_auto, 0), |this| {
                        let needs = this.allows(story[auto].needs);
                        this.when(needs, |this| {
                            this.put(page, number(Showing { stage, runs_by_itself: true }));
                            this.put(no_auto, 1);
                        });
                    });
                }
            });
            for (position, picture) in (0..).zip(this.pictures(body)).skip(1) {
                let has_it = this.slot_is(story[body].sprite, Operator::Equal, picture.0.into());
                this.when(has_it, |this| {
                    this.control(page, Some(Operator::Add), [0, position * showings.len() as i64])
                });
            }
        });
        self.control(variable, None, [1, page]);
    }

    fn write_upkeep(&mut self, homes: &BTreeMap<u32, Vec<(BodyId, Home)>>) {
        let story = self.story;
        // Each value has its own switch, so that one added after a game was saved still gets its start.
        for variable in self.started() {
            let chapter = story[variable].chapter.map_or("", |chapter| &story[chapter].name);
            let done =
                self.numbers.own(Number::Switch, format!("started {} {chapter}", story[variable].name).trim_end());
            self.temporaries = 0;
            self.when(Test::switch(done, false), |this| {
                this.turn(done, true);
                this.set(variable, story[story[variable].slot].start.into());
            });
        }
        let (map, last_map) = (self.map_number(), self.last_map());
        let has_moved = if story.scenes.len() > 1 {
            Test::compare(map, Operator::NotEqual, Operand::Variable(last_map))
        } else {
            Test::is(last_map, 0)
        };
        self.when(has_moved, |this| {
            this.control(last_map, None, [1, map]);
            for presence in this.managed(|style| style.is_erased).into_iter().map(|body| story[body].presence) {
                let is_erased = this.slot_is(presence, Operator::Equal, Presence::Erased as i64);
                this.when(is_erased, |this| this.put_slot(presence, Presence::Present as i64));
            }
        });
        let queued = if self.managed(|style| style.is_queued).is_empty() { [0, 0] } else { [1, self.queue().0] };
        let (no_auto, kept) = (self.load(queued), self.temporaries);
        for (&id, bodies) in homes {
            self.when(Test::is(map, id.into()), |this| {
                for &(body, home) in bodies {
                    this.temporaries = kept;
                    this.pick_page(body, home, no_auto);
                }
            });
        }
    }

    fn write_queue(&mut self, bodies: &[BodyId]) {
        let (first, (length, switch)) = (self.load([0, -1]), self.queue());
        for (position, &body) in (0..).zip(bodies) {
            let place = self.place_in_queue(body);
            self.when(Test::is(place, 1), |this| this.put(first, position));
            self.when(Test::compare(place, Operator::Greater, Operand::Known(0)), |this| {
                this.control(place, Some(Operator::Subtract), [0, 1])
            });
        }
        self.control(length, Some(Operator::Subtract), [0, 1]);
        self.when(Test::compare(length, Operator::LessOrEqual, Operand::Known(0)), |this| this.turn(switch, false));
        self.cases(bodies.len(), &mut |_, position| Test::is(first, position as i64), &mut |this, position| {
            let is_present =
                this.slot_is(this.story[bodies[position]].presence, Operator::Equal, Presence::Present as i64);
            this.when(is_present, |this| {
                this.by_active_stage(bodies[position], &mut |this, stage| {
                    stage.into_iter().for_each(|stage| this.trigger(stage))
                })
            });
        });
        self.settle();
    }

    pub fn plan_upkeep(&mut self, plan: &mut Plan) {
        let Some(upkeep) = self.upkeep else { return };
        let (mut homes, span) = (BTreeMap::<_, Vec<_>>::new(), self.story.chapters[0].span);
        for body in self.managed(|_| true) {
            self.targets.homes[body.index()]
                .iter()
                .for_each(|&home| homes.entry(home.map).or_default().push((body, home)));
        }
        plan.lists.insert(
            Place::CommonEvent(upkeep),
            self.list(Setting::default(), span, "upkeep ", |this| this.write_upkeep(&homes)),
        );
        let queued = self.managed(|style| style.is_queued);
        if !queued.is_empty() {
            let list = self.list(Setting::default(), span, "", |this| this.write_queue(&queued));
            plan.lists.insert(Place::CommonEvent(self.numbers.kept(Number::CommonEvent, QUEUE)), list);
        }
        let scenes = self.targets.maps.iter().flatten();
        let maps: BTreeSet<_> =
            homes.keys().chain(scenes).chain([&self.project.system.start_map_id]).copied().collect();
        for map in maps.iter().filter_map(|map| self.project.maps.get(map)) {
            let list = self.list(Setting::default(), span, "", |this| {
                this.settle();
                for body in this.managed(|style| style.sleeps) {
                    let sleep = this.sleep(body);
                    this.when(Test::compare(sleep, Operator::Greater, Operand::Known(0)), |this| {
                        this.control(sleep, Some(Operator::Subtract), [0, 1])
                    });
                }
                this.emit(
                    code::COMMENT,
                    json!(["Written by storyproof; it keeps the pages of the story's events up to date."]),
                );
            });
            let name = format!("{OWN}{}", self.numbers.scope);
            let new = || map.events.iter().map(|event| event.id).max().unwrap_or(0) + 1;
            let event = map
                .events
                .iter()
                .find(|event| event.name == name && !plan.events.contains_key(&(map.id, event.id)))
                .map_or_else(new, |event| event.id);
            plan.events.insert(
                (map.id, event),
                vec![NewPage { name, like: 0, needs: Vec::new(), trigger: Page::PARALLEL, image: None, list }],
            );
        }
    }
}
