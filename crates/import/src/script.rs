//! Prints one list of commands as a script.

use std::{cell::RefCell, collections::BTreeSet, fmt::Write};

use storyproof_event::{
    Command, code,
    form::{self, Cancel},
    int,
    named::{self, Thing},
    query, route,
};
use storyproof_name::key;
use storyproof_project::Project;

use crate::{
    names::{COMMON_EVENTS, Names, Value},
    text,
};

/// The settings of the message box: the name, the word for each of RPG Maker's numbers, and the usual number.
const SETTINGS: [(&str, [&str; 3], i64); 5] = [
    ("background", ["window", "dim", "clear"], 0),
    ("position", ["top", "middle", "bottom"], 2),
    ("default", ["", "", ""], 0),
    ("list", ["left", "middle", "right"], 2),
    ("list-background", ["window", "dim", "clear"], 0),
];

pub struct Printer<'a> {
    project: &'a Project,
    names: &'a Names,
    list: &'a [Command],
    /// The map whose events a number means; unknown after a transfer.
    map: Option<u32>,
    settings: [i64; 5],
    depth: usize,
    /// Whether the last thing printed would run into a message or a list that came straight after it.
    needs_gap: bool,
    pub text: String,
    pub used: RefCell<BTreeSet<Value>>,
    pub raw: usize,
}

/// Whether a row is a command of its own, other than a script or a plugin call.
pub fn is_counted(command: &&Command) -> bool {
    !matches!(command.code, code::END | code::SCRIPT..=code::MZ_PLUGIN | 400..)
}

impl<'a> Printer<'a> {
    /// `list` is in its essential form.
    pub fn new(project: &'a Project, names: &'a Names, list: &'a [Command], map: Option<u32>) -> Self {
        let settings = SETTINGS.map(|setting| setting.2);
        Self {
            project,
            names,
            list,
            map,
            settings,
            depth: 0,
            needs_gap: false,
            text: String::new(),
            used: RefCell::default(),
            raw: 0,
        }
    }

    pub fn name(&self, value: Value) -> String {
        self.used.borrow_mut().insert(value);
        self.names.spelled(value)
    }

    fn line(&mut self, line: &str) {
        if std::mem::take(&mut self.needs_gap) {
            self.text.push('\n');
        }
        _ = writeln!(self.text, "{}{line}", "    ".repeat(if line.is_empty() { 0 } else { self.depth }));
    }

    /// Prints all of the list. `None` if its branches are not as an editor makes them.
    pub fn script(&mut self) -> Option<()> {
        self.rows(0..self.list.len())
    }

    /// The list as a block of `events`, which can hold anything.
    pub fn events(&mut self) {
        (self.text, self.depth, self.needs_gap) = Default::default();
        self.raw = self.list.iter().filter(is_counted).count();
        let rows: Vec<_> =
            self.list.iter().map(|row| storyproof_event::literal::print(&storyproof_event::json!(row))).collect();
        self.fence("events", &rows);
    }

    fn fence(&mut self, info: &str, lines: &[impl AsRef<str>]) {
        let longest = lines.iter().map(|line| line.as_ref().trim().chars().take_while(|&c| c == '`').count()).max();
        let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
        self.line(&format!("{fence}{info}"));
        lines.iter().for_each(|line| self.line(line.as_ref()));
        self.line(&fence);
    }

    fn rows(&mut self, rows: std::ops::Range<usize>) -> Option<()> {
        let mut at = rows.start;
        while at < rows.end {
            at = if self.list[at].code == code::END { at + 1 } else { self.command(at)? };
        }
        Some(())
    }

    /// Prints a line and under it the block that the row at `opener` opens. Gives the row after that block.
    fn branch(&mut self, line: &str, opener: usize, may_be_empty: bool) -> Option<usize> {
        self.needs_gap = false;
        self.line(line);
        let (end, before) = (form::after_block(self.list, opener), self.text.len());
        self.depth += 1;
        (self.depth < storyproof_syntax::MAX_NESTING).then(|| self.rows(opener + 1..end))??;
        if self.text.len() == before && !may_be_empty {
            self.line("[Pass]");
        }
        self.depth -= 1;
        self.needs_gap = true;
        Some(end)
    }

    fn code_at(&self, at: usize) -> Option<u32> {
        self.list.get(at).map(|row| row.code)
    }

    /// The row after the one at `at`, which must close a group with this code.
    fn closed(&self, at: usize, code: u32) -> Option<usize> {
        (self.code_at(at) == Some(code)).then_some(at + 1)
    }

    fn gap(&mut self) {
        self.needs_gap |= !self.text.is_empty() && self.depth == 0;
        if std::mem::take(&mut self.needs_gap) {
            self.text.push('\n');
        }
    }

    /// Prints the command at `at`, and gives the row after it.
    fn command(&mut self, at: usize) -> Option<usize> {
        let (list, command) = (self.list, &self.list[at]);
        let lines = |more| {
            [command].into_iter().chain(form::continuation(list, at, more)).map(|row| row.text(0)).collect::<Vec<_>>()
        };
        let (info, lines) = match command.code {
            code::TEXT if let Some(after) = self.message(at) => return Some(after),
            code::SHOP if let Some(after) = self.shop(at) => return Some(after),
            code::IF => return self.condition(at, "- if"),
            code::CHOICES => return self.choices(at),
            code::BATTLE => return self.battle(at),
            code::LOOP => {
                self.gap();
                let end = self.branch("- loop", at, false)?;
                return self.closed(end, code::REPEAT);
            }
            code::COMMENT => ("comment".into(), lines(code::COMMENT_LINE)),
            code::SCRIPT => (if self.project.folder.is_ace { "ruby" } else { "js" }.into(), lines(code::SCRIPT_LINE)),
            code::SCROLLING_TEXT if self.code_at(at + 1) == Some(code::SCROLLING_LINE) => {
                let (steady, lines) = (if command.flag(1) { " steady" } else { "" }, lines(code::SCROLLING_LINE));
                self.fence(&format!("scroll {}{steady}", command.int(0)), &lines[1..]);
                return Some(at + lines.len());
            }
            _ => {
                let line = self.plain(command).or_else(|| named::print(command, &|thing, id| self.thing(thing, id)));
                self.raw += usize::from(line.is_none() && is_counted(&command));
                self.line(&line.unwrap_or_else(|| command.raw()));
                self.map = self
                    .map
                    .filter(|&map| command.code != code::TRANSFER || (!command.flag(0) && command.id(1) == map));
                return Some(at + 1);
            }
        };
        let info: String = info;
        self.fence(&info, &lines);
        Some(at + lines.len())
    }

    fn thing(&self, thing: Thing, id: i64) -> Option<String> {
        let number = u32::try_from(id).ok();
        match thing {
            Thing::Who if id <= 0 => ["self", "player"].get(id.unsigned_abs() as usize).map(|name| (*name).into()),
            Thing::Who => self.names.bodies.get(&(self.map?, number?)).cloned(),
            Thing::Map => self.names.maps.get(&number?).cloned(),
            Thing::Actor => self.names.actors.get(&number?).cloned(),
            Thing::Variable => Some(self.name(Value::Variable(number?)).trim_matches('"').into()),
        }
    }

    fn who(&self, command: &Command) -> String {
        self.thing(Thing::Who, command.int(0)).unwrap_or_else(|| command.int(0).to_string())
    }

    /// A command that this language has a spelling of its own for.
    fn plain(&self, command: &Command) -> Option<String> {
        let numbers: Vec<_> = command.parameters.iter().map(int).collect();
        let id = |id: i64| u32::try_from(id).ok();
        let is_small = |number: i64| i32::try_from(number).is_ok();
        Some(match (command.code, &numbers[..]) {
            (code::EXIT, []) => "[Stop]".into(),
            (code::ERASE_EVENT, []) => "[Erase]".into(),
            (code::GAME_OVER, []) => "[GameOver]".into(),
            (code::WAIT, [frames @ 0..=1_000_000]) => format!("[Wait]: {frames}"),
            (code::COMMON_EVENT, &[event]) => match self.names.common_events.get(&id(event)?) {
                Some(name) => format!("[Call]: {COMMON_EVENTS}.{name}"),
                None => format!("[CommonEvent]: {event}"),
            },
            (code::SWITCHES, &[first, last, off @ 0..=1]) if first == last => {
                format!("[Set]: {} = {}", self.name(Value::Switch(id(first)?)), off == 0)
            }
            (code::SELF_SWITCH, [_, off @ 0..=1]) => {
                format!("[SelfSwitch]: {} \"{}\"", command.text(0), ["ON", "OFF"][*off as usize])
            }
            (code::VARIABLES, &[first, last, operation @ 0..=5, ref operand @ ..]) if first == last => {
                let value = match *operand {
                    // This language's own division rounds otherwise, so that one keeps RPG Maker's operand.
                    _ if operation > 3 => query::print_operand(&command.parameters[3..]),
                    [0, number] if is_small(number) => number.to_string(),
                    [1, variable] => self.name(Value::Variable(id(variable)?)),
                    [3, kind @ 0..=2, good, _] => self.name(Value::Good(kind as usize, id(good)?)),
                    [3, 3, actor, 0] if let Some(actor) = self.thing(Thing::Actor, actor) => format!("level({actor})"),
                    [3, 7, 2, _] => "gold".into(),
                    _ => query::print_operand(&command.parameters[3..]),
                };
                format!(
                    "[Set]: {} {}= {value}",
                    self.name(Value::Variable(id(first)?)),
                    ["", "+", "-", "*", "/", "%"][operation as usize]
                )
            }
            (code::GOLD, &[way, kind, amount]) => self.transfer("gold".into(), [way, kind, amount])?,
            (code::ITEMS, &[item, way, kind, amount])
            | (code::WEAPONS | code::ARMORS, &[item, way @ 0, kind, amount] | &[item, way, kind, amount, 1]) => self
                .transfer(
                    self.name(Value::Good((command.code - code::ITEMS) as usize, id(item)?)),
                    [way, kind, amount],
                )?,
            (code::MOVE_ROUTE, [(-1..), _]) => {
                let verb = if command.get(1)["wait"] == true { "Move" } else { "Moves" };
                format!("[{verb}]: {} \"{}\"", self.who(command), route::print(command.get(1))?)
            }
            _ => return None,
        })
    }

    fn transfer(&self, name: String, [way, kind, amount]: [i64; 3]) -> Option<String> {
        let verb = ["Give", "Take"].get(usize::try_from(way).ok()?)?;
        Some(match (kind, amount) {
            (0, 1) => format!("[{verb}]: {name}"),
            (0, 0..) if !self.names.is_value(&format!("{name} {amount}")) => format!("[{verb}]: {name} {amount}"),
            (0, 0..) => format!("[{verb}]: {name} `{amount}`"),
            (1, _) => format!("[{verb}]: {name} `{}`", self.name(Value::Variable(amount.try_into().ok()?))),
            _ => return None,
        })
    }

    /// Says with `[Dialog]` whichever of these settings have changed.
    fn settings(&mut self, first: usize, values: &[i64]) {
        for (index, &value) in (first..).zip(values) {
            let (name, words, _) = SETTINGS[index];
            if std::mem::replace(&mut self.settings[index], value) != value {
                let word = words.get(value as usize).filter(|word| !word.is_empty());
                self.line(&format!(
                    "[Dialog]: {name} \"{}\"",
                    word.map_or(value.saturating_add(1).to_string(), |word| (*word).into())
                ));
            }
        }
    }

    fn message(&mut self, at: usize) -> Option<usize> {
        let (head, rows) = (&self.list[at], form::continuation(self.list, at, code::TEXT_LINE));
        let lines: Vec<_> =
            rows.iter().map(|row| text::line(row.get(0).as_str()?, &self.names.speakers)).collect::<Option<_>>()?;
        let (face, speaker) = (head.text(0), head.text(4));
        let is_plain =
            |name: &str| !name.contains(|c| "[]()\"`".contains(storyproof_name::fold(c))) && name.trim() == name;
        if lines.is_empty() || !is_plain(face) || !is_plain(speaker) {
            return None;
        }
        self.gap();
        self.settings(0, &[head.int(2), head.int(3)]);
        match (face, speaker) {
            ("", "") => {}
            ("", _) => self.line(&format!("![{speaker}]()")),
            _ => self.line(&format!("![{speaker}]({face}.png \"{}\")", head.int(1))),
        }
        lines.iter().for_each(|line| self.line(line));
        let after = at + 1 + rows.len();
        self.needs_gap = self.code_at(after) != Some(code::CHOICES);
        Some(after)
    }

    fn test(&self, command: &Command) -> Option<String> {
        let numbers: Vec<_> = command.parameters.iter().map(int).collect();
        let id = |id: i64| u32::try_from(id).ok();
        let negation = |is_off: i64| if is_off == 0 { "" } else { "not " };
        Some(match numbers[..] {
            [0, switch, off] => format!("{}{}", negation(off), self.name(Value::Switch(id(switch)?))),
            [1, variable, kind, other, comparison @ 0..=5] => {
                let other = if kind == 0 { other.to_string() } else { self.name(Value::Variable(id(other)?)) };
                format!("{} {} {other}", self.name(Value::Variable(id(variable)?)), query::SIGNS[comparison as usize])
            }
            [2, _, off] => format!("{}self({})", negation(off), command.text(1)),
            [4, actor, 0] => format!("party({})", self.thing(Thing::Actor, actor)?),
            [7, amount, comparison @ 0..=2] => format!("gold {} {amount}", query::GOLD_SIGNS[comparison as usize]),
            [kind @ 8, good] | [kind @ (9 | 10), good, 1] => self.name(Value::Good(kind as usize - 8, id(good)?)),
            [kind @ (9 | 10), good, 0] => {
                format!("{0} and not equipped({0})", self.name(Value::Good(kind as usize - 8, id(good)?)))
            }
            _ => return None,
        })
    }

    fn condition(&mut self, at: usize, bullet: &str) -> Option<usize> {
        let test = self.test(&self.list[at]).unwrap_or_else(|| query::print_condition(&self.list[at].parameters));
        if bullet == "- if" {
            self.gap();
        }
        let mut next = self.branch(&format!("{bullet} `{test}`"), at, false)?;
        if self.code_at(next) == Some(code::ELSE) {
            let end = form::after_block(self.list, next);
            let inner = self.list[next + 1..end].iter().filter(|row| row.indent == self.list[next].indent + 1);
            let is_one_if = self.code_at(next + 1) == Some(code::IF)
                && inner.filter(|row| !matches!(row.code, code::ELSE | code::IF_END | code::END)).count() == 1;
            if is_one_if {
                self.condition(next + 1, "- else if")?
            } else {
                self.branch("- else", next, false)?
            };
            next = end;
        }
        self.closed(next, code::IF_END)
    }

    fn choices(&mut self, at: usize) -> Option<usize> {
        let (command, mut next) = (&self.list[at], at + 1);
        let cancel = Cancel::of(self.project.engine, command);
        if self.needs_gap {
            self.gap();
        }
        self.settings(2, &[command.int(2), command.int(3), command.int(4)]);
        for (position, option) in form::options(command).iter().enumerate() {
            let words = text::line(option.as_str()?, &BTreeSet::new())?;
            let mark = if cancel == Cancel::Picks(position) {
                format!("\n{}- cancel", "    ".repeat(self.depth + 1))
            } else {
                String::new()
            };
            // With no script, an option would jump to a heading that happened to have its words.
            let may_be_empty = !key(&words).starts_with("page") && self.map.is_some();
            next = self.branch(
                &format!("{}. {words}{mark}", position + 1),
                self.closed(next, code::WHEN)? - 1,
                may_be_empty,
            )?;
        }
        if self.code_at(next) == Some(code::WHEN_CANCEL) {
            next = self.branch("- cancelled", next, false)?;
        } else if cancel == Cancel::Leaves {
            self.needs_gap = false;
            ["- cancelled", "    [Pass]"].into_iter().for_each(|line| self.line(line));
            self.needs_gap = true;
        }
        self.closed(next, code::CHOICES_END)
    }

    fn battle(&mut self, at: usize) -> Option<usize> {
        let (command, troops) = (&self.list[at], &self.project.troops);
        let is_only = |name: &&String| troops.iter().filter(|(_, other)| key(&other.name) == key(name)).count() == 1;
        let name = troops.get(command.id(1)).map(|troop| &troop.name).filter(is_only);
        let is_plain = |name: &&String| {
            name.starts_with(char::is_alphabetic) && name.trim() == *name && !name.contains(['\n', '<'])
        };
        let enemy = match command.int(0) {
            0 => name.filter(is_plain).map_or(command.int(1).to_string(), String::clone),
            1 => format!("$troop({})", command.int(1)),
            _ => "$encounter".into(),
        };
        self.line(&format!("[Battle]: {enemy}"));
        let mut next = at + 1;
        for (code, bullet) in [(code::IF_WIN, "- win"), (code::IF_ESCAPE, "- flee"), (code::IF_LOSE, "- lose")] {
            if self.code_at(next) == Some(code) {
                next = self.branch(bullet, next, true)?;
            }
        }
        if next == at + 1 { Some(next) } else { self.closed(next, code::BATTLE_END) }
    }

    fn shop(&mut self, at: usize) -> Option<usize> {
        let rows = &self.list[at..=at + form::continuation(self.list, at, code::SHOP_ROW).len()];
        let good = |row: &Command| Some((usize::try_from(row.int(0)).ok().filter(|&kind| kind < 3)?, row.id(1)));
        let goods: Vec<_> = rows.iter().map(good).collect::<Option<_>>()?;
        let has_price = |(row, &(kind, id)): (&Command, &(usize, u32))| {
            row.flag(2) || self.project.goods[kind].get(id).is_some_and(|good| good.price > 0)
        };
        if BTreeSet::from_iter(&goods).len() < goods.len() || !rows.iter().zip(&goods).all(has_price) {
            return None;
        }
        self.needs_gap = !self.text.is_empty();
        self.line(if rows[0].flag(4) { "| Shop (buy only) | Price |" } else { "| Shop | Price |" });
        self.line("| --- | --- |");
        for (row, (kind, id)) in rows.iter().zip(goods) {
            let price = if row.flag(2) { row.int(3).to_string() } else { "-".into() };
            self.line(&format!("| {} | {price} |", self.name(Value::Good(kind, id))));
        }
        self.needs_gap = true;
        Some(at + rows.len())
    }
}
