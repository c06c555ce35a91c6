//! The steps of move routes, between RPG Maker's numbers and a story's shorthand.

use serde_json::{Value, json};

use crate::{int, literal};

/// Ends every route.
pub const END: u32 = 0;
/// A jump by x and y.
pub const JUMP: u32 = 14;
/// Turns a switch on; the next number turns it off.
pub const SWITCH_ON: u32 = 27;
/// Turns a switch off.
pub const SWITCH_OFF: u32 = 28;
/// Walks through everything from here on.
pub const THROUGH_ON: u32 = 37;
/// Is blocked again.
pub const THROUGH_OFF: u32 = 38;
/// Runs a script.
pub const SCRIPT: u32 = 45;
/// Stands in a story's route for "repeat it for ever".
pub const REPEATS: u32 = 1000;
/// Stands in a story's route for "skip a step that is blocked".
pub const SKIPS: u32 = 1001;

/// The tokens that take a count, or one number, straight after them.
const COUNTED: [(u32, &str); 6] = [(1, "s"), (2, "a"), (3, "d"), (4, "w"), (12, "f"), (13, "b")];
const NUMBERED: [(u32, &str); 6] = [(15, "W"), (SWITCH_ON, "X"), (SWITCH_OFF, "x"), (29, "v"), (30, "V"), (42, "o")];
const PLAIN: [(u32, &str); 15] = [
    (16, "S"),
    (17, "A"),
    (18, "D"),
    (19, "W"),
    (20, "R"),
    (21, "L"),
    (22, "B"),
    (33, "STEP"),
    (34, "step"),
    (35, "FIX"),
    (36, "fix"),
    (THROUGH_ON, "PASS"),
    (THROUGH_OFF, "pass"),
    (39, "T"),
    (40, "t"),
];
/// The steps that only RPG Maker has.
const ITS_OWN: [(u32, &str); 19] = [
    (5, "sa"),
    (6, "sd"),
    (7, "wa"),
    (8, "wd"),
    (9, "wander"),
    (10, "approach"),
    (11, "retreat"),
    (23, "LR"),
    (24, "ANY"),
    (25, "TOWARD"),
    (26, "AWAY"),
    (31, "WALK"),
    (32, "walk"),
    (41, "image"),
    (43, "blend"),
    (44, "sound"),
    (SCRIPT, "script"),
    (REPEATS, "repeat"),
    (SKIPS, "skip"),
];

/// A step in its essential form.
pub fn step(code: u32, parameters: &[Value]) -> Value {
    if parameters.is_empty() { json!({"code": code}) } else { json!({"code": code, "parameters": parameters}) }
}

/// The number and the parameters of each step of a route.
pub fn steps(route: &Value) -> impl Iterator<Item = (u32, &[Value])> + Clone {
    let steps = route["list"].as_array().into_iter().flatten();
    let steps =
        steps.map(|step| (int(&step["code"]) as u32, step["parameters"].as_array().map_or(&[][..], Vec::as_slice)));
    steps.take_while(|step| step.0 != END)
}

/// Whether a route has a step with this code.
pub fn has(route: &Value, code: u32) -> bool {
    steps(route).any(|step| step.0 == code)
}

/// Reads a token for one of the steps that only RPG Maker has, such as `wander` or `image(Actor1, 2)`.
pub fn parse_own(token: &str) -> Option<(u32, Vec<Value>)> {
    let (name, inside) = token.strip_suffix(')').and_then(|open| open.split_once('(')).unwrap_or((token, ""));
    let code = ITS_OWN.iter().find(|known| known.1 == name)?.0;
    let parts: Vec<_> = inside.split(',').map(str::trim).collect();
    let number = |text: &str| text.parse::<i64>().ok();
    let parameters = match (code, &parts[..]) {
        (41, [file, index]) => vec![(*file).into(), number(index)?.into()],
        (43, [mode]) => vec![number(mode)?.into()],
        (44, [file, volume, pitch]) => vec![json!({"name": file, "pitch": number(pitch)?, "volume": number(volume)?})],
        (44, [file, volume, pitch, pan]) => {
            vec![json!({"name": file, "pan": number(pan)?, "pitch": number(pitch)?, "volume": number(volume)?})]
        }
        (SCRIPT, _) => vec![inside.into()],
        (..41 | REPEATS.., [""]) => Vec::new(),
        _ => return None,
    };
    Some((code, parameters))
}

fn print_own(code: u32, parameters: &[Value]) -> Option<String> {
    let name = ITS_OWN.iter().find(|known| known.0 == code)?.1;
    let parts: Vec<&Value> = match parameters {
        [sound @ Value::Object(_)] => {
            ["name", "volume", "pitch", "pan"].iter().filter_map(|key| sound.get(key)).collect()
        }
        _ => parameters.iter().collect(),
    };
    let parts: Vec<_> =
        parts.iter().map(|part| part.as_str().map_or_else(|| part.to_string(), str::to_owned)).collect();
    let token = if parts.is_empty() { name.into() } else { format!("{name}({})", parts.join(", ")) };
    let is_safe = !token.contains(['"', '“', '”', '＂', '`', '｀', '\n', '\r', '\0']) && !token.contains("<!--");
    let is_one = literal::split(&format!("{token} w1"), char::is_whitespace).len() == 2;
    (is_safe && is_one && parse_own(&token)? == (code, parameters.to_vec())).then_some(token)
}

/// A route in shorthand, if all of its steps have one.
pub fn print(route: &Value) -> Option<String> {
    let steps: Vec<_> = steps(route).collect();
    let find = |table: &[(u32, &'static str)], code| table.iter().find(|known| known.0 == code).map(|known| known.1);
    let token = |run: &[(u32, &[Value])]| {
        let (code, parameters) = run[0];
        let range = match code {
            29 => 1..=6,
            30 => 1..=5,
            42 => 0..=255,
            SWITCH_ON | SWITCH_OFF => 1..=999_999_999,
            _ => 0..=999_999_999,
        };
        match parameters {
            [] if let Some(letter) = find(&COUNTED, code) => Some(format!("{letter}{}", run.len())),
            [] if let Some(word) = find(&PLAIN, code) => Some(word.into()),
            [number] if let Some(letter) = find(&NUMBERED, code) => {
                number.as_i64().filter(|number| range.contains(number)).map(|number| format!("{letter}{number}"))
            }
            [x, y] if code == JUMP => Some(format!("j{}.{}", x.as_i64()?, y.as_i64()?)),
            _ => print_own(code, parameters),
        }
    };
    let flags = ["repeat", "skip"].into_iter().zip(["repeat", "skippable"]).filter(|(_, key)| route[key] == true);
    let runs = steps.chunk_by(|a, b| a == b && find(&COUNTED, a.0).is_some()).map(token);
    let tokens: Option<Vec<_>> = flags.map(|(word, _)| Some(word.to_owned())).chain(runs).collect();
    Some(tokens?.join(" "))
}
