//! Carries out each command.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::CommandFactory;
use clap_complete::Shell;
use girder_tools::{
    ErrorCode, Host, RecordRequest, Request, Session, Tool, ToolError, ToolSet, envelope, find_root, find_tool,
    tools_with,
};
use serde_json::{Value, json};

use crate::cli::{Cli, Command, Record, Tools};
use crate::output::{Exit, Failure, Stdout, print_line, render};
use crate::tool_command::{ToolCall, summary};
use crate::watch::{self, Fallback};
use crate::{agents, embeddings, input, job, mcp, service, test_run};

/// What an editor passes as the root when it did not expand its own variable.
const UNEXPANDED_ROOT: &str = "${workspaceFolder}";

pub(crate) fn run(cli: Cli) -> Exit {
    let Cli { root, json, command } = cli;
    let root = root.filter(|root| root != UNEXPANDED_ROOT);
    let root = root.as_deref();
    let (name, outcome) = match &command {
        Command::Catalog(call @ ToolCall { test_action: Some(action), .. }) => {
            let outcome = test_run::perform(root, call, *action, json);
            return outcome.unwrap_or_else(|failure| failure.report(call.tool.name, json));
        }
        Command::Catalog(call) => (call.tool.name, tool(root, call.tool.name, call.params.clone(), json)),
        Command::Tool { name, params } => {
            (name.as_str(), input::params(params).and_then(|params| tool(root, name, params, json)))
        }
        Command::Mcp { path, watch, shared, sets } => {
            ("mcp", mcp::serve(root_with(root, path.as_deref()).as_deref(), *watch, *shared, &sets.tools))
        }
        Command::Index { path, force, watch, timings } => {
            ("index", index(root_with(root, path.as_deref()).as_deref(), *force, *watch, *timings, json))
        }
        Command::Status => ("status", status(root, json)),
        Command::Languages => ("languages", languages(json)),
        Command::Record(options) => ("record", record(root, options, json)),
        Command::Embeddings { provider } => ("embeddings", embeddings::choose(provider.clone(), json)),
        Command::Tools(Tools::List(sets)) => ("tools list", list_tools(&sets.tools, json)),
        Command::Tools(Tools::Schema { name, sets }) => ("tools schema", schema(name, &sets.tools, json)),
        Command::Tools(Tools::Replay { input }) => ("tools replay", replay(root, input)),
        Command::Export(export) => export.run(root, json),
        Command::Import(import) => ("import scip", import.run(root, json)),
        Command::Extract(extract) => extract.run(root, json),
        Command::Workspace(action) => action.run(root, json),
        Command::Service(action) => action.run(json),
        Command::Dashboard { no_open } => ("dashboard", service::open_dashboard(root, *no_open, json)),
        Command::Memory(action) => return action.run(root, json),
        Command::Stats { reset } => ("stats", stats(*reset, json)),
        Command::Completions { shell } => ("completions", completions(*shell)),
        Command::Setup(setup) => {
            let outcome = agents::setup(root_with(root, setup.path.as_deref()).as_deref(), setup, json);
            return outcome.unwrap_or_else(|failure| failure.report("setup", json));
        }
        // Reached only after a global option: `main` takes a leading `hook` itself.
        Command::Hook { arguments } => {
            girder_hook::run(arguments.clone());
            return Exit::Done;
        }
        Command::Doctor(choice) => {
            return agents::doctor(root, choice, json).unwrap_or_else(|failure| failure.report("doctor", json));
        }
    };
    outcome.map_or_else(|failure| failure.report(name, json), |()| Exit::Done)
}

/// The root named by `-C` and a command's own `PATH`, which starts from there.
pub(crate) fn root_with(base: Option<&Path>, path: Option<&Path>) -> Option<PathBuf> {
    base.into_iter().chain(path.filter(|&path| path != UNEXPANDED_ROOT)).map(Path::to_path_buf).reduce(|a, b| a.join(b))
}

/// Opens a session for the rest of the process.
pub(crate) fn open(root: Option<&Path>) -> Result<&'static Session, ToolError> {
    Ok(Box::leak(Box::new(Session::open(&find_root(root)?)?)))
}

/// As [`open`], for calls that may reach beyond one project.
pub(crate) fn host() -> Result<&'static Host, ToolError> {
    Ok(Box::leak(Box::new(Host::new(|_| {})?)))
}

/// The user at the command line has every tool.
pub(crate) fn request(root: Option<&Path>, tool: &str, params: Value, json: bool) -> Request {
    Request { root: find_root(root), sets: ToolSet::ALL.to_vec(), tool: tool.to_owned(), params, json }
}

fn call(host: &'static Host, request: Request, limit: Duration) -> Result<String, ToolError> {
    job::run(Some(limit), move |control| host.answer(&request, control))
}

pub(crate) fn tool(root: Option<&Path>, name: &str, params: Value, json: bool) -> Result<(), Failure> {
    let limit = job::time_limit()?;
    Ok(print_line(call(host()?, request(root, name, params, json), limit)?)?)
}

fn stats(reset: bool, json: bool) -> Result<(), Failure> {
    Ok(print_line(render("stats", host()?.stats(reset)?, json))?)
}

fn index(root: Option<&Path>, force: bool, watch: bool, timings: bool, json: bool) -> Result<(), Failure> {
    let session = open(root)?;
    print_line(job::run(None, move |control| {
        let reply = session.index_and_embed(force, control)?;
        Ok(render("index", if timings { reply.with_timings(control) } else { reply }, json))
    })?)?;
    if !watch {
        return Ok(());
    }
    session.watch();
    embeddings::keep_up(session)?;
    watch::follow(session, Fallback::Polling, |update| Ok(print_line(render("index", update, json))?))
}

fn status(root: Option<&Path>, json: bool) -> Result<(), Failure> {
    let session = open(root)?;
    Ok(print_line(job::run(None, move |control| Ok(render("status", session.status(control)?, json)))?)?)
}

fn languages(json: bool) -> Result<(), Failure> {
    Ok(print_line(render("languages", girder_tools::languages(), json))?)
}

fn record(root: Option<&Path>, options: &Record, json: bool) -> Result<(), Failure> {
    let (session, forget) = (open(root)?, options.forget);
    let request = RecordRequest { runners: options.runners.clone(), arguments: options.arguments.clone() };
    let reply = job::run(None, move |control| {
        let reply = if forget { session.forget_record(control) } else { session.record(&request, control) };
        Ok(render("record", reply?, json))
    });
    Ok(print_line(reply?)?)
}

fn replay(root: Option<&Path>, input: &Path) -> Result<(), Failure> {
    let limit = job::time_limit()?;
    let (host, root) = (host()?, find_root(root)?);
    for line in input::json_lines(input)? {
        let line = line?;
        let (name, params) = (line["tool"].as_str(), line.get("params").cloned().unwrap_or_else(|| json!({})));
        let outcome = match name {
            Some(name) => call(host, request(Some(&root), name, params, true), limit),
            None => Err(ToolError::new(
                ErrorCode::InvalidArgument,
                r#"this line names no tool; write {"tool": NAME, "params": {...}}"#,
            )),
        };
        print_line(outcome.unwrap_or_else(|error| envelope(name.unwrap_or_default(), &Err(error)).to_string()))?;
    }
    Ok(())
}

fn list_tools(sets: &[ToolSet], json: bool) -> Result<(), Failure> {
    if json {
        let describe = |tool: &Tool| {
            json!({
                "name": tool.name,
                "command": tool.command,
                "description": tool.description,
                "read_only": tool.read_only,
                "input_schema": tool.input_schema(sets),
            })
        };
        return print_result("tools list", json!({"tools": tools_with(sets).map(describe).collect::<Value>()}));
    }
    let width = tools_with(sets).map(|tool| tool.name.len()).max().unwrap_or_default();
    Ok(tools_with(sets).try_for_each(|tool| print_line(format_args!("{:width$}  {}", tool.name, summary(tool))))?)
}

fn schema(name: &str, sets: &[ToolSet], json: bool) -> Result<(), Failure> {
    let schema = Value::from(find_tool(name, None)?.input_schema(sets));
    if json { print_result("tools schema", schema) } else { Ok(print_line(format_args!("{schema:#}"))?) }
}

fn completions(shell: Shell) -> Result<(), Failure> {
    // Through a buffer, as the generator panics when a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_BIN_NAME"), &mut script);
    Ok(Stdout.write_all(&script)?)
}

/// Tells the npm launcher that this `girder` is not the unrelated program of the same name.
pub(crate) fn identify() -> Exit {
    let printed = print_line(concat!("girder-mcp ", env!("CARGO_PKG_VERSION")));
    printed.map_or_else(|error| Failure::from(error).report("identify", false), |()| Exit::Done)
}

pub(crate) fn print_result(name: &str, result: Value) -> Result<(), Failure> {
    Ok(print_line(json!({"schema_version": 1, "ok": true, "tool": name, "result": result}))?)
}
