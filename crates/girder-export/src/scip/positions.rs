//! Between byte offsets and SCIP's lines and columns.

use std::ops::Range;

use scip::types::occurrence::Typed_range;
use scip::types::{Occurrence, PositionEncoding};

pub(super) struct Lines<'t> {
    text: &'t str,
    starts: Vec<usize>,
}

impl<'t> Lines<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self { text, starts: [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect() }
    }

    /// With columns in bytes.
    pub(super) fn range(&self, bytes: Range<usize>) -> Vec<i32> {
        let [(line, start), (end_line, end)] = [bytes.start, bytes.end].map(|offset| {
            let line = self.starts.partition_point(|&start| start <= offset) - 1;
            (line as i32, (offset - self.starts[line]) as i32)
        });
        if line == end_line { vec![line, start, end] } else { vec![line, start, end_line, end] }
    }

    /// None if the text has no such place.
    pub(super) fn bytes(&self, occurrence: &Occurrence, encoding: PositionEncoding) -> Option<Range<usize>> {
        let [line, start, end_line, end] = match (&occurrence.typed_range, &occurrence.range[..]) {
            (Some(Typed_range::SingleLineRange(it)), _) => [it.line, it.start_character, it.line, it.end_character],
            (Some(Typed_range::MultiLineRange(it)), _) => {
                [it.start_line, it.start_character, it.end_line, it.end_character]
            }
            (_, &[line, start, end]) => [line, start, line, end],
            (_, other) => other.try_into().ok()?,
        };
        Some(self.offset(line, start, encoding)?..self.offset(end_line, end, encoding)?)
    }

    fn offset(&self, line: i32, column: i32, encoding: PositionEncoding) -> Option<usize> {
        let (line, column) = (usize::try_from(line).ok()?, usize::try_from(column).ok()?);
        let start = *self.starts.get(line)?;
        let written = &self.text[start..self.starts.get(line + 1).copied().unwrap_or(self.text.len())];
        if written.is_ascii() {
            return (column <= written.len()).then_some(start + column);
        }
        let mut units = 0;
        for (at, letter) in written.char_indices().chain([(written.len(), '\n')]) {
            if units == column {
                return Some(start + at);
            }
            units += match encoding {
                PositionEncoding::UTF16CodeUnitOffsetFromLineStart => letter.len_utf16(),
                PositionEncoding::UTF32CodeUnitOffsetFromLineStart => 1,
                _ => letter.len_utf8(),
            };
        }
        None
    }
}
