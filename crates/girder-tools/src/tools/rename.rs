//! `rename_symbol`.

use girder_edit::{Left, Renamed, rename};
use serde::Serialize;

use super::edit::NOT_WRITTEN;
use crate::Reply;
use crate::call::Call;
use crate::error::Outcome;
use crate::reply::{Page, Report};
use crate::views::{Place, by_file, count, lines, put, some};

/// How many mentions the text shows.
const MENTIONS: usize = 15;

#[derive(Serialize)]
struct Rename {
    node: String,
    new_name: String,
    applied: bool,
    /// As they were named before.
    definitions: Vec<Place>,
    files: Vec<File>,
    diff: String,
    unknown: Vec<Left>,
    #[serde(flatten)]
    page: Page,
    mentions: Vec<Left>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct File {
    file: String,
    places: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_to: Option<String>,
    #[serde(skip)]
    diff: String,
}

pub(crate) fn run(call: &Call) -> Outcome<Reply> {
    let id = call.find(call.arguments.text("node").unwrap_or_default())?;
    let new_name = call.arguments.text("new_name").unwrap_or_default();
    let Renamed { changes, definitions, unknown, mentions } =
        rename(call.graph, id, new_name, call.arguments.flag("force"), call.control)?;
    let describe = |(change, places): &(girder_edit::Change, usize)| File {
        file: change.path().to_owned(),
        places: *places,
        moved_to: change.moved_to().map(str::to_owned),
        diff: change.diff(),
    };
    let files: Vec<File> = changes.iter().map(describe).collect();
    let (unknown, page) = call.page(&unknown, 0);
    let report = Rename {
        node: call.graph.node(id).to_string(),
        new_name: new_name.to_owned(),
        applied: !call.arguments.switch("dry_run"),
        definitions: definitions.into_iter().map(|id| call.place(id)).collect(),
        diff: files.iter().map(|file| &*file.diff).collect(),
        files,
        unknown: unknown.to_vec(),
        page,
        mentions,
        notes: call.gaps(Some(call.graph.node(id).name())),
    };
    // Last, since a failed read would start the call again.
    if report.applied {
        call.session.journal.apply(&changes.into_iter().map(|(change, _)| change).collect::<Vec<_>>(), call.control)?;
    }
    Ok(Reply::new(report))
}

impl Report for Rename {
    /// The unknown places, then the files.
    fn rows(&self) -> usize {
        self.unknown.len() + self.files.len()
    }

    fn text(&self, rows: usize) -> String {
        let (verb, places) =
            (if self.applied { "renamed" } else { "would rename" }, self.files.iter().map(|it| it.places).sum());
        let (places, files) = (count(places, "place"), count(self.files.len(), "file"));
        let mut text = format!("{verb} {} to {}: {places} in {files}\n", self.node, self.new_name);
        if !self.applied {
            put!(text, "{NOT_WRITTEN}");
        }
        if self.definitions.len() > 1 {
            put!(
                text,
                "with it: {}",
                some(self.definitions.iter().map(|it| &it.node).filter(|it| **it != self.node), 8)
            );
        }
        let listed = |left: &[Left]| {
            by_file(left.iter().map(|it| (&*it.file, format!("{} {}   ({})", it.line, it.text, it.reason))))
        };
        let unknown = &self.unknown[..rows.min(self.unknown.len())];
        if self.page.total > 0 {
            put!(text, "unknown, to be checked by hand: {}", self.page.total);
            text += &(listed(unknown) + &self.page.footer(unknown.len()));
        }
        if !self.mentions.is_empty() {
            let more = if self.mentions.len() > MENTIONS { "; search_code in text mode lists all" } else { "" };
            put!(text, "other text with the old name: {}{more}", self.mentions.len());
            text += &listed(&self.mentions[..self.mentions.len().min(MENTIONS)]);
        }
        text += &lines(&self.notes);
        let shown = &self.files[..rows - unknown.len()];
        if self.applied {
            let moved = |it: &File| it.moved_to.as_ref().map(|to| format!(" (now {to})")).unwrap_or_default();
            put!(
                text,
                "changed: {}",
                some(self.files.iter().map(|it| it.file.clone() + &moved(it)), shown.len().max(1))
            );
        } else {
            text.extend(shown.iter().map(|file| &*file.diff));
            if shown.len() < self.files.len() {
                put!(
                    text,
                    "(the diff of {} more is cut; --json has all of it)",
                    count(self.files.len() - shown.len(), "file")
                );
            }
        }
        text
    }
}
