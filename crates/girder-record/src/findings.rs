//! What a recorder reports.

use std::collections::{BTreeMap, BTreeSet};

use girder_query::NodeId;

/// Lines from 1, by path from the root with `/`. Paths that are not indexed source are ignored.
///
/// A function counts as run if any line from its name to its end is listed. So list the lines of the bodies that ran,
/// and not those of a function that was only declared. One line of each body is enough.
pub(crate) type Lines = BTreeMap<String, BTreeSet<u32>>;

/// A test that is in no [`Findings::ran`] is unrecorded, and the graph answers for it.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) runs: Vec<Run>,
    pub(crate) files: BTreeMap<String, Measured>,
    pub(crate) doubts: BTreeMap<NodeId, String>,
}

pub(crate) struct Run {
    pub tests: Vec<NodeId>,
    pub is_startup: bool,
    pub is_shared: bool,
}

#[derive(Default)]
pub(crate) struct Measured {
    /// The positions of the runs that ran each line, in order.
    pub lines: BTreeMap<u32, Vec<u32>>,
    pub blind: BTreeSet<u32>,
}

impl Findings {
    /// These tests ran these lines: one test, or all of a file if the runner cannot tell them apart. Runs add up.
    pub(crate) fn ran(&mut self, tests: Vec<NodeId>, lines: Lines) {
        self.add(Run { tests, is_startup: false, is_shared: false }, lines);
    }

    /// The runs that `add` adds had one process, so some may have filled caches for others.
    pub(crate) fn in_one_process(&mut self, add: impl FnOnce(&mut Self)) {
        let earlier = self.runs.len();
        add(self);
        self.runs[earlier..].iter_mut().for_each(|run| run.is_shared = true);
    }

    /// These lines ran outside any test, at import or initialisation, and these tests need them to have run.
    pub(crate) fn started(&mut self, tests: Vec<NodeId>, lines: Lines) {
        self.add(Run { tests, is_startup: true, is_shared: false }, lines);
    }

    /// Coverage watched this file, so a function of it with no listed line did not run. Listing a line implies it.
    pub(crate) fn measured(&mut self, path: String) -> &mut Measured {
        self.files.entry(path).or_default()
    }

    /// The functions at these lines can run without coverage showing it, so the graph answers for them.
    pub(crate) fn blind(&mut self, lines: Lines) {
        lines.into_iter().for_each(|(path, lines)| self.measured(path).blind.extend(lines));
    }

    /// The test may run more than was seen, so the graph answers for it too. `why` is a few words that many tests can
    /// share, such as `failed`, `skipped` or `started a process`. The first reason stands.
    pub(crate) fn doubt(&mut self, test: NodeId, why: &str) {
        self.doubts.entry(test).or_insert_with(|| why.to_owned());
    }

    fn add(&mut self, run: Run, lines: Lines) {
        let position = self.runs.len() as u32;
        self.runs.push(run);
        for (path, lines) in lines {
            let file = self.measured(path);
            lines.into_iter().for_each(|line| file.lines.entry(line).or_default().push(position));
        }
    }
}
