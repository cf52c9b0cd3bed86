//! The system's watches, kept equal to the folders that a walk looked in.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use notify::{Config, ErrorKind, EventKindMask, PathOp, RecommendedWatcher, RecursiveMode, Watcher};

use super::Events;

/// inotify watches one folder at a time, and queues an event before the write returns. Other systems watch a whole
/// tree at no extra cost, and cannot be asked whether an event is still on its way.
const IS_INOTIFY: bool = cfg!(target_os = "linux");

pub(super) struct Folders {
    watcher: RecommendedWatcher,
    events: Arc<Events>,
    watched: BTreeSet<PathBuf>,
    /// Every write to these folders goes through this kernel.
    are_local: bool,
}

/// Whether watches were already in place when the folders were last looked in.
#[derive(PartialEq)]
pub(super) enum Cover {
    Unbroken,
    Late,
}

impl Folders {
    pub(super) fn new(events: Arc<Events>) -> notify::Result<Self> {
        // Closing is the only sign of a write through a memory map.
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let recorder = events.clone();
        let watcher = RecommendedWatcher::new(move |event| recorder.record(event), config.with_follow_symlinks(false))?;
        Ok(Self { watcher, events, watched: BTreeSet::new(), are_local: true })
    }

    /// Whether every write that has ended is now among the events.
    pub(super) fn flush(&mut self) -> bool {
        // notify empties the kernel's queue for each batch, but hands the events over after its reply. The second
        // reply comes after that.
        IS_INOTIFY && self.are_local && (0..2).all(|_| self.watcher.update_paths(Vec::new()).is_ok())
    }

    pub(super) fn contains(&self, folder: &Path) -> bool {
        self.watched.contains(folder)
    }

    /// Ends the watches at and below a path, which follow the old folders and not their names.
    pub(super) fn forget(&mut self, top: &Path) {
        if IS_INOTIFY {
            let from_top = self.watched.range::<Path, _>((Bound::Included(top), Bound::Unbounded));
            let below: Vec<_> = from_top.take_while(|folder| folder.starts_with(top)).cloned().collect();
            below.iter().for_each(|folder| self.unwatch(folder));
        }
    }

    pub(super) fn cover(&mut self, root: &Path, wanted: BTreeSet<PathBuf>) -> notify::Result<Cover> {
        let (wanted, mode) = if IS_INOTIFY {
            (wanted, RecursiveMode::NonRecursive)
        } else {
            self.events.keep_to(wanted.into_iter().collect());
            (BTreeSet::from([root.to_owned()]), RecursiveMode::Recursive)
        };
        let unwanted: Vec<_> = self.watched.difference(&wanted).cloned().collect();
        unwanted.iter().for_each(|folder| self.unwatch(folder));
        let missing: Vec<_> = wanted.difference(&self.watched).cloned().collect();
        let before = self.watched.len();
        self.are_local &= missing.iter().all(|folder| !is_remote(folder));
        let watch = |folder: &PathBuf| PathOp::Watch(folder.clone(), notify::WatchPathConfig::new(mode));
        let mut rest: Vec<_> = missing.iter().map(watch).collect();
        self.watched.extend(missing);
        while let Err(failure) = self.watcher.update_paths(rest) {
            let folder = failure.origin.as_ref().map(PathOp::as_path);
            let Some(folder) = folder.filter(|folder| is_beyond_reach(folder, &failure.source)) else {
                return Err(failure.source);
            };
            self.watched.remove(folder);
            rest = failure.remaining;
        }
        Ok(if self.watched.len() > before { Cover::Late } else { Cover::Unbroken })
    }

    fn unwatch(&mut self, folder: &Path) {
        self.watched.remove(folder);
        // The system has already ended the watch of a folder that is gone.
        self.watcher.unwatch(folder).ok();
    }
}

/// A folder that has just been removed or closed to us. Its parent's watch reports that, and its return.
fn is_beyond_reach(folder: &Path, error: &notify::Error) -> bool {
    match &error.kind {
        ErrorKind::PathNotFound => true,
        ErrorKind::Io(cause) => cause.kind() == io::ErrorKind::NotFound || fs::read_dir(folder).is_err(),
        _ => false,
    }
}

/// Network shares, FUSE, and a host's folders in a container or WSL change without this kernel's knowledge.
#[cfg(target_os = "linux")]
fn is_remote(folder: &Path) -> bool {
    // ext2 to ext4, XFS, Btrfs, tmpfs, overlayfs, F2FS, ZFS and bcachefs.
    const LOCAL: [u32; 8] =
        [0xEF53, 0x5846_5342, 0x9123_683E, 0x0102_1994, 0x794C_7630, 0xF2F5_2010, 0x2FC1_2FC1, 0xCA45_1A4E];
    rustix::fs::statfs(folder).is_ok_and(|system| !LOCAL.contains(&(system.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_remote(_: &Path) -> bool {
    false
}
