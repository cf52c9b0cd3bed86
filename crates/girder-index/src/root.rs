//! Which folder is indexed, and where state is kept.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// The canonical root: `explicit` taken literally, else the enclosing git work tree, else the current folder.
pub fn find_root(explicit: Option<&Path>) -> Result<PathBuf> {
    let start = explicit.unwrap_or(Path::new("."));
    let bad = |source| Error::BadRoot { path: start.to_owned(), source };
    let folder = dunce::canonicalize(start).map_err(bad)?;
    if !folder.is_dir() {
        return Err(bad(io::ErrorKind::NotADirectory.into()));
    }
    let root = if explicit.is_some() { &folder } else { work_tree_around(&folder).unwrap_or(&folder) };
    if is_refused(root) { Err(Error::RefusedRoot(root.to_owned())) } else { Ok(root.to_owned()) }
}

/// The folder that holds all of Girder's state. It may not exist yet.
pub fn home() -> Result<PathBuf> {
    match env::var_os("GIRDER_HOME").filter(|value| !value.is_empty()).map(PathBuf::from) {
        Some(path) if path.is_absolute() => Ok(path),
        Some(_) => Err(Error::BadHome("GIRDER_HOME is a relative path")),
        None => dirs::home_dir().map(|home| home.join(".girder")).ok_or(Error::BadHome("there is no home folder")),
    }
}

/// The part of Girder's home that can be deleted at no cost but time.
pub fn cache_folder(girder_home: &Path) -> PathBuf {
    dunce::canonicalize(girder_home).unwrap_or_else(|_| girder_home.to_owned()).join("projects")
}

/// The name of a checkout's folders under Girder's home. `root` is canonical.
pub fn checkout_key(root: &Path) -> String {
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    let name: String = name.chars().filter(char::is_ascii_alphanumeric).take(24).collect();
    let hash = format!("{:x}", Sha256::digest(root.as_os_str().as_encoded_bytes()));
    format!("{name}-{}", &hash[..16])
}

/// Girder's state holds source that other users may not be allowed to read.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Replaces a file of Girder's own, so that a reader or a crash finds the old one or the new.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    create_private_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.persist(path).map(drop)?)
}

/// A repository of dotfiles in the home folder does not count.
pub(crate) fn work_tree_around(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|ancestor| ancestor.join(".git").exists()).filter(|top| !is_refused(top))
}

fn is_refused(folder: &Path) -> bool {
    folder.parent().is_none()
        || dirs::home_dir().and_then(|home| dunce::canonicalize(home).ok()).is_some_and(|home| home == folder)
}
