//! The skills in `setup/skills`, each a file of its own in an agent's folder.

use std::path::Path;

use crate::Result;
use crate::agent::Agent;
use crate::item::Kind;
use crate::merge::Outcome;
use crate::record::Skill;
use crate::report::FileReport;
use crate::setup::{Run, diff};

macro_rules! embed {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../setup/skills/", $name, "/SKILL.md")))),*] };
}

const SKILLS: &[(&str, &str)] = &embed![
    "girder-explore",
    "girder-impact",
    "girder-dead-code",
    "girder-edit",
    "girder-debug-search",
    "girder-read-docs"
];

impl Run<'_> {
    /// Skills that an earlier run installed are kept up to date, whether or not this one was asked to.
    pub(crate) fn install_skills(&mut self, agent: &Agent, folder: &Path) -> Option<FileReport> {
        let mut report = FileReport::new(self.machine, folder);
        for &(name, text) in SKILLS {
            let skill = Skill { agent: agent.id.into(), path: folder.join(name).join("SKILL.md"), text: text.into() };
            let was_installed = self.record.skills.iter().any(|it| it.path == skill.path) && skill.path.exists();
            if (self.options.skills || was_installed) && report.error.is_none() {
                report.error = self.install_skill(name, skill, &mut report).err().map(|error| error.0);
            }
        }
        (!report.items.is_empty() || report.error.is_some()).then_some(report)
    }

    fn install_skill(&mut self, name: &str, skill: Skill, report: &mut FileReport) -> Result<()> {
        let found = self.disk.read(&skill.path)?;
        let outcome = match (&found, self.record.skills.iter().find(|it| it.path == skill.path)) {
            (None, _) => Outcome::Added,
            (Some(found), _) if *found == skill.text => Outcome::InPlace,
            (Some(_), None) => Outcome::Foreign,
            (Some(found), Some(written)) if *found == written.text => Outcome::Updated,
            _ if self.options.force => Outcome::Overwritten,
            _ => Outcome::Changed,
        };
        if matches!(outcome, Outcome::Added | Outcome::Updated | Outcome::Overwritten) {
            self.disk.prepare(&skill.path)?;
            self.record.skills.retain(|it| it.path != skill.path);
            self.record.skills.push(skill.clone());
            self.save()?;
            self.put_skill(&skill.path, found.as_deref(), Some(&skill.text), report)?;
        }
        report.add(Kind::Skill, name, outcome);
        Ok(())
    }

    pub(crate) fn uninstall_skills(&mut self, agent: &Agent) -> Option<FileReport> {
        let written: Vec<Skill> = self.record.skills.iter().filter(|it| it.agent == agent.id).cloned().collect();
        let mut report = FileReport::new(self.machine, written.first()?.path.ancestors().nth(2)?);
        for skill in written {
            let failure = self.uninstall_skill(&skill, &mut report).err().map(|error| error.0);
            report.error = report.error.take().or(failure);
        }
        Some(report)
    }

    fn uninstall_skill(&mut self, skill: &Skill, report: &mut FileReport) -> Result<()> {
        let name = skill.path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        if let Some(found) = self.disk.read(&skill.path)? {
            if found != skill.text && !self.options.force {
                report.add(Kind::Skill, &name, Outcome::Changed);
                return Ok(());
            }
            self.put_skill(&skill.path, Some(&found), None, report)?;
            report.add(Kind::Skill, &name, if found == skill.text { Outcome::Removed } else { Outcome::Discarded });
        }
        self.record.skills.retain(|it| it.path != skill.path);
        Ok(())
    }

    fn put_skill(
        &mut self,
        path: &Path,
        before: Option<&str>,
        after: Option<&str>,
        report: &mut FileReport,
    ) -> Result<()> {
        if self.options.dry_run {
            *report.diff.get_or_insert_default() += &diff(path, before, after);
        }
        self.disk.put(path, after)
    }
}
