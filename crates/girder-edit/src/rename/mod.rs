//! Plans a rename.
//!
//! The graph says which words mean the definition. The files are then resolved again as they would be, and compared
//! with how they are, so that the resolver itself judges whether a name is captured, in every language.

mod collisions;
mod comparison;
mod leftovers;
mod sheet;
mod suspects;

use std::collections::{BTreeMap, BTreeSet};

use girder_index::{Control, Rewritten, on_big_stack};
use girder_model::{Certainty, DefFlags, DefKind, Facts};
use girder_query::{Graph, NodeId, OutsideClaim, Use, word_offsets};

pub use self::leftovers::Left;
use self::sheet::Sheet;
use crate::{Change, Error, Result};

/// How often the words whose meaning changed are tried the other way.
const MAX_ROUNDS: usize = 4;

pub struct Renamed {
    /// Each with how many words it changes.
    pub changes: Vec<(Change, usize)>,
    /// The one that was asked for, with those that have to share its name.
    pub definitions: Vec<NodeId>,
    /// Code that may mean one of them, and is not changed.
    pub unknown: Vec<Left>,
    /// The name in comments, strings and other files.
    pub mentions: Vec<Left>,
}

struct Rename<'a> {
    graph: &'a Graph,
    subject: NodeId,
    bound: BTreeSet<NodeId>,
    old: &'a str,
    new: &'a str,
}

/// With `force`, also what outside code may call by its name.
pub fn rename(graph: &Graph, subject: NodeId, new: &str, force: bool, control: &Control) -> Result<Renamed> {
    let old = graph.node(subject).name();
    let bound = if subject.is_file() { [subject].into() } else { graph.bound_by_name(subject)? };
    let rename = Rename { graph, subject, bound, old, new };
    rename.bound.iter().try_for_each(|&id| rename.check_definition(id, force))?;
    rename.check_new_name()?;
    rename.check_neighbours()?;

    let mut sheets = rename.sheets(control)?;
    let doubtful = rename.mark_proved(&mut sheets)?;
    let mut first_fault = None;
    for _ in 0..MAX_ROUNDS {
        let changes = sheets.values().map(|sheet| sheet.change(&rename)).collect::<Result<Vec<_>>>()?;
        let rewritten: Vec<_> = (sheets.values().zip(&changes))
            .filter_map(|(sheet, change)| Some((graph.node(sheet.file).file.id, change.as_ref()?)))
            .map(|(file, change)| Rewritten { file, path: &change.new_path, text: &change.new_text })
            .collect();
        let files: Vec<_> = sheets.keys().map(|&file| graph.node(file).file.id).collect();
        let drafts = graph.snapshot().draft(graph.node(subject).file.language.rules, &rewritten, &files)?;
        if first_fault.is_none() {
            changes.iter().flatten().try_for_each(|change| change.check_syntax(graph).map(drop))?;
        }
        let altered = on_big_stack(|| rename.compare(&sheets, &changes, &drafts))?;
        if altered.is_empty() {
            let (unknown, mentions) = rename.leftovers(&sheets, doubtful, control)?;
            let counts = sheets.values().map(|sheet| sheet.renamed().len());
            let changes =
                changes.into_iter().zip(counts).filter_map(|(change, count)| Some((change?, count))).collect();
            return Ok(Renamed { changes, definitions: rename.bound.into_iter().collect(), unknown, mentions });
        }
        first_fault = first_fault.or(altered.first().copied());
        // Such a word may go through an alias or a variable that keeps the old name, or that takes the new one.
        for (file, offset) in altered {
            sheets.entry(file).and_modify(|sheet| sheet.toggle(offset));
        }
    }
    let (file, offset) = first_fault.unwrap_or((subject.file(), 0));
    Err(rename.refusal(&format!("at {} the new name would mean something else", rename.place(file, offset)?)))
}

impl Rename<'_> {
    fn refusal(&self, cause: &str) -> Error {
        Error::Refused(format!("cannot rename `{}` to `{}`: {cause}", self.graph.node(self.subject), self.new))
    }

    fn place(&self, file: NodeId, offset: u32) -> Result<String> {
        let line = crate::document::lines_at(&self.graph.text(file)?, [offset as usize])[0];
        Ok(format!("{}:{line}", self.graph.node(file).file.path))
    }

    fn is_member(&self) -> bool {
        self.graph.node(self.subject).has(DefFlags::MEMBER)
    }

    fn check_definition(&self, id: NodeId, force: bool) -> Result<()> {
        let (node, text) = (self.graph.node(id), self.graph.text(id)?);
        let it = if id == self.subject { "it".to_owned() } else { format!("`{node}`, which has to share its name,") };
        let refuse = |cause: &str| Err(self.refusal(&format!("{it} {cause}")));
        let Some(definition) = node.definition else { return refuse("is a file") };
        let has_own_file = definition.kind == DefKind::Module && self.graph.children(id)?.is_empty();
        let is_written = text.get(definition.name_offset as usize..).is_some_and(|rest| rest.starts_with(self.old));
        if definition.kind.is_part() || matches!(definition.kind, DefKind::Impl | DefKind::Test | DefKind::Suite) {
            return refuse("has no name that code refers to; use edit_file");
        } else if has_own_file || !is_written {
            return refuse("takes its name from a file or from other code");
        }
        let cause = match self.graph.outside_claim(id, &self.bound)?.filter(|_| !force) {
            None if !force && let Some(interface) = self.tacit_interface(id)? => &format!(
                "belongs to a type that fits `{}`, and may be used as one anywhere",
                self.graph.node(interface)
            ),
            None => return Ok(()),
            Some(OutsideClaim::Implicit) => "is called by the language or a test runner under that name",
            Some(OutsideClaim::Overrides) => "implements or overrides a member of a type outside the project",
            Some(OutsideClaim::Protocol) => "may implement an interface outside the project",
        };
        refuse(&format!("{cause}; `force` renames it all the same"))
    }

    fn check_new_name(&self) -> Result<()> {
        let spelling = self.graph.node(self.subject).file.language.spelling();
        // Which signs a name may have is left to the parser.
        let is_in_name = |letter: char| letter.is_alphanumeric() || "_$#@?!'-".contains(letter);
        if self.new == self.old {
            Err(self.refusal("that is its name already"))
        } else if !self.new.chars().all(is_in_name) || self.new.starts_with(char::is_numeric) {
            Err(self.refusal("pass one plain name, without its type or module"))
        } else if spelling.reserved.contains(self.new) && !(spelling.members_may_be_reserved && self.is_member()) {
            Err(self.refusal("that is a reserved word"))
        } else {
            Ok(())
        }
    }

    /// The files of the language that have either name.
    fn sheets(&self, control: &Control) -> Result<BTreeMap<NodeId, Sheet>> {
        let (graph, subject) = (self.graph, self.graph.node(self.subject));
        let files = graph.code_files().filter(|&file| graph.node(file).family() == subject.family());
        let sheets = graph.gather_from(files, control, |file| {
            let text = graph.text(file)?;
            let folded = subject.semantics().ignores_case.then(|| text.to_lowercase());
            let has = |name: &str| match &folded {
                Some(folded) => folded.contains(&name.to_lowercase()),
                None => word_offsets(&text, name).next().is_some(),
            };
            if !has(self.old) && !has(self.new) {
                return Ok(Vec::new());
            }
            Ok(vec![(file, Sheet::new(file, text.clone(), facts_of(graph, file, &text)))])
        })?;
        Ok(sheets.into_iter().collect())
    }

    /// Marks the definitions and the uses that can mean nothing else. Gives the other uses.
    fn mark_proved(&self, sheets: &mut BTreeMap<NodeId, Sheet>) -> Result<Vec<Use>> {
        let (graph, mut uses, mut doubtful) = (self.graph, BTreeSet::new(), Vec::new());
        for &id in &self.bound {
            let offset = graph.node(id).definition.map_or(0, |definition| definition.name_offset);
            sheets.entry(id.file()).and_modify(|sheet| sheet.mark_definition(offset));
            uses.extend(graph.uses(id)?);
        }
        for found in uses {
            let (site, semantics) = (graph.site(found.site), graph.node(self.subject).semantics());
            let written =
                sheets.get_mut(&found.site.file()).filter(|sheet| sheet.has_at(site.link.offset, self.old, semantics));
            // Under any other name it is an alias, which stays.
            let Some(sheet) = written.filter(|_| semantics.is_same_name(&site.answer.name, self.old)) else { continue };
            let is_ours = |id: &NodeId| self.bound.contains(id) || graph.node(*id).name() != self.old;
            let is_proved = match site.answer.certainty {
                Certainty::Must => true,
                // With one target, the other possibility lies outside the project.
                Certainty::May => site.answer.targets.len() > 1 && graph.meaning(site)?.1.iter().all(is_ours),
                Certainty::Unknown | Certainty::External => false,
            };
            if is_proved { sheet.mark_use(site.link.offset) } else { doubtful.push(found) }
        }
        sheets.values_mut().for_each(|sheet| sheet.mark_top_level(self));
        Ok(doubtful)
    }
}

/// A text that is too complex has none, and the check of its syntax refuses it.
fn facts_of(graph: &Graph, file: NodeId, text: &str) -> Facts {
    let file = graph.node(file).file;
    file.language.facts_with_variables(&file.path, text).unwrap_or_default()
}
