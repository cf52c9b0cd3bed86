//! The store's files, and how processes share them.
//!
//! A whole new store is written beside the old one with no journal, and then takes its name. Readers of the old one
//! keep its files open and notice nothing. Connections are only opened under a lock that the swap needs, so none can
//! pair one store with the other's log.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::prune::prune_if_due;
use super::{FORMAT, Reader, Writer};
use crate::{Control, Error, Result, checkout_key, create_private_folder};

pub(super) const STORE: &str = "project.aether";
/// Held by the one process that may write.
pub(super) const LOCK: &str = "lock";
/// Held only while a new store takes the name, so that a hook need not wait for a writer.
const SWAP_LOCK: &str = "swap-lock";
const STAGED: &str = "staged.aether";
const LOCK_RETRY: Duration = Duration::from_millis(5);
/// The first reader to arrive indexes the log, and others that start with it must let it finish.
const PEEK_PATIENCE: Duration = Duration::from_millis(100);
/// A log that readers have kept from being emptied is left behind with its store once it is this long.
const MAX_LOG_BYTES: u64 = 16 << 20;

pub(crate) struct Disk {
    root: PathBuf,
    folder: PathBuf,
    pub(crate) path: PathBuf,
}

impl Disk {
    pub(crate) fn new(root: &Path, projects: &Path) -> Self {
        let folder = projects.join(checkout_key(root)).join(format!("v{FORMAT}.{}", girder_lang::VERSION));
        Self { root: root.to_owned(), path: folder.join(STORE), folder }
    }

    /// The latest generation, read-only, whether or not the next is being written.
    pub(crate) fn peek(&self) -> Result<Reader> {
        let path = self.folder.join(SWAP_LOCK);
        let lock = Lock(File::open(&path).map_err(Error::io(&path))?);
        lock.0.lock_shared().map_err(Error::io(&path))?;
        let connection = self.connect(OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        connection.busy_timeout(PEEK_PATIENCE)?;

        Reader::new(connection, &self.root)
    }

    fn connect(&self, access: OpenFlags) -> Result<Connection> {
        let connection = Connection::open_with_flags(&self.path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        // Readers close without the lock, and the last would delete by name a log that may be a newer store's.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        Ok(connection)
    }

    /// Waits until no other process holds the lock. The system frees it if its holder dies.
    pub(crate) fn lock(&self, control: &Control) -> Result<LockedDisk<'_>> {
        create_private_folder(&self.folder).map_err(Error::io(&self.folder))?;
        let path = self.folder.join(LOCK);
        let lock = Lock::create(&path)?;
        loop {
            match lock.0.try_lock() {
                Ok(()) => {
                    prune_if_due(&self.folder, &self.root);
                    return Ok(LockedDisk { disk: self, _lock: lock });
                }
                Err(TryLockError::Error(error)) => return Err(Error::io(&path)(error)),
                Err(TryLockError::WouldBlock) => {
                    control.begin("waiting", 0);
                    control.check()?;
                    thread::sleep(LOCK_RETRY);
                }
            }
        }
    }
}

struct Lock(File);

impl Lock {
    fn create(path: &Path) -> Result<Self> {
        File::options().create(true).truncate(false).write(true).open(path).map(Self).map_err(Error::io(path))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread has forked still shares the descriptor.
        self.0.unlock().ok();
    }
}

pub(crate) struct LockedDisk<'a> {
    disk: &'a Disk,
    _lock: Lock,
}

impl LockedDisk<'_> {
    /// The latest generation.
    pub(crate) fn read(&self) -> Result<Reader> {
        Reader::new(self.connect()?, &self.disk.root)
    }

    pub(crate) fn amend(&self) -> Result<Writer> {
        let connection = self.connect()?;
        connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0")?;
        Writer::amend(connection)
    }

    /// Starts a store from nothing. Once committed, its connection goes to [`Self::publish`].
    pub(crate) fn stage(&self) -> Result<Writer> {
        self.remove(STAGED)?;
        Writer::create(self.connect_staged()?, &self.disk.root)
    }

    /// Starts from a copy of another checkout's store. Its stamps vouch for no file here, so each will be hashed.
    pub(crate) fn borrow_from(&self, other: &Disk) -> Result<()> {
        self.remove(STAGED)?;
        let copy = other.peek()?.copy_to(self.connect_staged()?)?;
        copy.execute("UPDATE meta SET data = ? WHERE name = 'root'", [self.disk.root.to_string_lossy()])?;
        self.publish(copy)
    }

    /// Nothing is flushed: what a power cut loses fails its checksum, and the store is then rebuilt.
    pub(crate) fn publish(&self, staged: Connection) -> Result<()> {
        staged.execute_batch("PRAGMA journal_mode = WAL")?;
        staged.close().map_err(|(_, error)| error)?;
        let path = self.disk.folder.join(STAGED);

        let swap = Lock::create(&self.disk.folder.join(SWAP_LOCK))?;
        swap.0.lock().map_err(Error::io(&self.disk.folder))?;
        self.remove(STORE)?;
        fs::rename(&path, &self.disk.path).map_err(Error::io(&path))
    }

    /// Empties the log if no reader needs it, and keeps it bounded if one does.
    pub(crate) fn trim_log(&self) -> Result<()> {
        let log_bytes = || fs::metadata(self.disk.folder.join(format!("{STORE}-wal"))).map_or(0, |log| log.len());
        if log_bytes() == 0 {
            return Ok(());
        }
        let connection = self.connect()?;
        connection.busy_timeout(Duration::ZERO)?;
        connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
        // Windows cannot replace a file that is open, so there the log waits for its readers to leave.
        if log_bytes() > MAX_LOG_BYTES && cfg!(unix) {
            self.remove(STAGED)?;
            connection.backup(rusqlite::MAIN_DB, self.disk.folder.join(STAGED), None::<fn(_)>)?;
            drop(connection);
            self.publish(self.connect_staged()?)?;
        }
        Ok(())
    }

    fn connect(&self) -> Result<Connection> {
        self.disk.connect(OpenFlags::SQLITE_OPEN_READ_WRITE)
    }

    fn connect_staged(&self) -> Result<Connection> {
        let connection = Connection::open(self.disk.folder.join(STAGED))?;
        connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
        Ok(connection)
    }

    /// The database goes first: without its log it would be an older generation, or a mix of several.
    fn remove(&self, database: &str) -> Result<()> {
        for suffix in ["", "-wal", "-shm", "-journal"] {
            let path = self.disk.folder.join([database, suffix].concat());
            match fs::remove_file(&path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(Error::io(&path)(error)),
                _ => {}
            }
        }
        Ok(())
    }
}

impl Drop for LockedDisk<'_> {
    fn drop(&mut self) {
        // What a cancelled or failed build left. If it stays, the next build removes it.
        fs::remove_file(self.disk.folder.join(STAGED)).ok();
    }
}
