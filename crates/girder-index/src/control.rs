//! Cancelling a refresh and watching it from another thread.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::pool::lock;
use crate::{Error, Result};

/// Clones share one cancel flag and one progress.
#[derive(Clone, Debug, Default)]
pub struct Control(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    progress: Mutex<Progress>,
    /// When each phase began, in order.
    starts: Mutex<Vec<(&'static str, Instant)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// `starting`, `waiting` (for another process), `scanning`, `parsing`, `resolving` or `saving`. Vectors add
    /// `downloading`, which counts megabytes, and `embedding`, which counts definitions.
    pub phase: &'static str,
    pub done: usize,
    /// Zero where the phase has nothing to count.
    pub total: usize,
}

impl Default for Progress {
    fn default() -> Self {
        Self { phase: "starting", done: 0, total: 0 }
    }
}

impl Control {
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Ordering::Relaxed)
    }

    pub fn progress(&self) -> Progress {
        *lock(&self.0.progress)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub fn report(&self, progress: Progress) {
        if mem::replace(&mut *lock(&self.0.progress), progress).phase != progress.phase {
            lock(&self.0.starts).push((progress.phase, Instant::now()));
        }
    }

    /// The time spent in each phase so far, in the order in which they first began.
    pub fn timings(&self) -> Vec<(&'static str, Duration)> {
        let starts = lock(&self.0.starts);
        let ends = starts.iter().skip(1).map(|&(_, next)| next).chain([Instant::now()]);
        let mut timings: Vec<(&str, Duration)> = Vec::new();
        for (&(phase, start), end) in starts.iter().zip(ends) {
            match timings.iter_mut().find(|(known, _)| *known == phase) {
                Some((_, spent)) => *spent += end - start,
                None => timings.push((phase, end - start)),
            }
        }
        timings
    }

    pub(crate) fn begin(&self, phase: &'static str, total: usize) {
        self.report(Progress { phase, done: 0, total });
    }

    pub(crate) fn advance(&self) {
        lock(&self.0.progress).done += 1;
    }
}
