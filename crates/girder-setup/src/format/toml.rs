//! TOML. Only tables are edited, not lists.

use serde::Serialize;
use serde_json::Value;
use toml_edit::ser::ValueSerializer;
use toml_edit::{DocumentMut, Item, Table};

/// A server gets a `[servers.name]` header, and whatever lies deeper goes inline.
const HEADER_DEPTH: usize = 2;

pub(super) fn parse(text: &str) -> Result<Value, String> {
    toml_edit::de::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        format!("{} (line {}, column {column})", error.message().trim(), before.matches('\n').count() + 1)
    })
}

pub(super) fn edit(text: &str, parents: &[String], last: &str, value: Option<&Value>) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let parent = parents.iter().try_fold(document.as_item_mut(), |item, key| item.get_mut(key))?;
    let depth = if parent.is_inline_table() { HEADER_DEPTH + 1 } else { parents.len() + 1 };
    let parent = parent.as_table_like_mut()?;
    let Some(value) = value else {
        let removed = parent.remove(last)?;
        return Some(keep_comments_above(&removed, text, document.to_string()));
    };
    let mut new = item(value, depth)?;
    if let (Some(Item::Table(old)), Item::Table(new)) = (parent.get(last), &mut new) {
        new.set_position(old.position());
        *new.decor_mut() = old.decor().clone();
    }
    parent.insert(last, new);
    // The library puts a new table above the comments that end the file, away from what they describe.
    let trailing = document.trailing().as_str()?;
    let added = document.to_string();
    let table = added.strip_prefix(text.strip_suffix(trailing)?).and_then(|rest| rest.strip_suffix(trailing));
    Some(match table {
        Some(table) if trailing.contains('#') => format!("{text}\n{}", table.trim_start()),
        _ => added,
    })
}

/// The library takes the comments above a header for part of its table, though setup did not write them.
fn keep_comments_above(removed: &Item, before: &str, mut after: String) -> String {
    let mut table = removed.as_table();
    while let Some(headless) = table.filter(|table| table.is_implicit()) {
        table = headless.iter().find_map(|(_, item)| item.as_table());
    }
    if let Some(above) = table.and_then(|table| table.decor().prefix()?.as_str()).filter(|above| above.contains('#')) {
        let mut starts = before.rmatch_indices(above).map(|(start, _)| start);
        let start = starts.find(|&start| after.starts_with(&before[..start])).unwrap_or(after.len());
        after.insert_str(start, &format!("{}\n", above.trim_end()));
    }
    after
}

fn item(value: &Value, depth: usize) -> Option<Item> {
    match value {
        Value::Object(map) if depth <= HEADER_DEPTH => {
            let mut table = Table::new();
            table.set_implicit(true);
            for (key, value) in map {
                table.insert(key, item(value, depth + 1)?);
            }
            Some(Item::Table(table))
        }
        _ => value.serialize(ValueSerializer::new()).ok().map(Item::Value),
    }
}
