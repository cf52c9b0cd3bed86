//! Finding definitions by their words, and lines by a pattern.

use std::collections::BTreeMap;

use girder_index::{Control, split_words};
use girder_model::{DefFlags, DefKind};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::proceed;
use crate::{Graph, Node, NodeId, Result};

/// The words of a description that say nothing about code.
const FILLER: &[&str] = &[
    "a", "an", "and", "are", "as", "at", "be", "by", "do", "does", "for", "from", "how", "in", "into", "is", "it",
    "its", "of", "on", "or", "that", "the", "this", "to", "what", "when", "where", "which", "with",
];

/// Which code a search looks at.
#[derive(Default)]
pub struct Filter<'a> {
    /// A folder, a file or a glob.
    pub path: Option<&'a str>,
    pub language: Option<&'a str>,
    pub exclude_tests: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub node: NodeId,
    /// From 2 if the query is its name, from 1 if it has every word and is not test code, and below 1 otherwise.
    pub score: f64,
    /// How well its words match, comparable within one search.
    pub strength: f64,
}

impl Hit {
    pub fn is_exact(&self) -> bool {
        self.score >= 2.0
    }

    pub fn has_all_words(&self) -> bool {
        self.score >= 1.0
    }
}

/// The matching lines whose innermost definition is `node`.
pub struct TextHit {
    pub node: NodeId,
    /// Each line's number, and the offset of its first match.
    pub matches: Vec<(u32, usize)>,
}

impl Graph {
    /// Every definition that has one of a query's words, the best first.
    pub fn search(&self, query: &str, filter: &Filter, control: &Control) -> Result<Vec<Hit>> {
        let files = self.searched(filter)?;
        let mut words = split_words(query);
        if words.iter().any(|word| !FILLER.contains(&word.as_str())) {
            words.retain(|word| !FILLER.contains(&word.as_str()));
        }
        let matching = |all| self.snapshot().search(&words, all, 0);
        let complete: FxHashSet<_> = matching(true)?.into_iter().map(|(target, _)| target).collect();
        let mut found = FxHashMap::default();
        for (target, relevance) in matching(false)? {
            proceed(control)?;
            if let Some(id) = self.node_of(target)? {
                let tier = complete.contains(&target) && !self.node(id).is_test_code();
                found.insert(id, (f64::from(tier), relevance));
            }
        }
        for id in self.find_by_name(query.trim())? {
            found.insert(id, (2.0, 10.0));
        }
        let mut hits = Vec::new();
        for (id, (tier, relevance)) in found {
            let node = self.node(id);
            if files.contains(&id.file()) && !(filter.exclude_tests && node.is_test_code()) {
                let strength = relevance * weight(node);
                hits.push(Hit { node: id, score: tier + strength / (strength + 10.0), strength });
            }
        }
        hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.node.cmp(&b.node)));
        Ok(hits)
    }

    /// The lines where a pattern matches, by definition, with test code last.
    pub fn search_text(&self, pattern: &Regex, filter: &Filter, control: &Control) -> Result<Vec<TextHit>> {
        let files = self.searched(filter)?;
        let mut hits =
            self.gather(control, |file| if files.contains(&file) { self.matches(file, pattern) } else { Ok(vec![]) })?;
        hits.retain(|hit| !(filter.exclude_tests && self.node(hit.node).is_test_code()));
        hits.sort_by_cached_key(|hit| self.node(hit.node).is_test_code());
        Ok(hits)
    }

    fn matches(&self, file: NodeId, pattern: &Regex) -> Result<Vec<TextHit>> {
        let text = self.text(file)?;
        if !pattern.is_match(&text) {
            return Ok(Vec::new());
        }
        let mut hits = BTreeMap::<NodeId, Vec<(u32, usize)>>::new();
        let mut upcoming = self.definitions(file)?.filter_map(|node| Some((node.id, node.definition?.span))).peekable();
        let mut open = Vec::new();
        let mut start = 0;
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            if let Some(found) = pattern.find(line.trim_end_matches(['\r', '\n'])) {
                // Indentation lies before a definition's span and still belongs to it.
                let offset = start + found.start().max(line.len() - line.trim_start().len()).min(line.trim_end().len());
                open.extend(std::iter::from_fn(|| upcoming.next_if(|(_, span)| span.start as usize <= offset)));
                open.retain(|(_, span)| span.contains(offset as u32));
                hits.entry(open.last().map_or(file, |&(id, _)| id)).or_default().push((number, offset));
            }
            start += line.len();
        }
        Ok(hits.into_iter().map(|(node, matches)| TextHit { node, matches }).collect())
    }

    fn searched(&self, filter: &Filter) -> Result<FxHashSet<NodeId>> {
        let files = filter.path.map_or_else(|| Ok(self.files().collect()), |path| self.files_matching(path))?;
        let wanted = |file: &NodeId| filter.language.is_none_or(|language| self.file(*file).language.name == language);
        Ok(files.into_iter().filter(wanted).collect())
    }
}

/// How likely a kind of code is to be what a search is after.
fn weight(node: Node) -> f64 {
    let kind = match node.definition.map(|definition| definition.kind) {
        Some(kind) if kind.is_function() || kind.is_type() => 1.0,
        Some(DefKind::Constant | DefKind::Variable | DefKind::Test) => 0.8,
        _ => 0.6,
    };
    let minor = if node.has(DefFlags::LOCAL | DefFlags::OVERLOAD) { 0.7 } else { 1.0 };
    let test = if node.is_test_code() { 0.4 } else { 1.0 };
    kind * minor * test
}
