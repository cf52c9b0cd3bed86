//! One recorder for each ecosystem. To add one, add a module and a line in [`RECORDERS`].

mod go;
mod javascript;
mod python;
mod rust;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use girder_model::Definition;
use girder_query::{Graph, Node};
pub use python::local_program;
use serde::de::DeserializeOwned;

use crate::findings::Findings;
use crate::{Error, Result};

pub(crate) static RECORDERS: &[&Recorder] = &[&go::RECORDER, &javascript::RECORDER, &python::RECORDER, &rust::RECORDER];

/// The names by which a recorder can be asked for.
pub fn runners() -> impl Iterator<Item = &'static str> {
    RECORDERS.iter().map(|recorder| recorder.name)
}

pub(crate) struct Recorder {
    /// As `--runner` takes it.
    pub name: &'static str,
    /// The names of the languages whose tests it runs.
    pub languages: &'static [&'static str],
    /// Gives [`Error::Missing`] for a tool that is not installed. Every check comes before any suite is run.
    pub check: fn(&Job) -> Result<()>,
    /// A test that fails, or a package that does not build, is a doubt among the findings and no error.
    pub record: fn(&Job, &mut Findings) -> Result<()>,
}

impl Recorder {
    pub(crate) fn takes(&self, test: &Node) -> bool {
        self.languages.contains(&test.file.language.name)
    }
}

pub(crate) struct Job<'a> {
    /// Canonical.
    pub root: &'a Path,
    pub graph: &'a Graph,
    /// The tests in the recorder's languages, by path and position. Never empty.
    pub tests: Vec<Node<'a>>,
    /// An empty folder, and the only place to write in.
    pub scratch: PathBuf,
    /// From the user, for the test runner.
    pub arguments: &'a [String],
}

impl<'a> Job<'a> {
    /// A command that starts in `folder`, relative to the root, reads nothing and prints to stderr.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>, folder: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root.join(folder)).stdin(Stdio::null()).stdout(io::stderr());
        command
    }

    /// Whether a test's process passed, and what it printed, which is shown only if it did not.
    pub(crate) fn run_test(&self, command: &mut Command) -> Result<(bool, String)> {
        // A pipe would stay open for as long as any process that the test left behind.
        let path = self.scratch.join("output");
        let log = fs::File::create(&path).map_err(Error::io(&path))?;
        let passed = succeeds(command.stderr(log.try_clone().map_err(Error::io(&path))?).stdout(log))?;
        let output = String::from_utf8_lossy(&fs::read(&path).map_err(Error::io(&path))?).into_owned();
        if !passed {
            show(&output);
        }
        Ok((passed, output))
    }

    /// A definition and those around it.
    pub(crate) fn lineage(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(Some(node), |inner| Some(self.graph.node(inner.parent()?)))
    }

    /// An absolute path as [`crate::findings::Lines`] has it, if it is indexed source.
    pub(crate) fn source_path(&self, path: &Path) -> Option<String> {
        let path = dunce::canonicalize(path).ok()?;
        let parts: Option<Vec<_>> = path.strip_prefix(self.root).ok()?.iter().map(OsStr::to_str).collect();
        Some(parts?.join("/"))
            .filter(|path| self.graph.file_at(path).is_some_and(|file| !self.graph.node(file).is_document()))
    }

    /// The tests by the nearest folder above them that has a file of one of these names, or else the root, `""`.
    pub(crate) fn tests_by_project(&self, manifests: &[&str]) -> BTreeMap<&'a str, Vec<Node<'a>>> {
        let is_project = |folder: &&str| manifests.iter().any(|name| self.root.join(folder).join(name).is_file());
        let mut projects = BTreeMap::<_, Vec<_>>::new();
        for file in by_file(&self.tests) {
            let path = file[0].file.path.as_str();
            let folder = path.rmatch_indices('/').map(|(end, _)| &path[..end]).find(is_project);
            projects.entry(folder.unwrap_or_default()).or_default().extend(file);
        }
        projects
    }
}

/// Splits tests that are ordered by path.
pub(crate) fn by_file<'t, 'a>(tests: &'t [Node<'a>]) -> impl Iterator<Item = &'t [Node<'a>]> {
    tests.chunk_by(|one, other| one.id.file() == other.id.file())
}

pub(crate) fn touches(lines: &BTreeSet<u32>, definition: &Definition) -> bool {
    lines.range(definition.line..=definition.end_line).next().is_some()
}

pub(crate) fn read_report<T: DeserializeOwned>(path: &Path) -> Result<T> {
    fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).map_err(Error::io(path))
}

/// Shows progress for a suite whose tests run silently.
pub(crate) fn announce(suite: &str) {
    show(&format!("recording {suite}\n"));
}

fn show(text: &str) {
    // There is nowhere to report a failed write.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Runs a command to its end, and says whether it succeeded.
pub(crate) fn succeeds(command: &mut Command) -> Result<bool> {
    Ok(command.status().map_err(Error::io(command.get_program().as_ref()))?.success())
}

/// Runs a command to its end for what it prints on stdout. None if it fails or cannot be started.
pub(crate) fn output_of(command: &mut Command) -> Option<String> {
    let output = command.stdout(Stdio::piped()).stderr(Stdio::inherit()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}
