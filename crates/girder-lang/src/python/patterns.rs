//! Flask, FastAPI, Starlette, aiohttp and Django; requests, httpx and urllib; `os.environ`.

use crate::patterns::{ANY, Call, Code, METHODS, Piece, Route, is_client, is_url};
use crate::{Handler, Patterns, Router, Words};

const SERVERS: Words = Words("flask quart fastapi starlette aiohttp sanic bottle");
const CLIENTS: Words = Words("requests httpx");
const CALLS: Words = Words(
    "get post put patch delete head options route api_route websocket add_url_rule add_api_route add_route Route \
     add_get add_post add_put add_patch add_delete path re_path Blueprint APIRouter register_blueprint include_router \
     request urlopen getenv",
);

pub(super) fn find(code: &Code, found: &mut Patterns) {
    let framework = code.imports(SERVERS).unwrap_or_default();
    let has_django_urls = code.imports(Words("django")).and(code.imports(Words("urls"))).is_some();
    for call in code.calls(CALLS).filter(|call| !call.word().before().ends_with("def")) {
        let (receiver, router) = (call.receiver_name(), call.receiver().and_then(Piece::router));
        let option = |name| call.option(name).and_then(Piece::literal);
        let named = ["rule", "path", "url"].into_iter().find_map(option);
        let path = call.literal(0).or(named);
        let route = |path, handler| Route { framework, offset: call.at, path, router: router.clone(), handler };
        let verb = call.name.trim_start_matches("add_");
        match (call.name, path) {
            ("getenv", name) if matches!(receiver, "os" | "") => found.environment(call.at, name),
            ("Blueprint" | "APIRouter", _) => found.prefix(call.assigned(), option("url_prefix").or(option("prefix"))),
            ("register_blueprint" | "include_router", _) => {
                let (child, instead) = (call.argument(0).and_then(Piece::router), option("url_prefix"));
                let (replaces_own, prefix) = (instead.is_some(), instead.or(option("prefix")).unwrap_or_default());
                found.mount_all(child, Some(prefix), router, replaces_own);
            }
            ("path" | "re_path", Some(path)) if has_django_urls => django(&call, &path, found),
            (_, Some(path)) if call.is_decorator() => {
                let handler = code.decorated(call.at).map(|it| Handler::Named(it.name_offset));
                if path.starts_with('/') || path.is_empty() {
                    add(&call, verb, &route(path, handler), found);
                }
            }
            ("add_url_rule" | "add_api_route" | "add_route" | "Route", Some(path)) if path.starts_with('/') => {
                let named = call.option("view_func").or(call.option("endpoint").filter(|it| it.literal().is_none()));
                let handler = named.or(call.argument(if call.name == "add_url_rule" { 2 } else { 1 }));
                add(&call, verb, &route(path, handler.and_then(Piece::handler)), found);
            }
            (name, Some(path)) if METHODS.contains(verb) && (name != verb || receiver == "web") && is_url(&path) => {
                found.route(verb, &route(path, call.argument(1).and_then(Piece::handler)));
            }
            ("urlopen", Some(url)) => found.request(&call, "urllib", "GET", url),
            ("request", method) => request(&call, &method.unwrap_or_default(), call.literal(1), found),
            (name, url) if METHODS.contains(name) => request(&call, name, url, found),
            _ => {}
        }
    }
    environment(code, found);
}

fn add(call: &Call, verb: &str, route: &Route, found: &mut Patterns) {
    match call.option("methods") {
        Some(list) => list.elements().iter().for_each(|it| found.route(&it.literal().unwrap_or_default(), route)),
        // A class of views answers whichever methods it has.
        None if call.inside.code().contains("as_view") => found.route(ANY, route),
        None => found.route(if METHODS.contains(verb) { verb } else { "GET" }, route),
    }
}

fn request(call: &Call, method: &str, url: Option<String>, found: &mut Patterns) {
    let receiver = call.receiver_name();
    match url {
        Some(url) if is_url(&url) && (is_client(receiver) || CLIENTS.contains(receiver)) => {
            found.request(call, receiver, method, url);
        }
        None if CLIENTS.contains(receiver) => found.request(call, receiver, method, "{}".to_owned()),
        _ => {}
    }
}

fn django(call: &Call, written: &str, found: &mut Patterns) {
    let path = written.trim_start_matches('^').trim_end_matches('$').to_owned();
    let Some(view) = call.argument(1).or(call.option("view")) else { return };
    let Some(include) = view.last_call().filter(|inner| inner.name == "include") else {
        let handler = view.handler();
        return found
            .route(ANY, &Route { framework: "django", offset: call.at, path, router: Some(Router::File), handler });
    };
    let module = include.argument(0).and_then(|first| first.elements().first()?.literal());
    found.mount(module.map(|it| Router::OtherFile(it.replace('.', "/") + ".py")), Some(path), None);
}

/// A bare `environ` is as often a web request's, unless it is imported.
fn environment(code: &Code, found: &mut Patterns) {
    let is_imported = code.imports(Words("environ")).and(code.imports(Words("os"))).is_some();
    for word in code.words(Words("environ")) {
        if !word.before().ends_with("os.") && (!is_imported || word.before().ends_with('.')) {
            continue;
        }
        if let Some(key) = word.bracketed('[') {
            let rest = key.after().trim_start_matches(']').trim_start();
            let is_written = rest.starts_with('=') && !rest.starts_with("==");
            if !is_written && !word.before().trim_end_matches("os.").trim_end().ends_with("del") {
                found.environment(word.start, key.literal());
            }
        } else if let Some(call) = word.member().and_then(Piece::as_callee)
            && matches!(call.name, "get" | "pop" | "setdefault")
        {
            found.environment(word.start, call.literal(0));
        }
    }
}
