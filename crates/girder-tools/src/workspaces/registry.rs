//! The checkouts that the user has opened. Later releases must still read the file.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use girder_index::{create_private_folder, write_whole};
use serde::{Deserialize, Serialize};

use crate::views::some;
use crate::{ErrorCode, ToolError};

const VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Workspace {
    pub name: String,
    pub root: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    workspaces: Vec<Workspace>,
}

pub(crate) struct Registry {
    path: PathBuf,
}

impl Registry {
    pub(crate) fn new(home: &Path) -> Self {
        Self { path: home.join("workspaces.json") }
    }

    /// By name.
    pub(crate) fn all(&self) -> Result<Vec<Workspace>, ToolError> {
        let text = match fs::read_to_string(&self.path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(Vec::new());
            }
            text => text.map_err(|error| self.fault(error))?,
        };
        let stored: Stored =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| self.fault(error))?;
        if stored.version > VERSION { Err(self.fault("a newer Girder wrote it")) } else { Ok(stored.workspaces) }
    }

    /// By its name or its root. Nothing on disk is looked at, so no other folder can be named.
    pub(crate) fn find(&self, name: &str) -> Result<Workspace, ToolError> {
        let all = self.all()?;
        all.iter().find(|it| it.name == name || it.root == Path::new(name)).cloned().ok_or_else(|| {
            let known =
                if all.is_empty() { "none is".to_owned() } else { some(all.iter().map(|it| &it.name), 30) + " are" };
            let message =
                format!("no workspace `{name}` is open ({known}); the user adds one with `girder workspace open PATH`");
            ToolError::new(ErrorCode::NotFound, message)
        })
    }

    /// Without a name, a new one is called after its folder.
    pub(crate) fn add(&self, root: &Path, name: Option<&str>) -> Result<Workspace, ToolError> {
        self.change(|all| {
            let earlier = all.extract_if(.., |it| it.root == root).next();
            let is_free = |name: &String| all.iter().all(|it| it.name != *name);
            let folder = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let mut numbered = [folder.clone()].into_iter().chain((2..).map(|number| format!("{folder}-{number}")));
            let name = name
                .map(str::to_owned)
                .or(earlier.map(|it| it.name))
                .or_else(|| numbered.find(is_free))
                .unwrap_or_default();
            if !is_free(&name) || name.is_empty() || name.contains(['/', '\\']) {
                return Err(ToolError::invalid(format!("`{name}` cannot be the name: it is taken, empty or a path")));
            }
            Ok(all.push_mut(Workspace { name, root: root.to_owned() }).clone())
        })
    }

    pub(crate) fn remove(&self, root: &Path) -> Result<(), ToolError> {
        self.change(|all| {
            all.retain(|it| it.root != root);
            Ok(())
        })
    }

    fn change<T>(&self, edit: impl FnOnce(&mut Vec<Workspace>) -> Result<T, ToolError>) -> Result<T, ToolError> {
        let lock = create_private_folder(self.path.parent().unwrap_or(&self.path))
            .and_then(|()| File::create(self.path.with_extension("lock")))
            .and_then(|file| file.lock().map(|()| file))
            .map_err(|error| self.fault(error))?;
        let changed = self.all().and_then(|mut workspaces| {
            let outcome = edit(&mut workspaces)?;
            workspaces.sort_by(|a, b| a.name.cmp(&b.name));
            let json = serde_json::to_vec_pretty(&Stored { version: VERSION, workspaces })
                .map_err(|error| self.fault(error))?;
            write_whole(&self.path, &json).map(|()| outcome).map_err(|error| self.fault(error))
        });
        lock.unlock().ok();
        changed
    }

    fn fault(&self, cause: impl std::fmt::Display) -> ToolError {
        ToolError::new(ErrorCode::Io, format!("{}: {cause}", self.path.display()))
    }
}
