//! What one call of a tool works with.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use girder_index::Control;
use girder_query::{Graph, NodeId};

use crate::arguments::Arguments;
use crate::error::Outcome;
use crate::reply::Page;
use crate::views::{self, Place};

pub(crate) struct Call<'a> {
    pub graph: &'a Graph,
    pub arguments: &'a Arguments,
    pub control: &'a Control,
    texts: RefCell<HashMap<NodeId, Arc<str>>>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(graph: &'a Graph, arguments: &'a Arguments, control: &'a Control) -> Self {
        Self { graph, arguments, control, texts: RefCell::default() }
    }

    pub(crate) fn find(&self, written: &str) -> Outcome<NodeId> {
        Ok(self.graph.find(written, self.control)?)
    }

    pub(crate) fn place(&self, id: NodeId) -> Place {
        Place::of(self.graph.node(id))
    }

    /// The text of a node's file.
    pub(crate) fn text(&self, id: NodeId) -> Outcome<Arc<str>> {
        if let Some(text) = self.texts.borrow().get(&id.file()) {
            return Ok(text.clone());
        }
        let text = self.graph.text(id)?;
        self.texts.borrow_mut().insert(id.file(), text.clone());
        Ok(text)
    }

    /// A definition's header on one line; empty for a file.
    pub(crate) fn signature(&self, id: NodeId) -> Outcome<String> {
        let Some(definition) = self.graph.node(id).definition else { return Ok(String::new()) };
        Ok(views::signature(self.text(id)?.get(definition.signature.range()).unwrap_or(""), definition.kind))
    }

    /// The part of a list that `limit` and `offset` ask for.
    pub(crate) fn page<'l, T>(&self, list: &'l [T], default_limit: u32) -> (&'l [T], Page) {
        let offset = self.arguments.integer("offset").unwrap_or(0) as usize;
        let rest = list.get(offset..).unwrap_or_default();
        let limit = self.arguments.bound("limit", default_limit) as usize;
        (&rest[..rest.len().min(limit)], Page { total: list.len(), offset })
    }

    /// What the index lacks that could hold a use or definition of `name`, or with none, anything at all.
    pub(crate) fn gaps(&self, name: Option<&str>) -> Vec<String> {
        views::gaps(self.graph, name, self.control)
    }
}
