use serde_json::{Value, json};
use url::Url;

use crate::client::{Client, find_charge, initialize_params, text};
use crate::project::{Project, assert_has};

/// Adds what every request carries where there is no handshake.
fn standalone(mut params: Value, capabilities: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": capabilities,
    });
    params
}

#[test]
fn the_catalog_is_read_only_and_small() {
    let project = Project::new();
    let mut client = Client::start(&mut project.girder(&["mcp"]));
    let hello = client.initialize();
    assert_eq!((&hello["protocolVersion"], &hello["serverInfo"]["name"]), (&json!("2025-11-25"), &json!("girder")));

    let list = &client.request("tools/list", json!({}))["result"];
    let tools = list["tools"].as_array().unwrap();
    assert_eq!(tools.len(), 7);
    assert!(tools.iter().all(|tool| tool["annotations"] == json!({"readOnlyHint": true, "openWorldHint": false})));
    let bytes = list.to_string().len() + hello["instructions"].as_str().unwrap().len();
    assert!(bytes <= 6000, "{bytes} bytes");
}

#[test]
fn discovery_may_be_followed_by_either_kind_of_client() {
    let project = Project::new();
    for initializes in [false, true] {
        let mut client = Client::start(&mut project.girder(&["mcp"]));
        let found = &client.request("server/discover", standalone(json!({}), json!({})))["result"];
        assert!(found["supportedVersions"].as_array().unwrap().contains(&json!("2026-07-28")));
        let params = if initializes {
            assert_eq!(client.initialize()["instructions"], found["instructions"]);
            find_charge()
        } else {
            standalone(find_charge(), json!({}))
        };
        assert_has(text(&client.request("tools/call", params), false), "shop/pay.py");
    }
}

#[test]
fn a_call_may_be_the_first_message() {
    let project = Project::new();
    let mut client = Client::start(&mut project.girder(&["mcp"]));
    let response = client.request("tools/call", standalone(find_charge(), json!({})));
    assert_eq!(response["result"]["resultType"], "complete");
    assert_eq!(text(&response, false).trim_end(), project.run(&["def", "charge"]).success().trim_end());
}

#[test]
fn piped_calls_are_all_answered_before_the_server_exits() {
    let project = Project::new();
    let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": initialize_params()});
    let calls = (1..=20).map(|id| json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": find_charge()}));
    let lines: Vec<_> = [hello].into_iter().chain(calls).map(|message| message.to_string()).collect();

    let run = project.pipe(&["mcp"], &lines.join("\r\n"));
    let mut responses = run.json_lines();
    responses.sort_by_key(|response| response["id"].as_u64());
    assert_eq!((run.code, responses.len()), (Some(0), 21));
    for (id, response) in responses.iter().enumerate().skip(1) {
        assert_eq!(response["id"], id);
        assert_has(text(response, false), "shop/pay.py");
    }
}

#[test]
fn a_bad_request_fails_alone() {
    let project = Project::new();
    let mut client = Client::initialized(&mut project.girder(&["mcp"]));
    assert_has(text(&client.request("tools/call", json!({"name": "find_definition"})), true), "name");

    let unknown = client.request("tools/call", json!({"name": "get_sauce"}));
    assert_eq!(unknown["error"]["code"], -32602);
    assert_has(unknown["error"]["message"].as_str().unwrap(), "get_source");

    let huge = json!({"name": "search_code", "arguments": {"query": "a".repeat(5 << 20)}});
    let refusal = &client.request("tools/call", huge)["error"];
    assert_eq!(refusal["code"], -32600);
    assert_has(refusal["message"].as_str().unwrap(), "the limit of 4 MiB");

    client.send_line("not JSON");
    assert_has(text(&client.request("tools/call", find_charge()), false), "shop/pay.py");
}

#[test]
fn an_unexpanded_variable_is_no_path() {
    let project = Project::new();
    let mut client = Client::initialized(&mut project.girder(&["mcp", "${workspaceFolder}"]));
    assert_has(text(&client.request("tools/call", find_charge()), false), "shop/pay.py");
}

#[test]
fn a_refused_root_is_explained_on_each_call() {
    let project = Project::new();
    let mut client = Client::initialized(project.girder(&["mcp"]).current_dir(&project.home));
    for _ in 0..2 {
        let response = client.request("tools/call", find_charge());
        assert_has(text(&response, true), "home folder");
        assert_has(text(&response, true), "girder mcp /path/to/project");
    }
}

#[test]
fn a_refused_root_gives_way_to_the_first_of_the_client() {
    let project = Project::new();
    let mut client = Client::start(project.girder(&["mcp"]).current_dir(&project.home));
    let mut call = standalone(find_charge(), json!({"roots": {}}));
    let question = &client.request("tools/call", call.clone())["result"];
    assert_eq!(question["inputRequests"]["roots"]["method"], "roots/list");

    let roots = [project.root.clone(), project.root.join("tests")];
    let roots = roots.map(|root| json!({"uri": Url::from_file_path(root).unwrap().as_str()}));
    call["inputResponses"] = json!({"roots": {"roots": roots}});
    assert_has(text(&client.request("tools/call", call), false), "shop/pay.py");
}

#[test]
fn a_mistyped_path_does_not_give_way() {
    let project = Project::new();
    let mut client = Client::start(&mut project.girder(&["mcp", "gone"]));
    assert_has(text(&client.request("tools/call", standalone(find_charge(), json!({"roots": {}}))), true), "gone");
}

#[cfg(unix)]
#[test]
fn a_server_leaves_no_log_for_hooks_to_replay() {
    let project = Project::new();
    let store = project.run(&["status", "--json"]).result()["store"].as_str().unwrap().to_owned();
    let log_bytes = || std::fs::metadata(format!("{store}-wal")).unwrap().len();
    let mut client = Client::initialized(&mut project.girder(&["mcp"]));
    client.request("tools/call", find_charge());
    project.write("more.py", "def charge(): ...\n");
    assert_has(text(&client.request("tools/call", find_charge()), false), "more.py");
    assert!(log_bytes() > 0);
    client.close_stdin();
    assert!(client.server.wait().unwrap().success());
    assert_eq!(log_bytes(), 0);
}
