//! What the lists of a game test and change, wherever they stand and whether or not they ever run.

use std::collections::{BTreeMap, BTreeSet};

use storyproof_event::{Command, Value, code, int, route};
use storyproof_project::Need;

use crate::program::{List, OPAQUE, REMOVE};

/// Something that a game remembers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fact {
    Gold,
    Switch(u32),
    Variable(u32),
    /// 0 is an item, 1 a weapon and 2 an armor.
    Good(usize, u32),
    Actor(u32),
    /// Of whichever event it is.
    SelfSwitch(u8),
}

impl From<Need> for Fact {
    fn from(need: Need) -> Self {
        match need {
            Need::Switch(id) => Self::Switch(id),
            Need::Variable(id, _) => Self::Variable(id),
            Need::SelfSwitch(letter) => Self::SelfSwitch(letter),
            Need::Item(id) => Self::Good(0, id),
            Need::Actor(id) => Self::Actor(id),
        }
    }
}

pub fn letter(text: &str) -> u8 {
    text.bytes().next().map_or(0, |letter| letter.wrapping_sub(b'A') % 4)
}

/// The switches or variables that a command acts on.
pub fn range(command: &Command) -> std::ops::RangeInclusive<u32> {
    const WIDEST: u32 = 10_000;
    command.id(0).max(1)..=command.id(1).min(command.id(0).saturating_add(WIDEST))
}

/// What a Conditional Branch tests, and whether it is true when that is on, held or present.
pub fn tested(command: &Command) -> Option<(Fact, bool)> {
    Some(match command.int(0) {
        0 => (Fact::Switch(command.id(1)), !command.flag(2)),
        1 => (Fact::Variable(command.id(1)), true),
        2 => (Fact::SelfSwitch(letter(command.text(1))), !command.flag(2)),
        4 if !command.flag(2) => (Fact::Actor(command.id(1)), true),
        7 => (Fact::Gold, true),
        kind @ 8..=10 => (Fact::Good(kind as usize - 8, command.id(1)), true),
        _ => return None,
    })
}

/// The fact that Control Variables reads, if its operand is one.
pub fn operand(command: &Command) -> Option<Fact> {
    match [3, 4, 5].map(|position| command.int(position)) {
        [1, ..] => Some(Fact::Variable(command.id(4))),
        [3, kind @ 0..=2, _] => Some(Fact::Good(kind as usize, command.id(5))),
        [3, 7, 2] => Some(Fact::Gold),
        _ => None,
    }
}

/// The variables whose very number a command uses, as opposed to comparing it with a constant.
pub fn used_variables(command: &Command) -> Vec<u32> {
    let positions: &[usize] = match command.code {
        code::IF if command.int(0) == 1 && command.flag(2) => &[1, 3],
        code::VARIABLES if command.int(3) == 1 => &[4],
        code::GOLD if command.flag(1) => &[2],
        code::ITEMS..=code::ARMORS if command.flag(2) => &[3],
        code::TRANSFER if command.flag(0) => &[1, 2, 3],
        code::BATTLE if command.int(0) == 1 => &[1],
        _ => &[],
    };
    positions.iter().map(|&position| command.id(position)).collect()
}

/// What a command changes, and whether it can turn that on or add to it.
pub fn changed(command: &Command) -> Vec<(Fact, bool)> {
    match command.code {
        code::SWITCHES => range(command).map(|id| (Fact::Switch(id), !command.flag(2))).collect(),
        code::VARIABLES => range(command).map(|id| (Fact::Variable(id), true)).collect(),
        code::INPUT_NUMBER | code::SELECT_ITEM | code::LOCATION_INFO => vec![(Fact::Variable(command.id(0)), true)],
        code::SELF_SWITCH => vec![(Fact::SelfSwitch(letter(command.text(0))), !command.flag(1))],
        code::GOLD => vec![(Fact::Gold, !command.flag(0))],
        code::ITEMS..=code::ARMORS => vec![(
            Fact::Good((command.code - code::ITEMS) as usize, command.id(0)),
            !command.flag(1) || command.flag(2),
        )],
        code::PARTY_MEMBER => vec![(Fact::Actor(command.id(0)), !command.flag(1))],
        code::SHOP | code::SHOP_ROW => {
            vec![(Fact::Good(command.id(0) as usize % 3, command.id(1)), true), (Fact::Gold, true)]
        }
        _ => Vec::new(),
    }
}

/// Whether a route can take its character to another cell.
pub fn displaces(route: &Value) -> bool {
    route::steps(route).any(|(code, _)| matches!(code, 1..=13)) || jumps(route)
}

/// Whether a route goes only where the player could walk.
pub fn keeps_to_the_tiles(route: &Value) -> bool {
    !jumps(route) && !route::steps(route).any(|step| matches!(step.0, route::THROUGH_ON | route::THROUGH_OFF))
}

fn jumps(route: &Value) -> bool {
    route::steps(route).any(|(code, by)| code == route::JUMP && by.iter().any(|by| int(by) != 0))
}

/// Whether the game goes on for a frame or more before the next command.
pub fn waits(command: &Command) -> bool {
    match command.code {
        code::TEXT..=code::SCROLLING_TEXT | code::TRANSFER | 217 | 221 | 222 | 261 | code::BATTLE..=303 | 351 | 352 => {
            true
        }
        code::WAIT => command.int(0) > 0,
        code::MOVE_ROUTE => command.get(1)["wait"] == true,
        code::ANIMATION | code::BALLOON | 223 | 224 => command.flag(2),
        code::SHAKE | 234 | 236 => command.flag(3),
        code::MOVE_PICTURE => command.flag(11),
        _ => false,
    }
}

/// Whether a command can knock the party out, which is game over.
pub fn kills(command: &Command) -> bool {
    (command.code == code::HP && command.flag(2) && command.flag(5))
        || (command.code == code::STATE && !command.flag(2) && command.int(3) == 1)
}

/// What a list does, with all that it calls.
#[derive(Clone, Default, PartialEq)]
pub struct Summary {
    pub reads: BTreeSet<Fact>,
    pub writes: BTreeSet<Fact>,
    /// Whether it transfers, moves or erases someone, fights, or ends the game.
    pub acts: bool,
    /// Whether it transfers the player or ends the game.
    pub leaves: bool,
    /// Whether it reads how the player stands, or walks them.
    pub uses_spot: bool,
    /// Whether it needs to know the map: for its number, its events, or to take the player over its tiles.
    pub uses_map: bool,
    pub has_code: bool,
    pub called: BTreeSet<u32>,
}

impl Summary {
    /// Of the list's own commands.
    pub fn of(list: &List) -> Self {
        let mut summary = Self { called: list.called().collect(), ..Self::default() };
        for command in &list.commands {
            summary.writes.extend(changed(command).into_iter().map(|(fact, _)| fact));
            summary.reads.extend(used_variables(command).into_iter().map(Fact::Variable));
            match command.code {
                code::IF => {
                    summary.reads.extend(tested(command).map(|(fact, _)| fact));
                    summary.uses_spot |= [command.int(0), command.int(1)] == [6, -1];
                }
                code::VARIABLES => {
                    summary.reads.extend(operand(command));
                    summary.uses_spot |= [3, 4, 5].map(|position| command.int(position)) == [3, 5, -1];
                    summary.uses_map |= [3, 4, 5].map(|position| command.int(position)) == [3, 7, 0];
                }
                code::MOVE_ROUTE if displaces(command.get(1)) || route::has(command.get(1), route::THROUGH_ON) => {
                    summary.acts = true;
                    summary.uses_map |= command.int(0) >= 0 || !keeps_to_the_tiles(command.get(1));
                    summary.uses_spot |= command.int(0) < 0;
                }
                code::MOVE_ROUTE if command.get(1)["wait"] == true && command.get(1)["repeat"] == true => {
                    (summary.acts, summary.uses_map) = (true, true)
                }
                code::PLACE_EVENT | code::ERASE_EVENT | code::TILESET | REMOVE => {
                    (summary.acts, summary.uses_map) = (true, true)
                }
                code::TRANSFER | code::GAME_OVER | code::TITLE => (summary.acts, summary.leaves) = (true, true),
                code::BATTLE | code::PLACE_VEHICLE => summary.acts = true,
                OPAQUE => summary.has_code = true,
                _ => summary.acts |= kills(command),
            }
        }
        summary
    }

    pub fn absorb(&mut self, other: &Self) {
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
        self.acts |= other.acts;
        self.leaves |= other.leaves;
        self.uses_spot |= other.uses_spot;
        self.uses_map |= other.uses_map;
        self.has_code |= other.has_code;
    }
}

/// How a variable is used.
#[derive(Clone, Default)]
pub struct Usage {
    /// The constants that it is compared with.
    pub thresholds: BTreeSet<i64>,
    /// Those that page conditions have.
    pub of_pages: BTreeSet<i64>,
    /// Whether something uses its very number, or changes it by arithmetic.
    pub is_computed_with: bool,
}

pub fn usages<'a>(lists: impl Iterator<Item = &'a List>, needs: impl Iterator<Item = Need>) -> BTreeMap<u32, Usage> {
    let mut usages = BTreeMap::<u32, Usage>::new();
    for command in lists.flat_map(|list| &list.commands) {
        let computes = command.code == code::VARIABLES && command.flag(2);
        for id in used_variables(command).into_iter().chain(computes.then(|| range(command)).into_iter().flatten()) {
            usages.entry(id).or_default().is_computed_with = true;
        }
        if command.code == code::IF && command.int(0) == 1 && !command.flag(2) {
            usages.entry(command.id(1)).or_default().thresholds.insert(command.int(3));
        }
    }
    for need in needs {
        if let Need::Variable(id, least) = need {
            let usage = usages.entry(id).or_default();
            usage.thresholds.insert(least);
            usage.of_pages.insert(least);
        }
    }
    usages
}
