//! Walks a script line by line, handing each form to its own module.

use storyproof_diagnostic::Code;
use storyproof_story::*;
use storyproof_syntax::{Bullet, Fragment, Line, Node};

use super::{Resolver, Scope, anchor::hash, command, properties::stray_bullet};
use crate::{
    model::{Branch, Step, StepKind},
    names::name_key,
};

/// The lines of a script that are still to be read.
pub type Rest<'d, 's> = &'d [Node<'s>];

impl Resolver<'_> {
    pub(super) fn steps(&mut self, mut rest: Rest<'_, '_>) -> Vec<Step> {
        let mut steps = Vec::with_capacity(rest.len());
        while let Some(node) = rest.first() {
            if self.is_prose(node) {
                steps.extend(self.message(&mut rest));
                continue;
            }
            let (span, mut kinds) = (node.source.span(), Vec::new());
            let anchor = match &node.line {
                // A list or a group is known by its options and branches.
                Line::Option { .. } | Line::Bullet { .. } => Anchor::default(),
                Line::Script(lines) => self.anchors.next(hash(lines.iter().map(|line| line.text))),
                Line::Command { name, arguments } => self.anchors.next(hash([name.text, ":", arguments.text])),
                _ => self.anchors.next(hash([node.source.text])),
            };
            match node.line {
                Line::Option { .. } => kinds.push(self.choice(&mut rest)),
                Line::Bullet { kind: Bullet::If(_), .. } => kinds.push(self.branches(&mut rest)),
                Line::Bullet { kind: Bullet::Once, .. } if !node.children.is_empty() => {
                    kinds.push(self.branches(&mut rest))
                }
                Line::Bullet { kind: Bullet::Loop, .. } if !node.children.is_empty() => {
                    rest = &rest[1..];
                    let mark = self.fork_mark(MarkKind::Branch, node, &node.children, self.anchors.previous);
                    kinds.push(StepKind::Loop(self.branch(mark, &node.children)));
                }
                _ => {
                    rest = &rest[1..];
                    self.line(node, &mut rest, &mut kinds);
                }
            }
            steps.extend(kinds.into_iter().map(|kind| Step { span, anchor, kind }));
        }
        steps
    }

    /// Resolves one line that is not prose. A command takes its branches from `rest`.
    fn line(&mut self, node: &Node<'_>, rest: &mut Rest<'_, '_>, kinds: &mut Vec<StepKind>) -> Option<()> {
        match node.line {
            Line::Command { name, arguments } => self.command(name, arguments, rest, kinds)?,
            Line::Tag { name, rest: close } if close.is(">") && self.is_command(name) => {
                self.command(name, close.until(0), rest, kinds)?
            }
            Line::Tag { .. } => {
                let mistake = node.source.error(Code::BadSyntax, "this looks like a command with no `@`");
                self.fail(
                    mistake
                        .help("write `<Name@arguments>`; to show the line as text, begin it with a backslash: `\\<`"),
                )?;
            }
            Line::Link { name, arguments } => self.link(name, arguments, kinds)?,
            Line::Raw { code, parameters } => kinds.push(self.raw(code, parameters, node.source)),
            Line::Script(ref lines) if lines.is_empty() => {}
            Line::Script(ref lines) => kinds.push(self.fenced(node.source, lines)?),
            Line::Table(ref rows) => kinds.push(StepKind::Do(Instr::Shop(self.shop(rows)?))),
            Line::Bullet { kind, words, .. } => {
                self.diagnostics.push(stray_bullet(node, kind, words));
                self.steps(&node.children);
            }
            Line::Text | Line::Portrait { .. } | Line::Option { .. } => unreachable!("`steps` reads these itself"),
        }
        Some(())
    }

    fn is_command(&self, name: Fragment<'_>) -> bool {
        command::built_in(name).is_some() || self.names.commands.contains_key(&name_key(name))
    }

    /// `<Stop>` is a command, but `<i>` and `《论语》` begin prose.
    pub(super) fn is_prose(&self, node: &Node<'_>) -> bool {
        match node.line {
            Line::Tag { name, .. } => {
                !self.is_command(name) && !name.split_once(' ').is_some_and(|(first, _)| self.is_command(first))
            }
            Line::Text | Line::Portrait { .. } => true,
            _ => false,
        }
    }

    /// The mark for an option, a branch or a message here: its label's, or a new one.
    pub(super) fn inner_mark(
        &mut self,
        kind: MarkKind,
        line: Fragment<'_>,
        label: Option<Fragment<'_>>,
        anchor: Anchor,
    ) -> MarkId {
        let Scope::Mark(parent) = self.scope else { unreachable!("scripts stand under headings") };
        let labelled = label.and_then(|label| self.labels.get(&label.span()).copied());
        let mark = labelled
            .unwrap_or_else(|| self.add_mark(kind, self.story[parent].body, self.story[parent].heading, line.span()));
        let row = &mut self.story[mark];
        (row.kind, row.parent, row.span, row.anchor) = (kind, Some(parent), line.span(), anchor);
        mark
    }

    /// The mark for an option or a branch. Twins are told apart by what they lead to, and by the line before their group.
    pub(super) fn fork_mark(&mut self, kind: MarkKind, node: &Node<'_>, script: Rest<'_, '_>, before: u64) -> MarkId {
        let (Line::Option { words, label, .. } | Line::Bullet { words, label, .. }) = node.line else {
            unreachable!("only options and bullets fork")
        };
        let context = script.first().map_or(before, |first| hash([first.source.text]));
        let anchor = self.anchors.among(hash([if kind == MarkKind::Option { "1." } else { "-" }, words.text]), context);
        self.inner_mark(kind, node.source, label, anchor)
    }

    pub(super) fn branch(&mut self, mark: MarkId, script: Rest<'_, '_>) -> Branch {
        let outer = std::mem::replace(&mut self.scope, Scope::Mark(mark));
        let steps = self.steps(script);
        self.scope = outer;
        Branch { mark, steps }
    }

    /// A condition that holds until the mark has been entered.
    pub(super) fn not_yet(&mut self, mark: MarkId) -> ExprId {
        let seen = self.seen(mark);
        let seen = self.story.add(Expr::Slot(seen));
        self.story.add(Expr::Not(seen))
    }
}
