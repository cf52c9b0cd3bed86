//! Runs tools against one checkout.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use girder_edit::Journal;
use girder_export::Imports;
use girder_index::{Control, Index, Snapshot};
use girder_query::Graph;
use girder_record::Shelf;
use serde_json::Value;

use crate::arguments::Arguments;
use crate::call::Call;
use crate::catalog::Run;
use crate::commands::ChosenTests;
use crate::error::{Outcome, plainly};
use crate::host::Errand;
use crate::meaning::Meaning;
use crate::record::{Recorded, forgotten};
use crate::tools::impacted;
use crate::{ErrorCode, RecordRequest, Reply, Tool, ToolError, export, find_tool, status};

/// How often a call starts again because a file changed under it. A busy checkout must not use them up.
const RETRIES: usize = 100;
/// How long background embedding rests after a failure.
const EMBEDDING_REST: Duration = Duration::from_secs(30);

/// The root for a path that the user gave, or for the current folder.
pub fn find_root(path: Option<&Path>) -> Result<PathBuf, ToolError> {
    Ok(girder_index::find_root(path)?)
}

/// Calls may run concurrently.
pub struct Session {
    index: Index,
    pub(crate) shelf: Shelf,
    pub(crate) meaning: Meaning,
    pub(crate) journal: Journal,
    pub(crate) imports: Imports,
    /// Of the latest snapshot, kept for what it has worked out.
    graph: Mutex<Option<Arc<Graph>>>,
    /// What became of an interrupted edit, until an answer has said so.
    recovery: Mutex<Option<String>>,
    /// The last warning about the store that an answer has carried.
    warned: Mutex<Option<String>>,
    is_closed: AtomicBool,
}

impl Session {
    /// Reads no source; the first call does.
    pub fn open(root: &Path) -> Result<Self, ToolError> {
        Self::open_in(root, &girder_index::home()?)
    }

    /// As [`Session::open`], with the index under `home` whatever `GIRDER_HOME` says.
    pub fn open_in(root: &Path, home: &Path) -> Result<Self, ToolError> {
        let index = Index::open_in(root, home)?;
        Ok(Self {
            shelf: Shelf::new(index.root(), home),
            meaning: Meaning::new(home),
            journal: Journal::new(index.root(), home),
            imports: Imports::new(index.root(), home),
            recovery: Mutex::default(),
            index,
            graph: Mutex::default(),
            warned: Mutex::default(),
            is_closed: AtomicBool::new(false),
        })
    }

    pub fn root(&self) -> &Path {
        self.index.root()
    }

    /// Calls a tool that needs no more than this project. For the others there is [`Host`](crate::Host).
    pub fn call(&self, tool: &str, params: &Value, control: &Control) -> Result<Reply, ToolError> {
        let tool = find_tool(tool, None)?;
        self.run(tool, &Arguments::check(tool, params)?, None, control)
    }

    pub(crate) fn run(
        &self,
        tool: &Tool,
        arguments: &Arguments,
        errand: Option<&Errand>,
        control: &Control,
    ) -> Result<Reply, ToolError> {
        let Run::Graph(run) = tool.run else {
            return Err(ToolError::invalid(format!(
                "`{}` is not about one project; use the command line or a server",
                tool.name
            )));
        };
        self.answer(control, |graph| {
            let call = Call::new(graph, self, arguments, control).within(errand);
            let mut reply = run(&call)?.with_note(call.take_note()).with_note(call.namesakes_note());
            reply.source_bytes = call.source_bytes();
            Ok(reply.with_note(self.news_of_store(graph)).with_note(self.news_of_recovery()))
        })
    }

    /// The page of tests that `impacted_tests` would show, with the way to run them.
    pub fn choose_tests(&self, params: &Value, control: &Control) -> Result<ChosenTests, ToolError> {
        let arguments = Arguments::check(find_tool("impacted_tests", None)?, params)?;
        self.answer(control, |graph| {
            let call = &Call::new(graph, self, &arguments, control);
            let mut chosen = impacted::choose(call)?;
            chosen.notes.extend(call.namesakes_note().into_iter().chain(self.news_of_store(call.graph)));
            Ok(chosen)
        })
    }

    /// Refreshes the index, or with `force` builds it anew, and says what that took.
    pub fn index(&self, force: bool, control: &Control) -> Result<Reply, ToolError> {
        contained(|| {
            let started = Instant::now();
            self.recover()?;
            let snapshot = if force { self.index.rebuild(control) } else { self.index.refresh(control) }?;
            Ok(status::indexed(&snapshot, self.adopt(&snapshot), started.elapsed()).with_note(self.news_of_recovery()))
        })
    }

    /// As [`Self::index`], and then computes the vectors that are missing. A failure at that is only a note.
    pub fn index_and_embed(&self, force: bool, control: &Control) -> Result<Reply, ToolError> {
        let indexed = self.index(force, control)?;
        let started = Instant::now();
        let seconds = || started.elapsed().as_secs_f64();
        Ok(indexed.with_note(match self.embed(control) {
            Ok(vectors) => vectors.map(|vectors| format!("vectors: {vectors} ready in {:.2} s", seconds())),
            Err(error) => Some(format!("warning: search will go by words alone: {error}")),
        }))
    }

    /// Computes vectors whenever the index has changed or a call has missed them. For a thread of its own.
    pub fn keep_embedding(&self, report: impl Fn(&str)) {
        let mut last_failure = None;
        loop {
            self.meaning.await_demand();
            if self.is_closed() {
                return;
            }
            let failure = self.embed(&Control::default()).err().map(|error| error.message);
            self.meaning.note_failure(failure.clone());
            if let Some(message) = &failure {
                if failure != last_failure {
                    report(&format!("search will go by words alone: {message}"));
                }
                std::thread::sleep(EMBEDDING_REST);
            }
            last_failure = failure;
        }
    }

    fn embed(&self, control: &Control) -> Result<Option<usize>, ToolError> {
        if self.meaning.is_chosen() {
            self.answer(control, |graph| self.meaning.fill(graph, control))
        } else {
            Ok(None)
        }
    }

    /// Has the system report changes, so that a call need not check every file. See [`Self::await_change`].
    pub fn watch(&self) {
        self.index.watch();
    }

    /// Why [`Self::watch`] has no effect, if it has none. Answers are as fresh either way.
    pub fn watch_failure(&self) -> Option<String> {
        self.index.watch_failure()
    }

    /// Sleeps until a burst of changes is over, or for `patience` if none begins. Then saves them for other
    /// processes, and says what that took if it was anything.
    pub fn await_change(&self, patience: Duration) -> Result<Option<Reply>, ToolError> {
        self.index.await_change(patience);
        if self.is_closed() {
            return Ok(None);
        }
        contained(|| {
            let started = Instant::now();
            let snapshot = self.index.refresh(&Control::default())?;
            Ok(self.adopt(&snapshot).then(|| status::indexed(&snapshot, true, started.elapsed())))
        })
    }

    /// Ends [`Self::keep_embedding`] and [`Self::await_change`], so that their threads can let go of it.
    pub(crate) fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        self.index.wake();
        self.meaning.demand();
        self.rest();
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    /// Of the files as they are now.
    pub(crate) fn graph(&self, control: &Control) -> Result<Arc<Graph>, ToolError> {
        self.recover()?;
        Ok(self.graph_of(self.index.refresh(control)?))
    }

    /// Leaves the store quick for other processes to open. For a server that is about to exit.
    pub fn rest(&self) {
        self.graph.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.index.rest();
    }

    /// What is indexed, and what was left out and why.
    pub fn status(&self, control: &Control) -> Result<Reply, ToolError> {
        self.answer(control, |graph| {
            Ok(status::status(graph, self.index.store_path(), self, control)?.with_note(self.news_of_recovery()))
        })
    }

    /// Runs the project's tests with coverage, printing their output on stderr, and saves which lines each one ran.
    pub fn record(&self, request: &RecordRequest, control: &Control) -> Result<Reply, ToolError> {
        self.answer(control, |graph| {
            let summary = girder_record::record(graph, &self.shelf, request, control)?;
            Ok(Reply::new(Recorded::new(&self.shelf, summary)))
        })
    }

    pub fn forget_record(&self, control: &Control) -> Result<Reply, ToolError> {
        self.answer(control, |_| Ok(forgotten(self.shelf.forget()?)))
    }

    /// Writes every call site as a line of JSON, by path and position.
    pub fn export_calls(&self, out: &mut dyn Write, control: &Control) -> Result<(), ToolError> {
        self.answer(control, |graph| export::calls(graph, out, control))
    }

    pub(crate) fn answer<T>(
        &self,
        control: &Control,
        mut ask: impl FnMut(&Graph) -> Outcome<T>,
    ) -> Result<T, ToolError> {
        contained(|| {
            let mut retries = 0;
            loop {
                let graph = self.graph(control)?;
                match ask(&graph) {
                    Err(failure) if failure.is_stale() && retries < RETRIES => retries += 1,
                    Err(failure) => {
                        let arguments = Arguments::default();
                        return Err(failure.explain(&Call::new(&graph, self, &arguments, control)));
                    }
                    Ok(answer) => return Ok(answer),
                }
            }
        })
    }

    fn recover(&self) -> Result<(), ToolError> {
        if let Some(news) = self.journal.recover().map_err(plainly)? {
            *self.recovery.lock().unwrap_or_else(PoisonError::into_inner) = Some(format!("warning: {news}"));
        }
        Ok(())
    }

    fn news_of_recovery(&self) -> Option<String> {
        self.recovery.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    fn news_of_store(&self, graph: &Graph) -> Option<String> {
        let warning = graph.snapshot().store_warning()?;
        let earlier = self.warned.lock().unwrap_or_else(PoisonError::into_inner).replace(warning.to_owned());
        (earlier.as_deref() != Some(warning)).then(|| format!("warning: {warning}"))
    }

    /// Lets go of the last graph. False if this snapshot was already in hand.
    fn adopt(&self, snapshot: &Arc<Snapshot>) -> bool {
        let is_new = self.graph.lock().is_ok_and(|graph| !graph.as_ref().is_some_and(|it| is_of(it, snapshot)));
        self.graph_of(snapshot.clone());
        is_new
    }

    fn graph_of(&self, snapshot: Arc<Snapshot>) -> Arc<Graph> {
        let mut latest = self.graph.lock().unwrap_or_else(PoisonError::into_inner);
        let imported = self.imports.read().and_then(Result::ok);
        latest.take_if(|graph| !is_of(graph, &snapshot) || !graph.has_settlements(imported.as_ref()));
        if latest.is_none() {
            self.meaning.demand();
        }
        latest.get_or_insert_with(|| Arc::new(Graph::new(snapshot).with_settlements(imported))).clone()
    }
}

fn is_of(graph: &Graph, snapshot: &Arc<Snapshot>) -> bool {
    Arc::ptr_eq(graph.snapshot(), snapshot)
}

pub(crate) fn contained<T>(work: impl FnOnce() -> Result<T, ToolError>) -> Result<T, ToolError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(ToolError::new(
            ErrorCode::Internal,
            format!("a bug in Girder failed this call: {}", cause.unwrap_or("panic")),
        ))
    })
}
