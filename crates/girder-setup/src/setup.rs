//! One run of `setup` or `setup --uninstall`: which files, in which order.

use std::env;
use std::path::Path;

use crate::agent::{Agent, Site, agents};
use crate::disk::{Disk, lock};
use crate::flags::Flags;
use crate::format::{Config, Format};
use crate::item::{Kind, Wanted, snippet, wanted};
use crate::machine::Machine;
use crate::merge::{self, Outcome, Outcomes};
use crate::record::{Record, Written};
use crate::report::{AgentReport, Binary, FileReport, Report, Status};
use crate::{Error, Options, Result, Scope};

/// Copies the running binary to Girder's folder, and points every detected agent at it.
pub fn install(scope: &Scope, options: Options) -> Result<Report> {
    install_with(scope, options, |run, agent| {
        // Memory has commands of its own to turn it on and off.
        let asked = Flags::asked(scope, options);
        let has_memory = asked.has_memory() || run.record.flags(agent.id).has_memory();
        let is_unserved = agent.needs_project() && !scope.project_is_given;
        run.install_agent(agent, scope, &asked.with_memory(has_memory), is_unserved)
    })
}

pub(crate) fn install_with(
    scope: &Scope,
    options: Options,
    mut each: impl FnMut(&mut Run, &Agent) -> AgentReport,
) -> Result<Report> {
    let machine = Machine::current()?;
    let _lock = lock(&machine);
    let mut run = Run::new(&machine, options)?;
    // First, so that no entry ever points at nothing.
    let binary = run.install_binary().map_err(|cause| {
        let path = machine.show(&machine.binary());
        Error(format!("cannot install {path}: {cause}; set GIRDER_HOME to a folder that may be written"))
    })?;
    let agents = agents(scope).map(|agent| each(&mut run, agent)).collect();
    run.save()?;
    Ok(Report::new(&machine, options, false, binary, agents))
}

/// Removes what the record lists, wherever the agents' variables point by now.
pub fn uninstall(scope: &Scope, options: Options) -> Result<Report> {
    let machine = Machine::current()?;
    let _lock = lock(&machine);
    let mut run = Run::new(&machine, options)?;
    let agents = agents(scope).filter_map(|agent| run.uninstall_agent(agent)).collect();
    let is_last = run.record.is_empty();
    let binary = match (machine.binary().exists(), is_last && run.record.created_binary) {
        (false, _) => Binary::Absent,
        // Windows does not delete a running program; the report then says that it is still there.
        (true, true) if run.disk.put(&machine.binary(), None).is_ok() => Binary::Removed,
        (true, _) if is_last => Binary::Kept,
        (true, _) => Binary::InUse,
    };
    if is_last {
        run.disk.put(&Record::path(&machine), None)?;
    }
    run.disk.prune();
    if !is_last {
        run.save()?;
    }
    Ok(Report::new(&machine, options, true, binary, agents))
}

pub(crate) struct Run<'a> {
    pub(crate) machine: &'a Machine,
    pub(crate) options: Options,
    pub(crate) disk: Disk<'a>,
    pub(crate) record: Record,
}

impl<'a> Run<'a> {
    pub(crate) fn new(machine: &'a Machine, options: Options) -> Result<Self> {
        let record = Record::load(machine)?;
        Ok(Self { machine, options, disk: Disk::new(machine, options.dry_run, record.created_folders.clone()), record })
    }

    pub(crate) fn save(&mut self) -> Result<()> {
        let path = Record::path(self.machine);
        self.disk.prepare(&path)?;
        self.record.created_folders.clone_from(&self.disk.created_folders);
        let text = Some(self.record.text()?);
        if self.disk.read(&path)? == text { Ok(()) } else { self.disk.put(&path, text.as_deref()) }
    }

    fn install_binary(&mut self) -> Result<Binary> {
        let path = self.machine.binary();
        let existed = path.exists();
        let copied = self.disk.put_program(&env::current_exe()?, &path)?;
        self.record.created_binary |= !existed;
        self.save()?;
        Ok(match (copied, existed) {
            (false, _) => Binary::InPlace,
            (true, false) => Binary::Installed,
            (true, true) => Binary::Updated,
        })
    }

    pub(crate) fn install_agent(
        &mut self,
        agent: &Agent,
        scope: &Scope,
        flags: &Flags,
        is_unserved: bool,
    ) -> AgentReport {
        let sites = agent.sites(self.machine, scope);
        let status = match sites.iter().any(|site| site.detected) {
            false => Status::NotDetected,
            true if is_unserved => Status::NeedsProject,
            true => Status::Detected,
        };
        let mut report = AgentReport::new(agent, status);
        for site in &sites {
            let files = wanted(agent, site, self.machine, scope, self.options, flags);
            match status {
                Status::Detected => {
                    report.files.extend(files.iter().map(|file| self.install_file(agent, file)));
                    report.files.extend(site.skills.as_ref().and_then(|folder| self.install_skills(agent, folder)));
                    report.notes.extend(self.notes(agent, site, &report.files));
                }
                Status::NotDetected => report.files.extend(files.first().map(|file| FileReport {
                    paste: snippet(&file.path, &file.items),
                    ..FileReport::new(self.machine, &file.path)
                })),
                Status::NeedsProject => {}
            }
        }
        report
    }

    fn notes(&self, agent: &Agent, site: &Site, files: &[FileReport]) -> Vec<String> {
        let is_new = files.iter().any(|file| file.wrote(Kind::Server));
        let mut notes: Vec<String> = agent.note.iter().filter(|_| is_new).cloned().collect();
        let name = &agent.name;
        let hooks = agent.hooks.as_ref().filter(|_| site.hooks.is_some());
        if hooks.is_some_and(|hooks| hooks.needs_trust) && files.iter().any(|file| file.wrote(Kind::Hook)) {
            notes
                .push(format!("{name} runs no hook until you trust it: start {name}, type /hooks and trust Girder's."));
        }
        if site.shared {
            notes.push(format!(
                "Your team shares this file, so it gets no hooks and each teammate needs `girder setup` too. \
                 For hooks, start {name} once and run setup again."
            ));
        }
        if self.options.allow_tools && hooks.is_none_or(|hooks| hooks.allow.is_none()) {
            notes.push(format!("--allow-tools changes nothing for {name}."));
        }
        if self.options.skills && site.skills.is_none() {
            notes.push(format!("--skills changes nothing for {name}."));
        }
        notes
    }

    pub(crate) fn install_file(&mut self, agent: &Agent, wanted: &Wanted) -> FileReport {
        let mut report = FileReport::new(self.machine, &wanted.path);
        let force = self.options.force;
        let share = self.record.share(agent.id, &wanted.path);
        match self.change(share, &mut report, |config, share| merge::add(config, share, &wanted.items, force)) {
            Ok(config) => {
                let fault = config.strict_json_fault().filter(|_| wanted.strict);
                report.warning = fault.map(|fault| format!("{} cannot read this file with {fault} in it", agent.name));
            }
            Err(error) => {
                report.error = Some(error.0);
                report.paste = snippet(&wanted.path, &wanted.items);
            }
        }
        report
    }

    fn uninstall_agent(&mut self, agent: &Agent) -> Option<AgentReport> {
        let shares: Vec<Written> = self.record.files.iter().filter(|file| file.agent == agent.id).cloned().collect();
        let mut report = AgentReport::new(agent, Status::Detected);
        let force = self.options.force;
        for share in shares {
            let mut file = FileReport::new(self.machine, &share.path);
            let removal = self.change(share, &mut file, |config, share| merge::remove(config, share, |_| true, force));
            file.error = removal.err().map(|error| error.0);
            report.files.push(file);
        }
        report.files.extend(self.uninstall_skills(agent));
        report.files.extend(self.remove_blocks(agent));
        let moved_hooks = report.files.iter().any(|file| file.removed(Kind::Hook) && !file.deleted);
        if moved_hooks && agent.hooks.as_ref().is_some_and(|hooks| hooks.needs_trust) {
            report.notes.push("Hooks that came after Girder's have moved up, so trust them again in /hooks.".into());
        }
        (!report.files.is_empty()).then_some(report)
    }

    /// Applies `edit` to a file, and keeps the record and the copies in step with it.
    fn change(
        &mut self,
        earlier: Written,
        report: &mut FileReport,
        edit: impl FnOnce(&mut Config, &mut Written) -> Result<Outcomes>,
    ) -> Result<Config> {
        let path = &earlier.path;
        let before = self.disk.read(path)?;
        let old = Config::parse(Format::of(path), before.as_deref().unwrap_or_default())?;
        let (mut new, mut share) = (old.clone(), earlier.clone());
        share.created_file |= before.is_none();
        let outcomes = edit(&mut new, &mut share)?;
        let copies = share.copies(self.machine);
        let mut drops_users_text =
            outcomes.iter().any(|(_, outcome)| matches!(outcome, Outcome::Overwritten | Outcome::Discarded));

        if new.text() != old.text() {
            let without_girder = self.without_girder(&old, &earlier)?;
            let after = match share.items.is_empty() {
                true => Some(without_girder.text()).filter(|text| !(share.created_file && text.trim().is_empty())),
                false => Some(new.text()),
            };
            let as_written = self.disk.read(&copies.as_written)?.unwrap_or_default();
            drops_users_text |= merge::drops_comment(&as_written, old.text(), after.unwrap_or_default());
            self.disk.prepare(path)?;
            self.disk.put(&copies.backup, before.as_deref())?;
            self.replace(&earlier, &share, before.as_deref(), after)?;
            self.disk.put(&copies.without_girder, Some(without_girder.text()))?;
            self.disk.put(&copies.as_written, after)?;
            report.deleted = after.is_none();
            report.created = before.is_none();
            report.backup =
                (before.is_some() && (drops_users_text || !share.items.is_empty())).then(|| copies.backup.clone());
            report.diff = self.options.dry_run.then(|| diff(path, before.as_deref(), after));
        }
        self.record.update(&share);
        if share.items.is_empty() && !earlier.items.is_empty() {
            self.disk.put(&copies.without_girder, None)?;
            self.disk.put(&copies.as_written, None)?;
            if !drops_users_text {
                self.disk.put(&copies.backup, None)?;
            }
        }
        report.set_outcomes(outcomes);
        Ok(new)
    }

    fn without_girder(&self, config: &Config, share: &Written) -> Result<Config> {
        let stripped = merge::stripped(config, share)?;
        let copies = share.copies(self.machine);
        Ok(match (self.disk.read(&copies.as_written)?, self.disk.read(&copies.without_girder)?) {
            (Some(as_written), Some(original)) if !share.items.is_empty() => {
                merge::without_traces(stripped, share, &as_written, &original)
            }
            _ => stripped,
        })
    }

    /// Additions are recorded before they are made, so that an interrupted run leaves nothing that looks foreign.
    fn replace(&mut self, earlier: &Written, share: &Written, before: Option<&str>, after: Option<&str>) -> Result<()> {
        let unchanged = self.record.clone();
        if share.items.len() > earlier.items.len() {
            self.record.update(share);
        }
        let written = self.save().and_then(|()| match self.disk.read(&share.path)?.as_deref() == before {
            true => self.disk.put(&share.path, after),
            false => Err(Error("another program changed it just now; run this command again".into())),
        });
        written.inspect_err(|_| self.record = unchanged)
    }
}

pub(crate) fn diff(path: &Path, before: Option<&str>, after: Option<&str>) -> String {
    let name = path.display().to_string();
    let side = |text: Option<&str>| if text.is_some() { name.clone() } else { "/dev/null".to_owned() };
    let mut options = diffy::DiffOptions::new();
    options.set_original_filename(side(before)).set_modified_filename(side(after));
    options.create_patch(before.unwrap_or_default(), after.unwrap_or_default()).to_string()
}
