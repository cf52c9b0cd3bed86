//! Keeping one checkout's index fresh, among other threads and processes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::catalog::Trust;
use crate::pool::lock;
use crate::refresh::{Generation, Refresh, Start, State};
use crate::store::Disk;
use crate::watch::{Events, Suspects, Watch};
use crate::{Control, Error, Result, Snapshot, cache_folder, find_root, home};

/// How often a thread that waits for another's refresh copies its progress and looks for its own cancellation.
const WAIT_STEP: Duration = Duration::from_millis(20);

pub struct Index {
    pub(crate) root: PathBuf,
    /// Never indexed, in case it lies under the root.
    pub(crate) projects: PathBuf,
    pub(crate) disk: Disk,
    /// The control of the refresh that is running.
    running: Mutex<Option<Control>>,
    finished: Condvar,
    state: Mutex<State>,
    watching: Mutex<Watching>,
    events: Arc<Events>,
}

#[derive(Default)]
enum Watching {
    #[default]
    Off,
    On(Box<Watch>),
    Failed(String),
}

impl From<Error> for Watching {
    fn from(error: Error) -> Self {
        Self::Failed(error.to_string())
    }
}

impl Index {
    /// Reads and writes nothing until the first refresh.
    pub fn open(root: &Path) -> Result<Self> {
        Self::open_in(root, home()?)
    }

    pub fn open_in(root: impl AsRef<Path>, girder_home: impl AsRef<Path>) -> Result<Self> {
        let root = find_root(Some(root.as_ref()))?;
        let projects = cache_folder(girder_home.as_ref());
        let disk = Disk::new(&root, &projects);
        Ok(Self {
            root,
            projects,
            disk,
            running: Mutex::default(),
            finished: Condvar::new(),
            state: Mutex::default(),
            watching: Mutex::default(),
            events: Arc::default(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn store_path(&self) -> &Path {
        &self.disk.path
    }

    /// From the next refresh on, the system reports changes. Call [`Self::await_change`] and refresh in a loop to
    /// keep the store up to date between calls.
    pub fn watch(&self) {
        *lock(&self.watching) = Watch::new(self.events.clone()).map(Box::new).map_or_else(Watching::from, Watching::On);
    }

    /// Why [`Self::watch`] has no effect, if it has none.
    pub fn watch_failure(&self) -> Option<String> {
        match &*lock(&self.watching) {
            Watching::Failed(cause) => Some(cause.clone()),
            _ => None,
        }
    }

    /// Sleeps until a burst of changes is over, or for `patience` if none begins.
    pub fn await_change(&self, patience: Duration) {
        self.events.await_burst(patience);
    }

    /// Ends the next or the current [`Self::await_change`].
    pub fn wake(&self) {
        self.events.ask_for_refresh();
    }

    /// A snapshot of the files as they are now: the same `Arc` as last time if nothing has changed.
    pub fn refresh(&self, control: &Control) -> Result<Arc<Snapshot>> {
        self.in_turn(control, |state, suspects| {
            let start = match &state.current {
                None => Start::Latest(None, Trust::Stamps),
                Some(Generation { catalog, snapshot }) => match snapshot.damage() {
                    Some(cause) => Start::after_damage(cause),
                    None => {
                        let trust = snapshot.take_trust();
                        let sweep = match suspects.filter(|_| trust == Trust::Stamps) {
                            Some(suspects) => catalog.sweep_among(&self.root, &suspects),
                            None => catalog.sweep(&self.root, &self.projects, trust, control)?,
                        };
                        if sweep.is_clean() && (state.in_memory.is_some() || self.disk.path.exists()) {
                            return Ok(snapshot.clone());
                        }
                        Start::Latest(Some(sweep), trust)
                    }
                },
            };
            Refresh { index: self, state, control }.run(start)
        })
    }

    /// Like [`Self::refresh`], using nothing that is stored.
    pub fn rebuild(&self, control: &Control) -> Result<Arc<Snapshot>> {
        self.in_turn(control, |state, _| {
            *state = State::default();
            Refresh { index: self, state, control }.run(Start::Nothing(None))
        })
    }

    /// Lets go of the latest snapshot and empties the store's log, which each hook would otherwise have to replay.
    /// Waits for no refresh and no other process.
    pub fn rest(&self) {
        let Ok(mut state) = self.state.try_lock() else { return };
        if state.current.take().is_some() && state.in_memory.is_none() && self.disk.path.exists() {
            let impatient = Control::default();
            impatient.cancel();
            self.disk.lock(&impatient).and_then(|disk| disk.trim_log()).ok();
        }
    }

    /// Runs one refresh at a time, and keeps the watch in step with it.
    fn in_turn(
        &self,
        control: &Control,
        refresh: impl FnOnce(&mut State, Option<Suspects>) -> Result<Arc<Snapshot>>,
    ) -> Result<Arc<Snapshot>> {
        let _turn = self.take_turn(control)?;
        let state = &mut *lock(&self.state);
        let suspects = match &mut *lock(&self.watching) {
            Watching::On(watch) => watch.suspects(&self.root, state.current.as_ref().map(|current| &current.catalog)),
            _ => None,
        };
        let snapshot = refresh(state, suspects)?;
        let watching = &mut *lock(&self.watching);
        if let (Watching::On(watch), Some(current)) = (&mut *watching, &state.current)
            && let Err(error) = watch.follow(&self.root, &current.catalog)
        {
            // This gives the watches back, for the user's other programs.
            *watching = error.into();
            self.events.ask_for_refresh();
        }
        Ok(snapshot)
    }

    fn take_turn(&self, control: &Control) -> Result<Turn<'_>> {
        let mut running = lock(&self.running);
        loop {
            control.check()?;
            let Some(other) = &*running else { break };
            control.report(other.progress());
            running = self.finished.wait_timeout(running, WAIT_STEP).unwrap_or_else(PoisonError::into_inner).0;
        }
        *running = Some(control.clone());
        Ok(Turn(self))
    }
}

struct Turn<'a>(&'a Index);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *lock(&self.0.running) = None;
        self.0.finished.notify_one();
    }
}
