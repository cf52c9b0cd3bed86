//! The vectors of a checkout's definitions, under the provider that the user chose.

mod choice;
mod nearness;
mod passages;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};

use girder_embed::{Embedder, Error, Key, Patience, Setting, Vector};
use girder_index::{Control, Progress, Snapshot};
use girder_query::{Graph, NodeId};

pub use self::choice::{EmbeddingsRequest, embeddings};
use self::nearness::nearness;
use self::passages::{Subject, passages};
use crate::error::Outcome;
use crate::{ErrorCode, ToolError};

/// How many missing vectors a call computes for itself, as after an edit. More are left to [`Meaning::fill`].
const COMPUTED_IN_A_CALL: usize = 64;
/// Each word that is given a vector of its own costs a pass over the table.
const MOST_WORDS: usize = 16;

/// Whatever goes wrong with the provider or its cache is [`ErrorCode::NotReady`].
pub(crate) struct Meaning {
    home: PathBuf,
    active: Mutex<Option<Arc<Active>>>,
    demand: Mutex<Demand>,
    demanded: Condvar,
}

/// Between calls and the thread, if there is one, that computes vectors behind them.
#[derive(Default)]
struct Demand {
    is_pending: bool,
    has_worker: bool,
    last_failure: Option<String>,
}

struct Active {
    setting: Setting,
    embedder: Embedder,
    /// The last one that was complete.
    table: Mutex<Arc<Table>>,
}

#[derive(Default)]
struct Table {
    snapshot: Weak<Snapshot>,
    rows: Vec<Row>,
}

struct Row {
    subject: Subject,
    key: Key,
    vector: Arc<Vector>,
}

/// How many definitions have no vector, and of how many.
struct Lack(usize, usize);

impl Meaning {
    /// Reads nothing.
    pub(crate) fn new(home: &Path) -> Self {
        Self { home: home.to_owned(), active: Mutex::default(), demand: Mutex::default(), demanded: Condvar::new() }
    }

    /// How near each definition with a vector is to a query and its `words`. None if no provider is chosen.
    pub(crate) fn nearness(
        &self,
        graph: &Graph,
        query: &str,
        words: &[String],
        control: &Control,
    ) -> Outcome<Option<Vec<(NodeId, f64)>>> {
        let Some(active) = self.active()? else { return Ok(None) };
        let patience = Patience { is_hurried: true, is_cancelled: &|| control.is_cancelled() };
        let table = active.table(graph, patience, control)?.map_err(|lack| self.lacking(lack))?;
        let texts: Vec<&str> = [query].into_iter().chain(words.iter().take(MOST_WORDS).map(String::as_str)).collect();
        let vectors = active.embedder.queries(&texts, patience).map_err(not_ready)?;
        let nearness = nearness(&table.rows, &vectors[0], &vectors[1..]).ok_or_else(|| {
            let cache = active.embedder.cache_path().display();
            let message = format!("the model's vectors changed in length; delete {cache} and restart");
            ToolError::new(ErrorCode::NotReady, message)
        })?;
        Ok(Some(nearness))
    }

    /// Computes every vector that is missing, and says how many definitions have one. None if no provider is chosen.
    pub(crate) fn fill(&self, graph: &Graph, control: &Control) -> Outcome<Option<usize>> {
        let Some(active) = self.active()? else { return Ok(None) };
        let patience = Patience { is_hurried: false, is_cancelled: &|| control.is_cancelled() };
        let table = active.table(graph, patience, control)?.map_err(|Lack(_, all)| {
            ToolError::new(ErrorCode::NotReady, format!("the cache cannot hold {all} vectors of this model"))
        })?;
        Ok(Some(table.rows.len()))
    }

    /// True too if the choice cannot be read, which is worth reporting.
    pub(crate) fn is_chosen(&self) -> bool {
        !matches!(Setting::read(&self.home), Ok(Setting::None))
    }

    pub(crate) fn demand(&self) {
        lock(&self.demand).is_pending = true;
        self.demanded.notify_one();
    }

    /// Sleeps until vectors may be missing.
    pub(crate) fn await_demand(&self) {
        let mut demand = lock(&self.demand);
        demand.has_worker = true;
        let woken = self.demanded.wait_while(demand, |demand| !demand.is_pending);
        woken.unwrap_or_else(PoisonError::into_inner).is_pending = false;
    }

    /// Keeps the worker's last failure for the calls that it leaves without vectors.
    pub(crate) fn note_failure(&self, failure: Option<String>) {
        lock(&self.demand).last_failure = failure;
    }

    fn lacking(&self, Lack(missing, all): Lack) -> ToolError {
        self.demand();
        let advice = match &*lock(&self.demand) {
            Demand { last_failure: Some(failure), .. } => format!("the last try failed: {failure}"),
            Demand { has_worker: true, .. } => "they are being computed".to_owned(),
            _ => "run `girder index`".to_owned(),
        };
        ToolError::new(ErrorCode::NotReady, format!("{missing} of {all} definitions have no vector yet; {advice}"))
    }

    /// The choice is read each time, so that a running server follows it.
    fn active(&self) -> Result<Option<Arc<Active>>, ToolError> {
        let setting = Setting::read(&self.home).map_err(not_ready)?;
        let embedder = Embedder::open(&self.home, &setting).map_err(not_ready)?;
        let mut active = lock(&self.active);
        let is_same = |old: &Active, new: &Embedder| old.setting == setting && old.embedder.key("") == new.key("");
        active.take_if(|old| !embedder.as_ref().is_some_and(|new| is_same(old, new)));
        let fresh = |embedder| Arc::new(Active { setting, embedder, table: Mutex::default() });
        Ok(embedder.map(|embedder| active.get_or_insert_with(|| fresh(embedder)).clone()))
    }
}

impl Active {
    /// Every vector of a snapshot, or none: a ranking over some of them would look complete.
    fn table(&self, graph: &Graph, patience: Patience, control: &Control) -> Outcome<Result<Arc<Table>, Lack>> {
        let (last, snapshot) = (lock(&self.table).clone(), Arc::downgrade(graph.snapshot()));
        if last.snapshot.ptr_eq(&snapshot) {
            return Ok(Ok(last));
        }
        let passages = passages(graph, control)?;
        let keyed: Vec<(Key, &str)> = passages.iter().map(|(_, text)| (self.embedder.key(text), &**text)).collect();
        let mut known = last.rows.iter().map(|row| (row.key, row.vector.clone())).collect();

        let mut missing = self.load(&keyed, &mut known)?;
        if !missing.is_empty() && (!patience.is_hurried || missing.len() <= COMPUTED_IN_A_CALL) {
            let texts: Vec<&str> = missing.iter().map(|&(_, text)| text).collect();
            let report = |done, total| control.report(Progress { phase: "embedding", done, total });
            self.embedder.compute(&texts, patience, &report).map_err(not_ready)?;
            missing = self.load(&missing, &mut known)?;
        }
        if !missing.is_empty() {
            return Ok(Err(Lack(missing.len(), passages.len())));
        }
        let rows = passages.iter().zip(&keyed).map(|(&(subject, _), &(key, _))| Row {
            subject,
            key,
            vector: known[&key].clone(),
        });
        let table = Arc::new(Table { snapshot, rows: rows.collect() });
        *lock(&self.table) = table.clone();
        Ok(Ok(table))
    }

    /// Adds to `known` what the cache has of `wanted`, and gives back the rest.
    fn load<'t>(
        &self,
        wanted: &[(Key, &'t str)],
        known: &mut HashMap<Key, Arc<Vector>>,
    ) -> Result<Vec<(Key, &'t str)>, ToolError> {
        let keys: Vec<Key> = wanted.iter().map(|&(key, _)| key).filter(|key| !known.contains_key(key)).collect();
        let saved = self.embedder.saved(&keys).map_err(not_ready)?;
        known.extend(keys.into_iter().zip(saved).filter_map(|(key, vector)| Some((key, Arc::new(vector?)))));
        Ok(wanted.iter().copied().filter(|(key, _)| !known.contains_key(key)).collect())
    }
}

fn not_ready(error: Error) -> ToolError {
    let code = if matches!(error, Error::Cancelled) { ErrorCode::Cancelled } else { ErrorCode::NotReady };
    ToolError::new(code, error.to_string())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
