//! Bringing the store up to date: on disk if it can be, else in memory.

use std::fs;
use std::sync::Arc;

use rusqlite::Connection;

use crate::catalog::{Catalog, Sweep, Trust};
use crate::git::twins_in_other_work_trees;
use crate::pipeline::Update;
use crate::reuse::Earlier;
use crate::store::{Disk, LockedDisk, Reader, Writer};
use crate::{Control, Error, Index, RefreshStats, Result, Snapshot};

#[derive(Default)]
pub(crate) struct State {
    pub(crate) current: Option<Generation>,
    /// Why the index is kept in memory, if it is.
    pub(crate) in_memory: Option<String>,
}

pub(crate) struct Generation {
    /// Its stamps may be newer than the snapshot.
    pub(crate) catalog: Catalog,
    pub(crate) snapshot: Arc<Snapshot>,
}

/// Where a refresh starts from.
pub(crate) enum Start {
    /// The latest generation, with how the disk differs from the one in hand if that is known.
    Latest(Option<Sweep>, Trust),
    /// Nothing, with a warning to say why.
    Nothing(Option<String>),
}

impl Start {
    pub(crate) fn after_damage(cause: impl std::fmt::Display) -> Self {
        Self::Nothing(Some(format!("the index was damaged ({cause}) and has been rebuilt")))
    }
}

/// A refresh that has to go to the store.
pub(crate) struct Refresh<'a> {
    pub(crate) index: &'a Index,
    pub(crate) state: &'a mut State,
    pub(crate) control: &'a Control,
}

impl Refresh<'_> {
    pub(crate) fn run(mut self, start: Start) -> Result<Arc<Snapshot>> {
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
        if matches!(start, Start::Latest(..)) && !self.index.disk.path.exists() {
            self.state.current = None;
            self.borrow_a_store(&disk);
        }
        let start = match start {
            Start::Latest(sweep, trust) if self.index.disk.path.exists() => match self.amend(&disk, sweep, trust) {
                Err(error) if error.is_damage() => Start::after_damage(error),
                outcome => return outcome,
            },
            start => start,
        };
        self.state.current = None;
        let (connection, catalog, changes) = self.build(disk.stage()?, None)?;
        disk.publish(connection)?;
        let warning = if let Start::Nothing(warning) = start { warning } else { None };
        Ok(self.adopt(disk.read()?, catalog, changes, warning))
    }

    /// Takes the store of another work tree, the latest written first. With none, the index is built from nothing.
    fn borrow_a_store(&self, disk: &LockedDisk) {
        let twins = twins_in_other_work_trees(&self.index.root);
        let mut stores: Vec<_> = twins.iter().map(|twin| Disk::new(twin, &self.index.projects)).collect();
        stores.sort_by_cached_key(|store| fs::metadata(&store.path).and_then(|metadata| metadata.modified()).ok());
        stores.iter().rev().find(|store| disk.borrow_from(store).is_ok());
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
        // Windows cannot replace a store that others have open.
        if cfg!(unix) && current.catalog.is_mostly_outdated(&sweep) {
            let earlier = self.state.current.as_ref().map(Generation::earlier);
            let (connection, catalog, changes) = self.build(disk.stage()?, earlier)?;
            disk.publish(connection)?;
            return Ok(self.adopt(disk.read()?, catalog, changes, None));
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
                // A database in memory has no generations, so the next one starts as a copy.
                let writer = Writer::amend(current.snapshot.reader.copy_to(Connection::open_in_memory()?)?)?;
                current.update(self.index, sweep, writer, self.control)?
            }
            _ => self.build(Writer::create(Connection::open_in_memory()?, &self.index.root)?, None)?,
        };
        match self.keep_if_same(&catalog) {
            Some(snapshot) => Ok(snapshot),
            None => {
                let warning = self.state.in_memory.clone();
                Ok(self.adopt(Reader::new(connection, &self.index.root)?, catalog, changes, warning))
            }
        }
    }

    fn build(&self, mut writer: Writer, earlier: Option<Earlier>) -> Result<(Connection, Catalog, RefreshStats)> {
        let (Index { root, projects, .. }, control) = (self.index, self.control);
        let old = &Catalog::default();
        let sweep = old.sweep(root, projects, Trust::Nothing, control)?;
        let (catalog, changes) = Update { root, old, stored: None, earlier, control }.run(sweep, &mut writer)?;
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
    fn earlier(&self) -> Earlier<'_> {
        Earlier::new(&self.catalog, &self.snapshot.reader)
    }

    fn update(
        &self,
        index: &Index,
        sweep: Sweep,
        mut writer: Writer,
        control: &Control,
    ) -> Result<(Connection, Catalog, RefreshStats)> {
        let (stored, earlier) = (Some(&self.snapshot.reader), Some(self.earlier()));
        let update = Update { root: &index.root, old: &self.catalog, stored, earlier, control };
        let (catalog, changes) = update.run(sweep, &mut writer)?;
        Ok((writer.commit(&catalog)?, catalog, changes))
    }
}
