//! From an import path to a package: the files of one folder that declare one name.

use girder_model::{FileId, Imported, Layout, Manifest, ModuleId, SourceFile};
use rustc_hash::{FxHashMap, FxHashSet};

use super::constraints::is_named_for_another_build;
use crate::paths;

#[derive(Default)]
pub(super) struct Packages {
    packages: Vec<Package>,
    /// The package in each folder that an import means.
    importable: FxHashMap<String, ModuleId>,
    by_file: FxHashMap<FileId, ModuleId>,
    dormant: FxHashSet<FileId>,
    /// The path that each `go.mod` declares, by its folder.
    modules: FxHashMap<String, String>,
    module_folders: FxHashMap<String, String>,
}

struct Package {
    folder: String,
    name: String,
    /// Without its tests, which importers do not get.
    files: Vec<FileId>,
    tests: Vec<FileId>,
}

impl Packages {
    pub(super) fn new(files: &[SourceFile], manifests: &[Manifest]) -> Self {
        let mut this = Self::default();
        let mut ids: FxHashMap<(&str, &str), ModuleId> = FxHashMap::default();
        for file in files {
            let (folder, name) = (paths::parent(file.path), file.header.package.as_deref().unwrap_or_default());
            let id = *ids.entry((folder, name)).or_insert_with(|| {
                this.packages.push(Package {
                    folder: folder.to_owned(),
                    name: name.to_owned(),
                    files: Vec::new(),
                    tests: Vec::new(),
                });
                ModuleId::new(this.packages.len() - 1)
            });
            let package = &mut this.packages[id.index()];
            if file.path.ends_with("_test.go") { &mut package.tests } else { &mut package.files }.push(file.id);
            this.by_file.insert(file.id, id);
            if file.header.is_dormant || is_named_for_another_build(paths::file_name(file.path)) {
                this.dormant.insert(file.id);
            }
        }
        // Beside a library, a `main` is a generator that no build includes.
        let rank = |package: &Package| (!package.files.is_empty(), package.name != "main", package.files.len());
        for (index, package) in this.packages.iter().enumerate() {
            let best = this.importable.entry(package.folder.clone()).or_insert(ModuleId::new(index));
            if rank(package) > rank(&this.packages[best.index()]) {
                *best = ModuleId::new(index);
            }
        }
        for manifest in manifests.iter().filter(|manifest| paths::file_name(manifest.path) == "go.mod") {
            if let Some(path) = module_path(manifest.text) {
                this.modules.insert(paths::parent(manifest.path).to_owned(), path.to_owned());
                this.module_folders.entry(path.to_owned()).or_insert_with(|| paths::parent(manifest.path).to_owned());
            }
        }
        this
    }

    fn at(&self, folder: &str, relative: &str) -> Option<ModuleId> {
        self.importable.get(&paths::join(folder, relative)?).copied()
    }
}

impl Layout for Packages {
    fn import(&self, from: FileId, path: &str) -> Imported {
        let folder = self.by_file.get(&from).map_or("", |package| &self.packages[package.index()].folder);
        if path.starts_with('.') {
            return self.at(folder, path).map_or(Imported::Missing, Imported::Module);
        }
        let own = paths::ancestors(folder).find_map(|folder| self.modules.get_key_value(folder));
        let in_module = paths::ancestors(path).find_map(|prefix| {
            let own_folder = own.filter(|(_, declared)| *declared == prefix).map(|(folder, _)| folder);
            // The standard library's own module is named for none of its packages.
            let folder = own_folder.or(self.module_folders.get(if prefix.is_empty() { "std" } else { prefix }))?;
            self.at(folder, &path[prefix.len()..])
        });
        let vendored = || self.at(own.map_or("", |(folder, _)| folder), &format!("vendor/{path}"));
        // With no `go.mod`, the repository's own path is not written anywhere.
        let by_suffix = || {
            let is_remote = own.is_none() && path.split('/').next().is_some_and(|host| host.contains('.'));
            path.match_indices('/').skip(2).find_map(|(slash, _)| self.at("", &path[slash..]).filter(|_| is_remote))
        };
        in_module.or_else(vendored).or_else(by_suffix).map_or_else(|| Imported::outside(path), Imported::Module)
    }

    fn files(&self, module: ModuleId) -> &[FileId] {
        let package = &self.packages[module.index()];
        if package.files.is_empty() { &package.tests } else { &package.files }
    }

    fn package_of(&self, file: FileId) -> Option<ModuleId> {
        self.by_file.get(&file).copied()
    }

    fn is_dormant(&self, file: FileId) -> bool {
        self.dormant.contains(&file)
    }

    fn declared_name(&self, module: ModuleId) -> Option<&str> {
        Some(&self.packages[module.index()].name)
    }
}

pub(super) fn module_path(manifest: &str) -> Option<&str> {
    let declared = manifest.lines().find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next());
    declared.map(|path| path.trim_matches('"'))
}

pub(super) fn requirements(manifest: &str) -> Option<crate::Requirements> {
    let (mut dependencies, mut is_in_block) = (Vec::new(), false);
    for line in manifest.lines().map(str::trim).filter(|line| !line.starts_with("//") && !line.ends_with("// indirect"))
    {
        let rest = if is_in_block { Some(line) } else { line.strip_prefix("require") };
        match rest.and_then(|rest| rest.split_whitespace().next()) {
            Some(bracket @ ("(" | ")")) => is_in_block = bracket == "(",
            path => dependencies.extend(path.map(|path| path.trim_matches('"').to_owned())),
        }
    }
    Some(crate::Requirements { name: module_path(manifest)?.to_owned(), dependencies })
}
