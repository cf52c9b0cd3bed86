//! Drives the real binary, on a copy of the sample project in `tests/shop`.

mod bad_input;
mod cli;
mod client;
mod editing;
mod embeddings;
mod exchange;
mod hook;
mod limits;
mod mcp;
mod memory;
mod odd_files;
mod project;
#[cfg(unix)]
mod record;
#[cfg(unix)]
mod runners;
#[cfg(unix)]
mod service;
#[cfg(unix)]
mod slow_calls;
mod watch;
