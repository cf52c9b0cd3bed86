//! Errors as callers see them: what happened, then something to send instead.

use girder_query::{Error as QueryError, Graph, NodeId};
use serde::{Deserialize, Serialize};

use crate::call::Call;
use crate::reply::TEXT_LIMIT;
use crate::views::{Place, clipped, count, gaps};

/// How many candidates an ambiguous name lists.
const CANDIDATES: usize = 20;
/// How much of a candidate's header is shown, and of a message that repeats an argument, in bytes.
const HEADER_WIDTH: usize = 64;
const ECHO_WIDTH: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
pub struct ToolError {
    pub code: ErrorCode,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ErrorCode {
    InvalidArgument,
    NotFound,
    Ambiguous,
    OutsideRoot,
    /// It would do harm, and nothing was changed.
    Refused,
    Git,
    /// A file cannot be read or written.
    Io,
    NotReady,
    Timeout,
    Cancelled,
    Internal,
}

impl ToolError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: clipped(&message.into(), TEXT_LIMIT) }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidArgument, message)
    }
}

impl From<girder_index::Error> for ToolError {
    fn from(error: girder_index::Error) -> Self {
        use girder_index::Error;
        let code = match error {
            Error::Cancelled => ErrorCode::Cancelled,
            Error::Git(_) => ErrorCode::Git,
            Error::Stale => ErrorCode::NotReady,
            Error::RefusedRoot(_) | Error::BadRoot { .. } | Error::BadHome(_) => ErrorCode::InvalidArgument,
            _ => ErrorCode::Internal,
        };
        Self::new(code, error.to_string())
    }
}

impl From<girder_record::Error> for Failure {
    fn from(error: girder_record::Error) -> Self {
        use girder_record::Error;
        let code = match error {
            Error::Query(error) => return error.into(),
            Error::Request(_) => ErrorCode::InvalidArgument,
            Error::Io { .. } => ErrorCode::Internal,
            Error::Missing { .. } | Error::Failed(_) | Error::Damaged { .. } | Error::Newer { .. } => {
                ErrorCode::NotReady
            }
        };
        ToolError::new(code, error.to_string()).into()
    }
}

impl From<girder_edit::Error> for Failure {
    fn from(error: girder_edit::Error) -> Self {
        use girder_edit::Error;
        let code = match error {
            Error::Query(error) => return error.into(),
            Error::NotFound(_) => ErrorCode::NotFound,
            Error::Ambiguous(_) => ErrorCode::Ambiguous,
            Error::UnderGit(_) => ErrorCode::OutsideRoot,
            Error::Refused(_) | Error::Changed(_) => ErrorCode::Refused,
            Error::Io { .. } => ErrorCode::Io,
        };
        ToolError::new(code, error.to_string()).into()
    }
}

impl From<girder_export::Error> for Failure {
    fn from(error: girder_export::Error) -> Self {
        use girder_export::Error;
        let code = match error {
            Error::Query(error) => return error.into(),
            Error::Invalid(_) => ErrorCode::InvalidArgument,
            Error::NotFound(_) => ErrorCode::NotFound,
            Error::Refused(_) => ErrorCode::Refused,
            Error::Locked(_) => ErrorCode::Timeout,
            Error::Io { .. } | Error::Sqlite(_) => ErrorCode::Io,
        };
        ToolError::new(code, error.to_string()).into()
    }
}

impl From<girder_memory::Error> for Failure {
    fn from(error: girder_memory::Error) -> Self {
        use girder_memory::Error;
        let code = match error {
            Error::Query(error) => return error.into(),
            Error::Config(_) | Error::Meaning(_) => ErrorCode::NotReady,
            Error::Invalid(_) => ErrorCode::InvalidArgument,
            Error::NotFound(_) => ErrorCode::NotFound,
            Error::Refused(_) => ErrorCode::Refused,
            Error::Git(_) => ErrorCode::Git,
            Error::Io { .. } | Error::Sqlite(_) => ErrorCode::Io,
        };
        ToolError::new(code, error.to_string()).into()
    }
}

/// For work that asks nothing of a graph.
pub(crate) fn plainly(error: impl Into<Failure>) -> ToolError {
    match error.into() {
        Failure::Tool(error) => error,
        Failure::Query(QueryError::Index(error)) => error.into(),
        Failure::Query(error) => ToolError::invalid(error.to_string()),
    }
}

pub(crate) type Outcome<T> = Result<T, Failure>;

/// An error that may still need the graph to be put into words.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Tool(#[from] ToolError),
}

impl Failure {
    pub(crate) fn is_stale(&self) -> bool {
        matches!(self, Self::Query(QueryError::Index(girder_index::Error::Stale)))
    }

    pub(crate) fn explain(self, call: &Call) -> ToolError {
        let graph = call.graph;
        let error = match self {
            Self::Tool(error) => return error,
            Self::Query(QueryError::Index(error)) => return error.into(),
            Self::Query(error) => error,
        };
        let (code, advice) = match &error {
            QueryError::NotFound { name, near } => {
                let near = if near.is_empty() {
                    "; try search_code".to_owned()
                } else {
                    format!("; the nearest names are{}", listing(near, |id| entry(graph, id)))
                };
                (ErrorCode::NotFound, [vec![near], call.gaps(Some(name))].concat().join("\n"))
            }
            QueryError::Ambiguous { candidates, .. } => {
                let mut advice = format!(
                    "; pass one of these {} instead{}",
                    candidates.len(),
                    listing(candidates, |id| candidate(call, id))
                );
                if candidates.len() > CANDIDATES {
                    advice += &format!("\n{} more: find_definition lists them all", candidates.len() - CANDIDATES);
                }
                (ErrorCode::Ambiguous, advice)
            }
            QueryError::NotIndexed(path) => {
                let reason = match gaps::skipped_at(graph, path) {
                    Some(skipped) => skipped.reason.to_string(),
                    None if girder_lang::language_of(path).is_some() => "ignored".to_owned(),
                    None => "not in a supported language".to_owned(),
                };
                (ErrorCode::NotFound, format!(" ({reason}); read it directly"))
            }
            QueryError::Folder { files, .. } => {
                let mut files = files.clone();
                files.sort_by_key(|&file| graph.node(file).is_document());
                let listed = listing(&files, |id| entry(graph, id));
                let more = if files.len() > CANDIDATES { "\nsearch_code with `path` searches all of them" } else { "" };
                (
                    ErrorCode::InvalidArgument,
                    format!(" of {}; pass one instead{listed}{more}", count(files.len(), "file")),
                )
            }
            QueryError::NoFiles(_) => {
                let skipped = gaps::not_indexed(graph.snapshot().skipped()).map(|note| format!("\n{note}"));
                (
                    ErrorCode::NotFound,
                    format!("; pass a folder, a file or a glob under the root{}", skipped.unwrap_or_default()),
                )
            }
            QueryError::NoSuchLine { .. } => (ErrorCode::NotFound, String::new()),
            QueryError::OutsideRoot(_) => {
                (ErrorCode::OutsideRoot, format!("; pass a path under {}", graph.snapshot().root().display()))
            }
            QueryError::Glob(_) | QueryError::Index(_) => (ErrorCode::InvalidArgument, String::new()),
        };
        ToolError::new(code, clipped(&error.to_string(), ECHO_WIDTH) + &advice)
    }
}

fn listing(nodes: &[NodeId], line: impl Fn(NodeId) -> String) -> String {
    nodes.iter().take(CANDIDATES).map(|&id| format!("\n  {}", line(id))).collect()
}

fn entry(graph: &Graph, id: NodeId) -> String {
    match Place::of(graph.node(id)) {
        Place { node, qualified: None, .. } => node,
        Place { node, kind, line, .. } => format!("{node}  {kind}, line {line}"),
    }
}

/// An entry with enough of its header to choose it by.
fn candidate(call: &Call, id: NodeId) -> String {
    let (entry, place) = (entry(call.graph, id), call.place(id));
    match call.signature(id) {
        Ok(header) if !matches!(place.kind.as_str(), "file" | "test" | "suite") => {
            format!("{entry}: {}{}", clipped(&header, HEADER_WIDTH), place.gloss())
        }
        _ => entry,
    }
}
