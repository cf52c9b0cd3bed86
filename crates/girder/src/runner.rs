//! Runs the calls of a process that stays: under a time limit, with indexing going on behind them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use girder_tools::{Control, Host, Request, Session, ToolError, ToolSet, find_tool};
use tokio::sync::watch;
use tokio::task::spawn_blocking;

use crate::output::{Failure, internal, warn};
use crate::watch::{Fallback, follow};
use crate::{embeddings, job};

pub(crate) struct Runner {
    /// A server with no usable home still connects, and explains on each call.
    host: Result<Host, ToolError>,
    time_limit: Duration,
    /// By root: the indexing that no call can cancel. Its channel closes when it ends.
    background: Mutex<HashMap<PathBuf, (Control, watch::Receiver<()>)>>,
}

/// Stops a call that is given up. Any indexing that it had begun goes on, so that a retry can succeed.
struct Unfinished<'a> {
    runner: &'static Runner,
    root: Option<&'a Path>,
    control: Option<&'a Control>,
}

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        if let Some(control) = self.control {
            control.cancel();
            self.root.inspect(|root| self.runner.warm(root));
        }
    }
}

impl Runner {
    pub(crate) fn start(watch: bool) -> Result<&'static Self, Failure> {
        let (host, time_limit) = (Host::new(if watch { keep_watching } else { keep_embedding }), job::time_limit()?);
        Ok(Box::leak(Box::new(Self { host, time_limit, background: Mutex::default() })))
    }

    pub(crate) fn host(&self) -> Result<&Host, ToolError> {
        self.host.as_ref().map_err(Clone::clone)
    }

    /// Opens a root and starts to index it. The next call meets any fault, and has someone to tell.
    pub(crate) fn warm(&'static self, root: &Path) {
        let mut background = self.background();
        let Some(session) =
            self.host().and_then(|host| host.session(root)).ok().filter(|_| !background.contains_key(root))
        else {
            return;
        };
        let (control, (done, ending), key) = (Control::default(), watch::channel(()), root.to_owned());
        let indexing = control.clone();
        let started = thread::Builder::new().spawn(move || {
            session.index(false, &indexing).ok();
            self.background().remove(&key);
            drop(done);
        });
        background.extend(started.is_ok().then(|| (root.to_owned(), (control, ending))));
    }

    /// Takes in the notes that were edited by hand and checks their pins, if memory is among the sets.
    pub(crate) fn tend_notes(&'static self, root: Result<PathBuf, ToolError>, sets: &[ToolSet]) {
        let tool = "memory_maintenance".to_owned();
        let request = Request { root, sets: sets.to_vec(), tool, params: serde_json::Value::Null, json: false };
        if let Some(host) = self.host().ok().filter(|_| sets.contains(&ToolSet::Memory)) {
            let tend = move || host.call(&request, &Control::default()).map_or_else(warn, drop);
            thread::Builder::new().spawn(tend).map_or_else(warn, drop);
        }
    }

    /// Dropping the future cancels the call.
    pub(crate) async fn answer(&'static self, request: Request, control: &Control) -> Result<String, ToolError> {
        self.run(request, control, Host::answer).await
    }

    pub(crate) async fn run<T: Send + 'static>(
        &'static self,
        request: Request,
        control: &Control,
        work: fn(&Host, &Request, &Control) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        let (host, root) = (self.host()?, self.project_of(&request));
        let mut unfinished = Unfinished { runner: self, root: root.as_deref(), control: Some(control) };
        let answering = async {
            // Waiting here keeps the work in the background, where giving up on this call does not lose it.
            if let Some(root) = &root {
                if !host.loaded().contains(root) {
                    self.warm(root);
                }
                let ending = self.background().get(root).map(|(_, ending)| ending.clone());
                if let Some(mut ending) = ending {
                    ending.changed().await.ok();
                }
            }
            let control = control.clone();
            spawn_blocking(move || work(host, &request, &control)).await.map_err(internal)?
        };
        let outcome = tokio::time::timeout(self.time_limit, answering).await.map_err(|_| {
            job::timed_out(
                self.time_limit,
                self.indexing(root.as_deref(), control),
                "that goes on, so call again shortly",
            )
        })?;
        unfinished.control = None;
        outcome
    }

    /// The project whose index a request needs.
    pub(crate) fn project_of(&self, request: &Request) -> Option<PathBuf> {
        find_tool(&request.tool, Some(&request.sets)).ok().filter(|tool| tool.needs_project())?;
        self.host().ok()?.root_of(request).ok()
    }

    /// The indexing that a call is waiting for or doing.
    pub(crate) fn indexing(&self, root: Option<&Path>, call: &Control) -> Option<String> {
        let behind = root.and_then(|root| self.background().get(root).map(|(control, _)| job::describe(control)));
        behind.or_else(|| job::indexing(call))
    }

    /// Leaves each store quick for other processes to open.
    pub(crate) fn rest(&self) {
        self.host.iter().for_each(|host| host.unload(Duration::ZERO));
    }

    fn background(&self) -> MutexGuard<'_, HashMap<PathBuf, (Control, watch::Receiver<()>)>> {
        self.background.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn keep_embedding(session: &Arc<Session>) {
    embeddings::keep_up(session.clone()).unwrap_or_else(warn);
}

/// Without the thread, each call still takes the events that have come.
fn keep_watching(session: &Arc<Session>) {
    session.watch();
    let watched = session.clone();
    thread::Builder::new().spawn(move || follow(&watched, Fallback::Calls, |_| Ok(())).is_ok()).map_or_else(warn, drop);
    keep_embedding(session);
}
