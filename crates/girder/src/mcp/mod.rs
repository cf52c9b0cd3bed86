//! The MCP server.

mod root;
mod server;
mod stdio;

use std::path::Path;

use girder_tools::ToolSet;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::root::Root;
pub(crate) use self::server::Server;
use self::stdio::Stdio;
use crate::allocator;
use crate::output::{Failure, internal};
use crate::runner::Runner;
use crate::service::Remote;

/// Serves one client on stdin and stdout, until it leaves. If `shared`, the service does the work.
pub(crate) fn serve(root: Option<&Path>, watch: bool, shared: bool, sets: &[ToolSet]) -> Result<(), Failure> {
    let runner = Runner::start(watch)?;
    allocator::keep_small();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let remote = runner.host().ok().filter(|_| shared).map(|host| Remote::new(host.home())).transpose()?;
    let root = Root::open(root, move |root| {
        if !shared {
            runner.warm(root);
        }
    });
    runner.tend_notes(root.path(), sets);
    let outcome = runtime.block_on(async {
        match Server::on_stdio(runner, root, remote, sets).serve(Stdio::open()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(internal),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(internal(error)),
        }
    });
    // Dropping the runtime would wait for indexing.
    runtime.shutdown_background();
    runner.rest();
    Ok(outcome?)
}
