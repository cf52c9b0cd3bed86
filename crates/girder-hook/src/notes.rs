//! The user's notes that are pinned to a file which the agent reads or edits.

use std::path::Path;

use girder_index::{cache_folder, on_big_stack, read_source};
use girder_memory::{PinState, Pins};

use crate::event::{Edit, Event};
use crate::once::claim;

const NOTES_AT_ONCE: usize = 3;

pub(crate) fn on_read(event: &Event, home: &Path) -> Option<String> {
    let (path, pins) = (event.any_read()?, Pins::read(home));
    let text = read_source(&pins.has_file(&path).then(|| path.canonicalize().ok())??)?;
    on_big_stack(|| mentions(event, home, &pins, &[(&path, &text)], |_| true))
}

/// Only those whose code is no longer what they were written about.
pub(crate) fn on_edits(event: &Event, edits: &[Edit], home: &Path) -> Option<String> {
    let pins = Pins::read(home);
    let pinned = edits.iter().filter(|edit| pins.has_file(&edit.path));
    let files: Vec<_> = pinned.filter_map(|edit| Some((&*edit.path, edit.after.as_deref()?))).collect();
    mentions(event, home, &pins, &files, |state| state != PinState::Same)
}

/// Each is said once in a run, and again if its state changes.
fn mentions(
    event: &Event,
    home: &Path,
    pins: &Pins,
    files: &[(&Path, &str)],
    is_due: fn(PinState) -> bool,
) -> Option<String> {
    let notes = files.iter().flat_map(|(path, text)| pins.in_file(path, text)).filter(|&(.., state)| is_due(state));
    let lines =
        notes.map(|(note, subject, state)| format!("girder: {}", note.mention(&format!("{subject:.80}"), state)));
    let is_new = |line: &String| {
        let record = || cache_folder(home).join("note-advisories");
        event.session_id.as_ref().is_none_or(|run| claim(&record(), run, line.as_bytes(), usize::MAX).unwrap_or(true))
    };
    let lines: Vec<String> = lines.filter(is_new).take(NOTES_AT_ONCE).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
