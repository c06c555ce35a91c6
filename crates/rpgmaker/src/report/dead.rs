//! The pages, branches and maps that no play comes to, each under its cause.

use std::collections::{BTreeMap, BTreeSet};

use storyproof_diagnostic::{Code, Diagnostic};
use storyproof_event::{Command, code, form, query};
use storyproof_project::{Need, Place};

use super::{Reporter, lints::Sources};
use crate::{
    doubt::Doubt,
    draft::Content,
    game::{Game, hidden_by},
    model::Model,
    program::Origin,
    survey::{self, Fact},
};

#[derive(Default)]
pub struct Dead {
    /// Whole lists and the outermost branches, each with the row after its last.
    pub content: BTreeMap<Content, u32>,
    pub maps: BTreeSet<u32>,
    /// Whether a search found them, so that they are all there are.
    pub is_whole: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Thing {
    Map(u32),
    Content(Content),
}

fn hider(game: &Game<'_>, place: Place) -> Option<u32> {
    let Place::Page { map, event, page } = place else { return None };
    hidden_by(game.project.maps[&map].event(event)?, page)
}

/// The lists that the search is not asked about, with all that they call.
pub fn unasked(game: &Game<'_>, model: &Model) -> BTreeSet<Place> {
    let is_met = |place: &Place| game.is_scenery(*place) && place.map().is_some_and(|map| model.maps.contains(&map));
    let callers: Vec<_> = game.lists.keys().copied().filter(is_met).chain(model.unasked.iter().copied()).collect();
    let called = callers.iter().filter_map(|place| game.summaries.get(place)).flat_map(|summary| &summary.called);
    called.map(|&id| Place::CommonEvent(id)).chain(callers.iter().copied()).collect()
}

impl Dead {
    /// The pages that lie under a later one.
    pub fn hidden(game: &Game<'_>) -> Self {
        let hidden = game.project.lists().filter(|(place, _)| hider(game, *place).is_some());
        Self {
            content: hidden.map(|(place, _)| (Content { place, branch: None }, u32::MAX)).collect(),
            ..Self::default()
        }
    }

    pub fn of(game: &Game<'_>, model: &Model, live: &BTreeSet<Content>) -> Self {
        let (project, mut dead) = (game.project, Self { is_whole: true, ..Self::hidden(game) });
        let (scenery, story): (Vec<_>, Vec<_>) =
            project.lists().map(|(place, _)| place).partition(|&place| game.is_scenery(place));
        let unasked = unasked(game, model);
        for place in story.into_iter().filter(|place| !unasked.contains(place)) {
            let (whole, list) = (Content { place, branch: None }, game.lists.get(&place));
            if !live.contains(&whole) && list.is_some() {
                dead.content.insert(whole, u32::MAX);
                continue;
            }
            let (commands, mut at) = (list.map_or(&[][..], |list| &list.commands), 0);
            while let (Some(command), Some(list)) = (commands.get(at), list) {
                let (end, branch) =
                    (form::after_block(commands, at), Content { place, branch: Some(list.origins[at].row) });
                let is_branch = code::opens_block(command.code) && !matches!(command.code, code::LOOP | code::SKIP);
                let is_dead = is_branch && end > at + 2 && !live.contains(&branch);
                dead.content
                    .extend(is_dead.then(|| (branch, list.origins.get(end).map_or(u32::MAX, |origin| origin.row))));
                at = if is_dead || command.code == code::SKIP { end } else { at + 1 };
            }
        }
        let (sources, is_off_the_model) =
            (Sources::of(game), |place: Place| place.map().is_some_and(|map| !model.maps.contains(&map)));
        for place in scenery {
            let whole = Content { place, branch: None };
            let never_comes = |fact| {
                sources
                    .raising(fact, place)
                    .is_some_and(|origins| origins.into_iter().all(|origin| dead.holding(origin).is_some()))
            };
            let needs = project.page(place).into_iter().flat_map(|page| page.conditions.needs());
            let waits_in_vain =
                needs.filter(|need| !matches!(need, Need::Variable(_, ..=0))).map(Fact::from).any(never_comes);
            if waits_in_vain || (is_off_the_model(place) && game.lists.contains_key(&place)) {
                dead.content.insert(whole, u32::MAX);
            }
        }
        let mut entered = BTreeSet::from([game.start().0]);
        entered.extend(live.iter().filter_map(|content| content.place.map()));
        for (command, _) in rows(game).filter(|(command, origin)| {
            command.code == code::TRANSFER && !command.flag(0) && dead.holding(*origin).is_none()
        }) {
            entered.insert(command.id(1));
        }
        let with_story: BTreeSet<_> = dead.content.keys().filter_map(|content| content.place.map()).collect();
        dead.maps = project
            .maps
            .keys()
            .filter(|map| !entered.contains(map) && (!model.maps.contains(map) || with_story.contains(map)))
            .copied()
            .collect();
        dead
    }

    /// The dead content that a row stands in.
    pub fn holding(&self, Origin { place, row }: Origin) -> Option<Content> {
        let before = self.content.range(Content { place, branch: None }..Content { place, branch: Some(row) });
        before.rev().find(|(_, end)| row < **end).map(|(content, _)| *content)
    }
}

/// Every command, with where it is.
pub fn rows<'g>(game: &'g Game<'_>) -> impl Iterator<Item = (&'g Command, Origin)> {
    game.lists
        .values()
        .chain(game.routes.values())
        .flat_map(|list| list.commands.iter().zip(list.origins.iter().copied()))
}

impl Game<'_> {
    /// The command that opens a branch, and for an `else` the one that it belongs to.
    fn opener(&self, content: Content) -> Option<(&Command, bool)> {
        let list = self.lists.get(&content.place)?;
        let at = list.origins.iter().position(|origin| Some(origin.row) == content.branch)?;
        let (command, is_head) = (&list.commands[at], |row: &&Command| {
            row.indent == list.commands[at].indent && matches!(row.code, code::IF | code::CHOICES)
        });
        Some(if matches!(command.code, code::ELSE | code::WHEN) {
            (list.commands[..at].iter().rfind(is_head)?, false)
        } else {
            (command, true)
        })
    }

    /// The code on a map that cannot be seen into.
    fn code_on(&self, map: u32) -> impl Iterator<Item = &Doubt> {
        let lists =
            self.lists.range(Place::Page { map, event: 0, page: 0 }..Place::Page { map, event: u32::MAX, page: 0 });
        lists.flat_map(|(_, list)| list.doubts.iter().flatten()).filter(|doubt| matches!(doubt, Doubt::Command(_)))
    }

    /// What has to be on, held or present for some content to be reached.
    pub fn awaited(&self, content: Content) -> Vec<Fact> {
        match (content.branch, content.place) {
            (Some(_), _) => {
                let test = self.opener(content).filter(|(command, _)| command.code == code::IF);
                let awaits = |(command, is_then): (&Command, bool)| {
                    survey::tested(command)
                        .filter(|&(fact, when_on)| when_on == is_then || matches!(fact, Fact::Variable(_)))
                        .map(|(fact, _)| fact)
                };
                Vec::from_iter(test.and_then(awaits))
            }
            (_, Place::CommonEvent(id)) => {
                let switch = self
                    .project
                    .common_events
                    .get(id)
                    .filter(|event| event.trigger > 0)
                    .map(|event| Fact::Switch(event.switch_id));
                let items =
                    self.project.goods[0].iter().filter(|(_, item)| item.common_events().any(|called| called == id));
                switch.into_iter().chain(items.map(|(item, _)| Fact::Good(0, item))).collect()
            }
            (_, place) => {
                self.project.page(place).into_iter().flat_map(|page| page.conditions.needs()).map(Fact::from).collect()
            }
        }
    }

    fn describe_branch(&self, content: Content) -> String {
        let opener = self.opener(content);
        match opener.map(|(command, is_then)| (command, command.code, is_then, survey::tested(command))) {
            Some((command, code::IF, is_then, Some((fact, when_on)))) => {
                let test = match fact {
                    Fact::Variable(_) => {
                        let sign = query::SIGNS[command.id(4) as usize % 6];
                        format!(
                            "{sign} {}",
                            if command.flag(2) {
                                self.describe(Fact::Variable(command.id(3)))
                            } else {
                                command.int(3).to_string()
                            }
                        )
                    }
                    Fact::Gold => format!("{} {}", query::GOLD_SIGNS[command.id(2) as usize % 3], command.int(1)),
                    Fact::Good(..) => "is held".into(),
                    Fact::Actor(_) => "is in the party".into(),
                    _ => if when_on { "is ON" } else { "is OFF" }.into(),
                };
                format!("{} \"If {} {test}\"", if is_then { "the branch" } else { "the Else of" }, self.describe(fact))
            }
            Some((command, code::IF, is_then, _)) => {
                format!(
                    "{} \"If {}\"",
                    if is_then { "the branch" } else { "the Else of" },
                    query::print_condition(&command.parameters)
                )
            }
            Some((_, code::CHOICES | code::WHEN_CANCEL, ..)) => "a branch of Show Choices".into(),
            _ => "a branch of a battle".into(),
        }
    }
}

impl Reporter<'_> {
    /// For each dead thing, the dead things that would have led to it. `None` stands for a cause that is reported already.
    fn causes(&self, dead: &Dead) -> BTreeMap<Thing, Vec<Option<Thing>>> {
        let (game, sources) = (self.game, Sources::of(self.game));
        let mut leads = BTreeMap::<(u32, u32), Vec<Origin>>::new();
        for (command, origin) in rows(game) {
            match command.code {
                code::TRANSFER | code::BATTLE if !command.flag(0) => {
                    leads.entry((command.code, command.id(1))).or_default().push(origin)
                }
                code::COMMON_EVENT => leads.entry((command.code, command.id(0))).or_default().push(origin),
                _ => {}
            }
        }
        let all_dead = |origins: &[Origin]| {
            origins.iter().map(|&origin| Some(Some(Thing::Content(dead.holding(origin)?)))).collect::<Option<Vec<_>>>()
        };
        let led_by = |code, id| leads.get(&(code, id)).and_then(|origins| all_dead(origins)).unwrap_or_default();
        let of_content = |&content: &Content| {
            let mut causes = match (content.branch, content.place) {
                (None, place) if hider(game, place).is_some() => return (Thing::Content(content), Vec::new()),
                (_, Place::Page { map, .. }) if dead.maps.contains(&map) => vec![Some(Thing::Map(map))],
                (None, Place::CommonEvent(id)) => led_by(code::COMMON_EVENT, id),
                (None, Place::Troop { troop, .. }) => led_by(code::BATTLE, troop),
                _ => Vec::new(),
            };
            for fact in game.awaited(content) {
                causes.extend(match sources.raising(fact, content.place) {
                    Some(origins) if origins.is_empty() => vec![None],
                    origins => origins.and_then(|origins| all_dead(&origins)).unwrap_or_default(),
                });
            }
            (Thing::Content(content), causes)
        };
        dead.maps
            .iter()
            .map(|&map| (Thing::Map(map), led_by(code::TRANSFER, map)))
            .chain(dead.content.keys().map(of_content))
            .collect()
    }

    pub(super) fn report_dead(&mut self, dead: &Dead) {
        let causes = self.causes(dead);
        let mut effects = BTreeMap::<Option<Thing>, Vec<Thing>>::new();
        causes.iter().for_each(|(&thing, causes)| {
            causes.iter().for_each(|&cause| effects.entry(cause).or_default().push(thing))
        });
        // A thing with no dead cause is a root. So is the first of any that only cause each other.
        let roots = causes.iter().filter(|(_, causes)| causes.is_empty()).chain(&causes).map(|(&thing, _)| Some(thing));
        let (mut explained, mut groups) = (BTreeSet::new(), BTreeMap::<_, Vec<_>>::new());
        for root in [None].into_iter().chain(roots) {
            let mut found = Vec::from_iter(explained.insert(root).then_some(root));
            let mut next = 0;
            while let Some(&cause) = found.get(next) {
                found.extend(
                    effects
                        .get(&cause)
                        .into_iter()
                        .flatten()
                        .map(|&thing| Some(thing))
                        .filter(|&thing| explained.insert(thing)),
                );
                next += 1;
            }
            for (position, thing) in
                found.iter().copied().enumerate().filter_map(|(position, thing)| Some((position, thing?)))
            {
                let finding = self.dead_finding(thing);
                match self.group(thing).filter(|_| position == 0) {
                    Some(group) => groups.entry(group).or_default().push((finding, found.len() - 1)),
                    None if position == 0 => self.findings.push(with_followers(finding, found.len() - 1)),
                    None => self.findings.push(Diagnostic { folded: true, ..finding }),
                }
            }
        }
        for members in groups.into_values() {
            let followers = members.iter().map(|(_, followers)| followers).sum();
            let others: Vec<_> = members[1..]
                .iter()
                .map(|(finding, _)| {
                    finding
                        .subject
                        .rsplit_once(", event ")
                        .map_or(finding.subject.clone(), |(_, event)| format!("event {event}"))
                })
                .collect();
            for (position, (mut finding, _)) in members.into_iter().enumerate() {
                if position == 0 && !others.is_empty() {
                    finding.message += &format!("; the same goes for {}", super::lints::some(&others));
                }
                self.findings.push(if position == 0 {
                    with_followers(finding, followers)
                } else {
                    Diagnostic { folded: true, ..finding }
                });
            }
        }
    }

    /// Roots that are one line together: the maps, the common events, and a map's events that cannot be got to.
    fn group(&self, thing: Thing) -> Option<(u8, u32)> {
        match thing {
            Thing::Map(_) => Some((0, 0)),
            Thing::Content(content)
                if content.branch.is_some()
                    || !self.game.awaited(content).is_empty()
                    || hider(self.game, content.place).is_some() =>
            {
                None
            }
            Thing::Content(Content { place: Place::Page { map, .. }, .. }) => Some((1, map)),
            Thing::Content(Content { place: Place::CommonEvent(_), .. }) => Some((2, 0)),
            Thing::Content(_) => Some((3, 0)),
        }
    }

    fn dead_finding(&mut self, thing: Thing) -> Diagnostic {
        let (game, project) = (self.game, self.game.project);
        let content = match thing {
            Thing::Content(content) => content,
            Thing::Map(map) => {
                let finding =
                    self.about_map(Code::DeadContent, map, format!("no play enters {}", project.describe_map(map)));
                let help = format!(
                    "transfer the player there; if the game does not really start on {}, give its `start` in {}; a map that is only a folder or a plugin's store of events needs neither",
                    project.describe_map(game.start().0),
                    crate::MANIFEST
                );
                return finding.help(help);
            }
        };
        let (name, awaited) = (project.describe(content.place), game.awaited(content));
        let awaited = super::lints::some(&awaited.into_iter().map(|fact| game.describe(fact)).collect::<Vec<_>>());
        let (message, help) = match (content.branch, content.place, hider(game, content.place)) {
            (Some(_), ..) => (format!("no play takes {} in {name}", game.describe_branch(content)), "whenever a play comes to the test, it goes the other way".into()),
            (.., Some(later)) => (
                format!("{name} is never active, because page {later} is whenever its conditions hold"),
                "the engine takes the last page whose conditions hold: move this one after it, or give that one a condition".into(),
            ),
            _ if !awaited.is_empty() => (format!("no play runs {name}"), format!("it waits for {awaited}, and whenever that holds, it is out of reach or a later page is active")),
            (_, Place::Page { .. }, _) => (format!("no play runs {name}"), "the player cannot get to it while it is active; look at the tiles and the events around it".into()),
            _ => (format!("no play runs {name}"), "nothing that can happen leads to it".into()),
        };
        let mut finding = self.at(Code::DeadContent, content.place, message).help(help);
        if let Some(map) = content.place.map().filter(|_| hider(game, content.place).is_none()) {
            self.excuse(&mut finding, game.code_on(map).cloned());
        }
        finding
    }
}

fn with_followers(mut finding: Diagnostic, followers: usize) -> Diagnostic {
    if followers > 0 {
        finding.message +=
            &format!(" (with it, {followers} more of the game's pages, branches and maps are out of reach)");
    }
    finding
}
