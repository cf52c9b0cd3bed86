//! Brings one config in line with the items that belong in it, and takes them out again. No I/O.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};

use crate::format::{Config, Format};
use crate::item::{Found, Item, Kind, child};
use crate::record::{Container, Written};
use crate::{Error, Result};

/// What became of an item.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Added,
    Updated,
    InPlace,
    Removed,
    /// Replaced or removed by force, together with the user's changes to it.
    Overwritten,
    Discarded,
    /// Left alone, because the user changed it.
    Changed,
    /// Left alone, because setup did not write it.
    Foreign,
}

pub(crate) type Outcomes = Vec<(Item, Outcome)>;

pub(crate) fn add(config: &mut Config, share: &mut Written, wanted: &[Item], force: bool) -> Result<Outcomes> {
    let mut outcomes = Vec::new();
    for item in wanted {
        let earlier = share.items.iter().position(|written| written.is_version_of(item));
        let written = earlier.map(|index| &share.items[index]);
        let found = written.unwrap_or(item).find(config);
        let outcome = match (&found, written) {
            (None, _) => Outcome::Added,
            (Some(found), _) if found.value == item.value => Outcome::InPlace,
            (Some(_), None) => Outcome::Foreign,
            (Some(found), Some(written)) if found.value == written.value => Outcome::Updated,
            (Some(_), Some(_)) if force => Outcome::Overwritten,
            (Some(_), Some(_)) => Outcome::Changed,
        };
        match (outcome, found) {
            (Outcome::Added, _) => insert(config, item, &mut share.created_containers)?,
            (Outcome::Updated | Outcome::Overwritten, Some(Found { among_others: Some(handler), .. })) => {
                // The group's matcher now serves the other handlers too.
                config.remove(&handler)?;
                insert(config, item, &mut share.created_containers)?;
            }
            (Outcome::Updated | Outcome::Overwritten, Some(found)) => config.set(&found.path, &item.value)?,
            _ => {}
        }
        match earlier {
            Some(index) if outcome != Outcome::Changed => share.items[index] = item.clone(),
            None if outcome == Outcome::Added => share.items.push(item.clone()),
            _ => {}
        }
        outcomes.push((item.clone(), outcome));
    }
    // An earlier release may have written more. Permissions change only on request.
    let is_obsolete = |old: &Item| old.kind != Kind::Permission && !wanted.iter().any(|item| item.is_version_of(old));
    outcomes.extend(remove(config, share, is_obsolete, force)?);
    Ok(outcomes)
}

/// Takes out the chosen items of `share`, and the containers that setup made and that are then empty.
pub(crate) fn remove(
    config: &mut Config,
    share: &mut Written,
    is_chosen: impl Fn(&Item) -> bool,
    force: bool,
) -> Result<Outcomes> {
    let mut outcomes = Vec::new();
    for item in std::mem::take(&mut share.items) {
        if !is_chosen(&item) {
            share.items.push(item);
            continue;
        }
        let Some(found) = item.find(config) else { continue };
        let outcome = match (found.value == item.value, force) {
            (true, _) => Outcome::Removed,
            (false, true) => Outcome::Discarded,
            (false, false) => Outcome::Changed,
        };
        if outcome == Outcome::Changed {
            share.items.push(item.clone());
        } else {
            let path = found.among_others.unwrap_or(found.path);
            remove_with_containers(config, path, &share.created_containers)?;
        }
        outcomes.push((item, outcome));
    }
    Ok(outcomes)
}

/// One edit, because TOML and YAML may have no spelling for the emptied container in between.
fn remove_with_containers(config: &mut Config, mut path: Vec<String>, created: &[Container]) -> Result<()> {
    while let Some(parent) = created.iter().find(|container| container.path == path[..path.len() - 1]) {
        let size = match config.get(&parent.path) {
            Some(Value::Object(map)) => map.len(),
            Some(Value::Array(list)) => list.len(),
            _ => 0,
        };
        match (size, parent.was_null) {
            (1, true) => return config.set(&parent.path, &Value::Null),
            (1, false) => path.clone_from(&parent.path),
            _ => break,
        }
    }
    config.remove(&path)
}

fn insert(config: &mut Config, item: &Item, created: &mut Vec<Container>) -> Result<()> {
    let (mut path, mut value) = (item.path.clone(), item.value.clone());
    let misfit = |path: &[String], shape| Error(format!("`{}` is not {shape}", path.join(".")));
    let mut containers = Vec::new();
    if item.kind != Kind::Server {
        match config.get(&path) {
            Some(Value::Array(list)) => return config.set(&child(&path, list.len()), &value),
            held @ (None | Some(Value::Null)) => {
                containers.push(Container { path: path.clone(), was_null: held.is_some() });
                value = json!([value]);
            }
            Some(_) => return Err(misfit(&path, "a list")),
        }
    }
    while let Some((key, parent)) = path.split_last() {
        match config.get(parent) {
            Some(Value::Object(_)) => break,
            held @ (None | Some(Value::Null)) => {
                containers.push(Container { path: parent.to_vec(), was_null: held.is_some() });
                value = json!({key: value});
                path.pop();
            }
            Some(_) => return Err(misfit(parent, "a map of names to settings")),
        }
    }
    created.retain(|old| containers.iter().all(|new| new.path != old.path));
    created.extend(containers.into_iter().rev());
    config.set(&path, &value)
}

/// A config of nothing but these items.
pub(crate) fn alone(format: Format, items: &[Item]) -> Result<Config> {
    let mut config = Config::parse(format, "")?;
    items.iter().try_for_each(|item| insert(&mut config, item, &mut Vec::new()))?;
    Ok(config)
}

/// The config with all of `share` taken out.
pub(crate) fn stripped(config: &Config, share: &Written) -> Result<Config> {
    let mut config = config.clone();
    remove(&mut config, &mut share.clone(), |_| true, true)?;
    Ok(config)
}

/// Adding and removing an item can leave traces, such as a line break inside `{}`. They are the difference between the
/// file `as_written`, stripped, and `without_girder`, and a three-way merge takes them out of the `current` stripped file.
pub(crate) fn without_traces(current: Config, share: &Written, as_written: &str, without_girder: &str) -> Config {
    let format = Format::of(&share.path);
    let merged = || {
        let with_traces = stripped(&Config::parse(format, as_written).ok()?, share).ok()?;
        let text = diffy::merge(with_traces.text(), current.text(), without_girder).ok()?;
        Config::parse(format, &text).ok().filter(|merged| merged.data() == current.data())
    };
    merged().unwrap_or(current)
}

/// Whether a comment that the user added since `as_written` is gone `after` an edit, as one inside a removed entry is.
pub(crate) fn drops_comment(as_written: &str, before: &str, after: &str) -> bool {
    fn comments(text: &str) -> HashSet<&str> {
        let start = |line: &str| ["#", "//", "/*"].iter().filter_map(|mark| line.find(mark)).min();
        text.lines().filter_map(|line| Some(line[start(line)?..].trim_end_matches([' ', ',']))).collect()
    }
    !(&comments(before) - &comments(as_written)).is_subset(&comments(after))
}
