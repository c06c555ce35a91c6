//! Tiny worlds that use every feature of the language at random, with no thought for sense.

use std::fmt::Write;

use crate::{Dice, Files};

/// How large a tangle is.
#[derive(Clone, Copy, Debug)]
pub struct Tangle {
    /// The most bodies.
    pub bodies: usize,
    /// The top of gold's range.
    pub gold: usize,
}

#[derive(Clone)]
struct Body {
    name: String,
    chapter: usize,
    /// For each stage, whether it has a `when`.
    stages: Vec<bool>,
    passages: usize,
}

struct Writer {
    dice: Dice,
    size: Tangle,
    text: String,
    bodies: Vec<Body>,
    /// The scenes of each chapter.
    scenes: Vec<Vec<String>>,
    /// Labels written so far, with their chapters.
    labels: Vec<(String, usize)>,
    body: usize,
    /// How often, in a hundred, the features that usually wreck a world are used.
    wildness: usize,
}

impl Tangle {
    /// Small enough for a search that remembers everything.
    pub const TINY: Self = Self { bodies: 3, gold: 6 };

    /// The world for a seed.
    pub fn generate(self, seed: u64) -> Files {
        let mut dice = Dice::new(seed);
        let chapters = if dice.chance(20) { 2 } else { 1 };
        let scenes = (0..chapters)
            .map(|chapter| (0..dice.between(1, 3)).map(|scene| format!("place {chapter}{scene}")).collect())
            .collect();
        let mut body = |index: usize| Body {
            name: format!("{}{index}", ["Ada", "老王", "Élan "][index % 3]),
            chapter: index % chapters,
            stages: (0..dice.between(1, 3)).map(|stage| stage > 0 && dice.chance(30)).collect(),
            passages: dice.below(2),
        };
        let bodies = (0..2 + seed as usize % (self.bodies - 1)).map(&mut body).collect();
        let wildness = dice.pick(&[5, 30, 100]);
        let mut writer =
            Writer { dice, size: self, text: String::new(), bodies, scenes, labels: Vec::new(), body: 0, wildness };
        (0..writer.bodies.len()).for_each(|body| writer.body(body));
        writer.text += "# Bag\n### look\nA look.\n- if `self(A)`\n    [Set]: lit = true\n\n### tidy\nTidy.\n[Set]: trust -= 1\n[SelfSwitch]: A \"ON\"\n";
        Files { manifest: writer.manifest(), scripts: vec![writer.text] }
    }
}

impl Writer {
    fn chapter(&self) -> usize {
        self.bodies[self.body].chapter
    }

    fn neighbour(&mut self) -> Body {
        let near: Vec<_> = self.bodies.iter().filter(|body| body.chapter == self.chapter()).cloned().collect();
        self.dice.pick(&near)
    }

    fn scene(&mut self) -> String {
        let chapter = self.chapter();
        self.dice.pick(&self.scenes[chapter])
    }

    fn own_heading(&mut self, body: &Body) -> String {
        match self.dice.below(body.stages.len() + body.passages) {
            stage if stage < body.stages.len() => format!("s{stage}"),
            passage => format!("p{}", passage - body.stages.len()),
        }
    }

    fn heading(&mut self) -> String {
        let body = self.neighbour();
        format!("{}.{}", body.name, self.own_heading(&body))
    }

    fn mark(&mut self) -> String {
        let labels: Vec<_> =
            self.labels.iter().filter(|label| label.1 == self.chapter()).map(|label| label.0.clone()).collect();
        if !labels.is_empty() && self.dice.chance(30) { self.dice.pick(&labels) } else { self.heading() }
    }

    fn plain_stage(&mut self) -> String {
        let body = self.neighbour();
        let stage = self.dice.below(body.stages.len());
        format!("{}.s{}", body.name, if body.stages[stage] { 0 } else { stage })
    }

    fn amount(&mut self) -> usize {
        let most = self.dice.pick(&[2, 3, self.size.gold / 2 + 1]);
        self.dice.between(1, most)
    }

    fn condition(&mut self, depth: usize, has_self: bool) -> String {
        let comparison = self.dice.pick(&["<", "<=", "==", "!=", ">=", ">=", ">"]);
        match self.dice.below(if depth == 0 { 13 } else { 17 }) {
            0 | 1 => "lit".into(),
            2 => "key".into(),
            3 => format!("herb {comparison} {}", self.dice.between(1, 2)),
            4 | 5 => format!("gold {comparison} {}", self.dice.between(1, self.size.gold)),
            6 => format!("trust {comparison} {}", self.dice.below(3)),
            7 => format!("seen({})", self.mark()),
            8 => format!("stage({})", self.plain_stage()),
            9 => format!("scene({})", self.scene()),
            10 if self.dice.chance(50) => "equipped(key)".into(),
            10 => format!("level {comparison} {}", self.dice.between(1, 4)),
            11 if has_self => "self(A)".into(),
            12 if self.dice.chance(self.wildness / 3) => "2 / trust > 0".into(),
            12 if self.dice.chance(30) => format!(
                "{} % {} == {}",
                self.dice.pick(&["gold", "(gold - 3)", "trust"]),
                self.dice.between(2, 3),
                self.dice.pick(&[-1, 0, 0, 1])
            ),
            11 | 12 => self.dice.pick(&["trust + herb > 1", "picked == 2", "not lit", "gold > herb + level"]).into(),
            13 | 14 => format!("not ({})", self.condition(depth - 1, has_self)),
            joint => {
                let (left, right) = (self.condition(depth - 1, has_self), self.condition(depth - 1, has_self));
                format!("({left} {} {right})", if joint == 15 { "and" } else { "or" })
            }
        }
    }

    fn line(&mut self, depth: usize, line: impl AsRef<str>) {
        _ = writeln!(self.text, "{}{}", "    ".repeat(depth), line.as_ref());
    }

    /// Writes a line that may get a label, and the script under it.
    fn fork(&mut self, depth: usize, line: String, guards: &[String]) {
        let label = self.dice.chance(20).then(|| format!("m{}", self.labels.len()));
        self.line(depth, line + &label.as_ref().map_or(String::new(), |label| format!(" {{#{label}}}")));
        self.labels.extend(label.map(|label| (format!("{}.{label}", self.bodies[self.body].name), self.chapter())));
        guards.iter().for_each(|guard| self.line(depth + 1, format!("- {guard}")));
        self.script(depth + 1);
    }

    fn script(&mut self, depth: usize) {
        self.line(depth, "Time passes.");
        for _ in 0..self.dice.between(usize::from(depth == 0), 3 - depth) {
            if depth < 2 && self.dice.chance(40) {
                self.group(depth)
            } else {
                self.command(depth)
            }
            self.line(depth, "And then.");
        }
    }

    fn group(&mut self, depth: usize) {
        let branches: Vec<String> = match self.dice.below(8) {
            0..=2 => {
                for number in 1..=self.dice.between(1, 3) {
                    let condition = self.dice.chance(40).then(|| format!("`{}`", self.condition(1, true)));
                    let guards: Vec<_> =
                        condition.into_iter().chain(self.dice.chance(20).then(|| "once".into())).collect();
                    self.fork(depth, format!("{number}. Answer {number}"), &guards);
                }
                return;
            }
            3 | 4 => {
                let first =
                    if self.dice.chance(25) { "once".into() } else { format!("if `{}`", self.condition(1, true)) };
                let second = self.dice.chance(20).then(|| format!("else if `{}`", self.condition(0, true)));
                [first].into_iter().chain(second).chain(self.dice.chance(40).then(|| "else".into())).collect()
            }
            kind => {
                let (command, outcomes) = match kind {
                    5 => ("[Battle]: wolves", &["win", "lose", "flee"][..]),
                    6 => ("[QTE]: press A 1s", &["success", "failure"][..]),
                    _ => ("[Random]", self.dice.pick(&[&["100%"][..], &["50%", "50%"], &["30%", "0%"]])),
                };
                self.line(depth, command);
                outcomes
                    .iter()
                    .filter(|_| kind == 7 || self.dice.chance(60))
                    .map(|outcome| outcome.to_string())
                    .collect()
            }
        };
        branches.into_iter().for_each(|branch| self.fork(depth, format!("- {branch}"), &[]));
    }

    fn command(&mut self, depth: usize) {
        let is_wild = self.dice.chance(self.wildness);
        let line = match self.dice.below(if is_wild { 30 } else { 20 }) {
            0 => format!("[Set]: lit = {}", self.dice.pick(&["true", "false", "not lit"])),
            1 | 2 => format!("[Set]: trust {}", self.dice.pick(&["+= 1", "-= 1", "= herb", "*= 2"])),
            3 | 4 => format!("[Give]: {}", self.dice.pick(&["key", "herb"])),
            5 => format!("[Take]: {}", self.dice.pick(&["key", "herb"])),
            6 | 7 => format!("[Give]: gold {}", self.amount()),
            8 => format!("[Take]: gold {}", self.amount()),
            9 => format!("[Scene]: {}", self.scene()),
            10 => self.dice.pick(&["[Remove]", "[Erase]", "[Sleep]: 1s", "[Stop]"]).into(),
            11 => format!("[Spawn]: {} in {}", self.neighbour().name, self.scene()),
            12 => format!("[SelfSwitch]: A \"{}\"", self.dice.pick(&["ON", "ON", "OFF"])),
            13 => format!("[Call]: Bag.{}", self.dice.pick(&["look", "tidy"])),
            14 => format!(
                "| Shop{} | Price |\n{}| herb | {} |",
                self.dice.pick(&["", " (buy only)"]),
                "    ".repeat(depth),
                self.dice.pick(&["-", "1", "3"])
            ),
            15 => format!("[Stage]: {}", self.plain_stage()),
            16 if self.scenes.len() > 1 => format!("[Chapter]: act {}", self.dice.below(2)),
            16 | 17 => format!("[Ending]: {}", self.dice.pick(&["dawn", "dusk"])),
            18 | 19 => format!("[Set]: visits += {}", self.dice.between(1, 2)),
            20 | 21 => format!("[Trigger]: {}", self.neighbour().name),
            22 | 23 => format!("[JumpTo]: {}", self.heading()),
            24 | 25 => format!("[{}]({})", self.heading(), self.condition(1, true)),
            26 => format!("[Remove]: {}", self.neighbour().name),
            27 => "[GameOver]".into(),
            28 => "<GetItem@picked>".into(),
            _ => self
                .dice
                .pick(&["[Set]: visits = 4 / trust", "It is `4 % herb` now.", "[Set]: level += 1", "[Set]: gold = 1"])
                .into(),
        };
        self.line(depth, line);
    }

    fn body(&mut self, index: usize) {
        self.body = index;
        let (body, scene) = (self.bodies[index].clone(), self.scene());
        _ = writeln!(
            self.text,
            "# {}\n- scene: {scene}{}",
            body.name,
            if index > 0 && self.dice.chance(10) { "\n- hidden" } else { "" }
        );
        for (stage, &has_when) in body.stages.iter().enumerate() {
            let trigger = self.dice.pick(&["talk", "talk", "talk", "touch", "touch", "auto"]);
            let is_once = self.dice.chance(if trigger == "auto" { 100 - self.wildness / 2 } else { 25 });
            _ = writeln!(self.text, "\n## s{stage}\n- trigger: {trigger}{}", if is_once { "\n- once" } else { "" });
            if has_when {
                let condition = self.condition(1, true);
                self.line(0, format!("- when: {condition}"));
            } else if stage > 0 && self.dice.chance(80) {
                let (first, joint, second) = (self.mark(), self.dice.pick(&["", "", "and", "or"]), self.mark());
                self.line(
                    0,
                    if joint.is_empty() {
                        format!("- after: {first}")
                    } else {
                        format!("- after: {first} {joint} {second}")
                    },
                );
            }
            if self.dice.chance(30) {
                let (condition, otherwise) = (self.condition(1, true), self.own_heading(&body));
                self.line(0, format!("- needs: {condition}"));
                self.dice.chance(30).then(|| self.line(0, format!("- otherwise: {otherwise}")));
            }
            self.script(0);
        }
        for passage in 0..body.passages {
            self.line(0, format!("\n### p{passage}"));
            self.script(0);
        }
        if index + self.scenes.len() >= self.bodies.len() {
            let (scene, needs, ending) = (self.scene(), self.condition(1, false), self.dice.pick(&["dawn", "dusk"]));
            let end = if body.chapter + 1 < self.scenes.len() {
                "[Chapter]: act 1".into()
            } else {
                format!("[Ending]: {ending}")
            };
            _ = writeln!(self.text, "\n# Door {index}\n- scene: {scene}\n## open\n- needs: {needs}\n\n{end}");
        }
        self.text.push('\n');
    }

    fn manifest(&mut self) -> String {
        let (mut paths, mut gates) = (String::new(), String::new());
        for (chapter, scenes) in self.scenes.clone().iter().enumerate() {
            self.body = chapter;
            for pair in scenes.windows(2) {
                _ = match self.dice.below(10) {
                    0..=5 => write!(paths, "({:?}, {:?}), ", pair[0], pair[1]),
                    6 => Ok(()),
                    kind => write!(
                        gates,
                        "Gate(from: {:?}, to: {:?}, needs: {:?}, one_way: {}), ",
                        pair[0],
                        pair[1],
                        self.condition(1, false),
                        kind == 9
                    ),
                };
            }
        }
        let scenes = match &self.scenes[..] {
            [only] => format!("scenes: {only:?}"),
            all => {
                let chapters = all
                    .iter()
                    .enumerate()
                    .map(|(index, scenes)| format!("Chapter(name: \"act {index}\", scenes: {scenes:?}), "));
                format!("chapters: [{}]", chapters.collect::<String>())
            }
        };
        let rule = |_| {
            self.body = self.dice.below(self.bodies.len());
            format!("{}({:?}), ", self.dice.pick(&["Never", "Possible", "AlwaysPossible"]), self.condition(2, false))
        };
        let rules: String = (0..2).map(rule).collect();
        let (gold, host) = (self.size.gold, self.dice.pick(&["", "", ", host: Rising", ", host: Free"]));
        let (start, entries) = (self.dice.below(4), self.dice.pick(&["", "", "\"Bag.look\"", "\"Bag.tidy\""]));
        format!(
            r#"World(
    {scenes},
    paths: [{paths}],
    gates: [{gates}],
    variables: {{
        "lit": Flag(), "trust": Int(min: -1, max: 2), "gold": Int(start: {start}, max: {gold}), "picked": Int(min: 0, max: 2),
        "level": Int(start: 1, min: 1, max: 4{host}), "visits": Int(min: 0, max: 2),
    }},
    items: {{"key": Item(max: 1, id: 1), "herb": Item(max: 2, price: 2, id: 2)}},
    endings: ["dawn", "dusk"],
    entries: [{entries}],
    rules: [{rules}],
)
"#
        )
    }
}
