//! The order of selected tests.

use girder_index::split_words;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::impact::Reach;
use crate::paths::stem_of;
use crate::{Graph, NodeId, Reached};

/// How many tests are chosen to differ from each other, and from among how many.
const LEADERS: usize = 10;
const CONTENDERS: usize = 400;
/// Scores are logarithms of a path's cost, so each of these is about a share of it.
const FOR_EACH_SHARED_WORD: f64 = 0.2;
const MOST_SHARED_WORDS: usize = 3;
const FOR_THE_SAME_PATH: f64 = 0.3;
const FOR_THE_SAME_FILE: f64 = 0.07;

impl Graph {
    /// Near tests come first, and those named after the change. If one of the first misses the change, so will the
    /// others that take its path, so the first few are spread over paths and files.
    pub(crate) fn likeliest_first(&self, tests: Vec<Reached>, changed: &[NodeId], reach: &Reach) -> Vec<Reached> {
        let topic: FxHashSet<String> = changed.iter().flat_map(|&node| self.topic(node)).collect();
        let score = |test: Reached| {
            let shared = self.topic(test.node).intersection(&topic).count().min(MOST_SHARED_WORDS);
            (f64::from(test.cost).ln() - FOR_EACH_SHARED_WORD * shared as f64, test)
        };
        let mut scored: Vec<_> = tests.into_iter().map(score).collect();
        scored.sort_by(|(a, left), (b, right)| {
            a.total_cmp(b).then((left.certainty, left.node).cmp(&(right.certainty, right.node)))
        });

        let between = |test: Reached| reach.trail(test).skip(1).filter(|step| step.depth > 0).map(|step| step.node);
        let (mut steps, mut files) = (FxHashMap::<NodeId, f64>::default(), FxHashMap::<NodeId, f64>::default());
        for place in 0..LEADERS.min(scored.len()) {
            let with_repeats = |&(score, test): &(f64, Reached)| {
                let shared: f64 = between(test).filter_map(|step| steps.get(&step)).sum();
                score
                    + FOR_THE_SAME_PATH * shared / f64::from(test.depth.max(2) - 1)
                    + FOR_THE_SAME_FILE * files.get(&test.node.file()).unwrap_or(&0.0)
            };
            let contenders = scored[place..].iter().take(CONTENDERS).map(with_repeats).enumerate();
            let best = contenders.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(offset, _)| offset);
            scored[place..=place + best].rotate_right(1);
            let leader = scored[place].1;
            between(leader).for_each(|step| *steps.entry(step).or_default() += 1.0);
            *files.entry(leader.node.file()).or_default() += 1.0;
        }
        scored.into_iter().map(|(_, test)| test).collect()
    }

    /// The words of a node's qualified name and of its file's name.
    fn topic(&self, id: NodeId) -> FxHashSet<String> {
        let node = self.node(id);
        let qualified = node.definition.map_or("", |definition| &definition.qualified);
        [qualified, stem_of(&node.file.path)].into_iter().flat_map(split_words).filter(|word| word.len() > 2).collect()
    }
}
