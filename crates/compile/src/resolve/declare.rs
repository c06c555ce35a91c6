//! Turns the manifest into the story's tables.

use foldhash::HashMap;
use storyproof_diagnostic::Code;
use storyproof_story::*;
use storyproof_syntax::{Fragment, key};

use super::{Resolver, Scope, anchor, command, duplicate};
use crate::{
    manifest::{self, ItemKind, Manifest, Word},
    names::name_key,
};

pub const MOST_GOLD: i32 = 9_999_999;
pub const MOST_ITEMS: i32 = 99;
pub const MOST_LEVELS: i32 = 99;

/// What declaring a variable or an item settles.
pub struct Declaration {
    pub kind: Kind,
    /// Its least, greatest and first value.
    pub range: [i32; 3],
    pub host: Option<HostChange>,
    pub number: Option<Numbered>,
}

impl Declaration {
    /// An item's `equipped` slot is made when it is declared.
    pub fn item(price: Option<u32>) -> Kind {
        Kind::Item { price, equipped: SlotId::default() }
    }
}

impl Resolver<'_> {
    /// Declares what scripts can name.
    pub(super) fn declare(&mut self, manifest: &Manifest<'_>, file: Fragment<'_>) {
        self.story.title.clone_from(&manifest.title);
        self.string("");
        self.slot(Role::Scene, [0; 3], None);

        let is_gold = |name: &Word<'_>| name_key(name.within(file)) == "gold";
        let gold = manifest.variables.0.iter().position(|(name, _)| is_gold(name));
        let plain_gold = manifest::Variable::Int { start: None, min: None, max: None, host: None, id: None };
        let (name, declared) = gold.map_or((Fragment::file(file.file, "gold"), &plain_gold), |gold| {
            (manifest.variables.0[gold].0.within(file), &manifest.variables.0[gold].1)
        });
        if !matches!(declared, manifest::Variable::Int { .. }) {
            self.diagnostics
                .push(name.error(Code::WrongType, "`gold` is always a number").help("declare it as `Int(...)`"));
        }
        self.declare_variable(name, declared, [0, MOST_GOLD], None);
        for (_, (name, variable)) in manifest.variables.0.iter().enumerate().filter(|(index, _)| Some(*index) != gold) {
            self.declare_variable(name.within(file), variable, [i32::MIN, i32::MAX], None);
        }
        for (name, item) in &manifest.items.0 {
            let table = match item.kind {
                ItemKind::Item => Table::Item,
                ItemKind::Weapon => Table::Weapon,
                ItemKind::Armor => Table::Armor,
            };
            let (range, number) =
                ([0, item.max.unwrap_or(MOST_ITEMS), item.start], item.id.map(|id| Numbered { table, id }));
            let declaration = Declaration { kind: Declaration::item(item.price), range, host: item.host, number };
            self.add_named(name.within(file), declaration, None);
        }

        for (position, (name, actor)) in (1..).zip(&manifest.actors.0) {
            self.declare_actor(name.within(file), actor, actor.id.unwrap_or(position));
        }

        self.declare_chapters(manifest, file);
        for (name, map) in &manifest.maps.0 {
            let scene = self.scene(name.within(file));
            self.bindings.maps.extend(scene.map(|scene| (scene, *map)));
        }
        self.names.endings = self.declare_list(&manifest.endings, file, "an ending");
        self.names.cast = self.declare_list(&manifest.cast, file, "a member of the cast");
        self.names.commands = self.declare_list(&manifest.commands, file, "a command");
        for name in
            manifest.commands.iter().map(|name| name.within(file)).filter(|name| command::built_in(*name).is_some())
        {
            let mistake = name.error(Code::ReservedName, format!("`{name}` is one of the language's own commands"));
            self.diagnostics.push(mistake.help("give the host's command another name"));
        }
    }

    /// An actor is a flag, `party(name)`, and a number that the game raises, `level(name)`.
    fn declare_actor(&mut self, name: Fragment<'_>, actor: &manifest::Actor, id: u32) {
        let level = actor.level.unwrap_or(1);
        for (function, table, kind, range, host) in [
            ("party", Table::Actor, Kind::Flag, [0, 1, actor.joined.into()], None),
            ("level", Table::Level, Kind::Int, [1, MOST_LEVELS.max(level), level], Some(HostChange::Rising)),
        ] {
            let declaration = Declaration { kind, range, host, number: Some(Numbered { table, id }) };
            self.add_named(Fragment { text: &format!("{function}({})", name.text), ..name }, declaration, None);
            self.story.variables.last_mut().into_iter().for_each(|variable| variable.span = name.span());
        }
    }

    fn declare_list<I: Id<Row = Declared>>(
        &mut self,
        names: &[Word<'_>],
        file: Fragment<'_>,
        what: &str,
    ) -> HashMap<String, I> {
        let mut ids = HashMap::<_, I>::default();
        for name in names.iter().map(|name| name.within(file)) {
            let id = self.story.add(Declared { name: name.text.into(), span: name.span() });
            if let Some(first) = ids.insert(self.declared_key(name), id) {
                self.diagnostics.push(duplicate(name, what, self.story[first].span));
            }
        }
        ids
    }

    /// The key of a new name, which scripts and playthroughs must be able to spell.
    fn declared_key(&mut self, name: Fragment<'_>) -> String {
        let key = key(name.text);
        if key.is_empty() || key.contains('"') || name.text.contains(char::is_control) {
            let mistake = name.error(Code::BadManifest, "no script could spell this name");
            self.diagnostics.push(mistake.help("a name has a letter in it, and no quotes or line breaks"));
        }
        key
    }

    fn declare_chapters(&mut self, manifest: &Manifest<'_>, file: Fragment<'_>) {
        if manifest.chapters.is_empty() {
            self.declare_chapter(file.until(0), &manifest.scenes, file);
        } else if let Some(scene) = manifest.scenes.first() {
            let mistake = scene.within(file).error(Code::BadManifest, "a world lists `scenes` or `chapters`, not both");
            self.diagnostics.push(mistake.help("move these scenes into a chapter"));
        }
        for declared in &manifest.chapters {
            let name = declared.name.within(file);
            let (chapter, key) = (self.declare_chapter(name, &declared.scenes, file), self.declared_key(name));
            if let Some(first) = self.names.chapters.insert(key, chapter) {
                self.diagnostics.push(duplicate(name, "a chapter", self.story[first].span));
            }
            for (name, variable) in &declared.variables.0 {
                self.declare_variable(name.within(file), variable, [i32::MIN, i32::MAX], Some(chapter));
            }
        }
        self.story[SlotId::SCENE].max = self.story.scenes.len() as i32 - 1;
    }

    /// A chapter that lists no scenes has one, named like itself.
    fn declare_chapter(&mut self, name: Fragment<'_>, scenes: &[Word<'_>], file: Fragment<'_>) -> ChapterId {
        let first_scene = SceneId::at(self.story.scenes.len());
        let chapter =
            self.story.add(Chapter { name: name.text.into(), span: name.span(), first_scene, slots: Vec::new() });
        let only = scenes.is_empty().then_some(if name.is_empty() { Fragment::file(file.file, "world") } else { name });
        for name in scenes.iter().map(|scene| scene.within(file)).chain(only) {
            let scene =
                self.story.add(Scene { name: name.text.into(), span: name.span(), chapter, ..Scene::default() });
            let key = self.declared_key(name);
            if let Some(first) = self.names.scenes.insert(key, scene) {
                self.diagnostics.push(duplicate(name, "a scene", self.story[first].span));
            }
        }
        chapter
    }

    fn declare_variable(
        &mut self,
        name: Fragment<'_>,
        variable: &manifest::Variable,
        span: [i32; 2],
        chapter: Option<ChapterId>,
    ) {
        let numbered = |table, id: Option<u32>| id.map(|id| Numbered { table, id });
        let declaration = match *variable {
            manifest::Variable::Flag { start, host, id } => {
                let range = [0, 1, start.unwrap_or(false).into()];
                Declaration { kind: Kind::Flag, range, host, number: numbered(Table::Switch, id) }
            }
            manifest::Variable::Int { start, min, max, host, id } => {
                let range = [min.unwrap_or(span[0]), max.unwrap_or(span[1]), start.unwrap_or(0)];
                Declaration { kind: Kind::Int, range, host, number: numbered(Table::Variable, id) }
            }
            manifest::Variable::Text { ref start } => {
                let range = [0, i32::MAX, self.string(start.as_deref().unwrap_or_default()).0 as i32];
                Declaration { kind: Kind::Text, range, host: None, number: None }
            }
        };
        self.add_named(name, declaration, chapter);
    }

    fn add_named(&mut self, name: Fragment<'_>, declaration: Declaration, chapter: Option<ChapterId>) {
        let [min, max, start] = declaration.range;
        if !(min..=max).contains(&start) {
            let (message, help) = match min > max {
                true => (format!("the `min` of `{name}`, {min}, is above its `max`, {max}"), "make `max` the larger"),
                false => (
                    format!("`{name}` starts at {start}, outside its range of {min} to {max}"),
                    "give it a `start` in the range",
                ),
            };
            self.diagnostics.push(name.error(Code::BadRange, message).about(name.text).help(help));
        }
        let key = self.declared_key(name);
        let clashes = |other: &&VariableId| [None, chapter].contains(&self.story[**other].chapter);
        if let Some(&first) = self.names.variables.get(&key).and_then(|others| others.iter().find(clashes)) {
            self.diagnostics.push(match first {
                VariableId::GOLD => name
                    .error(Code::DuplicateName, "`gold` always exists")
                    .help("declare it once, in the world's `variables`"),
                _ => duplicate(name, "a variable or an item", self.story[first].span),
            });
        }
        if let Some(&first) = declaration.number.and_then(|number| self.names.numbered.get(&number)) {
            let mistake =
                name.error(Code::DuplicateName, format!("`{name}` has the same `id` as `{}`", self.story[first].name));
            self.diagnostics.push(mistake.help("give each its own"));
        }
        self.add_variable(name.text.into(), name.span(), declaration, chapter);
    }

    pub(super) fn add_variable(
        &mut self,
        name: String,
        span: Span,
        declaration: Declaration,
        chapter: Option<ChapterId>,
    ) -> VariableId {
        let Declaration { mut kind, range, host, number } = declaration;
        let id = VariableId::at(self.story.variables.len());
        let slot = self.slot(Role::Variable(id), range, chapter);
        if let Kind::Item { equipped, .. } = &mut kind {
            *equipped = self.slot(Role::Equipped(id), [0, 1, 0], chapter);
        }
        self.names.variables.entry(key(&name)).or_default().push(id);
        self.names.numbered.extend(number.map(|number| (number, id)));
        self.story.add(Variable { name, span, kind, slot, chapter, host, number })
    }

    /// Resolves the parts of the manifest that can name what scripts declare.
    pub(super) fn connect(&mut self, manifest: &Manifest<'_>, file: Fragment<'_>) {
        for (from, to) in &manifest.paths {
            self.join_scenes([from.within(file), to.within(file)], None, false);
        }
        for gate in &manifest.gates {
            let needs = gate.needs.as_ref().map(|needs| needs.within(file));
            self.join_scenes([gate.from.within(file), gate.to.within(file)], needs, gate.one_way);
        }
        self.scope = Scope::Anywhere;
        for entry in &manifest.entries {
            let heading = self.heading(entry.within(file)).filter(|heading| !self.story.entries.contains(heading));
            self.story.entries.extend(heading);
        }
        for rule in &manifest.rules {
            let (kind, text) = match rule {
                manifest::Rule::Never(text) => (RuleKind::Never, text.within(file)),
                manifest::Rule::Possible(text) => (RuleKind::Possible, text.within(file)),
                manifest::Rule::AlwaysPossible(text) => (RuleKind::AlwaysPossible, text.within(file)),
            };
            if let Some(condition) = self.claim(text) {
                self.story.rules.push(Rule { kind, condition, text: text.text.into(), span: text.span() });
            }
        }
        self.accept_assumptions(manifest.assume.iter().map(|code| code.within(file)));
    }

    fn join_scenes(&mut self, ends: [Fragment<'_>; 2], needs: Option<Fragment<'_>>, one_way: bool) {
        self.scope = Scope::Anywhere;
        let from = self.scene(ends[0]);
        self.scope = from.map_or(Scope::Anywhere, |from| Scope::Gate(self.story[from].chapter));
        let (to, span) = (self.scene(ends[1]), needs.unwrap_or(ends[0]).span());
        let needs = needs.and_then(|needs| self.condition(needs));
        let (Some(from), Some(to)) = (from, to) else { return };
        for (from, to) in [(from, to), (to, from)].into_iter().take(if one_way { 1 } else { 2 }) {
            match self.story[from].exits.iter().position(|exit| exit.to == to) {
                None => self.story[from].exits.push(Exit { to, needs, span }),
                Some(twin) => {
                    let either = self.story[from].exits[twin]
                        .needs
                        .zip(needs)
                        .map(|(first, second)| self.story.add(Expr::Or(first, second)));
                    self.story[from].exits[twin].needs = either;
                }
            }
        }
    }

    fn accept_assumptions<'a>(&mut self, accepted: impl Iterator<Item = Fragment<'a>>) {
        let mut pieces = HashMap::<_, Vec<HostId>>::default();
        for (id, code) in self.story.rows::<HostId>() {
            pieces.entry(anchor::hash([code.spelling().as_str()])).or_default().push(id);
        }
        for text in accepted {
            match pieces.get(&anchor::hash([text.text])) {
                Some(ids) => ids.iter().for_each(|&id| self.story[id].accepted = true),
                None => {
                    let mistake =
                        text.error(Code::UnusedName, "no host code in the story is spelled like this").about(text.text);
                    self.diagnostics.push(mistake.help("remove it, or copy the code as `verify` lists it"));
                }
            }
        }
    }
}
