//! From a save to a game, in a story that may have been edited since.

use std::fmt;

use foldhash::HashMap;
use storyproof_engine::{
    Dice, Event, Input, Outcome, Pause, State,
    interpreter::{At, Control, Packed, Reader},
    step,
};
use storyproof_name::key;
use storyproof_story::*;

use crate::{
    Save, SaveError,
    format::{BodyState, Line, Position, Run, Value},
    spot,
};

/// A loaded game.
#[derive(Clone, Debug, PartialEq)]
pub struct Restored {
    /// Pick it up with `storyproof_engine::resume`.
    pub state: State,
    /// What the story no longer has room for. Empty if the save came over whole.
    pub lost: Vec<Lost>,
}

/// A part of a save that could not be carried over. Each holds the name that the save knows it by.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lost {
    /// The script that was running, under this heading. The rest of it does not run, and the player roams.
    Place(String),
    /// The player's scene. They are at the start of the chapter.
    Scene(String),
    /// A variable or an item that is gone or has another type.
    Value(String),
    /// A value outside its new range, to which it was clamped.
    Range(String),
    /// A body that is gone, or is in another chapter.
    Body(String),
    /// A current stage. The body is at the stage that its conditions give.
    Stage(String),
    /// That a heading, a label or a `once` was seen.
    Seen(String),
    /// The scene that a body was moved to, or the picture that it was given.
    Look(String),
}

struct Restorer<'s> {
    story: &'s Story,
    chapter: ChapterId,
    bodies: HashMap<String, BodyId>,
    /// Each body's headings and labels.
    marks: Vec<Vec<MarkId>>,
    words: Vec<u64>,
    lost: Vec<Lost>,
}

/// The first of `ids` with this name, preferring the very spelling, which is the usual case and needs no folding.
fn named<'s, I: Copy>(
    mut ids: impl Iterator<Item = I> + Clone,
    name_of: impl Fn(I) -> &'s str,
    name: &str,
) -> Option<I> {
    ids.clone().find(|&id| name_of(id) == name).or_else(|| {
        let wanted = key(name);
        ids.find(|&id| key(name_of(id)) == wanted)
    })
}

impl Save {
    /// The saved game in `story`. Fails only if there is no telling which chapter the player is in.
    pub fn restore(&self, story: &Story) -> Result<Restored, SaveError> {
        let scene = named(story.ids(), |scene: SceneId| &story[scene].name, &self.scene);
        let chapter = scene
            .map(|scene| story[scene].chapter)
            .or_else(|| named(story.ids(), |chapter: ChapterId| &story[chapter].name, &self.chapter));
        let chapter = chapter
            .or((story.chapters.len() == 1).then_some(ChapterId(0)))
            .ok_or_else(|| SaveError::NoSuchChapter(self.chapter.clone()))?;
        let running = story.rows::<BodyId>().filter(|(id, _)| story.chapter_of(*id).is_none_or(|own| own == chapter));
        let mut marks = vec![Vec::new(); story.bodies.len()];
        story
            .rows::<MarkId>()
            .filter(|(_, mark)| !mark.name.is_empty())
            .for_each(|(id, mark)| marks[mark.body.index()].push(id));
        let bodies = running.map(|(id, body)| (key(&body.name), id)).collect();
        let mut restorer =
            Restorer { story, chapter, bodies, marks, words: story.layout.start.clone(), lost: Vec::new() };

        // A world with no `scenes` has one with no name of the writer's, which becomes the first that they list.
        restorer.lost.extend((scene.is_none() && self.scene != "world").then(|| Lost::Scene(self.scene.clone())));
        let scene = scene.unwrap_or(story[chapter].first_scene);
        restorer.put(SlotId::SCENE, scene.0 as i32);
        let texts = restorer.values(self);
        let mut saved_bodies = vec![None; story.bodies.len()];
        for (name, saved) in &self.bodies {
            match restorer.body(name) {
                Some(body) => saved_bodies[body.index()] = Some(saved),
                None => restorer.lost.push(Lost::Body(name.clone())),
            }
        }
        let saved = || story.ids::<BodyId>().zip(&saved_bodies).filter_map(|(body, saved)| Some((body, (*saved)?)));
        saved().for_each(|(body, saved)| restorer.body_state(body, saved, scene));
        story.ids().zip(&saved_bodies).for_each(|(body, saved)| restorer.fire_new_stages(body, *saved));

        let sleepers =
            saved().filter(|(_, saved)| saved.sleep > 0).map(|(body, saved)| (body, Millis(saved.sleep))).collect();
        let control = restorer.control(&self.run);
        let mut state = State::from_parts(restorer.words, control, sleepers, (self.seed, self.rolls));
        texts.into_iter().for_each(|(variable, words)| state.set_text(story, variable, words));
        Ok(Restored { state: pause_again(story, state, &self.run), lost: restorer.lost })
    }
}

impl Restorer<'_> {
    /// Says whether the slot has room for the value.
    fn put(&mut self, slot: SlotId, value: i32) -> bool {
        self.story.field(slot).write(&mut self.words, value.into());
        self.get(slot) == value.into()
    }

    fn get(&self, slot: SlotId) -> i64 {
        self.story.field(slot).read(&self.words)
    }

    fn body(&self, name: &str) -> Option<BodyId> {
        self.bodies.get(&key(name)).copied()
    }

    fn mark(&self, body: BodyId, name: &str) -> Option<MarkId> {
        named(self.marks[body.index()].iter().copied(), |mark| &self.story[mark].name, name)
    }

    fn stage_number(&self, body: BodyId, name: &str) -> Option<i32> {
        match self.story[self.mark(body, name)?].kind {
            MarkKind::Stage(stage) if self.story[stage].when.is_none() => Some(self.story[stage].number),
            _ => None,
        }
    }

    /// Stores the numbers, and gives the texts, which need a state to hold them.
    fn values<'a>(&mut self, save: &'a Save) -> Vec<(VariableId, &'a str)> {
        let story = self.story;
        let running =
            story.rows::<VariableId>().filter(|(_, variable)| variable.chapter.is_none_or(|own| own == self.chapter));
        let mut variables = HashMap::default();
        for (id, variable) in running {
            variables.insert(key(&variable.name), id);
            // A numbered switch that the manifest has since given a name is still that switch.
            variables.extend(variable.number.map(|number| (key(&number.plain_name()), id)));
        }
        let mut texts = Vec::new();
        for (name, value) in &save.values {
            match (variables.get(&key(name)).map(|&id| (id, story[id].kind)), value) {
                (Some((id, Kind::Text)), Value::Text(words)) => texts.push((id, words.as_str())),
                (Some((id, Kind::Flag)), Value::Flag(truth)) => _ = self.put(story[id].slot, (*truth).into()),
                (Some((id, Kind::Int | Kind::Item { .. })), Value::Number(number)) => {
                    if !self.put(story[id].slot, *number) {
                        self.lost.push(Lost::Range(name.clone()));
                    }
                }
                (None, Value::Flag(false) | Value::Number(0)) => {}
                _ => self.lost.push(Lost::Value(name.clone())),
            }
        }
        for item in save.equipped.iter().filter_map(|name| variables.get(&key(name))).map(|&item| &story[item]) {
            let is_held = self.get(item.slot) > 0;
            item.equipped().into_iter().for_each(|equipped| _ = self.put(equipped, is_held.into()));
        }
        texts
    }

    fn body_state(&mut self, id: BodyId, saved: &BodyState, here: SceneId) {
        let (story, body) = (self.story, &self.story[id]);
        let full = |name: &str| format!("{}.{name}", body.name);
        let headings = saved.seen.iter().map(|name| (self.mark(id, name), name));
        let lines = saved.passed.iter().map(|spot| {
            (
                spot::find_mark(story, &|name| self.mark(id, name), spot),
                if spot.label.is_empty() { &spot.heading } else { &spot.label },
            )
        });
        for (mark, name) in headings.chain(lines).collect::<Vec<_>>() {
            match mark {
                Some(mark) => story[mark].seen.into_iter().for_each(|seen| _ = self.put(seen, 1)),
                None => self.lost.push(Lost::Seen(full(name))),
            }
        }
        match saved.stage.as_ref().map(|name| (self.stage_number(id, name), name)) {
            Some((Some(number), _)) => {
                self.put(body.current, number);
                self.put(
                    body.previous,
                    saved.previous.as_ref().and_then(|name| self.stage_number(id, name)).unwrap_or(0),
                );
            }
            Some((None, name)) => self.lost.push(Lost::Stage(full(name))),
            None => {}
        }
        for letter in (0..Body::SELF_SWITCHES).filter(|letter| saved.switches.contains(char::from(b'A' + letter))) {
            self.put(body.self_switch(letter), 1);
        }

        let scene = saved.scene.as_ref().map(|name| named(story.ids(), |scene: SceneId| &story[scene].name, name));
        let scene =
            scene.map(|scene| scene.filter(|&scene| body.stages.is_empty() || story[scene].bodies.contains(&id)));
        let sprite = saved.sprite.as_ref().map(|image| story.strings.iter().position(|string| string == image));
        let moved = scene.is_none_or(|scene| scene.is_some_and(|scene| self.put(body.location, scene.0 as i32)));
        let dressed = sprite.is_none_or(|image| image.is_some_and(|image| self.put(body.sprite, image as i32)));
        self.lost.extend((!moved || !dressed).then(|| Lost::Look(body.name.clone())));
        if let Some(presence) = saved.presence.map(|presence| presence as i32) {
            // An erasure that the story no longer has would never end.
            let is_stale = presence == Presence::Erased as i32 && !story[here].erasable.contains(&id);
            self.put(body.presence, if is_stale { Presence::Present as i32 } else { presence });
        }
    }

    /// A stage whose `after` holds, and did not when the game was saved, fires now.
    fn fire_new_stages(&mut self, id: BodyId, saved: Option<&BodyState>) {
        let (story, body) = (self.story, &self.story[id]);
        let has_its_stage =
            |saved: &&BodyState| saved.stage.as_ref().is_none_or(|name| self.stage_number(id, name).is_some());
        let fired: Vec<_> = saved
            .filter(has_its_stage)
            .iter()
            .flat_map(|saved| &saved.fired)
            .filter_map(|name| self.stage_number(id, name))
            .collect();
        let is_running = story.chapter_of(id) == Some(self.chapter);
        for stage in body.stages.iter().map(|&stage| &story[stage]).filter(|_| is_running) {
            let holds = |after| Reader::new(story, &mut Packed::new(story, &self.words[..])).holds(after) == Ok(true);
            let current = self.get(body.current) as i32;
            if current < stage.number && !fired.contains(&stage.number) && stage.after.is_some_and(holds) {
                self.put(body.previous, current);
                self.put(body.current, stage.number);
            }
        }
    }

    fn line(&self, line: &Line) -> Result<Pc, Lost> {
        let pc =
            self.body(&line.body).and_then(|body| spot::find_line(self.story, &|name| self.mark(body, name), line));
        pc.ok_or_else(|| Lost::Place(format!("{}.{}", line.body, line.spots.first().map_or("", |spot| &spot.heading))))
    }

    fn place(&self, run: &Run) -> Result<Control, Lost> {
        let story = self.story;
        let gone = |name: &String| Lost::Place(name.clone());
        let over = |outcome| Ok(Control { pause: Pause::Over(outcome), ..Control::default() });
        let at = match &run.at {
            Position::GameOver => return over(Outcome::GameOver),
            Position::Ending(name) => {
                return over(Outcome::Ending(
                    named(story.ids(), |ending: EndingId| &story[ending].name, name).ok_or_else(|| gone(name))?,
                ));
            }
            Position::Roaming | Position::Settling => At::Settle,
            Position::Triggering => At::Trigger,
            Position::Gate(name) => {
                At::Gate(named(story.ids(), |scene: SceneId| &story[scene].name, name).ok_or_else(|| gone(name))?)
            }
            Position::Line(line) => At::Script(self.line(line)?),
        };
        let runner = run.runner.as_ref().map(|name| self.body(name).ok_or_else(|| gone(name))).transpose()?;
        let stack = run.calls.iter().map(|call| Ok(self.line(call)?.next())).collect::<Result<_, _>>()?;
        Ok(Control {
            at,
            runner: runner.unwrap_or_default(),
            stack,
            steps: run.steps.min(storyproof_engine::STEP_LIMIT),
            ..Control::default()
        })
    }

    fn control(&mut self, run: &Run) -> Control {
        let mut control = self.place(run).map_err(|lost| self.lost.push(lost)).unwrap_or_default();
        for name in &run.queue {
            match self.body(name) {
                Some(body) => control.queue.push(body),
                None => self.lost.push(Lost::Body(name.clone())),
            }
        }
        control
    }
}

/// Every pause starts over when it is run again, so running the game finds its pause in the edited story.
/// If more than that would happen, the game is left ready, for the host to hear of it.
fn pause_again(story: &Story, mut state: State, run: &Run) -> State {
    let (mut answers, mut input) = (run.answers.iter(), Input::Continue);
    state.set_dice(Dice::Host);
    loop {
        let (mut trial, mut events) = (state.clone(), 0);
        if step(story, &mut trial, input, &mut |_: Event<'_>| events += 1).is_err()
            || events > 1
            || trial.control().at != state.control().at
        {
            break;
        }
        match (trial.pause(), &run.at) {
            (Pause::Ask(_), Position::Roaming) => {
                // The world had settled; the host is not asked the same again.
                state = state.with_pause(Pause::Roaming);
                break;
            }
            (Pause::Ask(code), _)
                if let Some((_, answer)) = answers.next().filter(|(text, _)| *text == story[code].text) =>
            {
                (state, input) = (trial, Input::Assume(*answer));
            }
            _ => {
                state = trial;
                break;
            }
        }
    }
    state.set_dice(Dice::Seeded);
    state
}

impl fmt::Display for Lost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Place(name) => write!(
                f,
                "the line of `{name}` at which the game was saved is gone, so the rest of that script does not run"
            ),
            Self::Scene(name) => write!(f, "the scene `{name}` is gone, so the player is at the start of the chapter"),
            Self::Value(name) => write!(f, "`{name}` is gone or has another type, so its value is dropped"),
            Self::Range(name) => write!(f, "the saved value of `{name}` is outside its range now, and was clamped"),
            Self::Body(name) => write!(f, "`{name}` is gone from this chapter, so what happened to it is dropped"),
            Self::Stage(name) => {
                write!(f, "the stage `{name}` is gone, so its body is at the stage that its conditions give")
            }
            Self::Seen(name) => {
                write!(f, "what was seen at `{name}` is gone or reworded, so it no longer counts as seen")
            }
            Self::Look(name) => write!(f, "`{name}` can no longer have the place or the picture that it was given"),
        }
    }
}
