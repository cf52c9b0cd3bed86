//! Records which tests run which lines, and selects tests from that record.
//!
//! [`record`] runs a project's suites under their own coverage tools and saves the result on a [`Shelf`].
//! A [`Reading`] lays a saved [`Record`] over the graph of the files as they are now.
//!
//! # Invariants
//!
//! - A record is the user's data. It is replaced whole or not at all, and one that is damaged or of a later format is
//!   an error, never a partial answer.
//! - A record holds lines and the text that they are lines of. Definitions are worked out from that text when it is
//!   read, so nothing in it depends on how one release names, numbers or hashes them.
//! - Where a record has nothing to say, the graph answers. Silence never rules a test out.
//! - Nothing is written in the checkout, but for what the tests themselves write.

mod caches;
mod error;
mod findings;
mod format;
mod observed;
mod reading;
mod recorders;
mod recording;
mod shelf;

pub use error::{Error, Result};
pub use format::Summary;
pub use observed::{Doubt, Observed, Sighting, Subject};
pub use reading::Reading;
pub use recorders::{local_program, runners};
pub use recording::{Request, record};
pub use shelf::{Record, Shelf};
