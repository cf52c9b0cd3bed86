//! The dashboard: one page with all its parts inside, and the data that it may read.

use axum::body::Bytes;
use axum::extract::{Path, RawQuery, State};
use axum::http::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use axum::response::{Html, IntoResponse, Response};
use girder_tools::{Control, ErrorCode, Host, Request, ToolError, catalog};
use serde_json::json;

use super::routes::{Shared, respond};
use super::state::secret;

const SCRIPT: &str = concat!(include_str!("elements.js"), include_str!("picture.js"), include_str!("views.js"));

pub(super) async fn page() -> Response {
    let nonce = match secret() {
        Ok(nonce) => nonce,
        Err(error) => return respond("dashboard", Err(error)),
    };
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; connect-src 'self'; img-src data:; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    );
    // The files are modules to their linter and type checker, and one script here.
    let script: Vec<&str> = SCRIPT.lines().filter(|line| !line.starts_with("import ")).collect();
    let parts = format!(
        "<style nonce=\"{nonce}\">{}</style><script type=\"module\" nonce=\"{nonce}\">{}</script></head>",
        include_str!("page.css"),
        script.join("\n")
    );
    let headers = [(CONTENT_SECURITY_POLICY, policy), (REFERRER_POLICY, "same-origin".to_owned())];
    (headers, Html(include_str!("page.html").replacen("</head>", &parts, 1))).into_response()
}

/// Nothing here writes, and nothing is counted as a use of a tool.
pub(super) async fn data(
    State(service): Shared,
    Path(view): Path<String>,
    RawQuery(query): RawQuery,
    body: Bytes,
) -> Response {
    let answer =
        async { service.runner.run(service.request(&view, query.as_deref(), &body)?, &Control::default(), read).await };
    respond(&view, answer.await)
}

fn read(host: &Host, request: &Request, control: &Control) -> Result<String, ToolError> {
    let result = match request.tool.as_str() {
        "workspaces" => host.workspaces()?.json(),
        "stats" => host.stats(false)?.json(),
        "health" => {
            let (tool, params) = ("manage_workspace".to_owned(), json!({"operation": "health"}));
            host.call(&Request { tool, params, ..request.clone() }, control)?.json()
        }
        "neighbours" => {
            let node = request.params["node"].as_str().unwrap_or_default();
            host.session(&host.root_of(request)?)?.neighbourhood(node, control)?
        }
        tool if catalog().iter().any(|known| known.name == tool) => host.call(request, control)?.json(),
        other => return Err(ToolError::new(ErrorCode::NotFound, format!("the dashboard has no `{other}`"))),
    };
    Ok(json!({"ok": true, "result": result}).to_string())
}
