//! The text that stands for a definition before a model. A model's time grows with every token, so it is short.

use std::collections::HashMap;

use girder_index::{Control, split_words};
use girder_model::{DefFlags, DefKind, Definition};
use girder_query::{Graph, Node, NodeId, Result};
use indexmap::IndexSet;

const DOC_WORDS: usize = 32;
const BODY_WORDS: usize = 40;
/// How much of a doc or a body is looked at, so that nested definitions do not read one text over and over.
const READ_BYTES: usize = 3000;
/// Longer words are data: hashes, keys and encoded blobs.
const MAX_WORD_BYTES: usize = 24;

/// A definition that has a vector.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    pub(super) node: NodeId,
    /// How far on in the list its enclosing type or function is. Zero if it has none.
    pub(super) to_owner: isize,
    pub(super) does_work: bool,
}

pub(super) fn passages(graph: &Graph, control: &Control) -> Result<Vec<(Subject, String)>> {
    graph.gather(control, |file| {
        if graph.node(file).is_test_code() {
            return Ok(Vec::new());
        }
        let text = graph.text(file)?;
        let mut wanted: Vec<_> = graph.definitions(file)?.filter_map(|node| Some((node, node.definition?))).collect();
        wanted.retain(|&(node, definition)| has_meaning(definition) && !node.is_test_code());
        // By name, as a Go or Rust method does not stand inside its type.
        let positions: HashMap<&str, isize> = wanted.iter().map(|(_, it)| &*it.qualified).zip(0..).collect();
        let describe = |(&(node, definition), position): (&(Node, &Definition), isize)| {
            let Definition { qualified, kind, flags, .. } = definition;
            let owner = qualified.rsplit_once('.').and_then(|(owner, _)| positions.get(owner));
            let does_work = kind.is_function()
                && *kind != DefKind::Constructor
                && !flags.intersects(DefFlags::ABSTRACT | DefFlags::LOCAL);
            let subject = Subject { node: node.id, to_owner: owner.map_or(0, |owner| owner - position), does_work };
            Ok((subject, passage(graph, node, definition, &text)?))
        };
        wanted.iter().zip(0..).map(describe).collect()
    })
}

/// Fields, variants and one-line values are little more than a name, which words find as well.
fn has_meaning(definition: &Definition) -> bool {
    match definition.kind {
        DefKind::Constant | DefKind::Variable => {
            definition.end_line > definition.first_line && !definition.flags.contains(DefFlags::LOCAL)
        }
        kind => (kind.is_function() || kind.is_type()) && !definition.flags.contains(DefFlags::OVERLOAD),
    }
}

/// The name with its owner, the start of the doc, the body's distinct words, and the end of the path.
fn passage(graph: &Graph, node: Node, definition: &Definition, text: &str) -> Result<String> {
    let words = |start: u32, end: u32| {
        let part = text.get(start as usize..end as usize).unwrap_or_default();
        let mut words = split_words(&part[..part.floor_char_boundary(READ_BYTES)]);
        words.retain(|word| word.len() <= MAX_WORD_BYTES);
        words
    };
    let Definition { doc, signature, span, .. } = definition;
    let name = split_words(definition.qualified.split('~').next().unwrap_or_default());
    let mut summary = words(doc.start, doc.end);
    summary.truncate(DOC_WORDS);

    let members = if definition.kind.is_type() { graph.children(node.id)? } else { &[] };
    let code = if !members.is_empty() {
        let names = members.iter().flat_map(|&member| split_words(graph.node(member).name()));
        words(signature.start, signature.end).into_iter().chain(names).collect()
    } else if doc.start > signature.start {
        [words(signature.start, doc.start), words(doc.end, span.end)].concat()
    } else {
        words(signature.start, span.end)
    };
    let body: IndexSet<String> = code.into_iter().filter(|word| word.len() > 1 && !name.contains(word)).collect();
    let body: Vec<String> = body.into_iter().take(BODY_WORDS).collect();

    let path = node.file.path.rsplit_once('.').map_or(&*node.file.path, |(stem, _)| stem);
    let place = split_words(path.rmatch_indices('/').nth(1).map_or(path, |(slash, _)| &path[slash..]));
    let parts = [name, summary, body, place].into_iter().filter(|part| !part.is_empty());
    Ok(parts.map(|part| part.join(" ")).collect::<Vec<_>>().join(". "))
}
