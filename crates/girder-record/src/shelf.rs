//! Where a checkout's record is kept, and how it is read and replaced.

use std::fmt::Display;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::format::{CONTENTS, Contents, FORMAT, SUMMARY, Source, Summary, source_member, text_stamp};
use crate::{Error, Result};

/// The place of one checkout's record, which may be empty.
pub struct Shelf {
    path: PathBuf,
}

impl Shelf {
    /// `root` is canonical.
    pub fn new(root: &Path, girder_home: &Path) -> Self {
        let key = text_stamp(root.to_string_lossy().as_bytes());
        Self { path: girder_home.join("records").join(&key[..16]).join("record.zip") }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// None if nothing has been recorded.
    pub fn open(&self) -> Result<Option<Record>> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let file = match File::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened.map_err(Error::io(&self.path))?,
        };
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|cause| damaged(&self.path, cause))?;
        let mut archive = Archive { path: self.path.clone(), zip };
        let Versioned { format } = archive.read(SUMMARY)?;
        if format > FORMAT {
            return Err(Error::Newer { path: self.path.clone(), format });
        }
        let (summary, contents): (Summary, Contents) = (archive.read(SUMMARY)?, archive.read(CONTENTS)?);
        if contents.runs.iter().flat_map(|run| &run.tests).any(|&test| test as usize >= contents.tests.len()) {
            return Err(damaged(&self.path, "a run names a test that is not listed"));
        }
        Ok(Some(Record { summary, contents, archive }))
    }

    /// Deletes the record. False if there was none.
    pub fn forget(&self) -> Result<bool> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).map_err(Error::io(&self.path)),
        }
    }

    /// Takes the shelf for one recording, and clears away what an interrupted one left.
    pub(crate) fn begin(&self) -> Result<Draft> {
        if let Err(error @ Error::Newer { .. }) = self.open() {
            return Err(error);
        }
        let (lock_path, scratch) = (self.path.with_file_name("lock"), self.path.with_file_name("scratch"));
        fs::create_dir_all(&scratch).map_err(Error::io(&scratch))?;
        let lock = File::create(&lock_path).map_err(Error::io(&lock_path))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::Failed("this project is being recorded already; wait for that".into()),
            TryLockError::Error(source) => Error::io(&lock_path)(source),
        })?;
        fs::remove_dir_all(&scratch).and_then(|()| fs::create_dir(&scratch)).map_err(Error::io(&scratch))?;
        Ok(Draft { scratch, target: self.path.clone(), _lock: lock })
    }
}

/// An open record. It stays whole even if another takes its place.
pub struct Record {
    pub summary: Summary,
    pub(crate) contents: Contents,
    archive: Archive,
}

impl Record {
    pub(crate) fn source(&mut self, path: &str) -> Result<Option<Source>> {
        if !self.contents.sources.contains_key(path) {
            return Ok(None);
        }
        let source: Source = self.archive.read(&source_member(path))?;
        if source.ran.iter().flat_map(|ran| &ran.runs).any(|&run| run as usize >= self.contents.runs.len()) {
            return Err(damaged(&self.archive.path, "a line names a run that is not listed"));
        }
        Ok(Some(source))
    }
}

struct Archive {
    path: PathBuf,
    zip: ZipArchive<BufReader<File>>,
}

impl Archive {
    fn read<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        let mut read = || -> io::Result<T> {
            // Only reading to the end checks the member's checksum.
            let mut bytes = Vec::new();
            self.zip.by_name(name)?.read_to_end(&mut bytes)?;
            Ok(serde_json::from_slice(&bytes)?)
        };
        read().map_err(|cause| damaged(&self.path, format_args!("{name}: {cause}")))
    }
}

fn damaged(path: &Path, cause: impl Display) -> Error {
    Error::Damaged { path: path.to_owned(), cause: cause.to_string() }
}

/// A recording under way, with a folder that goes when it ends.
pub(crate) struct Draft {
    pub scratch: PathBuf,
    target: PathBuf,
    _lock: File,
}

impl Draft {
    pub(crate) fn save(&self, summary: &Summary, contents: &Contents, sources: &[(&str, Source)]) -> Result<()> {
        let path = self.scratch.join("record.zip");
        let write = || -> io::Result<()> {
            let mut zip = ZipWriter::new(BufWriter::new(File::create(&path)?));
            add(&mut zip, SUMMARY, summary)?;
            add(&mut zip, CONTENTS, contents)?;
            sources.iter().try_for_each(|(path, source)| add(&mut zip, &source_member(path), source))?;
            zip.finish()?.into_inner()?.sync_all()?;
            fs::rename(&path, &self.target)
        };
        write().map_err(Error::io(&self.target))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // What cannot be removed now is removed, or reported, by the next recording.
        let _ = fs::remove_dir_all(&self.scratch);
    }
}

fn add(zip: &mut ZipWriter<BufWriter<File>>, name: &str, member: &impl Serialize) -> io::Result<()> {
    zip.start_file(name, SimpleFileOptions::default())?;
    zip.write_all(&serde_json::to_vec(member)?)
}
