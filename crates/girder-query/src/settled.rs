//! A compiler's answers, laid over the sites that the resolver left open.
//!
//! One holds only while the site's file and its targets' files are as the compiler saw them, and the project has as
//! many definitions of the name as it had then. A further one could be a new override.

use std::sync::Arc;

use girder_index::{Control, Posting};
use girder_model::{Answer, Certainty, FileId, Links, Rule};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::memo::once;
use crate::{Graph, NodeId, Result};

/// As stored. Positions are byte offsets of names, which do not depend on Girder's version.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Settlements {
    pub files: Vec<SettledFile>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SettledFile {
    pub path: String,
    pub sha256: String,
    /// In source order.
    pub sites: Vec<SettledSite>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SettledSite {
    pub offset: u32,
    pub certainty: Certainty,
    /// Each a position among the files, and an offset there.
    pub targets: Vec<(usize, u32)>,
    pub namesakes: usize,
}

pub(crate) struct Settled {
    stored: Arc<Settlements>,
    /// By position among the stored files: the node of one that is unchanged.
    unchanged: Vec<Option<NodeId>>,
    positions: FxHashMap<NodeId, usize>,
    /// The files with a settled site that leads into another.
    users: FxHashMap<FileId, Vec<NodeId>>,
}

impl Settled {
    pub(crate) fn files_with(&self, posting: Posting) -> &[NodeId] {
        let file = match posting {
            Posting::UserOf(target) => target.file,
            Posting::UserOfFile(file) => file,
            _ => return &[],
        };
        self.users.get(&file).map_or(&[], Vec::as_slice)
    }
}

impl Graph {
    pub fn has_settlements(&self, stored: Option<&Arc<Settlements>>) -> bool {
        self.settled.as_ref().map(|settled| Arc::as_ptr(&settled.stored)) == stored.map(Arc::as_ptr)
    }

    pub fn with_settlements(mut self, stored: Option<Arc<Settlements>>) -> Self {
        let Some(stored) = stored else { return self };
        let same = |file: &SettledFile| self.file_at(&file.path).filter(|&id| self.file(id).sha256() == file.sha256);
        let unchanged: Vec<_> = stored.files.iter().map(same).collect();
        let with_sites = (0..).zip(&unchanged).filter(|&(at, _): &(usize, _)| !stored.files[at].sites.is_empty());
        let positions: FxHashMap<_, _> = with_sites.filter_map(|(at, &id)| Some((id?, at))).collect();
        let mut users = FxHashMap::<_, Vec<_>>::default();
        for (&user, &position) in &positions {
            for &(target, _) in stored.files[position].sites.iter().flat_map(|site| &site.targets) {
                if let Some(&Some(target)) = unchanged.get(target) {
                    let known = users.entry(self.file(target).id).or_default();
                    known.extend((known.last() != Some(&user)).then_some(user));
                }
            }
        }
        self.settled = Some(Settled { stored, unchanged, positions, users });
        self
    }

    /// How many sites a compiler's answers settle now, and how many they did when they were imported.
    pub fn settled_sites(&self, control: &Control) -> Result<Option<(usize, usize)>> {
        let Some(settled) = &self.settled else { return Ok(None) };
        let now = self.gather_from(settled.positions.keys().copied(), control, |file| {
            let sites = self.sites(file)?.filter(|site| site.answer.rule == Rule::Compiler);
            let mut offsets: Vec<u32> = sites.map(|site| site.link.offset).collect();
            offsets.dedup();
            Ok(offsets)
        })?;
        Ok(Some((now.len(), settled.stored.files.iter().map(|file| file.sites.len()).sum())))
    }

    /// Whether a compiler could say more than this answer does.
    pub fn is_open(answer: &Answer) -> bool {
        match answer.certainty {
            Certainty::Unknown => answer.rule != Rule::CalledValue,
            Certainty::May => answer.dispatches.is_empty(),
            Certainty::Must | Certainty::External => false,
        }
    }

    pub(crate) fn settled_links(&self, file: NodeId) -> Result<&Links> {
        let own = self.snapshot().links(self.file(file).id)?;
        let Some((settled, &position)) =
            self.settled.as_ref().and_then(|it| Some((it, it.positions.get(&file.file())?)))
        else {
            return Ok(own);
        };
        let links = once(&self.caches[file.file as usize].settled_links, || {
            let (mut links, sites) = (own.clone(), &settled.stored.files[position].sites);
            for link in &mut links.sites {
                let old = &own.answers[link.answer as usize];
                if let Ok(found) = sites.binary_search_by_key(&link.offset, |site| site.offset)
                    && Self::is_open(old)
                    && let Some(answer) = self.settled_answer(settled, &sites[found], old)?
                {
                    link.answer = links.answers.len() as u32;
                    links.answers.push(answer);
                }
            }
            Ok(Box::new(links))
        });
        Ok(links?)
    }

    fn settled_answer(&self, settled: &Settled, site: &SettledSite, old: &Answer) -> Result<Option<Answer>> {
        let (certainty, rule) = (site.certainty, Rule::Compiler);
        let mut answer = Answer { certainty, rule, guess: None, ..old.clone() };
        (answer.targets, answer.dispatches) = Default::default();
        for &(file, offset) in &site.targets {
            let Some(&Some(file)) = settled.unchanged.get(file) else { return Ok(None) };
            let Some(target) = self.named_at(file, offset)? else { return Ok(None) };
            answer.targets.push(self.node(target).target());
        }
        Ok((self.named(&old.name)?.len() == site.namesakes).then_some(answer))
    }
}
