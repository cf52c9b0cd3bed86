//! Express, Koa, Fastify, Hono, NestJS and Next.js; `fetch`, axios and their like; `process.env`.

use girder_model::DefFlags;

use crate::patterns::{ANY, Call, Code, METHODS, Piece, Route, is_client, is_url};
use crate::{Handler, Patterns, Router, Words, paths};

const SERVERS: Words = Words("express koa koa-router fastify hono restify");
const ROUTERS: Words = Words("app router routes server fastify");
const CLIENTS: Words = Words("axios ky got superagent supertest request $ jQuery $http instance");
const CALLS: Words = Words(
    "get post put patch delete head options all route use register Router Get Post Put Patch Delete Head Options All \
     Controller fetch axios ajax getJSON open",
);

pub(crate) fn find(code: &Code, found: &mut Patterns) {
    let framework = code.imports(SERVERS).unwrap_or_default();
    for call in code.calls(CALLS) {
        let (arguments, router) = (call.arguments(), call.receiver().and_then(Piece::router));
        let option = |name| call.option(name).and_then(Piece::literal);
        let first = call.literal(0);
        match call.name {
            _ if call.is_decorator() => decorator(code, &call, found),
            "Router" => found.prefix(call.assigned(), option("prefix")),
            "register" if option("prefix").is_some() => {
                found.mount(call.argument(0).and_then(Piece::router), option("prefix"), router);
            }
            "route" if option("url").is_some() => {
                let (path, handler) =
                    (option("url").unwrap_or_default(), call.option("handler").and_then(Piece::handler));
                let route = Route { framework, offset: call.at, path, router, handler };
                let methods = call.option("method").into_iter().flat_map(Piece::elements);
                methods.for_each(|method| found.route(&method.literal().unwrap_or_default(), &route));
            }
            "use" | "route" if arguments.len() > 1 && first.as_ref().is_some_and(|it| it.starts_with('/')) => {
                // Koa mounts `router.routes()`.
                let child = arguments[arguments.len() - 1];
                let child =
                    child.last_call().filter(|it| it.name == "routes").and_then(|it| it.receiver()).unwrap_or(child);
                found.mount(child.router(), first, router);
            }
            "fetch" | "axios" | "ajax" | "getJSON" => {
                if let Some(url) = first.or(option("url")).filter(|url| is_url(url)) {
                    let method = call.option("method").or(call.option("type"));
                    let method = method.map_or(Some("GET".to_owned()), Piece::literal).unwrap_or_default();
                    found.request(&call, call.name, &method, url);
                }
            }
            "open" => {
                let method = first.filter(|method| METHODS.contains(&method.to_lowercase()));
                if let Some((method, url)) = method.zip(call.literal(1)) {
                    found.request(&call, "XMLHttpRequest", &method, url);
                }
            }
            name if name == "all" || METHODS.contains(name) => verb(&call, framework, found),
            _ => {}
        }
    }
    route_file(code, found);
    environment(code, found);
}

/// `app.get("/x", handler)` and `client.get("/x", options)` differ only in what is passed, and to what.
fn verb(call: &Call, framework: &'static str, found: &mut Patterns) {
    let first = call.chain().last().unwrap_or(*call);
    let (name, last) = (first.receiver().map_or(first.name, |_| first.receiver_name()), call.arguments().pop());
    let handler = last.filter(|last| !last.code().starts_with(['{', '"'])).and_then(Piece::handler);
    let router = first.receiver().and_then(Piece::router).or_else(|| first.assigned());
    let shared = call.chain().find(|step| step.name == "route" && step.arguments().len() == 1);
    let Some(path) = shared.unwrap_or(*call).literal(0).filter(|path| is_url(path) || path == "*") else { return };
    let is_router = ROUTERS.iter().any(|ending| name.to_lowercase().ends_with(ending));
    let serves = is_router || !framework.is_empty() || last.is_some_and(Piece::is_closure) && !is_client(name);
    if handler.is_some() && serves && !CLIENTS.contains(name) && !path.starts_with("http") {
        found.route(call.name, &Route { framework, offset: call.at, path, router, handler });
    } else if CLIENTS.contains(name) || is_client(name) {
        found.request(call, name, call.name, path);
    }
}

fn decorator(code: &Code, call: &Call, found: &mut Patterns) {
    let Some(definition) = code.decorated(call.at) else { return };
    let path = call.option("path").or(call.argument(0)).and_then(Piece::literal);
    if call.name == "Controller" {
        found.prefix(Some(Router::of(definition)), path);
    } else if call.name.starts_with(char::is_uppercase) && definition.kind.is_function() {
        let (router, handler) =
            (code.parent_of(definition).map(Router::of), Some(Handler::Named(definition.name_offset)));
        let framework = code.imports(Words("nestjs")).unwrap_or_default();
        found.route(call.name, &Route { framework, offset: call.at, path: path.unwrap_or_default(), router, handler });
    }
}

/// Next.js takes a route's path from its file's.
fn route_file(code: &Code, found: &mut Patterns) {
    let path = format!("/{}", code.path.rsplit_once('.').map_or(code.path, |(stem, _)| stem));
    let in_app = path.split_once("/app/").and_then(|(_, below)| below.strip_suffix("route"));
    let in_pages = path.find("/pages/api/").map(|at| path[at + "/pages".len()..].trim_end_matches("/index"));
    let Some(below) = in_app.filter(|_| paths::file_name(&path) == "route").or(in_pages) else { return };
    let parts: Vec<&str> = below.split('/').filter(|part| !part.is_empty() && !part.starts_with('(')).collect();
    for definition in code.outline.definitions.iter().filter(|it| it.parent.is_none()) {
        let is_default = code.text.get(definition.span.range()).is_some_and(|it| it.contains("export default"));
        let is_verb =
            definition.flags.contains(DefFlags::EXPORTED) && METHODS.contains(&definition.name.to_lowercase());
        if if in_pages.is_some() { is_default } else { is_verb } {
            let (offset, handler) = (definition.name_offset as usize, Some(Handler::Named(definition.name_offset)));
            let route = Route { framework: "next", offset, path: parts.join("/"), router: None, handler };
            found.route(if is_default { ANY } else { &definition.name }, &route);
        }
    }
}

fn environment(code: &Code, found: &mut Patterns) {
    for word in code.words(Words("env")) {
        let owners = ["process.", "import.meta.", "Bun.", "Deno."];
        let Some(before) = owners.iter().find_map(|owner| word.before().strip_suffix(owner)).map(str::trim_end) else {
            continue;
        };
        let is_read = |name: Piece| {
            let rest = name.after().trim_start_matches(']').trim_start();
            (!rest.starts_with('=') || rest.starts_with("==")) && !before.ends_with("delete")
        };
        match (word.member(), word.bracketed('[')) {
            (Some(name), _) => match name.as_callee() {
                Some(call) if call.name == "get" => found.environment(word.start, call.literal(0)),
                None if is_read(name) => found.environment(word.start, Some(name.code().to_owned())),
                _ => {}
            },
            (_, Some(key)) if is_read(key) => found.environment(word.start, key.literal()),
            (_, Some(_)) => {}
            _ => {
                let pattern = before.strip_suffix('=').map(str::trim_end).filter(|it| it.ends_with('}'));
                for entry in pattern.and_then(|it| word.bracketed_before(it)).iter().flat_map(|it| it.split(b',')) {
                    let name = entry.code().split([':', '=', ' ']).next().filter(|name| !name.starts_with('.'));
                    name.into_iter().for_each(|name| found.environment(entry.start, Some(name.to_owned())));
                }
            }
        }
    }
}
