use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::found;
use super::mock::Server;
use crate::project::{Project, Run, assert_has};

const MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
const REVISION: &str = "abc123";

/// The real model, which the first run downloads into `target/`.
fn real_model() -> PathBuf {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("model");
    let model = home.join("models").join(MODEL);
    if !model.join("latest").exists() {
        let mut girder = std::process::Command::new(env!("CARGO_BIN_EXE_girder"));
        let fetched = girder.args(["embeddings", "local"]).env("GIRDER_HOME", &home).output().unwrap();
        assert!(fetched.status.success(), "{fetched:?}");
    }
    model.join(fs::read_to_string(model.join("latest")).unwrap())
}

/// A hub whose one model is the files of a folder.
fn hub(folder: PathBuf) -> Server {
    Server::start(move |request| {
        if request.path == format!("/api/models/{MODEL}") {
            return ("200 OK", json!({"sha": REVISION}).to_string().into());
        }
        let name = request.path.strip_prefix(&format!("/{MODEL}/resolve/{REVISION}/"));
        let file = name.and_then(|name| fs::read(folder.join(name)).ok());
        file.map_or(("404 Not Found", Vec::new()), |bytes| ("200 OK", bytes))
    })
}

fn choose(project: &Project, hub: &Server, model: &str) -> Run {
    let mut command = project.girder(&["embeddings", "local", model]);
    Run::with_input(command.env("HF_ENDPOINT", &hub.url).env("HF_TOKEN", "made-up"), "")
}

#[test]
fn the_model_is_fetched_once_and_finds_code_by_meaning() {
    let (project, hub) = (Project::new(), hub(real_model()));
    project.write("shop/things.py", "def erase_directory(): ...\n\ndef send_email(): ...\n\ndef resize_photo(): ...\n");
    assert_has(&choose(&project, &hub, MODEL).success(), REVISION);
    assert!(hub.requests().iter().all(|request| request.authorization.as_deref() == Some("Bearer made-up")));
    assert_eq!(found(&project, &["delete a folder"])[0], "erase_directory");
    assert_eq!(found(&project, &["scale an image"])[0], "resize_photo");
    assert!(hub.requests().is_empty());

    hub.then("503 Service Unavailable", json!({}));
    assert_has(&choose(&project, &hub, MODEL).success(), REVISION);

    let folder = project.beside("model");
    fs::rename(project.beside("state/models").join(MODEL).join(REVISION), &folder).unwrap();
    assert_has(&project.run(&["search", "charge"]).success(), "the model is not on disk");
    project.run(&["embeddings", "local", "../model"]).success();
    assert_eq!(found(&project, &["mail a message"])[0], "send_email");

    fs::write(folder.join("model.safetensors"), "cut short").unwrap();
    assert_has(&project.run(&["search", "charge", "--semantics", "required"]).failure(4), "model.safetensors");
}

#[test]
fn a_model_that_cannot_run_is_refused_before_its_weights_are_fetched() {
    let project = Project::new();
    fs::write(project.beside("config.json"), r#"{"model_type": "mpnet"}"#).unwrap();
    let hub = hub(project.beside(""));
    assert_has(&choose(&project, &hub, MODEL).failure(3), "the architecture `mpnet` is not supported");
    assert!(!hub.requests().iter().any(|request| request.path.ends_with(".safetensors")));
    assert_has(&choose(&project, &hub, "nobody/nothing").failure(3), "neither a folder nor on the hub");
    assert_has(&choose(&project, &hub, "../missing").failure(3), "neither a folder nor a name");
    assert!(!project.beside("state/config.toml").exists());
}
