//! The package that a `pyproject.toml` describes.

use toml_edit::{DocumentMut, Item, TableLike};

use crate::Package;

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
