//! The commands that run selected tests.

use std::collections::{BTreeMap, HashSet};

use girder_lang::{TestCommand, TestPlan};
use girder_query::{Graph, Reached};
use serde_json::Value;

use crate::call::Call;
use crate::error::Outcome;

/// An answer of `impacted_tests`, for a caller that lists or runs the tests. Nothing in this crate runs them.
pub struct ChosenTests {
    /// Likeliest first.
    pub nodes: Vec<String>,
    pub plan: TestPlan,
    /// What the answer says beside its list.
    pub notes: Vec<String>,
}

impl ChosenTests {
    /// The tests on the page that `result` shows.
    pub(crate) fn of(result: &Value, graph: &Graph) -> Outcome<Self> {
        let rows = |key| result[key].as_array().into_iter().flatten();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let mut files = BTreeMap::<String, HashSet<String>>::new();
        for test in rows("tests") {
            files.entry(text(&test["file"])).or_default().insert(text(&test["node"]));
        }
        let mut tests = Vec::new();
        for (file, nodes) in files.iter().filter_map(|(path, nodes)| Some((graph.file_at(path)?, nodes))) {
            tests.extend(graph.definitions(file)?.filter(|node| nodes.contains(&node.to_string())).map(|node| node.id));
        }
        Ok(Self {
            nodes: rows("tests").map(|test| text(&test["node"])).collect(),
            plan: graph.plan_tests(tests)?,
            notes: rows("notes").map(text).collect(),
        })
    }
}

/// Lines for a POSIX shell. A comment among them names the files for which there is no command.
pub(crate) fn commands(call: &Call, tests: &[Reached]) -> Outcome<Vec<String>> {
    let plan = call.graph.plan_tests(tests.iter().map(|test| test.node))?;
    let mut lines: Vec<String> = plan.commands.iter().map(shell_line).collect();
    if !plan.without_runner.is_empty() {
        let files = crate::views::some(&plan.without_runner, 3);
        lines.push(format!("# no test runner is known for {}", files.escape_debug()));
    }
    Ok(lines)
}

/// A line for a POSIX shell at the root, which leaves the shell there.
pub fn shell_line(command: &TestCommand) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    let join = |words: &[String]| quoter.join(words.iter().map(String::as_str)).expect("only a NUL is ever refused");
    match command.directory.as_str() {
        "" => join(&command.arguments),
        directory => format!("(cd {} && {})", join(&[format!("./{directory}")]), join(&command.arguments)),
    }
}
