//! RPG Maker's own commands, whether raw, named or as a script, and what they mean to the story.

use storyproof_diagnostic::Code;
use storyproof_event::{
    Command, Value, code, form, int, json, literal,
    named::{self, Thing},
    query, route, script,
};
use storyproof_story::*;
use storyproof_syntax::{Fragment, fold};

use super::{Resolver, anchor::hash};
use crate::model::{Branch, Step, StepKind};

/// A wider range of switches or variables is left to the host.
const WIDEST_RANGE: i64 = 5000;
/// A roll with more faces is left to the host, since odds are kept in hundredths of a percent.
const MOST_FACES: i64 = 100;
const OPERATORS: [Operator; 5] =
    [Operator::Add, Operator::Subtract, Operator::Multiply, Operator::Divide, Operator::Remainder];

fn steps(kinds: impl IntoIterator<Item = StepKind>, source: Fragment<'_>) -> Vec<Step> {
    kinds.into_iter().map(|kind| Step { span: source.span(), anchor: Anchor::default(), kind }).collect()
}

impl Resolver<'_> {
    /// `[code] [parameters]`
    pub(super) fn raw(&mut self, code: u32, parameters: Fragment<'_>, line: Fragment<'_>) -> StepKind {
        let text = parameters.literal();
        match literal::parse_list(&text).or_else(|| literal::parse_list(&parameters.folded().text)) {
            Some(parameters) => self.native(Command::new(code, parameters.into()), text.into(), line),
            None => StepKind::Do(Instr::Host(self.host_code(HostKind::Raw(code), text.into(), line.span()))),
        }
    }

    /// `[Name]: arguments`, where the name is one of RPG Maker's.
    pub(super) fn named(&mut self, name: Fragment<'_>, text: Fragment<'_>) -> Option<StepKind> {
        let Some(usage) = named::usage(&name.folded().text) else { return self.unknown_command(name) };
        let before = self.diagnostics.len();
        let mut number_of = |thing, word: &str| {
            let start = text.start + text.text.find(word).unwrap_or(0) as u32;
            self.number_of(thing, Fragment { text: word, file: text.file, start })
        };
        // Text in quotes stays as it was typed, so full-width forms are tried only second.
        let command = named::parse(&name.folded().text, &text.literal(), &mut number_of)
            .or_else(|| named::parse(&name.folded().text, &text.folded().text, &mut number_of));
        match command {
            Some(command) => {
                self.diagnostics.truncate(before);
                let parameters = literal::print_list(&command.parameters);
                Some(self.native(command, parameters, name))
            }
            None if self.diagnostics.len() > before => None,
            None => {
                let mistake = text.error(Code::BadArguments, format!("`[{name}]` cannot use `{text}`"));
                self.fail(mistake.help(format!("write it like `{usage}`")))
            }
        }
    }

    fn number_of(&mut self, thing: Thing, name: Fragment<'_>) -> Option<i64> {
        let (number, remedy) = match thing {
            Thing::Map => {
                (self.scene(name).map(|scene| self.bindings.maps.get(&scene).copied())?, "list it under `maps`")
            }
            Thing::Variable => {
                (self.variable(name).map(|id| self.story[id].number)?.map(|number| number.id), "give it an `id`")
            }
            Thing::Actor => (self.of_actor("party", name).map(|id| self.story[id].number)?.map(|number| number.id), ""),
            Thing::Who => match self.actor(name)? {
                Actor::Player => return Some(-1),
                Actor::Runner => return Some(0),
                Actor::Body(body) => (self.bindings.events.get(&body).copied(), "give the body an `- event:`"),
                _ => (None, "write the number of its event"),
            },
        };
        number.map(i64::from).or_else(|| {
            let mistake = name.error(Code::UnknownName, format!("this command needs RPG Maker's number for `{name}`"));
            self.fail(mistake.about(name.literal()).help(remedy))
        })
    }

    /// A fenced block: a script, unless its fence says `comment`, `scroll` or `events`.
    pub(super) fn fenced(&mut self, fence: Fragment<'_>, lines: &[Fragment<'_>]) -> Option<StepKind> {
        let rows = |first: u32, more: u32, lines: &[&str]| -> Vec<_> {
            let codes = [first].into_iter().chain(std::iter::repeat(more));
            codes.zip(lines).map(|(code, line)| Command::new(code, json!([line]))).collect()
        };
        let whole = Fragment { text: "", ..lines[0] };
        let span = Span { end: lines[lines.len() - 1].span().end, ..whole.span() };
        let mut lines: Vec<_> = lines.iter().map(|line| line.text).collect();
        let info: Vec<_> = fence.text.trim_start_matches(|c| matches!(fold(c), '`' | '~')).split_whitespace().collect();
        let (commands, meaning) = match info[..] {
            ["comment"] => (rows(code::COMMENT, code::COMMENT_LINE, &lines), Vec::new()),
            ["scroll", ref settings @ ..] => {
                let speed = settings.iter().find_map(|word| word.parse::<u8>().ok()).unwrap_or(2);
                let head = Command::new(code::SCROLLING_TEXT, json!([speed, settings.contains(&"steady")]));
                let text = rows(code::SCROLLING_LINE, code::SCROLLING_LINE, &lines);
                ([vec![head], text].concat(), vec![self.narration(lines.join("\n"))])
            }
            ["events"] => {
                let Some(commands) = lines.iter().map(|line| Command::from_row(line)).collect() else {
                    let mistake = fence.error(Code::BadSyntax, "a line of this block is not an event command");
                    return self.fail(mistake.help(r#"each is like {"code": 230, "indent": 0, "parameters": [60]}"#));
                };
                let code = self.host_code(HostKind::Raw(code::END), lines.join("\n"), span);
                (commands, vec![StepKind::Do(Instr::Host(code))])
            }
            _ => {
                lines.retain(|line| line.trim() != "auto_reload");
                let text = lines.join("\n");
                let is_plain = |one: &Command| one.code != code::TRANSFER && !code::leaves_the_story_alone(one.code);
                let commands = script::understand(&text).filter(|commands| commands.iter().all(is_plain));
                let understood: Option<Vec<_>> =
                    commands.and_then(|commands| commands.iter().map(|one| self.understand(one, fence)).collect());
                let meaning = understood.map_or_else(
                    || vec![StepKind::Do(Instr::Host(self.host_code(HostKind::Script, text, span)))],
                    |meanings| meanings.concat(),
                );
                (rows(code::SCRIPT, code::SCRIPT_LINE, &lines), meaning)
            }
        };
        Some(StepKind::Native(commands, steps(meaning, fence)))
    }

    fn narration(&mut self, words: String) -> StepKind {
        let text = Text { words, inserts: Vec::new() };
        StepKind::Say(self.story.add(Message { speaker: None, portrait: None, text, label: None }))
    }

    /// What is not understood goes to the host, and so does what the host has to show.
    fn native(&mut self, command: Command, parameters: String, source: Fragment<'_>) -> StepKind {
        let meaning = self.understand(&form::plain(&command), source);
        let (is_understood, mut meaning) = (meaning.is_some(), meaning.unwrap_or_default());
        let is_shown =
            matches!(command.code, code::TRANSFER | code::MOVE_ROUTE) || code::leaves_the_story_alone(command.code);
        if is_shown || !is_understood {
            let code = self.host_code(HostKind::Raw(command.code), parameters, source.span());
            self.story[code].accepted = is_understood;
            meaning.insert(0, StepKind::Do(Instr::Host(code)));
        }
        StepKind::Native(vec![command], steps(meaning, source))
    }

    fn by_number(&mut self, table: Table, id: i64, source: Fragment<'_>) -> Option<VariableId> {
        self.numbered(Numbered { table, id: id.try_into().ok().filter(|&id| id > 0)? }, None, source)
    }

    fn value_of(&mut self, table: Table, id: i64, source: Fragment<'_>) -> Option<ExprId> {
        let variable = self.by_number(table, id, source)?;
        Some(self.story.add(Expr::Slot(self.story[variable].slot)))
    }

    /// What a command does in this language. `None` if it does something that the language does not have.
    fn understand(&mut self, command: &Command, source: Fragment<'_>) -> Option<Vec<StepKind>> {
        let range = Some(command.int(0)..=command.int(1))
            .filter(|range| range.end().saturating_sub(*range.start()) < WIDEST_RANGE);
        let instr = match command.code {
            code::TEXT => return Some(Vec::new()),
            code::TEXT_LINE => return Some(vec![self.narration(command.text(0).into())]),
            code::BREAK => return Some(vec![StepKind::Break]),
            code::LABEL => return Some(vec![StepKind::Label(command.text(0).into())]),
            code::JUMP => return Some(vec![StepKind::GoTo(command.text(0).into())]),
            code::COMMON_EVENT => {
                let id = command.int(0).to_string();
                return Some(vec![self.common_event(Fragment { text: &id, ..source })]);
            }
            code::SWITCHES => {
                return range?.map(|id| self.turn(Table::Switch, id, !command.flag(2), source)).collect();
            }
            code::VARIABLES => {
                let operator = if command.flag(2) { Some(*OPERATORS.get(command.int(2) as usize - 1)?) } else { None };
                let operate = |id| {
                    let variable = self.by_number(Table::Variable, id, source)?;
                    self.operate(variable, operator, command.parameters.get(3..)?, source)
                };
                return range?.map(operate).collect();
            }
            code::PARTY_MEMBER => {
                return Some(vec![self.turn(Table::Actor, command.int(0), !command.flag(1), source)?]);
            }
            code::MOVE_ROUTE => {
                let effect = |step: (u32, &[Value])| match step {
                    (code @ (route::SWITCH_ON | route::SWITCH_OFF), [id]) => {
                        Some(self.turn(Table::Switch, int(id), code == route::SWITCH_ON, source))
                    }
                    (code, _) => (code == route::SCRIPT).then_some(None),
                };
                return route::steps(command.get(1)).filter_map(effect).collect();
            }
            code::BATTLE if [0, 2, 3].map(|position| command.flag(position)) == [false; 3] => {
                let battle = self.story.add(Battle { enemy: command.int(1).to_string(), ..Battle::default() });
                return Some(vec![StepKind::Battle(battle, Box::default())]);
            }
            code::SELF_SWITCH if command.parameters.len() == 2 => {
                let letter = ["A", "B", "C", "D"].iter().position(|letter| *letter == command.text(0))?;
                Instr::SetSelf(letter as u8, !command.flag(1))
            }
            code::GOLD => self.gain_or_lose(VariableId::GOLD, &command.parameters, source)?,
            code::ITEMS..=code::ARMORS => {
                let table = Table::GOODS[(command.code - code::ITEMS) as usize];
                let item = self.by_number(table, command.int(0), source)?;
                self.gain_or_lose(item, &command.parameters[1..], source)?
            }
            code::LEVEL if !command.flag(0) => {
                let level = self.by_number(Table::Level, command.int(1), source)?;
                self.gain_or_lose(level, command.parameters.get(2..)?, source)?
            }
            code::TRANSFER if !command.flag(0) => {
                Instr::Scene(*self.bindings.maps.iter().find(|(_, map)| **map == command.id(1))?.0)
            }
            code::SELECT_ITEM => Instr::Pick(self.by_number(Table::Variable, command.int(0), source)?),
            code::EXIT => Instr::Return,
            code::ERASE_EVENT if command.parameters.is_empty() => Instr::Erase,
            code::GAME_OVER | code::TITLE => Instr::GameOver,
            other => return code::leaves_the_story_alone(other).then(Vec::new),
        };
        Some(vec![StepKind::Do(instr)])
    }

    fn turn(&mut self, table: Table, id: i64, on: bool, source: Fragment<'_>) -> Option<StepKind> {
        Some(StepKind::Do(Instr::Set(self.by_number(table, id, source)?, self.constant(on.into()))))
    }

    fn gain_or_lose(&mut self, variable: VariableId, parameters: &[Value], source: Fragment<'_>) -> Option<Instr> {
        let [loses, is_variable, amount] = [parameters.first()?, parameters.get(1)?, parameters.get(2)?].map(int);
        let amount =
            if is_variable == 0 { self.constant(amount) } else { self.value_of(Table::Variable, amount, source)? };
        let is_held = variable == VariableId::GOLD || self.story[variable].is_item();
        Some(match (loses != 0, is_held) {
            (true, true) => Instr::Take(variable, amount),
            (loses, _) => self.change(variable, Some(OPERATORS[usize::from(loses)]), amount, source),
        })
    }

    /// `[Set]` with a value that RPG Maker or the host works out.
    pub(super) fn fetch(
        &mut self,
        variable: VariableId,
        operator: Option<Operator>,
        operand: Vec<Value>,
        source: Fragment<'_>,
    ) -> StepKind {
        let is_number = self.story[variable].kind == Kind::Int;
        let meaning = is_number.then(|| self.operate(variable, operator, &operand, source)).flatten();
        let meaning = meaning.unwrap_or_else(|| {
            let name = &self.story[variable].name;
            let code =
                operator.map_or(source.to_string(), |operator| format!("{name} {} ({source})", operator.symbol()));
            StepKind::Do(Instr::Host(self.host_code(HostKind::Assign(variable), code, source.span())))
        });
        StepKind::Fetch(variable, operator, operand, steps([meaning], source))
    }

    /// Control Variables on one variable.
    fn operate(
        &mut self,
        variable: VariableId,
        operator: Option<Operator>,
        operand: &[Value],
        source: Fragment<'_>,
    ) -> Option<StepKind> {
        let divides = operator.is_some_and(Operator::divides);
        let value = match operand.iter().map(int).collect::<Vec<_>>()[..] {
            [0, divisor @ (1..), ..] if operator == Some(Operator::Divide) => {
                return Some(StepKind::Do(Instr::Set(variable, self.floor_divided(variable, divisor, source))));
            }
            [0, number, ..] if !divides || number > 0 => self.constant(number),
            _ if divides => return None,
            [1, id, ..] => self.value_of(Table::Variable, id, source)?,
            [2, least, most, ..] => return self.roll(variable, operator, least.min(most)..=least.max(most), source),
            [3, kind @ 0..=2, id, ..] => self.value_of(Table::GOODS[kind as usize], id, source)?,
            [3, 3, actor, 0] => self.value_of(Table::Level, actor, source)?,
            _ if query::operand("$gold").as_deref() == Some(operand) => {
                self.story.add(Expr::Slot(self.story[VariableId::GOLD].slot))
            }
            _ => return None,
        };
        Some(StepKind::Do(self.change(variable, operator, value, source)))
    }

    /// RPG Maker rounds down, where this language rounds toward zero.
    fn floor_divided(&mut self, variable: VariableId, divisor: i64, source: Fragment<'_>) -> ExprId {
        let (value, divisor) = (self.story.add(Expr::Slot(self.story[variable].slot)), self.constant(divisor));
        let operators = [Operator::Remainder, Operator::Add, Operator::Remainder];
        let excess = operators.into_iter().fold(value, |left, operator| self.binary(operator, left, divisor, source));
        let multiple = self.binary(Operator::Subtract, value, excess, source);
        self.binary(Operator::Divide, multiple, divisor, source)
    }

    fn roll(
        &mut self,
        variable: VariableId,
        operator: Option<Operator>,
        faces: std::ops::RangeInclusive<i64>,
        source: Fragment<'_>,
    ) -> Option<StepKind> {
        let count = faces.end().checked_sub(*faces.start()).filter(|&width| width < MOST_FACES)? as u32 + 1;
        let (mut random, mut branches) = (Random::default(), Vec::new());
        for (position, face) in (0..).zip(faces) {
            let anchor = self.anchors.next(hash(["random", &face.to_string()]));
            let (mark, value) = (self.inner_mark(MarkKind::Branch, source, None, anchor), self.constant(face));
            let change = self.change(variable, operator, value, source);
            random
                .branches
                .push((Random::CERTAIN / count + u32::from(position < Random::CERTAIN % count), Pc::default()));
            branches.push(Branch { mark, steps: steps([StepKind::Do(change)], source) });
        }
        Some(StepKind::Random(self.story.add(random), branches))
    }
}
