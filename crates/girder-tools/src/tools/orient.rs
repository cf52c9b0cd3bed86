//! `orient`.

use girder_query::{NodeId, Related};
use serde::Serialize;

use super::ask::{IMPACT_DEPTH, other_uses, wording};
use super::impacted::Test;
use super::intent::{Choice, subjects};
use crate::Reply;
use crate::call::Call;
use crate::error::Outcome;
use crate::reply::{Report, TEXT_LIMIT};
use crate::views::{Excerpt, Layout, Listing, Source, count, lines, put, some, test_tally};

/// Code and paths come to about this many bytes a token.
const BYTES_PER_TOKEN: usize = 4;

#[derive(Serialize)]
struct Orientation {
    nodes: Vec<Overview>,
    total: usize,
    #[serde(flatten)]
    choice: Option<Choice>,
}

#[derive(Serialize)]
struct Overview {
    #[serde(flatten)]
    source: Source,
    #[serde(flatten)]
    surroundings: Surroundings,
}

#[derive(Serialize)]
struct Surroundings {
    /// For what is not a function, every user.
    callers: Listing,
    callees: Listing,
    implementations: Listing,
    tests: Vec<Test>,
    impact: Listing,
    totals: Totals,
    notes: Vec<String>,
    #[serde(skip)]
    is_function: bool,
    #[serde(skip)]
    tests_tally: String,
    #[serde(skip)]
    impact_summary: String,
}

#[derive(Serialize)]
struct Totals {
    callers: usize,
    callees: usize,
    implementations: usize,
    tests: usize,
    impact: usize,
}

pub(crate) fn run(call: &Call) -> Outcome<Reply> {
    let (ids, choice) = subjects(call)?;
    let (excerpt, tokens, rows) = match call.arguments.text("detail") {
        Some("overview") => (Excerpt::Header, 200, 2),
        Some("full") => (Excerpt::Usual, 1_500, 12),
        _ => (Excerpt::Usual, 600, 5),
    };
    let room = match call.arguments.integer("budget").filter(|&budget| budget > 0) {
        Some(budget) => {
            let rivals = choice.as_ref().map_or(0, |choice| choice.rivals().len());
            (budget as usize * BYTES_PER_TOKEN).saturating_sub(rivals)
        }
        None => tokens * BYTES_PER_TOKEN * ids.len(),
    };
    let room = room.min(TEXT_LIMIT - 2_000) / ids.len();
    let mut nodes = Vec::new();
    for &id in &ids {
        let source = Source::new(call, id, excerpt)?;
        let mut surroundings = Surroundings::new(call, id, rows)?;
        // The lists give way to the source, down to half of the room, unless their length was asked for.
        if call.arguments.integer("limit").is_none() {
            let spare = room.saturating_sub(source.text().len()).max(room / 2);
            for rows in (0..rows as usize).rev() {
                if surroundings.text().len() > spare {
                    surroundings.truncate(rows);
                }
            }
        }
        let source = source.fitted(room.saturating_sub(surroundings.text().len()).max(room / 2), true);
        nodes.push(Overview { source, surroundings });
    }
    Ok(Reply::new(Orientation { total: nodes.len(), nodes, choice }))
}

impl Surroundings {
    fn new(call: &Call, id: NodeId, rows: u32) -> Outcome<Self> {
        let (graph, control) = (call.graph, call.control);
        let depth = call.arguments.bound("depth", 1);
        let is_function = graph.node(id).definition.is_some_and(|definition| definition.kind.is_function());
        let callers = if is_function { graph.callers(id, depth, control)? } else { graph.references(id)? };
        let mut notes = if is_function { other_uses(call, id, &callers)? } else { Vec::new() };
        if callers.items.is_empty() {
            notes.extend(graph.doubt(id)?.map(|doubt| wording(doubt).to_owned()));
        }
        // What all the members of a type or a file call says little about the whole.
        let is_whole = graph.node(id).definition.is_none_or(|definition| definition.kind.is_type());
        let callees = if is_whole { Vec::new() } else { graph.callees(id, depth, control)?.items };
        let implementations = graph.implementations(id)?.items;
        let impact = graph.impact(id, depth.max(IMPACT_DEPTH), control)?.items;
        let selection = graph.tests_of(&[id], control)?;
        let listing = |all: &[Related], layout| Listing::new(call, all, call.page(all, rows), layout);
        let listed_callers = listing(&callers.items, Layout::Incoming)?;
        notes.extend(if callers.items.is_empty() { call.gaps(Some(graph.node(id).name())) } else { call.flaws() });
        Ok(Self {
            callers: listed_callers,
            callees: listing(&callees, Layout::Outgoing)?,
            implementations: listing(&implementations, Layout::Incoming)?,
            tests: call.page(&selection.tests, rows).0.iter().map(|&test| Test::new(call, &selection, test)).collect(),
            impact: listing(&impact, Layout::Incoming)?,
            totals: Totals {
                callers: callers.items.len(),
                callees: callees.len(),
                implementations: implementations.len(),
                tests: selection.tests.len(),
                impact: impact.len(),
            },
            notes,
            is_function,
            tests_tally: test_tally(selection.tests.iter().map(|test| test.certainty)),
            impact_summary: impact_summary(call, &impact),
        })
    }

    fn truncate(&mut self, rows: usize) {
        for listing in [&mut self.callers, &mut self.callees, &mut self.implementations] {
            listing.items.truncate(rows);
        }
        self.tests.truncate(rows);
    }

    fn text(&self) -> String {
        let mut text = String::new();
        let mut section = |title: &str, tally: &str, (shown, total): (usize, usize), rows: String| {
            let cut = if shown < total && shown > 0 { format!("; {shown} shown") } else { String::new() };
            put!(text, "{title}: {tally}{cut}");
            text += &rows;
            shown < total
        };
        let mut is_cut = false;
        for (title, listing, always) in [
            (if self.is_function { "callers" } else { "references" }, &self.callers, true),
            ("callees", &self.callees, false),
            ("implementations", &self.implementations, false),
        ] {
            let shown = listing.items.len();
            if always || listing.page.total > 0 {
                is_cut |= section(title, &listing.tally, (shown, listing.page.total), listing.text(shown));
            }
        }
        is_cut |= section("tests", &self.tests_tally, (self.tests.len(), self.totals.tests), Test::text(&self.tests));
        put!(text, "impact: {}", self.impact_summary);
        text += &lines(&self.notes);
        if is_cut {
            text += "the rest: limit 0, ask_codebase or impacted_tests\n";
        }
        text
    }
}

/// How far a change spreads outside the tests, which have a list of their own.
fn impact_summary(call: &Call, impact: &[Related]) -> String {
    let nodes: Vec<_> =
        impact.iter().map(|item| call.graph.node(item.node)).filter(|node| !node.is_test_code()).collect();
    let files: indexmap::IndexSet<&str> = nodes.iter().map(|node| node.file.path.as_str()).collect();
    match impact.iter().map(|item| item.depth).max().filter(|_| !nodes.is_empty()) {
        Some(depth) => {
            format!(
                "{} within {}, in {}",
                count(nodes.len(), "definition"),
                count(depth as usize, "step"),
                some(files, 2)
            )
        }
        None => "none outside tests".to_owned(),
    }
}

impl Report for Orientation {
    fn rows(&self) -> usize {
        self.nodes.len()
    }

    fn text(&self, rows: usize) -> String {
        let nodes: Vec<String> =
            self.nodes[..rows].iter().map(|it| it.source.text() + &it.surroundings.text()).collect();
        let rest = self.nodes[rows..].iter().map(|overview| &overview.source.place.node);
        let rest =
            if rows < self.total { format!("no room; ask again for {}\n", some(rest, 10)) } else { String::new() };
        let (opening, rivals) =
            self.choice.as_ref().map(|choice| (choice.opening(), choice.rivals())).unwrap_or_default();
        [opening, nodes.join("\n"), rest, rivals].concat()
    }
}
