//! pytest, unless a project shows no sign of it: then Django's runner or `unittest`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::collection::{Collected, Collector, Item, SETTINGS_FILES, Settings};
use crate::checkout::Checkout;
use crate::paths;
use crate::runner::{FileTests, TestPlan, batches, below, path_argument};

/// A virtual environment has both names on Unix, where the system may have only this one.
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// When a module skips itself, pytest finds no test of that name in it and runs nothing at all.
static SKIPS_ITSELF: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(\w+ *= *)?(pytest\.)?importorskip\(|allow_module_level").expect("the pattern is valid")
});

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Run<'a> {
    Pytest,
    /// Through this script.
    Django(&'static [&'static str]),
    Unittest,
    /// For a file whose imports start from a folder below the project's: that folder, and the file's name.
    Discover(&'a str, &'a str),
}

pub(super) fn commands(files: &[FileTests], checkout: &dyn Checkout, plan: &mut TestPlan) {
    let mut collector = Collector::new(checkout);
    // An inherited test runs in the files of the classes that inherit it.
    let mut hosts = BTreeMap::<&str, Vec<Item>>::new();
    for item in files.iter().flat_map(|file| &file.tests).flat_map(|&test| collector.items_of(test)) {
        hosts.entry(item.file().path).or_default().push(item);
    }
    let mut runs = BTreeMap::<_, Vec<String>>::new();
    for (path, items) in hosts {
        let text = checkout.text(path);
        let (folder, run) = run_for(path, &items, &text, checkout);
        let names: BTreeSet<_> = items.iter().map(|item| item.names()).collect();
        let cannot_be_named = |item: &Item| {
            let start = item.class.unwrap_or(item.test).lineage()[0].span.start as usize;
            let is_conditional = text.get(..start).is_some_and(|before| before.ends_with([' ', '\t']));
            item.collected == Collected::Maybe || is_conditional
        };
        let is_whole = items.iter().any(cannot_be_named)
            || run == Run::Pytest && SKIPS_ITSELF.is_match(&text)
            || names.len() == collector.count_in(items[0].file());
        let (file, separator) = match run {
            Run::Pytest => (path_argument(folder, path), "::"),
            Run::Django(_) | Run::Unittest => (module_name(folder, path), "."),
            // A pattern without a star would match longer names too.
            Run::Discover(top, _) => (format!("*{}", module_name(top, path)), "."),
        };
        let labels = match (is_whole, &run) {
            (true, Run::Discover(..)) => vec![file + ".*"],
            (true, _) => vec![file],
            (false, _) => names.iter().map(|names| [&file, separator, &names.join(separator)].concat()).collect(),
        };
        runs.entry((folder, run)).or_default().extend(labels);
    }
    for ((folder, run), labels) in runs {
        match run {
            // Unlike bare `pytest`, this puts the project's folder on the import path.
            Run::Pytest => plan.add_batches(folder, &[PYTHON, "-m", "pytest"], labels),
            Run::Django(script) => plan.add_batches(folder, &[&[PYTHON], script].concat(), labels),
            Run::Unittest => plan.add_batches(folder, &[PYTHON, "-m", "unittest"], labels),
            Run::Discover(top, name) => {
                let start = [PYTHON, "-m", "unittest", "discover", "-s", &path_argument(folder, top), "-p", name];
                for labels in batches(labels) {
                    plan.add(folder, &start, labels.into_iter().flat_map(|label| ["-k".to_owned(), label]));
                }
            }
        }
    }
}

/// The folder to run a file's tests in, and how.
fn run_for<'a>(path: &'a str, items: &[Item], text: &str, checkout: &'a dyn Checkout) -> (&'a str, Run<'a>) {
    let manifests = checkout.manifests();
    let project = manifests.folder_above(path, SETTINGS_FILES).unwrap_or_default();
    let file_in = |folder: &str, name| paths::join(folder, name).filter(|path| checkout.has_file(path));
    let folders = || paths::ancestors(paths::parent(path));
    let is_for_pytest = text.contains("pytest")
        || manifests.nearest(path, SETTINGS_FILES, Settings::read).is_some()
        || manifests.above(path, SETTINGS_FILES).any(|(_, text)| text.contains("pytest"))
        || folders().any(|folder| file_in(folder, "conftest.py").is_some())
        || items.iter().any(|item| item.collected == Collected::ByName);
    if is_for_pytest {
        return (project, Run::Pytest);
    }
    for folder in folders() {
        for script in [&["manage.py", "test"][..], &["runtests.py"]] {
            if file_in(folder, script[0]).is_some_and(|script| checkout.text(&script).contains("django")) {
                return (folder, Run::Django(script));
            }
        }
    }
    let top = folders().find(|&folder| folder == project || file_in(folder, "__init__.py").is_none());
    match top.filter(|&top| top != project) {
        Some(top) => (project, Run::Discover(top, paths::file_name(path))),
        None => (project, Run::Unittest),
    }
}

fn module_name(folder: &str, path: &str) -> String {
    below(folder, path).trim_end_matches(".py").replace('/', ".")
}
