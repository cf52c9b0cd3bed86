//! Search by meaning: the setting, an endpoint, and the local model.

mod endpoint;
#[cfg(feature = "local-model")]
mod local;
pub(crate) mod mock;

use std::fs;

use serde_json::json;

use crate::project::{Project, assert_has};

/// The names that a search gives, in order.
#[track_caller]
fn found(project: &Project, words: &[&str]) -> Vec<String> {
    let result = project.run(&[&["search", "--json"], words].concat()).result();
    let hits = result["hits"].as_array().unwrap();
    hits.iter().map(|hit| hit["node"].as_str().unwrap().rsplit("::").next().unwrap().to_owned()).collect()
}

#[test]
fn by_default_nothing_is_said_or_kept() {
    let project = Project::new();
    assert_eq!(project.run(&["embeddings", "--json"]).result()["provider"], "none");
    assert!(!project.run(&["index"]).success().contains("vectors"));
    assert_eq!(project.run(&["search", "charge", "--json"]).result()["notes"], json!([]));
    assert_has(&project.run(&["search", "charge", "--semantics", "required"]).failure(4), "girder embeddings local");
    let kept: Vec<_> = fs::read_dir(project.beside("state")).unwrap().map(|it| it.unwrap().file_name()).collect();
    assert!(kept.iter().all(|name| name == "projects" || name == "stats"), "{kept:?}");
}

#[test]
fn the_rest_of_the_config_is_left_as_it_was_saved() {
    let (project, server) = (Project::new(), mock::Server::endpoint());
    let path = project.beside("state/config.toml");
    let before =
        "\u{feff}# café\r\nother = 1\r\n\r\n[embeddings]\r\n# why\r\nprovider = \"none\" # for now\r\nmine = 2\r\n";
    fs::create_dir(project.beside("state")).unwrap();
    fs::write(&path, before).unwrap();
    project.run(&["embeddings", "openai", "--url", &server.url, "--model", "m"]).success();
    assert_eq!(project.run(&["embeddings", "--json"]).result()["url"], server.url);

    project.run(&["embeddings", "none"]).success();
    assert_eq!(project.run(&["embeddings", "--json"]).result(), json!({"provider": "none", "warnings": []}));
    let after = fs::read_to_string(&path).unwrap();
    assert!(after.starts_with(&before.replace("other = 1\r\n", "other = 1\r\nversion = 1\r\n")), "{after:?}");
}

#[test]
fn a_broken_config_is_named_and_kept_and_blocks_nothing() {
    let project = Project::new();
    let path = project.beside("state/config.toml");
    fs::create_dir(project.beside("state")).unwrap();
    fs::write(&path, "a = 1\n[embeddings\n").unwrap();
    assert_has(&project.run(&["embeddings", "none"]).failure(4), "config.toml: line 2");
    assert_eq!(fs::read_to_string(&path).unwrap(), "a = 1\n[embeddings\n");
    assert_has(&project.run(&["index"]).success(), "config.toml: line 2");
    let answer = project.run(&["search", "charge"]).success();
    assert_has(&answer, "shop/pay.py");
    assert_has(&answer, "ranked by words alone");
}
