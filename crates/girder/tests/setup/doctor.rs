//! Doctor passes a working set-up, and names the cause and the remedy of a broken one.

use std::fs;

use serde_json::{Value, json};

use crate::agents::ALL;
use crate::home::{Home, assert_has};

const SETTINGS: &str = ".claude/settings.json";

#[test]
fn every_agent_passes_once_codex_trusts_the_hooks() {
    let mut home = Home::with(&ALL);
    home.variables = vec![("GIRDER_HOME", home.at("my state"))];
    home.setup(&["shop"]);
    let text = home.run(&["doctor"], 4);
    assert_has(&text, "type /hooks and trust");
    assert_has(&text, "found 1 problem");
    let hooks = home.at(".codex/hooks.json");
    let trust = ["pre_tool_use", "post_tool_use", "session_start"]
        .map(|event| format!("[hooks.state.\"{}:{event}:0:0\"]\ntrusted_hash = \"sha256:0\"\n", hooks.display()));
    home.write(".codex/config.toml", home.read(".codex/config.toml") + &trust.concat());
    let reply: Value = serde_json::from_str(&home.run(&["doctor", "--json"], 0)).unwrap();
    assert_eq!(reply["result"]["agents"].as_array().unwrap().len(), 10);
}

#[test]
fn missing_entries_and_a_missing_binary_are_mended_by_setup() {
    let home = Home::with(&[".claude"]);
    let text = home.run(&["doctor"], 4);
    assert_has(&text, "has no girder server\n           To mend it, run `girder setup --agents claude`.");
    assert_has(&text, "no girder hook for PreToolUse, PostToolUse and SessionStart");
    home.setup(&[]);
    fs::remove_file(home.binary()).unwrap();
    let text = home.run(&["doctor"], 4);
    assert_has(&text, "does not start");
    assert_has(&text, "does not run");
    home.setup(&[]);
    home.run(&["doctor"], 0);
    assert_has(&Home::with(&[]).run(&["doctor"], 4), "no agent was detected");
}

#[test]
fn each_fault_is_named() {
    let home = Home::with(&[".claude", ".codex"]);
    home.setup(&[]);
    for (file, old, new, finding) in [
        (".claude.json", "\"mcp\"", "\"--version\"", "which is not MCP"),
        (".claude.json", "\"mcp\"", "\"serve\"", "setup --agents claude --force"),
        (".claude.json", "\"stdio\",", "\"stdio\"", "does not parse"),
        (SETTINGS, "' hook", "' hook --home /elsewhere", "looks for indexes in /elsewhere"),
        (SETTINGS, "\"hooks\": {", "// note\n\"hooks\": {", "a comment or trailing comma (line 2"),
        (SETTINGS, "\"hooks\": {", "\"disableAllHooks\": true, \"hooks\": {", "delete `disableAllHooks`"),
        (".codex/hooks.json", "\"hooks\": {", "\"version\": 1, \"hooks\": {", "because of its key `version`"),
        (".codex/config.toml", "[mcp_", "[features]\nhooks = false\n[mcp_", "delete `features.hooks`"),
        (".codex/config.toml", "args", "enabled = false\nargs", "the server is turned off"),
    ] {
        let working = home.read(file);
        home.replace(file, old, new);
        assert_has(&home.run(&["doctor"], 4), finding);
        home.write(file, working);
    }
}

#[test]
fn a_command_from_a_teams_file_is_not_run() {
    let home = Home::with(&[]);
    let entry = json!({"command": "touch", "args": [home.at("ran")]});
    home.write("shop/.mcp.json", json!({"mcpServers": {"girder": entry}}).to_string());
    assert_has(&home.run(&["doctor", "-C", "shop"], 4), "was not started");
    assert!(!home.at("ran").exists());
}

#[test]
fn a_watching_entry_passes_and_its_remedy_keeps_it_watching() {
    let home = Home::with(&[]);
    home.write("shop/.mcp.json", "{}\n");
    home.setup(&["-C", "shop", "--watch"]);
    assert_has(&home.run(&["doctor", "-C", "shop"], 0), "starts and offers 7 tools");
    fs::remove_file(home.binary()).unwrap();
    assert_has(&home.run(&["doctor", "-C", "shop"], 4), "`girder setup --agents claude --watch`");
}
