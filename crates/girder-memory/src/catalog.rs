//! The marked block of `index.md`, which lists the pages.

use std::collections::HashMap;

use crate::{Flag, Page};

const BEGIN: &str = "<!-- girder:catalog:begin -->";
const END: &str = "<!-- girder:catalog:end -->";

/// The file with a current block, and the rest as it is.
pub(crate) fn refreshed(text: &str, pages: &[Page], flags: &[Flag]) -> String {
    let mut problems = HashMap::<&str, Vec<&str>>::new();
    flags
        .iter()
        .filter(|flag| !flag.is_of_pin())
        .for_each(|flag| problems.entry(&flag.page).or_default().push(&flag.problem));
    let line = |page: &Page| {
        let status = (page.status != "active").then_some(&*page.status);
        let remarks: Vec<&str> = page
            .date
            .as_deref()
            .into_iter()
            .chain(status)
            .chain(problems.get(&*page.name).into_iter().flatten().copied())
            .collect();
        let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) };
        // A title must not be able to end the block.
        format!("- [[{}]] {}{remarks}\n", page.name, page.title).replace("<!--", "&lt;!--")
    };
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let block = format!("{BEGIN}\n{}{END}", pages.iter().map(line).collect::<String>()).replace('\n', newline);
    // Of a block that has lost its end, what follows is the user's.
    match text.rfind(BEGIN).and_then(|start| Some((start, start + text[start..].find(END)? + END.len()))) {
        Some((start, end)) => [&text[..start], &block, &text[end..]].concat(),
        None if text.is_empty() => format!("# Notes\n\n{block}\n"),
        None => [text, if text.ends_with('\n') { "" } else { newline }, newline, &block, newline].concat(),
    }
}
