//! One file's sites, by what they lead to.

use girder_model::{Links, Name, Target};

/// Made from the answers, which are several times fewer than the sites. Numbers are positions in the links.
pub(crate) struct Reverse {
    /// Sorted.
    targets: Vec<(Target, u32)>,
    /// The answers that guess or dispatch, by the hash of their name. Sorted.
    open: Vec<(u64, u32)>,
    /// By answer, its first site; and by site, the next with the same answer.
    first: Vec<u32>,
    next: Vec<u32>,
}

const END: u32 = u32::MAX;

impl Reverse {
    pub(crate) fn new(links: &Links) -> Self {
        let (mut targets, mut open) = (Vec::with_capacity(links.answers.len()), Vec::new());
        for (answer, position) in links.answers.iter().zip(0..) {
            targets.extend(answer.targets.iter().chain(&answer.in_other_builds).map(|&target| (target, position)));
            if answer.guess.is_some() || !answer.dispatches.is_empty() {
                open.push((Name::new(&answer.name).hash, position));
            }
        }
        targets.sort_unstable();
        open.sort_unstable();
        let (mut first, mut next) = (vec![END; links.answers.len()], vec![END; links.sites.len()]);
        for (position, site) in links.sites.iter().enumerate().rev() {
            next[position] = std::mem::replace(&mut first[site.answer as usize], position as u32);
        }
        Self { targets, open, first, next }
    }

    /// The sites that have a target, in any build.
    pub(crate) fn leading_to(&self, target: Target) -> Vec<u32> {
        self.sites_under(&self.targets, target)
    }

    /// The sites of a name that guess or dispatch.
    pub(crate) fn open(&self, name: Name) -> Vec<u32> {
        self.sites_under(&self.open, name.hash)
    }

    fn sites_under<K: Ord + Copy>(&self, answers: &[(K, u32)], key: K) -> Vec<u32> {
        let from = &answers[answers.partition_point(|&(other, _)| other < key)..];
        let sites_of = |&(_, answer): &(K, u32)| {
            let after = |&site: &u32| Some(self.next[site as usize]).filter(|&next| next != END);
            std::iter::successors(Some(self.first[answer as usize]).filter(|&first| first != END), after)
        };
        let mut sites: Vec<u32> = from.iter().take_while(|&&(other, _)| other == key).flat_map(sites_of).collect();
        sites.sort_unstable();
        sites
    }
}
