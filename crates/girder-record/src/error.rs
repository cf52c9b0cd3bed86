use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Query(#[from] girder_query::Error),
    /// `install` completes the sentence, as in "run `pip install coverage`".
    #[error("{tool} is missing; {install}")]
    Missing { tool: String, install: String },
    /// The request cannot be met as it stands.
    #[error("{0}")]
    Request(String),
    /// The suite gave nothing that is worth keeping.
    #[error("{0}")]
    Failed(String),
    #[error("the record {} is damaged ({cause}); run `girder record` to replace it", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error(
        "the record {} has format {format}, from a later Girder; upgrade, or run `girder record --forget`",
        path.display()
    )]
    Newer { path: PathBuf, format: u32 },
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Io { path: path.to_owned(), source }
    }
}
