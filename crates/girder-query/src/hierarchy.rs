//! Who implements what, read from type records.

use std::sync::Arc;

use girder_index::{Control, Posting};
use girder_model::{Certainty, DefFlags, DefKind, Dispatch, Receiver, Selector, TypeKey, TypeRecord};

use crate::graph::sorted;
use crate::{Basis, Graph, NodeId, Related, Relatives, Result};

/// A type record and the node where it is written.
type Record<'g> = (NodeId, &'g TypeRecord);

impl Graph {
    /// The methods that may answer a dispatched call.
    pub(crate) fn dispatch(&self, dispatch: &Dispatch) -> Result<Arc<[NodeId]>> {
        self.dispatched.get(dispatch, || {
            let records = match &dispatch.receiver {
                Receiver::SubtypeOf(key) => self.subtypes(key)?,
                Receiver::HavingAll(selectors) => self.having_all(dispatch.selector, selectors)?,
            };
            self.methods_under(&records, dispatch.selector)
        })
    }

    /// A type's subtypes and implementers, or the methods that override or implement a method.
    pub fn implementations(&self, id: NodeId) -> Result<Relatives> {
        let mut found = Vec::new();
        match self.method_record(id)? {
            Some(declaring @ TypeRecord { subject: Some(key), .. }) => {
                let upper = self.filed(id, Some(declaring));
                for (_, record) in self.implementers(key)? {
                    let methods = self.nodes_of(record.methods.iter().map(|&(_, method)| method))?;
                    for method in self.namesakes(id, methods) {
                        let certainty = self.overrides(&self.filed(method, Some(record)), &upper)?;
                        found.extend(certainty.map(|certainty| related(method, certainty, record, key)));
                    }
                }
            }
            Some(_) => {}
            None => {
                let key = self.key(id);
                for record in self.implementers(&key)? {
                    found.push(related(self.subject(record)?, Certainty::Must, record.1, &key));
                }
            }
        }
        found.retain(|item| item.node != id);
        Ok(self.listed(found))
    }

    /// The types that declare a supertype, at any depth.
    pub(crate) fn subtypes_of(&self, id: NodeId) -> Result<Vec<NodeId>> {
        self.subtypes(&self.key(id))?.into_iter().map(|record| self.subject(record)).collect()
    }

    /// The types that declare a supertype outside the project, named with or without its package.
    pub fn implementations_of_outside(&self, written: &str, control: &Control) -> Result<Relatives> {
        let (path, name) = written.rsplit_once(['.', ':']).unwrap_or(("", written));
        let words = |path| str::split(path, ['.', ':', '/']).filter(|word| !word.is_empty());
        let is_meant = |key: &&TypeKey| {
            let TypeKey::Outside(known) = key else { return false };
            let (package, last) = known.rsplit_once('.').unwrap_or(("", known));
            let shares_word = || words(path).any(|word| package.split(['.', '/']).any(|part| part == word));
            last == name && (path.is_empty() || package.is_empty() || shares_word())
        };
        let found = self.gather(control, |file| {
            self.outline(file)?;
            let mut found = Vec::new();
            for record in self.snapshot().types(self.file(file).id)? {
                if let Some(key) = record.supertypes.iter().find(is_meant) {
                    found.push(related(
                        self.subject((file.sibling(record.def), record))?,
                        Certainty::Must,
                        record,
                        key,
                    ));
                }
            }
            Ok(found)
        })?;
        Ok(self.listed(found))
    }

    /// A type's bases and interfaces, nearest first, or the methods that a method overrides or implements.
    pub fn supertypes(&self, id: NodeId) -> Result<Relatives> {
        let (mut found, mut outside) = (Vec::new(), Vec::new());
        let method = self.method_record(id)?;
        let records = match &method {
            Some(record) => vec![*record],
            None => self.describing(&self.key(id))?.into_iter().map(|(_, record)| record).collect(),
        };
        let (node, lower) = (self.node(id), self.filed(id, method));
        // Every type has the root, and a name with `_` is a prelude's own.
        let root = node.semantics().root_type.filter(|_| !node.has(DefFlags::IMPLICIT));
        let says_nothing = |name: &str| name.starts_with('_') && !name.contains('.') || name.rsplit('.').next() == root;
        for record in records {
            for key in self.above(record)? {
                let base = match &key {
                    TypeKey::Project(target) => self.node_of(*target)?,
                    TypeKey::Outside(name) => {
                        outside.extend((!says_nothing(name)).then(|| name.clone()));
                        None
                    }
                };
                match (base, method) {
                    (None, _) => {}
                    (Some(base), None) => found.push(related(base, Certainty::Must, record, &key)),
                    (Some(base), Some(_)) => {
                        for upper in self.namesakes(id, self.members(base)?) {
                            let certainty = self.overrides(&lower, &self.filed(upper, self.record_of(upper)?))?;
                            found.extend(certainty.map(|certainty| related(upper, certainty, record, &key)));
                        }
                    }
                }
            }
        }
        found.retain(|item| item.node != id);
        Ok(Relatives { items: distinct(found), outside: sorted(outside) })
    }

    /// The used members of interfaces that a method's type does not declare, and may implement all the same.
    pub fn undeclared_interfaces(&self, id: NodeId) -> Result<Vec<NodeId>> {
        let node = self.node(id);
        if !node.semantics().dynamic
            || !node.is_function()
            || !node.has(DefFlags::MEMBER)
            || node.has(DefFlags::ABSTRACT)
        {
            return Ok(Vec::new());
        }
        let declared = self.supertypes(id)?.items;
        let mut found = Vec::new();
        for other in self.named(node.name())?.iter().map(|&other| self.node(other)) {
            let is_new = other.parent() != node.parent() && declared.iter().all(|known| known.node != other.id);
            if is_new
                && other.family() == node.family()
                && other.parent().map_or(Ok(false), |holder| self.is_structural(holder))?
                && !self.typed_uses(other.id)?.is_empty()
            {
                found.push(other.id);
            }
        }
        Ok(found)
    }

    /// Whether, in a dynamic language, a type's members are all that it asks of a value.
    fn is_structural(&self, id: NodeId) -> Result<bool> {
        Ok(match self.node(id).definition.map(|definition| definition.kind) {
            Some(DefKind::Interface | DefKind::Alias) => true,
            Some(DefKind::Class) => (self.header(id)?.split_once('('))
                .is_some_and(|(_, bases)| bases.split(|it: char| !it.is_alphanumeric()).any(|base| base == "Protocol")),
            _ => false,
        })
    }

    fn listed(&self, mut found: Vec<Related>) -> Relatives {
        found.sort_by_cached_key(|item| (self.node(item.node).is_test_code(), item.node));
        Relatives { items: distinct(found), outside: Vec::new() }
    }

    /// What a node declares: its children, then for a type the members that are written elsewhere.
    pub fn members(&self, id: NodeId) -> Result<Vec<NodeId>> {
        let mut members = self.children(id)?.to_vec();
        let node = self.node(id);
        if !node.definition.is_some_and(|definition| definition.kind.is_type()) {
            return Ok(members);
        }
        for part in self.stand_ins(id)? {
            members.extend(self.children(part)?);
        }
        let mut members = self.without_stand_ins(&members)?;
        let prefix = format!("{}.", node.name());
        let mut elsewhere = Vec::new();
        for (place, record) in self.describing(&self.key(id))? {
            if self.node(place).definition.is_some_and(|definition| definition.kind == DefKind::Impl) {
                elsewhere.extend(self.children(place)?);
            } else if record.structural {
                // Such a record lists promoted methods too, which belong to the embedded type.
                let methods = self.nodes_of(record.methods.iter().map(|&(_, method)| method))?;
                elsewhere.extend(methods.into_iter().filter(|&method| {
                    self.node(method).definition.is_some_and(|method| method.qualified.starts_with(&prefix))
                }));
            }
        }
        elsewhere.retain(|&member| self.node(member).parent() != Some(id));
        members.extend(sorted(elsewhere));
        Ok(members)
    }

    /// The type that a member belongs to, wherever that is written; otherwise the definition around it.
    pub fn holder(&self, id: NodeId) -> Result<Option<NodeId>> {
        let node = self.node(self.as_declared(id)?);
        let parent = node.parent().map(|parent| self.node(parent));
        let apart = match parent.and_then(|parent| parent.definition) {
            Some(parent) => parent.kind == DefKind::Impl,
            None => node.has(DefFlags::MEMBER),
        };
        if apart && let Some(TypeKey::Project(subject)) = self.record_of(id)?.and_then(|record| record.subject.as_ref())
        {
            return self.node_of(*subject);
        }
        let whole = node.parent().map(|part| self.stands_for(part)).transpose()?;
        Ok(whole.and_then(|whole| whole.first().copied()).or(node.parent()))
    }

    /// The prototype of a member whose body is outside its class; any other node itself.
    fn as_declared(&self, id: NodeId) -> Result<NodeId> {
        let node = self.node(id);
        let is_in_type =
            node.parent().and_then(|parent| self.node(parent).definition).is_some_and(|it| it.kind.is_type());
        let is_apart = node.has(DefFlags::MEMBER) && node.is_function() && !is_in_type;
        Ok(if is_apart { self.stand_ins(id)?.first().copied().unwrap_or(id) } else { id })
    }

    /// Whether a method's type has a base outside the project, whose code may call the method.
    pub fn extends_outside(&self, id: NodeId) -> Result<bool> {
        let node = self.node(id);
        let root = node.semantics().root_type;
        let is_base = |key: &TypeKey| matches!(key, TypeKey::Outside(name) if name.rsplit('.').next() != root);
        // Where a type needs no export to be loaded, a framework may find it by its base.
        if node.semantics().namespaces && node.definition.is_some_and(|definition| definition.kind.is_type()) {
            let mut records = self.snapshot().types(node.file.id)?.iter().filter(|record| record.def == id.def);
            return Ok(records.any(|record| record.supertypes.iter().any(is_base)));
        } else if !node.has(DefFlags::MEMBER) || !node.is_function() {
            return Ok(false);
        }
        Ok(self.record_of(id)?.is_some_and(|record| record.supertypes.iter().any(is_base)))
    }

    /// The record of the class or block that declares a member.
    pub(crate) fn record_of(&self, id: NodeId) -> Result<Option<&TypeRecord>> {
        let (node, target) = (self.node(self.as_declared(id)?), self.node(id).target());
        let Some(definition) = node.definition else { return Ok(None) };
        let lists = |record: &&TypeRecord| record.methods.iter().any(|&(_, method)| method == target);
        if definition.parent.is_some() {
            let around = || {
                self.snapshot()
                    .types(node.file.id)
                    .map(|all| all.iter().filter(|record| record.def == definition.parent))
            };
            return Ok(around()?.find(lists).or(around()?.next()));
        }
        // A method written apart from its type names it in its qualified name.
        let Some((holder, _)) = definition.qualified.split_once('.') else { return Ok(None) };
        for &candidate in self.named(holder)?.iter() {
            if let Some(record) =
                self.describing(&self.key(candidate))?.into_iter().map(|(_, record)| record).find(lists)
            {
                return Ok(Some(record));
            }
        }
        Ok(None)
    }

    /// The record that declares a member, unless the member is a type itself.
    fn method_record(&self, id: NodeId) -> Result<Option<&TypeRecord>> {
        let node = self.node(id);
        let is_type = node.definition.is_some_and(|definition| definition.kind.is_type());
        if node.has(DefFlags::MEMBER) && !is_type { self.record_of(id) } else { Ok(None) }
    }

    /// Overrides are sought by name, since a method with no body is filed under no selector.
    fn namesakes(&self, id: NodeId, mut nodes: Vec<NodeId>) -> Vec<NodeId> {
        nodes.retain(|&other| self.node(other).name() == self.node(id).name());
        nodes
    }

    fn implementers(&self, key: &TypeKey) -> Result<Vec<Record<'_>>> {
        let mut records = self.subtypes(key)?;
        for (_, interface) in self.describing(key)? {
            // A type is found by a method with a body, and any of these may be promoted instead.
            for &selector in &interface.requires {
                records.extend(self.having_all(selector, &interface.requires)?);
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        records.retain(|&(_, record)| seen.insert(std::ptr::from_ref(record)));
        Ok(records)
    }

    /// The supertypes that a record names, then the interfaces that it satisfies without saying so.
    fn above(&self, record: &TypeRecord) -> Result<Vec<TypeKey>> {
        let mut keys = record.supertypes.clone();
        for &(selector, _) in record.methods.iter().filter(|_| record.structural) {
            let satisfied = self.records(Posting::Requires(selector), |interface| {
                interface.requires.contains(&selector) && has_all(record, &interface.requires)
            })?;
            keys.extend(satisfied.into_iter().filter_map(|(_, interface)| interface.subject.clone()));
        }
        Ok(keys)
    }

    fn subtypes(&self, key: &TypeKey) -> Result<Vec<Record<'_>>> {
        self.records(Posting::SubtypeOf(key), |record| record.supertypes.contains(key))
    }

    fn describing(&self, key: &TypeKey) -> Result<Vec<Record<'_>>> {
        self.records(Posting::Describes(key), |record| record.subject.as_ref() == Some(key))
    }

    fn having_all(&self, one: Selector, all: &[Selector]) -> Result<Vec<Record<'_>>> {
        self.records(Posting::HasMethod(one), |record| record.structural && has_all(record, all))
    }

    fn records(&self, posting: Posting, keep: impl Fn(&TypeRecord) -> bool) -> Result<Vec<Record<'_>>> {
        let mut records = Vec::new();
        for file in self.files_with(posting)? {
            self.outline(file)?;
            let kept = self.snapshot().types(self.file(file).id)?.iter().filter(|record| keep(record));
            records.extend(kept.map(|record| (file.sibling(record.def), record)));
        }
        Ok(records)
    }

    fn methods_under(&self, records: &[Record], wanted: Selector) -> Result<Vec<NodeId>> {
        let methods = records.iter().flat_map(|(_, record)| &record.methods);
        let filed = methods.filter(|(selector, _)| *selector == wanted);
        Ok(sorted(self.nodes_of(filed.map(|&(_, method)| method))?))
    }

    /// The type that a record describes if the project has it, or else where the record is written.
    fn subject(&self, (place, record): Record) -> Result<NodeId> {
        match record.subject {
            Some(TypeKey::Project(target)) => Ok(self.node_of(target)?.unwrap_or(place)),
            _ => Ok(place),
        }
    }

    fn key(&self, id: NodeId) -> TypeKey {
        TypeKey::Project(self.node(id).target())
    }
}

fn has_all(record: &TypeRecord, selectors: &[Selector]) -> bool {
    selectors
        .iter()
        .all(|wanted| record.promoted.contains(wanted) || record.methods.iter().any(|(selector, _)| selector == wanted))
}

/// `record` describes the lower of two types, and `key` names the upper.
fn related(node: NodeId, certainty: Certainty, record: &TypeRecord, key: &TypeKey) -> Related {
    let basis = if record.supertypes.contains(key) { Basis::Declared } else { Basis::MethodSet };
    Related { basis: Some(basis), ..Related::new(node, certainty) }
}

/// Each node once, the most certain first.
fn distinct(mut items: Vec<Related>) -> Vec<Related> {
    let mut seen = rustc_hash::FxHashSet::default();
    items.sort_by_key(|item| item.certainty);
    items.retain(|item| seen.insert(item.node));
    items
}
