//! The commands that run selected tests.

use girder_lang::{SelectedTest, TestCommand, test_commands};
use girder_query::Reached;

use crate::call::Call;
use crate::error::Outcome;

pub(crate) fn commands(call: &Call, tests: &[Reached]) -> Outcome<Vec<String>> {
    let (graph, snapshot) = (call.graph, call.graph.snapshot());
    let mut selected = Vec::new();
    for node in tests.iter().map(|test| graph.node(test.node)) {
        let (path, outline) = (&node.file.path, graph.outline(node.id)?);
        selected.extend(node.definition.map(|definition| SelectedTest { path, definition, outline }));
    }
    let commands = test_commands(&selected, &snapshot.manifests(), &|path| snapshot.file_at(path).is_some());
    // A command that holds a NUL cannot be quoted, and no shell could run it.
    Ok(commands.iter().filter_map(|command| quoted(command).ok()).collect())
}

/// A line for a POSIX shell at the root, which leaves the shell there.
fn quoted(command: &TestCommand) -> Result<String, shlex::QuoteError> {
    let line = shlex::try_join(command.arguments.iter().map(String::as_str))?;
    Ok(match command.directory.as_str() {
        "" => line,
        directory => format!("(cd {} && {line})", shlex::try_quote(&format!("./{directory}"))?),
    })
}
