//! Which other checkouts depend on a node's package, and where they use the node.

use std::collections::BTreeSet;

use girder_index::Control;
use girder_lang::Requirements;
use girder_model::{Certainty, DefFlags, Guess, Links, SiteKind, Target, TypeKey};

use crate::{Graph, NodeId, Result, word_offsets};

const MAX_HOPS: u32 = 2;

/// A language family and a package's name.
type Name = (&'static str, String);

/// What one checkout's manifests say.
pub struct Packages(Vec<(String, &'static str, Requirements)>);

impl Packages {
    pub fn of(graph: &Graph) -> Self {
        let read = |manifest: girder_model::Manifest| {
            let (family, requirements) = girder_lang::requirements(&manifest)?;
            Some((manifest.path.trim_end_matches(|letter| letter != '/').to_owned(), family, requirements))
        };
        Self(graph.snapshot().manifests().into_iter().filter_map(read).collect())
    }

    pub fn provided(&self) -> BTreeSet<Name> {
        self.0
            .iter()
            .filter(|(_, _, it)| !it.name.is_empty())
            .map(|(_, family, it)| (*family, it.name.clone()))
            .collect()
    }

    /// Which of another checkout's packages this one takes from outside itself.
    pub fn taken_from(&self, offered: &BTreeSet<Name>) -> BTreeSet<Name> {
        let needed =
            self.0.iter().flat_map(|(_, family, it)| it.dependencies.iter().map(|name| (*family, name.clone())));
        &needed.filter(|name| offered.contains(name)).collect::<BTreeSet<_>>() - &self.provided()
    }

    /// Its packages that depend on some, directly or through each other.
    fn relying_on(&self, mut reached: BTreeSet<Name>) -> BTreeSet<Name> {
        loop {
            let relies = |family, it: &Requirements| {
                it.dependencies.iter().any(|name| reached.contains(&(family, name.clone())))
            };
            let more = self
                .0
                .iter()
                .filter(|(_, family, it)| relies(family, it))
                .map(|(_, family, it)| (*family, it.name.clone()));
            let more: BTreeSet<Name> = more.collect();
            if more.is_subset(&reached) {
                return &reached & &self.provided();
            }
            reached.extend(more);
        }
    }

    fn holding(&self, path: &str, family: &str) -> Option<Name> {
        let around =
            self.0.iter().filter(|(folder, own, it)| *own == family && path.starts_with(folder) && !it.name.is_empty());
        around.max_by_key(|(folder, ..)| folder.len()).map(|(_, family, it)| (*family, it.name.clone()))
    }
}

pub struct Dependent {
    /// A position among the other checkouts.
    pub checkout: usize,
    pub hops: u32,
    /// The packages that it depends on, through which the node reaches it.
    pub through: Vec<String>,
    /// The most certain first.
    pub uses: Vec<ForeignUse>,
}

pub struct ForeignUse {
    /// In the dependent's graph.
    pub owner: NodeId,
    pub line: u32,
    pub offset: u32,
    pub certainty: Certainty,
    /// None for a method that overrides the node.
    pub kind: Option<SiteKind>,
}

/// Worked out from the manifests as they are now. Versions are not compared.
pub fn dependents(graph: &Graph, id: NodeId, others: &[&Graph], control: &Control) -> Result<Vec<Dependent>> {
    let (own, node) = (Packages::of(graph), graph.node(id));
    let packages: Vec<Packages> = others.iter().map(|other| Packages::of(other)).collect();
    let mut offered = own.relying_on(own.holding(&node.file.path, node.family()).into_iter().collect());
    let mut found: Vec<Dependent> = Vec::new();
    for hops in 1..=MAX_HOPS {
        let (nearer, mut next) = (found.len(), BTreeSet::new());
        for (checkout, manifests) in packages.iter().enumerate() {
            let taken = manifests.taken_from(&offered);
            if taken.is_empty() || found.iter().any(|known| known.checkout == checkout) {
                continue;
            }
            next.extend(manifests.relying_on(taken.clone()));
            found.push(Dependent {
                checkout,
                hops,
                through: taken.into_iter().map(|(_, name)| name).collect(),
                uses: Vec::new(),
            });
        }
        offered = if found.len() > nearer { next } else { BTreeSet::new() };
    }
    let direct: Vec<usize> = found.iter().filter(|it| it.hops == 1).map(|it| it.checkout).collect();
    for dependent in &mut found {
        // A value of the node's type may come to it through any of the packages that it takes.
        let is_taken =
            |&&other: &&usize| !packages[dependent.checkout].taken_from(&packages[other].provided()).is_empty();
        let between = direct.iter().filter(is_taken).map(|&other| others[other]);
        dependent.uses =
            uses_in(others[dependent.checkout], &[graph].into_iter().chain(between).collect::<Vec<_>>(), id, control)?;
    }
    Ok(found)
}

/// The node is in the first of the libraries.
fn uses_in(user: &Graph, libraries: &[&Graph], id: NodeId, control: &Control) -> Result<Vec<ForeignUse>> {
    let (library, node) = (libraries[0], libraries[0].node(id));
    // Any file may have it under another name, or reach a constructor without one.
    let kin = user.code_files().filter(|&file| user.node(file).family() == node.family());
    let is_by_name = node.has(DefFlags::MEMBER) && !node.has(DefFlags::IMPLICIT) && !library.is_named_after_class(id);
    let files = user.gather_from(kin, control, |file| {
        Ok(Vec::from_iter(
            (!is_by_name || word_offsets(&user.text(file)?, node.name()).next().is_some()).then_some(file),
        ))
    })?;
    let snapshots: Vec<_> = libraries.iter().map(|graph| &**graph.snapshot()).collect();
    let ids: Vec<_> = files.iter().map(|&file| user.file(file).id).collect();
    let beside = user.snapshot().resolve_beside(&snapshots, node.file.language.rules, &ids)?;

    let targets =
        |ids: Vec<NodeId>| ids.into_iter().map(|id| beside.target(library.node(id).target())).collect::<Vec<_>>();
    let is_method = node.has(DefFlags::MEMBER) && node.is_function();
    let overridden = if is_method { library.supertypes(id)?.items } else { Vec::new() };
    let sought = Sought {
        name: node.name(),
        is_file: id.is_file(),
        is_member: node.has(DefFlags::MEMBER),
        own: targets(library.overloads(id)?),
        overridden: targets(overridden.iter().map(|it| it.node).collect()),
        holder: targets(library.holder(id)?.into_iter().filter(|_| is_method).collect()).pop().map(TypeKey::Project),
    };
    let mut uses = Vec::new();
    for (&file, links) in files.iter().zip(&beside.links) {
        user.outline(file)?;
        uses.extend(sought.in_file(user, file, links)?);
    }
    uses.sort_by_key(|found| (found.certainty, found.owner.file(), found.offset));
    uses.dedup_by_key(|found| (found.owner, found.offset));
    Ok(uses)
}

struct Sought<'a> {
    name: &'a str,
    is_file: bool,
    is_member: bool,
    own: Vec<Target>,
    /// A dispatched call of one of these may run it.
    overridden: Vec<Target>,
    holder: Option<TypeKey>,
}

impl Sought<'_> {
    fn in_file(&self, user: &Graph, file: NodeId, links: &Links) -> Result<Vec<ForeignUse>> {
        let mut uses = Vec::new();
        for link in &links.sites {
            let answer = &links.answers[link.answer as usize];
            let is_own =
                |target: &Target| self.own.iter().any(|own| own == target || self.is_file && own.file == target.file);
            let is_dispatched =
                !answer.dispatches.is_empty() && answer.targets.iter().any(|it| self.overridden.contains(it));
            let fits =
                answer.guess.is_some_and(|guess| guess == Guess::Any || (guess == Guess::Members) == self.is_member);
            let certainty = match () {
                () if answer.targets.iter().any(is_own) => answer.certainty,
                () if is_dispatched => answer.certainty.max(Certainty::May),
                () if fits && answer.name == self.name => Certainty::Unknown,
                () => continue,
            };
            let (owner, kind) = (file.sibling(link.owner), Some(link.kind));
            uses.push(ForeignUse { owner, line: link.line, offset: link.offset, certainty, kind });
        }
        for subtype in
            links.types.iter().filter(|it| self.holder.as_ref().is_some_and(|key| it.supertypes.contains(key)))
        {
            let methods = subtype.methods.iter().map(|&(_, method)| method).filter(|it| it.file == user.file(file).id);
            for method in
                user.nodes_of(methods)?.into_iter().map(|id| user.node(id)).filter(|it| it.name() == self.name)
            {
                let offset = method.definition.map_or(0, |definition| definition.name_offset);
                uses.push(ForeignUse {
                    owner: method.id,
                    line: method.line(),
                    offset,
                    certainty: Certainty::Must,
                    kind: None,
                });
            }
        }
        Ok(uses)
    }
}
