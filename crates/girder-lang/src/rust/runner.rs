//! `cargo test`, one command for each target.
//!
//! Known gaps: a module moved by `#[path]`, a test behind a feature that is off by default, and the cases that a
//! macro such as `rstest` makes of one function.

use std::collections::{BTreeMap, BTreeSet};

use girder_model::DefKind;
use toml_edit::{DocumentMut, Item, TableLike};

use crate::paths;
use crate::runner::{Checkout, FileTests, SelectedTest, TestCommand, below};

/// Each kind of named target, and the folder in which Cargo finds it unasked.
const KINDS: [(&str, &str); 4] = [("bin", "src/bin"), ("test", "tests"), ("bench", "benches"), ("example", "examples")];

struct Target {
    /// The crate's root file, relative to the package.
    root: String,
    selector: Vec<String>,
    features: Vec<String>,
}

pub(super) fn commands(tests: &[SelectedTest], checkout: &Checkout) -> Vec<TestCommand> {
    let mut runs = BTreeMap::<_, BTreeSet<String>>::new();
    for file in FileTests::group(tests) {
        let Some((folder, (package, manifest))) = checkout.nearest(file.path, &["Cargo.toml"], read_package) else {
            continue;
        };
        let path = below(folder, file.path);
        let exists = |root: &str| paths::join(folder, root).is_some_and(|root| (checkout.has_file)(&root));
        let mut targets = targets(&package, &manifest, path);
        targets.retain(|target| exists(&target.root));
        let (selector, module) = locate(&targets, path);
        let names = file.definitions.iter().map(|test| {
            let inline = file.lineage(test).into_iter().filter(|outer| outer.kind == DefKind::Module);
            let parts = module.iter().copied().chain(inline.chain([*test]).map(|part| part.name.as_str()));
            parts.collect::<Vec<_>>().join("::")
        });
        runs.entry((folder, package, selector)).or_default().extend(names);
    }
    let commands = runs.into_iter().map(|((folder, package, selector), names)| {
        let rest = selector.into_iter().chain(["--", "--exact"].map(String::from)).chain(names);
        TestCommand::new(folder, &["cargo", "test", "-p", &package], rest)
    });
    commands.collect()
}

fn read_package(text: &str) -> Option<(String, DocumentMut)> {
    let manifest: DocumentMut = text.parse().ok()?;
    Some((manifest.get("package")?.get("name")?.as_str()?.to_owned(), manifest))
}

/// The targets that `path` could belong to, if their root files exist. Declared ones come first.
fn targets(package: &str, manifest: &DocumentMut, path: &str) -> Vec<Target> {
    let declared_root = |table: &dyn TableLike| paths::join("", table.get("path")?.as_str()?);
    let library = manifest.get("lib").and_then(Item::as_table_like).and_then(declared_root);
    let root = library.unwrap_or_else(|| "src/lib.rs".to_owned());
    let mut targets = vec![Target { root, selector: vec!["--lib".to_owned()], features: Vec::new() }];

    for (kind, home) in KINDS {
        let mut add = |name: &str, root: Option<String>, features: Vec<String>| {
            let mut roots = vec![format!("{home}/{name}.rs"), format!("{home}/{name}/main.rs")];
            roots.extend((kind == "bin" && name == package).then(|| "src/main.rs".to_owned()));
            for root in root.map_or(roots, |root| vec![root]) {
                if targets.iter().all(|target| target.root != root) {
                    let selector = vec![format!("--{kind}"), name.to_owned()];
                    targets.push(Target { root, selector, features: features.clone() });
                }
            }
        };
        let declared = manifest.get(kind).into_iter().flat_map(|list| (0..).map_while(|index: usize| list.get(index)));
        for table in declared.filter_map(Item::as_table_like) {
            let features = table.get("required-features").and_then(Item::as_array).into_iter().flatten();
            let features = features.filter_map(|feature| feature.as_str().map(String::from)).collect();
            if let Some(name) = table.get("name").and_then(Item::as_str) {
                add(name, declared_root(table), features);
            }
        }
        if kind == "bin" {
            add(package, None, Vec::new());
        }
        if let Some(rest) = path.strip_prefix(home).and_then(|rest| rest.strip_prefix('/')) {
            add(rest.split_once('/').map_or(rest.trim_end_matches(".rs"), |(name, _)| name), None, Vec::new());
        }
    }
    targets
}

/// Cargo's flags for the crates that may hold `path`, and the file's module path in them.
fn locate<'p>(targets: &[Target], path: &'p str) -> (Vec<String>, Vec<&'p str>) {
    if let Some(target) = targets.iter().find(|target| target.root == path) {
        return (flags(&[target]), Vec::new());
    }
    for folder in paths::ancestors(paths::parent(path)) {
        // Any crate rooted here may declare the module. In `tests`, not all of those are listed.
        if folder == "tests" {
            return (vec!["--tests".to_owned()], module_path(below(folder, path)));
        }
        let rooted_here: Vec<_> = targets.iter().filter(|target| paths::parent(&target.root) == folder).collect();
        if !rooted_here.is_empty() {
            return (flags(&rooted_here), module_path(below(folder, path)));
        }
    }
    (vec!["--all-targets".to_owned()], module_path(path.split_once('/').map_or(path, |(_, rest)| rest)))
}

fn flags(targets: &[&Target]) -> Vec<String> {
    let mut flags: Vec<_> = targets.iter().flat_map(|target| target.selector.clone()).collect();
    let features: BTreeSet<_> = targets.iter().flat_map(|target| &target.features).map(String::as_str).collect();
    if !features.is_empty() {
        flags.extend(["--features".to_owned(), Vec::from_iter(features).join(",")]);
    }
    flags
}

fn module_path(file: &str) -> Vec<&str> {
    file.trim_end_matches(".rs").split('/').filter(|&part| part != "mod").collect()
}

#[cfg(test)]
mod tests {
    use crate::runner::commands_for;

    const PACKAGE: &str = "[package]\nname = \"shop\"\n";

    /// The command for the one test in `path`, beside empty files at `others`.
    fn command(manifest: &str, path: &str, others: &[&str]) -> String {
        let mut files = vec![("Cargo.toml", manifest), (path, "#[test] fn adds() {}")];
        files.extend(others.iter().map(|&other| (other, "")));
        commands_for(&files, &[&format!("{path}::adds")]).join("\n").replace("$ cargo test -p shop ", "")
    }

    #[test]
    fn a_name_is_the_place_of_the_file_and_the_modules_inside_it() {
        let files = [
            ("Cargo.toml", "[workspace]\n"),
            ("shop/Cargo.toml", PACKAGE),
            ("shop/src/lib.rs", "#[test] fn loads() {}"),
            ("shop/src/cart/mod.rs", "mod tests { #[test] fn adds() {} }"),
        ];
        assert_eq!(
            commands_for(&files, &["shop/src/cart/mod.rs::tests.adds", "shop/src/lib.rs::loads"]),
            ["shop$ cargo test -p shop --lib -- --exact cart::tests::adds loads"]
        );
    }

    #[test]
    fn a_module_belongs_to_the_crates_rooted_beside_it() {
        assert_eq!(command(PACKAGE, "src/a/b.rs", &["src/lib.rs"]), "--lib -- --exact a::b::adds");
        assert_eq!(command(PACKAGE, "src/a.rs", &["src/main.rs"]), "--bin shop -- --exact a::adds");
        assert_eq!(command(PACKAGE, "src/a.rs", &["src/lib.rs", "src/main.rs"]), "--lib --bin shop -- --exact a::adds");
        assert_eq!(command(PACKAGE, "src/bin/x.rs", &["src/lib.rs"]), "--bin x -- --exact adds");
    }

    #[test]
    fn integration_tests_are_targets_of_their_own() {
        assert_eq!(command(PACKAGE, "tests/api.rs", &[]), "--test api -- --exact adds");
        assert_eq!(command(PACKAGE, "tests/it/a.rs", &["tests/it/main.rs"]), "--test it -- --exact a::adds");
        assert_eq!(command(PACKAGE, "tests/common/mod.rs", &["tests/api.rs"]), "--tests -- --exact common::adds");
    }

    #[test]
    fn declared_targets_keep_their_names_paths_and_features() {
        let manifest = format!(
            "{PACKAGE}[lib]\npath = './core/root.rs'\n[[bin]]\nname = 'till'\npath = 'src/main.rs'\n\
             [[test]]\nname = 'api'\nrequired-features = ['net', 'tls']\n"
        );
        assert_eq!(command(&manifest, "core/a.rs", &["core/root.rs"]), "--lib -- --exact a::adds");
        assert_eq!(command(&manifest, "src/main.rs", &[]), "--bin till -- --exact adds");
        assert_eq!(command(&manifest, "tests/api.rs", &[]), "--test api --features net,tls -- --exact adds");
    }
}
