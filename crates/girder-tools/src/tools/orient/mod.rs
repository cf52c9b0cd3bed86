//! `orient`.

mod map;
mod overview;
mod surroundings;

use girder_query::{Error as QueryError, NodeId};
use serde::Serialize;

use self::overview::Overview;
use super::impacted::find_or_folder;
use super::intent::{Choice, subjects};
use crate::Reply;
use crate::call::Call;
use crate::error::{Failure, Outcome};
use crate::memory::{Pinned, pinned};
use crate::reply::{Report, TEXT_LIMIT};
use crate::views::{some, tokens};

/// The tokens of each `detail`.
const OVERVIEW: usize = 200;
const CONTEXT: usize = 600;
const FULL: usize = 1_500;
/// As many as fit in a reply, at a generous number of bytes for each.
const MOST_TOKENS: usize = TEXT_LIMIT / 5;
/// An `intent` is answered with no more than so many definitions, and no more than one for each so many tokens.
const MATCHES: usize = 3;
const TOKENS_A_MATCH: usize = 300;
const NOTES: usize = 5;

#[derive(Serialize)]
struct Orientation {
    nodes: Vec<Overview>,
    total: usize,
    #[serde(flatten)]
    choice: Option<Choice>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pinned: Vec<Pinned>,
}

/// What one node's part of an answer is to be.
#[derive(Clone, Copy)]
struct Plan {
    /// In tokens.
    room: usize,
    has_body: bool,
    /// Its code comes before its lists, which give signatures.
    is_match: bool,
}

pub(crate) fn run(call: &Call) -> Outcome<Reply> {
    let (written, has_intent) = (call.arguments.texts("nodes"), call.arguments.text("intent").is_some());
    let detail = match call.arguments.text("detail") {
        Some("overview") => OVERVIEW,
        Some("full") => FULL,
        None if has_intent => FULL,
        _ => CONTEXT,
    };
    let budget = call.arguments.integer("budget").filter(|&budget| budget > 0);
    let room = |nodes: usize| budget.map_or(detail * nodes, |budget| budget as usize).min(MOST_TOKENS);
    let plan = Plan { room: room(1), has_body: detail > OVERVIEW, is_match: has_intent };
    if written.is_empty() && !has_intent {
        return map::run(call, call.graph.files().collect(), plan.room);
    }
    let (ids, choice) = match &written[..] {
        [name] if !has_intent => match find_or_folder(call, name) {
            Err(Failure::Query(QueryError::Folder { files, .. })) => return map::run(call, files, plan.room),
            found => (vec![call.or_part(found, name)?], None),
        },
        _ => subjects(call)?,
    };
    let nodes: Vec<Overview> = match &choice {
        Some(choice) => matches(call, choice, plan)?,
        None => {
            let plan = Plan { room: room(ids.len()) / ids.len(), ..plan };
            ids.iter().map(|&id| Overview::new(call, id, plan)).collect::<Outcome<_>>()?
        }
    };
    let shown: Vec<NodeId> = choice.as_ref().map_or(ids, |choice| choice.nodes().take(nodes.len()).collect());
    Ok(Reply::new(Orientation { total: nodes.len(), nodes, choice, pinned: pinned(call, &shown)? }))
}

/// The best match, and unless it stands alone, the next ones for as long as all of their code fits.
fn matches(call: &Call, choice: &Choice, plan: Plan) -> Outcome<Vec<Overview>> {
    let most = if choice.is_sure() { 1 } else { (plan.room / TOKENS_A_MATCH).clamp(1, MATCHES) };
    let ids: Vec<NodeId> = choice.nodes().take(most).collect();
    let mut room = plan.room.saturating_sub(tokens(&choice.opening()) + tokens(&rivals(choice, 1)));
    let mut nodes = Vec::new();
    for (position, &id) in ids.iter().enumerate() {
        let share = room / (ids.len() - position);
        let mut overview = Overview::new(call, id, Plan { room: share, ..plan })?;
        if overview.is_cut() && share < room {
            overview = Overview::new(call, id, Plan { room, ..plan })?;
        }
        let size = tokens(&overview.text());
        if position > 0 && (overview.is_cut() || size > room) {
            break;
        }
        room = room.saturating_sub(size);
        nodes.push(overview);
    }
    Ok(nodes)
}

fn rivals(choice: &Choice, shown: usize) -> String {
    if choice.is_sure() { String::new() } else { choice.rivals(shown) }
}

impl Report for Orientation {
    fn rows(&self) -> usize {
        self.nodes.len()
    }

    fn text(&self, rows: usize) -> String {
        let nodes: Vec<String> = self.nodes[..rows].iter().map(Overview::text).collect();
        let rest = self.nodes[rows..].iter().map(|overview| &overview.source.place.node);
        let rest =
            if rows < self.total { format!("no room; ask again for {}\n", some(rest, 10)) } else { String::new() };
        let (opening, rivals) =
            self.choice.as_ref().map(|choice| (choice.opening(), rivals(choice, rows))).unwrap_or_default();
        let mut notes: String = self.pinned.iter().take(NOTES).map(|note| format!("{}\n", note.line)).collect();
        notes.extend(
            (self.pinned.len() > NOTES)
                .then(|| format!("{} more notes; memory_search finds them\n", self.pinned.len() - NOTES)),
        );
        [opening, nodes.join("\n"), notes, rest, rivals].concat()
    }
}
