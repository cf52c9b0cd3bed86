//! The definitions that have to share a name, and the outside code that may rely on it.

use std::collections::BTreeSet;

use girder_model::{Certainty, DefFlags, DefKind, SiteKind, TypeKey, TypeRecord};

use crate::sites::without_twin_number;
use crate::{Graph, NodeId, Result, word_offsets};

/// Why code outside the project may reach a definition by its name.
#[derive(Debug, PartialEq)]
pub enum OutsideClaim {
    /// The language or its runtime calls it.
    Implicit,
    /// It overrides or implements a member of an outside type.
    Overrides,
    /// Well-known interfaces ask for a method of its name, and are implemented without saying so.
    Protocol,
}

impl Graph {
    /// A definition with its twins, prototypes, constructors, overrides and all else that one use of the name can mean.
    pub fn bound_by_name(&self, id: NodeId) -> Result<BTreeSet<NodeId>> {
        let (name, family) = (self.node(id).name(), self.node(id).family());
        let namesakes: Vec<_> =
            self.named(name)?.iter().copied().filter(|&it| self.node(it).family() == family).collect();
        let (mut bound, mut pending, mut seen_sites) = (BTreeSet::new(), vec![id], BTreeSet::new());
        while let Some(next) = pending.pop() {
            if self.node(next).name() != name || !bound.insert(next) {
                continue;
            }
            for &other in namesakes.iter().filter(|other| !bound.contains(other)) {
                pending.extend((self.follows(next, other)? || self.follows(other, next)?).then_some(other));
            }
            pending.extend([self.stand_ins(next)?, self.stands_for(next)?].concat());
            if self.node(next).has(DefFlags::MEMBER) && self.node(next).is_function() {
                let relatives = self.supertypes(next)?.items.into_iter().chain(self.implementations(next)?.items);
                pending.extend(relatives.filter(|it| it.certainty == Certainty::Must).map(|it| it.node));
            }
            // An embedded field is written once, as its type.
            let offset = self.node(next).definition.map_or(0, |definition| definition.name_offset);
            let embedded = self.sites_at(next, offset)?.filter(|site| site.link.kind == SiteKind::Type);
            for site in self.typed_uses(next)?.iter().map(|found| self.site(found.site)).chain(embedded) {
                if site.answer.certainty == Certainty::Must && site.answer.name == name && seen_sites.insert(site.id) {
                    pending.extend([self.meaning(site)?.1, self.meaning_in_other_builds(site)?].concat());
                    let field = self.named_at(site.id.file(), site.link.offset)?;
                    pending.extend(field.filter(|_| site.link.kind == SiteKind::Type));
                }
            }
        }
        Ok(bound)
    }

    /// Whether one of two namesakes is the other's twin or constructor, or takes its place in a subtype.
    fn follows(&self, lower: NodeId, upper: NodeId) -> Result<bool> {
        let (node, other, semantics) = (self.node(lower), self.node(upper), self.node(lower).semantics());
        let Some((one, two)) = node.definition.zip(other.definition) else { return Ok(false) };
        let are_overloads = semantics.overloading && one.kind.is_function() && !node.has(DefFlags::OVERLOAD);
        let are_apart = node.parent() != other.parent() && node.has(DefFlags::LOCAL);
        let are_twins = lower.file() == upper.file()
            && without_twin_number(&one.qualified) == without_twin_number(&two.qualified)
            && !are_overloads
            && !are_apart;
        if are_twins || self.is_named_after_class(lower) && node.parent() == Some(upper) {
            return Ok(true);
        }
        let is_in_block = self.parent_kind(lower) == Some(DefKind::Impl);
        let is_inherited = semantics.virtual_methods && !semantics.overloading && node.has(DefFlags::MEMBER);
        Ok((is_inherited || is_in_block)
            && self.parent_kind(upper).is_some_and(DefKind::is_type)
            && self.inherits(lower, upper)?)
    }

    /// Whether the type that declares one member has that of another among its supertypes.
    pub fn inherits(&self, lower: NodeId, upper: NodeId) -> Result<bool> {
        Ok(match (self.record_of(lower)?, self.record_of(upper)?) {
            (Some(below), Some(TypeRecord { subject: Some(above), .. })) => below.supertypes.contains(above),
            _ => false,
        })
    }

    /// `bound` is what [`Self::bound_by_name`] gives for it.
    pub fn outside_claim(&self, id: NodeId, bound: &BTreeSet<NodeId>) -> Result<Option<OutsideClaim>> {
        let (node, text) = (self.node(id), self.text(id)?);
        let Some(definition) = node.definition else { return Ok(None) };
        let mut has_upper = false;
        for &other in bound {
            has_upper |= self.inherits(id, other)?;
        }
        let implements_outside = |record: &TypeRecord| matches!(record.supertypes.first(), Some(TypeKey::Outside(_)));
        let is_in_block = self.parent_kind(id) == Some(DefKind::Impl);
        let head = text.get(definition.doc.end.max(definition.span.start) as usize..definition.name_offset as usize);
        let says_so =
            ["override", "Override", "Overrides"].iter().any(|it| word_offsets(head.unwrap_or(""), it).count() > 0);
        let calls_base = self.sites(id)?.any(|site| {
            let before = text.get(..site.link.offset as usize).unwrap_or_default().trim_end_matches(['.', '(', ')']);
            site.answer.name == node.name() && site.answer.certainty != Certainty::Must && before.ends_with("super")
        });
        let is_dispatched =
            self.typed_uses(id)?.iter().any(|it| self.site(it.site).answer.certainty == Certainty::External);
        let is_method = node.has(DefFlags::MEMBER) && node.is_function();
        Ok(
            if is_in_block && self.record_of(id)?.is_some_and(implements_outside)
                || !has_upper && (says_so || calls_base) && self.extends_outside(id)?
                || is_dispatched
            {
                Some(OutsideClaim::Overrides)
            } else if (node.has(DefFlags::IMPLICIT) && !is_in_block || definition.kind == DefKind::Constructor)
                && !self.is_named_after_class(id)
            {
                Some(OutsideClaim::Implicit)
            } else {
                let is_protocol = |name| node.file.language.indirection.protocol_methods.contains(name);
                // Where any value may be passed, one such name is often chance. Two make a file, a mapping or a codec.
                let siblings = node.parent().map(|holder| self.children(holder)).transpose()?.unwrap_or_default();
                let has_another = siblings
                    .iter()
                    .map(|&id| self.node(id))
                    .any(|it| it.is_function() && it.name() != node.name() && is_protocol(it.name()));
                let fits = node.semantics().structural_interfaces || node.semantics().dynamic && has_another;
                (is_method && is_protocol(node.name()) && fits).then_some(OutsideClaim::Protocol)
            },
        )
    }

    fn parent_kind(&self, id: NodeId) -> Option<DefKind> {
        Some(self.node(self.node(id).parent()?).definition?.kind)
    }
}
