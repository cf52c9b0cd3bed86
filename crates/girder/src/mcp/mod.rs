//! The MCP server.

mod project;
mod root;
mod server;
mod stdio;

use std::path::Path;
use std::sync::Arc;

use girder_tools::ToolSet;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::root::Root;
use self::server::Server;
use self::stdio::Stdio;
use crate::output::{Failure, internal};
use crate::{job, memory};

/// Serves one client on stdin and stdout, until it leaves.
pub(crate) fn serve(root: Option<&Path>, watch: bool, sets: &[ToolSet]) -> Result<(), Failure> {
    let time_limit = job::time_limit()?;
    memory::keep_small();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let root = Arc::new(runtime.block_on(async { Root::open(root, watch) }));
    let outcome = runtime.block_on(async {
        match Server::new(root.clone(), time_limit, sets).serve(Stdio::open()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(internal),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(internal(error)),
        }
    });
    // Dropping the runtime would wait for indexing.
    runtime.shutdown_background();
    if let Ok(project) = root.project() {
        project.rest();
    }
    Ok(outcome?)
}
