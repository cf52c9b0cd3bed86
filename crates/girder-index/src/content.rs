//! Reading one file, and the reasons for leaving it out.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteArray;
use sha2::{Digest, Sha256};

use crate::stamp::Stamp;

/// Larger files are skipped.
pub const MAX_FILE_BYTES: u64 = 1 << 20;
/// For a file that may be mostly pictures, of which nothing is kept.
const MAX_BYTES_WITH_OUTPUT: u64 = 16 << 20;
/// A file is minified if it is longer than this and its mean line is longer than the next.
const MINIFIED_BYTES: usize = 4096;
const MINIFIED_LINE_BYTES: usize = 500;
/// As much as git looks at.
const BINARY_SNIFF_BYTES: usize = 8000;

/// A source file, manifest or folder that answers do not cover.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub reason: SkipReason,
}

impl Skipped {
    /// Whether it is a document or data, without which answers about code are still whole.
    pub fn is_document(&self) -> bool {
        use SkipReason::{BulkData, ExtractionFailed, Minified, TooComplex};
        // A manifest does its work without an outline.
        let was_read = matches!(self.reason, BulkData | Minified | TooComplex | ExtractionFailed);
        girder_lang::language_of(&self.path).is_some_and(|language| language.is_document())
            && (was_read || !girder_lang::is_manifest(&self.path))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SkipReason {
    TooLarge,
    Minified,
    Binary,
    Unreadable,
    Symlink,
    /// A FIFO, a socket or a device.
    NotRegular,
    NameNotUnicode,
    ExtractionFailed,
    /// The file's definitions are indexed, but not what it uses.
    ResolutionFailed,
    TooComplex,
    BulkData,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::TooLarge => "larger than 1 MiB",
            Self::Minified => "minified",
            Self::BulkData => "a lock file or bulk data",
            Self::Binary => "binary",
            Self::Unreadable => "unreadable",
            Self::Symlink => "a symbolic link",
            Self::NotRegular => "not a regular file",
            Self::NameNotUnicode => "its name is not valid Unicode",
            Self::TooComplex => "too complex to parse in 10 million steps",
            Self::ExtractionFailed => "internal fault while parsing it",
            Self::ResolutionFailed => "internal fault while resolving it; its calls are missing",
        })
    }
}

/// The SHA-256 of a file's bytes, or why they were not read.
pub(crate) type Fingerprint = Result<ByteArray<32>, SkipReason>;

pub(crate) fn fingerprint(bytes: &[u8]) -> Fingerprint {
    Ok(ByteArray::new(Sha256::digest(bytes).into()))
}

pub(crate) struct Content {
    pub(crate) stamp: Stamp,
    pub(crate) fingerprint: Fingerprint,
    /// Empty if the file was not read.
    pub(crate) bytes: Vec<u8>,
}

impl Content {
    /// None if the file is gone.
    pub(crate) fn read(path: &Path) -> Option<Self> {
        match Self::try_read(path) {
            Ok(content) => Some(content),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            // The cause may pass without the file changing, so no stamp is kept.
            Err(_) => Some(Self::unread(Stamp::UNSETTLED, SkipReason::Unreadable)),
        }
    }

    fn try_read(path: &Path) -> io::Result<Self> {
        let now = SystemTime::now();
        let metadata = fs::symlink_metadata(path)?;
        let stamp = Stamp::new(&metadata, now);
        if let Some(reason) = irregularity(metadata.file_type()) {
            return Ok(Self::unread(stamp, reason));
        }
        let mut bytes = Vec::new();
        let limit = max_bytes(&path.file_name().unwrap_or_default().to_string_lossy());
        if metadata.len() <= limit {
            bytes.reserve_exact(metadata.len() as usize + 1);
            File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
        }
        if metadata.len().max(bytes.len() as u64) > limit {
            return Ok(Self::unread(stamp, SkipReason::TooLarge));
        }
        Ok(Self { stamp, fingerprint: fingerprint(&bytes), bytes })
    }

    fn unread(stamp: Stamp, reason: SkipReason) -> Self {
        Self { stamp, fingerprint: Err(reason), bytes: Vec::new() }
    }
}

/// A source file's text, unless the index would skip it for its kind, size or content.
pub fn read_source(path: &Path) -> Option<String> {
    let content = Content::read(path).filter(|content| content.fingerprint.is_ok())?;
    let has_long_lines = keeps_output(&path.file_name()?.to_string_lossy());
    Some(decode(&content.bytes).into_owned()).filter(|text| !is_binary(text) && (has_long_lines || !is_minified(text)))
}

/// A regular file's text, unless it is too large or binary.
pub fn read_text(path: &Path) -> Option<String> {
    let content = Content::read(path).filter(|content| content.fingerprint.is_ok())?;
    Some(decode(&content.bytes).into_owned()).filter(|text| !is_binary(text))
}

fn keeps_output(path: &str) -> bool {
    girder_lang::language_of(path).is_some_and(|language| language.keeps_output)
}

pub(crate) fn max_bytes(path: &str) -> u64 {
    if keeps_output(path) { MAX_BYTES_WITH_OUTPUT } else { MAX_FILE_BYTES }
}

pub(crate) fn irregularity(kind: fs::FileType) -> Option<SkipReason> {
    (!kind.is_file()).then_some(if kind.is_symlink() { SkipReason::Symlink } else { SkipReason::NotRegular })
}

pub(crate) fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub(crate) fn is_binary(text: &str) -> bool {
    memchr::memchr(0, &text.as_bytes()[..text.len().min(BINARY_SNIFF_BYTES)]).is_some()
}

pub(crate) fn is_minified(text: &str) -> bool {
    let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
    text.len() > MINIFIED_BYTES && text.len() / lines > MINIFIED_LINE_BYTES
}
