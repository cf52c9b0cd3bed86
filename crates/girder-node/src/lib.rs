//! The Node.js addon behind the `girder-mcp` package's API.
//!
//! # Invariants
//!
//! - No logic: JSON goes in, and the envelope of `girder-tools` comes out, for a failed call too.
//! - A call runs neither on the event loop nor in libuv's pool, where a long one would hold up the host's file
//!   operations and `process.exit()`.
//! - Only a call that is not answered yet keeps Node alive.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use girder_tools::{Control, ErrorCode, Reply, Session, ToolError, envelope, find_root};
use napi::Env;
use napi::bindgen_prelude::Object;
use napi_derive::napi;
use tokio::runtime::{Builder, Runtime};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Further calls wait their turn.
const CONCURRENT_CALLS: usize = 16;

/// Used for its pool of blocking threads alone. Rayon's would start one call in the middle of another, under its locks.
static CALLS: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().max_blocking_threads(CONCURRENT_CALLS).thread_name("girder").build();
    runtime.expect("a runtime without I/O asks nothing of the system")
});

#[napi]
pub struct Project {
    session: Arc<Session>,
}

#[napi]
impl Project {
    /// Reads no source. Throws an error whose `code` is that of the tools' errors.
    #[napi(constructor, catch_unwind)]
    pub fn new(root: String) -> napi::Result<Self, String> {
        let session = find_root(Some(Path::new(&root))).and_then(|root| Session::open(&root));
        let session = session.map_err(|error| napi::Error::new(error.code.to_string(), error.message))?;
        Ok(Self { session: Arc::new(session) })
    }

    #[napi(getter)]
    pub fn root(&self) -> String {
        self.session.root().to_string_lossy().into_owned()
    }

    /// Returns a promise of the envelope, as JSON.
    #[napi(catch_unwind)]
    pub fn call<'env>(&self, env: &'env Env, tool: String, params_json: String) -> napi::Result<Object<'env>> {
        let (deferred, promise) = env.create_deferred()?;
        let session = self.session.clone();
        CALLS.spawn_blocking(move || {
            let answer = envelope(&tool, &call(&session, &tool, &params_json)).to_string();
            deferred.resolve(move |_| Ok(answer));
        });
        Ok(promise)
    }
}

fn call(session: &Session, tool: &str, params_json: &str) -> Result<Reply, ToolError> {
    let params = serde_json::from_str(params_json)
        .map_err(|error| ToolError::new(ErrorCode::InvalidArgument, format!("the arguments are not JSON: {error}")))?;
    session.call(tool, &params, &Control::default())
}
