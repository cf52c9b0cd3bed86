//! The `setup` and `doctor` commands.

use std::fmt::Display;
use std::path::Path;

use girder_setup::{Options, Scope};
use girder_tools::{ErrorCode, ToolError, catalog, envelope, find_root};
use serde_json::{Value, json};

use crate::cli::{AgentChoice, Setup};
use crate::commands::print_result;
use crate::output::{Exit, Failure, print_line};

pub(crate) fn setup(root: Option<&Path>, arguments: &Setup, json: bool) -> Result<Exit, Failure> {
    let &Setup { dry_run, uninstall, force, allow_tools, watch, shared, skills, .. } = arguments;
    let run = if uninstall { girder_setup::uninstall } else { girder_setup::install };
    let sets = arguments.sets.tools.iter().map(ToString::to_string).collect();
    let scope = Scope { sets, ..scope(root, &arguments.choice)? };
    let report = run(&scope, Options { dry_run, force, allow_tools, watch, shared, skills }).map_err(not_ready)?;
    conclude("setup", json.then(|| json!(report)), &report, report.failure())
}

pub(crate) fn doctor(root: Option<&Path>, choice: &AgentChoice, json: bool) -> Result<Exit, Failure> {
    let diagnosis = girder_setup::doctor(&scope(root, choice)?).map_err(not_ready)?;
    conclude("doctor", json.then(|| json!(diagnosis)), &diagnosis, diagnosis.failure())
}

pub(crate) fn scope(root: Option<&Path>, choice: &AgentChoice) -> Result<Scope, ToolError> {
    Ok(Scope {
        agents: choice.agents.clone(),
        // Both commands also run where there is no project, as in the home folder.
        project: if root.is_some() { Some(find_root(root)?) } else { find_root(None).ok() },
        project_is_given: root.is_some(),
        sets: Vec::new(),
        tools: catalog().iter().filter(|tool| tool.read_only).map(|tool| tool.name.to_owned()).collect(),
    })
}

pub(crate) fn not_ready(cause: impl Display) -> ToolError {
    ToolError::new(ErrorCode::NotReady, cause.to_string())
}

/// Prints the report whether or not all went well, since it says what did.
pub(crate) fn conclude(
    name: &str,
    result: Option<Value>,
    text: &dyn Display,
    failure: Option<String>,
) -> Result<Exit, Failure> {
    match (result, failure.map(not_ready)) {
        (Some(result), None) => print_result(name, result)?,
        (Some(result), Some(error)) => {
            let mut envelope = envelope(name, &Err(error));
            envelope["result"] = result;
            print_line(envelope)?;
            return Ok(Exit::NotReady);
        }
        (None, error) => {
            print_line(text)?;
            error.map_or(Ok(()), Err)?;
        }
    }
    Ok(Exit::Done)
}
