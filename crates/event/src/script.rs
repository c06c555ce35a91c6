//! The lines of Ruby and JavaScript that do no more than an event command does.

use serde_json::{Value, json};

use crate::{Command, code::*};

/// What a line gave for each placeholder: `#` is a number, `?` true or false, and `@` a self switch's letter.
fn fill(template: &str, mut line: &str) -> Option<Vec<i64>> {
    let mut found = Vec::new();
    for wanted in template.chars() {
        line = line.trim_start();
        let length = match wanted {
            '#' => {
                let length = line.char_indices().find(|&(at, c)| !c.is_ascii_digit() && (at, c) != (0, '-'));
                let digits = &line[..length.map_or(line.len(), |(at, _)| at)];
                // Both languages read a leading zero as octal.
                found.push(digits.parse::<i32>().ok().filter(|number| number.to_string() == digits)?.into());
                digits.len()
            }
            '?' => {
                let truth = ["false", "true"].iter().position(|word| line.starts_with(word))?;
                found.push(truth as i64);
                5 - truth
            }
            '@' => {
                let [open @ (b'"' | b'\''), letter @ b'A'..=b'D', close, ..] = *line.as_bytes() else { return None };
                found.push(letter.into());
                (open == close).then_some(3)?
            }
            // In a template, `~` is Ruby's question mark and `%` its at sign.
            _ => line
                .starts_with(match wanted {
                    '~' => '?',
                    '%' => '@',
                    _ => wanted,
                })
                .then_some(1)?,
        };
        line = &line[length..];
    }
    line.trim().is_empty().then_some(found)
}

/// What `line` gives for the first of `templates` that it fits.
fn fits<const N: usize>(line: &str, templates: &[&str]) -> Option<[i64; N]> {
    templates.iter().find_map(|template| fill(template, line)?.try_into().ok())
}

const BAGS: [(u32, &str, &str); 3] = [
    (ITEMS, "$data_items", "$dataItems"),
    (WEAPONS, "$data_weapons", "$dataWeapons"),
    (ARMORS, "$data_armors", "$dataArmors"),
];

fn change(line: &str) -> Option<Command> {
    let by = |amount: i64, loses: bool| [i64::from((amount < 0) != loses), 0, amount.abs()];
    for (loses, verb) in [(false, "gain"), (true, "lose")] {
        if let Some([amount]) =
            fits(line, &[&format!("$game_party.{verb}_gold(#)"), &format!("$gameParty.{verb}Gold(#)")])
        {
            return Some(Command::new(GOLD, json!(by(amount, loses))));
        }
        for (code, ruby, js) in BAGS {
            let templates =
                [format!("$game_party.{verb}_item({ruby}[#],#)"), format!("$gameParty.{verb}Item({js}[#],#)")];
            if let Some([id @ (1..), amount]) = fits(line, &[&templates[0], &templates[1]]) {
                let [way, _, amount] = by(amount, loses);
                return Some(Command::new(code, json!([id, way, 0, amount])));
            }
        }
        let verb = if loses { "remove" } else { "add" };
        if let Some([id @ (1..)]) =
            fits(line, &[&format!("$game_party.{verb}_actor(#)"), &format!("$gameParty.{verb}Actor(#)")])
        {
            return Some(Command::new(PARTY_MEMBER, json!([id, i64::from(loses), false])));
        }
    }
    None
}

fn assignment(line: &str) -> Option<Command> {
    let variable =
        |id: i64, operation: usize, number: i64| Command::new(VARIABLES, json!([id, id, operation, 0, number]));
    if let Some([id @ (1..), on]) = fits(line, &["$game_switches[#]=?", "$gameSwitches.setValue(#,?)"]) {
        return Some(Command::new(SWITCHES, json!([id, id, 1 - on])));
    } else if let Some([id @ (1..), number]) = fits(line, &["$game_variables[#]=#", "$gameVariables.setValue(#,#)"]) {
        return Some(variable(id, 0, number));
    }
    (1..).zip(['+', '-', '*']).find_map(|(operation, sign)| {
        let long = [
            &format!("$game_variables[#]=$game_variables[#]{sign}#"),
            &format!("$gameVariables.setValue(#,$gameVariables.value(#){sign}#)"),
        ];
        let long =
            fits(line, &long.map(String::as_str)).and_then(|[id, read, number]| (id == read).then_some([id, number]));
        let [id, number] = long.or_else(|| fits(line, &[&format!("$game_variables[#]{sign}=#")]))?;
        (id > 0).then(|| variable(id, operation, number))
    })
}

/// The command that one statement amounts to. Where it acts on another event than the running one, a Self Switch
/// has that map and event as two more parameters, and an Erase Event has that event.
pub fn statement(line: &str) -> Option<Command> {
    let line = line.trim().trim_end_matches(';');
    let letter = |byte: i64| char::from(byte as u8).to_string();
    let leaves_for = |scene: &str| {
        ["goto", "call", "push"]
            .iter()
            .any(|verb| fits::<0>(line, &[&format!("SceneManager.{verb}({scene})")]).is_some())
    };
    let own = [
        "$game_self_switches[[%map_id,%event_id,@]]=?",
        "$gameSelfSwitches.setValue([this._mapId,this._eventId,@],?)",
        "$gameSelfSwitches.setValue([$gameMap.mapId(),this._eventId,@],?)",
    ];
    let transfers = ["$game_player.reserve_transfer(#,#,#,#)", "$gamePlayer.reserveTransfer(#,#,#,#,0)"];
    Some(if !line.starts_with(['$', 'S']) {
        return None;
    } else if leaves_for("Scene_Gameover") {
        Command::new(GAME_OVER, json!([]))
    } else if leaves_for("Scene_Title") || matches!(line, "SceneManager.exit" | "SceneManager.exit()") {
        Command::new(TITLE, json!([]))
    } else if leaves_for("Scene_Save") {
        Command::new(352, json!([]))
    } else if let Some([switch, on]) = fits(line, &own) {
        Command::new(SELF_SWITCH, json!([letter(switch), 1 - on]))
    } else if let Some([map, event, switch, on]) =
        fits(line, &["$game_self_switches[[#,#,@]]=?", "$gameSelfSwitches.setValue([#,#,@],?)"])
    {
        Command::new(SELF_SWITCH, json!([letter(switch), 1 - on, map, event]))
    } else if let Some([event]) =
        fits(line, &["$game_map.events[#].erase", "$gameMap.eraseEvent(#)", "$gameMap.event(#).erase()"])
    {
        Command::new(ERASE_EVENT, json!([event]))
    } else if let Some([map, x, y, facing]) = fits(line, &transfers) {
        Command::new(TRANSFER, json!([0, map, x, y, facing, 0]))
    } else {
        assignment(line).or_else(|| change(line))?
    })
}

/// The commands that a script amounts to, if every line of it is understood.
pub fn understand(script: &str) -> Option<Vec<Command>> {
    let is_code =
        |line: &&str| !(line.is_empty() || line.starts_with("//") || line.starts_with("# ") || *line == "auto_reload");
    let statements = script.lines().map(str::trim).filter(is_code).flat_map(|line| line.split(';'));
    statements.filter(|statement| !statement.trim().is_empty()).map(statement).collect()
}

/// The parameters of the Conditional Branch that a script condition amounts to.
pub fn condition(script: &str) -> Option<Vec<Value>> {
    let line = script.trim().trim_end_matches(';');
    let (line, is_negated) = line.strip_prefix('!').map_or((line, false), |line| (line, true));
    let compared = |comparison: usize, sign: &str| {
        let templates = [format!("$game_variables[#]{sign}#"), format!("$gameVariables.value(#){sign}#")];
        fits(line, &[&templates[0], &templates[1]]).map(|[id, number]| json!([1, id, 0, number, comparison]))
    };
    let parameters = if let Some([id]) = fits(line, &["$game_switches[#]", "$gameSwitches.value(#)"]) {
        json!([0, id, i64::from(is_negated)])
    } else if is_negated {
        return None;
    } else if let Some([id]) =
        fits(line, &["$game_party.has_item~($data_items[#])", "$gameParty.hasItem($dataItems[#])"])
    {
        json!([8, id])
    } else {
        let signs = [(0, "=="), (0, "==="), (1, ">="), (2, "<="), (3, ">"), (4, "<"), (5, "!="), (5, "!==")];
        signs.into_iter().find_map(|(comparison, sign)| compared(comparison, sign))?
    };
    parameters.as_array().cloned()
}

/// The first of VX Ace's globals that a script uses outside its strings and comments. MV and MZ have none of them.
pub fn ruby_global(script: &str) -> Option<&str> {
    global(script, &["$game_", "$data_"], char::is_lowercase)
}

/// The same for MV's and MZ's globals.
pub fn javascript_global(script: &str) -> Option<&str> {
    global(script, &["$game", "$data"], char::is_uppercase)
}

fn global<'s>(script: &'s str, prefixes: &[&str], goes_on: fn(char) -> bool) -> Option<&'s str> {
    let lines = script.lines().map(|line| line.split("//").next().unwrap_or(line));
    let mut code = lines.flat_map(|line| line.split(['"', '\'']).step_by(2));
    code.find_map(|code| {
        let mut words = code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
        words.find(|word| {
            prefixes.iter().any(|prefix| word.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(goes_on)))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_languages_come_to_the_same_command() {
        for (ruby, js, raw) in [
            (
                "$game_variables[3] -= 2",
                "$gameVariables.setValue(3, $gameVariables.value(3) - 2);",
                "[122] [3, 3, 2, 0, 2]",
            ),
            ("$game_party.gain_gold(-5)", "$gameParty.loseGold(5)", "[125] [1, 0, 5]"),
            (
                "$game_self_switches[[1, 2, 'B']] = true",
                "$gameSelfSwitches.setValue([1,2,\"B\"],true)",
                "[123] [\"B\", 0, 1, 2]",
            ),
        ] {
            assert_eq!(
                [ruby, js].map(|line| statement(line).map(|command| command.raw())),
                [raw, raw].map(|raw| Some(raw.into()))
            );
        }
    }

    #[test]
    fn a_line_that_does_more_is_left_to_the_host() {
        for line in ["$game_switches[1] = true if rand(2) == 0", "$game_variables[1] = 010", "$game_variables[1] = 1.5"]
        {
            assert_eq!(understand(line), None, "{line}");
        }
        assert_eq!(ruby_global("alert('$game_map') // $game_party"), None);
    }
}
