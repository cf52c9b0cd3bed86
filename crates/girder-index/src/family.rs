//! The facts of one family's files, as the resolver asks for them: at hand if just extracted, else from the store.

use std::sync::{Arc, Mutex, OnceLock};

use girder_model::{Facts, FileId, Topic};
use rustc_hash::FxHashMap;

use crate::catalog::Entry;
use crate::pool::lock;
use crate::store::{Part, Reader};
use crate::{Error, Result, postings};

pub(crate) struct Family<'a> {
    members: FxHashMap<FileId, Member>,
    /// Among the files that were just extracted, ordered by path.
    fresh_publishers: FxHashMap<Topic, Arc<[FileId]>>,
    /// None if every file was.
    stored: Option<&'a Reader>,
    publishers: Mutex<FxHashMap<Topic, Arc<[FileId]>>>,
    /// The resolver cannot fail, so a read that does is kept until it has finished.
    failure: Mutex<Option<Error>>,
}

struct Member {
    /// In the order of paths.
    position: usize,
    is_fresh: bool,
    facts: OnceLock<Facts>,
}

impl<'a> Family<'a> {
    /// `entries` are ordered by path. Takes their facts out of `fresh`.
    pub(crate) fn new(entries: &[&Entry], fresh: &mut FxHashMap<FileId, Facts>, stored: Option<&'a Reader>) -> Self {
        let mut publishers: FxHashMap<Topic, Vec<FileId>> = FxHashMap::default();
        let mut members = FxHashMap::default();
        for (position, entry) in entries.iter().enumerate() {
            let facts = fresh.remove(&entry.id);
            for same in facts.iter().flat_map(|facts| facts.published.chunk_by(|a, b| a.topic == b.topic)) {
                publishers.entry(same[0].topic).or_default().push(entry.id);
            }
            let is_fresh = facts.is_some();
            members
                .insert(entry.id, Member { position, is_fresh, facts: facts.map(OnceLock::from).unwrap_or_default() });
        }
        Self {
            stored: stored.filter(|_| !members.values().all(|member| member.is_fresh)),
            members,
            fresh_publishers: publishers.into_iter().map(|(topic, files)| (topic, files.into())).collect(),
            publishers: Mutex::default(),
            failure: Mutex::default(),
        }
    }

    pub(crate) fn is_fresh(&self, file: FileId) -> bool {
        self.members[&file].is_fresh
    }

    pub(crate) fn finish(self) -> Result<()> {
        // Freeing a large project's facts takes long enough to be worth overlapping with the commit.
        let Self { members, failure, .. } = self;
        rayon::spawn(move || drop(members));
        lock(&failure).take().map_or(Ok(()), Err)
    }

    fn unless_failed<T: Default>(&self, read: Result<T>) -> T {
        read.unwrap_or_else(|error| {
            lock(&self.failure).get_or_insert(error);
            T::default()
        })
    }

    fn all_publishers(&self, stored: &Reader, topic: Topic) -> Arc<[FileId]> {
        use girder_resolve::Project;
        let mut files = self.unless_failed(stored.files_with(postings::of_topic(topic)));
        // Keys are shared between topics, and a resolution must not depend on which.
        let publishes = |file| self.facts(file).published.binary_search_by_key(&topic, |entry| entry.topic).is_ok();
        files.retain(|&file| self.members.get(&file).is_some_and(|member| !member.is_fresh) && publishes(file));
        files.extend(self.fresh_publishers.get(&topic).into_iter().flat_map(|fresh| fresh.iter()));
        files.sort_unstable_by_key(|file| self.members[file].position);
        files.into()
    }
}

impl girder_resolve::Project for Family<'_> {
    fn facts(&self, file: FileId) -> &Facts {
        let read = || self.stored.ok_or(Error::UnknownFile(file))?.part(Part::Facts, file);
        self.members[&file].facts.get_or_init(|| self.unless_failed(read()))
    }

    fn publishers(&self, topic: Topic) -> Arc<[FileId]> {
        let Some(stored) = self.stored else { return self.fresh_publishers.get(&topic).cloned().unwrap_or_default() };
        let known = lock(&self.publishers).get(&topic).cloned();
        known.unwrap_or_else(|| {
            let files = self.all_publishers(stored, topic);
            lock(&self.publishers).insert(topic, files.clone());
            files
        })
    }
}
