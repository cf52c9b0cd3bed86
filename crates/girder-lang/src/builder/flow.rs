//! Control flow, as far as it decides which assignments a use sees and what tests have proved.
//!
//! Time is a counter that the builder advances as it goes. A region is a stretch of time that may not run: a branch,
//! a loop's body or a function's.

use girder_model::{Expr, ExprId};
use smallvec::SmallVec;

use super::Builder;

/// Bounds the work for a variable that is assigned in very many branches.
const MAX_CONSIDERED: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) time: u32,
    region: u32,
}

struct Region {
    parent: u32,
    start: u32,
    end: u32,
    /// When its assignments start to be seen outside it: after its sibling branches, or never if it leaves.
    merges: u32,
    is_loop: bool,
}

pub(super) struct Flow {
    now: Moment,
    regions: Vec<Region>,
    /// Variables and member paths, as written, whose type is better known until their region closes.
    proved: Vec<Proof>,
}

struct Proof {
    path: Box<str>,
    value: ExprId,
    region: u32,
}

impl Default for Flow {
    fn default() -> Self {
        let whole = Region { parent: 0, start: 0, end: u32::MAX, merges: u32::MAX, is_loop: false };
        Self { now: Moment { time: 0, region: 0 }, regions: vec![whole], proved: Vec::new() }
    }
}

impl Flow {
    pub(super) fn tick(&mut self) -> Moment {
        self.now.time += 1;
        self.now
    }

    fn around(&self, moment: Moment) -> impl Iterator<Item = &Region> {
        let outward = |&region: &u32| (region != 0).then(|| self.regions[region as usize].parent);
        std::iter::successors(Some(moment.region), outward).map(|region| &self.regions[region as usize])
    }

    /// The positions of the `assignments`, which are in order of time, that a use may see. A use inside a function
    /// that runs later sees the later assignments too.
    pub(super) fn reaching<T>(
        &self,
        assignments: &[T],
        moment_of: impl Fn(&T) -> Moment,
        used: Moment,
        runs_later: bool,
    ) -> SmallVec<[usize; 4]> {
        let split = assignments.partition_point(|one| moment_of(one).time < used.time);
        let mut seen = SmallVec::new();
        let mut overwritten_at = 0;
        for position in (0..split).rev().take(MAX_CONSIDERED) {
            let assigned = moment_of(&assignments[position]);
            let mut closed = self.around(assigned).take_while(|region| region.end < used.time).peekable();
            if closed.peek().is_none() {
                seen.push(position);
                overwritten_at = assigned.time;
                break;
            } else if closed.all(|region| region.merges < used.time) {
                seen.push(position);
            }
        }
        seen.reverse();
        let repeated = self.around(used).filter(|region| region.is_loop && region.start > overwritten_at);
        let horizon = if runs_later { u32::MAX } else { repeated.last().map_or(0, |region| region.end) };
        let later = (split..assignments.len()).take_while(|&one| moment_of(&assignments[one]).time < horizon);
        seen.extend(later.take(MAX_CONSIDERED));
        seen
    }

    /// An assignment to `path` ends what was known of it and of its members.
    pub(super) fn forget(&mut self, path: &str) {
        let is_stale =
            |known: &str| known.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        self.proved.retain(|proof| !is_stale(&proof.path));
    }
}

impl Builder<'_> {
    pub(crate) fn open_region(&mut self, is_loop: bool) {
        let Moment { time, region } = self.flow.tick();
        self.flow.regions.push(Region { parent: region, start: time, end: u32::MAX, merges: u32::MAX, is_loop });
        self.flow.now.region = self.flow.regions.len() as u32 - 1;
    }

    /// `leaves` says that control never passes from the region's end to the code after it.
    pub(crate) fn close_region(&mut self, leaves: bool) {
        let Moment { time, region } = self.flow.tick();
        let closed = &mut self.flow.regions[region as usize];
        closed.end = time;
        closed.merges = if leaves { u32::MAX } else { time };
        self.flow.now.region = closed.parent;
        while self.flow.proved.pop_if(|proof| proof.region >= region).is_some() {}
    }

    /// Marks the start of branches of which only one runs.
    pub(crate) fn begin_branches(&self) -> usize {
        self.flow.regions.len()
    }

    pub(crate) fn end_branches(&mut self, first: usize) {
        let Moment { time, region } = self.flow.tick();
        let branches = self.flow.regions[first..].iter_mut().filter(|branch| branch.parent == region);
        branches.filter(|branch| branch.merges != u32::MAX).for_each(|branch| branch.merges = time);
    }

    /// From here to the end of the region, `path` has the type of `value`.
    pub(crate) fn prove(&mut self, path: &str, value: ExprId) {
        if self.flow.proved.len() == MAX_CONSIDERED {
            self.flow.proved.remove(0);
        }
        self.flow.proved.push(Proof { path: path.into(), value, region: self.flow.now.region });
    }

    pub(crate) fn prove_test(&mut self, path: &str, value: ExprId, test: ExprId, passed: bool) {
        let value = self.proved(path, value);
        let narrowed = self.expr(Expr::Narrowed { value, test, passed });
        self.prove(path, narrowed);
    }

    pub(crate) fn forget(&mut self, path: &str) {
        self.flow.forget(path);
    }

    /// The best that is known here of `path`, which is otherwise `value`.
    pub(crate) fn proved(&self, path: &str, value: ExprId) -> ExprId {
        self.flow.proved.iter().rev().find(|proof| *proof.path == *path).map_or(value, |proof| proof.value)
    }
}
