//! Spring, JAX-RS and Javalin; `HttpRequest`, `RestTemplate`, `WebClient`, OkHttp, Retrofit and Feign; `System.getenv`.

use girder_model::Definition;

use crate::patterns::{ANY, Call, Code, METHODS, Piece, Route, is_url};
use crate::{Handler, Patterns, Router, Words};

const MAPPINGS: Words = Words("RequestMapping GetMapping PostMapping PutMapping PatchMapping DeleteMapping");
const VERBS: Words = Words("GET POST PUT PATCH DELETE HEAD OPTIONS");
const CALLS: Words = Words(
    "get post put patch delete getForObject getForEntity postForObject postForEntity exchange uri url newBuilder getenv",
);

pub(super) fn find(code: &Code, found: &mut Patterns) {
    annotations(code, found);
    let has_mock_requests = code.text.contains("MockMvcRequestBuilders");
    for call in code.calls(CALLS) {
        let (receiver, first) = (call.receiver_name(), call.literal(0));
        if call.name == "getenv" && receiver == "System" && call.argument(0).is_some() {
            found.environment(call.at, first);
            continue;
        }
        let Some(url) = first.filter(|url| is_url(url)) else { continue };
        let last = call.argument(1).filter(|last| last.is_closure() || last.code().contains("::"));
        let is_template = receiver.to_lowercase().ends_with("template");
        match call.name {
            "uri" | "url" | "newBuilder" => {
                let verb =
                    call.chain().chain(call.followers()).find(|step| METHODS.contains(&step.name.to_lowercase()));
                let client = call.chain().last().map_or("", |first| first.receiver_name());
                found.request(&call, client, verb.map_or("GET", |step| step.name), url);
            }
            "exchange" => found.request(&call, receiver, call.argument(1).map_or("", constant), url),
            name if last.is_some() && !is_template => {
                let handler = last.and_then(Piece::handler);
                let framework = code.imports(Words("Javalin")).map_or("", |_| "javalin");
                found.route(name, &Route { framework, offset: call.at, path: url, router: None, handler });
            }
            name if is_template || name.contains("For") => {
                found.request(&call, receiver, name.split("For").next().unwrap_or(name), url);
            }
            name if has_mock_requests && matches!(receiver, "" | "MockMvcRequestBuilders") => {
                found.request(&call, "MockMvc", name, url);
            }
            _ => {}
        }
    }
}

fn annotations(code: &Code, found: &mut Patterns) {
    let annotated = |names| {
        let words = code.words(names).filter(|word| word.before().ends_with('@'));
        words.filter_map(|word| Some((word, code.decorated(word.start)?)))
    };
    let is_feign = annotated(Words("FeignClient")).next().is_some();
    let route = |framework, word: Piece, method: &Definition, path| {
        let (router, handler) = (code.parent_of(method).map(Router::of), Some(Handler::Named(method.name_offset)));
        Route { framework, offset: word.start, path, router, handler }
    };
    for (word, definition) in annotated(MAPPINGS) {
        let call = word.as_callee();
        let verbs = call.and_then(|call| call.option("method")).map(Piece::elements);
        let verbs =
            verbs.map_or(vec![word.code().trim_end_matches("Mapping")], |all| all.into_iter().map(constant).collect());
        for path in paths(call) {
            match call {
                _ if definition.kind.is_type() => found.prefix(Some(Router::of(definition)), Some(path)),
                Some(call) if is_feign => found.request(&call, "feign", verbs.first().unwrap_or(&ANY), path),
                _ => verbs.iter().for_each(|verb| found.route(verb, &route("spring", word, definition, path.clone()))),
            }
        }
    }
    let with_path: Vec<_> = annotated(Words("Path")).map(|(word, it)| (it, paths(word.as_callee()).pop())).collect();
    for (class, path) in with_path.iter().filter(|(definition, _)| definition.kind.is_type()) {
        found.prefix(Some(Router::of(class)), path.clone());
    }
    for (word, method) in annotated(VERBS) {
        match word.as_callee() {
            Some(call) => found.request(&call, "retrofit", call.name, call.literal(0).unwrap_or_default()),
            None => {
                let own =
                    with_path.iter().find(|(other, _)| other.key == method.key).and_then(|(_, path)| path.clone());
                found.route(word.code(), &route("jax-rs", word, method, own.unwrap_or_default()));
            }
        }
    }
}

/// An annotation's paths; one empty path if it gives none.
fn paths(call: Option<Call>) -> Vec<String> {
    let written = call.and_then(|call| call.option("value").or(call.option("path")).or(call.argument(0)));
    let literal = |path: Piece| path.literal().unwrap_or_else(|| "{}".to_owned());
    written.map_or(vec![String::new()], |written| written.elements().into_iter().map(literal).collect())
}

/// `GET` in `RequestMethod.GET`.
fn constant<'c>(written: Piece<'c>) -> &'c str {
    written.last_name().map_or("", Piece::code)
}
