//! What decides which files a repository tracks or would track.

use std::env;
use std::path::{Path, PathBuf};

use super::{ask, run};
use crate::root::work_tree_around;
use crate::{Error, Result};

pub(crate) struct Repository {
    /// Shared by all work trees of the repository.
    pub(crate) common_dir: PathBuf,
    /// Ignore rules that hold in the whole work tree, the weakest first.
    pub(crate) exclude_files: Vec<PathBuf>,
    /// When none of these has changed, neither has this value.
    pub(crate) state_files: Vec<PathBuf>,
    pub(crate) ignore_case: bool,
    /// Sorted, and relative to the folder that was asked about.
    tracked: Vec<String>,
}

impl Repository {
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let git_dir = git_dir(folder, "--git-dir")?;
        let common_dir = common_dir(folder)?;
        let home = dirs::home_dir().unwrap_or_default();
        let xdg = env::var_os("XDG_CONFIG_HOME").filter(|value| !value.is_empty());
        let user_config = xdg.map_or_else(|| home.join(".config"), PathBuf::from).join("git");

        let query = ["config", "-z", "--type=path", "--get-regexp", r"^core\.(excludesfile|ignorecase)$"];
        let settings = ask(folder, &query)?.unwrap_or_default();
        let setting = |key| settings.rsplit('\0').find_map(|line| line.strip_prefix(key)?.strip_prefix('\n'));
        let user_excludes = setting("core.excludesfile").map_or(user_config.join("ignore"), |path| folder.join(path));

        let mut tracked: Vec<_> = run(folder, &["ls-files", "-z"])?.split_terminator('\0').map(Into::into).collect();
        tracked.sort_unstable();
        Ok(Self {
            exclude_files: vec![user_excludes, common_dir.join("info/exclude")],
            state_files: vec![
                git_dir.join("index"),
                common_dir.join("config"),
                home.join(".gitconfig"),
                user_config.join("config"),
            ],
            ignore_case: setting("core.ignorecase") == Some("true"),
            common_dir,
            tracked,
        })
    }

    pub(crate) fn tracks_nothing(&self) -> bool {
        self.tracked.is_empty()
    }

    /// Whether `path` is a tracked file or submodule, or a folder with one below it.
    pub(crate) fn tracks(&self, path: &str) -> bool {
        let first_from = |start: &str| self.tracked.get(self.tracked.partition_point(|tracked| **tracked < *start));
        let folder = format!("{path}/");
        first_from(path).is_some_and(|tracked| tracked == path)
            || first_from(&folder).is_some_and(|tracked| tracked.starts_with(&folder))
    }
}

/// The folders that stand where `folder` does in the repository's other work trees.
pub(crate) fn twins_in_other_work_trees(folder: &Path) -> Vec<PathBuf> {
    let has_others = |top: &&Path| !top.join(".git").is_dir() || top.join(".git/worktrees").exists();
    let Some(inner) = work_tree_around(folder).filter(has_others).and_then(|top| folder.strip_prefix(top).ok()) else {
        return Vec::new();
    };
    let listed = run(folder, &["worktree", "list", "--porcelain"]).unwrap_or_default();
    let tops = listed.lines().filter_map(|line| line.strip_prefix("worktree "));
    tops.filter_map(|top| dunce::canonicalize(Path::new(top).join(inner)).ok()).filter(|twin| twin != folder).collect()
}

pub(super) fn common_dir(folder: &Path) -> Result<PathBuf> {
    git_dir(folder, "--git-common-dir")
}

fn git_dir(folder: &Path, which: &str) -> Result<PathBuf> {
    let path = folder.join(run(folder, &["rev-parse", which])?);
    dunce::canonicalize(&path).map_err(Error::io(&path))
}
