//! RPG Maker projects of any size: a tree of maps, each with a quest that moves the guard from the way on.

use std::{fs, io, path::Path};

use storyproof_event::{Engine, Value, code, json};
use storyproof_project::{Need, Page, sample::Sample};

use crate::Dice;

const WIDTH: i32 = 31;

/// How large a project is. Most events have two pages.
#[derive(Clone, Copy, Debug)]
pub struct Adventure {
    /// At least two. The last is the ending.
    pub maps: u32,
    /// Chests, gossips and monsters on each map, beside those of its quest.
    pub events: i32,
}

fn says(words: &str, then: Value) -> Value {
    let text = [json!([code::TEXT, ["", 0, 0, 2]]), json!([code::TEXT_LINE, [words]])];
    text.into_iter().chain(then.as_array().into_iter().flatten().cloned()).collect()
}

impl Adventure {
    /// Writes the project for a seed into `folder`, with a manifest that declares its ending.
    pub fn write(self, engine: Engine, seed: u64, folder: &Path) -> io::Result<()> {
        let (mut sample, mut dice) = (Sample::new(engine), Dice::new(seed));
        sample.files.entry("System".into()).or_default()["switches"] = vec![""; 2 * self.maps as usize + 2].into();
        // The door on is at the end of a passage in the last row.
        let (floor, passage) = (".".repeat(WIDTH as usize), format!(".{}", "#".repeat(WIDTH as usize - 1)));
        let height = 2 * (self.events / (WIDTH / 2)) + 5;
        let rows = [vec![floor.as_str(); height as usize], vec![passage.as_str(); 2]].concat();
        let transfer = |map: u32| json!([0, map, 0, 0, 0, 0]);
        for map in 1..=self.maps {
            sample.map(&format!("Area {map}"), &rows);
            sample.item(&format!("Token {map}"))["consumable"] = false.into();
            if map == self.maps {
                break;
            }
            let (asked, done, hiding_place) = (2 * map - 1, 2 * map, map - dice.below(map.min(4) as usize) as u32);
            let mut intro = sample.event(map, "Intro", (2, 0));
            intro
                .page()
                .with("trigger", Page::AUTORUN)
                .runs(says("A new place.", json!([[code::SELF_SWITCH, ["A", 0]]])));
            intro.page().needs(&[Need::SelfSwitch(0)]);
            let mut guard = sample.event(map, "Guard", (0, height));
            guard.page().runs(says("Bring me the token.", json!([[code::SWITCHES, [asked, asked, 0]]])));
            guard
                .page()
                .needs(&[Need::Item(map)])
                .runs(says("Pass.", json!([[code::ITEMS, [map, 1, 0, 1]], [code::SWITCHES, [done, done, 0]]])));
            guard.page().needs(&[Need::Switch(done)]).with("priorityType", 0);
            let mut keeper = sample.event(hiding_place, "Keeper", (6 + 2 * (map - hiding_place) as i32, 0));
            keeper
                .page()
                .needs(&[Need::Switch(asked)])
                .runs(says("Take this.", json!([[code::ITEMS, [map, 0, 0, 1]], [code::SELF_SWITCH, ["A", 0]]])));
            keeper.page().needs(&[Need::SelfSwitch(0)]).runs(says("Use it well.", json!([])));
            sample
                .event(map, "On", (0, height + 1))
                .page()
                .with("trigger", Page::PLAYER_TOUCH)
                .does(code::TRANSFER, transfer(map + 1));
            sample.event(map, "Back", (4, 0)).page().does(code::TRANSFER, transfer((map - 1).max(1)));
            for index in 0..self.events {
                let mut event =
                    sample.event(map, "Extra", (1 + 2 * (index % (WIDTH / 2)), 2 + 2 * (index / (WIDTH / 2))));
                let (first, after) = match dice.below(3) {
                    0 => (json!([[code::GOLD, [0, 0, 10]], [code::SELF_SWITCH, ["A", 0]]]), Need::SelfSwitch(0)),
                    1 => (
                        json!([
                            [code::BATTLE, [0, 1, true, false]],
                            [code::IF_WIN, []],
                            [code::SELF_SWITCH, ["A", 0]],
                            [code::END, []],
                            [code::IF_ESCAPE, []],
                            [code::END, []],
                            [code::BATTLE_END, []],
                        ]),
                        Need::SelfSwitch(0),
                    ),
                    _ => (json!([]), Need::Switch(asked)),
                };
                event.page().runs(says("Before.", first));
                event.page().needs(&[after]).runs(says("After.", json!([])));
            }
        }
        sample.write(folder)?;
        fs::write(folder.join("storyproof.ron"), format!("Project(endings: {{\"the end\": Map({})}})\n", self.maps))
    }
}
