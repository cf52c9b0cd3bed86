//! The members of a record, which is a zip archive of JSON. `docs/testing.md` describes it for other readers.
//!
//! Every later release has to read what this one writes. Add fields only with defaults, and raise [`FORMAT`] for any
//! change that an earlier reader would misunderstand. Every format keeps `format` in [`SUMMARY`], by which an
//! earlier release knows to leave the record alone.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(crate) const FORMAT: u32 = 1;
pub(crate) const SUMMARY: &str = "summary.json";
pub(crate) const CONTENTS: &str = "contents.json";
/// Larger files than this are stamped without being read.
const MAX_HASHED_BYTES: u64 = 1 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Summary {
    pub format: u32,
    pub root: String,
    /// In seconds since 1970.
    pub created: u64,
    pub runners: Vec<String>,
    pub arguments: Vec<String>,
    /// How many tests the record speaks for.
    pub recorded: usize,
    /// How many it does not, by reason.
    pub unrecorded: BTreeMap<String, usize>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Contents {
    pub tests: Vec<Test>,
    pub runs: Vec<Run>,
    /// The [`text_stamp`] of each source file, which has a member of its own.
    pub sources: BTreeMap<String, String>,
    /// The [`file_stamp`] of every other file.
    pub others: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Test {
    pub file: String,
    pub line: u32,
    pub name: String,
    /// Why it may run more than its runs show.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Run {
    /// Positions in [`Contents::tests`].
    pub tests: Vec<u32>,
    /// Whether it was work done once for all of them, outside any test.
    pub startup: bool,
    /// Whether other runs used the same process.
    pub shared: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Source {
    pub text: String,
    pub measured: bool,
    pub ran: Vec<Ran>,
    pub blind: Vec<u32>,
}

/// Each of these runs ran each of these lines.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ran {
    /// In order.
    pub lines: Vec<u32>,
    /// Positions in [`Contents::runs`].
    pub runs: Vec<u32>,
}

pub(crate) fn source_member(path: &str) -> String {
    format!("sources/{path}.json")
}

pub(crate) fn text_stamp(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Empty for what cannot be read or is no regular file.
pub(crate) fn file_stamp(path: &Path) -> String {
    let stamp = || {
        let metadata = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?;
        if metadata.len() <= MAX_HASHED_BYTES {
            return fs::read(path).ok().map(text_stamp);
        }
        let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some(format!("{}@{}", metadata.len(), modified.as_nanos()))
    };
    stamp().unwrap_or_default()
}
