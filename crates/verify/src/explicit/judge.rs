//! Reads the verdicts off the graph.
//!
//! Whatever lies beyond a state that was not fully expanded is unknown, so such a state counts as
//! able to reach anything. A search that was cut short therefore still finds only real problems.
//!
//! Opaque host code appears as states of its own. A host condition is taken both ways and a host
//! command as doing nothing; each verdict is then worked out again without that favour, to learn
//! whether it rests on it.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use storyproof_diagnostic::Code;
use storyproof_engine::{
    Fault, Input, Outcome, Pause,
    interpreter::{At, Halt},
};
use storyproof_story::*;

use super::{
    chains, dead_ends,
    graph::{Graph, Passage, States},
};
use crate::space::{Expander, Runaway, Sightings, Space, too_many_values};
use crate::{
    Undecided,
    evidence::{Evidence, Problem, ProblemKind},
};

/// How many causes of one kind of problem are reported.
const MOST_CAUSES: usize = 25;

pub struct Judge<'a> {
    pub space: &'a Space<'a>,
    pub graph: &'a Graph,
    pub story: &'a Story,
    /// The host code met in some play that nobody has vouched for.
    commands: Vec<HostId>,
    conditions: Vec<HostId>,
    evidence: Evidence,
}

pub fn judge<'a>(space: &'a Space<'a>, graph: &'a Graph, sightings: &Sightings) -> Evidence {
    let story = space.story();
    let (mut commands, mut conditions) = (BTreeSet::new(), BTreeSet::new());
    for place in &graph.places {
        match place.control.pause {
            Pause::Host(code) if story[code].is_unvouched() => _ = commands.insert(code),
            Pause::Ask(code) if story[code].is_unvouched() => _ = conditions.insert(code),
            _ => {}
        }
    }
    let evidence = Evidence {
        strategy: "explicit",
        states: graph.len() as u64,
        relied_on: commands.clone(),
        ..Evidence::default()
    };
    let mut judge = Judge {
        space,
        graph,
        story,
        commands: Vec::from_iter(commands),
        conditions: Vec::from_iter(conditions),
        evidence,
    };
    judge.ends();
    judge.loops_through_chance(sightings.longest_chain);
    judge.traps();
    judge.softlocks();
    story.ids().for_each(|rule| judge.rule(rule));
    judge.warnings(sightings);
    judge.evidence
}

impl Judge<'_> {
    /// Why the graph is not the whole story, if it is not.
    fn incompleteness(&self) -> Option<String> {
        let cut =
            self.graph.cut_by.map(|limit| limit.reason(&format!("after {} states, the search", self.graph.len())));
        cut.or_else(|| Some(too_many_values(self.story, self.space.reduced.sampled?)))
    }

    fn is_open(&self, state: u32) -> bool {
        match self.graph.pause(state) {
            Pause::Over(_) => false,
            Pause::Roaming if self.space.reduced.sampled.is_some() => true,
            _ => state as usize >= self.graph.expanded(),
        }
    }

    /// The unvouched host code that a state waits for.
    fn opaque(&self, state: u32) -> Option<HostId> {
        match self.graph.pause(state) {
            Pause::Host(code) | Pause::Ask(code) if self.story[code].is_unvouched() => Some(code),
            _ => None,
        }
    }

    fn is_opaque_command(&self, state: u32) -> bool {
        matches!(self.graph.pause(state), Pause::Host(_)) && self.opaque(state).is_some()
    }

    /// The states from which a goal may follow, or of which that is not known.
    fn may_reach(&self, is_goal: impl Fn(u32) -> bool + Sync + Send) -> States {
        self.graph.reaching(|state| if is_goal(state) || self.is_open(state) { Passage::Goal } else { Passage::Any })
    }

    /// The states from which a goal can follow however the host answers. A host command is passed as `command` says.
    fn surely_reach(&self, command: Passage, is_goal: impl Fn(u32) -> bool + Sync + Send) -> States {
        self.graph.reaching(|state| match self.opaque(state) {
            _ if is_goal(state) => Passage::Goal,
            Some(_) if self.is_opaque_command(state) => command,
            Some(_) => Passage::All,
            None => Passage::Any,
        })
    }

    /// Notes the host conditions whose answer decides whether a `subject` can reach a goal.
    fn rely_on_answers(
        &mut self,
        is_subject: impl Fn(u32) -> bool + Sync + Send,
        is_goal: impl Fn(u32) -> bool + Sync + Send,
    ) {
        if self.conditions.is_empty() {
            return;
        }
        let (may, must) =
            (self.may_reach(&is_goal), self.surely_reach(Passage::Any, |state| is_goal(state) || self.is_open(state)));
        let depends = |state| may.has(state) && !must.has(state);
        if self.graph.all().any(|state| is_subject(state) && depends(state)) {
            let asked: BTreeSet<_> =
                self.graph.all().filter(|&state| depends(state)).filter_map(|state| self.opaque(state)).collect();
            self.evidence.relied_on.extend(asked);
        }
    }

    /// The inputs that lead along `path`.
    pub fn inputs(&self, path: &[u32]) -> Vec<Input> {
        let edge = |expander: &mut Expander<'_>, pair: &[u32]| {
            dead_ends::edge(self.graph, expander, pair[0], pair[1]).map(|edge| edge.0)
        };
        path.par_windows(2).with_min_len(1 << 10).map_init(|| Expander::new(self.space), edge).flatten_iter().collect()
    }

    /// Reports problems, each with the state that shows it. `is_certain` holds in the states that show one
    /// whatever host code does from there on.
    fn report(&mut self, found: Vec<(ProblemKind, u32)>, is_certain: impl Fn(u32) -> bool + Sync + Send) {
        let mut problems = Vec::new();
        for (kind, state) in found {
            let path = self.graph.path_to(state);
            let mut excuses: BTreeSet<_> = path.iter().filter_map(|&state| self.opaque(state)).collect();
            excuses.extend(self.commands.iter().filter(|_| !is_certain(state)));
            problems.push(Problem { kind, witness: Some(self.inputs(&path)), excuses: Vec::from_iter(excuses) });
        }
        let all_excused = !problems.is_empty() && problems.iter().all(|problem| !problem.excuses.is_empty());
        if all_excused && self.surely_reach(Passage::Blocked, &is_certain).has(0) {
            problems[0].excuses.clear();
        }
        self.evidence.problems.append(&mut problems);
    }

    /// Reports that something never happens, if the whole graph was seen. Otherwise it is undecided.
    fn report_absence(&mut self, kind: ProblemKind, code: Code, subject: String) {
        match self.incompleteness() {
            None => self.evidence.problems.push(Problem { kind, witness: None, excuses: self.commands.clone() }),
            Some(reason) => self.evidence.undecided.push(Undecided { code, subject, reason }),
        }
    }

    /// Notes that there may be more of a problem than was found.
    fn leave_open(&mut self, code: Code, subject: String) {
        self.evidence.undecided.extend(self.incompleteness().map(|reason| Undecided { code, subject, reason }));
    }

    /// The subjects from which no goal can follow. `causes` picks those to report, given the states that can reach one.
    fn report_stuck(
        &mut self,
        is_subject: impl Fn(u32) -> bool + Sync + Send,
        is_goal: impl Fn(u32) -> bool + Sync + Send,
        causes: impl FnOnce(&Self, &States, Vec<u32>) -> Vec<(ProblemKind, u32)>,
    ) {
        let may = self.may_reach(&is_goal);
        let is_stuck = |state| !may.has(state) && is_subject(state);
        // The others follow from these: the first stuck subjects on their way from the start.
        let is_first = |state| {
            let mut earlier =
                std::iter::successors(Some(state), |&state| (state > 0).then(|| self.graph.parents[state as usize]))
                    .skip(1);
            earlier.find(|&state| may.has(state) || is_subject(state)).is_none_or(|state| may.has(state))
        };
        let first: Vec<u32> = self.graph.all().filter(|&state| is_stuck(state) && is_first(state)).collect();
        if !first.is_empty() {
            let could = (!self.commands.is_empty())
                .then(|| self.may_reach(|state| is_goal(state) || self.is_opaque_command(state)));
            let found = causes(self, &may, first);
            self.report(found, |state| is_stuck(state) && !could.as_ref().is_some_and(|could| could.has(state)));
        }
        self.rely_on_answers(is_subject, is_goal);
    }

    /// One state for each line at which some of `states` wait.
    fn one_a_line(&self, states: Vec<u32>, kind: impl Fn() -> ProblemKind) -> Vec<(ProblemKind, u32)> {
        let mut lines = foldhash::HashSet::default();
        let is_new = |state: &u32| lines.insert(self.graph.place(*state).control.at);
        states.into_iter().filter(is_new).take(MOST_CAUSES).map(|state| (kind(), state)).collect()
    }

    /// Endings, faults and chains that never stop: each is one state.
    fn ends(&mut self) {
        let graph = self.graph;
        let ends: Vec<u32> = graph.all().filter(|&state| matches!(graph.pause(state), Pause::Over(_))).collect();
        for (ending, declared) in self.story.rows::<EndingId>() {
            let end = ends.iter().copied().find(|&end| graph.pause(end) == Pause::Over(Outcome::Ending(ending)));
            self.evidence.endings.push(end.map(|end| self.inputs(&graph.path_to(end))));
            match end {
                Some(end) => self.rely_on_answers(|state| state == 0, |state| state == end),
                None => self.report_absence(
                    ProblemKind::EndingUnreachable(ending),
                    Code::EndingUnreachable,
                    declared.name.clone(),
                ),
            }
        }
        for end in ends {
            let kind = match (graph.pause(end), graph.place(end).runaway) {
                (_, Some(Runaway { is_endless: Some(true), .. })) => ProblemKind::EffectLoop,
                (_, Some(Runaway { is_endless, heading })) => {
                    let reason =
                        "the chain outlasts the engine's limit, and whether it would ever end could not be told".into();
                    let subject = self.story.full_name(heading);
                    self.evidence.undecided.extend(is_endless.is_none().then_some(Undecided {
                        code: Code::EffectLoop,
                        subject,
                        reason,
                    }));
                    ProblemKind::Runaway
                }
                (Pause::Over(Outcome::Fault(Fault::DivisionByZero(expr))), _) => ProblemKind::DivisionByZero(expr),
                _ => continue,
            };
            self.report(vec![(kind, end)], |state| state == end);
        }
        self.leave_open(Code::EffectLoop, String::new());
        if !self.story.divisions.is_empty() {
            self.leave_open(Code::Fault, String::new());
        }
    }

    fn is_end_of_game(graph: &Graph, state: u32) -> bool {
        matches!(graph.pause(state), Pause::Over(_))
            && graph.place(state).runaway.is_none_or(|runaway| runaway.is_endless != Some(true))
    }

    /// Chains in which chance or the host has a say, but no way out.
    fn loops_through_chance(&mut self, longest_chain: u32) {
        let graph = self.graph;
        if !graph.places.iter().any(|place| chains::is_within_chain(place.control.pause)) {
            return;
        }
        let is_within = |state| chains::is_within_chain(graph.pause(state));
        // One that only leads to an endless chain has been reported with that chain.
        let is_way_out = |state| !is_within(state) && graph.pause(state) != Pause::Ready;
        self.report_stuck(is_within, is_way_out, |judge, _, first| judge.one_a_line(first, || ProblemKind::EffectLoop));
        if let Some(path) = chains::too_long(self.space, graph, longest_chain) {
            let excuses = path.iter().filter_map(|&state| self.opaque(state)).collect();
            self.evidence.problems.push(Problem {
                kind: ProblemKind::Runaway,
                witness: Some(self.inputs(&path)),
                excuses,
            });
        }
    }

    /// Prompts from which neither roaming nor an end of game can follow.
    fn traps(&mut self) {
        let graph = self.graph;
        let is_way_out = |state| graph.pause(state) == Pause::Roaming || Self::is_end_of_game(graph, state);
        self.report_stuck(
            |state| graph.pause(state).is_prompt(),
            is_way_out,
            |judge, _, first| judge.one_a_line(first, || ProblemKind::Trap),
        );
    }

    fn softlocks(&mut self) {
        let graph = self.graph;
        let is_ending = |state| matches!(graph.pause(state), Pause::Over(Outcome::Ending(_)));
        if !self.story.endings.is_empty() {
            self.report_stuck(
                |state| graph.pause(state) == Pause::Roaming,
                is_ending,
                |judge, may, first| {
                    let dead_ends = dead_ends::causes(judge, may, &first, is_ending, MOST_CAUSES);
                    dead_ends.into_iter().map(|(dead_end, state)| (ProblemKind::Softlock(dead_end), state)).collect()
                },
            );
        }
        self.leave_open(Code::Softlock, String::new());
    }

    fn rule(&mut self, id: RuleId) {
        let (space, graph, rule) = (self.space, self.graph, &self.story[id]);
        let is_roaming = |state| graph.pause(state) == Pause::Roaming;
        let value = |state| {
            if is_roaming(state) {
                space.read(graph.state(state), |reader| reader.holds(rule.condition))
            } else {
                Ok(false)
            }
        };
        let holds = |state| value(state) == Ok(true);
        if self.story.may_fault(rule.condition)
            && let Some((state, Err(Halt::DivisionByZero(expr)))) =
                graph.all().map(|state| (state, value(state))).find_first(|found| found.1.is_err())
        {
            self.report(vec![(ProblemKind::RuleFault(id, expr), state)], |state| value(state).is_err());
        }
        let (problems, subject) = (self.evidence.problems.len(), self.story.spell_rule(id));
        match rule.kind {
            RuleKind::Possible if graph.all().any(holds) => return self.rely_on_answers(|state| state == 0, holds),
            RuleKind::Possible => return self.report_absence(ProblemKind::NotPossible(id), Code::RuleBroken, subject),
            RuleKind::Never => self.report(
                Vec::from_iter(
                    graph.all().filter(|&state| holds(state)).min().map(|state| (ProblemKind::NeverBroken(id), state)),
                ),
                holds,
            ),
            RuleKind::AlwaysPossible => self.report_stuck(is_roaming, holds, |judge, may, first| {
                let dead_ends = dead_ends::causes(judge, may, &first[..1], holds, 1);
                dead_ends
                    .into_iter()
                    .map(|(dead_end, state)| (ProblemKind::NotAlwaysPossible(id, dead_end), state))
                    .collect()
            }),
        }
        if self.evidence.problems.len() == problems {
            self.leave_open(Code::RuleBroken, subject);
        }
    }

    fn warnings(&mut self, sightings: &Sightings) {
        let unentered = self.story.ids::<MarkId>().filter(|mark| !sightings.entered[mark.index()]);
        if self.incompleteness().is_none() {
            let dead = |mark| Problem { kind: ProblemKind::Dead(mark), witness: None, excuses: self.commands.clone() };
            self.evidence.problems.extend(unentered.map(dead));
        } else if unentered.count() > 0 {
            self.leave_open(Code::DeadContent, String::new());
        }
        let mut report = |found: &BTreeMap<Pc, (u32, Input)>, kind: fn(Pc) -> ProblemKind| {
            for (&pc, &(state, input)) in found {
                let witness = self.witness_through(state, input);
                self.evidence.problems.push(Problem { kind: kind(pc), witness: Some(witness), excuses: Vec::new() });
            }
        };
        report(&sightings.overdraws, ProblemKind::Overdraw);
        report(&sightings.flee_loops, ProblemKind::FleeLoop);
        let takes = self.story.rows::<Pc>().filter(|(_, instr)| matches!(instr, Instr::Take(..)));
        if takes.count() > sightings.overdraws.len() {
            self.leave_open(Code::Overdraw, String::new());
        }
        if self.story.battles.iter().filter(|battle| battle.flee.is_some()).count() > sightings.flee_loops.len() {
            self.leave_open(Code::FleeLoop, String::new());
        }
    }

    /// The way to `state`, then `input`, then rolls for any dice that it comes to, since a witness leaves none to the seed.
    fn witness_through(&self, state: u32, input: Input) -> Vec<Input> {
        let mut witness = self.inputs(&self.graph.path_to(state));
        witness.push(input);
        let mut after = None;
        let mut edges = self.graph.successors(state).iter();
        _ = Expander::new(self.space).expand(state, self.graph.state(state), |successor| {
            after = edges.next().filter(|_| successor.input == input).or(after);
        });
        let is_rolled = |state| {
            !matches!((self.graph.pause(state), self.graph.place(state).control.at), (Pause::Chance(_), At::Script(_)))
        };
        let rest = after.and_then(|&after| dead_ends::way_from(self.graph, after, |_| true, is_rolled));
        witness.extend(self.inputs(&rest.unwrap_or_default()));
        witness
    }
}
