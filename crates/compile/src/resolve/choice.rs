//! Numbered lists.

use storyproof_diagnostic::{Code, is_near_miss};
use storyproof_story::*;
use storyproof_syntax::{Bullet, Fragment, Line, Node, key, prose};

use super::{Resolver, properties::leading_bullets, script::Rest};
use crate::model::{Step, StepKind};

const MOST_OPTIONS: usize = 1000;

impl Resolver<'_> {
    /// Reads one list from the start of `rest`.
    pub(super) fn choice(&mut self, rest: &mut Rest<'_, '_>) -> StepKind {
        let before = self.anchors.previous;
        let mut choice = Choice { dismissible: true, ..Choice::default() };
        let mut branches = Vec::new();
        while let Some(node @ Node { line: Line::Option { number, words, .. }, .. }) = rest.first() {
            if *number == 1 && node.after_blank && !branches.is_empty() {
                break;
            }
            *rest = &rest[1..];
            if branches.len() == MOST_OPTIONS {
                let mistake =
                    node.source.error(Code::TooLarge, format!("this list has more than {MOST_OPTIONS} options"));
                self.diagnostics.push(mistake.help("split it into several lists, each under an option of its own"));
            }
            let (bullets, script) = leading_bullets(&node.children);
            let mark = self.fork_mark(MarkKind::Option, node, script, before);
            let (words, target) = prose::link(*words).map_or((*words, None), |(words, target)| (words, Some(target)));
            let words = prose::Prose::of(words).words;
            if words.is_empty() {
                let mistake = node.source.error(Code::BadSyntax, "this option has no words");
                self.diagnostics.push(mistake.help("write them after the number; for a line of text, write `1\\.`"));
            }
            let mut text = Text::default();
            self.append(words, prose::escape(words), &mut text);
            let offered = self.offer(mark, bullets, &text, &mut choice);
            choice.options.push(ChoiceOption { mark, text, offered });

            let mut branch = self.branch(mark, script);
            let heading = match (target, script) {
                (Some(target), []) => self.heading(target),
                (None, []) => self.heading_of_text(words),
                (Some(target), _) => {
                    let mistake = target.error(
                        Code::Misplaced,
                        "an option with a script goes on after the list, so this link is never followed",
                    );
                    self.fail(mistake.help(format!("remove the link, and end the script with `[JumpTo]: {target}`")))
                }
                (None, _) => None,
            };
            choice.dismissible &= target.is_none() && heading.is_some();
            let jump = |heading| Step {
                span: node.source.span(),
                anchor: Anchor::default(),
                kind: StepKind::Jump(heading, None),
            };
            branch.steps.extend(heading.map(jump));
            branches.push(branch);
        }
        if let Some(node @ Node { line: Line::Bullet { kind: Bullet::Cancelled, .. }, .. }) = rest.first() {
            *rest = &rest[1..];
            if choice.cancel.is_some() {
                let mistake = node.source.error(Code::Misplaced, "the cancel key picks an option of this list already");
                self.diagnostics.push(mistake.help("keep either `- cancel` or `- cancelled`"));
            }
            let mark = self.fork_mark(MarkKind::Branch, node, &node.children, before);
            branches.push(self.branch(mark, &node.children));
            choice.dismissible = true;
        }
        StepKind::Choice(self.story.add(choice), branches)
    }

    /// Reads the bullets under an option, and gives the condition on which it is offered.
    fn offer(&mut self, mark: MarkId, bullets: &[Node<'_>], text: &Text, choice: &mut Choice) -> Option<ExprId> {
        let mut conditions = Vec::new();
        for node in bullets {
            let Line::Bullet { kind, words, label } = node.line else { continue };
            self.refuse_label(label);
            match kind {
                Bullet::Once => conditions.push(self.not_yet(mark)),
                Bullet::Cancel if choice.cancel.is_some() => {
                    let mistake =
                        words.error(Code::Misplaced, "the cancel key picks another option of this list already");
                    self.diagnostics.push(mistake.help("keep one `- cancel`"));
                }
                Bullet::Cancel => choice.cancel = Some(choice.options.len() as u32),
                Bullet::Property(key, value) if key.is("needs") || key.is("when") || key.is("after") => {
                    let condition =
                        if key.is("after") { format!("seen({value})") } else { value.unticked().to_string() };
                    let mistake = words.error(Code::Misplaced, format!("`{key}` is a property of a stage"));
                    self.diagnostics
                        .push(mistake.help(format!("under an option, write just the condition: `- {condition}`")));
                }
                _ => conditions.extend(self.condition(words)),
            }
        }
        self.story[mark].condition = self.conjunction(&conditions);
        // Showing the option evaluates its text, so a division there must fault when it is offered.
        for expr in text.exprs().filter(|&expr| self.story.may_fault(expr)).collect::<Vec<_>>() {
            let always = self.constant(1);
            conditions.push(self.story.add(Expr::Or(expr, always)));
        }
        if text.inserts.is_empty() { self.story[mark].condition } else { self.conjunction(&conditions) }
    }

    fn heading_of_text(&mut self, words: Fragment<'_>) -> Option<MarkId> {
        let body = self.body_in_scope()?;
        if let Some(mark) = self.lookup().own_mark(body, words) {
            return Some(mark).filter(|&mark| self.story[mark].is_heading());
        }
        let typed = key(words.text);
        let bare = typed.trim_end_matches(|c: char| !c.is_alphanumeric());
        // A body's headings and labels were declared together, so they stand side by side.
        let heading = self.mark_in_scope()?.heading;
        let (earlier, later) = self.story.marks.split_at(heading.index());
        const NEIGHBOURS_COMPARED: usize = 200;
        let of_body = |mark: &&Mark| mark.body == body;
        let neighbours = (later[1..].iter().take_while(of_body).take(NEIGHBOURS_COMPARED))
            .chain(earlier.iter().rev().take_while(of_body).take(NEIGHBOURS_COMPARED));
        let is_near = |name: String| name == bare || is_near_miss(&typed, &name);
        let meant = neighbours.filter(|mark| mark.is_heading()).find(|mark| is_near(key(&mark.name)))?;
        let warning = words
            .error(Code::NearMiss, format!("no heading is called `{words}`, so this option goes on after the list"));
        let help = format!("did you mean `{0}`? Then spell them alike, or write `[{words}](#{0})`", meant.name);
        self.fail(warning.about(words.literal()).help(help))
    }
}
