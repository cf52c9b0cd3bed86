//! axum, actix-web and Rocket; reqwest and ureq; `std::env`.

use crate::patterns::{ANY, Call, Code, METHODS, Piece, Route, is_client, is_url};
use crate::{Handler, Patterns, Router, Words};

const SERVERS: Words = Words("axum actix_web rocket poem");
const CLIENTS: Words = Words("reqwest ureq");
const CALLS: Words = Words(
    "get post put patch delete head options route nest merge scope resource service mount var var_os env option_env",
);

pub(super) fn find(code: &Code, found: &mut Patterns) {
    let framework = code.words(SERVERS).next().and_then(|word| SERVERS.iter().find(|it| *it == word.code()));
    let framework = framework.unwrap_or_default();
    for call in code.calls(CALLS).filter(|call| !call.word().before().ends_with("fn")) {
        let (receiver, first) = (call.receiver_name(), call.literal(0));
        let is_path = first.as_ref().is_some_and(|path| path.starts_with('/') || path.is_empty());
        match call.name {
            "var" | "var_os" if matches!(receiver, "env" | "dotenv" | "dotenvy") => found.environment(call.at, first),
            "env" | "option_env" if call.word().after().starts_with('!') => found.environment(call.at, first),
            name if call.is_decorator() && is_path => {
                let Some(function) = code.decorated(call.at) else { continue };
                let (router, handler) = (Some(Router::of(function)), Some(Handler::Named(function.name_offset)));
                let route = Route { framework, offset: call.at, path: first.unwrap_or_default(), router, handler };
                found.route(&call.option("method").and_then(Piece::literal).unwrap_or(name.to_owned()), &route);
            }
            "scope" | "resource" if is_path => found.prefix(builder(code, &call, None), first),
            "route" => routes(code, &call, framework, found),
            "nest" | "mount" | "merge" | "service" if is_path || !framework.is_empty() && first.is_none() => {
                let (parent, last) = (builder(code, &call, Some(found)), call.arguments().pop());
                let listed = last.filter(|last| last.code().starts_with("routes!"));
                let listed = listed.and_then(|it| it.bracketed_before(&code.masked()[..it.end]));
                for child in listed.map_or(Vec::from_iter(last), |list| list.split(b',')) {
                    found.mount(mounted(child), first.clone(), parent.clone());
                }
            }
            name if METHODS.contains(name)
                && (CLIENTS.contains(receiver) || is_client(receiver) || receiver == "new") =>
            {
                first.filter(|url| is_url(url)).into_iter().for_each(|url| found.request(&call, receiver, name, url));
            }
            _ => {}
        }
    }
}

/// `.route("/x", get(a).post(b))`, `.route("/x", web::get().to(a))`, or the latter on a resource that has the path.
fn routes(code: &Code, call: &Call, framework: &'static str, found: &mut Patterns) {
    let on_resource = call.chain().any(|step| step.name == "resource").then(String::new);
    let Some(path) = call.literal(0).filter(|path| path.starts_with('/') || path.is_empty()).or(on_resource) else {
        return;
    };
    let router = builder(code, call, Some(found));
    let steps: Vec<Call> =
        call.arguments().pop().and_then(Piece::last_call).into_iter().flat_map(Call::chain).collect();
    for step in steps.iter().rev().filter(|step| METHODS.contains(step.name) || step.name == "any") {
        let handler = step.argument(0).or_else(|| step.followers().find(|next| next.name == "to")?.argument(0));
        let handler = handler.and_then(Piece::handler);
        let route = Route { framework, offset: call.at, path: path.clone(), router: router.clone(), handler };
        found.route(if step.name == "any" { ANY } else { step.name }, &route);
    }
}

/// The router that a chain of calls builds. Unless it is kept or passed on, its function returns it.
fn builder(code: &Code, call: &Call, found: Option<&mut Patterns>) -> Option<Router> {
    let whole = call.whole();
    let made = Router::Made(whole.start as u32);
    if let (Some(found), false) = (found, whole.before().ends_with(['(', ','])) {
        found.mount(Some(made.clone()), None, call.assigned().or_else(|| code.function_around(call.at)));
    }
    Some(made)
}

/// A variable, a function that returns a router, or a chain that builds one.
fn mounted(child: Piece) -> Option<Router> {
    match child.last_call() {
        Some(call) if call.chain().any(|step| CALLS.contains(step.name)) => Some(Router::Made(child.start as u32)),
        Some(call) => call.chain().last()?.word().router(),
        None => child.router(),
    }
}
