//! Builds small projects, for tests and benchmarks. They have the data that a story needs, and no more.

use std::{collections::BTreeMap, io, path::Path};

use serde_json::{Value, json};
use storyproof_event::{Command, Engine, code, form};

use crate::{Document, Folder, Need, blank, document::with_class, map_file, ruby::BYTES};

/// A project being put together. The player starts at the top left of map 1.
pub struct Sample {
    engine: Engine,
    /// Each data file by its name, to change at will.
    pub files: BTreeMap<String, Value>,
}

/// An event being put together.
pub struct SampleEvent<'s>(Engine, &'s mut Value);

/// A page, a common event or a troop's page being put together.
pub struct SampleList<'s>(Engine, pub &'s mut Value);

const TILES: &str = ".#=";

impl Sample {
    /// A project with two actors, a slime to fight and room for 20 switches and variables.
    pub fn new(engine: Engine) -> Self {
        let row = |class: &str, value| with_class(engine, &format!("RPG::{class}"), value);
        let mut system = json!({
            "gameTitle": "Sample", "switches": vec![""; 21], "variables": vec![""; 21], "partyMembers": [1],
            "startMapId": 1, "startX": 0, "startY": 0,
        });
        if engine == Engine::Mz {
            system["advanced"] = json!({});
        }
        let actor =
            |id: u32, name: &str| row("Actor", json!({"id": id, "name": name, "initialLevel": 1, "equips": []}));
        let members = [row("Troop::Member", json!({"enemyId": 1}))];
        // A floor, a wall and a counter; tile 0 is the empty one, which has no say.
        let flags = table(engine, [4, 1, 1], &[0x10, 0, 0x0F, 0x8F]);
        let files = [
            ("System", row("System", system)),
            ("MapInfos", if engine == Engine::Ace { json!({}) } else { json!([null]) }),
            ("Actors", json!([null, actor(1, "Wen"), actor(2, "Mara")])),
            ("Enemies", json!([null, row("Enemy", json!({"id": 1, "name": "Slime", "gold": 0, "dropItems": []}))])),
            ("Troops", json!([null, row("Troop", json!({"id": 1, "name": "Slime", "members": members, "pages": []}))])),
            ("Tilesets", json!([null, row("Tileset", json!({"id": 1, "flags": flags}))])),
        ];
        let empty = ["CommonEvents", "Items", "Weapons", "Armors", "Skills"].map(|name| (name, json!([null])));
        Self { engine, files: files.into_iter().chain(empty).map(|(name, value)| (name.into(), value)).collect() }
    }

    fn file(&mut self, name: &str) -> &mut Value {
        self.files.entry(name.into()).or_default()
    }

    fn next_id(rows: &Value) -> u32 {
        rows.as_array().map_or_else(|| rows.as_object().map_or(0, |rows| rows.len()) + 1, Vec::len) as u32
    }

    /// Adds a map from its rows, where `.` is floor, `#` a wall and `=` a counter, and gives its id.
    pub fn map(&mut self, name: &str, rows: &[&str]) -> u32 {
        let (engine, id) = (self.engine, Self::next_id(self.file("MapInfos")));
        *Document::row(self.file("MapInfos"), id) = with_class(engine, "RPG::MapInfo", json!({"id": id, "name": name}));
        let (width, height, planes) = (rows[0].len(), rows.len(), if engine == Engine::Ace { 4 } else { 6 });
        let mut cells: Vec<_> =
            rows.concat().chars().map(|tile| TILES.find(tile).map_or(1, |tile| tile as u16 + 1)).collect();
        cells.resize(width * height * planes, 0);
        let map = json!({
            "encounterList": [], "height": height, "scrollType": 0, "tilesetId": 1, "width": width,
            "data": table(engine, [width, height, planes], &cells),
            "events": if engine == Engine::Ace { json!({}) } else { json!([null]) },
        });
        *self.file(&map_file(id)) = with_class(engine, "RPG::Map", map);
        id
    }

    /// Adds an event to a map.
    pub fn event(&mut self, map: u32, name: &str, at: (i32, i32)) -> SampleEvent<'_> {
        let (engine, events) = (self.engine, &mut self.file(&map_file(map))["events"]);
        let id = Self::next_id(events);
        let event = Document::row(events, id);
        *event = blank::event(engine, id, name, at);
        SampleEvent(engine, event)
    }

    fn add(&mut self, file: &str, make: fn(Engine, u32, &str) -> Value, name: &str) -> &mut Value {
        let (engine, rows) = (self.engine, self.file(file));
        let id = Self::next_id(rows);
        let row = Document::row(rows, id);
        *row = make(engine, id, name);
        row
    }

    /// Adds a common event.
    pub fn common_event(&mut self, name: &str) -> SampleList<'_> {
        SampleList(self.engine, self.add("CommonEvents", blank::common_event, name))
    }

    /// Adds an item.
    pub fn item(&mut self, name: &str) -> &mut Value {
        self.add("Items", blank::item, name)
    }

    /// Adds a page to the slime's troop, which runs as the battle starts.
    pub fn troop_page(&mut self) -> SampleList<'_> {
        let conditions = with_class(self.engine, "RPG::Troop::Page::Condition", json!({"turnValid": true}));
        let page =
            with_class(self.engine, "RPG::Troop::Page", json!({"conditions": conditions, "span": 0, "list": []}));
        SampleList(self.engine, push(&mut self.file("Troops")[1]["pages"], page))
    }

    /// Writes the data folder below `root`.
    pub fn write(&self, root: &Path) -> io::Result<()> {
        let is_ace = self.engine == Engine::Ace;
        let folder = Folder { root: root.into(), data: if is_ace { "Data" } else { "data" }.into(), is_ace };
        std::fs::create_dir_all(root.join(&folder.data))?;
        self.files.iter().try_for_each(|(name, value)| {
            std::fs::write(
                folder.path(name),
                Document::new(self.engine, value.clone()).changed_bytes().unwrap_or_default(),
            )
        })
    }
}

fn push(list: &mut Value, value: Value) -> &mut Value {
    let row = Document::row(list, list.as_array().map_or(0, Vec::len) as u32);
    *row = value;
    row
}

fn table(engine: Engine, [x, y, z]: [usize; 3], cells: &[u16]) -> Value {
    let header = [if y * z == 1 { 1 } else { 3 }, x, y, z, cells.len()].map(|number| (number as u32).to_le_bytes());
    let bytes = header.into_iter().flatten().chain(cells.iter().flat_map(|cell| cell.to_le_bytes()));
    match engine {
        Engine::Ace => with_class(engine, "Table", json!({BYTES: bytes.map(char::from).collect::<String>()})),
        _ => cells.into(),
    }
}

impl SampleEvent<'_> {
    /// Adds a page that blocks the way and answers the action button.
    pub fn page(&mut self) -> SampleList<'_> {
        SampleList(self.0, push(&mut self.1["pages"], blank::page(self.0))).with("priorityType", 1)
    }
}

impl SampleList<'_> {
    /// Sets a member, such as `trigger`.
    pub fn with(self, member: &str, value: impl Into<Value>) -> Self {
        self.1[member] = value.into();
        self
    }

    /// Sets a page's conditions.
    pub fn needs(self, needs: &[Need]) -> Self {
        Document::set_needs(self.1, needs);
        self
    }

    /// Sets the list to one command.
    pub fn does(self, code: u32, parameters: Value) -> Self {
        self.runs(json!([[code, parameters]]))
    }

    /// Sets the list from pairs of a code and its parameters. Indents and the last row are added.
    pub fn runs(self, rows: Value) -> Self {
        let rows = rows.as_array().into_iter().flatten();
        let commands = rows.map(|row| Command::new(storyproof_event::int(&row[0]) as u32, row[1].clone()));
        let mut list: Vec<_> = commands.chain([Command::new(code::END, json!([]))]).collect();
        form::indent(&mut list);
        let list: Vec<_> = list.into_iter().flat_map(|command| form::dress(self.0, command, &[])).collect();
        Document::set_list(self.0, self.1, &list);
        self
    }
}
