//! `ask_codebase`.

use girder_model::{Certainty, DefFlags, DefKind, SiteKind};
use girder_query::{Doubt, Error, NodeId, Related, Relatives};
use serde::Serialize;
use strum::VariantNames;

use crate::call::Call;
use crate::error::Outcome;
use crate::question::{Question, Relation};
use crate::reply::{Page, Report};
use crate::views::{Layout, Listing, Place, UNTRACKED, count, lines, put, some};
use crate::workspaces::Across;
use crate::{Reply, ToolError};

/// How far `impact` looks unless it is told. Much further, and it is most of a project.
pub(super) const IMPACT_DEPTH: u32 = 3;
const LIMIT: u32 = 40;

#[derive(Serialize)]
struct Answer {
    relation: String,
    subject: Option<Place>,
    items: Listing,
    #[serde(flatten)]
    page: Page,
    /// The names in this relation that have no definition in the project.
    outside: Vec<String>,
    #[serde(flatten)]
    across: Option<Across>,
    notes: Vec<String>,
    #[serde(skip)]
    summary: String,
}

pub(crate) fn run(call: &Call) -> Outcome<Reply> {
    let Question { relation, node, to } = question(call)?;
    if relation == Relation::Unused {
        return unused(call, node.as_deref());
    }
    let needs = |argument| ToolError::invalid(format!("`{relation}` needs `{argument}`: a name, FILE:LINE or a file"));
    let written = node.ok_or_else(|| needs("node"))?;
    let mut notes = Vec::new();
    let id = match subject(call, relation, &written, &mut notes)? {
        Subject::Node(id) => id,
        Subject::Other(relatives) => {
            let items = listing(call, &relatives.items, Layout::Incoming)?;
            let (summary, relation) = (format!("{relation} of {written}: {}", items.tally), relation.to_string());
            notes.extend(if relatives.items.is_empty() { call.gaps(Some(&written)) } else { call.flaws() });
            let outside = relatives.outside;
            return Ok(Reply::new(Answer {
                relation,
                subject: None,
                page: items.page,
                items,
                outside,
                across: None,
                notes,
                summary,
            }));
        }
    };
    let (graph, control) = (call.graph, call.control);
    let id = match graph.stands_for(id)?[..] {
        [definition] if !matches!(relation, Relation::Imports | Relation::Importers) => definition,
        _ => id,
    };
    let depth = call.arguments.bound("depth", if relation == Relation::Impact { IMPACT_DEPTH } else { 1 });
    let mut title = relation.to_string();
    let (relatives, layout) = match relation {
        Relation::Callers => {
            let callers = graph.callers(id, depth, control)?;
            notes = other_uses(call, id, &callers)?;
            (callers, Layout::Incoming)
        }
        Relation::Callees => (graph.callees(id, depth, control)?, Layout::Outgoing),
        Relation::References => (graph.references(id)?, Layout::Incoming),
        Relation::Impact => {
            if depth < u32::MAX {
                title += &format!(" within {}", count(depth as usize, "step"));
            }
            (graph.impact(id, depth, control)?, Layout::Dependents)
        }
        Relation::Path => {
            let goal = call.find(&to.ok_or_else(|| needs("to"))?)?;
            title += &format!(" to {}", graph.node(goal));
            let path = graph.path(id, goal, control)?;
            if path.items.is_empty() && !graph.path(goal, id, control)?.items.is_empty() {
                notes.push("there is one the other way".to_owned());
            }
            (path, Layout::Chain)
        }
        Relation::Implementations => (graph.implementations(id)?, Layout::Incoming),
        Relation::Supertypes => (graph.supertypes(id)?, Layout::Incoming),
        Relation::Imports => (graph.imports(id)?, Layout::Outgoing),
        Relation::Importers => {
            if graph.node(id).semantics().namespaces && !graph.references(id)?.items.is_empty() {
                notes.push("code in this language can use it with no import of it; see references".to_owned());
            }
            (graph.importers(id)?, Layout::Incoming)
        }
        Relation::Unused => unreachable!("answered above"),
    };
    let Relatives { items: all, outside } = relatives;
    let lists_users = matches!(relation, Relation::Callers | Relation::References | Relation::Impact);
    let foreign = if lists_users || relation == Relation::Implementations {
        graph.mentions_in_other_languages(id)?
    } else {
        Vec::new()
    };
    if !foreign.is_empty() {
        let files = foreign.into_iter().map(|file| graph.node(file));
        notes.push(format!("{}: {}", wording(Doubt::OtherLanguage), some(files, 3)));
    }
    if all.is_empty() && lists_users {
        let interfaces: Vec<_> = graph.undeclared_interfaces(id)?.into_iter().map(|it| graph.node(it)).collect();
        if !interfaces.is_empty() {
            notes.push(format!(
                "but {}: see the callers of {}",
                wording(Doubt::UndeclaredInterface),
                some(interfaces, 3)
            ));
        } else if notes.is_empty() {
            notes.extend(graph.doubt(id)?.map(|doubt| format!("but {}", wording(doubt))));
        }
    }
    if all.is_empty() && graph.node(id).is_part() {
        notes = vec![UNTRACKED.to_owned()];
    }
    let items = listing(call, &all, layout)?;
    let summary = match all.last() {
        Some(last) if layout == Layout::Chain => {
            format!("{title}: {}, {}", count(all.len() - 1, "step"), last.certainty)
        }
        None if !outside.is_empty() => format!("{title}: none in the project"),
        _ => format!("{title}: {}", items.tally),
    };
    let across = if relation == Relation::Impact { Across::of(call, id)? } else { None };
    let (relation, subject) = (relation.to_string(), Some(call.place(id)));
    let name = graph.node(id).definition.map(|definition| definition.name.as_str());
    notes.extend(if all.is_empty() { call.gaps(name) } else { call.flaws() });
    Ok(Reply::new(Answer { relation, subject, page: items.page, items, outside, across, notes, summary }))
}

fn listing(call: &Call, all: &[Related], layout: Layout) -> Outcome<Listing> {
    let mut items = Listing::new(call, all, call.page(all, LIMIT), layout)?;
    items.explains = call.arguments.flag("explain");
    Ok(items)
}

enum Subject {
    Node(NodeId),
    /// A package or an outside type, which is no node, by its answer.
    Other(Relatives),
}

/// A relation can make sense of a name that is no node, or that only one of its namesakes has a use for.
fn subject(call: &Call, relation: Relation, written: &str, notes: &mut Vec<String>) -> Outcome<Subject> {
    let (graph, control) = (call.graph, call.control);
    if !matches!(relation, Relation::Importers | Relation::Implementations) {
        return Ok(Subject::Node(call.find(written)?));
    }
    let outside_type = || {
        let found = graph.implementations_of_outside(written, control);
        found.map(|found| Some(found).filter(|found| !found.items.is_empty()))
    };
    let other = match (relation, graph.find(written, control)) {
        (Relation::Importers, Err(Error::NotFound { .. } | Error::Folder { .. })) => {
            graph.importers_of_package(written, control)?
        }
        // A module's name stands for what is below it too, whose names it may offer as its own.
        (Relation::Importers, Ok(id)) if id.is_file() && !graph.node(id).file.path.ends_with(written) => {
            graph.importers_of_package(written, control)?
        }
        (Relation::Implementations, Err(Error::NotFound { .. })) => outside_type()?,
        (Relation::Implementations, Err(Error::Ambiguous { candidates, .. })) => {
            let of_kind = |kinds: &[DefKind]| -> Vec<NodeId> {
                let fits = |id: &NodeId| graph.node(*id).definition.is_some_and(|it| kinds.contains(&it.kind));
                candidates.iter().copied().filter(fits).collect()
            };
            let mut meant = of_kind(&[DefKind::Class, DefKind::Interface, DefKind::Trait]);
            if meant.is_empty() {
                meant = of_kind(&[DefKind::Method]);
                meant.retain(|&id| graph.node(id).has(DefFlags::ABSTRACT));
            }
            let others = count(candidates.len() - meant.len().min(1), "other definition");
            notes.push(format!("not meant here: {others} of this name (see find_definition)"));
            match meant[..] {
                [only] => return Ok(Subject::Node(only)),
                [] => outside_type()?,
                _ => None,
            }
        }
        _ => None,
    };
    other.map_or_else(|| call.find(written).map(Subject::Node), |relatives| Ok(Subject::Other(relatives)))
}

/// Arguments given by name overrule what the question says.
fn question(call: &Call) -> Result<Question, ToolError> {
    let text = |name| call.arguments.text(name).map(str::to_owned);
    let relation = call.arguments.text("relation").and_then(|relation| relation.parse().ok());
    let asked = match (call.arguments.text("question").and_then(Question::parse), relation) {
        (Some(asked), relation) => Question { relation: relation.unwrap_or(asked.relation), ..asked },
        (None, Some(relation)) => Question { relation, node: text("question"), to: None },
        (None, None) => {
            return Err(ToolError::invalid(format!(
                "ask as in \"who calls X?\", or pass `node` and a `relation`: {}. To find code by what it does, use \
                 search_code or orient",
                Relation::VARIANTS.join(", ")
            )));
        }
    };
    Ok(Question { node: text("node").or(asked.node), to: text("to").or(asked.to), ..asked })
}

/// A function that is passed around is called from places that no site shows.
pub(super) fn other_uses(call: &Call, id: NodeId, callers: &Relatives) -> Outcome<Vec<String>> {
    let graph = call.graph;
    let Some(definition) = graph.node(id).definition else { return Ok(Vec::new()) };
    let mut places = Vec::new();
    for found in graph.uses(id)? {
        let link = graph.site(found.site).link;
        let counts = match link.kind {
            SiteKind::Value => definition.kind != DefKind::Property,
            SiteKind::Type => callers.items.is_empty(),
            SiteKind::Call | SiteKind::Import | SiteKind::Declaration => false,
        };
        if counts && (found.certainty < Certainty::Unknown || callers.items.is_empty()) {
            places.push(format!("{}:{}", graph.node(found.site.file()), link.line));
        }
    }
    places.dedup();
    Ok(Vec::from_iter(
        (!places.is_empty()).then(|| format!("used without a call (see references): {}", some(places, 3))),
    ))
}

fn unused(call: &Call, scope: Option<&str>) -> Outcome<Reply> {
    let found = call.graph.unused(scope, call.control)?;
    let related = |&(node, doubt): &(NodeId, Option<Doubt>)| {
        Related::new(node, if doubt.is_some() { Certainty::May } else { Certainty::Must })
    };
    let all: Vec<Related> = found.iter().map(related).collect();
    let mut items = listing(call, &all, Layout::Incoming)?;
    for (item, (_, doubt)) in items.items.iter_mut().zip(call.page(&found, LIMIT).0) {
        item.doubt = doubt.map(wording);
    }
    let mut notes = Vec::new();
    if !all.is_empty() {
        notes.push("no site can mean these; uses by strings, templates or generated code would not be seen".to_owned());
    }
    notes.extend(call.gaps(None));
    let (relation, summary) = (Relation::Unused.to_string(), format!("unused: {}", items.tally));
    Ok(Reply::new(Answer {
        relation,
        subject: None,
        page: items.page,
        items,
        outside: Vec::new(),
        across: None,
        notes,
        summary,
    }))
}

pub(super) fn wording(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::Exported => "exported, so other projects may use it",
        Doubt::Imported => "imported or re-exported",
        Doubt::Decorated => "a decorator or attribute may register it",
        Doubt::InString => "a string is its name, and may be used to call it",
        Doubt::InMacro => "a macro has its name, and may use it where it expands",
        Doubt::OutsideBase => "its type has a base outside the project, which may call it",
        Doubt::Overrides => "it implements or overrides another method",
        Doubt::UndeclaredInterface => "it may be called through an interface that its type does not declare",
        Doubt::OtherLanguage => "code in another language has its name, and may use it",
        Doubt::Implicit => "the language or a test runner calls it",
    }
}

impl Report for Answer {
    fn rows(&self) -> usize {
        self.items.items.len().max(self.across.as_ref().map_or(0, Across::rows))
    }

    fn text(&self, rows: usize) -> String {
        let mut text = self
            .subject
            .as_ref()
            .map_or_else(String::new, |subject| format!("{}{}\n", subject.heading(), subject.gloss()));
        put!(text, "{}", self.summary);
        let own = rows.min(self.items.items.len());
        text += &self.items.text(own);
        text += &self.page.footer(own);
        if !self.outside.is_empty() {
            put!(text, "outside the project or unresolved: {}", some(&self.outside, 40));
        }
        text + &lines(&self.notes) + &self.across.as_ref().map(|across| across.text(rows)).unwrap_or_default()
    }
}
