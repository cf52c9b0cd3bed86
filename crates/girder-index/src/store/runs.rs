//! The postings, as one sorted list of integers that is cut into runs. A row for each would cost more to write than
//! the rest of the store.
//!
//! A run is stored under its last entry, its bound.

use std::ops::RangeInclusive;

use rusqlite::{Connection, OptionalExtension, Row};

use super::Blob;
use crate::Result;

const RUN_LENGTH: usize = 48;
const FROM_BOUND: &str = "SELECT bound, data FROM postings WHERE bound >= ? ORDER BY bound";

pub(super) fn within(connection: &Connection, range: RangeInclusive<i64>) -> Result<Vec<i64>> {
    let mut found = Vec::new();
    for run in connection.prepare_cached(FROM_BOUND)?.query_map([range.start()], stored)? {
        let (bound, blob) = run?;
        found.extend(entries(&blob)?.filter(|entry| range.contains(entry)));
        if bound >= *range.end() {
            break;
        }
    }
    Ok(found)
}

/// Both lists are sorted. Removals come first.
pub(super) fn amend(connection: &Connection, mut removed: &[i64], mut added: &[i64]) -> Result<()> {
    while let Some(&next) = removed.first().into_iter().chain(added.first()).min() {
        let old = connection.prepare_cached(FROM_BOUND)?.query_row([next], stored).optional()?;
        let bound = old.as_ref().map_or(i64::MAX, |&(bound, _)| bound);
        let (removed, added) = (take_up_to(bound, &mut removed), take_up_to(bound, &mut added));
        let mut run = added.to_vec();
        if let Some((_, blob)) = old {
            run.extend(entries(&blob)?.filter(|entry| removed.binary_search(entry).is_err()));
            run.sort();
            run.dedup();
            connection.prepare_cached("DELETE FROM postings WHERE bound = ?")?.execute([bound])?;
        }
        // Equal pieces, so that a run which grows by one does not shed a run of one.
        let length = run.len().div_ceil((run.len() / RUN_LENGTH).max(1)).max(1);
        let mut insert = connection.prepare_cached("INSERT INTO postings VALUES (?, ?)")?;
        for piece in run.chunks(length) {
            let gaps: Vec<_> =
                piece.iter().zip([0].iter().chain(piece)).map(|(own, last)| (own - last) as u64).collect();
            insert.execute((piece[piece.len() - 1], Blob::new(&gaps).0))?;
        }
    }
    Ok(())
}

fn take_up_to<'a>(bound: i64, sorted: &mut &'a [i64]) -> &'a [i64] {
    sorted.split_off(..sorted.partition_point(|&entry| entry <= bound)).unwrap_or_default()
}

fn stored(row: &Row) -> rusqlite::Result<(i64, Blob)> {
    Ok((row.get(0)?, Blob(row.get(1)?)))
}

fn entries(blob: &Blob) -> Result<impl Iterator<Item = i64> + use<>> {
    Ok(blob.decode::<Vec<u64>>()?.into_iter().scan(0, |last, gap| {
        *last += gap as i64;
        Some(*last)
    }))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn random_amendments_leave_what_a_set_would_hold() {
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch(super::super::SCHEMA).unwrap();
        let (mut chance, mut expected) = (fastrand::Rng::with_seed(7), BTreeSet::new());
        for round in 0..200 {
            let mut some = |most| {
                let (count, from) = (chance.usize(..most), chance.i64(0..2000));
                Vec::from_iter(BTreeSet::from_iter((0..count).map(|_| chance.i64(from..from + 300))))
            };
            let (removed, added) = if round / 50 % 2 == 0 { (some(5), some(300)) } else { (some(2000), some(5)) };
            amend(&connection, &removed, &added).unwrap();
            expected.retain(|entry| !removed.contains(entry));
            expected.extend(added);
            for range in [0..=i64::MAX, round * 10..=round * 10 + 60] {
                assert_eq!(within(&connection, range.clone()).unwrap(), Vec::from_iter(expected.range(range).copied()));
            }
        }
    }
}
