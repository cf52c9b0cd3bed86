//! net/http, gin, echo, chi, fiber and gorilla/mux; `os.Getenv`.

use crate::patterns::{ANY, Call, Code, METHODS, Piece, Route, is_client, is_url};
use crate::{Patterns, Router, Words};

const SERVERS: Words = Words("gin echo chi fiber mux");
const CALLS: Words = Words(
    "GET POST PUT PATCH DELETE HEAD OPTIONS Any Get Post Put Patch Delete Head Options All PostForm Handle HandleFunc \
     Group Route Mount PathPrefix NewRequest NewRequestWithContext Getenv LookupEnv",
);

pub(super) fn find(code: &Code, found: &mut Patterns) {
    let imported = code.imports(SERVERS);
    // The `Route` calls whose closures are still open, innermost last.
    let mut groups: Vec<Call> = Vec::new();
    for call in code.calls(CALLS).filter(|call| call.receiver().is_some()) {
        groups.retain(|group| call.at < group.inside.end);
        let (receiver, arguments, first) = (call.receiver_name(), call.arguments(), call.literal(0));
        let router = groups.last().map(|group| Router::Made(group.at as u32)).or_else(|| call.receiver()?.router());
        let is_path = first.as_ref().is_some_and(|path| path.starts_with('/') || path.is_empty());
        // Middleware follows the handler in echo, and goes before it elsewhere.
        let handler = if imported == Some("echo") { arguments.get(1) } else { arguments.last() };
        let handler = handler.and_then(|handler| handler.handler());
        let route = |framework, path| Route { framework, offset: call.at, path, router: router.clone(), handler };
        match call.name {
            "Getenv" | "LookupEnv" if matches!(receiver, "os" | "syscall") => found.environment(call.at, first),
            "Group" | "PathPrefix" if first.is_some() => {
                found.mount(call.assigned().or(Some(Router::Made(call.at as u32))), first, router);
            }
            "Route" if is_path => {
                found.mount(Some(Router::Made(call.at as u32)), first, router);
                groups.push(call);
            }
            "Mount" if is_path => found.mount(call.argument(1).and_then(Piece::router), first, router),
            "NewRequest" | "NewRequestWithContext" => {
                let at = usize::from(call.name != "NewRequest");
                if let Some((verb, url)) = call.argument(at).zip(call.literal(at + 1)) {
                    found.request(&call, receiver, &method(verb), url);
                }
            }
            "Handle" if arguments.len() > 2 => {
                let Some(path) = call.literal(1) else { continue };
                found.route(&method(arguments[0]), &route(imported.unwrap_or_default(), path));
            }
            "Handle" | "HandleFunc" => {
                let Some(written) = first.filter(|written| written.contains('/')) else { continue };
                let (verb, path) = written.split_once(' ').unwrap_or((ANY, &written));
                let route = route(imported.unwrap_or("net/http"), path.trim().to_owned());
                match call.followers().find(|next| next.name == "Methods") {
                    Some(list) => list.arguments().into_iter().for_each(|verb| found.route(&method(verb), &route)),
                    None => found.route(verb, &route),
                }
            }
            name if is_client(receiver) && name != name.to_uppercase() && !(is_path && arguments.len() == 2) => {
                let verb = name.trim_end_matches("Form");
                let url = first.filter(|url| is_url(url) && METHODS.contains(&verb.to_lowercase()));
                url.into_iter().for_each(|url| found.request(&call, receiver, verb, url));
            }
            "PostForm" => {}
            name if is_path && arguments.len() > 1 && handler.is_some() => {
                found.route(name, &route(imported.unwrap_or_default(), first.unwrap_or_default()));
            }
            _ => {}
        }
    }
}

/// `"GET"`, or `http.MethodGet`.
fn method(argument: Piece) -> String {
    argument.literal().or_else(|| Some(argument.code().rsplit_once(".Method")?.1.to_owned())).unwrap_or_default()
}
