//! Flattens nested scripts to instructions.

use foldhash::HashMap;
use storyproof_diagnostic::{Code, Diagnostic};
use storyproof_story::*;

use crate::{
    World, link,
    model::{Branch, Script, Step, StepKind},
};

pub fn lower(world: &mut World, diagnostics: &mut Vec<Diagnostic>) {
    let mut lowering = Lowering {
        story: &mut world.story,
        site: Site::default(),
        jumps: Vec::new(),
        returns: HashMap::default(),
        labels: HashMap::default(),
        breaks: Vec::new(),
    };
    for script in &world.scripts {
        lowering.script(script);
    }
    let falls_back = |story: &Story, body: &Body| {
        body.stages.len() > 1
            && body.stages.iter().any(|&stage| story[stage].needs.is_some() && story[stage].otherwise.is_none())
    };
    let shows_earlier: Vec<bool> = lowering.story.bodies.iter().map(|body| falls_back(lowering.story, body)).collect();
    for script in &world.scripts {
        if let MarkKind::Stage(stage) = lowering.story[script.heading].kind
            && shows_earlier[lowering.story[stage].body.index()]
            && lowering.story[stage].when.is_none()
        {
            lowering.story[stage].recap = Some(lowering.recap(script));
        }
    }
    lowering.aim_jumps(diagnostics);
    link::link(&mut world.story, diagnostics);
}

struct Lowering<'w> {
    story: &'w mut Story,
    /// Where the instructions being emitted come from.
    site: Site,
    /// Jumps and calls whose targets may not be lowered yet.
    jumps: Vec<(Pc, Destination)>,
    /// For each body and heading, the places just after its conditional jumps to that heading.
    returns: HashMap<(BodyId, MarkId), Vec<Pc>>,
    /// Where each heading's `[Label]`s stand.
    labels: HashMap<(MarkId, String), Pc>,
    /// The `[Break]`s that have not yet met the end of their loop.
    breaks: Vec<Pc>,
}

enum Destination {
    Heading(MarkId),
    AfterJumpTo(MarkId),
    Label(String),
}

impl Lowering<'_> {
    fn here(&self) -> Pc {
        Pc::at(self.story.code.len())
    }

    fn emit(&mut self, instr: Instr) -> Pc {
        self.story.sites.push(self.site);
        self.story.add(instr)
    }

    /// Makes the skips at `from` land here.
    fn land(&mut self, from: impl IntoIterator<Item = Pc>) {
        let here = self.here();
        for pc in from {
            if let Instr::Skip(to) | Instr::Unless(_, to) = &mut self.story[pc] {
                *to = here;
            }
        }
    }

    fn move_to(&mut self, mark: MarkId) {
        self.site = Site { mark, span: self.story[mark].span, anchor: self.story[mark].anchor, recap: self.site.recap };
    }

    fn enter(&mut self, mark: MarkId) {
        if !self.site.recap {
            self.story[mark].entry = self.emit(Instr::Enter(mark));
        }
    }

    fn script(&mut self, script: &Script) -> Pc {
        let start = self.here();
        self.block(script.heading, &script.steps);
        // Outside any loop, a `[Break]` ends the script, as it does in RPG Maker.
        let breaks = std::mem::take(&mut self.breaks);
        self.land(breaks);
        self.emit(Instr::Return);
        start
    }

    /// Lowers the copy of a stage that falling back shows.
    fn recap(&mut self, script: &Script) -> Pc {
        self.site.recap = true;
        self.script(script)
    }

    fn block(&mut self, mark: MarkId, steps: &[Step]) {
        self.move_to(mark);
        self.enter(mark);
        for step in steps {
            self.site = Site { mark, span: step.span, anchor: step.anchor, recap: self.site.recap };
            if self.site.recap { self.recap_step(&step.kind) } else { self.step(&step.kind) }
        }
        self.move_to(mark);
    }

    fn step(&mut self, step: &StepKind) {
        match step {
            StepKind::Say(message) => self.say(*message),
            StepKind::Do(instr) => _ = self.emit(*instr),
            StepKind::Jump(heading, condition) => {
                let test = condition.map(|condition| self.emit(Instr::Unless(condition, Pc::default())));
                self.jump(Instr::Jump, Destination::Heading(*heading));
                self.land(test);
                if test.is_some() {
                    let (body, back) = (self.story[self.site.mark].body, self.here());
                    self.returns.entry((body, *heading)).or_default().push(back);
                }
            }
            StepKind::JumpBack(heading) => self.jump(Instr::Jump, Destination::AfterJumpTo(*heading)),
            StepKind::Call(heading) => self.jump(Instr::Call, Destination::Heading(*heading)),
            StepKind::Branches(branches) => self.branches(branches),
            StepKind::Choice(choice, branches) => {
                let after = self.fork(Instr::Choose(*choice), branches);
                let cancelled = branches.get(self.story[*choice].options.len());
                self.story[*choice].after = cancelled.map_or(after, |branch| self.story[branch.mark].entry);
            }
            StepKind::Loop(branch) => {
                let (head, outer) = (self.here(), std::mem::take(&mut self.breaks));
                self.block(branch.mark, &branch.steps);
                self.emit(Instr::Jump(head));
                let breaks = std::mem::replace(&mut self.breaks, outer);
                self.land(breaks);
            }
            StepKind::Break => {
                let skip = self.emit(Instr::Skip(Pc::default()));
                self.breaks.push(skip);
            }
            StepKind::Label(name) => {
                let here = self.here();
                self.labels.entry((self.story[self.site.mark].heading, name.clone())).or_insert(here);
            }
            StepKind::GoTo(name) => self.jump(Instr::Jump, Destination::Label(name.clone())),
            StepKind::Native(_, meaning) | StepKind::Fetch(.., meaning) => {
                meaning.iter().for_each(|step| self.step(&step.kind))
            }
            StepKind::Battle(battle, branches) => {
                let after = self.fork(Instr::Battle(*battle), branches.iter().flatten());
                let [win, lose, flee] = self.entries(branches);
                let battle = &mut self.story[*battle];
                (battle.win, battle.lose, battle.flee) = (win.unwrap_or(after), lose, flee);
            }
            StepKind::Qte(qte, branches) => {
                let after = self.fork(Instr::Qte(*qte), branches.iter().flatten());
                [self.story[*qte].success, self.story[*qte].failure] =
                    self.entries(branches).map(|entry| entry.unwrap_or(after));
            }
            StepKind::Random(random, branches) => {
                self.story[*random].after = self.fork(Instr::Random(*random), branches);
                for (index, branch) in branches.iter().enumerate() {
                    self.story[*random].branches[index].1 = self.story[branch.mark].entry;
                }
            }
        }
    }

    /// Keeps lines, animations and `if`s, drops effects, and stops where the script would leave or prompt.
    fn recap_step(&mut self, step: &StepKind) {
        match step {
            StepKind::Say(_) | StepKind::Branches(_) | StepKind::Do(Instr::Cue(_)) => self.step(step),
            StepKind::Jump(_, Some(condition)) => {
                let test = self.emit(Instr::Unless(*condition, Pc::default()));
                self.emit(Instr::Return);
                self.land([test]);
            }
            StepKind::Native(_, meaning) => meaning.iter().for_each(|step| self.recap_step(&step.kind)),
            _ if step.ends_a_recap() => _ = self.emit(Instr::Return),
            _ => {}
        }
    }

    fn say(&mut self, message: MessageId) {
        if let Some(label) = self.story[message].label {
            self.enter(label);
        }
        // Showing a message evaluates it, so a division in it must fault here even where nothing is shown.
        let risky: Vec<_> = self.story[message].text.exprs().filter(|&expr| self.story.may_fault(expr)).collect();
        for expr in risky {
            self.emit(Instr::Unless(expr, self.here().next()));
        }
        self.emit(Instr::Say(message));
    }

    fn jump(&mut self, instr: fn(Pc) -> Instr, destination: Destination) {
        let pc = self.emit(instr(Pc::default()));
        self.jumps.push((pc, destination));
    }

    fn branches(&mut self, branches: &[Branch]) {
        let (outer, mut exits) = (self.site, Vec::new());
        for (index, branch) in branches.iter().enumerate() {
            self.site = Site { span: self.story[branch.mark].span, anchor: self.story[branch.mark].anchor, ..outer };
            let test =
                self.story[branch.mark].condition.map(|condition| self.emit(Instr::Unless(condition, Pc::default())));
            self.block(branch.mark, &branch.steps);
            if index + 1 < branches.len() {
                exits.push(self.emit(Instr::Skip(Pc::default())));
            }
            self.land(test);
        }
        self.land(exits);
    }

    /// Emits a prompt and its branches, and gives the place after them.
    fn fork<'m>(&mut self, prompt: Instr, branches: impl IntoIterator<Item = &'m Branch>) -> Pc {
        self.emit(prompt);
        let mut exits = Vec::new();
        for branch in branches {
            self.block(branch.mark, &branch.steps);
            exits.push(self.emit(Instr::Skip(Pc::default())));
        }
        self.land(exits);
        self.here()
    }

    fn entries<const N: usize>(&self, branches: &[Option<Branch>; N]) -> [Option<Pc>; N] {
        branches.each_ref().map(|branch| branch.as_ref().map(|branch| self.story[branch.mark].entry))
    }

    fn aim_jumps(self, diagnostics: &mut Vec<Diagnostic>) {
        let story = self.story;
        for (pc, destination) in self.jumps {
            let target = match destination {
                Destination::Heading(heading) => story[heading].entry,
                Destination::Label(name) => {
                    let label = self.labels.get(&(story.heading_at(pc), name.clone())).copied();
                    diagnostics.extend(label.is_none().then(|| no_such_label(story, pc, &name)));
                    label.unwrap_or(pc.next())
                }
                Destination::AfterJumpTo(heading) => {
                    let places =
                        self.returns.get(&(story[story.site(pc).mark].body, heading)).map_or(&[][..], Vec::as_slice);
                    if places.len() != 1 {
                        diagnostics.push(no_single_way_back(story, pc, heading, places.len()));
                    }
                    places.first().copied().unwrap_or(pc)
                }
            };
            if let Instr::Jump(to) | Instr::Call(to) = &mut story[pc] {
                *to = target;
            }
        }
    }
}

fn no_single_way_back(story: &Story, pc: Pc, heading: MarkId, lines: usize) -> Diagnostic {
    let name = &story[heading].name;
    let message = format!("`#{name}` comes back to this body's one `[{name}](condition)` line, but it has {lines}");
    let help = format!(
        "to go to the heading itself, write `[JumpTo]: {name}`; to come back from several places, use `[Call]`"
    );
    Diagnostic::new(Code::Misplaced, story.site(pc).span, message)
        .about(story.full_name(story.heading_at(pc)))
        .help(help)
}

fn no_such_label(story: &Story, pc: Pc, name: &str) -> Diagnostic {
    let message = format!("this heading has no `[Label]: {name}`, so the script goes straight on");
    let finding = Diagnostic::new(Code::MissingTarget, story.site(pc).span, message);
    finding.about(story.full_name(story.heading_at(pc))).help("add the label, spelled exactly alike")
}
