//! Two versions of some files, definition by definition. Comments and formatting are not changes.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use girder_lang::{Digest, Digested};
use girder_model::{DefId, DefKind, Definition};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::sites::without_twin_number;

/// Two definitions are one, renamed and edited, if they share this much of their pairs of neighbouring words.
const LEAST_LIKENESS: f32 = 0.6;
/// With fewer pairs than this, unrelated definitions look alike.
const LEAST_WORD_PAIRS: usize = 6;
/// Where more candidates than this went and came in one place, it was rewritten, and none are compared.
const MAX_CANDIDATE_PAIRS: usize = 2500;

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

/// One version of a file.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub digested: &'a Digested,
}

/// A definition in one version of a file, or that file with its top-level code.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    /// A position among the compared files, which a renamed file keeps.
    pub file: usize,
    pub side: Side<'a>,
    pub definition: Option<&'a Definition>,
}

impl<'a> Spot<'a> {
    /// The definition's text up to its body.
    pub fn header(&self) -> &'a str {
        self.definition.and_then(|definition| self.side.text.get(definition.signature.range())).unwrap_or("")
    }

    pub fn parent(&self) -> Option<&'a Definition> {
        Some(&self.side.digested.outline.definitions[self.definition?.parent?.index()])
    }
}

pub struct Difference<'a> {
    pub kind: ChangeKind,
    /// None if it was added.
    pub old: Option<Spot<'a>>,
    /// None if it was removed.
    pub new: Option<Spot<'a>>,
}

/// Takes each file's old and new version, either of which may be missing.
pub fn compare<'a>(files: &[[Option<Side<'a>>; 2]]) -> Vec<Difference<'a>> {
    let mut differences = Vec::new();
    let mut pairing = Pairing::default();
    for (file, &[old, new]) in files.iter().enumerate() {
        let kind = match (old, new) {
            (None, None) => None,
            (None, _) => Some(ChangeKind::Added),
            (_, None) => Some(ChangeKind::Removed),
            (Some(old), Some(new)) if old.path != new.path => Some(ChangeKind::Moved),
            (Some(old), Some(new)) => {
                (old.digested.top_level != new.digested.top_level).then_some(ChangeKind::Modified)
            }
        };
        let whole = |side| Spot { file, side, definition: None };
        differences.extend(kind.map(|kind| Difference { kind, old: old.map(whole), new: new.map(whole) }));
        pairing.old.extend(old.into_iter().flat_map(|side| versions(file, side, true)));
        pairing.new.extend(new.into_iter().flat_map(|side| versions(file, side, false)));
    }
    pairing.settle();
    for (old, new) in pairing.pairs {
        let (kind, old, new) = (change(&old, &new), Some(old.spot()), Some(new.spot()));
        differences.extend(kind.map(|kind| Difference { kind, old, new }));
    }
    let added = pairing.new.iter().map(|new| Difference { kind: ChangeKind::Added, old: None, new: Some(new.spot()) });
    let removed =
        pairing.old.iter().map(|old| Difference { kind: ChangeKind::Removed, old: Some(old.spot()), new: None });
    differences.extend(added.chain(removed));
    differences
}

fn change(old: &Version, new: &Version) -> Option<ChangeKind> {
    // A value is part of its header, and a new value is no new signature.
    let is_value = matches!(new.definition.kind, DefKind::Constant | DefKind::Variable | DefKind::Field);
    if old.definition.name != new.definition.name {
        Some(ChangeKind::Renamed)
    } else if old.digest.signature != new.digest.signature && !is_value {
        Some(ChangeKind::Signature)
    } else if old.digest != new.digest {
        Some(ChangeKind::Modified)
    } else {
        (old.place() != new.place() || old.side.path != new.side.path).then_some(ChangeKind::Moved)
    }
}

/// One version of a definition.
struct Version<'a> {
    file: usize,
    side: Side<'a>,
    is_old: bool,
    id: DefId,
    definition: &'a Definition,
    digest: Digest,
    /// Of the digest and of all that is nested in it.
    content: u64,
}

impl<'a> Version<'a> {
    fn spot(&self) -> Spot<'a> {
        Spot { file: self.file, side: self.side, definition: Some(self.definition) }
    }

    fn place(&self) -> (usize, String) {
        (self.file, shared_name(self.definition))
    }

    /// Its neighbouring words, but for its name and its doc.
    fn word_pairs(&self) -> FxHashSet<(&'a str, &'a str)> {
        let Definition { span, doc, name, .. } = self.definition;
        let parts =
            if doc.start < doc.end { [span.start..doc.start, doc.end..span.end] } else { [span.start..span.end, 0..0] };
        let texts = parts.into_iter().filter_map(|part| self.side.text.get(part.start as usize..part.end as usize));
        let words = texts.flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        let mut words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        if let Some(position) = words.iter().position(|word| word == name) {
            words.remove(position);
        }
        words.windows(2).map(|pair| (pair[0], pair[1])).collect()
    }
}

#[derive(Default)]
struct Pairing<'a> {
    old: Vec<Version<'a>>,
    new: Vec<Version<'a>>,
    pairs: Vec<(Version<'a>, Version<'a>)>,
}

impl<'a> Pairing<'a> {
    fn settle(&mut self) {
        // Twins are told apart by what they say, and by their order only when nothing else is left.
        self.pair(false, |version| (version.place(), version.content));
        self.pair(false, |version| (version.place(), version.digest.signature));
        self.pair(false, Version::place);
        self.pair(true, |version| (shared_name(version.definition), version.content));
        self.pair(true, |version| (&version.definition.name, version.content));
        self.pair(true, |version| (version.file, version.definition.kind as u8, version.content));
        // Each round goes one level further into whatever was renamed.
        let mut paired = usize::MAX;
        while paired != self.pairs.len() && !self.old.is_empty() && !self.new.is_empty() {
            paired = self.pairs.len();
            let became: FxHashMap<_, _> =
                self.pairs.iter().map(|(old, new)| ((old.file, old.id), (new.file, Some(new.id)))).collect();
            let holder = |version: &Version| match version.definition.parent {
                Some(parent) if version.is_old => became.get(&(version.file, parent)).copied(),
                parent => Some((version.file, parent)),
            };
            // With no parent to go by, the qualified name says whose method it is.
            let name = |version: &Version<'a>| match version.definition.parent {
                Some(_) => &version.definition.name,
                None => &version.definition.qualified,
            };
            self.pair(false, |version| (holder(version), name(version)));
            for (old, new) in self.groups(|version| (holder(version), version.definition.kind as u8)) {
                self.pair_alike(old, new);
            }
        }
    }

    /// Pairs the unpaired versions that share a key, in order; with `unique`, only where there is no choice.
    fn pair<K: Ord>(&mut self, unique: bool, key: impl Fn(&Version<'a>) -> K) {
        for (mut old, mut new) in self.groups(key) {
            let count = if unique && old.len() + new.len() > 2 { 0 } else { old.len().min(new.len()) };
            self.pairs.extend(old.drain(..count).zip(new.drain(..count)));
            self.old.extend(old);
            self.new.extend(new);
        }
    }

    /// Pairs the versions that are more like each other than either is like any other.
    fn pair_alike(&mut self, old: Vec<Version<'a>>, new: Vec<Version<'a>>) {
        let mut scores = Vec::new();
        if (1..=MAX_CANDIDATE_PAIRS).contains(&(old.len() * new.len())) {
            let theirs: Vec<_> = new.iter().map(Version::word_pairs).collect();
            for (from, ours) in old.iter().map(Version::word_pairs).enumerate() {
                scores.extend(theirs.iter().enumerate().map(|(to, theirs)| (from, to, likeness(&ours, theirs))));
            }
        }
        scores.retain(|&(.., score)| score >= LEAST_LIKENESS);
        let is_best = |&&(from, to, score): &&(usize, usize, f32)| {
            !scores
                .iter()
                .any(|&(other_from, other_to, rival)| (other_from == from) != (other_to == to) && rival >= score)
        };
        let [mut old, mut new] = [old, new].map(|versions| versions.into_iter().map(Some).collect::<Vec<_>>());
        self.pairs
            .extend(scores.iter().filter(is_best).filter_map(|&(from, to, _)| old[from].take().zip(new[to].take())));
        self.old.extend(old.into_iter().flatten());
        self.new.extend(new.into_iter().flatten());
    }

    /// Takes out all the unpaired versions, as the old and the new ones of each key.
    fn groups<K: Ord>(&mut self, key: impl Fn(&Version<'a>) -> K) -> Vec<(Vec<Version<'a>>, Vec<Version<'a>>)> {
        let mut groups = BTreeMap::<K, (Vec<_>, Vec<_>)>::new();
        for old in self.old.drain(..) {
            groups.entry(key(&old)).or_default().0.push(old);
        }
        for new in self.new.drain(..) {
            groups.entry(key(&new)).or_default().1.push(new);
        }
        groups.into_values().collect()
    }
}

fn likeness<T: Hash + Eq>(ours: &FxHashSet<T>, theirs: &FxHashSet<T>) -> f32 {
    if ours.len().min(theirs.len()) < LEAST_WORD_PAIRS {
        return 0.0;
    }
    2.0 * ours.intersection(theirs).count() as f32 / (ours.len() + theirs.len()) as f32
}

fn versions(file: usize, side: Side<'_>, is_old: bool) -> impl Iterator<Item = Version<'_>> {
    let Digested { outline, digests, .. } = side.digested;
    let mut contents: Vec<u64> = digests.iter().map(|digest| hash((digest.signature, digest.body))).collect();
    // Children follow their parent, so going backwards finishes each before it is needed.
    for (position, definition) in outline.definitions.iter().enumerate().rev() {
        if let Some(parent) = definition.parent {
            contents[parent.index()] = hash((contents[parent.index()], &definition.name, contents[position]));
        }
    }
    outline.definitions.iter().zip(contents).enumerate().map(move |(position, (definition, content))| Version {
        file,
        side,
        is_old,
        id: DefId::new(position),
        definition,
        digest: digests[position],
        content,
    })
}

/// A qualified name without the numbers that tell twins apart, its parents' included.
pub fn shared_name(definition: &Definition) -> String {
    definition.qualified.split('.').map(without_twin_number).collect::<Vec<_>>().join(".")
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
