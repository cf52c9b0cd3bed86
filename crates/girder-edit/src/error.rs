//! Why nothing was changed.

use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Query(#[from] girder_query::Error),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Ambiguous(String),
    #[error("`{0}` is git's own, and is never edited")]
    UnderGit(String),
    /// The change would do harm.
    #[error("{0}")]
    Refused(String),
    #[error("`{0}` changed meanwhile, so nothing was written; try again")]
    Changed(String),
    #[error("{path}: {source}")]
    Io { path: String, source: io::Error },
}

impl Error {
    pub(crate) fn io(path: impl ToString) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_string(), source }
    }
}

impl From<girder_index::Error> for Error {
    fn from(error: girder_index::Error) -> Self {
        Self::Query(error.into())
    }
}
