//! The database of `girder extract`. `docs/extract.md` describes its schema.

mod rows;
mod sync;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use rusqlite::types::FromSql;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, ToSql};
use serde::Serialize;

pub use self::sync::{Request, Scope, Synced};
use crate::{Error, Result};

/// Each takes a database from the version that is its position to the next. A released one never changes.
const MIGRATIONS: &[&str] = &[include_str!("v1.sql")];
const TABLES: [&str; 9] =
    ["files", "symbols", "references", "edges", "regions", "patterns", "pattern_edges", "complexity", "analysis"];
const LOCK_SECONDS: u64 = 30;

const ANALYSIS: &str = "
    INSERT INTO analysis
    SELECT symbols.id, coalesce(uses, 0), coalesce(callers, 0), coalesce(callees, 0), coalesce(test_files, 0)
    FROM symbols
    LEFT JOIN (
        SELECT target_id, count(*) AS uses,
            count(DISTINCT coalesce(source_id, file_id)) FILTER (WHERE kind = 'call') AS callers,
            count(DISTINCT file_id) FILTER (WHERE is_test) AS test_files
        FROM edges JOIN files ON files.id = file_id GROUP BY target_id
    ) ON target_id = symbols.id
    LEFT JOIN (
        SELECT source_id, count(DISTINCT target_id) AS callees FROM edges WHERE kind = 'call' GROUP BY source_id
    ) ON source_id = symbols.id";

/// Open for writing. What is not committed is lost when it is dropped.
pub struct Database {
    connection: Connection,
    /// There is something to commit, whatever the files say.
    is_altered: bool,
}

#[derive(Serialize)]
pub struct Info {
    pub root: Option<String>,
    pub schema_version: usize,
    /// Counts the commits that changed rows.
    pub revision: i64,
    pub is_analyzed: bool,
    pub rows: BTreeMap<&'static str, i64>,
}

impl Database {
    /// Waits to be the one writer, and brings the schema up to date.
    pub fn lock(path: &Path, may_create: bool) -> Result<Self> {
        let connection = connect(path, may_create)?;
        if connection.query_row("PRAGMA page_count", [], |row| row.get::<_, i64>(0))? == 0 {
            // Two first writers may race for this, and one of them is enough.
            connection.execute_batch("PRAGMA journal_mode = WAL").ok();
        }
        connection.execute_batch("PRAGMA cache_size = -65536; BEGIN IMMEDIATE").map_err(|error| {
            match error.sqlite_error_code() {
                Some(ErrorCode::DatabaseBusy) => Error::Locked(LOCK_SECONDS),
                _ => error.into(),
            }
        })?;
        let version = version(&connection, path)?;
        let database = Self { connection, is_altered: version < MIGRATIONS.len() };
        for (migration, next) in MIGRATIONS.iter().zip(1_u32..).skip(version) {
            database.connection.execute_batch(migration)?;
            database.set("schema_version", next)?;
        }
        Ok(database)
    }

    /// Waits for no writer.
    pub fn info(path: &Path) -> Result<Info> {
        let connection = connect(path, false)?;
        connection.execute_batch("PRAGMA query_only = ON; BEGIN")?;
        if version(&connection, path)? == 0 {
            return Err(Error::NotFound(format!("{} has no extract yet; run `girder extract scan`", path.display())));
        }
        Self { connection, is_altered: false }.describe()
    }

    /// Fills `analysis`, unless it is current. Gives whether it did.
    pub fn analyze(&mut self) -> Result<bool> {
        let is_due = self.get::<bool>("is_analyzed")? != Some(true);
        if is_due {
            self.connection.execute_batch(ANALYSIS)?;
            self.set("is_analyzed", true)?;
            self.is_altered = true;
        }
        Ok(is_due)
    }

    /// Commits only if something was changed.
    pub fn finish(self) -> Result<Info> {
        let info = self.describe()?;
        self.connection.execute_batch(if self.is_altered { "COMMIT" } else { "ROLLBACK" })?;
        Ok(info)
    }

    fn describe(&self) -> Result<Info> {
        let count = |table| {
            Ok((table, self.connection.query_row(&format!("SELECT count(*) FROM \"{table}\""), [], |row| row.get(0))?))
        };
        Ok(Info {
            root: self.get("root")?,
            schema_version: self.get::<u32>("schema_version")?.unwrap_or(0) as usize,
            revision: self.get("revision")?.unwrap_or(0),
            is_analyzed: self.get("is_analyzed")?.unwrap_or(false),
            rows: TABLES.into_iter().map(count).collect::<Result<_>>()?,
        })
    }

    fn get<T: FromSql>(&self, key: &str) -> Result<Option<T>> {
        Ok(self
            .connection
            .query_row("SELECT value FROM girder_meta WHERE key = ?", [key], |row| row.get(0))
            .optional()?)
    }

    fn set(&self, key: &str, value: impl ToSql) -> Result<()> {
        Ok(self.connection.execute("REPLACE INTO girder_meta VALUES (?, ?)", (key, value)).map(drop)?)
    }
}

fn connect(path: &Path, may_create: bool) -> Result<Connection> {
    if !may_create && !path.exists() {
        return Err(Error::NotFound(format!("there is no database {}; run `girder extract scan`", path.display())));
    }
    let path = std::path::absolute(path).map_err(Error::io(path))?;
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(Error::io(&path))?;
    let connection =
        Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
    connection.busy_timeout(Duration::from_secs(LOCK_SECONDS))?;
    Ok(connection)
}

/// Zero for a database that Girder has not written to. Its owner's other tables are no concern.
fn version(connection: &Connection, path: &Path) -> Result<usize> {
    let path = path.display();
    if !connection.table_exists(None, "girder_meta")? {
        return match TABLES.iter().find(|table| connection.table_exists(None, **table).unwrap_or(true)) {
            Some(table) => {
                Err(Error::Refused(format!("{path} has a table `{table}` that is not Girder's; use another file")))
            }
            None => Ok(0),
        };
    }
    let version: u32 =
        connection.query_row("SELECT value FROM girder_meta WHERE key = 'schema_version'", [], |row| row.get(0))?;
    if version as usize > MIGRATIONS.len() {
        return Err(Error::Refused(format!("{path} has schema version {version}, which needs a newer Girder")));
    }
    Ok(version as usize)
}
