//! Gives the hook an event about a small indexed project, which is made in the folder `GIRDER_FUZZ_SCRATCH`.
//!
//! The input is the event, a form feed, and the text that the tool has left in `cart.py`. What is not JSON is also
//! tried as the text of a patch.

#![no_main]

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use girder_index::{Control, Index};
use libfuzzer_sys::Corpus;
use serde_json::{Value, json};

const MAX_ADVISORY_CHARACTERS: usize = 1500;
const FILES: [(&str, &str); 3] = [
    ("cart.py", include_str!("../../project/cart.py")),
    ("pay.py", include_str!("../../project/pay.py")),
    ("test_pay.py", include_str!("../../project/test_pay.py")),
];

struct Scratch {
    root: PathBuf,
    home: PathBuf,
}

static SCRATCH: LazyLock<Scratch> = LazyLock::new(|| {
    let folder = PathBuf::from(std::env::var_os("GIRDER_FUZZ_SCRATCH").expect("GIRDER_FUZZ_SCRATCH is not set"));
    let (root, home) = (folder.join("project"), folder.join("home"));
    fs::create_dir_all(&root).unwrap();
    FILES.iter().for_each(|(path, text)| fs::write(root.join(path), text).unwrap());
    Index::open_in(&root, &home).unwrap().refresh(&Control::default()).unwrap();
    let start = json!({"hook_event_name": "SessionStart", "cwd": root}).to_string();
    assert!(girder_hook::advisory(start.as_bytes(), &home).is_some(), "the hook does not find the index");
    Scratch { root, home }
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> Corpus {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\x0c');
    let (input, after) = (parts.next().unwrap_or_default(), parts.next().unwrap_or(FILES[0].1.as_bytes()));
    let text = String::from_utf8_lossy(input);
    let mut event = match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
        Ok(event @ Value::Object(_)) => event,
        // serde reads a list as the fields in order, and one of them is a folder.
        Ok(Value::Array(_)) => return Corpus::Reject,
        _ => json!({"hook_event_name": "PostToolUse", "tool_name": "apply_patch", "tool_input": {"command": text}}),
    };
    if !stays_in_the_project(&event["tool_input"]) {
        return Corpus::Reject;
    }
    let Scratch { root, home } = &*SCRATCH;
    event["cwd"] = json!(root);
    fs::write(root.join(FILES[0].0), after).unwrap();
    let advisory = girder_index::on_big_stack(|| girder_hook::advisory(event.to_string().as_bytes(), home));
    if let Some(advisory) = advisory {
        assert!((1..=MAX_ADVISORY_CHARACTERS).contains(&advisory.chars().count()), "{advisory}");
    }
    Corpus::Keep
});

/// A run must depend on no other file of the machine.
fn stays_in_the_project(input: &Value) -> bool {
    let arguments = ["file_path", "notebook_path", "path"].into_iter().filter_map(|key| input[key].as_str());
    let headings = input["command"].as_str().unwrap_or_default().lines().filter(|line| line.starts_with("***"));
    let mut paths = arguments.chain(headings.filter_map(|line| Some(line.split_once(':')?.1.trim())));
    paths.all(|path| Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)))
}
