//! What is wrong with a project whether or not any play comes to it.

use std::collections::{BTreeMap, BTreeSet};

use storyproof_diagnostic::Code;
use storyproof_event::{Engine, code, form, route, script};
use storyproof_project::{Need, Place, map_file};

use super::{
    Reporter,
    dead::{Dead, rows},
};
use crate::{
    draft::Content,
    game::Game,
    lower::EventId,
    program::{Origin, code_at},
    survey::{self, Fact},
};

/// The commands that can turn each fact on or add to it.
pub struct Sources {
    /// A self switch comes with its event, if the command says which that is.
    raising: BTreeMap<(Fact, Option<EventId>), Vec<Origin>>,
    lowered: BTreeSet<Fact>,
    /// What the player has with no command: the party, its gear, and what enemies drop.
    granted: BTreeSet<Fact>,
}

impl Sources {
    pub fn of(game: &Game<'_>) -> Self {
        let (project, mut raising, mut lowered) = (game.project, BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (command, origin) in rows(game) {
            for (fact, raises) in survey::changed(command).into_iter().filter(|(fact, _)| game.can_write(*fact)) {
                let owner = match fact {
                    Fact::SelfSwitch(_) if command.parameters.len() > 2 => Some((command.id(2), command.id(3))),
                    Fact::SelfSwitch(_) => origin.place.event(),
                    _ => None,
                };
                if raises { raising.entry((fact, owner)).or_default().push(origin) } else { _ = lowered.insert(fact) }
            }
        }
        let drops = project.enemies.iter().flat_map(|(_, enemy)| &enemy.drop_items).filter(|drop| drop.kind > 0);
        let drops = drops.map(|drop| Fact::Good(drop.kind - 1, drop.data_id));
        let party = project.system.party_members.iter().map(|&id| Fact::Actor(id));
        Self {
            raising,
            lowered,
            granted: drops.chain(party).chain(game.worn.iter().copied()).chain([Fact::Gold]).collect(),
        }
    }

    /// Those commands for a fact that the list at `place` tests. `None` if it needs none.
    pub fn raising(&self, fact: Fact, place: Place) -> Option<Vec<Origin>> {
        let of = |owner| self.raising.get(&(fact, owner)).into_iter().flatten().copied();
        let origins = match (fact, place.event()) {
            _ if self.granted.contains(&fact) => return None,
            (Fact::SelfSwitch(_), None) => self
                .raising
                .range((fact, None)..=(fact, Some((u32::MAX, u32::MAX))))
                .flat_map(|(_, origins)| origins)
                .copied()
                .collect(),
            (Fact::SelfSwitch(_), owner) => of(owner).chain(of(None)).collect(),
            _ => of(None).collect(),
        };
        Some(origins)
    }
}

/// The first few of some names, as a sentence would list them.
pub fn some(names: &[String]) -> String {
    const SHOWN: usize = 4;
    match names {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] if first.len() < SHOWN => format!("{} and {last}", first.join("; ")),
        _ => format!("{}; and {} more", names[..SHOWN - 1].join("; "), names.len() - SHOWN + 1),
    }
}

/// The map that the command at a row transfers to, if the project does not have it.
pub fn missing_map(game: &Game<'_>, origin: Origin) -> Option<u32> {
    let list = game.lists.get(&origin.place)?;
    let mut commands =
        list.commands.iter().zip(&list.origins).filter(|(_, at)| **at == origin).map(|(command, _)| command);
    commands
        .find(|row| row.code == code::TRANSFER && !row.flag(0))
        .map(|row| row.id(1))
        .filter(|map| !game.project.maps.contains_key(map))
}

impl Reporter<'_> {
    pub(super) fn lint(&mut self, dead: &Dead) {
        self.never_set(dead);
        self.missing_targets();
        self.wrong_language();
    }

    fn never_set(&mut self, dead: &Dead) {
        let (game, project, sources) = (self.game, self.game.project, Sources::of(self.game));
        let mut waiting = BTreeMap::<_, BTreeSet<Place>>::new();
        let mut wait = |fact: Fact, place: Place| {
            let owner = place.event().filter(|_| matches!(fact, Fact::SelfSwitch(_)));
            if sources.raising(fact, place).is_some_and(|origins| origins.is_empty()) {
                waiting.entry((fact, owner)).or_default().insert(place);
            }
        };
        for (place, list) in project.lists() {
            let needs = project.page(place).into_iter().flat_map(|page| page.conditions.needs());
            needs.filter(|need| !matches!(need, Need::Variable(_, ..=0))).for_each(|need| wait(need.into(), place));
            if matches!(place, Place::CommonEvent(_)) && list.len() > 1 {
                game.awaited(Content { place, branch: None }).into_iter().for_each(|fact| wait(fact, place));
            }
        }
        for (command, origin) in rows(game).filter(|(command, _)| command.code == code::IF) {
            survey::tested(command).into_iter().for_each(|(fact, _)| wait(fact, origin.place));
        }
        let has_code = game.summaries.values().any(|summary| summary.has_code);
        for ((fact, _), places) in waiting {
            let (code, what, help) = match fact {
                Fact::Switch(_) | Fact::Variable(_) if !game.can_write(fact) => (
                    Code::NeverSet,
                    "is beyond the editor's list, so the engine never changes it",
                    "raise the list's maximum in the editor",
                ),
                Fact::Good(..) => {
                    (Code::NeverGiven, "is never given, sold or dropped", "give it to the player somewhere")
                }
                Fact::Actor(_) => (Code::NeverGiven, "never joins the party", "add them with Change Party Member"),
                Fact::Variable(_) => (Code::NeverSet, "is never set", "set it somewhere, or test another variable"),
                _ if sources.lowered.contains(&fact) && !matches!(fact, Fact::SelfSwitch(_)) => (
                    Code::NeverSet,
                    "is only ever turned off",
                    "look at the commands that turn it off: one may be meant to turn it on",
                ),
                _ => (Code::NeverSet, "is never turned on", "turn it on somewhere, or test another switch"),
            };
            let is_lost = |place: &&Place| {
                let [first, last] = [None, Some(u32::MAX)].map(|branch| Content { place: **place, branch });
                dead.content.range(first..=last).any(|(content, _)| game.awaited(*content).contains(&fact))
            };
            let names: Vec<_> = places.iter().map(|&place| project.describe(place)).collect();
            let lost = if dead.is_whole && places.iter().any(|place| is_lost(&place)) {
                "; what waits for it never runs"
            } else {
                ""
            };
            let message = format!("{} {what}, but is tested by {}{lost}", game.describe(fact), some(&names));
            let help = if has_code {
                format!("{help}; if a script or a plugin does, say so under `commands` in {}", crate::MANIFEST)
            } else {
                help.into()
            };
            let finding = self.at(code, places.first().copied().unwrap_or(Place::CommonEvent(0)), message);
            self.findings.push(finding.about(game.describe(fact)).help(help));
        }
    }

    fn missing_targets(&mut self) {
        let (game, project, mut reported) = (self.game, self.game.project, BTreeSet::new());
        for (command, origin) in rows(game) {
            let is_labelled = |name| {
                game.lists[&origin.place].commands.iter().any(|row| row.code == code::LABEL && row.text(0) == name)
            };
            let problem = match command.code {
                code::TRANSFER if !command.flag(0) && !project.maps.contains_key(&command.id(1)) => {
                    format!(
                        "transfers to {}, and `{}` does not exist",
                        project.describe_map(command.id(1)),
                        project.folder.name(&map_file(command.id(1)))
                    )
                }
                code::TRANSFER
                    if !command.flag(0)
                        && !game.is_on_its_map((command.id(1), command.int(2) as i32, command.int(3) as i32)) =>
                {
                    format!(
                        "transfers to {}, {}, outside {}, where the player cannot move",
                        command.int(2),
                        command.int(3),
                        project.describe_map(command.id(1))
                    )
                }
                code::COMMON_EVENT if project.common_events.get(command.id(0)).is_none() => {
                    format!("calls common event {}, which does not exist, so nothing happens", command.int(0))
                }
                code::JUMP if !is_labelled(command.text(0)) => format!(
                    "jumps to the label \"{}\", which it does not have, so it goes straight on",
                    command.text(0)
                ),
                code::BATTLE if !command.flag(0) && project.troops.get(command.id(1)).is_none() => {
                    format!("starts a battle with troop {}, which does not exist, so there is none", command.int(1))
                }
                _ => continue,
            };
            if reported.insert((origin.place, problem.clone())) {
                let finding =
                    self.at(Code::MissingTarget, origin.place, format!("{} {problem}", project.describe(origin.place)));
                self.findings.push(finding.help("open the command in the editor and choose its target again"));
            }
        }
        let (map, x, y) = game.start();
        if !game.is_on_its_map((map, x, y)) {
            let message =
                format!("the player starts at {x}, {y}, outside {}, and cannot move", project.describe_map(map));
            let finding = self.about_map(Code::MissingTarget, map, message);
            self.findings.push(finding.help("set the starting position again in the editor"));
        }
        for &map in project.absent_maps.keys() {
            let message = format!(
                "the editor lists {}, but `{}` does not exist",
                project.describe_map(map),
                project.folder.name(&map_file(map))
            );
            let finding = self.about_map(Code::MissingTarget, map, message);
            self.findings.push(finding.help("restore the file, or delete the map in the editor"));
        }
    }

    fn wrong_language(&mut self) {
        let project = self.game.project;
        let (foreign, language, own): (fn(&str) -> Option<&str>, _, _) = match project.engine {
            Engine::Ace => (script::javascript_global, "JavaScript", "Ruby"),
            _ => (script::ruby_global, "Ruby", "JavaScript"),
        };
        for (place, stored) in project.lists().filter(|(_, list)| list.len() > 1) {
            let list = form::essential(project.engine, stored);
            let scripts = |(row, command): (usize, &storyproof_event::Command)| match command.code {
                code::SCRIPT => Vec::from_iter(code_at(&list, row).map(|(text, _)| text)),
                code::IF if command.int(0) == 12 => vec![command.text(1).into()],
                code::VARIABLES if command.int(3) == 4 => vec![command.text(4).into()],
                code::MOVE_ROUTE => route::steps(command.get(1))
                    .filter(|step| step.0 == route::SCRIPT)
                    .filter_map(|step| Some(step.1.first()?.as_str()?.into()))
                    .collect(),
                _ => Vec::new(),
            };
            if let Some(text) = list.iter().enumerate().flat_map(scripts).find(|text| foreign(text).is_some()) {
                let message = format!(
                    "{} has {language}, which this engine cannot run: `{}`",
                    project.describe(place),
                    super::glimpse(&text)
                );
                let finding = self.at(Code::WrongLanguage, place, message);
                self.findings.push(
                    finding
                        .help(format!("there is no `{}` here; write it in {own}", foreign(&text).unwrap_or_default())),
                );
            }
        }
    }
}
