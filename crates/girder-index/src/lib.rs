//! Finds a checkout's files and keeps their index fresh.
//!
//! [`Index::refresh`] sweeps the checkout, extracts what changed, resolves what that can affect and gives a
//! [`Snapshot`] to answer from. Everything is kept in one SQLite file under [`home`]. [`Saved`] reads that file
//! as it stands, for callers that cannot wait for a refresh. After [`Index::watch`], events narrow the sweep.
//!
//! # Invariants
//!
//! - A snapshot is one whole generation: it equals a cold index of the files that its refresh saw.
//! - Source is only handed out if it is the content that was indexed. If not, the error is [`Error::Stale`].
//! - Nothing is written in the checkout, and no symbolic link in it is followed.
//! - The store is a cache. One process writes at a time and a generation is one transaction; a damaged store is
//!   rebuilt, and one that cannot be written is replaced by memory.
//! - A panic in one file's extraction or resolution costs that file alone.

mod affected;
mod catalog;
mod concordance;
mod content;
mod control;
mod draft;
mod error;
mod family;
pub mod git;
mod index;
mod libraries;
mod listing;
mod pipeline;
mod pool;
mod postings;
mod refresh;
mod reuse;
mod root;
mod saved;
mod snapshot;
mod stamp;
mod store;
mod terms;
mod watch;
mod words;

pub use concordance::{Concordance, FileRows, Occurrence};
pub use content::{MAX_FILE_BYTES, SkipReason, Skipped, read_source, read_text};
pub use control::{Control, Progress};
pub use draft::{Drafted, Rewritten};
pub use error::{Error, Result};
pub use index::Index;
pub use libraries::Beside;
pub use pipeline::RefreshStats;
pub use pool::on_big_stack;
pub use postings::Posting;
pub use root::{cache_folder, checkout_key, create_private_folder, find_root, home, write_whole};
pub use saved::Saved;
pub use snapshot::{File, Snapshot};
pub use terms::{Counts, Field, Row, Term};
pub use words::split_words;
