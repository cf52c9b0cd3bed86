//! Adds Girder to coding agents' config files, checks it there, and takes it out again.
//!
//! Each agent is a data file in the top-level `setup/`. [`install`] turns it into items (a server entry, hooks,
//! permissions), brings each config in line with them, and keeps a record of what it wrote. [`uninstall`] works from
//! that record alone. [`doctor`] starts what the configs name.
//!
//! # Invariants
//!
//! - Nothing is known of the graph: tool names come from the caller.
//! - Nothing is written outside the home folder, or a `GIRDER_HOME` that the user set, whatever links lead there.
//! - Only what the record lists is ever replaced or removed, and only with `force` once the user has changed it.
//! - Every edit is read back. Unless it means exactly the old config plus the intended change, nothing is written.
//! - A dry run takes the same path as a real one, and differs only inside `Disk`.
//! - One file's failure is a line in the report, and stops no other file.

mod agent;
mod disk;
mod doctor;
mod flags;
mod format;
mod instructions;
mod item;
mod launch;
mod machine;
mod memory;
mod merge;
mod record;
mod report;
mod setup;
mod skills;

use std::io;
use std::path::PathBuf;

pub use agent::{agent_ids, detected_agents};
pub use doctor::{Diagnosis, doctor};
pub use memory::{disable_memory, enable_memory, sync_memory};
pub use report::Report;
pub use setup::{install, uninstall};

/// What to work on.
pub struct Scope {
    /// Names from [`agent_ids`]; none means all.
    pub agents: Vec<String>,
    /// The absolute root of the project at hand, if there is one.
    pub project: Option<PathBuf>,
    /// Whether the user named that project, rather than happening to be in it.
    pub project_is_given: bool,
    /// The names of the read-only tools.
    pub tools: Vec<String>,
    /// The opt-in sets of tools for the servers to offer.
    pub sets: Vec<String>,
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub dry_run: bool,
    /// Also replace or remove what setup wrote and the user then changed.
    pub force: bool,
    pub allow_tools: bool,
    /// Servers follow changes to files as they happen.
    pub watch: bool,
    /// Servers leave their work to one service.
    pub shared: bool,
    pub skills: bool,
}

/// What went wrong, in the user's words.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self(error.to_string())
    }
}

type Result<T> = std::result::Result<T, Error>;
