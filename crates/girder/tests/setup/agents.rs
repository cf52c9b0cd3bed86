//! What each agent gets, and where.

use serde_json::{Value, json};

use crate::home::{Home, assert_has};

pub(crate) const ALL: [&str; 11] = [
    ".claude",
    ".codex",
    ".cursor",
    ".gemini/config",
    ".config/opencode",
    ".config/Code/User",
    ".codeium/windsurf",
    ".config/devin",
    ".hermes",
    ".config/Claude",
    "shop",
];

#[test]
fn every_agent_gets_its_own_kind_of_entry_and_loses_it_again() {
    let home = Home::with(&ALL);
    let before = home.snapshot();
    home.setup(&["shop"]);
    let binary = home.binary();
    let usual = |args: Value| json!({"mcpServers": {"girder": {"command": binary, "args": args}}});
    let typed = json!({"girder": {"type": "stdio", "command": binary, "args": ["mcp"]}});
    for (file, expected) in [
        (".claude.json", json!({"mcpServers": typed})),
        (".config/Code/User/mcp.json", json!({"servers": typed})),
        (".cursor/mcp.json", usual(json!(["mcp", "${workspaceFolder}"]))),
        (".gemini/settings.json", usual(json!(["mcp"]))),
        (".gemini/config/mcp_config.json", usual(json!(["mcp"]))),
        (".codeium/windsurf/mcp_config.json", usual(json!(["mcp"]))),
        (".config/devin/mcp_config.json", usual(json!(["mcp"]))),
        (".config/Claude/claude_desktop_config.json", usual(json!(["mcp", home.at("shop")]))),
        (".config/opencode/opencode.json", json!({"mcp": {"girder": {"type": "local", "command": [binary, "mcp"]}}})),
    ] {
        assert_eq!(home.json(file), expected, "{file}");
    }
    assert_eq!(
        home.read(".codex/config.toml"),
        format!("[mcp_servers.girder]\ncommand = {binary:?}\nargs = [\"mcp\"]\n")
    );
    assert_eq!(
        home.read(".hermes/config.yaml"),
        format!("mcp_servers:\n  girder:\n    command: \"{binary}\"\n    args: [\"mcp\"]\n")
    );
    home.setup(&["--uninstall"]);
    assert_eq!(home.snapshot(), before);
}

#[test]
fn hooks_are_nested_with_real_events_and_seconds() {
    let home = Home::with(&[".claude", ".codex"]);
    assert_has(&home.setup(&[]), "type /hooks and trust");
    let command = format!("'{}' hook", home.binary().replace('\'', r"'\''"));
    let handlers = json!([{"type": "command", "command": command, "timeout": 5}]);
    for (file, edits) in
        [(".claude/settings.json", "Edit|Write|NotebookEdit"), (".codex/hooks.json", "apply_patch|Edit|Write")]
    {
        let hooks = json!({
            "PreToolUse": [{"matcher": "^(Read|read_file|mcp__.*__read_file)$", "hooks": handlers}],
            "PostToolUse": [{"matcher": edits, "hooks": handlers}],
            "SessionStart": [{"hooks": handlers}],
        });
        assert_eq!(home.json(file), json!({"hooks": hooks}));
    }
}

#[test]
fn agents_narrows_and_the_undetected_get_an_entry_to_paste() {
    let home = Home::with(&[".claude", ".cursor", ".config/Claude"]);
    let text = home.setup(&["--agents", "cursor,codex,claude-desktop"]);
    assert_has(&text, "Codex, in ~/.codex/config.toml\n    [mcp_servers.girder]");
    assert_has(&text, "girder setup --agents claude-desktop PATH");
    assert!(home.at(".cursor/mcp.json").exists());
    for absent in [".claude.json", ".codex", ".config/Claude/claude_desktop_config.json"] {
        assert!(!home.at(absent).exists(), "{absent}");
    }
    assert_has(&home.run(&["setup", "--agents", "emacs"], 2), "claude, codex");
}

#[test]
fn the_agents_variables_move_their_files() {
    let mut home = Home::with(&[".claude", ".codex", "work/claude"]);
    home.variables = vec![("CLAUDE_CONFIG_DIR", home.at("work/claude")), ("CODEX_HOME", home.at("work/codex"))];
    let before = home.snapshot();
    home.setup(&[]);
    for file in ["claude/.claude.json", "claude/settings.json", "codex/config.toml", "codex/hooks.json"] {
        assert_has(&home.read(&format!("work/{file}")), ".girder/bin/girder");
    }
    assert!(!home.at(".claude.json").exists() && !home.at(".codex/config.toml").exists());
    home.setup(&["--uninstall"]);
    assert_eq!(home.snapshot(), before);
}

#[test]
fn a_chosen_girder_home_is_carried_into_entries_and_hooks() {
    let mut home = Home::with(&[".claude", ".codex", ".hermes"]);
    let state = home.outside.join("my state");
    home.variables = vec![("GIRDER_HOME", state.clone())];
    let before = home.snapshot();
    home.setup(&[]);
    let entry = &home.json(".claude.json")["mcpServers"]["girder"];
    assert_eq!((&entry["command"], &entry["env"]), (&json!(state.join("bin/girder")), &json!({"GIRDER_HOME": state})));
    assert_has(&home.read(".codex/config.toml"), &format!("env = {{ GIRDER_HOME = {state:?} }}"));
    assert_has(&home.read(".hermes/config.yaml"), &format!("GIRDER_HOME: {state:?}"));
    assert_has(&home.read(".codex/hooks.json"), &format!("'{0}/bin/girder' hook --home '{0}'", state.display()));
    home.setup(&["--uninstall"]);
    assert_eq!(home.snapshot(), before);

    home.variables = vec![("GIRDER_HOME", "state".into())];
    assert_has(&home.run(&["setup"], 4), "absolute path");
}

#[test]
fn a_teams_file_is_a_last_resort_and_gets_no_home_path() {
    let home = Home::with(&[]);
    home.write("shop/.mcp.json", "{}\n");
    home.setup(&["-C", "shop"]);
    assert_eq!(home.json("shop/.mcp.json")["mcpServers"]["girder"]["command"], "${HOME}/.girder/bin/girder");
    assert_has(&home.run(&["doctor", "-C", "shop"], 0), "starts and offers 7 tools");
    home.setup(&["--uninstall"]);

    home.write("../outside/.mcp.json", "{}\n");
    home.setup(&["-C", "../outside"]);
    home.write(".claude.json", "{}");
    home.setup(&["-C", "shop"]);
    assert_eq!([home.read("shop/.mcp.json"), home.read("../outside/.mcp.json")], ["{}\n"; 2]);
    assert_has(&home.read(".claude/settings.json"), "SessionStart");
}

#[test]
fn permissions_change_only_on_request() {
    let home = Home::with(&[]);
    let original = r#"{"permissions": {"allow": ["Bash(ls)", "mcp__girder__orient"]}}"#;
    home.write(".claude/settings.json", original);
    let allowed = || home.json(".claude/settings.json")["permissions"]["allow"].as_array().unwrap().clone();
    home.setup(&[]);
    assert_eq!(allowed().len(), 2);
    home.setup(&["--allow-tools"]);
    home.setup(&[]);
    assert_eq!(allowed().len(), 8);
    assert!(allowed().contains(&json!("mcp__girder__get_source")));
    home.setup(&["--uninstall"]);
    assert_eq!(home.read(".claude/settings.json"), original);
}

#[test]
fn json_tells_each_outcome_even_when_one_file_fails() {
    let home = Home::with(&[".cursor"]);
    home.write(".gemini/settings.json", "{");
    let reply: Value = serde_json::from_str(&home.run(&["setup", "--json", "--agents=cursor,gemini"], 4)).unwrap();
    assert_eq!((&reply["ok"], &reply["error"]["code"]), (&json!(false), &json!("not_ready")));
    let agents = &reply["result"]["agents"];
    assert_eq!(
        agents[0]["files"][0]["items"],
        json!([{"kind": "server", "key": "mcpServers.girder", "outcome": "added"}])
    );
    assert_has(agents[1]["files"][0]["error"].as_str().unwrap(), "line 1");
}

#[test]
fn watch_switches_every_entry_back_and_forth() {
    let home = Home::with(&ALL);
    let configs = || {
        let mut files = home.snapshot();
        files.retain(|path, _| !path.starts_with(home.at(".girder")));
        files
    };
    let before = home.snapshot();
    home.setup(&["shop"]);
    let plain = configs();
    let prediction = home.setup(&["shop", "--watch", "--dry-run"]);
    assert_eq!(prediction.lines().filter(|line| line.contains("\"--watch\"")).count(), 11, "{prediction}");
    assert_eq!(configs(), plain);

    home.setup(&["shop", "--watch"]);
    let watching = configs();
    assert_eq!(watching.values().map(|text| text.matches("--watch").count()).sum::<usize>(), 11);
    let cursor = json!({"girder": {"command": home.binary(), "args": ["mcp", "${workspaceFolder}", "--watch"]}});
    assert_eq!(home.json(".cursor/mcp.json")["mcpServers"], cursor);
    home.setup(&["shop", "--watch"]);
    assert_eq!(configs(), watching);
    home.setup(&["shop"]);
    assert_eq!(configs(), plain);

    home.setup(&["shop", "--watch"]);
    home.setup(&["--uninstall"]);
    assert_eq!(home.snapshot(), before);
}
