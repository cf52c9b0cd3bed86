//! What files would mean if some of them had other text. Nothing is stored.

use girder_model::{Extracted, FileId, Links, Outline, Rules, SourceFile};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::catalog::Entry;
use crate::family::Family;
use crate::{Error, Result, Snapshot, on_big_stack};

pub struct Rewritten<'a> {
    pub file: FileId,
    pub path: &'a str,
    pub text: &'a str,
}

pub struct Drafted {
    pub file: FileId,
    pub outline: Outline,
    pub links: Links,
}

impl Snapshot {
    /// Ordered by path.
    pub(crate) fn entries_of(&self, rules: &dyn Rules) -> Result<Vec<Entry>> {
        let mut entries = self.checked(self.reader.catalog_without_listing())?.entries;
        entries.retain(|entry| entry.indexed_as().is_some_and(|language| language.rules.family() == rules.family()));
        Ok(entries)
    }

    /// Resolves the `wanted` files of one family, in that order, as if some had been rewritten.
    pub fn draft(&self, rules: &dyn Rules, rewritten: &[Rewritten], wanted: &[FileId]) -> Result<Vec<Drafted>> {
        on_big_stack(|| {
            let extract = |new: &Rewritten| {
                let language = self.file(new.file).ok_or(Error::UnknownFile(new.file))?.language;
                // A text that is too complex counts as empty.
                let extracted = language.extract_file(new.path, new.text).or_else(|_| language.extract(""));
                Ok((new.file, (new.path.to_owned(), extracted.unwrap_or_default())))
            };
            let fresh: FxHashMap<FileId, (String, Extracted)> =
                rewritten.par_iter().map(extract).collect::<Result<_>>()?;

            let mut entries = self.entries_of(rules)?;
            for entry in &mut entries {
                if let Some((path, extracted)) = fresh.get(&entry.id) {
                    (entry.path, entry.header) = (path.clone(), extracted.header.clone());
                }
            }
            entries.sort_by(|a, b| a.path.cmp(&b.path));
            let members: Vec<&Entry> = entries.iter().collect();
            let files: Vec<_> = entries
                .iter()
                .map(|entry| SourceFile { id: entry.id, path: &entry.path, header: &entry.header })
                .collect();
            let layout = rules.layout(&files, &self.manifests());
            let mut facts = fresh.iter().map(|(&file, (_, extracted))| (file, extracted.facts.clone())).collect();
            let family = Family::new(&members, &mut facts, Some(&self.reader));

            let resolve = |&file: &FileId| {
                let links = girder_resolve::resolve(rules, &*layout, &family, file).0;
                let outline = fresh.get(&file).map_or_else(|| self.outline(file), |(_, it)| Ok(&it.outline))?.clone();
                Ok(Drafted { file, outline, links })
            };
            let drafted = wanted.par_iter().map(resolve).collect();
            self.checked(family.finish()).and(drafted)
        })
    }
}
