//! The tests nearest to some definitions. The whole selection would read most of a large index.

use std::cmp::Reverse;
use std::collections::HashSet;

use girder_index::{Control, split_words};
use girder_model::Certainty;
use girder_query::{Graph, Node, NodeId, Result};

const MAX_DEPTH: u32 = 5;
const SHOWN: usize = 3;

pub(crate) fn nearest(graph: &Graph, changed: &[NodeId]) -> Result<Vec<String>> {
    let topic: HashSet<String> = changed.iter().flat_map(|&id| words(graph.node(id))).collect();
    let mut tests: Vec<_> = changed.iter().map(|&id| (Certainty::Must, 0, id)).collect();
    for depth in 1..=MAX_DEPTH {
        for &id in changed {
            let reached = graph.impact(id, depth, &Control::default())?.items;
            tests.extend(reached.iter().map(|item| (item.certainty, item.depth, item.node)));
        }
        tests.retain(|&(.., id)| graph.node(id).is_test());
        if tests.iter().any(|&(certainty, ..)| certainty != Certainty::Unknown) {
            break;
        }
    }
    tests.sort_by_cached_key(|&(certainty, depth, id)| {
        let shared = words(graph.node(id)).intersection(&topic).count();
        (certainty == Certainty::Unknown, depth > 0, Reverse(shared), depth, id)
    });
    let mut seen = HashSet::new();
    let distinct = tests.into_iter().filter(|&(.., id)| seen.insert(id));
    Ok(distinct.take(SHOWN).map(|(.., id)| graph.node(id).to_string()).collect())
}

/// Of a node's qualified name and its file's name.
fn words(node: Node) -> HashSet<String> {
    let file = node.file.path.rsplit('/').next().and_then(|name| name.split('.').next());
    let names = file.into_iter().chain(node.definition.map(|definition| &*definition.qualified));
    names.flat_map(split_words).filter(|word| word.len() > 2).collect()
}
