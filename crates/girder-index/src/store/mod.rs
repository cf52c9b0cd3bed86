//! The SQLite store.
//!
//! Each part of a file is one blob, so a process reads only the parts that it needs. Whatever is asked across files
//! goes through `postings`.

mod disk;
mod prune;
mod reader;
mod runs;
mod writer;

use girder_model::FileId;
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use disk::{Disk, LockedDisk};
pub(crate) use reader::Reader;
pub(crate) use writer::{Write, Writer};

use crate::{Error, Result};

/// Changes whenever the schema, a stored type or the terms of a text do.
const FORMAT: u32 = 10;

/// `retired` has what was extracted from content that no file has any more, numbered by the bytes written so far.
const SCHEMA: &str = "
    CREATE TABLE meta (name TEXT PRIMARY KEY, data NOT NULL);
    CREATE TABLE entries (path TEXT PRIMARY KEY, data BLOB NOT NULL) WITHOUT ROWID;
    CREATE TABLE outlines (file INTEGER PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE facts (file INTEGER PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE links (file INTEGER PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE reads (file INTEGER PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE types (file INTEGER PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE terms (file INTEGER PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE retired (
        end_offset INTEGER PRIMARY KEY, hash BLOB NOT NULL, dialect TEXT NOT NULL,
        outline BLOB NOT NULL, header BLOB NOT NULL, facts BLOB NOT NULL, UNIQUE (hash, dialect)
    );
    CREATE TABLE postings (bound INTEGER PRIMARY KEY, data BLOB NOT NULL);
";

/// What is stored for each file.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Outline,
    Facts,
    Reads,
    /// Without their types.
    Links,
    Types,
    Terms,
}

impl Part {
    fn table(self) -> &'static str {
        match self {
            Self::Outline => "outlines",
            Self::Facts => "facts",
            Self::Reads => "reads",
            Self::Links => "links",
            Self::Types => "types",
            Self::Terms => "terms",
        }
    }

    fn read(self, connection: &Connection, file: FileId) -> Result<Option<Blob>> {
        let mut select = connection.prepare_cached(&format!("SELECT data FROM {} WHERE file = ?", self.table()))?;
        Ok(select.query_row([file.0], |row| row.get(0)).optional()?.map(Blob))
    }
}

/// A serialised value and its checksum. SQLite notices damage to its structure, but not to the bytes of a value.
#[derive(PartialEq)]
pub(crate) struct Blob(Vec<u8>);

impl Blob {
    pub(crate) fn new(value: &impl Serialize) -> Self {
        let mut bytes = postcard::to_stdvec(value).expect("plain data can be serialised");
        bytes.extend(checksum(&bytes));
        Self(bytes)
    }

    pub(crate) fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        decode(&self.0)
    }
}

fn decode<T: DeserializeOwned>(blob: &[u8]) -> Result<T> {
    (blob.split_last_chunk())
        .filter(|(bytes, sum)| checksum(bytes) == **sum)
        .and_then(|(bytes, _)| postcard::from_bytes(bytes).ok())
        .ok_or(Error::Damaged("a record does not match its checksum"))
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}
