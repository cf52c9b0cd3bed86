//! Settles which project a server answers for. Once settled, it never changes.
#![expect(deprecated, reason = "roots are on their way out of MCP, and still all that some clients offer")]

use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use girder_tools::{ErrorCode, ToolError};
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult, ProtocolVersion,
};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer};
use url::Url;

use super::project::Project;

const ROOTS_INPUT: &str = "roots";
const ROOTS_PATIENCE: Duration = Duration::from_secs(5);

pub(super) enum Root {
    Given(Project),
    /// The folder at launch was no project, so the client may name one.
    Refused {
        reason: String,
        offered: OnceLock<Project>,
        watch: bool,
    },
    /// `PATH` names no folder. Answering for another would hide the mistake.
    Missing(String),
}

impl Root {
    pub(super) fn open(path: Option<&Path>, watch: bool) -> Self {
        match Project::open(path, watch) {
            Ok(project) => Self::Given(project),
            Err(error) if path.is_none_or(Path::is_dir) => {
                Self::Refused { reason: error.message, offered: OnceLock::new(), watch }
            }
            Err(error) => Self::Missing(error.message),
        }
    }

    pub(super) fn project(&self) -> Result<&Project, ToolError> {
        let project = match self {
            Self::Given(project) => Ok(project),
            Self::Refused { reason, offered, .. } => offered.get().ok_or(reason),
            Self::Missing(reason) => Err(reason),
        };
        project.map_err(|reason| {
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
            && let Ok(project) = Project::open(Some(&path), matches!(self, Self::Refused { watch: true, .. }))
        {
            vacancy.get_or_init(|| project);
        }
    }

    fn vacancy(&self) -> Option<&OnceLock<Project>> {
        match self {
            Self::Refused { offered, .. } if offered.get().is_none() => Some(offered),
            _ => None,
        }
    }
}
