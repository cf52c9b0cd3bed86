//! What changed since a git revision, definition by definition. Comments and formatting are not changes.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use girder_index::{Control, git, on_big_stack};
use girder_lang::{Digest, Digested, Language};
use girder_model::{DefFlags, DefKey, DefKind, Definition, Target};
use rustc_hash::FxBuildHasher;

use crate::error::proceed;
use crate::sites::without_twin_number;
use crate::{Graph, NodeId, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Removed,
    Modified,
    Signature,
    Renamed,
    Moved,
}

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

/// One version of a definition.
struct Version {
    /// A position among the changed files, which a renamed file keeps.
    file: usize,
    definition: Definition,
    digest: Digest,
    /// Of the digest and of all that is nested in it.
    content: u64,
}

#[derive(Default)]
struct Comparison {
    old: Vec<(Version, Former)>,
    new: Vec<(Version, NodeId)>,
    pairs: Vec<((Version, Former), (Version, NodeId))>,
}

impl Graph {
    /// Compares the files on disk with a revision; `HEAD` if none is given.
    pub fn review(&self, since: Option<&str>, control: &Control) -> Result<Review> {
        let diff = git::changed(self.snapshot().root(), since)?;
        let mut review = Review { base: diff.base, changes: vec![], other_files: vec![], broken_files: vec![] };
        let mut comparison = Comparison::default();
        for (position, changed) in diff.files.iter().enumerate() {
            proceed(control)?;
            let file = self.file_at(&changed.path);
            let Some(language) = girder_lang::language_of(&changed.path).filter(|_| changed.deleted || file.is_some())
            else {
                review.other_files.push(changed.path.clone());
                continue;
            };
            let old_path = changed.old_path.as_ref().unwrap_or(&changed.path);
            let former = |definition: Option<&Definition>, signature: &str| Former {
                path: old_path.clone(),
                definition: definition.cloned(),
                signature: signature.to_owned(),
                family: language.rules.family(),
                holder: None,
            };
            let old = changed.old_text.as_deref().map(|text| (digest(language, text), text));
            let new = file.map(|file| self.text(file)).transpose()?.map(|text| digest(language, &text));
            let kind = match (&old, &new) {
                (None, None) => continue,
                (None, _) => Some(ChangeKind::Added),
                (_, None) => Some(ChangeKind::Removed),
                _ if *old_path != changed.path => Some(ChangeKind::Moved),
                (Some((old, _)), Some(new)) => (old.top_level != new.top_level).then_some(ChangeKind::Modified),
            };
            review.changes.extend(kind.map(|kind| Change {
                kind,
                node: file,
                former: old.as_ref().map(|_| former(None, "")),
            }));
            if let Some((old, text)) = old {
                for version in versions(position, &old) {
                    let definition = &version.definition;
                    let mut former = former(Some(definition), text.get(definition.signature.range()).unwrap_or(""));
                    let runs_unseen =
                        definition.flags.intersects(DefFlags::IMPLICIT | DefFlags::DECORATED | DefFlags::MEMBER);
                    if let Some(file) = file.filter(|_| runs_unseen && !definition.flags.contains(DefFlags::TEST)) {
                        let key = definition
                            .parent
                            .map_or(DefKey::FILE, |parent| old.outline.definitions[parent.index()].key);
                        former.holder = self.node_of(Target { file: self.file(file).id, key })?;
                    }
                    comparison.old.push((version, former));
                }
            }
            if let Some((file, new)) = file.zip(new) {
                if !new.outline.broken_lines.is_empty() {
                    review.broken_files.push(changed.path.clone());
                }
                for version in versions(position, &new) {
                    let node = self.node_of(Target { file: self.file(file).id, key: version.definition.key })?;
                    comparison.new.extend(node.map(|node| (version, node)));
                }
            }
        }
        review.changes.extend(self.classify(comparison));
        review.changes.sort_by_cached_key(|change| match (change.node, &change.former) {
            (Some(id), _) => (self.file(id).path.clone(), self.node(id).definition.map(|definition| definition.line)),
            (None, former) => former.as_ref().map_or_else(Default::default, |former| {
                (former.path.clone(), former.definition.as_ref().map(|definition| definition.line))
            }),
        });
        Ok(review)
    }

    fn classify(&self, mut comparison: Comparison) -> Vec<Change> {
        // Twins are told apart by what they say, and by their order only when nothing else is left.
        let place = |version: &Version| (version.file, shared_name(&version.definition));
        comparison.pair(false, |version| (place(version), version.content));
        comparison.pair(false, |version| (place(version), version.digest.signature));
        comparison.pair(false, place);
        comparison.pair(true, |version| (shared_name(&version.definition), version.content));
        comparison.pair(true, |version| (version.definition.name.clone(), version.content));
        comparison.pair(true, |version| (version.file, version.definition.kind as u8, version.content));

        let mut changes = Vec::new();
        for ((old, former), (new, node)) in comparison.pairs {
            // A value is part of its header, and a new value is no new signature.
            let is_value = matches!(new.definition.kind, DefKind::Constant | DefKind::Variable | DefKind::Field);
            let kind = if old.definition.name != new.definition.name {
                ChangeKind::Renamed
            } else if old.digest.signature != new.digest.signature && !is_value {
                ChangeKind::Signature
            } else if old.digest != new.digest {
                ChangeKind::Modified
            } else if place(&old) != place(&new) || former.path != self.file(node).path {
                ChangeKind::Moved
            } else {
                continue;
            };
            changes.push(Change { kind, node: Some(node), former: Some(Former { holder: None, ..former }) });
        }
        let added = comparison.new.into_iter().map(|(_, node)| (ChangeKind::Added, Some(node), None));
        let removed = comparison.old.into_iter().map(|(_, former)| (ChangeKind::Removed, None, Some(former)));
        changes.extend(added.chain(removed).map(|(kind, node, former)| Change { kind, node, former }));
        changes
    }
}

impl Comparison {
    /// Pairs the unpaired versions that share a key, in order; with `unique`, only where there is no choice.
    fn pair<K: Ord>(&mut self, unique: bool, key: impl Fn(&Version) -> K) {
        let mut groups = BTreeMap::<K, (Vec<_>, Vec<_>)>::new();
        for old in self.old.drain(..) {
            groups.entry(key(&old.0)).or_default().0.push(old);
        }
        for new in self.new.drain(..) {
            groups.entry(key(&new.0)).or_default().1.push(new);
        }
        for (mut old, mut new) in groups.into_values() {
            let count = if unique && old.len() + new.len() > 2 { 0 } else { old.len().min(new.len()) };
            self.pairs.extend(old.drain(..count).zip(new.drain(..count)));
            self.old.extend(old);
            self.new.extend(new);
        }
    }
}

fn digest(language: &'static Language, text: &str) -> Digested {
    on_big_stack(|| language.digest(text))
}

fn versions(file: usize, digested: &Digested) -> Vec<Version> {
    let definitions = &digested.outline.definitions;
    let mut contents: Vec<u64> = digested.digests.iter().map(|digest| hash((digest.signature, digest.body))).collect();
    // Children follow their parent, so going backwards finishes each before it is needed.
    for (position, definition) in definitions.iter().enumerate().rev() {
        if let Some(parent) = definition.parent {
            contents[parent.index()] = hash((contents[parent.index()], &definition.name, contents[position]));
        }
    }
    let all = definitions.iter().zip(&digested.digests).zip(contents);
    all.map(|((definition, &digest), content)| Version { file, definition: definition.clone(), digest, content })
        .collect()
}

/// A qualified name without the numbers that tell twins apart, its parents' included.
fn shared_name(definition: &Definition) -> String {
    definition.qualified.split('.').map(without_twin_number).collect::<Vec<_>>().join(".")
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
