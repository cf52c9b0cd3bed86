//! A Cargo package's targets and features.

use std::collections::BTreeSet;

use toml_edit::{DocumentMut, Item, TableLike};

use crate::paths;

/// Each kind of named target, and the folder in which Cargo finds it unasked.
const KINDS: [(&str, &str); 4] = [("bin", "src/bin"), ("test", "tests"), ("bench", "benches"), ("example", "examples")];

pub(super) struct Package {
    pub(super) name: String,
    /// The library first.
    declared: Vec<Target>,
    features: BTreeSet<String>,
    default_features: BTreeSet<String>,
}

#[derive(Clone)]
pub(super) struct Target {
    /// The files that may be the crate's root, relative to the package.
    roots: Vec<String>,
    pub(super) selector: Vec<String>,
    pub(super) required_features: Vec<String>,
}

impl Package {
    pub(super) fn read(_: &str, text: &str) -> Option<Self> {
        let manifest: DocumentMut = text.parse().ok()?;
        let name = manifest.get("package")?.get("name")?.as_str()?.to_owned();
        let root = |table: &dyn TableLike| paths::join("", table.get("path")?.as_str()?);
        let library = manifest.get("lib").and_then(Item::as_table_like).and_then(root);
        let roots = vec![library.unwrap_or_else(|| "src/lib.rs".to_owned())];
        let mut declared = vec![Target { roots, selector: vec!["--lib".to_owned()], required_features: Vec::new() }];
        for (kind, home) in KINDS {
            let tables = manifest.get(kind).into_iter().flat_map(|list| (0..).map_while(|at: usize| list.get(at)));
            for table in tables.filter_map(Item::as_table_like) {
                let Some(own_name) = table.get("name").and_then(Item::as_str) else { continue };
                let mut target = Target::usual(kind, home, own_name);
                target.roots.extend((kind == "bin" && own_name == name).then(|| "src/main.rs".to_owned()));
                target.roots = root(table).map_or(target.roots, |root| vec![root]);
                target.required_features = texts(table.get("required-features")).collect();
                declared.push(target);
            }
        }
        declared.push(Target { roots: vec!["src/main.rs".to_owned()], ..Target::usual("bin", "", &name) });

        let table = |key| manifest.get(key).and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
        let optional = table("dependencies").filter(|(_, dependency)| dependency.get("optional").is_some());
        let features = table("features").chain(optional).map(|(name, _)| name.to_owned()).collect();
        let (mut default_features, mut pending) = (BTreeSet::new(), vec!["default".to_owned()]);
        while let Some(feature) = pending.pop() {
            if default_features.insert(feature.clone()) {
                pending.extend(texts(manifest.get("features").and_then(|features| features.get(&feature))));
            }
        }
        Some(Self { name, declared, features, default_features })
    }

    /// The target whose crate starts at a path in the package.
    pub(super) fn target_at(&self, path: &str) -> Option<Target> {
        let is_root = |target: &Target| target.roots.iter().any(|root| root == path);
        let usual = KINDS.iter().filter_map(|(kind, home)| {
            let name = path.strip_prefix(home)?.strip_prefix('/')?.split('/').next()?.trim_end_matches(".rs");
            Some(Target::usual(kind, home, name))
        });
        self.declared.iter().cloned().chain(usual).find(is_root)
    }

    pub(super) fn has_feature(&self, feature: &str) -> bool {
        self.features.contains(feature)
    }

    pub(super) fn is_default(&self, feature: &str) -> bool {
        self.default_features.contains(feature)
    }
}

impl Target {
    fn usual(kind: &str, home: &str, name: &str) -> Self {
        Self {
            roots: vec![format!("{home}/{name}.rs"), format!("{home}/{name}/main.rs")],
            selector: vec![format!("--{kind}"), name.to_owned()],
            required_features: Vec::new(),
        }
    }
}

/// A binary needs no command, since its `main` is found by name.
pub(super) fn described(file_name: &str, text: &str) -> Option<crate::Package> {
    let Package { name, declared, .. } = Package::read(file_name, text)?;
    Some(crate::Package { name, roots: declared.into_iter().next()?.roots, commands: Vec::new() })
}

fn texts(list: Option<&Item>) -> impl Iterator<Item = String> {
    list.and_then(Item::as_array).into_iter().flatten().filter_map(|item| item.as_str().map(String::from))
}

pub(super) fn requirements(_: &str, text: &str) -> Option<crate::Requirements> {
    let manifest: toml_edit::DocumentMut = text.parse().ok()?;
    let platforms = manifest.get("target").and_then(Item::as_table_like).into_iter().flat_map(|all| all.iter());
    let holders = [manifest.as_item()].into_iter().chain(platforms.map(|(_, platform)| platform));
    let keys = ["dependencies", "dev-dependencies", "build-dependencies"];
    let tables = holders.flat_map(|holder| keys.map(|key| holder.get(key))).flatten().filter_map(Item::as_table_like);
    let names =
        tables.flat_map(|table| table.iter()).map(|(key, it)| it.get("package").and_then(Item::as_str).unwrap_or(key));
    let name = manifest.get("package").and_then(|package| package.get("name")?.as_str()).unwrap_or_default();
    Some(crate::Requirements {
        name: name.replace('_', "-"),
        dependencies: names.map(|it| it.replace('_', "-")).collect(),
    })
}
