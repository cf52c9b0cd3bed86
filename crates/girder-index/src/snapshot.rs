//! One generation of the index, read as it is needed.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use girder_lang::Language;
use girder_model::{Facts, FileId, Links, Manifest, Outline, Region, TypeRecord};

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;

use crate::catalog::{Catalog, Entry, Trust};
use crate::content::{Content, Fingerprint, decode};
use crate::listing::Listing;
use crate::pool::lock;
use crate::postings::file_of;
use crate::stamp::Stamp;
use crate::store::{Part, Reader};
use crate::{Concordance, Error, Posting, RefreshStats, Result, Skipped};

/// Beyond this, texts are forgotten, so that one search through a project does not keep all of it.
const CACHED_TEXT_BYTES: usize = 4 << 20;

/// An indexed source file.
#[derive(Clone)]
pub struct File {
    pub id: FileId,
    /// Relative to the root, with `/`.
    pub path: String,
    pub language: &'static Language,
    /// In bytes, on disk.
    pub size: u64,
    fingerprint: Fingerprint,
    stamp: Stamp,
}

impl File {
    /// Of its bytes on disk, in hexadecimal.
    pub fn sha256(&self) -> String {
        self.fingerprint.iter().flat_map(|hash| hash.iter()).map(|byte| format!("{byte:02x}")).collect()
    }
}

impl fmt::Debug for File {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("File").field(&self.id).field(&self.path).finish()
    }
}

#[derive(Default)]
struct Cached {
    outline: OnceLock<Arc<Outline>>,
    links: OnceLock<Links>,
    types: OnceLock<Vec<TypeRecord>>,
    /// Of a file that has just been edited, and may be edited again before it can be read.
    text: Option<Arc<str>>,
}

#[derive(Default)]
struct RecentTexts {
    texts: FxHashMap<Fingerprint, Arc<str>>,
    bytes: usize,
}

/// Any method may fail with [`Error::Stale`], after which a refresh gives a snapshot that can answer.
pub struct Snapshot {
    root: PathBuf,
    pub(crate) reader: Reader,
    files: Vec<File>,
    /// By position in `files`.
    cached: Vec<OnceLock<Box<Cached>>>,
    /// Copies of a file share one outline, as they do one text.
    outlines: Mutex<FxHashMap<(Fingerprint, &'static str), Arc<Outline>>>,
    recent: Mutex<RecentTexts>,
    concordance: OnceLock<Concordance>,
    making_concordance: Mutex<()>,
    postings: OnceLock<Box<[i64]>>,
    lookups: AtomicUsize,
    /// By id.
    positions: Vec<Option<u32>>,
    manifests: Vec<Entry>,
    skipped: Vec<Skipped>,
    listing: Arc<Listing>,
    other_files: OnceLock<Vec<String>>,
    changes: RefreshStats,
    store_warning: Option<String>,
    warnings: Vec<String>,
    /// What was wrong with the store, once a read has failed.
    damage: OnceLock<String>,
    saw_other_text: AtomicBool,
}

impl Snapshot {
    pub(crate) fn new(
        root: &Path,
        reader: Reader,
        catalog: &Catalog,
        changes: RefreshStats,
        warning: Option<String>,
    ) -> Self {
        let mut files = Vec::with_capacity(catalog.entries.len());
        let mut cached = Vec::with_capacity(catalog.entries.len());
        let mut skipped = catalog.listing.skipped.clone();
        for entry in &catalog.entries {
            let &Entry { id, ref path, size, fingerprint, stamp, .. } = entry;
            files.extend(entry.indexed_as().map(|language| File {
                id,
                path: path.clone(),
                language,
                size,
                fingerprint,
                stamp,
            }));
            cached.resize_with(files.len(), || match entry.text.clone() {
                Some(text) => Box::new(Cached { text: Some(text), ..Cached::default() }).into(),
                None => OnceLock::new(),
            });
            let fault = entry.fault.filter(|_| entry.language().is_some() || girder_lang::is_manifest(path));
            skipped.extend(fault.map(|reason| Skipped { path: path.clone(), reason }));
        }
        skipped.sort_by(|a, b| a.path.cmp(&b.path));
        let mut positions = vec![None; files.iter().map(|file| file.id.index() + 1).max().unwrap_or(0)];
        files.iter().zip(0..).for_each(|(file, position)| positions[file.id.index()] = Some(position));
        Self {
            root: root.to_owned(),
            reader,
            cached,
            outlines: Mutex::default(),
            recent: Mutex::default(),
            concordance: OnceLock::new(),
            making_concordance: Mutex::default(),
            postings: OnceLock::new(),
            lookups: AtomicUsize::new(0),
            positions,
            files,
            manifests: catalog.entries.iter().filter(|entry| entry.manifest.is_some()).cloned().collect(),
            skipped,
            listing: catalog.listing.clone(),
            other_files: OnceLock::new(),
            changes,
            store_warning: warning.clone(),
            warnings: warning.into_iter().chain(catalog.listing.warnings.iter().cloned()).collect(),
            damage: OnceLock::new(),
            saw_other_text: AtomicBool::new(false),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Ordered by path.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// Among [`Self::files`].
    #[inline]
    pub fn position(&self, id: FileId) -> Option<usize> {
        Some((*self.positions.get(id.index())?)? as usize)
    }

    pub fn file(&self, id: FileId) -> Option<&File> {
        self.position(id).map(|position| &self.files[position])
    }

    pub fn file_at(&self, path: &str) -> Option<&File> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|position| &self.files[position])
    }

    pub fn outline(&self, id: FileId) -> Result<&Outline> {
        let cell = &self.cached(id)?.outline;
        if let Some(outline) = cell.get() {
            return Ok(outline);
        }
        let file = self.file(id).ok_or(Error::UnknownFile(id))?;
        let content = (file.fingerprint, file.language.dialect());
        let shared = lock(&self.outlines).get(&content).cloned();
        let outline = shared.map_or_else(|| self.checked(self.reader.part(Part::Outline, id).map(Arc::new)), Ok)?;
        lock(&self.outlines).insert(content, outline.clone());
        Ok(cell.get_or_init(|| outline))
    }

    /// Sites and answers. The links' `types` are left empty: see [`Self::types`].
    pub fn links(&self, id: FileId) -> Result<&Links> {
        self.part(&self.cached(id)?.links, Part::Links, id)
    }

    pub fn types(&self, id: FileId) -> Result<&[TypeRecord]> {
        self.part(&self.cached(id)?.types, Part::Types, id).map(Vec::as_slice)
    }

    /// The text that the outline's and the links' offsets refer to.
    pub fn text(&self, id: FileId) -> Result<Arc<str>> {
        let file = self.file(id).ok_or(Error::UnknownFile(id))?;
        let recent = || lock(&self.recent).texts.get(&file.fingerprint).cloned();
        if let Some(text) = self.cached(id)?.text.clone().or_else(recent) {
            return Ok(text);
        }
        let content = Content::read(&self.root.join(&file.path));
        let Some(content) = content.filter(|content| content.fingerprint == file.fingerprint) else {
            self.saw_other_text.store(true, Ordering::Relaxed);
            return Err(Error::Stale);
        };
        let text = Arc::<str>::from(decode(&content.bytes));
        let mut recent = lock(&self.recent);
        if recent.bytes > CACHED_TEXT_BYTES {
            *recent = RecentTexts::default();
        }
        recent.bytes += text.len();
        recent.texts.insert(file.fingerprint, text.clone());
        Ok(text)
    }

    /// Whether a file's times and size prove, without reading it, that it is as it was indexed.
    pub fn is_untouched(&self, file: &File) -> bool {
        file.stamp.vouches_for(Stamp::of_path(&self.root.join(&file.path), SystemTime::now()))
    }

    /// Every file that has the posting, and rarely one that does not; ordered by path.
    pub fn files_with(&self, posting: Posting) -> Result<Vec<FileId>> {
        let files: Vec<FileId> = match self.all_postings()? {
            Some(all) => {
                let range = posting.key().range();
                let from = all[all.partition_point(|other| other < range.start())..].iter();
                from.take_while(|other| range.contains(other)).map(|&found| file_of(found)).collect()
            }
            None => self.checked(self.reader.files_with(posting.key()))?,
        };
        let mut placed: Vec<_> = files.into_iter().filter_map(|file| Some((self.position(file)?, file))).collect();
        placed.sort_unstable_by_key(|&(position, _)| position);
        Ok(placed.into_iter().map(|(_, file)| file).collect())
    }

    pub fn concordance(&self) -> Result<&Concordance> {
        // Too large for two threads to make one each.
        let _turn = lock(&self.making_concordance);
        if let Some(concordance) = self.concordance.get() {
            return Ok(concordance);
        }
        let mut all = self.checked(self.reader.all(Part::Terms, |blob| blob.decode()))?;
        let take = |file: &File| all.remove(&file.id).ok_or(Error::Damaged("a record is missing"));
        let terms = self.checked(self.files.iter().map(take).collect())?;
        Ok(self.concordance.get_or_init(|| Concordance::new(terms)))
    }

    pub fn regions(&self, id: FileId) -> Result<Vec<Region>> {
        Ok(self.facts(id)?.regions)
    }

    /// Read anew each time, since they are large.
    pub fn facts(&self, id: FileId) -> Result<Facts> {
        self.checked(self.reader.part(Part::Facts, id))
    }

    /// Ordered by path.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// The regular files of no known language, manifests among them; ordered by path.
    pub fn other_files(&self) -> &[String] {
        self.other_files.get_or_init(|| {
            let is_script = |path: &String| self.files.binary_search_by(|file| file.path.cmp(path)).is_ok();
            self.listing.other_files.iter().filter(|path| !is_script(path)).cloned().collect()
        })
    }

    /// Ordered by path.
    pub fn manifests(&self) -> Vec<Manifest<'_>> {
        self.manifests.iter().filter_map(Entry::as_manifest).collect()
    }

    /// The work of the refresh that made this snapshot; none if it found the generation already stored.
    pub fn changes(&self) -> RefreshStats {
        self.changes
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The one among the warnings that says that the store was rebuilt or cannot be saved.
    pub fn store_warning(&self) -> Option<&str> {
        self.store_warning.as_deref()
    }

    pub(crate) fn damage(&self) -> Option<&str> {
        self.damage.get().map(String::as_str)
    }

    /// Content can change under an unchanged stamp, as through a memory map. Trusting it then would fail every retry.
    pub(crate) fn take_trust(&self) -> Trust {
        if self.saw_other_text.swap(false, Ordering::Relaxed) { Trust::Nothing } else { Trust::Stamps }
    }

    /// Reading them all costs about one lookup for each file, so it is done once that many have been made.
    fn all_postings(&self) -> Result<Option<&[i64]>> {
        if self.postings.get().is_none() && self.lookups.fetch_add(1, Ordering::Relaxed) == self.files.len() {
            let all = self.checked(self.reader.postings(0..=i64::MAX))?;
            self.postings.get_or_init(|| all.into());
        }
        Ok(self.postings.get().map(|all| &**all))
    }

    fn cached(&self, id: FileId) -> Result<&Cached> {
        let Some(position) = self.position(id) else { return Err(Error::UnknownFile(id)) };
        Ok(self.cached[position].get_or_init(Box::default))
    }

    fn part<'a, T: DeserializeOwned>(&self, cell: &'a OnceLock<T>, part: Part, id: FileId) -> Result<&'a T> {
        if let Some(value) = cell.get() {
            return Ok(value);
        }
        let value = self.checked(self.reader.part(part, id))?;
        Ok(cell.get_or_init(|| value))
    }

    /// Damage is found late, since little of the store is read. The next refresh mends it.
    pub(crate) fn checked<T>(&self, read: Result<T>) -> Result<T> {
        read.map_err(|error| {
            if !error.is_damage() {
                return error;
            }
            self.damage.get_or_init(|| error.to_string());
            Error::Stale
        })
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Snapshot").field("root", &self.root).finish_non_exhaustive()
    }
}
