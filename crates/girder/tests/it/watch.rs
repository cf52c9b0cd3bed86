//! `--watch`, and a store that cannot be saved.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::project::{Project, assert_has};

fn find(client: &mut Client, name: &str) -> String {
    let response = client.request("tools/call", json!({"name": "find_definition", "arguments": {"name": name}}));
    text(&response, false).to_owned()
}

#[test]
fn a_call_straight_after_a_write_sees_it() {
    let project = Project::new();
    let mut client = Client::initialized(&mut project.girder(&["mcp", "--watch"]));
    for round in 0..30 {
        project.write("shop/new.py", format!("def added_{round}(): ...\n"));
        assert_has(&find(&mut client, &format!("added_{round}")), "shop/new.py");
    }
}

#[test]
fn index_saves_each_change_with_no_call() {
    let project = Project::new();
    let mut watcher = project.girder(&["index", "--watch", "--json"]).spawn().unwrap();
    let mut lines = BufReader::new(watcher.stdout.take().unwrap()).lines();
    let mut next = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["result"].take();
    let first = next();
    std::fs::write(project.beside("new.py"), "def added(): ...\n").unwrap();
    std::fs::rename(project.beside("new.py"), project.root.join("shop/new.py")).unwrap();
    let second = next();
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert_eq!((&first["files"], &second["files"], &second["parsed"]), (&json!(3), &json!(4), &json!(1)));
    assert_eq!(project.run(&["index", "--json"]).result()["parsed"], 0);
}

#[cfg(target_os = "linux")]
#[test]
fn ignored_folders_get_no_watches() {
    let project = Project::new();
    project.write(".gitignore", "out/\n");
    for folder in ["out/a", "node_modules/b"] {
        std::fs::create_dir_all(project.root.join(folder)).unwrap();
    }
    let mut client = Client::initialized(&mut project.girder(&["mcp", "--watch"]));
    find(&mut client, "charge");
    let descriptors = std::fs::read_dir(format!("/proc/{}/fdinfo", client.server.id())).unwrap();
    let described: String = descriptors.filter_map(|entry| std::fs::read_to_string(entry.ok()?.path()).ok()).collect();
    // The root, `shop` and `tests`.
    assert_eq!(described.matches("inotify wd:").count(), 3);
}

/// A limit on the size of files fails a write as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_is_worked_around_and_named() {
    let project = Project::new();
    let limited = |words: &[&str]| {
        let shell = ["-c", r#"trap '' XFSZ; ulimit -f 8; exec "$0" "$@""#, env!("CARGO_BIN_EXE_girder")];
        crate::project::Run::of(project.command("sh", &[&shell, words].concat()).spawn().unwrap())
    };
    for name in ["with_no_store", "with_a_store"] {
        project.write("shop/new.py", format!("def {name}(): ...\n"));
        let answer = limited(&["def", name]).success();
        assert_has(&answer, "shop/new.py");
        assert_has(&answer, "kept in memory");
        assert_has(&project.run(&["def", name]).success(), "shop/new.py");
    }
}
