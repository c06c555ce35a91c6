//! Where control can go from each instruction, whatever the state.

use alloc::{collections::BTreeSet, vec};

use crate::*;

impl Story {
    /// Calls `visit` with each instruction that can directly follow the one at `pc` in the same run.
    /// A call leads both to its target and to the line after it.
    pub fn successors(&self, pc: Pc, mut visit: impl FnMut(Pc)) {
        match self[pc] {
            Instr::Return | Instr::Chapter(_) | Instr::Ending(_) | Instr::GameOver => {}
            Instr::Skip(to) | Instr::Jump(to) => visit(to),
            Instr::Unless(_, to) | Instr::Call(to) => [pc.next(), to].into_iter().for_each(visit),
            Instr::Choose(choice) => {
                let choice = &self[choice];
                choice.options.iter().for_each(|option| visit(self[option.mark].entry));
                if choice.dismissible || choice.options.iter().all(|option| option.offered.is_some()) {
                    visit(choice.after);
                }
            }
            Instr::Battle(battle) => {
                let battle = &self[battle];
                [Some(battle.win), battle.lose, battle.flee].into_iter().flatten().for_each(visit);
            }
            Instr::Qte(qte) => [self[qte].success, self[qte].failure].into_iter().for_each(visit),
            Instr::Random(random) => {
                let random = &self[random];
                (0..=random.branches.len() as u32).filter_map(|roll| random.target(roll)).for_each(visit);
            }
            _ => visit(pc.next()),
        }
    }

    /// For each heading, the bodies that can have begun a run that passes through it, in world order.
    /// Indexed by [`MarkId`]; other marks have none.
    pub fn runners(&self) -> Vec<Vec<BodyId>> {
        let mut leads = BTreeSet::new();
        for (pc, instr) in self.rows::<Pc>() {
            if let Instr::Jump(to) | Instr::Call(to) = *instr {
                leads.insert((self.heading_at(pc), self.heading_at(to)));
            }
        }
        let mut starts: Vec<(BodyId, MarkId)> = Vec::new();
        for stage in &self.stages {
            starts.extend([Some(stage.mark), stage.otherwise].into_iter().flatten().map(|mark| (stage.body, mark)));
        }
        let startable = self.rows::<MarkId>().filter(|(_, mark)| self.any_heading_starts && mark.is_heading());
        let entries = self.entries.iter().copied().chain(startable.map(|(id, _)| id));
        starts.extend(entries.map(|entry| (self[entry].body, entry)));
        starts.sort_unstable();

        let mut runners = vec![Vec::new(); self.marks.len()];
        let mut pending = Vec::new();
        for (body, start) in starts {
            pending.push(start);
            while let Some(heading) = pending.pop() {
                if runners[heading.index()].last() != Some(&body) {
                    runners[heading.index()].push(body);
                    pending.extend(leads.range((heading, MarkId(0))..=(heading, MarkId(u32::MAX))).map(|lead| lead.1));
                }
            }
        }
        runners
    }

    /// The instructions of a heading's script, or of its [`Stage::recap`], given the first.
    pub fn script_from(&self, start: Pc) -> impl Iterator<Item = Pc> + Clone {
        let script = move |pc| (self.heading_at(pc), self.site(pc).recap);
        (start.0..self.code.len() as u32).map(Pc).take_while(move |&pc| script(pc) == script(start))
    }

    /// For each mark, whether it is one that `is_picked` or lies inside one.
    pub fn marks_within(&self, is_picked: impl Fn(&Mark) -> bool) -> Vec<bool> {
        let mut is_within = Vec::<bool>::with_capacity(self.marks.len());
        for mark in &self.marks {
            is_within.push(is_picked(mark) || mark.parent.is_some_and(|parent| is_within[parent.index()]));
        }
        is_within
    }
}
