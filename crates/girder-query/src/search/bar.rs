//! The strength that a hit needs to be among the first few, as it rises during a search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

/// It goes by each file's strongest hit alone, since the others may be marked down for sharing the file.
///
/// Strengths are not negative, so they are kept as their bits, which have the same order.
pub(super) struct Bar {
    wanted: usize,
    strongest: Mutex<BinaryHeap<Reverse<u32>>>,
    height: AtomicU32,
}

impl Bar {
    pub(super) fn new(wanted: usize) -> Self {
        Self { wanted, strongest: Mutex::default(), height: AtomicU32::new(0) }
    }

    pub(super) fn height(&self) -> f32 {
        f32::from_bits(self.height.load(Ordering::Relaxed))
    }

    /// Takes the strongest hit of one file.
    pub(super) fn raise(&self, strength: f32) {
        if strength <= self.height() {
            return;
        }
        let mut strongest = self.strongest.lock().unwrap_or_else(PoisonError::into_inner);
        strongest.push(Reverse(strength.to_bits()));
        if strongest.len() > self.wanted {
            strongest.pop();
        }
        if let Some(&Reverse(least)) = strongest.peek().filter(|_| strongest.len() == self.wanted) {
            self.height.store(least, Ordering::Relaxed);
        }
    }
}
