//! Reading one generation.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, Mutex};

use girder_model::FileId;
use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OptionalExtension, Row};
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;

use super::{Blob, Part, decode, runs};
use crate::catalog::{Catalog, Entry, Version};
use crate::pool::lock;
use crate::postings::{Key, file_of};
use crate::reuse::ContentKey;
use crate::{Error, Result};

/// Holds a read transaction for as long as it lives, so later writes are invisible to it.
pub(crate) struct Reader {
    connection: Mutex<Connection>,
    pub(crate) version: Version,
}

impl Reader {
    pub(crate) fn new(connection: Connection, root: &Path) -> Result<Self> {
        // What is read is kept decoded, so few pages are wanted twice.
        connection.execute_batch("PRAGMA cache_size = 64; BEGIN")?;
        let stored: String = connection.query_row("SELECT data FROM meta WHERE name = 'root'", [], |row| row.get(0))?;
        if stored != root.to_string_lossy() {
            return Err(Error::Damaged("it was made for another folder"));
        }
        Ok(Self { version: meta(&connection, "version")?, connection: Mutex::new(connection) })
    }

    pub(crate) fn catalog(&self) -> Result<Catalog> {
        let listing = Arc::new(meta(&lock(&self.connection), "listing")?);
        Ok(Catalog { listing, ..self.catalog_without_listing()? })
    }

    pub(crate) fn catalog_without_listing(&self) -> Result<Catalog> {
        let connection = lock(&self.connection);
        let count = meta(&connection, "entries")?;
        let mut entries = Vec::<Entry>::with_capacity(count);
        let mut select = connection.prepare("SELECT data FROM entries")?;
        for entry in select.query_and_then([], |row| decode(row.get_ref(0)?.as_bytes().unwrap_or_default()))? {
            entries.push(entry?);
        }
        if entries.len() != count || !entries.is_sorted_by(|a, b| a.path < b.path) {
            return Err(Error::Damaged("files are missing from it"));
        }
        Ok(Catalog { version: self.version, listing: Arc::default(), entries })
    }

    pub(crate) fn entry(&self, path: &str) -> Result<Option<Entry>> {
        let connection = lock(&self.connection);
        let blob = connection.query_row("SELECT data FROM entries WHERE path = ?", [path], |row| row.get(0).map(Blob));
        blob.optional()?.map(|blob| blob.decode()).transpose()
    }

    pub(crate) fn part<T: DeserializeOwned>(&self, part: Part, file: FileId) -> Result<T> {
        self.blob(part, file)?.decode()
    }

    pub(crate) fn blob(&self, part: Part, file: FileId) -> Result<Blob> {
        part.read(&lock(&self.connection), file)?.ok_or(Error::Damaged("a record is missing"))
    }

    /// The outline, the header and the facts.
    pub(crate) fn retired(&self, key: ContentKey) -> Result<Option<[Blob; 3]>> {
        let connection = lock(&self.connection);
        let mut select =
            connection.prepare_cached("SELECT outline, header, facts FROM retired WHERE hash = ? AND dialect = ?")?;
        let blobs = |row: &Row| Ok([row.get(0)?, row.get(1)?, row.get(2)?].map(Blob));
        Ok(select.query_row((key.hash, key.dialect), blobs).optional()?)
    }

    /// What `take` makes of one part of every file.
    pub(crate) fn all<T>(&self, part: Part, take: impl Fn(Blob) -> Result<T>) -> Result<FxHashMap<FileId, T>> {
        let connection = lock(&self.connection);
        let mut select = connection.prepare_cached(&format!("SELECT file, data FROM {}", part.table()))?;
        select.query_and_then([], |row| Ok((FileId(row.get(0)?), take(Blob(row.get(1)?))?)))?.collect()
    }

    pub(crate) fn files_with(&self, key: Key) -> Result<Vec<FileId>> {
        Ok(self.postings(key.range())?.into_iter().map(file_of).collect())
    }

    pub(crate) fn postings(&self, range: RangeInclusive<i64>) -> Result<Vec<i64>> {
        runs::within(&lock(&self.connection), range)
    }

    pub(crate) fn copy_to(&self, mut copy: Connection) -> Result<Connection> {
        let outcome = Backup::new(&lock(&self.connection), &mut copy)?.step(-1)?;
        if outcome == StepResult::Done { Ok(copy) } else { Err(Error::Damaged("it could not be copied")) }
    }
}

fn meta<T: DeserializeOwned>(connection: &Connection, name: &str) -> Result<T> {
    Blob(connection.query_row("SELECT data FROM meta WHERE name = ?", [name], |row| row.get(0))?).decode()
}
