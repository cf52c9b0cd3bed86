//! Reads and the start of a run.

use std::io::Write;
use std::time::SystemTime;

use super::*;

fn with_large_files() -> Project {
    let large = "x = 1\n".repeat(400);
    let paths = ["0.py", "1.py", "2.py", "3.py", "4.py", "5.py", "large.md", "out.py"];
    indexed(&paths.iter().map(|&path| (path, &*large)).chain([(".gitignore", "out.py")]).collect::<Vec<_>>())
}

fn read(project: &Project, run: &str, path: &str) -> Value {
    let mut event = project.event("PreToolUse", "Read", json!({"file_path": project.root.join(path)}), Value::Null);
    event["session_id"] = run.into();
    event
}

#[test]
fn a_run_starts_with_two_lines() {
    let project = indexed(&[]);
    let advice = project.advice(&project.start());
    assert_eq!(advice.lines().count(), 2);
    let tools = project.run(&["tools", "list"]).success();
    let named: Vec<_> = advice.split([' ', '(', ')', ',']).filter(|word| word.contains('_')).collect();
    assert!(named.len() > 3 && named.iter().all(|tool| tools.contains(tool)), "{advice}");
}

#[test]
fn only_a_whole_read_of_a_large_indexed_file_is_advised_on() {
    let project = with_large_files();
    for path in [PAY, "large.md", "out.py", "missing.py"] {
        assert_eq!(project.advice(&read(&project, "run", path)), "");
    }
    let call = |tool, input| project.advice(&project.event("PreToolUse", tool, input, Value::Null));
    assert_eq!(call("Read", json!({"file_path": "0.py", "offset": 1, "limit": 2})), "");
    assert_eq!(call("Read", json!({"file_path": "0.py", "offset": 300})), "");
    assert_eq!(call("mcp__files__read_file", json!({"path": "0.py", "head": 5})), "");
    assert_eq!(call("Bash", json!({"command": "cat 0.py"})), "");
    let advice = call("mcp__files__read_file", json!({"path": "0.py"}));
    assert_has(&advice, "0.py has 400 lines. get_source");
    assert_eq!(advice.lines().count(), 2);
}

#[test]
fn a_run_gets_three_and_none_twice() {
    let project = with_large_files();
    let is_advised = |run, path| !project.advice(&read(&project, run, path)).is_empty();
    let first = ["0.py", "0.py", "shop/../0.py", "1.py", "2.py", "3.py"].map(|path| is_advised("../../run", path));
    assert_eq!(first, [true, false, false, true, true, false]);
    assert!(is_advised("another", "0.py"));
    assert_eq!(fs::read_dir(project.beside("state/projects/read-advisories")).unwrap().count(), 2);
}

#[test]
fn parallel_hooks_share_the_three() {
    let project = with_large_files();
    let mut children: Vec<_> = (0..12).map(|_| project.hook(&[]).spawn().unwrap()).collect();
    for (number, child) in children.iter_mut().enumerate() {
        let event = read(&project, "run", &format!("{}.py", number / 2));
        child.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
    }
    let mut said: Vec<_> =
        children.into_iter().map(|child| Run::of(child).success()).filter(|it| !it.is_empty()).collect();
    assert_eq!(said.len(), 3);
    said.dedup();
    assert_eq!(said.len(), 3);
}

#[test]
fn old_records_are_pruned_and_no_record_means_no_advice() {
    let project = with_large_files();
    let records = project.beside("state/projects/read-advisories");
    fs::write(&records, "in the way").unwrap();
    assert_eq!(project.advice(&read(&project, "run", "0.py")), "");
    fs::remove_file(&records).unwrap();
    fs::create_dir(&records).unwrap();
    fs::File::create(records.join("old")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert_ne!(project.advice(&read(&project, "run", "0.py")), "");
    assert!(!records.join("old").exists());
}
