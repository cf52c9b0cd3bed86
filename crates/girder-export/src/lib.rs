//! The graph in other programs' formats: SCIP in both directions, a plain SQL database, and drawings.
//!
//! # Invariants
//!
//! - The same files give the same bytes or rows, in whatever order they were edited.
//! - No guess is exported as an edge, and a compiler's answer is taken only for text that it was given for.
//! - A database is its owner's. It is changed in one transaction or not at all, and a newer one is left alone.

mod database;
mod drawing;
mod error;
mod scip;

pub use database::{Database, Info, Request, Scope, Synced};
pub use drawing::{Arrow, Neighbourhood};
pub use error::{Error, Result};

pub use crate::scip::{Imported, Imports, Written, export_scip, import_scip};
