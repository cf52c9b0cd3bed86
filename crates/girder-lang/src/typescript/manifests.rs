//! What `tsconfig.json` and `package.json` say of import paths.

use girder_model::Manifest;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::{Package, Requirements, paths};

/// Conditions in `exports`, those likeliest to lead to source first. Any others follow as written.
const CONDITIONS: &[&str] = &["source", "development", "types", "import", "default", "require"];

pub(super) fn is_compiler_config(name: &str) -> bool {
    (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json")
}

fn parse(text: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default()).ok()
}

pub(super) fn described(file_name: &str, text: &str) -> Option<Package> {
    let manifest = (file_name == "package.json").then(|| parse(text))??;
    let name = manifest["name"].as_str()?.to_owned();
    let exports = manifest["exports"].get(".").unwrap_or(&manifest["exports"]);
    let declared = [&manifest["source"], exports, &manifest["module"], &manifest["main"]].into_iter().flat_map(strings);
    // What is declared is often the output of a build.
    let usual = ["src/index.ts", "src/index.tsx", "src/index.js", "index.ts", "index.js"];
    let roots = declared.chain(usual).map(str::to_owned).collect();
    let only = (name.rsplit('/').next()?, &manifest["bin"]);
    let several = manifest["bin"].as_object().into_iter().flatten().map(|(command, runs)| (command.as_str(), runs));
    let commands = [only].into_iter().chain(several).chain([("npm start", &manifest["scripts"]["start"])]);
    let commands =
        commands.filter_map(|(command, runs)| Some((command.to_owned(), runs.as_str()?.to_owned()))).collect();
    Some(Package { name, roots, commands })
}

pub(super) fn requirements(file_name: &str, text: &str) -> Option<Requirements> {
    let manifest = (file_name == "package.json").then(|| parse(text))??;
    let lists = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
    let names = lists.iter().filter_map(|&list| manifest[list].as_object()).flat_map(|list| list.keys().cloned());
    Some(Requirements { name: manifest["name"].as_str().unwrap_or_default().to_owned(), dependencies: names.collect() })
}

#[derive(Default)]
pub(super) struct Manifests {
    /// By folder: `tsconfig.json` first, then the others there.
    pub(super) compilers: FxHashMap<String, Vec<CompilerConfig>>,
    /// Each `package.json` by its folder, and the folder of each package by its name.
    pub(super) packages: FxHashMap<String, Value>,
    pub(super) package_folders: FxHashMap<String, String>,
}

#[derive(Clone, Default)]
pub(super) struct CompilerConfig {
    pub(super) base_url: Option<String>,
    /// With the folder of the file that sets them, which stands in for a missing `base_url`.
    pub(super) paths: Option<(String, Value)>,
    pub(super) out_dir: Option<String>,
    pub(super) root_dir: Option<String>,
}

impl Manifests {
    pub(super) fn new(manifests: &[Manifest]) -> Self {
        let own = manifests.iter().filter(|manifest| manifest.path.ends_with(".json"));
        let parsed: Vec<(&str, Value)> =
            own.filter_map(|manifest| Some((manifest.path, parse(manifest.text)?))).collect();
        let mut this = Self::default();
        for (path, package) in parsed.iter().filter(|(path, _)| paths::file_name(path) == "package.json") {
            if let Some(name) = package["name"].as_str() {
                this.package_folders.entry(name.to_owned()).or_insert_with(|| paths::parent(path).to_owned());
            }
            this.packages.insert(paths::parent(path).to_owned(), package.clone());
        }
        let by_path: FxHashMap<&str, &Value> = parsed.iter().map(|(path, value)| (*path, value)).collect();
        for (path, _) in parsed.iter().filter(|(path, _)| is_compiler_config(paths::file_name(path))) {
            let mut config = CompilerConfig::default();
            this.apply(path, &by_path, &mut config, &mut Vec::new());
            let configs = this.compilers.entry(paths::parent(path).to_owned()).or_default();
            configs.insert(if path.ends_with("config.json") { 0 } else { configs.len() }, config);
        }
        this
    }

    /// Applies a file's options over those of the files that it extends.
    fn apply(&self, path: &str, files: &FxHashMap<&str, &Value>, config: &mut CompilerConfig, seen: &mut Vec<String>) {
        let Some(file) = files.get(path).filter(|_| !seen.iter().any(|one| one == path)) else { return };
        seen.push(path.to_owned());
        let folder = paths::parent(path);
        for base in strings(&file["extends"]) {
            let (package, inside) = split_package(base);
            let base = match self.package_folders.get(package) {
                Some(folder) if !base.starts_with('.') => paths::join(folder, inside),
                _ => paths::join(folder, base),
            };
            let spellings =
                base.iter().flat_map(|base| [base.clone(), format!("{base}.json"), format!("{base}/tsconfig.json")]);
            spellings.for_each(|base| self.apply(&base, files, config, seen));
        }
        let options = &file["compilerOptions"];
        for (key, setting) in
            [("baseUrl", &mut config.base_url), ("outDir", &mut config.out_dir), ("rootDir", &mut config.root_dir)]
        {
            *setting = options[key].as_str().and_then(|relative| paths::join(folder, relative)).or(setting.take());
        }
        if options["paths"].is_object() {
            config.paths = Some((folder.to_owned(), options["paths"].clone()));
        }
    }
}

/// `@scope/name/inner` is the package `@scope/name` and the path `inner`.
pub(super) fn split_package(path: &str) -> (&str, &str) {
    let slash = path.match_indices('/').nth(usize::from(path.starts_with('@')));
    slash.map_or((path, ""), |(at, _)| (&path[..at], &path[at + 1..]))
}

/// Every path in a value that may be a list or a tree of conditions.
pub(super) fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(list) => list.iter().flat_map(strings).collect(),
        Value::Object(conditions) => {
            let mut ordered: Vec<_> = conditions.iter().collect();
            ordered.sort_by_key(|(name, _)| {
                CONDITIONS.iter().position(|known| name.ends_with(known)).unwrap_or(CONDITIONS.len())
            });
            ordered.into_iter().flat_map(|(_, value)| strings(value)).collect()
        }
        _ => Vec::new(),
    }
}

/// What a table of patterns with one `*` makes of a path. An exact key wins, then the longest prefix.
pub(super) fn mapped(table: &Value, path: &str) -> Vec<String> {
    let matching =
        table.as_object().into_iter().flatten().filter_map(|(pattern, targets)| match pattern.split_once('*') {
            Some((prefix, suffix)) => Some((prefix.len(), path.strip_prefix(prefix)?.strip_suffix(suffix)?, targets)),
            None => (pattern == path).then_some((usize::MAX, "", targets)),
        });
    let best = matching.max_by_key(|&(length, ..)| length);
    best.into_iter()
        .flat_map(|(_, middle, targets)| strings(targets).into_iter().map(move |target| target.replace('*', middle)))
        .collect()
}
