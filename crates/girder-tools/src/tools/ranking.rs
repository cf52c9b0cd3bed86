//! The one ranking of definitions for a description, which `search_code` and every `intent` share.

use std::collections::HashMap;

use girder_query::{Filter, Graph, Hit, NodeId};

use crate::call::Call;
use crate::error::{Failure, Outcome};
use crate::{ErrorCode, ToolError};

/// How much of a fused score is meaning's: for a description, and for a topic, whose few words say little to a model.
const MEANING_SHARE: [f64; 2] = [0.4, 0.2];
/// How many definitions meaning has a say on. Everything is near a query to some degree, so it has to stop somewhere.
const NEAREST: usize = 300;
/// The first hits, whose outlines are read so that they can be looked at.
const LEADERS: usize = 40;

/// The best first.
pub(crate) fn rank(call: &Call, query: &str, filter: &Filter) -> Outcome<Vec<Hit>> {
    let hits = call.graph.search(query, filter, call.control)?;
    let semantics = call.arguments.text("semantics").unwrap_or("auto");
    if semantics == "off" || !query.contains(char::is_alphanumeric) {
        return Ok(hits);
    }
    match call.meaning.similarities(call.graph, query, call.control) {
        Ok(Some(mut similarities)) => {
            let admits = call.graph.admits(filter)?;
            similarities.retain(|&(node, _)| admits(node));
            if hits.is_empty() && !similarities.is_empty() {
                call.note("no definition has any of these words; these are only the nearest in meaning".into());
            }
            fuse(call.graph, hits, nearness(similarities), MEANING_SHARE[usize::from(Graph::is_topic(query))])
        }
        Ok(None) if semantics == "required" => {
            let message = "no embedding model is chosen; run `girder embeddings local`, or pass semantics `auto`";
            Err(ToolError::new(ErrorCode::NotReady, message).into())
        }
        Ok(None) => Ok(hits),
        Err(Failure::Tool(ToolError { code: ErrorCode::NotReady, message })) if semantics == "auto" => {
            call.note(format!("ranked by words alone: {message}"));
            Ok(hits)
        }
        Err(failure) => Err(failure),
    }
}

/// From 1 for the nearest down to 0, as models differ in the range of their similarities.
fn nearness(mut similarities: Vec<(NodeId, f64)>) -> HashMap<NodeId, f64> {
    similarities.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
    let best = similarities.first().map_or(0.0, |&(_, similarity)| similarity);
    let floor = similarities.get(NEAREST).map_or(0.0, |&(_, similarity)| similarity);
    let scaled = |similarity: f64| if similarity > floor { (similarity - floor) / (best - floor) } else { 0.0 };
    similarities.into_iter().map(|(node, similarity)| (node, scaled(similarity))).collect()
}

/// Exact names stay first. Of the leaders with no vector, source keeps its words' score and test code only their share.
fn fuse(graph: &Graph, mut hits: Vec<Hit>, mut nearness: HashMap<NodeId, f64>, share: f64) -> Outcome<Vec<Hit>> {
    let exact = hits.iter().take_while(|hit| hit.is_exact()).count();
    let strongest = hits[exact..].iter().map(|hit| hit.strength).fold(f64::MIN_POSITIVE, f64::max);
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
    let by_meaning_alone = nearness.into_iter().filter(|&(_, near)| near > 0.0);
    hits.extend(by_meaning_alone.map(|(node, near)| Hit {
        node,
        score: share * near,
        strength: share * near,
        coverage: 0.0,
    }));
    hits[exact..].sort_by(|a, b| b.score.total_cmp(&a.score).then(a.node.cmp(&b.node)));
    hits.iter().take(LEADERS).try_for_each(|hit| graph.outline(hit.node).map(drop))?;
    Ok(hits)
}
