//! The arguments of presentation commands.

use storyproof_diagnostic::Code;
use storyproof_event::{literal, route};
use storyproof_story::*;
use storyproof_syntax::{Fragment, arguments};

use super::{Resolver, command::Command};
use crate::{model::StepKind, names::name_key};

const FRAMES_A_SECOND: u64 = 60;

const LONGEST_ROUTE: u64 = 100_000;

/// A time with its unit, or a bare number of frames as RPG Maker counts them.
fn time(word: Fragment<'_>) -> Option<Millis> {
    arguments::time(word).or_else(|| Some(Millis(u64::from(word.unquoted().number::<u32>()?) * 1000 / FRAMES_A_SECOND)))
}

fn within(word: Fragment<'_>, range: std::ops::RangeInclusive<u8>) -> Option<u8> {
    word.unquoted().number().filter(|number| range.contains(number))
}

fn one_of<T: Copy>(word: Fragment<'_>, choices: &[(&str, T)]) -> Option<T> {
    choices.iter().find(|(name, _)| word.unquoted().is(name)).map(|(_, value)| *value)
}

fn owned(word: Fragment<'_>) -> String {
    word.unquoted().literal().into()
}

impl Resolver<'_> {
    pub(super) fn cue(&mut self, command: Command, text: Fragment<'_>) -> Option<Cue> {
        let words = self.ok(arguments::words(text))?;
        let joined = |words: &[Fragment<'_>]| match words {
            [] => text.until(0),
            [first, ..] => text
                .until((words[words.len() - 1].span().end - text.start) as usize)
                .from((first.start - text.start) as usize),
        };
        let number = |word: Fragment<'_>| word.unquoted().number::<i32>();
        let cue = match (command, &words[..]) {
            (Command::Balloon, [who @ .., kind]) => {
                Some(Cue::Balloon { who: self.actor(joined(who))?, kind: owned(*kind) })
            }
            (Command::Animation, [who @ .., name]) => {
                Some(Cue::Animation { who: self.actor(joined(who))?, name: owned(*name) })
            }
            (Command::Warp, [who @ .., x, y]) => {
                let who = self.actor(joined(who))?;
                number(*x).zip(number(*y)).map(|(x, y)| Cue::Warp { who, x, y })
            }
            (Command::PlaySE | Command::PlayMusic, _) => {
                let (file, volume) = match &words[..] {
                    [file @ .., volume] if !file.is_empty() && volume.enclosed('"').is_some() => {
                        (joined(file), within(*volume, 0..=100))
                    }
                    _ => (text, Some(100)),
                };
                volume.map(|volume| match command {
                    Command::PlaySE => Cue::Sound { file: owned(file), volume },
                    _ => Cue::Music { file: Some(owned(file)).filter(|file| !file.is_empty()), volume },
                })
            }
            (Command::Picture, _) => {
                let (file, (x, y)) = match &words[..] {
                    [file @ .., x, y] if let Some(place) = number(*x).zip(number(*y)) => (joined(file), place),
                    _ => (text, (0, 0)),
                };
                Some(Cue::Picture { file: Some(owned(file)).filter(|file| !file.is_empty()), x, y })
            }
            (Command::Scroll, [direction, tiles, rest @ ..]) if rest.len() <= 1 => {
                let ways = [
                    ("up", Direction::Up),
                    ("left", Direction::Left),
                    ("down", Direction::Down),
                    ("right", Direction::Right),
                ];
                let time = rest.first().map_or(Some(Millis(1000)), |word| time(*word));
                let parts = one_of(*direction, &ways).zip(tiles.unquoted().number()).zip(time);
                parts.map(|((direction, tiles), time)| Cue::Scroll { direction, tiles, time })
            }
            (Command::Shake, [] | [_] | [_, _]) => {
                let time = words.first().map_or(Some(Millis(500)), |word| time(*word));
                time.zip(words.get(1).map_or(Some(5), |word| within(*word, 1..=9)))
                    .map(|(time, power)| Cue::Shake { time, power })
            }
            (Command::Wait, _) => time(text).map(Cue::Wait),
            (Command::Dialog, [setting, value]) if setting.is("position") => {
                let places =
                    [("top", BoxPosition::Top), ("middle", BoxPosition::Middle), ("bottom", BoxPosition::Bottom)];
                one_of(*value, &places).map(|place| Cue::Dialog(DialogSetting::Position(place)))
            }
            (Command::Dialog, [setting, value]) if setting.is("skin") => {
                Some(Cue::Dialog(DialogSetting::Skin(owned(*value))))
            }
            (Command::Dialog, [setting, value]) => {
                Some(Cue::Dialog(DialogSetting::Other(owned(*setting), owned(*value))))
            }
            _ => None,
        };
        cue.or_else(|| self.fail(command.misused(text)))
    }

    /// A route is presentation, but its switches are story effects, which follow it as assignments.
    pub(super) fn move_route(&mut self, command: Command, text: Fragment<'_>, kinds: &mut Vec<StepKind>) -> Option<()> {
        let (who, route) = self.last_word(text)?;
        let route = route.enclosed('"').or_else(|| self.fail(command.misused(text)))?;
        let who = self.actor(who);
        let step = |token| match route::parse_own(token) {
            Some((code, parameters)) => Some(RouteStep::RpgMaker(code, self.string(&literal::print_list(&parameters)))),
            None => self.ok(arguments::route_token(route.part(token))),
        };
        let route: Vec<_> =
            literal::split(route.text, char::is_whitespace).into_iter().map(step).collect::<Option<_>>()?;
        let length = |step: &RouteStep| match *step {
            RouteStep::Step(_, count) | RouteStep::Forward(count) | RouteStep::Back(count) => u64::from(count),
            _ => 1,
        };
        if route.iter().map(length).sum::<u64>() > LONGEST_ROUTE {
            return self.fail(
                text.error(Code::TooLarge, format!("this route has more than {LONGEST_ROUTE} steps"))
                    .help("shorten it"),
            );
        }
        let cue = self.story.add(Cue::Move { who: who?, route: route.clone(), wait: command == Command::Move });
        kinds.push(StepKind::Do(Instr::Cue(cue)));
        for step in route {
            if let RouteStep::Switch(id, on) = step {
                let switch = self.numbered(Numbered { table: Table::Switch, id }, None, text)?;
                kinds.push(StepKind::Do(Instr::Set(switch, self.constant(on.into()))));
            }
        }
        Some(())
    }

    pub(super) fn actor(&mut self, name: Fragment<'_>) -> Option<Actor> {
        let key = name_key(name);
        Some(match (name.number::<i64>(), key.as_str()) {
            (Some(-1), _) => Actor::Player,
            (Some(0), _) => Actor::Runner,
            (Some(id), _) if let Ok(id) = id.try_into() => Actor::Event(id),
            _ if self.names.bodies.contains_key(&key) => Actor::Body(self.body(name)?),
            _ if let Some(&member) = self.names.cast.get(&key) => {
                Actor::Cast(self.lookup().note(name, crate::Symbol::Cast, member))
            }
            (_, "player") => Actor::Player,
            (_, "" | "self" | "event") => Actor::Runner,
            _ if !self.has_manifest() => Actor::Named(owned(name)),
            _ => Actor::Body(self.body(name)?),
        })
    }
}
