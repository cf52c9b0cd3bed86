//! A scratch checkout with a home of its own.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use girder_index::{Control, Field, Index, Posting, Snapshot, Term};
use girder_model::{FileId, Receiver, Target, TypeKey};
use tempfile::TempDir;

pub(crate) struct Project {
    pub(crate) scratch: TempDir,
    pub(crate) root: PathBuf,
    pub(crate) home: PathBuf,
}

impl Project {
    pub(crate) fn plain(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let (root, home) = (scratch.path().join("my café"), scratch.path().join("state"));
        fs::create_dir(&root).unwrap();
        let project = Self { scratch, root, home };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    /// Every file is tracked, ignored or not.
    pub(crate) fn committed(files: &[(&str, &str)]) -> Self {
        let project = Self::plain(files);
        project.git("init -b main");
        project.commit();
        project
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub(crate) fn remove(&self, path: &str) {
        fs::remove_file(self.root.join(path)).unwrap();
    }

    pub(crate) fn commit(&self) {
        self.git("add --all --force");
        self.git("commit -m change");
    }

    pub(crate) fn git(&self, arguments: &str) -> String {
        let output = Command::new("git")
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"])
            .args(arguments.split(' '))
            .current_dir(&self.root)
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("HOME", self.scratch.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "git {arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub(crate) fn open(&self) -> Index {
        Index::open_in(&self.root, &self.home).unwrap()
    }

    pub(crate) fn assert_equals_cold(&self, snapshot: &Snapshot) {
        let home = TempDir::new().unwrap();
        assert_eq!(dump(snapshot), dump(&refresh(&Index::open_in(&self.root, home.path()).unwrap())));
    }
}

pub(crate) fn refresh(index: &Index) -> Arc<Snapshot> {
    index.refresh(&Control::default()).unwrap()
}

/// Lets files grow old enough for their times to be trusted, so that a test takes the path that relies on them.
pub(crate) fn settle() {
    std::thread::sleep(Duration::from_millis(120));
}

pub(crate) fn paths(snapshot: &Snapshot) -> Vec<&str> {
    snapshot.files().iter().map(|file| file.path.as_str()).collect()
}

pub(crate) fn id(snapshot: &Snapshot, path: &str) -> FileId {
    snapshot.file_at(path).unwrap().id
}

pub(crate) fn names(snapshot: &Snapshot, path: &str) -> Vec<String> {
    let outline = snapshot.outline(id(snapshot, path)).unwrap();
    outline.definitions.iter().map(|definition| definition.qualified.clone()).collect()
}

pub(crate) fn files_with<'a>(snapshot: &'a Snapshot, posting: Posting) -> Vec<&'a str> {
    snapshot.files_with(posting).unwrap().into_iter().map(|id| snapshot.file(id).unwrap().path.as_str()).collect()
}

fn label(snapshot: &Snapshot, target: Target) -> String {
    let definitions = &snapshot.outline(target.file).unwrap().definitions;
    let name = definitions.iter().find(|definition| definition.key == target.key).map_or("", |found| &found.qualified);
    format!("{}::{name}", snapshot.file(target.file).unwrap().path)
}

/// Each definition that has a word, with the fields that it is in.
pub(crate) fn with_word(snapshot: &Snapshot, word: &str) -> Vec<String> {
    let mut found = Vec::new();
    let concordance = snapshot.concordance().unwrap();
    for (position, occurrence) in concordance.occurrences(Term::of(word), 0) {
        let (file, terms) = (&snapshot.files()[position], &concordance.files()[position]);
        let Some(def) = terms.rows[occurrence.row()].def else { continue };
        let name = &snapshot.outline(file.id).unwrap().definitions[def.index()].qualified;
        let fields = Field::ALL.into_iter().filter(|&field| occurrence.counts()[field as usize] > 0);
        found.push(fields.fold(format!("{}::{name}", file.path), |text, field| format!("{text} {field:?}")));
    }
    found
}

/// All that a snapshot says, without its file ids.
fn dump(snapshot: &Snapshot) -> String {
    let mut out = format!("{:?} {:?} {:?}\n", snapshot.skipped(), snapshot.other_files(), snapshot.manifests());
    writeln!(out, "{:?}", snapshot.concordance().unwrap()).unwrap();
    let type_label = |key: &TypeKey| match key {
        TypeKey::Project(target) => label(snapshot, *target),
        TypeKey::Outside(name) => name.clone(),
    };
    for file in snapshot.files() {
        let users = files_with(snapshot, Posting::UserOfFile(file.id));
        writeln!(out, "{} used by {users:?}", file.path).unwrap();
        for record in snapshot.types(file.id).unwrap() {
            let types: Vec<_> = record.subject.iter().chain(&record.supertypes).map(type_label).collect();
            let methods: Vec<_> =
                record.methods.iter().map(|&(selector, to)| (selector, label(snapshot, to))).collect();
            writeln!(out, "  {types:?} {methods:?} {:?} {:?}", record.promoted, record.requires).unwrap();
        }
        for definition in &snapshot.outline(file.id).unwrap().definitions {
            let namesakes = files_with(snapshot, Posting::Definition(&definition.name));
            let users = files_with(snapshot, Posting::UserOf(Target { file: file.id, key: definition.key }));
            writeln!(out, "  {definition:?} in {namesakes:?} used by {users:?}").unwrap();
        }
        let links = snapshot.links(file.id).unwrap();
        for site in &links.sites {
            let answer = &links.answers[site.answer as usize];
            let targets = [&answer.targets[..], &answer.in_other_builds]
                .map(|targets| targets.iter().map(|&target| label(snapshot, target)).collect::<Vec<_>>());
            for dispatch in &answer.dispatches {
                let receiver = match &dispatch.receiver {
                    Receiver::SubtypeOf(key) => type_label(key),
                    Receiver::HavingAll(selectors) => format!("{selectors:?}"),
                };
                writeln!(out, "  {:?} on {receiver}", dispatch.selector).unwrap();
            }
            writeln!(out, "  by {}, guessing {:?}", answer.rule, answer.guess).unwrap();
            let open = files_with(snapshot, Posting::OpenSite(&answer.name));
            writeln!(out, "  {} {} {} {targets:?} open in {open:?}", site.line, answer.name, answer.certainty).unwrap();
        }
    }
    out
}

/// The bytes of every file under a folder.
pub(crate) fn contents(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() { files.extend(contents(&path)) } else { files.push((path.clone(), fs::read(path).unwrap())) }
    }
    files.sort();
    files
}
