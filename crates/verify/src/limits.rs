//! When to give up.

use std::time::{Duration, Instant};

use crate::Options;

/// How far a search has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// States found.
    pub states: u64,
    /// Those of them still to be looked at.
    pub waiting: u64,
    /// Memory held.
    pub bytes: u64,
}

pub struct Limits<'a> {
    started: Instant,
    timeout: Duration,
    pub max_memory: u64,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// The limit that was met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time(Duration),
    Memory(u64),
}

impl<'a> Limits<'a> {
    pub fn new(options: &Options<'a>, started: Instant) -> Self {
        Self { started, timeout: options.timeout, max_memory: options.max_memory, progress: options.progress }
    }

    /// The same with no more memory than this.
    pub fn with_memory(&self, bytes: u64) -> Self {
        Self { max_memory: self.max_memory.min(bytes), ..*self }
    }

    pub fn seconds(&self) -> u64 {
        self.timeout.as_secs().saturating_add(1)
    }

    pub fn check_time(&self) -> Result<(), Limit> {
        if self.started.elapsed() < self.timeout { Ok(()) } else { Err(Limit::Time(self.timeout)) }
    }

    pub fn check_memory(&self, bytes: u64) -> Result<(), Limit> {
        if bytes <= self.max_memory { Ok(()) } else { Err(Limit::Memory(self.max_memory)) }
    }
}

impl Limit {
    /// Says that `what` met the limit, and how to raise it.
    pub fn reason(self, what: &str) -> String {
        match self {
            Self::Time(time) => format!("{what} met its time limit of {} s; raise `--timeout`", time.as_secs_f64()),
            Self::Memory(bytes) => format!("{what} met its memory limit of {} MB; raise `--max-memory`", bytes >> 20),
        }
    }
}
