//! The neighbours of a node: callers, callees, references, imports and importers.

use std::collections::BTreeMap;

use girder_index::Control;
use girder_model::{Certainty, DefKind, SiteKind};
use rustc_hash::FxHashSet;

use crate::error::proceed;
use crate::graph::sorted;
use crate::{Graph, NodeId, Result, Site, Use};

/// A node in some relation to the one asked about.
#[derive(Clone, Debug)]
pub struct Related {
    pub node: NodeId,
    /// Of its most certain path.
    pub certainty: Certainty,
    /// How many steps away it is.
    pub depth: u32,
    /// The node one step nearer, if this one is further than one step.
    pub via: Option<NodeId>,
    /// The sites that make the last step.
    pub uses: Vec<Use>,
    /// What makes the last step, if no site does.
    pub basis: Option<Basis>,
}

/// A reason for a step that no site shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// One type names the other, or a subtype of it, as its supertype.
    Declared,
    /// One type has every method of the other, which is an interface.
    MethodSet,
    /// A function holds another.
    Encloses,
    /// A test is written inside what changes.
    RunsWithin,
    /// A member or top-level definition may run with no call written.
    Holds,
    /// A file's top-level code runs first.
    Loads,
}

impl Related {
    pub fn new(node: NodeId, certainty: Certainty) -> Self {
        Self { node, certainty, depth: 1, via: None, uses: Vec::new(), basis: None }
    }

    /// Whether the usual build has no part in its last step.
    pub fn in_another_build(&self) -> bool {
        let mut surest = self.uses.iter().filter(|found| found.certainty <= Certainty::May).peekable();
        surest.peek().is_some() && surest.all(|found| found.in_another_build)
    }
}

#[derive(Debug, Default)]
pub struct Relatives {
    /// The nearest and most certain first.
    pub items: Vec<Related>,
    /// The names that stand in the relation and have no definition in the project.
    pub outside: Vec<String>,
}

impl Graph {
    /// The definitions that call a node, up to `depth` calls away.
    pub fn callers(&self, id: NodeId, depth: u32, control: &Control) -> Result<Relatives> {
        let items = self.walk(id, depth, control, |callee| {
            let mut uses = if callee.is_file() { self.uses_of_file(callee)? } else { self.uses(callee)? };
            uses.retain(|found| self.runs(self.site(found.site), callee));
            // `super(..)` and `this(..)` name a constructor without its class.
            for &child in self.children(callee)?.iter().filter(|&&child| self.is_named_after_class(child)) {
                let calls = self.uses(child)?;
                let direct: FxHashSet<_> = uses.iter().map(|found| found.site).collect();
                uses.extend(calls.into_iter().filter(|found| !direct.contains(&found.site)));
            }
            Ok(self.by_owner(uses))
        })?;
        Ok(Relatives { items, outside: Vec::new() })
    }

    /// The definitions that a node calls, up to `depth` calls away.
    pub fn callees(&self, id: NodeId, depth: u32, control: &Control) -> Result<Relatives> {
        let step = |caller| self.outgoing(caller, |site, target| self.runs(site, target));
        Ok(Relatives { items: self.walk(id, depth, control, step)?, outside: self.outside(id, SiteKind::Call)? })
    }

    /// The definitions that use a node in any way. For a file, those that use anything in it.
    pub fn references(&self, id: NodeId) -> Result<Relatives> {
        let uses = if id.is_file() { self.uses_of_file(id)? } else { self.uses(id)? };
        Ok(Relatives { items: self.by_owner(uses), outside: Vec::new() })
    }

    /// The files that a node's file imports from.
    pub fn imports(&self, id: NodeId) -> Result<Relatives> {
        let imported = self.outgoing(id.file(), |site, _| site.link.kind == SiteKind::Import)?;
        let uses =
            imported.into_iter().flat_map(|item| item.uses.into_iter().map(move |found| (item.node.file(), found)));
        let items = grouped(uses.filter(|&(file, _)| file != id.file()));
        Ok(Relatives { items, outside: self.outside(id.file(), SiteKind::Import)? })
    }

    /// The places that import a definition, or a file or anything in it.
    pub fn importers(&self, id: NodeId) -> Result<Relatives> {
        let mut uses = if id.is_file() { self.uses_of_file(id)? } else { self.uses(id)? };
        uses.retain(|found| self.site(found.site).link.kind == SiteKind::Import);
        Ok(Relatives { items: self.by_owner(uses), outside: Vec::new() })
    }

    /// Whether a site runs its target: a call does, and so does reading a property.
    pub(crate) fn runs(&self, site: Site, target: NodeId) -> bool {
        let is_property = || self.node(target).definition.is_some_and(|target| target.kind == DefKind::Property);
        site.link.kind == SiteKind::Call || (site.link.kind == SiteKind::Value && is_property())
    }

    /// Whether it is a constructor that has the name of its class.
    pub(crate) fn is_named_after_class(&self, id: NodeId) -> bool {
        let node = self.node(id);
        node.definition.is_some_and(|definition| definition.kind == DefKind::Constructor)
            && node.parent().is_some_and(|class| self.node(class).name() == node.name())
    }

    pub(crate) fn by_owner(&self, uses: Vec<Use>) -> Vec<Related> {
        grouped(uses.into_iter().map(|found| (self.site(found.site).owner(), found)))
    }

    fn outgoing(&self, id: NodeId, keep: impl Fn(Site, NodeId) -> bool) -> Result<Vec<Related>> {
        let mut uses = Vec::new();
        for site in self.sites(id)? {
            let (certainty, targets) = self.meaning(site)?;
            let usual = targets.into_iter().map(|target| (target, Use::new(site.id, certainty)));
            let others = self.meaning_in_other_builds(site)?.into_iter().map(|it| (it, Use::in_another_build(site.id)));
            uses.extend(usual.chain(others).filter(|&(target, _)| keep(site, target)));
        }
        Ok(grouped(uses))
    }

    fn outside(&self, id: NodeId, kind: SiteKind) -> Result<Vec<String>> {
        let mut names = Vec::new();
        let mut sites: Vec<Site> = self.sites(id)?.filter(|site| site.link.kind == kind).collect();
        // The module stands for the names that are taken from it on the same line.
        sites.dedup_by(|site, previous| kind == SiteKind::Import && site.link.line == previous.link.line);
        let has_variant_calls = kind == SiteKind::Call && self.node(id).semantics().variant_calls;
        sites.retain(|site| !(has_variant_calls && site.answer.name.starts_with(char::is_uppercase)));
        for site in sites {
            if self.meaning(site)?.1.is_empty() {
                names.push(site.answer.name.to_string());
            }
        }
        Ok(sorted(names))
    }

    /// Repeats a step breadth first. A node is taken again only by a more certain path.
    fn walk(
        &self,
        start: NodeId,
        depth: u32,
        control: &Control,
        step: impl Fn(NodeId) -> Result<Vec<Related>>,
    ) -> Result<Vec<Related>> {
        let mut found = BTreeMap::<NodeId, Related>::new();
        let mut frontier = vec![(Certainty::Must, start)];
        for depth in 1..=depth {
            let mut next = Vec::new();
            for (so_far, from) in frontier {
                proceed(control)?;
                for item in step(from)? {
                    let certainty = item.certainty.max(so_far);
                    match found.get_mut(&item.node) {
                        Some(known) if known.certainty <= certainty => continue,
                        // A direct neighbour keeps the label of the sites that are shown for it.
                        Some(known) if known.depth == 1 => {}
                        _ => {
                            let via = (depth > 1).then_some(from);
                            found.insert(item.node, Related { certainty, depth, via, ..item.clone() });
                        }
                    }
                    next.push((certainty, item.node));
                }
            }
            frontier = sorted(next);
            if frontier.is_empty() || depth as usize > found.len() {
                break;
            }
        }
        let mut items: Vec<Related> = found.into_values().collect();
        items.sort_by_cached_key(|item| {
            (item.depth, item.certainty, item.in_another_build(), self.node(item.node).is_test_code())
        });
        Ok(items)
    }
}

/// One item for each node, the most certain first.
fn grouped(uses: impl IntoIterator<Item = (NodeId, Use)>) -> Vec<Related> {
    let mut items = BTreeMap::new();
    for (node, found) in sorted(uses.into_iter().collect()) {
        let item = items.entry(node).or_insert_with(|| Related::new(node, found.certainty));
        item.certainty = item.certainty.min(found.certainty);
        item.uses.push(found);
    }
    let mut items: Vec<Related> = items.into_values().collect();
    items.sort_by_key(|item| (item.certainty, item.in_another_build()));
    items
}
