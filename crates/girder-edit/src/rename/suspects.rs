//! Code that may depend on a name although it does not use it, since types can fit each other without saying so.

use std::collections::{BTreeMap, BTreeSet};

use girder_model::{Certainty, DefFlags, DefKind, SiteKind};
use girder_query::{Node, NodeId};

use super::Rename;
use super::leftovers::Reasons;
use crate::Result;

impl Rename<'_> {
    /// Members that may have to share the name, although nothing in the project says so.
    pub(super) fn possible_overrides(&self) -> Result<BTreeMap<NodeId, Reasons>> {
        let (graph, mut found) = (self.graph, BTreeMap::<NodeId, Reasons>::new());
        let mut add = |id: NodeId, reason: &str| {
            let offset = graph.node(id).definition.map_or(0, |definition| definition.name_offset);
            found.entry(id.file()).or_default().insert(offset, reason.to_owned());
        };
        for &id in self.bound.iter().filter(|&&id| graph.node(id).semantics().dynamic) {
            if graph.node(id).has(DefFlags::EXPORTED) && graph.extends_outside(id)? {
                add(id, "renamed, but its class has an outside base that may call it");
            } else if self.is_member()
                && graph.node(id).is_function()
                && graph.node(id).file.language.indirection.protocol_methods.contains(self.old)
            {
                add(id, "renamed, but libraries call a method of this name on values that they are given");
            }
            let interfaces = graph.undeclared_interfaces(id)?.into_iter().filter(|it| !self.bound.contains(it));
            interfaces.for_each(|member| add(member, "an interface that the type may implement"));
        }
        let is_in_interface = |&id: &NodeId| {
            let parent = graph.node(id).parent().and_then(|parent| graph.node(parent).definition);
            graph.node(id).semantics().dynamic
                && parent.is_some_and(|it| matches!(it.kind, DefKind::Interface | DefKind::Alias))
        };
        if self.bound.iter().any(is_in_interface) {
            let named = graph.named(self.old)?;
            let others = named.iter().map(|&id| graph.node(id)).filter(|it| !self.bound.contains(&it.id));
            let members =
                others.filter(|it| it.has(DefFlags::MEMBER) && it.family() == graph.node(self.subject).family());
            members.for_each(|member| add(member.id, "may implement it without saying so"));
        }
        Ok(found)
    }

    /// An interface with this member, all of whose members its type has without saying so. Values are not followed,
    /// so the places where the type is taken for it could not be listed.
    pub(super) fn tacit_interface(&self, id: NodeId) -> Result<Option<NodeId>> {
        let graph = self.graph;
        let Some(class) = graph.node(id).parent() else { return Ok(None) };
        let members = graph.undeclared_interfaces(id)?.into_iter().filter(|it| !self.bound.contains(it));
        for interface in members.filter_map(|member| graph.node(member).parent()) {
            let mut names = BTreeSet::new();
            for holder in graph.supertypes(class)?.items.iter().map(|it| it.node).chain([class]) {
                names.extend(graph.members(holder)?.into_iter().map(|member| graph.node(member).name()));
            }
            if graph.members(interface)?.into_iter().all(|member| names.contains(graph.node(member).name())) {
                return Ok(Some(interface));
            }
        }
        Ok(None)
    }

    /// Where a variable is said to have the interface, and its value keeps the old name on a later line.
    pub(super) fn add_annotations(&self, found: &mut BTreeMap<NodeId, Reasons>) -> Result<()> {
        let graph = self.graph;
        let holders = self.bound.iter().filter_map(|&id| graph.node(id).parent()).map(|id| graph.node(id));
        let is_structural = |it: &Node| {
            it.semantics().dynamic
                && it.definition.is_some_and(|it| matches!(it.kind, DefKind::Interface | DefKind::Alias))
        };
        let mut annotations = Vec::new();
        for interface in holders.filter(is_structural) {
            for site in graph.uses(interface.id)?.iter().map(|it| graph.site(it.site)) {
                let (file, offset) = (site.id.file(), site.link.offset);
                let variable =
                    graph.node(site.owner()).definition.filter(|it| !it.kind.is_function() && !it.kind.is_type());
                let Some((left, variable)) = found.get(&file).zip(variable) else { continue };
                let next = left.range(offset..).next().filter(|(at, _)| variable.span.contains(**at));
                if let Some((&next, _)) = next
                    && graph.text(file)?[offset as usize..next as usize].contains('\n')
                {
                    annotations.push((file, offset));
                }
            }
        }
        for (file, offset) in annotations {
            let reason = || "may be given a value that keeps the old name".to_owned();
            found.entry(file).or_default().entry(offset).or_insert_with(reason);
        }
        Ok(())
    }

    /// Where an interface that is implemented tacitly is given a value from outside the project.
    pub(super) fn add_outside_implementers(&self, found: &mut BTreeMap<NodeId, Reasons>) -> Result<()> {
        let graph = self.graph;
        let is_interface = |&id: &NodeId| graph.node(id).definition.is_some_and(|it| it.kind == DefKind::Interface);
        let members = self.bound.iter().map(|&id| graph.node(id)).filter(|it| it.semantics().structural_interfaces);
        let mut takers = BTreeMap::<NodeId, Vec<u32>>::new();
        for interface in members.filter_map(|member| member.parent()).filter(is_interface) {
            for site in graph.uses(interface)?.iter().map(|it| graph.site(it.site)) {
                let header = graph.node(site.owner()).definition.filter(|it| it.signature.contains(site.link.offset));
                let callers = if header.is_some() { graph.uses(site.owner())? } else { Vec::new() };
                for site in callers.iter().map(|it| graph.site(it.site)).chain([site]) {
                    takers.entry(site.id.file()).or_default().push(site.link.line);
                }
            }
        }
        for (file, lines) in takers {
            let (text, facts) = (graph.text(file)?, graph.snapshot().facts(graph.node(file).file.id)?);
            let made = facts.sites.iter().filter(|it| matches!(it.kind, SiteKind::Type | SiteKind::Call));
            for site in made.filter(|site| lines.contains(&site.line)) {
                let package = text[..site.offset as usize].strip_suffix('.');
                let before = package.map(|it| it.trim_end_matches(|letter: char| letter.is_alphanumeric()).trim_end());
                let is_passed = before.is_some_and(|before| before.ends_with(['(', ',', '=', '&']));
                if is_passed && graph.sites_at(file, site.offset)?.all(|it| it.answer.certainty == Certainty::External)
                {
                    let reason = "an outside value that may be taken for the interface";
                    found.entry(file).or_default().insert(site.offset, reason.to_owned());
                }
            }
        }
        Ok(())
    }
}
