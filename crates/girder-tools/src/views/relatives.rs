//! A list of related nodes with the sites that relate them.

use std::collections::HashMap;

use girder_model::Certainty;
use girder_query::{Related, Use};
use serde::Serialize;

use super::{Place, by_file, line_at, put, some, tally};
use crate::call::Call;
use crate::error::Outcome;
use crate::reply::Page;

/// How many lines of one user are quoted; the rest are given by number.
const QUOTED_SITES: usize = 3;
/// Above this many candidates, a guessed callee is one line and not a list.
const LISTED_GUESSES: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// The items hold the sites, which are quoted.
    Incoming,
    /// The sites lead to the items.
    Outgoing,
    /// Each item leads to the next.
    Chain,
}

#[derive(Serialize)]
pub(crate) struct Item {
    #[serde(flatten)]
    pub place: Place,
    pub certainty: Certainty,
    depth: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<Place>,
    sites: Vec<Site>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<&'static str>,
}

#[derive(Serialize)]
struct Site {
    file: String,
    line: u32,
    name: String,
    kind: String,
    certainty: Certainty,
    rule: String,
    text: String,
}

/// Serialises as its items.
#[derive(Serialize)]
#[serde(transparent)]
pub(crate) struct Listing {
    pub items: Vec<Item>,
    #[serde(skip)]
    pub page: Page,
    /// Of the whole list.
    #[serde(skip)]
    pub tally: String,
    #[serde(skip)]
    layout: Layout,
    /// How many items of the whole list are guesses for each name.
    #[serde(skip)]
    guesses: HashMap<String, usize>,
}

impl Listing {
    pub(crate) fn new(
        call: &Call,
        all: &[Related],
        (shown, page): (&[Related], Page),
        layout: Layout,
    ) -> Outcome<Self> {
        let mut items = Vec::new();
        for related in shown {
            items.push(Item {
                place: call.place(related.node),
                certainty: related.certainty,
                depth: related.depth,
                via: related.via.map(|via| call.place(via)),
                sites: related.uses.iter().map(|&found| Site::of(call, found)).collect::<Outcome<_>>()?,
                doubt: None,
            });
        }
        let mut guesses = HashMap::new();
        for related in all.iter().filter(|related| related.certainty == Certainty::Unknown) {
            if let Some(found) = related.uses.first().filter(|_| layout == Layout::Outgoing) {
                *guesses.entry(call.graph.site(found.site).answer.name.clone()).or_default() += 1;
            }
        }
        Ok(Self { items, page, tally: tally(all.iter().map(|related| related.certainty)), layout, guesses })
    }

    /// The first `rows` items, under a heading wherever their distance, certainty or doubt changes.
    pub(crate) fn text(&self, rows: usize) -> String {
        let items = &self.items[..rows.min(self.items.len())];
        if self.layout == Layout::Chain {
            return items.iter().map(Item::step).collect();
        }
        let mut text = String::new();
        for group in items.chunk_by(|a, b| (a.depth, a.certainty, a.doubt) == (b.depth, b.certainty, b.doubt)) {
            let first = &group[0];
            let distance = (first.depth > 1).then(|| format!("{} steps away", first.depth));
            let certainty = match first.certainty {
                Certainty::May => Some("may"),
                Certainty::Unknown if first.sites.is_empty() || first.depth > 1 => Some("unknown"),
                Certainty::Unknown => Some("unknown (fits by name only)"),
                _ => None,
            };
            let heading: Vec<&str> = [distance.as_deref(), first.doubt.or(certainty)].into_iter().flatten().collect();
            if !heading.is_empty() {
                put!(text, "{}:", heading.join(", "));
            }
            let (crowded, listed): (Vec<&Item>, Vec<&Item>) = group.iter().partition(|item| self.crowd(item).is_some());
            text += &by_file(listed.into_iter().map(|item| (item.place.file.as_str(), item.rows(self.layout))));
            let crowded: indexmap::IndexSet<String> = crowded.into_iter().filter_map(|item| self.crowd(item)).collect();
            if !crowded.is_empty() {
                put!(text, "{}", some(crowded, usize::MAX));
            }
        }
        text
    }

    /// What stands for a guessed callee that is one of many.
    fn crowd(&self, item: &Item) -> Option<String> {
        let name = &item.sites.first().filter(|_| item.certainty == Certainty::Unknown)?.name;
        let candidates = self.guesses.get(name).filter(|&&candidates| candidates > LISTED_GUESSES)?;
        Some(format!("{name} ({candidates} candidates)"))
    }
}

impl Item {
    fn rows(&self, layout: Layout) -> String {
        let label = self.place.title();
        let via = self.via.as_ref().map_or_else(String::new, |via| format!("  via {}", via.short()));
        let mut sites: Vec<&Site> = self.sites.iter().collect();
        sites.dedup_by_key(|site| site.line);
        if layout == Layout::Outgoing && self.place.qualified.is_none() {
            return some(self.sites.iter().map(|site| &site.name).collect::<indexmap::IndexSet<_>>(), 12);
        }
        if layout == Layout::Outgoing || sites.is_empty() {
            return format!("{} {label}{via}", self.place.line);
        }
        let mut text = String::new();
        let (quoted, rest) = sites.split_at(sites.len().min(QUOTED_SITES));
        for (position, site) in quoted.iter().enumerate() {
            let doubt = if site.certainty > self.certainty { format!("  ({})", site.certainty) } else { String::new() };
            match position {
                0 if self.place.qualified.is_some() => put!(text, "{} {label}: {}{doubt}", site.line, site.text),
                _ => put!(text, "{} {}{doubt}", site.line, site.text),
            }
        }
        if !rest.is_empty() {
            put!(text, "also {}", some(rest.iter().map(|site| site.line), 40));
        }
        text
    }

    fn step(&self) -> String {
        match self.sites.iter().min_by_key(|site| site.certainty) {
            None => format!("{}  line {}\n", self.place.node, self.place.line),
            Some(site) if site.certainty == Certainty::Must => {
                format!("{}\n  {} {}\n", self.place.node, site.line, site.text)
            }
            Some(site) => format!("{}\n  {} {}  ({})\n", self.place.node, site.line, site.text, site.certainty),
        }
    }
}

impl Site {
    fn of(call: &Call, found: Use) -> Outcome<Self> {
        let site = call.graph.site(found.site);
        Ok(Self {
            file: call.graph.node(found.site.file()).file.path.clone(),
            line: site.link.line,
            name: site.answer.name.clone(),
            kind: site.link.kind.to_string(),
            certainty: found.certainty,
            rule: site.answer.rule.to_string(),
            text: line_at(&call.text(found.site.file())?, site.link.offset as usize),
        })
    }
}
