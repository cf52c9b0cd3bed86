//! Errors as callers see them: what happened, then something to send instead.

use girder_query::{Error as QueryError, Graph, NodeId};

use crate::views::Place;

/// How many candidates an ambiguous name lists.
const CANDIDATES: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ToolError {
    pub code: ErrorCode,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum ErrorCode {
    InvalidArgument,
    NotFound,
    Ambiguous,
    OutsideRoot,
    Git,
    NotReady,
    Timeout,
    Cancelled,
    Internal,
}

impl ToolError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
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

    /// `gaps` says what the index lacks, for a name that was not found.
    pub(crate) fn explain(self, graph: &Graph, gaps: impl FnOnce(&str) -> Vec<String>) -> ToolError {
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
                    format!("; the nearest names are{}", listing(graph, near))
                };
                (ErrorCode::NotFound, [vec![near], gaps(name)].concat().join("\n"))
            }
            QueryError::Ambiguous { candidates, .. } => {
                let mut advice =
                    format!("; pass one of these {} instead{}", candidates.len(), listing(graph, candidates));
                if candidates.len() > CANDIDATES {
                    advice += &format!("\n{} more: find_definition lists them all", candidates.len() - CANDIDATES);
                }
                (ErrorCode::Ambiguous, advice)
            }
            QueryError::NotIndexed(path) => {
                let reason = match graph.snapshot().skipped().iter().find(|skipped| skipped.path == *path) {
                    Some(skipped) => skipped.reason.to_string(),
                    None if girder_lang::language_of(path).is_some() => "ignored".to_owned(),
                    None => "not in a supported language".to_owned(),
                };
                (ErrorCode::NotFound, format!(" ({reason}); read it directly"))
            }
            QueryError::NoFiles(_) => (ErrorCode::NotFound, "; pass a folder, a file or a glob under the root".into()),
            QueryError::NoSuchLine { .. } => (ErrorCode::NotFound, String::new()),
            QueryError::OutsideRoot(_) => {
                (ErrorCode::OutsideRoot, format!("; pass a path under {}", graph.snapshot().root().display()))
            }
            QueryError::Glob(_) | QueryError::Index(_) => (ErrorCode::InvalidArgument, String::new()),
        };
        ToolError::new(code, format!("{error}{advice}"))
    }
}

fn listing(graph: &Graph, nodes: &[NodeId]) -> String {
    let line = |place: Place| match place.qualified {
        Some(_) => format!("\n  {}  {}, line {}", place.node, place.kind, place.line),
        None => format!("\n  {}", place.node),
    };
    nodes.iter().take(CANDIDATES).map(|&id| line(Place::of(graph.node(id)))).collect()
}
