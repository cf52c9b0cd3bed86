//! Who may ask: this machine's user, and no web page but the dashboard.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, HOST, ORIGIN, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use super::routes::{Service, parameter};

const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

pub(super) async fn check(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    if let Some(refusal) = refusal(&service, &request) {
        return refusal;
    }
    let mut response = next.run(request).await;
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn refusal(service: &Service, request: &Request) -> Option<Response> {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = header(HOST).unwrap_or_default();
    // A page whose own name has been pointed at this machine still sends that name.
    let is_local = host.parse::<Authority>().is_ok_and(|it| LOOPBACK_NAMES.contains(&it.host())) && !host.contains('@');
    if !is_local || header(ORIGIN).is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
        return Some((StatusCode::FORBIDDEN, "The Host or the Origin is not this service's.\n").into_response());
    }
    let (path, state) = (request.uri().path(), &service.state);
    let bearer =
        header(AUTHORIZATION).and_then(|it| it.split_once(' ')).filter(|(it, _)| it.eq_ignore_ascii_case("bearer"));
    let in_address = parameter(request.uri().query(), "token").filter(|_| path == "/");
    let given = bearer.map(|(_, token)| token.trim()).or(in_address.as_deref()).unwrap_or_default();
    let is = |token: &str| bool::from(given.as_bytes().ct_eq(token.as_bytes()));
    let is_for_viewers = path == "/" || path.starts_with("/dashboard/");
    if !(is(&state.token) || is_for_viewers && is(&state.viewer_token)) {
        let advice = "This needs the service's token. `girder dashboard` prints the dashboard's address, and \
            `girder service status --json` the bearer token.\n";
        return Some((StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], advice).into_response());
    }
    None
}
