//! What resolving one file looked up elsewhere, misses included. While none of it changes, its links stand.

use serde::{Deserialize, Serialize};

use crate::{FileId, Topic};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reads {
    /// Sorted.
    pub lookups: Vec<Lookup>,
    /// In the order in which they were first asked.
    pub layout_questions: Vec<LayoutQuestion>,
    /// A hash of their answers, which does not depend on how a layout numbers its modules.
    pub layout_answers: u64,
}

/// One thing that can be seen of another file. Two may share a hash, which only costs a needless resolution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Lookup(#[serde(with = "four_bytes")] u32);

impl Lookup {
    /// The bindings of a name, in any of the file's scopes.
    pub fn name(file: FileId, name_hash: u64) -> Self {
        Self(((name_hash ^ u64::from(file.0)).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32)
    }

    /// That the file exists, and its glob imports.
    pub fn file(file: FileId) -> Self {
        Self::name(file, 1 << 40)
    }

    /// Which members the classes with a name have.
    pub fn members(file: FileId, class_name_hash: u64) -> Self {
        Self::name(file, !class_name_hash)
    }

    /// Who publishes what under a topic.
    pub fn topic(topic: Topic) -> Self {
        Self(topic.0)
    }
}

/// A call of one of [`Layout`](crate::Layout)'s methods.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LayoutQuestion {
    Import(FileId, String),
    ImplicitImport(FileId, String),
    /// Of the nth distinct module that earlier answers named.
    Submodule(u32, String),
    PackageOf(FileId),
    IsDormant(FileId),
    DistanceToGlobals(FileId, FileId),
}

/// A hash is longer as a variable-length integer.
mod four_bytes {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(super) fn serialize<S: Serializer>(hash: &u32, serializer: S) -> Result<S::Ok, S::Error> {
        hash.to_le_bytes().serialize(serializer)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
        <[u8; 4]>::deserialize(deserializer).map(u32::from_le_bytes)
    }
}
