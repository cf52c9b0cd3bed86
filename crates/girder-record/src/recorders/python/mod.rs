//! Python: `driver.py` runs pytest or unittest under coverage.py, in the project's own interpreter.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use girder_model::DefFlags;
use girder_query::{Node, NodeId, shared_name};
use serde::Deserialize;

use super::{Job, Recorder, by_file, output_of, read_report, succeeds};
use crate::findings::{Findings, Lines};
use crate::{Error, Result};

pub(super) static RECORDER: Recorder = Recorder { name: "python", languages: &["python"], check, record };

const PROJECT_FILES: &[&str] = &["pyproject.toml", "setup.cfg", "pytest.ini"];
const IN_ENVIRONMENT: &str = if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };
const ON_PATH: &str = if cfg!(windows) { "python" } else { "python3" };
const PROBE: &str = "from importlib.util import find_spec; print(*filter(find_spec, ['coverage', 'pytest']))";

/// What `driver.py` writes. Lines are by position in `files`.
#[derive(Deserialize)]
struct Report {
    files: Vec<PathBuf>,
    blind: BTreeMap<usize, Vec<u32>>,
    tests: Vec<Test>,
    shared: Vec<Shared>,
}

#[derive(Deserialize)]
struct Test {
    /// Files and qualified names that it may have, the likeliest first.
    places: Vec<(PathBuf, String)>,
    doubt: Option<String>,
    lines: BTreeMap<usize, Vec<u32>>,
}

#[derive(Deserialize)]
struct Shared {
    tests: Vec<usize>,
    lines: BTreeMap<usize, Vec<u32>>,
}

fn check(job: &Job) -> Result<()> {
    job.tests_by_project(PROJECT_FILES).iter().try_for_each(|(folder, tests)| tools(job, folder, tests).map(drop))
}

/// A project's interpreter, and the runner to use in it.
fn tools(job: &Job, folder: &str, tests: &[Node]) -> Result<(PathBuf, &'static str)> {
    let python = interpreter(job, folder);
    let Some(modules) = output_of(job.command(&python, folder).args(["-B", "-c", PROBE])) else {
        let install = "install Python 3, or activate the project's virtual environment".into();
        return Err(Error::Missing { tool: format!("`{}`", python.display()), install });
    };
    let has = |module: &str| modules.split_whitespace().any(|found| found == module);
    let needs_pytest = tests.iter().any(|test| !test.has(DefFlags::MEMBER));
    let missing: Vec<_> =
        ["coverage"].into_iter().chain(needs_pytest.then_some("pytest")).filter(|it| !has(it)).collect();
    if let Some(first) = missing.first() {
        let install = format!("run `{} -m pip install {}`", python.display(), missing.join(" "));
        return Err(Error::Missing { tool: format!("the Python package `{first}`"), install });
    }
    Ok((python, if has("pytest") { "pytest" } else { "unittest" }))
}

fn interpreter(job: &Job, folder: &str) -> PathBuf {
    let local = local_python(job.root, folder).map(|python| job.root.join(folder).join(python));
    local.or_else(active_python).unwrap_or_else(|| ON_PATH.into())
}

fn active_python() -> Option<PathBuf> {
    let environment = env::var_os("VIRTUAL_ENV").filter(|path| !path.is_empty())?;
    Some(Path::new(&environment).join(IN_ENVIRONMENT)).filter(|python| python.is_file())
}

/// The checkout's own copy of a test command's program, if it has one that a recording would use.
pub fn local_program(root: &Path, folder: &str, program: &str) -> Option<String> {
    program.starts_with("python").then(|| local_python(root, folder))?
}

/// The way from a folder of the checkout to the interpreter of its nearest virtual environment, unless one is active.
fn local_python(root: &Path, folder: &str) -> Option<String> {
    let levels = 0..Path::new(folder).ancestors().count();
    let mut ways =
        levels.flat_map(|up| [".venv", "venv"].map(|it| format!("{}{it}/{IN_ENVIRONMENT}", "../".repeat(up))));
    ways.find(|way| root.join(folder).join(way).is_file()).filter(|_| active_python().is_none())
}

fn record(job: &Job, findings: &mut Findings) -> Result<()> {
    let driver = job.scratch.join("driver.py");
    fs::write(&driver, include_str!("driver.py")).map_err(Error::io(&driver))?;
    for (number, (folder, tests)) in job.tests_by_project(PROJECT_FILES).into_iter().enumerate() {
        let (python, runner) = tools(job, folder, &tests)?;
        let scratch = job.scratch.join(number.to_string());
        let mut command = job.command(python, folder);
        command.arg(&driver).arg(runner).arg(job.root).arg(&scratch).args(job.arguments);
        if runner == "unittest" && job.arguments.is_empty() {
            // Its own discovery passes over folders with no `__init__.py`.
            command.args(by_file(&tests).map(|file| job.root.join(&file[0].file.path)));
        }
        command.env("PYTHONDONTWRITEBYTECODE", "1").env("HYPOTHESIS_STORAGE_DIRECTORY", scratch.join("hypothesis"));
        if !succeeds(&mut command)? {
            return Err(Error::Failed(format!("{runner} did not finish in ./{folder}, so nothing was saved")));
        }
        let report = read_report(&scratch.join("report.json"))?;
        findings.in_one_process(|findings| add(job, report, findings));
    }
    Ok(())
}

fn add(job: &Job, report: Report, findings: &mut Findings) {
    let paths: Vec<_> = report.files.iter().map(|path| job.source_path(path)).collect();
    let lines = |by_file: BTreeMap<usize, Vec<u32>>| -> Lines {
        let ours = |(file, lines): (usize, Vec<u32>)| Some((paths.get(file)?.clone()?, lines.into_iter().collect()));
        by_file.into_iter().filter_map(ours).collect()
    };
    let mut known = BTreeMap::<_, Vec<NodeId>>::new();
    for test in &job.tests {
        known.entry((test.file.path.clone(), test.definition.map(shared_name))).or_default().push(test.id);
    }
    let mut nodes = Vec::new();
    for test in report.tests {
        let found = test.places.into_iter().find_map(|(file, name)| known.get(&(job.source_path(&file)?, Some(name))));
        let found = found.cloned().unwrap_or_default();
        if let Some(why) = &test.doubt {
            found.iter().for_each(|&node| findings.doubt(node, why));
        }
        findings.ran(found.clone(), lines(test.lines));
        nodes.push(found);
    }
    for shared in report.shared {
        let tests = shared.tests.iter().filter_map(|&test| nodes.get(test)).flatten().copied().collect();
        findings.started(tests, lines(shared.lines));
    }
    findings.blind(lines(report.blind));
}
