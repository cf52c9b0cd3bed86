//! Turns text into vectors whose nearness follows meaning, and keeps them.
//!
//! A [`Setting`] in `config.toml` names the provider: a sentence-transformer that runs in this process, or an
//! OpenAI-compatible endpoint. An [`Embedder`] joins that provider to the cache. It knows texts, and nothing of code.
//!
//! # Invariants
//!
//! - With no setting, no model is loaded, no connection is made and no file is written.
//! - Only [`choose_local`] downloads. A hub model then stays at the revision that was fetched.
//! - A vector is found by its text and by the model and revision that made it, so none is ever stale.
//! - The cache is bounded and shared. Any process may be killed, and a damaged cache is begun again.
//! - A key is read from the environment. It is in no file and no error.

mod cache;
mod embedder;
mod endpoint;
mod error;
mod http;
#[cfg(feature = "local-model")]
mod local;
mod setting;
mod vector;

#[cfg(not(feature = "local-model"))]
mod local {
    use std::path::Path;

    use crate::embedder::Provider;
    use crate::{Error, Result, Setting};

    fn left_out() -> Error {
        Error::Request("this build of Girder has no local model: its Cargo feature `local-model` is off".into())
    }

    pub fn choose_local(_: &Path, _: &str, _: &dyn Fn(u64, u64)) -> Result<Setting> {
        Err(left_out())
    }

    pub(crate) fn open(_: &Path, _: &str, _: Option<&str>) -> Result<Box<dyn Provider>> {
        Err(left_out())
    }
}

pub use embedder::{Embedder, Key, Patience};
pub use endpoint::choose_endpoint;
pub use error::{Error, Result};
pub use local::choose_local;
pub use setting::{DEFAULT_KEY_VARIABLE, DEFAULT_MODEL, Setting};
pub use vector::Vector;
