//! Serves calls for any number of projects, and for what the user keeps across them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use girder_index::Control;
use serde_json::Value;

use crate::arguments::Arguments;
use crate::catalog::{Run, WORKSPACE};
use crate::session::contained;
use crate::usage::{Entry, Usage};
use crate::workspaces::Registry;
use crate::{Reply, Session, ToolError, ToolSet, envelope, find_tool};

pub struct Host {
    pub(crate) home: PathBuf,
    /// By root, each with when it was last asked for.
    sessions: Mutex<HashMap<PathBuf, (Arc<Session>, Instant)>>,
    on_load: fn(&Arc<Session>),
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Request {
    /// The project for a call that names no workspace, or why there is none.
    pub root: Result<PathBuf, ToolError>,
    /// Only their tools and arguments are accepted.
    pub sets: Vec<ToolSet>,
    pub tool: String,
    pub params: Value,
    /// The answer is an envelope, and not text.
    pub json: bool,
}

/// One call, as a tool that reaches beyond a project sees it.
pub(crate) struct Errand<'a> {
    pub host: &'a Host,
    pub sets: &'a [ToolSet],
    pub root: &'a Result<PathBuf, ToolError>,
    pub arguments: &'a Arguments,
    pub control: &'a Control,
}

impl Host {
    /// `on_load` is given each session that it opens.
    pub fn new(on_load: fn(&Arc<Session>)) -> Result<Self, ToolError> {
        Ok(Self::in_home(&girder_index::home()?, on_load))
    }

    /// As [`Host::new`], whatever `GIRDER_HOME` says.
    pub fn in_home(home: &Path, on_load: fn(&Arc<Session>)) -> Self {
        Self { home: home.to_owned(), sessions: Mutex::default(), on_load }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// `root` is canonical. Callers share one session for as long as it is loaded.
    pub fn session(&self, root: &Path) -> Result<Arc<Session>, ToolError> {
        let mut sessions = self.sessions();
        if let Some((session, used)) = sessions.get_mut(root) {
            *used = Instant::now();
            return Ok(session.clone());
        }
        let session = Arc::new(Session::open_in(root, &self.home)?);
        (self.on_load)(&session);
        sessions.insert(root.to_owned(), (session.clone(), Instant::now()));
        Ok(session)
    }

    pub fn loaded(&self) -> Vec<PathBuf> {
        let mut roots: Vec<_> = self.sessions().keys().cloned().collect();
        roots.sort();
        roots
    }

    /// Lets go of the projects that no call has asked for in so long. A call that still runs keeps its own.
    pub fn unload(&self, idle: Duration) {
        let unloaded: Vec<_> = self.sessions().extract_if(|_, (_, used)| used.elapsed() >= idle).collect();
        unloaded.iter().for_each(|(_, (session, _))| session.close());
    }

    pub fn call(&self, request: &Request, control: &Control) -> Result<Reply, ToolError> {
        self.call_in(request, &self.root_of(request), control)
    }

    /// As [`Self::call`], rendered, and counted for `girder stats`.
    pub fn answer(&self, request: &Request, control: &Control) -> Result<String, ToolError> {
        let (started, root) = (Instant::now(), self.root_of(request));
        let outcome = self.call_in(request, &root, control).and_then(|reply| {
            let source_bytes = reply.source_bytes;
            let render = || if request.json { envelope(&request.tool, &Ok(reply)).to_string() } else { reply.text() };
            contained(|| Ok((render(), source_bytes)))
        });
        if let Ok(tool) = find_tool(&request.tool, Some(&request.sets)) {
            let (bytes, source_bytes) = outcome.as_ref().map_or((0, 0), |(text, source)| (text.len() as u64, *source));
            let (tool, micros, is_error) =
                (tool.name.to_owned(), started.elapsed().as_micros() as u64, outcome.is_err());
            Usage::new(&self.home).record(&Entry { tool, micros, bytes, source_bytes, is_error });
        }
        outcome.map(|(text, _)| text)
    }

    /// The project that a request is about.
    pub fn root_of(&self, request: &Request) -> Result<PathBuf, ToolError> {
        match request.params[WORKSPACE.name].as_str().filter(|name| !name.is_empty()) {
            Some(name) if request.sets.contains(&ToolSet::Workspaces) => Ok(Registry::new(&self.home).find(name)?.root),
            _ => request.root.clone(),
        }
    }

    fn call_in(
        &self,
        request: &Request,
        root: &Result<PathBuf, ToolError>,
        control: &Control,
    ) -> Result<Reply, ToolError> {
        let (tool, mut params) = (find_tool(&request.tool, Some(&request.sets))?, request.params.clone());
        let is_named = params[WORKSPACE.name].is_string() || params[WORKSPACE.name].is_null();
        if let Some(params) = params.as_object_mut().filter(|_| is_named && request.sets.contains(&ToolSet::Workspaces))
            && params.shift_remove(WORKSPACE.name).is_some_and(|name| name.as_str().is_some_and(|it| !it.is_empty()))
        {
            root.as_ref().map_err(Clone::clone)?;
        }
        let arguments = Arguments::check(tool, &params)?;
        let errand = Errand { host: self, sets: &request.sets, root, arguments: &arguments, control };
        match tool.run {
            Run::Host(run) => contained(|| run(&errand)),
            Run::Graph(_) => errand.session()?.run(tool, &arguments, Some(&errand), control),
        }
    }

    fn sessions(&self) -> MutexGuard<'_, HashMap<PathBuf, (Arc<Session>, Instant)>> {
        self.sessions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Errand<'_> {
    pub(crate) fn session(&self) -> Result<Arc<Session>, ToolError> {
        self.host.session(self.root.as_ref().map_err(Clone::clone)?)
    }
}
