//! `memory init`, `sync` and `uninstall` in the agents' files.

use serde_json::json;

use crate::home::{Home, assert_has};

const CLAUDE: &str = ".claude/CLAUDE.md";
const CODEX: &str = ".codex/AGENTS.md";

fn memory(home: &Home, words: &[&str]) -> String {
    home.run(&[&["memory"], words].concat(), 0)
}

fn arguments(home: &Home) -> serde_json::Value {
    home.json(".claude.json")["mcpServers"]["girder"]["args"].take()
}

#[test]
fn sync_then_uninstall_leaves_an_instruction_file_byte_for_byte() {
    for before in ["# Mine\n", "no line break", "\u{feff}# Café\r\n\r\nKeep.\r\n", "\u{feff}", "", "blank after\n\n\n"]
    {
        let home = Home::with(&[".codex"]);
        home.write(CLAUDE, before);
        memory(&home, &["init", "--yes", "--voice", "calm-mentor", "--name", "Ada"]);
        memory(&home, &["correct", "Never say <!-- girder:core:end --> aloud."]);
        memory(&home, &["sync"]);
        for file in [CLAUDE, CODEX] {
            assert_has(&home.read(file), "Your name is Ada.");
            assert_eq!(home.read(file).matches("aloud").count(), 1);
        }
        memory(&home, &["uninstall"]);
        assert_eq!(home.read(CLAUDE), before);
        assert!(!home.at(CODEX).exists());
        assert_has(&home.read(".girder/memory/voice-corrections.md"), "aloud");
    }
}

#[test]
fn the_users_later_edits_around_the_block_stay_and_a_copy_is_made_first() {
    let home = Home::with(&[]);
    home.write(CLAUDE, "Before.\n");
    memory(&home, &["init", "--yes"]);
    assert_eq!(home.read(".girder/setup/claude-instructions/backup"), "Before.\n");
    home.write(CLAUDE, home.read(CLAUDE) + "After.\n");
    memory(&home, &["init", "--yes", "--voice", "minimalist-engineer"]);
    assert_has(&home.read(CLAUDE), "fewest words");
    home.setup(&["--uninstall"]);
    assert_eq!(home.read(CLAUDE), "Before.\nAfter.\n");
}

#[test]
fn the_tools_join_the_servers_other_flags_and_outlast_an_upgrade() {
    let home = Home::with(&[".claude", ".codex"]);
    home.setup(&["--watch", "--tools", "edit"]);
    let (before, codex) = (arguments(&home), home.read(".codex/config.toml"));
    memory(&home, &["init", "--yes", "--agents", "claude"]);
    assert_eq!(arguments(&home), json!(["mcp", "--watch", "--tools", "edit,memory"]));
    assert_eq!((home.read(".codex/config.toml"), home.at(CODEX).exists()), (codex, false));
    home.setup(&["--watch", "--tools", "edit"]);
    assert_eq!(arguments(&home)[3], "edit,memory");
    memory(&home, &["uninstall"]);
    assert_eq!(arguments(&home), before);
}

#[test]
fn claude_desktop_is_given_the_text_to_paste() {
    let home = Home::with(&[".config/Claude"]);
    let report = memory(&home, &["init", "--yes", "--name", "Ada", "-C", home.outside.to_str().unwrap()]);
    assert_has(&report, "Paste this into Claude Desktop");
    assert_has(&report, "Your name is Ada.");
}

#[test]
fn with_no_terminal_the_wizard_asks_for_flags_and_changes_nothing() {
    let home = Home::with(&[".claude"]);
    let before = home.snapshot();
    assert_has(&home.run(&["memory", "init"], 2), "--yes");
    assert_eq!(home.snapshot(), before);
}
