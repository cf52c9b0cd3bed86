//! A scratch home whose path has spaces, accents and a quote.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Home {
    _scratch: TempDir,
    pub(crate) path: PathBuf,
    pub(crate) outside: PathBuf,
    pub(crate) variables: Vec<(&'static str, PathBuf)>,
}

impl Home {
    /// A home with these folders in it.
    pub(crate) fn with(folders: &[&str]) -> Self {
        let scratch = TempDir::new().unwrap();
        let (path, outside) = (scratch.path().join("Zoë d'Été"), scratch.path().join("outside"));
        for folder in folders.iter().map(|folder| path.join(folder)).chain([path.clone(), outside.clone()]) {
            fs::create_dir_all(folder).unwrap();
        }
        Self { _scratch: scratch, path, outside, variables: Vec::new() }
    }

    pub(crate) fn at(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub(crate) fn binary(&self) -> String {
        self.at(".girder/bin/girder").display().to_string()
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(name).parent().unwrap()).unwrap();
        fs::write(self.at(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.at(name)).unwrap()
    }

    pub(crate) fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub(crate) fn edit_json(&self, name: &str, edit: impl FnOnce(&mut Value)) {
        let mut value = self.json(name);
        edit(&mut value);
        self.write(name, format!("{value:#}"));
    }

    #[track_caller]
    pub(crate) fn replace(&self, name: &str, old: &str, new: &str) {
        assert_has(&self.read(name), old);
        self.write(name, self.read(name).replace(old, new));
    }

    pub(crate) fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_girder"));
        command.args(words).current_dir(&self.path).env_clear().env("PATH", env::var_os("PATH").unwrap());
        command.env("HOME", &self.path).envs(self.variables.clone());
        command
    }

    /// All that a run printed, which must have ended with `status`.
    #[track_caller]
    pub(crate) fn run(&self, words: &[&str], status: i32) -> String {
        let output = self.command(words).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{text}");
        text
    }

    #[track_caller]
    pub(crate) fn setup(&self, flags: &[&str]) -> String {
        self.run(&[&["setup"], flags].concat(), 0)
    }

    /// Every folder and file in and beside the home. A program stands as its size.
    pub(crate) fn snapshot(&self) -> BTreeMap<PathBuf, String> {
        let mut found = BTreeMap::new();
        collect(self.path.parent().unwrap(), &mut found);
        found
    }
}

fn collect(folder: &Path, found: &mut BTreeMap<PathBuf, String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let content = if let Ok(target) = fs::read_link(&path) {
            format!("a link to {}", target.display())
        } else if path.is_dir() {
            collect(&path, found);
            "a folder".into()
        } else if path.ends_with("bin/girder") {
            format!("{} bytes", path.metadata().unwrap().len())
        } else {
            fs::read(&path).unwrap().escape_ascii().to_string()
        };
        found.insert(path, content);
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
