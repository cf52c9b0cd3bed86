//! The tests that need a function although a cache spared them from running it.
//!
//! Where tests share a process, only the first to miss a cache runs what fills it. Any of the others would, alone.

use girder_query::{Node, NodeId};
use rustc_hash::FxHashSet;

use crate::reading::{Runs, declaration};
use crate::{Reading, Result};

/// Parts of the words by which code that keeps a result is known.
const CACHE_WORDS: &[&str] = &["cache", "memo", "lazy", "singleton", "global "];

impl Reading<'_> {
    /// The runs that reached a cache which `function` may have filled in one of its own `runs`.
    pub(crate) fn runs_behind_caches(&mut self, function: NodeId, runs: &Runs) -> Result<Runs> {
        let mut found = Runs::new();
        let shared: Runs = runs.iter().copied().filter(|&run| self.record.contents.runs[run as usize].shared).collect();
        if shared.is_empty() {
            return Ok(found);
        }
        let (mut pending, mut visited) = (vec![(function, runs.clone())], FxHashSet::from_iter([function]));
        while let Some((callee, callee_runs)) = pending.pop() {
            let (is_wrapped, keeps_results) = self.signs_of_cache(self.graph.node(callee))?;
            let ran_once = callee_runs.len() == 1;
            for user in self.graph.references(callee)?.items {
                let user_runs = self.evidence(self.graph.node(user.node))?.runs;
                let may_have_called = !user_runs.is_disjoint(&shared);
                if is_wrapped || ran_once && may_have_called {
                    found.extend(&user_runs);
                }
                if may_have_called && visited.insert(user.node) {
                    pending.push((user.node, user_runs));
                }
            }
            if keeps_results {
                found.extend(callee_runs);
            }
        }
        Ok(found)
    }

    /// Whether a function's decorators speak of a cache, and whether its code does.
    fn signs_of_cache(&self, node: Node) -> Result<(bool, bool)> {
        let Some(definition) = node.definition else { return Ok((false, false)) };
        let text = self.graph.text(node.id)?;
        let speaks_of_cache = |code: &str| {
            let code = code.to_lowercase();
            CACHE_WORDS.iter().any(|word| code.contains(word))
        };
        let body = text.get(definition.signature.end.max(definition.doc.end) as usize..definition.span.end as usize);
        Ok((speaks_of_cache(&declaration(definition, &text)), body.is_some_and(speaks_of_cache)))
    }
}
