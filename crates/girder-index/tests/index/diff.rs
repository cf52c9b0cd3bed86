//! The working tree against a commit.

use std::path::Path;

use girder_index::Error;
use girder_index::git::{ChangedFile, changed};

use crate::project::Project;
#[cfg(unix)]
use crate::project::{contents, settle};

fn changes(root: &Path, since: Option<&str>) -> Vec<String> {
    let describe = |ChangedFile { path, old_path, old_text, deleted, .. }| {
        let from = old_path.map(|old| format!(" from {old}")).unwrap_or_default();
        let was = old_text.map(|old| format!(" was {old}")).unwrap_or_default();
        format!("{path}{}{from}{was}", if deleted { " deleted" } else { "" })
    };
    changed(root, since).unwrap().files.into_iter().map(describe).collect()
}

#[test]
fn staged_unstaged_and_untracked_changes_all_count() {
    let project = Project::committed(&[
        ("staged", "1"),
        ("é \"edited\"", "\u{feff}2"),
        ("gone", "3"),
        ("old", "4"),
        ("binary", "\0"),
        ("forgotten", "5"),
        (".gitignore", "ignored"),
    ]);
    project.write("staged", "x");
    project.git("add staged");
    project.git("mv old new");
    project.git("rm --cached forgotten");
    project.remove("gone");
    ["é \"edited\"", "binary", "fresh/file", "ignored"].iter().for_each(|path| project.write(path, "y"));
    assert_eq!(
        changes(&project.root, None),
        ["binary", "fresh/file", "gone deleted was 3", "new from old was 4", "staged was 1", "é \"edited\" was 2"]
    );
}

#[cfg(unix)]
#[test]
fn touched_files_are_no_change_and_git_writes_and_runs_nothing() {
    let project = Project::plain(&[("a", "1\r\n"), ("b", "2"), (".gitattributes", "a text\n* diff=noisy\n")]);
    let link = || std::os::unix::fs::symlink("a", project.root.join("link")).unwrap();
    link();
    project.git("init");
    project.commit();
    let program = "= touch ran";
    let settings =
        format!("[core]\nfsmonitor {program}\n[diff]\nexternal {program}\n[diff \"noisy\"]\ntextconv {program}\n");
    project.write(".git/config", std::fs::read_to_string(project.root.join(".git/config")).unwrap() + &settings);
    settle();
    project.remove("a");
    project.write("a", "1\r\n");
    project.write("b", "3");
    project.remove("link");
    link();

    let before = contents(&project.root);
    assert_eq!(changes(&project.root, None), ["b was 2"]);
    assert!(before == contents(&project.root));
}

#[test]
fn ranges_name_a_base() {
    let project = Project::committed(&[("a", "1")]);
    project.git("branch topic");
    project.write("on-main", "2");
    project.commit();
    project.git("checkout topic");
    project.write("a", "3");
    project.commit();
    assert_eq!(changes(&project.root, None), [""; 0]);
    for since in ["HEAD~1", "main...HEAD", "main..."] {
        assert_eq!(changes(&project.root, Some(since)), ["a was 1"]);
    }
    for since in ["main", "main..topic"] {
        assert_eq!(changes(&project.root, Some(since)), ["a was 1", "on-main deleted was 2"]);
    }
}

#[test]
fn a_range_that_ends_before_head_leaves_the_work_tree_out() {
    let project = Project::committed(&[("a", "1"), ("b", "2")]);
    project.git("tag -a v1 -m first");
    project.write("a", "3");
    project.commit();
    project.git("tag v2");
    project.write("a", "4");
    project.commit();
    project.write("b", "5");
    let diff = changed(&project.root, Some("v1..v2")).unwrap();
    let text = |text: &str| Some(text.to_owned());
    assert_eq!(
        diff.files,
        [ChangedFile { path: "a".into(), old_text: text("1"), new_text: text("3"), ..Default::default() }]
    );
    project.git("checkout --detach");
    assert_eq!(changes(&project.root, Some("v2..HEAD")), ["a was 3", "b was 2"]);
}

#[test]
fn a_shallow_clone_says_why_a_commit_is_missing() {
    let project = Project::committed(&[("a", "1")]);
    project.write("a", "2");
    project.commit();
    project.git("clone --no-local --depth 1 . ../shallow");
    let outcome = changed(&project.root.join("../shallow"), Some("HEAD~1"));
    assert!(matches!(&outcome, Err(Error::Git(message)) if message.contains("--unshallow")), "{outcome:?}");
}

#[test]
fn a_bad_ref_is_an_error_and_never_an_option() {
    let project = Project::committed(&[("a", "1")]);
    for since in ["--output=x", "-p", "nope", "", "a", "HEAD:a", "HEAD~9", "^HEAD", "main...--all", "main..nope", "\0"]
    {
        let outcome = changed(&project.root, Some(since));
        assert!(matches!(&outcome, Err(Error::Git(message)) if message.contains("HEAD~1")), "{since}: {outcome:?}");
    }
    assert!(!project.root.join("x").exists());
}

#[test]
fn no_repository_is_an_error_and_no_commit_is_an_empty_base() {
    let project = Project::plain(&[("a", "1"), ("b", "2")]);
    assert!(matches!(changed(&project.root, None), Err(Error::Git(message)) if message.contains("git init")));
    project.git("init");
    project.git("add a");
    assert_eq!(changes(&project.root, None), ["a", "b"]);
}

#[test]
fn paths_are_relative_to_a_root_below_the_top() {
    let project = Project::committed(&[("app/a", "1"), ("app/same", "2"), ("other", "3")]);
    project.remove("app/same");
    project.write("app/same", "2");
    ["app/a", "app/new", "other", "stray"].iter().for_each(|path| project.write(path, "xx"));
    assert_eq!(changes(&project.root.join("app"), None), ["a was 1", "new"]);
}

#[test]
fn changes_inside_a_submodule_are_changes_to_its_files() {
    let project = Project::committed(&[("a", "1")]);
    project.git("clone . ../library");
    project.git("submodule add ../library sub");
    project.commit();
    project.git("worktree add tree");
    assert_eq!(changes(&project.root, None), [""; 0]);
    project.write("sub/new", "");
    assert_eq!(changes(&project.root, None), ["sub/new"]);
    project.write("sub/a", "2");
    project.git("-C sub commit -am change");
    assert_eq!(changes(&project.root, None), ["sub/a was 1", "sub/new"]);
}
