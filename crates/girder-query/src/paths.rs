//! Paths as callers write them.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use globset::GlobBuilder;

use crate::{Error, Graph, NodeId, Result};

impl Graph {
    /// A path as the index spells it, with links followed. It need not exist, but must lie under the root.
    pub fn relative(&self, written: &str) -> Result<String> {
        let root = self.snapshot().root();
        let mut path = PathBuf::new();
        for part in root.join(written.replace('\\', "/")).components() {
            match part {
                Component::ParentDir => drop(path.pop()),
                part => path.push(part),
            }
        }
        let (real, real_root) = (followed(&path), followed(root));
        let inside = real.strip_prefix(real_root).map_err(|_| Error::OutsideRoot(written.to_owned()))?;
        Ok(inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
    }

    pub(crate) fn root_name(&self) -> Cow<'_, str> {
        self.snapshot().root().file_name().unwrap_or_default().to_string_lossy()
    }

    /// The file at a path, or else those whose paths end with it.
    pub(crate) fn files_ending(&self, path: &str) -> Vec<NodeId> {
        let tail = format!("/{path}");
        match self.file_at(path) {
            Some(file) => vec![file],
            None => self.files().filter(|&file| self.file(file).path.ends_with(&tail)).collect(),
        }
    }

    /// The files that a folder, a file or a glob covers. A glob with no `/` matches names at any depth.
    pub fn files_matching(&self, written: &str) -> Result<Vec<NodeId>> {
        let path = self.relative(written)?;
        let mut files = self.files_under(&path);
        if files.is_empty() {
            let anywhere = if path.contains('/') { "" } else { "**/" };
            let glob = |tail| GlobBuilder::new(&format!("{anywhere}{path}{tail}")).literal_separator(true).build();
            let (file, folder) = (glob("")?.compile_matcher(), glob("/**")?.compile_matcher());
            let matches = |path: &str| file.is_match(path) || folder.is_match(path);
            files = self.files().filter(|&id| matches(&self.file(id).path)).collect();
        }
        if files.is_empty() { Err(Error::NoFiles(written.to_owned())) } else { Ok(files) }
    }

    pub(crate) fn code_under(&self, folder: &str) -> Vec<NodeId> {
        self.files_under(folder).into_iter().filter(|&file| !self.node(file).is_document()).collect()
    }

    pub(crate) fn files_under(&self, folder: &str) -> Vec<NodeId> {
        let folder = folder.trim_end_matches('/');
        let (files, prefix) =
            (self.snapshot().files(), if folder.is_empty() { String::new() } else { format!("{folder}/") });
        let from = files.partition_point(|file| file.path < prefix);
        let count = files[from..].partition_point(|file| file.path.starts_with(&prefix));
        self.file_at(folder).into_iter().chain(self.files().skip(from).take(count)).collect()
    }
}

/// A path with the links in its existing part resolved.
fn followed(path: &Path) -> PathBuf {
    let resolved = |existing: &Path| Some(dunce::canonicalize(existing).ok()?.join(path.strip_prefix(existing).ok()?));
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.to_owned())
}

/// Empty for a file at the root.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A file's name up to its first dot.
pub(crate) fn stem_of(path: &str) -> &str {
    path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(path)
}

/// The word by which imports name a file.
pub fn module_name(path: &str) -> &str {
    let mut names = path.rsplit('/').map(stem_of);
    names.find(|name| !matches!(*name, "" | "__init__" | "mod" | "index")).unwrap_or(path)
}
