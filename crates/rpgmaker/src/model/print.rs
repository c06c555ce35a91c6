//! Writes the model out as a manifest and one Markdown file, and compiles it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
};

use storyproof_compile::{MANIFEST, compile_texts};
use storyproof_project::Place;

use super::{Body, Builder, Model};
use crate::{
    draft::{Condition, Note, Passage, Script, Words},
    lower::{Flag, Key},
    program::Origin,
    survey::Fact,
    terrain::Area,
};

const MOST_GOLD: i32 = 99_999_999;
/// The bodies that hold the entries and the passages.
const MENU: &str = "Anywhere";
const LIBRARY: &str = "Lists";

#[derive(Default)]
struct Page {
    text: String,
    notes: Vec<Note>,
    /// The passages that have been called, and those of them that are still to be written.
    called: BTreeSet<usize>,
    pending: Vec<usize>,
}

impl Page {
    fn line(&mut self, line: std::fmt::Arguments<'_>, place: Option<Place>) {
        _ = writeln!(self.text, "{line}");
        self.notes.push(Note { origin: place.map(|place| Origin { place, row: 0 }), ..Note::default() });
    }

    fn script(&mut self, script: &Script, passage: usize, place: Option<Place>) {
        for line in &script.0 {
            self.text.extend(std::iter::repeat_n(' ', 2 * usize::from(line.depth)));
            _ = match &line.words {
                Words::Plain(text) => writeln!(self.text, "{text}"),
                Words::Stop => writeln!(self.text, "[Stop]"),
                Words::Jump(row) => writeln!(self.text, "[JumpTo]: list {passage} from {row}"),
                Words::Call(number) => {
                    self.pending.extend(self.called.insert(*number).then_some(*number));
                    writeln!(self.text, "[Call]: {LIBRARY}.list {number}")
                }
            };
            self.notes.push(Note {
                origin: line.note.origin.or(place.map(|place| Origin { place, row: 0 })),
                ..line.note.clone()
            });
        }
    }

    fn body(&mut self, name: &str, scene: &str, body: &Body) {
        self.line(format_args!("# {name}"), None);
        self.line(format_args!("- scene: {scene}"), None);
        for stage in &body.stages {
            self.line(format_args!("## {}", stage.name), stage.place);
            self.line(format_args!("- trigger: {}", stage.trigger), stage.place);
            if stage.when != Condition::Known(true) || body.stages.len() > 1 {
                self.line(format_args!("- when: {}", stage.when.text()), stage.place);
            }
            self.script(&stage.script, 0, stage.place);
        }
    }

    fn passage(&mut self, number: usize, place: Option<Place>, passage: &Passage) {
        self.line(format_args!("### list {number}"), place);
        self.script(&passage.start, number, place);
        for (row, block) in &passage.blocks {
            self.line(format_args!("### list {number} from {row}"), place);
            self.script(block, number, place);
        }
    }
}

impl Builder<'_> {
    pub(super) fn print(mut self, start: Area) -> Model {
        let (mut page, mut parallels, mut counts) = (Page::default(), BTreeSet::new(), BTreeMap::<_, u32>::new());
        let mut gates = String::new();
        for (&area, scene) in &self.scenes {
            let here = self.lowerer.scene(area);
            for body in scene.autoruns.iter().chain(&scene.bodies) {
                let copies = counts.entry(&body.name).or_default();
                *copies += 1;
                let name = if *copies == 1 { body.name.clone() } else { format!("{} ({copies})", body.name) };
                page.body(&name, &here, body);
                parallels.extend(body.is_parallel.then_some(name));
            }
            for (&to, ways) in &scene.gates {
                let needs = match Condition::any(ways.iter().cloned()) {
                    Condition::Text(needs) => format!("needs: r#\"{needs}\"#, "),
                    Condition::Known(_) => String::new(),
                };
                _ = writeln!(
                    gates,
                    "Gate(from: \"{here}\", to: \"{}\", {needs}one_way: true),",
                    self.lowerer.scene(to)
                );
            }
        }
        page.line(format_args!("# {MENU}"), None);
        let mut entries = String::new();
        for Body { name, stages, is_parallel } in &self.entries {
            page.line(format_args!("### {name}"), stages[0].place);
            page.script(&stages[0].script, 0, stages[0].place);
            _ = writeln!(entries, "\"{MENU}.{name}\",");
            parallels.extend(is_parallel.then(|| format!("{MENU}.{name}")));
        }
        page.line(format_args!("# {LIBRARY}"), None);
        page.line(format_args!("### nothing"), None);
        while let Some(number) = page.pending.pop() {
            let (place, passage) = &self.lowerer.passages[number];
            page.passage(number, *place, passage);
        }

        let first = self.lowerer.scene(start);
        let others = self.lowerer.scenes.values().filter(|scene| **scene != first);
        let scenes: String = [&first].into_iter().chain(others).map(|scene| format!("\"{scene}\",\n")).collect();
        let endings: String =
            (1..=self.lowerer.game.manifest.endings.len()).map(|number| format!("\"{number}\", ")).collect();
        let [variables, items] = self.declarations();
        let manifest = format!(
            "World(\nscenes: [\n{scenes}],\ngates: [\n{gates}],\nvariables: {{\n{variables}}},\nitems: {{\n{items}}},\n\
             entries: [\n{entries}],\nendings: [{endings}],\n)\n"
        );
        let maps: BTreeSet<_> = self.lowerer.scenes.keys().map(|area| area.0).collect();
        let has_a_walker_in_the_way = maps.iter().any(|&map| self.lowerer.terrain(map).has_a_walker_in_the_way());
        let is_in_the_way =
            |key: &Key| matches!(*key, Key::Flag(event, Flag::Moved) if self.lowerer.may_obstruct(event));
        Model {
            compiled: compile_texts([("model.md", page.text.as_str()), (MANIFEST, manifest.as_str())]),
            notes: page.notes,
            maps,
            has_a_walker_in_the_way,
            obstructions: self
                .lowerer
                .keys
                .iter()
                .filter(|(key, _)| is_in_the_way(key))
                .map(|(_, name)| name.clone())
                .collect(),
            blocked: self.lowerer.blocked,
            unasked: self.unasked,
            parallels,
        }
    }

    /// The manifest's variables and items.
    fn declarations(&self) -> [String; 2] {
        let (game, lessons) = (self.lowerer.game, self.lowerer.known);
        let (mut variables, mut items) = (format!("\"gold\": Int(max: {MOST_GOLD}),\n"), String::new());
        for (key, name) in &self.lowerer.keys {
            let declaration = match *key {
                Key::Fact(Fact::Gold) => continue,
                Key::Fact(good @ Fact::Good(..)) => {
                    let price =
                        Some(game.price(good)).filter(|&price| price > 0).map(|price| format!("price: {price}"));
                    _ = writeln!(items, "\"{name}\": Item({}),", price.unwrap_or_default());
                    continue;
                }
                Key::Fact(Fact::Actor(id)) => {
                    format!("Flag(start: {})", game.project.system.party_members.contains(&id))
                }
                Key::Fact(Fact::Variable(id)) => {
                    let [rises, falls] =
                        [0, 1].map(|way| lessons.counted[way].contains(&id) && !lessons.loose.contains(&id));
                    let thresholds =
                        game.usages.get(&id).into_iter().flat_map(|usage| &usage.thresholds).filter(|_| rises || falls);
                    let numbers = lessons.constants.get(&id).into_iter().flatten().chain(thresholds).chain(&[0]);
                    // One that is counted only one way never comes back from past its last threshold.
                    let [min, max] = match (rises && falls, numbers.clone().min(), numbers.max()) {
                        (false, Some(least), Some(most)) => {
                            [least.saturating_sub(falls.into()), most.saturating_add(rises.into())]
                        }
                        _ => [i64::MIN, i64::MAX],
                    }
                    .map(|bound| bound.clamp(i32::MIN.into(), i32::MAX.into()));
                    format!("Int(min: {min}, max: {max})")
                }
                Key::Phase(place) => format!(
                    "Int(min: 0, max: {})",
                    lessons.phases.get(&place).and_then(|rows| rows.last()).unwrap_or(&0)
                ),
                Key::Ended | Key::Crash => format!("Int(min: 0, max: {})", game.manifest.endings.len()),
                _ => "Flag()".into(),
            };
            _ = writeln!(variables, "\"{name}\": {declaration},");
        }
        [variables, items]
    }
}
