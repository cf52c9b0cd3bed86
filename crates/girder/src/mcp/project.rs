//! A session, with the indexing that runs behind its calls.

use std::path::Path;
use std::thread;

use girder_tools::{Control, Session, ToolError};
use serde_json::Value;
use tokio::sync::watch;
use tokio::task::spawn_blocking;

use crate::output::internal;
use crate::watch::{Fallback, follow};
use crate::{commands, embeddings, job};

pub(super) struct Project {
    session: &'static Session,
    /// The control of the background indexing, while it runs. No call can cancel it.
    background: watch::Sender<Option<Control>>,
}

impl Project {
    /// Opens a root and starts to index it.
    pub(super) fn open(root: Option<&Path>, watch: bool) -> Result<Self, ToolError> {
        let project = Self { session: commands::open(root)?, background: watch::Sender::new(None) };
        if watch {
            let session = project.session;
            session.watch();
            thread::Builder::new().spawn(|| follow(session, Fallback::Calls, |_| Ok(())).is_ok()).map_err(internal)?;
        }
        embeddings::keep_up(project.session)?;
        project.index_in_background();
        Ok(project)
    }

    /// The text of a tool's answer.
    pub(super) async fn call(&self, tool: &'static str, params: Value, control: Control) -> Result<String, ToolError> {
        // Waiting here keeps the work in the background, where giving up on this call does not lose it.
        self.background.subscribe().wait_for(Option::is_none).await.map(drop).map_err(internal)?;
        let session = self.session;
        spawn_blocking(move || Ok(session.call(tool, &params, &control)?.text())).await.map_err(internal)?
    }

    pub(super) fn rest(&self) {
        self.session.rest();
    }

    /// Stops a call. Any indexing that it had begun goes on in the background, so that a retry can succeed.
    pub(super) fn abandon(&self, call: &Control) {
        call.cancel();
        self.index_in_background();
    }

    /// The indexing that a call is waiting for or doing.
    pub(super) fn indexing(&self, call: &Control) -> Option<String> {
        self.background.borrow().as_ref().map(job::describe).or_else(|| job::indexing(call))
    }

    fn index_in_background(&self) {
        if self.background.borrow().is_some() {
            return;
        }
        let control = Control::default();
        self.background.send_replace(Some(control.clone()));
        let (session, background) = (self.session, self.background.clone());
        let indexing = spawn_blocking(move || session.index(false, &control).map(drop));
        tokio::spawn(async move {
            // The next call meets the same fault, and has someone to tell.
            let _ = indexing.await;
            background.send_replace(None);
        });
    }
}
