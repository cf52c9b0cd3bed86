//! The one ranking of definitions for a description, which `search_code` and every `intent` share.

use girder_query::{Filter, Hit};

use crate::call::Call;
use crate::error::Outcome;

/// The best first.
pub(crate) fn rank(call: &Call, query: &str, filter: &Filter) -> Outcome<Vec<Hit>> {
    Ok(call.graph.search(query, filter, call.control)?)
}
