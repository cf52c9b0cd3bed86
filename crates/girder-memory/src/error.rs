use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Query(#[from] girder_query::Error),
    #[error(transparent)]
    Config(#[from] girder_config::Error),
    #[error("search by meaning is not ready: {0}")]
    Meaning(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Git(String),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("the notes' index: {0}")]
    Sqlite(#[from] rusqlite::Error),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Io { path: path.to_owned(), source }
    }
}

impl From<girder_index::Error> for Error {
    fn from(error: girder_index::Error) -> Self {
        Self::Query(error.into())
    }
}

impl From<girder_embed::Error> for Error {
    fn from(error: girder_embed::Error) -> Self {
        Self::Meaning(error.to_string())
    }
}
