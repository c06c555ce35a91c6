//! What a story can ask of RPG Maker itself: `$facing(player, up)` in a condition, `$x(self)` as a value.

use serde_json::{Value, json};

use crate::{int, literal};

/// How a condition on a variable compares, by RPG Maker's number.
pub const SIGNS: [&str; 6] = ["==", ">=", "<=", ">", "<", "!="];
/// The same for a condition on gold.
pub const GOLD_SIGNS: [&str; 3] = [">=", "<=", "<"];

const DIRECTIONS: [(&str, i64); 4] = [("down", 2), ("left", 4), ("right", 6), ("up", 8)];
const OF_CHARACTERS: [&str; 5] = ["$x", "$y", "$direction", "$screen_x", "$screen_y"];
const OF_THE_GAME: [&str; 10] =
    ["$map", "$party_size", "$gold", "$steps", "$play_time", "$timer", "$saves", "$battles", "$wins", "$escapes"];

/// The function's name and what is in its brackets.
fn call(text: &str) -> (&str, &str) {
    text.strip_suffix(')').and_then(|open| open.split_once('(')).unwrap_or((text, ""))
}

fn who(word: &str) -> Option<i64> {
    match word.trim() {
        "player" => Some(-1),
        "self" => Some(0),
        id => id.parse().ok(),
    }
}

fn print_who(who: i64) -> String {
    match who {
        -1 => "player".into(),
        0 => "self".into(),
        id => id.to_string(),
    }
}

fn print_script(code: &Value) -> Option<String> {
    let is_safe =
        |code: &&str| !code.contains(['`', '\n', '\r', '\0']) && !code.contains("<!--") && !code.contains("{#");
    code.as_str().filter(is_safe).map(|code| format!("$script({code})"))
}

/// The parameters of the Conditional Branch that a host condition stands for. Any other is a script.
pub fn condition(text: &str) -> Vec<Value> {
    let known = || match call(text) {
        ("$facing", arguments) => {
            let (character, way) = arguments.split_once(',')?;
            Some(vec![
                6.into(),
                who(character)?.into(),
                DIRECTIONS.iter().find(|known| known.0 == way.trim())?.1.into(),
            ])
        }
        ("$button", button) => Some(vec![11.into(), button.parse::<i64>().map_or(button.into(), Value::from)]),
        ("$script", code) => Some(vec![12.into(), code.into()]),
        ("$condition", parameters) => literal::parse_list(parameters),
        _ => None,
    };
    known().unwrap_or_else(|| vec![12.into(), text.into()])
}

/// What [`condition`] reads.
pub fn print_condition(parameters: &[Value]) -> String {
    let text = match (parameters.first().map(int), parameters) {
        (Some(6), [_, character, way]) => (DIRECTIONS.iter().find(|known| known.1 == int(way)))
            .map(|(way, _)| format!("$facing({}, {way})", print_who(int(character)))),
        (Some(11), [_, button]) => Some(format!("$button({})", button.to_string().trim_matches('"'))),
        (Some(12), [_, code]) => print_script(code),
        _ => None,
    };
    text.filter(|text| condition(text) == parameters)
        .unwrap_or_else(|| format!("$condition({})", literal::print_list(parameters)))
}

/// The operand of Control Variables that a value stands for, from its kind on.
pub fn operand(text: &str) -> Option<Vec<Value>> {
    let (function, arguments) = call(text);
    let position = |names: &[&str]| names.iter().position(|name| *name == function);
    let operand = match function {
        "random" => {
            let (least, most) = arguments.split_once(',')?;
            json!([2, least.trim().parse::<i32>().ok()?, most.trim().parse::<i32>().ok()?])
        }
        "$script" => json!([4, arguments]),
        "$value" => literal::parse_list(arguments)?.into(),
        _ if let Some(what) = position(&OF_CHARACTERS) => json!([3, 5, who(arguments)?, what]),
        _ => json!([3, 7, position(&OF_THE_GAME)?, 0]),
    };
    operand.as_array().cloned()
}

/// What [`operand`] reads.
pub fn print_operand(parameters: &[Value]) -> String {
    let text = match parameters.iter().map(int).collect::<Vec<_>>()[..] {
        [2, least, most] => Some(format!("random({least}, {most})")),
        [3, 5, who, what] => OF_CHARACTERS.get(what as usize).map(|name| format!("{name}({})", print_who(who))),
        [3, 7, what, _] => OF_THE_GAME.get(what as usize).map(|name| (*name).into()),
        [4, _] => print_script(&parameters[1]),
        _ => None,
    };
    text.filter(|text| operand(text).as_deref() == Some(parameters))
        .unwrap_or_else(|| format!("$value({})", literal::print_list(parameters)))
}
