//! Modules and packages by the names that imports give them.

use girder_index::Control;
use girder_model::{Certainty, SiteKind};

use crate::graph::sorted;
use crate::paths::{folder_of, stem_of};
use crate::{Graph, NodeId, Relatives, Result, Use};

/// The files that stand for their folder.
pub(crate) const INDEXES: &[&str] = &["__init__", "index", "lib", "mod"];

pub(crate) enum Module {
    /// None, if the name fits nothing.
    Files(Vec<NodeId>),
    /// All that is under the folders of a package with no file of its own.
    Package(Vec<NodeId>),
}

impl Graph {
    /// What a name such as `flask.helpers` or `tokio::sync::mpsc` leads to, going by the paths of files.
    pub(crate) fn module(&self, name: &[&str]) -> Module {
        let root = self.root_name();
        let is_named = |folder: &str, stem: Option<&str>| {
            let folders = folder.split('/').filter(|folder| !matches!(*folder, "" | "src"));
            let mut parts = [&*root].into_iter().chain(folders).chain(stem).rev();
            name.iter().rev().all(|&wanted| parts.next().is_some_and(|part| part.replace('-', "_") == wanted))
        };
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for file in self.code_files().filter(|_| !name.is_empty()) {
            let path = &self.file(file).path;
            let (folder, stem) = (folder_of(path), stem_of(path));
            match is_named(folder, None) {
                true if INDEXES.contains(&stem) => files.push(file),
                true if !folder.is_empty() => folders.push(folder),
                _ => files.extend(is_named(folder, Some(stem)).then_some(file)),
            }
        }
        if !files.is_empty() || folders.is_empty() {
            return Module::Files(files);
        }
        let folders = sorted(folders);
        Module::Package(sorted(folders.into_iter().flat_map(|it| self.code_under(it)).collect()))
    }

    /// The importers of a package of the project's or of an outside one, and of the packages below it.
    pub fn importers_of_package(&self, name: &str, control: &Control) -> Result<Option<Relatives>> {
        let is_within =
            |path: &str| path.strip_prefix(name).is_some_and(|rest| rest.chars().take(1).all(|it| "./".contains(it)));
        let mut uses = self.gather(control, |file| {
            if self.node(file).semantics().imports_names_only {
                return Ok(Vec::new());
            }
            let named = self.sites(file)?.filter(|it| it.link.kind == SiteKind::Import && is_within(&it.answer.name));
            Ok(named.map(|site| Use::new(site.id, Certainty::Must)).collect())
        })?;
        let parts: Vec<&str> = name.split(['.', ':', '/']).filter(|part| !part.is_empty()).collect();
        let (Module::Files(files) | Module::Package(files)) = self.module(&parts);
        let is_known = !uses.is_empty() || !files.is_empty();
        let with_package = |file: NodeId| match &self.file(file).path {
            path if INDEXES.contains(&stem_of(path)) => self.code_under(folder_of(path)),
            _ => vec![file],
        };
        for file in sorted(files.into_iter().flat_map(with_package).collect()) {
            uses.extend(self.importers(file)?.items.into_iter().flat_map(|item| item.uses));
        }
        Ok(is_known.then(|| Relatives { items: self.by_owner(uses), outside: Vec::new() }))
    }
}
