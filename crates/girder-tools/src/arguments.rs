//! What a tool takes, and checking what it was given.

use serde_json::{Map, Value, json};

use crate::{Tool, ToolError};

/// Room for a pasted bug report as an `intent`, and for the files of a large change as `nodes`.
const MAX_TEXT_BYTES: usize = 16 << 10;
const MAX_CODE_BYTES: usize = 1 << 20;
const MAX_TEXTS: usize = 10_000;

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub name: &'static str,
    pub kind: ArgumentKind,
    pub description: &'static str,
    pub required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    Text,
    /// A single text is taken as a list of one.
    Texts,
    /// Never negative.
    Integer,
    Flag,
    /// A flag that is on unless it is turned off.
    Switch,
    /// Text that may be empty or long, and whose spaces count.
    Code,
    Choice(&'static [&'static str]),
}

impl ArgumentKind {
    pub(crate) fn schema(self) -> Value {
        match self {
            Self::Text | Self::Code => json!({"type": "string"}),
            Self::Texts => json!({"type": "array", "items": {"type": "string"}}),
            Self::Integer => json!({"type": "integer"}),
            Self::Flag | Self::Switch => json!({"type": "boolean"}),
            Self::Choice(choices) => json!({"type": "string", "enum": choices}),
        }
    }

    fn admits(self, value: &Value) -> bool {
        let is_text = |value: &Value| value.as_str().is_some_and(|text| !text.is_empty());
        match self {
            Self::Text => is_text(value),
            Self::Code => value.is_string(),
            Self::Texts => value.as_array().map_or_else(|| is_text(value), |values| values.iter().all(is_text)),
            Self::Integer => value.is_u64(),
            Self::Flag | Self::Switch => value.is_boolean(),
            Self::Choice(choices) => value.as_str().is_some_and(|text| choices.contains(&text)),
        }
    }

    fn wanted(self) -> String {
        match self {
            Self::Text => "a string that is not empty".to_owned(),
            Self::Code => "a string".to_owned(),
            Self::Texts => "a list of strings that are not empty".to_owned(),
            Self::Integer => "a whole number, 0 or more".to_owned(),
            Self::Flag | Self::Switch => "true or false".to_owned(),
            Self::Choice(choices) => format!("one of: {}", choices.join(", ")),
        }
    }
}

/// A call's arguments, each known to be of its kind.
#[derive(Default)]
pub(crate) struct Arguments(Map<String, Value>);

impl Arguments {
    pub(crate) fn check(tool: &Tool, params: &Value) -> Result<Self, ToolError> {
        let mut given = match params {
            Value::Null => Map::new(),
            Value::Object(given) => given.clone(),
            _ => return Err(ToolError::invalid(format!("the arguments of {} must be a JSON object", tool.name))),
        };
        for (name, value) in &mut given {
            let Some(argument) = tool.arguments.iter().find(|argument| argument.name == name) else {
                let names: Vec<&str> = tool.arguments.iter().map(|argument| argument.name).collect();
                return Err(ToolError::invalid(format!(
                    "{} has no `{name}`; it takes: {}",
                    tool.name,
                    names.join(", ")
                )));
            };
            // Models that fill in every field send an empty string for the ones that they do not need.
            if *value == "" && !argument.required {
                *value = Value::Null;
            }
            check_size(name, value, if argument.kind == ArgumentKind::Code { MAX_CODE_BYTES } else { MAX_TEXT_BYTES })?;
            if !value.is_null() && !argument.kind.admits(value) {
                // Code and notes may hold a secret.
                let got = if argument.kind == ArgumentKind::Code { String::new() } else { format!("; got {value}") };
                return Err(ToolError::invalid(format!("`{name}` must be {}{got}", argument.kind.wanted())));
            }
        }
        given.retain(|_, value| !value.is_null());
        match tool.arguments.iter().find(|argument| argument.required && !given.contains_key(argument.name)) {
            Some(missing) => Err(ToolError::invalid(format!("{} needs `{}`", tool.name, missing.name))),
            None => Ok(Self(given)),
        }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    pub(crate) fn texts(&self, name: &str) -> Vec<String> {
        let values = match self.0.get(name) {
            Some(Value::Array(values)) => values.as_slice(),
            value => value.map(std::slice::from_ref).unwrap_or_default(),
        };
        values.iter().filter_map(Value::as_str).map(str::to_owned).collect()
    }

    pub(crate) fn integer(&self, name: &str) -> Option<u32> {
        self.0.get(name)?.as_u64().map(|number| number.try_into().unwrap_or(u32::MAX))
    }

    /// An integer for which 0 means no bound.
    pub(crate) fn bound(&self, name: &str, default: u32) -> u32 {
        match self.integer(name).unwrap_or(default) {
            0 => u32::MAX,
            bound => bound,
        }
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|value| *value == true)
    }

    pub(crate) fn switch(&self, name: &str) -> bool {
        self.0.get(name).is_none_or(|value| *value == true)
    }
}

fn check_size(name: &str, value: &Value, max_bytes: usize) -> Result<(), ToolError> {
    let excess = match value {
        Value::String(text) if text.len() > max_bytes => {
            format!("{} bytes, and the limit is {max_bytes}; pass less of it", text.len())
        }
        Value::Array(items) if items.len() > MAX_TEXTS => {
            format!("{} items, and the limit is {MAX_TEXTS}; pass them in several calls", items.len())
        }
        Value::Array(items) => return items.iter().try_for_each(|item| check_size(name, item, max_bytes)),
        _ => return Ok(()),
    };
    Err(ToolError::invalid(format!("`{name}` has {excess}")))
}
