//! Runs tools against one checkout.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use girder_index::{Control, Index, Snapshot};
use girder_query::Graph;
use serde_json::Value;

use crate::arguments::Arguments;
use crate::call::Call;
use crate::error::Outcome;
use crate::{ErrorCode, Reply, ToolError, catalog, export, status};

/// How often a call starts again because a file changed under it.
const RETRIES: usize = 3;

/// The root for a path that the user gave, or for the current folder.
pub fn find_root(path: Option<&Path>) -> Result<PathBuf, ToolError> {
    Ok(girder_index::find_root(path)?)
}

/// Calls may run concurrently.
pub struct Session {
    index: Index,
    /// Of the latest snapshot, kept for what it has worked out.
    graph: Mutex<Option<Arc<Graph>>>,
}

impl Session {
    /// Reads no source; the first call does.
    pub fn open(root: &Path) -> Result<Self, ToolError> {
        Ok(Self { index: Index::open(root)?, graph: Mutex::default() })
    }

    /// As [`Session::open`], with the index under `home` whatever `GIRDER_HOME` says.
    pub fn open_in(root: &Path, home: &Path) -> Result<Self, ToolError> {
        Ok(Self { index: Index::open_in(root, home)?, graph: Mutex::default() })
    }

    pub fn root(&self) -> &Path {
        self.index.root()
    }

    pub fn call(&self, tool: &str, params: &Value, control: &Control) -> Result<Reply, ToolError> {
        let Some(tool) = catalog().iter().find(|known| known.name == tool) else {
            let names: Vec<&str> = catalog().iter().map(|tool| tool.name).collect();
            return Err(ToolError::invalid(format!("there is no tool `{tool}`; the tools are: {}", names.join(", "))));
        };
        let arguments = Arguments::check(tool, params)?;
        self.answer(control, |graph| {
            let call = Call::new(graph, &arguments, control);
            Ok((tool.run)(&call)?.with_note(call.namesakes_note()))
        })
    }

    /// Refreshes the index, or with `force` builds it anew, and says what that took.
    pub fn index(&self, force: bool, control: &Control) -> Result<Reply, ToolError> {
        contained(|| {
            let started = std::time::Instant::now();
            let snapshot = if force { self.index.rebuild(control) } else { self.index.refresh(control) }?;
            let is_new = self.graph.lock().is_ok_and(|graph| !graph.as_ref().is_some_and(|it| is_of(it, &snapshot)));
            Ok(status::indexed(self.graph_of(snapshot).snapshot(), is_new, started.elapsed()))
        })
    }

    /// What is indexed, and what was left out and why.
    pub fn status(&self, control: &Control) -> Result<Reply, ToolError> {
        self.answer(control, |graph| status::status(graph, self.index.store_path(), control))
    }

    /// Writes every call site as a line of JSON, by path and position.
    pub fn export_calls(&self, out: &mut dyn Write, control: &Control) -> Result<(), ToolError> {
        self.answer(control, |graph| export::calls(graph, out, control))
    }

    fn answer<T>(&self, control: &Control, mut ask: impl FnMut(&Graph) -> Outcome<T>) -> Result<T, ToolError> {
        contained(|| {
            let mut retries = 0;
            loop {
                let graph = self.graph_of(self.index.refresh(control)?);
                match ask(&graph) {
                    Err(failure) if failure.is_stale() && retries < RETRIES => retries += 1,
                    Err(failure) => {
                        return Err(failure.explain(&Call::new(&graph, &Arguments::default(), control)));
                    }
                    Ok(answer) => return Ok(answer),
                }
            }
        })
    }

    fn graph_of(&self, snapshot: Arc<Snapshot>) -> Arc<Graph> {
        let mut latest = self.graph.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|graph| !is_of(graph, &snapshot));
        latest.get_or_insert_with(|| Arc::new(Graph::new(snapshot))).clone()
    }
}

fn is_of(graph: &Graph, snapshot: &Arc<Snapshot>) -> bool {
    Arc::ptr_eq(graph.snapshot(), snapshot)
}

fn contained<T>(work: impl FnOnce() -> Result<T, ToolError>) -> Result<T, ToolError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(ToolError::new(
            ErrorCode::Internal,
            format!("a bug in Girder failed this call: {}", cause.unwrap_or("panic")),
        ))
    })
}
