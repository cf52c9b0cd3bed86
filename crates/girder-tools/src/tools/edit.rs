//! `edit_file`.

use girder_edit::{Edited, Match, replace_definition, replace_text};
use serde::Serialize;

use crate::call::Call;
use crate::error::Outcome;
use crate::reply::Report;
use crate::views::{count, put, some};
use crate::{Reply, ToolError};

pub(super) const NOT_WRITTEN: &str = "dry run: nothing was written; pass dry_run false (--apply) to do it";

#[derive(Serialize)]
struct Edit {
    file: String,
    applied: bool,
    #[serde(rename = "match")]
    how: Match,
    /// Where each replaced text started.
    lines: Vec<u32>,
    syntax_checked: bool,
    diff: String,
}

pub(crate) fn run(call: &Call) -> Outcome<Reply> {
    let text = |name| call.arguments.text(name);
    let new = text("new_text").unwrap_or_default();
    let Edited { change, how, lines, is_syntax_checked } = match (text("file"), text("old_text"), text("node")) {
        (Some(file), Some(old), None) => {
            replace_text(call.graph, file, old, new, text("occurrence").and_then(|which| which.parse().ok()))?
        }
        (Some(file), None, Some(node)) if !node.contains(':') => {
            replace_definition(call.graph, call.find(&format!("{}::{node}", call.graph.relative(file)?))?, new)?
        }
        (file, None, Some(node)) => {
            let id = call.find(node)?;
            let path = &call.graph.node(id).file.path;
            if file.map(|file| call.graph.relative(file)).transpose()?.is_some_and(|file| file != *path) {
                return Err(ToolError::invalid(format!("`{node}` is in {path}, which is not `file`")).into());
            }
            replace_definition(call.graph, id, new)?
        }
        _ => return Err(ToolError::invalid("edit_file needs `file` and `old_text`, or else `node`").into()),
    };
    let (file, diff, applied) = (change.path().to_owned(), change.diff(), !call.arguments.switch("dry_run"));
    if applied {
        call.session.journal.apply(&[change], call.control)?;
    }
    Ok(Reply::new(Edit { file, applied, how, lines, syntax_checked: is_syntax_checked, diff }))
}

impl Report for Edit {
    fn rows(&self) -> usize {
        self.diff.lines().count()
    }

    fn text(&self, rows: usize) -> String {
        let how = match self.how {
            Match::Exact => "exact match",
            Match::Indentation => "matched ignoring indentation",
            Match::Fuzzy => "fuzzy match, so check the diff",
            Match::Node => "the whole definition",
        };
        let (verb, places) = (if self.applied { "edited" } else { "would edit" }, count(self.lines.len(), "place"));
        let mut text = format!("{verb} {}: {places}, at line {} ({how})\n", self.file, some(&self.lines, 10));
        if !self.syntax_checked {
            put!(text, "its syntax is not checked");
        }
        if !self.applied {
            put!(text, "{NOT_WRITTEN}");
        }
        // The caller has just written both sides of an exact edit.
        if !self.applied || self.how != Match::Exact {
            text.extend(self.diff.split_inclusive('\n').take(rows));
            if rows < self.rows() {
                put!(text, "(the diff is cut; --json has all of it)");
            }
        }
        text
    }
}
