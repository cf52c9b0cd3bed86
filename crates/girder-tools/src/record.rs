//! `record`: what a recording saved, and what `status` says of it.

use std::time::{SystemTime, UNIX_EPOCH};

use girder_record::{Shelf, Summary};
use serde::Serialize;

use crate::Reply;
use crate::reply::Report;
use crate::views::count;

#[derive(Serialize)]
pub(crate) struct Recorded {
    path: String,
    #[serde(flatten)]
    summary: Summary,
}

impl Recorded {
    pub(crate) fn new(shelf: &Shelf, summary: Summary) -> Self {
        Self { path: shelf.path().display().to_string(), summary }
    }
}

impl Report for Recorded {
    fn rows(&self) -> usize {
        0
    }

    fn text(&self, _rows: usize) -> String {
        let Summary { recorded, runners, unrecorded, .. } = &self.summary;
        let (tests, runners) = (count(*recorded, "test"), runners.join(", "));
        let mut text = format!("record: {tests} ({runners}), made {}\n  in {}\n", age(&self.summary), self.path);
        if !unrecorded.is_empty() {
            let reasons: Vec<_> = unrecorded.iter().map(|(why, tests)| format!("{tests} {why}")).collect();
            text += &format!("  left to the graph: {}\n", reasons.join(", "));
        }
        text
    }
}

#[derive(Serialize)]
struct Forgotten {
    forgotten: bool,
}

pub(crate) fn forgotten(forgotten: bool) -> Reply {
    Reply::new(Forgotten { forgotten })
}

impl Report for Forgotten {
    fn rows(&self) -> usize {
        0
    }

    fn text(&self, _rows: usize) -> String {
        if self.forgotten { "the record is deleted\n" } else { "there was no record\n" }.to_owned()
    }
}

pub(crate) fn age(summary: &Summary) -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let seconds = now.saturating_sub(summary.created) as usize;
    let unit = [(86_400, "day"), (3_600, "hour"), (60, "minute")].into_iter().find(|&(length, _)| seconds >= length);
    unit.map_or("just now".into(), |(length, name)| format!("{} ago", count(seconds / length, name)))
}
