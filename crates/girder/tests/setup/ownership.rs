//! Setup changes only what it wrote, in this release or an earlier one.

use serde_json::json;

use crate::home::{Home, assert_has};

const CURSOR: &str = ".cursor/mcp.json";
const HOOKS: &str = ".codex/hooks.json";
const RECORD: &str = ".girder/setup/record.json";

#[test]
fn what_setup_did_not_write_is_left_alone_even_by_force() {
    let home = Home::with(&[]);
    home.write(CURSOR, r#"{"mcpServers": {"girder": {"command": "npx", "args": ["girder-mcp"]}}}"#);
    home.write(HOOKS, r#"{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "girder hook"}]}]}}"#);
    let (before, entry) = (home.snapshot(), home.read(CURSOR));
    assert_has(&home.setup(&["--force"]), "kept the MCP server, which setup did not write");
    assert_eq!(home.read(CURSOR), entry);
    assert_eq!(home.json(HOOKS)["hooks"]["SessionStart"].as_array().unwrap().len(), 1);
    home.setup(&["--uninstall", "--force"]);
    assert_eq!(home.snapshot(), before);
}

#[test]
fn a_changed_entry_is_replaced_or_removed_only_by_force() {
    let home = Home::with(&[".cursor", ".codex", ".hermes"]);
    let files = [CURSOR, ".codex/config.toml", ".hermes/config.yaml"];
    home.setup(&[]);
    let read = || files.map(|file| home.read(file));
    let change = || files.iter().for_each(|file| home.replace(file, "\"mcp\"", "\"mcp\", \"mine\""));
    let written = read();
    change();
    let changed = read();
    assert_has(&home.setup(&[]), "which you have changed; --force replaces");
    assert_has(&home.setup(&["--uninstall"]), "kept, as an agent still uses it");
    assert_eq!(read(), changed);
    home.setup(&["--force"]);
    assert_eq!(read(), written);
    change();
    home.setup(&["--uninstall", "--force"]);
    assert!(files.iter().all(|file| !home.at(file).exists()));
    assert!(home.snapshot().values().any(|text| text.contains("mine")), "the user's change has no backup");
}

#[test]
fn hooks_are_appended_and_other_hooks_stay_wherever_they_are() {
    let home = Home::with(&[]);
    let handler = |command| json!({"type": "command", "command": command});
    home.write(HOOKS, json!({"hooks": {"PostToolUse": [{"hooks": [handler("first")]}]}}).to_string());
    home.setup(&[]);
    home.edit_json(HOOKS, |config| {
        let groups = &mut config["hooks"]["PostToolUse"];
        assert_eq!(groups[0]["hooks"][0]["command"], "first");
        groups[1]["hooks"].as_array_mut().unwrap().push(handler("beside"));
        groups.as_array_mut().unwrap().push(json!({"hooks": [handler("last")]}));
    });
    assert_has(&home.setup(&["--force"]), "already has 3 hooks");
    assert_has(&home.setup(&["--uninstall"]), "trust them again");
    let groups = json!([
        {"hooks": [handler("first")]},
        {"matcher": "apply_patch|Edit|Write", "hooks": [handler("beside")]},
        {"hooks": [handler("last")]},
    ]);
    assert_eq!(home.json(HOOKS), json!({"hooks": {"PostToolUse": groups}}));
}

#[test]
fn a_file_that_setup_created_stays_once_it_holds_something_else() {
    let home = Home::with(&[".cursor", ".codex"]);
    home.setup(&[]);
    home.edit_json(CURSOR, |config| config["mcpServers"]["db"] = json!({"command": "db"}));
    let toml = ".codex/config.toml";
    home.write(toml, format!("model = 'x'\n# model = 'y'\n\n{}\n[tui]\nwide = true\n", home.read(toml)));
    home.setup(&["--uninstall"]);
    assert_eq!(home.json(CURSOR), json!({"mcpServers": {"db": {"command": "db"}}}));
    assert_eq!(home.read(toml), "model = 'x'\n# model = 'y'\n\n[tui]\nwide = true\n");
}

/// The record is spelled out, because every later release has to read this one.
#[test]
fn an_upgrade_replaces_an_earlier_releases_entries_in_place() {
    let home = Home::with(&[]);
    let old = json!({"hooks": [{"type": "command", "command": "'/old/girder' hook"}]});
    let other = json!({"hooks": [{"type": "command", "command": "other"}]});
    home.write(HOOKS, json!({"hooks": {"PostToolUse": [old, other], "Stop": [old]}}).to_string());
    home.write(".girder/bin/girder", "an earlier release");
    let item = |event| json!({"kind": "hook", "path": ["hooks", event], "value": old});
    let file = json!({
        "agent": "codex", "path": home.at(HOOKS), "copies": "codex-1", "created_file": false,
        "created_containers": [{"path": ["hooks", "Stop"], "was_null": false}],
        "items": [item("PostToolUse"), item("Stop")],
    });
    home.write(
        RECORD,
        json!({"version": 1, "created_binary": true, "created_folders": [], "files": [file]}).to_string(),
    );
    home.setup(&[]);
    let hooks = &home.json(HOOKS)["hooks"];
    assert_eq!(
        (&hooks["PostToolUse"][0]["matcher"], &hooks["PostToolUse"][1]),
        (&json!("apply_patch|Edit|Write"), &other)
    );
    assert!(!home.read(HOOKS).contains("/old/") && hooks.get("Stop").is_none());
    assert!(std::fs::read(home.binary()).unwrap() == std::fs::read(env!("CARGO_BIN_EXE_girder")).unwrap());
}

#[test]
fn no_entry_is_written_without_a_binary_or_a_readable_record() {
    for (file, content, cause) in [
        (".girder/bin", "a file", "cannot install"),
        (RECORD, r#"{"version": 2}"#, "a newer Girder"),
        (RECORD, "{", "the record of what setup wrote"),
    ] {
        let home = Home::with(&[".cursor"]);
        home.write(file, content);
        let before = home.snapshot();
        assert_has(&home.run(&["setup"], 4), cause);
        assert_eq!(home.snapshot(), before);
    }
}

#[test]
fn uninstalling_one_agent_keeps_the_rest_and_the_indexes() {
    let home = Home::with(&[".cursor", ".gemini"]);
    home.setup(&[]);
    home.write(".girder/projects/index", "kept");
    home.setup(&["--uninstall", "--agents", "cursor"]);
    assert!(!home.at(CURSOR).exists());
    home.run(&["doctor", "--agents", "gemini"], 0);
    home.setup(&["--uninstall"]);
    assert!(!home.at(".girder/bin").exists() && !home.at(".girder/setup").exists());
    assert_eq!(home.read(".girder/projects/index"), "kept");
}

#[test]
fn a_comment_inside_what_setup_added_survives_in_the_backup() {
    let home = Home::with(&[".cursor"]);
    home.setup(&[]);
    home.replace(CURSOR, "\"args\"", "// ask Zoe\n\"args\"");
    assert_has(&home.setup(&["--uninstall"]), "saved in ~/.girder/setup");
    assert_has(&home.read(".girder/setup/cursor-1/backup"), "// ask Zoe");
}
