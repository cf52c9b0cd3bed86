//! Finds a text in a file: exactly, then without regard to indentation, then within a few characters.

use std::ops::Range;

use serde::Serialize;

use crate::document::MAX_MIB;
use crate::indentation::{Indents, indent_of};
use crate::{Error, Result};

/// Apart from spaces, a fuzzy match may differ in one character of so many, and in no more than the next.
const CHARACTERS_PER_DIFFERENCE: usize = 10;
const MAX_DIFFERENCES: usize = 24;
/// A shorter text is near to too much.
const MIN_FUZZY_CHARACTERS: usize = 16;
/// Comparisons of lines and of characters, for one search.
const MAX_STEPS: usize = 300_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Match {
    Exact,
    Indentation,
    Fuzzy,
    /// A definition was named.
    Node,
}

pub(crate) struct Found {
    pub(crate) range: Range<usize>,
    pub(crate) replacement: String,
}

struct Line<'t> {
    start: usize,
    /// Without its ending.
    whole: &'t str,
    code: &'t str,
}

/// All three texts end their lines with `\n` alone. The matches are in order, and do not overlap.
pub(crate) fn find(text: &str, old: &str, new: &str) -> Result<Option<(Match, Vec<Found>)>> {
    let exact = memchr::memmem::find_iter(text.as_bytes(), old);
    if exact.clone().count().saturating_mul(new.len()) as u64 > MAX_MIB << 20 {
        return Err(Error::Refused(format!("`old_text` matches so often that the file could pass {MAX_MIB} MiB")));
    }
    let exact: Vec<_> = exact.map(|at| Found { range: at..at + old.len(), replacement: new.to_owned() }).collect();
    if !exact.is_empty() {
        return Ok(Some((Match::Exact, exact)));
    }
    let (lines, wanted) = (lines_of(text), lines_of(old));
    let size: usize = wanted.iter().map(|line| line.code.chars().count()).sum();
    let leeway = if size < MIN_FUZZY_CHARACTERS { 0 } else { (size / CHARACTERS_PER_DIFFERENCE).min(MAX_DIFFERENCES) };
    for (how, allowed) in [(Match::Indentation, 0), (Match::Fuzzy, leeway)].into_iter().filter(|_| size > 0) {
        let compared = |lines: &[Line]| -> Vec<String> {
            lines
                .iter()
                .map(|it| if how == Match::Fuzzy { it.code.split_whitespace().collect() } else { it.code.into() })
                .collect()
        };
        let starts = windows(&compared(&lines), &compared(&wanted), allowed)?;
        if !starts.is_empty() {
            let found = |start: usize| replacing(text, &lines[start..start + wanted.len()], &wanted, old, new);
            return Ok(Some((how, starts.into_iter().map(found).collect())));
        }
    }
    Ok(None)
}

/// The offset and the text of the line that is most like the longest of `old`, if any is much like it.
pub(crate) fn nearest_line<'t>(text: &'t str, old: &str) -> Option<(usize, &'t str)> {
    let wanted = old.lines().map(str::trim).max_by_key(|line| line.len())?;
    let lines = lines_of(text)
        .into_iter()
        .filter(|line| line.code.len() <= 2 * wanted.len() && wanted.len() <= 2 * line.code.len());
    let rated =
        lines.map(|line| (strsim::sorensen_dice(wanted, line.code), line)).filter(|(likeness, _)| *likeness > 0.6);
    rated.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, line)| (line.start, line.code))
}

/// Those that are not blank.
fn lines_of(text: &str) -> Vec<Line<'_>> {
    let mut end = 0;
    let lines = text.split('\n').map(|whole| {
        let start = end;
        end += whole.len() + 1;
        Line { start, whole, code: whole.trim() }
    });
    lines.filter(|line| !line.code.is_empty()).collect()
}

/// Where runs of lines start that differ from the wanted ones by at most so much. Of two that overlap, the nearer.
fn windows(lines: &[String], wanted: &[String], allowed: usize) -> Result<Vec<usize>> {
    let (mut found, mut steps) = (Vec::<(usize, usize)>::new(), 0);
    for (start, window) in lines.windows(wanted.len()).enumerate() {
        let distance = window.iter().zip(wanted).try_fold(0, |so_far, (one, other)| {
            steps += 1;
            if one == other {
                return Some(so_far);
            } else if so_far == allowed || one.len().abs_diff(other.len()) > 4 * (allowed - so_far) {
                return None;
            }
            steps += one.len() * other.len();
            (steps <= MAX_STEPS).then(|| so_far + strsim::levenshtein(one, other)).filter(|&total| total <= allowed)
        });
        if steps > MAX_STEPS {
            let advice =
                "`old_text` is not there exactly, and is too long to seek loosely in this file; pass fewer lines";
            return Err(Error::NotFound(advice.to_owned()));
        }
        match (distance, found.last_mut().filter(|(last, _)| start < last + wanted.len())) {
            (Some(distance), Some(last)) if distance < last.1 => *last = (start, distance),
            (Some(distance), None) => found.push((start, distance)),
            _ => {}
        }
    }
    Ok(found.into_iter().map(|(start, _)| start).collect())
}

fn replacing(text: &str, matched: &[Line], wanted: &[Line], old: &str, new: &str) -> Found {
    let (first, last) = (&matched[0], &matched[matched.len() - 1]);
    let range = first.start..last.start + last.whole.len();
    if new.trim().is_empty() {
        return Found { range: range.start..(range.end + 1).min(text.len()), replacement: String::new() };
    }
    // The blank lines around the old text were not matched, so the new one's copies of them are not put in.
    let (leading, trailing) = (&old[..wanted[0].start], &old[old.trim_end().len()..]);
    let new = new.strip_prefix(leading).unwrap_or(new);
    let new = new.strip_suffix(trailing).unwrap_or(new.trim_end());
    let pairs = wanted.iter().zip(matched).map(|(wanted, line)| (wanted.whole, indent_of(line.whole)));
    Found { range, replacement: Indents::new(pairs.collect(), text).apply(new) }
}
