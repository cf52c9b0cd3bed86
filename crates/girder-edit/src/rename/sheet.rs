//! The words of one file that a rename changes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use girder_model::{BindingFlags, EchoKind, Facts, ScopeId, Semantics, SiteKind};
use girder_query::{NodeId, folder_of};

use super::Rename;
use crate::document::Document;
use crate::{Change, Result};

pub(super) struct Sheet {
    pub(super) file: NodeId,
    pub(super) text: Arc<str>,
    pub(super) facts: Facts,
    echoes: BTreeMap<u32, EchoKind>,
    /// Offsets of names.
    definitions: BTreeSet<u32>,
    uses: BTreeSet<u32>,
    /// The uses that the graph proved, whether or not they turn out to need the new name.
    pub(super) proved: BTreeSet<u32>,
    /// The words that mean the file's own binding of the name, once that is known to be renamed.
    top_level: Vec<u32>,
}

/// A word that changes, and what is put in its place.
pub(super) struct Replacement {
    pub(super) word: u32,
    pub(super) range: Range<usize>,
    pub(super) text: String,
}

impl Sheet {
    pub(super) fn new(file: NodeId, text: Arc<str>, facts: Facts) -> Self {
        let echoes = facts.echoes.iter().map(|echo| (echo.offset, echo.kind)).collect();
        let (definitions, uses, proved, top_level) = Default::default();
        Self { file, text, facts, echoes, definitions, uses, proved, top_level }
    }

    pub(super) fn has_at(&self, offset: u32, name: &str, semantics: &Semantics) -> bool {
        let (start, end) = (offset as usize, offset as usize + name.len());
        self.text.get(start..end).is_some_and(|written| semantics.is_same_name(written, name))
            && !self.text[end..].starts_with(|next: char| next.is_alphanumeric() || next == '_')
    }

    pub(super) fn echo_at(&self, offset: u32) -> Option<EchoKind> {
        self.echoes.get(&offset).copied()
    }

    pub(super) fn mark_definition(&mut self, offset: u32) {
        self.definitions.insert(offset);
    }

    pub(super) fn mark_use(&mut self, offset: u32) {
        self.uses.insert(offset);
        self.proved.insert(offset);
    }

    pub(super) fn toggle(&mut self, offset: u32) {
        if !self.uses.remove(&offset) {
            self.uses.insert(offset);
        }
    }

    /// Marks `__all__` and its like, if the file defines or imports what is renamed under its name.
    pub(super) fn mark_top_level(&mut self, rename: &Rename) {
        let facts = &self.facts;
        let bindings = facts.scope_bindings[facts[ScopeId::FILE].bindings.range()].iter().map(|&id| facts[id]);
        let mut named = bindings.filter(|binding| facts.names.get(binding.name).text == rename.old);
        let is_imported =
            facts.sites.iter().any(|site| site.kind == SiteKind::Import && self.uses.contains(&site.offset));
        let is_defined = !rename.is_member() && !self.definitions.is_empty();
        if named.any(|binding| if binding.flags.contains(BindingFlags::ALIAS) { is_imported } else { is_defined }) {
            let semantics = rename.graph.node(self.file).semantics();
            let echoes = self.echoes.iter().filter(|(_, kind)| **kind == EchoKind::TopLevel);
            self.top_level = echoes.map(|(&at, _)| at).filter(|&at| self.has_at(at, rename.old, semantics)).collect();
        }
    }

    /// The offsets of the words that change.
    pub(super) fn renamed(&self) -> BTreeSet<u32> {
        let mut all: BTreeSet<u32> =
            self.definitions.iter().chain(&self.uses).chain(&self.top_level).copied().collect();
        for (&offset, kind) in &self.echoes {
            all.extend(matches!(kind, EchoKind::Repeats(original) if all.contains(original)).then_some(offset));
        }
        all
    }

    /// In order. A shorthand is spelled out, since only one of its two names changes.
    pub(super) fn replacements(&self, rename: &Rename) -> Vec<Replacement> {
        let (old, new) = (rename.old, rename.new);
        let replacement = |word: u32| {
            let (at, end) = (word as usize, word as usize + old.len());
            // A use that the graph did not prove follows a variable, which is never the key.
            let is_proved = self.uses.contains(&word) && self.proved.contains(&word);
            let (start, text) = match self.echo_at(word) {
                Some(EchoKind::KeyAndValue) if is_proved && rename.is_member() => (at, format!("{new}: {old}")),
                Some(EchoKind::KeyAndValue) => (at, format!("{old}: {new}")),
                Some(EchoKind::KeyAndBinding { start }) => {
                    let (key, binding) = if is_proved { (new, old) } else { (old, new) };
                    (start as usize, format!("{key}: {}{binding}", &self.text[start as usize..at]))
                }
                _ => (at, new.to_owned()),
            };
            Replacement { word, range: start..end, text }
        };
        self.renamed().into_iter().map(replacement).collect()
    }

    pub(super) fn change(&self, rename: &Rename) -> Result<Option<Change>> {
        let replacements: Vec<_> = self.replacements(rename).into_iter().map(|it| (it.range, it.text)).collect();
        if replacements.is_empty() {
            return Ok(None);
        }
        let (graph, file) = (rename.graph, rename.graph.node(self.file).file);
        let mut change = Change::new(Document::of_node(graph, self.file)?, &replacements);
        let is_its_type = |&id: &NodeId| id.file() == self.file && graph.node(id).parent().is_none();
        let (folder, name) = file.path.split_at(folder_of(&file.path).len());
        if file.language.spelling().names_file_after_type
            && rename.bound.iter().any(is_its_type)
            && name.trim_start_matches('/').split('.').next() == Some(rename.old)
        {
            change.new_path = format!("{folder}{}", name.replacen(rename.old, rename.new, 1));
            if graph.snapshot().root().join(&change.new_path).exists() {
                return Err(rename.refusal(&format!("there is a file `{}` already", change.new_path)));
            }
        }
        Ok(Some(change))
    }
}
