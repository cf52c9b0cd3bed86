//! Configs as people keep them come to no harm.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::Value;

use crate::agents::ALL;
use crate::home::{Home, assert_has};

const JSON: &str = ".gemini/settings.json";
const TOML: &str = ".codex/config.toml";
const YAML: &str = ".hermes/config.yaml";

/// Each has the setting `dark` on a line of its own, away from the servers.
const LIVED_IN: [(&str, &str); 3] = [
    (
        JSON,
        "// café\n{\n\t\"theme\": \"dark\", // mine\n\t\"size\": 1.50,\n\t\"mcpServers\": {\n\t\t/* db */\n\t\t\"db\": {\"command\": \"db\"},\n\t},\n}\n",
    ),
    (TOML, "# café\ntheme   = 'dark' # mine\n\n[mcp_servers.db]\ncommand = \"db\"\n\n[tui]\nwide = true\n# the end\n"),
    (YAML, "# café\ntheme: dark # mine\nmcp_servers:\n    db:\n        command: db\n\n# more\nlist: [1,  2]\n"),
];

fn as_saved(text: &str) -> [String; 4] {
    let crlf = text.replace('\n', "\r\n");
    [text.to_owned(), format!("\u{feff}{crlf}"), text.replacen('\n', "\r\n", 2), text.trim_end().to_owned()]
}

#[test]
fn comments_marks_line_endings_and_other_servers_survive() {
    for variant in 0..4 {
        let home = Home::with(&[]);
        let files = LIVED_IN.map(|(file, text)| (file, as_saved(text)[variant].clone()));
        files.iter().for_each(|(file, text)| home.write(file, text));
        home.setup(&[]);
        for (file, original) in &files {
            let text = home.read(file);
            assert_has(&text, ".girder/bin/girder");
            let mut lines = text.split_inclusive('\n');
            for old in original.split_inclusive('\n') {
                assert!(lines.any(|line| line.starts_with(old)), "{old:?} is lost from {text:?}");
            }
            if variant == 1 {
                assert_eq!(text.matches('\n').count(), text.matches("\r\n").count(), "{text:?}");
            }
            home.replace(file, "dark", "light");
        }
        home.setup(&["--uninstall"]);
        for (file, original) in &files {
            assert_eq!(home.read(file), original.replace("dark", "light"));
        }
    }
}

#[test]
fn sparse_and_odd_files_come_back_byte_for_byte() {
    for texts in [
        ["", "", ""],
        [" \n", "\n\n", "\n"],
        ["\u{feff}", "\u{feff}", "\u{feff}"],
        ["// soon", "# soon", "# soon"],
        ["{}", "[mcp_servers]\n", "mcp_servers: {}\n"],
        [r#"{"mcpServers":null}"#, "mcp_servers = { db = { command = 'db' } }", "mcp_servers:\nother: 1\n"],
        [r#"{"a":1,"mcpServers":{"db":{}}}"#, "mcp_servers.db.command = 'db'\nb = 1\n", "---\na: &x [1]\nb: *x\n"],
        ["{ }\n\n", "a.x = 1\nb = 1979-05-27\na.y = 2\n", "note: |\n  text\n"],
    ] {
        let home = Home::with(&[]);
        [JSON, TOML, YAML].iter().zip(texts).for_each(|(file, text)| home.write(file, text));
        let before = home.snapshot();
        home.setup(&[]);
        [JSON, TOML, YAML].iter().for_each(|file| assert_has(&home.read(file), ".girder/bin/girder"));
        home.setup(&["--uninstall"]);
        assert_eq!(home.snapshot(), before);
    }
}

#[test]
fn a_config_that_cannot_be_edited_is_left_alone_and_stops_no_other() {
    let cases: [(&str, &[u8], &str); 8] = [
        (JSON, b"{\n  \"a\": 1\n  \"b\": 2\n}", "(line 2, column"),
        (TOML, b"a = 1\nb = \n", "(line 2, column 5)"),
        (YAML, b"a: [1\nb: 2\n", "line 2 column 2"),
        (JSON, b"[]", "a list or a lone value"),
        (JSON, br#"{"mcpServers": []}"#, "`mcpServers` is not a map"),
        (JSON, br#"{"mcpServers": {}, "mcpServers": {"a": {}}}"#, "repeated"),
        (JSON, b"\xff\xfe{\0}\0", "UTF-8"),
        (".claude/settings.json", br#"{"hooks": {"SessionStart": {}}}"#, "`hooks.SessionStart` is not a list"),
    ];
    for (file, content, cause) in cases {
        let home = Home::with(&[".config/opencode"]);
        home.write(file, content);
        let text = home.run(&["setup"], 4);
        assert_has(&text, cause);
        assert_has(text.split_once("add this by hand").unwrap().1, ".girder/bin/girder");
        assert_eq!(fs::read(home.at(file)).unwrap(), content);
        assert_has(&home.read(".config/opencode/opencode.json"), "girder");
    }
}

#[test]
fn a_comment_that_the_agent_cannot_read_is_kept_and_pointed_out() {
    let home = Home::with(&[]);
    home.write(".claude/settings.json", "{\n  // mine\n}\n");
    assert_has(&home.setup(&[]), "cannot read this file with a comment or trailing comma (line 2");
    assert_has(&home.read(".claude/settings.json"), "// mine");
}

#[test]
fn links_and_permissions_are_kept_and_the_old_file_is_backed_up() {
    let home = Home::with(&[".cursor", ".gemini", ".codeium/windsurf"]);
    home.write("dotfiles/mcp.json", "{}");
    fs::set_permissions(home.at("dotfiles/mcp.json"), Permissions::from_mode(0o640)).unwrap();
    symlink("../dotfiles/mcp.json", home.at(".cursor/mcp.json")).unwrap();
    symlink("../dotfiles/later.json", home.at(JSON)).unwrap();
    let before = home.snapshot();
    let reply: Value = serde_json::from_str(&home.setup(&["--json", "--agents=cursor,gemini"])).unwrap();
    let mode = |name| home.at(name).metadata().unwrap().permissions().mode() & 0o777;
    assert!(home.at(".cursor/mcp.json").is_symlink() && home.at(JSON).is_symlink());
    assert_has(&home.read("dotfiles/mcp.json"), "girder");
    assert_has(&home.read("dotfiles/later.json"), "girder");
    let backup = reply["result"]["agents"][0]["files"][0]["backup"].as_str().unwrap();
    assert_eq!((mode("dotfiles/mcp.json"), mode(backup), home.read(backup).as_str()), (0o640, 0o600, "{}"));
    home.setup(&["--uninstall"]);
    assert_eq!(home.snapshot(), before);
}

#[test]
fn nothing_is_written_outside_the_home_or_to_a_read_only_file() {
    let mut home = Home::with(&[".cursor"]);
    home.variables =
        vec![("CODEX_HOME", home.at("new/../../outside/codex")), ("CLAUDE_CONFIG_DIR", home.outside.clone())];
    symlink(home.outside.join("mcp.json"), home.at(".cursor/mcp.json")).unwrap();
    home.write(JSON, "{}");
    fs::set_permissions(home.at(JSON), Permissions::from_mode(0o444)).unwrap();
    let text = home.run(&["setup"], 4);
    assert_eq!(text.matches("outside the home folder").count(), 5, "{text}");
    assert_has(&text, "it is read-only");
    assert_eq!((fs::read_dir(&home.outside).unwrap().count(), home.read(JSON).as_str()), (0, "{}"));
}

#[test]
fn twice_is_the_same_as_once_even_at_the_same_time() {
    let home = Home::with(&ALL);
    std::thread::scope(|scope| (0..2).for_each(|_| drop(scope.spawn(|| home.setup(&["--allow-tools"])))));
    let once = home.snapshot();
    assert!(!home.setup(&["--allow-tools"]).contains("added"));
    assert_eq!(home.snapshot(), once);
    assert_eq!(home.read(".codex/hooks.json").matches("' hook").count(), 3);
}

#[test]
fn a_dry_run_writes_nothing_and_its_diffs_give_the_real_result() {
    let home = Home::with(&ALL);
    LIVED_IN.iter().for_each(|(file, text)| home.write(file, &as_saved(text)[1]));
    for flag in ["--allow-tools", "--uninstall"] {
        let before = home.snapshot();
        assert_has(&home.setup(&[flag, "--dry-run"]), "\n@@ -");
        let reply: Value = serde_json::from_str(&home.setup(&[flag, "--dry-run", "--json"])).unwrap();
        assert_eq!(home.snapshot(), before);
        let text = |path: &str| fs::read_to_string(path).unwrap_or_default();
        let files = reply["result"]["agents"].as_array().unwrap().iter().flat_map(|a| a["files"].as_array().unwrap());
        let predict = |file: &Value| {
            let path = file["path"].as_str().unwrap();
            let patch = diffy::Patch::from_str(file["diff"].as_str().unwrap()).unwrap();
            (path.to_owned(), diffy::apply(&text(path), &patch).unwrap())
        };
        let predicted: Vec<_> = files.map(predict).collect();
        assert_eq!(predicted.len(), 12);
        home.setup(&[flag]);
        predicted.iter().for_each(|(path, expected)| assert_eq!(&text(path), expected));
    }
}

#[test]
fn indexing_and_querying_touch_no_setting() {
    let mut home = Home::with(&[".claude", ".codex", "shop/.git/hooks"]);
    home.variables = vec![("GIRDER_HOME", home.outside.clone())];
    home.write("shop/CLAUDE.md", "Be brief.\n");
    home.write("shop/pay.py", "def charge(): ...\n");
    let in_home = || home.snapshot().into_iter().filter(|(path, _)| path.starts_with(&home.path)).collect::<Vec<_>>();
    assert!(std::process::Command::new("git").args(["init", "-q"]).arg(home.at("shop")).status().unwrap().success());
    let before = in_home();
    home.run(&["index", "shop"], 0);
    assert_has(&home.run(&["-C", "shop", "def", "charge"], 0), "pay.py");
    assert_eq!(in_home(), before);
}
