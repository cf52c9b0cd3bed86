//! The options of `girder mcp` in a server's entry.

use serde_json::Value;

use crate::{Options, Scope};

#[derive(Clone, Default)]
pub(crate) struct Flags {
    watch: bool,
    shared: bool,
    pub(crate) sets: Vec<String>,
}

impl Flags {
    pub(crate) fn asked(scope: &Scope, options: Options) -> Self {
        Self { watch: options.watch, shared: options.shared, sets: scope.sets.clone() }
    }

    pub(crate) fn of(entry: &Value) -> Self {
        let has = |flag| command_line(entry).any(|word| word == flag);
        let sets =
            command_line(entry).skip_while(|&word| word != "--tools").nth(1).into_iter().flat_map(|it| it.split(','));
        Self { watch: has("--watch"), shared: has("--shared"), sets: sets.map(str::to_owned).collect() }
    }

    /// `girder setup` takes the same.
    pub(crate) fn words(&self) -> Vec<String> {
        let switches = [(self.watch, "--watch"), (self.shared, "--shared"), (!self.sets.is_empty(), "--tools")];
        let given = switches.into_iter().filter(|&(is_on, _)| is_on).map(|(_, word)| word.to_owned());
        given.chain((!self.sets.is_empty()).then(|| self.sets.join(","))).collect()
    }
}

pub(crate) fn command_line(entry: &Value) -> impl Iterator<Item = &str> {
    [&entry["command"], &entry["args"]].into_iter().flat_map(strings)
}

fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}
