//! Who implements what, read from type records.

use std::sync::Arc;

use girder_index::Posting;
use girder_model::{Certainty, DefFlags, DefKind, Dispatch, Receiver, Selector, TypeKey, TypeRecord};

use crate::graph::sorted;
use crate::{Graph, NodeId, Related, Relatives, Result};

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
        let mut found = match self.method_record(id)? {
            Some(record) => {
                let below = record.subject.as_ref().map(|subject| self.implementers(subject)).transpose()?;
                let methods = below.iter().flatten().flat_map(|(_, record)| &record.methods);
                self.namesakes(id, self.nodes_of(methods.map(|&(_, method)| method))?)
            }
            None => {
                let records = self.implementers(&self.key(id))?;
                records.into_iter().map(|record| self.subject(record)).collect::<Result<_>>()?
            }
        };
        found.sort_by_cached_key(|&found| (self.node(found).is_test_code(), found));
        Ok(Relatives { items: certain(found, id), outside: Vec::new() })
    }

    /// A type's bases and interfaces, nearest first, or the methods that a method overrides or implements.
    pub fn supertypes(&self, id: NodeId) -> Result<Relatives> {
        let (mut found, mut outside) = (Vec::new(), Vec::new());
        let method = self.method_record(id)?;
        let records = match &method {
            Some(record) => vec![*record],
            None => self.describing(&self.key(id))?.into_iter().map(|(_, record)| record).collect(),
        };
        for record in records {
            for key in self.above(record)? {
                match (&key, &method) {
                    (TypeKey::Outside(name), _) => outside.push(name.clone()),
                    (TypeKey::Project(target), None) => found.extend(self.node_of(*target)?),
                    (TypeKey::Project(target), Some(_)) => {
                        if let Some(base) = self.node_of(*target)? {
                            found.extend(self.namesakes(id, self.members(base)?));
                        }
                    }
                }
            }
        }
        Ok(Relatives { items: certain(found, id), outside: sorted(outside) })
    }

    /// What a node declares: its children, then for a type the members that are written elsewhere.
    pub fn members(&self, id: NodeId) -> Result<Vec<NodeId>> {
        let mut members = self.children(id)?.to_vec();
        let node = self.node(id);
        if !node.definition.is_some_and(|definition| definition.kind.is_type()) {
            return Ok(members);
        }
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
        let node = self.node(id);
        let parent = node.parent().map(|parent| self.node(parent));
        let apart = match parent.and_then(|parent| parent.definition) {
            Some(parent) => parent.kind == DefKind::Impl,
            None => node.has(DefFlags::MEMBER),
        };
        if apart && let Some(TypeKey::Project(subject)) = self.record_of(id)?.and_then(|record| record.subject.as_ref())
        {
            return self.node_of(*subject);
        }
        Ok(node.parent())
    }

    /// Whether a method's type has a base outside the project, whose code may call the method.
    pub(crate) fn extends_outside(&self, id: NodeId) -> Result<bool> {
        let node = self.node(id);
        if !node.has(DefFlags::MEMBER) || !node.definition.is_some_and(|definition| definition.kind.is_function()) {
            return Ok(false);
        }
        let root = node.file.language.rules.semantics().root_type;
        let is_base = |key: &TypeKey| matches!(key, TypeKey::Outside(name) if name.rsplit('.').next() != root);
        Ok(self.record_of(id)?.is_some_and(|record| record.supertypes.iter().any(is_base)))
    }

    /// The record of the class or block that declares a member.
    fn record_of(&self, id: NodeId) -> Result<Option<&TypeRecord>> {
        let node = self.node(id);
        let Some(definition) = node.definition else { return Ok(None) };
        let target = node.target();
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

    /// Overrides are matched by name, since a method with no body is filed under no selector.
    fn namesakes(&self, id: NodeId, mut nodes: Vec<NodeId>) -> Vec<NodeId> {
        nodes.retain(|&other| self.node(other).name() == self.node(id).name());
        nodes
    }

    fn implementers(&self, key: &TypeKey) -> Result<Vec<Record<'_>>> {
        let mut records = self.subtypes(key)?;
        for (_, interface) in self.describing(key)? {
            if let Some(&first) = interface.requires.first() {
                records.extend(self.having_all(first, &interface.requires)?);
            }
        }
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

fn certain(nodes: Vec<NodeId>, except: NodeId) -> Vec<Related> {
    let mut seen = rustc_hash::FxHashSet::from_iter([except]);
    nodes.into_iter().filter(|&node| seen.insert(node)).map(|node| Related::new(node, Certainty::Must)).collect()
}
