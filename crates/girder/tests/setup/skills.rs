use serde_json::json;

use crate::home::{Home, assert_has};

#[test]
fn skills_are_installed_on_request_and_removed_without_trace() {
    let home = Home::with(&[".claude", ".codex", ".cursor"]);
    let before = home.snapshot();
    assert_has(&home.setup(&["--skills", "--dry-run"]), "+name: girder-impact");
    assert_eq!(home.snapshot(), before);
    home.setup(&[]);
    assert!(!home.at(".claude/skills").exists());

    assert_has(&home.setup(&["--skills"]), "--skills changes nothing for Cursor");
    for folder in [".claude/skills", ".codex/skills"] {
        assert_eq!(home.at(folder).read_dir().unwrap().count(), 6);
    }
    let installed = home.snapshot();
    home.setup(&[]);
    assert_eq!(home.snapshot(), installed);
    home.setup(&["--uninstall"]);
    assert_eq!(home.snapshot(), before);
}

#[test]
fn a_skill_that_is_the_users_own_is_kept() {
    let home = Home::with(&[".claude"]);
    let [own, changed] = ["edit", "impact"].map(|name| format!(".claude/skills/girder-{name}/SKILL.md"));
    home.write(&own, "Mine");
    assert_has(&home.setup(&["--skills"]), "kept the skill girder-edit, which setup did not write");
    home.write(&changed, "Changed");
    assert_has(&home.setup(&["--uninstall"]), "kept the skill girder-impact, which you have changed");
    assert_eq!([home.read(&own), home.read(&changed)], ["Mine", "Changed"]);
    home.setup(&["--uninstall", "--force"]);
    assert!(home.at(&own).exists() && !home.at(&changed).exists());
}

#[test]
fn tool_sets_and_the_service_are_written_into_the_entry() {
    let home = Home::with(&[".claude"]);
    home.setup(&["--shared", "--tools", "edit,patterns"]);
    assert_eq!(
        home.json(".claude.json")["mcpServers"]["girder"]["args"],
        json!(["mcp", "--shared", "--tools", "edit,patterns"])
    );
    assert_has(&home.run(&["doctor"], 0), "offers 10 tools");
}

#[cfg(unix)]
#[test]
fn the_plugins_launcher_fails_open() {
    let home = Home::with(&[".claude"]);
    let launch = |words: &[&str]| {
        let mut command = std::process::Command::new("/bin/sh");
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../hooks/launch.sh")).args(words);
        let output = command.env_clear().env("HOME", &home.path).env("PATH", &home.outside).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    assert_eq!(launch(&["hook"]), (0, String::new()));
    assert!(matches!(launch(&["mcp"]), (1, message) if message.contains("not installed")));
    home.setup(&[]);
    assert_has(&launch(&["hook", "--probe"]).1, "girder hook ok");
}
