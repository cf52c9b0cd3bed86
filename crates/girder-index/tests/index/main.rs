//! The index against real folders, real git and real SQLite.

mod diff;
mod freshness;
mod incremental;
mod listing;
mod lookup;
mod panics;
mod project;
mod reuse;
mod sharing;
mod watching;
