//! The options of `girder mcp` in a server's entry.

use serde_json::Value;

use crate::{Options, Scope};

const MEMORY: &str = "memory";

#[derive(Clone, Default)]
pub(crate) struct Flags {
    watch: bool,
    shared: bool,
    sets: Vec<String>,
    /// The word after `mcp`, unless it is a flag.
    pub(crate) project: Option<String>,
}

impl Flags {
    pub(crate) fn asked(scope: &Scope, options: Options) -> Self {
        Self { watch: options.watch, shared: options.shared, sets: scope.sets.clone(), project: None }
    }

    pub(crate) fn of(entry: &Value) -> Self {
        let has = |flag| command_line(entry).any(|word| word == flag);
        let sets =
            command_line(entry).skip_while(|&word| word != "--tools").nth(1).into_iter().flat_map(|it| it.split(','));
        let project = command_line(entry).nth(2).filter(|word| !word.starts_with("--")).map(str::to_owned);
        Self { project, watch: has("--watch"), shared: has("--shared"), sets: sets.map(str::to_owned).collect() }
    }

    pub(crate) fn has_memory(&self) -> bool {
        self.sets.iter().any(|set| set == MEMORY)
    }

    pub(crate) fn with_memory(mut self, is_on: bool) -> Self {
        self.sets.retain(|set| set != MEMORY);
        self.sets.extend(is_on.then(|| MEMORY.to_owned()));
        self
    }

    /// Puts these in the place of an entry's own.
    pub(crate) fn apply(&self, entry: &mut Value) {
        let own = Self::of(entry).words().len();
        let key = if entry["args"].is_array() { "args" } else { "command" };
        if let Some(words) = entry[key].as_array_mut() {
            words.splice(words.len() - own.., self.words().into_iter().map(Value::from));
        }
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
