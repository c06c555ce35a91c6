//! The endings that a manifest declares, and those that it might.

use std::collections::BTreeSet;

use storyproof_diagnostic::{Code, Diagnostic};
use storyproof_event::code;
use storyproof_project::Place;

use super::{
    Reporter,
    dead::{Dead, rows},
};
use crate::{MANIFEST, doubt::Doubt, manifest::Ending, survey::Fact};

/// How many endings are suggested.
const MOST_SUGGESTED: usize = 8;

impl Reporter<'_> {
    /// `number` is what the model calls it.
    pub(super) fn report_ending(&mut self, number: &str, unseen: &[Doubt]) {
        let (game, manifest) = (self.game, self.game.manifest);
        let Some((name, &ending)) =
            number.parse::<usize>().ok().and_then(|number| manifest.endings.iter().nth(number - 1))
        else {
            return;
        };
        let message = |place: String| format!("no play reaches the ending `{name}`, at {place}");
        let finding = match (ending, ending.place()) {
            (_, Some(place)) => self.at(Code::EndingUnreachable, place, message(game.project.describe(place))),
            (Ending::Map(map), _) => {
                self.about_map(Code::EndingUnreachable, map, message(game.project.describe_map(map)))
            }
            (Ending::Switch(id), _) => {
                Diagnostic::new(Code::EndingUnreachable, self.file("System"), message(game.describe(Fact::Switch(id))))
            }
            _ => return,
        };
        let mut finding = finding.about(name).help("the warnings show where the way to it is cut");
        self.excuse(&mut finding, unseen.iter().cloned());
        self.findings.push(finding);
    }

    /// No command says "this is an ending", so these are only guesses: a return to the title, and a map with no way out.
    pub(super) fn suggest_endings(&mut self, dead: &Dead) {
        let (game, project) = (self.game, self.game.project);
        if !game.manifest.endings.is_empty() {
            return;
        }
        let (mut likely, mut entered, mut left) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for (command, origin) in rows(game) {
            let ending = match origin.place {
                Place::Page { map, event, page } => format!("Page({map}, {event}, {page})"),
                Place::CommonEvent(id) => format!("CommonEvent({id})"),
                Place::Troop { .. } => continue,
            };
            let reason = match command.code {
                code::TITLE => "returns to the title",
                code::SCROLLING_TEXT if origin.place.file() != storyproof_project::map_file(game.start().0) => {
                    "scrolls text, as credits do"
                }
                code::TRANSFER => {
                    entered.extend((!command.flag(0)).then(|| command.id(1)));
                    left.extend(if let Place::Page { map, .. } = origin.place {
                        Some(map).filter(|&map| command.flag(0) || map != command.id(1))
                    } else {
                        None
                    });
                    continue;
                }
                _ => continue,
            };
            let is_dead = if dead.holding(origin).is_some() { ", but no play runs it" } else { "" };
            likely.push((
                command.code != code::TITLE,
                ending,
                format!("{} {reason}{is_dead}", project.describe(origin.place)),
            ));
        }
        let last_maps = entered.difference(&left).filter(|map| project.maps.contains_key(map));
        likely.extend(
            last_maps
                .map(|&map| (false, format!("Map({map})"), format!("{} has no way out", project.describe_map(map)))),
        );
        likely.sort_by_key(|(is_weak, ..)| *is_weak);
        likely.dedup_by(|a, b| a.1 == b.1);

        let lines = (1..)
            .zip(likely.iter().take(MOST_SUGGESTED))
            .map(|(number, (_, ending, reason))| format!("\"ending {number}\": {ending}, since {reason}"));
        let help = match lines.collect::<Vec<_>>().join("; ") {
            lines if lines.is_empty() => {
                format!("declare them in {MANIFEST}, as in `Project(endings: {{\"good\": Map(31)}})`")
            }
            lines => format!("declare them in {MANIFEST}, as `Project(endings: {{...}})`. Likely ones are {lines}"),
        };
        let message =
            "no ending is declared, so it was not asked whether the game can be finished or the player can get stuck";
        self.findings.push(
            Diagnostic::new(
                Code::NoEndings,
                storyproof_diagnostic::Span { file: game.manifest.file, start: 0, end: 0 },
                message,
            )
            .help(help),
        );
    }
}
