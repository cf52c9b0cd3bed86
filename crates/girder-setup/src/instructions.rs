//! The core as a marked block in an agent's instruction file. Taking it out leaves the file as it was.

use std::ops::Range;
use std::path::Path;

use crate::agent::Agent;
use crate::item::Kind;
use crate::merge::Outcome;
use crate::record::{Block, folder};
use crate::report::{AgentReport, FileReport};
use crate::setup::{Run, diff};
use crate::{Error, Result, Scope};

const BEGIN: &str = "<!-- girder:core:begin (written by `girder memory sync`; edits inside are replaced) -->";
const END: &str = "<!-- girder:core:end -->";

impl Run<'_> {
    /// An agent with no such file gets the text to paste.
    pub(crate) fn put_core(&mut self, agent: &Agent, scope: &Scope, core: &str, report: &mut AgentReport) {
        let sites = agent.sites(self.machine, scope);
        let paths: Vec<_> =
            sites.iter().filter(|site| site.detected).filter_map(|site| site.instructions.as_ref()).collect();
        for path in &paths {
            let mut file = FileReport::new(self.machine, path);
            if let Err(error) = self.put_block(agent, path, core, &mut file) {
                (file.error, file.paste) = (Some(error.0), Some(core.to_owned()));
            }
            report.files.push(file);
        }
        if paths.is_empty() && sites.iter().any(|site| site.detected) {
            let indented: String = core.lines().map(|line| format!("\n      {line}")).collect();
            report.notes.push(format!("Paste this into {}'s own instructions or preferences:{indented}", agent.name));
        }
    }

    fn put_block(&mut self, agent: &Agent, path: &Path, core: &str, report: &mut FileReport) -> Result<()> {
        let before = self.disk.read(path)?;
        let text = before.as_deref().unwrap_or_default();
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let block = format!("{BEGIN}\n{core}{END}\n").replace('\n', newline);
        let (range, mut separator) = (find(text)?, String::new());
        let after = match range.clone() {
            Some(range) => [&text[..range.start], &block, &text[range.end..]].concat(),
            None => {
                let breaks = if text.trim_start_matches('\u{feff}').is_empty() {
                    0
                } else {
                    1 + usize::from(!text.ends_with('\n'))
                };
                separator = newline.repeat(breaks);
                [text, &separator, &block].concat()
            }
        };
        // Two agents' files may be links to one, whose block is then the first agent's.
        let is_known =
            self.record.blocks.iter().any(|it| crate::machine::resolve(&it.path) == crate::machine::resolve(path));
        if range.is_none() || !is_known {
            self.disk.prepare(path)?;
            self.record.blocks.retain(|it| it.path != path);
            self.record.blocks.push(Block {
                agent: agent.id.into(),
                path: path.into(),
                created_file: before.is_none(),
                separator,
            });
            self.save()?;
        }
        if after != text {
            self.rewrite(agent, path, before.as_deref(), Some(&after), report)?;
        }
        let outcome = match range {
            None => Outcome::Added,
            Some(_) if after == text => Outcome::InPlace,
            Some(_) => Outcome::Updated,
        };
        report.add(Kind::Core, "core", outcome);
        Ok(())
    }

    pub(crate) fn remove_blocks(&mut self, agent: &Agent) -> Vec<FileReport> {
        let blocks: Vec<Block> = self.record.blocks.iter().filter(|block| block.agent == agent.id).cloned().collect();
        let remove = |block: Block| {
            let mut report = FileReport::new(self.machine, &block.path);
            report.error = self.remove_block(agent, &block, &mut report).err().map(|error| error.0);
            report
        };
        blocks.into_iter().map(remove).collect()
    }

    fn remove_block(&mut self, agent: &Agent, block: &Block, report: &mut FileReport) -> Result<()> {
        let text = self.disk.read(&block.path)?.unwrap_or_default();
        if let Some(range) = find(&text)? {
            let (start, rest) = (&text[..range.start], &text[range.end..]);
            // With text after the block, the line before it still has to end.
            let bare = start.strip_suffix(&block.separator).filter(|it| rest.is_empty() || it.ends_with('\n'));
            let after = [bare.unwrap_or(start), rest].concat();
            report.deleted = block.created_file && after.is_empty();
            self.rewrite(agent, &block.path, Some(&text), (!report.deleted).then_some(&after), report)?;
            report.add(Kind::Core, "core", Outcome::Removed);
        }
        self.record.blocks.retain(|other| other != block);
        Ok(())
    }

    /// The copy is of the file just before the last change. It goes with the block, as the file then has all of it.
    fn rewrite(
        &mut self,
        agent: &Agent,
        path: &Path,
        before: Option<&str>,
        after: Option<&str>,
        report: &mut FileReport,
    ) -> Result<()> {
        let backup = folder(self.machine).join(format!("{}-instructions", agent.id)).join("backup");
        self.disk.put(&backup, before)?;
        self.disk.put(path, after)?;
        match after.is_some_and(|after| after.contains(BEGIN)) {
            true => report.backup = before.map(|_| backup),
            false => self.disk.put(&backup, None)?,
        }
        report.diff = self.options.dry_run.then(|| diff(path, before, after));
        Ok(())
    }
}

/// With the line break after it.
fn find(text: &str) -> Result<Option<Range<usize>>> {
    match (text.find(BEGIN), text.find(END)) {
        (None, None) => Ok(None),
        (Some(start), Some(end)) if start < end => {
            let rest = &text[end + END.len()..];
            Ok(Some(start..text.len() - rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')).unwrap_or(rest).len()))
        }
        _ => Err(Error(
            "one of the two `girder:core` lines is missing or changed; delete what is left of the block".into(),
        )),
    }
}
