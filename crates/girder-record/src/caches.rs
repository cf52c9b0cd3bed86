//! The tests that need a function although a cache spared them from running it.
//!
//! Where tests share a process, only the first to miss a cache runs what fills it. Any of the others would, alone.

use girder_index::split_words;
use girder_query::{Node, NodeId};
use rustc_hash::FxHashSet;

use crate::reading::Runs;
use crate::{Reading, Result};

/// The words by which code that keeps a result is known.
const CACHE_WORDS: &[&str] = &["cache", "cached", "caches", "memo", "memoize", "memoized", "lazy", "singleton"];
/// A cached property that more tests than this have filled is taken to be of objects that each test makes anew.
const MAX_PROPERTY_FILLS: usize = 8;

enum Cache {
    /// A decorator: a hit does not enter the function.
    Around,
    /// A hit enters the function, and spares what it calls.
    Inside,
}

impl Reading<'_> {
    /// The runs that reached a cache which `function` may have filled in one of its own `runs`.
    pub(crate) fn runs_behind_caches(&mut self, function: NodeId, runs: &Runs) -> Result<Runs> {
        let mut found = Runs::new();
        let shared: Runs = runs.iter().copied().filter(|&run| self.record.contents.runs[run as usize].shared).collect();
        let (mut pending, mut visited) = (vec![(function, runs.clone())], FxHashSet::from_iter([function]));
        while let Some((callee, callee_runs)) = pending.pop() {
            let node = self.graph.node(callee);
            if callee_runs.is_disjoint(&shared) || node.is_test() {
                continue;
            }
            let cache = self.cache_of(node, callee_runs.len())?;
            // Whatever the code looks like, running just once is how a cache with one entry shows.
            let ran_once = runs.len() == 1 && callee_runs == *runs;
            for user in self.graph.references(callee)?.items {
                let user_runs = self.evidence(self.graph.node(user.node))?.runs;
                if matches!(cache, Some(Cache::Around)) || ran_once && !user_runs.is_disjoint(runs) {
                    found.extend(&user_runs);
                }
                if visited.insert(user.node) {
                    pending.push((user.node, user_runs));
                }
            }
            if cache.is_some() {
                found.extend(callee_runs);
            }
        }
        Ok(found)
    }

    fn cache_of(&self, node: Node, fills: usize) -> Result<Option<Cache>> {
        let Some(definition) = node.definition else { return Ok(None) };
        let text = self.graph.text(node.id)?;
        let part = |start: u32, end: u32| text.get(start as usize..end as usize).unwrap_or_default();
        let speaks_of_cache = |code: &str| split_words(code).iter().any(|word| CACHE_WORDS.contains(&word.as_str()));
        let head = part(definition.span.start, definition.signature.end);
        let mut decorators = head.lines().filter(|line| line.trim_start().starts_with('@'));
        if decorators.any(|line| speaks_of_cache(line) && (fills <= MAX_PROPERTY_FILLS || !line.contains("property"))) {
            return Ok(Some(Cache::Around));
        }
        let body = part(definition.signature.end.max(definition.doc.end), definition.span.end);
        let sets_global = body.lines().any(|line| line.trim_start().starts_with("global "));
        Ok((sets_global || speaks_of_cache(body)).then_some(Cache::Inside))
    }
}
