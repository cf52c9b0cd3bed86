//! `girder record` with real runners, and the answers that come of it.

mod go;
mod keeping;
mod python;

use std::fs;
use std::path::{Path, PathBuf};

use crate::project::{Project, Run};

/// Where `scripts/install-test-runners` puts pytest and coverage.py.
fn python_environment() -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/python");
    assert!(path.is_dir(), "run scripts/install-test-runners");
    path
}

/// A repository of just these files, committed.
fn project_of(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.git(&["rm", "-r", "--quiet", "."]);
    for (path, text) in files {
        fs::create_dir_all(project.root.join(path).parent().unwrap()).unwrap();
        project.write(path, text);
    }
    commit(&project);
    project
}

fn commit(project: &Project) {
    project.git(&["add", "."]);
    project.git(&["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Change"]);
}

fn edit(project: &Project, path: &str, old: &str, new: &str) {
    let text = fs::read_to_string(project.root.join(path)).unwrap();
    assert!(text.contains(old), "no {old:?} in {path}");
    project.write(path, text.replacen(old, new, 1));
}

fn try_record(project: &Project, words: &[&str]) -> Run {
    let mut command = project.girder(&[&["record"], words].concat());
    command.env("VIRTUAL_ENV", python_environment());
    // Shared between tests, so that Go's library is compiled for coverage once.
    Run::with_input(command.env("GOCACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("go")), "")
}

#[track_caller]
fn record(project: &Project, words: &[&str]) -> String {
    let run = try_record(project, words);
    assert_eq!(run.code, Some(0), "{run:?}");
    assert_eq!(project.git(&["status", "--short", "--ignored"]), "");
    run.stdout
}

/// The names in the scope `observed`, sorted, with `?` after those that were not seen.
#[track_caller]
fn scope(project: &Project, nodes: &[&str]) -> String {
    let result = project.run(&[&["tests", "--json", "--scope=observed", "--limit=0"], nodes].concat()).result();
    let name = |test: &serde_json::Value| {
        format!("{}{}", test["name"].as_str().unwrap(), if test["certainty"] == "observed" { "" } else { "?" })
    };
    let mut names: Vec<_> = result["tests"].as_array().unwrap().iter().map(name).collect();
    names.sort();
    names.join(" ")
}
