//! `storyproof.ron`: what only a game's makers know.

use std::collections::BTreeMap;

use serde::Deserialize;
use storyproof_compile::read_ron;
use storyproof_diagnostic::{Code, Diagnostic, Sources, Span};
use storyproof_event::{Command, code, json};
use storyproof_project::{Place, Project};
use storyproof_syntax::Fragment;

use crate::program::REMOVE;

/// The manifest's file name. It stands in the project's folder.
pub const MANIFEST: &str = "storyproof.ron";

const MOST_STARS: usize = 8;

#[derive(Default, Deserialize)]
#[serde(rename = "Project", default, deny_unknown_fields)]
pub struct Manifest {
    pub endings: BTreeMap<String, Ending>,
    /// Plugin commands and script lines, where `*` is any word, with what they do.
    commands: BTreeMap<String, String>,
    pub assume: Vec<String>,
    /// A map, x and y to start at, for a project whose own start is where it was last tested.
    pub start: Option<(u32, i32, i32)>,
    #[serde(skip)]
    pub file: u32,
}

/// The moment at which an ending counts as reached.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub enum Ending {
    Map(u32),
    Page(u32, u32, u32),
    CommonEvent(u32),
    Switch(u32),
}

#[derive(Deserialize)]
enum Effect {
    Switch(u32, bool),
    SelfSwitch(char, bool),
    Variable(u32, i32),
    Add(u32, i32),
    Gold(i32),
    Item(u32, i32),
    Weapon(u32, i32),
    Armor(u32, i32),
    Party(u32, bool),
    Transfer(u32, i32, i32),
    CommonEvent(u32),
    Erase(u32),
    Remove(u32),
    GameOver,
}

impl Ending {
    pub fn place(self) -> Option<Place> {
        match self {
            Self::Page(map, event, page) => Some(Place::Page { map, event, page }),
            Self::CommonEvent(id) => Some(Place::CommonEvent(id)),
            _ => None,
        }
    }
}

impl Effect {
    fn command(self) -> Command {
        let gain =
            |code, id: u32, count: i32| Command::new(code, json!([id, u8::from(count < 0), 0, count.unsigned_abs()]));
        match self {
            Self::Switch(id, on) => Command::new(code::SWITCHES, json!([id, id, u8::from(!on)])),
            Self::SelfSwitch(letter, on) => Command::new(code::SELF_SWITCH, json!([letter, u8::from(!on)])),
            Self::Variable(id, number) => Command::new(code::VARIABLES, json!([id, id, 0, 0, number])),
            Self::Add(id, number) => Command::new(code::VARIABLES, json!([id, id, 1, 0, number])),
            Self::Gold(amount) => Command::new(code::GOLD, json!([u8::from(amount < 0), 0, amount.unsigned_abs()])),
            Self::Item(id, count) => gain(code::ITEMS, id, count),
            Self::Weapon(id, count) => gain(code::WEAPONS, id, count),
            Self::Armor(id, count) => gain(code::ARMORS, id, count),
            Self::Party(id, joins) => Command::new(code::PARTY_MEMBER, json!([id, u8::from(!joins), false])),
            Self::Transfer(map, x, y) => Command::new(code::TRANSFER, json!([0, map, x, y, 0, 0])),
            Self::CommonEvent(id) => Command::new(code::COMMON_EVENT, json!([id])),
            Self::Erase(event) => Command::new(code::ERASE_EVENT, json!([event])),
            Self::Remove(event) => Command::new(REMOVE, json!([event])),
            Self::GameOver => Command::new(code::GAME_OVER, json!([])),
        }
    }
}

/// What each `*` of a pattern stands for in `text`. One at the end takes all the rest; any other takes as little as it can.
fn fit<'t>(pattern: &str, text: &'t str) -> Option<Vec<&'t str>> {
    let mut pieces = pattern.trim().split('*').peekable();
    let (mut rest, mut found) = (text.trim().strip_prefix(pieces.next()?)?, Vec::new());
    while let Some(piece) = pieces.next() {
        let end = if pieces.peek().is_some() { rest.find(piece)? } else { rest.strip_suffix(piece)?.len() };
        found.push(rest[..end].trim());
        rest = &rest[end + piece.len()..];
    }
    rest.is_empty().then_some(found)
}

fn effects(text: &str, arguments: &[&str]) -> Option<Vec<Effect>> {
    let numbered = arguments.iter().enumerate().rev();
    let filled =
        numbered.fold(text.to_owned(), |text, (index, argument)| text.replace(&format!("${}", index + 1), argument));
    ron::from_str(&format!("[{filled}]")).ok()
}

impl Manifest {
    /// A project with no manifest has an empty one.
    pub fn read(project: &Project, sources: &mut Sources) -> Result<Self, Vec<Diagnostic>> {
        let path = project.folder.root.join(MANIFEST);
        if !path.exists() {
            return Ok(Self { file: sources.mention(MANIFEST).file, ..Self::default() });
        }
        let file = sources.read(MANIFEST, &path).map_err(|mistake| vec![*mistake])?;
        let example = r#"Project(endings: {"good": Map(31)}, commands: {"Light *": ""})"#;
        let manifest = read_ron(Fragment::file(file, &sources.files[file as usize].text), example);
        let manifest = Self { file, ..manifest.map_err(|mistake| vec![*mistake])? };
        let mistake = |name: &str, message: String, help: &str| {
            Diagnostic::new(Code::BadManifest, manifest.span_of(name, sources), message).about(name).help(help)
        };
        let mut mistakes = Vec::new();
        let is_inside = |&(map, x, y): &(u32, i32, i32)| {
            project
                .maps
                .get(&map)
                .is_some_and(|map| (0..map.width as i32).contains(&x) && (0..map.height as i32).contains(&y))
        };
        if let Some((map, x, y)) = manifest.start.filter(|start| !is_inside(start)) {
            mistakes.push(mistake(
                "start",
                format!("the project has no map {map} with a cell at {x}, {y}"),
                "write `start: (map, x, y)`",
            ));
        }
        for (name, ending) in &manifest.endings {
            let exists = match *ending {
                Ending::Map(map) => project.maps.contains_key(&map),
                Ending::Switch(id) => (1..project.system.switches.len()).contains(&(id as usize)),
                _ => ending.place().and_then(|place| project.list(place)).is_some_and(|list| list.len() > 1),
            };
            let help =
                "write `Map(map)`, `Page(map, event, page)`, `CommonEvent(id)` or `Switch(id)`; pages count from 1";
            mistakes.extend(
                (!exists)
                    .then(|| mistake(name, format!("the project has no `{ending:?}`, or it has no commands"), help)),
            );
        }
        for (pattern, text) in &manifest.commands {
            // Each `*` may stand for a number, a truth or a letter.
            let stars = pattern.matches('*').count().min(MOST_STARS) as u32;
            let words = |way: usize| {
                (0..stars).map(|star| ["1", "true", "'A'"][way / 3usize.pow(star) % 3]).collect::<Vec<_>>()
            };
            if (0..3usize.pow(stars)).all(|way| effects(text, &words(way)).is_none()) {
                let help = "write effects such as `Switch(5, true), Item($1, 1), Remove(0)`, or nothing for a command that has none";
                mistakes.push(mistake(
                    text,
                    format!("`{text}` is not a list of effects, or has a `$` with no `*`"),
                    help,
                ));
            }
        }
        if mistakes.is_empty() { Ok(manifest) } else { Err(mistakes) }
    }

    /// Where a string stands in the manifest.
    pub fn span_of(&self, text: &str, sources: &Sources) -> Span {
        let start = sources.files[self.file as usize].text.find(&format!("\"{text}\""));
        Span {
            file: self.file,
            start: start.map_or(0, |at| at as u32 + 1),
            end: start.map_or(0, |at| (at + 1 + text.len()) as u32),
        }
    }

    /// What a plugin command or a line of script does, if the manifest says. The longest pattern that fits has the word.
    pub fn declared(&self, text: &str) -> Option<Vec<Command>> {
        if self.accepts(text) {
            return Some(Vec::new());
        }
        let fitting =
            self.commands.iter().filter_map(|(pattern, effect)| Some((pattern.len(), effect, fit(pattern, text)?)));
        let (_, text, arguments) = fitting.max_by_key(|found| found.0)?;
        Some(effects(text, &arguments)?.into_iter().map(Effect::command).collect())
    }

    pub fn accepts(&self, code: &str) -> bool {
        self.assume.iter().any(|accepted| accepted.split_whitespace().eq(code.split_whitespace()))
    }
}
