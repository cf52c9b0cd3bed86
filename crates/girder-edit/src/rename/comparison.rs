//! What each use of either name means, before a rename and after it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use girder_index::Drafted;
use girder_model::{BindingId, DefFlags, Expr, ExprId, Facts, Links, Rule, ScopeId, Target};
use girder_query::{NodeId, folder_of};

use super::sheet::Sheet;
use super::{Rename, facts_of};
use crate::{Change, Result};

#[derive(Default, PartialEq)]
struct Meaning {
    targets: BTreeSet<Target>,
    bound_by: BTreeSet<Binder>,
    /// Its receiver's type has no such member.
    is_missing: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Binder {
    Scope(ScopeId),
    /// An assignment, by its place among the file's bindings of the two names.
    Assignment(usize),
}

impl Rename<'_> {
    /// The words with the old name whose meaning would change. A word with the new name must not change at all.
    pub(super) fn compare(
        &self,
        sheets: &BTreeMap<NodeId, Sheet>,
        changes: &[Option<Change>],
        drafts: &[Drafted],
    ) -> Result<Vec<(NodeId, u32)>> {
        let mut former = HashMap::new();
        for (sheet, draft) in sheets.values().zip(drafts) {
            self.check_outline(sheets, sheet.file, draft)?;
            let target = |key| Target { file: draft.file, key };
            let pairs = draft.outline.definitions.iter().zip(&self.graph.outline(sheet.file)?.definitions);
            former.extend(pairs.map(|(after, before)| (target(after.key), target(before.key))));
        }
        let (semantics, mut altered) = (self.graph.node(self.subject).semantics(), Vec::new());
        for ((sheet, change), draft) in sheets.values().zip(changes).zip(drafts) {
            let changed = change.as_ref().map(|change| facts_of(self.graph, sheet.file, &change.new_text));
            let facts = changed.as_ref().unwrap_or(&sheet.facts);
            self.check_scopes(sheet, facts)?;
            let before = self.meanings(&sheet.facts, self.graph.snapshot().links(draft.file)?, |at| at, |it| it);
            let moved = self.offsets_before(sheet);
            let after = self.meanings(facts, &draft.links, moved, |it| former.get(&it).copied().unwrap_or(it));
            let none = Meaning::default();
            for &offset in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
                let (was, is) = (before.get(&offset).unwrap_or(&none), after.get(&offset).unwrap_or(&none));
                if sheet.has_at(offset, self.new, semantics)
                    && (&was.targets, &was.bound_by) != (&is.targets, &is.bound_by)
                {
                    let place = self.place(sheet.file, offset)?;
                    return Err(self.refusal(&format!("it would capture the `{}` at {place}", self.new)));
                }
                // A member that is no definition, such as an embedded field, shows only by going missing.
                let is_lost = is.is_missing && !was.is_missing && was.targets.is_empty();
                let is_alike =
                    if sheet.proved.contains(&offset) { was == is } else { was.bound_by == is.bound_by && !is_lost };
                altered
                    .extend((!is_alike && sheet.has_at(offset, self.old, semantics)).then_some((sheet.file, offset)));
            }
        }
        Ok(altered)
    }

    /// Refuses a name that the language reads as something else, or that hides the definition from its users.
    fn check_outline(&self, sheets: &BTreeMap<NodeId, Sheet>, file: NodeId, draft: &Drafted) -> Result<()> {
        let graph = self.graph;
        let path = &graph.node(file).file.path;
        if graph.outline(file)?.definitions.len() != draft.outline.definitions.len() {
            return Err(self.refusal(&format!("`{path}` would not have the definitions that it has")));
        }
        for (node, after) in graph.definitions(file)?.zip(&draft.outline.definitions) {
            if !self.bound.contains(&node.id) {
                continue;
            } else if after.name != self.new {
                return Err(self.refusal("that is not a name in this language"));
            }
            let is_hidden = node.has(DefFlags::EXPORTED) && !after.flags.contains(DefFlags::EXPORTED);
            let is_elsewhere = |it: &&Sheet| folder_of(&graph.node(it.file).file.path) != folder_of(path);
            let user = sheets.values().filter(is_elsewhere).find(|sheet| !sheet.proved.is_empty());
            if let Some(user) = user.filter(|_| is_hidden && !node.semantics().dynamic) {
                return Err(self.refusal(&format!("that would hide it from `{}`", graph.node(user.file))));
            }
        }
        Ok(())
    }

    /// From an offset in the new text to that of the same word in the old.
    fn offsets_before(&self, sheet: &Sheet) -> impl Fn(u32) -> u32 + use<> {
        // Where each replacement starts and ends in the new text, its word, and where it ended in the old.
        let mut moves: Vec<[u32; 4]> = Vec::new();
        for replacement in sheet.replacements(self) {
            let (new_end, old_end) = moves.last().map_or((0, 0), |last| (last[1], last[3]));
            let start = new_end + (replacement.range.start as u32 - old_end);
            moves.push([start, start + replacement.text.len() as u32, replacement.word, replacement.range.end as u32]);
        }
        move |offset| match moves[..moves.partition_point(|it| it[0] <= offset)].last() {
            Some(&[_, end, word, _]) if offset < end => word,
            Some(&[_, end, _, old_end]) => old_end + (offset - end),
            None => offset,
        }
    }

    fn meanings(
        &self,
        facts: &Facts,
        links: &Links,
        place: impl Fn(u32) -> u32,
        former: impl Fn(Target) -> Target,
    ) -> BTreeMap<u32, Meaning> {
        let semantics = self.graph.node(self.subject).semantics();
        let is_either = |name: &str| semantics.is_same_name(name, self.old) || semantics.is_same_name(name, self.new);
        let bindings = (0..facts.bindings.len()).map(BindingId::new);
        let bindings: Vec<_> = bindings.filter(|&id| is_either(facts.names.get(facts[id].name).text)).collect();
        let mut meanings = BTreeMap::<u32, Meaning>::new();
        for site in facts.sites.iter().filter(|site| is_either(facts.names.get(site.name).text)) {
            meanings.entry(place(site.offset)).or_default().bound_by.extend(binders(facts, site.expr, &bindings));
        }
        for link in &links.sites {
            let answer = &links.answers[link.answer as usize];
            if is_either(&answer.name) {
                let meaning = meanings.entry(place(link.offset)).or_default();
                meaning.is_missing |= answer.rule == Rule::MissingMember;
                meaning.targets.extend(answer.targets.iter().copied().map(&former));
            }
        }
        meanings
    }
}

/// What binds a plain name within its file. `named` are the bindings of the two names, in order.
fn binders(facts: &Facts, expr: ExprId, named: &[BindingId]) -> Vec<Binder> {
    match facts[expr] {
        Expr::Call { callee: inner, .. }
        | Expr::BareCall(inner)
        | Expr::Hinted { value: inner, .. }
        | Expr::Instance { of: inner, .. }
        | Expr::Specialized { generic: inner, .. } => binders(facts, inner, named),
        Expr::Local { bindings, .. } => {
            let reaching = facts.binding_lists[bindings.range()].iter();
            reaching.filter_map(|id| named.binary_search(id).ok()).map(Binder::Assignment).collect()
        }
        Expr::Name { scope, name, spaces } => {
            let binds = |&scope: &ScopeId| {
                let mut bindings = facts.scope_bindings[facts[scope].bindings.range()].iter().map(|&id| facts[id]);
                bindings.any(|binding| binding.name == name && binding.spaces.intersects(spaces))
            };
            Vec::from_iter(
                std::iter::successors(Some(scope), |&scope| facts[scope].parent).find(binds).map(Binder::Scope),
            )
        }
        _ => Vec::new(),
    }
}

/// Whether a site is a plain name that its own file binds.
pub(super) fn is_bound_in_file(facts: &Facts, expr: ExprId) -> bool {
    let inner = if let Expr::Call { callee, .. } = facts[expr] { callee } else { expr };
    matches!(facts[inner], Expr::Local { .. }) || !binders(facts, inner, &[]).is_empty()
}
