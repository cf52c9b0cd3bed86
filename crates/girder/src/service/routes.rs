//! What the service answers, and where.

use std::path::PathBuf;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, RawQuery, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use girder_tools::{Control, ErrorCode, Request, ToolError, envelope};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{dashboard, guard, state};
use crate::mcp::Server;
use crate::runner::Runner;

const MAX_BODY_BYTES: usize = 4 << 20;

pub(super) struct Service {
    pub(super) runner: &'static Runner,
    pub(super) state: state::State,
    pub(super) stopping: watch::Sender<bool>,
}

pub(super) type Shared = State<Arc<Service>>;

impl Service {
    pub(super) fn stop(&self) {
        self.stopping.send_replace(true);
    }

    pub(super) fn status(&self) -> Value {
        let state::State { pid, version, token, tools, .. } = &self.state;
        let loaded = self.runner.host().map(|host| host.loaded()).unwrap_or_default();
        json!({
            "running": true, "pid": pid, "version": version, "url": self.state.url(), "token": token, "tools": tools,
            "loaded": loaded.iter().map(|root| root.to_string_lossy()).collect::<Value>(),
        })
    }

    /// From the path, the query and the body of an HTTP request.
    pub(super) fn request(&self, tool: &str, query: Option<&str>, body: &[u8]) -> Result<Request, ToolError> {
        let text = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        let params = if text.is_empty() { Ok(json!({})) } else { serde_json::from_slice(text) };
        let not_json = |error| ToolError::new(ErrorCode::InvalidArgument, format!("the body is not JSON: {error}"));
        let (root, sets) = (default_workspace(self.runner, query), self.state.tools.clone());
        Ok(Request { root, sets, tool: tool.to_owned(), params: params.map_err(not_json)?, json: true })
    }
}

pub(super) fn router(service: Arc<Service>) -> Router {
    // With no sessions, a client notices nothing of a restart.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_BODY_BYTES);
    let (runner, sets) = (service.runner, service.state.tools.clone());
    let server = move || Ok(Server::on_http(runner, &sets));
    Router::new()
        .route("/", get(dashboard::page))
        .route("/dashboard/{view}", post(dashboard::data))
        .route_service("/mcp", StreamableHttpService::new(server, Arc::new(NeverSessionManager::default()), config))
        .route("/api/{tool}", post(api))
        .route("/service/call", post(call_for_shim))
        .route("/service/status", get(async |State(service): Shared| Json(service.status())))
        .route("/service/stop", post(async |State(service): Shared| service.stop()))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(service.clone(), guard::check))
        .with_state(service)
}

async fn api(State(service): Shared, Path(tool): Path<String>, RawQuery(query): RawQuery, body: Bytes) -> Response {
    let answer =
        async { service.runner.answer(service.request(&tool, query.as_deref(), &body)?, &Control::default()).await };
    respond(&tool, answer.await)
}

/// A shim brings the root and the sets that the user gave on its command line.
async fn call_for_shim(State(service): Shared, Json(request): Json<Request>) -> Json<Result<String, ToolError>> {
    Json(service.runner.answer(request, &Control::default()).await)
}

/// Takes an envelope, or the error to make one of.
pub(super) fn respond(name: &str, outcome: Result<String, ToolError>) -> Response {
    let status = outcome.as_ref().map_or_else(|error| status_of(error.code), |_| StatusCode::OK);
    let body = outcome.unwrap_or_else(|error| envelope(name, &Err(error)).to_string());
    (status, [(CONTENT_TYPE, "application/json")], body).into_response()
}

fn status_of(code: ErrorCode) -> StatusCode {
    match code {
        ErrorCode::InvalidArgument | ErrorCode::Ambiguous | ErrorCode::OutsideRoot => StatusCode::BAD_REQUEST,
        ErrorCode::NotFound => StatusCode::NOT_FOUND,
        ErrorCode::Refused | ErrorCode::Git | ErrorCode::Io => StatusCode::CONFLICT,
        ErrorCode::NotReady | ErrorCode::Cancelled | ErrorCode::Timeout => StatusCode::SERVICE_UNAVAILABLE,
        ErrorCode::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// The one that an address names as `?workspace=`, or else the only one.
pub(crate) fn default_workspace(runner: &Runner, query: Option<&str>) -> Result<PathBuf, ToolError> {
    let host = runner.host()?;
    parameter(query, "workspace").map_or_else(|| host.sole_workspace(), |name| host.workspace_root(&name))
}

pub(super) fn parameter(query: Option<&str>, wanted: &str) -> Option<String> {
    url::form_urlencoded::parse(query?.as_bytes()).find(|(name, _)| name == wanted).map(|(_, value)| value.into_owned())
}
