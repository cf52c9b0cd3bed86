//! A text without the parts that the parser need not read, and the way back to the offsets of the whole.

use std::borrow::Cow;
use std::ops::Range;

pub(crate) struct Excerpt<'s> {
    pub(crate) bytes: Cow<'s, [u8]>,
    /// The offset of each cut in the excerpt, and how much is missing up to and with it.
    cuts: Vec<(usize, usize)>,
    /// How many cuts lie before the last range that was asked for.
    passed: usize,
}

impl<'s> Excerpt<'s> {
    /// Leaves one space for each range and the white space before it. They are in order, and none is empty.
    pub(crate) fn new(whole: &'s [u8], hidden: &[Range<usize>]) -> Self {
        let (mut bytes, mut cuts, mut copied) = (Vec::new(), Vec::with_capacity(hidden.len()), 0);
        for range in hidden {
            bytes.extend_from_slice(whole[copied..range.start].trim_ascii_end());
            bytes.push(b' ');
            copied = range.end;
            cuts.push((bytes.len(), copied - bytes.len()));
        }
        let rest = &whole[copied..];
        let bytes = if cuts.is_empty() { rest.into() } else { [&bytes, rest].concat().into() };
        Self { bytes, cuts, passed: 0 }
    }

    /// Where a range of the excerpt lies in the whole. It may not start before the one that was last asked for.
    pub(crate) fn in_whole(&mut self, Range { start, end }: Range<usize>) -> Range<usize> {
        self.passed += self.cuts[self.passed..].iter().take_while(|&&(at, _)| at <= start).count();
        let inside = match &self.cuts[self.passed..] {
            ahead @ [(next, _), ..] if *next < end => ahead.partition_point(|&(at, _)| at < end),
            _ => 0,
        };
        let missing = |cuts: usize| self.cuts[..cuts].last().map_or(0, |&(_, missing)| missing);
        start + missing(self.passed)..end + missing(self.passed + inside)
    }
}
