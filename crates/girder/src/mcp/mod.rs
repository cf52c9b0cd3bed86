//! The MCP server.

mod project;
mod root;
mod server;
mod stdio;

use std::path::Path;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::root::Root;
use self::server::Server;
use self::stdio::Stdio;
use crate::output::{Failure, internal};
use crate::{job, memory};

/// Serves one client on stdin and stdout, until it leaves.
pub(crate) fn serve(root: Option<&Path>, watch: bool) -> Result<(), Failure> {
    let time_limit = job::time_limit()?;
    memory::keep_small();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let outcome = runtime.block_on(async {
        match Server::new(Root::open(root, watch), time_limit).serve(Stdio::open()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(internal),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(internal(error)),
        }
    });
    // Dropping the runtime would wait for indexing.
    runtime.shutdown_background();
    Ok(outcome?)
}
