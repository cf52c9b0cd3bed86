//! The limits of `docs/limits.md`, just under and just over, and what answers say of files that were left out.

use serde_json::{Value, json};

use crate::project::{Project, Run, assert_has};

const HIDDEN: &str = "from shop.pay import refund\ndef hidden(): lonely()\n";

/// The definition, then lines that are mostly comment up to a size.
fn padded(line_bytes: usize, bytes: usize) -> String {
    let line = format!("0 {}\n", "#".repeat(line_bytes - 3));
    (HIDDEN.to_owned() + &line.repeat(bytes / line_bytes + 1))[..bytes].to_owned()
}

fn call(project: &Project, tool: &str, params: Value) -> Run {
    project.pipe(&["tool", tool, "--params-stdin"], &params.to_string())
}

/// Every way to get an empty answer must carry the note.
#[track_caller]
fn assert_empty_answers_have(project: &Project, note: &str) {
    project.write("lonely.py", "def lonely(): ...\nclass Alone: ...\n");
    let relations =
        ["callers", "callees", "references", "impact", "implementations", "supertypes", "imports", "importers"];
    let questions = relations.map(|relation| ("ask_codebase", json!({"relation": relation, "node": "lonely"})));
    for (tool, params) in questions.into_iter().chain([
        ("get_source", json!({"nodes": "hidden"})),
        ("get_source", json!({"intent": "hidden"})),
        ("get_source", json!({"nodes": "lonely", "include_tests": true})),
        ("find_definition", json!({"name": "hidden"})),
        ("find_definition", json!({"name": "Alone", "kind": "function"})),
        ("search_code", json!({"query": "hidden"})),
        ("search_code", json!({"query": "hidden", "mode": "text"})),
        ("search_code", json!({"query": "hidden", "path": "odd*/**"})),
        ("ask_codebase", json!({"relation": "path", "node": "lonely", "to": "charge"})),
        ("ask_codebase", json!({"relation": "unused", "node": "tests"})),
        ("impacted_tests", json!({"nodes": "lonely"})),
        ("orient", json!({"nodes": "lonely"})),
        ("orient", json!({"intent": "hidden"})),
    ]) {
        let run = call(project, tool, params.clone());
        assert!(run.stdout.contains(note) || run.stderr.contains(note), "{tool} {params}: {run:?}");
    }
}

#[test]
fn a_file_is_read_up_to_each_limit_and_named_past_it() {
    let with_nul = |at| padded(80, at) + "\0\n";
    for (under, over, reason) in [
        (padded(400, 1 << 20), padded(400, (1 << 20) + 1), "larger than 1 MiB"),
        (padded(5000, 4096), padded(5000, 4097), "minified"),
        (padded(500, 100_000), padded(510, 100_000), "minified"),
        (with_nul(8000), with_nul(7999), "binary"),
    ] {
        let project = Project::new();
        project.write("odd.py", under);
        assert_has(&project.run(&["def", "hidden"]).success(), "odd.py");
        project.write("odd.py", over);
        let note = format!("not indexed: odd.py ({reason})");
        assert_empty_answers_have(&project, &note);
        assert_has(&project.run(&["review"]).success(), &note);
        assert_has(&project.run(&["tests"]).success(), "odd.py is not indexed");
        assert_has(&project.run(&["source", "odd.py"]).failure(3), reason);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn links_pipes_and_bad_names_are_skipped_and_named() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    type Make = fn(&Project);
    let cases: [(&str, Make); 4] = [
        ("odd.py (a symbolic link)", |project| symlink("odd.py", project.root.join("odd.py")).unwrap()),
        ("odd/ (a symbolic link)", |project| symlink(".", project.root.join("odd")).unwrap()),
        ("odd.py (not a regular file)", |project| {
            Run::of(project.command("mkfifo", &["odd.py"]).spawn().unwrap()).success();
        }),
        ("odd\u{fffd}.py (its name is not valid Unicode)", |project| {
            std::fs::write(project.root.join(OsStr::from_bytes(b"odd\xe9.py")), HIDDEN).unwrap();
        }),
    ];
    for (skipped, make) in cases {
        let project = Project::new();
        make(&project);
        assert_empty_answers_have(&project, &format!("not indexed: {skipped}"));
        assert_has(&project.run(&["review"]).success(), "lonely.py");
    }
}

#[test]
fn nesting_past_the_limit_costs_only_what_lies_deeper() {
    let project = Project::new();
    let nested =
        |depth| format!("def deep():\n return {}leaf(){}\ndef leaf(): ...\n", "[\n".repeat(depth), "]".repeat(depth));
    project.write("deep.py", nested(990));
    assert_has(&project.run(&["ask", "who calls leaf?"]).success(), "callers: 1 certain");
    project.write("deep.py", nested(1000));
    assert_has(&project.run(&["ask", "who calls leaf?"]).success(), "partly parsed: deep.py:");
}

#[test]
fn arguments_past_their_limits_are_refused() {
    let project = Project::new();
    let query = |bytes| format!("charge{}", " ".repeat(bytes - "charge".len()));
    assert_has(&call(&project, "search_code", json!({"query": query(16_384)})).success(), "shop/pay.py");
    for (tool, params, message) in [
        ("search_code", json!({"query": query(16_385)}), "`query` has 16385 bytes, and the limit is 16384"),
        ("orient", json!({"nodes": [query(16_385)]}), "`nodes` has 16385 bytes"),
        ("impacted_tests", json!({"nodes": vec!["charge"; 10_001]}), "10001 items, and the limit is 10000"),
        ("search_code", json!({"query": r"\w{1000}", "mode": "regex"}), "exceeds size limit"),
    ] {
        assert_has(&call(&project, tool, params).failure(3), message);
    }
    assert_has(&call(&project, "impacted_tests", json!({"nodes": vec!["charge"; 10_000]})).success(), "test_pay.py");
}
