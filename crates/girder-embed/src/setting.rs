//! The `[embeddings]` table of `config.toml`. The rest of that file, and its comments, are the user's.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, Item};

use crate::{Error, Result};

pub const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub const DEFAULT_KEY_VARIABLE: &str = "OPENAI_API_KEY";

const TABLE: &str = "embeddings";
const BYTE_ORDER_MARK: char = '\u{feff}';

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
        #[derive(Deserialize)]
        struct Config {
            #[serde(default)]
            embeddings: Setting,
        }
        let path = config_path(home);
        let document = parse(&path, &read_text(&path)?)?;
        if document.get(TABLE).is_some_and(|table| table.is_table_like() && table.get("provider").is_none()) {
            return Ok(Self::None);
        }
        let config: Config = toml_edit::de::from_document(document)
            .map_err(|error| Error::file(&path, format_args!("in [{TABLE}], {}", error.message())))?;
        Ok(config.embeddings)
    }

    pub fn write(&self, home: &Path) -> Result<()> {
        let path = config_path(home);
        let before = read_text(&path)?;
        let mut document = parse(&path, &before)?;
        let table = document.entry(TABLE).or_insert_with(toml_edit::table).as_table_like_mut();
        let table = table.ok_or_else(|| Error::file(&path, format_args!("`{TABLE}` must be a table")))?;
        let wanted = toml_edit::ser::to_document(self).map_err(|error| Error::file(&path, error))?;
        // The keys of another provider stay, as comments may hang on them. Only a revision would mislead.
        if matches!(self, Self::Local { revision: None, .. }) {
            table.remove("revision");
        }
        for (key, new) in wanted.iter().filter_map(|(key, item)| Some((key, item.as_value()?))) {
            let item = table.entry(key).or_insert(Item::None);
            let mut new = new.clone();
            *new.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
            *item = Item::Value(new);
        }

        let mut after = document.to_string();
        if before.contains("\r\n") {
            after = after.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if before.starts_with(BYTE_ORDER_MARK) {
            after.insert(0, BYTE_ORDER_MARK);
        }
        replace(&path, &after).map_err(Error::at(&path))
    }
}

fn config_path(home: &Path) -> PathBuf {
    home.join("config.toml")
}

fn read_text(path: &Path) -> Result<String> {
    match fs::read_to_string(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(String::new()),
        text => text.map_err(Error::at(path)),
    }
}

/// The error gives a line's number and not its text, which could hold a secret.
fn parse(path: &Path, text: &str) -> Result<DocumentMut> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Error::file(path, format_args!("line {}: {}", before.split('\n').count(), error.message()))
    })
}

/// All at once, through a symbolic link if the file is one, and keeping its permissions.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    if let Ok(old) = fs::metadata(&path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    Ok(file.persist(&path).map(drop)?)
}
