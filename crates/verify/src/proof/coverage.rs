//! Which headings, options and branches some play enters.

use foldhash::HashMap;
use storyproof_graph::Possible;
use storyproof_story::*;

use super::{
    Ground, Proof,
    diagram::NONE,
    model::{Bounds, Move, PointId, Target},
    play::{Record, Temper, tour},
    prover::{Goal, Open, Prover},
    walker::Happening,
};

/// So many marks are soon asked about one by one.
const FEW_OPEN: usize = 12;

#[derive(Clone)]
pub struct Coverage {
    /// For each mark, what it is a copy of, if that is asked about.
    content: Vec<Option<u32>>,
    /// For each piece of content, whether some copy is entered or has been given up on.
    is_settled: Vec<bool>,
    is_dead: Vec<bool>,
}

impl Coverage {
    /// With no `content`, each mark stands for itself.
    pub fn new(story: &Story, content: Option<&[Option<u32>]>) -> Self {
        let content = content.map_or_else(|| story.ids().map(|mark: MarkId| Some(mark.0)).collect(), <[_]>::to_vec);
        let pieces = content.iter().flatten().max().map_or(0, |&last| last as usize + 1);
        Self { content, is_settled: vec![false; pieces], is_dead: vec![false; story.marks.len()] }
    }

    pub fn is_open(&self, mark: MarkId) -> bool {
        !self.is_dead[mark.index()] && self.content[mark.index()].is_some_and(|piece| !self.is_settled[piece as usize])
    }

    pub fn settle(&mut self, mark: MarkId) {
        self.content[mark.index()].into_iter().for_each(|piece| self.is_settled[piece as usize] = true);
    }

    pub fn note(&mut self, record: &Record) {
        for happening in record.found.keys() {
            if let Happening::Mark(mark) = happening {
                self.settle(*mark);
            }
        }
    }

    pub fn has_many_open(&self) -> bool {
        self.open().len() > FEW_OPEN
    }

    /// Whether so much is left that it would be slow to ask the prover for it all.
    pub fn is_poor(&self) -> bool {
        self.open().len() > FEW_OPEN.max(self.content.len() / 50)
    }

    /// Takes as dead what cannot happen in any order, given some marks that no play enters.
    pub fn rule_out(&mut self, ground: &Ground<'_>, dead: &[MarkId]) {
        let open = self.open();
        if !open.is_empty() {
            let possible = Possible::without(&ground.access, ground.scene(&ground.space.start), dead);
            open.into_iter().for_each(|mark| self.is_dead[mark.index()] = !possible.reaches(ground.story[mark].entry));
        }
    }

    fn open(&self) -> Vec<MarkId> {
        (0..self.content.len()).map(MarkId::at).filter(|&mark| self.is_open(mark)).collect()
    }
}

/// The search for the marks that no play enters.
struct Search<'p, 'm> {
    proof: &'p Proof<'m>,
    coverage: Coverage,
    /// The dead marks that took a proof.
    proved: Vec<MarkId>,
    /// The moves that enter each mark, with the points that they start from.
    ways: HashMap<MarkId, Vec<(PointId, &'m Move)>>,
    /// Where a tour costs more than a proof, one that shows little is not tried again until so few marks are open.
    next_tour: usize,
}

/// The marks that no play enters, and why that may not be all of them.
pub fn find_dead(proof: &Proof<'_>) -> (Vec<MarkId>, Result<(), Open>) {
    let mut search = Search {
        proof,
        coverage: proof.coverage.clone(),
        proved: Vec::new(),
        ways: HashMap::default(),
        next_tour: usize::MAX,
    };
    let outcome = search.run();
    let Search { coverage, .. } = search;
    (proof.ground.story.ids::<MarkId>().filter(|mark| coverage.is_dead[mark.index()]).collect(), outcome)
}

impl<'m> Search<'_, 'm> {
    fn run(&mut self) -> Result<(), Open> {
        let (proof, ground) = (self.proof, self.proof.ground);
        self.coverage.rule_out(ground, &[]);
        if self.coverage.open().is_empty() {
            return Ok(());
        }
        let (model, _) = proof.traced.as_ref().map_err(|reason| Open(reason.clone()))?;
        for (point, one) in model.moves(ground.rooms.len()) {
            if let Target::Happening(Happening::Mark(mark)) = one.to {
                self.ways.entry(mark).or_default().push((point, one));
            }
        }
        let (mut effort, mut outcome) = (proof.effort, Ok(()));
        if model.is_tangled {
            let mut prover = proof.prover(proof.origin(), effort);
            while self.sift(&mut prover)
                && (prover.slice.want_travel(&mut prover.diagrams) || prover.slice.want_items(&mut prover.diagrams))
            {
            }
            effort = prover.diagrams.effort_left().max(effort / 2);
        }
        while let Some(&mark) = self.coverage.open().last() {
            let mut prover = proof.prover(proof.origin(), effort);
            if let Err(open) = self.ask(&mut prover, mark) {
                if model.is_tangled && prover.check().is_err() || ground.space.limits.check_time().is_err() {
                    return Err(open);
                }
                self.coverage.settle(mark);
                outcome = Err(open);
            }
            // In a tangled story each question costs as much as the last, and there may be hundreds.
            effort = if model.is_tangled { prover.diagrams.effort_left() } else { effort };
        }
        outcome
    }

    fn goals(&self, prover: &mut Prover<'_>, mark: MarkId) -> Vec<Goal> {
        Goal::of_ways(
            &mut prover.diagrams,
            self.ways.get(&mark).into_iter().flatten().map(|&(point, one)| (point, one, Bounds::ALL)),
        )
    }

    /// What depends on something dead is dead too, which needs no proof of its own.
    fn bury(&mut self, marks: Vec<MarkId>) {
        marks.iter().for_each(|mark| self.coverage.is_dead[mark.index()] = true);
        self.proved.extend(marks);
        self.coverage.rule_out(self.proof.ground, &self.proved);
    }

    /// Decides all the open marks that one slice can. Says whether it came to an end and has left some.
    fn sift(&mut self, prover: &mut Prover<'_>) -> bool {
        let goals: Vec<_> = self.coverage.open().into_iter().map(|mark| (mark, self.goals(prover, mark))).collect();
        let view = prover.aim_at(&goals.iter().flat_map(|(_, goals)| goals).cloned().collect::<Vec<_>>());
        for surely in [false, true] {
            let reached = prover.spread(&view, surely);
            let mut meets = |goal: &Goal| {
                let Bounds { sure, may } = prover.slice.project(&mut prover.diagrams, goal.states);
                prover.diagrams.compose(if surely { sure } else { may }, reached[goal.point]) != NONE
            };
            let decided: Vec<_> = goals
                .iter()
                .filter(|(_, goals)| goals.iter().any(&mut meets) == surely)
                .map(|(mark, _)| *mark)
                .collect();
            match (prover.check(), surely) {
                (Err(_), _) => return false,
                (_, true) => decided.into_iter().for_each(|mark| self.coverage.settle(mark)),
                (_, false) => self.bury(decided),
            }
        }
        !self.coverage.open().is_empty()
    }

    fn ask(&mut self, prover: &mut Prover<'_>, mark: MarkId) -> Result<(), Open> {
        let (goals, open) = (self.goals(prover, mark), self.coverage.open().len());
        let worth_a_tour = if prover.model.has_token { FEW_OPEN..=self.next_tour } else { 2..=usize::MAX };
        let tours = self.proof.is_guided && worth_a_tour.contains(&open);
        prover.wants_steps = tours;
        if let Some(steps) = prover.reach_or_play(&goals, Some(Happening::Mark(mark)))? {
            self.coverage.settle(mark);
            // What one play has missed, such as all that lies past some narrow place, the next may well see.
            for is_lazy in [false, true].into_iter().filter(|_| tours) {
                self.coverage.note(&tour(self.proof.ground, &steps, Temper { is_lazy, ..Temper::default() }));
            }
            if tours && open - self.coverage.open().len() < FEW_OPEN {
                self.next_tour = open / 4;
            }
            return Ok(());
        }
        // The same proof often rules out others, such as all that lies in a room that cannot be reached.
        let is_out = |other: &MarkId| {
            let goals = self.goals(prover, *other);
            let is_kept = goals.iter().all(|goal| prover.slice.keeps(goal.point));
            *other == mark
                || (is_kept && prover.in_goals(&goals, false, prover.reached) == NONE && prover.check().is_ok())
        };
        self.bury(self.coverage.open().into_iter().filter(is_out).collect());
        Ok(())
    }
}
