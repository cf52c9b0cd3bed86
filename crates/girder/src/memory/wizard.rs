//! The questions of `girder memory init`.

use std::io::{self, Write};
use std::path::Path;

use dialoguer::{Confirm, Input, MultiSelect, Select};
use girder_tools::{Persona, Voice};

use super::Plan;
use crate::agents::not_ready;
use crate::output::Failure;

/// Each answer starts as the plan has it. False if the user backs out.
pub(super) fn ask(plan: &mut Plan) -> Result<bool, Failure> {
    let agents = girder_setup::detected_agents(&plan.scope).map_err(not_ready)?;
    Ok(converse(plan, &agents).map_err(io::Error::from)?)
}

fn converse(plan: &mut Plan, agents: &[(&str, &str)]) -> dialoguer::Result<bool> {
    let mut screen = io::stderr();
    writeln!(screen, "Girder keeps one set of notes for all your agents, as Markdown in a git repository.\n")?;
    let folder = Input::new()
        .with_prompt("Folder, new or existing")
        .default(plan.store.display().to_string())
        .interact_text()?;
    let in_home = Path::new(&folder).strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    plan.store = in_home.map_or_else(|| std::path::absolute(&folder), Ok)?;

    writeln!(screen, "\nYou ask: {}\n", Voice::SAMPLE_QUESTION)?;
    let mut labels: Vec<String> = Voice::ALL.iter().map(|voice| voice.to_string().replacen('-', " ", 1)).collect();
    for (voice, label) in Voice::ALL.iter().zip(&labels) {
        writeln!(screen, "  {label}\n    {}", voice.sample())?;
    }
    writeln!(screen)?;
    labels.push("no persona, just notes".to_owned());
    let current = Voice::ALL.iter().position(|&voice| Some(voice) == plan.persona.voice).unwrap_or(0);
    let chosen = Select::new().with_prompt("Voice").items(&labels).default(current).interact()?;
    plan.persona = match Voice::ALL.get(chosen) {
        Some(&voice) => Persona {
            name: optional("The assistant's name", plan.persona.name.as_deref())?,
            pronouns: optional("Its pronouns", plan.persona.pronouns.as_deref())?,
            language: optional("The language of its replies", plan.persona.language.as_deref())?,
            voice: Some(voice),
        },
        None => Persona::default(),
    };

    if agents.is_empty() {
        writeln!(screen, "No agent was detected. Add `girder mcp --tools memory` to yours by hand.")?;
        plan.scope.agents.clear();
    } else {
        let items = agents.iter().map(|&(_, name)| (name, true));
        let chosen = MultiSelect::new().with_prompt("Agents (space toggles)").items_checked(items).interact()?;
        plan.scope.agents = chosen.into_iter().map(|position| agents[position].0.to_owned()).collect();
    }
    plan.has_agents = !plan.scope.agents.is_empty();
    Confirm::new().with_prompt("Go ahead? The agents' files are backed up first").default(true).interact()
}

fn optional(prompt: &str, current: Option<&str>) -> dialoguer::Result<Option<String>> {
    let input = Input::<String>::new().with_prompt(format!("{prompt} (optional)")).allow_empty(true);
    let answer = input.with_initial_text(current.unwrap_or_default()).interact_text()?;
    Ok(Some(answer.trim().to_owned()).filter(|answer| !answer.is_empty()))
}
