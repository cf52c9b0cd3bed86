//! Packages, which files declare wherever they lie.

use girder_model::{FileId, Imported, Layout, ModuleId, SourceFile};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Packages {
    /// Each with its files. One that only leads to others has none.
    packages: Vec<(String, Vec<FileId>)>,
    by_name: FxHashMap<String, ModuleId>,
    by_file: FxHashMap<FileId, ModuleId>,
}

impl Packages {
    pub(super) fn new(files: &[SourceFile]) -> Self {
        let mut this = Self::default();
        for file in files {
            let name = file.header.package.as_deref().unwrap_or_default();
            name.match_indices('.').for_each(|(dot, _)| _ = this.named(&name[..dot]));
            let package = this.named(name);
            this.packages[package.index()].1.push(file.id);
            this.by_file.insert(file.id, package);
        }
        this
    }

    fn named(&mut self, name: &str) -> ModuleId {
        self.by_name.get(name).copied().unwrap_or_else(|| {
            let id = ModuleId::new(self.packages.len());
            self.packages.push((name.to_owned(), Vec::new()));
            self.by_name.insert(name.to_owned(), id);
            id
        })
    }
}

impl Layout for Packages {
    fn import(&self, _from: FileId, path: &str) -> Imported {
        match self.by_name.get(path).filter(|&&package| !self.files(package).is_empty()) {
            Some(&package) => Imported::Module(package),
            None => Imported::outside(if path.starts_with("java.") { "java" } else { path }),
        }
    }

    fn files(&self, module: ModuleId) -> &[FileId] {
        &self.packages[module.index()].1
    }

    fn submodule(&self, module: ModuleId, name: &str) -> Option<ModuleId> {
        self.by_name.get(&format!("{}.{name}", self.packages[module.index()].0)).copied()
    }

    fn package_of(&self, file: FileId) -> Option<ModuleId> {
        self.by_file.get(&file).copied()
    }

    fn implicit_import(&self, _from: FileId, name: &str) -> Imported {
        match self.by_name.get(name) {
            Some(&package) => Imported::Module(package),
            None if name == "java" => Imported::outside(name),
            None => Imported::Missing,
        }
    }
}
