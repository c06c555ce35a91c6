//! The states found and the moves between them, and which can reach which.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use rayon::prelude::*;
use storyproof_engine::Pause;
use storyproof_story::Field;

use crate::limits::Limit;
use crate::space::{Place, Space};

/// States are numbered in the order found, so a lower number is never further from the start, which is 0.
pub struct Graph {
    /// Words a state.
    pub width: usize,
    pub words: Vec<u64>,
    /// The state from which each was first reached.
    pub parents: Vec<u32>,
    /// For each expanded state, where its edges end in `targets`.
    pub ends: Vec<u32>,
    pub targets: Vec<u32>,
    pub places: Vec<Arc<Place>>,
    place: Field,
    /// The limit that ended the search early.
    pub cut_by: Option<Limit>,
}

/// A set of states.
pub struct States(Vec<AtomicBool>);

impl States {
    #[inline]
    pub fn has(&self, state: u32) -> bool {
        self.0[state as usize].load(Relaxed)
    }

    #[inline]
    fn add(&self, state: u32) {
        self.0[state as usize].store(true, Relaxed);
    }
}

/// What it takes of a state's successors for it to reach a goal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passage {
    /// It is a goal itself.
    Goal,
    Any,
    All,
    Blocked,
}

impl Graph {
    pub fn starting_at(space: &Space<'_>) -> Self {
        Self {
            width: space.start.len(),
            words: space.start.clone(),
            parents: vec![0],
            ends: Vec::new(),
            targets: Vec::new(),
            places: Vec::new(),
            place: space.place,
            cut_by: None,
        }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn expanded(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of::<u32>() * (self.parents.len() + self.ends.len() + self.targets.len())
    }

    /// The most that `reaching` and its callers add: the edges reversed, and a few lists of states.
    pub fn bytes_to_judge(&self) -> usize {
        size_of::<u32>() * (self.targets.len() + 3 * self.len())
    }

    #[inline]
    pub fn state(&self, state: u32) -> &[u64] {
        &self.words[state as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn place(&self, state: u32) -> &Place {
        &self.places[self.place.read(self.state(state)) as usize]
    }

    #[inline]
    pub fn pause(&self, state: u32) -> Pause {
        self.place(state).control.pause
    }

    /// None for a state that was not expanded.
    #[inline]
    pub fn successors(&self, state: u32) -> &[u32] {
        let Some(&end) = self.ends.get(state as usize) else { return &[] };
        &self.targets[state.checked_sub(1).map_or(0, |before| self.ends[before as usize]) as usize..end as usize]
    }

    pub fn all(&self) -> impl IndexedParallelIterator<Item = u32> + use<> {
        const WORTH_A_THREAD: usize = 1 << 12;
        (0..self.len() as u32).into_par_iter().with_min_len(WORTH_A_THREAD)
    }

    /// The states from the start to `state`, by a shortest way.
    pub fn path_to(&self, state: u32) -> Vec<u32> {
        let mut path: Vec<_> =
            std::iter::successors(Some(state), |&state| (state > 0).then(|| self.parents[state as usize])).collect();
        path.reverse();
        path
    }

    /// The states that can reach a goal.
    pub fn reaching(&self, passage: impl Fn(u32) -> Passage + Sync) -> States {
        /// A sweep goes block by block, so that each sees what the one before it found.
        const BLOCK: usize = 1 << 15;
        let mut passages = Vec::new();
        self.all().map(&passage).collect_into_vec(&mut passages);
        let reached = States(passages.par_iter().map(|&passage| AtomicBool::new(passage == Passage::Goal)).collect());
        let gets_through = |state: u32| match passages[state as usize] {
            Passage::Any => self.successors(state).iter().any(|&next| reached.has(next)),
            Passage::All => {
                !self.successors(state).is_empty() && self.successors(state).iter().all(|&next| reached.has(next))
            }
            Passage::Goal | Passage::Blocked => false,
        };

        // Most edges lead to later states, so a few sweeps from the last settle nearly all, with no reversed edges.
        // Each block is swept down and then up again, for the edges that lead a little way back.
        let mut pending: Vec<Vec<u32>> = Vec::new();
        let mut budget = self.len() * 6;
        let blocks = (0..self.len().div_ceil(BLOCK)).into_par_iter();
        blocks
            .map(|block| {
                ((block * BLOCK) as u32..self.len().min((block + 1) * BLOCK) as u32)
                    .filter(|&state| !reached.has(state))
                    .collect()
            })
            .collect_into_vec(&mut pending);
        for sweep in 0.. {
            let before: usize = pending.iter().map(Vec::len).sum();
            let settle = |block: &mut Vec<u32>| {
                let is_open = |&state: &u32| {
                    !(gets_through(state) && {
                        reached.add(state);
                        true
                    })
                };
                block.iter().rev().for_each(|state| _ = is_open(state));
                block.retain(|state| !reached.has(*state) && is_open(state));
            };
            if sweep % 2 == 0 {
                pending.iter_mut().rev().par_bridge().for_each(settle)
            } else {
                pending.iter_mut().par_bridge().for_each(settle)
            }
            if pending.iter().map(Vec::len).sum::<usize>() == before {
                return reached;
            }
            match budget.checked_sub(before) {
                Some(left) => budget = left,
                None => break,
            }
        }
        self.propagate(pending.concat(), &reached, gets_through);
        reached
    }

    /// Settles the states left over in time linear in their edges, however the edges run.
    fn propagate(&self, mut pending: Vec<u32>, reached: &States, gets_through: impl Fn(u32) -> bool) {
        let mut starts = vec![0u32; self.len() + 1];
        pending.iter().flat_map(|&state| self.successors(state)).for_each(|&next| starts[next as usize] += 1);
        (1..starts.len()).for_each(|state| starts[state] += starts[state - 1]);
        let mut sources = vec![0; starts[self.len()] as usize];
        for (&state, &next) in
            pending.iter().flat_map(|state| self.successors(*state).iter().map(move |next| (state, next)))
        {
            starts[next as usize] -= 1;
            sources[starts[next as usize] as usize] = state;
        }
        while let Some(state) = pending.pop() {
            if !reached.has(state) && gets_through(state) {
                reached.add(state);
                pending.extend(&sources[starts[state as usize] as usize..starts[state as usize + 1] as usize]);
            }
        }
    }
}
