//! `config.toml` in Girder's home.
//!
//! # Invariants
//!
//! - The file is the user's. An edit keeps its comments, order, line endings, byte-order mark, link and permissions.
//! - An older file is read as if it were migrated, and is copied before it really is. A newer one is refused.
//! - An error gives a line's number and never its text, which could hold a secret.

mod migrations;

use std::fmt::Display;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml_edit::{DocumentMut, Item};

use crate::migrations::{MIGRATIONS, VERSION_KEY};

pub const VERSION: usize = MIGRATIONS.len();
const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub cause: String,
}

pub struct Config {
    path: PathBuf,
    /// As it is on disk; empty if there is no file.
    text: String,
    version_on_disk: usize,
    document: DocumentMut,
}

impl Config {
    pub fn open(home: &Path) -> Result<Self, Error> {
        let path = home.join("config.toml");
        let mut config = Self { path, text: String::new(), version_on_disk: 0, document: DocumentMut::new() };
        config.text = match fs::read_to_string(&config.path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => String::new(),
            text => text.map_err(|error| config.fault(error))?,
        };
        let text = config.text.trim_start_matches(BYTE_ORDER_MARK);
        config.document = text.parse().map_err(|error: toml_edit::TomlError| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            config.fault(format_args!("line {}: {}", before.split('\n').count(), error.message()))
        })?;
        let version = config.document.get(VERSION_KEY).map_or(Some(0), |it| usize::try_from(it.as_integer()?).ok());
        config.version_on_disk = match version {
            Some(version) if version <= VERSION => version,
            Some(version) => return Err(config.fault(format_args!("version {version} needs a newer Girder"))),
            None => return Err(config.fault(format_args!("`{VERSION_KEY}` must be a whole number"))),
        };
        for (migrate, version) in MIGRATIONS.iter().zip(1..).skip(config.version_on_disk) {
            migrate(&mut config.document);
            set(config.document.entry(VERSION_KEY).or_insert(Item::None), version.into());
        }
        Ok(config)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// None if there is no file.
    pub fn version_on_disk(&self) -> Option<usize> {
        (!self.text.is_empty()).then_some(self.version_on_disk)
    }

    pub fn has(&self, table: &str, key: &str) -> bool {
        self.document.get(table).is_some_and(|table| !table.is_table_like() || table.get(key).is_some())
    }

    pub fn table<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        let value = self.document.get(name).and_then(|item| item.clone().into_value().ok());
        let read = value.map(|value| T::deserialize(value.into_deserializer())).transpose();
        read.map_err(|error| self.fault(format_args!("in [{name}], {}", error.message())))
    }

    /// The table's other keys stay, as comments may hang on them.
    pub fn set(&mut self, name: &str, values: &impl Serialize) -> Result<(), Error> {
        let wanted = toml_edit::ser::to_document(values).map_err(|error| self.fault(error))?;
        let misfit = self.fault(format_args!("`{name}` must be a table"));
        let table = self.document.entry(name).or_insert_with(toml_edit::table).as_table_like_mut().ok_or(misfit)?;
        for (key, new) in wanted.iter().filter_map(|(key, item)| Some((key, item.as_value()?))) {
            set(table.entry(key).or_insert(Item::None), new.clone());
        }
        Ok(())
    }

    pub fn unset(&mut self, table: &str, key: &str) {
        self.document.get_mut(table).and_then(Item::as_table_like_mut).and_then(|table| table.remove(key));
    }

    /// Gives the copy that was made, if the file was of an older version.
    pub fn save(&self) -> Result<Option<PathBuf>, Error> {
        let mut text = self.document.to_string();
        if self.text.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if self.text.starts_with(BYTE_ORDER_MARK) {
            text.insert(0, BYTE_ORDER_MARK);
        }
        let older = self.version_on_disk().filter(|&version| version < VERSION);
        let backup = older.map(|version| self.path.with_extension(format!("toml.v{version}.bak")));
        let write = || {
            backup.iter().try_for_each(|backup| replace(backup, &self.text))?;
            if text == self.text { Ok(()) } else { replace(&self.path, &text) }
        };
        write().map(|()| backup.clone()).map_err(|error| self.fault(error))
    }

    fn fault(&self, cause: impl Display) -> Error {
        Error { path: self.path.clone(), cause: cause.to_string() }
    }
}

fn set(item: &mut Item, mut new: toml_edit::Value) {
    *new.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
    *item = Item::Value(new);
}

/// All at once, through a symbolic link if the file is one, and keeping its permissions.
fn replace(path: &Path, text: &str) -> io::Result<()> {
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
