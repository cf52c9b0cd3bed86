//! `girder workspace`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use girder_tools::{Request, ToolSet, find_root};
use serde_json::json;

use crate::commands::{host, root_with};
use crate::job;
use crate::output::{Failure, print_line, render};

#[derive(Subcommand)]
pub(crate) enum Action {
    /// List the checkouts that tools can name
    List,
    /// Index a checkout, and add it to them
    Open {
        /// Its root [default: as for -C]
        path: Option<PathBuf>,
        /// What to call it [default: its folder's name]
        #[arg(long)]
        name: Option<String>,
    },
    /// Bring a workspace's index up to date
    Refresh(Which),
    /// Parse all of its files again
    Rebuild(Which),
    /// Show its status, how certain its calls are, and which workspaces it depends on
    Health(Which),
    /// Take it off the list; its files are not touched
    Remove(Which),
}

#[derive(Args)]
pub(crate) struct Which {
    /// Its name or its root [default: the project at hand]
    workspace: Option<String>,
}

impl Action {
    pub(crate) fn run(&self, root: Option<&Path>, json: bool) -> (&'static str, Result<(), Failure>) {
        let (name, which) = match self {
            Self::Open { path, name } => {
                return ("workspace open", open(root_with(root, path.as_deref()), name.clone(), json));
            }
            Self::List => ("workspace list", &None),
            Self::Refresh(which) => ("workspace refresh", &which.workspace),
            Self::Rebuild(which) => ("workspace rebuild", &which.workspace),
            Self::Health(which) => ("workspace health", &which.workspace),
            Self::Remove(which) => ("workspace remove", &which.workspace),
        };
        (name, manage(name, which.as_deref(), root, json))
    }
}

fn open(root: Option<PathBuf>, name: Option<String>, json: bool) -> Result<(), Failure> {
    let (host, root) = (host()?, find_root(root.as_deref())?);
    let reply = job::run(None, move |control| host.open_workspace(&root, name.as_deref(), control))?;
    Ok(print_line(render("workspace open", reply, json))?)
}

fn manage(name: &str, which: Option<&str>, root: Option<&Path>, json: bool) -> Result<(), Failure> {
    let host = host()?;
    let by_path = |which: &str| find_root(root_with(root, Some(Path::new(which))).as_deref());
    let root = which.map_or_else(
        || find_root(root),
        |which| host.workspace_root(which).or_else(|error| by_path(which).or(Err(error))),
    );
    let params = json!({"operation": name.trim_start_matches("workspace ")});
    let request = Request { root, sets: vec![ToolSet::Workspaces], tool: "manage_workspace".to_owned(), params, json };
    Ok(print_line(render(name, job::run(None, move |control| host.call(&request, control))?, json))?)
}
