//! The store's git repository, held by one writer.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use girder_index::{create_private_folder, git};

use crate::store::OWN_FILES;
use crate::{Error, Result};

/// The user's own settings could run a hook, ask for a key, or leave a process behind that holds the lock.
const SETTINGS: [&str; 8] = [
    "core.hooksPath=/dev/null",
    "commit.gpgSign=false",
    "core.autocrlf=false",
    "core.safecrlf=false",
    "gc.autoDetach=false",
    "maintenance.auto=false",
    "init.defaultBranch=main",
    "status.renames=false",
];
const IDENTITY: [(&str, &str); 4] = [
    ("GIT_AUTHOR_NAME", "Girder"),
    ("GIT_AUTHOR_EMAIL", "girder@localhost"),
    ("GIT_COMMITTER_NAME", "Girder"),
    ("GIT_COMMITTER_EMAIL", "girder@localhost"),
];
const PAGE_FOLDERS: [&str; 2] = ["pages", "archive"];

pub(crate) struct Repository {
    folder: PathBuf,
    /// Girder's own files, inside git's folder.
    own: PathBuf,
    lock: File,
}

impl Repository {
    /// Waits for any other writer, makes the repository if there is none, and clears what a killed writer left.
    pub(crate) fn lock(folder: &Path) -> Result<Self> {
        let git_folder = git_folder(folder)?;
        let own = git_folder.join("girder");
        let open = || {
            create_private_folder(&own)?;
            let lock = File::options().create(true).read(true).append(true).open(own.join("lock"))?;
            lock.lock().map(|()| lock)
        };
        let repository = Self { lock: open().map_err(Error::io(folder))?, folder: folder.to_owned(), own };
        let was_killed = repository.marker().exists();
        if was_killed {
            remove_locks(&git_folder);
        }
        if was_killed || !git_folder.join("HEAD").exists() {
            repository.git(&["init", "--quiet", "--template="])?;
        }
        for name in PAGE_FOLDERS {
            fs::create_dir_all(folder.join(name)).map_err(Error::io(&folder.join(name)))?;
        }
        Ok(repository)
    }

    /// Replaces a file whole, and keeps its permissions.
    pub(crate) fn write(&self, path: &str, text: &str) -> Result<()> {
        let target = self.unlinked(path)?;
        // Where a kill leaves it, it is no part of the notes.
        let is_beside = !self.own.starts_with(&self.folder);
        let draft = if is_beside { self.folder.join(".girder-draft") } else { self.own.join("draft") };
        let replace = || {
            fs::remove_file(&draft).ok();
            let mut file = File::create_new(&draft)?;
            file.write_all(text.as_bytes())?;
            fs::metadata(&target).map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
            file.sync_all()?;
            fs::rename(&draft, &target)
        };
        replace().map_err(Error::io(&target))
    }

    /// Starts the file with `heading` if it is new.
    pub(crate) fn append(&self, path: &str, heading: &str, line: &str) -> Result<()> {
        let target = self.unlinked(path)?;
        let append = || -> io::Result<()> {
            let mut file = File::options().create(true).append(true).open(&target)?;
            let earlier = fs::read(&target)?;
            if earlier.contains(&0) {
                return Err(io::Error::other("it is not saved as UTF-8"));
            }
            let start = if earlier.is_empty() {
                heading
            } else if earlier.ends_with(b"\n") {
                ""
            } else {
                "\n"
            };
            let text = format!("{start}{line}\n");
            file.write_all(if earlier.ends_with(b"\r\n") { text.replace('\n', "\r\n") } else { text }.as_bytes())?;
            file.sync_all()
        };
        append().map_err(Error::io(&target))
    }

    /// Commits what has changed in the layout. Whatever else the user has staged stays staged. Gives the paths.
    pub(crate) fn commit(&self, message: &str) -> Result<Vec<String>> {
        let unstaged = self.changed(|status| !status.ends_with(' '))?;
        self.with_paths(&["add", "--force"], &unstaged)?;
        let staged = self.changed(|status| !status.starts_with([' ', '?', '!']))?;
        self.with_paths(&["commit", "--quiet", "--only", "--message", message], &staged)?;
        Ok(staged)
    }

    pub(crate) fn tidy(&self) -> Result<()> {
        self.git(&["gc", "--auto", "--quiet"]).map(drop)
    }

    fn changed(&self, is_chosen: fn(&str) -> bool) -> Result<Vec<String>> {
        let status = ["status", "--porcelain", "-z", "--untracked-files=all", "--ignored", "--"];
        let listed = self.git(&[&status[..], &OWN_FILES, &PAGE_FOLDERS].concat())?;
        let entries = listed.split('\0').filter_map(|entry| Some((entry.get(..2)?, entry.get(3..)?)));
        let is_page = |path: &str| path.ends_with(".md") && !path.contains("/.");
        Ok(entries
            .filter(|&(status, path)| is_chosen(status) && is_page(path))
            .map(|(_, path)| path.to_owned())
            .collect())
    }

    fn with_paths(&self, words: &[&str], paths: &[String]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let list = self.own.join("paths");
        fs::write(&list, paths.join("\0")).map_err(Error::io(&list))?;
        self.git(&[words, &["--pathspec-file-nul", "--pathspec-from-file", &list.to_string_lossy()]].concat()).map(drop)
    }

    fn git(&self, words: &[&str]) -> Result<String> {
        let settings: Vec<&str> = SETTINGS.iter().flat_map(|setting| ["-c", setting]).collect();
        let mut command = git::command(&self.folder, &[&settings, words].concat());
        // A git that outlives a killed Girder holds the lock through its stdin, until it has finished.
        command
            .stdin(self.lock.try_clone().map_err(Error::io(&self.own))?)
            .envs(IDENTITY)
            .env("GIT_LITERAL_PATHSPECS", "1");
        // A half-made repository must not send git to one around the store.
        command.envs(self.folder.parent().map(|parent| ("GIT_CEILING_DIRECTORIES", parent)));
        fs::write(self.marker(), "").map_err(Error::io(&self.own))?;
        let output = command.output();
        if output.as_ref().ok().is_none_or(|output| output.status.code().is_some()) {
            fs::remove_file(self.marker()).ok();
        }
        let output =
            output.map_err(|error| Error::Git(format!("cannot run git: {error}; check that it is on PATH")))?;
        if !output.status.success() {
            return Err(Error::Git(format!(
                "git {} failed: {}",
                words[0],
                String::from_utf8_lossy(&output.stderr).trim()
            )));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// It is there while git runs for Girder, which tells the locks of a killed git from those of the user's.
    fn marker(&self) -> PathBuf {
        self.own.join("busy")
    }

    fn unlinked(&self, path: &str) -> Result<PathBuf> {
        let target = self.folder.join(path);
        match target.ancestors().take_while(|part| *part != self.folder).any(Path::is_symlink) {
            true => {
                Err(Error::Refused(format!("`{path}` is or lies behind a link, which could lead out of the store")))
            }
            false => Ok(target),
        }
    }
}

impl Drop for Repository {
    fn drop(&mut self) {
        self.lock.unlock().ok();
    }
}

/// In a work tree or a submodule, `.git` is a file that names it.
fn git_folder(folder: &Path) -> Result<PathBuf> {
    let path = folder.join(".git");
    if !path.is_file() {
        return Ok(path);
    }
    let pointer = fs::read_to_string(&path).map_err(Error::io(&path))?;
    dunce::canonicalize(folder.join(pointer.trim_start_matches("gitdir:").trim())).map_err(Error::io(&path))
}

fn remove_locks(git_folder: &Path) {
    let walk =
        |folder: PathBuf, depth| ignore::WalkBuilder::new(folder).standard_filters(false).max_depth(depth).build();
    let entries = walk(git_folder.to_owned(), Some(1)).chain(walk(git_folder.join("refs"), None)).flatten();
    for lock in entries.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "lock")) {
        // If it stays, git will say so.
        fs::remove_file(lock.path()).ok();
    }
}
