//! The bullets directly under a heading.

use storyproof_diagnostic::{Code, Diagnostic, closest, listed};
use storyproof_story::*;
use storyproof_syntax::{Bullet, Fragment, Line, Node};

use super::{Resolver, outline::Draft};

const OF_BODIES: [&str; 6] = ["scene", "hidden", "portrait", "sprite", "name", "event"];
const OF_PASSAGES: [&str; 2] = ["common", "troop"];
const OF_STAGES: [&str; 6] = ["trigger", "after", "needs", "otherwise", "when", "once"];

/// A heading's properties, with their names not yet resolved.
#[derive(Default)]
pub struct Properties<'s> {
    pub scene: Option<Fragment<'s>>,
    pub hidden: bool,
    pub portrait: Option<Fragment<'s>>,
    pub sprite: Option<Fragment<'s>>,
    pub name: Option<Fragment<'s>>,
    pub trigger: Trigger,
    pub event: Option<u32>,
    pub common_event: Option<u32>,
    pub troop_page: Option<(u32, u32)>,
    after: Vec<Fragment<'s>>,
    needs: Vec<Fragment<'s>>,
    when: Vec<Fragment<'s>>,
    otherwise: Option<Fragment<'s>>,
    once: bool,
}

/// Splits the leading bullets with no script from the script that follows them.
pub fn leading_bullets<'d, 's>(nodes: &'d [Node<'s>]) -> (&'d [Node<'s>], &'d [Node<'s>]) {
    let is_bare = |node: &Node<'_>| {
        matches!(node.line, Line::Bullet { kind, .. } if kind.could_guard()) && node.children.is_empty()
    };
    nodes.split_at(nodes.iter().take_while(|node| is_bare(node)).count())
}

/// The property that a bullet sets, and its value.
fn property<'s>(kind: Bullet<'s>, words: Fragment<'s>) -> Option<(&'static str, Fragment<'s>)> {
    match kind {
        Bullet::Once => Some(("once", words)),
        Bullet::Hidden => Some(("hidden", words)),
        Bullet::Property(key, value) => {
            let mut with_values = OF_BODIES
                .into_iter()
                .chain(OF_STAGES)
                .chain(OF_PASSAGES)
                .filter(|name| !matches!(*name, "once" | "hidden"));
            Some((with_values.find(|name| key.is(name))?, value))
        }
        _ => None,
    }
}

/// Says what is wrong with a bullet that has no meaning where it stands.
pub fn stray_bullet(node: &Node<'_>, kind: Bullet<'_>, words: Fragment<'_>) -> Diagnostic {
    let misplaced =
        |message: &str, help: &str| node.source.error(Code::Misplaced, format!("`- {words}` {message}")).help(help);
    match (kind, property(kind, words)) {
        (_, Some((name, _))) if OF_BODIES.contains(&name) => {
            misplaced("is a property of a body", "put it directly under the body's `#` heading, before any script")
        }
        (_, Some((name, _))) if OF_PASSAGES.contains(&name) => {
            misplaced("is a property of a passage", "put it directly under a `###` heading, before the script")
        }
        (Bullet::Loop, _) => misplaced("has no script", "indent the lines to repeat under it"),
        (Bullet::Cancelled, _) => misplaced("follows no list", "put it after the last option, with a script under it"),
        (Bullet::Once, _) => {
            misplaced("has no script", "indent a script under it, or put it directly under a `##` heading or an option")
        }
        (_, Some(_)) => {
            misplaced("is a property of a stage", "put it directly under a `##` heading, before the script")
        }
        (Bullet::Else | Bullet::ElseIf(_), _) => {
            misplaced("follows no `- if` or `- once`", "put it directly after one, at the same indentation")
        }
        (Bullet::Win | Bullet::Lose | Bullet::Flee, _) => {
            misplaced("follows no battle", "put it directly under a `[Battle]` line")
        }
        (Bullet::Success | Bullet::Failure, _) => misplaced("follows no QTE", "put it directly under a `[QTE]` line"),
        (Bullet::Percent(_), _) => misplaced("follows no roll", "put it directly under a `[Random]` line"),
        (Bullet::Cancel, _) => misplaced("belongs to no option", "put it directly under an option, before its script"),
        _ => {
            let first = words.split(&[' ', ':']).next().unwrap_or(words).literal();
            let known = OF_BODIES
                .into_iter()
                .chain(OF_STAGES)
                .chain(["if", "else", "win", "lose", "flee", "success", "failure"]);
            let meant = closest(&first, known).map(|name| match name {
                "if" => "- if `condition`".into(),
                _ if OF_STAGES[..5].contains(&name) || OF_BODIES.contains(&name) && name != "hidden" => {
                    format!("- {name}: ...")
                }
                _ => format!("- {name}"),
            });
            let help = "a branch begins with `- if`; to show the line as text, begin it with a backslash: `\\-`";
            node.source
                .error(Code::UnknownBullet, format!("`- {words}` is neither a property nor a branch"))
                .help(help)
                .suggest(meant)
        }
    }
}

impl Resolver<'_> {
    pub(super) fn properties<'s>(&mut self, bullets: &[Node<'s>], of_body: bool, of_stage: bool) -> Properties<'s> {
        let mut properties = Properties::default();
        let mut given = Vec::new();
        for node in bullets {
            let Line::Bullet { kind, words, label } = node.line else { continue };
            let applies = |(name, _): &(&str, _)| match (OF_BODIES.contains(name), OF_PASSAGES.contains(name)) {
                (true, _) => of_body,
                (_, true) => !of_body && !of_stage,
                _ => of_stage,
            };
            let Some((name, value)) = property(kind, words).filter(applies) else {
                self.diagnostics.push(stray_bullet(node, kind, words));
                continue;
            };
            self.refuse_label(label);
            match name {
                "after" => properties.after.push(value),
                "needs" => properties.needs.push(value),
                "when" => properties.when.push(value),
                _ if given.contains(&name) => {
                    self.diagnostics
                        .push(words.error(Code::Misplaced, format!("`{name}` is given twice")).help("remove one"));
                }
                "hidden" => properties.hidden = true,
                "once" => properties.once = true,
                "scene" => properties.scene = Some(value),
                "portrait" => properties.portrait = Some(value.unquoted()),
                "sprite" => properties.sprite = Some(value.unquoted()),
                "name" => properties.name = Some(value.unquoted()),
                "event" => properties.event = self.numbers(value, "event: 5").map(|[id]| id),
                "common" => properties.common_event = self.numbers(value, "common: 12").map(|[id]| id),
                "troop" => properties.troop_page = self.numbers(value, "troop: 3 1").map(Into::into),
                "otherwise" => properties.otherwise = Some(value),
                _ => properties.trigger = self.trigger(value.unquoted()).unwrap_or_default(),
            }
            if !given.contains(&name) {
                given.push(name);
            }
        }
        properties
    }

    fn numbers<const N: usize>(&mut self, value: Fragment<'_>, example: &str) -> Option<[u32; N]> {
        const LARGEST: u32 = 100_000;
        let words = value.split(&[' ']).filter(|word| !word.is_empty());
        let numbers: Option<Vec<_>> = words.map(|word| word.number().filter(|id| (1..=LARGEST).contains(id))).collect();
        numbers.and_then(|numbers| numbers.try_into().ok()).or_else(|| {
            let mistake = value.error(Code::BadArguments, format!("`{value}` is not one of RPG Maker's numbers"));
            self.fail(mistake.help(format!("write it like `- {example}`")))
        })
    }

    pub(super) fn refuse_label(&mut self, label: Option<Fragment<'_>>) {
        if let Some(label) = label {
            let mistake = label.error(Code::Misplaced, "a property or a condition takes no label");
            self.diagnostics.push(mistake.help("put it on the option, a branch or a message"));
        }
    }

    fn trigger(&mut self, word: Fragment<'_>) -> Option<Trigger> {
        let triggers = [
            ("talk", Trigger::Talk),
            ("touch", Trigger::Touch),
            ("auto", Trigger::Auto),
            ("parallel", Trigger::Parallel),
        ];
        let names = triggers.map(|(name, _)| name);
        triggers.into_iter().find_map(|(name, trigger)| word.is(name).then_some(trigger)).or_else(|| {
            let mistake = word.error(Code::BadArguments, format!("`{word}` is not a trigger"));
            self.fail(mistake.help(format!("the triggers are {}", listed(names))).suggest(closest(word.text, names)))
        })
    }

    /// Resolves a stage's conditions. Stages come in world order, so the one before it is done.
    pub(super) fn stage_conditions(&mut self, draft: &Draft<'_, '_>) {
        let MarkKind::Stage(id) = self.story[draft.heading].kind else { return };
        let (properties, body, number) = (&draft.properties, self.story[id].body, self.story[id].number);
        if let (Some(when), Some(_)) = (properties.when.first(), properties.after.first()) {
            let mistake = when.error(Code::Misplaced, "a stage has `when` or `after`, not both");
            self.diagnostics.push(mistake.help("write the `after` into the `when`, as `seen(heading)`"));
        }
        if let Some(otherwise) = properties.otherwise.filter(|_| properties.needs.is_empty()) {
            let mistake = otherwise
                .error(Code::Misplaced, "`otherwise` runs when `needs` is false, and this stage has no `needs`");
            self.diagnostics.push(mistake.help("add a `- needs:` bullet, or remove this one"));
        }
        let mut after = self.all_of(&properties.after, Self::story_condition);
        let when = self.all_of(&properties.when, Self::condition);
        if properties.after.is_empty() && properties.when.is_empty() {
            let spent = self.story[body].stage(i64::from(number) - 1).and_then(|before| self.story[before].once);
            after = spent.map(|seen| self.story.add(Expr::Slot(seen)));
        }
        self.story[id] = Stage {
            after,
            when,
            needs: self.all_of(&properties.needs, Self::condition),
            otherwise: properties
                .otherwise
                .and_then(|heading| self.heading(heading.strip_prefix('#').unwrap_or(heading))),
            once: properties.once.then(|| self.seen(draft.heading)),
            ..self.story[id]
        };

        let current = self.story[body].current;
        match (after, when) {
            (Some(after), _) => self.listen(id, after),
            (_, Some(_)) => self.story[body].overrides.insert(0, id),
            _ if self.story[current].start == 0 => (self.story[current].min, self.story[current].start) = (1, number),
            _ => {}
        }
    }

    fn listen(&mut self, stage: StageId, after: ExprId) {
        if let Expr::Slot(seen) = self.story[after]
            && let Role::Seen(mark) = self.story[seen].role
            && self.story[mark].listeners.last() != Some(&stage)
        {
            self.story[mark].listeners.push(stage);
        }
        self.story[after].operands().for_each(|operand| self.listen(stage, operand));
    }

    fn all_of(
        &mut self,
        sources: &[Fragment<'_>],
        resolve: fn(&mut Self, Fragment<'_>) -> Option<ExprId>,
    ) -> Option<ExprId> {
        let parts: Vec<_> = sources.iter().filter_map(|source| resolve(self, *source)).collect();
        self.conjunction(&parts)
    }
}
