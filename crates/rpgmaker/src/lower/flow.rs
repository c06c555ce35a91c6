//! Branches, loops, labels and calls.

use std::{collections::BTreeMap, ops::Range};

use storyproof_event::{
    Command, code,
    form::{self, Cancel},
};
use storyproof_project::Place;

use super::{EventId, Key, Known, Lowerer, State, values::Test};
use crate::{
    doubt::Doubt,
    draft::{Condition, Content, Note, Passage, Script, Words},
    manifest::Ending,
    program::{List, OPAQUE},
    recursion::ENTER,
    survey::{self, Fact},
};

/// A branch that stands deeper than this becomes a block of its own.
const DEEPEST_BRANCH: usize = 30;
/// The engines stop with an error at this depth of calls.
const DEEPEST_CALL: usize = 100;

/// Which of the engine's interpreters runs a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// The one that holds the player still.
    Main,
    /// The same, for an autorun that shares its map with others, so that it matters whether it waits.
    Shared,
    /// Its own.
    Parallel,
    /// That of a parallel list that has called it, or a battle's.
    Aside,
}

/// One list being written.
pub struct Run<'a> {
    pub place: Place,
    pub list: &'a List,
    /// The event whose self switches it has.
    pub event: Option<EventId>,
    pub mode: Mode,
    /// What is known at each row that is jumped to.
    entries: BTreeMap<usize, State>,
    has_grown: bool,
    /// What is known when it ends.
    exit: Option<State>,
    /// How a parallel list finds the player when it goes on.
    fresh: State,
    depth: usize,
}

impl Run<'_> {
    fn enter(&mut self, row: usize, state: State) {
        let joined = State::join(self.entries.get(&row).cloned(), Some(state));
        if joined.as_ref() != self.entries.get(&row) {
            self.entries.extend(joined.map(|state| (row, state)));
            self.has_grown = true;
        }
    }

    pub fn stop(&mut self, state: State, script: &mut Script) {
        script.push(Words::Stop, true);
        self.exit = State::join(self.exit.take(), Some(state));
    }

    fn label(&self, name: &str) -> Option<usize> {
        self.list.commands.iter().position(|row| row.code == code::LABEL && row.text(0) == name)
    }
}

impl<'a> Lowerer<'a> {
    /// A script that runs the list at `place`, and what is known after it. `None` if it never comes back.
    pub fn list(&mut self, place: Place, event: Option<EventId>, mode: Mode, state: &State) -> (Script, Option<State>) {
        let game = self.game;
        let (Some(list), Some(summary)) =
            (game.unwound.get(&place).or(game.lists.get(&place)), game.summaries.get(&place))
        else {
            return (Script::default(), Some(state.clone()));
        };
        // It is told only what it can use, so that most calls of it are one and the same.
        let mentions =
            |id: &u32| [&summary.reads, &summary.writes].iter().any(|facts| facts.contains(&Fact::Variable(*id)));
        let is_local = summary.acts
            || summary.uses_spot
            || summary.uses_map
            || (mode != Mode::Aside && game.parallels.contains_key(&state.map()));
        let has_self = summary.uses_map
            || [&summary.reads, &summary.writes]
                .iter()
                .any(|facts| facts.last().is_some_and(|fact| matches!(fact, Fact::SelfSwitch(_))));
        let given = State {
            spots: if is_local { state.spots.clone() } else { Default::default() },
            is_rough: state.is_rough && is_local,
            values: state.values.iter().filter(|(id, _)| mentions(id)).map(|(id, known)| (*id, *known)).collect(),
            is_sure: state.is_sure && is_local,
            has_acted: false,
            turned: state.turned.clone(),
            gained: state.gained.clone(),
        };
        let call = (place, event.filter(|_| has_self), mode, given);
        let (script, exit) = self.calls.get(&call).cloned().unwrap_or_else(|| {
            let written = self.write(place, list, call.1, mode, call.3.clone());
            self.calls.insert(call, written.clone());
            written
        });
        let after = |mut exit: State| {
            let kept = state.values.iter().filter(|(id, _)| !mentions(id));
            let is_stale =
                |known: &Known| matches!(known, Known::Copy(fact) if summary.writes.contains(fact) || summary.acts);
            exit.values.extend(kept.map(|(id, known)| (*id, if is_stale(known) { Known::Written } else { *known })));
            exit.has_acted |= state.has_acted;
            if is_local || !exit.spots.is_empty() {
                exit
            } else {
                State { spots: state.spots.clone(), is_rough: state.is_rough, is_sure: state.is_sure, ..exit }
            }
        };
        (script, exit.map(after))
    }

    pub fn write(
        &mut self,
        place: Place,
        list: &'a List,
        event: Option<EventId>,
        mode: Mode,
        state: State,
    ) -> (Script, Option<State>) {
        if self.depth >= DEEPEST_CALL {
            return (self.set(Key::Crash, "1 / 0"), None);
        }
        self.depth += 1;
        let fresh = State::at(state.spots.iter().copied(), true);
        let mut run =
            Run { place, list, event, mode, entries: BTreeMap::new(), has_grown: true, exit: None, fresh, depth: 0 };
        let mut passage = Passage::default();
        while std::mem::take(&mut run.has_grown) {
            let from = |this: &mut Self, run: &mut Run<'a>, row: usize, state: State| {
                let (script, exit) = this.rows(run, row..list.commands.len(), state);
                run.exit = State::join(run.exit.take(), exit);
                script
            };
            passage.start = from(self, &mut run, 0, state.clone());
            passage.blocks.clear();
            while let Some((&row, state)) =
                run.entries.range(passage.blocks.last().map_or(0, |block| block.0 + 1)..).next()
            {
                let state = state.clone();
                passage.blocks.push((row, from(self, &mut run, row, state)));
            }
        }
        self.depth -= 1;

        let mut start = Script::default();
        for &row in self
            .learned
            .phases
            .get(&place)
            .filter(|_| mode == Mode::Parallel)
            .cloned()
            .iter()
            .flatten()
            .filter(|row| run.entries.contains_key(row))
        {
            let (mut goes_on, mut either) = (Script::default(), self.set(Key::Phase(place), 0));
            goes_on.push(Words::Jump(row), true);
            // It starts over if its page has been inactive in between.
            either.unless(Doubt::Parallel, goes_on, Script::default());
            start.when(self.compare(Key::Phase(place), "==", row as i64), either);
        }
        if !self.game.unwound.contains_key(&place)
            && self.game.lists.get(&place).is_some_and(|own| std::ptr::eq(own, list))
        {
            start.append(self.entering(place));
        }
        start.append(std::mem::take(&mut passage.start));
        start.come_from(0, list.origins[0]);
        (self.passage(Some(place), Passage { start, ..passage }), run.exit)
    }

    fn entering(&mut self, place: Place) -> Script {
        let mut script = Script::default();
        script.reaches(place);
        script.append(self.reach_ending(|ending| ending.place() == Some(place)));
        script
    }

    /// The game goes on after an ending, through its credits, so each is a way that the player may take at once or later.
    pub fn reach_ending(&mut self, is_reached: impl Fn(Ending) -> bool) -> Script {
        let mut script = Script::default();
        for (number, _) in (1..).zip(self.game.manifest.endings.values()).filter(|(_, ending)| is_reached(**ending)) {
            let ways = [format!("[Ending]: {number}").into(), self.set(Key::Ended, number)];
            script.fork(ways.map(|way| (Note::default(), way)).into());
        }
        script
    }

    /// Lets a game that has reached an ending stop here, so that a last screen that stays for ever is no fault.
    pub fn may_end(&mut self) -> Script {
        let mut script = Script::default();
        for number in 1..=self.game.manifest.endings.len() as i64 {
            let mut ends = Script::default();
            ends.fork(
                [format!("[Ending]: {number}").into(), Script::default()].map(|way| (Note::default(), way)).into(),
            );
            script.when(self.compare(Key::Ended, "==", number), ends);
        }
        script
    }

    /// Ends a parallel list's turn. It goes on at `row`.
    fn pause(&mut self, run: &mut Run<'a>, row: usize, state: State, script: &mut Script) {
        if self.game.acts(run.place) {
            self.learned.phases.entry(run.place).or_default().insert(row);
            script.append(self.set(Key::Phase(run.place), row));
            run.enter(row, run.fresh.clone());
        }
        run.stop(state, script);
    }

    fn jump(&mut self, run: &mut Run<'a>, from: usize, to: usize, mut state: State, script: &mut Script) {
        let waits = || {
            run.list.commands[to..from]
                .iter()
                .any(|row| survey::waits(row) || (row.code == code::IF && survey::tested(row).is_none()))
        };
        match run.mode {
            _ if to > from => {}
            Mode::Parallel => return self.pause(run, to, state, script),
            Mode::Aside if waits() => {
                // Its caller's page may change, or the battle end, while it goes round.
                let mut leaves = Script::default();
                run.stop(state.clone(), &mut leaves);
                script.guess(&Doubt::Parallel, [Script::default(), leaves]);
            }
            Mode::Aside => {}
            Mode::Main | Mode::Shared => {
                script.append(self.may_end());
                let reads = &self.game.summaries[&run.place].reads;
                let can_end_it = |this: &Self, place| {
                    this.informs(place, reads.iter().copied()) || this.game.summaries[&place].leaves
                };
                self.meanwhile(&mut state, script, can_end_it);
            }
        }
        script.push(Words::Jump(to), true);
        run.enter(to, state);
    }

    /// The rows of the block that `opener` opens, and the note that says when it is reached.
    pub(super) fn block(&mut self, run: &mut Run<'a>, opener: usize, state: State) -> (Note, Script, Option<State>) {
        let (end, origin) = (form::after_block(&run.list.commands, opener), run.list.origins[opener]);
        let content = (end > opener + 2).then_some(Content { place: origin.place, branch: Some(origin.row) });
        run.depth += 1;
        let (script, exit) = if run.depth > DEEPEST_BRANCH {
            let mut script = Script::default();
            self.jump(run, opener, opener + 1, state, &mut script);
            (script, None)
        } else {
            self.rows(run, opener + 1..end, state)
        };
        run.depth -= 1;
        (Note { origin: Some(origin), content, doubt: None }, script, exit)
    }

    /// The rows that open the branches of the command at `at`.
    pub(super) fn openers(list: &[Command], at: usize, codes: std::ops::RangeInclusive<u32>) -> Vec<usize> {
        let is_one =
            |row: &usize| list.get(*row).is_some_and(|row| codes.contains(&row.code) && row.indent == list[at].indent);
        std::iter::successors(Some(at + 1).filter(is_one), |&row| Some(form::after_block(list, row)).filter(is_one))
            .collect()
    }

    fn rows(&mut self, run: &mut Run<'a>, rows: Range<usize>, state: State) -> (Script, Option<State>) {
        let (list, mut script, mut state, mut at) = (&run.list.commands, Script::default(), Some(state), rows.start);
        while let Some(before) = state.take_if(|_| at < rows.end) {
            let first = script.0.len();
            state = match run.list.doubts[at].as_ref().filter(|_| list[at].code != OPAQUE) {
                None => self.command(run, at, before, &mut script),
                Some(doubt) => {
                    let mut runs = Script::default();
                    let after = self.command(run, at, before.clone(), &mut runs);
                    script.guess(doubt, [runs, Script::default()]);
                    State::join(after, Some(before))
                }
            };
            script.come_from(first, run.list.origins[at]);
            state.iter_mut().for_each(|state| state.has_acted |= script.0[first..].iter().any(|line| line.acts));
            // Whatever opens a block has written it, and a walk that comes out of one branch passes the others by.
            at = if code::opens_block(list[at].code) { form::after_block(list, at) } else { at + 1 };
        }
        (script, state)
    }

    fn command(&mut self, run: &mut Run<'a>, at: usize, mut state: State, script: &mut Script) -> Option<State> {
        let (list, command) = (&run.list.commands, &run.list.commands[at]);
        if survey::waits(command) {
            let may_act = |row: &Command| {
                row.code == code::COMMON_EVENT
                    || !(code::leaves_the_story_alone(row.code)
                        || matches!(row.code, code::END | code::TEXT | code::IF_END))
            };
            match run.mode {
                Mode::Shared => script.append(self.set(Key::Waited, true)),
                Mode::Parallel if state.has_acted && list[at..].iter().any(may_act) => {
                    self.pause(run, at, state, script);
                    return None;
                }
                _ => {}
            }
        }
        let turns_again = command.code == code::SWITCHES && survey::range(command).any(|id| state.turned.contains(&id));
        if matches!(run.mode, Mode::Main | Mode::Shared) && (turns_again || command.code == code::TRANSFER) {
            let turned = std::mem::take(&mut state.turned);
            // A common event still sees a switch after a transfer.
            let would_miss_it = |this: &Self, place| {
                (turns_again || matches!(place, Place::Page { .. }))
                    && this.game.watched_by(place).any(|fact| matches!(fact, Fact::Switch(id) if turned.contains(&id)))
            };
            self.meanwhile(&mut state, script, would_miss_it);
        }
        if matches!(run.mode, Mode::Main | Mode::Shared) && command.code == code::IF && state.has_acted {
            self.hear_answers(run, at, &mut state, script);
        }
        let target = match command.code {
            code::IF => return self.branches(run, at, state, script),
            code::CHOICES => return self.choices(run, at, state, script),
            code::BATTLE => return self.battle(run, at, state, script),
            code::MOVE_ROUTE => return self.route(run, at, state, script),
            code::TRANSFER => return self.transfer(run, command, state, script),
            code::COMMON_EVENT => {
                let event = run
                    .event
                    .filter(|event| state.spots.is_empty() || state.spots.iter().any(|spot| spot.map == event.0));
                let mode = if run.mode == Mode::Parallel { Mode::Aside } else { run.mode };
                let (call, exit) = self.list(Place::CommonEvent(command.id(0)), event, mode, &state);
                script.append(call);
                return exit;
            }
            code::EXIT | code::ABORT_BATTLE
                if command.code == code::EXIT || matches!(run.place, Place::Troop { .. }) =>
            {
                run.stop(state, script);
                return None;
            }
            code::GAME_OVER | code::TITLE => {
                script.act("[GameOver]");
                return None;
            }
            code::LOOP => Some(at + 1),
            code::REPEAT => list[..at].iter().rposition(|row| row.indent <= command.indent).map(|head| head + 1),
            code::BREAK => {
                let ends_its_loop = |(offset, row): (usize, &Command)| {
                    row.code == code::REPEAT
                        && !list[at..at + offset]
                            .iter()
                            .any(|other| other.code == code::LOOP && other.indent == row.indent)
                };
                Some(list[at..].iter().enumerate().position(ends_its_loop).map_or(list.len(), |offset| at + offset + 1))
            }
            code::JUMP => run.label(command.text(0)).map(|label| label + 1),
            code::LABEL => (run.label(command.text(0)) == Some(at)
                && list.iter().any(|row| row.code == code::JUMP && row.text(0) == command.text(0)))
            .then_some(at + 1),
            _ => None,
        };
        if let Some(target) = target {
            self.jump(run, at, target, state, script);
            return None;
        }
        match command.code {
            ENTER => script.append(self.entering(run.list.origins[at].place)),
            OPAQUE => run.list.doubts[at].iter().for_each(|doubt| script.relies_on(doubt.clone())),
            code::SHOP => {
                self.shop(&list[at..=at + form::continuation(list, at, code::SHOP_ROW).len()], &mut state, script)
            }
            _ if survey::kills(command) => {
                script.guess(&Doubt::Numbers, [Script::default(), "[GameOver]".to_owned().into()])
            }
            _ => {
                self.change(run.event, command, &mut state, script);
                self.displace(run.event, command, &state, script);
            }
        }
        Some(state)
    }

    fn branches(&mut self, run: &mut Run<'a>, at: usize, state: State, script: &mut Script) -> Option<State> {
        let list = &run.list.commands;
        let otherwise =
            Some(form::after_block(list, at)).filter(|&row| list.get(row).is_some_and(|row| row.code == code::ELSE));
        let (test, [if_true, if_false]) = self.test(run.event, &list[at], state, script);
        let can_be = |truth: bool| !matches!(test, Test::Exact(Condition::Known(known)) if known != truth);
        let then = can_be(true).then(|| self.block(run, at, if_true));
        let otherwise = can_be(false).then(|| match otherwise {
            Some(row) => self.block(run, row, if_false),
            None => (Note::default(), Script::default(), Some(if_false)),
        });
        let (mut ways, mut exit) = (Vec::new(), None);
        for (note, inside, after) in then.into_iter().chain(otherwise) {
            exit = State::join(exit, after);
            ways.push((note, inside));
        }
        let says_something = |(note, inside): &(Note, Script)| note.content.is_some() || !inside.0.is_empty();
        match test {
            Test::Exact(Condition::Text(text)) if ways.iter().any(says_something) => {
                let wanted = if says_something(&ways[1]) { 2 } else { 1 };
                ways.into_iter()
                    .zip([format!("- if {text}"), "- else".into()])
                    .take(wanted)
                    .for_each(|((note, inside), bullet)| script.nest(bullet, note, inside));
            }
            Test::Doubtful(doubt) => script.fork(
                ways.into_iter().map(|(note, inside)| (Note { doubt: Some(doubt.clone()), ..note }, inside)).collect(),
            ),
            Test::Button if run.mode != Mode::Parallel && ways.iter().any(|way| way.1.acts()) => {
                script.offer(
                    ways.into_iter()
                        .zip(["press the button", "do not"])
                        .map(|((note, inside), words)| (words.into(), note, inside))
                        .collect(),
                );
            }
            _ => script.fork(ways),
        }
        exit
    }

    fn choices(&mut self, run: &mut Run<'a>, at: usize, state: State, script: &mut Script) -> Option<State> {
        let (list, command) = (&run.list.commands, &run.list.commands[at]);
        let (openers, labels) = (Self::openers(list, at, code::WHEN..=code::WHEN_CANCEL), form::options(command));
        let can_leave = Cancel::of(self.game.project.engine, command) == Cancel::Leaves;
        let (mut options, mut exit) = (Vec::new(), None);
        for position in 0..(labels.len() + usize::from(can_leave)).max(1) {
            let is_its = |row: &&usize| match list[**row].code {
                code::WHEN => list[**row].int(0) == position as i64,
                _ => position == labels.len(),
            };
            let (note, inside, after) = match openers.iter().find(is_its) {
                Some(&row) => self.block(run, row, state.clone()),
                None => (Note::default(), Script::default(), Some(state.clone())),
            };
            exit = State::join(exit, after);
            options.push((
                labels.get(position).map_or("cancel", |label| label.as_str().unwrap_or_default()).into(),
                note,
                inside,
            ));
        }
        script.offer(options);
        exit
    }
}
