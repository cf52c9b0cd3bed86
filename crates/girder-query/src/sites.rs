//! From a site to everything that it may mean, and back.

use std::sync::{Arc, OnceLock};

use girder_index::{Posting, on_big_stack};
use girder_model::{Answer, Certainty, DefFlags, DefKind, Guess, Link, Links, Name, SiteKind, Target};
use rayon::prelude::*;

use crate::graph::sorted;
use crate::memo::once;
use crate::reverse::Reverse;
use crate::{Graph, Node, NodeId, Result};

const FILES_WORTH_THREADS: usize = 8;

/// Ordered by path, then by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SiteId {
    file: u32,
    position: u32,
}

impl SiteId {
    pub fn file(self) -> NodeId {
        NodeId { file: self.file, def: None }
    }
}

/// One place where a name is used.
#[derive(Clone, Copy)]
pub struct Site<'g> {
    pub id: SiteId,
    pub link: &'g Link,
    pub answer: &'g Answer,
}

impl Site<'_> {
    /// The innermost definition around the site, or its file.
    pub fn owner(&self) -> NodeId {
        self.id.file().sibling(self.link.owner)
    }
}

/// A site that may mean some definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    pub site: SiteId,
    pub certainty: Certainty,
    /// It means the definition only under other features, flags or platforms.
    pub in_another_build: bool,
}

impl Use {
    pub(crate) fn new(site: SiteId, certainty: Certainty) -> Self {
        Self { site, certainty, in_another_build: false }
    }

    pub(crate) fn in_another_build(site: SiteId) -> Self {
        Self { site, certainty: Certainty::May, in_another_build: true }
    }
}

/// All that decides which guesses a definition fits.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    name: String,
    family: &'static str,
    kind: DefKind,
    flags: u16,
    arity: Option<(u8, u8)>,
}

impl Shape {
    pub(crate) fn of(node: Node) -> Option<Self> {
        node.definition.map(|definition| Self {
            name: definition.name.clone(),
            family: node.family(),
            kind: definition.kind,
            flags: (definition.flags & (DefFlags::MEMBER | DefFlags::LOCAL)).bits(),
            arity: definition.arity.map(|arity| (arity.min, arity.max)),
        })
    }
}

/// An answer with its dispatches and its guess worked out.
struct Expansion {
    certainty: Certainty,
    /// Sorted.
    targets: Vec<NodeId>,
    /// Every definition with the answer's name, if it guesses. Which of them fit depends on the site.
    namesakes: Option<Arc<[NodeId]>>,
}

#[derive(Default)]
pub(crate) struct FileSites {
    /// By answer.
    expansions: OnceLock<Vec<OnceLock<Box<Expansion>>>>,
    reverse: OnceLock<Box<Reverse>>,
}

impl Graph {
    pub fn site(&self, id: SiteId) -> Site<'_> {
        let links = self.settled_links(id.file()).expect("a site's id comes from links that have been read");
        let link = &links.sites[id.position as usize];
        Site { id, link, answer: &links.answers[link.answer as usize] }
    }

    /// The sites written inside a node, nested definitions included, in source order.
    pub fn sites(&self, id: NodeId) -> Result<impl Iterator<Item = Site<'_>>> {
        let links = self.links(id)?;
        let span = self.node(id).definition.map(|definition| definition.span);
        let before = |offset| links.sites.partition_point(|link| link.offset < offset);
        let inside = span.map_or(0..links.sites.len(), |span| before(span.start)..before(span.end));
        Ok(links.sites[inside.clone()].iter().zip(inside.start as u32..).map(move |(link, position)| Site {
            id: SiteId { file: id.file, position },
            link,
            answer: &links.answers[link.answer as usize],
        }))
    }

    /// The sites whose name starts at an offset of a file.
    pub fn sites_at(&self, file: NodeId, offset: u32) -> Result<impl Iterator<Item = Site<'_>>> {
        let sites = &self.links(file)?.sites;
        let here = sites.partition_point(|it| it.offset < offset)..sites.partition_point(|it| it.offset <= offset);
        Ok(here.map(move |position| self.site(SiteId { file: file.file, position: position as u32 })))
    }

    /// Everything that a site may mean, in order, and how sure that is.
    pub fn meaning(&self, site: Site) -> Result<(Certainty, Vec<NodeId>)> {
        let expansion = self.expansion(site)?;
        let mut targets = expansion.targets.clone();
        if let Some(namesakes) = &expansion.namesakes {
            targets.extend(namesakes.iter().filter(|&&id| self.fits(site, self.node(id))));
            targets = sorted(targets);
        }
        Ok((expansion.certainty, targets))
    }

    /// As [`Self::meaning`] gives it, without listing the targets.
    pub fn certainty(&self, site: Site) -> Result<Certainty> {
        let is_settled = site.answer.dispatches.is_empty();
        Ok(if is_settled { site.answer.certainty } else { self.expansion(site)?.certainty })
    }

    /// What a site means instead under other features, flags or platforms.
    pub fn meaning_in_other_builds(&self, site: Site) -> Result<Vec<NodeId>> {
        Ok(sorted(self.nodes_of(site.answer.in_other_builds.iter().copied())?))
    }

    /// An upper bound on how many things a site may mean, without listing them.
    pub fn spread(&self, site: Site) -> Result<usize> {
        let expansion = self.expansion(site)?;
        Ok(expansion.targets.len() + expansion.namesakes.as_ref().map_or(0, |namesakes| namesakes.len()))
    }

    /// Every site that may mean a node. A function answers for its overload signatures too.
    pub fn uses(&self, id: NodeId) -> Result<Vec<Use>> {
        let mut uses = self.typed_uses(id)?.to_vec();
        for twin in self.overloads(id)? {
            uses.extend(self.guessed_uses(twin)?);
        }
        Ok(sorted(uses))
    }

    /// The uses that have a node as a target or dispatch to it.
    pub(crate) fn typed_uses(&self, id: NodeId) -> Result<Arc<[Use]>> {
        self.typed_uses.get(&id, || self.find_typed_uses(id))
    }

    fn find_typed_uses(&self, id: NodeId) -> Result<Vec<Use>> {
        let mut uses = Vec::new();
        for node in self.overloads(id)?.into_iter().map(|twin| self.node(twin)) {
            let target = node.target();
            let mut sites = self.dispatching_sites(node.name())?.to_vec();
            sites.extend(self.sites_with(Posting::UserOf(target), |reverse| reverse.leading_to(target))?);
            // A prototype is no use of itself.
            sites.retain(|&site| self.site(site).link.kind != SiteKind::Declaration || self.site(site).owner() != id);
            for site in sites {
                let expansion = self.expansion(self.site(site))?;
                if expansion.targets.binary_search(&node.id).is_ok() {
                    uses.push(Use::new(site, expansion.certainty));
                } else if self.site(site).answer.in_other_builds.contains(&target) {
                    uses.push(Use::in_another_build(site));
                }
            }
        }
        Ok(uses)
    }

    /// The uses that a node fits by name. They are the same for all nodes of one [`Shape`].
    pub(crate) fn guessed_uses(&self, id: NodeId) -> Result<Vec<Use>> {
        let node = self.node(id);
        let sites = self.open_sites(node.name())?;
        let fitting = sites.iter().filter(|&&site| self.fits(self.site(site), node));
        Ok(fitting.map(|&site| Use::new(site, Certainty::Unknown)).collect())
    }

    /// The sites in other files that are known to lead to a file or to anything in it.
    pub(crate) fn uses_of_file(&self, file: NodeId) -> Result<Vec<Use>> {
        let wanted = self.file(file).id;
        let mut uses = Vec::new();
        for user in self.files_with(Posting::UserOfFile(wanted))?.into_iter().filter(|&user| user != file) {
            let lead_there = |targets: &[Target]| targets.iter().any(|to| to.file == wanted);
            for Site { id, answer, .. } in self.sites(user)? {
                if lead_there(&answer.targets) {
                    uses.push(Use::new(id, answer.certainty));
                } else if lead_there(&answer.in_other_builds) {
                    uses.push(Use::in_another_build(id));
                }
            }
        }
        Ok(uses)
    }

    /// A function's overload signatures and its body, or what a stand-in stands for; any other node alone.
    pub(crate) fn overloads(&self, id: NodeId) -> Result<Vec<NodeId>> {
        let Some(definition) = self.node(id).definition else { return Ok(vec![id]) };
        let shared = without_twin_number(&definition.qualified);
        if definition.flags.contains(DefFlags::STAND_IN) {
            return self.without_stand_ins(&[id]);
        } else if shared == definition.qualified {
            return Ok(vec![id]);
        }
        let twins: Vec<Node> = self
            .definitions(id)?
            .filter(|twin| twin.definition.is_some_and(|twin| without_twin_number(&twin.qualified) == shared))
            .collect();
        let is_signature = definition.flags.contains(DefFlags::OVERLOAD);
        let same = |twin: &&Node| twin.id == id || is_signature || twin.has(DefFlags::OVERLOAD);
        Ok(twins.iter().filter(same).map(|twin| twin.id).collect())
    }

    fn links(&self, id: NodeId) -> Result<&Links> {
        if self.is_wary {
            self.outline(id)?;
        }
        self.settled_links(id)
    }

    fn expansion(&self, site: Site) -> Result<&Expansion> {
        let slots = once(&self.caches[site.id.file as usize].sites.expansions, || {
            Ok(self.links(site.id.file())?.answers.iter().map(|_| OnceLock::new()).collect())
        })?;
        let expansion = once(&slots[site.link.answer as usize], || {
            let answer = site.answer;
            let mut targets = sorted(self.nodes_of(answer.targets.iter().copied())?);
            let written = targets.len();
            let family = self.node(site.id.file()).family();
            for dispatch in &answer.dispatches {
                targets.extend(self.dispatch(dispatch)?.iter().filter(|id| self.node(id.file()).family() == family));
            }
            let targets = sorted(targets);
            let certainty = match answer.certainty {
                Certainty::Must | Certainty::External if targets.len() > written => Certainty::May,
                certainty => certainty,
            };
            let namesakes = answer.guess.map(|_| self.guessable(&answer.name)).transpose()?;
            Ok(Box::new(Expansion { certainty, targets, namesakes }))
        });
        Ok(expansion?)
    }

    /// The definitions with a name, less those that stand in for another of them.
    fn guessable(&self, name: &str) -> Result<Arc<[NodeId]>> {
        let named = self.named(name)?;
        let has_stand_in = named.iter().any(|&id| self.node(id).has(DefFlags::STAND_IN));
        Ok(if has_stand_in { self.without_stand_ins(&named)?.into() } else { named })
    }

    /// Whether a site's guess admits a definition of its name.
    fn fits(&self, site: Site, candidate: Node) -> bool {
        let (Some(guess), Some(definition)) = (site.answer.guess, candidate.definition) else { return false };
        let is_member = candidate.has(DefFlags::MEMBER);
        let is_free = !is_member && !candidate.has(DefFlags::LOCAL);
        let admits_call = match (definition.arity, site.link.arguments) {
            (Some(arity), Some(count)) => (arity.min..=arity.max).contains(&count),
            _ => true,
        };
        let in_reach = match guess {
            Guess::Members => is_member && admits_call,
            Guess::Free => is_free,
            // Through a path the receiver is an argument too, so arity rules nothing out.
            Guess::Any => is_member || is_free,
        };
        let usable = match (site.link.kind, definition.kind) {
            (_, DefKind::Impl | DefKind::Test | DefKind::Suite) | (SiteKind::Call, DefKind::Module) => false,
            // Where lookups go through `Deref`, fields and methods are apart, and `x.name()` can only be a method.
            (SiteKind::Call, DefKind::Field | DefKind::Variable | DefKind::Constant) if guess == Guess::Members => {
                candidate.file.language.rules.semantics().deref_target.is_none()
            }
            (SiteKind::Type, kind) => !kind.is_function(),
            _ => true,
        };
        let language = self.file(site.id.file()).language;
        in_reach
            && usable
            && (std::ptr::eq(language, candidate.file.language) || language.rules.family() == candidate.family())
    }

    pub(crate) fn open_sites(&self, name: &str) -> Result<Arc<[SiteId]>> {
        self.open_sites.get(name, || self.sites_with(Posting::OpenSite(name), |reverse| reverse.open(Name::new(name))))
    }

    fn dispatching_sites(&self, name: &str) -> Result<Arc<[SiteId]>> {
        self.dispatching_sites.get(name, || {
            let dispatches = |site: &SiteId| !self.site(*site).answer.dispatches.is_empty();
            Ok(self.open_sites(name)?.iter().copied().filter(dispatches).collect())
        })
    }

    /// The sites that `find` picks in each file that has a posting.
    fn sites_with(&self, posting: Posting, find: impl Fn(&Reverse) -> Vec<u32>) -> Result<Vec<SiteId>> {
        let files = self.files_with(posting)?;
        let cell = |file: NodeId| &self.caches[file.file as usize].sites.reverse;
        let reverse = |file: NodeId| once(cell(file), || Ok(Box::new(Reverse::new(self.links(file)?))));
        let unread: Vec<_> = files.iter().copied().filter(|&file| cell(file).get().is_none()).collect();
        if unread.len() >= FILES_WORTH_THREADS {
            on_big_stack(|| unread.into_par_iter().try_for_each(|file| reverse(file).map(drop)))?;
        }
        let mut sites = Vec::new();
        for file in files {
            sites.extend(find(reverse(file)?).into_iter().map(|position| SiteId { file: file.file, position }));
        }
        Ok(sites)
    }
}

/// `parse` for `parse~2`.
pub(crate) fn without_twin_number(name: &str) -> &str {
    match name.rsplit_once('~') {
        Some((shared, number)) if number.parse::<u32>().is_ok() => shared,
        _ => name,
    }
}
