//! A sentence-transformer that runs in this process.

mod bert;
mod hub;
mod layout;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokenizers::{Tokenizer, TruncationParams};

use self::bert::Bert;
use self::layout::{Layout, TOKENIZER, WEIGHTS};
use crate::embedder::{Provider, Role};
use crate::{Error, Patience, Result, Setting, Vector};

/// How many texts one thread takes through the network together.
const GROUP: usize = 8;

/// Takes a folder as it is, or downloads a model from the hub, and proves that it runs. `report` is told the bytes
/// done and expected of each file.
pub fn choose_local(home: &Path, model: &str, report: &dyn Fn(u64, u64)) -> Result<Setting> {
    let (model, revision) = if Path::new(model).is_dir() {
        let folder = std::path::absolute(model).map_err(Error::at(Path::new(model)))?;
        (folder.to_string_lossy().into_owned(), None)
    } else {
        let name = hub::full_name(model)?;
        let revision = hub::fetch(home, &name, report)?;
        (name, Some(revision))
    };
    let patience = Patience { is_hurried: false, is_cancelled: &|| false };
    open(home, &model, revision.as_deref())?.embed(&["a first text"], Role::Query, patience)?;
    Ok(Setting::Local { model, revision })
}

pub(crate) fn open(home: &Path, model: &str, revision: Option<&str>) -> Result<Box<dyn Provider>> {
    let folder = revision.map_or_else(|| PathBuf::from(model), |revision| hub::folder(home, model).join(revision));
    if !folder.is_absolute() || !folder.is_dir() {
        return Err(Error::Request(format!("the model is not on disk; run `girder embeddings local {model}`")));
    }
    let layout = Layout::read(&folder, &|_| Ok(()))?;
    let version = match revision {
        Some(revision) => revision.to_owned(),
        None => stamp(&folder, &layout)?,
    };
    Ok(Box::new(Local { identity: format!("{model} {version}"), folder, layout, loaded: Mutex::default() }))
}

/// Stands in for the revision of a folder, whose files its owner may replace.
fn stamp(folder: &Path, layout: &Layout) -> Result<String> {
    let mut stamp = format!("{layout:?}");
    for path in [WEIGHTS, TOKENIZER].map(|name| folder.join(name)) {
        let metadata = fs::metadata(&path).map_err(Error::at(&path))?;
        stamp += &format!(" {} {:?}", metadata.len(), metadata.modified().ok());
    }
    Ok(stamp)
}

struct Local {
    identity: String,
    folder: PathBuf,
    layout: Layout,
    loaded: Mutex<Option<Arc<Loaded>>>,
}

struct Loaded {
    tokenizer: Tokenizer,
    network: Bert,
    /// Long work stays out of the global pool, where it would hold up every other call.
    background: ThreadPool,
}

impl Local {
    fn loaded(&self) -> Result<Arc<Loaded>> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        match &*loaded {
            Some(loaded) => Ok(loaded.clone()),
            None => Ok(loaded.insert(Arc::new(self.load()?)).clone()),
        }
    }

    fn load(&self) -> Result<Loaded> {
        let path = self.folder.join(TOKENIZER);
        let mut tokenizer = Tokenizer::from_file(&path).map_err(|error| Error::file(&path, error))?;
        let truncation = TruncationParams { max_length: self.layout.max_tokens, ..Default::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(|error| Error::file(&path, error))?;
        let path = self.folder.join(WEIGHTS);
        let weights = fs::read(&path).map_err(Error::at(&path))?;
        let network = Bert::load(weights, &self.layout.network).map_err(|error| Error::file(&path, plain(error)))?;
        let background = ThreadPoolBuilder::new().build().map_err(|error| Error::Model(error.to_string()))?;
        Ok(Loaded { tokenizer, network, background })
    }

    fn embed_group(&self, loaded: &Loaded, texts: &[&str], role: Role) -> Result<Vec<Vector>> {
        let tokenize = |text: &&str| {
            let text = format!("{}{text}", self.layout.prefix(role));
            let text = if self.layout.lower_case { text.to_lowercase() } else { text };
            let tokens = loaded.tokenizer.encode_fast(text, true).map_err(|error| Error::Model(error.to_string()))?;
            Ok(tokens.get_ids().to_vec())
        };
        let texts = texts.iter().map(tokenize).collect::<Result<Vec<_>>>()?;
        let pooled = loaded.network.embed(&texts, self.layout.pooling).map_err(|error| Error::Model(plain(error)))?;
        pooled.iter().map(|values| Vector::new(values, self.layout.is_unit)).collect()
    }
}

impl Provider for Local {
    fn identity(&self) -> String {
        self.identity.clone()
    }

    fn embed(&self, texts: &[&str], role: Role, patience: Patience) -> Result<Vec<Vector>> {
        let loaded = self.loaded()?;
        let work = || texts.par_chunks(GROUP).map(|group| self.embed_group(&loaded, group, role)).collect();
        let groups: Result<Vec<_>> = if patience.is_hurried { work() } else { loaded.background.install(work) };
        Ok(groups?.concat())
    }
}

/// Without the backtrace that candle appends.
fn plain(error: candle_core::Error) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}
