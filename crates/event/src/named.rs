//! RPG Maker's own commands under names: `[Tint]: [-68, -68, 0, 68] 60 wait=true`.
//!
//! One table both reads and prints them. An entry lists a command's parameters in order:
//!
//! | Entry | Is |
//! | --- | --- |
//! | `!1` | that value, which is not written |
//! | `frames`, `"file`, `[tone`, `{arguments` | a number, text, a list, an object |
//! | `mode:on/off` | one of these words, which count from 0 |
//! | `@map`, `@variable`, `@actor`, `@who` | a number that has a name |
//! | `sound` | a file, with `volume=`, `pitch=` and `pan=` |
//! | `*line` | the rest of the line |
//! | `wait=false` | as above, written as `wait=true` and only if it differs |

use serde_json::{Value, json};

use crate::{Command, literal};

const FACING: &str = "facing:same//down//left//right//up=0";

const TABLE: &[(u32, &str, &[&str])] = &[
    (103, "InputNumber", &["@variable", "digits"]),
    (104, "SelectItem", &["@variable"]),
    (104, "SelectItem", &["@variable", "type:/regular/key/hidden-a/hidden-b"]),
    (113, "Break", &[]),
    (118, "Label", &["*name"]),
    (119, "GoTo", &["*name"]),
    (124, "StartTimer", &["!0", "seconds"]),
    (124, "StopTimer", &["!1"]),
    (129, "Join", &["@actor", "!0", "reset=false"]),
    (129, "Leave", &["@actor", "!1", "reset=false"]),
    (132, "BattleMusic", &["sound"]),
    (133, "VictoryMusic", &["sound"]),
    (134, "Saving", &["mode:off/on"]),
    (135, "Menu", &["mode:off/on"]),
    (136, "Encounters", &["mode:off/on"]),
    (137, "Formation", &["mode:off/on"]),
    (201, "Transfer", &["!0", "@map", "x", "y", FACING, "fade:black/white/none=0"]),
    (201, "TransferBy", &["!1", "@variable", "@variable", "@variable", FACING, "fade:black/white/none=0"]),
    (202, "PlaceVehicle", &["vehicle:boat/ship/airship", "!0", "@map", "x", "y"]),
    (203, "Place", &["@who", "!0", "x", "y", FACING]),
    (203, "PlaceBy", &["@who", "!1", "@variable", "@variable", FACING]),
    (204, "ScrollMap", &["way://down//left//right//up", "tiles", "speed=4"]),
    (206, "Board", &[]),
    (211, "Transparent", &["mode:on/off"]),
    (212, "Animate", &["@who", "animation", "wait=false"]),
    (
        213,
        "Emote",
        &["@who", "balloon:/surprise/question/music/heart/anger/sweat/cobweb/silence/idea/sleep", "wait=false"],
    ),
    (216, "Followers", &["mode:on/off"]),
    (217, "Gather", &[]),
    (221, "FadeOut", &[]),
    (222, "FadeIn", &[]),
    (223, "Tint", &["[tone", "frames", "wait=false"]),
    (224, "Flash", &["[color", "frames", "wait=false"]),
    (225, "ShakeScreen", &["power", "speed", "frames", "wait=false"]),
    (
        231,
        "ShowPicture",
        &[
            "number",
            "\"file",
            "origin:corner/center=0",
            "by:numbers/variables=0",
            "x",
            "y",
            "width=100",
            "height=100",
            "opacity=255",
            "blend=0",
        ],
    ),
    (
        232,
        "MovePicture",
        &[
            "number",
            "!0",
            "origin:corner/center=0",
            "by:numbers/variables=0",
            "x",
            "y",
            "width=100",
            "height=100",
            "opacity=255",
            "blend=0",
            "frames",
            "wait=false",
            "easing=0",
        ],
    ),
    (233, "RotatePicture", &["number", "speed"]),
    (234, "TintPicture", &["number", "[tone", "frames", "wait=false"]),
    (235, "ErasePicture", &["number"]),
    (236, "Weather", &["\"kind", "power", "frames", "wait=false"]),
    (241, "Music", &["sound"]),
    (242, "FadeMusic", &["seconds"]),
    (243, "SaveMusic", &[]),
    (244, "ResumeMusic", &[]),
    (245, "Ambience", &["sound"]),
    (246, "FadeAmbience", &["seconds"]),
    (249, "Jingle", &["sound"]),
    (250, "Sound", &["sound"]),
    (251, "StopSound", &[]),
    (261, "Movie", &["\"file"]),
    (281, "MapName", &["mode:on/off"]),
    (282, "Tileset", &["tileset"]),
    (283, "Battleback", &["\"floor", "\"wall"]),
    (284, "Parallax", &["\"file", "loop-x=false", "loop-y=false", "speed-x=0", "speed-y=0"]),
    (285, "ReadTile", &["@variable", "what", "!0", "x", "y"]),
    (285, "ReadTileBy", &["@variable", "what", "!1", "@variable", "@variable"]),
    (303, "InputName", &["@actor", "letters"]),
    (311, "ChangeHP", &["!0", "@actor", "way:gain/lose", "!0", "amount", "knockout=false"]),
    (312, "ChangeMP", &["!0", "@actor", "way:gain/lose", "!0", "amount"]),
    (313, "ChangeState", &["!0", "@actor", "way:add/remove", "state"]),
    (314, "Recover", &["!0", "@actor"]),
    (315, "ChangeExp", &["!0", "@actor", "way:gain/lose", "!0", "amount", "announce=false"]),
    (316, "ChangeLevel", &["!0", "@actor", "way:gain/lose", "!0", "amount", "announce=false"]),
    (
        317,
        "ChangeStat",
        &["!0", "@actor", "stat:hp/mp/attack/defense/magic/resistance/agility/luck", "way:gain/lose", "!0", "amount"],
    ),
    (318, "ChangeSkill", &["!0", "@actor", "way:learn/forget", "skill"]),
    (319, "ChangeEquipment", &["@actor", "slot", "item"]),
    (320, "ChangeName", &["@actor", "\"name"]),
    (322, "ChangeLooks", &["@actor", "\"file", "index", "\"file", "index"]),
    (322, "ChangeLooks", &["@actor", "\"file", "index", "\"file", "index", "\"battler"]),
    (340, "AbortBattle", &[]),
    (351, "OpenMenu", &[]),
    (352, "OpenSave", &[]),
    (354, "Title", &[]),
    (356, "Plugin", &["*line"]),
    (357, "PluginCommand", &["\"plugin", "\"command", "\"label", "{arguments"]),
];

/// The things that parameters name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Thing {
    Map,
    Variable,
    Actor,
    /// The player (-1), this event (0) or another.
    Who,
}

struct Entry<'a> {
    /// The mark before its name.
    kind: Option<char>,
    name: &'a str,
    words: &'a str,
    default: Option<Value>,
}

impl<'a> Entry<'a> {
    fn of(entry: &'a str) -> Self {
        let kind = entry.chars().next().filter(char::is_ascii_punctuation);
        let entry = &entry[usize::from(kind.is_some())..];
        let (entry, default) =
            entry.split_once('=').map_or((entry, None), |(entry, default)| (entry, default.parse().ok()));
        let (name, words) = entry.split_once(':').unwrap_or((entry, ""));
        Self { kind, name, words, default }
    }

    fn thing(&self) -> Option<Thing> {
        let things = [("map", Thing::Map), ("variable", Thing::Variable), ("actor", Thing::Actor), ("who", Thing::Who)];
        things.into_iter().find(|(name, _)| self.kind == Some('@') && *name == self.name).map(|(_, thing)| thing)
    }

    fn fits(&self, value: &Value) -> bool {
        match (self.kind, &self.default) {
            (Some('"' | '*'), _) => value.is_string(),
            (Some('['), _) => value.is_array(),
            (Some('{'), _) => value.is_object(),
            (_, Some(Value::Bool(_))) => value.is_boolean(),
            _ => value.is_i64(),
        }
    }

    fn read(&self, word: &str, number_of: &mut dyn FnMut(Thing, &str) -> Option<i64>) -> Option<Value> {
        let value = word.parse::<Value>().ok();
        let text = value.as_ref().and_then(Value::as_str).unwrap_or(word);
        let position = self.words.split('/').position(|known| !text.is_empty() && known.eq_ignore_ascii_case(text));
        match (&value, position, self.thing()) {
            (Some(value), ..) if self.fits(value) => Some(value.clone()),
            (_, Some(position), _) => Some(position.into()),
            (.., Some(thing)) => number_of(thing, text).map(Value::from),
            _ => (self.kind == Some('"')).then(|| text.into()),
        }
    }

    fn print(&self, value: &Value, name_of: &dyn Fn(Thing, i64) -> Option<String>) -> Option<String> {
        let number = value.as_i64();
        let word = number.and_then(|number| self.words.split('/').nth(number.try_into().ok()?));
        let name = self.thing().zip(number).and_then(|(thing, number)| name_of(thing, number));
        let text = word.filter(|word| !word.is_empty()).map(str::to_owned).or(name).map(Value::from);
        self.fits(value).then(|| bare_if_plain(text.as_ref().unwrap_or(value)))
    }
}

fn bare_if_plain(value: &Value) -> String {
    let is_plain = |text: &&str| {
        text.starts_with(char::is_alphabetic)
            && text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
            && text.parse::<Value>().is_err()
    };
    value.as_str().filter(is_plain).map_or_else(|| literal::print(value), str::to_owned)
}

const SOUND: [&str; 4] = ["\"name", "volume=90", "pitch=100", "pan=0"];

/// A row's entries, with a sound's written out.
fn entries(row: &'static [&'static str]) -> impl Iterator<Item = Entry<'static>> {
    (if row == ["sound"] { &SOUND } else { row }).iter().map(|entry| Entry::of(entry))
}

/// Every name.
pub fn names() -> impl Iterator<Item = &'static str> {
    TABLE.iter().map(|row| row.1)
}

/// How the command with this name is written.
pub fn usage(name: &str) -> Option<String> {
    let (_, name, row) = TABLE.iter().rfind(|row| row.1.eq_ignore_ascii_case(name))?;
    let word = |entry: Entry<'_>| {
        let words: Vec<_> = entry.words.split('/').filter(|word| !word.is_empty()).collect();
        match (entry.default, words.join("|")) {
            (Some(default), words) if words.is_empty() => format!("{}={default}", entry.name),
            (Some(_), words) => format!("{}={words}", entry.name),
            (None, words) if words.is_empty() => entry.name.to_uppercase(),
            (None, words) => words,
        }
    };
    let words: Vec<_> = entries(row).filter(|entry| entry.kind != Some('!')).map(word).collect();
    Some(if words.is_empty() { format!("[{name}]") } else { format!("[{name}]: {}", words.join(" ")) })
}

/// The command that `[name]: arguments` spells. `number_of` looks names up.
pub fn parse(name: &str, arguments: &str, number_of: &mut dyn FnMut(Thing, &str) -> Option<i64>) -> Option<Command> {
    let words = literal::split(arguments, char::is_whitespace);
    TABLE.iter().filter(|row| row.1.eq_ignore_ascii_case(name)).find_map(|&(code, _, row)| {
        let mut words = words.clone();
        let value = |entry: Entry<'_>| match (entry.kind, &entry.default) {
            (Some('!'), _) => entry.name.parse().ok(),
            (Some('*'), _) => {
                words.clear();
                Some(arguments.into())
            }
            (_, Some(default)) => {
                let is_it = |word: &&str| word.split_once('=').is_some_and(|(key, _)| key == entry.name);
                let Some(position) = words.iter().position(is_it) else { return Some(default.clone()) };
                entry.read(&words.remove(position)[entry.name.len() + 1..], number_of)
            }
            _ => {
                let is_keyed = |word: &str| {
                    word.split_once('=').is_some_and(|(key, _)| entries(row).any(|entry| entry.name == key))
                };
                entry.read(words.remove(words.iter().position(|word| !is_keyed(word))?), number_of)
            }
        };
        let mut parameters: Vec<Value> = entries(row).map(value).collect::<Option<_>>()?;
        if let (["sound"], [name, volume, pitch, pan]) = (row, &parameters[..]) {
            parameters = vec![json!({"name": name, "volume": volume, "pitch": pitch, "pan": pan})];
        }
        words.is_empty().then(|| crate::form::plain(&Command::new(code, parameters.into())))
    })
}

/// The spelling of a command in its essential form, if it has one. `name_of` gives the names.
pub fn print(command: &Command, name_of: &dyn Fn(Thing, i64) -> Option<String>) -> Option<String> {
    TABLE.iter().filter(|row| row.0 == command.code).find_map(|&(_, name, row)| {
        let sound = ["name", "volume", "pitch", "pan"].map(|key| command.get(0).get(key).cloned().unwrap_or(0.into()));
        let values = if row == ["sound"] && command.parameters.len() == 1 { &sound[..] } else { &command.parameters };
        let (mut words, mut keyed) = (Vec::new(), Vec::new());
        for (entry, value) in entries(row).zip(values) {
            match (entry.kind, &entry.default) {
                (Some('!'), _) if entry.name.parse().ok() == Some(value.clone()) => {}
                (Some('!'), _) => return None,
                (Some('*'), _) => {
                    let is_safe = |line: &&str| {
                        line.trim() == *line && !line.contains(char::is_control) && !line.contains("<!--")
                    };
                    words.push(value.as_str().filter(is_safe)?.to_owned());
                }
                (_, Some(default)) if default == value => {}
                (_, Some(_)) => keyed.push(format!("{}={}", entry.name, entry.print(value, name_of)?)),
                _ => words.push(entry.print(value, name_of)?),
            }
        }
        words.append(&mut keyed);
        let colon = if words.is_empty() { "" } else { ": " };
        (entries(row).count() == values.len()).then(|| format!("[{name}]{colon}{}", words.join(" ")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_read_is_printed_alike() {
        for line in [
            "[Transfer]: \"Old mill\" 4 9 facing=up",
            "[Tint]: [-68, 0, 0, 68] 60 wait=true",
            "[Sound]: \"Door 1\" pitch=120",
            "[Emote]: player heart",
            "[Plugin]: Quest add \"3\"",
        ] {
            let (name, arguments) = line[1..].split_once("]: ").unwrap();
            let command = parse(name, arguments, &mut |thing, _| Some(thing as i64)).unwrap();
            let name_of = |thing, _| Some(if thing == Thing::Map { "Old mill" } else { "player" }.into());
            assert_eq!(print(&command, &name_of).as_deref(), Some(line));
        }
        assert_eq!(parse("Tint", "[0, 0, 0, 0] soon", &mut |_, _| None), None);
    }
}
