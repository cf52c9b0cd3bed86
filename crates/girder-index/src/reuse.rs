//! Finding what was already extracted from some content: under another name, or on another branch.

use girder_model::Extracted;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::catalog::{Catalog, Entry};
use crate::store::{Blob, Part, Reader, Writer};

/// Content in one dialect.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ContentKey {
    pub(crate) hash: [u8; 32],
    pub(crate) dialect: &'static str,
}

impl ContentKey {
    fn of(entry: &Entry) -> Option<Self> {
        let language = entry.indexed_as().filter(|language| !language.is_named_by_file)?;
        Some(Self { hash: entry.fingerprint.ok()?.into_array(), dialect: language.dialect() })
    }
}

/// The last generation, with the files that earlier ones had.
pub(crate) struct Earlier<'a> {
    reader: &'a Reader,
    entries: FxHashMap<ContentKey, &'a Entry>,
}

impl<'a> Earlier<'a> {
    pub(crate) fn new(catalog: &'a Catalog, reader: &'a Reader) -> Self {
        let entries = catalog.entries.iter().filter_map(|entry| Some((ContentKey::of(entry)?, entry))).collect();
        Self { reader, entries }
    }

    pub(crate) fn extracted(&self, entry: &Entry) -> Result<Option<Extracted>> {
        let Some(key) = ContentKey::of(entry) else { return Ok(None) };
        if let Some(twin) = self.entries.get(&key) {
            let (outline, facts) = (self.reader.part(Part::Outline, twin.id)?, self.reader.part(Part::Facts, twin.id)?);
            return Ok(Some(Extracted { outline, header: twin.header.clone(), facts }));
        }
        let Some([outline, header, facts]) = self.reader.retired(key)? else { return Ok(None) };
        Ok(Some(Extracted { outline: outline.decode()?, header: header.decode()?, facts: facts.decode()? }))
    }

    /// Keeps what was extracted from content that `next` no longer has, for when it comes back.
    pub(crate) fn retire(&self, next: &Catalog, writer: &Writer) -> Result<()> {
        let kept: FxHashSet<_> = next.entries.iter().filter_map(ContentKey::of).collect();
        for (&key, entry) in self.entries.iter().filter(|(key, _)| !kept.contains(key)) {
            let [outline, facts] = [Part::Outline, Part::Facts].map(|part| self.reader.blob(part, entry.id));
            writer.retire(key, [outline?, Blob::new(&entry.header), facts?])?;
        }
        Ok(())
    }
}
