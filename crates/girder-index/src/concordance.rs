//! The terms of every file, turned round in memory to lead from a term to its rows.

use std::fmt;

use crate::terms::{FileTerms, ROW_BITS, ROW_SHIFT, TERM_SHIFT, counts};
use crate::{Counts, Row, Term};

/// An entry's bits from here on choose its bucket, and are not kept.
const BUCKET_SHIFT: u32 = 48;
/// So many buckets are filled together, which keeps the writes within the processor's cache.
const BUCKETS_AT_ONCE: usize = 1 << 12;

/// Files are numbered as in [`Snapshot::files`](crate::Snapshot::files).
pub struct Concordance {
    files: Vec<FileRows>,
    /// Where each bucket starts, and then where the last ends.
    starts: Vec<usize>,
    /// Within a bucket, ordered by file.
    listings: Vec<Listing>,
}

#[derive(Debug)]
pub struct FileRows {
    pub rows: Vec<Row>,
    pub is_generated: bool,
}

/// In bytes, to need no padding.
#[derive(Clone, Copy, Debug, Default)]
struct Listing {
    file: [u8; 4],
    entry: [u8; 6],
}

/// A term in one row. They are ordered by row, and then by label.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence(u64);

impl Concordance {
    pub(crate) fn new(files: Vec<FileTerms>) -> Self {
        let mut starts = vec![0; (1 << (u64::BITS - BUCKET_SHIFT)) + 1];
        files.iter().flat_map(FileTerms::entries).for_each(|entry| starts[bucket(entry) + 1] += 1);
        (1..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        let (mut listings, mut next) = (vec![Listing::default(); starts[starts.len() - 1]], starts.clone());
        let mut unlisted: Vec<_> = files.iter().map(|terms| terms.entries().peekable()).collect();
        for end in (BUCKETS_AT_ONCE..starts.len()).step_by(BUCKETS_AT_ONCE) {
            for (entries, file) in unlisted.iter_mut().zip(0_u32..) {
                while let Some(entry) = entries.next_if(|&entry| bucket(entry) < end) {
                    let (next, [entry @ .., _, _]) = (&mut next[bucket(entry)], entry.to_le_bytes());
                    listings[*next] = Listing { file: file.to_le_bytes(), entry };
                    *next += 1;
                }
            }
        }
        drop(unlisted);
        let rows = |FileTerms { rows, is_generated, .. }| FileRows { rows, is_generated };
        Self { files: files.into_iter().map(rows).collect(), starts, listings }
    }

    pub fn files(&self) -> &[FileRows] {
        &self.files
    }

    /// Each with its file, in order. `label` tells them from those of another term.
    #[inline]
    pub fn occurrences(&self, term: Term, label: usize) -> impl Iterator<Item = (usize, Occurrence)> {
        among(self.bucket_of(term), term, label)
    }

    pub fn occurrences_in(&self, file: usize, term: Term, label: usize) -> impl Iterator<Item = Occurrence> {
        let bucket = self.bucket_of(term);
        let before = |file: usize| bucket.partition_point(|listing| listing.file() < file);
        among(&bucket[before(file)..before(file + 1)], term, label).map(|(_, occurrence)| occurrence)
    }

    #[inline]
    fn bucket_of(&self, term: Term) -> &[Listing] {
        let bucket = bucket(u64::from(term.0) << TERM_SHIFT);
        &self.listings[self.starts[bucket]..self.starts[bucket + 1]]
    }
}

impl fmt::Debug for Concordance {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Concordance").field(&self.files).field(&self.listings).finish_non_exhaustive()
    }
}

#[inline]
fn bucket(entry: u64) -> usize {
    (entry >> BUCKET_SHIFT) as usize
}

#[inline]
fn among(listings: &[Listing], term: Term, label: usize) -> impl Iterator<Item = (usize, Occurrence)> {
    let wanted = u64::from(term.0) % (1 << (BUCKET_SHIFT - TERM_SHIFT));
    listings.iter().filter_map(move |listing| {
        let [a, b, c, d, e, f] = listing.entry;
        let entry = u64::from_le_bytes([a, b, c, d, e, f, 0, 0]);
        (entry >> TERM_SHIFT == wanted).then(|| (listing.file(), Occurrence::new(entry, label)))
    })
}

impl Listing {
    #[inline]
    fn file(self) -> usize {
        u32::from_le_bytes(self.file) as usize
    }
}

impl Occurrence {
    /// Puts the row first, and the label in place of the term.
    #[inline]
    fn new(entry: u64, label: usize) -> Self {
        let (row, counts) = (entry >> ROW_SHIFT, entry % (1 << ROW_SHIFT));
        Self(row << (u64::BITS - ROW_BITS) | (label as u64) << ROW_SHIFT | counts)
    }

    #[inline]
    pub fn row(self) -> usize {
        (self.0 >> (u64::BITS - ROW_BITS)) as usize
    }

    #[inline]
    pub fn label(self) -> usize {
        (self.0 << ROW_BITS >> TERM_SHIFT) as usize
    }

    #[inline]
    pub fn counts(self) -> Counts {
        counts(self.0)
    }
}
