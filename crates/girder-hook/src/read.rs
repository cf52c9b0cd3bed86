//! The advisory on reading all of a large file.

use std::path::Path;

use girder_index::{Saved, cache_folder, read_source};

use crate::advisory::MAX_CHARACTERS;
use crate::event::{Event, may_be_code};
use crate::once::claim;

const LARGE_FILE_LINES: usize = 400;
const ADVISORIES_PER_RUN: usize = 3;

pub(crate) fn advise(event: &Event, home: &Path) -> Option<String> {
    let (saved, path) = Saved::around(&event.whole_read()?, home)?;
    may_be_code(&path).then_some(())?;
    let file = saved.root().join(&path);
    let lines = read_source(&file)?.lines().count();
    let text = format!(
        "girder: {path} has {lines} lines. get_source with that path as its node gives the outline, with line numbers.\n\
         With a definition's name, or FILE:LINE, it gives that one definition."
    );
    let is_due = lines >= LARGE_FILE_LINES
        && text.chars().count() <= MAX_CHARACTERS
        && saved.has(&path).ok()?
        && claim(
            &cache_folder(home).join("read-advisories"),
            event.session_id.as_ref()?,
            file.as_os_str().as_encoded_bytes(),
            ADVISORIES_PER_RUN,
        )
        .ok()?;
    is_due.then_some(text)
}
