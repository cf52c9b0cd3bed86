//! The steps from each version of the file to the next.

use toml_edit::DocumentMut;

pub(crate) const VERSION_KEY: &str = "version";

/// Each takes a file from the version that is its position. It must do no harm if it is run twice, and once it is
/// released it never changes.
pub(crate) const MIGRATIONS: &[fn(&mut DocumentMut)] = &[from_unnumbered];

/// A file that is written by hand has no number, and gains only that.
fn from_unnumbered(_: &mut DocumentMut) {}
