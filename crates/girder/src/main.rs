//! The `girder` binary: the command line, MCP on stdio, and the local service.
//!
//! # Invariants
//!
//! - No logic: what a tool takes and what it answers is decided in `girder-tools`.
//! - Stdout carries answers or protocol, and nothing else.
//! - A command's session is never dropped. The system frees its memory faster, and the store survives an exit at any point.

mod agents;
mod allocator;
mod cli;
mod commands;
mod embeddings;
mod exchange;
mod input;
mod job;
mod mcp;
mod memory;
mod output;
mod runner;
mod service;
mod test_run;
mod tool_command;
mod watch;
mod workspaces;

use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;

use crate::output::Exit;

fn main() -> ExitCode {
    // Before clap, whose status for a usage error would block the agent's tool.
    if std::env::args_os().nth(1).is_some_and(|command| command == "hook") {
        girder_hook::run(std::env::args_os().skip(2));
        return ExitCode::SUCCESS;
    }
    if std::env::args_os().skip(1).eq(["--identify"]) {
        return ExitCode::from(commands::identify() as u8);
    }
    let always = Arc::new(true.into());
    // If this fails, an interrupt still ends the process, only with the system's own status.
    let _ =
        signal_hook::flag::register_conditional_shutdown(signal_hook::consts::SIGINT, Exit::Interrupted as i32, always);
    ExitCode::from(commands::run(cli::Cli::parse()) as u8)
}
