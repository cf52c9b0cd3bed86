//! The last saved generation, as it stands: no sweep, no wait for a writer and no write.

use std::path::{Path, PathBuf};

use girder_model::Outline;

use crate::content::fingerprint;
use crate::listing::Listing;
use crate::store::{Disk, Part};
use crate::{RefreshStats, Result, Snapshot, cache_folder};

/// A checkout that has an index. The files may have changed since it was saved.
pub struct Saved {
    root: PathBuf,
    disk: Disk,
}

impl Saved {
    /// The nearest indexed folder that holds `path`, and the path from there with `/`. The path need not exist.
    pub fn around(path: &Path, girder_home: &Path) -> Option<(Self, String)> {
        let path = canonical(path)?;
        let projects = cache_folder(girder_home);
        let saved = (path.ancestors())
            .map(|root| Self { root: root.to_owned(), disk: Disk::new(root, &projects) })
            .find(|saved| saved.disk.path.exists())?;
        let parts: Option<Vec<_>> = path.strip_prefix(&saved.root).ok()?.iter().map(|part| part.to_str()).collect();
        Some((saved, parts?.join("/")))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether a path is an indexed source file. Far cheaper than a snapshot.
    pub fn has(&self, path: &str) -> Result<bool> {
        Ok(self.disk.peek()?.entry(path)?.is_some_and(|entry| entry.indexed_as().is_some()))
    }

    /// A file's outline and which of the texts it was made from, if it was one of them. As cheap as [`Self::has`].
    pub fn outline(&self, path: &str, texts: &[&str]) -> Option<(Outline, usize)> {
        let reader = self.disk.peek().ok()?;
        let entry = reader.entry(path).ok()??;
        let indexed = texts.iter().position(|text| fingerprint(text.as_bytes()) == entry.fingerprint)?;
        Some((reader.part(Part::Outline, entry.id).ok()?, indexed))
    }

    /// Whether a path that is not indexed would stay out after a refresh, or belongs to another checkout.
    pub fn ignores(&self, path: &str) -> bool {
        Listing::leaves_out(&self.root, path)
    }

    /// [`Snapshot::text`] is [`Stale`](crate::Error::Stale) for the files that have changed since. It knows
    /// of no file but sources and manifests.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let reader = self.disk.peek()?;
        let catalog = reader.catalog_without_listing()?;
        Ok(Snapshot::new(&self.root, reader, &catalog, RefreshStats::default(), None))
    }
}

/// Resolves as much of a path as exists.
fn canonical(path: &Path) -> Option<PathBuf> {
    path.ancestors().find_map(|existing| {
        let mut resolved = dunce::canonicalize(existing).ok()?;
        resolved.extend(path.strip_prefix(existing).ok()?);
        Some(resolved)
    })
}
