//! Hook events in, advisories out.
//!
//! [`run`] reads one event of Claude Code or Codex on stdin, and prints what the model may want to know about it.
//!
//! # Invariants
//!
//! - Advice only. The output is one `additionalContext` or nothing, and never a decision.
//! - Any fault is silence: a bad argument or event, a panic, a damaged store, a missed deadline.
//! - Nothing is indexed and no folder is walked. The saved index is read as it stands.
//! - The index's positions are used only in the text that it was made from. A file that has changed is parsed again.
//! - An advisory states facts, since a model may take an order from a hook for an injection.

mod abridged;
mod advisory;
mod change;
mod edit;
mod event;
mod likely_tests;
mod notes;
mod once;
mod patch;
mod read;
mod users;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};
use std::{env, panic, thread};

use girder_index::{Saved, on_big_stack};
use serde_json::json;

use crate::event::{Event, Moment};

const DEADLINE_MS: u64 = 1500;
/// How long an advisory that is otherwise ready waits for the names of tests.
const TESTS_MS: u64 = 30;

const HELP: &str = "\
Read one hook event of Claude Code or Codex on stdin, and print advice for the model. Always exits 0.

Usage: girder hook [--home DIR] [--probe]

  --home DIR  Stands for GIRDER_HOME
  --probe     Print the version and the home, without reading stdin";

const AT_START: &str = "\
girder has a code graph of this project. Its MCP tools give one definition or a file's outline (get_source, \
find_definition), code by topic (search_code, orient) and callers resolved by type (ask_codebase).
For a change, review_changes lists the definitions that differ and impacted_tests the tests that reach them.";

/// Something to print, and whether a better version may follow.
struct Draft {
    moment: Moment,
    text: String,
    is_final: bool,
}

/// Takes the arguments after `hook`. Threads may be left running, so the process should then exit.
pub fn run(arguments: impl IntoIterator<Item = OsString>) {
    panic::set_hook(Box::new(|_| {}));
    let arguments: Vec<_> = arguments.into_iter().collect();
    if let Ok(Some(output)) = panic::catch_unwind(|| output(arguments)) {
        // A client that has stopped listening is no fault of the agent's tool.
        writeln!(io::stdout(), "{output}").ok();
    }
}

fn output(arguments: Vec<OsString>) -> Option<String> {
    let (mut home, mut is_probe) = (None, false);
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        match argument.to_str()? {
            "--home" => home = Some(PathBuf::from(arguments.next()?)),
            "--probe" => is_probe = true,
            "--help" | "-h" => return Some(HELP.to_owned()),
            other => home = Some(other.strip_prefix("--home=")?.into()),
        }
    }
    let home = home.or_else(|| girder_index::home().ok()).filter(|home| home.is_absolute())?;
    if is_probe {
        return Some(format!("girder hook ok {} {}", env!("CARGO_PKG_VERSION"), home.display()));
    }
    let Draft { moment, text, .. } = best_in_time(home)?;
    Some(json!({"hookSpecificOutput": {"hookEventName": moment, "additionalContext": text}}).to_string())
}

/// All the work is on another thread, so that no read, lock or parse can hold the agent up.
fn best_in_time(home: PathBuf) -> Option<Draft> {
    let (start, deadline) = (Instant::now(), limit("GIRDER_HOOK_TIMEOUT_MS", DEADLINE_MS));
    let (sender, drafts) = mpsc::channel();
    thread::Builder::new().spawn(move || advise(io::stdin(), &home, &sender)).ok()?;
    let mut best = drafts.recv_timeout(deadline).ok()?;
    let patience = limit("GIRDER_HOOK_TESTS_MS", TESTS_MS).min(deadline.saturating_sub(start.elapsed()));
    if !best.is_final && !patience.is_zero() {
        best = drafts.recv_timeout(patience).unwrap_or(best);
    }
    Some(best)
}

/// The advisory on one event, with no deadline and no guard against panics.
pub fn advisory(event: impl Read, home: &Path) -> Option<String> {
    let (sender, drafts) = mpsc::channel();
    advise(event, home, &sender);
    drafts.try_iter().last().map(|draft| draft.text)
}

fn advise(event: impl Read, home: &Path, drafts: &Sender<Draft>) -> Option<()> {
    let event = Event::read(event)?;
    let moment = event.hook_event_name;
    let say = |text, is_final| _ = drafts.send(Draft { moment, text, is_final });
    match moment {
        Moment::SessionStart => {
            let (saved, folder) = Saved::around(&event.cwd, home)?;
            // The answer does not matter, only that the store can give one.
            saved.has(&folder).ok()?;
            say(AT_START.to_owned(), true);
        }
        Moment::PreToolUse => {
            let lines: Vec<_> =
                [read::advise(&event, home), notes::on_read(&event, home)].into_iter().flatten().collect();
            say(Some(lines.join("\n")).filter(|text| !text.is_empty())?, true);
        }
        Moment::PostToolUse => on_big_stack(|| {
            let edits = event.edits()?;
            let notes = notes::on_edits(&event, &edits, home);
            let with_notes =
                |text: String, is_final| say(notes.iter().fold(text, |text, notes| text + "\n" + notes), is_final);
            edit::advise(edits, home, with_notes).or_else(|| notes.clone().map(|notes| say(notes, true)))
        })?,
    }
    Some(())
}

fn limit(variable: &str, default_ms: u64) -> Duration {
    Duration::from_millis(env::var(variable).ok().and_then(|value| value.parse().ok()).unwrap_or(default_ms))
}
