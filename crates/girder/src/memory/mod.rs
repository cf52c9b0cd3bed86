//! `girder memory`.

mod wizard;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use girder_setup::{Options, Report, Scope};
use girder_tools::{Host, MemoryChoices, Persona, Voice};
use serde_json::json;

use crate::agents::{conclude, not_ready, scope};
use crate::cli::AgentChoice;
use crate::commands::{self, host, request};
use crate::output::{Exit, Failure, print_line, render};
use crate::tool_command::ToolCall;
use crate::{input, job};

#[derive(Subcommand)]
pub(crate) enum Action {
    /// Choose a folder and a persona, and give your agents the tools and the core
    Init(Init),
    /// Write the core into the agents' instruction files again
    Sync(AgentChoice),
    /// Bring config.toml to this release's version, keeping a copy
    Migrate,
    /// Take the tools and the core out of the agents; the notes stay
    Uninstall(AgentChoice),
    #[command(flatten)]
    Tool(ToolCall<true>),
}

/// What is not given stays as it was.
#[derive(Args)]
pub(crate) struct Init {
    /// Ask nothing
    #[arg(long, short)]
    yes: bool,
    /// The folder of notes, new or existing [default: memory, in GIRDER_HOME]
    #[arg(long, value_name = "FOLDER", alias = "path")]
    store: Option<PathBuf>,
    /// What the assistant is called
    #[arg(long)]
    name: Option<String>,
    /// The assistant's pronouns
    #[arg(long)]
    pronouns: Option<String>,
    /// The language that it replies in
    #[arg(long)]
    language: Option<String>,
    /// How it speaks
    #[arg(long, value_parser = PossibleValuesParser::new(Voice::ALL.iter().map(Voice::to_string)).try_map(|it| it.parse::<Voice>()))]
    voice: Option<Voice>,
    /// Notes alone, with no name or voice
    #[arg(long, conflicts_with_all = ["name", "pronouns", "language", "voice"])]
    no_persona: bool,
    #[command(flatten)]
    choice: AgentChoice,
}

/// What `init` is about to do.
struct Plan {
    store: PathBuf,
    persona: Persona,
    scope: Scope,
    /// An empty list in the scope would mean all.
    has_agents: bool,
}

impl Action {
    pub(crate) fn run(&self, root: Option<&Path>, json: bool) -> Exit {
        let done = |()| Exit::Done;
        let (name, outcome) = match self {
            Self::Init(init) => ("memory init", init.run(root, json)),
            Self::Sync(choice) => ("memory sync", sync(root, choice, json)),
            Self::Migrate => ("memory migrate", migrate(json).map(done)),
            Self::Uninstall(choice) => ("memory uninstall", uninstall(root, choice, json)),
            Self::Tool(call) => {
                let params = input::with_stdin_for("content", call.params.clone());
                (call.tool.name, params.and_then(|params| commands::tool(root, call.tool.name, params, json)).map(done))
            }
        };
        outcome.unwrap_or_else(|failure| failure.report(name, json))
    }
}

impl Init {
    fn run(&self, root: Option<&Path>, json: bool) -> Result<Exit, Failure> {
        let host = host()?;
        let (usual_store, earlier) = host.memory_settings()?;
        let earlier = earlier.filter(|_| !self.no_persona).unwrap_or_default();
        let given = |flag: &Option<String>, earlier: Option<String>| {
            flag.clone().or(earlier).filter(|it| !it.trim().is_empty())
        };
        let persona = Persona {
            name: given(&self.name, earlier.name),
            pronouns: given(&self.pronouns, earlier.pronouns),
            language: given(&self.language, earlier.language),
            voice: self.voice.or(earlier.voice),
        };
        let store = self.store.as_ref().map_or(Ok(usual_store.clone()), std::path::absolute)?;
        let mut plan = Plan { store, persona, scope: scope(root, &self.choice)?, has_agents: true };
        if !self.yes {
            if json || !io::stdin().is_terminal() || !io::stderr().is_terminal() {
                return Err(Failure::usage(
                    "the wizard needs a terminal; pass --yes, with flags for your choices".to_owned(),
                ));
            } else if !wizard::ask(&mut plan)? {
                return Ok(print_line("Nothing was changed.").map(|()| Exit::Done)?);
            }
        }
        if std::env::home_dir().is_some_and(|home| home.starts_with(&plan.store)) {
            return Err(Failure::usage("the notes need a folder of their own, and not the home folder".to_owned()));
        }
        let path = (plan.store != usual_store).then_some(plan.store);
        host.choose_memory(&MemoryChoices { enabled: true, path, persona: Some(plan.persona) })?;
        let tended = tend(host, root)?;
        let report = plan
            .has_agents
            .then(|| girder_setup::enable_memory(&plan.scope, Options::default(), &host.core()?).map_err(not_ready));
        finish("memory init", host, &tended, report.transpose()?, json)
    }
}

/// Makes the store if there is none, and gives what the upkeep found.
fn tend(host: &'static Host, root: Option<&Path>) -> Result<String, Failure> {
    let request = request(root, "memory_maintenance", json!({"limit": 10}), false);
    Ok(job::run(None, move |control| Ok(host.call(&request, control)?.text()))?)
}

fn sync(root: Option<&Path>, choice: &AgentChoice, json: bool) -> Result<Exit, Failure> {
    let host = host()?;
    let tended = tend(host, root)?;
    let report =
        girder_setup::sync_memory(&scope(root, choice)?, Options::default(), &host.core()?).map_err(not_ready)?;
    finish("memory sync", host, &tended, Some(report), json)
}

fn uninstall(root: Option<&Path>, choice: &AgentChoice, json: bool) -> Result<Exit, Failure> {
    let host = host()?;
    let report = girder_setup::disable_memory(&scope(root, choice)?, Options::default()).map_err(not_ready)?;
    let (store, _) = host.memory_settings()?;
    if choice.agents.is_empty() && store.exists() {
        host.choose_memory(&MemoryChoices::default())?;
    }
    finish("memory uninstall", host, &format!("Your notes stay in {}.", store.display()), Some(report), json)
}

fn migrate(json: bool) -> Result<(), Failure> {
    Ok(print_line(render("memory migrate", host()?.migrate()?, json))?)
}

fn finish(name: &str, host: &Host, opening: &str, report: Option<Report>, json: bool) -> Result<Exit, Failure> {
    let (store, persona) = host.memory_settings()?;
    let result = json!({"store": store, "persona": persona, "core": host.core()?, "setup": report});
    let text = report.as_ref().map_or(opening.to_owned(), |report| format!("{opening}\n\n{report}"));
    conclude(name, json.then_some(result), &text, report.and_then(|report| report.failure()))
}
