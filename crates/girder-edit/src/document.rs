//! A file as text that turns back into the same bytes.

use std::{fs, io};

use girder_query::{Graph, NodeId};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

pub(crate) const MAX_MIB: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Encoding {
    Utf8,
    MarkedUtf8,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    pub(crate) fn encode(self, text: &str) -> Vec<u8> {
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::MarkedUtf8 => format!("\u{feff}{text}").into(),
            Self::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Document {
    /// From the root, with no link in it.
    pub(crate) path: String,
    pub(crate) encoding: Encoding,
    pub(crate) text: String,
}

impl Document {
    pub(crate) fn read(graph: &Graph, written: &str) -> Result<Self> {
        let path = graph.relative(written)?;
        let is_git = |part: &str| part.trim_end_matches(['.', ' ']).eq_ignore_ascii_case(".git");
        if path.split('/').any(is_git) {
            return Err(Error::UnderGit(path));
        }
        let on_disk = graph.snapshot().root().join(&path);
        let metadata = fs::symlink_metadata(&on_disk).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                Error::NotFound(format!("there is no file `{path}`; give its path from the root"))
            }
            _ => Error::io(&path)(error),
        })?;
        let refused = |cause: &str| Error::Refused(format!("`{path}` {cause}"));
        if !metadata.is_file() {
            return Err(refused("is not a regular file"));
        } else if metadata.len() > MAX_MIB << 20 {
            return Err(refused(&format!("is larger than the limit of {MAX_MIB} MiB")));
        } else if metadata.permissions().readonly() {
            return Err(refused("is read-only"));
        }
        let bytes = fs::read(&on_disk).map_err(Error::io(&path))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        let all = [Encoding::Utf8, Encoding::MarkedUtf8, Encoding::Utf16Le, Encoding::Utf16Be];
        match all.into_iter().find(|encoding| encoding.encode(&text) == bytes) {
            Some(_) if text.contains('\0') => Err(refused("is binary")),
            Some(encoding) => Ok(Self { path, encoding, text }),
            None => Err(refused("is not UTF-8, nor UTF-16 with a byte-order mark, so writing it would damage it")),
        }
    }

    /// With the text that the graph's offsets refer to.
    pub(crate) fn of_node(graph: &Graph, id: NodeId) -> Result<Self> {
        let document = Self::read(graph, &graph.node(id).file.path)?;
        if *document.text == *graph.text(id)? { Ok(document) } else { Err(Error::Changed(document.path)) }
    }

    /// What ends the line at an offset, or else the first line.
    pub(crate) fn line_ending_at(&self, offset: usize) -> &'static str {
        let end = self.text[offset..].find('\n').map(|at| offset + at).or(self.text.find('\n'));
        if end.is_some_and(|end| self.text[..end].ends_with('\r')) { "\r\n" } else { "\n" }
    }
}

/// The line of each offset, for offsets in order.
pub(crate) fn lines_at(text: &str, offsets: impl IntoIterator<Item = usize>) -> Vec<u32> {
    let (mut from, mut line) = (0, 1);
    let advance = |offset: usize| {
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[from..offset]).count() as u32;
        from = offset;
        line
    };
    offsets.into_iter().map(advance).collect()
}
