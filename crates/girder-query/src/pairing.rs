//! Which old definition became which new one.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use girder_lang::{Digest, Digested};
use girder_model::{DefFlags, DefId, DefKind, Definition};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::tokens::is_word_letter;
use crate::{Side, Spot, shared_name};

/// Two definitions are one, renamed and edited, if they share this much of their pairs of neighbouring words.
const LEAST_LIKENESS: f32 = 0.6;
/// With fewer pairs than this, unrelated definitions look alike.
const LEAST_WORD_PAIRS: usize = 6;
/// Where more candidates than this went and came in one place, it was rewritten, and none are compared.
const MAX_CANDIDATE_PAIRS: usize = 2500;

/// One version of a definition.
pub(crate) struct Version<'a> {
    file: usize,
    side: Side<'a>,
    is_old: bool,
    id: DefId,
    pub(crate) definition: &'a Definition,
    pub(crate) digest: Digest,
    /// Of the digest and of all that is nested in it.
    content: u64,
}

impl<'a> Version<'a> {
    pub(crate) fn spot(&self) -> Spot<'a> {
        Spot { file: self.file, side: self.side, definition: Some(self.definition) }
    }

    pub(crate) fn place(&self) -> (usize, String) {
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
pub(crate) struct Pairing<'a> {
    pub(crate) old: Vec<Version<'a>>,
    pub(crate) new: Vec<Version<'a>>,
    pub(crate) pairs: Vec<(Version<'a>, Version<'a>)>,
}

/// The old and new names of the types that were renamed.
pub(crate) struct Renames<'a>(FxHashMap<&'a str, &'a str>);

impl Renames<'_> {
    /// An old text as it would be written now.
    pub(crate) fn apply(&self, text: &str) -> String {
        let pieces = text.split_inclusive(|letter| !is_word_letter(letter)).flat_map(|piece| {
            let (word, sign) = piece.split_at(piece.trim_end_matches(|letter| !is_word_letter(letter)).len());
            [self.0.get(word).map_or(word, |new| *new), sign]
        });
        pieces.collect()
    }
}

impl<'a> Pairing<'a> {
    pub(crate) fn of(files: &[[Option<Side<'a>>; 2]]) -> Self {
        let mut pairing = Self::default();
        for (file, &[old, new]) in files.iter().enumerate() {
            pairing.old.extend(old.into_iter().flat_map(|side| versions(file, side, true)));
            pairing.new.extend(new.into_iter().flat_map(|side| versions(file, side, false)));
        }
        pairing.settle();
        pairing
    }

    pub(crate) fn renames(&self) -> Renames<'a> {
        let types = self.pairs.iter().filter(|(old, _)| old.definition.kind.is_type());
        let names = types.map(|(old, new)| (&*old.definition.name, &*new.definition.name));
        Renames(names.filter(|(old, new)| old != new).collect())
    }

    fn settle(&mut self) {
        // Twins are told apart by what they say, and by their order only when nothing else is left.
        self.pair(false, |version| (version.place(), version.content));
        self.pair(false, |version| (version.place(), version.digest.signature));
        self.pair(false, |version| (version.place(), version.definition.flags.contains(DefFlags::OVERLOAD)));
        self.pair(false, Version::place);
        // Unrelated types and functions are full of fields and locals that look the same.
        let travels = |version: &Version| {
            let Definition { kind, parent, flags, .. } = version.definition;
            parent.is_none() || !(flags.contains(DefFlags::LOCAL) || matches!(kind, DefKind::Field | DefKind::Variant))
        };
        let family = |version: &Version| girder_lang::language_of(version.side.path).map(|it| it.rules.family());
        let alone = |version: &Version| (!travels(version)).then_some((version.is_old, version.file, version.id));
        self.pair(true, |it| (family(it), alone(it), shared_name(it.definition), it.content));
        self.pair(true, |it| (family(it), alone(it), &it.definition.name, it.content));
        self.pair(true, |it| (it.file, alone(it), it.definition.kind as u8, it.content));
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
            let renames = self.renames();
            self.pair(false, |version| {
                let (file, name) = version.place();
                (file, if version.is_old { renames.apply(&name) } else { name })
            });
            self.pair(true, |version| (holder(version), version.definition.kind as u8, version.content));
            // Moved and edited, and then renamed and edited.
            for (old, new) in self.groups(|it| (family(it), alone(it), it.definition.kind as u8, &it.definition.name)) {
                self.pair_alike(old, new);
            }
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

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
