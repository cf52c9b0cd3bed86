//! Finding pages by words, by meaning, or by both.

mod words;

use std::collections::HashMap;

use girder_embed::{Embedder, Patience, Setting};
use girder_index::Control;
use serde::{Deserialize, Serialize};

use self::words::{Index, folded, terms};
use crate::{Error, Memory, Page, Result};

/// A page is as near as its nearest passage of about this size.
const PASSAGE_BYTES: usize = 800;
const NEAREST_PAGES: usize = 10;
/// Reciprocal rank fusion's usual constant.
const FUSION: f64 = 60.0;
const SNIPPET_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SearchMode {
    Fts,
    Semantic,
    Hybrid,
}

#[derive(Clone, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub page: Page,
    pub snippet: String,
}

impl Memory {
    pub(crate) fn sync_index(&self, pages: &[Page]) -> Result<()> {
        Index::of(pages, &self.cache(words::EXTENSION)).map(drop)
    }

    /// The best first, and a warning if meaning was wanted and could not be had.
    pub fn search(
        &self,
        pages: &[Page],
        query: &str,
        mode: Option<SearchMode>,
        control: &Control,
    ) -> Result<(Vec<Hit>, Option<String>)> {
        let mode = mode.or(self.settings.search);
        let (mut rankings, mut warning) = (Vec::new(), None);
        if mode != Some(SearchMode::Semantic) && !pages.is_empty() {
            let found = Index::of(pages, &self.cache(words::EXTENSION))?.search(query, pages)?;
            let mut ranked: Vec<_> =
                (0..pages.len()).filter_map(|at| Some((at, *found.get(&pages[at].name)?))).collect();
            ranked.sort_by(|(one, a), (other, b)| {
                let is_archived = |&at: &usize| pages[at].is_archived();
                b.0.cmp(&a.0).then(is_archived(one).cmp(&is_archived(other))).then(b.1.total_cmp(&a.1))
            });
            rankings.push(ranked.into_iter().map(|(at, _)| at).collect());
        }
        let no_model = || Error::Meaning("no model is chosen; run `girder embeddings local`".to_owned());
        match (
            mode,
            (mode != Some(SearchMode::Fts))
                .then(|| self.by_meaning(pages, query, control))
                .transpose()
                .map(Option::flatten),
        ) {
            (_, Ok(Some(ranked))) => rankings.push(ranked),
            (Some(SearchMode::Semantic), failed) => return Err(failed.err().unwrap_or_else(no_model)),
            (Some(SearchMode::Hybrid), Ok(None)) => warning = Some(no_model().to_string()),
            (_, outcome) => warning = outcome.err().map(|error| error.to_string()),
        }
        let mut scores = HashMap::<usize, f64>::new();
        for (at, rank) in rankings.into_iter().flat_map(|ranked: Vec<usize>| ranked.into_iter().zip(0..)) {
            *scores.entry(at).or_default() += 1.0 / (FUSION + f64::from(rank));
        }
        let mut ranked: Vec<_> = scores.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let hit = |(at, _): (usize, f64)| Hit { page: pages[at].clone(), snippet: snippet(&pages[at].content, query) };
        Ok((ranked.into_iter().map(hit).collect(), warning))
    }

    /// Positions among the pages. None if no model is chosen.
    fn by_meaning(&self, pages: &[Page], query: &str, control: &Control) -> Result<Option<Vec<usize>>> {
        let Some(embedder) = Embedder::open(&self.home, &Setting::read(&self.home)?)? else { return Ok(None) };
        let patience = Patience { is_hurried: true, is_cancelled: &|| control.is_cancelled() };
        let (owners, passages): (Vec<usize>, Vec<String>) = pages
            .iter()
            .enumerate()
            .flat_map(|(at, page)| passages(page).into_iter().map(move |text| (at, text)))
            .unzip();
        let texts: Vec<&str> = passages.iter().map(String::as_str).collect();
        embedder.compute(&texts, patience, &|_, _| {})?;
        let vectors = embedder.saved(&texts.iter().map(|text| embedder.key(text)).collect::<Vec<_>>())?;
        let wanted = embedder.queries(&[query], patience)?.remove(0);
        let mut nearness = vec![f32::MIN; pages.len()];
        for (at, vector) in owners.into_iter().zip(vectors) {
            let similarity = vector.and_then(|vector| vector.similarity(&wanted));
            nearness[at] =
                nearness[at].max(similarity.ok_or_else(|| Error::Meaning("a vector is missing".to_owned()))?);
        }
        // Every page is at some distance, so only those that are nearly as near as the best count.
        let best = nearness.iter().copied().fold(0.0, f32::max);
        let mut ranked: Vec<usize> =
            (0..pages.len()).filter(|&at| nearness[at] > 0.0 && nearness[at] >= best * 0.7).collect();
        ranked.sort_by(|&a, &b| nearness[b].total_cmp(&nearness[a]));
        ranked.truncate(NEAREST_PAGES);
        Ok(Some(ranked))
    }
}

fn passages(page: &Page) -> Vec<String> {
    let start = || format!("{}. ", page.title);
    let mut passages = vec![start()];
    for word in page.content.split_whitespace() {
        if passages.last().is_some_and(|last| last.len() > page.title.len() + PASSAGE_BYTES) {
            passages.push(start());
        }
        passages.last_mut().into_iter().for_each(|last| last.extend([word, " "]));
    }
    passages
}

/// The line with the most of the query's terms, going by how they start; or else the first that is no heading.
fn snippet(content: &str, query: &str) -> String {
    let query = folded(query);
    let starts: Vec<String> = terms(&query).take(32).map(|term| term.chars().take(4).collect()).collect();
    let rate = |line: &&str| {
        let plain = folded(line);
        std::cmp::Reverse((starts.iter().filter(|start| plain.contains(*start)).count(), !line.starts_with('#')))
    };
    let line = content.lines().map(str::trim).filter(|line| !line.is_empty()).min_by_key(rate).unwrap_or_default();
    let lower = line.to_lowercase();
    let first =
        starts.iter().filter_map(|start| lower.find(start)).min().filter(|_| line.len() > SNIPPET_BYTES).unwrap_or(0);
    let from = line.floor_char_boundary(first.saturating_sub(SNIPPET_BYTES / 4));
    let to = line.floor_char_boundary(from + SNIPPET_BYTES);
    format!("{}{}{}", if from > 0 { "…" } else { "" }, &line[from..to], if to < line.len() { "…" } else { "" })
}
