//! JSON with comments and trailing commas.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use serde_json::Value;

/// The library accepts much of JSON5 by default. No agent does, and such a file should be reported.
const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn parse(text: &str) -> Result<Value, String> {
    jsonc_parser::parse_to_serde_value(text, &DIALECT)
        .map_err(|error| format!("{} (line {}, column {})", error.kind(), error.line_display(), error.column_display()))
}

pub(super) fn edit(text: &str, parents: &[String], last: &str, value: Option<&Value>) -> Option<String> {
    let root = CstRootNode::parse(text, &DIALECT).ok()?;
    let parent =
        parents.iter().try_fold(CstNode::from(root.object_value_or_set()), |node, key| match node.as_array() {
            Some(list) => list.elements().into_iter().nth(key.parse().ok()?),
            None => node.as_object()?.get(key)?.value(),
        })?;
    if let Some(list) = parent.as_array() {
        match (list.elements().into_iter().nth(last.parse().ok()?), value) {
            (Some(old), Some(value)) => drop(old.as_object()?.replace_with(input(value))),
            (None, Some(value)) => drop(list.append(input(value))),
            (old, None) => old?.remove(),
        }
    } else {
        let object = parent.as_object()?;
        match (object.get(last), value) {
            (Some(old), Some(value)) => old.set_value(input(value)),
            (None, Some(value)) => drop(object.append(last, input(value))),
            (old, None) => old?.remove(),
        }
    }
    Some(root.to_string())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(list) => CstInputValue::Array(list.iter().map(input).collect()),
        Value::Object(map) => CstInputValue::Object(map.iter().map(|(key, v)| (key.clone(), input(v))).collect()),
    }
}
