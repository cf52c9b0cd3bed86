//! Where a checkout's imported answers are kept.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;
use std::{fs, io};

use girder_index::{checkout_key, write_whole};
use girder_query::Settlements;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format: u32,
    settlements: T,
}

/// A file's time and size.
type Stamp = (Option<SystemTime>, u64);
type Read = Result<Arc<Settlements>, String>;

pub struct Imports {
    path: PathBuf,
    last_read: Mutex<Option<(Stamp, Read)>>,
}

impl Imports {
    /// `root` is canonical.
    pub fn new(root: &Path, girder_home: &Path) -> Self {
        let path = girder_home.join("imports").join(checkout_key(root)).join("scip.json");
        Self { path, last_read: Mutex::default() }
    }

    /// The same `Arc` for as long as nothing else is imported. An error is a warning to show.
    pub fn read(&self) -> Option<Read> {
        let metadata = fs::metadata(&self.path).ok()?;
        let stamp = (metadata.modified().ok(), metadata.len());
        let mut last_read = self.last_read.lock().unwrap_or_else(PoisonError::into_inner);
        last_read.take_if(|(known, _)| *known != stamp);
        let unusable = |cause| format!("{} is not used ({cause}); import the index again", self.path.display());
        Some(last_read.get_or_insert_with(|| (stamp, self.parse().map(Arc::new).map_err(unusable))).1.clone())
    }

    /// Takes the place of the earlier import's answers for the same files, and keeps those for the others.
    pub fn save(&self, mut new: Settlements) -> Result<()> {
        let mut earlier = self.parse().unwrap_or_default().files;
        let covered: std::collections::HashSet<&str> = new.files.iter().map(|file| &*file.path).collect();
        earlier.iter_mut().filter(|file| covered.contains(&*file.path)).for_each(|file| file.sites.clear());
        let mut is_needed: Vec<bool> = earlier.iter().map(|file| !file.sites.is_empty()).collect();
        let targets = earlier.iter().flat_map(|file| &file.sites).flat_map(|site| &site.targets);
        targets.for_each(|&(file, _)| is_needed[file] = true);
        let mut next = new.files.len()..;
        let moved: Vec<Option<usize>> =
            is_needed.iter().map(|&is_needed| is_needed.then(|| next.next()).flatten()).collect();
        for (mut file, _) in earlier.into_iter().zip(&is_needed).filter(|&(_, &is_needed)| is_needed) {
            let targets = file.sites.iter_mut().flat_map(|site| &mut site.targets);
            targets.for_each(|(file, _)| *file = moved[*file].unwrap_or(usize::MAX));
            new.files.push(file);
        }
        let json = serde_json::to_vec(&Stored { format: FORMAT, settlements: new }).map_err(io::Error::from);
        json.and_then(|json| write_whole(&self.path, &json)).map_err(Error::io(&self.path))
    }

    /// False if nothing was imported.
    pub fn forget(&self) -> Result<bool> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).map_err(Error::io(&self.path)),
        }
    }

    fn parse(&self) -> io::Result<Settlements> {
        let Stored::<Settlements> { format, settlements } = serde_json::from_slice(&fs::read(&self.path)?)?;
        let mut targets = settlements.files.iter().flat_map(|file| &file.sites).flat_map(|site| &site.targets);
        match () {
            () if format > FORMAT => Err(io::Error::other("a newer Girder wrote it")),
            () if targets.any(|&(file, _)| file >= settlements.files.len()) => Err(io::Error::other("it is damaged")),
            () => Ok(settlements),
        }
    }
}
