//! Notes as answers show them.

use std::path::PathBuf;

use girder_memory::{Flag, Page, Upkeep};
use serde::Serialize;

use crate::reply::{Page as Paging, Report};
use crate::views::{count, lines, put, some};

#[derive(Serialize)]
pub(super) struct Listed {
    #[serde(flatten)]
    pub page: Page,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snippet: Option<String>,
    pub flags: Vec<Flag>,
}

impl Listed {
    fn text(&self) -> String {
        let Page { name, title, status, date, .. } = &self.page;
        let remarks: Vec<&str> =
            date.iter().chain((status != "active").then_some(status)).map(String::as_str).collect();
        let remarks = if remarks.is_empty() { String::new() } else { format!("  ({})", remarks.join(", ")) };
        let mut text = format!("{name}: {title}{remarks}\n");
        self.snippet.iter().for_each(|snippet| put!(text, "  {snippet}"));
        if !self.flags.is_empty() {
            put!(text, "  warning: {}", some(self.flags.iter().map(|flag| &flag.problem), 5));
        }
        text
    }
}

#[derive(Serialize)]
pub(super) struct Listing {
    pub pages: Vec<Listed>,
    #[serde(flatten)]
    pub paging: Paging,
    pub notes: Vec<String>,
}

impl Report for Listing {
    fn rows(&self) -> usize {
        self.pages.len()
    }

    fn text(&self, rows: usize) -> String {
        let none = if self.paging.total == 0 { "no notes found\n" } else { "" };
        self.pages[..rows].iter().map(Listed::text).collect::<String>()
            + none
            + &self.paging.footer(rows)
            + &lines(&self.notes)
    }
}

#[derive(Serialize)]
pub(super) struct Read {
    #[serde(flatten)]
    pub listed: Listed,
    pub content: String,
    pub offset: usize,
    pub linked_from: Vec<String>,
}

impl Report for Read {
    fn rows(&self) -> usize {
        self.content.lines().count()
    }

    fn text(&self, rows: usize) -> String {
        let mut text = self.listed.text();
        let pins: Vec<String> = self.listed.page.pins.iter().map(|pin| pin.node.clone()).collect();
        for (title, names) in [("pinned to", &pins), ("linked from", &self.linked_from)] {
            text.extend((!names.is_empty()).then(|| format!("  {title} {}\n", some(names, 20))));
        }
        text.push('\n');
        text.extend(self.content.split_inclusive('\n').take(rows));
        if rows < self.rows() {
            put!(text, "(cut here; next: offset {})", self.offset + rows);
        }
        text
    }
}

#[derive(Serialize)]
pub(super) struct Tended {
    pub store: PathBuf,
    #[serde(flatten)]
    pub upkeep: Upkeep,
    #[serde(flatten)]
    pub paging: Paging,
}

impl Report for Tended {
    fn rows(&self) -> usize {
        self.upkeep.flags.len()
    }

    fn text(&self, rows: usize) -> String {
        let Upkeep { pages, picked_up, followed, flags, warnings } = &self.upkeep;
        let mut text = format!(
            "{} in {}, with {}\n",
            count(*pages, "page"),
            self.store.display(),
            count(self.paging.total, "problem")
        );
        flags[..rows].iter().for_each(|flag| put!(text, "  {}: {}", flag.page, flag.problem));
        text += &self.paging.footer(rows);
        for (title, items) in [("edited by hand", picked_up), ("followed", followed), ("warning", warnings)] {
            text.extend((!items.is_empty()).then(|| format!("{title}: {}\n", some(items, 10))));
        }
        text
    }
}
