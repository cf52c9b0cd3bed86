//! `girder hook`, given events in the shapes that Claude Code and Codex send.

mod edits;
mod faults;
mod notes;
mod patches;
mod reads;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::project::{Project, Run, assert_has};

const PAY: &str = "shop/pay.py";
const CART: &str = "shop/cart.py";

/// The sample project with some more files, indexed.
fn indexed(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    for (path, text) in files {
        fs::create_dir_all(project.root.join(path).parent().unwrap()).unwrap();
        project.write(path, text);
    }
    project.index();
    project
}

impl Project {
    fn index(&self) {
        assert_eq!(self.run(&["index"]).code, Some(0));
    }

    /// With limits that a busy machine still meets.
    fn hook(&self, arguments: &[&str]) -> Command {
        let mut command = self.girder(&["hook"]);
        command.args(arguments).env("GIRDER_HOOK_TIMEOUT_MS", "60000").env("GIRDER_HOOK_TESTS_MS", "60000");
        command
    }

    fn event(&self, name: &str, tool: &str, input: Value, response: Value) -> Value {
        json!({
            "session_id": "run", "transcript_path": "/nowhere.jsonl", "cwd": self.root, "permission_mode": "default",
            "hook_event_name": name, "tool_name": tool, "tool_input": input, "tool_response": response,
            "tool_use_id": "call", "effort": {"level": "medium"},
        })
    }

    fn start(&self) -> Value {
        json!({"session_id": "run", "cwd": self.root.join("shop"), "hook_event_name": "SessionStart", "source": "startup"})
    }

    /// Does what Claude Code's `Edit` does, and gives its event.
    fn edit(&self, path: &str, old: &str, new: &str) -> Value {
        let (before, path) = (self.replace(path, old, new), self.root.join(path));
        let input = json!({"file_path": path, "old_string": old, "new_string": new, "replace_all": true});
        self.event(
            "PostToolUse",
            "Edit",
            input,
            json!({"filePath": path, "originalFile": before, "userModified": false}),
        )
    }

    #[track_caller]
    fn advice(&self, event: &Value) -> String {
        context(Run::with_input(&mut self.hook(&[]), &event.to_string()), event)
    }

    /// The advice on an edit, which is then undone.
    #[track_caller]
    fn advice_on(&self, path: &str, old: &str, new: &str) -> String {
        let before = fs::read(self.root.join(path)).unwrap();
        let advice = self.advice(&self.edit(path, old, new));
        self.write(path, before);
        advice
    }

    fn store(&self) -> PathBuf {
        self.run(&["status", "--json"]).result()["store"].as_str().unwrap().into()
    }
}

/// What reaches the model; empty if the hook was silent. Any other form of output fails.
#[track_caller]
fn context(run: Run, event: &Value) -> String {
    let stdout = run.success();
    if stdout.is_empty() {
        return stdout;
    }
    let output: Value = serde_json::from_str(&stdout).unwrap();
    let text = output["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    assert_eq!(
        output,
        json!({"hookSpecificOutput": {"hookEventName": event["hook_event_name"], "additionalContext": text}})
    );
    assert!((1..=1500).contains(&text.chars().count()), "{text}");
    text.to_owned()
}

/// The `path:line` of each site that an advisory lists.
fn places(advice: &str) -> Vec<&str> {
    let rows = advice.lines().filter_map(|line| line.strip_prefix("  ")).filter(|row| !row.starts_with("and "));
    rows.map(|row| row.split(' ').next().unwrap().trim_end_matches(':')).collect()
}
