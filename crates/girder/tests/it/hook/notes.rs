//! Notes that are pinned to what the agent reads or edits.

use serde_json::{Value, json};

use super::{CART, PAY, indexed};
use crate::project::assert_has;

#[test]
fn a_note_is_mentioned_once_on_a_read_and_again_when_an_edit_changes_its_code() {
    let project = indexed(&[]);
    project
        .run(&["memory", "ingest", "cents", "--title", "In cents", "--content", "Text.", "--pins", "charge"])
        .success();
    let read = |path: &str, run: &str| {
        let mut event = project.event("PreToolUse", "Read", json!({"file_path": project.root.join(path)}), Value::Null);
        event["session_id"] = run.into();
        project.advice(&event)
    };
    assert_eq!(read(PAY, "run"), "girder: note on charge: In cents (memory_read cents)");
    assert_eq!([read(PAY, "run"), read(CART, "run")], [""; 2]);
    assert!(!project.advice_on(PAY, "hello", "goodbye").contains("cents"));
    assert_has(&project.advice_on(PAY, "100", "1000"), "In cents (memory_read cents; its code has changed since)");

    project.run(&["memory", "uninstall"]).success();
    assert_eq!(read(PAY, "later"), "");
}
