//! Finds pinned code in a project, wherever it has gone.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use girder_index::Control;
use girder_model::{DefKind, Definition, Region, RegionKinds};
use girder_query::{Graph, NodeId, word_offsets};
use sha2::{Digest, Sha256};

use crate::{Pin, PinState, Result};

pub struct Locator<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) control: &'a Control,
    /// It costs a read of the whole project, so it is made once, and only for a pin that is new or not in its place.
    by_fingerprint: OnceCell<HashMap<String, Vec<NodeId>>>,
}

impl<'a> Locator<'a> {
    pub fn new(graph: &'a Graph, control: &'a Control) -> Self {
        Self { graph, control, by_fingerprint: OnceCell::new() }
    }

    pub fn pin(&self, id: NodeId) -> Result<Pin> {
        let code = self.fingerprint_of(id)?;
        Ok(Pin {
            node: self.graph.node(id).to_string(),
            project: Some(self.graph.snapshot().root().into()),
            copied: self.with_fingerprint(&code)?.len() > 1,
            code: Some(code),
        })
    }

    /// Where a pin's definition is now, and in what state.
    pub(crate) fn locate(&self, pin: &Pin) -> Result<(Option<NodeId>, PinState)> {
        let (graph, (file, qualified)) = (self.graph, pin.file_and_name());
        let in_place = match (graph.file_at(file), qualified) {
            (Some(file), Some(name)) => {
                graph.definitions(file)?.find(|it| it.definition.is_some_and(|it| it.qualified == name)).map(|it| it.id)
            }
            (file, _) => file,
        };
        let Some(code) = &pin.code else { return Ok((in_place, PinState::Same)) };
        let is_twin = qualified.is_some_and(|name| name.contains('~'));
        match in_place {
            Some(id) if self.fingerprint_of(id)? == *code => return Ok((in_place, PinState::Same)),
            // Twins are numbered anew when one is added.
            Some(_) if !is_twin => return Ok((in_place, PinState::Changed)),
            _ => {}
        }
        let name = qualified.map(|it| it.split('~').next().unwrap_or(it).rsplit('.').next().unwrap_or(it));
        let mut same_code = self.with_fingerprint(code)?;
        same_code.retain(|&id| !pin.copied || Some(graph.node(id).name()) == name);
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

    /// Tells, from the files of some nodes alone, the pins that cannot lead into those files.
    pub(crate) fn sieve(&self, nodes: &[NodeId]) -> Result<impl Fn(&Pin) -> bool> {
        let mut signs = HashSet::<String>::new();
        for file in nodes.iter().map(|id| id.file()).collect::<HashSet<_>>() {
            signs.extend(fingerprints(self.graph, file)?.into_iter().map(|(code, _)| code));
            signs.extend(self.graph.definitions(file)?.filter_map(|it| Some(it.definition?.qualified.clone())));
            signs.insert(self.graph.node(file).to_string());
        }
        Ok(move |pin: &Pin| {
            let (file, name) = pin.file_and_name();
            [Some(name.unwrap_or(file)), pin.code.as_deref()].into_iter().flatten().any(|sign| signs.contains(sign))
        })
    }

    fn fingerprint_of(&self, id: NodeId) -> Result<String> {
        let node = self.graph.node(id);
        Ok(fingerprint(&self.graph.text(id)?, &self.graph.snapshot().regions(node.file.id)?, node.definition))
    }

    fn with_fingerprint(&self, code: &str) -> Result<Vec<NodeId>> {
        if let Some(all) = self.by_fingerprint.get() {
            return Ok(all.get(code).cloned().unwrap_or_default());
        }
        let (graph, mut all) = (self.graph, HashMap::<_, Vec<_>>::new());
        for (code, id) in graph.gather_from(graph.files(), self.control, |file| fingerprints(graph, file))? {
            all.entry(code).or_default().push(id);
        }
        Ok(self.by_fingerprint.get_or_init(|| all).get(code).cloned().unwrap_or_default())
    }
}

/// Of a file's definitions, and of the file unless it is the same as one of them.
fn fingerprints(graph: &Graph, file: NodeId) -> girder_query::Result<Vec<(String, NodeId)>> {
    let (text, regions) = (graph.text(file)?, graph.snapshot().regions(graph.node(file).file.id)?);
    let nodes = graph.definitions(file)?.filter(|it| it.definition.is_some_and(|it| it.kind != DefKind::Impl));
    let mut found: Vec<_> = nodes.map(|it| (fingerprint(&text, &regions, it.definition), it.id)).collect();
    let whole = fingerprint(&text, &regions, None);
    if found.iter().all(|(code, _)| *code != whole) {
        found.push((whole, file));
    }
    Ok(found)
}

/// Of the code without its comments, spaces and own name, which a formatter or a rename would change.
/// Pins hold it, so it is the same in every release.
pub(crate) fn fingerprint(text: &str, regions: &[Region], definition: Option<&Definition>) -> String {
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
