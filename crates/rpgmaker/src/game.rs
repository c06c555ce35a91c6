//! A project with its manifest, and all that is known of it before any of it is run.

use std::collections::{BTreeMap, BTreeSet};

use storyproof_event::{Engine, code};
use storyproof_project::{CommonEvent, Event, Need, Page, Place, Project};

use crate::{
    manifest::{Ending, Manifest},
    program::{self, List},
    survey::{self, Fact, Summary, Usage},
};

pub struct Game<'a> {
    pub project: &'a Project,
    pub manifest: &'a Manifest,
    /// The lists that have commands.
    pub lists: BTreeMap<Place, List>,
    /// What to run in place of a common event that can call itself.
    pub unwound: BTreeMap<Place, List>,
    /// What pages' own routes do to the story.
    pub routes: BTreeMap<Place, List>,
    pub summaries: BTreeMap<Place, Summary>,
    pub usages: BTreeMap<u32, Usage>,
    /// What some condition tests.
    pub tested: BTreeSet<Fact>,
    /// Whether gold can decide anything, and so whatever shops buy can too.
    pub has_economy: bool,
    /// The gear that an actor starts with or is dressed in, which the model does not follow.
    pub worn: BTreeSet<Fact>,
    /// The parallel pages of each map, and under `None` the parallel common events, that can change the story.
    pub parallels: BTreeMap<Option<u32>, Vec<Place>>,
    /// Which of the menu and encounters some command disables, by that command's code.
    pub disabled: BTreeSet<u32>,
    /// Whether some command can take worn gear away, or keep the player from taking it off.
    pub may_lose_gear: bool,
    with_autoruns: BTreeSet<u32>,
}

impl<'a> Game<'a> {
    pub fn new(project: &'a Project, manifest: &'a Manifest) -> Self {
        let lists = program::lists(project, manifest);
        let routes =
            project.lists().filter_map(|(place, _)| Some((place, program::own_route(project, manifest, place)?)));
        let routes: BTreeMap<_, _> = routes.collect();
        let own: BTreeMap<_, _> = lists.iter().map(|(place, list)| (*place, Summary::of(list))).collect();
        let whole = |(place, summary): (&Place, &Summary)| {
            let (mut whole, mut pending) = (summary.clone(), Vec::from_iter(summary.called.iter().copied()));
            while let Some(id) = pending.pop() {
                if let Some(callee) = own.get(&Place::CommonEvent(id)) {
                    whole.absorb(callee);
                    pending.extend(callee.called.iter().filter(|&&id| whole.called.insert(id)));
                }
            }
            let runs = |ending: Place| {
                ending == *place || matches!(ending, Place::CommonEvent(id) if whole.called.contains(&id))
            };
            whole.acts |= manifest.endings.values().filter_map(|ending| ending.place()).any(runs);
            (*place, whole)
        };

        let pages = project.maps.values().flat_map(|map| &map.events).flat_map(|event| &event.pages);
        let needs: Vec<Need> = pages.flat_map(|page| page.conditions.needs()).collect();
        let common =
            project.common_events.iter().filter(|(_, event)| event.trigger > 0).map(|(_, event)| event.switch_id);
        let troops =
            project.troops.iter().flat_map(|(_, troop)| &troop.pages).filter(|page| page.conditions.switch_valid);
        let endings = manifest
            .endings
            .values()
            .filter_map(|ending| if let Ending::Switch(id) = ending { Some(*id) } else { None });
        let switches = common.chain(troops.map(|page| page.conditions.switch_id)).chain(endings).map(Fact::Switch);
        let usable = project.goods[0]
            .iter()
            .filter(|(_, item)| item.common_events().next().is_some())
            .map(|(id, _)| Fact::Good(0, id));
        let read = own.values().flat_map(|summary| summary.reads.iter().copied());
        let mut tested: BTreeSet<_> =
            needs.iter().map(|&need| need.into()).chain(switches).chain(usable).chain(read).collect();
        let usages = survey::usages(lists.values(), needs.into_iter());
        let commands = || lists.values().flat_map(|list| &list.commands);
        for pick in commands().filter(|command| command.code == code::SELECT_ITEM) {
            let compared = usages.get(&pick.id(0)).into_iter().flat_map(|usage| &usage.thresholds);
            tested
                .extend(compared.filter_map(|&id| id.try_into().ok()).filter(|&id| id > 0).map(|id| Fact::Good(0, id)));
        }
        let for_sale = commands().filter(|command| matches!(command.code, code::SHOP | code::SHOP_ROW));
        let has_economy =
            tested.contains(&Fact::Gold) || for_sale.flat_map(survey::changed).any(|(good, _)| tested.contains(&good));
        let first_slot = i64::from(project.engine != Engine::Ace);
        let dressed = commands().filter(|command| command.code == code::EQUIPMENT);
        let dressed = dressed.map(|command| gear(usize::from(command.int(1) != first_slot), command.id(2)));
        let worn = project
            .actors
            .iter()
            .flat_map(|(_, actor)| actor.equips.iter().enumerate().map(|(slot, &id)| gear(slot, id)));
        let disabling = commands()
            .filter(|command| matches!(command.code, code::MENU_ACCESS | code::ENCOUNTERS) && !command.flag(0));

        let mut game = Self {
            project,
            manifest,
            unwound: crate::recursion::without_recursion(&lists),
            summaries: own.iter().map(whole).collect(),
            worn: worn.chain(dressed).collect(),
            disabled: disabling.map(|command| command.code).collect(),
            may_lose_gear: commands().any(|command| match command.code {
                code::WEAPONS | code::ARMORS => command.flag(1) && command.flag(4),
                code::MENU_ACCESS => !command.flag(0),
                other => other == code::EQUIPMENT,
            }),
            parallels: BTreeMap::new(),
            with_autoruns: BTreeSet::new(),
            lists,
            routes,
            usages,
            tested,
            has_economy,
        };
        game.with_autoruns = project.maps.keys().copied().filter(|&map| !game.autoruns(map).is_empty()).collect();
        for place in game.lists.keys().copied().filter(|&place| game.acts(place)).collect::<Vec<_>>() {
            match place {
                Place::Page { map, .. } if project.page(place).is_some_and(|page| page.trigger == Page::PARALLEL) => {
                    game.parallels.entry(Some(map)).or_default().push(place);
                }
                Place::CommonEvent(id)
                    if project.common_events.get(id).is_some_and(|event| event.trigger == CommonEvent::PARALLEL) =>
                {
                    game.parallels.entry(None).or_default().push(place);
                }
                _ => {}
            }
        }
        game
    }

    /// The map and the place at which the player starts.
    pub fn start(&self) -> (u32, i32, i32) {
        let system = &self.project.system;
        self.manifest.start.unwrap_or((system.start_map_id, system.start_x, system.start_y))
    }

    /// False for a place beyond the edge of a map that exists.
    pub fn is_on_its_map(&self, (map, x, y): (u32, i32, i32)) -> bool {
        self.project.maps.get(&map).is_none_or(|map| self.project.tiles(map).cell(x.into(), y.into()).is_some())
    }

    /// The parallel pages of a map, if it is known, and then the parallel common events.
    pub fn parallels_on(&self, map: Option<u32>) -> impl Iterator<Item = Place> {
        map.map(Some).into_iter().chain([None]).filter_map(|map| self.parallels.get(&map)).flatten().copied()
    }

    /// Whether the model has to keep a fact.
    pub fn matters(&self, fact: Fact) -> bool {
        let is_money = || match fact {
            Fact::Actor(id) => self.worth_of_gear(id) > 0,
            _ => fact == Fact::Gold || self.price(fact) > 1,
        };
        self.tested.contains(&fact) || (self.has_economy && is_money())
    }

    /// The price of which shops pay half. It is 0 for what they do not buy, such as MV's hidden items.
    pub fn price(&self, fact: Fact) -> u32 {
        let Fact::Good(kind, id) = fact else { return 0 };
        self.project.goods[kind].get(id).filter(|good| kind > 0 || good.itype_id <= 2).map_or(0, |good| good.price)
    }

    /// What shops pay for the gear that an actor starts with.
    pub fn worth_of_gear(&self, actor: u32) -> i64 {
        let equips = self.project.actors.get(actor).into_iter().flat_map(|actor| actor.equips.iter().enumerate());
        equips.map(|(slot, &id)| i64::from(self.price(gear(slot, id)) / 2)).sum()
    }

    /// Whether running a list could change anything that the model keeps.
    pub fn acts(&self, place: Place) -> bool {
        self.summaries
            .get(&place)
            .is_some_and(|summary| summary.acts || summary.writes.iter().any(|&fact| self.matters(fact)))
    }

    /// Whether a page can do its job with no play of the model coming to it: it is only there to be seen, which may be
    /// in the middle of a scene, or it runs beside an autorun.
    pub fn is_scenery(&self, place: Place) -> bool {
        let (Place::Page { map, .. }, Some(page)) = (place, self.project.page(place)) else { return false };
        let is_mute = page.list.iter().all(|row| matches!(row.code, code::END | code::COMMENT | code::COMMENT_LINE));
        is_mute || (page.trigger == Page::PARALLEL && self.with_autoruns.contains(&map))
    }

    /// MV and MZ ignore a write to a number beyond the editor's lists.
    pub fn can_write(&self, fact: Fact) -> bool {
        let (system, project) = (&self.project.system, self.project);
        match fact {
            Fact::Switch(id) => project.engine == Engine::Ace || (1..system.switches.len()).contains(&(id as usize)),
            Fact::Variable(id) => project.engine == Engine::Ace || (1..system.variables.len()).contains(&(id as usize)),
            Fact::Good(kind, id) => project.goods[kind].get(id).is_some(),
            _ => true,
        }
    }

    /// A fact as the editor lists it.
    pub fn describe(&self, fact: Fact) -> String {
        let project = self.project;
        let (kind, id, name) = match fact {
            Fact::Gold => return "gold".into(),
            Fact::SelfSwitch(letter) => return format!("self switch {}", char::from(b'A' + letter)),
            Fact::Switch(id) => ("switch", id, project.system.switches.get(id as usize)),
            Fact::Variable(id) => ("variable", id, project.system.variables.get(id as usize)),
            Fact::Good(kind, id) => (Project::GOODS[kind], id, project.goods[kind].get(id).map(|good| &good.name)),
            Fact::Actor(id) => ("actor", id, project.actors.get(id).map(|actor| &actor.name)),
        };
        Project::label(kind, id, name.map(String::as_str))
    }
}

fn gear(slot: usize, id: u32) -> Fact {
    Fact::Good(if slot == 0 { 1 } else { 2 }, id)
}

/// Whether `need` holds whenever all of `given` do.
pub fn is_implied(need: Need, given: &[Need]) -> bool {
    given.iter().any(|&other| match (need, other) {
        (Need::Variable(id, least), Need::Variable(other, bound)) => id == other && least <= bound,
        _ => need == other,
    })
}

/// The later page, from 1, that is active whenever this one's conditions hold.
pub fn hidden_by(event: &Event, page: u32) -> Option<u32> {
    let own = event.pages[page as usize - 1].conditions.needs();
    let later = (1..).zip(&event.pages).skip(page as usize);
    later
        .filter(|(_, other)| other.conditions.needs().into_iter().all(|need| is_implied(need, &own)))
        .map(|(number, _)| number)
        .next()
}
