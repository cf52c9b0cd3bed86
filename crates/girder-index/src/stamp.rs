//! Telling that a file is unchanged without reading it.

use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// How long two writes can share a time: one tick of the kernel's clock, or of a file system that counts in seconds.
const FINE_TICK: Duration = Duration::from_millis(50);
const COARSE_TICK: Duration = Duration::from_secs(3);

/// A hash of a file's times, size and identity. Its lowest bit is set if the file has hard links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp(u64);

impl Stamp {
    /// Of a file written so lately that another write could leave its times as they are. It proves nothing.
    pub(crate) const UNSETTLED: Self = Self(0);
    const ABSENT: Self = Self(2);
    const LINKED: u64 = 1;

    /// `now` must be from before the file's content is read.
    pub(crate) fn new(metadata: &Metadata, now: SystemTime) -> Self {
        let modified = since_epoch(metadata.modified().unwrap_or(now));
        let (changed, identity) = change_and_identity(metadata).unwrap_or((modified, 0));
        let tick = if changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        let linked = if has_other_names(metadata) { Self::LINKED } else { 0 };
        if changed.saturating_add(tick) > since_epoch(now) {
            return Self(Self::UNSETTLED.0 | linked);
        }
        let fields = [modified.as_nanos() as u64, changed.as_nanos() as u64, metadata.len(), identity];
        Self(xxh3_64(fields.map(u64::to_le_bytes).as_flattened()) & !Self::LINKED | linked)
    }

    pub(crate) fn of_path(path: &Path, now: SystemTime) -> Self {
        fs::metadata(path).map_or(Self::ABSENT, |metadata| Self::new(&metadata, now))
    }

    pub(crate) fn vouches_for(self, current: Self) -> bool {
        self == current && self.is_settled()
    }

    pub(crate) fn is_settled(self) -> bool {
        self.0 & !Self::LINKED != Self::UNSETTLED.0
    }

    /// A write through another name is reported in that name's folder.
    pub(crate) fn has_other_names(self) -> bool {
        self.0 & Self::LINKED != 0
    }
}

/// Tells a file or folder from another that takes its path.
pub(crate) fn identity(path: &Path) -> Option<u64> {
    change_and_identity(&fs::metadata(path).ok()?).map(|(_, identity)| identity)
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// The change time is the one that tools which preserve times cannot set back.
#[cfg(unix)]
fn change_and_identity(metadata: &Metadata) -> Option<(Duration, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some((Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?), metadata.ino()))
}

#[cfg(not(unix))]
fn change_and_identity(_: &Metadata) -> Option<(Duration, u64)> {
    None
}

#[cfg(unix)]
fn has_other_names(metadata: &Metadata) -> bool {
    metadata.is_file() && std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}
