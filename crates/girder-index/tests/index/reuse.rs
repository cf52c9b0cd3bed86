//! What is not parsed again, and what is not kept.

use std::fs;
use std::time::{Duration, SystemTime};

use girder_index::{Index, RefreshStats};

use crate::project::{Project, names, refresh};

const FILES: &[(&str, &str)] =
    &[("lib/a.py", "def first(): ...\n"), ("lib/b.py", "import a\na.first()\n"), ("lib/c.ts", "function f() {}\n")];

#[test]
fn switching_back_to_a_branch_parses_nothing() {
    // Few changes amend the store, and many replace it.
    for count in [2, 150] {
        let project = Project::committed(FILES);
        let write_all = |name: &str| {
            for number in 0..count {
                project.write(&format!("lib/m{number}.py"), format!("import a\ndef {name}{number}(): a.first()\n"));
            }
            project.commit();
        };
        write_all("on_main");
        let index = project.open();
        refresh(&index);
        project.git("switch --create other");
        project.remove("lib/a.py");
        write_all("on_other");
        assert_eq!(refresh(&index).changes().parsed, count);
        for branch in ["main", "other", "main"] {
            project.git(&format!("switch {branch}"));
            let snapshot = refresh(&index);
            assert_eq!(snapshot.changes().parsed, 0);
            project.assert_equals_cold(&snapshot);
        }
    }
}

#[test]
fn a_second_work_tree_parses_only_what_differs() {
    for inner in ["", "lib"] {
        let mut project = Project::committed(FILES);
        let first = Index::open_in(project.root.join(inner), &project.home).unwrap();
        refresh(&first);
        project.git("worktree add ../second");
        let first_root = std::mem::replace(&mut project.root, project.scratch.path().join("second"));
        project.write("lib/a.py", "def other(): ...\n");
        fs::write(first_root.join("lib/untracked.py"), "def only_in_the_first(): ...\n").unwrap();
        refresh(&first);
        project.root.push(inner);

        let snapshot = refresh(&project.open());
        assert_eq!(snapshot.changes(), RefreshStats { parsed: 1, resolved: 2, removed: 1 });
        project.assert_equals_cold(&snapshot);
        let path = if inner.is_empty() { "lib/a.py" } else { "a.py" };
        assert_eq!(names(&refresh(&first), path), ["first"]);
    }
}

#[test]
fn the_same_text_in_another_dialect_is_parsed() {
    let project = Project::plain(&[("a.ts", "const x = <T>(y);\n")]);
    let index = project.open();
    refresh(&index);
    project.remove("a.ts");
    refresh(&index);
    project.write("a.tsx", "const x = <T>(y);\n");
    assert_eq!(refresh(&index).changes().parsed, 1);
}

#[test]
fn the_stores_of_vanished_checkouts_and_abandoned_formats_are_pruned() {
    let project = Project::plain(FILES);
    let store_of = |name: &str| {
        let root = project.scratch.path().join(name);
        fs::create_dir(&root).unwrap();
        let index = Index::open_in(root, &project.home).unwrap();
        refresh(&index);
        index.store_path().to_owned()
    };
    let [kept, vanished] = ["kept", "vanished"].map(store_of);
    let [in_use, abandoned] = [1, 40].map(|days| {
        let store = kept.parent().unwrap().with_file_name(format!("v0.{days}")).join("project.aether");
        fs::create_dir(store.parent().unwrap()).unwrap();
        fs::File::create(&store).unwrap().set_modified(SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
        store
    });
    fs::remove_dir(project.scratch.path().join("vanished")).unwrap();

    refresh(&project.open());
    let checkout = vanished.ancestors().nth(2).unwrap();
    assert_eq!([&*kept, &in_use, &abandoned, checkout].map(|path| path.exists()), [true, true, false, false]);
}
