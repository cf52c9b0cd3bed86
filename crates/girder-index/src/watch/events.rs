//! What the system has reported since the last refresh.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::pool::lock;

/// A burst is over after this long without an event, and is cut short if it goes on.
const QUIET: Duration = Duration::from_millis(25);
const LONGEST_BURST: Duration = Duration::from_secs(2);
/// Beyond this, a sweep costs less than the list.
const MOST_PATHS: usize = 4096;

/// What may have happened to a path. A later variant includes the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Touch {
    Written,
    /// Created, removed or renamed.
    Replaced,
}

pub(crate) type Touched = FxHashMap<PathBuf, Touch>;

#[derive(Default)]
pub(crate) struct Events {
    pending: Mutex<Pending>,
    arrived: Condvar,
}

#[derive(Default)]
struct Pending {
    touched: Touched,
    /// Something happened that `touched` does not tell.
    is_incomplete: bool,
    /// A refresh should follow; and when that was last asked for.
    due: Option<Instant>,
    /// Where one watch covers the whole tree, the folders whose events count.
    only_in: Option<Arc<FxHashSet<PathBuf>>>,
}

impl Events {
    pub(super) fn record(&self, event: notify::Result<Event>) {
        let mut pending = lock(&self.pending);
        match event.ok().filter(|event| !event.need_rescan()) {
            None => pending.is_incomplete = true,
            Some(Event { kind, mut paths, .. }) => {
                paths.retain(|path| pending.cares_for(path));
                if paths.is_empty() {
                    return;
                }
                let touch = match kind {
                    EventKind::Access(_) | EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)) => {
                        Touch::Written
                    }
                    _ => Touch::Replaced,
                };
                paths.into_iter().for_each(|path| pending.add(path, touch));
            }
        }
        self.call_for_refresh(&mut pending);
    }

    pub(crate) fn ask_for_refresh(&self) {
        self.call_for_refresh(&mut lock(&self.pending));
    }

    fn call_for_refresh(&self, pending: &mut Pending) {
        if pending.due.replace(Instant::now()).is_none() {
            self.arrived.notify_all();
        }
    }

    pub(super) fn keep_to(&self, folders: FxHashSet<PathBuf>) {
        lock(&self.pending).only_in = Some(Arc::new(folders));
    }

    /// None if events were lost.
    pub(super) fn take(&self) -> Option<Touched> {
        let pending = &mut *lock(&self.pending);
        pending.due = None;
        let touched = std::mem::take(&mut pending.touched);
        (!std::mem::take(&mut pending.is_incomplete)).then_some(touched)
    }

    /// Sleeps until a burst of events is over, or for `patience` if none begins.
    pub(crate) fn await_burst(&self, patience: Duration) {
        let waited = self.arrived.wait_timeout_while(lock(&self.pending), patience, |pending| pending.due.is_none());
        let (mut pending, began) = (waited.unwrap_or_else(PoisonError::into_inner).0, Instant::now());
        while let Some(rest) = pending.due.and_then(|last| QUIET.checked_sub(last.elapsed()))
            && began.elapsed() < LONGEST_BURST
        {
            pending = self.arrived.wait_timeout(pending, rest).unwrap_or_else(PoisonError::into_inner).0;
        }
        pending.due = None;
    }
}

impl Pending {
    fn cares_for(&self, path: &Path) -> bool {
        self.only_in.as_ref().is_none_or(|folders| path.parent().is_some_and(|folder| folders.contains(folder)))
    }

    fn add(&mut self, path: PathBuf, touch: Touch) {
        self.is_incomplete |= self.touched.len() >= MOST_PATHS;
        if !self.is_incomplete {
            self.touched.entry(path).and_modify(|earlier| *earlier = touch.max(*earlier)).or_insert(touch);
        }
    }
}

#[cfg(test)]
mod tests {
    use notify::event::{DataChange, Flag, RemoveKind};

    use super::*;

    fn written(path: &str) -> notify::Result<Event> {
        Ok(Event::new(EventKind::Modify(ModifyKind::Data(DataChange::Any))).add_path(path.into()))
    }

    #[test]
    fn a_write_does_not_hide_a_removal() {
        let events = Events::default();
        events.record(Ok(Event::new(EventKind::Remove(RemoveKind::File)).add_path("/a".into())));
        events.record(written("/a"));
        assert_eq!(events.take(), Some(Touched::from_iter([("/a".into(), Touch::Replaced)])));
    }

    #[test]
    fn an_overflow_or_an_error_voids_the_list_once() {
        for loss in [Ok(Event::new(EventKind::Other).set_flag(Flag::Rescan)), Err(notify::Error::generic("failed"))] {
            let events = Events::default();
            events.record(written("/a"));
            events.record(loss);
            assert_eq!((events.take(), events.take()), (None, Some(Touched::default())));
        }
    }

    #[test]
    fn a_watch_on_the_whole_tree_passes_over_ignored_folders() {
        let events = Events::default();
        events.keep_to(FxHashSet::from_iter(["/root".into()]));
        events.record(written("/root/target/a.rs"));
        events.record(written("/root/a.rs"));
        assert_eq!(events.take(), Some(Touched::from_iter([("/root/a.rs".into(), Touch::Written)])));
    }
}
