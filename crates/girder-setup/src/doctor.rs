//! Checks each detected agent's set-up by starting what its configs name. Changes no config.

use std::collections::BTreeMap;
use std::env;
use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Serialize;

use crate::agent::{Agent, Hooks, ProjectArgument, Role, Site, agents};
use crate::disk::read;
use crate::flags::{Flags, command_line};
use crate::format::{Config, Format};
use crate::item::{Found, Item};
use crate::machine::{Machine, STATE_VARIABLE, resolve};
use crate::record::Record;
use crate::report::list;
use crate::{Result, Scope, launch};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const PROBE_ANSWER: &str = "girder hook ok ";
/// All that a server can count on, as some agents drop the rest.
const KEPT_VARIABLES: [&str; 8] = ["HOME", "PATH", "LANG", "TMPDIR", "USERPROFILE", "SYSTEMROOT", "APPDATA", "TEMP"];

#[derive(Serialize)]
pub struct Diagnosis {
    agents: Vec<AgentDiagnosis>,
    not_detected: Vec<String>,
}

#[derive(Serialize)]
struct AgentDiagnosis {
    id: &'static str,
    name: String,
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    ok: bool,
    finding: String,
    remedy: Option<String>,
}

pub fn doctor(scope: &Scope) -> Result<Diagnosis> {
    let machine = Machine::current()?;
    let record = Record::load(&machine)?;
    let mut diagnosis = Diagnosis { agents: Vec::new(), not_detected: Vec::new() };
    for agent in agents(scope) {
        let mut visit = Visit { machine: &machine, record: &record, scope, agent, checks: Vec::new() };
        for site in agent.sites(&machine, scope).iter().filter(|site| site.detected) {
            visit.site(site);
        }
        if visit.checks.is_empty() {
            diagnosis.not_detected.push(agent.name.clone());
        } else {
            diagnosis.agents.push(AgentDiagnosis { id: agent.id, name: agent.name.clone(), checks: visit.checks });
        }
    }
    Ok(diagnosis)
}

struct Visit<'a> {
    machine: &'a Machine,
    record: &'a Record,
    scope: &'a Scope,
    agent: &'a Agent,
    checks: Vec<Check>,
}

impl Visit<'_> {
    fn pass(&mut self, finding: String) {
        self.checks.push(Check { ok: true, finding, remedy: None });
    }

    fn fail(&mut self, finding: String, remedy: impl Into<String>) {
        self.checks.push(Check { ok: false, finding, remedy: Some(remedy.into()) });
    }

    fn setup_command(&self, flags: &str) -> String {
        let project = if self.agent.needs_project() { " PATH" } else { "" };
        // Without its flags, the remedy would also change how the server runs.
        let kept: String = self.record.flags(self.agent.id).words().iter().map(|word| format!(" {word}")).collect();
        format!("run `girder setup --agents {}{kept}{flags}{project}`", self.agent.id)
    }

    /// How to get a working item in place of the one found.
    fn remedy(&self, file: &Path, item: &Item, found: &Found) -> String {
        let share = self.record.share(self.agent.id, file);
        match share.items.iter().find(|written| written.is_version_of(item)) {
            Some(written) if written.value != found.value => self.setup_command(" --force"),
            None if item.value != found.value => {
                format!("delete it from {}, then {}", self.machine.show(file), self.setup_command(""))
            }
            _ => self.setup_command(""),
        }
    }

    fn load(&mut self, path: &Path, strict: bool) -> Option<Config> {
        let shown = self.machine.show(path);
        let config = read(path).and_then(|text| Config::parse(Format::of(path), &text.unwrap_or_default()));
        let config = config.map_err(|error| self.fail(format!("{shown}: {error}"), "correct the file")).ok()?;
        if let Some(fault) = config.strict_json_fault().filter(|_| strict) {
            self.fail(format!("{} cannot read {shown} with {fault} in it", self.agent.name), "take that out");
        }
        Some(config)
    }

    fn site(&mut self, site: &Site) {
        let servers = self.load(&site.server, self.agent.server.strict);
        let state = servers.as_ref().and_then(|config| self.server(site, config));
        let (Some(hooks), Some(path)) = (&self.agent.hooks, &site.hooks) else { return };
        let Some(config) = self.load(path, hooks.strict) else { return };
        let (switch_file, switch_config) = match hooks.off.file {
            Role::Server => (&site.server, servers.as_ref()),
            Role::Hooks => (path, Some(&config)),
        };
        if switch_config.and_then(|config| config.get(&hooks.off.path)).is_some_and(|value| *value == hooks.off.value) {
            let remedy = format!("delete `{}` from {}", hooks.off.path.join("."), self.machine.show(switch_file));
            self.fail("all hooks are turned off".into(), remedy);
        }
        let mut keys = config.data().as_object().into_iter().flat_map(|map| map.keys());
        if let Some(key) = hooks.only_keys.as_ref().and_then(|known| keys.find(|key| !known.contains(key))) {
            let finding = format!("{} ignores {} because of its key `{key}`", self.agent.name, self.machine.show(path));
            self.fail(finding, "take that key out");
        }
        self.hooks(hooks, path, &config, servers.as_ref(), state.as_deref());
    }

    /// Gives the folder where the server keeps its indexes, if it runs.
    fn server(&mut self, site: &Site, config: &Config) -> Option<PathBuf> {
        let item = |flags| Item::server(self.agent, site, self.machine, self.scope, &flags);
        let shown = self.machine.show(&site.server);
        let Some(found) = item(Flags::default()).find(config) else {
            if self.agent.needs_project() {
                self.pass(format!("not set up; to serve a project, {}", self.setup_command("")));
            } else {
                self.fail(format!("{shown} has no girder server"), self.setup_command(""));
            }
            return None;
        };
        let item = item(Flags::of(&found.value));
        let (entry, remedy) = (&found.value, self.remedy(&site.server, &item, &found));
        if site.shared && *entry != item.value {
            self.fail(format!("the server in {shown} was not started, as others may have written its command"), remedy);
            return None;
        }
        if entry["enabled"] == false || entry["disabled"] == true {
            self.fail(format!("the server is turned off in {shown}"), format!("turn it on in {}", self.agent.name));
        }
        let mut words = command_line(entry).map(|word| self.expand(word));
        let Some(program) = words.next() else {
            self.fail(format!("the server in {shown} has no command"), remedy);
            return None;
        };
        let mut command = Command::new(program);
        command.args(words).env_clear();
        command.envs(KEPT_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        let mut state = self.machine.default_state();
        for (name, value) in ["env", "environment"].iter().filter_map(|key| entry[key].as_object()).flatten() {
            let value = self.expand(value.as_str().unwrap_or_default());
            if name == STATE_VARIABLE {
                state = PathBuf::from(&value);
            }
            command.env(name, value);
        }
        if site.shared {
            command.envs(self.machine.chosen_state().map(|state| (STATE_VARIABLE, state)));
        }
        let project = Flags::of(entry).project.filter(|_| self.agent.needs_project());
        if let Some(project) = project.filter(|project| !Path::new(project).is_dir()) {
            self.fail(format!("its project, {project}, is not a folder"), &remedy);
        }
        match launch::handshake(self.in_project(command)) {
            Err(error) => self.fail(format!("the server in {shown} does not start: {error}"), remedy),
            Ok(server) => {
                let missing: Vec<_> = self.scope.tools.iter().filter(|t| !server.tools.contains(t)).cloned().collect();
                if !missing.is_empty() {
                    self.fail(format!("the server in {shown} lacks {}", list(&missing)), remedy);
                } else if server.version != VERSION {
                    self.fail(format!("the server is version {}, and this is {VERSION}", server.version), remedy);
                } else {
                    self.pass(format!("the server in {shown} starts and offers {} tools", server.tools.len()));
                }
                return Some(state);
            }
        }
        None
    }

    fn hooks(&mut self, hooks: &Hooks, path: &Path, config: &Config, servers: Option<&Config>, state: Option<&Path>) {
        let shown = self.machine.show(path);
        let (mut missing, mut untrusted) = (Vec::new(), Vec::new());
        let mut commands: BTreeMap<String, (Vec<String>, String)> = BTreeMap::new();
        for event in &hooks.events {
            let item = Item::hook(event, self.machine);
            let Some(found) = item.find(config) else {
                missing.push(event.name.clone());
                continue;
            };
            if hooks.needs_trust && servers.is_some_and(|servers| !has_trust(servers, path, &event.name, &found)) {
                untrusted.push(event.name.clone());
            }
            let uses = commands.entry(found.command().unwrap_or_default().to_owned());
            uses.or_insert_with(|| (Vec::new(), self.remedy(path, &item, &found))).0.push(event.name.clone());
        }
        if !missing.is_empty() {
            self.fail(format!("{shown} has no girder hook for {}", list(&missing)), self.setup_command(""));
        }
        for (command, (events, remedy)) in commands {
            let subject = format!("the hook in {shown} for {}", list(&events));
            let answer = launch::first_line(self.in_project(launch::shell(&format!("{command} --probe"))));
            match answer.as_ref().map(|line| (line, line.strip_prefix(PROBE_ANSWER).and_then(|s| s.split_once(' ')))) {
                Err(error) => self.fail(format!("{subject} does not run: {error}"), remedy),
                Ok((line, None)) => self.fail(format!("{subject} printed `{line:.200}`, not Girder's answer"), remedy),
                Ok((_, Some((version, _)))) if version != VERSION => {
                    self.fail(format!("{subject} is version {version}, and this is {VERSION}"), remedy);
                }
                Ok((_, Some((_, home)))) => match state.filter(|state| resolve(state) != resolve(Path::new(home))) {
                    Some(state) => self.fail(
                        format!(
                            "{subject} looks for indexes in {home}, but the server keeps them in {}",
                            state.display()
                        ),
                        self.setup_command(" --force"),
                    ),
                    None => self.pass(format!("{subject} runs")),
                },
            }
        }
        if !untrusted.is_empty() {
            let name = &self.agent.name;
            let remedy = format!("start {name}, type /hooks and trust Girder's");
            self.fail(format!("{name} skips the hook for {} until you trust it", list(&untrusted)), remedy);
        }
    }

    fn in_project(&self, mut command: Command) -> Command {
        command.current_dir(self.scope.project.as_ref().unwrap_or(&self.machine.home));
        command
    }

    /// Fills in the agent's name for the project, and each `${VARIABLE}` that is set.
    fn expand(&self, word: &str) -> String {
        let mut word = word.to_owned();
        if let (Some(ProjectArgument::Variable(name)), Some(root)) = (&self.agent.server.project, &self.scope.project) {
            word = word.replace(name, &root.to_string_lossy());
        }
        env::vars_os().fold(word, |word, (name, value)| {
            word.replace(&format!("${{{}}}", name.display()), &value.to_string_lossy())
        })
    }
}

/// Whether Codex has noted trust at this hook's position. Only Codex can tell whether the hash still fits.
fn has_trust(config: &Config, file: &Path, event: &str, found: &Found) -> bool {
    let words = event.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
    let event: String = words.skip(1).collect();
    let group = found.path.last().map_or("0", String::as_str);
    let handler = found.among_others.as_ref().and_then(|path| path.last()).map_or("0", String::as_str);
    [file.to_owned(), resolve(file)].iter().any(|file| {
        let key = format!("{}:{event}:{group}:{handler}", file.display());
        config.data()["hooks"]["state"][key]["trusted_hash"].is_string()
    })
}

impl Diagnosis {
    /// Why the set-up counts as broken, if it does.
    pub fn failure(&self) -> Option<String> {
        match self.agents.iter().flat_map(|agent| &agent.checks).filter(|check| !check.ok).count() {
            0 if self.agents.is_empty() => Some("no agent was detected; `girder setup` prints entries to paste".into()),
            0 => None,
            1 => Some("found 1 problem".into()),
            count => Some(format!("found {count} problems")),
        }
    }
}

impl Display for Diagnosis {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut lines = Vec::new();
        for agent in &self.agents {
            lines.push(agent.name.clone());
            for check in &agent.checks {
                lines.push(format!("  {:9}{}", if check.ok { "ok" } else { "problem" }, check.finding));
                lines.extend(check.remedy.iter().map(|remedy| format!("{:11}To mend it, {remedy}.", "")));
            }
        }
        if !self.not_detected.is_empty() {
            lines.push(format!("Not detected: {}.", list(&self.not_detected)));
        }
        f.write_str(&lines.join("\n"))
    }
}
