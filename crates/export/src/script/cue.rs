//! Presentation: routes, balloons, sounds, pictures and the message box.

use storyproof_event::{Engine, Value, code, json, literal, named, route};
use storyproof_name::key;
use storyproof_project::Document;
use storyproof_story::*;

use super::{Exporter, Test, text::asset};

pub fn frames(time: Millis) -> i64 {
    time.0.saturating_mul(60).div_ceil(1000).min(i32::MAX as u64) as i64
}

/// RPG Maker's place for a direction among down, left, right and up.
fn order(direction: Direction) -> u32 {
    match direction {
        Direction::Down => 0,
        Direction::Left => 1,
        Direction::Right => 2,
        Direction::Up => 3,
    }
}

impl Exporter<'_, '_> {
    /// Without `effects`, a route leaves its switches alone.
    pub(super) fn cue(&mut self, id: CueId, effects: bool) {
        let sound = |file: &str, volume: &u8| json!([{"name": asset(file), "pitch": 100, "volume": volume}]);
        match &self.story[id] {
            Cue::Balloon { who, kind } => {
                let known = named::parse(
                    "Emote",
                    &format!("0 {}", literal::print(&kind.parse().unwrap_or(kind.as_str().into()))),
                    &mut |_, _| None,
                );
                let Some(balloon) = known.map(|command| command.int(1)) else {
                    let help = format!(
                        "write its number, or one of {}",
                        named::usage("Emote")
                            .unwrap_or_default()
                            .split(' ')
                            .nth(2)
                            .unwrap_or_default()
                            .replace('|', ", ")
                    );
                    return self.refuse(format!("RPG Maker has no balloon called `{kind}`"), &help);
                };
                self.act_on(who, |who| (code::BALLOON, json!([who, balloon, false])));
            }
            Cue::Animation { who, name } => match name.parse::<usize>().ok().or_else(|| self.animation_called(name)) {
                Some(animation) => self.act_on(who, |who| (code::ANIMATION, json!([who, animation, false]))),
                None => {
                    self.refuse(format!("the project has no animation called `{name}`"), "add it, or give its number")
                }
            },
            Cue::Move { who, route, wait } => {
                let route = self.route(
                    route.iter().copied().filter(|step| effects || !matches!(step, RouteStep::Switch(..))),
                    *wait,
                );
                self.act_on(who, |who| (code::MOVE_ROUTE, json!([who, route])));
            }
            Cue::Warp { who: Actor::Player, x, y } => {
                let route = self.route([RouteStep::GoTo(*x, *y)], true);
                self.emit(code::MOVE_ROUTE, json!([-1, route]));
            }
            Cue::Warp { who, x, y } => self.act_on(who, |who| (code::PLACE_EVENT, json!([who, 0, x, y, 0]))),
            Cue::Sound { file, volume } => self.emit(code::PLAY_SE, sound(file, volume)),
            Cue::Music { file, volume } => {
                self.emit(code::PLAY_BGM, sound(file.as_deref().unwrap_or_default(), volume))
            }
            Cue::Picture { file: Some(file), x, y } => {
                self.emit(code::SHOW_PICTURE, json!([1, asset(file), 0, 0, x, y, 100, 100, 255, 0]))
            }
            Cue::Picture { .. } => self.emit(code::ERASE_PICTURE, json!([1])),
            Cue::Scroll { direction, tiles, time } => {
                // At each speed, a tile takes 256 frames halved that many times.
                let speed = (1..=6).min_by_key(|speed| (i64::from(*tiles) * (256 >> speed) - frames(*time)).abs());
                self.emit(code::SCROLL_MAP, json!([2 * order(*direction) + 2, tiles, speed]));
            }
            Cue::Shake { time, power } => self.emit(code::SHAKE, json!([power, 5, frames(*time), true])),
            Cue::Wait(time) => self.emit(code::WAIT, json!([frames(*time)])),
            Cue::Dialog(DialogSetting::Position(position)) => self.window.position = *position as i64,
            Cue::Dialog(DialogSetting::Skin(skin)) => self.dialog("skin", skin),
            Cue::Dialog(DialogSetting::Other(setting, value)) => self.dialog(setting, value),
        }
    }

    fn dialog(&mut self, setting: &str, value: &str) {
        let among =
            |words: [&str; 3]| words.iter().position(|word| *word == key(value)).map(|position| position as i64);
        let (background, window) = (among(["window", "dim", "clear"]), &mut self.window);
        let known = match key(setting).as_str() {
            "background" => background.map(|background| window.background = background),
            "list background" => background.map(|background| window.list_background = background),
            "list" => among(["left", "middle", "right"]).map(|position| window.list_position = position),
            "default" => value.parse::<u8>().ok().map(|option| window.default_option = i64::from(option) - 1),
            _ => None,
        };
        if known.is_none() {
            self.hook("Dialog", &format!("{setting} {value}"));
            let help = "it is passed on as a plugin command, or in VX Ace to `story_command`, and does nothing unless you answer that";
            self.warn(format!("RPG Maker's message box has no `{setting} {value}`"), help);
        }
    }

    fn animation_called(&self, name: &str) -> Option<usize> {
        let rows = Document::open(&self.project.folder, "Animations").ok()?.value;
        rows.as_array()?.iter().position(|row| row["name"].as_str().is_some_and(|other| key(other) == key(name)))
    }

    /// Writes a command for a character. An event's number means it only on its own map.
    fn act_on(&mut self, who: &Actor, command: impl Fn(i64) -> (u32, Value)) {
        let (story, own) = (self.story, self.setting.event);
        let write = |this: &mut Self, who: i64| {
            let (code, parameters) = command(who);
            this.emit(code, parameters);
        };
        let mut events: Vec<(u32, u32)> = match *who {
            Actor::Player => return write(self, -1),
            Actor::Event(id) => return write(self, id.into()),
            Actor::Runner if own.is_some() || self.targets.homes[self.setting.runner.index()].is_empty() => {
                return write(self, 0);
            }
            _ => who
                .body(self.setting.runner)
                .iter()
                .flat_map(|body| &self.targets.homes[body.index()])
                .map(|home| (home.map, home.event))
                .collect(),
        };
        let name = story.actor_name(who, self.setting.runner).unwrap_or_default();
        if events.is_empty() {
            let number = key(&name).strip_prefix("ev").and_then(|digits| digits.parse::<u32>().ok());
            for map in self.project.maps.values() {
                let named = map.events.iter().find(|event| key(&event.name) == key(&name)).map(|event| event.id);
                events.extend(
                    named.or(number.filter(|_| own.is_some_and(|own| own.0 == map.id))).map(|event| (map.id, event)),
                );
            }
        }
        let stays = self.setting.is_verbatim || story.any_heading_starts || story.scenes.len() == 1;
        match events.iter().find(|event| stays && own.is_some_and(|own| own.0 == event.0)) {
            Some(event) => write(self, event.1.into()),
            None if events.is_empty() => {
                self.refuse(format!("the project has no event called `{name}`"), "name an event so, or give its number")
            }
            None => {
                let map = self.map_number();
                events
                    .into_iter()
                    .for_each(|event| self.when(Test::is(map, event.0.into()), |this| write(this, event.1.into())));
            }
        }
    }

    fn route(&mut self, steps: impl IntoIterator<Item = RouteStep>, waits: bool) -> Value {
        let (mut list, mut repeats, mut skips) = (Vec::new(), false, false);
        for step in steps {
            let toggle = |on: bool, code: u32| (code + u32::from(!on), Vec::new(), 1);
            let (code, parameters, count): (u32, Vec<Value>, u32) = match step {
                RouteStep::Step(direction, count) => (1 + order(direction), Vec::new(), count),
                RouteStep::Forward(count) => (12, Vec::new(), count),
                RouteStep::Back(count) => (13, Vec::new(), count),
                RouteStep::Jump(x, y) => (route::JUMP, vec![x.into(), y.into()], 1),
                RouteStep::GoTo(x, y) => {
                    let method = if self.engine == Engine::Ace { "moveto" } else { "this.locate" };
                    (route::SCRIPT, vec![format!("{method}({x}, {y})").into()], 1)
                }
                RouteStep::Face(direction) => (16 + order(direction), Vec::new(), 1),
                RouteStep::TurnRight => (20, Vec::new(), 1),
                RouteStep::TurnLeft => (21, Vec::new(), 1),
                RouteStep::TurnAbout => (22, Vec::new(), 1),
                RouteStep::Stepping(on) => toggle(on, 33),
                RouteStep::FixFacing(on) => toggle(on, 35),
                RouteStep::PassThrough(on) => toggle(on, route::THROUGH_ON),
                RouteStep::Invisible(on) => toggle(on, 39),
                RouteStep::Speed(speed) => (29, vec![speed.into()], 1),
                RouteStep::Frequency(frequency) => (30, vec![frequency.into()], 1),
                RouteStep::Opacity(opacity) => (42, vec![opacity.into()], 1),
                RouteStep::Wait(frames) => (15, vec![frames.into()], 1),
                RouteStep::Switch(id, on) => (route::SWITCH_ON + u32::from(!on), vec![id.into()], 1),
                RouteStep::RpgMaker(code, parameters) => {
                    (repeats, skips) = (repeats || code == route::REPEATS, skips || code == route::SKIPS);
                    (
                        code,
                        literal::parse_list(&self.story[parameters]).unwrap_or_default(),
                        (code < route::REPEATS).into(),
                    )
                }
            };
            list.extend(std::iter::repeat_n(route::step(code, &parameters), count as usize));
        }
        list.push(route::step(route::END, &[]));
        // A step that is blocked would freeze the game, and only a route from the editor was made for its map.
        let skips = skips || !self.setting.is_verbatim;
        json!({"list": list, "repeat": repeats, "skippable": skips, "wait": waits})
    }
}
