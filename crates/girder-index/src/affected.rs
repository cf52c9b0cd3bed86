//! Which files must be resolved again: those that changed, and those whose recorded lookups would now differ.

use girder_model::{Facts, FileId, Layout, Lookup, Reads};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::catalog::Entry;
use crate::store::{Blob, Part, Reader};

#[derive(Default)]
pub(crate) struct Affected {
    /// By family.
    changes: FxHashMap<&'static str, Changes>,
    /// Any layout may read any manifest.
    manifest_changed: bool,
    reads: FxHashMap<FileId, Blob>,
}

#[derive(Default)]
struct Changes {
    lookups: Vec<Lookup>,
    /// A file came or went, or its header changed.
    layout: bool,
}

impl Affected {
    /// Takes the old and the new entries of the files that changed, and the new facts.
    pub(crate) fn by(
        old: &[&Entry],
        new: &[Entry],
        facts: &FxHashMap<FileId, Facts>,
        stored: Option<&Reader>,
    ) -> Result<Self> {
        let mut versions: FxHashMap<FileId, [Option<&Entry>; 2]> = FxHashMap::default();
        let mut affected = Self::default();
        for (side, entry) in old.iter().map(|&entry| (0, entry)).chain(new.iter().map(|entry| (1, entry))) {
            affected.manifest_changed |= entry.manifest.is_some();
            if let Some(language) = entry.indexed_as() {
                affected.changes.entry(language.rules.family()).or_default();
                versions.entry(entry.id).or_default()[side] = Some(entry);
            }
        }
        let Some(stored) = stored.filter(|_| affected.manifest_changed || !versions.is_empty()) else {
            return Ok(affected);
        };
        let compare = |(file, [old, new]): (FileId, [Option<&Entry>; 2])| {
            let old_facts: Option<Facts> = old.map(|_| stored.part(Part::Facts, file)).transpose()?;
            let headers = [old, new].map(|entry| entry.map(|entry| &entry.header));
            let lookups = girder_resolve::changed_lookups(
                file,
                headers[0].zip(old_facts.as_ref()),
                headers[1].zip(facts.get(&file)),
            );
            let family = old.or(new).and_then(Entry::indexed_as).map(|language| language.rules.family());
            Ok((family.unwrap_or_default(), Changes { lookups, layout: headers[0] != headers[1] }))
        };
        for (family, found) in versions.into_par_iter().map(compare).collect::<Result<Vec<_>>>()? {
            let changes = affected.changes.entry(family).or_default();
            changes.lookups.extend(found.lookups);
            changes.layout |= found.layout;
        }
        if affected.manifest_changed
            || affected.changes.values().any(|changes| changes.layout || !changes.lookups.is_empty())
        {
            affected.reads = stored.all(Part::Reads, Ok)?;
        }
        Ok(affected)
    }

    pub(crate) fn touches(&self, family: &str) -> bool {
        self.manifest_changed || self.changes.contains_key(family)
    }

    /// Those of a family's unchanged files whose links may no longer stand.
    pub(crate) fn among<'e>(
        &self,
        family: &str,
        unchanged: Vec<&'e Entry>,
        layout: Option<&dyn Layout>,
    ) -> Result<Vec<&'e Entry>> {
        let changes = self.changes.get(family);
        let lookups: FxHashSet<Lookup> = changes.into_iter().flat_map(|changes| &changes.lookups).copied().collect();
        let is_layout_new = self.manifest_changed || changes.is_some_and(|changes| changes.layout);
        if lookups.is_empty() && !is_layout_new {
            return Ok(Vec::new());
        }
        let if_affected = |entry: &'e Entry| {
            let recorded = self.reads.get(&entry.id).filter(|_| entry.fault.is_none()).zip(layout);
            let Some((reads, layout)) = recorded else { return Ok(Some(entry)) };
            let reads: Reads = reads.decode()?;
            let is_affected = reads.lookups.iter().any(|lookup| lookups.contains(lookup))
                || (is_layout_new && !girder_resolve::layout_agrees(layout, &reads));
            Ok(is_affected.then_some(entry))
        };
        unchanged.into_par_iter().map(if_affected).filter_map(Result::transpose).collect()
    }
}
