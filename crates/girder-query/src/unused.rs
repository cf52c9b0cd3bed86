//! Definitions that nothing in the project uses.

use girder_index::Control;
use girder_model::{Certainty, DefFlags, DefKind, Definition, SiteKind};
use rustc_hash::FxHashSet;

use crate::graph::sorted;
use crate::{Error, Graph, Node, NodeId, Result};

/// Why a definition may be needed although no site can mean it. Ordered from the slightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    Exported,
    Imported,
    Decorated,
    /// A string is its name, in a language that calls by such names.
    InString,
    /// A macro's text has its name, so an expansion may use it.
    InMacro,
    /// It may override a method that outside code calls.
    OutsideBase,
    Overrides,
    /// It may be called through an interface that its type does not declare.
    UndeclaredInterface,
    /// Code in another language has its name.
    OtherLanguage,
    /// The language or its runtime calls it.
    Implicit,
}

impl Graph {
    /// The definitions that no site outside themselves can mean, not even an `unknown` one; those with no doubt
    /// first. `scope` is a node, a folder or a glob. Without one, test code is left out.
    pub fn unused(&self, scope: Option<&str>, control: &Control) -> Result<Vec<(NodeId, Option<Doubt>)>> {
        let within: Option<FxHashSet<NodeId>> = match scope.map(|scope| (scope, self.find(scope, control))) {
            None => None,
            Some((_, Ok(id))) => Some(self.whole(id)?.into_iter().collect()),
            Some((scope, Err(missing @ Error::NotFound { .. }))) => {
                Some(self.subtrees(self.files_matching(scope).map_err(|_| missing)?)?)
            }
            Some((_, Err(Error::Folder { files, .. }))) => Some(self.subtrees(files)?),
            Some((_, Err(error))) => return Err(error),
        };
        let mut found = self.gather(control, |file| {
            let mut found = Vec::new();
            for node in self.definitions(file)? {
                let wanted = within.as_ref().map_or_else(|| !node.is_test_code(), |within| within.contains(&node.id));
                let could_go = wanted && could_go(node) && self.stands_for(node.id)?.is_empty();
                if could_go && !self.is_used(node)? && !self.is_entry(node.id)? && !self.is_used_unnamed(node)? {
                    found.push((node.id, self.doubt(node.id)?));
                }
            }
            Ok(found)
        })?;
        found.sort_by_cached_key(|&(id, doubt)| (doubt, self.obscurity(id), id));
        Ok(found)
    }

    /// The strongest reason to think that a definition is used in a way that the graph does not show.
    pub fn doubt(&self, id: NodeId) -> Result<Option<Doubt>> {
        let node = self.node(id);
        let is_method = node.is_function();
        Ok(if node.has(DefFlags::IMPLICIT) || self.is_entry(id)? {
            Some(Doubt::Implicit)
        } else if !self.mentions_in_other_languages(id)?.is_empty() {
            Some(Doubt::OtherLanguage)
        } else if !self.undeclared_interfaces(id)?.is_empty() {
            Some(Doubt::UndeclaredInterface)
        } else if is_method && !self.supertypes(id)?.items.is_empty() {
            Some(Doubt::Overrides)
        } else if self.extends_outside(id)? {
            Some(Doubt::OutsideBase)
        } else if self.is_named_in_a_macro(node)? {
            Some(Doubt::InMacro)
        } else if self.is_named_by_a_string(node)? {
            Some(Doubt::InString)
        } else if node.has(DefFlags::DECORATED) {
            Some(Doubt::Decorated)
        } else if !self.importers(id)?.items.is_empty() {
            Some(Doubt::Imported)
        } else {
            node.has(DefFlags::EXPORTED).then_some(Doubt::Exported)
        })
    }

    fn subtrees(&self, files: Vec<NodeId>) -> Result<FxHashSet<NodeId>> {
        let nodes: Result<Vec<_>> = files.into_iter().map(|file| self.subtree(file)).collect();
        Ok(nodes?.into_iter().flatten().collect())
    }

    /// Whether it is a test, or a class that is run for its tests or its `main`.
    fn is_entry(&self, id: NodeId) -> Result<bool> {
        let is_main = |&child: &NodeId| {
            self.node(child).name().eq_ignore_ascii_case("main") && self.node(child).has(DefFlags::IMPLICIT)
        };
        let is_type = self.node(id).definition.is_some_and(|definition| definition.kind.is_type());
        Ok(self.node(id).is_test() || is_type && (self.holds_tests(id)? || self.children(id)?.iter().any(is_main)))
    }

    fn is_named_in_a_macro(&self, node: Node) -> Result<bool> {
        let mut around = std::iter::successors(node.parent(), |&id| self.node(id).parent());
        if around.any(|id| self.node(id).definition.is_some_and(|it| it.kind == DefKind::Macro)) {
            return Ok(true);
        }
        let words = self.macro_words.get(node.family(), || {
            let mut words = Vec::new();
            for file in self.files().filter(|&file| self.node(file).family() == node.family()) {
                for holder in self.definitions(file)? {
                    let Some(definition) = holder.definition.filter(|it| it.kind == DefKind::Macro) else { continue };
                    let text = self.text(file)?;
                    let body = text.get(definition.signature.end as usize..definition.span.end as usize);
                    let split = body.unwrap_or_default().split(|it: char| !it.is_alphanumeric() && it != '_');
                    words.extend(split.filter(|word| !word.is_empty()).map(|word| (word.to_owned(), holder.id)));
                }
            }
            Ok(sorted(words))
        })?;
        let from = words.partition_point(|(word, _)| word.as_str() < node.name());
        Ok(words[from..].iter().take_while(|(word, _)| word == node.name()).any(|&(_, holder)| holder != node.id))
    }

    fn is_named_by_a_string(&self, node: Node) -> Result<bool> {
        if !node.is_function() || !node.semantics().dynamic || !node.semantics().namespaces {
            return Ok(false);
        }
        let folded = |name: &str| if node.semantics().ignores_case { name.to_lowercase() } else { name.to_owned() };
        let names = self.quoted_names.get(node.family(), || {
            let mut names = Vec::new();
            for file in self.code_files().filter(|&file| self.node(file).family() == node.family()) {
                let text = self.text(file)?;
                let quoted = text.split(['\'', '"']).filter(|piece| !piece.contains(char::is_whitespace));
                names.extend(quoted.map(|name| (folded(name), file)));
            }
            Ok(sorted(names))
        })?;
        let name = folded(node.name());
        Ok(names.binary_search_by(|(other, _)| other.cmp(&name)).is_ok())
    }

    /// Whether it is a type that is needed with no word of it. It is written in the declaration of a variable that has
    /// it, or its members are used from outside it, as extensions are.
    fn is_used_unnamed(&self, node: Node) -> Result<bool> {
        let Some(definition) = node.definition.filter(|it| it.kind.is_type() && node.semantics().namespaces) else {
            return Ok(false);
        };
        let has_it = |other: &Definition| {
            !other.kind.is_type() && other.parent == definition.parent && other.span.contains(definition.span.start)
        };
        if self.definitions(node.id.file())?.any(|other| other.definition.is_some_and(has_it)) {
            return Ok(true);
        }
        for &member in self.children(node.id)? {
            let uses = self.typed_uses(member)?;
            let mut sites = uses.iter().filter(|it| it.certainty == Certainty::Must).map(|it| self.site(it.site));
            if sites.any(|site| {
                site.link.kind != SiteKind::Declaration
                    && (site.id.file() != node.id.file() || !definition.span.contains(site.link.offset))
            }) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_used(&self, node: Node) -> Result<bool> {
        Ok(self.uses(node.id)?.into_iter().map(|found| self.site(found.site)).any(|site| {
            let inside = site.id.file() == node.id.file()
                && node.definition.is_some_and(|definition| definition.span.contains(site.link.offset));
            !inside && !matches!(site.link.kind, SiteKind::Import | SiteKind::Declaration)
        }))
    }
}

/// Fields and variants are left out: serialisers and patterns use them with no site to show it.
fn could_go(node: Node) -> bool {
    let removable = |kind: DefKind| {
        kind != DefKind::Constructor
            && (kind.is_function() || kind.is_type() || matches!(kind, DefKind::Constant | DefKind::Variable))
    };
    node.definition.is_some_and(|definition| removable(definition.kind))
        && !node.has(DefFlags::IMPLICIT | DefFlags::OVERLOAD)
}
