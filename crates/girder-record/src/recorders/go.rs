//! Go: each package's test binary is built once with coverage, and run once for each test.
//!
//! A test has a process to itself, so its profile includes package initialisation and no cache hides anything.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use girder_model::DefKind;
use girder_query::{Node, folder_of};
use serde::Deserialize;

use super::{Job, Recorder, announce, output_of, succeeds};
use crate::findings::{Findings, Lines};
use crate::{Error, Result};

pub(super) static RECORDER: Recorder = Recorder { name: "go", languages: &["go"], check, record };

/// Covered along with the project, to see which tests start a process.
const EXEC_PACKAGE: &str = "os/exec";
const EXEC_FILE: &str = "os/exec/exec.go";

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Package {
    import_path: String,
    #[serde(default)]
    dir: PathBuf,
}

fn check(job: &Job) -> Result<()> {
    let missing = || Error::Missing { tool: "`go`".into(), install: "install it from https://go.dev/dl/".into() };
    output_of(job.command("go", "").arg("version")).map(drop).ok_or_else(missing)
}

fn record(job: &Job, findings: &mut Findings) -> Result<()> {
    let mut packages = BTreeMap::<&str, Vec<Node>>::new();
    // A suite's method runs inside some test function, and cannot be asked for by itself.
    for test in job.tests.iter().filter(|test| test.definition.is_some_and(|it| it.kind != DefKind::Method)) {
        packages.entry(folder_of(&test.file.path)).or_default().push(*test);
    }
    for (folder, tests) in packages {
        announce(&format!("./{folder}"));
        match Binary::build(job, folder)? {
            Some(binary) => binary.record(&tests, findings)?,
            None => tests.iter().for_each(|test| findings.doubt(test.id, "did not build")),
        }
    }
    Ok(())
}

struct Binary<'a> {
    job: &'a Job<'a>,
    folder: &'a str,
    path: PathBuf,
    /// The folder of each covered package of the project, by import path.
    packages: BTreeMap<String, PathBuf>,
}

impl<'a> Binary<'a> {
    fn build(job: &'a Job<'a>, folder: &'a str) -> Result<Option<Self>> {
        let go = |words: &[&str]| {
            let mut command = job.command("go", folder);
            command.args(words).args(job.arguments.iter().filter(|argument| !is_for_binary(argument)));
            command
        };
        // Covering a package links it in, so only those that the tests import anyway are named.
        let Some(listing) = output_of(go(&["list", "-deps", "-test", "-json"]).arg(".")) else { return Ok(None) };
        let listed = serde_json::Deserializer::from_str(&listing).into_iter::<Package>();
        let listed: Vec<Package> =
            listed.collect::<Result<_, _>>().map_err(|error| Error::Failed(error.to_string()))?;
        let mut covered = BTreeMap::new();
        for Package { import_path, dir } in listed {
            // A package that is compiled again for the tests is listed as `p [p.test]`, and their main as `p.test`.
            let name = import_path.split(' ').next().unwrap_or_default();
            let is_ours = dunce::canonicalize(&dir).is_ok_and(|dir| dir.starts_with(job.root));
            if is_ours && !name.ends_with(".test") && !name.ends_with("_test") || name == EXEC_PACKAGE {
                covered.insert(name.to_owned(), dir);
            }
        }
        let path = job.scratch.join(format!("package.test{EXE_SUFFIX}"));
        let names = covered.keys().map(String::as_str).collect::<Vec<_>>().join(",");
        remove(&path)?;
        let is_built = succeeds(go(&["test", "-c", "-vet=off", "-cover", "-coverpkg", &names]).arg("-o").arg(&path))?;
        Ok((is_built && path.exists()).then_some(Self { job, folder, path, packages: covered }))
    }

    fn record(&self, tests: &[Node], findings: &mut Findings) -> Result<()> {
        let mut files = BTreeMap::new();
        // What runs with no test at all tells a test's own use of `os/exec` from that package's initialisation.
        let idle_blocks = self.run("", &mut files)?.exec_blocks;
        for test in tests {
            let name = test.name();
            let run = self.run(name, &mut files)?;
            if !run.passed {
                findings.doubt(test.id, "failed");
            } else if !run.output.contains(name) || run.lines.is_none() {
                continue;
            } else if run.output.contains("--- SKIP: ") {
                findings.doubt(test.id, "skipped");
            } else if run.exec_blocks > idle_blocks {
                findings.doubt(test.id, "started a process");
            }
            findings.ran(vec![test.id], run.lines.unwrap_or_default());
        }
        for path in files.into_values().flatten() {
            findings.measured(path);
        }
        Ok(())
    }

    /// `files` gathers the path in the project, if any, of each file that a profile names.
    fn run(&self, test: &str, files: &mut BTreeMap<String, Option<String>>) -> Result<Run> {
        let profile = self.job.scratch.join("cover.out");
        remove(&profile)?;
        let (passed, output) = self.job.run_test(self.command(&profile).arg(format!("-test.run=^{test}$")))?;
        let mut run = Run { passed, output, lines: None, exec_blocks: 0 };
        // A test that panics or exits leaves no profile.
        let Ok(profile) = fs::read_to_string(&profile) else { return Ok(run) };
        let lines = run.lines.insert(Lines::new());
        for (file, line, has_run) in profile.lines().filter_map(block) {
            run.exec_blocks += usize::from(has_run && file == EXEC_FILE);
            let path = files.entry(file.to_owned()).or_insert_with(|| self.source_path(file));
            if let Some(path) = path.as_ref().filter(|_| has_run) {
                lines.entry(path.clone()).or_default().insert(line);
            }
        }
        Ok(run)
    }

    fn command(&self, profile: &Path) -> Command {
        let mut command = self.job.command(&self.path, self.folder);
        command.args(["-test.v", "-test.timeout=10m", "-test.paniconexit0", "-test.coverprofile"]).arg(profile);
        command.args(self.job.arguments.iter().filter(|argument| is_for_binary(argument)));
        command
    }

    fn source_path(&self, file: &str) -> Option<String> {
        let (package, name) = file.rsplit_once('/')?;
        self.job.source_path(&self.packages.get(package)?.join(name))
    }
}

struct Run {
    passed: bool,
    output: String,
    lines: Option<Lines>,
    exec_blocks: usize,
}

fn is_for_binary(argument: &str) -> bool {
    argument.starts_with("-test.")
}

/// The file, the first line and whether it ran, from `example.com/p/a.go:3.14,5.2 1 0`.
fn block(row: &str) -> Option<(&str, u32, bool)> {
    let (file, rest) = row.rsplit_once(':')?;
    Some((file, rest.split_once('.')?.0.parse().ok()?, !rest.ends_with(" 0")))
}

fn remove(path: &Path) -> Result<()> {
    if path.exists() { fs::remove_file(path).map_err(Error::io(path)) } else { Ok(()) }
}
