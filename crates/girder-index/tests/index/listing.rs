//! Which files are indexed.

use std::path::Path;

use girder_index::{Error, Index, MAX_FILE_BYTES, SkipReason, Snapshot, find_root};

use crate::project::{Project, contents, names, paths, refresh, settle};

fn skipped(snapshot: &Snapshot) -> Vec<(&str, SkipReason)> {
    snapshot.skipped().iter().map(|skipped| (skipped.path.as_str(), skipped.reason)).collect()
}

#[test]
fn lists_what_git_tracks_or_would_track() {
    let project = Project::committed(&[
        (".gitignore", "\u{feff}build/\r\n*.gen.py\r\n!keep.gen.py\r\n/top.py\r\n{a,b}.py\r\n# note\r\n"),
        ("build/tracked.py", ""),
        ("src/.gitignore", "local.py\n!*.gen.py\n"),
        ("node_modules/patched/index.js", ""),
    ]);
    project.write(".git/info/exclude", "mine.py\n");
    project.write("../more-ignores", "configured.py\n");
    project.git("config core.excludesFile ../more-ignores");
    let untracked = "build/out.py x.gen.py keep.gen.py top.py src/top.py src/local.py src/y.gen.py a.py mine.py \
                     configured.py .hidden/tool.py notes.md";
    untracked.split(' ').for_each(|path| project.write(path, ""));

    let snapshot = refresh(&project.open());
    let mut ours: Vec<_> =
        paths(&snapshot).into_iter().chain(snapshot.other_files().iter().map(|path| &**path)).collect();
    ours.sort();
    let listed = project.git("ls-files --cached --others --exclude-standard");
    let mut theirs: Vec<_> = listed.lines().collect();
    theirs.sort();
    assert_eq!(ours, theirs);
    assert!(paths(&snapshot).contains(&"build/tracked.py"));
}

#[test]
fn girderignore_narrows_even_tracked_files() {
    let project = Project::committed(&[("a.py", ""), ("vendor/b.py", ""), ("src/c.py", ""), ("src/d.py", "")]);
    let utf16: Vec<u8> = "\u{feff}vendor/\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    project.write(".girderignore", utf16);
    project.write("src/.girderignore", "*.py\n!d.py");
    assert_eq!(paths(&refresh(&project.open())), ["a.py", "src/d.py"]);
}

#[test]
fn without_git_dependencies_and_ignored_files_stay_out() {
    let project = Project::plain(&[
        (".gitignore", "out/"),
        ("out/a.py", ""),
        ("build/b.py", ""),
        ("web/node_modules/left/index.js", ""),
        ("tools/pyvenv.cfg", ""),
        ("tools/lib/six.py", ""),
        ("venv/not_an_environment.py", ""),
    ]);
    let snapshot = refresh(&project.open());
    assert_eq!(paths(&snapshot), ["build/b.py", "venv/not_an_environment.py"]);
    assert_eq!(snapshot.warnings(), [""; 0]);
}

#[test]
fn changes_to_the_rules_apply_at_once() {
    let project = Project::committed(&[(".gitignore", "b.py\n"), ("a.py", "")]);
    project.write("b.py", "");
    project.write("c.py", "");
    std::fs::create_dir_all(project.root.join("empty/so/far")).unwrap();
    let index = project.open();
    let after = |change: &dyn Fn()| {
        settle();
        refresh(&index);
        change();
        paths(&refresh(&index)).join(" ")
    };
    assert_eq!(after(&|| drop(project.git("add --force b.py"))), "a.py b.py c.py");
    assert_eq!(after(&|| project.write(".gitignore", "c.py\n")), "a.py b.py");
    assert_eq!(after(&|| project.write("empty/so/far/d.py", "")), "a.py b.py empty/so/far/d.py");
    assert_eq!(after(&|| project.write(".git/info/exclude", "d.py")), "a.py b.py");
    assert_eq!(after(&|| project.write(".girderignore", "a.py")), "b.py");
}

#[test]
fn a_subfolder_keeps_the_rules_above_it_unless_they_ignore_it_whole() {
    let project = Project::committed(&[(".gitignore", "*.gen.py\nscratch/\n"), ("app/a.gen.py", "")]);
    ["app/b.py", "app/c.gen.py", "scratch/d.py"].iter().for_each(|path| project.write(path, ""));
    let under = |folder| refresh(&Index::open_in(project.root.join(folder), &project.home).unwrap());
    assert_eq!(paths(&under("app")), ["a.gen.py", "b.py"]);
    assert_eq!(paths(&under("scratch")), ["d.py"]);
}

#[test]
fn submodules_and_clones_are_indexed_and_worktrees_are_not() {
    let project = Project::committed(&[("a.py", ""), (".gitignore", "outer.py\n")]);
    project.git("clone . ../library");
    project.git("submodule add ../library sub");
    project.git("clone . clone");
    project.git("worktree add tree");
    project.write("sub/.gitignore", "inner.py\n");
    project.write("sub/inner.py", "");
    project.write("sub/outer.py", "");
    assert_eq!(paths(&refresh(&project.open())), ["a.py", "clone/a.py", "sub/a.py", "sub/outer.py"]);
}

#[test]
fn files_that_are_not_source_are_listed_with_a_reason() {
    let project = Project::plain(&[("fine.py", "def f(): ...\n"), ("blob.py", "a\0b")]);
    project.write("bundle.js", "var a=1;".repeat(2000));
    project.write("limit.py", "# 4567\n\n".repeat(MAX_FILE_BYTES as usize / 8));
    project.write("over.py", "# 4567\n\n".repeat(MAX_FILE_BYTES as usize / 8) + "\n");
    let index = project.open();
    let snapshot = refresh(&index);
    assert_eq!(paths(&snapshot), ["fine.py", "limit.py"]);
    assert_eq!(
        skipped(&snapshot),
        [("blob.py", SkipReason::Binary), ("bundle.js", SkipReason::Minified), ("over.py", SkipReason::TooLarge)]
    );

    project.write("over.py", "def g(): ...\n");
    project.write("fine.py", "\0");
    let snapshot = refresh(&index);
    assert_eq!(paths(&snapshot), ["limit.py", "over.py"]);
    project.assert_equals_cold(&snapshot);
}

#[cfg(target_os = "linux")]
#[test]
fn links_pipes_and_broken_names_are_not_read() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let project = Project::plain(&[("a.py", ""), ("../outside/secret.py", "")]);
    symlink("../outside/secret.py", project.root.join("link.py")).unwrap();
    symlink("../outside", project.root.join("folder")).unwrap();
    symlink(".", project.root.join("loop")).unwrap();
    std::fs::write(project.root.join(std::ffi::OsStr::from_bytes(b"caf\xe9.py")), "").unwrap();
    for pipe in ["pipe.py", ".gitignore"] {
        assert!(std::process::Command::new("mkfifo").arg(project.root.join(pipe)).status().unwrap().success());
    }
    let snapshot = refresh(&project.open());
    assert_eq!(paths(&snapshot), ["a.py"]);
    assert_eq!(snapshot.other_files(), [""; 0]);
    assert_eq!(
        skipped(&snapshot),
        [
            ("caf\u{fffd}.py", SkipReason::NameNotUnicode),
            ("folder/", SkipReason::Symlink),
            ("link.py", SkipReason::Symlink),
            ("loop/", SkipReason::Symlink),
            ("pipe.py", SkipReason::NotRegular)
        ]
    );
}

#[test]
fn files_as_people_save_them_give_the_same_definitions() {
    let text = "# é\ndef first(): ...\ndef second(): ...";
    let project = Project::plain(&[("clean.py", text)]);
    project.write("naïve name.py", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    project.write("wide.py", format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    project.write("latin.py", text.chars().map(|letter| letter as u8).collect::<Vec<_>>());
    let snapshot = refresh(&project.open());
    assert_eq!(snapshot.files().len(), 4);
    for file in snapshot.files() {
        assert_eq!(names(&snapshot, &file.path), ["first", "second"]);
        let second = &snapshot.outline(file.id).unwrap().definitions[1];
        assert_eq!((second.line, &snapshot.text(file.id).unwrap()[second.span.range()]), (3, "def second(): ..."));
    }
}

#[test]
fn indexing_leaves_the_checkout_as_it_was() {
    let project = Project::committed(&[("a.py", "def f(): ...\n")]);
    let before = contents(&project.root);
    assert_eq!(paths(&refresh(&project.open())), ["a.py"]);
    assert!(before == contents(&project.root));
}

#[test]
fn a_store_under_the_root_is_not_listed() {
    let project = Project::plain(&[("a.py", "")]);
    let index = Index::open_in(&project.root, dunce::canonicalize(&project.root).unwrap().join("state")).unwrap();
    refresh(&index);
    assert_eq!(refresh(&index).other_files(), [""; 0]);
}

#[test]
fn a_root_is_a_folder_other_than_the_top_or_home() {
    let project = Project::committed(&[("src/a.py", "")]);
    let source = dunce::canonicalize(project.root.join("src")).unwrap();
    assert_eq!(find_root(Some(&project.root.join("src/../src"))).unwrap(), source);
    assert!(matches!(find_root(Some(&source.join("a.py"))), Err(Error::BadRoot { .. })));
    assert!(matches!(find_root(Some(&source.join("missing"))), Err(Error::BadRoot { .. })));
    assert!(matches!(find_root(Some(Path::new("/"))), Err(Error::RefusedRoot(_))));
    assert!(matches!(find_root(Some(&dirs::home_dir().unwrap())), Err(Error::RefusedRoot(_))));
}
