use std::io;
use std::path::{Path, PathBuf};

use girder_model::FileId;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The snapshot can no longer answer. Refresh, and ask again.
    #[error("the files changed while they were being read; try again")]
    Stale,
    #[error("cancelled")]
    Cancelled,
    #[error("{0}")]
    Git(String),
    #[error("{} is the home folder or the top of a file system, not a project; pass a project's folder", .0.display())]
    RefusedRoot(PathBuf),
    #[error("cannot use {} as the root: {source}; pass a project's folder", path.display())]
    BadRoot { path: PathBuf, source: io::Error },
    #[error("{0}; set GIRDER_HOME to an absolute path")]
    BadHome(&'static str),
    #[error("file {} is not in this generation of the index", .0.0)]
    UnknownFile(FileId),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("SQLite: {0}")]
    Sqlite(#[from] rusqlite::Error),
    #[error("{0}")]
    Damaged(&'static str),
    #[error("cannot watch the files ({0})")]
    Watching(String),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Io { path: path.to_owned(), source }
    }

    pub(crate) fn watching(error: notify::Error) -> Self {
        Self::Watching(match error.kind {
            notify::ErrorKind::MaxFilesWatch => {
                "the system allows no more watches; raise fs.inotify.max_user_watches".into()
            }
            _ => error.to_string(),
        })
    }

    /// Whether the store's content is at fault, rather than the disk or another process.
    pub(crate) fn is_damage(&self) -> bool {
        use rusqlite::ErrorCode::{CannotOpen, DatabaseBusy, DiskFull, OutOfMemory, PermissionDenied, ReadOnly};
        match self {
            Self::Sqlite(error) => !matches!(
                error.sqlite_error_code(),
                Some(CannotOpen | DatabaseBusy | DiskFull | OutOfMemory | PermissionDenied | ReadOnly)
            ),
            other => matches!(other, Self::Damaged(_)),
        }
    }
}
