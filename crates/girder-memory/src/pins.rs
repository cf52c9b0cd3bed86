//! What ties a note to a definition.

use std::fs;
use std::path::{Path, PathBuf};

use girder_index::write_whole;
use girder_query::NodeId;
use serde::{Deserialize, Serialize};

use crate::locator::fingerprint;
use crate::store::cache_folder;
use crate::{Error, Locator, Page, Result, Settings};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    /// `FILE::Qualified.name`, or a file.
    pub node: String,
    /// The project's root. A pin that is written by hand gets it, and `code`, where its node is first found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<PathBuf>,
    /// The fingerprint of its code when the note was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// Another definition had the same code then, so the code alone does not identify it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub copied: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PinState {
    Same,
    Changed,
    Vanished,
}

impl Pin {
    /// A checkout that has moved is known by its folder's name.
    pub fn is_in(&self, root: &Path) -> bool {
        self.project.as_ref().is_some_and(|own| own == root || own.file_name() == root.file_name() && !own.exists())
    }

    pub(crate) fn file_and_name(&self) -> (&str, Option<&str>) {
        self.node.split_once("::").map_or((&self.node, None), |(file, name)| (file, Some(name)))
    }
}

/// One pin of one page.
#[derive(Serialize, Deserialize)]
pub struct PinnedNote {
    pub page: String,
    pub title: String,
    pub pin: Pin,
}

impl PinnedNote {
    /// One line, for an agent that has come to the code.
    pub fn mention(&self, subject: &str, state: PinState) -> String {
        let mark = match state {
            PinState::Same => "",
            PinState::Changed => "; its code has changed since",
            PinState::Vanished => "; that is no longer in this file",
        };
        format!("note on {subject}: {:.120} (memory_read {}{mark})", self.title, self.page)
    }
}

/// The pins of all pages, as of the last upkeep. Quick enough for a hook.
#[derive(Default)]
pub struct Pins(Vec<PinnedNote>);

impl Pins {
    fn path(home: &Path) -> PathBuf {
        cache_folder(home).join("pins.json")
    }

    /// Empty for a user who has no notes, or has uninstalled memory.
    pub fn read(home: &Path) -> Self {
        let json = fs::read(Self::path(home)).ok().filter(|_| Settings::read(home).is_ok_and(|it| it.enabled));
        Self(json.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default())
    }

    pub(crate) fn save(home: &Path, pages: &[Page]) -> Result<()> {
        let pins = pages
            .iter()
            .filter(|page| !page.is_archived())
            .flat_map(|page| page.pins.iter().map(move |pin| (page, pin)));
        let notes: Vec<_> = pins
            .map(|(page, pin)| PinnedNote { page: page.name.clone(), title: page.title.clone(), pin: pin.clone() })
            .collect();
        let (path, json) = (Self::path(home), serde_json::json!(notes).to_string());
        if fs::read(&path).is_ok_and(|old| old == json.as_bytes()) {
            Ok(())
        } else {
            write_whole(&path, json.as_bytes()).map_err(Error::io(&path))
        }
    }

    /// The notes on some nodes and on what is inside them. A pin is followed if its node has gone.
    pub fn on(&self, locator: &Locator, nodes: &[NodeId]) -> Result<Vec<(&PinnedNote, NodeId, PinState)>> {
        let graph = locator.graph;
        let notes: Vec<_> = self.0.iter().filter(|note| note.pin.is_in(graph.snapshot().root())).collect();
        if notes.is_empty() {
            return Ok(Vec::new());
        }
        let (could_be_here, mut found) = (locator.sieve(nodes)?, Vec::new());
        for note in notes.into_iter().filter(|note| could_be_here(&note.pin)) {
            let (Some(id), state) = locator.locate(&note.pin)? else { continue };
            let mut outwards = std::iter::successors(Some(id), |&id| graph.node(id).parent()).chain([id.file()]);
            found.extend(outwards.any(|around| nodes.contains(&around)).then_some((note, id, state)));
        }
        Ok(found)
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.notes_in(path).next().is_some()
    }

    /// The notes on a file, each with its definition's name, judged from the text alone. Needs a big stack.
    pub fn in_file<'p>(&'p self, path: &Path, text: &str) -> Vec<(&'p PinnedNote, String, PinState)> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let extracted =
            girder_lang::language_in(&name, text).and_then(|language| language.extract_file(&name, text).ok());
        let Some(extracted) = extracted.filter(|_| self.has_file(path)) else { return Vec::new() };
        let (definitions, regions) = (&extracted.outline.definitions, &extracted.facts.regions);
        let judge = |note: &'p PinnedNote| {
            let pin = &note.pin;
            let is_same =
                |definition| pin.code.as_ref().is_none_or(|code| fingerprint(text, regions, definition) == *code);
            let state = |definition| if is_same(definition) { PinState::Same } else { PinState::Changed };
            let Some(qualified) = pin.file_and_name().1 else { return (note, name.to_string(), state(None)) };
            let renamed = || definitions.iter().find(|&it| !pin.copied && pin.code.is_some() && is_same(Some(it)));
            match definitions.iter().find(|it| it.qualified == qualified).or_else(renamed) {
                Some(definition) => (note, definition.qualified.clone(), state(Some(definition))),
                None => (note, qualified.to_owned(), PinState::Vanished),
            }
        };
        self.notes_in(path).map(judge).collect()
    }

    fn notes_in(&self, path: &Path) -> impl Iterator<Item = &PinnedNote> {
        let path = (!self.0.is_empty()).then(|| dunce::canonicalize(path).ok()).flatten();
        self.0.iter().filter(move |note| {
            path.is_some() && note.pin.project.as_ref().map(|root| root.join(note.pin.file_and_name().0)) == path
        })
    }
}
