//! A tool's answer, which becomes text or JSON on demand.

use std::time::Duration;

use girder_index::Control;
use serde::Serialize;
use serde_json::{Value, json};

use crate::ToolError;
use crate::views::clipped;

/// Clients cut or refuse a longer text. Counted in bytes, which are never fewer than characters.
pub(crate) const TEXT_LIMIT: usize = 29_200;

/// Serialises as the `result`.
pub(crate) trait Report: Serialize + Send + Sync + 'static {
    /// How many rows its list holds.
    fn rows(&self) -> usize;

    /// The answer with no more than `rows` of them, and the way to get the rest.
    fn text(&self, rows: usize) -> String;
}

/// An answer with no list to cut.
#[derive(Serialize)]
pub(crate) struct Stated<T> {
    #[serde(flatten)]
    result: T,
    #[serde(skip)]
    text: String,
}

impl<T> Stated<T> {
    pub(crate) fn new(result: T, text: impl Into<String>) -> Self {
        Self { result, text: text.into() }
    }
}

impl<T: Serialize + Send + Sync + 'static> Report for Stated<T> {
    fn rows(&self) -> usize {
        0
    }

    fn text(&self, _rows: usize) -> String {
        self.text.clone()
    }
}

trait Rendered: Send + Sync {
    fn fitted_text(&self) -> String;
    fn json(&self) -> Value;
}

impl<R: Report> Rendered for R {
    fn fitted_text(&self) -> String {
        let mut rows = self.rows();
        let mut text = self.text(rows);
        while text.len() > TEXT_LIMIT && rows > 1 {
            rows = (rows * TEXT_LIMIT / text.len()).clamp(1, rows - 1);
            text = self.text(rows);
        }
        if text.len() > TEXT_LIMIT {
            text.truncate(text.floor_char_boundary(TEXT_LIMIT));
            text += "\n(cut here; ask for less at once, or for JSON with `girder tool NAME --json`)";
        }
        text.truncate(text.trim_end().len());
        text
    }

    fn json(&self) -> Value {
        json!(self)
    }
}

pub struct Reply {
    report: Box<dyn Rendered>,
    /// About the call, whatever its tool. Short enough for the room that [`TEXT_LIMIT`] leaves.
    notes: Vec<String>,
    /// The size of the files that it came from.
    pub(crate) source_bytes: u64,
}

impl Reply {
    pub(crate) fn new(report: impl Report) -> Self {
        Self { report: Box::new(report), notes: Vec::new(), source_bytes: 0 }
    }

    pub(crate) fn with_note(mut self, note: Option<String>) -> Self {
        self.notes.extend(note.map(|note| clipped(&note, 300)));
        self
    }

    /// Adds a note for each phase that `control` has been through, with its time.
    pub fn with_timings(mut self, control: &Control) -> Self {
        let line = |(phase, spent): (&str, Duration)| format!("{phase:<12}{:>8.3} s", spent.as_secs_f64());
        self.notes.extend(control.timings().into_iter().map(line));
        self
    }

    /// Compact, under 30,000 characters, with no final newline.
    pub fn text(&self) -> String {
        self.notes.iter().fold(self.report.fitted_text(), |text, note| text + "\n" + note)
    }

    /// The `result` of an [`envelope`].
    pub fn json(&self) -> Value {
        let mut json = self.report.json();
        if !self.notes.is_empty() {
            let earlier = json["notes"].as_array().into_iter().flatten().cloned();
            json["notes"] = earlier.chain(self.notes.iter().map(|note| json!(note))).collect();
        }
        json
    }
}

impl std::fmt::Debug for Reply {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.text())
    }
}

/// A call's outcome as `--json` prints it.
pub fn envelope(tool: &str, outcome: &Result<Reply, ToolError>) -> Value {
    let mut envelope = json!({"schema_version": 1, "ok": outcome.is_ok(), "tool": tool});
    match outcome {
        Ok(reply) => envelope["result"] = reply.json(),
        Err(error) => envelope["error"] = json!({"code": error.code.to_string(), "message": error.message}),
    }
    envelope
}

/// Where the rows of an answer lie in the whole list.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Page {
    pub total: usize,
    pub offset: usize,
}

impl Page {
    /// Says how to get the rows after the `shown` ones. Empty if the whole list is shown.
    pub(crate) fn footer(self, shown: usize) -> String {
        let Self { total, offset } = self;
        let next = offset + shown;
        if shown == total {
            String::new()
        } else if shown == 0 {
            format!("none at offset {offset}; there are {total}\n")
        } else if next < total {
            format!("{}-{next} of {total} shown; next: offset {next}\n", offset + 1)
        } else {
            format!("{}-{next} of {total} shown\n", offset + 1)
        }
    }
}
