//! The things that setup puts into configs.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::agent::{Agent, Event, ProjectArgument, Site};
use crate::flags::Flags;
use crate::format::{Config, Format};
use crate::machine::{Machine, STATE_VARIABLE};
use crate::{Options, Scope};

pub(crate) const SERVER_NAME: &str = "girder";
const HOOKS_KEY: &str = "hooks";
const HOOK_TIMEOUT_SECONDS: u32 = 5;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Item {
    pub(crate) kind: Kind,
    /// The key of a server, or of the list that holds a hook or permission.
    pub(crate) path: Vec<String>,
    pub(crate) value: Value,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Server,
    Hook,
    Permission,
    /// A file of its own, and so never an item of a config.
    Skill,
    /// A block of an instruction file, and so none either.
    Core,
}

/// What a config holds in an item's place.
pub(crate) struct Found {
    pub(crate) path: Vec<String>,
    /// For a hook, its group without other programs' handlers.
    pub(crate) value: Value,
    /// Where the handler is, when its group has others too.
    pub(crate) among_others: Option<Vec<String>>,
}

impl Item {
    pub(crate) fn server(agent: &Agent, site: &Site, machine: &Machine, scope: &Scope, flags: &Flags) -> Self {
        let command = if site.shared { machine.portable_binary() } else { machine.binary().display().to_string() };
        let mut args = vec!["mcp".to_owned()];
        args.extend(agent.server.project.as_ref().and_then(|argument| match (argument, &scope.project) {
            (ProjectArgument::Variable(variable), _) => Some(variable.clone()),
            (ProjectArgument::Given, Some(project)) if scope.project_is_given => Some(project.display().to_string()),
            // Notes need no project.
            (ProjectArgument::Given, _) if flags.has_memory() => flags.project.clone(),
            (ProjectArgument::Given, _) => Some("/path/to/project".to_owned()),
        }));
        args.extend(flags.words());
        let state = machine.chosen_state().filter(|_| !site.shared);
        let fill = |template: &Value| match template.as_str() {
            Some("{command}") => Some(json!(command)),
            Some("{args}") => Some(json!(args)),
            Some("{command and args}") => Some([&command].into_iter().chain(&args).cloned().collect()),
            Some("{env}") => state.map(|state| json!({STATE_VARIABLE: state})),
            _ => Some(template.clone()),
        };
        let entry = agent.server.entry.iter().filter_map(|(key, template)| Some((key.clone(), fill(template)?)));
        Self { kind: Kind::Server, path: vec![agent.server.key.clone(), SERVER_NAME.into()], value: entry.collect() }
    }

    pub(crate) fn hook(event: &Event, machine: &Machine) -> Self {
        let mut group: Map<_, _> = event.matcher.iter().map(|matcher| ("matcher".into(), json!(matcher))).collect();
        let handler = json!({"type": "command", "command": machine.hook_command(), "timeout": HOOK_TIMEOUT_SECONDS});
        group.insert(HOOKS_KEY.into(), json!([handler]));
        Self { kind: Kind::Hook, path: vec![HOOKS_KEY.into(), event.name.clone()], value: group.into() }
    }

    /// Whether the two are versions of one thing.
    pub(crate) fn is_version_of(&self, other: &Self) -> bool {
        self.kind == other.kind && self.path == other.path && (self.kind != Kind::Permission || self == other)
    }

    pub(crate) fn find(&self, config: &Config) -> Option<Found> {
        let held = config.get(&self.path)?;
        let whole = |path, value: &Value| Found { path, value: value.clone(), among_others: None };
        let mut elements = held.as_array().into_iter().flatten().enumerate();
        match self.kind {
            Kind::Skill | Kind::Core => None,
            Kind::Server => Some(whole(self.path.clone(), held)),
            Kind::Permission => elements
                .find(|(_, name)| **name == self.value)
                .map(|(index, name)| whole(child(&self.path, index), name)),
            Kind::Hook => elements
                .filter_map(|(index, group)| girder_handler(child(&self.path, index), group))
                .min_by_key(|found| (found.value != self.value, found.command() != handler_command(&self.value))),
        }
    }

    /// The item as a noun.
    pub(crate) fn label(&self) -> String {
        match self.kind {
            Kind::Server => "the MCP server".into(),
            Kind::Hook => format!("the {} hook", self.path.last().map_or("", String::as_str)),
            Kind::Permission => "the tools' pre-approval".into(),
            Kind::Skill => "the skills".into(),
            Kind::Core => "the core".into(),
        }
    }
}

impl Found {
    pub(crate) fn command(&self) -> Option<&str> {
        handler_command(&self.value)
    }
}

fn handler_command(group: &Value) -> Option<&str> {
    group[HOOKS_KEY][0]["command"].as_str()
}

fn girder_handler(path: Vec<String>, group: &Value) -> Option<Found> {
    let handlers = group[HOOKS_KEY].as_array()?;
    let index = handlers.iter().position(|handler| handler["command"].as_str().is_some_and(runs_girder_hook))?;
    let mut value = group.clone();
    value[HOOKS_KEY] = json!([handlers[index]]);
    let among_others = (handlers.len() > 1).then(|| child(&child(&path, HOOKS_KEY), index));
    Some(Found { path, value, among_others })
}

fn runs_girder_hook(command: &str) -> bool {
    let words: Vec<&str> = command.split_whitespace().map(|word| word.trim_matches(['\'', '"'])).collect();
    words.windows(2).any(|pair| {
        let program = pair[0].rsplit(['/', '\\']).next().unwrap_or_default();
        matches!(program, "girder" | "girder.exe" | "girder-mcp") && pair[1] == "hook"
    })
}

pub(crate) fn child(path: &[String], key: impl ToString) -> Vec<String> {
    [path, &[key.to_string()]].concat()
}

/// A file, and what belongs in it.
pub(crate) struct Wanted {
    pub(crate) path: PathBuf,
    pub(crate) items: Vec<Item>,
    pub(crate) strict: bool,
}

pub(crate) fn wanted(
    agent: &Agent,
    site: &Site,
    machine: &Machine,
    scope: &Scope,
    options: Options,
    flags: &Flags,
) -> Vec<Wanted> {
    let server = Item::server(agent, site, machine, scope, flags);
    let mut files = vec![Wanted { path: site.server.clone(), items: vec![server], strict: agent.server.strict }];
    if let (Some(hooks), Some(path)) = (&agent.hooks, &site.hooks) {
        let mut items: Vec<Item> = hooks.events.iter().map(|event| Item::hook(event, machine)).collect();
        if let Some(list) = hooks.allow.as_ref().filter(|_| options.allow_tools) {
            let name = |tool| json!(format!("{}{tool}", list.prefix));
            let permit = |tool| Item { kind: Kind::Permission, path: list.path.clone(), value: name(tool) };
            items.extend(scope.tools.iter().map(permit));
        }
        files.push(Wanted { path: path.clone(), items, strict: hooks.strict });
    }
    files
}

/// The items as a config of their own, for the user to paste.
pub(crate) fn snippet(file: &Path, items: &[Item]) -> Option<String> {
    let format = Format::of(file);
    let config = crate::merge::alone(format, items).ok()?;
    Some(if format == Format::Json { config.data().to_string() } else { config.text().trim().to_owned() })
}
