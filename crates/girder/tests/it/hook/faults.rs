//! Arguments, and everything that must end in silence.

use std::io::Write;

use super::*;

#[test]
fn a_probe_names_the_home_without_reading_stdin() {
    let project = Project::new();
    let (state, other) = (project.beside("state"), project.beside("é b"));
    for (arguments, home) in [(&["--probe"][..], &state), (&["--home", other.to_str().unwrap(), "--probe"], &other)] {
        let mut child = project.hook(arguments).spawn().unwrap();
        let _open = child.stdin.take();
        assert_eq!(
            Run::of(child).success(),
            format!("girder hook ok {} {}\n", env!("CARGO_PKG_VERSION"), home.display())
        );
    }
    assert_has(&project.run(&["--help"]).success(), "\n  hook ");
}

#[test]
fn the_home_argument_stands_for_the_variable() {
    let project = indexed(&[]);
    let mut hook = project.hook(&["--home", project.beside("state").to_str().unwrap()]);
    assert_ne!(Run::with_input(hook.env_remove("GIRDER_HOME"), &project.start().to_string()).success(), "");
}

#[test]
fn a_file_that_is_too_complex_is_listed_as_skipped_and_its_edits_are_silent() {
    let names: String = (0..5000).map(|number| format!("name{number},\n")).collect();
    let project = indexed(&[("names.ts", "export function first() {}\n")]);
    let declaration = format!("const {{ {names} }} = all;");
    assert_eq!(project.advice(&project.edit("names.ts", "export function first() {}", &declaration)), "");
    assert_has(&project.run(&["status"]).success(), "names.ts: too complex to parse in 10 million steps");
    assert_eq!(project.advice(&project.edit("names.ts", &declaration, "function second() {}")), "");
    assert_has(&project.run(&["def", "second"]).success(), "1 function second()");
}

#[test]
fn bad_arguments_and_bad_input_are_silent() {
    let project = indexed(&[]);
    let start = project.start().to_string();
    let padded = [start.as_bytes(), &vec![b' '; 33 << 20]].concat();
    let bad_arguments =
        [&["--nonsense"][..], &["--home"], &["--home", "relative"], &["extra"]].map(|it| (it, start.as_bytes()));
    let wrong_types = br#"{"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": 3}"#;
    let bad_inputs =
        [&b""[..], b"\xff\0", b"{", b"[]", br#"{"hook_event_name": "Stop"}"#, wrong_types, &[b'['; 100_000], &padded];
    for (arguments, input) in bad_arguments.into_iter().chain(bad_inputs.map(|input| (&[][..], input))) {
        let mut child = project.hook(arguments).spawn().unwrap();
        // The hook may have left without reading.
        child.stdin.take().unwrap().write_all(input).ok();
        assert_eq!(Run::of(child).success(), "");
    }
}

#[test]
fn a_stdin_that_never_closes_meets_the_deadline() {
    let project = indexed(&[]);
    let mut child = project.girder(&["hook"]).spawn().unwrap();
    let _open = child.stdin.take();
    assert_eq!(Run::of(child).success(), "");
}

#[test]
fn a_project_with_no_index_gets_nothing_and_nothing_is_made() {
    let project = Project::new();
    project.write("large.py", "x = 1\n".repeat(500));
    let read = project.event("PreToolUse", "Read", json!({"file_path": "large.py"}), Value::Null);
    for event in [project.start(), read, project.edit(PAY, "charge", "bill")] {
        assert_eq!(project.advice(&event), "");
    }
    assert!(!project.beside("state").exists());
    fs::write(project.beside("state"), "not a folder").unwrap();
    assert_eq!(project.advice(&project.start()), "");
}

#[test]
fn the_store_is_only_read_even_under_a_writer_and_a_damaged_one_is_silent() {
    let project = indexed(&[]);
    let (store, events) = (project.store(), [project.start(), project.edit(PAY, "charge", "bill")]);
    let are_advised = || events.each_ref().map(|event| !project.advice(event).is_empty());
    let content = || [store.clone(), store.with_extension("aether-wal")].map(|path| fs::read(path).unwrap());
    let saved = content();
    assert_eq!(are_advised(), [true; 2]);
    assert!(content() == saved);

    let lock = fs::File::open(store.with_file_name("lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(are_advised(), [true; 2]);
    lock.unlock().unwrap();

    fs::write(&store, "garbage".repeat(1000)).unwrap();
    assert_eq!(are_advised(), [false; 2]);
}

#[test]
fn the_nearest_indexed_ancestor_answers() {
    let project = indexed(&[]);
    assert_eq!(project.run(&["index", "shop"]).code, Some(0));
    assert_has(&project.advice_on(PAY, "100", "120"), "changed pay.py::charge");
}
