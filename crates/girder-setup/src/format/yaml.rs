//! YAML. Only maps are edited, not lists. The editor forgives errors, so a strict parser does the reading.

use serde_json::Value;
use yaml_edit::{Document, YamlFile};

pub(super) fn parse(text: &str) -> Result<Value, String> {
    // The lines after the first quote the file, which may hold keys.
    serde_saphyr::from_str(text)
        .map_err(|error| error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned())
}

pub(super) fn edit(text: &str, parents: &[String], last: &str, value: Option<&Value>) -> Option<String> {
    let file: YamlFile = text.parse().ok()?;
    let document = file.ensure_document();
    let new = match value {
        Some(value) => Some(block("new", value, 0).parse::<Document>().ok()?.get("new")?),
        None => None,
    };
    match (parents.split_first(), new) {
        (None, Some(new)) => drop(document.set(last, new)),
        (None, None) => drop(document.remove(last)?),
        (Some((first, rest)), new) => {
            let top = document.get_mapping(first.as_str())?;
            let parent = rest.iter().try_fold(top, |map, key| map.get_mapping(key.as_str()))?;
            match new {
                Some(new) => parent.set(last, new),
                None => drop(parent.remove(last)?),
            }
        }
    }
    Some(file.to_string())
}

/// Maps in block style, and everything else as JSON, which is YAML too.
fn block(key: &str, value: &Value, indent: usize) -> String {
    match value {
        Value::Object(map) if !map.is_empty() => {
            let entries: String = map.iter().map(|(key, value)| block(key, value, indent + 2)).collect();
            format!("{:indent$}{key}:\n{entries}", "")
        }
        _ => format!("{:indent$}{key}: {value}\n", ""),
    }
}
