//! Crates and their trees of files, from `Cargo.toml` and `mod` declarations.

use std::collections::VecDeque;

use girder_model::{FileId, Imported, LIBRARY_FOLDER, Layout, Manifest, ModuleId, SourceFile};
use rustc_hash::FxHashMap;
use toml_edit::{DocumentMut, Item, TableLike};

use crate::paths;

/// A `mod` declaration is imported as one of these, then the inline modules around it and its name or `#[path]`.
pub(super) const MODULE_PREFIX: &str = "mod ";
pub(super) const PATH_PREFIX: &str = "path ";

/// Each file is a module.
pub(super) struct Crates {
    modules: Vec<Module>,
    by_path: FxHashMap<String, ModuleId>,
    by_file: FxHashMap<FileId, ModuleId>,
    packages: Vec<Package>,
}

struct Module {
    file: FileId,
    path: String,
    package: Option<usize>,
    /// None until the file has been placed in a crate.
    root: Option<ModuleId>,
    /// The file that declares it, and the inline modules in that file on the way.
    parent: Option<(ModuleId, Vec<String>)>,
    /// Its submodules are beside it rather than in a folder of its name.
    owns_folder: bool,
}

struct Package {
    folder: String,
    name: String,
    library: Option<ModuleId>,
    is_2015: bool,
    /// By the name that code uses: the package's own name, and whether it is one of the repository's.
    dependencies: FxHashMap<String, (String, bool)>,
    library_name: String,
}

impl Crates {
    pub(super) fn new(files: &[SourceFile], manifests: &[Manifest]) -> Self {
        let module = |file: &SourceFile| {
            let owns_folder = paths::file_name(file.path) == "mod.rs";
            Module { file: file.id, path: file.path.to_owned(), package: None, root: None, parent: None, owns_folder }
        };
        let ids = || files.iter().enumerate().map(|(index, file)| (file, ModuleId::new(index)));
        let mut this = Self {
            modules: files.iter().map(module).collect(),
            by_path: ids().map(|(file, id)| (file.path.to_owned(), id)).collect(),
            by_file: ids().map(|(file, id)| (file.id, id)).collect(),
            packages: Vec::new(),
        };
        let mut roots = this.read_manifests(manifests);
        let by_folder: FxHashMap<&str, usize> =
            this.packages.iter().enumerate().map(|(index, one)| (one.folder.as_str(), index)).collect();
        for (index, module) in this.modules.iter_mut().enumerate() {
            module.package =
                paths::ancestors(paths::parent(&module.path)).find_map(|folder| by_folder.get(folder).copied());
            let folder = module.package.map_or("", |package| &this.packages[package].folder);
            if is_default_root(module.path[folder.len()..].trim_start_matches('/')) {
                roots.push(ModuleId::new(index));
            }
        }
        // Whatever no crate declares is left: shallow files first, since they may declare the others.
        let mut rest: Vec<ModuleId> = ids().map(|(_, id)| id).collect();
        rest.sort_by_key(|id| {
            let module = &this.modules[id.index()];
            (
                module.path.matches('/').count() - usize::from(module.owns_folder && module.path.contains('/')),
                files[id.index()].header.submodules.is_empty(),
            )
        });
        let declared = roots.len();
        for (position, start) in roots.into_iter().chain(rest).enumerate() {
            if this.modules[start.index()].root.is_none() {
                this.place(start, position < declared, files);
            }
        }
        this
    }

    /// Gives the crate roots that the manifests name, libraries first.
    fn read_manifests(&mut self, manifests: &[Manifest]) -> Vec<ModuleId> {
        let cargo = manifests.iter().filter(|manifest| paths::file_name(manifest.path) == "Cargo.toml");
        let documents: Vec<(&str, DocumentMut)> =
            cargo.filter_map(|one| Some((paths::parent(one.path), one.text.parse().ok()?))).collect();
        let by_folder: FxHashMap<&str, &DocumentMut> =
            documents.iter().map(|(folder, document)| (*folder, document)).collect();
        let mut targets = Vec::new();
        for (folder, document) in &documents {
            let Some(name) = text_at(document.as_item(), &["package", "name"]) else { continue };
            let workspace =
                paths::ancestors(folder).filter_map(|one| by_folder.get(one)).find(|one| one.contains_key("workspace"));
            let file = |path: &str| self.by_path.get(&paths::join(folder, path)?).copied();
            let listed = ["bin", "test", "example", "bench"]
                .into_iter()
                .filter_map(|kind| document.get(kind)?.as_array_of_tables());
            targets.extend(listed.flatten().filter_map(|target| file(target.get("path")?.as_str()?)));
            let edition = document.get("package").and_then(|package| package.get("edition"));
            self.packages.push(Package {
                folder: (*folder).to_owned(),
                name: name.to_owned(),
                library: file(text_at(document.as_item(), &["lib", "path"]).unwrap_or("src/lib.rs")),
                is_2015: edition.is_none_or(|edition| edition.as_str() == Some("2015")),
                dependencies: dependencies(document, workspace.map_or(document, |workspace| workspace)),
                library_name: text_at(document.as_item(), &["lib", "name"]).unwrap_or(name).replace('-', "_"),
            });
        }
        let libraries = self.packages.iter().filter(|package| package.folder.starts_with(LIBRARY_FOLDER));
        let libraries: Vec<String> = libraries.map(|package| package.name.clone()).collect();
        for (name, is_local) in self.packages.iter_mut().flat_map(|package| package.dependencies.values_mut()) {
            *is_local |= libraries.contains(name);
        }
        self.packages.iter().filter_map(|package| package.library).chain(targets).collect()
    }

    /// Places a file and all that it declares. One that is not a known root may belong to the module of its folder.
    fn place(&mut self, start: ModuleId, is_root: bool, files: &[SourceFile]) {
        let module = &self.modules[start.index()];
        let folder = paths::parent(if module.owns_folder { paths::parent(&module.path) } else { &module.path });
        let candidates = [
            format!("{folder}/mod.rs"),
            format!("{folder}.rs"),
            format!("{folder}/lib.rs"),
            format!("{folder}/main.rs"),
        ];
        let placed = candidates.iter().filter_map(|path| self.by_path.get(path).copied());
        let parent = placed.into_iter().find(|parent| !is_root && self.modules[parent.index()].root.is_some());
        let root = parent.and_then(|parent| self.modules[parent.index()].root).unwrap_or(start);
        let module = &mut self.modules[start.index()];
        (module.root, module.parent) = (Some(root), parent.map(|parent| (parent, Vec::new())));
        module.owns_folder |= parent.is_none();
        let mut pending = VecDeque::from([start]);
        while let Some(declaring) = pending.pop_front() {
            for declaration in &files[declaring.index()].header.submodules {
                let Some(child) =
                    self.declared(declaring, declaration).filter(|child| self.modules[child.index()].root.is_none())
                else {
                    continue;
                };
                let (is_by_path, inline, _) = split_declaration(declaration);
                let module = &mut self.modules[child.index()];
                module.root = Some(root);
                module.parent = Some((declaring, inline.into_iter().map(str::to_owned).collect()));
                module.owns_folder |= is_by_path;
                pending.push_back(child);
            }
        }
    }

    fn declared(&self, from: ModuleId, declaration: &str) -> Option<ModuleId> {
        let (is_by_path, inline, name) = split_declaration(declaration);
        let module = &self.modules[from.index()];
        let is_beside = module.owns_folder || (is_by_path && inline.is_empty());
        let base = if is_beside { paths::parent(&module.path) } else { module.path.trim_end_matches(".rs") };
        let stem = paths::join(&paths::join(base, &inline.join("/"))?, name)?;
        let endings = if is_by_path { &[""][..] } else { &[".rs", "/mod.rs"] };
        endings.iter().find_map(|ending| self.by_path.get(&format!("{stem}{ending}"))).copied()
    }

    fn ancestor(&self, from: ModuleId, levels: usize) -> Imported {
        let (mut module, mut inline) = (from, Vec::new());
        for _ in 0..levels {
            if inline.pop().is_none() {
                let Some(parent) = self.modules[module.index()].parent.clone() else { return Imported::Missing };
                (module, inline) = parent;
            }
        }
        Imported::Within(module, inline)
    }

    fn dependency(&self, from: ModuleId, name: &str) -> Imported {
        if matches!(name, "std" | "core" | "alloc" | "proc_macro") {
            return Imported::outside("std");
        }
        let Some(package) = self.modules[from.index()].package.map(|package| &self.packages[package]) else {
            return Imported::Missing;
        };
        let local = |(used_as, (package, is_local)): (&String, &(String, bool))| {
            let found = self.packages.iter().find(|one| *is_local && one.name == *package)?;
            let is_renamed = *used_as != package.replace('-', "_");
            found.library.filter(|_| if is_renamed { used_as == name } else { found.library_name == name })
        };
        let own = package.library.filter(|_| package.library_name == name);
        let named = || package.dependencies.get_key_value(name).and_then(local);
        let under_another_name =
            || package.dependencies.iter().filter(|(_, (_, is_local))| *is_local).filter_map(local).min();
        match own.or_else(named).or_else(under_another_name) {
            Some(library) => Imported::Module(library),
            None if package.dependencies.contains_key(name) => Imported::outside(name),
            None => Imported::Missing,
        }
    }
}

impl Layout for Crates {
    fn import(&self, from: FileId, path: &str) -> Imported {
        let Some(&from) = self.by_file.get(&from) else { return Imported::Missing };
        match path {
            "crate" => self.modules[from.index()].root.map_or(Imported::Missing, Imported::Module),
            _ if path.starts_with(MODULE_PREFIX) || path.starts_with(PATH_PREFIX) => {
                self.declared(from, path).map_or(Imported::Missing, Imported::Module)
            }
            _ if path.split("::").all(|part| part == "super") => self.ancestor(from, path.split("::").count()),
            _ => self.implicit_import(self.modules[from.index()].file, path),
        }
    }

    fn files(&self, module: ModuleId) -> &[FileId] {
        std::slice::from_ref(&self.modules[module.index()].file)
    }

    fn implicit_import(&self, from: FileId, name: &str) -> Imported {
        let Some(&from) = self.by_file.get(&from) else { return Imported::Missing };
        let module = &self.modules[from.index()];
        let is_2015 = module.package.is_some_and(|package| self.packages[package].is_2015);
        match (self.dependency(from, name), module.root) {
            // There, a `use` starts at the crate's root.
            (Imported::Missing, Some(root)) if is_2015 && root != from => Imported::Within(root, vec![name.to_owned()]),
            (found, _) => found,
        }
    }

    /// The globals are macros: a crate's own, then those of the libraries that it can name.
    fn distance_to_globals(&self, from: FileId, of: FileId) -> Option<usize> {
        let (here, there) =
            (&self.modules[self.by_file.get(&from)?.index()], &self.modules[self.by_file.get(&of)?.index()]);
        if here.root == there.root {
            return Some(usize::from(from != of));
        }
        let library = &self.packages[there.package?];
        let is_named = self.dependency(self.by_file[&from], &library.library_name) == Imported::Module(there.root?);
        is_named.then_some(2)
    }
}

/// Whether it is by `#[path]`, the inline modules around it, and its name or path.
fn split_declaration(declaration: &str) -> (bool, Vec<&str>, &str) {
    let by_path = declaration.strip_prefix(PATH_PREFIX);
    let mut parts: Vec<&str> =
        by_path.or(declaration.strip_prefix(MODULE_PREFIX)).unwrap_or_default().split("::").collect();
    let name = parts.pop().unwrap_or_default();
    (by_path.is_some(), parts, name)
}

/// Whether Cargo takes a file, by its path in the package, for the root of a crate.
fn is_default_root(path: &str) -> bool {
    let folders = ["src/bin/", "tests/", "examples/", "benches/"];
    let inside = folders.iter().find_map(|folder| path.strip_prefix(folder));
    matches!(path, "src/lib.rs" | "src/main.rs" | "build.rs" | "lib.rs" | "main.rs")
        || inside.is_some_and(|rest| rest.split_once('/').is_none_or(|(_, name)| name == "main.rs"))
}

fn text_at<'d>(item: &'d Item, keys: &[&str]) -> Option<&'d str> {
    keys.iter().try_fold(item, |item, key| item.get(key))?.as_str()
}

fn dependencies(document: &DocumentMut, workspace: &DocumentMut) -> FxHashMap<String, (String, bool)> {
    let entries = |table: &'_ Item| {
        table.as_table_like().map(|table| table.iter().map(|(_, item)| item.clone()).collect::<Vec<_>>())
    };
    let per_target = document.get("target").and_then(entries).unwrap_or_default();
    let patches = workspace.get("patch").and_then(entries).unwrap_or_default();
    let kinds = ["dependencies", "dev-dependencies", "build-dependencies"];
    let tables = per_target.iter().chain([document.as_item()]).flat_map(|owner| kinds.map(|kind| owner.get(kind)));
    let mut found = FxHashMap::default();
    for (name, own) in tables.flatten().filter_map(Item::as_table_like).flat_map(TableLike::iter) {
        let inherited = own.get("workspace").and_then(|_| workspace.get("workspace")?.get("dependencies")?.get(name));
        let entry = inherited.unwrap_or(own);
        let package = text_at(entry, &["package"]).unwrap_or(name);
        let is_patched = patches.iter().any(|registry| text_at(registry, &[package, "path"]).is_some());
        found.insert(name.replace('-', "_"), (package.to_owned(), is_patched || entry.get("path").is_some()));
    }
    found
}
