//! Keeping one checkout's index fresh, among other threads and processes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use rusqlite::Connection;

use crate::catalog::{Catalog, Sweep, Trust};
use crate::pipeline::Update;
use crate::pool::lock;
use crate::store::{Disk, LockedDisk, Reader, Writer};
use crate::{Control, Error, RefreshStats, Result, Snapshot, cache_folder, find_root, home};

/// How often a thread that waits for another's refresh copies its progress and looks for its own cancellation.
const WAIT_STEP: Duration = Duration::from_millis(20);

pub struct Index {
    root: PathBuf,
    /// Never indexed, in case it lies under the root.
    projects: PathBuf,
    disk: Disk,
    /// The control of the refresh that is running.
    running: Mutex<Option<Control>>,
    finished: Condvar,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    current: Option<Generation>,
    /// Why the index is kept in memory, if it is.
    in_memory: Option<String>,
}

struct Generation {
    /// Its stamps may be newer than the snapshot.
    catalog: Catalog,
    snapshot: Arc<Snapshot>,
}

/// Where a refresh starts from.
enum Start {
    /// The latest generation, with how the disk differs from the one in hand if that is known.
    Latest(Option<Sweep>, Trust),
    /// Nothing, with a warning to say why.
    Nothing(Option<String>),
}

impl Start {
    fn after_damage(cause: impl std::fmt::Display) -> Self {
        Self::Nothing(Some(format!("the index was damaged ({cause}) and has been rebuilt")))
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
        Ok(Self { root, projects, disk, running: Mutex::default(), finished: Condvar::new(), state: Mutex::default() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn store_path(&self) -> &Path {
        &self.disk.path
    }

    /// A snapshot of the files as they are now: the same `Arc` as last time if nothing has changed.
    pub fn refresh(&self, control: &Control) -> Result<Arc<Snapshot>> {
        let _turn = self.take_turn(control)?;
        let state = &mut *lock(&self.state);
        let start = match &state.current {
            None => Start::Latest(None, Trust::Stamps),
            Some(Generation { catalog, snapshot }) => match snapshot.damage() {
                Some(cause) => Start::after_damage(cause),
                None => {
                    let trust = snapshot.take_trust();
                    let sweep = catalog.sweep(&self.root, &self.projects, trust, control)?;
                    if sweep.is_clean() && (state.in_memory.is_some() || self.disk.path.exists()) {
                        return Ok(snapshot.clone());
                    }
                    Start::Latest(Some(sweep), trust)
                }
            },
        };
        Refresh { index: self, state, control }.run(start)
    }

    /// Like [`Self::refresh`], using nothing that is stored.
    pub fn rebuild(&self, control: &Control) -> Result<Arc<Snapshot>> {
        let _turn = self.take_turn(control)?;
        let state = &mut *lock(&self.state);
        *state = State::default();
        Refresh { index: self, state, control }.run(Start::Nothing(None))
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

/// A refresh that has to go to the store.
struct Refresh<'a> {
    index: &'a Index,
    state: &'a mut State,
    control: &'a Control,
}

impl Refresh<'_> {
    fn run(mut self, start: Start) -> Result<Arc<Snapshot>> {
        if self.state.in_memory.is_some() {
            return self.in_memory(start);
        }
        match self.on_disk(start) {
            Err(error) if !matches!(error, Error::Cancelled) => {
                self.state.current = None;
                self.state.in_memory = Some(format!(
                    "the index cannot be saved ({error}), so it is kept in memory; set GIRDER_HOME to a writable folder"
                ));
                self.in_memory(Start::Nothing(None))
            }
            outcome => outcome,
        }
    }

    fn on_disk(&mut self, start: Start) -> Result<Arc<Snapshot>> {
        let disk = self.index.disk.lock(self.control)?;
        let start = match start {
            Start::Latest(sweep, trust) if self.index.disk.path.exists() => match self.amend(&disk, sweep, trust) {
                Err(error) if error.is_damage() => Start::after_damage(error),
                outcome => return outcome,
            },
            start => start,
        };
        self.state.current = None;
        let (connection, catalog, changes) = self.build(disk.stage()?)?;
        disk.publish(connection)?;
        let warning = if let Start::Nothing(warning) = start { warning } else { None };
        Ok(self.adopt(disk.read()?, catalog, changes, warning))
    }

    fn amend(&mut self, disk: &LockedDisk, mut sweep: Option<Sweep>, trust: Trust) -> Result<Arc<Snapshot>> {
        if self.state.current.is_none() {
            disk.trim_log()?;
        }
        let latest = disk.read()?;
        let current = match self.state.current.take() {
            Some(current) if current.catalog.version == latest.version => {
                drop(latest);
                current
            }
            // Another process has written since. It may have done all the work.
            held => {
                sweep = None;
                let catalog = latest.catalog()?;
                let snapshot = match held.filter(|held| held.catalog.version.generation == catalog.version.generation) {
                    Some(held) => held.snapshot,
                    None => Arc::new(Snapshot::new(&self.index.root, latest, &catalog, RefreshStats::default(), None)),
                };
                Generation { catalog, snapshot }
            }
        };
        let current = &*self.state.current.insert(current);
        let sweep = match sweep {
            Some(sweep) => sweep,
            None => current.catalog.sweep(&self.index.root, &self.index.projects, trust, self.control)?,
        };
        if sweep.is_clean() {
            return Ok(current.snapshot.clone());
        }
        let (_, catalog, changes) = current.update(self.index, sweep, disk.amend()?, self.control)?;
        let unchanged = self.keep_if_same(&catalog);
        disk.trim_log()?;
        match unchanged {
            Some(snapshot) => Ok(snapshot),
            None => Ok(self.adopt(disk.read()?, catalog, changes, None)),
        }
    }

    fn in_memory(&mut self, start: Start) -> Result<Arc<Snapshot>> {
        let (connection, catalog, changes) = match (start, &self.state.current) {
            (Start::Latest(Some(sweep), _), Some(current)) => {
                let writer = Writer::amend(current.snapshot.reader.copy_to_memory()?)?;
                current.update(self.index, sweep, writer, self.control)?
            }
            _ => self.build(Writer::create(Connection::open_in_memory()?, &self.index.root)?)?,
        };
        match self.keep_if_same(&catalog) {
            Some(snapshot) => Ok(snapshot),
            None => {
                let warning = self.state.in_memory.clone();
                Ok(self.adopt(Reader::new(connection, &self.index.root)?, catalog, changes, warning))
            }
        }
    }

    fn build(&self, mut writer: Writer) -> Result<(Connection, Catalog, RefreshStats)> {
        let (Index { root, projects, .. }, control) = (self.index, self.control);
        let old = &Catalog::default();
        let sweep = old.sweep(root, projects, Trust::Nothing, control)?;
        let (catalog, changes) = Update { root, old, stored: None, control }.run(sweep, &mut writer)?;
        Ok((writer.commit(&catalog)?, catalog, changes))
    }

    /// Keeps the snapshot in hand if only stamps have changed. If not, lets go of it, and so of its hold on the log.
    fn keep_if_same(&mut self, catalog: &Catalog) -> Option<Arc<Snapshot>> {
        let held =
            self.state.current.take().filter(|held| held.catalog.version.generation == catalog.version.generation)?;
        Some(self.state.current.insert(Generation { catalog: catalog.clone(), ..held }).snapshot.clone())
    }

    fn adopt(
        &mut self,
        reader: Reader,
        catalog: Catalog,
        changes: RefreshStats,
        warning: Option<String>,
    ) -> Arc<Snapshot> {
        let snapshot = Arc::new(Snapshot::new(&self.index.root, reader, &catalog, changes, warning));
        self.state.current.insert(Generation { catalog, snapshot }).snapshot.clone()
    }
}

impl Generation {
    fn update(
        &self,
        index: &Index,
        sweep: Sweep,
        mut writer: Writer,
        control: &Control,
    ) -> Result<(Connection, Catalog, RefreshStats)> {
        let update = Update { root: &index.root, old: &self.catalog, stored: Some(&self.snapshot.reader), control };
        let (catalog, changes) = update.run(sweep, &mut writer)?;
        Ok((writer.commit(&catalog)?, catalog, changes))
    }
}
