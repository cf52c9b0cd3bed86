//! The user's folders, and how they are spelled in configs and messages.

use std::env::consts::EXE_SUFFIX;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};
use std::{env, fs};

use crate::{Error, Result};

pub(crate) const STATE_VARIABLE: &str = "GIRDER_HOME";
const HOME_VARIABLE: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
const DEFAULT_STATE: &str = ".girder";
const MOST_LINKS: u32 = 40;

pub(crate) struct Machine {
    pub(crate) home: PathBuf,
    /// Girder's own folder.
    pub(crate) state: PathBuf,
    state_is_set: bool,
}

impl Machine {
    pub(crate) fn current() -> Result<Self> {
        let home = dirs::home_dir().filter(|home| home.is_absolute() && home.is_dir());
        let home = home.ok_or_else(|| Error(format!("there is no home folder; set {HOME_VARIABLE} to its path")))?;
        let set = variable(STATE_VARIABLE);
        let state_is_set = set.is_some();
        let state: PathBuf = set.unwrap_or_else(|| home.join(DEFAULT_STATE)).components().collect();
        if !state.is_absolute() || state.to_str().is_none() {
            return Err(Error(format!("set {STATE_VARIABLE} to an absolute path in UTF-8, not {}", state.display())));
        }
        Ok(Self { home, state, state_is_set })
    }

    pub(crate) fn binary(&self) -> PathBuf {
        self.state.join("bin").join(format!("girder{EXE_SUFFIX}"))
    }

    /// The binary's path for a shared file, left to each teammate's agent to expand.
    pub(crate) fn portable_binary(&self) -> String {
        match self.state_is_set {
            true => format!("${{{STATE_VARIABLE}}}/bin/girder"),
            false => format!("${{{HOME_VARIABLE}}}/{DEFAULT_STATE}/bin/girder"),
        }
    }

    /// The state folder, if the user chose it. Agents may drop variables, so it has to be written down.
    pub(crate) fn chosen_state(&self) -> Option<&Path> {
        self.state_is_set.then_some(&self.state)
    }

    pub(crate) fn default_state(&self) -> PathBuf {
        self.home.join(DEFAULT_STATE)
    }

    /// Codex trusts a hook by its text, so this must stay the same from release to release.
    pub(crate) fn hook_command(&self) -> String {
        let home = self.chosen_state().map(|state| format!(" --home {}", shell_word(state)));
        format!("{} hook{}", shell_word(&self.binary()), home.unwrap_or_default())
    }

    /// A data file's folder, unless it starts from something that is not there.
    pub(crate) fn expand(&self, template: &str, project: Option<&Path>) -> Option<PathBuf> {
        let mut parts = template.split('/');
        let start = match parts.next()? {
            "~" => self.home.clone(),
            "{project}" => project?.to_owned(),
            name => std::path::absolute(variable(name.strip_prefix('$')?)?).ok()?,
        };
        parts.try_fold(start, |folder, part| match part.strip_suffix('*') {
            None => Some(folder.join(part)),
            Some(prefix) => {
                let entries = fs::read_dir(folder).ok()?.flatten();
                entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix)).map(|e| e.path()).min()
            }
        })
    }

    pub(crate) fn is_in_home(&self, path: &Path) -> bool {
        resolve(path).starts_with(resolve(&self.home))
    }

    /// The file that a write to `path` would reach, if setup may write there.
    pub(crate) fn destination(&self, path: &Path) -> Result<PathBuf> {
        let real = resolve(path);
        if self.is_in_home(&real) || self.chosen_state().is_some_and(|state| real.starts_with(resolve(state))) {
            return Ok(real);
        }
        let place = if real == path { "it is".into() } else { format!("it leads to {},", real.display()) };
        Err(Error(format!("{place} outside the home folder, where setup does not write")))
    }

    pub(crate) fn show(&self, path: &Path) -> String {
        match path.strip_prefix(&self.home) {
            Ok(rest) => format!("~{MAIN_SEPARATOR}{}", rest.display()),
            Err(_) => path.display().to_string(),
        }
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Like `canonicalize`, but the path and the targets of its links need not exist.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    fn follow(path: &Path, links_left: &mut u32) -> PathBuf {
        if let Ok(real) = dunce::canonicalize(path) {
            return real;
        }
        let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else { return path.into() };
        let folder = follow(parent, links_left);
        if last == Component::ParentDir {
            return folder.parent().unwrap_or(&folder).to_owned();
        }
        match fs::read_link(folder.join(last)) {
            Ok(target) if *links_left > 0 => {
                *links_left -= 1;
                follow(&folder.join(target), links_left)
            }
            _ => folder.join(last),
        }
    }
    follow(path, &mut { MOST_LINKS })
}

fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    if !cfg!(windows) {
        return format!("'{}'", text.replace('\'', r"'\''"));
    }
    // A bare word runs in Git Bash, cmd and PowerShell alike. Double quotes are the only ones that cmd knows.
    let text = text.replace('\\', "/");
    if text.chars().all(|c| c.is_alphanumeric() || ":/._-".contains(c)) { text } else { format!("\"{text}\"") }
}
