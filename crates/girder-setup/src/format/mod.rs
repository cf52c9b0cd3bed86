//! A config file as text and as data, with edits that leave the rest of the text alone.

mod json;
mod toml;
mod yaml;

use std::path::Path;

use serde_json::{Value, json};

use crate::{Error, Result};

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Json,
    Toml,
    Yaml,
}

impl Format {
    pub(crate) fn of(path: &Path) -> Self {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("toml") => Self::Toml,
            Some("yaml") => Self::Yaml,
            _ => Self::Json,
        }
    }
}

/// Paths into a config are keys, with an index in decimal for a list.
#[derive(Clone)]
pub(crate) struct Config {
    format: Format,
    text: String,
    data: Value,
}

impl Config {
    pub(crate) fn parse(format: Format, text: &str) -> Result<Self> {
        let plain = plain(text);
        let data = match format {
            Format::Json => json::parse(&plain),
            Format::Toml => toml::parse(&plain),
            Format::Yaml => yaml::parse(&plain),
        };
        let data = match data.map_err(|cause| Error(format!("it does not parse: {cause}")))? {
            Value::Null => json!({}),
            data @ Value::Object(_) => data,
            _ => return Err(Error("it holds a list or a lone value, where settings by name belong".into())),
        };
        Ok(Self { format, text: text.to_owned(), data })
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn data(&self) -> &Value {
        &self.data
    }

    pub(crate) fn get(&self, path: &[String]) -> Option<&Value> {
        self.data.pointer(&pointer(path))
    }

    /// Why a reader of standard JSON would refuse this text.
    pub(crate) fn strict_json_fault(&self) -> Option<String> {
        let text = plain(&self.text);
        let error = serde_json::from_str::<Value>(&text).err().filter(|_| !text.trim().is_empty())?;
        Some(format!("a comment or trailing comma (line {}, column {})", error.line(), error.column()))
    }

    /// Sets a key, replaces an element, or appends one at the list's length. The parent must exist.
    pub(crate) fn set(&mut self, path: &[String], value: &Value) -> Result<()> {
        self.edit(path, Some(value))
    }

    pub(crate) fn remove(&mut self, path: &[String]) -> Result<()> {
        self.edit(path, None)
    }

    fn edit(&mut self, path: &[String], value: Option<&Value>) -> Result<()> {
        let edited = self.try_edit(path, value);
        *self = edited.ok_or_else(|| {
            Error(format!("`{}` cannot be edited without changing something else; is a key repeated?", path.join(".")))
        })?;
        Ok(())
    }

    fn try_edit(&self, path: &[String], value: Option<&Value>) -> Option<Self> {
        let (last, parents) = path.split_last()?;
        let mut expected = self.data.clone();
        match (expected.pointer_mut(&pointer(parents))?, value) {
            (Value::Object(map), Some(value)) => drop(map.insert(last.clone(), value.clone())),
            (Value::Object(map), None) => drop(map.shift_remove(last)),
            (Value::Array(list), _) => {
                let index: usize = last.parse().ok()?;
                list.splice(index..list.len().min(index + 1), value.cloned());
            }
            _ => return None,
        }
        let edit = match self.format {
            Format::Json => json::edit,
            Format::Toml => toml::edit,
            Format::Yaml => yaml::edit,
        };
        let text = in_style_of(&self.text, &edit(&plain(&self.text), parents, last, value)?);
        Self::parse(self.format, &text).ok().filter(|edited| edited.data == expected)
    }
}

fn pointer(path: &[String]) -> String {
    path.iter().map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).collect()
}

/// The editors do not all keep a byte-order mark or CRLF, so they see neither.
fn plain(text: &str) -> String {
    text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n")
}

/// Undoes [`plain`]: the lines around the edit keep their own endings, and the rest end as the first line does.
fn in_style_of(original: &str, edited: &str) -> String {
    let body = original.trim_start_matches(BYTE_ORDER_MARK);
    let old: Vec<&str> = body.split_inclusive('\n').collect();
    let new: Vec<&str> = edited.split_inclusive('\n').collect();
    let is_same = |(old, new): &(&&str, &&str)| plain(old) == **new;
    let head = old.iter().zip(&new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let ending = if old.first().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let middle = new[head..new.len() - tail].concat().replace('\n', ending);
    [&original[..original.len() - body.len()], &old[..head].concat(), &middle, &old[old.len() - tail..].concat()]
        .concat()
}
