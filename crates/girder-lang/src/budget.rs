//! The limit on the work of extracting one file.
//!
//! It is counted in steps and not in time, so that every machine refuses the same files.

use std::cell::Cell;

/// A step is one operation of the parser, or other work that takes about as long.
const MAX_STEPS: usize = 10_000_000;
const SCANNED_BYTES_PER_STEP: usize = 32;
const REPEATED_BYTES_PER_STEP: usize = 4;

/// Extracting the text would take more steps than any file is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooComplex;

#[derive(Default)]
pub(crate) struct Budget {
    spent: Cell<usize>,
}

impl Budget {
    pub(crate) fn spend(&self, steps: usize) -> Result<(), TooComplex> {
        self.spent.set(self.spent.get().saturating_add(steps));
        self.check()
    }

    pub(crate) fn spend_on_scanning(&self, bytes: usize) -> Result<(), TooComplex> {
        self.spend(bytes.div_ceil(SCANNED_BYTES_PER_STEP))
    }

    /// For text that one more definition takes as its own, and that is then stored, hashed and searched again.
    pub(crate) fn spend_on_repeating(&self, bytes: usize) -> Result<(), TooComplex> {
        self.spend(bytes / REPEATED_BYTES_PER_STEP)
    }

    pub(crate) fn check(&self) -> Result<(), TooComplex> {
        if self.spent.get() <= MAX_STEPS { Ok(()) } else { Err(TooComplex) }
    }
}
