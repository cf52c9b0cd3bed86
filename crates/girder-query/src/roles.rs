//! Which files are the project's own source, and which stand beside it.

use crate::paths::folder_of;
use crate::{Graph, NodeId, Result};

const VENDORED: &[&str] = &["vendor", "vendored", "_vendor", "third_party", "third-party", "node_modules"];
const GENERATED: &[&str] = &["generated", "__generated__"];
const EXAMPLES: &[&str] = &["examples", "_examples", "samples", "demos", "benchmarks", "fixtures"];
/// Further down, these are as often the names of packages: `com/example`.
const EXAMPLES_AT_THE_TOP: &[&str] = &["example", "sample", "demo", "doc", "docs", "bench", "benchmark", "fuzz"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Own,
    Test,
    /// Benchmarks and the code of documentation too.
    Example,
    Generated,
    Vendored,
}

impl Role {
    /// As far as its folders tell.
    pub fn of_path(path: &str) -> Self {
        let folders = folder_of(path).split('/');
        let is_under = |names: &[&str]| folders.clone().any(|folder| names.contains(&folder));
        if is_under(VENDORED) {
            Self::Vendored
        } else if is_under(GENERATED) {
            Self::Generated
        } else if is_under(EXAMPLES) || folders.clone().take(1).any(|top| EXAMPLES_AT_THE_TOP.contains(&top)) {
            Self::Example
        } else {
            Self::Own
        }
    }
}

impl Graph {
    pub(crate) fn role(&self, id: NodeId) -> Result<Role> {
        let file = self.file(id);

        Ok(match Role::of_path(&file.path) {
            Role::Own if file.language.is_test_file(&file.path) => Role::Test,
            Role::Own if self.snapshot().concordance()?.files()[id.file as usize].is_generated => Role::Generated,
            role => role,
        })
    }
}
