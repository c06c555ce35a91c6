//! Writes the manifest of an imported world.

use std::{collections::BTreeSet, fmt::Write};

use storyproof_project::{Need, Project};

use crate::{
    names::{COMMON_EVENTS, Names, TROOPS, Value},
    world::troop_pages,
};

pub fn actor(names: &Names, id: u32) -> String {
    names.actors.get(&id).cloned().unwrap_or_else(|| format!("unlisted actor {id}'"))
}

pub fn manifest(project: &Project, names: &Names, used: &BTreeSet<Value>) -> String {
    let mut text = format!("World(\n    title: {:?},\n", project.system.game_title);
    let mut section = |name: &str, [open, close]: [char; 2], rows: Vec<String>| {
        if !rows.is_empty() {
            _ = writeln!(text, "    {name}: {open}\n        {},\n    {close},", rows.join(",\n        "));
        }
    };
    let (list, table) = (['[', ']'], ['{', '}']);
    let mut maps: Vec<_> = names.maps.iter().collect();
    maps.sort_by_key(|(id, _)| **id != project.system.start_map_id);
    section("scenes", list, maps.iter().map(|(_, name)| format!("\"{name}\"")).collect());
    section("maps", table, names.maps.iter().map(|(id, name)| format!("\"{name}\": {id}")).collect());

    let (mut variables, mut items) = (vec!["\"gold\": Int(max: 99999999)".to_owned()], Vec::new());
    for &value in used {
        let name = names.value(value);
        match value {
            Value::Switch(id) => variables.push(format!("\"{name}\": Flag(id: {id})")),
            Value::Variable(id) => variables.push(format!("\"{name}\": Int(id: {id})")),
            Value::Good(kind, id) => {
                let price = project.goods[kind]
                    .get(id)
                    .filter(|good| good.price > 0)
                    .map(|good| format!(", price: {}", good.price));
                items.push(format!(
                    "\"{name}\": Item(id: {id}{}{})",
                    ["", ", kind: Weapon", ", kind: Armor"][kind],
                    price.unwrap_or_default()
                ));
            }
        }
    }
    section("variables", table, variables);
    section("items", table, items);

    let pages = project.maps.values().flat_map(|map| &map.events).flat_map(|event| &event.pages);
    let awaited = pages
        .flat_map(|page| page.conditions.needs())
        .filter_map(|need| if let Need::Actor(id) = need { Some(id) } else { None });
    let row = |id: u32| {
        let joined = if project.system.party_members.contains(&id) { ", joined: true" } else { "" };
        let level = project.actors.get(id).map_or(1, |actor| actor.initial_level.max(1));
        format!("\"{}\": Actor(id: {id}{joined}, level: {level})", actor(names, id))
    };
    section(
        "actors",
        table,
        names.actors.keys().copied().chain(awaited).collect::<BTreeSet<_>>().into_iter().map(row).collect(),
    );

    let used_by_the_player: BTreeSet<_> =
        project.goods[0].iter().chain(project.skills.iter()).flat_map(|(_, row)| row.common_events()).collect();
    let is_entry = |id: u32| {
        used_by_the_player.contains(&id) || project.common_events.get(id).is_some_and(|event| event.trigger > 0)
    };
    let common = names
        .common_events
        .iter()
        .filter(|(id, _)| is_entry(**id))
        .map(|(_, name)| format!("\"{COMMON_EVENTS}.{name}\""));
    let troops = troop_pages(project, names).into_iter().map(|(.., heading)| format!("\"{TROOPS}.{heading}\""));
    section("entries", list, common.chain(troops).collect());
    text + ")\n"
}
