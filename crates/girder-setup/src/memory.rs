//! Turns the memory tools on and off in agents' entries, and keeps the core in their instruction files.

use crate::agent::{Agent, agents};
use crate::disk::lock;
use crate::flags::Flags;
use crate::item::{Kind, Wanted};
use crate::machine::Machine;
use crate::report::{AgentReport, Binary, Report, Status};
use crate::setup::{Run, install_with};
use crate::{Options, Result, Scope};

/// Sets each detected agent up as [`install`](crate::install) would, keeping the flags that its server has.
pub fn enable_memory(scope: &Scope, options: Options, core: &str) -> Result<Report> {
    let report = install_with(scope, options, |run, agent| {
        let mut report = run.install_agent(agent, scope, &run.record.flags(agent.id).with_memory(true), false);
        run.put_core(agent, scope, core, &mut report);
        report
    });
    Ok(report?.without_undetected())
}

/// Writes the core for the agents that have the tools.
pub fn sync_memory(scope: &Scope, options: Options, core: &str) -> Result<Report> {
    for_enabled(scope, options, false, |run, agent, report| run.put_core(agent, scope, core, report))
}

/// Takes the tools and the core out. The rest of Girder stays set up.
pub fn disable_memory(scope: &Scope, options: Options) -> Result<Report> {
    for_enabled(scope, options, true, |run, agent, report| {
        let has_server = |file: &&crate::record::Written| file.items.iter().any(|item| item.kind == Kind::Server);
        let shares: Vec<_> =
            run.record.files.iter().filter(|file| file.agent == agent.id).filter(has_server).cloned().collect();
        for mut share in shares.into_iter().filter(|share| share.path.exists()) {
            for server in share.items.iter_mut().filter(|item| item.kind == Kind::Server) {
                Flags::of(&server.value).with_memory(false).apply(&mut server.value);
            }
            report.files.push(run.install_file(agent, &Wanted { path: share.path, items: share.items, strict: false }));
        }
        report.files.extend(run.remove_blocks(agent));
    })
}

fn for_enabled(
    scope: &Scope,
    options: Options,
    is_removal: bool,
    each: impl Fn(&mut Run, &Agent, &mut AgentReport),
) -> Result<Report> {
    let machine = Machine::current()?;
    let _lock = lock(&machine);
    let (mut run, mut reports) = (Run::new(&machine, options)?, Vec::new());
    for agent in agents(scope) {
        if run.record.flags(agent.id).has_memory() || run.record.blocks.iter().any(|block| block.agent == agent.id) {
            each(&mut run, agent, reports.push_mut(AgentReport::new(agent, Status::Detected)));
        }
    }
    if !reports.is_empty() {
        run.disk.prune();
        run.save()?;
    }
    Ok(Report::new(&machine, options, is_removal, Binary::Absent, reports))
}
