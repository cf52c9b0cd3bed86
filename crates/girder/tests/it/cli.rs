use std::{fs, io};

use serde_json::{Value, json};

use crate::project::{Project, Run, assert_has};

fn nodes(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["node"].as_str().unwrap()).collect()
}

#[test]
fn a_subcommand_is_its_tool_with_the_same_arguments() {
    let project = Project::new();
    project.write("shop/new.py", "def refund(): ...\n");
    let twins: [(&[&str], &str, Value); 8] = [
        (
            &["source", "charge", "greet", "--include-tests"],
            "get_source",
            json!({"nodes": ["charge", "greet"], "include_tests": true}),
        ),
        (
            &["def", "total", "--limit", "1", "--offset=1"],
            "find_definition",
            json!({"name": "total", "limit": 1, "offset": 1}),
        ),
        (&["def", "--name", "Cart"], "find_definition", json!({"name": "Cart"})),
        (
            &["search", "hello", "--mode", "text", "--exclude-tests"],
            "search_code",
            json!({"query": "hello", "mode": "text", "exclude_tests": true}),
        ),
        (&["ask", "who", "calls", "Cart.total"], "ask_codebase", json!({"question": "who calls Cart.total"})),
        (&["tests", "charge"], "impacted_tests", json!({"nodes": ["charge"]})),
        (&["review"], "review_changes", json!({})),
        (&["orient", "charge"], "orient", json!({"nodes": ["charge"]})),
    ];
    for (words, tool, params) in twins {
        let answer = project.run(words).success();
        assert_has(&answer, ".py");
        assert_eq!(answer, project.run(&["tool", tool, "--params", &params.to_string()]).success());
    }
}

#[test]
fn global_flags_go_before_or_after_the_command() {
    let project = Project::new();
    for words in [["--json", "-C", "shop", "def", "charge"], ["def", "charge", "-C", "shop", "--json"]] {
        assert_eq!(nodes(&project.run(&words).result()["definitions"]), ["pay.py::charge"]);
    }
}

#[test]
fn the_root_is_the_enclosing_work_tree() {
    let project = Project::new();
    let run = Run::with_input(project.girder(&["def", "charge", "--json"]).current_dir(project.root.join("tests")), "");
    assert_eq!(nodes(&run.result()["definitions"]), ["shop/pay.py::charge"]);
}

#[test]
fn indexing_writes_nothing_in_the_repository_and_later_edits_are_seen() {
    let project = Project::new();
    assert_has(&project.run(&["index", ".", "--force"]).success(), "3 files");
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "");
    project.write("shop/new.py", "def refund(): ...\n");
    assert_has(&project.run(&["status"]).success(), "4 files");
}

#[test]
fn timings_give_a_line_for_each_phase_that_ran() {
    let project = Project::new();
    let phases = |output: String| Vec::from_iter(output.lines().skip(1).map(|line| line[..12].trim().to_owned()));
    assert_eq!(phases(project.run(&["index", "--timings"]).success()), ["scanning", "parsing", "resolving", "saving"]);
    assert!(phases(project.run(&["index", "--force"]).success()).is_empty());
}

#[test]
fn export_prints_a_line_for_each_call_site() {
    let sites = Project::new().run(&["export", "calls"]).json_lines();
    let site = sites.iter().find(|site| site["name"] == "total").unwrap();
    assert_eq!(
        json!([site["file"], site["line"], site["certainty"], site["targets"]]),
        json!(["shop/pay.py", 5, "must", [{"file": "shop/cart.py", "line": 5}]])
    );
}

#[test]
fn the_catalog_needs_no_project_and_no_index() {
    let project = Project::new();
    let tools = project.run(&["tools", "list", "--json", "-C", "missing"]).result();
    let schema = project.run(&["tools", "schema", "find_definition"]).success();
    assert_eq!(tools["tools"][1]["input_schema"], serde_json::from_str::<Value>(&schema).unwrap());
    assert_eq!(project.run(&["tools", "list"]).success().lines().count(), 7);
    assert_has(&project.run(&["tools", "schema", "def"]).failure(3), "find_definition");
    assert!(!project.beside("state").exists());
}

#[test]
fn params_are_read_as_editors_and_shells_save_them() {
    let project = Project::new();
    let marked = "\u{feff}{\r\n\"name\": \"charge\"}\r\n";
    let expected = project.run(&["def", "charge"]).success();
    assert_eq!(project.pipe(&["tool", "find_definition", "--params-stdin"], marked).success(), expected);
    for bytes in [marked.as_bytes().to_vec(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fs::write(project.beside("params.json"), bytes).unwrap();
        assert_eq!(project.run(&["tool", "find_definition", "--params-file", "../params.json"]).success(), expected);
    }
}

#[test]
fn replay_goes_on_after_a_failed_call_and_stops_at_malformed_json() {
    let project = Project::new();
    let good = json!({"tool": "find_definition", "params": {"name": "charge"}});
    let failing = json!({"tool": "get_source", "params": {"nodes": ["total"]}});
    let words = ["tools", "replay", "--input", "-", "--json"];
    let outcomes = |run: &Run| run.json_lines().iter().map(|envelope| envelope["ok"] == true).collect::<Vec<_>>();

    let run = project.pipe(&words, &format!("\u{feff}{failing}\r\n\r\n[]\r\n{good}"));
    assert_eq!((run.code, outcomes(&run)), (Some(0), vec![false, false, true]));

    let run = project.pipe(&words, &format!("{good}\n{{\"tool\n{good}\n"));
    assert_eq!((run.code, outcomes(&run)), (Some(2), vec![true, false]));
    assert_has(&run.stdout, "line 2 of stdin");
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let project = Project::new();
    for words in [["export", "calls"], ["def", "charge"], ["tools", "list"]] {
        let (_, nobody_reads) = io::pipe().unwrap();
        assert_eq!(Run::with_input(project.girder(&words).stdout(nobody_reads), "").success(), "");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_fault() {
    let project = Project::new();
    let full = fs::File::create("/dev/full").unwrap();
    assert_has(&Run::with_input(project.girder(&["export", "calls"]).stdout(full), "").failure(1), "stdout");
}

#[test]
fn identify_names_the_package_and_stays_out_of_the_help() {
    let project = Project::new();
    assert_eq!(project.run(&["--identify"]).success(), format!("girder-mcp {}\n", env!("CARGO_PKG_VERSION")));
    assert!(!project.run(&["--help"]).success().contains("--identify"));
    assert!(!project.beside("state").exists());
}

#[test]
fn every_shell_gets_completions_for_the_arguments_of_the_tools() {
    let project = Project::new();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert_has(&project.run(&["completions", shell]).success(), "exclude-tests");
    }
    assert_has(&project.run(&["completions", "csh"]).failure(2), "bash, elvish, fish, powershell, zsh");
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_and_their_choices() {
    let project = Project::new();
    project.write("girder.bash", project.run(&["completions", "bash"]).success());
    let script = r#"
        source girder.bash
        complete_last() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _girder girder "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"; }
        complete_last girder ori
        complete_last girder search --mode re"#;
    assert_eq!(Run::of(project.command("bash", &["-c", script]).spawn().unwrap()).success(), "orient\nregex\n");
}
