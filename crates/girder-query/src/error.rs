//! Why a question has no answer.

use crate::NodeId;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Index(#[from] girder_index::Error),
    #[error("nothing is named `{name}`")]
    NotFound { name: String, near: Vec<NodeId> },
    #[error("`{name}` is ambiguous")]
    Ambiguous { name: String, candidates: Vec<NodeId> },
    #[error("`{0}` is not an indexed source file")]
    NotIndexed(String),
    #[error("`{path}` is a folder")]
    Folder { path: String, files: Vec<NodeId> },
    #[error("no indexed file matches `{0}`")]
    NoFiles(String),
    #[error("`{path}` has lines 1 to {lines}")]
    NoSuchLine { path: String, lines: u32 },
    #[error("`{0}` is outside the project")]
    OutsideRoot(String),
    #[error(transparent)]
    Glob(#[from] globset::Error),
}

/// Ends a long loop once its caller has given up.
pub(crate) fn proceed(control: &girder_index::Control) -> Result<()> {
    if control.is_cancelled() { Err(girder_index::Error::Cancelled.into()) } else { Ok(()) }
}
