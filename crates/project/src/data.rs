//! The rows of a project's files, under MV's names. What has no bearing on a story is left out.
#![allow(missing_docs, reason = "named as RPG Maker names them")]

use serde::{Deserialize, de::IgnoredAny};
use storyproof_event::{Command, Value};

use crate::lenient::{self, Rows};

/// The widest and tallest map that is read. The editors allow 256 and 500.
const LARGEST_MAP: u32 = 2000;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct System {
    #[serde(default, deserialize_with = "lenient::text")]
    pub game_title: String,
    #[serde(deserialize_with = "lenient::texts")]
    pub switches: Vec<String>,
    #[serde(deserialize_with = "lenient::texts")]
    pub variables: Vec<String>,
    pub start_map_id: u32,
    pub start_x: i32,
    pub start_y: i32,
    #[serde(default)]
    pub party_members: Vec<u32>,
    #[serde(default)]
    pub boat: Vehicle,
    #[serde(default)]
    pub ship: Vehicle,
    #[serde(default)]
    pub airship: Vehicle,
    /// Only MZ has it.
    pub(crate) advanced: Option<IgnoredAny>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Vehicle {
    pub start_map_id: u32,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct MapInfo {
    #[serde(default, deserialize_with = "lenient::text")]
    pub name: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Map {
    #[serde(skip)]
    pub id: u32,
    /// As the editor's list has it.
    #[serde(skip)]
    pub name: String,
    pub width: u32,
    pub height: u32,
    #[serde(default)]
    pub tileset_id: u32,
    /// 1 wraps vertically, 2 horizontally and 3 both ways.
    #[serde(default)]
    pub scroll_type: u8,
    #[serde(default, deserialize_with = "lenient::table")]
    pub data: Vec<u16>,
    #[serde(default)]
    pub encounter_list: Vec<Encounter>,
    /// In the order in which the engine walks them.
    #[serde(deserialize_with = "lenient::in_stored_order")]
    pub events: Vec<Event>,
}

impl Map {
    pub(crate) fn check(&self) -> Result<(), String> {
        match [self.width, self.height].iter().all(|side| (1..=LARGEST_MAP).contains(side)) {
            true => Ok(()),
            false => {
                Err(format!("it is {} by {} tiles, and a side may be 1 to {LARGEST_MAP}", self.width, self.height))
            }
        }
    }

    pub fn event(&self, id: u32) -> Option<&Event> {
        self.events.iter().find(|event| event.id == id)
    }

    /// The number in one plane of a cell, counted row by row.
    pub fn plane(&self, plane: usize, cell: usize) -> u16 {
        self.data.get(plane * (self.width * self.height) as usize + cell).copied().unwrap_or(0)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Encounter {
    pub troop_id: u32,
    pub region_set: Vec<u16>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Event {
    pub id: u32,
    #[serde(default, deserialize_with = "lenient::text")]
    pub name: String,
    pub x: i32,
    pub y: i32,
    pub pages: Vec<Page>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Page {
    pub conditions: Conditions,
    pub image: Image,
    pub trigger: u8,
    /// 0 is below the characters, 1 level with them and 2 above.
    pub priority_type: u8,
    pub through: bool,
    /// 0 stands still, 1 wanders, 2 approaches and 3 follows `move_route`.
    pub move_type: u8,
    pub move_route: Value,
    pub list: Vec<Command>,
}

impl Page {
    pub const ACTION: u8 = 0;
    pub const PLAYER_TOUCH: u8 = 1;
    pub const EVENT_TOUCH: u8 = 2;
    pub const AUTORUN: u8 = 3;
    pub const PARALLEL: u8 = 4;

    pub fn is_touched(&self) -> bool {
        matches!(self.trigger, Self::PLAYER_TOUCH | Self::EVENT_TOUCH)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Image {
    pub tile_id: u16,
    #[serde(deserialize_with = "lenient::text")]
    pub character_name: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Conditions {
    switch1_valid: bool,
    switch1_id: u32,
    switch2_valid: bool,
    switch2_id: u32,
    variable_valid: bool,
    variable_id: u32,
    variable_value: i64,
    self_switch_valid: bool,
    #[serde(deserialize_with = "lenient::text")]
    self_switch_ch: String,
    item_valid: bool,
    item_id: u32,
    actor_valid: bool,
    actor_id: u32,
}

/// One of a page's conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Need {
    Switch(u32),
    /// The variable is at least this.
    Variable(u32, i64),
    /// A is 0.
    SelfSwitch(u8),
    Item(u32),
    Actor(u32),
}

impl Conditions {
    /// Those that are ticked.
    pub fn needs(&self) -> Vec<Need> {
        let letter = self.self_switch_ch.bytes().next().map_or(0, |letter| letter.wrapping_sub(b'A') % 4);
        let all = [
            (self.switch1_valid, Need::Switch(self.switch1_id)),
            (self.switch2_valid, Need::Switch(self.switch2_id)),
            (self.variable_valid, Need::Variable(self.variable_id, self.variable_value)),
            (self.self_switch_valid, Need::SelfSwitch(letter)),
            (self.item_valid, Need::Item(self.item_id)),
            (self.actor_valid, Need::Actor(self.actor_id)),
        ];
        all.into_iter().filter(|(is_ticked, _)| *is_ticked).map(|(_, need)| need).collect()
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CommonEvent {
    #[serde(deserialize_with = "lenient::text")]
    pub name: String,
    pub trigger: u8,
    pub switch_id: u32,
    pub list: Vec<Command>,
}

impl CommonEvent {
    pub const AUTORUN: u8 = 1;
    pub const PARALLEL: u8 = 2;
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Troop {
    #[serde(deserialize_with = "lenient::text")]
    pub name: String,
    pub members: Vec<Member>,
    pub pages: Vec<TroopPage>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Member {
    pub enemy_id: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct TroopPage {
    pub conditions: TroopConditions,
    /// 0 runs once a battle.
    pub span: u8,
    pub list: Vec<Command>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TroopConditions {
    pub turn_ending: bool,
    pub turn_valid: bool,
    pub turn_a: u32,
    pub turn_b: u32,
    pub enemy_valid: bool,
    pub actor_valid: bool,
    pub switch_valid: bool,
    pub switch_id: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Enemy {
    pub gold: i64,
    pub drop_items: Vec<Drop>,
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Drop {
    /// 0 is nothing; then an item, a weapon, an armor.
    pub kind: usize,
    pub data_id: u32,
    pub denominator: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Action {
    pub skill_id: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Actor {
    #[serde(deserialize_with = "lenient::text")]
    pub name: String,
    pub initial_level: i32,
    /// A weapon, and then armors.
    pub equips: Vec<u32>,
}

/// An item, a weapon, an armor or a skill.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Usable {
    #[serde(deserialize_with = "lenient::text")]
    pub name: String,
    pub price: u32,
    /// 1 is a regular item and 2 a key item.
    pub itype_id: u8,
    pub consumable: bool,
    /// 0 always, 1 in battle, 2 from the menu, 3 never.
    pub occasion: u8,
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Effect {
    pub code: u32,
    pub data_id: u32,
}

impl Usable {
    /// The common events that using it calls.
    pub fn common_events(&self) -> impl Iterator<Item = u32> {
        const CALLS: u32 = 44;
        self.effects.iter().filter(|effect| effect.code == CALLS).map(|effect| effect.data_id)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Tileset {
    #[serde(deserialize_with = "lenient::table")]
    pub flags: Vec<u16>,
}

impl<T> Rows<T> {
    /// The row with this id.
    pub fn get(&self, id: u32) -> Option<&T> {
        self.0.binary_search_by_key(&id, |row| row.0).ok().map(|position| &self.0[position].1)
    }

    /// Each row with its id, in order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        self.0.iter().map(|(id, row)| (*id, row))
    }
}
