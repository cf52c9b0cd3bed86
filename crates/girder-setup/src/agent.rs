//! The data files in `setup/`: where each agent keeps its config, and what an entry looks like there.

use std::env::consts::OS;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use crate::Scope;
use crate::machine::Machine;

macro_rules! embed {
    ($($id:literal),*) => { [$(($id, include_str!(concat!("../../../setup/", $id, ".toml")))),*] };
}

/// The record holds these ids, so they never change.
const FILES: &[(&str, &str)] = &embed![
    "claude",
    "codex",
    "cursor",
    "gemini",
    "opencode",
    "vscode",
    "windsurf",
    "antigravity",
    "hermes",
    "claude-desktop"
];

static AGENTS: LazyLock<Vec<Agent>> = LazyLock::new(|| {
    let read = |&(id, text)| Agent { id, ..toml_edit::de::from_str(text).expect("the embedded files are valid") };
    FILES.iter().map(read).collect()
});

/// The names by which agents are chosen.
pub fn agent_ids() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|&(id, _)| id)
}

/// The ids and names of the agents that are in use on this machine.
pub fn detected_agents(scope: &Scope) -> Result<Vec<(&'static str, &'static str)>, crate::Error> {
    let machine = Machine::current()?;
    let detected =
        agents(scope).filter(|agent| agent.sites(&machine, scope).iter().any(|site| site.detected && !site.shared));
    Ok(detected.map(|agent| (agent.id, &*agent.name)).collect())
}

pub(crate) fn agents(scope: &Scope) -> impl Iterator<Item = &'static Agent> {
    AGENTS.iter().filter(|agent| scope.agents.is_empty() || scope.agents.iter().any(|id| id == agent.id))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Agent {
    #[serde(skip)]
    pub(crate) id: &'static str,
    pub(crate) name: String,
    /// What the user should know once the server is added.
    pub(crate) note: Option<String>,
    pub(crate) server: Server,
    pub(crate) hooks: Option<Hooks>,
    places: Vec<Place>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Server {
    /// The top-level key that holds the servers by name.
    pub(crate) key: String,
    /// Values may be `{command}`, `{args}`, `{command and args}` or `{env}`.
    pub(crate) entry: serde_json::Map<String, Value>,
    pub(crate) project: Option<ProjectArgument>,
    /// The agent takes no comments or trailing commas in this file.
    #[serde(default)]
    pub(crate) strict: bool,
}

/// For an agent that does not start its servers in the project.
#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ProjectArgument {
    /// The agent expands this text.
    Variable(String),
    /// The user has to name a project.
    Given,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Hooks {
    pub(crate) events: Vec<Event>,
    /// As [`Server::strict`].
    pub(crate) strict: bool,
    /// Any other top-level key makes the agent ignore the file.
    pub(crate) only_keys: Option<Vec<String>>,
    #[serde(default)]
    pub(crate) needs_trust: bool,
    pub(crate) off: Switch,
    pub(crate) allow: Option<AllowList>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Event {
    pub(crate) name: String,
    pub(crate) matcher: Option<String>,
}

/// The setting that turns all hooks off.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Switch {
    pub(crate) file: Role,
    pub(crate) path: Vec<String>,
    pub(crate) value: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Server,
    Hooks,
}

/// The list of pre-approved tools, in the hooks' file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AllowList {
    pub(crate) path: Vec<String>,
    pub(crate) prefix: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Place {
    /// Starts with `~`, `$VARIABLE` or `{project}`. A later part may end in `*`.
    folder: String,
    /// Values of [`OS`]; none means all.
    #[serde(default)]
    os: Vec<String>,
    /// While the variable is set, the agent looks nowhere else.
    #[serde(default)]
    overrides: bool,
    /// Names in the folder that show the agent is used. With none, the folder itself does.
    #[serde(default)]
    signs: Vec<String>,
    /// The first that exists, else the first.
    server: Vec<String>,
    hooks: Option<String>,
    /// The folder of skills.
    skills: Option<String>,
    /// The file that the agent reads in every project.
    instructions: Option<String>,
    /// A team's file: a last resort, which gets no path of this machine.
    #[serde(default)]
    shared: bool,
}

/// One set of an agent's files on this machine.
pub(crate) struct Site {
    pub(crate) server: PathBuf,
    pub(crate) hooks: Option<PathBuf>,
    pub(crate) skills: Option<PathBuf>,
    pub(crate) instructions: Option<PathBuf>,
    pub(crate) shared: bool,
    pub(crate) detected: bool,
}

impl Agent {
    /// Every site in use. If there is none, the likeliest one, marked as not detected.
    pub(crate) fn sites(&self, machine: &Machine, scope: &Scope) -> Vec<Site> {
        let mut sites = Vec::new();
        for place in self.places.iter().filter(|place| place.os.is_empty() || place.os.iter().any(|os| os == OS)) {
            let Some(folder) = machine.expand(&place.folder, scope.project.as_deref()) else { continue };
            let site = place.site(&folder);
            if place.overrides {
                return vec![site];
            }
            let is_last_resort = || machine.is_in_home(&folder) && !sites.iter().any(|site: &Site| site.detected);
            if !place.shared || is_last_resort() {
                sites.push(site);
            }
        }
        if sites.iter().any(|site| site.detected) {
            sites.retain(|site| site.detected);
        } else {
            sites.truncate(1);
        }
        sites
    }

    pub(crate) fn needs_project(&self) -> bool {
        self.server.project == Some(ProjectArgument::Given)
    }
}

impl Place {
    fn site(&self, folder: &Path) -> Site {
        let file = |name: &String| name.split('/').fold(folder.to_owned(), |path, part| path.join(part));
        let is_own_variable = self.overrides && !self.folder.contains('/');
        let has_sign = match self.signs.as_slice() {
            [] => folder.is_dir(),
            signs => signs.iter().any(|sign| file(sign).exists()),
        };
        Site {
            server: self.server.iter().map(file).find(|path| path.exists()).unwrap_or_else(|| file(&self.server[0])),
            hooks: self.hooks.as_ref().map(file),
            skills: self.skills.as_ref().map(file),
            instructions: self.instructions.as_ref().map(file),
            shared: self.shared,
            detected: is_own_variable || has_sign,
        }
    }
}
