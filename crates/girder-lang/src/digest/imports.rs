//! Adjacent imports as the set of names that they bring in, so that sorting and merging them changes nothing.

use std::collections::BTreeSet;

use super::hash;
use super::node::Node;
use super::tokens::is_comment;

/// The lists of an import: each entry continues what was written before the list.
const LISTS: &[&str] = &["use_list", "import_spec_list", "named_imports", "import_clause"];

/// How many siblings the run of imports at `start` takes, and its hash.
pub(super) fn run(siblings: &[Node], start: usize, source: &str) -> Option<(usize, u64)> {
    let is_attribute = |node: &&Node| node.kind() == "attribute_item";
    // The attributes before this one have been tried with it.
    if siblings[..start].last().is_some_and(|previous| is_attribute(&previous)) {
        return None;
    }
    let (mut end, mut names) = (start, BTreeSet::new());
    loop {
        let attributes = siblings[end..].iter().take_while(is_attribute).count();
        let Some(&import) = siblings.get(end + attributes).filter(|&&node| is_sortable(node)) else { break };
        let words = siblings[end..end + attributes].iter().flat_map(|&attribute| leaves(attribute, source));
        add_names(import, words.fold(0, extended), source, &mut names);
        end += attributes + 1;
    }
    (end > start).then(|| (end - start, hash(names)))
}

/// The place of an import matters if it is there for its effect, or may hide the names of another.
fn is_sortable(node: Node) -> bool {
    let has = |kind| node.children(&mut node.walk()).any(|child| child.kind() == kind);
    match node.kind() {
        "use_declaration" | "import_declaration" | "future_import_statement" => true,
        "import_from_statement" => !has("wildcard_import"),
        "import_statement" => has("import_clause") || node.child_by_field_name("name").is_some(),
        _ => false,
    }
}

fn add_names(import: Node, prefix: u64, source: &str, names: &mut BTreeSet<u64>) {
    let mut pending = vec![(import, prefix)];
    while let Some((node, mut prefix)) = pending.pop() {
        let mut entries: Vec<Node> = Vec::new();
        if LISTS.contains(&node.kind()) {
            let marked = if node.kind() == "named_imports" { extended(prefix, "{") } else { prefix };
            pending
                .extend(node.parts().into_iter().filter(|&it| it.is_named() && !is_comment(it)).map(|it| (it, marked)));
            continue;
        }
        if node == import {
            entries.extend(node.children_by_field_name("name", &mut node.walk()).map(Node::from));
        }
        let parts: Vec<Node> = if node.child_count() == 0 { vec![node] } else { node.parts() };
        let mut named = entries.iter().peekable();
        let mut lists = Vec::new();
        for part in parts {
            if LISTS.contains(&part.kind()) || part.kind() == "scoped_use_list" {
                lists.push(part);
            } else if named.next_if(|&&entry| entry == part).is_none() {
                prefix = leaves(part, source).into_iter().fold(prefix, extended);
            }
        }
        if entries.is_empty() && lists.is_empty() {
            names.insert(prefix);
        }
        pending.extend(entries.into_iter().chain(lists).map(|entry| (entry, prefix)));
    }
}

fn extended(prefix: u64, word: &str) -> u64 {
    let is_noise = matches!(word, "" | "(" | ")" | "," | ";" | "::" | "\"" | "'" | "\n");
    if is_noise { prefix } else { hash((prefix, word)) }
}

fn leaves<'s>(node: Node, source: &'s str) -> Vec<&'s str> {
    let (mut words, mut pending) = (Vec::new(), vec![node]);
    while let Some(node) = pending.pop() {
        // `a::{self}` is `a`.
        if is_comment(node) || matches!(node.kind(), "line_continuation" | "self") {
            continue;
        }
        if node.child_count() == 0 {
            words.push(source.get(node.byte_range()).unwrap_or_default());
        }
        pending.extend(node.parts().into_iter().rev());
    }
    words
}
