//! One form for the many ways in which editors store the same command.
//!
//! A list's [`essence`] leaves out what no engine reads: the editor's copies of a route, an empty `else`, defaults
//! that older versions omit, and Ruby's classes. [`dress`] puts a command back into the form that an editor writes.

use std::ops::Range;

use serde_json::{Map, Value, json};

use crate::{Command, Engine, code::*, int};

/// The key under which a Ruby object holds its class.
pub const CLASS: &str = "$class";
/// The only key of a Ruby symbol.
pub const SYMBOL: &str = "$symbol";
/// The only key of a Ruby string that names no encoding.
pub const UNTAGGED: &str = "$untagged";
/// The key under which a `Tone`, a `Color` or a `Table` holds its numbers.
pub const NUMBERS: &str = "$numbers";

/// The commands of a list that matter, each with the rows that stand for it.
pub fn essence(engine: Engine, list: &[Command]) -> Vec<(Command, Range<usize>)> {
    let (mut commands, mut start) = (Vec::with_capacity(list.len()), 0);
    while start < list.len() {
        let codes = |offset: usize| list.get(start + offset).map(|command| command.code);
        let empty_branches = [[ELSE, END, IF_END], [WHEN_CANCEL, END, CHOICES_END]].map(|rows| rows.map(Some));
        let first = start + if empty_branches.contains(&[0, 1, 2].map(codes)) { 2 } else { 0 };
        let is_copy = |command: &&Command| matches!(command.code, ROUTE_COPY | PLUGIN_COPY);
        let end = first + 1 + list[first + 1..].iter().take_while(is_copy).count();
        let mut command = plain(&list[first]);
        if command.code == CHOICES {
            command.parameters[1] = Cancel::of(engine, &command).number(engine, options(&command).len()).into();
        }
        commands.push((command, start..end));
        start = end;
    }
    commands
}

/// The same, without the rows.
pub fn essential(engine: Engine, list: &[Command]) -> Vec<Command> {
    essence(engine, list).into_iter().map(|(command, _)| command).collect()
}

/// The options of a Show Choices.
pub fn options(command: &Command) -> &[Value] {
    command.get(0).as_array().map_or(&[], Vec::as_slice)
}

/// What the cancel key does at a Show Choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cancel {
    /// Nothing.
    Refused,
    /// It picks this option, from 0.
    Picks(usize),
    /// It picks none, and takes the cancel branch if there is one.
    Leaves,
}

impl Cancel {
    /// What a command says.
    pub fn of(engine: Engine, command: &Command) -> Self {
        match command.int(1).saturating_sub((engine == Engine::Ace).into()) {
            -1 => Self::Refused,
            option if (0..options(command).len() as i64).contains(&option) => Self::Picks(option as usize),
            _ => Self::Leaves,
        }
    }

    /// How an engine stores it for a list of this many options.
    pub fn number(self, engine: Engine, options: usize) -> i64 {
        let shift = i64::from(engine == Engine::Ace);
        match self {
            Self::Refused => shift - 1,
            Self::Picks(option) => option as i64 + shift,
            Self::Leaves if engine == Engine::Ace => options.max(4) as i64 + 1,
            Self::Leaves => -2,
        }
    }
}

/// One command in its essential form.
pub fn plain(command: &Command) -> Command {
    let mut plain =
        Command { collapsed: None, parameters: command.parameters.iter().map(undress).collect(), ..*command };
    let numbers: [i64; 5] = std::array::from_fn(|position| plain.int(position));
    let parameters = &mut plain.parameters;
    let mut fit = |shape: Value| {
        let shape = shape.as_array().map_or(&[][..], Vec::as_slice);
        parameters.truncate(shape.len());
        parameters.extend_from_slice(&shape[parameters.len()..]);
    };
    match (command.code, numbers) {
        (END | WHEN_CANCEL | CHOICES_END | ELSE | IF_END | LOOP | REPEAT | IF_WIN..=BATTLE_END, _) => fit(json!([])),
        (WHEN, _) => fit(json!([0])),
        (TEXT, _) => fit(json!(["", 0, 0, 2, ""])),
        (CHOICES, _) => fit(json!([[], 0, 0, 2, 0])),
        (IF, [9 | 10, ..]) => fit(json!([0, 0, false])),
        (VARIABLES, [.., 0 | 1 | 4, _]) => fit(json!([0, 0, 0, 0, 0])),
        (VARIABLES, [.., 3, 0..=2 | 6 | 7]) => {
            fit(json!([0, 0, 0, 0, 0, 0]));
            parameters.push(0.into());
        }
        (ITEMS, _) | (WEAPONS | ARMORS, [_, 0, ..]) => fit(json!([0, 0, 0, 1])),
        (WEAPONS | ARMORS, _) => fit(json!([0, 0, 0, 1, false])),
        (PARTY_MEMBER, [actor, leaves, resets, ..]) => {
            *parameters = vec![actor.into(), leaves.into(), (resets != 0).into()]
        }
        (MOVE_PICTURE, _) => {
            fit(json!([0, 0, 0, 0, 0, 0, 100, 100, 255, 0, 1, false, 0]));
            parameters[1] = 0.into();
        }
        (SHOP, _) => fit(json!([0, 0, 0, 0, false])),
        (SHOP_ROW, _) => fit(json!([0, 0, 0, 0])),
        _ => {}
    }
    match command.code {
        TEXT if parameters[0] == "" => parameters[1] = 0.into(),
        SHOP | SHOP_ROW if numbers[2] == 0 => parameters[3] = 0.into(),
        TEXT_LINE => parameters.iter_mut().for_each(trim_end),
        CHOICES => parameters[0].as_array_mut().into_iter().flatten().for_each(trim_end),
        _ => {}
    }
    plain
}

fn trim_end(line: &mut Value) {
    if let Value::String(line) = line {
        line.truncate(line.trim_end_matches([' ', '\t']).len());
    }
}

/// A value without Ruby's classes, and without the members of sounds and route steps that say nothing.
pub fn undress(value: &Value) -> Value {
    match value {
        Value::Array(values) => values.iter().map(undress).collect(),
        Value::Number(number) if let Some(whole) = number.as_f64().filter(|number| number.fract() == 0.0) => {
            number.as_i64().unwrap_or(whole as i64).into()
        }
        Value::Object(members) => {
            if let Some(inside) = [SYMBOL, UNTAGGED, NUMBERS].into_iter().find_map(|key| members.get(key)) {
                return undress(inside);
            }
            let is_step = members.contains_key("code");
            let says_nothing = |key: &str, value: &Value| match key {
                CLASS => true,
                "pan" => *value == 0,
                "indent" => is_step,
                "parameters" => is_step && value.as_array().is_none_or(Vec::is_empty),
                _ => false,
            };
            let kept = members.iter().filter(|(key, value)| !says_nothing(key, value));
            let mut kept: Map<_, _> = kept.map(|(key, value)| (key.clone(), undress(value))).collect();
            kept.sort_keys();
            kept.into()
        }
        _ => value.clone(),
    }
}

/// The rows that `engine`'s editor writes for a command. `labels` are the options of the list that it stands in.
pub fn dress(engine: Engine, mut command: Command, labels: &[Value]) -> Vec<Command> {
    let is_ace = engine == Engine::Ace;
    let (first, parameters) = (command.int(0), &mut command.parameters);
    match command.code {
        TEXT if engine != Engine::Mz => parameters.truncate(4),
        CHOICES if is_ace => parameters.truncate(2),
        WHEN if parameters.len() == 1 => parameters.push(labels.get(first as usize).cloned().unwrap_or("".into())),
        WHEN_CANCEL if !is_ace && parameters.is_empty() => parameters.extend([6.into(), Value::Null]),
        WEAPONS | ARMORS if parameters.len() == 4 => parameters.push(false.into()),
        PARTY_MEMBER if let (true, Some(resets)) = (is_ace, parameters.get_mut(2)) => *resets = int(resets).into(),
        MOVE_PICTURE if engine != Engine::Mz => parameters.truncate(12),
        236 if let (true, Some(weather @ Value::String(_))) = (is_ace, parameters.first_mut()) => {
            *weather = json!({SYMBOL: weather});
        }
        _ => {}
    }
    let class = match command.code {
        132 | PLAY_BGM => "RPG::BGM",
        133 | 249 => "RPG::ME",
        245 => "RPG::BGS",
        138 | 223 | 234 => "Tone",
        224 => "Color",
        _ => "RPG::SE",
    };
    parameters.iter_mut().for_each(|value| dress_value(engine, value, class));
    let steps = command.get(1)["list"].as_array().filter(|_| command.code == MOVE_ROUTE);
    let copies = steps.into_iter().flatten().filter(|step| step["code"] != 0);
    let copies: Vec<_> =
        copies.map(|step| Command { indent: command.indent, ..Command::new(ROUTE_COPY, json!([step])) }).collect();
    [command].into_iter().chain(copies).collect()
}

fn dress_value(engine: Engine, value: &mut Value, class: &str) {
    let is_ace = engine == Engine::Ace;
    match value {
        Value::Array(numbers) if is_ace && matches!(class, "Tone" | "Color") => {
            let numbers: Vec<_> = numbers.iter().map(|number| number.as_f64().unwrap_or(0.0)).collect();
            *value = json!({CLASS: class, NUMBERS: numbers});
        }
        Value::Array(values) => values.iter_mut().for_each(|value| dress_value(engine, value, class)),
        Value::Object(members) if !members.contains_key(CLASS) => {
            members.values_mut().for_each(|value| dress_value(engine, value, class));
            let has = |key| members.contains_key(key);
            let (class, default) = match (has("volume") && has("pitch"), has("list"), has("code")) {
                (true, ..) => (class, (!is_ace).then(|| ("pan", 0.into()))),
                (_, true, _) => ("RPG::MoveRoute", None),
                (.., true) => ("RPG::MoveCommand", is_ace.then(|| ("parameters", json!([])))),
                _ => return,
            };
            for (key, value) in default.into_iter().chain(is_ace.then(|| (CLASS, class.into()))) {
                members.entry(key).or_insert(value);
            }
        }
        _ => {}
    }
}

/// Gives each row the indent that the blocks around it call for.
pub fn indent(list: &mut [Command]) {
    let mut depth = 0u32;
    for command in list {
        command.indent = depth;
        depth = (depth + u32::from(opens_block(command.code))).saturating_sub(u32::from(command.code == END));
    }
}

/// The position of the first row after `opener` that stands no further in than it does.
pub fn after_block(list: &[Command], opener: usize) -> usize {
    let inside = list[opener + 1..].iter().take_while(|row| row.indent > list[opener].indent);
    opener + 1 + inside.count()
}

/// The rows with this code that directly follow the one at `first`, such as the lines of a message.
pub fn continuation(list: &[Command], first: usize, code: u32) -> &[Command] {
    &list[first + 1..][..list[first + 1..].iter().take_while(|row| row.code == code).count()]
}
