//! A record is the user's data.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::python::recorded;
use super::{project_of, record, scope, try_record};
use crate::project::{Project, assert_has};

fn path_of(project: &Project) -> PathBuf {
    project.run(&["status", "--json"]).result()["record"]["path"].as_str().unwrap().into()
}

fn write_archive(path: &PathBuf, members: &[(&str, serde_json::Value)]) {
    let mut zip = ZipWriter::new(File::create(path).unwrap());
    for (name, value) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(value.to_string().as_bytes()).unwrap();
    }
    zip.finish().unwrap();
}

#[test]
fn a_record_outlives_the_cache_until_it_is_forgotten() {
    let project = recorded();
    fs::remove_dir_all(project.beside("state/projects")).unwrap();
    assert_has(&project.run(&["status"]).success(), "record: 4 tests (python), made ");
    assert_has(&project.run(&["record", "--forget"]).success(), "the record is deleted");
    assert_has(&project.run(&["status"]).success(), "record: none");
    assert_has(&project.run(&["tests", "rebate", "--scope=observed"]).failure(4), "run `girder record`");
}

#[test]
fn a_recording_that_goes_wrong_keeps_the_last() {
    let project = recorded();
    let (path, before) = (path_of(&project), fs::read(path_of(&project)).unwrap());
    assert_has(&try_record(&project, &["--", "--no-such-option"]).failure(4), "nothing was saved");
    for (statement, code) in [
        ("raise KeyboardInterrupt", 4),
        ("open('prices.py', 'a').write('# more\\n')", 4),
        ("os.kill(os.getppid(), signal.SIGINT); os._exit(0)", 130),
    ] {
        project.write("tests/test_z.py", format!("import os, signal\ndef test_z():\n    {statement}\n"));
        try_record(&project, &[]).failure(code);
        assert_eq!(fs::read(&path).unwrap(), before, "{statement}");
    }
}

#[test]
fn a_damaged_or_later_record_is_reported_and_not_used() {
    let project = recorded();
    let path = path_of(&project);
    let mut bytes = fs::read(&path).unwrap();
    let name = b"sources/prices.py.json";
    let member = bytes.windows(name.len()).position(|window| window == name).unwrap();
    bytes[member + name.len() + 60] ^= 1;
    fs::write(&path, bytes).unwrap();
    assert_has(&project.run(&["tests", "rebate", "--scope=observed"]).failure(4), "is damaged");
    let all = project.run(&["tests", "rebate"]).success();
    assert!(all.contains("not used: the record") && all.contains("test_guest") && !all.contains("(observed)"), "{all}");
    record(&project, &[]);
    assert_eq!(scope(&project, &["rebate"]), "test_hidden test_member");

    write_archive(&path, &[("summary.json", json!({"format": 2}))]);
    assert_has(&project.run(&["status"]).success(), "has format 2, from a later Girder");
    assert_has(&try_record(&project, &[]).failure(4), "`girder record --forget`");
}

/// Written out here, and never to be updated: every release has to read it.
#[test]
fn format_1_is_read_and_twins_are_matched_by_signature() {
    let (getter, setter) = (
        "    @property\n    def size(self):\n        return 1\n",
        "    @size.setter\n    def size(self, to):\n        pass\n",
    );
    let (code, tests) =
        (format!("class Box:\n{getter}{setter}"), "def test_get():\n    pass\ndef test_set():\n    pass\n");
    let project = project_of(&[("box.py", &format!("class Box:\n{setter}{getter}")), ("test_box.py", tests)]);
    record(&project, &[]);
    let summary = json!({
        "format": 1, "root": "", "created": 0, "runners": ["python"], "arguments": [], "recorded": 2, "unrecorded": {},
    });
    let contents = json!({
        "tests": [{"file": "test_box.py", "line": 1, "name": "test_get"}, {"file": "test_box.py", "line": 3, "name": "test_set"}],
        "runs": [{"tests": [0], "startup": false, "shared": false}, {"tests": [1], "startup": false, "shared": false}],
        "sources": {"box.py": "", "test_box.py": ""},
        "others": {},
    });
    let ran = json!([{"lines": [4], "runs": [0]}, {"lines": [7], "runs": [1]}]);
    write_archive(
        &path_of(&project),
        &[
            ("summary.json", summary),
            ("contents.json", contents),
            ("sources/box.py.json", json!({"text": code, "measured": true, "ran": ran, "blind": []})),
            ("sources/test_box.py.json", json!({"text": tests, "measured": false, "ran": [], "blind": []})),
        ],
    );
    assert_eq!(scope(&project, &["box.py:3"]), "test_set");
    assert_eq!(scope(&project, &["box.py:6"]), "test_get");
}
