//! The places that still have a name which a change took away.

use girder_index::Control;
use girder_model::{Certainty, DefFlags, SiteKind};
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::graph::sorted;
use crate::paths::{folder_of, stem_of};
use crate::{Change, ChangeKind, Former, Graph, NodeId, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leftover {
    /// The innermost definition around it, or its file.
    pub owner: NodeId,
    pub line: u32,
}

/// By name: the position of a change, and what it took away.
type Gone<'c> = FxHashMap<&'c str, Vec<(usize, &'c Former)>>;

impl Graph {
    /// For each change, the places that may have meant its former name and now lead nowhere certain.
    pub fn leftovers(&self, changes: &[Change], control: &Control) -> Result<Vec<Vec<Leftover>>> {
        let mut gone = Gone::default();
        for (position, change) in changes.iter().enumerate() {
            let takes_name = matches!(change.kind, ChangeKind::Removed | ChangeKind::Renamed | ChangeKind::Moved);
            if let Some(former) = change.former.as_ref().filter(|_| takes_name) {
                let name = former.definition.as_ref().map_or(stem_of(&former.path), |definition| &definition.name);
                gone.entry(name).or_default().push((position, former));
            }
        }
        let mut leftovers = vec![Vec::new(); changes.len()];
        if !gone.is_empty() {
            let word = Regex::new(r"[\w$]+").expect("a valid pattern");
            let in_file =
                |file| Ok([self.dangling_sites(file, &gone)?, self.unbound_words(file, &gone, &word)?].concat());
            for (position, leftover) in sorted(self.gather(control, in_file)?) {
                leftovers[position].push(leftover);
            }
        }
        Ok(leftovers)
    }

    fn dangling_sites(&self, file: NodeId, gone: &Gone) -> Result<Vec<(usize, Leftover)>> {
        let here = self.node(file);
        let mut found = Vec::new();
        for site in self.sites(file)? {
            let names = site.answer.name.split(['/', '.', ':']).filter_map(|name| gone.get(name));
            for &(position, former) in names.flatten().filter(|(_, former)| former.family == here.family()) {
                let dangling = match (site.answer.certainty, &former.definition) {
                    (Certainty::Must | Certainty::May, _) => false,
                    (_, None) => site.link.kind == SiteKind::Import,
                    (Certainty::Unknown, Some(it)) => is_free(former) || it.flags.contains(DefFlags::MEMBER),
                    // A name that nothing binds any more can pass for a global.
                    (Certainty::External, _) => is_free(former) && here.file.path == former.path,
                };
                found.extend(dangling.then(|| (position, Leftover { owner: site.owner(), line: site.link.line })));
            }
        }
        Ok(found)
    }

    /// A value that nothing binds leaves no site, so the files that saw a name without an import are read for it.
    fn unbound_words(&self, file: NodeId, gone: &Gone, word: &Regex) -> Result<Vec<(usize, Leftover)>> {
        let here = self.node(file);
        let was_near = |former: &Former| {
            is_free(former) && former.family == here.family() && folder_of(&former.path) == folder_of(&here.file.path)
        };
        if !gone.values().flatten().any(|(_, former)| was_near(former)) {
            return Ok(Vec::new());
        }
        let text = self.text(file)?;
        let sites = sorted(self.sites(file)?.map(|site| site.link.offset as usize).collect());
        let mut found = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            for name in word.find_iter(line).filter(|name| !line[..name.start()].ends_with('.')) {
                let offset = start + name.start();
                for &(position, former) in gone.get(name.as_str()).into_iter().flatten() {
                    let is_defined =
                        self.definitions(file)?.any(|node| node.name() == name.as_str() && node.line() == number);
                    if was_near(former) && !is_defined && sites.binary_search(&offset).is_err() {
                        let around = self
                            .definitions(file)?
                            .filter(|node| node.definition.is_some_and(|it| it.span.contains(offset as u32)));
                        found.push((
                            position,
                            Leftover { owner: around.last().map_or(file, |node| node.id), line: number },
                        ));
                    }
                }
            }
        }
        Ok(found)
    }
}

/// Whether it was a definition that code could name with no receiver.
fn is_free(former: &Former) -> bool {
    former.definition.as_ref().is_some_and(|it| !it.flags.intersects(DefFlags::MEMBER | DefFlags::LOCAL))
}
