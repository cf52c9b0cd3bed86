//! Vitest, Jest, Mocha or `node --test`: whichever a file imports, or else the nearest `package.json` names.
//!
//! These runners choose tests by a pattern for their titles, so tests whose titles cannot be told apart run together.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use girder_model::{DefFlags, DefKind};
use regex::Regex;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::checkout::{Checkout, Defined, Source};
use crate::paths;
use crate::runner::{COMMAND_BYTES, FileTests, TestPlan, batches, below, path_argument};

/// A JavaScript test runner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Framework {
    Vitest,
    Jest,
    Mocha,
    Node,
    /// Whatever `npm test` runs, which cannot be narrowed.
    Script,
}

const PACKAGES: [(&str, Framework); 3] =
    [("vitest", Framework::Vitest), ("jest", Framework::Jest), ("mocha", Framework::Mocha)];

/// Any text, line breaks included.
const ANYTHING: &str = "[^]*";

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?:from|import|require)[\s(]*["'](vitest|@jest/globals|mocha|node:test)["']"#));
/// A template's substitutions, and all that follows an escape.
static COMPUTED: LazyLock<Regex> = LazyLock::new(|| regex(r"(?s)\$\{.*\}|\\.*"));
/// Those, and what a table's row fills in: `%s`, `$size`.
static FILLED_IN: LazyLock<Regex> = LazyLock::new(|| regex(r"(?s)\$\{.*\}|\\.*|%[sdifjoOpc#$%]|\$[\w#][\w.]*"));

/// What a `package.json` has as its test script.
struct Script;

impl Framework {
    fn of_package(_: &str, text: &str) -> Option<Self> {
        let package: Value = serde_json::from_str(text).ok()?;
        let script = package["scripts"]["test"].as_str().unwrap_or_default();
        let in_script = |word| script.split_whitespace().any(|part| part.rsplit('/').next() == Some(word));
        let installed = |name| ["devDependencies", "dependencies"].iter().any(|list| package[list].get(name).is_some());
        let scripted = PACKAGES.iter().chain(&[("--test", Self::Node)]).find(|(word, _)| in_script(word));
        scripted.or_else(|| PACKAGES.iter().find(|(name, _)| installed(*name))).map(|&(_, framework)| framework)
    }

    /// With the folder to run it in.
    fn of_file<'a>(path: &str, checkout: &'a dyn Checkout) -> Option<(&'a str, Self)> {
        let manifests = checkout.manifests();
        let named = manifests.nearest(path, &["package.json"], Self::of_package).map(|(folder, one)| (folder, *one));
        let imported = IMPORT.captures(&checkout.text(path)).map(|found| match &found[1] {
            "vitest" => Self::Vitest,
            "@jest/globals" => Self::Jest,
            "mocha" => Self::Mocha,
            _ => Self::Node,
        });
        match imported {
            Some(imported) if named.is_none_or(|(_, named)| named != imported) => {
                Some((manifests.folder_above(path, &["package.json"]).unwrap_or_default(), imported))
            }
            _ => named.or_else(|| {
                let read = |_: &str, text: &str| {
                    serde_json::from_str::<Value>(text).ok()?["scripts"]["test"].is_string().then_some(Script)
                };
                manifests.nearest(path, &["package.json"], read).map(|(folder, _)| (folder, Self::Script))
            }),
        }
    }

    /// Left to itself, `npx` would download a runner that is not installed.
    fn program(self) -> &'static [&'static str] {
        match self {
            Self::Vitest => &["npx", "--no-install", "vitest", "run"],
            Self::Jest => &["npx", "--no-install", "jest", "--runTestsByPath"],
            Self::Mocha => &["npx", "--no-install", "mocha"],
            Self::Node => &["node", "--test"],
            Self::Script => &["npm", "test"],
        }
    }

    fn filter(self, patterns: &[String]) -> String {
        let flag = match self {
            Self::Mocha => "--grep",
            Self::Node => "--test-name-pattern",
            _ => "--testNamePattern",
        };
        format!("{flag}=^(?:{})$", patterns.join("|"))
    }

    /// A pattern for the name that this framework gives a test.
    fn pattern(self, test: Defined) -> String {
        let mut titled = test.lineage();
        titled.retain(|one| matches!(one.kind, DefKind::Test | DefKind::Suite));
        // A subtest only runs with the test around it.
        titled.truncate(titled.iter().position(|one| one.kind == DefKind::Test).map_or(usize::MAX, |at| at + 1));
        if self == Self::Node {
            // Node 20 matches a test's own title, not those of its suites.
            return titled.last().map(|&test| title_pattern(test)).unwrap_or_default();
        }
        let titles = titled.iter().map(|&one| {
            // Whoever calls the function around it may have opened more suites.
            let unseen =
                if one.flags.contains(DefFlags::WRAPPED) { format!("(?:{ANYTHING} )?") } else { String::new() };
            unseen + &title_pattern(one)
        });
        // Versions of Vitest differ in what they put between titles.
        titles.collect::<Vec<_>>().join(if self == Self::Vitest { "(?: >)? " } else { " " })
    }
}

fn title_pattern(titled: Defined) -> String {
    if titled.flags.contains(DefFlags::COMPUTED_NAME) {
        return ANYTHING.to_owned();
    }
    let variable = if titled.flags.contains(DefFlags::TABLE) { &FILLED_IN } else { &COMPUTED };
    variable.split(&titled.name).map(regex::escape).collect::<Vec<_>>().join(ANYTHING)
}

/// Files that can share one command, since its filter would choose nothing else in any of them.
#[derive(Default)]
struct Batch<'a> {
    files: Vec<&'a str>,
    wanted: BTreeSet<String>,
    /// The patterns of the tests that were not chosen. None if one of them, or of `wanted`, is not plain text.
    unwanted: Option<BTreeSet<String>>,
    bytes: usize,
}

impl<'a> Batch<'a> {
    fn new(source: Source<'a>, chosen: &[Defined], framework: Framework) -> Option<Self> {
        let wanted: BTreeSet<String> = chosen.iter().map(|&test| framework.pattern(test)).collect();
        let tests = source.definitions().filter(|one| one.kind == DefKind::Test);
        let unwanted: BTreeSet<_> =
            tests.map(|test| framework.pattern(test)).filter(|one| !wanted.contains(one)).collect();
        let is_own = chosen.iter().all(|test| test.file.path == source.path);
        let is_plain = wanted.iter().chain(&unwanted).all(|pattern| !pattern.contains(ANYTHING));
        let bytes = source.path.len() + wanted.iter().map(|pattern| pattern.len() + 1).sum::<usize>();
        (!unwanted.is_empty() || !is_own).then(|| Self {
            files: vec![source.path],
            wanted,
            unwanted: is_plain.then_some(unwanted),
            bytes,
        })
    }

    /// Gives `other` back if it does not fit.
    fn absorb(&mut self, other: Self) -> Option<Self> {
        let (Some(ours), Some(theirs)) = (&mut self.unwanted, &other.unwanted) else { return Some(other) };
        if self.bytes + other.bytes > COMMAND_BYTES
            || !ours.is_disjoint(&other.wanted)
            || !theirs.is_disjoint(&self.wanted)
        {
            return Some(other);
        }
        ours.extend(other.unwanted.into_iter().flatten());
        self.files.extend(other.files);
        self.wanted.extend(other.wanted);
        self.bytes += other.bytes;
        None
    }
}

/// The files to name for a test: one written in a function runs in the test files that call it.
fn hosts<'a>(test: Defined<'a>, checkout: &'a dyn Checkout) -> Vec<Source<'a>> {
    let (mut hosts, mut pending, mut seen) = (Vec::new(), vec![(test.file, test.lineage()[0])], BTreeSet::new());
    while let Some((file, outermost)) = pending.pop() {
        if matches!(outermost.kind, DefKind::Test | DefKind::Suite) {
            hosts.push(file);
        } else if seen.insert(outermost.key()) {
            for (user, offset) in checkout.uses(file.path, Some(outermost.id)) {
                match user.around(offset).first() {
                    Some(&outermost) => pending.push((user, outermost)),
                    None => hosts.extend(super::is_test_file(user.path).then_some(user)),
                }
            }
        }
    }
    if hosts.is_empty() { vec![test.file] } else { hosts }
}

pub(super) fn commands(files: &[FileTests], checkout: &dyn Checkout, plan: &mut TestPlan) {
    let mut hosted = BTreeMap::<&str, (Source, Vec<Defined>)>::new();
    for &test in files.iter().flat_map(|file| &file.tests) {
        for host in hosts(test, checkout) {
            hosted.entry(host.path).or_insert((host, Vec::new())).1.push(test);
        }
    }
    let longer = longer_paths(&hosted, checkout);
    let mut runs = BTreeMap::<_, (Vec<String>, Vec<Batch>)>::new();
    for (path, (source, tests)) in hosted {
        let Some((folder, framework)) = Framework::of_file(path, checkout) else {
            plan.without_runner.push(path.to_owned());
            continue;
        };
        let (whole, filtered) = runs.entry((folder, framework)).or_default();
        match Batch::new(source, &tests, framework) {
            None => whole.push(path.to_owned()),
            Some(batch) => {
                let left = filtered.iter_mut().try_fold(batch, |batch, earlier| earlier.absorb(batch));
                filtered.extend(left);
            }
        }
    }
    for ((folder, framework), (whole, filtered)) in runs {
        if framework == Framework::Script {
            plan.add(folder, framework.program(), []);
            continue;
        }
        let mut add = |filter: Option<String>, files: &[&str]| {
            let others = files.iter().filter(|_| framework == Framework::Vitest).flat_map(|&file| {
                let inner = below(folder, file);
                longer.get(paths::file_name(file)).into_iter().flatten().filter_map(move |other| {
                    let relative =
                        if folder.is_empty() { other } else { other.strip_prefix(folder)?.strip_prefix('/')? };
                    (relative.to_lowercase().contains(&inner.to_lowercase()) && !files.contains(other))
                        .then_some(relative)
                })
            });
            let excluded: BTreeSet<_> = others.map(|other| format!("--exclude={}", glob_of(other))).collect();
            let named = files.iter().map(|file| path_argument(folder, file));
            plan.add(folder, framework.program(), filter.into_iter().chain(excluded).chain(named));
        };
        for files in batches(whole) {
            add(None, &files.iter().map(String::as_str).collect::<Vec<_>>());
        }
        for batch in filtered {
            batches(batch.wanted).iter().for_each(|patterns| add(Some(framework.filter(patterns)), &batch.files));
        }
    }
}

/// By the name of a chosen file: the test files whose names hold it. Vitest takes a path for a part of any other.
fn longer_paths<'a, T>(chosen: &BTreeMap<&'a str, T>, checkout: &'a dyn Checkout) -> FxHashMap<&'a str, Vec<&'a str>> {
    let mut longer: FxHashMap<_, _> = chosen.keys().map(|path| (paths::file_name(path), Vec::new())).collect();
    for path in checkout.paths().into_iter().filter(|path| super::is_test_file(path)) {
        let name = paths::file_name(path);
        for name in [Some(name), name.strip_suffix('x')].into_iter().flatten() {
            for (start, _) in name.char_indices() {
                longer.get_mut(&name[start..]).into_iter().for_each(|paths| paths.push(path));
            }
        }
    }
    longer
}

fn glob_of(path: &str) -> String {
    let escape = |character| "\\*?[]{}()!+@|".contains(character).then_some('\\');
    path.chars().flat_map(|character| escape(character).into_iter().chain([character])).collect()
}
