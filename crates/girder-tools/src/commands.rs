//! The commands that run selected tests.

use girder_lang::{TestCommand, TestPlan};
use girder_query::Reached;
use girder_record::local_program;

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

/// Tests run in the interpreter that a recording would use.
pub(crate) fn plan(call: &Call, tests: &[Reached]) -> Outcome<TestPlan> {
    let mut plan = call.graph.plan_tests(tests.iter().map(|test| test.node))?;
    for command in &mut plan.commands {
        if let Some(program) = local_program(call.graph.snapshot().root(), &command.directory, &command.arguments[0]) {
            command.arguments[0] = program;
        }
    }
    Ok(plan)
}

/// Lines for a POSIX shell. A comment among them names the files for which there is no command.
pub(crate) fn commands(call: &Call, tests: &[Reached]) -> Outcome<Vec<String>> {
    let plan = plan(call, tests)?;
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
