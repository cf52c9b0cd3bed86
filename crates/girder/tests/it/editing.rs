use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::project::{Project, assert_has};

#[test]
fn opt_in_tools_are_offered_only_when_asked_for_and_say_what_they_do() {
    let project = Project::new();
    let edit = json!({"name": "edit_file", "arguments": {"node": "charge", "new_text": "def charge(): ...", "dry_run": false}});
    let mut plain = Client::initialized(&mut project.girder(&["mcp"]));
    assert_eq!(plain.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().len(), 7);
    assert_has(plain.request("tools/call", edit.clone())["error"]["message"].as_str().unwrap(), "--tools edit");
    assert_eq!(project.git(&["status", "--short"]), "");

    let mut client = Client::initialized(&mut project.girder(&["mcp", "--watch", "--tools", "edit,patterns"]));
    let listing = client.request("tools/list", json!({}));
    let hints = |tool: &Value| {
        json!([tool["name"], tool["annotations"]["readOnlyHint"], tool["annotations"]["destructiveHint"]])
    };
    let added: Value = listing["result"]["tools"].as_array().unwrap()[7..].iter().map(hints).collect();
    assert_eq!(added, json!([["edit_file", false, true], ["rename_symbol", false, true], ["patterns", true, null]]));
    assert_has(text(&client.request("tools/call", edit), false), "edited shop/pay.py");
    let source = client.request("tools/call", json!({"name": "get_source", "arguments": {"nodes": "charge"}}));
    assert_has(text(&source, false), "def charge(): ...");
}

#[test]
fn the_commands_write_only_when_told_to() {
    let project = Project::new();
    assert_has(&project.run(&["rename", "charge", "bill"]).success(), "+def bill(");
    assert_has(&project.run(&["rename", "--node", "charge", "--new-name", "bill", "--dry-run"]).success(), "dry run");
    assert_has(&project.run(&["rename", "charge", "class", "--apply"]).failure(3), "reserved word");
    assert_eq!(project.git(&["status", "--short"]), "");
    project.run(&["rename", "charge", "bill", "--apply"]).success();
    project
        .run(&["edit", "shop/pay.py", "--old-text", "def bill", "--new-text", "def pay", "--dry-run", "false"])
        .success();
    assert_has(&project.run(&["def", "pay"]).success(), "def pay(");
}

/// Kills a rename of many files once it has written the one with this number.
fn interrupted(project: &Project, after: usize) {
    let mut rename = project.girder(&["rename", "shared", "common", "--apply"]).spawn().unwrap();
    while !is_new(project, after) {
        assert!(rename.try_wait().unwrap().is_none() || is_new(project, after), "the rename failed");
    }
    rename.kill().unwrap();
    rename.wait().unwrap();
}

fn is_new(project: &Project, number: usize) -> bool {
    fs::read_to_string(project.root.join(format!("m{number:03}.py"))).unwrap().contains("common")
}

#[test]
fn a_killed_rename_is_whole_or_undone_after_the_next_command() {
    const FILES: usize = 300;
    let project = Project::new();
    project.write("base.py", "def shared(): ...\n");
    (0..FILES).for_each(|number| project.write(&format!("m{number:03}.py"), "from base import shared\nshared()\n"));
    project.git(&["add", "."]);
    let renamed = || (0..FILES).filter(|&number| is_new(&project, number)).count();
    let mut torn = 0;
    for (after, next) in [(0, "status"), (40, "index"), (150, "orient"), (FILES - 1, "status")] {
        interrupted(&project, after);
        let was_torn = renamed() < FILES;
        let answer = project.run(&[next]).success();
        assert_eq!(answer.contains("an interrupted edit was taken back"), was_torn, "{answer}");
        assert_eq!(renamed(), if was_torn { 0 } else { FILES });
        assert_eq!(project.git(&["diff", "--name-only", "base.py"]).is_empty(), was_torn);
        assert_eq!(project.git(&["ls-files", "--others"]), "");
        project.git(&["checkout", "--quiet", "."]);
        torn += usize::from(was_torn);
    }
    assert!(torn > 0);

    interrupted(&project, 1);
    let was_torn = renamed() < FILES;
    project.write("m000.py", "# The user's own\n");
    assert_eq!(project.run(&["status"]).success().contains("changed since: m000.py"), was_torn);
    assert_eq!(fs::read_to_string(project.root.join("m000.py")).unwrap(), "# The user's own\n");
}
