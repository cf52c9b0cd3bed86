//! Asking git, without letting it write in the repository or start the repository's helper programs.

mod diff;
mod repository;

use std::path::Path;
use std::process::{Command, Output, Stdio};

pub use diff::{ChangedFile, Diff, changed};
pub(crate) use repository::{Repository, twins_in_other_work_trees};

use crate::{Error, Result};

/// For this folder's repository, whatever the environment says.
pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.args(["-c", "core.fsmonitor=false"]).args(arguments).current_dir(folder).stdin(Stdio::null());
    command.envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_NO_LAZY_FETCH", "1"), ("GIT_TERMINAL_PROMPT", "0")]);
    // Git sets these for its hooks, and they would send us to another repository than the folder's.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"] {
        command.env_remove(variable);
    }
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command
}

fn not_run(error: std::io::Error) -> Error {
    Error::Git(format!("cannot run git: {error}; check that it is installed and on PATH"))
}

fn run(folder: &Path, arguments: &[&str]) -> Result<String> {
    printed(command(folder, arguments).output().map_err(not_run)?, arguments)
}

/// For the commands that say "there is none" by exiting with 1.
fn ask(folder: &Path, arguments: &[&str]) -> Result<Option<String>> {
    let output = command(folder, arguments).output().map_err(not_run)?;
    if output.status.code() == Some(1) { Ok(None) } else { printed(output, arguments).map(Some) }
}

fn printed(output: Output, arguments: &[&str]) -> Result<String> {
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Git(format!("git {} failed: {}", arguments[0], complaint.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
}
