//! Writing one generation, in one transaction.

use std::path::Path;

use girder_model::{FileId, Links, Outline, TypeRecord};
use rusqlite::{Connection, params};
use serde::Serialize;

use super::{Blob, Part, SCHEMA, runs};
use crate::Result;
use crate::catalog::{Catalog, Entry};
use crate::listing::Listing;
use crate::postings::{self, Key};
use crate::reuse::ContentKey;

/// What is extracted from about as many bytes of source.
const RETIRED_BYTES: i64 = 24 << 20;

/// A change, with everything serialised by the thread that made it.
pub(crate) enum Write {
    Extracted { file: FileId, outline: Blob, facts: Blob, keys: Vec<Key>, terms: Blob },
    Resolved { file: FileId, links: Blob, types: Blob, reads: Blob, keys: Vec<Key> },
}

/// Dropping it undoes everything.
pub(crate) struct Writer {
    connection: Connection,
    /// The store started empty, so there is nothing to replace.
    is_new: bool,
    added_postings: Vec<i64>,
    removed_postings: Vec<i64>,
}

impl Writer {
    pub(crate) fn create(connection: Connection, root: &Path) -> Result<Self> {
        connection.execute_batch("BEGIN")?;
        connection.execute_batch(SCHEMA)?;
        connection.execute("INSERT INTO meta VALUES ('root', ?)", [root.to_string_lossy()])?;
        Ok(Self::new(connection, true))
    }

    pub(crate) fn amend(connection: Connection) -> Result<Self> {
        connection.execute_batch("BEGIN IMMEDIATE")?;
        Ok(Self::new(connection, false))
    }

    fn new(connection: Connection, is_new: bool) -> Self {
        connection.set_prepared_statement_cache_capacity(32);
        Self { connection, is_new, added_postings: Vec::new(), removed_postings: Vec::new() }
    }

    pub(crate) fn apply(&mut self, write: Write) -> Result<()> {
        match write {
            Write::Extracted { file, outline, facts, keys, terms } => {
                self.replace_postings(file, &self.extracted_keys(file)?, &keys);
                self.put(Part::Outline, file, &outline)?;
                self.put(Part::Facts, file, &facts)?;
                self.put(Part::Terms, file, &terms)
            }
            Write::Resolved { file, links, types, reads, keys } => {
                self.put(Part::Reads, file, &reads)?;
                if self.old(Part::Links, file)?.is_some_and(|old| old == links)
                    && self.old(Part::Types, file)?.is_some_and(|old| old == types)
                {
                    return Ok(());
                }
                self.replace_postings(file, &self.link_keys(file)?, &keys);
                self.put(Part::Links, file, &links)?;
                self.put(Part::Types, file, &types)
            }
        }
    }

    /// Removes all that is stored for a file.
    pub(crate) fn remove(&mut self, &Entry { id: file, ref path, .. }: &Entry) -> Result<()> {
        self.connection.prepare_cached("DELETE FROM entries WHERE path = ?")?.execute([path])?;
        self.replace_postings(file, &[self.extracted_keys(file)?, self.link_keys(file)?].concat(), &[]);
        for part in [Part::Outline, Part::Facts, Part::Reads, Part::Links, Part::Types, Part::Terms] {
            self.connection
                .prepare_cached(&format!("DELETE FROM {} WHERE file = ?", part.table()))?
                .execute([file.0])?;
        }
        Ok(())
    }

    /// Keeps an outline, a header and facts, at the cost of the oldest that are kept.
    pub(crate) fn retire(&self, key: ContentKey, [outline, header, facts]: [Blob; 3]) -> Result<()> {
        let mut last = self.connection.prepare_cached("SELECT coalesce(max(end_offset), 0) FROM retired")?;
        let end =
            last.query_row([], |row| row.get::<_, i64>(0))? + (outline.0.len() + header.0.len() + facts.0.len()) as i64;
        let mut insert = self.connection.prepare_cached("INSERT OR REPLACE INTO retired VALUES (?, ?, ?, ?, ?, ?)")?;
        insert.execute((end, key.hash, key.dialect, outline.0, header.0, facts.0))?;
        self.connection.prepare_cached("DELETE FROM retired WHERE end_offset < ?")?.execute([end - RETIRED_BYTES])?;
        Ok(())
    }

    pub(crate) fn put_entry(&self, entry: &Entry) -> Result<()> {
        let mut insert = self.connection.prepare_cached("INSERT OR REPLACE INTO entries VALUES (?, ?)")?;
        insert.execute(params![entry.path, Blob::new(entry).0])?;
        Ok(())
    }

    pub(crate) fn put_listing(&self, listing: &Listing) -> Result<()> {
        self.put_meta("listing", listing)
    }

    pub(crate) fn commit(mut self, catalog: &Catalog) -> Result<Connection> {
        self.added_postings.sort_unstable();
        self.removed_postings.sort_unstable();
        runs::amend(&self.connection, &self.removed_postings, &self.added_postings)?;
        self.put_meta("entries", &catalog.entries.len())?;
        self.put_meta("version", &catalog.version)?;
        self.connection.execute_batch("COMMIT")?;
        Ok(self.connection)
    }

    fn put_meta(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.connection.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", params![name, Blob::new(value).0])?;
        Ok(())
    }

    fn put(&self, part: Part, file: FileId, blob: &Blob) -> Result<()> {
        let insert = format!("INSERT OR REPLACE INTO {} VALUES (?, ?)", part.table());
        self.connection.prepare_cached(&insert)?.execute(params![file.0, blob.0])?;
        Ok(())
    }

    fn old(&self, part: Part, file: FileId) -> Result<Option<Blob>> {
        if self.is_new { Ok(None) } else { part.read(&self.connection, file) }
    }

    fn extracted_keys(&self, file: FileId) -> Result<Vec<Key>> {
        let Some((outline, facts)) = self.old(Part::Outline, file)?.zip(self.old(Part::Facts, file)?) else {
            return Ok(Vec::new());
        };
        Ok(postings::of_extracted(&outline.decode::<Outline>()?, &facts.decode()?))
    }

    fn link_keys(&self, file: FileId) -> Result<Vec<Key>> {
        let Some((links, types)) = self.old(Part::Links, file)?.zip(self.old(Part::Types, file)?) else {
            return Ok(Vec::new());
        };
        Ok(postings::of_links(file, &links.decode::<Links>()?, &types.decode::<Vec<TypeRecord>>()?))
    }

    /// They are written at the commit, in order.
    fn replace_postings(&mut self, file: FileId, old: &[Key], new: &[Key]) {
        self.removed_postings
            .extend(old.iter().filter(|key| new.binary_search(key).is_err()).map(|key| key.with(file)));
        self.added_postings.extend(new.iter().filter(|key| old.binary_search(key).is_err()).map(|key| key.with(file)));
    }
}
