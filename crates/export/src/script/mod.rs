//! Writes a script as one list of event commands.
//!
//! Jumps and calls become labels in that list, with a copy of each heading that they lead to. So the body that began
//! the run is known all the way through, and a page needs nothing outside itself.

mod cue;
mod effect;
mod flow;
mod prompt;
mod text;
mod value;

use std::collections::{BTreeMap, BTreeSet};

use storyproof_compile::{
    World,
    model::{Step, StepKind, walk},
};
use storyproof_diagnostic::{Code, Diagnostic};
use storyproof_event::{Command, Engine, Value, code, form, json};
use storyproof_project::{Place, Project};
use storyproof_story::*;

use self::{flow::Frame, text::Window};
pub use self::{
    text::asset,
    value::{Operand, Test},
};
use crate::{
    Ledger, List,
    numbers::{self, Numbers},
    style::Style,
    targets::{Home, Targets},
};

/// The most rows in one list.
const LONGEST_LIST: usize = 200_000;

/// Who runs a list, and where.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    pub runner: BodyId,
    /// The map and the event whose page it is.
    pub event: Option<(u32, u32)>,
    /// Whether it was imported, so that it is to have no row that the story does not spell.
    pub is_verbatim: bool,
}

pub struct Exporter<'a, 't> {
    pub world: &'a World,
    pub story: &'a Story,
    pub project: &'a Project,
    pub engine: Engine,
    pub targets: &'t Targets,
    /// The record of the world's import, which is empty if it was written by hand; `None` while it is being imported.
    pub origin: Option<&'t Ledger>,
    pub numbers: Numbers<'a>,
    /// For each body.
    pub styles: Vec<Style>,
    /// The common event that works out which page each managed body shows, if the world needs one.
    pub upkeep: Option<u32>,
    diagnostics: Vec<Diagnostic>,
    scripts: BTreeMap<MarkId, &'a [Step]>,
    /// The slots that some condition reads.
    pub read: BTreeSet<SlotId>,
    reads_self_switches: bool,

    pub setting: Setting,
    /// The line being written.
    pub span: Span,
    rows: Vec<Command>,
    /// Whether the rows are a block of `events` that is all there is, with its own indents and its own last row.
    is_finished: bool,
    frames: Vec<Frame>,
    labels: u32,
    /// How many labels that are jumped to from outside their branch have been written.
    landings: u32,
    window: Window,
    /// Lists that can run at the same time must not share variables to work in.
    pool: String,
    pub temporaries: u32,
}

impl<'a, 't> Exporter<'a, 't> {
    pub fn new(
        world: &'a World,
        project: &'a Project,
        targets: &'t Targets,
        origin: Option<&'t Ledger>,
        numbers: Numbers<'a>,
        diagnostics: Vec<Diagnostic>,
    ) -> Self {
        let story = &world.story;
        let slots = story.exprs.iter().filter_map(|expr| if let Expr::Slot(slot) = expr { Some(*slot) } else { None });
        Self {
            world,
            story,
            project,
            engine: project.engine,
            targets,
            origin,
            numbers,
            styles: Vec::new(),
            upkeep: None,
            diagnostics,
            scripts: world.scripts.iter().map(|script| (script.heading, &script.steps[..])).collect(),
            read: slots.chain(story.stages.iter().filter_map(|stage| stage.once)).collect(),
            reads_self_switches: story.exprs.iter().any(|expr| matches!(expr, Expr::SelfSwitch(_))),
            setting: Setting::default(),
            span: Span::default(),
            rows: Vec::new(),
            is_finished: false,
            frames: Vec::new(),
            labels: 0,
            landings: 0,
            window: Window::default(),
            pool: String::new(),
            temporaries: 0,
        }
    }

    pub fn is_imported(&self, place: Place) -> bool {
        self.origin.is_none_or(|origin| origin.lists.contains_key(&place.to_string()))
    }

    pub fn is_an_imported_event(&self, body: BodyId) -> bool {
        let is_imported = |home: &Home| self.is_imported(Place::Page { map: home.map, event: home.event, page: 1 });
        self.world.bindings.events.contains_key(&body) && self.targets.homes[body.index()].iter().any(is_imported)
    }

    pub fn finish(self) -> (Numbers<'a>, Vec<Diagnostic>) {
        (self.numbers, self.diagnostics)
    }

    /// The list that `write` makes. `pool` names the variables that it works in.
    pub fn list(&mut self, setting: Setting, span: Span, pool: &str, write: impl FnOnce(&mut Self)) -> List {
        (self.setting, self.span, self.pool) = (setting, span, pool.into());
        (self.labels, self.temporaries, self.window) = Default::default();
        write(self);
        self.span = span;
        if self.is_full() {
            let message = format!("with a copy of each heading that it calls, this is over {LONGEST_LIST} commands");
            self.refuse(
                message,
                "give the passages that are called most a `- common:` number, so that they are written once",
            );
        }
        let mut commands = std::mem::take(&mut self.rows);
        if !std::mem::take(&mut self.is_finished) {
            commands.push(Command::default());
            form::indent(&mut commands);
        }
        commands.iter().flat_map(numbers::written).for_each(|number| _ = self.numbers.used.entry(number).or_default());
        List { span, commands }
    }

    fn is_full(&self) -> bool {
        self.rows.len() > LONGEST_LIST
    }

    pub fn emit(&mut self, code: u32, parameters: Value) {
        self.rows.push(Command::new(code, parameters));
    }

    /// A row that opens a block, the block, and its end.
    pub fn block(&mut self, code: u32, parameters: Value, inside: impl FnOnce(&mut Self)) {
        self.emit(code, parameters);
        inside(self);
        self.emit(code::END, json!([]));
    }

    pub fn when(&mut self, test: Test, then: impl FnOnce(&mut Self)) {
        self.either(test, then, |_| {});
    }

    pub fn either(&mut self, test: Test, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let parameters = match test {
            Test::Known(true) => return then(self),
            Test::Known(false) => return otherwise(self),
            Test::Asked(parameters) => parameters,
        };
        self.block(code::IF, parameters, then);
        let before = self.rows.len();
        self.block(code::ELSE, json!([]), otherwise);
        if self.rows.len() == before + 2 {
            self.rows.truncate(before);
        }
        self.emit(code::IF_END, json!([]));
    }

    /// Writes the first of `count` cases whose test holds. Each test is worked out only if those before it fail.
    pub fn cases(
        &mut self,
        count: usize,
        test: &mut dyn FnMut(&mut Self, usize) -> Test,
        case: &mut dyn FnMut(&mut Self, usize),
    ) {
        let mut open = 0;
        for index in 0..count {
            match test(self, index) {
                Test::Known(false) => {}
                Test::Known(true) => {
                    case(self, index);
                    break;
                }
                Test::Asked(parameters) => {
                    self.block(code::IF, parameters, |this| case(this, index));
                    self.emit(code::ELSE, json!([]));
                    open += 1;
                }
            }
        }
        for _ in 0..open {
            if self.rows.pop_if(|last| last.code == code::ELSE).is_none() {
                self.emit(code::END, json!([]));
            }
            self.emit(code::IF_END, json!([]));
        }
    }

    /// Reports what RPG Maker cannot be made to do, at the line being written.
    pub fn refuse(&mut self, message: impl Into<String>, help: &str) {
        self.diagnostics.push(Diagnostic::new(Code::CannotExport, self.span, message).help(help));
    }

    /// Reports what the project has to see to itself.
    pub fn warn(&mut self, message: impl Into<String>, help: &str) {
        self.diagnostics.push(Diagnostic::new(Code::LeftToTheProject, self.span, message).help(help));
    }

    fn steps(&mut self, steps: &'a [Step]) {
        // The steps that follow a route on its line turn its switches, which RPG Maker's route does itself.
        for line in steps.chunk_by(|first, next| first.span == next.span) {
            let is_route = matches!(line[0].kind, StepKind::Do(Instr::Cue(_)));
            for step in &line[..if is_route { 1 } else { line.len() }] {
                (self.span, self.temporaries) = (step.span, 0);
                if !self.is_full() {
                    self.step(&step.kind);
                }
            }
        }
    }

    fn step(&mut self, step: &'a StepKind) {
        match step {
            StepKind::Say(message) => {
                self.story[*message].label.into_iter().for_each(|label| self.enter(label));
                self.say(*message);
            }
            StepKind::Do(instr) => self.instruction(*instr),
            StepKind::Jump(heading, condition) => self.jump(*heading, *condition),
            StepKind::JumpBack(heading) => self.jump_back(*heading),
            StepKind::Call(heading) => self.call(*heading),
            StepKind::Loop(branch) => self.repeat(branch),
            StepKind::Break => self.leave_loop(),
            StepKind::Label(name) => self.own_label(code::LABEL, name),
            StepKind::GoTo(name) => self.own_label(code::JUMP, name),
            StepKind::Branches(branches) => self.group(|this, end| {
                let test = &mut |this: &mut Self, index: usize| {
                    (this.span, this.temporaries) = (this.story[branches[index].mark].span, 0);
                    this.allows(this.story[branches[index].mark].condition)
                };
                this.cases(branches.len(), test, &mut |this, index| this.branch(&branches[index], end));
            }),
            StepKind::Choice(choice, branches) => self.group(|this, end| this.choice(*choice, branches, end)),
            StepKind::Battle(battle, branches) => self.group(|this, end| this.battle(*battle, branches, end)),
            StepKind::Qte(qte, branches) => self.group(|this, end| this.qte(*qte, branches, end)),
            StepKind::Random(random, branches) => self.group(|this, end| this.random(*random, branches, end)),
            StepKind::Fetch(variable, operator, operand, _) => self.fetch(*variable, *operator, operand),
            StepKind::Native(commands, meaning) => self.native(commands, meaning),
        }
    }

    fn native(&mut self, commands: &[Command], meaning: &'a [Step]) {
        let Some(first) = commands.first() else { return };
        let style = self.styles[self.setting.runner.index()];
        let is_ours = |step: &Step| match step.kind {
            StepKind::Label(_) | StepKind::GoTo(_) | StepKind::Break | StepKind::Do(Instr::Return) => {
                !self.is_verbatim()
            }
            StepKind::Do(Instr::Erase) => style.is_managed,
            StepKind::Do(Instr::SetSelf(..)) => style.runs_elsewhere,
            _ => false,
        };
        let host = meaning.iter().find_map(|step| {
            if let StepKind::Do(Instr::Host(code)) = step.kind { Some(self.story[code].kind) } else { None }
        });
        if host == Some(HostKind::Raw(code::END)) {
            return self.whole_list(commands);
        } else if meaning.iter().any(is_ours) {
            return self.steps(meaning);
        } else if first.code == code::SCRIPT && !self.setting.is_verbatim {
            match host {
                None => return self.steps(meaning),
                _ => commands.iter().for_each(|line| self.check_language(line.text(0))),
            }
        } else if code::opens_block(first.code)
            || [code::END, code::CHOICES, code::CHOICES_END, code::IF_END, code::REPEAT, code::BATTLE_END]
                .contains(&first.code)
        {
            let help = "write the branch in this language, or put the whole of it in a fenced block marked `events`";
            return self.refuse("a raw command has no indent, so it cannot open or close a branch", help);
        }
        self.rows.extend(commands.iter().cloned());
        walk(meaning, &mut |step| match step.kind {
            StepKind::Do(Instr::Set(variable, _)) if !self.setting.is_verbatim => self.clamp(variable, [true; 2]),
            StepKind::Do(Instr::Scene(_)) => self.arrived(),
            _ => {}
        });
    }

    /// A fenced block of `events`.
    fn whole_list(&mut self, commands: &[Command]) {
        if self.rows.is_empty() && self.is_verbatim() && self.scripts[&self.frames[0].root].len() == 1 {
            (self.rows, self.is_finished) = (commands.to_vec(), true);
            return;
        }
        let depth = commands
            .iter()
            .map(|command| i64::from(code::opens_block(command.code)) - i64::from(command.code == code::END));
        let ends_list = depth.sum::<i64>() < 0 && commands.last().is_some_and(|last| last.code == code::END);
        self.rows.extend_from_slice(&commands[..commands.len() - usize::from(ends_list)]);
    }

    fn check_language(&mut self, code: &str) {
        let (foreign, language) = match self.engine {
            Engine::Ace => (storyproof_event::script::javascript_global(code), "Ruby"),
            _ => (storyproof_event::script::ruby_global(code), "JavaScript"),
        };
        if let Some(global) = foreign.filter(|_| !self.setting.is_verbatim) {
            let message = format!("this project runs {language} and has no `{global}`, so this would stop the game");
            self.diagnostics
                .push(Diagnostic::new(Code::WrongLanguage, self.span, message).help(format!("write it in {language}")));
        }
    }
}
