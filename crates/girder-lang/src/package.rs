//! What a manifest says of its package: the ways into it, and what it depends on.

use girder_model::Manifest;

use crate::{languages, paths};

#[derive(Default)]
pub struct Package {
    pub name: String,
    /// The files at which its public interface may start, the likeliest first. They need not exist.
    pub roots: Vec<String>,
    /// Each command that it declares, with what that runs, as the manifest has it.
    pub commands: Vec<(String, String)>,
}

/// Names are spelled one way, whichever of an ecosystem's spellings the manifest has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Requirements {
    /// Empty for a manifest that names no package.
    pub name: String,
    /// For development and optional ones too.
    pub dependencies: Vec<String>,
}

/// With the language family whose packages these are.
pub fn requirements(manifest: &Manifest) -> Option<(&'static str, Requirements)> {
    let name = paths::file_name(manifest.path);
    let mut readers = languages().iter().filter(|language| (language.is_manifest)(name));
    readers.find_map(|language| Some((language.rules.family(), (language.requirements)(name, manifest.text)?)))
}

/// None if the manifest does not parse or names no package. The roots are relative to the project's.
pub fn package(manifest: &Manifest) -> Option<Package> {
    let name = paths::file_name(manifest.path);
    let language = languages().iter().find(|language| (language.is_manifest)(name))?;
    let package = (language.package)(name, manifest.text)?;
    let roots = package.roots.iter().filter_map(|root| paths::join(paths::parent(manifest.path), root)).collect();
    Some(Package { roots, ..package })
}
