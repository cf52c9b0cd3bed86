//! `review_changes`.

use std::collections::{BTreeMap, HashSet};

use girder_model::{Certainty, DefFlags};
use girder_query::{ChangeKind, NodeId, Related};
use serde::Serialize;

use crate::Reply;
use crate::call::Call;
use crate::error::Outcome;
use crate::reply::{Page, Report};
use crate::views::{Place, by_file, gaps, lines, put, signature, some};

/// How many users of one change the text names.
const NAMED_USERS: usize = 12;

#[derive(Serialize)]
struct Review {
    base: String,
    changes: Vec<Change>,
    #[serde(flatten)]
    page: Page,
    /// Changed files that are not indexed source.
    other_files: Vec<String>,
    notes: Vec<String>,
    #[serde(skip)]
    summary: String,
}

#[derive(Serialize)]
struct Change {
    /// Where it was, if it was removed.
    #[serde(flatten)]
    place: Place,
    change: String,
    /// Its former name or place, if that was another.
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_signature: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    users: Option<Vec<User>>,
    /// The sites that still use a name that is gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    dangling: Option<Vec<User>>,
    /// The change of the file or definition around it says all there is to say.
    #[serde(skip)]
    is_implied: bool,
}

#[derive(Serialize)]
struct User {
    node: String,
    file: String,
    /// Of the site.
    line: u32,
    certainty: Certainty,
}

pub(crate) fn run(call: &Call) -> Outcome<Reply> {
    let since = call.arguments.text("since");
    let mut review = call.graph.review(since, call.control)?;
    drop_carried_locals(call, &mut review.changes);
    let (shown, page) = call.page(&review.changes, 100);
    let full = call.arguments.flag("full");
    let dangling = call.graph.leftovers(shown, call.control)?;
    let mut moved_files = HashSet::new();
    let mut changes = Vec::new();
    for (position, change) in shown.iter().enumerate() {
        let former = change.former.as_ref().map(|former| Place::new(&former.path, former.definition.as_ref()));
        let Some(place) = change.node.map(|id| call.place(id)).or(former.clone()) else { continue };
        let resigned = change.node.zip(change.former.as_ref()).filter(|_| change.kind == ChangeKind::Signature);
        let is_moved = change.kind == ChangeKind::Moved;
        let from = former.filter(|former| former.file != place.file || is_moved || change.kind == ChangeKind::Renamed);
        let files = from.as_ref().map(|from| (from.file.clone(), place.file.clone())).filter(|_| is_moved);
        let is_implied = files.as_ref().is_some_and(|files| moved_files.contains(files));
        moved_files.extend(files.filter(|_| place.qualified.is_none()));
        let users = match change.node.filter(|id| full && !id.is_file()) {
            Some(id) => Some(users(call, call.graph.references(id)?.items)),
            None => None,
        };
        let dangling = dangling.get(position).filter(|_| change.node.is_none() || from.is_some());
        changes.push(Change {
            change: change.kind.to_string(),
            old_signature: resigned.and_then(|(_, old)| Some(signature(&old.signature, old.definition.as_ref()?.kind))),
            signature: resigned.map(|(id, _)| call.signature(id)).transpose()?,
            dangling: dangling
                .map(|uses| uses.iter().map(|it| User::new(call, it.owner, it.line, Certainty::Unknown)).collect()),
            place,
            from,
            users,
            is_implied,
        });
    }
    let mut kinds = BTreeMap::<ChangeKind, usize>::new();
    review.changes.iter().for_each(|change| *kinds.entry(change.kind).or_default() += 1);
    let kinds = some(kinds.iter().map(|(kind, count)| format!("{count} {kind}")), usize::MAX);
    let kinds = if kinds.is_empty() { "no definition changed (comments and formatting do not count)" } else { &kinds };
    let broken = (!review.broken_files.is_empty())
        .then(|| format!("syntax errors may hide or invent changes in: {}", some(&review.broken_files, 10)));
    let skipped = gaps::not_indexed(review.other_files.iter().filter_map(|path| gaps::skipped_at(call.graph, path)));
    let manifests = full.then(|| gaps::broken_manifests(call.graph, &Default::default())).flatten();
    Ok(Reply::new(Review {
        summary: format!("since {}: {kinds}", since.unwrap_or("HEAD")),
        base: review.base,
        changes,
        page,
        other_files: review.other_files,
        notes: [broken, skipped, manifests].into_iter().flatten().collect(),
    }))
}

/// What is local to a function comes, goes and moves with it, and needs no mention of its own.
fn drop_carried_locals(call: &Call, changes: &mut Vec<girder_query::Change>) {
    let identity = |change: &girder_query::Change| {
        let (path, definition) = match change.node.map(|id| call.graph.node(id)) {
            Some(node) => (&node.file.path, node.definition?),
            None => change.former.as_ref().and_then(|former| Some((&former.path, former.definition.as_ref()?)))?,
        };
        let is_local = definition.flags.contains(DefFlags::LOCAL) && !definition.flags.contains(DefFlags::TEST);
        Some((format!("{path}::{}", definition.qualified), is_local))
    };
    let relocates = |kind| matches!(kind, ChangeKind::Added | ChangeKind::Removed | ChangeKind::Moved);
    let carriers = changes.iter().filter(|change| relocates(change.kind) || change.kind == ChangeKind::Renamed);
    let carriers: HashSet<String> = carriers.filter_map(|change| Some(identity(change)?.0)).collect();
    changes.retain(|change| match identity(change) {
        Some((node, true)) if relocates(change.kind) => {
            !node.rsplit_once('.').is_some_and(|(outer, _)| carriers.contains(outer))
        }
        _ => true,
    });
}

fn users(call: &Call, related: Vec<Related>) -> Vec<User> {
    let uses = related.iter().flat_map(|user| &user.uses).map(|found| (call.graph.site(found.site), found.certainty));
    uses.map(|(site, certainty)| User::new(call, site.owner(), site.link.line, certainty)).collect()
}

impl User {
    fn new(call: &Call, owner: NodeId, line: u32, certainty: Certainty) -> Self {
        let Place { node, file, .. } = call.place(owner);
        Self { node, file, line, certainty }
    }
}

impl Change {
    fn rows(&self) -> String {
        let mut text = match &self.place.qualified {
            Some(name) => format!("{} {} {name}", self.place.line, self.change),
            None if self.change == "modified" => "modified top-level code".to_owned(),
            None => format!("{} file", self.change),
        };
        match &self.from {
            Some(from) if from.file == self.place.file => put!(text, ", was {}", from.label()),
            Some(from) if from.qualified == self.place.qualified => put!(text, ", was in {}", from.file),
            Some(from) => put!(text, ", was {}", from.node),
            None => text.push('\n'),
        }
        if let Some((old, new)) = self.old_signature.as_ref().zip(self.signature.as_ref()) {
            put!(text, "  - {old}\n  + {new}");
        }
        for (title, users) in [("old name still at", &self.dangling), ("used at", &self.users)] {
            if let Some(users) = users.as_ref().filter(|users| !users.is_empty()) {
                put!(text, "  {title} {}", places(users, title == "used at"));
            }
        }
        text
    }
}

/// `a.py:3,8 b.py:5`, and how to get the rest of a long list.
fn places(users: &[User], are_references: bool) -> String {
    let mut files = indexmap::IndexMap::<&str, indexmap::IndexSet<String>>::new();
    for user in users.iter().take(NAMED_USERS) {
        let doubt = if are_references && user.certainty == Certainty::Unknown { "(unknown)" } else { "" };
        files.entry(&user.file).or_default().insert(format!("{}{doubt}", user.line));
    }
    let files = files.into_iter().map(|(file, lines)| format!("{file}:{}", Vec::from_iter(lines).join(",")));
    let shown = Vec::from_iter(files).join(" ");
    match users.len().saturating_sub(NAMED_USERS) {
        0 => shown,
        more if are_references => format!("{shown} and {more} more (ask_codebase references)"),
        more => format!("{shown} and {more} more (search_code text)"),
    }
}

impl Report for Review {
    fn rows(&self) -> usize {
        self.changes.len()
    }

    fn text(&self, rows: usize) -> String {
        let worth_a_row =
            |change: &&Change| !change.is_implied || change.dangling.as_ref().is_some_and(|it| !it.is_empty());
        let changes =
            self.changes[..rows].iter().filter(worth_a_row).map(|change| (&*change.place.file, change.rows()));
        let mut text = format!("{}\n{}{}", self.summary, by_file(changes), self.page.footer(rows));
        if !self.other_files.is_empty() {
            put!(text, "other changed files: {}", some(&self.other_files, 20));
        }
        text + &lines(&self.notes)
    }
}
