//! A node of tree-sitter's that remembers its kind, which the rules ask for many times and which is slow to look up.

use std::ops::Deref;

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
