//! A scratch repository with a home folder of its own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Project {
    scratch: TempDir,
    pub(crate) root: PathBuf,
    pub(crate) home: PathBuf,
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Project {
    pub(crate) fn new() -> Self {
        let scratch = TempDir::new().unwrap();
        let project = Self { root: scratch.path().join("café shop"), home: scratch.path().join("home"), scratch };
        fs::create_dir(&project.home).unwrap();
        copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/shop"), &project.root);
        project.git(&["init", "--quiet"]);
        project.git(&["add", "."]);
        project.git(&["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Start"]);
        project
    }

    /// A path outside the root.
    pub(crate) fn beside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::write(self.root.join(path), content).unwrap();
    }

    /// Replaces every `old`, and gives the original text.
    pub(crate) fn replace(&self, path: &str, old: &str, new: &str) -> String {
        let before = fs::read_to_string(self.root.join(path)).unwrap();
        assert_has(&before, old);
        self.write(path, before.replace(old, new));
        before
    }

    pub(crate) fn git(&self, words: &[&str]) -> String {
        Run::of(self.command("git", words).spawn().unwrap()).success()
    }

    pub(crate) fn girder(&self, words: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_girder"), words)
    }

    pub(crate) fn run(&self, words: &[&str]) -> Run {
        self.pipe(words, "")
    }

    pub(crate) fn pipe(&self, words: &[&str], input: &str) -> Run {
        Run::with_input(&mut self.girder(words), input)
    }

    pub(crate) fn command(&self, program: &str, words: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(words).current_dir(&self.root).env_clear().env("PATH", env::var_os("PATH").unwrap());
        command.env("HOME", &self.home).env("GIRDER_HOME", self.beside("state"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }
}

fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        fs::copy(from, to).unwrap();
        return;
    }
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        copy(&entry.path(), &to.join(entry.file_name()));
    }
}

impl Run {
    pub(crate) fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub(crate) fn with_input(command: &mut Command, input: &str) -> Self {
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        Self::of(child)
    }

    #[track_caller]
    pub(crate) fn success(self) -> String {
        assert_eq!((self.code, self.stderr.as_str()), (Some(0), ""), "{self:?}");
        self.stdout
    }

    /// The message of a run that must have failed with `code`.
    #[track_caller]
    pub(crate) fn failure(self, code: i32) -> String {
        assert_eq!((self.code, self.stdout.as_str()), (Some(code), ""), "{self:?}");
        self.stderr
    }

    /// The `result` of a run with `--json`.
    #[track_caller]
    pub(crate) fn result(self) -> Value {
        let mut envelope: Value = serde_json::from_str(&self.success()).unwrap();
        assert_eq!((&envelope["schema_version"], &envelope["ok"]), (&1.into(), &true.into()));
        envelope["result"].take()
    }

    pub(crate) fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
