//! The cheapest paths from a change to all that depends on it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

use girder_index::{Control, on_big_stack};
use girder_model::Certainty;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::proceed;
use crate::impact::{Edge, GUESS_DOUBT, Tie, UNSEEN_DOUBT};
use crate::sites::Shape;
use crate::{Graph, NodeId, Result};

const GROUPS_PER_JOB: usize = 8;

/// Which edges a search follows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Breadth {
    /// For no more than this many steps, each of which costs one.
    Shown(u32),
    UnseenToo,
}

impl Breadth {
    fn goes_past(self, arrival: &Reached) -> bool {
        !matches!(self, Self::Shown(steps) if arrival.depth >= steps)
    }

    fn price(self, cost: u32) -> u32 {
        if self == Self::UnseenToo { cost } else { 1 }
    }
}

/// Those of a node's edges that are found together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Dependents,
    Loaders,
    Guessers,
    Unseen,
}

impl Group {
    fn least_cost(self, node: NodeId) -> u32 {
        match self {
            Self::Dependents => Tie::Calls.cost(),
            Self::Loaders => Tie::Loads.cost(),
            Self::Guessers => Tie::Calls.cost() + GUESS_DOUBT,
            Self::Unseen => UNSEEN_DOUBT + if node.is_file() { Tie::Loads } else { Tie::Calls }.cost(),
        }
    }
}

/// A way in which a change arrives at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reached {
    /// The lower, the likelier.
    pub(crate) cost: u32,
    pub certainty: Certainty,
    pub depth: u32,
    pub node: NodeId,
    /// The arrival before this one, as a position among all of them.
    pub(crate) previous: Option<usize>,
    /// The edge from that arrival.
    pub(crate) edge: Option<Edge>,
}

impl Reached {
    /// An arrival with no path before it.
    pub fn start(node: NodeId, certainty: Certainty, cost: u32) -> Self {
        Self { cost, certainty, depth: 0, node, previous: None, edge: None }
    }
}

/// Arrivals, the cheapest first. A node recurs only where a dearer path is more certain.
pub(crate) struct Reach {
    pub(crate) arrivals: Vec<Reached>,
    /// The position of each node's most certain arrival.
    pub(crate) surest: FxHashMap<NodeId, usize>,
    /// False if the search stopped with arrivals still to come.
    pub(crate) is_whole: bool,
}

impl Reach {
    /// Each node's cheapest arrival, with the certainty of its surest.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Reached> {
        let mut seen = FxHashSet::default();
        let first = self.arrivals.iter().filter(move |arrival| seen.insert(arrival.node));
        first.map(|arrival| Reached { certainty: self.arrivals[self.surest[&arrival.node]].certainty, ..*arrival })
    }

    /// An arrival and those before it, back to where the change began.
    pub(crate) fn trail(&self, last: Reached) -> impl Iterator<Item = Reached> {
        std::iter::successors(Some(last), |arrival| Some(self.arrivals[arrival.previous?]))
    }
}

impl Graph {
    /// Follows the edges that it `takes`, from the cheapest arrival on, up to the one that it `stops_at`.
    ///
    /// A group of edges is looked for only once it could give the next arrival. Most of a search's arrivals are its
    /// latest, so one that stops early reads little.
    pub(crate) fn reach(
        &self,
        starts: impl IntoIterator<Item = Reached>,
        breadth: Breadth,
        control: &Control,
        stops_at: impl FnMut(&Reached) -> bool + Send,
        takes: impl Fn(&Edge) -> bool + Send,
    ) -> Result<Reach> {
        let queue = Queue { heap: starts.into_iter().map(Reverse).collect(), least: FxHashMap::default() };
        // Sharing work out costs far less from one of the pool's own threads.
        on_big_stack(|| self.drain(queue, breadth, control, stops_at, takes))
    }

    fn drain(
        &self,
        mut queue: Queue,
        breadth: Breadth,
        control: &Control,
        mut stops_at: impl FnMut(&Reached) -> bool,
        takes: impl Fn(&Edge) -> bool,
    ) -> Result<Reach> {
        let mut reach = Reach { arrivals: Vec::new(), surest: FxHashMap::default(), is_whole: true };
        // By the least cost of an arrival through them, with the position of the arrival that they leave from.
        let mut unread = BTreeMap::<u32, Vec<(usize, Group)>>::new();
        let mut shapes = FxHashSet::default();
        loop {
            proceed(control)?;
            let next_cost = queue.heap.peek().map_or(u32::MAX, |next| next.0.cost);
            if let Some(due) = unread.first_entry().filter(|due| *due.key() <= next_cost).map(|due| due.remove()) {
                let read = |&(from, group): &(usize, Group)| {
                    proceed(control).and_then(|()| self.edges(reach.arrivals[from].node, group))
                };
                let found: Vec<_> = due.par_iter().with_min_len(GROUPS_PER_JOB).map(read).collect::<Result<_>>()?;
                for (&(from, _), edges) in due.iter().zip(found) {
                    for edge in edges.iter().filter(|edge| takes(edge)) {
                        queue.offer(&reach.arrivals[from], from, edge, breadth.price(edge.cost));
                    }
                }
                continue;
            }
            let Some(Reverse(arrival)) = queue.heap.pop() else { return Ok(reach) };
            if reach.surest.get(&arrival.node).is_some_and(|&best| reach.arrivals[best].certainty <= arrival.certainty)
            {
                continue;
            }
            if stops_at(&arrival) {
                return Ok(Reach { is_whole: false, ..reach });
            }
            let position = reach.arrivals.len();
            reach.surest.insert(arrival.node, position);
            reach.arrivals.push(arrival);
            if !breadth.goes_past(&arrival) {
                continue;
            }
            let groups = [
                (Group::Dependents, true),
                (Group::Loaders, arrival.node.is_file()),
                // Namesakes share their guessing sites, and the first to arrive is the cheapest way to all of them.
                (Group::Guessers, Shape::of(self.node(arrival.node)).is_some_and(|shape| shapes.insert(shape))),
                (Group::Unseen, breadth == Breadth::UnseenToo),
            ];
            for (group, _) in groups.into_iter().filter(|&(_, applies)| applies) {
                let due = arrival.cost + breadth.price(group.least_cost(arrival.node));
                unread.entry(due).or_default().push((position, group));
            }
        }
    }

    /// Everything that a change can arrive at, the likeliest first, up to the arrival that it `stops_at`.
    pub(crate) fn reach_all(
        &self,
        starts: Vec<Reached>,
        stops_at: impl FnMut(&Reached) -> bool + Send,
        control: &Control,
    ) -> Result<Reach> {
        self.reach(starts, Breadth::UnseenToo, control, stops_at, |_| true)
    }

    fn edges(&self, node: NodeId, group: Group) -> Result<Arc<[Edge]>> {
        let edges = match group {
            Group::Dependents => self.dependents(node),
            Group::Loaders => self.loaders(node),
            Group::Guessers => self.guessers(node),
            Group::Unseen => self.unseen_dependents(node),
        }?;
        debug_assert!(edges.iter().all(|edge| edge.cost >= group.least_cost(node)));
        Ok(edges)
    }
}

struct Queue {
    heap: BinaryHeap<Reverse<Reached>>,
    /// The least cost queued for each node at each certainty or better, to keep hopeless arrivals out.
    least: FxHashMap<NodeId, [u32; 4]>,
}

impl Queue {
    fn offer(&mut self, from: &Reached, position: usize, edge: &Edge, price: u32) {
        let (cost, certainty) = (from.cost + price, from.certainty.max(edge.certainty));
        let least = &mut self.least.entry(edge.node).or_insert([u32::MAX; 4])[certainty as usize..];
        if cost < least[0] {
            least.iter_mut().for_each(|least| *least = cost.min(*least));
            let (depth, node, previous) = (from.depth + 1, edge.node, Some(position));
            self.heap.push(Reverse(Reached { cost, certainty, depth, node, previous, edge: Some(*edge) }));
        }
    }
}
