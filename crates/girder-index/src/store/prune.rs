//! Removing the stores that nobody will open again.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::disk::{LOCK, STORE};

/// In a checkout's folder: the path of the checkout.
const ROOT_NOTE: &str = "root";
/// In the folder of all checkouts: when it was last pruned.
const PRUNED_NOTE: &str = "pruned";
const PRUNING_INTERVAL: Duration = Duration::from_secs(24 * 60 * 60);
/// Another installed version may still use its format, but not if it has left it alone for this long.
const OTHER_FORMAT_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Prunes the whole cache if `format`, a store's folder, is new or a day has passed. What fails is left for next time.
pub(super) fn prune_if_due(format: &Path, root: &Path) {
    let Some((checkout, projects)) = format.parent().and_then(|checkout| Some((checkout, checkout.parent()?))) else {
        return;
    };
    let is_new = !format.join(STORE).exists();
    if let Some(root) = root.to_str().filter(|_| is_new) {
        // A note cut short would name a folder that does not exist.
        fs::write(format.join(ROOT_NOTE), root)
            .and_then(|()| fs::rename(format.join(ROOT_NOTE), checkout.join(ROOT_NOTE)))
            .ok();
    }
    let pruned = projects.join(PRUNED_NOTE);
    if !is_new && age(&pruned).is_some_and(|age| age < PRUNING_INTERVAL) || File::create(pruned).is_err() {
        return;
    }
    for checkout in subfolders(projects) {
        let note = checkout.join(ROOT_NOTE);
        let has_vanished = fs::read_to_string(&note).is_ok_and(|root| matches!(fs::exists(root), Ok(false)));
        let is_abandoned = |other: &Path| {
            other.file_name() != format.file_name()
                && age(&other.join(STORE)).is_some_and(|age| age > OTHER_FORMAT_LIFE)
        };
        subfolders(&checkout).filter(|other| has_vanished || is_abandoned(other)).for_each(remove_unless_locked);
        if subfolders(&checkout).next().is_none() && fs::remove_file(note).is_ok() {
            fs::remove_dir(checkout).ok();
        }
    }
}

fn remove_unless_locked(format: PathBuf) {
    let lock = File::open(format.join(LOCK)).ok();
    if lock.as_ref().is_none_or(|lock| lock.try_lock().is_ok()) {
        fs::remove_dir_all(format).ok();
    }
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
}

fn age(path: &Path) -> Option<Duration> {
    fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()
}
