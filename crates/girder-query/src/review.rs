//! What changed since a git revision, definition by definition.

use girder_index::{Control, git, on_big_stack};
use girder_lang::{Digested, Language};
use girder_model::{DefFlags, DefKey, Definition, Target};

use crate::error::proceed;
use crate::{ChangeKind, Difference, Graph, NodeId, Result, Side, Spot, compare};

#[derive(Clone)]
pub struct Change {
    pub kind: ChangeKind,
    /// None if it was removed. A file stands for its top-level code.
    pub node: Option<NodeId>,
    /// None if it was added.
    pub former: Option<Former>,
}

/// A definition or a file as the revision has it.
#[derive(Clone)]
pub struct Former {
    pub path: String,
    pub definition: Option<Definition>,
    pub signature: String,
    pub(crate) family: &'static str,
    /// What is left of the type or file that held it, if it was removed and ran with no call written.
    pub(crate) holder: Option<NodeId>,
}

#[derive(Clone)]
pub struct Review {
    /// The revision that was compared with.
    pub base: String,
    /// By path and line.
    pub changes: Vec<Change>,
    /// Changed files that are not indexed source.
    pub other_files: Vec<String>,
    /// Changed source files with syntax errors, where changes may be missed.
    pub broken_files: Vec<String>,
}

impl Former {
    /// A whole file.
    pub fn file(path: &str, language: &Language) -> Self {
        let family = language.rules.family();
        Self { path: path.to_owned(), definition: None, signature: String::new(), family, holder: None }
    }
}

/// A changed source file. Each version has its path and its text.
struct Changed {
    language: &'static Language,
    node: Option<NodeId>,
    old: Option<(String, String, Digested)>,
    new: Option<(String, String, Digested)>,
}

impl Graph {
    /// Compares the files on disk with a revision; `HEAD` if none is given.
    pub fn review(&self, since: Option<&str>, control: &Control) -> Result<Review> {
        self.review_of(git::changed(self.snapshot().root(), since)?, control)
    }

    /// Compares the files on disk with their earlier texts.
    pub fn review_of(&self, diff: git::Diff, control: &Control) -> Result<Review> {
        let mut review = Review { base: diff.base, changes: vec![], other_files: vec![], broken_files: vec![] };
        let mut files = Vec::new();
        for changed in diff.files {
            proceed(control)?;
            let node = self.file_at(&changed.path);
            let Some(language) = girder_lang::language_of(&changed.path).filter(|_| changed.deleted || node.is_some())
            else {
                review.other_files.push(changed.path);
                continue;
            };
            let version = |path: &String, text: String| {
                let digested = on_big_stack(|| language.digest(&text));
                (path.clone(), text, digested)
            };
            let old = changed.old_text.map(|text| version(changed.old_path.as_ref().unwrap_or(&changed.path), text));
            let new =
                node.map(|file| self.text(file)).transpose()?.map(|text| version(&changed.path, text.to_string()));
            if new.as_ref().is_some_and(|(_, _, digested)| !digested.outline.broken_lines.is_empty()) {
                review.broken_files.push(changed.path);
            }
            files.push(Changed { language, node, old, new });
        }
        let sides: Vec<_> = (files.iter())
            .map(|file| [&file.old, &file.new])
            .map(|both| both.map(|side| side.as_ref().map(|(path, text, digested)| Side { path, text, digested })))
            .collect();
        for Difference { kind, old, new } in compare(&sides) {
            let node = match new {
                Some(Spot { file, definition, .. }) => self.node_in(&files[file], definition)?,
                None => None,
            };
            let former = old.map(|old| self.former(&files[old.file], old, kind)).transpose()?;
            review.changes.push(Change { kind, node, former });
        }
        review.changes.sort_by_cached_key(|change| match (change.node, &change.former) {
            (Some(id), _) => (self.file(id).path.clone(), self.node(id).definition.map(|definition| definition.line)),
            (None, former) => former.as_ref().map_or_else(Default::default, |former| {
                (former.path.clone(), former.definition.as_ref().map(|definition| definition.line))
            }),
        });
        Ok(review)
    }

    fn former(&self, file: &Changed, old: Spot, kind: ChangeKind) -> Result<Former> {
        let mut former = Former::file(old.side.path, file.language);
        let Some(definition) = old.definition else { return Ok(former) };
        let runs_unseen = definition.flags.intersects(DefFlags::IMPLICIT | DefFlags::DECORATED | DefFlags::MEMBER);
        if kind == ChangeKind::Removed && runs_unseen && !definition.flags.contains(DefFlags::TEST) {
            former.holder = self.node_in(file, old.parent())?;
        }
        Ok(Former { definition: Some(definition.clone()), signature: old.header().to_owned(), ..former })
    }

    /// What the index has under a definition's key, or the file itself.
    fn node_in(&self, file: &Changed, definition: Option<&Definition>) -> Result<Option<NodeId>> {
        let Some(node) = file.node else { return Ok(None) };
        self.node_of(Target { file: self.file(node).id, key: definition.map_or(DefKey::FILE, |it| it.key) })
    }
}
