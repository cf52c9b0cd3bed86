//! `stats`: what the tools were asked and gave, counted on this machine. No argument or answer is kept.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use girder_index::create_private_folder;
use serde::{Deserialize, Serialize};

use crate::reply::Stated;
use crate::views::put;
use crate::{ErrorCode, Host, Reply, ToolError};

/// The log then becomes the earlier one, in place of the one before.
const MAX_LOG_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub tool: String,
    pub micros: u64,
    pub bytes: u64,
    pub source_bytes: u64,
    pub is_error: bool,
}

#[derive(Serialize)]
struct Row {
    tool: String,
    calls: usize,
    errors: usize,
    median_ms: f64,
    p95_ms: f64,
    bytes: u64,
    source_bytes: u64,
}

pub(crate) struct Usage {
    folder: PathBuf,
}

impl Usage {
    pub(crate) fn new(home: &Path) -> Self {
        Self { folder: home.join("stats") }
    }

    /// A count that cannot be kept is no reason to fail its call.
    pub(crate) fn record(&self, entry: &Entry) {
        let [earlier, latest] = self.logs();
        let append = || -> io::Result<()> {
            let open = || File::options().create(true).append(true).open(&latest);
            let mut log = open().or_else(|_| create_private_folder(&self.folder).and_then(|()| open()))?;
            // One write, so that the lines of several processes do not mix.
            log.write_all((serde_json::to_string(entry)? + "\n").as_bytes())?;
            if fs::metadata(&latest)?.len() > MAX_LOG_BYTES { fs::rename(&latest, earlier) } else { Ok(()) }
        };
        append().ok();
    }

    fn rows(&self) -> Vec<Row> {
        let mut by_tool = BTreeMap::<String, Vec<Entry>>::new();
        for log in self.logs().map(|path| fs::read_to_string(path).unwrap_or_default()) {
            let entries = log.lines().filter_map(|line| serde_json::from_str::<Entry>(line).ok());
            entries.for_each(|entry| by_tool.entry(entry.tool.clone()).or_default().push(entry));
        }
        let row = |(tool, mut entries): (String, Vec<Entry>)| {
            entries.sort_by_key(|entry| entry.micros);
            let ms_at = |percent: usize| entries[(entries.len() * percent).div_ceil(100) - 1].micros as f64 / 1000.0;
            Row {
                tool,
                calls: entries.len(),
                errors: entries.iter().filter(|entry| entry.is_error).count(),
                median_ms: ms_at(50),
                p95_ms: ms_at(95),
                bytes: entries.iter().map(|entry| entry.bytes).sum(),
                source_bytes: entries.iter().map(|entry| entry.source_bytes).sum(),
            }
        };
        by_tool.into_iter().map(row).collect()
    }

    fn logs(&self) -> [PathBuf; 2] {
        ["earlier.jsonl", "calls.jsonl"].map(|name| self.folder.join(name))
    }
}

impl Host {
    pub fn stats(&self, reset: bool) -> Result<Reply, ToolError> {
        let usage = Usage::new(&self.home);
        for log in usage.logs().iter().filter(|log| reset && log.exists()) {
            fs::remove_file(log)
                .map_err(|error| ToolError::new(ErrorCode::Io, format!("{}: {error}", log.display())))?;
        }
        let (tools, mut text) = (usage.rows(), String::new());
        if tools.is_empty() {
            put!(text, "no calls are recorded");
        } else {
            put!(
                text,
                "{:18}{:>8}{:>8}{:>12}{:>10}{:>16}{:>16}",
                "tool",
                "calls",
                "errors",
                "median ms",
                "p95 ms",
                "bytes returned",
                "of files' bytes"
            );
        }
        for Row { tool, calls, errors, median_ms, p95_ms, bytes, source_bytes } in &tools {
            put!(text, "{tool:18}{calls:>8}{errors:>8}{median_ms:>12.1}{p95_ms:>10.1}{bytes:>16}{source_bytes:>16}");
        }
        Ok(Reply::new(Stated::new(serde_json::json!({"tools": tools}), text)))
    }
}
