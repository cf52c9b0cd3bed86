//! A node of tree-sitter's that remembers its kind, which the rules ask for many times and which is slow to look up.

use std::ops::Deref;

use rustc_hash::FxHashMap;
use tree_sitter::{Tree, TreeCursor};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Node<'t> {
    inner: tree_sitter::Node<'t>,
    kind: &'t str,
}

impl<'t> From<tree_sitter::Node<'t>> for Node<'t> {
    fn from(inner: tree_sitter::Node<'t>) -> Self {
        Self { inner, kind: inner.kind() }
    }
}

impl<'t> Deref for Node<'t> {
    type Target = tree_sitter::Node<'t>;

    fn deref(&self) -> &Self::Target {
        &self.inner
    }
}

impl<'t> Node<'t> {
    pub(super) fn kind(&self) -> &'t str {
        self.kind
    }

    /// Its children, with keywords and punctuation among them.
    pub(super) fn parts(&self) -> Vec<Self> {
        self.inner.children(&mut self.inner.walk()).map(Self::from).collect()
    }
}

/// Lists the children of many nodes of one tree, with one cursor and one lookup for each kind.
pub(super) struct Lister<'t> {
    cursor: TreeCursor<'t>,
    kinds: FxHashMap<u16, &'t str>,
}

impl<'t> Lister<'t> {
    pub(super) fn new(tree: &'t Tree) -> Self {
        Self { cursor: tree.walk(), kinds: FxHashMap::default() }
    }

    /// As [`Node::parts`].
    pub(super) fn parts(&mut self, node: Node<'t>) -> Vec<Node<'t>> {
        let Self { cursor, kinds } = self;
        let known = |inner: tree_sitter::Node<'t>| Node {
            inner,
            kind: kinds.entry(inner.kind_id()).or_insert_with(|| inner.kind()),
        };
        node.inner.children(cursor).map(known).collect()
    }
}
