//! Turns bodies into the pages of their events.

use storyproof_event::{code, json};
use storyproof_project::{Need, Page};
use storyproof_story::*;

use crate::{
    NewPage,
    numbers::Kind as Number,
    script::{Exporter, Operand, Setting, Test},
    targets::Home,
};

/// One page of a managed body.
#[derive(Clone, Copy, PartialEq)]
pub struct Showing {
    /// `None` while it has no active stage.
    pub stage: Option<StageId>,
    pub runs_by_itself: bool,
}

impl Exporter<'_, '_> {
    /// Lets the pages of managed bodies catch up with what a script has done.
    pub fn settle(&mut self) {
        self.upkeep
            .filter(|_| !self.setting.is_verbatim)
            .into_iter()
            .for_each(|upkeep| self.emit(code::COMMON_EVENT, json!([upkeep])));
    }

    fn page(&mut self, body: BodyId, home: Home, stage: Option<StageId>, write: impl FnOnce(&mut Self)) -> NewPage {
        let (story, stage) = (self.story, stage.map(|stage| &self.story[stage]));
        let is_verbatim = self.is_an_imported_event(body) && !self.styles[body.index()].is_managed;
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

    pub fn plain_pages(&mut self, body: BodyId, home: Home) -> Vec<NewPage> {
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
        self.numbers.kept(Number::Variable, &format!("{} page{scene}", story[body].name))
    }

    pub fn managed_pages(&mut self, body: BodyId, home: Home) -> Vec<NewPage> {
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
}
