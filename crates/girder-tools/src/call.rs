//! What one call of a tool works with.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use girder_index::Control;
use girder_lang::Readable;
use girder_model::DefKind;
use girder_query::{Error as QueryError, Graph, NodeId};

use crate::Session;
use crate::arguments::Arguments;
use crate::error::{Failure, Outcome};
use crate::host::Errand;
use crate::reply::Page;
use crate::views::{self, Place, gaps};

type Shown = Arc<Readable<Arc<str>>>;

pub(crate) struct Call<'a> {
    pub graph: &'a Graph,
    pub session: &'a Session,
    /// What lies beyond the project, if the caller may reach that.
    pub errand: Option<&'a Errand<'a>>,
    pub arguments: &'a Arguments,
    pub control: &'a Control,
    texts: RefCell<HashMap<NodeId, Shown>>,
    /// The namesakes that lookups passed over.
    passed: RefCell<Vec<NodeId>>,
    /// The files of the nodes that were asked about or placed in the answer.
    touched: RefCell<BTreeSet<NodeId>>,
    note: RefCell<Option<String>>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(graph: &'a Graph, session: &'a Session, arguments: &'a Arguments, control: &'a Control) -> Self {
        Self {
            graph,
            session,
            errand: None,
            arguments,
            control,
            texts: RefCell::default(),
            passed: RefCell::default(),
            touched: RefCell::default(),
            note: RefCell::default(),
        }
    }

    pub(crate) fn find(&self, written: &str) -> Outcome<NodeId> {
        let (found, passed) = self.graph.choose(written, self.control)?;
        self.passed.borrow_mut().extend(passed);
        self.touched.borrow_mut().insert(found.file());
        Ok(found)
    }

    /// Where a lookup of `written` found nothing, the part of a document that it names.
    pub(crate) fn or_part(&self, found: Outcome<NodeId>, written: &str) -> Outcome<NodeId> {
        let Err(Failure::Query(QueryError::NotFound { .. })) = found else { return found };
        let candidates = self.graph.find_parts(written)?;
        match candidates[..] {
            [] => found,
            [only] => Ok(only),
            _ => Err(QueryError::Ambiguous { name: written.to_owned(), candidates }.into()),
        }
    }

    /// Ends the answer with a remark on how it was made.
    pub(crate) fn note(&self, note: String) {
        self.note.replace(Some(note));
    }

    pub(crate) fn take_note(&self) -> Option<String> {
        self.note.take()
    }

    pub(crate) fn within(self, errand: Option<&'a Errand<'a>>) -> Self {
        Self { errand, ..self }
    }

    /// The size of the files that the answer came from.
    pub(crate) fn source_bytes(&self) -> u64 {
        let files: BTreeSet<NodeId> = self.touched.borrow().iter().chain(self.texts.borrow().keys()).copied().collect();
        files.into_iter().map(|file| self.graph.node(file).file.size).sum()
    }

    /// Says that a name had other meanings, if one did.
    pub(crate) fn namesakes_note(&self) -> Option<String> {
        let passed = self.passed.borrow();
        let first = self.graph.node(*passed.first()?);
        let more = if passed.len() > 1 { format!(" and {} more", passed.len() - 1) } else { String::new() };
        Some(format!("local namesakes, not meant here: {}:{}{more}", first.file.path, first.line()))
    }

    pub(crate) fn place(&self, id: NodeId) -> Place {
        self.touched.borrow_mut().insert(id.file());
        Place { block: self.block(id), ..Place::of(self.graph.node(id)) }
    }

    /// The header of an `impl` block, and of a member's block if its type's name would mislead: one that the header
    /// has twice is a type parameter, or the trait's name too.
    fn block(&self, id: NodeId) -> Option<String> {
        let is_block = |&id: &NodeId| self.graph.node(id).definition.is_some_and(|it| it.kind == DefKind::Impl);
        let block = [Some(id), self.graph.node(id).parent()].into_iter().flatten().find(is_block)?;
        let header = self.signature(block).ok()?;
        let subject = self.graph.node(block).name().rsplit(' ').next()?;
        let words = header.split(|character: char| !views::is_in_name(character));
        (block == id || words.filter(|&word| word == subject).count() > 1).then_some(header)
    }

    /// The text of a node's file.
    pub(crate) fn text(&self, id: NodeId) -> Outcome<Arc<str>> {
        Ok(self.readable(id)?.file().clone())
    }

    /// The text of a node's file, as it is shown.
    pub(crate) fn readable(&self, id: NodeId) -> Outcome<Shown> {
        if let Some(text) = self.texts.borrow().get(&id.file()) {
            return Ok(text.clone());
        }
        let text = Arc::new(Readable::new(self.graph.node(id).file.language, self.graph.text(id)?));
        self.texts.borrow_mut().insert(id.file(), text.clone());
        Ok(text)
    }

    /// A definition's header on one line; empty for a file.
    pub(crate) fn signature(&self, id: NodeId) -> Outcome<String> {
        let Some(definition) = self.graph.node(id).definition else { return Ok(String::new()) };
        Ok(match self.readable(id)?.get(definition.signature) {
            "" => format!("{} {}", definition.kind, definition.qualified),
            header => views::signature(header, definition.kind),
        })
    }

    /// The positions that `offset` and `limit` ask for.
    pub(crate) fn window(&self, default_limit: u32) -> Range<usize> {
        let offset = self.arguments.integer("offset").unwrap_or(0) as usize;
        offset..offset.saturating_add(self.arguments.bound("limit", default_limit) as usize)
    }

    /// The part of a list that `limit` and `offset` ask for.
    pub(crate) fn page<'l, T>(&self, list: &'l [T], default_limit: u32) -> (&'l [T], Page) {
        let Range { start, end } = self.window(default_limit);
        (list.get(start..end.min(list.len())).unwrap_or_default(), Page { total: list.len(), offset: start })
    }

    /// What the index lacks that could hold a use or definition of `name`, or with none, anything at all.
    pub(crate) fn gaps(&self, name: Option<&str>) -> Vec<String> {
        let touched = self.touched.borrow();
        let mut suspects = touched.clone();
        suspects.extend(gaps::broken_files(self.graph, name, self.control));
        let notes = [
            gaps::partly_parsed(self.graph, &suspects),
            gaps::not_indexed(self.graph.snapshot().skipped()),
            gaps::broken_manifests(self.graph, &touched),
        ];
        notes.into_iter().flatten().collect()
    }

    /// Says which of the files in the answer so far have syntax errors, if any has.
    pub(crate) fn partly_parsed(&self) -> Option<String> {
        gaps::partly_parsed(self.graph, &self.touched.borrow())
    }

    /// What could make a list of relatives short. Unlike [`Self::gaps`], it reads no file but those of the answer.
    pub(crate) fn flaws(&self) -> Vec<String> {
        self.partly_parsed().into_iter().chain(gaps::broken_manifests(self.graph, &self.touched.borrow())).collect()
    }
}
