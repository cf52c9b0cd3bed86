//! The reverse index: which files to look in.

use std::ops::RangeInclusive;

use girder_model::{Certainty, Facts, FileId, Links, Outline, Selector, SiteKind, Target, Topic, TypeKey, TypeRecord};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Something that a file may hold.
#[derive(Clone, Copy, Debug)]
pub enum Posting<'a> {
    /// A definition with this bare name.
    Definition(&'a str),
    /// An answer with this among its targets.
    UserOf(Target),
    /// An answer with a target in this file, from another file.
    UserOfFile(FileId),
    /// An answer of this name with a guess or dispatches.
    OpenSite(&'a str),
    /// A call of this name that leads outside the project.
    OutsideCall(&'a str),
    /// A type record with this among its supertypes.
    SubtypeOf(&'a TypeKey),
    /// A type record with this subject.
    Describes(&'a TypeKey),
    /// A structural type record with this method.
    HasMethod(Selector),
    /// A type record that requires this method.
    Requires(Selector),
}

/// A posting's hash, in 31 bits. The lowest tells the keys of what is extracted from those of links, so that replacing one part of a file
/// never removes a row that the other part needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(u32);

impl Key {
    /// The key and the file in one integer, so that a key's files are a range.
    pub(crate) fn with(self, file: FileId) -> i64 {
        i64::from(self.0) << 32 | i64::from(file.0)
    }

    pub(crate) fn range(self) -> RangeInclusive<i64> {
        self.with(FileId(0))..=self.with(FileId(u32::MAX))
    }
}

pub(crate) fn file_of(posting: i64) -> FileId {
    FileId(posting as u32)
}

impl Posting<'_> {
    pub(crate) fn key(self) -> Key {
        let of_number = |number: u32, seed| xxh3_64_with_seed(&number.to_le_bytes(), seed);
        let of_target = |target: Target, seed| {
            xxh3_64_with_seed([target.file.0, target.key.0].map(u32::to_le_bytes).as_flattened(), seed)
        };
        let of_type = |key: &TypeKey, seed| match key {
            TypeKey::Project(target) => of_target(*target, seed),
            TypeKey::Outside(name) => xxh3_64_with_seed(name.as_bytes(), seed),
        };
        let hash = match self {
            Self::Definition(name) => xxh3_64_with_seed(name.as_bytes(), 0),
            Self::UserOf(target) => of_target(target, 1),
            Self::UserOfFile(file) => of_number(file.0, 2),
            Self::OpenSite(name) => xxh3_64_with_seed(name.as_bytes(), 3),
            Self::OutsideCall(name) => xxh3_64_with_seed(name.as_bytes(), 8),
            Self::SubtypeOf(key) => of_type(key, 4),
            Self::Describes(key) => of_type(key, 5),
            Self::HasMethod(selector) => of_number(selector.0, 6),
            Self::Requires(selector) => of_number(selector.0, 7),
        };
        Key(((hash >> 34) as u32) << 1 | u32::from(matches!(self, Self::Definition(_))))
    }
}

/// The files that publish something under a topic.
pub(crate) fn of_topic(topic: Topic) -> Key {
    Key(topic.0.wrapping_mul(0x9E37_79B9) >> 2 << 1 | 1)
}

pub(crate) fn of_extracted(outline: &Outline, facts: &Facts) -> Vec<Key> {
    let names = outline.definitions.iter().map(|definition| Posting::Definition(&definition.name).key());
    sorted(names.chain(facts.published.iter().map(|published| of_topic(published.topic))).collect())
}

pub(crate) fn of_links(file: FileId, links: &Links, types: &[TypeRecord]) -> Vec<Key> {
    let mut postings = Vec::new();
    for answer in &links.answers {
        for &target in answer.targets.iter().chain(&answer.in_other_builds) {
            postings.push(Posting::UserOf(target));
            if target.file != file {
                postings.push(Posting::UserOfFile(target.file));
            }
        }
        if answer.guess.is_some() || !answer.dispatches.is_empty() {
            postings.push(Posting::OpenSite(&answer.name));
        }
    }
    let mut called: Vec<u32> =
        links.sites.iter().filter(|site| site.kind == SiteKind::Call).map(|site| site.answer).collect();
    called.sort_unstable();
    called.dedup();
    let called = called.into_iter().map(|answer| &links.answers[answer as usize]);
    postings.extend(
        called
            .filter(|answer| answer.certainty == Certainty::External)
            .map(|answer| Posting::OutsideCall(&answer.name)),
    );
    for record in types {
        postings.extend(record.supertypes.iter().map(Posting::SubtypeOf));
        postings.extend(record.subject.iter().map(Posting::Describes));
        postings.extend(record.requires.iter().copied().map(Posting::Requires));
        if record.structural {
            postings.extend(record.methods.iter().map(|&(selector, _)| Posting::HasMethod(selector)));
        }
    }
    sorted(postings.into_iter().map(Posting::key).collect())
}

fn sorted(mut keys: Vec<Key>) -> Vec<Key> {
    keys.sort_unstable();
    keys.dedup();
    keys
}
