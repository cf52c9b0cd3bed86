//! The order of selected tests.

use girder_index::split_words;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::sorted;
use crate::paths::stem_of;
use crate::reach::Reach;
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
        let words = changed.iter().flat_map(|&node| self.names_of(node)).flat_map(split_words);
        let topic: FxHashSet<String> = words.filter(|word| word.len() > 2).collect();
        // Most tests have their class and their file in common with others.
        let mut on_topic = FxHashMap::<&str, Vec<&String>>::default();
        let score = |test: Reached| {
            let mut shared: Vec<&String> = Vec::new();
            for name in self.names_of(test.node) {
                let find = || split_words(name).iter().filter_map(|word| topic.get(word)).collect();
                shared.extend(&*on_topic.entry(name).or_insert_with(find));
            }
            let shared = sorted(shared).len().min(MOST_SHARED_WORDS);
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
            let (mut best, mut least) = (place, f64::INFINITY);
            for (position, contender) in scored.iter().enumerate().skip(place).take(CONTENDERS) {
                // Repeats only add to a score, and the rest are in order of theirs.
                if contender.0 >= least {
                    break;
                }
                let score = with_repeats(contender);
                if score < least {
                    (best, least) = (position, score);
                }
            }
            scored[place..=best].rotate_right(1);
            let leader = scored[place].1;
            between(leader).for_each(|step| *steps.entry(step).or_default() += 1.0);
            *files.entry(leader.node.file()).or_default() += 1.0;
        }
        scored.into_iter().map(|(_, test)| test).collect()
    }

    /// The parts of a node's qualified name, and its file's name.
    fn names_of(&self, id: NodeId) -> impl Iterator<Item = &str> {
        let node = self.node(id);
        let qualified = node.definition.map_or("", |definition| &definition.qualified);
        qualified.split('.').chain([stem_of(&node.file.path)])
    }
}
