//! `search_code`.

use std::collections::BTreeSet;

use girder_index::Field;
use girder_model::RegionKinds;
use girder_query::{Filter, Pattern, WordMatch};
use indexmap::IndexSet;
use serde::Serialize;

use crate::call::Call;
use crate::error::Outcome;
use crate::reply::{Page, Report};
use crate::tools::ranking::rank;
use crate::views::{Declared, by_file, line_at, lines, put, some};
use crate::{Reply, ToolError};

/// How many matching lines of one definition are quoted; the rest are given by number.
const QUOTED_LINES: usize = 5;
const RANKED_ROWS: u32 = 10;
const WORDS_OF_A_REASON: usize = 5;
const EXACT: &str = "exact name";

#[derive(Serialize)]
struct Hits {
    hits: Vec<Hit>,
    #[serde(flatten)]
    page: Page,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Hit {
    #[serde(flatten)]
    declared: Declared,
    score: f64,
    /// Where it has the words.
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    matches: Vec<Match>,
}

#[derive(Serialize)]
struct Match {
    line: u32,
    text: String,
}

pub(crate) fn run(call: &Call) -> Outcome<Reply> {
    let query = call.arguments.text("query").unwrap_or_default();
    let filter = filter(call)?;
    let regions = regions(call)?;
    let mode = call.arguments.text("mode").unwrap_or(if regions.is_empty() { "symbols" } else { "text" });
    if mode == "symbols" && !regions.is_empty() {
        return Err(ToolError::invalid("`regions` needs mode `text` or `regex`").into());
    }
    let mut hits = Vec::new();
    let page = if mode == "symbols" {
        let ranking = rank(call, query, &filter, call.window(RANKED_ROWS).end)?;
        let ((shown, page), matches_of) = (call.page(&ranking.hits, RANKED_ROWS), call.graph.word_matches(query)?);
        for hit in shown {
            call.graph.outline(hit.node)?;
            let why = Some(if hit.is_exact() { EXACT.to_owned() } else { why(&matches_of(hit.node)) });
            let score = (hit.score * 1000.0).round() / 1000.0;
            hits.push(Hit { declared: Declared::of(call, hit.node)?, score, why, matches: Vec::new() });
        }
        Page { total: ranking.total, ..page }
    } else {
        let all = call.graph.search_text(&pattern(query, mode == "regex")?, regions, &filter, call.control)?;
        let (shown, page) = call.page(&all, 30);
        for hit in shown {
            let text = call.readable(hit.node)?;
            let matches = hit
                .matches
                .iter()
                .map(|&(line, offset)| Match { line, text: line_at(text.text(), text.offset(offset)) })
                .collect();
            hits.push(Hit {
                declared: Declared::of(call, hit.node)?,
                score: hit.matches.len() as f64,
                why: None,
                matches,
            });
        }
        page
    };
    let mut notes = Vec::new();
    if page.total == 0 {
        notes.push(match mode {
            "symbols" => "no definition has any of these words; mode `text` matches parts of words".to_owned(),
            _ => "no match; lock files, bulk data and files in no supported language are not searched".into(),
        });
        notes.extend(call.gaps(Some(query)));
    } else {
        notes.extend(call.partly_parsed());
    }
    Ok(Reply::new(Hits { hits, page, notes }))
}

pub(super) fn filter<'a>(call: &Call<'a>) -> Result<Filter<'a>, ToolError> {
    let language = call.arguments.text("language");
    let known: BTreeSet<&str> = girder_lang::languages().iter().map(|language| language.name).collect();
    if let Some(language) = language.filter(|language| !known.contains(language)) {
        return Err(ToolError::invalid(format!(
            "`language` must be one of: {}; got {language:?}",
            some(known, usize::MAX)
        )));
    }
    Ok(Filter { path: call.arguments.text("path"), language, exclude_tests: call.arguments.flag("exclude_tests") })
}

fn pattern(query: &str, is_regex: bool) -> Result<Pattern, ToolError> {
    if query.contains('\n') {
        return Err(ToolError::invalid("`query` is matched within single lines; pass one line of it"));
    }
    let pattern = if is_regex { Pattern::regex(query) } else { Pattern::text(query) };
    pattern
        .map_err(|error| ToolError::invalid(format!("{error}\nmend `query`, or use mode `text` to match it literally")))
}

fn regions(call: &Call) -> Result<RegionKinds, ToolError> {
    let searched = !RegionKinds::OUTPUT;
    let kinds = |name: &String| {
        RegionKinds::from_name(&name.to_uppercase()).filter(|&kind| searched.contains(kind)).ok_or_else(|| {
            let known = searched.iter_names().map(|(known, _)| known.to_lowercase());
            ToolError::invalid(format!("`regions` takes: {}; got {name:?}", some(known, usize::MAX)))
        })
    };
    call.arguments.texts("regions").iter().map(kinds).collect()
}

/// Such as `name: parse header; body: weight`.
fn why(matches: &[WordMatch]) -> String {
    let parts: [(_, &[Field]); 4] = [
        ("name", &[Field::Name]),
        ("signature", &[Field::Signature]),
        ("doc", &[Field::Summary, Field::Doc]),
        ("body", &[Field::Prose, Field::Code]),
    ];
    let parts = parts.into_iter().filter_map(|(part, fields)| {
        let words = matches.iter().filter(|found| fields.contains(&found.field)).map(|found| &*found.word);
        let words: Vec<_> = words.collect::<IndexSet<_>>().into_iter().take(WORDS_OF_A_REASON).collect();
        (!words.is_empty()).then(|| format!("{part}: {}", words.join(" ")))
    });
    parts.reduce(|all, part| all + "; " + &part).unwrap_or_else(|| "meaning".to_owned())
}

impl Hit {
    fn rows(&self) -> String {
        let Some((first, others)) = self.matches.split_first() else {
            return self.declared.row() + &self.why.as_ref().map_or(String::new(), |why| format!("  ({why})"));
        };
        let mut text = match &self.declared.place.qualified {
            Some(name) if first.line != self.declared.place.line || !first.text.contains(name) => {
                format!("{} {name}: {}\n", first.line, first.text)
            }
            _ => format!("{} {}\n", first.line, first.text),
        };
        let (quoted, rest) = others.split_at(others.len().min(QUOTED_LINES - 1));
        quoted.iter().for_each(|found| put!(text, "{} {}", found.line, found.text));
        if !rest.is_empty() {
            put!(text, "also {}", some(rest.iter().map(|found| found.line), 40));
        }
        text
    }
}

impl Report for Hits {
    fn rows(&self) -> usize {
        self.hits.len()
    }

    fn text(&self, rows: usize) -> String {
        // Only neighbours share a file's line, so that the order of rank is kept.
        let runs = self.hits[..rows].chunk_by(|a, b| a.declared.place.file == b.declared.place.file);
        let hits: String =
            runs.map(|run| by_file(run.iter().map(|hit| (&*hit.declared.place.file, hit.rows())))).collect();
        hits + &self.page.footer(rows) + &lines(&self.notes)
    }
}
