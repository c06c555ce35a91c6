//! Commands, and the arguments of those that change the story.

use storyproof_diagnostic::{Code, Diagnostic, closest};
use storyproof_event::query;
use storyproof_story::*;
use storyproof_syntax::{
    Fragment, arguments,
    expression::{self, ExprKind},
};

use super::{Resolver, expr::Typed, script::Rest};
use crate::{model::StepKind, names::name_key};

macro_rules! commands {
    ($($command:ident $usage:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[allow(clippy::upper_case_acronyms, reason = "spelled as writers type them")]
        pub enum Command { $($command,)* }

        const COMMANDS: &[(Command, &str, &str)] = &[$((Command::$command, stringify!($command), $usage),)*];
    };
}

commands! {
    Set ": trust += 1",
    Give ": herb 2",
    Take ": gold 50",
    JumpTo ": heading",
    Call ": heading",
    Stage ": Body.stage",
    Trigger ": Body",
    Spawn ": Body in scene",
    Remove ": Body",
    Erase "",
    Sleep ": 3s",
    Ending ": name",
    GameOver "",
    SelfSwitch ": A \"ON\"",
    GetItem ": variable",
    QTE ": press A 800ms",
    // From here on, a name could as well begin a line of prose.
    Stop "",
    Scene ": scene",
    Chapter ": name",
    Battle ": enemy",
    Random "",
    Sprite ": Body \"image\"",
    CommonEvent ": 16",
    AutoEvent ": reload",
    Balloon ": who \"surprise\"",
    Animation ": who \"name\"",
    Move ": who \"w3 a2 S\"",
    Moves ": who \"w3 a2 S\"",
    Warp ": who 10 6",
    PlaySE ": file \"80\"",
    PlayMusic ": file \"80\"",
    Picture ": file 0 0",
    Scroll ": up 5 2s",
    Shake ": 500ms 5",
    Wait ": 1s",
    Dialog ": position \"top\"",
}

/// Each built-in command's name, with an example of what follows its brackets.
pub fn commands() -> impl Iterator<Item = (&'static str, &'static str)> {
    COMMANDS.iter().map(|&(_, name, usage)| (name, usage))
}

pub fn built_in(name: Fragment<'_>) -> Option<Command> {
    COMMANDS.iter().find(|(_, spelling, _)| name.is(spelling)).map(|(command, ..)| *command)
}

impl Command {
    /// Whether a line of prose that begins with its name and a colon has probably lost its brackets.
    pub fn changes_the_story(self) -> bool {
        self < Self::Stop
    }

    pub fn misused(self, place: Fragment<'_>) -> Diagnostic {
        let (_, name, usage) = COMMANDS[self as usize];
        let message = match (usage.is_empty(), place.is_empty()) {
            (true, _) => format!("`[{name}]` takes no arguments"),
            (_, true) => format!("`[{name}]` needs arguments"),
            _ => format!("`[{name}]` cannot use `{place}`"),
        };
        place.error(Code::BadArguments, message).help(format!("write it like `[{name}]{usage}`"))
    }
}

impl Resolver<'_> {
    pub(super) fn command(
        &mut self,
        name: Fragment<'_>,
        text: Fragment<'_>,
        rest: &mut Rest<'_, '_>,
        kinds: &mut Vec<StepKind>,
    ) -> Option<()> {
        use Command as C;
        let Some(command) = built_in(name) else {
            // A world's own commands come first, so that no name that RPG Maker has is barred to other games.
            match self.names.commands.get(&name_key(name)) {
                Some(&command) => {
                    let code = self.host_code(HostKind::Command(command), text.literal().into(), name.span());
                    kinds.push(StepKind::Do(Instr::Host(code)));
                }
                None if name.is("Pass") && text.is_empty() => {}
                None => kinds.push(self.named(name, text)?),
            }
            return Some(());
        };
        let optional =
            matches!(command, C::Trigger | C::Spawn | C::Remove | C::Battle | C::PlayMusic | C::Picture | C::Shake);
        if !optional && COMMANDS[command as usize].2.is_empty() != text.is_empty() {
            self.diagnostics.push(command.misused(text));
            if !matches!(command, C::QTE | C::Random) {
                return None;
            }
        }
        let kind = match command {
            C::JumpTo => match text.strip_prefix('#') {
                Some(heading) => StepKind::JumpBack(self.heading(heading)?),
                None => StepKind::Jump(self.heading(text)?, None),
            },
            C::Call => StepKind::Call(self.heading(text)?),
            C::Set => {
                let assignment =
                    expression::assignment(text.unticked()).or_else(|| self.fail(command.misused(text)))?;
                let variable = self.assignee(assignment.target)?;
                self.assign(variable, assignment.operator, assignment.value.unticked())?
            }
            C::Battle => self.battle(text, rest),
            C::QTE => self.qte(name, text, rest),
            C::Random => self.random(name, rest),
            C::CommonEvent => self.common_event(text),
            C::AutoEvent if text.unquoted().is("reload") => return Some(()),
            C::Move | C::Moves => return self.move_route(command, text, kinds),
            _ => StepKind::Do(self.instruction(command, text)?),
        };
        kinds.push(kind);
        Some(())
    }

    fn instruction(&mut self, command: Command, text: Fragment<'_>) -> Option<Instr> {
        use Command as C;
        Some(match command {
            C::Give | C::Take => self.transfer(command, text)?,
            C::Stop => Instr::Return,
            C::Stage => Instr::Stage(self.stage(text)?),
            C::Trigger => Instr::Trigger(self.target(text)?),
            C::Scene => Instr::Scene(self.scene(text)?),
            C::Spawn => self.spawn(text)?,
            C::Remove => Instr::Remove(self.target(text)?),
            C::Erase => Instr::Erase,
            C::Sleep => {
                let time = arguments::time(text).and_then(|time| time.0.try_into().ok());
                Instr::Sleep(time.or_else(|| self.fail(command.misused(text)))?)
            }
            C::Chapter => Instr::Chapter(self.ok(self.lookup().chapter(text))?),
            C::Ending => Instr::Ending(self.ending(text)?),
            C::GameOver => Instr::GameOver,
            C::SelfSwitch => {
                let (letter, state) = self.last_word(text)?;
                let on = on_or_off(state).or_else(|| self.fail(command.misused(text)))?;
                Instr::SetSelf(self.self_switch(letter)?, on)
            }
            C::GetItem => Instr::Pick(self.pick_into(text)?),
            C::Sprite => {
                let (body, image) = self.last_word(text)?;
                Instr::Sprite(self.target(body)?, self.string(&image.unquoted().literal()))
            }
            _ => {
                let cue = self.cue(command, text)?;
                Instr::Cue(self.story.add(cue))
            }
        })
    }

    pub(super) fn unknown_command<T>(&mut self, name: Fragment<'_>) -> Option<T> {
        let known = COMMANDS
            .iter()
            .map(|command| command.1)
            .chain(storyproof_event::named::names().map(|name| -> &str { name }))
            .chain(self.story.commands.iter().map(|command| command.name.as_str()));
        let meant = closest(&name.folded().text, known).map(|command| format!("[{command}]"));
        let help = "add the game's own commands to `commands` in world.ron; to show the line as text, begin it with a backslash";
        self.fail(
            name.error(Code::UnknownCommand, format!("there is no command `[{name}]`"))
                .about(name.literal())
                .help(help)
                .suggest(meant),
        )
    }

    /// Splits arguments into the last word and all that comes before it.
    pub(super) fn last_word<'s>(&mut self, text: Fragment<'s>) -> Option<(Fragment<'s>, Fragment<'s>)> {
        let last = self.ok(arguments::words(text))?.pop().unwrap_or(text);
        Some((text.until((last.start - text.start) as usize).trim(), last))
    }

    fn target(&mut self, name: Fragment<'_>) -> Option<Target> {
        if name.is_empty() || (name.is("self") && !self.names.bodies.contains_key("self")) {
            return Some(Target::Runner);
        }
        let body = self.body(name)?;
        if self.story[body].home.is_none() {
            let mistake =
                name.error(Code::MissingScene, format!("`{name}` is only a library of passages, and stands nowhere"));
            return self.fail(mistake.help("give it a `##` stage, or run one of its passages with `[Call]`"));
        }
        Some(Target::Body(body))
    }

    fn spawn(&mut self, text: Fragment<'_>) -> Option<Instr> {
        let words = self.ok(arguments::words(text))?;
        let splits = words.iter().filter(|word| word.is("in")).map(|word| {
            (
                text.until((word.start - text.start) as usize).trim(),
                text.from((word.span().end - text.start) as usize).trim(),
            )
        });
        // A name may have an "in" of its own, so prefer the reading that names a body.
        let is_body = |name: Fragment<'_>| self.names.bodies.contains_key(&name_key(name));
        let split =
            splits.clone().find(|(body, _)| is_body(*body)).or(splits.clone().next()).filter(|_| !is_body(text));
        Some(match split {
            Some((body, scene)) => {
                let (target, scene) = (self.target(body), self.scene(scene));
                Instr::Spawn(target?, Some(scene?))
            }
            None => Instr::Spawn(self.target(text)?, None),
        })
    }

    /// With no manifest, naming an ending declares it.
    fn ending(&mut self, name: Fragment<'_>) -> Option<EndingId> {
        if !self.has_manifest() {
            let declared = Declared { name: name.unquoted().literal().into(), span: name.span() };
            self.names.endings.entry(name_key(name)).or_insert_with(|| self.story.add(declared));
        }
        self.ok(self.lookup().ending(name))
    }

    /// A variable by its name, or by RPG Maker's spelling.
    fn assignee(&mut self, name: Fragment<'_>) -> Option<VariableId> {
        match name.strip_prefix('$').and_then(|_| expression::expression(name).ok()).map(|tree| tree.kind) {
            Some(ExprKind::Numbered(number)) => self.numbered(number, None, name),
            Some(ExprKind::Gold) => Some(VariableId::GOLD),
            _ => self.variable(name),
        }
    }

    fn pick_into(&mut self, name: Fragment<'_>) -> Option<VariableId> {
        let variable = match name.number() {
            Some(id) => self.numbered(Numbered { table: Table::Variable, id }, None, name)?,
            None => self.assignee(name)?,
        };
        if self.story[variable].kind == Kind::Int {
            return Some(variable);
        }
        self.fail(
            name.error(Code::WrongType, format!("`{name}` cannot hold an item's `id`")).help("declare it as an `Int`"),
        )
    }

    pub(super) fn assign(
        &mut self,
        variable: VariableId,
        operator: Option<Operator>,
        source: Fragment<'_>,
    ) -> Option<StepKind> {
        let value = match (self.story[variable].kind, operator, source.enclosed('"')) {
            (Kind::Flag | Kind::Text, Some(operator), _) => {
                let message = format!(
                    "`{}` is not a number, so `{}=` cannot change it",
                    self.story[variable].name,
                    operator.symbol()
                );
                return self.fail(source.error(Code::WrongType, message).help("assign it with a plain `=`"));
            }
            (Kind::Flag, ..) => self.condition(source)?,
            (Kind::Text, _, Some(literal)) => {
                let string = self.string(&literal.literal());
                self.constant(string.0.into())
            }
            _ if let Some(operand) = query::operand(source.text) => {
                return Some(self.fetch(variable, operator, operand, source));
            }
            (kind, ..) => match (self.expression(source)?, kind) {
                (Typed::Host, _) => {
                    return Some(self.fetch(variable, operator, vec![4.into(), source.literal().into()], source));
                }
                (Typed::Words(other), Kind::Text) => self.story.add(Expr::Slot(self.story[other].slot)),
                (typed, Kind::Text) => return self.mismatch(typed, source, "text in double quotes"),
                (typed, _) => self.as_number(typed, source)?,
            },
        };
        Some(StepKind::Do(self.change(variable, operator, value, source)))
    }

    pub(super) fn change(
        &mut self,
        variable: VariableId,
        operator: Option<Operator>,
        value: ExprId,
        source: Fragment<'_>,
    ) -> Instr {
        let Some(operator) = operator else { return Instr::Set(variable, value) };
        let before = self.story.add(Expr::Slot(self.story[variable].slot));
        Instr::Set(variable, self.binary(operator, before, value, source))
    }

    fn transfer(&mut self, command: Command, text: Fragment<'_>) -> Option<Instr> {
        let is_count = |word: Fragment<'_>| word.number::<i64>().is_some() || word.enclosed('`').is_some();
        let words = if self.names.variables.contains_key(&name_key(text)) {
            Vec::new()
        } else {
            self.ok(arguments::words(text))?
        };
        let (name, count) = match words[..] {
            [first, .., last] if is_count(last) => (text.between(first, words[words.len() - 2]), Some(last)),
            [first, .., last] if is_count(first) => (text.between(words[1], last), Some(first)),
            _ => (text, None),
        };
        let variable = self.variable(name)?;
        if variable != VariableId::GOLD && !self.story[variable].is_item() {
            let sign = if command == Command::Give { '+' } else { '-' };
            let mistake = name.error(Code::WrongType, format!("`{name}` is neither an item nor gold"));
            return self.fail(mistake.help(format!("change a variable with `[Set]: {name} {sign}= 1`")));
        }
        let count = match count.map(|count| (count, count.number::<i64>())) {
            None => self.constant(1),
            Some((_, Some(number @ 0..))) => self.constant(number),
            Some((count, Some(_))) => {
                return self.fail(
                    count
                        .error(Code::BadRange, "a count cannot be negative")
                        .help("`[Give]` adds and `[Take]` removes"),
                );
            }
            Some((count, None)) => {
                self.expression(count.unticked()).and_then(|typed| self.as_number(typed, count.unticked()))?
            }
        };
        Some(if command == Command::Give {
            self.change(variable, Some(Operator::Add), count, text)
        } else {
            Instr::Take(variable, count)
        })
    }
}

pub fn on_or_off(word: Fragment<'_>) -> Option<bool> {
    [("on", true), ("off", false), ("true", true), ("false", false)]
        .into_iter()
        .find_map(|(name, on)| word.unquoted().is(name).then_some(on))
}
