//! The service's files. It runs for exactly as long as it holds the lock, whatever the others say.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use girder_tools::{ToolError, ToolSet, create_private_folder, write_whole};
use serde::{Deserialize, Serialize};

use super::not_ready;
use crate::output::internal;

/// Whoever asks whether it runs holds the lock for a moment.
const CLAIM_TRIES: u32 = 20;
const CLAIM_PAUSE: Duration = Duration::from_millis(10);

/// It outlives the process, so that the next one has the same port and token.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct State {
    pub(super) pid: u32,
    pub(super) version: String,
    pub(super) port: u16,
    pub(super) token: String,
    /// For the dashboard's address, which browsers remember. It can only read, and ends with the process.
    pub(super) viewer_token: String,
    pub(super) tools: Vec<ToolSet>,
    pub(super) idle_seconds: u64,
}

impl State {
    pub(super) fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub(super) fn dashboard(&self) -> String {
        format!("{}/?token={}", self.url(), self.viewer_token)
    }
}

pub(super) fn secret() -> Result<String, ToolError> {
    let mut bytes = [0_u8; 32];
    getrandom::fill(&mut bytes).map_err(internal)?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

pub(super) struct Folder(PathBuf);

impl Folder {
    pub(super) fn new(home: &Path) -> Self {
        Self(home.join("service"))
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }

    /// Opens one of its files, and keeps what is in it.
    pub(super) fn file(&self, name: &str) -> Result<File, ToolError> {
        let open = |()| File::options().create(true).read(true).append(true).open(self.0.join(name));
        create_private_folder(&self.0).and_then(open).map_err(|error| self.fault(&error))
    }

    /// Takes the lock for the rest of the process.
    pub(super) fn claim(&self) -> Result<(), ToolError> {
        let lock = self.file("lock")?;
        for _ in 0..CLAIM_TRIES {
            match lock.try_lock() {
                Ok(()) => {
                    std::mem::forget(lock);
                    return Ok(());
                }
                Err(TryLockError::WouldBlock) => thread::sleep(CLAIM_PAUSE),
                Err(TryLockError::Error(error)) => return Err(self.fault(&error)),
            }
        }
        Err(not_ready("the service is running already; `girder service stop` ends it"))
    }

    pub(super) fn is_claimed(&self) -> bool {
        File::open(self.0.join("lock")).is_ok_and(|lock| match lock.try_lock_shared() {
            Ok(()) => lock.unlock().is_err(),
            Err(error) => matches!(error, TryLockError::WouldBlock),
        })
    }

    pub(super) fn last_state(&self) -> Option<State> {
        serde_json::from_slice(&fs::read(self.0.join("state.json")).ok()?).ok()
    }

    /// Only the user can read it.
    pub(super) fn publish(&self, state: &State) -> Result<(), ToolError> {
        let json = serde_json::to_vec_pretty(state).map_err(internal)?;
        write_whole(&self.0.join("state.json"), &json).map_err(|error| self.fault(&error))
    }

    fn fault(&self, error: &io::Error) -> ToolError {
        not_ready(format!("{}: {error}; set GIRDER_HOME to a folder that may be written", self.0.display()))
    }
}
