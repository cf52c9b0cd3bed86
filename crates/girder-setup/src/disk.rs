//! Every write that setup makes: inside the allowed folders, and whole or not at all.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::machine::{Machine, resolve};
use crate::{Error, Result};

/// The text of a file, unless there is none.
pub(crate) fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => Err(Error("it is not saved as UTF-8".into())),
        Err(error) => Err(error.into()),
    }
}

pub(crate) struct Disk<'a> {
    machine: &'a Machine,
    /// In a dry run, what would be in each file by now. Two agents' configs may be links to one file.
    pretended: Option<HashMap<PathBuf, Option<String>>>,
    pub(crate) created_folders: BTreeSet<PathBuf>,
}

impl<'a> Disk<'a> {
    pub(crate) fn new(machine: &'a Machine, dry_run: bool, created_folders: BTreeSet<PathBuf>) -> Self {
        Self { machine, pretended: dry_run.then(HashMap::new), created_folders }
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Option<String>> {
        match self.pretended.as_ref().and_then(|files| files.get(&resolve(path))) {
            Some(text) => Ok(text.clone()),
            None => read(path),
        }
    }

    /// Checks that `path` may be written and makes its folder. Gives the file behind any links.
    pub(crate) fn prepare(&mut self, path: &Path) -> Result<PathBuf> {
        let real = self.writable(path)?;
        let missing: Vec<&Path> = real.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev().filter(|_| self.pretended.is_none()) {
            fs::create_dir(folder)?;
            self.created_folders.insert(folder.to_owned());
        }
        Ok(real)
    }

    fn writable(&self, path: &Path) -> Result<PathBuf> {
        let real = self.machine.destination(path)?;
        // A rename would get past this, against the owner's wish.
        if fs::metadata(&real).is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Err(Error("it is read-only".into()));
        }
        Ok(real)
    }

    /// Writes the file, or with `None` deletes it. A new file is private to the user, as configs may hold keys.
    pub(crate) fn put(&mut self, path: &Path, text: Option<&str>) -> Result<()> {
        let real = if text.is_some() { self.prepare(path)? } else { self.writable(path)? };
        if let Some(files) = &mut self.pretended {
            files.insert(real, text.map(str::to_owned));
            return Ok(());
        }
        let Some(text) = text else {
            if real.exists() {
                fs::remove_file(real)?;
            }
            return Ok(());
        };
        let draft = draft_beside(&real, text.as_bytes())?;
        if let Ok(old) = fs::metadata(&real) {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, and only root would otherwise take it from its owner.
                let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
            }
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.persist(real).map_err(io::Error::from)?;
        Ok(())
    }

    /// Copies a program to `path` unless it is there already. A running copy goes on undisturbed.
    pub(crate) fn put_program(&mut self, source: &Path, path: &Path) -> Result<bool> {
        let program = fs::read(source)?;
        let permissions = fs::metadata(source)?.permissions();
        if fs::read(path).is_ok_and(|installed| installed == program) && is_executable(path) {
            return Ok(false);
        }
        // A link at `path` is replaced, not followed: its target belongs to whatever installed it.
        let real = self.prepare(&path.with_extension("old"))?.with_file_name(path.file_name().unwrap_or_default());
        if self.pretended.is_none() {
            let draft = draft_beside(&real, &program)?;
            draft.as_file().set_permissions(owner_writable(permissions))?;
            // Windows lets a running program be renamed, but not replaced.
            if let Err(refused) = draft.persist(&real) {
                if !cfg!(windows) {
                    return Err(refused.error.into());
                }
                fs::rename(&real, real.with_extension("old"))?;
                refused.file.persist(&real).map_err(io::Error::from)?;
            }
        }
        Ok(true)
    }

    /// Removes the folders that setup created and that are now empty.
    pub(crate) fn prune(&mut self) {
        if self.pretended.is_none() {
            let deepest_first = std::mem::take(&mut self.created_folders).into_iter().rev();
            self.created_folders =
                deepest_first.filter(|path| fs::remove_dir(path).is_err() && path.exists()).collect();
        }
    }
}

/// Makes other runs wait, where the system can lock a folder. A lock file would have to outlive an uninstall.
pub(crate) fn lock(machine: &Machine) -> Option<File> {
    File::open(&machine.home).ok().filter(|home| home.lock().is_ok())
}

fn draft_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::with_prefix_in(".girder-", path.parent().unwrap_or(path))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).is_ok_and(|metadata| metadata.permissions().mode() & 0o100 != 0)
}

#[cfg(unix)]
fn owner_writable(permissions: fs::Permissions) -> fs::Permissions {
    use std::os::unix::fs::PermissionsExt;
    fs::Permissions::from_mode(permissions.mode() & 0o755 | 0o700)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}

#[cfg(not(unix))]
fn owner_writable(permissions: fs::Permissions) -> fs::Permissions {
    permissions
}
