//! The `[embeddings]` table of `config.toml`. The rest of that file, and its comments, are the user's.

use std::path::Path;

use girder_config::Config;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

pub const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub const DEFAULT_KEY_VARIABLE: &str = "OPENAI_API_KEY";

const TABLE: &str = "embeddings";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "provider", rename_all = "lowercase")]
pub enum Setting {
    #[default]
    None,
    Local {
        /// A name on the hub if there is a `revision`, and otherwise an absolute folder.
        model: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        revision: Option<String>,
    },
    OpenAi {
        url: String,
        model: String,
        /// The environment variable that holds the key.
        #[serde(default = "default_key_variable")]
        key_env: String,
    },
}

fn default_key_variable() -> String {
    DEFAULT_KEY_VARIABLE.to_owned()
}

impl Setting {
    pub fn read(home: &Path) -> Result<Self> {
        let config = Config::open(home)?;
        Ok(if config.has(TABLE, "provider") { config.table(TABLE)?.unwrap_or_default() } else { Self::None })
    }

    pub fn write(&self, home: &Path) -> Result<()> {
        let mut config = Config::open(home)?;
        // The keys of another provider may stay. Only a revision would mislead.
        if matches!(self, Self::Local { revision: None, .. }) {
            config.unset(TABLE, "revision");
        }
        config.set(TABLE, self)?;
        Ok(config.save().map(drop)?)
    }
}

impl From<girder_config::Error> for Error {
    fn from(error: girder_config::Error) -> Self {
        Self::File { path: error.path, cause: error.cause }
    }
}
