//! The core's layers, and the configuration's versions.

use std::fs;

use serde_json::json;

use crate::project::{Project, assert_has};

#[test]
fn the_core_drops_its_lowest_layers_to_fit_its_budget() {
    let project = Project::new();
    project.write_by_hand("voice-corrections.md", "# Mine\r\n\r\n- Say less than you would like to say.\r\n");
    project.memory(&["correct", "Use metric units."]).success();
    let core = |budget: u64| {
        project
            .configure(&format!("[memory]\ncore_tokens = {budget}\n[persona]\nname = 'Ada'\nvoice = 'calm-mentor'\n"));
        let core = project.memory(&["core", "--json"]).result();
        assert!(core["tokens"].as_u64().unwrap() <= budget);
        core
    };
    let mut fitted = core(800);
    let text = fitted["text"].as_str().unwrap();
    let parts = ["Your name is Ada.", "Say less", "metric", "## Always", "patient senior"];
    assert!(parts.map(|part| text.find(part).unwrap()).is_sorted(), "{text}");
    for dropped in [&["voice"][..], &["voice", "universal"], &["voice", "universal", "older corrections"]] {
        fitted = core(fitted["tokens"].as_u64().unwrap() - 1);
        assert_eq!(fitted["dropped"], json!(dropped));
    }
    let text = fitted["text"].as_str().unwrap();
    assert!(text.contains("metric") && !text.contains("Say less"), "{text}");
}

#[test]
fn without_a_persona_the_core_speaks_only_of_notes() {
    let core = Project::new().memory(&["core"]).success();
    assert!(core.starts_with("## Notes") && core.matches("## ").count() == 1, "{core}");
}

#[test]
fn a_migration_keeps_a_copy_and_is_done_once_and_a_newer_file_is_refused() {
    let project = Project::new();
    let read = |name| fs::read_to_string(project.beside("state").join(name)).unwrap();
    let before = "\u{feff}[memory]\r\n# why\r\nold_after_days = 30\r\n";
    project.configure(before);
    assert_eq!(project.memory(&["migrate", "--json"]).result()["migrated"], true);
    assert_eq!(project.memory(&["migrate", "--json"]).result()["migrated"], false);
    assert_eq!(read("config.toml.v0.bak"), before);
    assert_eq!(read("config.toml"), before.replace("[memory]", "version = 1\r\n[memory]"));

    project.configure("version = 99\n");
    assert_has(&project.memory(&["migrate"]).failure(4), "version 99 needs a newer Girder");
    assert_eq!(read("config.toml"), "version = 99\n");
}
