//! Hides from the parser what it recovers from badly: the markers of merge conflicts, and a half-typed line.

use std::ops::Range;

/// A text with some lines hidden, and every offset and line as it was.
pub(crate) struct Repaired {
    pub(crate) text: String,
    /// Where each flaw starts.
    pub(crate) lines: Vec<u32>,
}

/// None if the text has no whole conflict. Both sides stay, and the common ancestor of a three-way conflict goes.
pub(crate) fn without_markers(text: &str) -> Option<Repaired> {
    let (mut hidden, mut lines) = (Vec::new(), Vec::new());
    let (mut opening, mut ancestor, mut divider) = (None, None, None::<Range<usize>>);
    let mut start = 0;
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let here = start..start + line.len();
        start = here.end;
        match line.split([' ', '\r', '\n']).next() {
            Some("<<<<<<<") => (opening, ancestor, divider) = (Some((here, number)), None, None),
            Some("|||||||") => ancestor = ancestor.or(Some(here.start)),
            Some("=======") => divider = divider.or(Some(ancestor.unwrap_or(here.start)..here.end)),
            Some(">>>>>>>") => {
                let Some(((opening, number), divider)) = opening.take().zip(divider.take()) else { continue };
                // Two versions of one header would open a bracket twice, and swallow the rest of the file.
                let is_whole = open_brackets(&text[divider.end..here.start]) == 0;
                let closing = if is_whole { here.start } else { divider.end }..here.end;
                hidden.extend([opening, divider, closing]);
                lines.push(number);
            }
            _ => {}
        }
    }
    (!lines.is_empty()).then(|| blanked(text, hidden, lines))
}

/// Hides the first line, from line `from` on, that leaves a quote or a bracket open and that the next does not continue.
pub(crate) fn without_unfinished_line(text: &str, from: u32) -> Option<Repaired> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let placed = text.split_inclusive('\n').zip(1..).scan(0, |end, (line, number)| {
        *end += line.len();
        Some((line, *end - line.len()..*end, number))
    });
    let lines = placed.filter(|(line, _, number)| *number >= from && !line.trim().is_empty());
    let ((line, range, number), _) = lines.clone().zip(lines.skip(1)).find(|((line, ..), (next, ..))| {
        let is_continued = indent(next) > indent(line) || indent(next) == indent(line) && open_brackets(next) < 0;
        let has_open_quote = line.matches('"').count() % 2 == 1 && !line.contains("\"\"\"");
        !is_continued && (has_open_quote || open_brackets(line) > 0)
    })?;
    // A statement of the same length keeps the line within a definition that indentation ends.
    let (start, length) = (range.start + indent(line), line.trim().len());
    // The number ends where a character of the real line does.
    let digits = line.trim().floor_char_boundary(length - 1);
    let mut text = text.to_owned();
    text.replace_range(
        start..start + length,
        &["1".repeat(digits), " ".repeat(length - 1 - digits), ";".into()].concat(),
    );
    Some(Repaired { text, lines: vec![number] })
}

fn blanked(text: &str, hidden: Vec<Range<usize>>, lines: Vec<u32>) -> Repaired {
    let mut bytes = text.as_bytes().to_vec();
    for range in hidden {
        bytes[range].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    Repaired { text: String::from_utf8(bytes).expect("only whole lines were blanked"), lines }
}

fn open_brackets(code: &str) -> isize {
    code.matches(['(', '[', '{']).count() as isize - code.matches([')', ']', '}']).count() as isize
}
