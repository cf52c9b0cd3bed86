//! A provider and the cache together.

use std::collections::HashSet;
use std::path::Path;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::cache::Cache;
use crate::endpoint::Endpoint;
use crate::{Error, Result, Setting, Vector, local};

/// How many texts are computed, and then saved, at a time.
const BATCH: usize = 128;
/// A longer text is cut. Tokens are never more than bytes, so a batch is within what OpenAI takes in one request.
const MAX_TEXT_BYTES: usize = 2000;

/// Stands for one text under one model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(pub(crate) i64);

/// How long to bear with an endpoint that is slow or busy.
#[derive(Clone, Copy)]
pub struct Patience<'a> {
    /// Whether someone waits for an answer that can do without vectors.
    pub is_hurried: bool,
    pub is_cancelled: &'a dyn Fn() -> bool,
}

/// Some models are trained to see a different prefix before each.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Query,
    Passage,
}

pub(crate) trait Provider: Send + Sync {
    /// Differs whenever the same text could give another vector.
    fn identity(&self) -> String;

    /// One vector for each text, in order.
    fn embed(&self, texts: &[&str], role: Role, patience: Patience) -> Result<Vec<Vector>>;
}

pub struct Embedder {
    provider: Box<dyn Provider>,
    seed: u64,
    cache: Cache,
}

impl Embedder {
    /// Cheap: weights are loaded, and connections made, only when a text has to be computed.
    pub fn open(home: &Path, setting: &Setting) -> Result<Option<Self>> {
        let provider = match setting {
            Setting::None => return Ok(None),
            Setting::Local { model, revision } => local::open(home, model, revision.as_deref())?,
            Setting::OpenAi { url, model, key_env } => Box::new(Endpoint::new(url, model, key_env)?),
        };
        Ok(Some(Self { seed: xxh3_64(provider.identity().as_bytes()), provider, cache: Cache::new(home) }))
    }

    pub fn cache_path(&self) -> &Path {
        self.cache.path()
    }

    pub fn key(&self, text: &str) -> Key {
        Key(xxh3_64_with_seed(text.as_bytes(), self.seed).cast_signed())
    }

    /// One vector for each text, in order. They are not saved.
    pub fn queries(&self, texts: &[&str], patience: Patience) -> Result<Vec<Vector>> {
        self.provider.embed(&texts.iter().map(|text| cut(text)).collect::<Vec<_>>(), Role::Query, patience)
    }

    pub fn saved(&self, keys: &[Key]) -> Result<Vec<Option<Vector>>> {
        self.cache.get(keys)
    }

    /// Computes and saves the vectors that these texts lack. `report` is told how many texts are done, and of how
    /// many. What was done before a failure is kept.
    pub fn compute(&self, texts: &[&str], patience: Patience, report: &dyn Fn(usize, usize)) -> Result<()> {
        let mut seen = HashSet::new();
        let mut texts: Vec<_> = texts.iter().map(|&text| (self.key(text), text)).collect();
        texts.retain(|&(key, _)| seen.insert(key));
        // Processes that start on the same texts then share the work, where they would each do all of it.
        fastrand::shuffle(&mut texts);
        for (batch, done) in texts.chunks(BATCH).zip((0..).step_by(BATCH)) {
            if (patience.is_cancelled)() {
                return Err(Error::Cancelled);
            }
            report(done, texts.len());
            let saved = self.cache.get(&batch.iter().map(|&(key, _)| key).collect::<Vec<_>>())?;
            let missing = batch.iter().zip(saved).filter(|(_, saved)| saved.is_none());
            let (keys, missing): (Vec<_>, Vec<_>) = missing.map(|(&(key, text), _)| (key, cut(text))).unzip();
            if !missing.is_empty() {
                let vectors = self.provider.embed(&missing, Role::Passage, patience)?;
                self.cache.put(&keys.into_iter().zip(vectors).collect::<Vec<_>>())?;
            }
        }
        report(texts.len(), texts.len());
        Ok(())
    }
}

/// Never empty, which an endpoint would refuse.
fn cut(text: &str) -> &str {
    if text.is_empty() { " " } else { &text[..text.floor_char_boundary(MAX_TEXT_BYTES)] }
}
