//! New rows, as the editor makes them.

use serde_json::{Value, json};
use storyproof_event::{Command, Engine};

use crate::document::{Document, with_class};

fn with_list(engine: Engine, class: &str, value: Value) -> Value {
    let mut value = with_class(engine, class, value);
    Document::set_list(engine, &mut value, &[Command::default()]);
    value
}

/// A page with no conditions, picture or commands, below the characters.
pub fn page(engine: Engine) -> Value {
    let conditions = json!({
        "actorId": 1, "actorValid": false, "itemId": 1, "itemValid": false, "selfSwitchCh": "A",
        "selfSwitchValid": false, "switch1Id": 1, "switch1Valid": false, "switch2Id": 1, "switch2Valid": false,
        "variableId": 1, "variableValid": false, "variableValue": 0,
    });
    let image = json!({"characterIndex": 0, "characterName": "", "direction": 2, "pattern": 0, "tileId": 0});
    let end = with_class(engine, "RPG::MoveCommand", json!({"code": 0, "parameters": []}));
    let route = json!({"list": [end], "repeat": true, "skippable": false, "wait": false});
    let page = json!({
        "conditions": with_class(engine, "RPG::Event::Page::Condition", conditions),
        "directionFix": false, "image": with_class(engine, "RPG::Event::Page::Graphic", image), "list": [],
        "moveFrequency": 3, "moveRoute": with_class(engine, "RPG::MoveRoute", route), "moveSpeed": 3, "moveType": 0,
        "priorityType": 0, "stepAnime": false, "through": false, "trigger": 0, "walkAnime": true,
    });
    with_list(engine, "RPG::Event::Page", page)
}

/// An event with no pages.
pub fn event(engine: Engine, id: u32, name: &str, (x, y): (i32, i32)) -> Value {
    let mut event = json!({"id": id, "name": name, "note": "", "pages": [], "x": x, "y": y});
    if let (Engine::Ace, Some(members)) = (engine, event.as_object_mut()) {
        members.shift_remove("note");
    }
    with_class(engine, "RPG::Event", event)
}

/// A common event that runs only when it is called.
pub fn common_event(engine: Engine, id: u32, name: &str) -> Value {
    with_list(engine, "RPG::CommonEvent", json!({"id": id, "list": [], "name": name, "switchId": 1, "trigger": 0}))
}

/// A key item that cannot be used.
pub fn item(engine: Engine, id: u32, name: &str) -> Value {
    let damage = json!({"critical": false, "elementId": 0, "formula": "0", "type": 0, "variance": 20});
    let mut item = json!({
        "id": id, "animationId": 0, "consumable": false,
        "damage": with_class(engine, "RPG::UsableItem::Damage", damage), "description": "", "effects": [],
        "hitType": 0, "iconIndex": 0, "itypeId": 2, "name": name, "note": "", "occasion": 3, "price": 0,
        "repeats": 1, "scope": 0, "speed": 0, "successRate": 100, "tpGain": 0,
    });
    if engine == Engine::Ace {
        item["features"] = json!([]);
    }
    with_class(engine, "RPG::Item", item)
}
