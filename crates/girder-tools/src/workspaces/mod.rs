//! `manage_workspace`, and what the command line and the dashboard ask of workspaces.

mod across;
mod health;
mod registry;

use std::path::{Path, PathBuf};

use girder_index::Control;
use serde::Serialize;
use serde_json::json;

pub(crate) use self::across::Across;
pub(crate) use self::registry::Registry;
use self::registry::Workspace;
use crate::host::Errand;
use crate::reply::Stated;
use crate::{ErrorCode, Host, Reply, ToolError};

pub(crate) fn manage(errand: &Errand) -> Result<Reply, ToolError> {
    let (host, control) = (errand.host, errand.control);
    let operation = errand.arguments.text("operation").unwrap_or("list");
    if operation == "list" {
        return host.workspaces();
    }
    let registry = Registry::new(&host.home);
    let Workspace { name, root } = registry.find(&errand.root.as_ref().map_err(Clone::clone)?.to_string_lossy())?;
    match operation {
        "remove" => {
            registry.remove(&root)?;
            let text = format!("removed {name} from the workspaces; its files are untouched");
            Ok(Reply::new(Stated::new(json!({"name": name, "root": root, "removed": true}), text)))
        }
        "health" => health::of(host, &name, &root, control),
        _ => errand.session()?.index(operation == "rebuild", control),
    }
}

impl Host {
    /// Adds a checkout to those that tools can name. Only for the user's own command.
    pub fn open_workspace(&self, root: &Path, name: Option<&str>, control: &Control) -> Result<Reply, ToolError> {
        let indexed = self.session(root)?.index(false, control)?;
        let Workspace { name, .. } = Registry::new(&self.home).add(root, name)?;
        let mut result = indexed.json();
        result["name"] = json!(name);
        Ok(Reply::new(Stated::new(result, format!("opened {name}\n{}", indexed.text()))))
    }

    /// The project for a caller that has none of its own: the only workspace.
    pub fn sole_workspace(&self) -> Result<PathBuf, ToolError> {
        match &Registry::new(&self.home).all()?[..] {
            [only] => Ok(only.root.clone()),
            [] => Err(ToolError::new(
                ErrorCode::NotFound,
                "no workspace is open; the user adds one with `girder workspace open PATH`",
            )),
            all => Err(ToolError::invalid(format!(
                "pass `workspace`, one of: {}",
                crate::views::some(all.iter().map(|it| &it.name), 30)
            ))),
        }
    }

    pub fn workspace_root(&self, name: &str) -> Result<PathBuf, ToolError> {
        Ok(Registry::new(&self.home).find(name)?.root)
    }

    /// Opens no index.
    pub fn workspaces(&self) -> Result<Reply, ToolError> {
        #[derive(Serialize)]
        struct Listed {
            #[serde(flatten)]
            workspace: Workspace,
            exists: bool,
        }
        let listed = |workspace: Workspace| Listed { exists: workspace.root.is_dir(), workspace };
        let all: Vec<Listed> = Registry::new(&self.home).all()?.into_iter().map(listed).collect();
        let line = |it: &Listed| {
            format!(
                "{}  {}{}\n",
                it.workspace.name,
                it.workspace.root.display(),
                if it.exists { "" } else { "  (gone)" }
            )
        };
        let text = if all.is_empty() {
            "none; `girder workspace open PATH` adds one".to_owned()
        } else {
            all.iter().map(line).collect()
        };
        Ok(Reply::new(Stated::new(json!({"workspaces": all}), text)))
    }
}
