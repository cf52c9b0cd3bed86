//! Drives the real binary, on a copy of the sample project in `tests/shop`.

mod bad_input;
mod cli;
mod client;
mod hook;
mod mcp;
mod project;
#[cfg(unix)]
mod slow_calls;
mod watch;
