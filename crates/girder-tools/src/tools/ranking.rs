//! The one ranking of definitions for a description, which `search_code` and every `intent` share.

use std::collections::HashMap;

use girder_query::{Filter, Graph, Hit, NodeId, Ranking};

use crate::call::Call;
use crate::error::{Failure, Outcome};
use crate::{ErrorCode, ToolError};

/// How much of a fused score is meaning's: for a description, and for a topic, whose few words say little to a model.
const MEANING_SHARE: [f64; 2] = [0.5, 0.2];
/// How many definitions meaning alone may add. Everything is near a query to some degree, so it has to stop somewhere.
const NEAREST: usize = 300;
/// The first hits, whose outlines are read so that they can be looked at.
const LEADERS: usize = 40;

/// At least as far as the first `wanted`.
pub(crate) fn rank(call: &Call, query: &str, filter: &Filter, wanted: usize) -> Outcome<Ranking> {
    let by_words = |wanted| Ok(call.graph.search(query, filter, wanted, call.control)?);
    let semantics = call.arguments.text("semantics").unwrap_or("auto");
    if semantics == "off" || !query.contains(char::is_alphanumeric) {
        return by_words(wanted);
    }
    let words = Graph::description_words(query);
    match call.session.meaning.nearness(call.graph, query, words.as_deref().unwrap_or_default(), call.control) {
        Ok(Some(mut nearness)) => {
            let Ranking { hits, .. } = by_words(usize::MAX)?;
            let admits = call.graph.admits(filter)?;
            nearness.retain(|&(node, _)| admits(node));
            if hits.is_empty() && nearness.iter().any(|&(_, near)| near > 0.0) {
                call.note("no definition has any of these words; these are only the nearest in meaning".into());
            }
            let share = MEANING_SHARE[usize::from(words.is_none())];
            let hits = fuse(call.graph, hits, nearness.into_iter().collect(), share)?;
            Ok(Ranking { total: hits.len(), hits })
        }
        Ok(None) if semantics == "required" => {
            let message = "no embedding model is chosen; run `girder embeddings local`, or pass semantics `auto`";
            Err(ToolError::new(ErrorCode::NotReady, message).into())
        }
        Ok(None) => by_words(wanted),
        Err(Failure::Tool(ToolError { code: ErrorCode::NotReady, message })) if semantics == "auto" => {
            call.note(format!("ranked by words alone: {message}"));
            by_words(wanted)
        }
        Err(failure) => Err(failure),
    }
}

/// Exact names stay first. Of the leaders with no vector, source keeps its words' score and test code only their share.
fn fuse(graph: &Graph, mut hits: Vec<Hit>, mut nearness: HashMap<NodeId, f64>, share: f64) -> Outcome<Vec<Hit>> {
    let exact = hits.iter().take_while(|hit| hit.is_exact()).count();
    let strongest = hits[exact..].iter().map(|hit| hit.strength).fold(f64::MIN_POSITIVE, f64::max);
    let nearest = nearness.values().copied().fold(f64::MIN_POSITIVE, f64::max);
    nearness.values_mut().for_each(|near| *near = near.max(0.0) / nearest);
    for (position, hit) in hits.iter_mut().enumerate() {
        let words = hit.strength / strongest;
        let meaning = match nearness.remove(&hit.node) {
            Some(near) => near,
            None if position < LEADERS => {
                graph.outline(hit.node)?;
                if graph.node(hit.node).is_test_code() { 0.0 } else { words }
            }
            None => 0.0,
        };
        if position >= exact {
            hit.strength = (1.0 - share) * words + share * meaning;
            hit.score = hit.strength;
        }
    }
    let best_first = |a: &Hit, b: &Hit| b.score.total_cmp(&a.score).then(a.node.cmp(&b.node));
    let by_meaning_alone = nearness.into_iter().filter(|&(_, near)| near > 0.0);
    let mut added: Vec<Hit> = by_meaning_alone
        .map(|(node, near)| Hit { node, score: share * near, strength: share * near, fit: 0.0, is_part: false })
        .collect();
    added.sort_unstable_by(best_first);
    hits.extend(added.into_iter().take(NEAREST));
    hits[exact..].sort_by(best_first);
    hits.iter().take(LEADERS).try_for_each(|hit| graph.outline(hit.node).map(drop))?;
    Ok(hits)
}
