//! Runs the commands that Girder prints with the real test runners, which `scripts/install-test-runners` provides.
//!
//! Each test of a fixture writes a mark to the file that `RAN` names, so that what ran is seen and not parsed.

mod cargo;
mod flags;
mod go;
mod java;
mod javascript;
mod python;
mod recording;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use crate::project::{Project, Run};

pub(crate) struct Suite(pub(crate) Project);

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

impl Suite {
    /// Each `//- PATH` line of the fixture starts a file.
    pub(crate) fn new(fixture: &str) -> Self {
        let project = Project::new();
        project.git(&["rm", "-rqf", "."]);
        for file in fixture.split("//- ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap();
            fs::create_dir_all(project.root.join(path).parent().unwrap()).unwrap();
            project.write(path, text);
        }
        project.write(".gitignore", "__pycache__\n.pytest_cache\ntarget\nCargo.lock\nnode_modules\n");
        project.git(&["add", "."]);
        project.git(&["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Test"]);
        std::os::unix::fs::symlink(workspace().join("node_modules"), project.beside("node_modules")).unwrap();
        Self(project)
    }

    /// With the runners on its path.
    pub(crate) fn command(&self, program: &str, words: &[&str]) -> Command {
        let tools = [
            workspace().join("target/python/bin"),
            workspace().join("target/llvm/bin"),
            Path::new(env!("CARGO")).parent().unwrap().to_owned(),
        ];
        let path = env::join_paths(tools.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
        let mut command = self.0.command(program, words);
        command.env("PATH", path).env("RAN", self.0.beside("ran")).env("LANG", "C.UTF-8");
        command.env("npm_config_update_notifier", "false").env("CARGO_NET_OFFLINE", "true");
        command.env("GOCACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("go")).env("GOFLAGS", "-count=1 -vet=off");
        command
    }

    pub(crate) fn girder(&self, words: &[&str]) -> Run {
        Run::with_input(&mut self.command(env!("CARGO_BIN_EXE_girder"), words), "")
    }

    pub(crate) fn commands(&self, nodes: &[&str]) -> Vec<String> {
        let result = self.girder(&[&["tests", "--json"], nodes].concat()).result();
        result["commands"].as_array().unwrap().iter().filter_map(Value::as_str).map(String::from).collect()
    }

    /// The marks written since the last call, in order of their text.
    pub(crate) fn marks(&self) -> Vec<String> {
        let text = fs::read_to_string(self.0.beside("ran")).unwrap_or_default();
        fs::write(self.0.beside("ran"), "").unwrap();
        let mut marks: Vec<_> = text.lines().map(String::from).collect();
        marks.sort();
        marks
    }

    /// The marks of the tests that a shell line runs.
    #[track_caller]
    pub(crate) fn shell(&self, line: &str) -> Vec<String> {
        let run = Run::with_input(&mut self.command("sh", &["-ec", line]), "");
        assert_eq!(run.code, Some(0), "{line}\n{}\n{}", run.stdout, run.stderr);
        self.marks()
    }

    /// Checks what the printed commands for `nodes` run.
    #[track_caller]
    pub(crate) fn check(&self, nodes: &[&str], expected: &[&str]) {
        let commands = self.commands(nodes);
        let mut marks = Vec::new();
        for line in &commands {
            marks.extend(self.shell(line));
        }
        marks.sort();
        assert_eq!(marks, expected, "{commands:#?}");
    }
}
