//! Declares bodies, headings and labels, so that any script can name any of them.

use std::path::Path;

use storyproof_diagnostic::Code;
use storyproof_story::*;
use storyproof_syntax::{Fragment, Heading, Line, Node, Section, key, prose::Prose};

use super::{
    Document, Resolver, duplicate,
    properties::{Properties, leading_bullets},
    rpg_maker,
};

/// A declared heading whose conditions and script are still to be resolved.
pub struct Draft<'d, 's> {
    pub heading: MarkId,
    pub properties: Properties<'s>,
    pub script: &'d [Node<'s>],
}

impl Resolver<'_> {
    pub(super) fn outline<'d, 's>(&mut self, documents: &'d [Document<'s>]) -> Vec<Draft<'d, 's>> {
        let mut drafts = Vec::new();
        for document in documents {
            let starts_body = |section: &Section<'_>| section.heading.is_some_and(|heading| heading.level == 1);
            let mut bodies = document.sections.chunk_by(|_, next| !starts_body(next)).peekable();
            let preamble = bodies.next().unwrap_or_default();
            let first_line = preamble.iter().find_map(|section| {
                section.heading.map(|heading| heading.name).or(section.nodes.first().map(|node| node.source))
            });
            match (first_line, bodies.peek()) {
                (None, _) => {}
                (Some(line), None) => {
                    let name =
                        Path::new(document.name).file_stem().and_then(|stem| stem.to_str()).unwrap_or(document.name);
                    let span = line.until(0).span();
                    self.outline_body(
                        Fragment { text: name, file: document.file.file, start: span.start },
                        span,
                        preamble,
                        &mut drafts,
                    );
                }
                (Some(line), Some(_)) => {
                    let mistake =
                        line.error(Code::Misplaced, "this comes before the file's first `#`, so it belongs to no body");
                    self.diagnostics
                        .push(mistake.help("put a `# Name` line above it, or begin it with `>` to make it a comment"));
                }
            }
            for sections in bodies {
                let name = sections[0].heading.expect("each later group starts at a `#`").name;
                self.outline_body(name, name.span(), sections, &mut drafts);
            }
        }
        drafts
    }

    fn outline_body<'d, 's>(
        &mut self,
        name: Fragment<'_>,
        span: Span,
        sections: &'d [Section<'s>],
        drafts: &mut Vec<Draft<'d, 's>>,
    ) {
        let (bullets, script) = leading_bullets(&sections[0].nodes);
        let properties = self.properties(bullets, true, !script.is_empty());
        let is_stage = |section: &&Section<'_>| section.heading.is_some_and(|heading| heading.level == 2);
        let stages = usize::from(!script.is_empty()) + sections.iter().filter(is_stage).count();
        let body = self.declare_body(name, span, &properties, stages as i32);
        if !script.is_empty() {
            drafts.push(self.declare_heading(body, Heading { level: 2, name }, span, properties, script));
        }
        for section in &sections[1..] {
            let heading = section.heading.expect("only a file's first section has none");
            if rpg_maker::link_form(heading.name).is_some() {
                let message =
                    format!("`[{}](...)` is an RPG Maker command, so no heading can have that name", heading.name);
                self.diagnostics.push(heading.name.error(Code::ReservedName, message).help("rename the heading"));
            }
            let (bullets, script) = leading_bullets(&section.nodes);
            let properties = self.properties(bullets, false, heading.level == 2);
            drafts.push(self.declare_heading(body, heading, heading.name.span(), properties, script));
        }
    }

    fn declare_body(&mut self, name: Fragment<'_>, span: Span, properties: &Properties<'_>, stages: i32) -> BodyId {
        let home = match properties.scene {
            Some(scene) => Some(self.ok(self.lookup().scene(scene)).unwrap_or_default()),
            None if stages > 0 && self.story.scenes.len() > 1 => {
                let help = format!(
                    "add a bullet such as `- scene: {}` directly under its heading; if this file is only notes, move it to a folder whose name begins with a dot",
                    self.story.scenes[0].name
                );
                let mistake = name.error(Code::MissingScene, format!("`{name}` has stages but stands in no scene"));
                self.diagnostics
                    .push(storyproof_diagnostic::Diagnostic { span, ..mistake }.about(name.text).help(help));
                Some(SceneId::default())
            }
            None => (stages > 0).then(SceneId::default),
        };
        let (id, chapter) = (BodyId::at(self.story.bodies.len()), home.map(|scene| self.story[scene].chapter));
        let presence = if properties.hidden { Presence::Absent } else { Presence::Present };
        let (scene, last_scene) = (home.unwrap_or_default().0 as i32, self.story.scenes.len() as i32 - 1);
        let sprite = properties.sprite.map_or(0, |image| self.string(&image.literal()).0 as i32);
        let body = Body {
            name: name.literal().into(),
            span,
            shown_name: properties.name.map(|name| name.literal().into()),
            portrait: properties.portrait.map(|file| file.literal().into()),
            home,
            stages: Vec::with_capacity(stages as usize),
            overrides: Vec::new(),
            current: self.slot(Role::Stage(id), [0, stages, 0], chapter),
            previous: self.slot(Role::PreviousStage(id), [0, stages, 0], chapter),
            presence: self.slot(Role::Presence(id), [0, Presence::Erased as i32, presence as i32], chapter),
            location: self.slot(Role::Location(id), [0, last_scene, scene], chapter),
            // Linking widens this one if the story changes any picture.
            sprite: self.slot(Role::Sprite(id), [sprite; 3], chapter),
            self_switches: SlotId::at(self.story.slots.len()),
        };
        for letter in 0..Body::SELF_SWITCHES {
            self.slot(Role::SelfSwitch(id, letter), [0, 1, 0], chapter);
        }
        if let Some(first) = self.names.bodies.insert(key(name.text), id) {
            self.diagnostics
                .push(storyproof_diagnostic::Diagnostic { span, ..duplicate(name, "a body", self.story[first].span) });
        }
        self.bindings.events.extend(properties.event.map(|event| (id, event)));
        self.story.add(body)
    }

    fn declare_heading<'d, 's>(
        &mut self,
        body: BodyId,
        heading: Heading<'_>,
        span: Span,
        properties: Properties<'s>,
        script: &'d [Node<'s>],
    ) -> Draft<'d, 's> {
        let mark = MarkId::at(self.story.marks.len());
        let kind = if heading.level == 2 {
            let number = self.story[body].stages.len() as i32 + 1;
            let stage = self.story.add(Stage { body, number, mark, trigger: properties.trigger, ..Stage::default() });
            self.story[body].stages.push(stage);
            MarkKind::Stage(stage)
        } else {
            MarkKind::Passage
        };
        self.add_mark(kind, body, mark, span);
        self.name_mark(mark, heading.name);
        self.declare_inner_names(mark, script);
        self.bindings.common_events.extend(properties.common_event.map(|id| (mark, id)));
        self.bindings.troop_pages.extend(properties.troop_page.map(|page| (mark, page)));
        Draft { heading: mark, properties, script }
    }

    pub(super) fn add_mark(&mut self, kind: MarkKind, body: BodyId, heading: MarkId, span: Span) -> MarkId {
        self.story.add(Mark {
            kind,
            body,
            heading,
            parent: None,
            name: String::new(),
            span,
            anchor: Anchor::default(),
            entry: Pc::default(),
            seen: None,
            condition: None,
            listeners: Vec::new(),
        })
    }

    fn name_mark(&mut self, mark: MarkId, name: Fragment<'_>) {
        self.story[mark].name = name.literal().into();
        self.seen(mark);
        let body = self.story[mark].body;
        if let Some(first) = self.names.marks.insert((body, key(name.text)), mark) {
            let what = format!("a heading or a label of `{}`", self.story[body].name);
            self.diagnostics.push(duplicate(name, &what, self.story[first].span));
        }
    }

    /// Declares a script's labels, and the items that RPG Maker's forms name.
    fn declare_inner_names(&mut self, heading: MarkId, nodes: &[Node<'_>]) {
        for node in nodes {
            let label = match node.line {
                Line::Option { label, .. } | Line::Bullet { label, .. } => label,
                Line::Text | Line::Tag { .. } | Line::Portrait { .. } => Prose::of(node.source).label,
                _ => None,
            };
            if let Some(label) = label {
                if key(label.text).is_empty() {
                    self.diagnostics
                        .push(label.error(Code::BadSyntax, "this label has no name").help("write `{#name}`"));
                }
                let mark = self.add_mark(MarkKind::Message, self.story[heading].body, heading, label.span());
                self.story[mark].parent = Some(heading);
                self.name_mark(mark, label);
                self.labels.insert(label.span(), mark);
            }
            self.declare_numbered_items(&node.line);
            self.declare_inner_names(heading, &node.children);
        }
    }
}
