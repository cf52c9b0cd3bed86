//! One file before and after.

use std::ops::Range;

use girder_index::{MAX_FILE_BYTES, on_big_stack};
use girder_model::Manifest;
use girder_query::Graph;
use serde::{Deserialize, Serialize};

use crate::document::Document;
use crate::{Error, Result};

/// Past this many lines between the first and the last that differ, comparing them all could take minutes.
const MAX_COMPARED_LINES: usize = 20_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub(crate) old: Document,
    pub(crate) new_path: String,
    pub(crate) new_text: String,
}

impl Change {
    /// The ranges are in order, and do not overlap.
    pub(crate) fn new(old: Document, replacements: &[(Range<usize>, String)]) -> Self {
        let (mut new_text, mut from) = (String::new(), 0);
        for (range, replacement) in replacements {
            new_text.extend([&old.text[from..range.start], replacement]);
            from = range.end;
        }
        new_text += &old.text[from..];
        Self { new_path: old.path.clone(), new_text, old }
    }

    pub fn path(&self) -> &str {
        &self.old.path
    }

    /// Where the file goes, if it moves.
    pub fn moved_to(&self) -> Option<&str> {
        (self.new_path != self.old.path).then_some(&self.new_path)
    }

    /// In the unified format, as `git apply` takes it.
    pub fn diff(&self) -> String {
        let (old, new): (Vec<_>, Vec<_>) = (self.old.text.lines().collect(), self.new_text.lines().collect());
        let same_start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let same_end = old[same_start..].iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        if old.len() - same_start - same_end > MAX_COMPARED_LINES && old.len().max(new.len()) > 2 * MAX_COMPARED_LINES {
            return format!("{}: no diff is made of changes over {MAX_COMPARED_LINES} lines apart\n", self.path());
        }
        let mark = if self.old.encoding == crate::document::Encoding::MarkedUtf8 { "\u{feff}" } else { "" };
        let mut options = diffy::DiffOptions::new();
        options
            .set_original_filename(format!("a/{}", self.old.path))
            .set_modified_filename(format!("b/{}", self.new_path));
        options.create_patch(&[mark, &self.old.text].concat(), &[mark, &self.new_text].concat()).to_string()
    }

    /// Refuses more syntax errors than the file had. False if it is in no language or too large to tell.
    pub(crate) fn check_syntax(&self, graph: &Graph) -> Result<bool> {
        let (path, old, new) = (self.path(), &self.old.text, &self.new_text);
        let refused =
            |cause: String| Error::Refused(format!("this would leave `{path}` with {cause}; nothing was written"));
        let fault = |text| girder_lang::manifest_fault(&Manifest { path, text });
        if let (None, Some(fault)) = (fault(old), fault(new)) {
            return Err(refused(format!("a syntax error ({})", fault.cause)));
        }
        let indexed = graph.file_at(path).map(|file| graph.node(file).file.language);
        let language = indexed.or_else(|| girder_lang::language_in(path, old));
        let Some(language) = language.filter(|_| old.len() as u64 <= MAX_FILE_BYTES) else { return Ok(false) };
        let broken = on_big_stack(|| (language.broken_lines(path, old), language.broken_lines(&self.new_path, new)));
        let (Ok(before), after) = broken else { return Ok(false) };
        let after = after.map_err(|_| refused("more than can be parsed".to_owned()))?;
        if after.len() <= before.len() {
            return Ok(true);
        }
        let written = |text: &str, line: u32| text.lines().nth(line as usize - 1).unwrap_or_default().trim().to_owned();
        let known: Vec<String> = before.iter().map(|&line| written(old, line)).collect();
        let line = after.iter().copied().find(|&line| !known.contains(&written(new, line))).unwrap_or(after[0]);
        let shown = written(new, line);
        Err(refused(format!("a new syntax error at line {line} (`{}`)", &shown[..shown.floor_char_boundary(120)])))
    }
}
