//! Accounts for every place where the old name still stands after a rename.

use std::collections::{BTreeMap, BTreeSet};

use girder_index::{Control, read_source};
use girder_model::{Certainty, EchoKind, RegionKinds};
use girder_query::{NodeId, Use, word_offsets};

use super::Rename;
use super::comparison::is_bound_in_file;
use super::sheet::Sheet;
use crate::Result;
use crate::document::lines_at;

const SHOWN_BYTES: usize = 160;

/// A line that a rename leaves as it is.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Left {
    pub file: String,
    pub line: u32,
    pub text: String,
    pub reason: String,
}

/// By offset.
pub(super) type Reasons = BTreeMap<u32, String>;

impl Rename<'_> {
    /// Gives the code that may mean the definition, and then the other text that has its name.
    pub(super) fn leftovers(
        &self,
        sheets: &BTreeMap<NodeId, Sheet>,
        doubtful: Vec<Use>,
        control: &Control,
    ) -> Result<(Vec<Left>, Vec<Left>)> {
        let graph = self.graph;
        let (mut unknown, mut mentions) = (self.possible_overrides()?, BTreeMap::<NodeId, Reasons>::new());
        self.add_outside_implementers(&mut unknown)?;
        for site in doubtful.iter().map(|found| graph.site(found.site)) {
            let is_typed = site.answer.certainty != Certainty::Unknown;
            let reason = if is_typed { "may mean another definition".to_owned() } else { site.answer.rule.to_string() };
            unknown.entry(site.id.file()).or_default().insert(site.link.offset, reason);
        }
        for (&file, sheet) in sheets {
            self.sort_words(sheet, unknown.entry(file).or_default(), mentions.entry(file).or_default())?;
        }
        self.add_annotations(&mut unknown)?;
        let others = graph.gather_from(graph.files().filter(|file| !sheets.contains_key(file)), control, |file| {
            Ok(word_offsets(&graph.text(file)?, self.old).map(|offset| (file, offset as u32)).collect())
        })?;
        for (file, offset) in others {
            // Another language may call it by its name.
            let calls_here =
                graph.node(file).file.language.indirection.calls_into.contains(graph.node(self.subject).family());
            let list = if calls_here { &mut unknown } else { &mut mentions };
            list.entry(file).or_default().insert(offset, "another language".to_owned());
        }
        let list = |all: BTreeMap<NodeId, Reasons>| -> Result<Vec<Left>> {
            let mut left = Vec::new();
            for (file, reasons) in all.into_iter().filter(|(_, reasons)| !reasons.is_empty()) {
                left.extend(lines(&graph.node(file).file.path, &graph.text(file)?, reasons));
            }
            Ok(left)
        };
        let (unknown, mut mentions) = (list(unknown)?, list(mentions)?);
        for path in graph.snapshot().other_files() {
            let text = read_source(&graph.snapshot().root().join(path)).unwrap_or_default();
            let reasons = word_offsets(&text, self.old).map(|at| (at as u32, "in no supported language".to_owned()));
            mentions.extend(lines(path, &text, reasons.collect()));
        }
        Ok((unknown, mentions))
    }

    /// Files each word that is neither renamed nor known to mean something else.
    fn sort_words(&self, sheet: &Sheet, unknown: &mut Reasons, mentions: &mut Reasons) -> Result<()> {
        let (graph, facts, subject) = (self.graph, &sheet.facts, self.graph.node(self.subject));
        let sites = facts.sites.iter().filter(|site| facts.names.get(site.name).text == self.old);
        let sites: BTreeMap<u32, bool> = sites.map(|site| (site.offset, is_bound_in_file(facts, site.expr))).collect();
        let mut with_variable = BTreeSet::new();
        for (&offset, _) in sites.iter().filter(|&(offset, &is_bound)| is_bound && !sheet.proved.contains(offset)) {
            with_variable.insert(graph.around(sheet.file, offset)?);
        }
        // A field is also written as a key or a named argument, and the first such word is the variable's declaration.
        let is_field = self.is_member() && subject.definition.is_some_and(|it| !it.kind.is_function());
        let renamed = sheet.renamed();
        for offset in word_offsets(&sheet.text, self.old).map(|offset| offset as u32).filter(|it| !renamed.contains(it))
        {
            let regions = &facts.regions;
            let region = regions[..regions.partition_point(|it| it.span.start <= offset)].last();
            let kinds = region.filter(|it| it.span.contains(offset)).map_or(RegionKinds::empty(), |it| it.kinds);
            let (echo, around) = (sheet.echo_at(offset), graph.around(sheet.file, offset)?);
            let is_key = echo == Some(EchoKind::KeyAndValue) && self.is_member() && subject.semantics().dynamic;
            let (list, reason) = match sites.get(&offset) {
                _ if is_key => (&mut *unknown, "a key of an object"),
                Some(false)
                    if self.is_member() && subject.semantics().dynamic && self.leads_nowhere(sheet, offset)? =>
                {
                    (&mut *mentions, "on a type outside the project")
                }
                Some(_) => continue,
                None if graph.named_at(sheet.file, offset)?.is_some() || matches!(echo, Some(EchoKind::Repeats(_))) => {
                    continue;
                }
                None if kinds.contains(RegionKinds::STRING_LITERAL) && self.reads_as_name(sheet, offset) => {
                    (&mut *unknown, "in a string")
                }
                None if kinds.contains(RegionKinds::STRING_LITERAL) => (&mut *mentions, "in a string"),
                None if !kinds.is_empty() => (&mut *mentions, "in a comment"),
                None if if is_field { with_variable.remove(&around) } else { with_variable.contains(&around) } => {
                    continue;
                }
                None => (&mut *unknown, "not resolved"),
            };
            list.entry(offset).or_insert_with(|| reason.to_owned());
        }
        Ok(())
    }

    fn leads_nowhere(&self, sheet: &Sheet, offset: u32) -> Result<bool> {
        Ok(self.graph.sites_at(sheet.file, offset)?.all(|site| site.answer.certainty == Certainty::External))
    }

    /// Whether a word in a string is all of it, a part of a path or a placeholder, and so no part of a sentence.
    fn reads_as_name(&self, sheet: &Sheet, offset: u32) -> bool {
        let (before, after) = (&sheet.text[..offset as usize], &sheet.text[offset as usize + self.old.len()..]);
        before.ends_with(['"', '\'', '`', '.', ':', '{']) && after.starts_with(['"', '\'', '`', '.', ':', '}', '['])
    }
}

/// One for each line.
fn lines(path: &str, text: &str, reasons: Reasons) -> Vec<Left> {
    let numbers = lines_at(text, reasons.keys().map(|&offset| offset as usize));
    let mut numbered: Vec<_> = numbers.into_iter().zip(reasons).collect();
    numbered.dedup_by_key(|(line, _)| *line);
    let left = |(line, (offset, reason)): (u32, (u32, String))| {
        let start = text[..offset as usize].rfind('\n').map_or(0, |newline| newline + 1);
        let start = text.ceil_char_boundary(start.max((offset as usize).saturating_sub(SHOWN_BYTES / 2)));
        let shown = text[start..].lines().next().unwrap_or_default().trim();
        Left { file: path.to_owned(), line, text: shown[..shown.floor_char_boundary(SHOWN_BYTES)].to_owned(), reason }
    };
    numbered.into_iter().map(left).collect()
}
