//! `patterns`.

use std::collections::BTreeMap;

use girder_lang::PatternKind;
use girder_model::Certainty;
use girder_query::{Found, folder_of};
use globset::{GlobBuilder, GlobMatcher};
use serde::Serialize;
use serde_json::Value;
use strum::IntoEnumIterator;

use crate::call::Call;
use crate::error::Outcome;
use crate::reply::{Page, Report};
use crate::views::{Place, by_file, clipped, lines, put, some};
use crate::{Reply, ToolError};

const LIMIT: u32 = 50;

/// What a pattern is, and its fields.
fn about(kind: PatternKind) -> (&'static str, &'static [&'static str]) {
    match kind {
        PatternKind::Route => ("a route that a server declares, with its handler", &["method", "path", "framework"]),
        PatternKind::Request => {
            ("a request that a client sends, with the routes that may answer", &["method", "url", "client"])
        }
        PatternKind::Sql => ("a statement in a string or an SQL file", &["operation", "tables", "text"]),
        PatternKind::Environment => ("a read of an environment variable", &["name"]),
        PatternKind::Todo => ("TODO, FIXME, HACK or XXX in a comment", &["marker", "assignee", "text"]),
    }
}

pub(crate) fn run(call: &Call) -> Outcome<Reply> {
    let is_bare = ["id", "path", "language", "where"].iter().all(|name| call.arguments.texts(name).is_empty());
    let usual = if call.arguments.text("by").is_some() {
        "summary"
    } else if is_bare {
        "list"
    } else {
        "search"
    };
    let all = call.graph.patterns(call.control)?;
    let found = chosen(call, &all)?;
    let notes = if found.is_empty() { call.gaps(None) } else { Vec::new() };
    Ok(match call.arguments.text("operation").unwrap_or(usual) {
        "list" => {
            let describe = |kind| {
                let ((description, fields), count) = (about(kind), found.iter().filter(|it| it.kind == kind).count());
                Kind { id: kind.to_string(), description, fields, count }
            };
            Reply::new(Kinds { patterns: PatternKind::iter().map(describe).collect() })
        }
        "summary" => summary(call, &found, notes),
        _ => {
            let (shown, page) = call.page(&found, LIMIT);
            Reply::new(Matches { items: shown.iter().map(|found| item(call, found)).collect(), page, notes })
        }
    })
}

fn chosen<'f>(call: &Call, all: &'f [Found]) -> Outcome<Vec<&'f Found>> {
    let filter = super::search::filter(call)?;
    let files = filter.path.map(|path| call.graph.files_matching(path)).transpose()?;
    let is_asked = |kind: &PatternKind| call.arguments.text("id").is_none_or(|id| kind.to_string() == id);
    let kinds: Vec<PatternKind> = PatternKind::iter().filter(is_asked).collect();
    let conditions = call.arguments.texts("where");
    let conditions: Vec<_> = conditions.iter().map(|written| condition(written, &kinds)).collect::<Result<_, _>>()?;
    let holds = |found: &Found, (field, value): &(&str, GlobMatcher)| {
        let is_list = *field == "tables";
        found
            .field(field)
            .is_some_and(|it| value.is_match(it) || is_list && it.split(',').any(|one| value.is_match(one)))
    };
    let is_chosen = |found: &&Found| {
        kinds.contains(&found.kind)
            && files.as_ref().is_none_or(|files| files.binary_search(&found.owner.file()).is_ok())
            && filter.language.is_none_or(|name| call.graph.node(found.owner).file.language.name == name)
            && conditions.iter().all(|condition| holds(found, condition))
    };
    Ok(all.iter().filter(is_chosen).collect())
}

fn condition<'w>(written: &'w str, kinds: &[PatternKind]) -> Result<(&'w str, GlobMatcher), ToolError> {
    let fields: indexmap::IndexSet<&str> = kinds.iter().flat_map(|&kind| about(kind).1).copied().collect();
    let Some((field, value)) = written.split_once('=').filter(|(field, _)| fields.contains(field.trim())) else {
        let fields = some(fields, usize::MAX);
        return Err(ToolError::invalid(format!("`where` takes field=value, with one of: {fields}; got {written:?}")));
    };
    let glob = value.trim().split('*').map(globset::escape).collect::<Vec<_>>().join("*");
    let glob = GlobBuilder::new(&glob).case_insensitive(true).backslash_escape(false).build();
    Ok((field.trim(), glob.map_err(|error| ToolError::invalid(error.to_string()))?.compile_matcher()))
}

#[derive(Serialize)]
struct Kinds {
    patterns: Vec<Kind>,
}

#[derive(Serialize)]
struct Kind {
    id: String,
    description: &'static str,
    fields: &'static [&'static str],
    count: usize,
}

impl Report for Kinds {
    fn rows(&self) -> usize {
        0
    }

    fn text(&self, _rows: usize) -> String {
        let line =
            |it: &Kind| format!("{}: {}  {}; fields: {}\n", it.id, it.count, it.description, it.fields.join(", "));
        self.patterns.iter().map(line).collect()
    }
}

#[derive(Serialize)]
struct Matches {
    items: Vec<Item>,
    #[serde(flatten)]
    page: Page,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Item {
    id: String,
    /// The definition around it.
    #[serde(flatten)]
    place: Place,
    fields: Value,
    targets: Vec<Target>,
    #[serde(skip)]
    summary: String,
}

#[derive(Serialize)]
struct Target {
    #[serde(flatten)]
    place: Place,
    certainty: Certainty,
    #[serde(skip_serializing_if = "Option::is_none")]
    route: Option<String>,
}

fn item(call: &Call, found: &Found) -> Item {
    let field = |name| found.field(name).unwrap_or_default();
    let summary = match found.kind {
        PatternKind::Route => format!("route {} {}", field("method"), field("path")),
        PatternKind::Request => format!("request {} {}", field("method"), field("url")),
        PatternKind::Sql => format!("sql {}", field("text")),
        PatternKind::Environment => format!("env {}", field("name")),
        PatternKind::Todo => format!("{} {}", field("marker"), field("text")),
    };
    let target = |lead: &girder_query::Lead| Target {
        place: Place { line: lead.line, ..call.place(lead.node) },
        certainty: lead.certainty,
        route: lead.route.clone(),
    };
    Item {
        id: found.kind.to_string(),
        place: Place { line: found.line, ..call.place(found.owner) },
        fields: found.fields.iter().map(|(name, value)| (*name, value.as_str())).collect(),
        targets: found.leads.iter().map(target).collect(),
        summary: clipped(summary.trim_end(), 160),
    }
}

impl Item {
    fn row(&self) -> String {
        let name = |it: &Target| {
            let place = &it.place;
            let node = match (&place.qualified, place.file == self.place.file) {
                (Some(name), true) => name.clone(),
                (Some(_), false) => place.node.clone(),
                (None, _) => format!("{}:{}", place.file, place.line),
            };
            if it.certainty == Certainty::Must { node } else { format!("{node} ({})", it.certainty) }
        };
        let is_its_handler = self.targets.iter().any(|target| target.place.node == self.place.node);
        let owner = self.place.qualified.as_ref().filter(|_| !is_its_handler).map(|name| format!("{name}: "));
        let targets = if self.targets.is_empty() {
            String::new()
        } else {
            format!(" -> {}", some(self.targets.iter().map(name), 3))
        };
        format!("{} {}{}{targets}", self.place.line, owner.unwrap_or_default(), self.summary)
    }
}

impl Report for Matches {
    fn rows(&self) -> usize {
        self.items.len()
    }

    fn text(&self, rows: usize) -> String {
        let list = by_file(self.items[..rows].iter().map(|item| (&*item.place.file, item.row())));
        let none = if self.page.total == 0 { "none, in the frameworks that are known\n" } else { "" };
        list + none + &self.page.footer(rows) + &lines(&self.notes)
    }
}

#[derive(Serialize)]
struct Summary {
    by: String,
    groups: Vec<Group>,
    #[serde(flatten)]
    page: Page,
    notes: Vec<String>,
}

#[derive(Clone, Serialize)]
struct Group {
    name: String,
    count: usize,
    patterns: BTreeMap<String, usize>,
}

fn summary(call: &Call, found: &[&Found], notes: Vec<String>) -> Reply {
    let by = call.arguments.text("by").unwrap_or("pattern");
    let mut counts = BTreeMap::<String, BTreeMap<String, usize>>::new();
    for found in found {
        let path = &call.graph.node(found.owner).file.path;
        let name = match (by, folder_of(path)) {
            ("file", _) => path.clone(),
            ("folder", "") => ".".to_owned(),
            ("folder", folder) => folder.to_owned(),
            _ => found.kind.to_string(),
        };
        *counts.entry(name).or_default().entry(found.kind.to_string()).or_default() += 1;
    }
    let mut groups: Vec<_> =
        counts.into_iter().map(|(name, patterns)| Group { name, count: patterns.values().sum(), patterns }).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.count));
    let (shown, page) = call.page(&groups, LIMIT);
    Reply::new(Summary { by: by.to_owned(), groups: shown.to_vec(), page, notes })
}

impl Report for Summary {
    fn rows(&self) -> usize {
        self.groups.len()
    }

    fn text(&self, rows: usize) -> String {
        let mut text =
            if self.page.total == 0 { "none, in the frameworks that are known\n".to_owned() } else { String::new() };
        for Group { name, count, patterns } in &self.groups[..rows] {
            match &*self.by {
                "pattern" => put!(text, "{name}: {count}"),
                _ => put!(
                    text,
                    "{name}: {}",
                    some(patterns.iter().map(|(id, count)| format!("{count} {id}")), usize::MAX)
                ),
            }
        }
        text + &self.page.footer(rows) + &lines(&self.notes)
    }
}
