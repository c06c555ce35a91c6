//! Switches, variables, gold, items and the party: testing them and changing them.
//!
//! The model follows a variable that is only set, counted by constants, or rolled. Any other is *loose*: a test of it
//! goes both ways unless its number is known at that row.

use std::rc::Rc;

use storyproof_event::{Command, Engine, code, query};
use storyproof_project::Way;

use super::{EventId, Key, Known, Lowerer, State};
use crate::{
    doubt::Doubt,
    draft::{Condition, Note, Script},
    manifest::Ending,
    survey::{self, Fact},
};

/// A roll with more faces than this is followed only if the variable is just compared with constants.
const MOST_FACES: i64 = 32;
/// The verifier computes exactly with a variable that has no more values than this.
const NARROW: i64 = 100;

pub enum Test {
    Exact(Condition),
    /// The player decides.
    Button,
    Doubtful(Doubt),
}

fn holds(left: i64, comparison: usize, right: i64) -> bool {
    [left == right, left >= right, left <= right, left > right, left < right, left != right][comparison]
}

impl Lowerer<'_> {
    /// What is known of a variable's number: itself, a fact of the model that it equals, or nothing.
    pub(super) fn read(&mut self, id: u32, state: &State) -> Option<Known> {
        let known = state.values.get(&id).copied();
        self.learned.carried.extend(known.is_none().then_some(id));
        match known {
            Some(Known::Number(_) | Known::Copy(_)) => known,
            _ => (!self.known.loose.contains(&id)).then_some(Known::Copy(Fact::Variable(id))),
        }
    }

    /// A Conditional Branch's test, and what is known if it holds and if it does not.
    pub(super) fn test(
        &mut self,
        event: Option<EventId>,
        command: &Command,
        state: State,
        script: &mut Script,
    ) -> (Test, [State; 2]) {
        let comparison = |position| command.id(position) as usize % query::SIGNS.len();
        let test = match (survey::tested(command), command.int(0)) {
            (Some((Fact::Variable(id), _)), _) => {
                let right = if command.flag(2) {
                    self.read(command.id(3), &state)
                } else {
                    Some(Known::Number(command.int(3)))
                };
                match (self.read(id, &state), right) {
                    (Some(Known::Number(left)), Some(Known::Number(right))) => {
                        Test::Exact(Condition::Known(holds(left, comparison(4), right)))
                    }
                    // A roll is followed only as far as the constants in the lists tell its faces apart.
                    (Some(Known::Copy(fact)), Some(Known::Number(right)))
                        if !command.flag(2) || !matches!(fact, Fact::Variable(_)) =>
                    {
                        Test::Exact(self.compare(Key::Fact(fact), query::SIGNS[comparison(4)], right))
                    }
                    _ => Test::Doubtful(Doubt::Numbers),
                }
            }
            (Some((Fact::Gold, _)), _) => Test::Exact(self.compare(
                Key::Fact(Fact::Gold),
                query::GOLD_SIGNS[command.id(2) as usize % 3],
                command.int(1),
            )),
            (Some((fact, _)), _) if self.game.worn.contains(&fact) => Test::Doubtful(Doubt::Menu),
            (Some((gear @ Fact::Good(1.., _), _)), _) if !command.flag(2) && !state.gained.contains(&gear) => {
                let (is_held, mut either) = (self.is(Key::Fact(gear)), Script::default());
                either.unless(Doubt::Menu, self.set(Key::Worn, false), self.set(Key::Worn, true));
                script.when(is_held.clone(), either);
                Test::Exact(Condition::all([is_held, !self.is(Key::Worn)]))
            }
            (Some((fact, when_on)), _) => {
                let is_on = match (fact, event) {
                    (Fact::SelfSwitch(letter), Some(event)) => Some(self.is(Key::SelfSwitch(event, letter))),
                    (Fact::SelfSwitch(_), None) => None,
                    _ => Some(self.is(Key::Fact(fact))),
                };
                Test::Exact(is_on.map_or(Condition::Known(false), |is_on| if when_on { is_on } else { !is_on }))
            }
            (_, 6) if command.int(1) < 0 && !state.is_rough && !state.spots.is_empty() => {
                let (facing, others) = state.spots.iter().partition(|spot| Some(spot.way) == Way::of(command.int(2)));
                let states = [facing, others].map(|spots| State { spots: Rc::new(spots), ..state.clone() });
                let is_sure = states.iter().any(|state| state.spots.is_empty());
                return (
                    if is_sure {
                        Test::Exact(Condition::Known(states[1].spots.is_empty()))
                    } else {
                        Test::Doubtful(Doubt::Positions)
                    },
                    states,
                );
            }
            (_, 5) => Test::Doubtful(Doubt::Battles),
            (_, 6) => Test::Doubtful(Doubt::Positions),
            (_, 11) => Test::Button,
            (_, 12) => Test::Doubtful(Doubt::Script(command.text(1).trim().into())),
            (_, 13) => Test::Doubtful(Doubt::Vehicles),
            _ => Test::Doubtful(Doubt::Numbers),
        };
        (test, [state.clone(), state])
    }

    pub(super) fn forget_copies(state: &mut State, is_changed: impl Fn(Fact) -> bool) {
        let stale = state.values.values_mut().filter(|known| matches!(**known, Known::Copy(fact) if is_changed(fact)));
        stale.for_each(|known| *known = Known::Written);
    }

    /// Writes a command that changes what the game remembers.
    pub(super) fn change(&mut self, event: Option<EventId>, command: &Command, state: &mut State, script: &mut Script) {
        let game = self.game;
        if command.code == code::SHOP_ROW {
            return;
        }
        let tests_gear = || game.tested.range(Fact::Good(1, 0)..=Fact::Good(2, u32::MAX)).next().is_some();
        if command.code == code::PARTY_MEMBER && command.flag(1) && tests_gear() {
            script.relies_on(Doubt::Menu);
        }
        for (fact, is_on) in survey::changed(command).into_iter().filter(|(fact, _)| game.can_write(*fact)) {
            match fact {
                Fact::Variable(id) => self.change_variable(event, id, command, state, script),
                _ if !game.matters(fact) => {}
                Fact::Gold | Fact::Good(..) => {
                    let first = usize::from(fact != Fact::Gold);
                    let amount = if command.flag(first + 1) {
                        self.read(command.id(first + 2), state)
                    } else {
                        Some(Known::Number(command.int(first + 2)))
                    };
                    let change = self.gain(fact, amount, command.flag(first));
                    let spares_the_worn = matches!(fact, Fact::Good(1.., _)) && command.flag(1) && !command.flag(4);
                    match spares_the_worn && game.tested.contains(&fact) && !state.gained.contains(&fact) {
                        true => script.unless(Doubt::Menu, change, Script::default()),
                        false => script.append(change),
                    }
                    state.gained.extend(
                        (matches!(fact, Fact::Good(1.., _)) && game.tested.contains(&fact) && is_on).then_some(fact),
                    );
                }
                Fact::SelfSwitch(letter) => {
                    let event = if command.parameters.len() > 2 { Some((command.id(2), command.id(3))) } else { event };
                    event.into_iter().for_each(|event| script.append(self.set(Key::SelfSwitch(event, letter), is_on)));
                }
                Fact::Actor(_) => script.append(self.set(Key::Fact(fact), is_on)),
                Fact::Switch(id) => {
                    script.append(self.set(Key::Fact(fact), is_on));
                    script.append(self.reach_ending(|ending| is_on && ending == Ending::Switch(id)));
                    let is_watched = [state.map(), None]
                        .iter()
                        .any(|map| self.watched.get(map).is_some_and(|ids| ids.contains(&id)));
                    state.turned.extend(is_watched.then_some(id));
                }
            }
            Self::forget_copies(state, |copied| copied == fact);
        }
    }

    pub(super) fn gain(&mut self, fact: Fact, amount: Option<Known>, loses: bool) -> Script {
        let (name, sign) = (self.name(Key::Fact(fact)), if loses { '-' } else { '+' });
        let is_narrow = |id: u32| {
            let constants = self.known.constants.get(&id).into_iter().flatten();
            !self.is_counted(id) && constants.into_iter().all(|number| (0..=NARROW).contains(number))
        };
        match amount {
            Some(Known::Number(amount)) => {
                format!("[Set]: {name} {sign}= {}", amount.clamp(-(1 << 31), 1 << 31)).into()
            }
            Some(Known::Copy(same)) if same == fact && loses => format!("[Set]: {name} = 0").into(),
            Some(Known::Copy(Fact::Variable(id))) if is_narrow(id) => {
                format!("[Set]: {name} {sign}= {}", self.name(Key::Fact(Fact::Variable(id)))).into()
            }
            _ => {
                // Any amount at all is a sum of steps, and the big ones keep playthroughs short.
                let steps: &[i64] = if fact == Fact::Gold { &[1_000_000, 1000, 1] } else { &[99, 1] };
                let ways = steps.iter().map(|step| format!("[Set]: {name} {sign}= {step}").into());
                let (mut round, mut script) = (Script::default(), Script::default());
                round.guess(&Doubt::Numbers, ["[Break]".to_owned().into()].into_iter().chain(ways));
                script.nest("- loop".into(), Note::default(), round);
                script
            }
        }
    }

    pub(super) fn is_counted(&self, id: u32) -> bool {
        self.known.counted.iter().any(|counted| counted.contains(&id))
    }

    /// Whether the model has a value for a variable. For a loose one, that says only which pages are active.
    fn is_kept(&self, id: u32) -> bool {
        let decides_pages = self.game.usages.get(&id).is_some_and(|usage| !usage.of_pages.is_empty());
        self.game.matters(Fact::Variable(id)) && (!self.known.loose.contains(&id) || decides_pages)
    }

    fn store(&mut self, id: u32, number: i64) -> Script {
        let number = number.clamp(i32::MIN.into(), i32::MAX.into());
        self.learned.constants.entry(id).or_default().insert(number);
        if self.is_kept(id) { self.set(Key::Fact(Fact::Variable(id)), number) } else { Script::default() }
    }

    /// Gives a variable a number that the model does not follow.
    fn lose_track(&mut self, id: u32) -> Script {
        self.learned.loose.insert(id);
        let mut script = Script::default();
        if let Some(usage) = self.game.usages.get(&id).filter(|_| self.is_kept(id)) {
            let below = usage.of_pages.first().map(|least| least.saturating_sub(1).min(0));
            let ways: Vec<_> =
                below.into_iter().chain(usage.of_pages.iter().copied()).map(|number| self.store(id, number)).collect();
            script.guess(&Doubt::Numbers, ways);
        }
        script
    }

    /// The first number of each run within `least..=most` that nothing tells apart. `None` if there are too many.
    fn faces(&self, id: u32, least: i64, most: i64) -> Option<Vec<i64>> {
        match self.game.usages.get(&id) {
            _ if self.known.loose.contains(&id) => None,
            Some(usage) if usage.is_computed_with => {
                (most.saturating_sub(least) < MOST_FACES).then(|| (least..=most).collect())
            }
            usage => {
                let edges = usage
                    .into_iter()
                    .flat_map(|usage| &usage.thresholds)
                    .flat_map(|&edge| [edge, edge.saturating_add(1)]);
                let mut faces: Vec<_> =
                    [least].into_iter().chain(edges.filter(|&edge| least < edge && edge <= most)).collect();
                faces.dedup();
                Some(faces)
            }
        }
    }

    /// The operand of Control Variables, if it is no roll.
    fn operand(&mut self, event: Option<EventId>, command: &Command, state: &State) -> Option<Known> {
        let of_all_spots = |this: &mut Self, read: &dyn Fn((i64, i64), Way) -> i64| {
            let mut numbers =
                state.spots.iter().map(|spot| read(this.terrain(spot.map).tiles.place(spot.cell), spot.way));
            numbers.next().filter(|&first| !state.is_rough && numbers.all(|other| other == first))
        };
        let number = match [3, 4, 5, 6].map(|position| command.int(position)) {
            [0, number, ..] => Some(number),
            [2, least, most, _] if least == most => Some(least),
            [1, ..] => return self.read(command.id(4), state),
            [3, 7, 0, _] => state.map().map(i64::from),
            [3, 5, -1, what @ 0..=2] => of_all_spots(self, &|(x, y), way| [x, y, way as i64][what as usize]),
            [3, 5, who, what @ 0..=1] => {
                let id = self.target(event, who, state).filter(|id| !self.known.moved.contains_key(id))?;
                let still = self.game.project.maps[&id.0]
                    .event(id.1)
                    .filter(|event| !event.pages.iter().any(crate::terrain::wanders));
                still.map(|event| [event.x, event.y][what as usize].into())
            }
            _ => return survey::operand(command).map(Known::Copy),
        };
        number.map(Known::Number)
    }

    fn arithmetic(&self, operation: i64, left: i64, right: i64) -> Option<i64> {
        let floored = || {
            left.checked_div(right).map(|quotient| quotient - i64::from(left % right != 0 && (left < 0) != (right < 0)))
        };
        match operation {
            1 => left.checked_add(right),
            2 => left.checked_sub(right),
            3 => left.checked_mul(right),
            4 => floored(),
            _ if self.game.project.engine == Engine::Ace => floored().map(|quotient| left - quotient * right),
            _ => left.checked_rem(right),
        }
        .filter(|&number| i32::try_from(number).is_ok())
    }

    fn count(&mut self, id: u32, amount: i64) -> Script {
        if self.known.loose.contains(&id) || i32::try_from(amount).is_err() {
            return self.lose_track(id);
        }
        self.learned.counted[usize::from(amount < 0)].insert(id);
        if self.is_kept(id) {
            format!("[Set]: {} += {amount}", self.name(Key::Fact(Fact::Variable(id)))).into()
        } else {
            Script::default()
        }
    }

    fn change_variable(
        &mut self,
        event: Option<EventId>,
        id: u32,
        command: &Command,
        state: &mut State,
        script: &mut Script,
    ) {
        let (operation, is_roll) = (command.int(2), command.int(3) == 2 && command.int(4) != command.int(5));
        let (least, most) = (command.int(4).min(command.int(5)), command.int(4).max(command.int(5)));
        let (mut known, sign) = (Known::Written, if operation == 2 { -1 } else { 1 });
        let left = if command.code == code::VARIABLES && operation != 0 { self.read(id, state) } else { None };
        let written = match command.code {
            code::INPUT_NUMBER | code::SELECT_ITEM => self.answer(id, command),
            code::VARIABLES
                if is_roll
                    && operation <= 2
                    && let Some(faces) = self.faces(id, least, most) =>
            {
                let way = |face: i64| {
                    if operation == 0 { self.store(id, face) } else { self.count(id, face.saturating_mul(sign)) }
                };
                let mut roll = Script::default();
                roll.fork(faces.into_iter().map(way).map(|way| (Note::default(), way)).collect());
                roll
            }
            code::VARIABLES if !is_roll && let Some(operand) = self.operand(event, command, state) => {
                match (operation, left, operand) {
                    (0, _, Known::Number(number)) | (_, Some(Known::Number(_)), Known::Number(number))
                        if let Some(number) = if let Some(Known::Number(left)) = left {
                            self.arithmetic(operation, left, number)
                        } else {
                            Some(number)
                        } =>
                    {
                        known = Known::Number(number);
                        self.store(id, number)
                    }
                    (1 | 2, _, Known::Number(amount)) => self.count(id, amount.saturating_mul(sign)),
                    (0, _, Known::Copy(fact)) if !matches!(fact, Fact::Variable(_)) => {
                        known = operand;
                        self.lose_track(id)
                    }
                    _ => self.lose_track(id),
                }
            }
            _ => self.lose_track(id),
        };
        script.append(written);
        state.values.insert(id, known);
    }

    /// The player types a number or picks an item.
    fn answer(&mut self, id: u32, command: &Command) -> Script {
        let is_pick = command.code == code::SELECT_ITEM;
        let most = if is_pick {
            self.game.project.goods[0].iter().last().map_or(0, |(id, _)| id.into())
        } else {
            10i64.pow(command.id(1).min(9)) - 1
        };
        let mut script = Script::default();
        let Some(faces) = self.faces(id, is_pick.into(), most) else {
            script.offer(vec![("anything".into(), Note::default(), self.lose_track(id))]);
            return script;
        };
        let mut options = Vec::from_iter(is_pick.then(|| ("cancel".into(), Note::default(), self.store(id, 0))));
        for face in faces {
            let (item, mut inside) = (Fact::Good(0, face as u32), Script::default());
            let is_named = is_pick
                && self.game.tested.contains(&item)
                && self.game.usages.get(&id).is_some_and(|usage| usage.thresholds.contains(&face));
            let listed = if self.game.project.engine == Engine::Ace || !command.flag(1) { 2 } else { command.id(1) };
            if is_named
                && self.game.project.goods[0].get(face as u32).is_none_or(|item| u32::from(item.itype_id) != listed)
            {
                continue;
            } else if is_named {
                inside.act(format!("- {}", self.name(Key::Fact(item))));
            }
            inside.append(self.store(id, face));
            let note = Note { doubt: (is_pick && !is_named).then_some(Doubt::Menu), ..Note::default() };
            options.push((if is_pick { self.game.describe(item) } else { format!("type {face}") }, note, inside));
        }
        script.offer(options);
        script
    }
}
