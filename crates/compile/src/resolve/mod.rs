//! Resolves names, checks types and fills the story's tables, leaving scripts nested.

mod anchor;
mod branch;
mod choice;
mod command;
mod cue;
mod declare;
mod expr;
mod message;
mod native;
mod outline;
mod properties;
mod rpg_maker;
mod script;
mod shop;

use foldhash::HashMap;
use storyproof_diagnostic::{Code, Diagnostic, Span};
use storyproof_story::*;
use storyproof_syntax::{Fragment, Parsed, Section};

pub use self::command::commands;
use crate::{
    Lookup, Names, World,
    manifest::Manifest,
    model::{Bindings, Script},
};

/// A parsed file.
pub struct Document<'s> {
    pub name: &'s str,
    pub file: Fragment<'s>,
    pub sections: Vec<Section<'s>>,
}

pub struct Resolver<'w> {
    story: &'w mut Story,
    names: &'w mut Names,
    scripts: &'w mut Vec<Script>,
    bindings: &'w mut Bindings,
    diagnostics: &'w mut Vec<Diagnostic>,
    scope: Scope,
    /// The marks made ahead for labels, by where each label stands.
    labels: HashMap<Span, MarkId>,
    strings: HashMap<String, StringId>,
    anchors: anchor::Anchors,
    /// What each word before a colon turned out to be, since most come again and again.
    speakers: HashMap<String, message::Prefix>,
}

/// Where the text being resolved stands.
#[derive(Clone, Copy)]
enum Scope {
    /// A rule or an assertion, which may name anything.
    Anywhere,
    /// A gate of this chapter.
    Gate(ChapterId),
    /// Inside this heading, option or branch.
    Mark(MarkId),
}

impl<'w> Resolver<'w> {
    pub fn new(world: &'w mut World, diagnostics: &'w mut Vec<Diagnostic>) -> Self {
        Self {
            story: &mut world.story,
            names: &mut world.names,
            scripts: &mut world.scripts,
            bindings: &mut world.bindings,
            diagnostics,
            scope: Scope::Anywhere,
            labels: HashMap::default(),
            strings: HashMap::default(),
            anchors: anchor::Anchors::default(),
            speakers: HashMap::default(),
        }
    }

    pub fn world(mut self, manifest: Option<(Manifest<'_>, Fragment<'_>)>, documents: &[Document<'_>]) {
        self.story.any_heading_starts = manifest.is_none();
        let (manifest, file) = manifest.unwrap_or((Manifest::default(), Fragment::file(0, "")));
        self.declare(&manifest, file);
        for draft in self.outline(documents) {
            self.scope = Scope::Mark(draft.heading);
            self.anchors.start_heading();
            self.stage_conditions(&draft);
            let steps = self.steps(draft.script);
            self.scripts.push(Script { heading: draft.heading, steps });
        }
        self.connect(&manifest, file);
    }

    fn has_manifest(&self) -> bool {
        !self.story.any_heading_starts
    }

    fn lookup(&self) -> Lookup<'_> {
        const MISTAKES_WITH_SUGGESTIONS: usize = 200;
        Lookup { story: self.story, names: self.names, suggests: self.diagnostics.len() < MISTAKES_WITH_SUGGESTIONS }
    }

    /// Records a mistake, so that the caller can carry on without the value.
    fn ok<T>(&mut self, result: Parsed<T>) -> Option<T> {
        result.map_err(|mistake| self.diagnostics.push(*mistake)).ok()
    }

    fn fail<T>(&mut self, mistake: Diagnostic) -> Option<T> {
        self.diagnostics.push(mistake);
        None
    }

    fn mark_in_scope(&self) -> Option<&Mark> {
        match self.scope {
            Scope::Mark(mark) => Some(&self.story[mark]),
            _ => None,
        }
    }

    fn body_in_scope(&self) -> Option<BodyId> {
        self.mark_in_scope().map(|mark| mark.body)
    }

    fn chapter_in_scope(&self) -> Option<ChapterId> {
        match self.scope {
            Scope::Anywhere => None,
            Scope::Gate(chapter) => Some(chapter),
            Scope::Mark(mark) => self.story.chapter_of(self.story[mark].body),
        }
    }

    /// Reports a name that belongs to another chapter than the text that uses it.
    fn check_chapter(&mut self, name: Fragment<'_>, owner: Option<ChapterId>) {
        let Some(owner) = owner.filter(|_| self.story.chapters.len() > 1) else { return };
        let here = match (self.scope, self.chapter_in_scope()) {
            (Scope::Anywhere, _) => return,
            (_, Some(chapter)) if chapter == owner => return,
            (_, Some(chapter)) => format!("this is chapter `{}`", self.story[chapter].name),
            (_, None) => "a body with no scene belongs to every chapter".into(),
        };
        let message = format!("`{name}` belongs to chapter `{}`, but {here}", self.story[owner].name);
        let help = "only the world's own variables and items outlive a chapter: record what happened in one of those";
        self.diagnostics.push(name.error(Code::WrongChapter, message).about(name.literal()).help(help));
    }

    fn body(&mut self, name: Fragment<'_>) -> Option<BodyId> {
        let body = self.ok(self.lookup().body(name))?;
        self.check_chapter(name, self.story.chapter_of(body));
        Some(body)
    }

    fn scene(&mut self, name: Fragment<'_>) -> Option<SceneId> {
        let scene = self.ok(self.lookup().scene(name))?;
        self.check_chapter(name, Some(self.story[scene].chapter));
        Some(scene)
    }

    fn variable(&mut self, name: Fragment<'_>) -> Option<VariableId> {
        let variable = self.ok(self.lookup().variable(name, self.chapter_in_scope()))?;
        self.check_chapter(name, self.story[variable].chapter);
        Some(variable)
    }

    /// A heading or a label.
    fn mark(&mut self, reference: Fragment<'_>) -> Option<MarkId> {
        let mark = self.ok(self.lookup().mark(reference, self.body_in_scope()))?;
        self.check_chapter(reference, self.story.chapter_of(self.story[mark].body));
        Some(mark)
    }

    fn heading(&mut self, reference: Fragment<'_>) -> Option<MarkId> {
        let mark = self.mark(reference)?;
        if self.story[mark].is_heading() {
            return Some(mark);
        }
        let mistake =
            reference.error(Code::WrongType, format!("`{reference}` is a label, and a label cannot be jumped to"));
        self.fail(mistake.help("put the lines under a `###` heading of their own"))
    }

    fn stage(&mut self, reference: Fragment<'_>) -> Option<StageId> {
        let mark = self.mark(reference)?;
        match self.story[mark].kind {
            MarkKind::Stage(stage) => Some(stage),
            _ => self.fail(
                reference
                    .error(Code::WrongType, format!("`{reference}` is not a stage"))
                    .help("a stage is a `##` heading"),
            ),
        }
    }

    fn string(&mut self, text: &str) -> StringId {
        *self.strings.entry(text.into()).or_insert_with(|| self.story.add(text.to_owned()))
    }

    fn slot(&mut self, role: Role, [min, max, start]: [i32; 3], chapter: Option<ChapterId>) -> SlotId {
        let slot = self.story.add(Slot { role, min, max, start });
        if let Some(chapter) = chapter {
            self.story[chapter].slots.push(slot);
        }
        slot
    }

    /// The slot that remembers a mark, made if it has none yet.
    fn seen(&mut self, mark: MarkId) -> SlotId {
        let known = self.story[mark].seen;
        let slot = known
            .unwrap_or_else(|| self.slot(Role::Seen(mark), [0, 1, 0], self.story.chapter_of(self.story[mark].body)));
        self.story[mark].seen = Some(slot);
        slot
    }
}

fn duplicate(name: Fragment<'_>, what: &str, first: Span) -> Diagnostic {
    let mistake =
        name.error(Code::DuplicateName, format!("there is {what} called `{name}` already")).about(name.literal());
    mistake.see(first, "first named here").help("rename one; case, spaces, `_` and `-` do not tell names apart")
}
