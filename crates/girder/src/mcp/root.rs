//! Settles which project a server answers for. Once settled, it never changes.
#![expect(deprecated, reason = "roots are on their way out of MCP, and still all that some clients offer")]

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use girder_tools::{ErrorCode, ToolError, find_root};
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult, ProtocolVersion,
};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer};
use url::Url;

const ROOTS_INPUT: &str = "roots";
const ROOTS_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Root {
    state: State,
    /// Is told the root once it is known.
    on_settled: Box<dyn Fn(&Path) + Send + Sync>,
}

enum State {
    Given(PathBuf),
    /// The folder at launch was no project, so the client may name one.
    Refused {
        reason: String,
        offered: OnceLock<PathBuf>,
    },
    /// `PATH` names no folder. Answering for another would hide the mistake.
    Missing(String),
}

impl Root {
    pub(super) fn open(path: Option<&Path>, on_settled: impl Fn(&Path) + Send + Sync + 'static) -> Self {
        let state = match find_root(path).inspect(|root| on_settled(root)) {
            Ok(root) => State::Given(root),
            Err(error) if path.is_none_or(Path::is_dir) => {
                State::Refused { reason: error.message, offered: OnceLock::new() }
            }
            Err(error) => State::Missing(error.message),
        };
        Self { state, on_settled: Box::new(on_settled) }
    }

    pub(super) fn path(&self) -> Result<PathBuf, ToolError> {
        let root = match &self.state {
            State::Given(root) => Ok(root),
            State::Refused { reason, offered } => offered.get().ok_or(reason),
            State::Missing(reason) => Err(reason),
        };
        root.cloned().map_err(|reason| {
            let advice = "In the client's MCP settings, start this server as `girder mcp /path/to/project`.";
            ToolError::new(ErrorCode::InvalidArgument, format!("{reason}\n{advice}"))
        })
    }

    /// Gets the client's roots for a call, if they are needed. Where the protocol lets a server send no requests, the
    /// question is returned, to be sent as the call's result.
    pub(super) async fn settle(
        &self,
        call: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Option<InputRequiredResult> {
        if context.protocol_version().is_none_or(|version| version < ProtocolVersion::V_2026_07_28) {
            self.ask(&context.peer).await;
        } else if let Some(responses) = &call.input_responses {
            self.adopt(serde_json::from_value(responses.get(ROOTS_INPUT)?.clone()).ok()?);
        } else if self.vacancy().is_some() && context.client_capabilities()?.roots.is_some() {
            let question = (ROOTS_INPUT.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()));
            return Some(InputRequiredResult::from_input_requests([question].into()));
        }
        None
    }

    /// Sends `roots/list`, if that is needed and the client announced it in `initialize`.
    pub(super) async fn ask(&self, client: &Peer<RoleServer>) {
        if self.vacancy().is_some()
            && client.peer_info().is_some_and(|info| info.capabilities.roots.is_some())
            && let Ok(Ok(roots)) = tokio::time::timeout(ROOTS_PATIENCE, client.list_roots()).await
        {
            self.adopt(roots);
        }
    }

    fn adopt(&self, offer: ListRootsResult) {
        if let Some(vacancy) = self.vacancy()
            && let Some(path) = offer.roots.first().and_then(|root| Url::parse(&root.uri).ok()?.to_file_path().ok())
            && let Ok(root) = find_root(Some(&path))
        {
            (self.on_settled)(vacancy.get_or_init(|| root));
        }
    }

    fn vacancy(&self) -> Option<&OnceLock<PathBuf>> {
        match &self.state {
            State::Refused { offered, .. } if offered.get().is_none() => Some(offered),
            _ => None,
        }
    }
}
