//! What happens while the project is being indexed. A `git` that waits at a gate holds indexing for as long as needed.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::json;

use crate::client::{Client, find_charge, text};
use crate::project::{Project, Run, assert_has};

const GATED_GIT: &str = r#"#!/bin/sh
gate=$(dirname "$0")
touch "$gate/reached"
while [ -e "$gate/shut" ]; do sleep 0.05; done
PATH=${PATH#*:} exec git "$@"
"#;

struct Gated(Project);

impl Gated {
    fn new() -> Self {
        let project = Project::new();
        fs::create_dir(project.beside("gate")).unwrap();
        fs::write(project.beside("gate/shut"), "").unwrap();
        fs::write(project.beside("gate/git"), GATED_GIT).unwrap();
        fs::set_permissions(project.beside("gate/git"), fs::Permissions::from_mode(0o755)).unwrap();
        Self(project)
    }

    fn girder(&self, words: &[&str]) -> Command {
        let mut command = self.0.girder(words);
        command.env("PATH", format!("{}:{}", self.0.beside("gate").display(), env::var("PATH").unwrap()));
        command
    }

    fn wait_for_indexing(&self) {
        wait_until(|| self.0.beside("gate/reached").exists());
    }

    fn open(&self) {
        fs::remove_file(self.0.beside("gate/shut")).unwrap();
    }

    /// A client whose call with the id 1 is waiting for the index.
    fn waiting_client(&self) -> Client {
        let mut client = Client::initialized(&mut self.girder(&["mcp"]));
        let mut params = find_charge();
        params["_meta"] = json!({"progressToken": "token"});
        client.send(json!({"id": 1, "method": "tools/call", "params": params}));
        assert_eq!(client.receive().unwrap()["method"], "notifications/progress");
        client
    }
}

/// Gives up after a minute, so that a fault fails the test rather than hangs it.
#[track_caller]
fn wait_until(mut happened: impl FnMut() -> bool) {
    let mut tries = (0..6000).inspect(|_| thread::sleep(Duration::from_millis(10)));
    assert!(tries.any(|_| happened()));
}

#[test]
fn indexing_starts_at_launch_and_delays_neither_the_handshake_nor_the_exit() {
    let gated = Gated::new();
    let mut client = Client::start(&mut gated.girder(&["mcp"]));
    gated.wait_for_indexing();
    assert_eq!(client.initialize()["serverInfo"]["name"], "girder");
    client.close_stdin();
    assert!(client.server.wait().unwrap().success());
}

#[test]
fn a_waiting_call_reports_progress_and_lets_pings_through() {
    let gated = Gated::new();
    let mut client = gated.waiting_client();
    let [first, second] = [(); 2].map(|()| client.receive().unwrap()["params"].take());
    assert_eq!(first["progressToken"], "token");
    assert!(first["progress"].as_f64() < second["progress"].as_f64());
    assert_has(first["message"].as_str().unwrap(), "indexing");
    assert_eq!(client.request("ping", json!({}))["result"], json!({}));
    gated.open();
    assert_has(text(&client.response().unwrap(), false), "shop/pay.py");
}

#[test]
fn a_cancelled_call_gets_no_answer_and_the_next_one_does() {
    let gated = Gated::new();
    let mut client = gated.waiting_client();
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": 1}}));
    client.request("ping", json!({}));
    gated.open();
    assert_has(text(&client.request("tools/call", find_charge()), false), "shop/pay.py");
    client.close_stdin();
    assert_eq!(client.response(), None);
}

#[test]
fn a_call_that_times_out_says_how_far_indexing_is_and_leaves_it_running() {
    let gated = Gated::new();
    let mut client = Client::initialized(gated.girder(&["mcp"]).env("GIRDER_MCP_TIMEOUT_SECONDS", "0.05"));
    gated.wait_for_indexing();
    assert_has(text(&client.request("tools/call", find_charge()), true), "still being indexed (scanning)");
    gated.open();
    // With no further call, the index is finished.
    let is_saved = |folder: fs::DirEntry| {
        fs::read_dir(folder.path()).into_iter().flatten().flatten().any(|it| it.path().join("project.aether").exists())
    };
    wait_until(|| fs::read_dir(gated.0.beside("state/projects")).unwrap().flatten().any(is_saved));
}

#[test]
fn a_call_is_answered_after_stdin_has_closed() {
    let gated = Gated::new();
    let mut client = gated.waiting_client();
    client.close_stdin();
    // More reports than fit in the five seconds after which rmcp would give up.
    for _ in 0..27 {
        assert_eq!(client.receive().unwrap()["method"], "notifications/progress");
    }
    gated.open();
    assert_has(text(&client.response().unwrap(), false), "shop/pay.py");
    assert!(client.server.wait().unwrap().success());
}

#[test]
fn the_server_exits_when_nobody_reads_its_answers() {
    let gated = Gated::new();
    let mut client = Client::initialized(&mut gated.girder(&["mcp"]));
    client.send(json!({"id": 1, "method": "tools/call", "params": find_charge()}));
    client.close_stdout();
    client.close_stdin();
    wait_until(|| client.server.try_wait().unwrap().is_some());
    assert!(client.server.wait().unwrap().success());
}

#[test]
fn a_command_that_times_out_exits_with_124() {
    let gated = Gated::new();
    let run = Run::with_input(gated.girder(&["def", "charge", "--json"]).env("GIRDER_MCP_TIMEOUT_SECONDS", "0.05"), "");
    assert_eq!((run.code, &run.json_lines()[0]["error"]["code"]), (Some(124), &json!("timeout")));
}

#[test]
fn an_interrupted_command_exits_with_130() {
    let gated = Gated::new();
    let indexer = gated.girder(&["index"]).spawn().unwrap();
    gated.wait_for_indexing();
    Command::new("sh").args(["-c", r#"kill -INT "$0""#, &indexer.id().to_string()]).status().unwrap();
    assert_eq!(Run::of(indexer).failure(130), "");
}
