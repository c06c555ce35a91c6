//! Finds the map for each scene, the event for each body, and the heading for each `AUTO:` page.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use storyproof_compile::World;
use storyproof_diagnostic::{Code, Diagnostic, Sources, closest, listed};
use storyproof_event::{Command, code, form};
use storyproof_name::key;
use storyproof_project::{Map, Place, Project, Way};
use storyproof_story::*;

/// The event that stands for a body in one scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Home {
    pub scene: SceneId,
    pub map: u32,
    pub event: u32,
}

pub struct Targets {
    /// For each scene.
    pub maps: Vec<Option<u32>>,
    /// For each body; none if only `AUTO:` pages use it.
    pub homes: Vec<Vec<Home>>,
    /// Each `AUTO:` page, with its line and the heading that it names.
    pub marked: Vec<(Place, String, MarkId)>,
}

/// The first line of a page, if it names a heading. Export turns the script into a comment, which no engine runs.
pub fn marker(list: &[Command]) -> Option<(String, bool)> {
    let first = list.first().filter(|first| matches!(first.code, code::SCRIPT | code::COMMENT)).map(form::plain)?;
    let line = first.text(0).trim();
    heading_in(line).map(|_| (line.into(), first.code == code::SCRIPT))
}

fn heading_in(line: &str) -> Option<&str> {
    line.strip_prefix("AUTO")?.trim_start().strip_prefix([':', '：']).map(str::trim)
}

impl Targets {
    pub fn find(world: &World, sources: &Sources, project: &Project, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let story = &world.story;
        let is_everywhere = story.scenes.len() == 1 && !world.bindings.maps.contains_key(&SceneId(0));
        let map = |(id, scene): (SceneId, &Scene)| {
            let bound = world.bindings.maps.get(&id);
            let is_it = |map: &&Map| bound.map_or_else(|| key(&map.name) == key(&scene.name), |bound| *bound == map.id);
            let found: Vec<_> = project.maps.values().filter(is_it).map(|map| map.id).collect();
            let problem = match (&found[..], bound) {
                ([only], _) => return Some(*only),
                _ if is_everywhere => return None,
                ([], Some(bound)) => format!("the project has no map {bound}, which is the scene `{}`", scene.name),
                ([], None) => format!("the project has no map called `{}`", scene.name),
                _ => format!("the project has {} maps called `{}`", found.len(), scene.name),
            };
            let help =
                format!("name a map like the scene, or give its number in world.ron: `maps: {{{:?}: 3}}`", scene.name);
            diagnostics.push(Diagnostic::new(Code::CannotExport, scene.span, problem).about(&scene.name).help(help));
            None
        };
        let maps = story.rows().map(map).collect();
        let mut targets = Self { maps, homes: vec![Vec::new(); story.bodies.len()], marked: Vec::new() };
        targets.find_marked(world, sources, project, diagnostics);
        targets.find_homes(world, project, is_everywhere, diagnostics);
        targets
    }

    /// Whether some `AUTO:` page names a heading of the body.
    pub fn is_marked(&self, story: &Story, body: BodyId) -> bool {
        self.marked.iter().any(|(.., heading)| story[*heading].body == body)
    }

    fn find_marked(&mut self, world: &World, sources: &Sources, project: &Project, diagnostics: &mut Vec<Diagnostic>) {
        let story = &world.story;
        // An imported page may begin with such a line too, and is then its body's like any other.
        let bound: BTreeSet<_> = world
            .bindings
            .events
            .iter()
            .filter_map(|(&body, &event)| Some((self.maps[story[body].home?.index()]?, event)))
            .collect();
        let is_bound = |place: Place| match place {
            Place::Page { map, event, .. } => bound.contains(&(map, event)),
            Place::CommonEvent(id) => world.bindings.common_events.values().any(|bound| *bound == id),
            Place::Troop { troop, page } => world.bindings.troop_pages.values().any(|bound| *bound == (troop, page)),
        };
        let mut headings = BTreeMap::<String, Vec<MarkId>>::new();
        for (id, mark) in story.rows::<MarkId>().filter(|(_, mark)| mark.is_heading()) {
            let file = Path::new(&sources.file(mark.span).name).file_stem().unwrap_or_default().to_string_lossy();
            let names = BTreeSet::from([key(&file), key(&story[mark.body].name)]);
            names.into_iter().for_each(|name| headings.entry(name).or_default().push(id));
        }
        for (place, list) in project.lists() {
            let name = match place {
                Place::Page { map, event, .. } => project.maps[&map].event(event).map(|event| &event.name),
                Place::CommonEvent(id) => project.common_events.get(id).map(|event| &event.name),
                Place::Troop { troop, .. } => project.troops.get(troop).map(|troop| &troop.name),
            };
            let (Some(name), Some((line, _))) = (name, marker(list).filter(|_| !is_bound(place))) else { continue };
            let (wanted, page) = (heading_in(&line).unwrap_or_default(), project.describe(place));
            let Some(headings) = headings.get(&key(name)) else {
                let message =
                    format!("{page} says `{line}`, but this world has no `{name}.md`, so it is left as it is");
                diagnostics.push(Diagnostic::new(Code::LeftToTheProject, Span::default(), message).about(name));
                continue;
            };
            match headings.iter().find(|&&heading| key(&story[heading].name) == key(wanted)) {
                Some(&heading) => self.marked.push((place, line, heading)),
                None => {
                    let known = headings.iter().map(|&heading| &story[heading].name);
                    let message = format!("{page} says `{line}`, but `{name}` has no such heading");
                    let mistake = Diagnostic::new(Code::CannotExport, story[headings[0]].span, message).about(name);
                    diagnostics.push(
                        mistake.help(format!("it has {}", listed(known.clone()))).suggest(closest(wanted, known)),
                    );
                }
            }
        }
    }

    fn find_homes(&mut self, world: &World, project: &Project, is_everywhere: bool, diagnostics: &mut Vec<Diagnostic>) {
        let story = &world.story;
        let mut by_name = BTreeMap::<String, Vec<(u32, u32)>>::new();
        for map in project.maps.values() {
            map.events.iter().for_each(|event| by_name.entry(key(&event.name)).or_default().push((map.id, event.id)));
        }
        let marked_files: BTreeSet<_> = self.marked.iter().map(|(.., heading)| story[*heading].span.file).collect();
        let mut taken = BTreeMap::new();
        for (scene, id) in
            story.rows::<SceneId>().flat_map(|(scene, row)| row.bodies.iter().map(move |&body| (scene, body)))
        {
            let (body, map) = (&story[id], self.maps[scene.index()].filter(|_| !is_everywhere));
            let is_marked =
                self.is_marked(story, id) || (story.any_heading_starts && marked_files.contains(&body.span.file));
            if is_marked || (map.is_none() && !is_everywhere) {
                continue;
            }
            let number = world.bindings.events.get(&id).filter(|_| body.home == Some(scene));
            let found: Vec<_> = match number.zip(map) {
                Some((&event, map)) => Vec::from_iter(project.maps[&map].event(event).map(|_| (map, event))),
                None => by_name
                    .get(&key(&body.name))
                    .into_iter()
                    .flatten()
                    .copied()
                    .filter(|at| map.is_none_or(|map| map == at.0))
                    .collect(),
            };
            let within = map.map_or("the project".into(), |map| project.describe_map(map));
            let wanted = number.map_or(format!("called `{}`", body.name), u32::to_string);
            let (code, message) = match found[..] {
                [at] if let Some(other) = taken.insert(at, id) => {
                    (Code::CannotExport, format!("`{}` has this event of {within} already", story[other].name))
                }
                [(map, event)] => {
                    self.homes[id.index()].push(Home { scene, map, event });
                    continue;
                }
                [] if story.any_heading_starts => {
                    (Code::LeftToTheProject, format!("no event {wanted} has an `AUTO:` page, so this is not exported"))
                }
                [] => (Code::CannotExport, format!("{within} has no event {wanted}")),
                _ => (Code::CannotExport, format!("{within} has {} events {wanted}", found.len())),
            };
            let help = "place one event of the body's name in the editor, or give its number as `- event: 5`";
            diagnostics.push(Diagnostic::new(code, body.span, message).about(&body.name).help(help));
        }
    }
}

/// Where `[Scene]` puts the player on a map, and whether that was only a guess.
pub fn arrival(project: &Project, map: &Map) -> ((i64, i64), bool) {
    let (system, tiles) = (&project.system, project.tiles(map));
    let marked = map.events.iter().find(|event| key(&event.name) == "arrival").map(|event| (event.x, event.y));
    let start = (system.start_map_id == map.id).then_some((system.start_x, system.start_y));
    let mut transfers =
        project.lists().flat_map(|(_, list)| list).filter(|row| row.code == code::TRANSFER && !row.flag(0));
    let known = marked.or(start).map(|(x, y)| (x.into(), y.into()));
    if let Some(place) = known.or_else(|| transfers.find(|row| row.id(1) == map.id).map(|row| (row.int(2), row.int(3))))
    {
        return (place, false);
    }
    let is_free = |&(x, y): &(i64, i64)| !map.events.iter().any(|event| (event.x.into(), event.y.into()) == (x, y));
    let open = tiles.cells().filter(|&cell| Way::ALL.iter().any(|&way| tiles.step(cell, way).is_some()));
    let from_middle =
        |(x, y): &(i64, i64)| (2 * x - i64::from(map.width)).abs() + (2 * y - i64::from(map.height)).abs();
    (open.map(|cell| tiles.place(cell)).filter(is_free).min_by_key(from_middle).unwrap_or_default(), true)
}
