//! Each mistake is an error that says what to send instead.

use std::fs;

use crate::project::{Project, Run, assert_has};

/// The message of a tool's error, which must have `code`.
#[track_caller]
fn refusal(project: &Project, words: &[&str], code: &str) -> String {
    let run = project.run(&[&["--json"], words].concat());
    let envelope = &run.json_lines()[0];
    assert!(run.code == Some(3) && envelope["ok"] == false && envelope["error"]["code"] == code, "{run:?}");
    envelope["error"]["message"].as_str().unwrap().to_owned()
}

#[test]
fn an_unknown_node_suggests_near_names() {
    let project = Project::new();
    let message = refusal(&project, &["source", "chrage"], "not_found");
    assert_has(&message, "shop/pay.py::charge");
    assert_eq!(project.run(&["source", "chrage"]).failure(3).trim_end(), format!("error: {}", message.trim_end()));
}

#[test]
fn an_ambiguous_node_lists_candidates_that_can_be_passed_back() {
    let project = Project::new();
    let message = refusal(&project, &["source", "total"], "ambiguous");
    for (node, body) in [("shop/cart.py::Cart.total", "return sum"), ("shop/cart.py::Invoice.total", "return 0")] {
        assert_has(&message, node);
        assert_has(&project.run(&["source", node]).success(), body);
    }
}

#[test]
fn a_bad_argument_names_the_valid_ones() {
    let project = Project::new();
    let search = |params| refusal(&project, &["tool", "search_code", "--params", params], "invalid_argument");
    assert_has(&search(r#"{"query": "cart", "mode": "fuzzy"}"#), "regex");
    assert_has(&search(r#"{"query": "cart", "exclude": true}"#), "exclude_tests");
    assert_has(&search(r#"{"query": "cart", "limit": -1}"#), "limit");
    assert_has(&search("{}"), "query");
    assert_has(&refusal(&project, &["ask", "is it any good?"], "invalid_argument"), "callers");
}

#[test]
fn what_the_command_line_cannot_read_is_a_usage_error() {
    let project = Project::new();
    assert_has(&project.run(&["search", "cart", "--mode", "fuzzy"]).failure(2), "regex");
    assert_has(&project.run(&["def"]).failure(2), "<NAME>");
    assert_has(&project.run(&["tool", "orient", "--params", "{nodes"]).failure(2), "not JSON");
    assert_has(&project.run(&["tool", "orient", "--params-file", "gone.json"]).failure(2), "gone.json");
    for limit in ["soon", "0", "-1", "nan"] {
        let run = Run::with_input(project.girder(&["def", "charge"]).env("GIRDER_MCP_TIMEOUT_SECONDS", limit), "");
        assert_has(&run.failure(2), "GIRDER_MCP_TIMEOUT_SECONDS");
    }
}

#[test]
fn a_bad_git_ref_is_an_error_and_never_an_option() {
    let project = Project::new();
    for command in ["review", "tests"] {
        assert_has(&refusal(&project, &[command, "--since=no-such-branch"], "git"), "no-such-branch");
        assert_has(&project.run(&[command, "--since=--output=x"]).failure(3), "--output=x");
    }
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_path_outside_the_root_is_refused() {
    let project = Project::new();
    let outside = project.beside("outside.py");
    fs::write(&outside, "def hidden(): ...\n").unwrap();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, project.root.join("link.py")).unwrap();
        refusal(&project, &["source", "link.py"], "outside_root");
    }
    for node in ["../outside.py", "shop/../../outside.py:1", "../outside.py::hidden", outside.to_str().unwrap()] {
        refusal(&project, &["source", node], "outside_root");
    }
    refusal(&project, &["search", "hidden", "--path", ".."], "outside_root");
    refusal(&project, &["source", "hidden"], "not_found");
}

#[test]
fn the_home_folder_and_a_missing_folder_are_no_roots() {
    let project = Project::new();
    assert_has(&refusal(&project, &["index", "../home"], "invalid_argument"), "home folder");
    assert_has(&project.run(&["status", "-C", "gone"]).failure(3), "gone");
}
