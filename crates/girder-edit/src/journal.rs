//! Applies changes whole. They are written down first, so that whoever comes after a kill can take them back.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use girder_index::{Control, checkout_key, create_private_folder, write_whole};

use crate::{Change, Error, Result};

pub struct Journal {
    root: PathBuf,
    path: PathBuf,
}

struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread has forked still shares the descriptor.
        self.0.unlock().ok();
    }
}

impl Journal {
    /// `root` is canonical.
    pub fn new(root: &Path, girder_home: &Path) -> Self {
        Self { root: root.to_owned(), path: girder_home.join("edits").join(checkout_key(root)).join("journal.json") }
    }

    pub fn apply(&self, changes: &[Change], control: &Control) -> Result<()> {
        let _lock = self.lock()?;
        self.take_back()?;
        let is_taken = |change: &Change| change.moved_to().is_some_and(|path| self.root.join(path).exists());
        if let Some(change) = changes.iter().find(|change| !self.is_old(change) || is_taken(change)) {
            return Err(Error::Changed(change.path().to_owned()));
        } else if control.is_cancelled() {
            return Err(girder_index::Error::Cancelled.into());
        }
        let json = serde_json::to_vec(changes).map_err(io::Error::from);
        json.and_then(|json| write_whole(&self.path, &json)).map_err(Error::io(self.path.display()))?;
        match changes.iter().try_for_each(|change| self.write(change)) {
            Ok(()) => fs::remove_file(&self.path).map_err(Error::io(self.path.display())),
            Err(error) => self.take_back().and(Err(error)),
        }
    }

    /// Takes back what a killed process left half done, and says so. Waits for a process that is still at work.
    pub fn recover(&self) -> Result<Option<String>> {
        if !self.path.exists() {
            return Ok(None);
        }
        let _lock = self.lock()?;
        self.take_back()
    }

    fn take_back(&self) -> Result<Option<String>> {
        let changes: Vec<Change> = match fs::read(&self.path).and_then(|json| Ok(serde_json::from_slice(&json)?)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(Error::io(self.path.display()))?,
        };
        let is_done = |change: &Change| {
            self.is_new(change) && (change.moved_to().is_none() || !self.root.join(change.path()).exists())
        };
        let mut edited_since = Vec::new();
        let was_finished = changes.iter().all(is_done);
        for change in changes.iter().filter(|_| !was_finished) {
            [change.path(), &change.new_path].iter().for_each(|path| drop(fs::remove_file(self.scratch(path))));
            if self.is_new(change) {
                self.put(change, &change.new_path, change.path(), &change.old.text)?;
            } else if !self.is_old(change) {
                edited_since.push(change.path());
            }
        }
        fs::remove_file(&self.path).map_err(Error::io(self.path.display()))?;
        Ok((!was_finished).then(|| match edited_since[..] {
            [] => "an interrupted edit was taken back".to_owned(),
            _ => format!(
                "an interrupted edit was taken back, except in what has changed since: {}",
                edited_since.join(", ")
            ),
        }))
    }

    fn write(&self, change: &Change) -> Result<()> {
        if !self.is_old(change) {
            return Err(Error::Changed(change.path().to_owned()));
        }
        self.put(change, change.path(), &change.new_path, &change.new_text)
    }

    /// Puts a text at `to`, in place of the file at `from` and with its permissions.
    fn put(&self, change: &Change, from: &str, to: &str, text: &str) -> Result<()> {
        let (scratch, source) = (self.scratch(to), self.root.join(from));
        let replace = || {
            let metadata = fs::metadata(&source)?;
            let mut file = File::create_new(&scratch)?;
            // Only the superuser may give a file away, and for anyone else it is theirs already or becomes so.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                fchown(&file, Some(metadata.uid()), Some(metadata.gid())).ok();
            }
            file.set_permissions(metadata.permissions())?;
            file.write_all(&change.old.encoding.encode(text))?;
            file.sync_all()?;
            fs::rename(&scratch, self.root.join(to))?;
            if from == to { Ok(()) } else { fs::remove_file(&source) }
        };
        replace().map_err(Error::io(to))
    }

    fn is_old(&self, change: &Change) -> bool {
        self.holds(change.path(), &change.old.encoding.encode(&change.old.text))
    }

    fn is_new(&self, change: &Change) -> bool {
        self.holds(&change.new_path, &change.old.encoding.encode(&change.new_text))
    }

    fn holds(&self, path: &str, bytes: &[u8]) -> bool {
        let path = self.root.join(path);
        let is_regular = fs::symlink_metadata(&path).is_ok_and(|metadata| metadata.is_file());
        is_regular && fs::read(&path).is_ok_and(|found| found == bytes)
    }

    /// Beside the file, since only a rename within one file system is atomic.
    fn scratch(&self, path: &str) -> PathBuf {
        self.root.join(path).with_file_name(".girder-edit.tmp")
    }

    fn lock(&self) -> Result<Lock> {
        let path = self.path.with_file_name("lock");
        let open = || {
            create_private_folder(path.parent().unwrap_or(&path))?;
            let file = File::options().create(true).truncate(false).write(true).open(&path)?;
            file.lock().map(|()| Lock(file))
        };
        open().map_err(Error::io(path.display()))
    }
}
