//! `TODO` and its kin, in comments.

use girder_model::RegionKinds;

use super::{Code, PatternKind, Patterns};

const MARKERS: [&str; 4] = ["TODO", "FIXME", "HACK", "XXX"];

pub(super) fn find(code: &Code, patterns: &mut Patterns) {
    let comments =
        code.regions().iter().filter(|it| it.kinds.intersects(RegionKinds::COMMENT | RegionKinds::DOC_COMMENT));
    for comment in comments {
        let mut start = comment.span.start as usize;
        for line in code.text.get(comment.span.range()).unwrap_or_default().split_inclusive('\n') {
            if let Some((at, marker)) = marker_in(line) {
                let after = &line[at + marker.len()..];
                let (owner, note) = after.strip_prefix('(').and_then(|it| it.split_once(')')).unwrap_or(("", after));
                let note = ["*/", "-->", "\"\"\""].iter().fold(note.trim_end(), |note, end| note.trim_end_matches(end));
                let note = note.trim_start_matches([':', '-', ' ', '\t']).trim_end();
                let fields = vec![("marker", marker.into()), ("assignee", owner.into()), ("text", note.into())];
                patterns.add(PatternKind::Todo, start + at, fields);
            }
            start += line.len();
        }
    }
}

/// One that opens the line, or is set off by what follows it. Any other is prose about markers.
fn marker_in(line: &str) -> Option<(usize, &'static str)> {
    let first_word = line.find(char::is_alphanumeric)?;
    let found = MARKERS.iter().flat_map(|&marker| line.match_indices(marker).map(move |(at, _)| (at, marker)));
    let is_marker = |&(at, marker): &(usize, &str)| {
        let (before, after) = (&line[..at], &line[at + marker.len()..]);
        let is_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '`');
        !before.ends_with(is_word) && !after.starts_with(is_word) && (at == first_word || after.starts_with([':', '(']))
    };
    found.filter(is_marker).min()
}
