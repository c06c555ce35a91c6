#![doc = include_str!("../README.md")]

mod blame;
mod evidence;
mod explain;
mod explicit;
mod from_save;
mod limits;
mod proof;
mod replay;
mod space;

use std::time::{Duration, Instant};

use storyproof_compile::World;
use storyproof_diagnostic::{Code, Diagnostic, Span};
use storyproof_engine::State;
use storyproof_story::{Id, Story};

pub use crate::limits::Progress;
use crate::{evidence::Evidence, limits::Limits};

/// How to decide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Whatever decides fastest.
    #[default]
    Auto,
    /// Enumerate every state.
    Explicit,
    /// Only the proofs that `Auto` uses on large worlds, so that tests can hold them against enumeration.
    /// Without `guided` play, they must find every playthrough by themselves too, and work as they do on tangled worlds.
    Symbolic {
        /// Whether guided play is used.
        guided: bool,
    },
    /// For tests too: with no guided play, and with a bit for each room, as the proofs work on long stories.
    Token,
}

/// How to verify, and when to give up.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// How to decide.
    pub strategy: Strategy,
    /// How many threads; 0 is one for each core.
    pub threads: usize,
    /// How long the search may take.
    pub timeout: Duration,
    /// How many bytes it may hold.
    pub max_memory: u64,
    /// A game in progress to start from. The only question then is whether it can still be finished.
    pub from: Option<&'a State>,
    /// Hears how far it has come, now and then.
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            strategy: Strategy::Auto,
            threads: 0,
            timeout: Duration::from_secs(100),
            max_memory: 2 << 30,
            from: None,
            progress: &|_| {},
        }
    }
}

/// All that was found out about a story.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verification {
    /// Each declared ending, in order.
    pub endings: Vec<Ending>,
    /// What is wrong, errors first.
    pub findings: Vec<Diagnostic>,
    /// What could be neither proved nor refuted.
    pub undecided: Vec<Undecided>,
    /// Each piece of opaque host code.
    pub assumptions: Vec<Assumption>,
    /// With no manifest, the headings that the game is taken to start at will, other than by triggering a body.
    pub inferred_entries: Vec<String>,
    /// Whether it began at a save, and so asked only whether that player can finish.
    pub is_from_save: bool,
    /// The file in which assumptions are accepted.
    pub manifest: &'static str,
    /// What it took.
    pub stats: Stats,
}

/// Whether an ending can be reached.
#[derive(Clone, Debug, PartialEq)]
pub struct Ending {
    /// As declared.
    pub name: String,
    /// `None` if undecided.
    pub reachable: Option<bool>,
    /// Playthrough steps that reach it.
    pub witness: Option<Vec<String>>,
}

/// A question left open.
#[derive(Clone, Debug, PartialEq)]
pub struct Undecided {
    /// The finding that it would be.
    pub code: Code,
    /// The ending, rule or heading; empty if it is about the whole story.
    pub subject: String,
    /// What stood in the way, and what can be done about it.
    pub reason: String,
}

/// What the verifier assumes of a piece of host code.
#[derive(Clone, Debug, PartialEq)]
pub struct Assumption {
    /// The code, as the manifest's `assume` list would name it.
    pub code: String,
    /// Where it is.
    pub span: Span,
    /// What is assumed.
    pub claim: &'static str,
    /// Whether the manifest accepts it.
    pub accepted: bool,
    /// Whether a pass waits for it to be accepted.
    pub needed: bool,
}

/// What a verification took.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stats {
    /// The method that decided.
    pub strategy: &'static str,
    /// How many states it visited.
    pub states: u64,
    /// How long it ran.
    pub time: Duration,
}

/// Decision diagrams and long scripts are walked by recursion. Only the part that is used takes memory.
const STACK_BYTES: usize = 256 << 20;
/// A world whose states fit in this is enumerated, which is quick and gives the shortest playthroughs.
const SMALL_WORLD_BYTES: u64 = 2 << 20;

fn decide(
    story: &Story,
    start: &State,
    strategy: Strategy,
    content: Option<&[Option<u32>]>,
    limits: &Limits<'_>,
) -> Evidence {
    match strategy {
        Strategy::Explicit => return explicit::decide(story, start, limits),
        Strategy::Symbolic { .. } | Strategy::Token => return proof::decide(story, start, strategy, content, limits),
        Strategy::Auto => {}
    }
    if let Some(evidence) = explicit::decide_if_within(story, start, &limits.with_memory(SMALL_WORLD_BYTES)) {
        return evidence;
    }
    // Enumeration has no blind spots, so it gets the rest of the time for whatever the proofs leave open.
    let proved = proof::decide(story, start, strategy, content, limits);
    if proved.undecided.is_empty() || content.is_some() || limits.check_time().is_err() {
        return proved;
    }
    let enumerated = explicit::decide(story, start, limits);
    let merit = |evidence: &Evidence| {
        (evidence.undecided.is_empty(), evidence.problems.iter().any(|problem| problem.kind.is_error()))
    };
    if merit(&enumerated) > merit(&proved) { enumerated } else { proved }
}

/// Runs the static checks, and then decides everything that they cannot.
pub fn verify(world: &World, options: &Options<'_>) -> Verification {
    verify_with(world, options, None)
}

/// Decides a world that a program has written, with none of the checks that are for a writer.
///
/// `content` says for each mark what it is a copy of, if anything. Once some play enters one copy, the others and the
/// marks that stand for nothing need not be decided, so `dead-content` is complete only for what has no live copy.
pub fn verify_model(world: &World, content: &[Option<u32>], options: &Options<'_>) -> Verification {
    verify_with(world, options, Some(content))
}

fn verify_with(world: &World, options: &Options<'_>, content: Option<&[Option<u32>]>) -> Verification {
    let started = Instant::now();
    let limits = Limits::new(options, started);
    let start = options.from.cloned().unwrap_or_else(|| State::new(&world.story, 0));
    let run = || {
        let (checked, evidence) = rayon::join(
            || if content.is_some() { Vec::new() } else { storyproof_graph::check(&world.story) },
            || decide(&world.story, &start, options.strategy, content, &limits),
        );
        explain::explain(world, &start, evidence, checked)
    };
    let mut verification =
        match rayon::ThreadPoolBuilder::new().num_threads(options.threads).stack_size(STACK_BYTES).build() {
            Ok(pool) => pool.install(run),
            Err(_) => run(),
        };
    if options.from.is_some() {
        from_save::narrow(&world.story, &start, &mut verification);
    }
    verification.inferred_entries = inferred_entries(&world.story);
    verification.manifest = storyproof_compile::MANIFEST;
    verification.stats.time = started.elapsed();
    verification
}

fn inferred_entries(story: &Story) -> Vec<String> {
    let mut is_first_stage = vec![false; story.marks.len()];
    for body in &story.bodies {
        body.stage(story[body.current].start.into())
            .into_iter()
            .for_each(|stage| is_first_stage[story[stage].mark.index()] = true);
    }
    let inferred = story.entries.iter().filter(|entry| story.any_heading_starts && !is_first_stage[entry.index()]);
    inferred.map(|&entry| story.full_name(entry)).collect()
}

/// The story as the exhaustive search runs it: the same choices, with no text and only the slots that are read.
pub fn reduced(story: &Story) -> Story {
    space::Reduced::of(story, &State::new(story, 0)).story
}
