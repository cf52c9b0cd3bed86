//! The package that a `pyproject.toml` describes.

use toml_edit::{DocumentMut, Item, TableLike};

use crate::{Package, Requirements};

pub(super) fn read(file_name: &str, text: &str) -> Option<Package> {
    let manifest: DocumentMut = (file_name == "pyproject.toml").then(|| text.parse().ok())??;
    let project = manifest.get("project").or_else(|| manifest.get("tool")?.get("poetry"))?;
    let name = project.get("name")?.as_str()?.to_owned();
    let module = name.to_lowercase().replace('-', "_");
    let tables = ["scripts", "gui-scripts"].into_iter().filter_map(|key| project.get(key));
    let scripts = tables.filter_map(Item::as_table_like).flat_map(TableLike::iter);
    // With a dot for the colon, the function's name is one that the tools accept.
    let commands = scripts.filter_map(|(command, runs)| Some((command.to_owned(), runs.as_str()?.replace(':', "."))));
    let roots = vec![format!("src/{module}/__init__.py"), format!("{module}/__init__.py"), format!("{module}.py")];
    Some(Package { name, roots, commands: commands.collect() })
}

pub(super) fn requirements(file_name: &str, text: &str) -> Option<Requirements> {
    let manifest: DocumentMut = (file_name == "pyproject.toml").then(|| text.parse().ok())??;
    let at = |path: &str| path.split('.').try_fold(manifest.as_item(), |item, key| item.get(key));
    let entries = |path| at(path).and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
    let groups = ["project.optional-dependencies", "dependency-groups"].into_iter().flat_map(entries).map(|(_, it)| it);
    let listed = at("project.dependencies").into_iter().chain(groups).filter_map(Item::as_array).flatten();
    let in_groups = entries("tool.poetry.group").filter_map(|(_, group)| group.get("dependencies")?.as_table_like());
    let keyed = entries("tool.poetry.dependencies").chain(in_groups.flat_map(TableLike::iter)).map(|(name, _)| name);
    Some(Requirements {
        name: at("project.name").or(at("tool.poetry.name")).and_then(Item::as_str).map(normalised).unwrap_or_default(),
        dependencies: listed.filter_map(|it| it.as_str()).chain(keyed).map(normalised).collect(),
    })
}

/// `typing-extensions` for `Typing_Extensions[all] >= 4`.
fn normalised(requirement: &str) -> String {
    let name = requirement.trim().split(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter)).next();
    name.unwrap_or_default().to_lowercase().replace(['_', '.'], "-")
}
