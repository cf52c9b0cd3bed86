//! Learning from the system which files changed, in place of a sweep.
//!
//! Events only ever narrow a sweep. They are believed once a whole sweep has followed the last new watch, and until
//! anything happens that they cannot vouch for: an overflow, a file that comes or goes, a refresh that fails.

mod events;
mod folders;

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use self::events::Touch;
use self::folders::{Cover, Folders};
use crate::catalog::{Catalog, Version};
use crate::listing::{self, Listing};
use crate::stamp::{self, Stamp};
use crate::{Error, Result, SkipReason};
pub(crate) use events::Events;

pub(crate) struct Watch {
    folders: Folders,
    events: Arc<Events>,
    /// The listing whose folders are all watched.
    covered: Option<Arc<Listing>>,
    /// Renaming a folder above the root sends no event.
    root_identity: Option<u64>,
    unwatched: Unwatched,
    /// The events since the last refresh tell all that has changed.
    is_in_step: bool,
}

/// What can change with no event in a watched folder, and is checked at every refresh.
#[derive(Default)]
struct Unwatched {
    of: Version,
    witnesses: Vec<(String, Stamp)>,
    /// Positions in the catalog.
    entries: Vec<usize>,
}

/// The files that a sweep has to look at, as positions in the catalog.
pub(crate) struct Suspects {
    pub(crate) written: Vec<usize>,
    pub(crate) unwatched: Vec<usize>,
}

impl Watch {
    pub(crate) fn new(events: Arc<Events>) -> Result<Self> {
        let folders = Folders::new(events.clone()).map_err(Error::watching)?;
        events.ask_for_refresh();
        Ok(Self {
            folders,
            events,
            covered: None,
            root_identity: None,
            unwatched: Unwatched::default(),
            is_in_step: false,
        })
    }

    /// Takes the events so far. None if they do not spare a whole sweep, and until [`Self::follow`] is called again.
    pub(crate) fn suspects(&mut self, root: &Path, catalog: Option<&Catalog>) -> Option<Suspects> {
        let is_whole = self.folders.flush() & std::mem::take(&mut self.is_in_step);
        let identity = stamp::identity(root);
        let is_same_root = std::mem::replace(&mut self.root_identity, identity) == identity;
        let Some(touched) = self.events.take().filter(|_| is_same_root) else {
            self.forget(root);
            return None;
        };
        let touches_a_folder = touched.keys().any(|path| self.folders.contains(path));
        for (path, _) in touched.iter().filter(|&(_, &touch)| touch == Touch::Replaced) {
            if self.folders.contains(path) {
                self.forget(path);
            }
        }
        let catalog = catalog.filter(|_| is_whole && !touches_a_folder)?;
        if !listing::all_hold(&self.unwatched.witnesses, root, SystemTime::now()) {
            return None;
        }
        let mut written = Vec::new();
        for (path, touch) in touched {
            match effect(root, &path, touch, catalog) {
                Effect::None => {}
                Effect::OnEntry(position) => written.push(position),
                Effect::OnListing => return None,
            }
        }
        let unwatched = self.unwatched.entries.iter().copied().filter(|it| !written.contains(it)).collect();
        Some(Suspects { written, unwatched })
    }

    /// After a refresh, watches the folders that it found.
    pub(crate) fn follow(&mut self, root: &Path, catalog: &Catalog) -> Result<()> {
        let listing = &catalog.listing;
        if !self.covered.as_ref().is_some_and(|covered| Arc::ptr_eq(covered, listing)) {
            let wanted = listing.folders().map(|folder| root.join(folder).components().collect()).collect();
            if self.folders.cover(root, wanted).map_err(Error::watching)? == Cover::Late {
                self.covered = None;
                self.events.ask_for_refresh();
                return Ok(());
            }
            self.covered = Some(listing.clone());
        }
        if self.unwatched.of != catalog.version {
            let is_unwatched = |&position: &usize| {
                let entry = &catalog.entries[position];
                entry.stamp.has_other_names() || entry.fault == Some(SkipReason::Unreadable)
            };
            self.unwatched = Unwatched {
                of: catalog.version,
                witnesses: listing.witnesses_outside_folders().cloned().collect(),
                entries: (0..catalog.entries.len()).filter(is_unwatched).collect(),
            };
        }
        // A root that is gone has no watch to report its return.
        self.is_in_step = self.folders.contains(root);
        Ok(())
    }

    fn forget(&mut self, folder: &Path) {
        self.folders.forget(folder);
        self.covered = None;
    }
}

enum Effect {
    None,
    OnEntry(usize),
    OnListing,
}

/// Judged by what is at the path now, so that saving through a temporary file counts as one write.
fn effect(root: &Path, path: &Path, touch: Touch, catalog: &Catalog) -> Effect {
    let relative = path.strip_prefix(root).ok().and_then(Path::to_str);
    let Some(relative) = relative.filter(|&relative| !listing::decides_on_others(relative)) else {
        return Effect::OnListing;
    };
    let kind = fs::symlink_metadata(path).ok().map(|metadata| metadata.file_type());
    let is_file = kind.is_some_and(|kind| kind.is_file());
    let listing = &catalog.listing;
    match catalog.position(relative) {
        Some(position) if is_file => Effect::OnEntry(position),
        None if listing.has_other_file(relative) && is_file => Effect::None,
        None if listing.has_other_file(relative) || listing.has_skipped(relative) => Effect::OnListing,
        // An ignored file, or a temporary one.
        None if kind.is_none() || (is_file && touch == Touch::Written) => Effect::None,
        _ => Effect::OnListing,
    }
}
