//! Campaigns shaped like a real RPG: a main quest through regions, side quests, chests, shops and villagers.
//!
//! A campaign is sound by construction unless a [`Fault`] is planted in it.

use std::fmt::Write;

use crate::{Dice, Files};

/// The shape of a campaign.
#[derive(Clone, Copy, Debug)]
pub struct Campaign {
    /// Decides every detail.
    pub seed: u64,
    /// Parts of the map, each opened by the main quest of the one before. At least 2.
    pub regions: usize,
    /// In each region.
    pub scenes: usize,
    /// Steps of the main quest in each region. At least 2.
    pub main_steps: usize,
    /// Side quests in each region.
    pub quests: usize,
    /// Chests in each region.
    pub chests: usize,
    /// Villagers in each region.
    pub villagers: usize,
    /// Where gold comes from and goes.
    pub economy: Economy,
    /// How progress is written.
    pub spelling: Spelling,
    /// Regions in each chapter; `None` for no chapters.
    pub chapter_length: Option<usize>,
    /// Whether the gates between regions lock again, until a lever is pulled.
    pub relocking: bool,
    /// Whether the scenes of a region are joined by bodies that the player touches, and not by the manifest's paths.
    pub doors: bool,
    /// What is wrong with it.
    pub fault: Option<Fault>,
}

/// Where gold comes from and goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Economy {
    /// No gold.
    None,
    /// Chests and rewards only, with shops, and a toll that can be worked off.
    Bounded,
    /// Monsters that pay for ever, shops, and a toll that must be paid.
    Farm,
}

/// How a story's progress is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// Stages with `after`.
    After,
    /// Flags, and stages with `when`.
    Flags,
}

/// A mistake to plant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A collector takes a key that the main quest needs: a softlock.
    KeyGivenAway,
    /// A key lies before a door that cannot be gone back through: a softlock.
    LeftBehind,
    /// The toll must be paid from gold that shops can take: a softlock.
    OverspentToll,
    /// A herald who, late and on one side of the story, never stops: an effect loop.
    RareLoop,
    /// An ending that needs both sides of an exclusive choice.
    ImpossibleEnding,
}

impl Fault {
    /// Every kind.
    pub const ALL: [Self; 5] =
        [Self::KeyGivenAway, Self::LeftBehind, Self::OverspentToll, Self::RareLoop, Self::ImpossibleEnding];
}

impl Campaign {
    /// About 3,000 bodies and 150 side quests.
    pub fn full(seed: u64) -> Self {
        Self {
            regions: 12,
            scenes: 20,
            main_steps: 10,
            quests: 13,
            chests: 36,
            villagers: 105,
            economy: Economy::Farm,
            ..Self::small(seed)
        }
    }

    /// Few enough bodies to enumerate every state.
    pub fn small(seed: u64) -> Self {
        Self {
            seed,
            regions: 2,
            scenes: 3,
            main_steps: 3,
            quests: 1,
            chests: 1,
            villagers: 4,
            economy: Economy::None,
            spelling: Spelling::After,
            chapter_length: None,
            relocking: false,
            doors: false,
            fault: None,
        }
    }

    /// This size of campaign, in a style that the seed picks.
    #[must_use]
    pub fn varied(self) -> Self {
        let mut dice = Dice::new(!self.seed);
        Self {
            economy: dice.pick(&[Economy::None, Economy::Bounded, Economy::Farm]),
            spelling: dice.pick(&[Spelling::After, Spelling::Flags]),
            chapter_length: dice.chance(35).then(|| dice.between(2, 4)),
            relocking: dice.chance(35),
            ..self
        }
    }

    /// Writes the campaign, one file a region.
    pub fn generate(mut self) -> Files {
        if self.fault == Some(Fault::OverspentToll) {
            self.economy = Economy::Bounded;
        }
        let (bodies, flags, keys, paths, gates, main, quest_ends) = Default::default();
        let mut writer = Writer {
            shape: self,
            dice: Dice::new(self.seed),
            region: 0,
            bodies,
            flags,
            keys,
            paths,
            gates,
            main,
            quest_ends,
            heroic_deeds: 0,
        };
        let scripts = (0..self.regions).map(|region| writer.region(region)).collect();
        Files { manifest: writer.manifest(), scripts }
    }
}

struct Writer {
    shape: Campaign,
    dice: Dice,
    region: usize,
    bodies: Vec<String>,
    /// The flags of each chapter.
    flags: Vec<Vec<String>>,
    keys: Vec<String>,
    paths: String,
    gates: String,
    /// The last step of the main quest so far, and of each side quest of this chapter.
    main: Option<String>,
    quest_ends: Vec<String>,
    heroic_deeds: usize,
}

impl Writer {
    fn chapter_of(&self, region: usize) -> usize {
        self.shape.chapter_length.map_or(0, |length| region / length)
    }

    fn has_gold(&self) -> bool {
        self.shape.economy != Economy::None
    }

    /// The region in which the fault is planted and the toll is asked: late, but not last.
    fn is_late(&self) -> bool {
        self.region == (self.shape.regions - 2) * 2 / 3
    }

    fn scene(&mut self) -> String {
        format!("r{}s{}", self.region, self.dice.below(self.shape.scenes))
    }

    fn body(&mut self, name: &str, script: &str) {
        let scene = self.scene();
        self.bodies.push(format!("# {name}\n- scene: {scene}\n\n{script}\n"));
    }

    fn talk(&mut self, name: &str) -> String {
        (0..self.dice.between(1, 4)).map(|_| format!("{name}: {}\n", self.dice.sentence())).collect()
    }

    /// The bullet of a stage that waits for `deeds`, joined by `joint`.
    fn waits(&self, deeds: &[String], joint: &str) -> String {
        match self.shape.spelling {
            _ if deeds.is_empty() => String::new(),
            Spelling::After => {
                format!("- after: {}\n", deeds.iter().map(|deed| format!("{deed}.did")).collect::<Vec<_>>().join(joint))
            }
            Spelling::Flags => {
                format!("- when: {}\n", deeds.iter().map(|deed| format!("{deed} done")).collect::<Vec<_>>().join(joint))
            }
        }
    }

    /// A body with something to do once. `attempt` leads to the passage `did`, which has `reward`.
    fn deed(&mut self, name: &str, waits: &str, needs: &str, attempt: &str, reward: &str) {
        let (idle, task, done) = (self.talk(name), self.talk(name), self.talk(name));
        let idle = if waits.is_empty() { String::new() } else { format!("## idle\n{idle}\n") };
        let needs = if needs.is_empty() { String::new() } else { format!("- needs: {needs}\n- otherwise: not yet\n") };
        let refusal = if needs.is_empty() { "" } else { "### not yet\nNot yet.\n\n" };
        let record =
            if self.shape.spelling == Spelling::Flags { format!("[Set]: {name} done = true\n") } else { String::new() };
        let chapter = self.chapter_of(self.region);
        self.flags[chapter].extend((!record.is_empty()).then(|| format!("{name} done")));
        let afterwards = self.waits(&[name.into()], "");
        self.body(name, &format!("{idle}## task\n{waits}{needs}\n{task}{attempt}\n### did\n{record}{reward}\n{refusal}## over\n{afterwards}\n{done}"));
    }

    fn chest(&mut self, name: &str, contents: &str) {
        let script = match self.shape.spelling {
            Spelling::After => format!("## shut\n[Give]: {contents}\n\n## empty\n- after: shut\n\nIt is empty.\n"),
            Spelling::Flags => format!(
                "## shut\n[Give]: {contents}\n[SelfSwitch]: A \"ON\"\n\n## empty\n- when: self(A)\n\nIt is empty.\n"
            ),
        };
        self.body(name, &script);
    }

    /// A step of a quest: a talk, a fetch, a fight or a feat.
    fn step(&mut self, name: &str, waits: &str, is_main: bool) {
        const AT_ONCE: &str = "[JumpTo]: did\n";
        match self.dice.below(10) {
            0..=2 => {
                let key = format!("{name} key");
                self.chest(&format!("{name} cache"), &key);
                self.deed(name, waits, &key, AT_ONCE, &format!("[Take]: {key}\n"));
                self.keys.push(key);
            }
            3 if !is_main => {
                self.chest(&format!("{name} patch"), "herb 2");
                self.deed(name, waits, "herb >= 2", AT_ONCE, "[Take]: herb 2\n");
            }
            4 => {
                self.deed(name, waits, "", "[Battle]: bandits\n- win\n    [JumpTo]: did\n- flee\n    [Sleep]: 3s\n", "")
            }
            5 => self.deed(
                name,
                waits,
                "",
                "[QTE]: press A 900ms, mash B x6 2s\n- success\n    [JumpTo]: did\n- failure\n",
                "",
            ),
            _ => self.deed(name, waits, "", AT_ONCE, ""),
        }
    }

    fn main_quest(&mut self) {
        for step in 0..self.shape.main_steps {
            let name = format!("Main{}x{step}", self.region);
            let mut waits = self.waits(self.main.as_slice(), "");
            if self.region + step == 0 {
                let choice = "1. Serve the guild\n    [Set]: guild = true\n2. Serve the crown\n    [Set]: crown = true\n\n[JumpTo]: did\n";
                self.deed(&name, &waits, "", choice, "");
            } else if step == 1 && self.is_late() && self.shape.fault == Some(Fault::KeyGivenAway) {
                self.chest("Vault", "seal");
                self.deed(&name, &waits, "seal", "[JumpTo]: did\n", "");
                let waits = self.waits(self.quest_ends.last().map_or(&[], std::slice::from_ref), "");
                self.deed(
                    "Collector",
                    &waits,
                    "seal and crown",
                    "1. [Hand it over](#did)\n2. Keep it\n",
                    "[Take]: seal\n",
                );
            } else {
                if step > 0 && self.dice.chance(20) {
                    let ways = ["a", "b"].map(|way| format!("{name}{way}"));
                    ways.iter().for_each(|way| self.step(way, &waits, true));
                    let joint = self.dice.pick(&[" and ", " and ", " or "]);
                    waits = self.waits(&ways, joint);
                }
                self.step(&name, &waits, true);
            }
            self.main = Some(name);
        }
    }

    fn side_quest(&mut self, number: usize) {
        let name = format!("Quest{}x{number}", self.region);
        // The first of a region is open to everyone, so that the hero's ending and the faults can count on it.
        let sequel = (number > 0 && !self.quest_ends.is_empty() && self.dice.chance(25))
            .then(|| self.dice.pick(&self.quest_ends));
        let side = if number > 0 && self.dice.chance(12) { self.dice.pick(&["guild", "crown"]) } else { "" };
        self.deed(&name, &self.waits(sequel.as_slice(), ""), side, "1. [I will help](#did)\n2. Some other time\n", "");
        let mut last = name.clone();
        for step in 0..self.dice.between(1, if self.shape.quests > 2 { 6 } else { 2 }) {
            let next = format!("{name}x{step}");
            self.step(&next, &self.waits(&[last], ""), false);
            last = next;
        }
        let mut reward = format!("[Set]: renown += 1\n{}", if self.has_gold() { "[Give]: gold 40\n" } else { "" });
        if number == 0 && self.region.is_multiple_of(3) {
            self.heroic_deeds += 1;
            reward += &format!("[Set]: feat {} = true\n", self.heroic_deeds);
        }
        let end = format!("{name} end");
        self.deed(&end, &self.waits(&[last], ""), "", "[JumpTo]: did\n", &reward);
        self.quest_ends.extend((side.is_empty() && sequel.is_none()).then_some(end));
    }

    fn region(&mut self, region: usize) -> String {
        self.region = region;
        if self.chapter_of(region) == self.flags.len() {
            self.flags.push(Vec::new());
            (self.main, self.quest_ends) = (None, Vec::new());
        }
        for scene in 1..self.shape.scenes {
            let [near, far] = [self.dice.below(scene), scene].map(|scene| format!("r{region}s{scene}"));
            if self.shape.doors {
                let door =
                    |(from, to)| format!("# {from} to {to}\n- scene: {from}\n- trigger: touch\n\n[Scene]: {to}\n\n");
                self.bodies.extend([(&near, &far), (&far, &near)].map(door));
            } else {
                _ = write!(self.paths, "(\"{near}\", \"{far}\"), ");
            }
        }
        (0..self.shape.quests).for_each(|quest| self.side_quest(quest));
        self.main_quest();
        for chest in 0..self.shape.chests {
            let gold = format!("gold {}", 10 * self.dice.between(1, 12));
            let contents = if self.has_gold() && self.dice.chance(70) { &gold } else { "herb" };
            self.chest(&format!("Chest{region}x{chest}"), contents);
        }
        for villager in 0..self.shape.villagers {
            let name = format!("Villager{region}x{villager}");
            let news = self
                .dice
                .chance(50)
                .then(|| format!("\n## news\n{}\n{}", self.waits(self.main.as_slice(), ""), self.talk(&name)));
            let script = format!("## idle\n{}{}", self.talk(&name), news.unwrap_or_default());
            self.body(&name, &script);
        }
        if self.has_gold() {
            self.body(&format!("Shop{region}"), "| Shop | Price |\n| - | - |\n| potion | - |\n| herb | 30 |\n");
        }
        if self.shape.economy == Economy::Farm && self.main_quest_starts_here() {
            self.body(&format!("Slime{region}"), "[Battle]: slime\n- win\n    [Give]: gold 7\n");
        }
        if self.is_late() && self.shape.fault == Some(Fault::RareLoop) {
            let waits = self.waits(self.quest_ends.last().map_or(&[], std::slice::from_ref), "");
            let script = format!(
                "## cries\n- trigger: auto\n{waits}\n- if `crown and renown > {region}`\n    Hear ye!\n- else\n    [Remove]\n"
            );
            self.body("Herald", &script);
        }
        if region + 1 < self.shape.regions {
            self.way_on()
        } else {
            self.throne()
        }
        self.dice.shuffle(&mut self.bodies);
        std::mem::take(&mut self.bodies).concat()
    }

    fn main_quest_starts_here(&self) -> bool {
        self.region == 0 || self.chapter_of(self.region) != self.chapter_of(self.region - 1)
    }

    /// The gate to the next region, with its toll and its way back.
    fn way_on(&mut self) {
        let (region, next) = (self.region, self.region + 1);
        if self.has_gold() && self.is_late() {
            let is_fault = self.shape.fault == Some(Fault::OverspentToll);
            let purse = if self.shape.economy == Economy::Farm { 125 * self.shape.regions } else { 40 };
            let work =
                if self.shape.economy == Economy::Bounded && !is_fault { "3. [Work it off](#did)\n" } else { "" };
            let choice = format!(
                "1. Pay\n    - `gold >= {purse}`\n    [Take]: gold {purse}\n    [JumpTo]: did\n2. Not now\n{work}"
            );
            self.deed("Tollkeeper", &self.waits(self.main.as_slice(), ""), "", &choice, "");
            self.main = Some("Tollkeeper".into());
        }
        let is_one_way = self.is_late() && self.shape.fault == Some(Fault::LeftBehind);
        if is_one_way {
            self.chest("Vault", "seal");
        }
        let (waits, landing) =
            (self.waits(self.main.as_slice(), ""), format!("r{next}s{}", self.dice.below(self.shape.scenes)));
        let gate = |effect: &str| {
            format!("## shut\n- trigger: touch\n\nThe way is barred.\n\n## open\n- trigger: touch\n{waits}\n{effect}\n")
        };
        let back = self.scene();
        if self.chapter_of(next) != self.chapter_of(region) {
            self.body(&format!("Gate{region}"), &gate(&format!("[Chapter]: act {}", self.chapter_of(next))));
        } else if self.shape.relocking && !is_one_way {
            let (flag, chapter) = (format!("gate{region} open"), self.chapter_of(region));
            self.body(&format!("Lever{region}"), &gate(&format!("[Set]: {flag} = not {flag}")));
            _ = write!(self.gates, "Gate(from: \"{back}\", to: \"{landing}\", needs: \"{flag}\"), ");
            self.bodies.push(format!("# Latch{region}\n- scene: {landing}\n\n[Set]: {flag} = not {flag}\n\n"));
            self.flags[chapter].push(flag);
        } else {
            self.body(&format!("Gate{region}"), &gate(&format!("[Scene]: {landing}")));
            self.bodies.extend(
                (!is_one_way)
                    .then(|| format!("# Return{region}\n- scene: {landing}\n- trigger: touch\n\n[Scene]: {back}\n\n")),
            );
        }
    }

    fn throne(&mut self) {
        let feats: String = (1..=self.heroic_deeds).map(|feat| format!("feat {feat} and ")).collect();
        let union = if self.shape.fault == Some(Fault::ImpossibleEnding) {
            "- else if `guild and crown`\n    [Ending]: union\n"
        } else {
            ""
        };
        let needs =
            if self.shape.fault == Some(Fault::LeftBehind) { "- needs: seal\n- otherwise: not yet\n" } else { "" };
        let refusal = if needs.is_empty() { "" } else { "\n### not yet\nNot without the seal.\n" };
        let (waits, fame) =
            (self.waits(self.main.as_slice(), ""), (self.shape.regions * self.shape.quests * 3 / 10).max(1));
        let script = format!(
            "## last\n{waits}{needs}\n[Battle]: usurper\n- if `{feats}guild`\n    [Ending]: hero\n- else if `renown >= {fame}`\n    [Ending]: famous\n\
             {union}- else if `guild`\n    [Ending]: guild\n- else\n    [Ending]: crown\n{refusal}"
        );
        self.body("Throne", &script);
    }

    fn manifest(&self) -> String {
        let flags = |names: &[String]| names.iter().map(|flag| format!("{flag:?}: Flag(), ")).collect::<String>();
        let scenes = |chapter| {
            let regions = (0..self.shape.regions).filter(|&region| self.chapter_of(region) == chapter);
            regions
                .flat_map(|region| (0..self.shape.scenes).map(move |scene| format!("r{region}s{scene}")))
                .collect::<Vec<_>>()
        };
        let chapter = |(index, own): (usize, &Vec<String>)| {
            format!("Chapter(name: \"act {index}\", scenes: {:?}, variables: {{{}}}),\n", scenes(index), flags(own))
        };
        let (map, mut variables) = match self.shape.chapter_length {
            None => (format!("scenes: {:?}", scenes(0)), flags(&self.flags[0])),
            Some(_) => (
                format!("chapters: [{}]", self.flags.iter().enumerate().map(chapter).collect::<String>()),
                String::new(),
            ),
        };
        variables += &flags(&(1..=self.heroic_deeds).map(|feat| format!("feat {feat}")).collect::<Vec<_>>());
        let has_seal = matches!(self.shape.fault, Some(Fault::KeyGivenAway | Fault::LeftBehind));
        let keys = self.keys.iter().map(String::as_str).chain(has_seal.then_some("seal"));
        let items: String = keys
            .map(|key| format!("{key:?}: Item(max: 1), "))
            .chain(self.has_gold().then(|| "\"potion\": Item(price: 20), ".into()))
            .collect();
        let union = if self.shape.fault == Some(Fault::ImpossibleEnding) { ", \"union\"" } else { "" };
        format!(
            "World(\n{map},\npaths: [{}],\ngates: [{}],\n\
             variables: {{\"guild\": Flag(), \"crown\": Flag(), \"renown\": Int(min: 0, max: 9999), {variables}}},\n\
             items: {{\"herb\": Item(), {items}}},\nendings: [\"hero\", \"famous\", \"guild\", \"crown\"{union}],\nrules: [Never(\"guild and crown\")],\n)\n",
            self.paths, self.gates
        )
    }
}
