//! SCIP, the format of compilers' indexes and of code-search servers.

mod export;
mod import;
mod positions;
mod store;

pub use export::{Written, export_scip};
pub use import::{Imported, import_scip};
pub use store::Imports;
