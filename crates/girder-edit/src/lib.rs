//! Changes a checkout's files: one edit by text or by definition, or a rename across the project.
//!
//! [`replace_text`], [`replace_definition`] and [`rename`] only plan, and give [`Change`]s. A [`Journal`] applies them.
//!
//! # Invariants
//!
//! - Nothing outside the root or under `.git` is planned for, and no byte outside an edit changes.
//! - A plan adds no syntax error. A rename is resolved again before it is offered, and keeps what each name means.
//! - Changes are applied to the bytes that they were planned for, all or none, even if the process is killed.

mod change;
mod document;
mod edit;
mod error;
mod indentation;
mod journal;
mod matching;
mod rename;

pub use change::Change;
pub use edit::{Edited, Occurrence, replace_definition, replace_text};
pub use error::{Error, Result};
pub use journal::Journal;
pub use matching::Match;
pub use rename::{Left, Renamed, rename};
