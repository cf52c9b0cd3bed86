//! What ties a note to a definition, and what has become of that definition since.

use std::fs;
use std::path::{Path, PathBuf};

use girder_index::{Control, write_whole};
use girder_model::{DefKind, Definition, Region, RegionKinds};
use girder_query::{Graph, NodeId, word_offsets};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::store::cache_folder;
use crate::{Error, Page, Result, Settings};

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
    pub fn to(graph: &Graph, id: NodeId, control: &Control) -> Result<Self> {
        let code = fingerprint_of(graph, id)?;
        let copied = with_fingerprint(graph, &code, control)?.len() > 1;
        Ok(Self {
            node: graph.node(id).to_string(),
            project: Some(graph.snapshot().root().into()),
            code: Some(code),
            copied,
        })
    }

    /// A checkout that has moved is known by its folder's name.
    pub fn is_in(&self, root: &Path) -> bool {
        self.project.as_ref().is_some_and(|own| own == root || own.file_name() == root.file_name() && !own.exists())
    }

    fn file_and_name(&self) -> (&str, Option<&str>) {
        self.node.split_once("::").map_or((&self.node, None), |(file, name)| (file, Some(name)))
    }

    /// Where its definition is now, and in what state.
    pub fn locate(&self, graph: &Graph, control: &Control) -> Result<(Option<NodeId>, PinState)> {
        let (file, qualified) = self.file_and_name();
        let in_place = match (graph.file_at(file), qualified) {
            (Some(file), Some(name)) => {
                graph.definitions(file)?.find(|it| it.definition.is_some_and(|it| it.qualified == name)).map(|it| it.id)
            }
            (file, _) => file,
        };
        let Some(code) = &self.code else { return Ok((in_place, PinState::Same)) };
        let is_twin = qualified.is_some_and(|name| name.contains('~'));
        match in_place {
            Some(id) if fingerprint_of(graph, id)? == *code => return Ok((in_place, PinState::Same)),
            // Twins are numbered anew when one is added.
            Some(_) if !is_twin => return Ok((in_place, PinState::Changed)),
            _ => {}
        }
        let name = qualified.map(|it| it.split('~').next().unwrap_or(it).rsplit('.').next().unwrap_or(it));
        let mut same_code = with_fingerprint(graph, code, control)?;
        same_code.retain(|&id| !self.copied || Some(graph.node(id).name()) == name);
        if let [only] = same_code[..] {
            return Ok((Some(only), PinState::Same));
        }
        let named = name.map(|name| graph.named(name)).transpose()?.unwrap_or_default();
        let has_name = |&id: &NodeId| {
            graph.node(id).definition.map(|it| &*it.qualified) == qualified && !graph.node(id).is_test_code()
        };
        Ok(match (in_place, &named.iter().copied().filter(has_name).collect::<Vec<_>>()[..]) {
            (Some(id), _) | (None, &[id]) => (Some(id), PinState::Changed),
            _ => (None, PinState::Vanished),
        })
    }
}

/// Of the code without its comments, spaces and own name, which a formatter or a rename would change.
/// Pins hold it, so it is the same in every release.
fn fingerprint(text: &str, regions: &[Region], definition: Option<&Definition>) -> String {
    let range = definition.map_or(0..text.len(), |definition| definition.span.range());
    let inside = regions[regions.partition_point(|it| it.span.end as usize <= range.start)..].iter();
    let comments = inside.take_while(|it| (it.span.start as usize) < range.end);
    let (mut code, mut from) = (String::new(), range.start);
    for comment in comments.filter(|it| it.kinds.intersects(RegionKinds::COMMENT | RegionKinds::DOC_COMMENT)) {
        code.extend([text.get(from..comment.span.start as usize).unwrap_or_default(), " "]);
        from = comment.span.end as usize;
    }
    code += text.get(from..range.end).unwrap_or_default();
    let (name, mut hasher, mut from) = (definition.map_or("", |definition| &definition.name), Sha256::new(), 0);
    for at in word_offsets(&code, name).chain([code.len()]) {
        code[from..at].split_whitespace().for_each(|word| hasher.update(word));
        from = at + name.len();
    }
    // The letter keeps YAML from reading it as a number.
    format!("c{:.15x}", hasher.finalize())
}

fn fingerprint_of(graph: &Graph, id: NodeId) -> Result<String> {
    let node = graph.node(id);
    Ok(fingerprint(&graph.text(id)?, &graph.snapshot().regions(node.file.id)?, node.definition))
}

fn with_fingerprint(graph: &Graph, code: &str, control: &Control) -> Result<Vec<NodeId>> {
    Ok(graph.gather_from(graph.files(), control, |file| {
        let (text, regions) = (graph.text(file)?, graph.snapshot().regions(graph.node(file).file.id)?);
        let nodes = graph.definitions(file)?.filter(|it| it.definition.is_some_and(|it| it.kind != DefKind::Impl));
        let found: Vec<NodeId> =
            nodes.filter(|it| fingerprint(&text, &regions, it.definition) == code).map(|it| it.id).collect();
        Ok(if found.is_empty() && fingerprint(&text, &regions, None) == code { vec![file] } else { found })
    })?)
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
    pub fn on(
        &self,
        graph: &Graph,
        nodes: &[NodeId],
        control: &Control,
    ) -> Result<Vec<(&PinnedNote, NodeId, PinState)>> {
        let mut found = Vec::new();
        for note in self.0.iter().filter(|note| note.pin.is_in(graph.snapshot().root())) {
            let (Some(id), state) = note.pin.locate(graph, control)? else { continue };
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
