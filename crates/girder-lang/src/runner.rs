//! The commands that run chosen tests.
//!
//! A command that silently skips a chosen test is worse than one that runs a few more, so doubt widens it.

use std::collections::BTreeMap;

use girder_model::{DefFlags, DefKind, Definition, Manifest, Outline};

use crate::{language_of, paths};

#[derive(Clone, Copy)]
pub struct SelectedTest<'a> {
    /// Relative to the root, with `/`.
    pub path: &'a str,
    pub definition: &'a Definition,
    /// The outline of the file that holds the test.
    pub outline: &'a Outline,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestCommand {
    /// Where to run it, relative to the root; empty for the root itself.
    pub directory: String,
    /// The program and its arguments, not quoted for any shell.
    pub arguments: Vec<String>,
}

/// Gives the commands for tests of one family of languages.
pub(crate) type Runner = fn(&[SelectedTest], &Checkout) -> Vec<TestCommand>;

/// The commands that run `tests`. `has_file` says whether a source file exists, since some build tools find their
/// targets by that alone.
pub fn test_commands(
    tests: &[SelectedTest],
    manifests: &[Manifest],
    has_file: &dyn Fn(&str) -> bool,
) -> Vec<TestCommand> {
    let checkout = Checkout { manifests: manifests.iter().map(|file| (file.path, file.text)).collect(), has_file };
    let mut families = BTreeMap::<_, (Runner, Vec<SelectedTest>)>::new();
    for test in tests {
        if let Some(language) = language_of(test.path) {
            families.entry(language.rules.family()).or_insert((language.runner, Vec::new())).1.push(*test);
        }
    }
    families.values().flat_map(|(runner, tests)| runner(tests, &checkout)).collect()
}

/// What a runner may know of the files around the tests.
pub(crate) struct Checkout<'a> {
    manifests: BTreeMap<&'a str, &'a str>,
    pub(crate) has_file: &'a dyn Fn(&str) -> bool,
}

impl Checkout<'_> {
    /// The nearest folder above `path` that has a manifest of one of these names which `read` accepts.
    pub(crate) fn nearest<'p, T>(
        &self,
        path: &'p str,
        names: &[&str],
        read: impl Fn(&str) -> Option<T>,
    ) -> Option<(&'p str, T)> {
        paths::ancestors(paths::parent(path)).find_map(|folder| {
            let mut texts = names.iter().filter_map(|name| self.manifests.get(paths::join(folder, name)?.as_str()));
            Some((folder, texts.find_map(|text| read(text))?))
        })
    }
}

/// The chosen tests of one file.
pub(crate) struct FileTests<'a> {
    pub(crate) path: &'a str,
    /// In source order, without repeats.
    pub(crate) definitions: Vec<&'a Definition>,
    outline: &'a Outline,
}

impl<'a> FileTests<'a> {
    /// Ordered by path.
    pub(crate) fn group(tests: &[SelectedTest<'a>]) -> Vec<Self> {
        let mut tests = tests.to_vec();
        let place = |test: &SelectedTest<'a>| (test.path, test.definition.span.start, test.definition.span.end);
        tests.sort_by_key(place);
        tests.dedup_by_key(|test| place(test));
        let files = tests.chunk_by(|a, b| a.path == b.path).map(|tests| Self {
            path: tests[0].path,
            definitions: tests.iter().map(|test| test.definition).collect(),
            outline: tests[0].outline,
        });
        files.collect()
    }

    /// Whether every test of the file was chosen, so that its path says it all.
    pub(crate) fn is_whole(&self) -> bool {
        let tests = self.outline.definitions.iter().filter(|definition| is_test(definition));
        tests.count() == self.definitions.iter().filter(|definition| is_test(definition)).count()
    }

    /// A definition and those around it, outermost first.
    pub(crate) fn lineage(&self, definition: &'a Definition) -> Vec<&'a Definition> {
        let parent = |child: &&Definition| child.parent.map(|id| &self.outline.definitions[id.index()]);
        let mut lineage: Vec<_> = std::iter::successors(Some(definition), parent).collect();
        lineage.reverse();
        lineage
    }
}

fn is_test(definition: &Definition) -> bool {
    definition.flags.contains(DefFlags::TEST) && definition.kind != DefKind::Suite
}

impl TestCommand {
    pub(crate) fn new(directory: &str, start: &[&str], rest: impl IntoIterator<Item = String>) -> Self {
        let arguments = start.iter().map(|&word| word.to_owned()).chain(rest).collect();
        Self { directory: directory.to_owned(), arguments }
    }
}

/// `path` as seen from `folder`, which is one of its ancestors or itself.
pub(crate) fn below<'a>(folder: &str, path: &'a str) -> &'a str {
    path[folder.len()..].trim_start_matches('/')
}

/// [`below`], in a form that no program takes for an option or a file of options.
pub(crate) fn path_argument(folder: &str, path: &str) -> String {
    let path = below(folder, path);
    if path.starts_with(['-', '@']) { format!("./{path}") } else { path.to_owned() }
}

/// Writes each command for the `chosen` definitions (`PATH::QUALIFIED`) as `DIRECTORY$ ARGUMENTS`.
#[cfg(test)]
pub(crate) fn commands_for(files: &[(&str, &str)], chosen: &[&str]) -> Vec<String> {
    let manifests: Vec<_> = files
        .iter()
        .filter(|(path, _)| crate::is_manifest(path))
        .map(|&(path, text)| Manifest { path, text })
        .collect();
    let outlines: BTreeMap<_, _> = files
        .iter()
        .filter_map(|&(path, text)| Some((path, language_of(path)?.extract(text).unwrap().outline)))
        .collect();
    let tests = chosen.iter().map(|node| {
        let (path, qualified) = node.split_once("::").unwrap();
        let outline = &outlines[path];
        let definition = outline.definitions.iter().find(|definition| definition.qualified == qualified).expect(node);
        SelectedTest { path, definition, outline }
    });
    let commands = test_commands(&tests.collect::<Vec<_>>(), &manifests, &|path| outlines.contains_key(path));
    commands.iter().map(|command| format!("{}$ {}", command.directory, command.arguments.join(" "))).collect()
}
