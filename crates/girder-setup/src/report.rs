//! What a run of setup did, as data and as text.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::Options;
use crate::agent::Agent;
use crate::item::{Item, Kind};
use crate::machine::Machine;
use crate::merge::{Outcome, Outcomes};

#[derive(Serialize)]
pub struct Report {
    dry_run: bool,
    uninstall: bool,
    binary: BinaryReport,
    agents: Vec<AgentReport>,
    #[serde(skip)]
    backups: String,
}

#[derive(Serialize)]
struct BinaryReport {
    path: PathBuf,
    #[serde(skip)]
    shown: String,
    outcome: Binary,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Binary {
    Installed,
    Updated,
    InPlace,
    Removed,
    InUse,
    Kept,
    Absent,
}

#[derive(Serialize)]
pub(crate) struct AgentReport {
    id: &'static str,
    name: String,
    status: Status,
    pub(crate) files: Vec<FileReport>,
    pub(crate) notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Detected,
    NotDetected,
    NeedsProject,
}

#[derive(Default, Serialize)]
pub(crate) struct FileReport {
    pub(crate) path: String,
    #[serde(skip)]
    pub(crate) shown: String,
    pub(crate) items: Vec<ItemReport>,
    pub(crate) created: bool,
    pub(crate) deleted: bool,
    pub(crate) backup: Option<PathBuf>,
    pub(crate) diff: Option<String>,
    pub(crate) warning: Option<String>,
    /// Why the file was left alone.
    pub(crate) error: Option<String>,
    /// What to add by hand.
    pub(crate) paste: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct ItemReport {
    kind: Kind,
    key: String,
    #[serde(skip)]
    label: String,
    outcome: Outcome,
}

impl Report {
    pub(crate) fn new(
        machine: &Machine,
        options: Options,
        uninstall: bool,
        outcome: Binary,
        agents: Vec<AgentReport>,
    ) -> Self {
        let path = machine.binary();
        let binary = BinaryReport { shown: machine.show(&path), path, outcome };
        let backups = machine.show(&crate::record::folder(machine));
        Self { dry_run: options.dry_run, uninstall, binary, agents, backups }
    }

    pub(crate) fn without_undetected(mut self) -> Self {
        self.agents.retain(|agent| agent.status != Status::NotDetected);
        self
    }

    /// Why the run counts as failed, if it does.
    pub fn failure(&self) -> Option<String> {
        let failed: Vec<_> = self.files().filter(|file| file.error.is_some()).map(|file| file.shown.clone()).collect();
        (!failed.is_empty()).then(|| format!("could not change {}", list(&failed)))
    }

    fn files(&self) -> impl Iterator<Item = &FileReport> {
        self.agents.iter().flat_map(|agent| &agent.files)
    }

    /// A verb in the past, or in a dry run its conditional.
    fn verb(&self, did: &str, would: &str) -> String {
        if self.dry_run { format!("would {would}") } else { did.to_owned() }
    }

    fn write_binary(&self, f: &mut Formatter) -> fmt::Result {
        let outcome = match self.binary.outcome {
            Binary::Installed => self.verb("copied this program there", "copy this program there"),
            Binary::Updated => self.verb("replaced it with this program", "replace it with this program"),
            Binary::InPlace => "up to date".into(),
            Binary::Removed => self.verb("removed", "remove"),
            Binary::InUse => "kept, as an agent still uses it".into(),
            Binary::Kept => "kept; delete it if you no longer want it".into(),
            Binary::Absent => return Ok(()),
        };
        writeln!(f, "Girder\n  {}: {outcome}", self.binary.shown)
    }

    fn write_file(&self, f: &mut Formatter, file: &FileReport) -> fmt::Result {
        let shown = &file.shown;
        if let Some(error) = &file.error {
            writeln!(f, "  {shown}: left alone, because {error}")?;
            if let Some(paste) = &file.paste {
                writeln!(f, "    Mend that and run setup again, or add this by hand:\n{}", indent(paste, 6))?;
            }
        } else if file.items.is_empty() {
            writeln!(f, "  {shown}: nothing of Girder's is left in it")?;
        }
        let mut seen = Vec::new();
        for outcome in file.items.iter().map(|item| item.outcome) {
            if !seen.contains(&outcome) {
                seen.push(outcome);
                writeln!(f, "  {shown}: {}", self.sentence(file, outcome))?;
            }
        }
        if file.deleted {
            writeln!(f, "  {shown}: {} the file, which setup had created", self.verb("deleted", "delete"))?;
        }
        if let Some(warning) = &file.warning {
            writeln!(f, "  warning: {warning}")?;
        }
        file.diff.iter().try_for_each(|diff| f.write_str(diff))
    }

    fn sentence(&self, file: &FileReport, outcome: Outcome) -> String {
        let items = || file.items.iter().filter(|item| item.outcome == outcome);
        let hooks = items().filter(|item| item.kind == Kind::Hook).count();
        let label = |item: &ItemReport| match item.kind {
            Kind::Hook if hooks > 1 => format!("{hooks} hooks"),
            _ => item.label.clone(),
        };
        let mut labels: Vec<String> = items().map(label).collect();
        labels.dedup();
        let what = list(&labels);
        let forced = if self.uninstall { "removes" } else { "replaces" };
        match outcome {
            Outcome::Added => format!("{} {what}", self.verb("added", "add")),
            Outcome::Updated => format!("{} {what}", self.verb("updated", "update")),
            Outcome::InPlace => format!("already has {what}"),
            Outcome::Removed => format!("{} {what}", self.verb("removed", "remove")),
            Outcome::Overwritten => format!("{} {what}, which you had changed", self.verb("replaced", "replace")),
            Outcome::Discarded => format!("{} {what}, which you had changed", self.verb("removed", "remove")),
            Outcome::Changed => format!("kept {what}, which you have changed; --force {forced} what you changed"),
            Outcome::Foreign => format!("kept {what}, which setup did not write; delete yours to get setup's"),
        }
    }

    fn write_closing(&self, f: &mut Formatter) -> fmt::Result {
        if self.dry_run {
            return write!(f, "\nThis was a dry run: nothing was written.");
        }
        if self.files().any(|file| file.backup.is_some()) {
            write!(f, "\nThe files as they were are saved in {}.", self.backups)?;
        }
        let is_set_up = self.files().any(|file| !file.items.is_empty());
        let has_changed = self.files().any(|file| file.wrote(Kind::Server) || file.wrote(Kind::Hook));
        f.write_str(match (self.uninstall, is_set_up) {
            (true, true) => "\nRestart these agents for the change to take effect.",
            (true, false) => "\nNothing was removed from any agent.",
            (false, true) if has_changed => {
                "\nRestart these agents to load Girder. `girder doctor` checks that it works."
            }
            (false, true) => "\n`girder doctor` checks that it works.",
            (false, false) => "\nNo agent was set up.",
        })
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        // What was done comes last, where the eye lands.
        let (absent, present): (Vec<_>, Vec<_>) =
            self.agents.iter().partition(|agent| agent.status == Status::NotDetected);
        if !absent.is_empty() {
            writeln!(f, "Not detected. If you do use one of these, add its entry by hand:")?;
            for (agent, file) in absent.iter().flat_map(|agent| agent.files.iter().map(move |file| (agent, file))) {
                let paste = indent(file.paste.as_deref().unwrap_or_default(), 4);
                writeln!(f, "  {}, in {}\n{paste}", agent.name, file.shown)?;
            }
            writeln!(f)?;
        }
        self.write_binary(f)?;
        for agent in present {
            writeln!(f, "{}", agent.name)?;
            if agent.status == Status::NeedsProject {
                writeln!(f, "  skipped: it serves one project, so name that: girder setup --agents {} PATH", agent.id)?;
            }
            agent.files.iter().try_for_each(|file| self.write_file(f, file))?;
            agent.notes.iter().try_for_each(|note| writeln!(f, "  {note}"))?;
        }
        self.write_closing(f)
    }
}

impl AgentReport {
    pub(crate) fn new(agent: &Agent, status: Status) -> Self {
        Self { id: agent.id, name: agent.name.clone(), status, files: Vec::new(), notes: Vec::new() }
    }
}

impl FileReport {
    pub(crate) fn new(machine: &Machine, path: &Path) -> Self {
        Self { path: path.display().to_string(), shown: machine.show(path), ..Self::default() }
    }

    pub(crate) fn set_outcomes(&mut self, outcomes: Outcomes) {
        self.items = outcomes
            .into_iter()
            .map(|(item, outcome)| ItemReport {
                kind: item.kind,
                key: item.path.join("."),
                label: item.label(),
                outcome,
            })
            .collect();
    }

    /// For what is no item of a config.
    pub(crate) fn add(&mut self, kind: Kind, key: &str, outcome: Outcome) {
        let label = Item { kind, path: Vec::new(), value: serde_json::Value::Null }.label();
        let is_one_of_many = kind == Kind::Skill && matches!(outcome, Outcome::Changed | Outcome::Foreign);
        let label = if is_one_of_many { format!("the skill {key}") } else { label };
        self.items.push(ItemReport { kind, key: key.to_owned(), label, outcome });
    }

    pub(crate) fn wrote(&self, kind: Kind) -> bool {
        self.has(kind, &[Outcome::Added, Outcome::Updated, Outcome::Overwritten])
    }

    pub(crate) fn removed(&self, kind: Kind) -> bool {
        self.has(kind, &[Outcome::Removed, Outcome::Discarded])
    }

    fn has(&self, kind: Kind, outcomes: &[Outcome]) -> bool {
        self.items.iter().any(|item| item.kind == kind && outcomes.contains(&item.outcome))
    }
}

pub(crate) fn list(names: &[String]) -> String {
    match names {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => names.concat(),
    }
}

fn indent(text: &str, width: usize) -> String {
    text.lines().map(|line| format!("{:width$}{line}", "")).collect::<Vec<_>>().join("\n")
}
