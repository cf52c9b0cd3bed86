//! JavaScript and TypeScript: V8's counters, read by `probe.cjs` once for each test file.
//!
//! The tests of a file share its modules, so whatever one of them ran may have left something that the next needs.
//! They are therefore recorded together.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use girder_model::{DefFlags, DefKind};
use girder_query::Node;
use serde::Deserialize;

use super::{Job, Recorder, by_file, output_of, read_report, succeeds, touches};
use crate::findings::{Findings, Lines};
use crate::{Error, Result};

pub(super) static RECORDER: Recorder =
    Recorder { name: "javascript", languages: &["javascript", "typescript"], check, record };

const SCRIPTS: [(&str, &str); 6] = [
    ("mocha-hooks.cjs", include_str!("mocha-hooks.cjs")),
    ("probe.cjs", include_str!("probe.cjs")),
    ("vitest-reporter.mjs", include_str!("vitest-reporter.mjs")),
    ("vitest-setup.mjs", include_str!("vitest-setup.mjs")),
    ("jest-reporter.cjs", include_str!("jest-reporter.cjs")),
    ("one-file.cjs", include_str!("one-file.cjs")),
];

/// Prints the path of the program of the package that its argument names, or nothing.
const FIND_PROGRAM: &str = "const name = process.argv[1];
try {
  const manifest = require.resolve(name + '/package.json'), { bin } = require(manifest);
  console.log(path.resolve(manifest, '..', bin[name] ?? bin));
} catch {}";

#[derive(Deserialize)]
struct Report {
    file: PathBuf,
    coverage: Option<Coverage>,
    doubt: Option<Doubt>,
}

#[derive(Deserialize)]
struct Coverage {
    lines: BTreeMap<PathBuf, BTreeSet<u32>>,
    /// Files that were transformed with no source map.
    blind: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Doubt {
    title: Option<String>,
    why: String,
}

/// The test files of one runner in one package.
struct Suite {
    folder: String,
    runner: String,
    /// None for Node's own runner.
    program: Option<String>,
    files: BTreeSet<PathBuf>,
}

fn check(job: &Job) -> Result<()> {
    if output_of(job.command("node", "").arg("--version")).is_none() {
        return Err(Error::Missing { tool: "`node`".into(), install: "install it from https://nodejs.org/".into() });
    }
    if suites(job)?.is_empty() {
        return Err(Error::Failed("no test here uses Vitest, Jest, Mocha or node:test".into()));
    }
    Ok(())
}

/// Goes by the commands that would run all the tests.
fn suites(job: &Job) -> Result<Vec<Suite>> {
    let mut found = BTreeMap::<_, BTreeSet<PathBuf>>::new();
    for command in job.graph.plan_tests(job.tests.iter().map(|test| test.id))?.commands {
        let mut words = command.arguments.into_iter();
        if let Some(runner) = words.find(|word| ["vitest", "jest", "mocha", "node"].contains(&word.as_str())) {
            let folder = job.root.join(&command.directory);
            let files = words.filter_map(|word| dunce::canonicalize(folder.join(word)).ok());
            found.entry((command.directory, runner)).or_default().extend(files.filter(|file| file.is_file()));
        }
    }
    let suites = found.into_iter().map(|((folder, runner), files)| {
        let program = (runner != "node").then(|| program(job, &folder, &runner)).transpose()?;
        Ok(Suite { folder, runner, program, files })
    });
    suites.collect()
}

fn program(job: &Job, folder: &str, package: &str) -> Result<String> {
    let found = output_of(job.command("node", folder).args(["--eval", FIND_PROGRAM, package])).unwrap_or_default();
    found.lines().next().map(String::from).ok_or_else(|| Error::Missing {
        tool: format!("the npm package `{package}`"),
        install: format!("run `npm install` in ./{folder}, or `npm install --save-dev {package}`"),
    })
}

fn record(job: &Job, findings: &mut Findings) -> Result<()> {
    let reports = job.scratch.join("reports");
    fs::create_dir(&reports).map_err(Error::io(&reports))?;
    for (name, text) in SCRIPTS {
        fs::write(job.scratch.join(name), text).map_err(Error::io(&job.scratch))?;
    }
    suites(job)?.iter().try_for_each(|suite| run(job, suite))?;
    let mut paths: Vec<_> =
        fs::read_dir(&reports).map_err(Error::io(&reports))?.flatten().map(|it| it.path()).collect();
    paths.sort();
    let files: BTreeMap<_, _> = by_file(&job.tests).map(|tests| (tests[0].file.path.as_str(), tests)).collect();
    for path in paths {
        let report: Report = read_report(&path)?;
        let tests =
            job.source_path(&report.file).and_then(|path| files.get(path.as_str()).copied()).unwrap_or_default();
        if let Some(coverage) = report.coverage {
            add(job, tests, coverage, &files, findings)?;
        }
        if let Some(Doubt { title, why }) = report.doubt {
            titled(job, tests, title.as_deref()).iter().for_each(|test| findings.doubt(test.id, &why));
        }
    }
    Ok(())
}

/// A failure shows in the reports, or in their absence.
fn run(job: &Job, suite: &Suite) -> Result<()> {
    let script = |name: &str| job.scratch.join(name).display().to_string();
    let node = || job.command("node", &suite.folder);
    match (suite.runner.as_str(), &suite.program) {
        ("vitest", Some(program)) => {
            let reporter = format!("--reporter={}", script("vitest-reporter.mjs"));
            let options = ["--reporter=default", &reporter, "--coverage.enabled=false", "--no-cache"];
            succeeds(node().args([program, "run"]).args(job.arguments).args(options))?;
        }
        ("jest", Some(program)) => {
            let reporter = format!("--reporters={}", script("jest-reporter.cjs"));
            let options = ["--runInBand", "--ci", "--coverage=false", "--reporters=default", &reporter];
            succeeds(node().arg(program).args(job.arguments).args(options))?;
        }
        (_, mocha) => {
            let plug_in = script("one-file.cjs");
            for file in &suite.files {
                let mut command = node();
                command.env("GIRDER_TEST_FILE", file).args(["--require", &plug_in]);
                match mocha {
                    Some(mocha) => command.args([mocha, "--require", &script("mocha-hooks.cjs"), "--no-parallel"]),
                    None => command.arg(format!("--test-reporter={}", file_url(Path::new(&plug_in)))),
                };
                succeeds(command.args(job.arguments).arg(file))?;
            }
        }
    }
    Ok(())
}

fn file_url(path: &Path) -> String {
    url::Url::from_file_path(path).map_or_else(|()| path.display().to_string(), String::from)
}

fn add(
    job: &Job,
    tests: &[Node],
    coverage: Coverage,
    files: &BTreeMap<&str, &[Node]>,
    findings: &mut Findings,
) -> Result<()> {
    let ours = coverage.lines.into_iter().filter_map(|(path, lines)| Some((job.source_path(&path)?, lines)));
    let lines: Lines = ours.collect();
    for path in coverage.blind.iter().filter_map(|path| job.source_path(path)) {
        let length = job.graph.file_at(&path).map(|file| job.graph.outline(file)).transpose()?.map_or(0, |it| it.lines);
        findings.blind(Lines::from([(path, (1..=length).collect())]));
    }
    // A test that is written in a shared function runs with the files that call it.
    let mut ran: BTreeSet<_> = tests.iter().map(|test| test.id).collect();
    for (path, lines) in &lines {
        let has_run = |test: &&Node| test.definition.is_some_and(|it| touches(lines, it));
        ran.extend(files.get(path.as_str()).copied().unwrap_or_default().iter().filter(has_run).map(|test| test.id));
    }
    findings.ran(ran.into_iter().collect(), lines);
    Ok(())
}

/// The tests that a test or suite of this title may be. All, if the title is not written as it is printed.
fn titled<'g>(job: &Job<'g>, tests: &[Node<'g>], title: Option<&str>) -> Vec<Node<'g>> {
    let is_meant = |node: Node| {
        node.definition.is_some_and(|it| matches!(it.kind, DefKind::Test | DefKind::Suite))
            && Some(node.name()) == title
    };
    let may_be_meant =
        |node: Node| node.has(DefFlags::TABLE | DefFlags::COMPUTED_NAME) || node.name().contains(['$', '\\']);
    let matching = |fits: &dyn Fn(Node) -> bool| -> Vec<_> {
        tests.iter().copied().filter(|&test| title.is_some() && job.lineage(test).any(fits)).collect()
    };
    [matching(&is_meant), matching(&may_be_meant)]
        .into_iter()
        .find(|found| !found.is_empty())
        .unwrap_or_else(|| tests.to_vec())
}
