//! A file's strings, which compare across files by hash so that no interner is shared between threads.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Sym;

/// An identifier. Two names are equal when their 64-bit hashes are.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub hash: u64,
    pub text: &'a str,
}

impl<'a> Name<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { hash: xxh3_64(text.as_bytes()), text }
    }
}

impl PartialEq for Name<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Eq for Name<'_> {}

impl std::hash::Hash for Name<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// The distinct strings of one file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredNames", into = "StoredNames")]
pub struct Names {
    text: String,
    ends: Vec<u32>,
    hashes: Vec<u64>,
}

impl Names {
    pub fn push(&mut self, name: Name) -> Sym {
        self.text.push_str(name.text);
        self.ends.push(self.text.len() as u32);
        self.hashes.push(name.hash);
        Sym::new(self.ends.len() - 1)
    }

    pub fn get(&self, sym: Sym) -> Name<'_> {
        let start = sym.index().checked_sub(1).map_or(0, |previous| self.ends[previous]);
        Name { hash: self.hash(sym), text: &self.text[start as usize..self.ends[sym.index()] as usize] }
    }

    pub fn hash(&self, sym: Sym) -> u64 {
        self.hashes[sym.index()]
    }
}

/// Hashes are cheaper to compute again than to store.
#[derive(Serialize, Deserialize)]
struct StoredNames {
    text: String,
    lengths: Vec<u32>,
}

impl From<Names> for StoredNames {
    fn from(names: Names) -> Self {
        let starts = std::iter::once(&0).chain(&names.ends);
        let lengths = names.ends.iter().zip(starts).map(|(end, start)| end - start).collect();
        Self { text: names.text, lengths }
    }
}

impl From<StoredNames> for Names {
    fn from(stored: StoredNames) -> Self {
        let mut names = Self::default();
        let mut rest = stored.text.as_str();
        for length in stored.lengths {
            let (name, after) = rest.split_at_checked(length as usize).unwrap_or((rest, ""));
            names.push(Name::new(name));
            rest = after;
        }
        names
    }
}
