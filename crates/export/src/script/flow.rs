//! Jumps, calls, loops and the end of a script, as labels.

use std::collections::BTreeSet;

use storyproof_compile::model::{Branch, Step, StepKind, walk};
use storyproof_event::{code, json};
use storyproof_project::Place;
use storyproof_story::*;

use super::Exporter;

/// One run of a heading, with all that it jumps to.
pub struct Frame {
    number: u32,
    pub root: MarkId,
    /// The heading being written.
    heading: MarkId,
    /// The headings that a `[JumpTo]: #heading` comes back from.
    returns: BTreeSet<MarkId>,
    /// The labels after the loops that are open.
    loops: Vec<Label>,
    end: Label,
}

/// A label that is written only if something jumps to it.
#[derive(Default)]
pub struct Label(std::cell::Cell<Option<u32>>);

impl<'a> Exporter<'a, '_> {
    fn new_number(&mut self) -> u32 {
        self.labels += 1;
        self.labels
    }

    fn number_of(&mut self, label: &Label) -> u32 {
        let number = label.0.get().unwrap_or_else(|| self.new_number());
        label.0.set(Some(number));
        number
    }

    fn place(&mut self, label: &Label) {
        label.0.get().into_iter().for_each(|number| self.emit(code::LABEL, json!([format!("#{number}")])));
    }

    fn go_to(&mut self, label: &Label) {
        let number = self.number_of(label);
        self.emit(code::JUMP, json!([format!("#{number}")]));
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("steps are written inside a frame")
    }

    /// Whether this is an imported list's own text, whose labels and exits are RPG Maker's as they stand.
    pub(super) fn is_verbatim(&self) -> bool {
        self.setting.is_verbatim && matches!(&self.frames[..], [only] if only.heading == only.root)
    }

    fn label_in_frame(&mut self, code: u32, heading: MarkId, suffix: &str) {
        let number = self.frame().number;
        self.emit(code, json!([format!("#{number} {}{suffix}", self.story.full_name(heading))]));
    }

    /// A call that is its script's last step and leads back to itself is a jump.
    fn calls_by_jump(&self, line: Span, heading: MarkId) -> bool {
        let story = self.story;
        story
            .script_from(story[heading].entry)
            .any(|pc| matches!(story[pc], Instr::Jump(_)) && story.site(pc).span == line)
    }

    /// The heading of `body` in which the conditional jump to `target` stands.
    fn comes_back_to(&self, body: BodyId, target: MarkId) -> Option<MarkId> {
        let jumps = |steps| {
            let mut found = false;
            walk(steps, &mut |step| found |= matches!(step.kind, StepKind::Jump(to, Some(_)) if to == target));
            found
        };
        self.scripts
            .iter()
            .find(|(heading, steps)| self.story[**heading].body == body && jumps(steps))
            .map(|found| *found.0)
    }

    /// Writes a heading, and after it each heading that it can jump to.
    pub fn run(&mut self, root: MarkId) {
        const DEEPEST_CALL: usize = 100;
        if self.frames.len() > DEEPEST_CALL {
            return self.refuse(format!("calls nest more than {DEEPEST_CALL} deep here"), "jump instead of calling");
        }
        let (mut headings, mut jumped_to, mut returns) = (vec![root], BTreeSet::new(), BTreeSet::new());
        let mut next = 0;
        while let Some(&heading) = headings.get(next) {
            walk(self.scripts[&heading], &mut |step| {
                let target = match step.kind {
                    StepKind::Jump(target, _) => Some(target),
                    StepKind::Call(target) if !self.is_common(target) && self.calls_by_jump(step.span, heading) => {
                        Some(target)
                    }
                    StepKind::JumpBack(from) => {
                        returns.insert(from);
                        self.comes_back_to(self.story[heading].body, from)
                    }
                    _ => None,
                };
                headings.extend(target.filter(|&target| jumped_to.insert(target) && target != root));
            });
            next += 1;
        }
        let number = self.new_number();
        self.frames.push(Frame { number, root, heading: root, returns, loops: Vec::new(), end: Label::default() });
        let window = self.window.clone();
        for (position, &heading) in headings.iter().enumerate() {
            if position > 0 {
                self.stop();
            }
            (self.frame().heading, self.window, self.temporaries) = (heading, window.clone(), 0);
            if jumped_to.contains(&heading) {
                self.label_in_frame(code::LABEL, heading, "");
            }
            self.enter(heading);
            self.steps(self.scripts[&heading]);
        }
        self.window = window;
        self.frames.pop().into_iter().for_each(|frame| self.place(&frame.end));
    }

    pub(super) fn stop(&mut self) {
        if self.frames.len() == 1 && (self.setting.is_verbatim || self.upkeep.is_none()) {
            return self.emit(code::EXIT, json!([]));
        }
        let end = std::mem::take(&mut self.frame().end);
        self.go_to(&end);
        self.frame().end = end;
    }

    pub(super) fn jump(&mut self, heading: MarkId, condition: Option<ExprId>) {
        let test = self.allows(condition);
        self.when(test, |this| this.label_in_frame(code::JUMP, heading, ""));
        if condition.is_some() && self.frame().returns.contains(&heading) {
            self.back_label(code::LABEL, heading);
            self.landings += 1;
        }
    }

    pub(super) fn jump_back(&mut self, heading: MarkId) {
        self.back_label(code::JUMP, heading);
    }

    fn back_label(&mut self, code: u32, from: MarkId) {
        let within = self.frame().heading;
        self.label_in_frame(code, from, &format!(", back in {}", self.story[self.story[within].body].name));
    }

    fn is_common(&self, heading: MarkId) -> bool {
        let id = self.world.bindings.common_events.get(&heading);
        id.is_some_and(|&id| self.is_imported(Place::CommonEvent(id)) || self.stands_alone(heading))
    }

    /// Whether a heading does the same whoever calls it. A common event cannot end its caller's run, and does not know
    /// which body began it, so any other heading is copied to where it is called.
    fn stands_alone(&self, heading: MarkId) -> bool {
        let (mut pending, mut met, mut is_alone) =
            (vec![heading], BTreeSet::from([heading]), !self.reads_self_switches);
        while let Some(heading) = pending.pop() {
            walk(self.scripts[&heading], &mut |step| match step.kind {
                StepKind::Jump(to, _) | StepKind::Call(to) => pending.extend(met.insert(to).then_some(to)),
                StepKind::Do(
                    Instr::Trigger(target) | Instr::Spawn(target, _) | Instr::Remove(target) | Instr::Sprite(target, _),
                ) => {
                    is_alone &= target != Target::Runner;
                }
                StepKind::JumpBack(_)
                | StepKind::Do(
                    Instr::Chapter(_) | Instr::Erase | Instr::Sleep(_) | Instr::SetSelf(..) | Instr::Cue(_),
                ) => is_alone = false,
                _ => {}
            });
        }
        is_alone
    }

    pub(super) fn call(&mut self, heading: MarkId) {
        let within = self.frame().heading;
        match self.world.bindings.common_events.get(&heading).filter(|_| self.is_common(heading)) {
            Some(id) => self.emit(code::COMMON_EVENT, json!([id])),
            None if self.calls_by_jump(self.span, within) => self.jump(heading, None),
            None => self.run(heading),
        }
    }

    pub(super) fn own_label(&mut self, code: u32, name: &str) {
        let heading = self.frame().heading;
        self.label_in_frame(code, heading, &format!(": {name}"));
        self.landings += u32::from(code == code::LABEL);
    }

    pub(super) fn repeat(&mut self, branch: &'a Branch) {
        self.frame().loops.push(Label::default());
        self.block(code::LOOP, json!([]), |this| {
            this.enter(branch.mark);
            this.steps(&branch.steps);
        });
        self.emit(code::REPEAT, json!([]));
        self.frame().loops.pop().into_iter().for_each(|after| self.place(&after));
    }

    /// The engines disagree on where Break Loop leads, but not on a jump.
    pub(super) fn leave_loop(&mut self) {
        let Some(after) = self.frame().loops.pop() else { return self.stop() };
        self.go_to(&after);
        self.frame().loops.push(after);
    }

    /// Writes a group of branches, and gives them a label for the place after it.
    pub fn group(&mut self, write: impl FnOnce(&mut Self, &Label)) {
        let end = Label::default();
        write(self, &end);
        self.place(&end);
    }

    /// After a jump into a branch, an engine may also run the branches beside it, so such a branch jumps past them.
    pub(super) fn branch(&mut self, branch: &'a Branch, end: &Label) {
        let landings = self.landings;
        self.temporaries = 0;
        self.enter(branch.mark);
        self.steps(&branch.steps);
        if self.landings > landings {
            self.go_to(end);
        }
    }

    /// Writes what falling back to a stage shows: its lines, animations and `if`s, up to where it would leave or prompt.
    pub fn recap(&mut self, stage: StageId) {
        self.group(|this, end| this.recap_steps(this.scripts[&this.story[stage].mark], end));
    }

    fn recap_steps(&mut self, steps: &'a [Step], end: &Label) {
        for step in steps {
            (self.span, self.temporaries) = (step.span, 0);
            match (&step.kind, step.kind.ends_a_recap()) {
                (StepKind::Say(message), _) => self.say(*message),
                (StepKind::Do(Instr::Cue(cue)), _) => self.cue(*cue, false),
                (StepKind::Native(_, meaning), _) => self.recap_steps(meaning, end),
                (StepKind::Branches(branches), _) => self.cases(
                    branches.len(),
                    &mut |this, index| this.allows(this.story[branches[index].mark].condition),
                    &mut |this, index| this.recap_steps(&branches[index].steps, end),
                ),
                (StepKind::Jump(_, condition @ Some(_)), _) => {
                    let test = self.allows(*condition);
                    self.when(test, |this| this.go_to(end));
                }
                (_, true) => return self.go_to(end),
                _ => {}
            }
        }
    }
}
