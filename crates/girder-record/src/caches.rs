//! The tests that need a function although a cache spared them from running it.
//!
//! Where tests share a process, only the first to miss a cache runs what fills it. Any of the others would, alone.

use std::collections::hash_map::Entry;

use girder_index::split_words;
use girder_query::{Node, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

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

/// A function on the way up from one that ran.
struct Step {
    cache: Option<Cache>,
    users: Vec<NodeId>,
}

impl Reading<'_> {
    /// The runs that reached a cache which one of the functions may have filled in a run of its own.
    pub(crate) fn runs_behind_caches(&mut self, functions: &[NodeId]) -> Result<Runs> {
        let (mut steps, mut spared) = (FxHashMap::default(), FxHashSet::default());
        for &function in functions {
            spared.extend(self.in_front_of(function, &mut steps)?);
        }
        let mut runs = Runs::new();
        for function in spared {
            runs.extend(&self.evidence(function)?.runs);
        }
        Ok(runs)
    }

    /// The functions that may hit such a cache. `steps` keeps what does not depend on `function`.
    fn in_front_of(&mut self, function: NodeId, steps: &mut FxHashMap<NodeId, Step>) -> Result<Vec<NodeId>> {
        let runs = &self.evidence(function)?.runs;
        let shared: Runs = runs.iter().copied().filter(|&run| self.record.contents.runs[run as usize].shared).collect();
        let (mut found, mut pending, mut visited) = (Vec::new(), vec![function], FxHashSet::from_iter([function]));
        while let Some(callee) = pending.pop() {
            let (node, callee_runs) = (self.graph.node(callee), &self.evidence(callee)?.runs);
            if callee_runs.is_disjoint(&shared) || node.is_test() {
                continue;
            }
            let Step { cache, users } = match steps.entry(callee) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => slot.insert(Step {
                    cache: self.cache_of(node, callee_runs.len())?,
                    users: self.graph.references(callee)?.items.iter().map(|user| user.node).collect(),
                }),
            };
            // Whatever the code looks like, running just once is how a cache with one entry shows.
            let ran_once = runs.len() == 1 && callee_runs == runs;
            for &user in &*users {
                if matches!(cache, Some(Cache::Around)) || ran_once && !self.evidence(user)?.runs.is_disjoint(runs) {
                    found.push(user);
                }
                pending.extend(visited.insert(user).then_some(user));
            }
            found.extend(cache.is_some().then_some(callee));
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
