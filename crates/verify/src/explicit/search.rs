//! Breadth-first search in parallel batches.
//!
//! States get the numbers that a one-thread queue would give them, so nothing depends on how many
//! threads run. A batch has four phases, each in parallel and none with a lock:
//!
//! 1. *Chunks* of the queue expand their states, and sort the successors by shard.
//! 2. *Shards* of the table look theirs up, in queue order, and give new ones a provisional number.
//! 3. Chunks give final numbers to the states that they were first to reach.
//! 4. Edges and table entries exchange provisional numbers for final ones.

use std::{
    hash::{BuildHasher, Hasher},
    ops::Range,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use rayon::prelude::*;

use super::{
    graph::Graph,
    table::{Entry, Table},
};
use crate::limits::{Limit, Progress};
use crate::space::{Expander, Sightings, Space};

/// Successors worth this many bytes make a batch: enough to pay for waking threads, and still in the cache.
const BATCH_BYTES: usize = 3 << 20;
/// Fewer states than this are not worth a second thread.
const SMALLEST_CHUNK: usize = 64;
/// How many table slots are touched ahead of their look-ups.
const LOOKAHEAD: usize = 64;
/// State and edge numbers are 32 bits, and provisional ones lie above the rest.
const MOST_EDGES: usize = 3 << 30;

struct Chunk<'a> {
    expander: Expander<'a>,
    sources: Range<usize>,
    /// The successors, end to end.
    words: Vec<u64>,
    /// For each source, how many successors there are up to and with its own.
    ends: Vec<u32>,
    shard_of: Vec<u8>,
    /// For each shard, the hash and position of each of its successors.
    by_shard: Vec<Vec<(u32, u32)>>,
}

struct Shard {
    table: Table,
    /// The number of each successor, chunk after chunk.
    answers: Vec<u32>,
    /// For each chunk and one more, how many answers and new states come before its own.
    starts: Vec<(usize, usize)>,
    new_words: Vec<u64>,
    new_positions: Vec<usize>,
    final_numbers: Vec<AtomicU32>,
}

struct Search<'a> {
    space: &'a Space<'a>,
    graph: Graph,
    chunks: Vec<Chunk<'a>>,
    shards: Vec<Shard>,
}

pub fn search<'a>(space: &'a Space<'a>) -> (Graph, Sightings) {
    let threads = rayon::current_num_threads();
    let shard = || Shard {
        table: Table::new(),
        answers: Vec::new(),
        starts: Vec::new(),
        new_words: Vec::new(),
        new_positions: Vec::new(),
        final_numbers: Vec::new(),
    };
    let shards = std::iter::repeat_with(shard).take((threads * 4).next_power_of_two().min(256)).collect();
    let mut search = Search { space, graph: Graph::starting_at(space), chunks: Vec::new(), shards };
    let (shard, hash) = locate(&space.start, search.shards.len());
    if let Entry::Vacant(position) = search.shards[shard].table.find(hash, |_| false) {
        search.shards[shard].table.insert(position, hash, 0);
    }

    let (mut batch, mut next_review) = (1, 0);
    let mut sightings = Sightings { entered: vec![false; space.story().marks.len()], ..Sightings::default() };
    while search.graph.expanded() < search.graph.len() && search.graph.cut_by.is_none() {
        let sources = search.graph.expanded()..search.graph.len().min(search.graph.expanded() + batch);
        match search.batch(sources.clone(), threads) {
            Ok(bytes) => batch = (sources.len() * BATCH_BYTES / bytes.max(1)).clamp(1, batch.max(sources.len() * 2)),
            Err(limit) => search.graph.cut_by = Some(limit),
        }
        if sources.end >= next_review {
            next_review = sources.end + (sources.end / 4).clamp(64, 1 << 17);
            search.review(&mut sightings);
        }
    }
    search.review(&mut sightings);
    search.graph.places = space.places.all();
    (search.graph, sightings)
}

/// A state's shard, and its hash there.
#[inline]
fn locate(words: &[u64], shards: usize) -> (usize, u32) {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    words.iter().for_each(|&word| hasher.write_u64(word));
    let hash = hasher.finish();
    (hash as usize & (shards - 1), (hash >> 32) as u32)
}

/// Grows `list` by `more` zeros, touching the fresh memory from every thread.
fn grow<T: Clone + Default + Send>(list: &mut Vec<T>, more: usize) -> &mut [T] {
    const WORTH_A_THREAD: usize = 1 << 13;
    let old = list.len();
    if more < WORTH_A_THREAD {
        list.resize(old + more, T::default());
    } else {
        list.par_extend(rayon::iter::repeat_n(T::default(), more).with_min_len(WORTH_A_THREAD));
    }
    &mut list[old..]
}

/// Takes the first `count` items off a slice.
fn cut<'a, T>(slice: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    slice.split_off_mut(..count).expect("the parts were counted")
}

/// Does `work` on every item, on other threads too if the batch is large.
fn each<T: Send>(is_large: bool, items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
    if is_large {
        items.par_iter_mut().enumerate().with_max_len(1).for_each(|(index, item)| work(index, item));
    } else {
        items.iter_mut().enumerate().for_each(|(index, item)| work(index, item));
    }
}

impl Search<'_> {
    /// Pools what the chunks have seen, and tells of progress.
    fn review(&mut self, sightings: &mut Sightings) {
        self.chunks.iter().for_each(|chunk| sightings.merge(&chunk.expander.notes.sightings));
        self.chunks.iter_mut().for_each(|chunk| chunk.expander.retire_idle_stages(&sightings.entered));
        let (states, waiting) = (self.graph.len() as u64, (self.graph.len() - self.graph.expanded()) as u64);
        (self.space.limits.progress)(Progress { states, waiting, bytes: self.bytes_with(0) });
    }

    /// The memory held once `more` successors are stored, or later while the graph is judged.
    fn bytes_with(&self, more: usize) -> u64 {
        const PLACE_BYTES: usize = 200;
        let tables = self.shards.iter().map(|shard| shard.table.bytes_with(more / self.shards.len()));
        let places: usize =
            self.chunks.iter().map(|chunk| chunk.expander.places.len() * PLACE_BYTES).max().unwrap_or(0);
        let graph = self.graph.bytes() + more * (self.graph.width + 2) * size_of::<u64>();
        (graph + places + tables.sum::<usize>().max(self.graph.bytes_to_judge())) as u64
    }

    /// Expands `sources` and stores what follows them. Gives the bytes that the successors took.
    fn batch(&mut self, sources: Range<usize>, threads: usize) -> Result<usize, Limit> {
        let (space, shards, limits) = (self.space, self.shards.len(), self.space.limits);
        let count = if threads == 1 { 1 } else { (sources.len() / SMALLEST_CHUNK).clamp(1, threads * 8) };
        while self.chunks.len() < count {
            let (expander, by_shard) = (Expander::new(space), vec![Vec::new(); shards]);
            self.chunks.push(Chunk {
                expander,
                sources: 0..0,
                words: Vec::new(),
                ends: Vec::new(),
                shard_of: Vec::new(),
                by_shard,
            });
        }
        let (is_large, share) = (count > 1, |index| sources.start + sources.len() * index / count);
        let cut_by = std::sync::OnceLock::new();
        each(is_large, &mut self.chunks[..count], |index, chunk| {
            chunk.expand(&self.graph, share(index)..share(index + 1)).unwrap_or_else(|limit| _ = cut_by.set(limit));
        });
        cut_by.into_inner().map_or_else(|| limits.check_time(), Err)?;
        let successors: usize = self.chunks[..count].iter().map(|chunk| chunk.shard_of.len()).sum();
        limits.check_memory(if self.graph.targets.len() + successors < MOST_EDGES {
            self.bytes_with(successors)
        } else {
            u64::MAX
        })?;

        let (chunks, known) = (&self.chunks[..count], self.graph.len() as u32);
        each(is_large, &mut self.shards, |index, shard| shard.look_up(index, shards, chunks, &self.graph));
        self.store(count, successors, is_large);

        let (targets, all_shards) = (&mut self.graph.targets, &self.shards);
        let first = targets.len() - successors;
        let settle = |target: &mut u32| {
            if let Some(provisional) = target.checked_sub(known) {
                *target = all_shards[provisional as usize & (shards - 1)].final_numbers
                    [provisional as usize >> shards.ilog2()]
                .load(Relaxed);
            }
        };
        let mut parts: Vec<_> = targets[first..].chunks_mut(successors / count + 1).collect();
        each(is_large, &mut parts, |_, part| part.iter_mut().for_each(settle));
        each(is_large, &mut self.shards, |_, shard| {
            for (&position, number) in shard.new_positions.iter().zip(&shard.final_numbers) {
                shard.table.renumber(position, number.load(Relaxed));
            }
        });
        Ok(successors * (self.graph.width + 2) * size_of::<u64>())
    }

    /// Appends the new states and all edges to the graph, each chunk its own.
    fn store(&mut self, count: usize, successors: usize, is_large: bool) {
        let (graph, chunks, shards) = (&mut self.graph, &self.chunks[..count], &self.shards);
        let (width, known, mut first_edge) = (graph.width, graph.len() as u32, graph.targets.len() as u32);
        let new_states: usize = shards.iter().map(|shard| shard.new_positions.len()).sum();
        let mut words = grow(&mut graph.words, new_states * width);
        let mut parents = grow(&mut graph.parents, new_states);
        let mut targets = grow(&mut graph.targets, successors);
        let mut ends = grow(&mut graph.ends, chunks.iter().map(|chunk| chunk.sources.len()).sum());
        let (mut parts, mut first_state) = (Vec::with_capacity(count), known);
        for (index, chunk) in chunks.iter().enumerate() {
            let new: usize = shards.iter().map(|shard| shard.starts[index + 1].1 - shard.starts[index].1).sum();
            let (edges, sources) = (chunk.shard_of.len(), chunk.sources.len());
            let lists = (
                cut(&mut words, new * width),
                cut(&mut parents, new),
                cut(&mut targets, edges),
                cut(&mut ends, sources),
            );
            parts.push((first_state, first_edge, lists));
            (first_state, first_edge) = (first_state + new as u32, first_edge + edges as u32);
        }
        each(is_large, &mut parts, |index, (first_state, first_edge, (words, parents, targets, ends))| {
            let chunk = &chunks[index];
            let mut cursors: Vec<_> = shards.iter().map(|shard| shard.starts[index]).collect();
            let (mut edge, mut new) = (0, 0);
            for ((source, &end), stored_end) in chunk.sources.clone().zip(&chunk.ends).zip(ends.iter_mut()) {
                *stored_end = *first_edge + end;
                while edge < end as usize {
                    let shard = usize::from(chunk.shard_of[edge]);
                    let (answer, next_new) = &mut cursors[shard];
                    targets[edge] = shards[shard].answers[*answer];
                    if targets[edge] == provisional(known, *next_new, shard, shards.len()) {
                        shards[shard].final_numbers[*next_new].store(*first_state + new as u32, Relaxed);
                        words[new * width..]
                            .iter_mut()
                            .zip(&chunk.words[edge * width..][..width])
                            .for_each(|(to, from)| *to = *from);
                        parents[new] = source as u32;
                        (*next_new, new) = (*next_new + 1, new + 1);
                    }
                    (*answer, edge) = (*answer + 1, edge + 1);
                }
            }
        });
    }
}

#[inline]
fn provisional(known: u32, new: usize, shard: usize, shards: usize) -> u32 {
    known + (new * shards + shard) as u32
}

impl Chunk<'_> {
    fn expand(&mut self, graph: &Graph, sources: Range<usize>) -> Result<(), Limit> {
        self.words.clear();
        self.ends.clear();
        self.shard_of.clear();
        self.by_shard.iter_mut().for_each(Vec::clear);
        self.sources = sources.clone();
        for source in sources {
            self.expander.expand(source as u32, graph.state(source as u32), |successor| {
                let (shard, hash) = locate(successor.words, self.by_shard.len());
                self.by_shard[shard].push((hash, self.shard_of.len() as u32));
                self.shard_of.push(shard as u8);
                successor.words.iter().for_each(|&word| self.words.push(word));
            })?;
            self.ends.push(self.shard_of.len() as u32);
        }
        Ok(())
    }
}

impl Shard {
    fn look_up(&mut self, index: usize, shards: usize, chunks: &[Chunk<'_>], graph: &Graph) {
        let (width, known) = (graph.width, graph.len() as u32);
        self.answers.clear();
        self.starts.clear();
        self.new_words.clear();
        self.new_positions.clear();
        self.table.reserve(chunks.iter().map(|chunk| chunk.by_shard[index].len()).sum());
        for chunk in chunks {
            self.starts.push((self.answers.len(), self.new_positions.len()));
            for group in chunk.by_shard[index].chunks(LOOKAHEAD) {
                self.table.touch(group.iter().map(|successor| successor.0));
                for &(hash, position) in group {
                    let words = &chunk.words[position as usize * width..][..width];
                    let is_it = |state: u32| match state.checked_sub(known) {
                        None => graph.state(state).iter().eq(words),
                        Some(provisional) => {
                            self.new_words[(provisional as usize >> shards.ilog2()) * width..][..width].iter().eq(words)
                        }
                    };
                    self.answers.push(match self.table.find(hash, is_it) {
                        Entry::Found(state) => state,
                        Entry::Vacant(position) => {
                            let state = provisional(known, self.new_positions.len(), index, shards);
                            self.table.insert(position, hash, state);
                            self.new_positions.push(position);
                            words.iter().for_each(|&word| self.new_words.push(word));
                            state
                        }
                    });
                }
            }
        }
        self.starts.push((self.answers.len(), self.new_positions.len()));
        self.final_numbers.resize_with(self.new_positions.len(), AtomicU32::default);
    }
}
