//! One store among threads, processes and faults.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{env, fs, thread};

use girder_index::{Control, Error, Index, RefreshStats};

use crate::project::{Project, id, names, paths, refresh};

const FILES: &[(&str, &str)] = &[("a.py", "def marker_name(): ...\n"), ("b.py", "import a\na.marker_name()\n")];

#[test]
fn a_generation_written_by_another_is_picked_up() {
    let project = Project::plain(FILES);
    let (ours, theirs) = (project.open(), project.open());
    refresh(&ours);
    project.write("c.py", "def added(): ...\n");
    assert_eq!(refresh(&theirs).changes().parsed, 1);
    let snapshot = refresh(&ours);
    assert_eq!((snapshot.changes(), names(&snapshot, "c.py")), (RefreshStats::default(), vec!["added".to_owned()]));
}

/// Runs copies of itself, each of which edits a file of its own and must see every edit.
#[test]
fn processes_that_edit_and_rebuild_at_once_all_get_right_answers() {
    if let Some(file) = env::var_os("GIRDER_TEST_FILE") {
        let file = Path::new(&file);
        let (index, name) = (Index::open(file.parent().unwrap()).unwrap(), file.file_name().unwrap().to_str().unwrap());
        for round in 0..20 {
            fs::write(file, format!("import a\ndef f{round}(): a.marker_name()\n")).unwrap();
            let snapshot = if round % 7 == 6 { index.rebuild(&Control::default()).unwrap() } else { refresh(&index) };
            assert_eq!(names(&snapshot, name), [format!("f{round}")]);
            assert_eq!(snapshot.warnings(), [""; 0]);
        }
        return;
    }
    let project = Project::plain(FILES);
    let children = ["w.py", "x.py", "y.py", "z.py"].map(|name| {
        Command::new(env::current_exe().unwrap())
            .args(["--exact", thread::current().name().unwrap()])
            .envs([("GIRDER_TEST_FILE", &project.root.join(name)), ("GIRDER_HOME", &project.home)])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    });
    for output in children.map(|child| child.wait_with_output().unwrap()) {
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
    let snapshot = refresh(&project.open());
    assert_eq!((snapshot.files().len(), snapshot.changes()), (6, RefreshStats::default()));
    project.assert_equals_cold(&snapshot);
}

#[test]
fn waiting_callers_see_progress_and_can_be_cancelled() {
    let project = Project::plain(FILES);
    let index = project.open();
    refresh(&index);
    project.write("c.py", "");
    let lock = fs::File::create(index.store_path().with_file_name("lock")).unwrap();
    lock.lock().unwrap();

    thread::scope(|scope| {
        let [first, second, third] = [(); 3].map(|()| {
            let (index, control) = (&index, Control::default());
            let shared = control.clone();
            let running = scope.spawn(move || index.refresh(&shared));
            while control.progress().phase != "waiting" && !running.is_finished() {
                thread::sleep(std::time::Duration::from_millis(1));
            }
            (control, running)
        });
        second.0.cancel();
        let cancelled = second.1.join().unwrap();
        lock.unlock().unwrap();
        assert!(matches!(cancelled, Err(Error::Cancelled)));
        let (first, third) = (first.1.join().unwrap().unwrap(), third.1.join().unwrap().unwrap());
        assert!(Arc::ptr_eq(&first, &third));
        assert_eq!(paths(&first), ["a.py", "b.py", "c.py"]);
    });
}

#[test]
fn a_damaged_or_foreign_store_is_rebuilt() {
    let stranger = Project::plain(&[("other.py", "")]);
    refresh(&stranger.open());
    let faults: [&dyn Fn(&Path); 5] = [
        &|store| fs::write(store, "not a database").unwrap(),
        &|store| fs::write(store, "").unwrap(),
        &|store| fs::File::options().write(true).open(store).unwrap().set_len(9000).unwrap(),
        &|store| fs::write(store, fs::read(stranger.open().store_path()).unwrap()).unwrap(),
        &|store| rusqlite::Connection::open(store).unwrap().execute_batch("DELETE FROM entries").unwrap(),
    ];
    for fault in faults {
        let project = Project::plain(FILES);
        refresh(&project.open());
        fault(project.open().store_path());
        let snapshot = refresh(&project.open());
        assert!(snapshot.warnings()[0].contains("rebuilt"), "{:?}", snapshot.warnings());
        project.assert_equals_cold(&snapshot);
        assert_eq!(refresh(&project.open()).warnings(), [""; 0]);
    }
}

#[test]
fn a_changed_byte_is_caught_when_it_is_read() {
    let project = Project::plain(FILES);
    refresh(&project.open());
    let index = project.open();
    let mut bytes = fs::read(index.store_path()).unwrap();
    for offset in memchr::memmem::find_iter(&bytes.clone(), "marker_name") {
        bytes[offset] = b'p';
    }
    fs::write(index.store_path(), bytes).unwrap();

    let damaged = refresh(&index);
    assert!(matches!(damaged.outline(id(&damaged, "a.py")), Err(Error::Stale)));
    let mended = refresh(&index);
    assert_eq!(names(&mended, "a.py"), ["marker_name"]);
    assert!(mended.warnings()[0].contains("rebuilt"));
}

#[cfg(unix)]
#[test]
fn a_deleted_store_comes_back() {
    let project = Project::plain(FILES);
    let index = project.open();
    refresh(&index);
    fs::remove_dir_all(&project.home).unwrap();
    project.assert_equals_cold(&refresh(&index));
    assert!(index.store_path().exists());
}

#[test]
fn an_unwritable_home_works_in_memory() {
    let project = Project::plain(FILES);
    fs::write(&project.home, "a file where the folder should be").unwrap();
    let index = project.open();
    let first = refresh(&index);
    assert!(Arc::ptr_eq(&first, &refresh(&index)));
    project.write("a.py", "def renamed(): ...\n");
    let second = refresh(&index);
    assert!(second.warnings()[0].contains("in memory"));
    assert_eq!(second.changes().parsed, 1);
    assert_eq!(names(&first, "a.py"), ["marker_name"]);
    project.assert_equals_cold(&second);
}

#[cfg(unix)]
#[test]
fn the_log_stays_bounded_under_a_reader_that_never_leaves() {
    let project = Project::plain(FILES);
    let idle = refresh(&project.open());
    let index = project.open();
    let log = index.store_path().with_extension("aether-wal");
    for round in 0..40 {
        // A manifest is stored whole, so each round writes about a megabyte.
        project.write("go.mod", format!("module m\n// {}\n", format!("{round:02}").repeat(450_000)));
        assert_eq!(refresh(&index).changes().parsed, 0);
        assert!(fs::metadata(&log).unwrap().len() <= 16 << 20);
    }
    assert_eq!(names(&idle, "a.py"), ["marker_name"]);
    project.assert_equals_cold(&refresh(&project.open()));
}
