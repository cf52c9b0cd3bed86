//! Definitions and bindings that already have the new name where the old one is.

use girder_model::{DefFlags, Facts, Name, ScopeId, Spaces, Subject, Topic};
use girder_query::{NodeId, folder_of};

use super::Rename;
use super::sheet::Sheet;
use crate::Result;

impl Rename<'_> {
    /// Refuses a name that the type, a type above or below it, or the package has.
    pub(super) fn check_neighbours(&self) -> Result<()> {
        let graph = self.graph;
        let rivals = graph.named(self.new)?;
        for rival in
            rivals.iter().map(|&id| graph.node(id)).filter(|it| it.family() == graph.node(self.subject).family())
        {
            for node in self.bound.iter().map(|&id| graph.node(id)) {
                let collides = match (node.has(DefFlags::MEMBER), rival.has(DefFlags::MEMBER)) {
                    (true, true) => !self.are_kept_apart(node.id, rival.id) && self.share_a_type(node.id, rival.id)?,
                    (false, false) => {
                        node.parent().is_none()
                            && rival.parent().is_none()
                            && self.share_a_package(node.id, rival.id)?
                    }
                    _ => false,
                };
                if collides {
                    return Err(self.refusal(&format!("it would collide with `{rival}`, line {}", rival.line())));
                }
            }
        }
        Ok(())
    }

    /// Refuses two bindings of the new name in one scope, such as an import beside a definition.
    pub(super) fn check_scopes(&self, sheet: &Sheet, after: &Facts) -> Result<()> {
        let before = &sheet.facts;
        for scope in (0..before.scopes.len().min(after.scopes.len())).map(ScopeId::new) {
            let (old, taken) = (spaces_of(before, scope, self.old), spaces_of(before, scope, self.new));
            let is_renamed = spaces_of(after, scope, self.old).len() < old.len();
            if is_renamed && old.iter().any(|one| taken.iter().any(|other| one.intersects(*other))) {
                let path = &self.graph.node(sheet.file).file.path;
                return Err(self.refusal(&format!("`{path}` declares or imports `{}` in the same scope", self.new)));
            }
        }
        Ok(())
    }

    /// A field and a method may have one name where lookups go through `Deref`.
    fn are_kept_apart(&self, one: NodeId, other: NodeId) -> bool {
        let is_function = |id| self.graph.node(id).definition.is_some_and(|it| it.kind.is_function());
        self.graph.node(one).semantics().deref_target.is_some() && is_function(one) != is_function(other)
    }

    fn share_a_type(&self, one: NodeId, other: NodeId) -> Result<bool> {
        let (graph, holder) = (self.graph, self.graph.holder(one)?);
        let is_same = holder.is_some() && holder == graph.holder(other)?;
        Ok(is_same || graph.inherits(one, other)? || graph.inherits(other, one)?)
    }

    fn share_a_package(&self, one: NodeId, other: NodeId) -> Result<bool> {
        let [one, other] = [one, other].map(|id| self.graph.node(id).file);
        if one.id == other.id || folder_of(&one.path) != folder_of(&other.path) {
            return Ok(false);
        }
        let published = self.graph.snapshot().facts(other.id)?.published;
        let topics = [Subject::PackageName, Subject::Global].map(|it| Topic::new(it, Name::new(self.new).hash));
        Ok(published.iter().any(|it| topics.contains(&it.topic)))
    }
}

fn spaces_of(facts: &Facts, scope: ScopeId, name: &str) -> Vec<Spaces> {
    let bindings = facts.scope_bindings[facts[scope].bindings.range()].iter().map(|&id| facts[id]);
    bindings.filter(|binding| facts.names.get(binding.name).text == name).map(|binding| binding.spaces).collect()
}
