//! The plain data that Girder's crates hand to each other.
//!
//! A file is lowered once to an [`Outline`], which is what people ask about, and to [`Facts`], which is what the
//! resolver reads. Resolving a file gives its [`Links`]. A language takes part through [`Rules`].
//!
//! # Invariants
//!
//! - An outline and its facts depend on a file's content and dialect alone, never on its path.
//! - Offsets count bytes of the decoded text. Lines start at 1.

mod distances;
mod facts;
mod ids;
mod links;
mod names;
mod outline;
mod reads;
mod rules;

pub use facts::*;
pub use ids::*;
pub use links::*;
pub use names::*;
pub use outline::*;
pub use reads::*;
pub use rules::*;
