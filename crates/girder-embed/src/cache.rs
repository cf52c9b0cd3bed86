//! The vectors of every model and project, in one SQLite file.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use rusqlite::{Connection, ErrorCode, OptionalExtension, Transaction, TransactionBehavior};

use crate::{Error, Key, Result, Vector};

/// Past this, the vectors that have gone unused for longest are dropped.
const MAX_BYTES: i64 = 1 << 30;
const LOCK_WAIT: Duration = Duration::from_secs(10);

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, used INTEGER NOT NULL, vector BLOB NOT NULL);
    CREATE INDEX IF NOT EXISTS by_use ON vectors (used);";

pub(crate) struct Cache {
    path: PathBuf,
    max_bytes: i64,
}

impl Cache {
    /// Outside `projects/`: unlike an index, vectors can take minutes or money to make again.
    pub(crate) fn new(home: &Path) -> Self {
        Self { path: home.join("vectors").join("1.sqlite"), max_bytes: MAX_BYTES }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn get(&self, keys: &[Key]) -> Result<Vec<Option<Vector>>> {
        self.get_on(today(), keys)
    }

    pub(crate) fn put(&self, vectors: &[(Key, Vector)]) -> Result<()> {
        self.put_on(today(), vectors)
    }

    fn get_on(&self, day: i64, keys: &[Key]) -> Result<Vec<Option<Vector>>> {
        self.with(|connection| {
            let (mut found, mut aged) = (Vec::new(), Vec::new());
            let reading = connection.unchecked_transaction()?;
            let mut select = connection.prepare("SELECT used, vector FROM vectors WHERE key = ?")?;
            for key in keys {
                let row: Option<(i64, Vec<u8>)> = select.query_row([key.0], |row| row.try_into()).optional()?;
                aged.extend(row.as_ref().filter(|(used, _)| *used < day).map(|_| *key));
                found.push(row.and_then(|(_, bytes)| Vector::from_bytes(&bytes)));
            }
            reading.commit()?;
            if !aged.is_empty() {
                // A full disk must not keep what is there from being read.
                let _ = mark_used(connection, day, &aged);
            }
            Ok(found)
        })
    }

    fn put_on(&self, day: i64, vectors: &[(Key, Vector)]) -> Result<()> {
        self.with(|connection| {
            let writing = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            let mut insert = connection.prepare("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)")?;
            for (key, vector) in vectors {
                insert.execute((key.0, day, vector.to_bytes()))?;
            }
            let size = "SELECT (page_count - freelist_count) * page_size
                FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
            let evict = "DELETE FROM vectors WHERE key IN (SELECT key FROM vectors ORDER BY used LIMIT 16)";
            while connection.query_row(size, [], |row| row.get::<_, i64>(0))? > self.max_bytes
                && connection.execute(evict, [])? > 0
            {}
            writing.commit()
        })
    }

    /// No connection is kept, so the file may be deleted under a running server.
    fn with<T>(&self, work: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let folder = self.path.parent().unwrap_or(&self.path);
        fs::create_dir_all(folder).map_err(Error::at(folder))?;
        let (started, mut was_damaged) = (Instant::now(), false);
        loop {
            let error = match self.connect().and_then(|connection| work(&connection)) {
                Ok(result) => return Ok(result),
                Err(error) => error,
            };
            match error.sqlite_error_code() {
                // SQLite does not wait for a process that is switching a new file to WAL.
                Some(ErrorCode::DatabaseBusy) if started.elapsed() < LOCK_WAIT => {
                    std::thread::sleep(Duration::from_millis(fastrand::u64(5..50)));
                }
                Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) if !was_damaged => {
                    was_damaged = true;
                    for extension in ["sqlite", "sqlite-wal", "sqlite-shm"] {
                        let _ = fs::remove_file(self.path.with_extension(extension));
                    }
                }
                _ => return Err(Error::file(&self.path, error)),
            }
        }
    }

    fn connect(&self) -> rusqlite::Result<Connection> {
        let connection = Connection::open(&self.path)?;
        connection.busy_timeout(LOCK_WAIT)?;
        connection.execute_batch(SCHEMA)?;
        Ok(connection)
    }
}

fn mark_used(connection: &Connection, day: i64, keys: &[Key]) -> rusqlite::Result<()> {
    let writing = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    let mut update = connection.prepare("UPDATE vectors SET used = ? WHERE key = ?")?;
    keys.iter().try_for_each(|key| update.execute((day, key.0)).map(drop))?;
    writing.commit()
}

/// Use is noted by the day, so that most reads write nothing.
fn today() -> i64 {
    (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / 86_400) as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_cache_drops_what_has_gone_unused() {
        let home = tempfile::tempdir().unwrap();
        let cache = Cache { max_bytes: 320 << 10, ..Cache::new(home.path()) };
        let vector = Vector::new(&[1.0; 1000], true).unwrap();
        let keys: Vec<Key> = (0..400).map(Key).collect();
        let entries: Vec<_> = keys.iter().map(|&key| (key, vector.clone())).collect();
        cache.put_on(1, &entries[..200]).unwrap();
        cache.get_on(2, &keys[..50]).unwrap();
        cache.put_on(3, &entries[200..]).unwrap();

        let kept = |keys| cache.get_on(3, keys).unwrap().iter().flatten().count();
        assert_eq!((kept(&keys[..50]), kept(&keys[200..])), (50, 200));
        assert!(kept(&keys[50..200]) < 75);
    }
}
