//! A snapshot's files and definitions as nodes.

use std::fmt;
use std::sync::{Arc, OnceLock};

use girder_index::{Control, File, Posting, Snapshot, on_big_stack};
use girder_lang::Manifests;
use girder_lang::{ManifestFault, manifest_fault};
use girder_model::{DefFlags, DefId, DefKey, DefKind, Definition, Dispatch, FileId, Links, Outline, Semantics, Target};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::error::proceed;
use crate::impact::Edge;
use crate::memo::{Memo, once};
use crate::search::Corpus;
use crate::settled::Settled;
use crate::sites::{FileSites, Shape, SiteId};
use crate::{Central, Found, Result, Role, Use};

/// A definition, or a file with its top-level code. Ordered by path, then by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    /// A position in [`Snapshot::files`].
    pub(crate) file: u32,
    pub(crate) def: Option<DefId>,
}

impl NodeId {
    /// The file that holds this node.
    pub fn file(self) -> Self {
        self.sibling(None)
    }

    pub fn is_file(self) -> bool {
        self.def.is_none()
    }

    pub(crate) fn sibling(self, def: Option<DefId>) -> Self {
        Self { file: self.file, def }
    }
}

/// Displays as `path::Qualified.name`, which every lookup accepts back.
#[derive(Clone, Copy)]
pub struct Node<'g> {
    pub id: NodeId,
    pub file: &'g File,
    pub definition: Option<&'g Definition>,
    graph: &'g Graph,
}

impl<'g> Node<'g> {
    pub fn name(&self) -> &'g str {
        self.definition.map_or(&self.file.path, |definition| &definition.name)
    }

    pub fn line(&self) -> u32 {
        self.definition.map_or(1, |definition| definition.line)
    }

    /// The definition around this one in the text.
    pub fn parent(&self) -> Option<NodeId> {
        Some(self.id.sibling(Some(self.definition?.parent?)))
    }

    /// Whether it has any of these flags.
    pub fn has(&self, flags: DefFlags) -> bool {
        self.definition.is_some_and(|definition| definition.flags.intersects(flags))
    }

    /// Whether a runner would run it. If that cannot be read just now, whether it is written as a test.
    pub fn is_test(&self) -> bool {
        self.id.def.is_some_and(|def| match self.graph.tests_in(self.id) {
            Ok(tests) => tests.binary_search(&def).is_ok(),
            Err(_) => self.has(DefFlags::TEST),
        })
    }

    /// Whether it is a test or exists for tests.
    pub fn is_test_code(&self) -> bool {
        let is_test_file = &self.graph.caches[self.id.file as usize].is_test_file;
        self.has(DefFlags::TEST_ONLY)
            || *is_test_file.get_or_init(|| self.file.language.is_test_file(&self.file.path))
            || self.is_test()
    }

    pub fn family(&self) -> &'static str {
        self.file.language.rules.family()
    }

    pub fn semantics(&self) -> &'static Semantics {
        self.file.language.rules.semantics()
    }

    pub fn is_function(&self) -> bool {
        self.definition.is_some_and(|definition| definition.kind.is_function())
    }

    pub fn target(&self) -> Target {
        Target { file: self.file.id, key: self.definition.map_or(DefKey::FILE, |definition| definition.key) }
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.definition {
            Some(definition) => write!(out, "{}::{}", self.file.path, definition.qualified),
            None => out.write_str(&self.file.path),
        }
    }
}

#[derive(Default)]
pub(crate) struct FileCache {
    keys: OnceLock<FxHashMap<DefKey, DefId>>,
    /// The top-level definitions, then the children of each definition.
    children: OnceLock<Vec<Vec<NodeId>>>,
    names: OnceLock<FxHashMap<u32, NodeId>>,
    is_test_file: OnceLock<bool>,
    pub(crate) sites: FileSites,
    pub(crate) tests: OnceLock<Vec<DefId>>,
    pub(crate) settled_links: OnceLock<Box<Links>>,
}

pub struct Graph {
    snapshot: Arc<Snapshot>,
    /// A file's outline is read with its sites, so that no node can fail to be read later.
    pub(crate) is_wary: bool,
    pub(crate) caches: Vec<FileCache>,
    pub(crate) manifests: OnceLock<Manifests>,
    named: Memo<String, NodeId>,
    pub(crate) dispatched: Memo<Dispatch, NodeId>,
    pub(crate) open_sites: Memo<String, SiteId>,
    pub(crate) dispatching_sites: Memo<String, SiteId>,
    pub(crate) typed_uses: Memo<NodeId, Use>,
    pub(crate) dependents: Memo<NodeId, Edge>,
    pub(crate) loaders: Memo<NodeId, Edge>,
    pub(crate) guessers: Memo<Shape, Edge>,
    pub(crate) unseen: Memo<NodeId, Edge>,
    pub(crate) loaders_by_name: Memo<NodeId, NodeId>,
    pub(crate) corpus: OnceLock<Corpus>,
    pub(crate) namespace_users: Memo<NodeId, NodeId>,
    /// By language family.
    pub(crate) module_loaders: Memo<String, NodeId>,
    /// By language family and folder name: the module loaders that have the name in their text.
    pub(crate) folder_loaders: Memo<(&'static str, String), NodeId>,
    /// By folder and word.
    pub(crate) tests_with_word: Memo<(String, String), NodeId>,
    pub(crate) starters: Memo<(), NodeId>,
    /// By language family: each word in the text of a macro, with that macro. Sorted.
    pub(crate) macro_words: Memo<String, (String, NodeId)>,
    /// By language family: each word of the files that can call into it, with its file. Sorted.
    pub(crate) foreign_words: Memo<String, (String, NodeId)>,
    /// By family: the texts between quotes that could be names.
    pub(crate) quoted_names: Memo<String, (String, NodeId)>,
    pub(crate) roles: Memo<(), Role>,
    pub(crate) central: Memo<(), Central>,
    pub(crate) patterns: Memo<(), Found>,
    pub(crate) settled: Option<Settled>,
    manifest_faults: OnceLock<Vec<(String, ManifestFault)>>,
}

impl Graph {
    pub fn new(snapshot: Arc<Snapshot>) -> Self {
        Self {
            caches: snapshot.files().iter().map(|_| FileCache::default()).collect(),
            snapshot,
            is_wary: true,
            manifests: OnceLock::new(),
            named: Memo::default(),
            dispatched: Memo::default(),
            open_sites: Memo::default(),
            dispatching_sites: Memo::default(),
            typed_uses: Memo::default(),
            dependents: Memo::default(),
            loaders: Memo::default(),
            guessers: Memo::default(),
            unseen: Memo::default(),
            loaders_by_name: Memo::default(),
            corpus: OnceLock::new(),
            namespace_users: Memo::default(),
            module_loaders: Memo::default(),
            folder_loaders: Memo::default(),
            tests_with_word: Memo::default(),
            starters: Memo::default(),
            macro_words: Memo::default(),
            foreign_words: Memo::default(),
            quoted_names: Memo::default(),
            roles: Memo::default(),
            central: Memo::default(),
            patterns: Memo::default(),
            settled: None,
            manifest_faults: OnceLock::new(),
        }
    }

    /// Reads less, and may panic where a damaged store would otherwise be an error.
    pub fn hasty(snapshot: Arc<Snapshot>) -> Self {
        Self { is_wary: false, ..Self::new(snapshot) }
    }

    /// The manifests that do not parse, ordered by path.
    pub fn manifest_faults(&self) -> &[(String, ManifestFault)] {
        self.manifest_faults.get_or_init(|| {
            let manifests = self.snapshot.manifests().into_iter();
            manifests.filter_map(|manifest| Some((manifest.path.to_owned(), manifest_fault(&manifest)?))).collect()
        })
    }

    pub fn snapshot(&self) -> &Arc<Snapshot> {
        &self.snapshot
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        let definition = id.def.map(|def| {
            let outline = self.outline(id).expect("a definition's id comes from an outline that has been read");
            &outline.definitions[def.index()]
        });
        Node { id, file: self.file(id), definition, graph: self }
    }

    pub(crate) fn file(&self, id: NodeId) -> &File {
        &self.snapshot.files()[id.file as usize]
    }

    /// Every file, by path.
    pub fn files(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.caches.len() as u32).map(|file| NodeId { file, def: None })
    }

    /// Every file but the documents, by path.
    pub fn code_files(&self) -> impl Iterator<Item = NodeId> {
        self.files().filter(|&file| !self.node(file).is_document())
    }

    pub fn file_at(&self, path: &str) -> Option<NodeId> {
        self.file_node(self.snapshot.file_at(path)?.id)
    }

    /// The outline of a node's file.
    pub fn outline(&self, id: NodeId) -> Result<&Outline> {
        Ok(self.snapshot.outline(self.file(id).id)?)
    }

    /// The text of a node's file, as it was indexed.
    pub fn text(&self, id: NodeId) -> Result<Arc<str>> {
        Ok(self.snapshot.text(self.file(id).id)?)
    }

    /// A definition's header as it is written.
    pub(crate) fn header(&self, id: NodeId) -> Result<String> {
        let span = self.node(id).definition.map(|definition| definition.signature).unwrap_or_default();
        Ok(self.text(id)?.get(span.range()).unwrap_or_default().to_owned())
    }

    /// Every definition of a node's file.
    pub fn definitions(&self, id: NodeId) -> Result<impl Iterator<Item = Node<'_>>> {
        let file = self.file(id);
        Ok(self.outline(id)?.definitions.iter().enumerate().map(move |(position, definition)| Node {
            id: id.sibling(Some(DefId::new(position))),
            file,
            definition: Some(definition),
            graph: self,
        }))
    }

    /// The innermost definition around an offset of a file, or else the file.
    pub fn around(&self, file: NodeId, offset: u32) -> Result<NodeId> {
        let all = &self.outline(file)?.definitions;
        let latest = all.partition_point(|it| it.span.start <= offset).checked_sub(1).map(DefId::new);
        let mut outwards = std::iter::successors(latest, |def| all[def.index()].parent);
        Ok(file.sibling(outwards.find(|def| all[def.index()].span.contains(offset))))
    }

    /// The definition whose name is written at an offset of a file.
    pub fn named_at(&self, file: NodeId, offset: u32) -> Result<Option<NodeId>> {
        let by_offset = once(&self.caches[file.file as usize].names, || {
            let named = self.definitions(file)?.filter_map(|node| Some((node.definition?, node.id)));
            Ok(named.filter(|(it, _)| it.kind != DefKind::Impl).map(|(it, id)| (it.name_offset, id)).collect())
        })?;
        Ok(by_offset.get(&offset).copied())
    }

    /// The definitions written directly inside a node.
    pub fn children(&self, id: NodeId) -> Result<&[NodeId]> {
        let slot = |def: Option<DefId>| def.map_or(0, |def| def.index() + 1);
        let children = once(&self.caches[id.file as usize].children, || {
            let mut children = vec![Vec::new(); self.outline(id)?.definitions.len() + 1];
            for node in self.definitions(id)? {
                children[slot(node.parent().and_then(|parent| parent.def))].push(node.id);
            }
            Ok(children)
        })?;
        Ok(&children[slot(id.def)])
    }

    /// A node and everything written inside it.
    pub(crate) fn subtree(&self, id: NodeId) -> Result<Vec<NodeId>> {
        let (mut all, mut pending) = (Vec::new(), vec![id]);
        while let Some(next) = pending.pop() {
            all.push(next);
            pending.extend(self.children(next)?.iter().rev());
        }
        Ok(all)
    }

    /// The definitions in code with exactly this name.
    pub fn named(&self, name: &str) -> Result<Arc<[NodeId]>> {
        self.named.get(name, || {
            let mut found = Vec::new();
            let files = self.files_with(Posting::Definition(name))?.into_iter();
            for file in files.filter(|&file| !self.node(file).is_document()) {
                let named = self.definitions(file)?.filter(|node| node.name() == name && !node.is_part());
                found.extend(named.map(|node| node.id));
            }
            Ok(found)
        })
    }

    /// The files that may have a posting, by path.
    pub(crate) fn files_with(&self, posting: Posting) -> Result<Vec<NodeId>> {
        let stored = self.snapshot.files_with(posting)?.into_iter().filter_map(|file| self.file_node(file));
        Ok(match self.settled.as_ref().map(|settled| settled.files_with(posting)) {
            Some(more @ [_, ..]) => sorted(stored.chain(more.iter().copied()).collect()),
            _ => stored.collect(),
        })
    }

    pub fn node_of(&self, target: Target) -> Result<Option<NodeId>> {
        let Some(file) = self.file_node(target.file) else { return Ok(None) };
        if target.key == DefKey::FILE {
            return Ok(Some(file));
        }
        let keys = once(&self.caches[file.file as usize].keys, || {
            let definitions = self.outline(file)?.definitions.iter().enumerate();
            Ok(definitions.map(|(position, definition)| (definition.key, DefId::new(position))).collect())
        })?;
        Ok(keys.get(&target.key).map(|&def| file.sibling(Some(def))))
    }

    pub(crate) fn nodes_of(&self, targets: impl IntoIterator<Item = Target>) -> Result<Vec<NodeId>> {
        targets.into_iter().filter_map(|target| self.node_of(target).transpose()).collect()
    }

    /// Gathers from every file of code in parallel, keeping the order of paths.
    pub fn gather<T: Send>(&self, control: &Control, each: impl Fn(NodeId) -> Result<Vec<T>> + Sync) -> Result<Vec<T>> {
        self.gather_from(self.code_files(), control, each)
    }

    pub fn gather_from<T: Send>(
        &self,
        files: impl Iterator<Item = NodeId>,
        control: &Control,
        each: impl Fn(NodeId) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        let files: Vec<NodeId> = files.collect();
        let parts = files.par_iter().map(|&file| proceed(control).and_then(|()| each(file)));
        let parts: Result<Vec<_>> = on_big_stack(|| parts.collect());
        Ok(parts?.into_iter().flatten().collect())
    }

    fn file_node(&self, file: FileId) -> Option<NodeId> {
        self.snapshot.position(file).map(|file| NodeId { file: file as u32, def: None })
    }
}

/// In order, and each once.
pub(crate) fn sorted<T: Ord>(mut values: Vec<T>) -> Vec<T> {
    values.sort_unstable();
    values.dedup();
    values
}
