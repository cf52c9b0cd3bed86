//! The patterns of files, joined up: a route gets its whole path and its handler, and a request its routes.

use std::cmp::Reverse;
use std::sync::Arc;

use girder_index::Control;
use girder_lang::{Handler, Pattern, PatternKind, Router};
use girder_model::{Certainty, DefKind};
use rustc_hash::FxHashMap;

use crate::graph::sorted;
use crate::{Graph, NodeId, Result};

/// How deep routers may be mounted in each other, and under how many prefixes one is listed.
const MAX_NESTING: usize = 12;
const MAX_PREFIXES: usize = 8;

#[derive(Clone, Debug)]
pub struct Found {
    pub kind: PatternKind,
    /// The innermost definition around it, or its file.
    pub owner: NodeId,
    pub offset: u32,
    pub line: u32,
    pub fields: Vec<(&'static str, String)>,
    /// A route's handler, or the routes that may answer a request.
    pub leads: Vec<Lead>,
}

#[derive(Clone, Debug)]
pub struct Lead {
    /// The handler. For a closure, or a route that names none, the definition around it.
    pub node: NodeId,
    pub line: u32,
    pub certainty: Certainty,
    /// From a request: the route's method and path.
    pub route: Option<String>,
}

impl Found {
    pub fn field(&self, wanted: &str) -> Option<&str> {
        self.fields.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value.as_str())
    }
}

/// A router, as every place that refers to it knows it.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Node(NodeId),
    /// A variable of a function.
    Local(NodeId, String),
    Made(NodeId, u32),
}

struct Mounted {
    prefix: String,
    parent: Option<Key>,
    replaces_own: bool,
}

type Mounts = FxHashMap<Key, Vec<Mounted>>;
type OfFile = (Vec<(Found, Option<Key>)>, Vec<(Key, Mounted)>);

impl Graph {
    /// Of every file, by path and position.
    pub fn patterns(&self, control: &Control) -> Result<Arc<[Found]>> {
        self.patterns.get(&(), || self.patterns_among(self.files(), control))
    }

    /// As if no other file had a route.
    pub fn patterns_among(&self, files: impl Iterator<Item = NodeId>, control: &Control) -> Result<Vec<Found>> {
        let (found, mounted): (Vec<_>, Vec<_>) =
            self.gather_from(files, control, |file| Ok(vec![self.patterns_of(file)?]))?.into_iter().unzip();
        let mut mounts = Mounts::default();
        mounted.into_iter().flatten().for_each(|(key, mount)| mounts.entry(key).or_default().push(mount));
        let (mut all, mut known) = (Vec::new(), FxHashMap::default());
        for (found, router) in found.into_iter().flatten() {
            if found.kind != PatternKind::Route {
                all.push(found);
                continue;
            }
            for prefix in router.map_or(vec![String::new()], |router| prefixes(&router, &mounts, &mut known, 0)) {
                let mut route = found.clone();
                for (_, path) in route.fields.iter_mut().filter(|(name, _)| *name == "path") {
                    *path = joined("/", &joined(&prefix, path));
                }
                all.push(route);
            }
        }
        lead_requests_to_routes(self, &mut all);
        Ok(all)
    }

    /// Whether a file has anything that [`Self::patterns_among`] joins to other files.
    pub fn has_joined_patterns(&self, file: NodeId) -> Result<bool> {
        let (found, mounts) = self.patterns_of(file)?;
        Ok(!mounts.is_empty() || found.iter().any(|(it, _)| it.kind <= PatternKind::Request))
    }

    fn patterns_of(&self, file: NodeId) -> Result<OfFile> {
        let (source, text) = (self.file(file), self.text(file)?);
        let patterns =
            source.language.patterns(&source.path, &text, self.outline(file)?, &self.snapshot().facts(source.id)?);
        let breaks: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let line_of = |offset: u32| breaks.partition_point(|&at| at < offset as usize) as u32 + 1;
        let key = |router: Option<Router>| router.map_or(Ok(None), |router| self.router_key(file, router));
        let (mut found, mut mounts) = (Vec::new(), Vec::new());
        for Pattern { kind, offset, fields, router, handler } in patterns.found {
            let lead = |node, line, certainty| Lead { node, line, certainty, route: None };
            let leads = match handler {
                Some(Handler::Inline(at)) => vec![lead(self.around(file, at)?, line_of(at), Certainty::Must)],
                Some(Handler::Named(at)) => {
                    let (certainty, nodes) = self.meant_at(file, at)?;
                    nodes.into_iter().map(|node| lead(node, self.node(node).line(), certainty)).collect()
                }
                None => Vec::new(),
            };
            let owner = self.around(file, offset)?;
            found.push((Found { kind, owner, offset, line: line_of(offset), fields, leads }, key(router)?));
        }
        for mount in patterns.mounts {
            let mounted =
                Mounted { prefix: mount.prefix, parent: key(mount.parent)?, replaces_own: mount.replaces_own };
            mounts.extend(key(Some(mount.router))?.map(|router| (router, mounted)));
        }
        Ok((found, mounts))
    }

    /// What the name at an offset declares or refers to.
    fn meant_at(&self, file: NodeId, offset: u32) -> Result<(Certainty, Vec<NodeId>)> {
        match (self.named_at(file, offset)?, self.sites_at(file, offset)?.next()) {
            (None, Some(site)) => self.meaning(site),
            (declared, _) => Ok((Certainty::Must, Vec::from_iter(declared))),
        }
    }

    fn router_key(&self, file: NodeId, router: Router) -> Result<Option<Key>> {
        Ok(match router {
            Router::File => Some(Key::Node(file)),
            Router::Made(offset) => Some(Key::Made(file, offset)),
            Router::OtherFile(path) => {
                let nearness = |&other: &NodeId| shared_start(&self.file(other).path, &self.file(file).path);
                self.files_ending(&path).into_iter().max_by_key(nearness).map(Key::Node)
            }
            Router::Named { offset, name } => match self.meant_at(file, offset)? {
                (Certainty::Must, nodes) if !nodes.is_empty() => Some(Key::Node(nodes[0])),
                _ => {
                    let outwards =
                        std::iter::successors(Some(self.around(file, offset)?), |&id| self.node(id).parent());
                    let runs = |kind: DefKind| kind.is_function() || kind == DefKind::Test;
                    let outermost =
                        outwards.filter(|&id| self.node(id).definition.is_some_and(|it| runs(it.kind))).last();
                    Some(Key::Local(outermost.unwrap_or(file), name))
                }
            },
        })
    }
}

/// What may stand before the paths of a router's routes.
fn prefixes(router: &Key, mounts: &Mounts, known: &mut FxHashMap<Key, Vec<String>>, depth: usize) -> Vec<String> {
    if let Some(prefixes) = known.get(router) {
        return prefixes.clone();
    }
    // Routers that hold each other end here.
    known.insert(router.clone(), vec![String::new()]);
    let all = mounts.get(router).filter(|_| depth < MAX_NESTING).map_or(&[][..], Vec::as_slice);
    let own = all.iter().find(|mount| mount.parent.is_none()).map_or("", |mount| &mount.prefix);
    let mut found = Vec::new();
    for (mount, parent) in all.iter().filter_map(|mount| Some((mount, mount.parent.as_ref()?))) {
        let inner = joined(&mount.prefix, if mount.replaces_own { "" } else { own });
        found.extend(prefixes(parent, mounts, known, depth + 1).iter().map(|outer| joined(outer, &inner)));
    }
    let mut found = if found.is_empty() { vec![own.to_owned()] } else { sorted(found) };
    found.truncate(MAX_PREFIXES);
    known.insert(router.clone(), found.clone());
    found
}

fn shared_start(one: &str, other: &str) -> usize {
    one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count()
}

fn joined(prefix: &str, path: &str) -> String {
    match (prefix, path) {
        ("", only) | (only, "") => only.to_owned(),
        _ => format!("{}/{}", prefix.trim_end_matches('/'), path.trim_start_matches('/')),
    }
}

fn lead_requests_to_routes(graph: &Graph, all: &mut [Found]) {
    let mut by_first_part = FxHashMap::<String, Vec<Found>>::default();
    for route in all.iter().filter(|found| found.kind == PatternKind::Route) {
        let first =
            parts(route.field("path").unwrap_or_default()).first().copied().filter(|first| !is_parameter(first));
        by_first_part.entry(first.unwrap_or_default().to_owned()).or_default().push(route.clone());
    }
    for request in all.iter_mut().filter(|found| found.kind == PatternKind::Request) {
        let Some(asked) = request.field("url").and_then(local_path).map(parts) else { continue };
        let firsts = sorted(vec![asked.first().copied().unwrap_or_default(), ""]);
        let routes = firsts.into_iter().filter_map(|first| by_first_part.get(first)).flatten();
        let mut routes: Vec<&Found> = routes.filter(|route| answers(route, request, &asked)).collect();
        // A route that a test declares is there for that test alone, which means no other.
        let (asker, path) = (graph.node(request.owner), |id: NodeId| &graph.file(id).path);
        let test_around =
            |id| std::iter::successors(Some(id), |&id| graph.node(id).parent()).find(|&id| graph.node(id).is_test());
        routes.retain(|route| match test_around(route.owner) {
            Some(test) => test_around(asker.id) == Some(test),
            None => asker.is_test_code() || !graph.node(route.owner).is_test_code(),
        });
        if routes.iter().any(|route| test_around(route.owner).is_some()) {
            routes.retain(|route| test_around(route.owner).is_some());
        }
        routes.sort_by_key(|route| {
            (Reverse(shared_start(path(route.owner), path(asker.id))), route.owner.file(), route.offset)
        });
        let lead = |route: &Found| {
            let (node, line) = route.leads.first().map_or((route.owner, route.line), |lead| (lead.node, lead.line));
            let name = ["method", "path"].map(|field| route.field(field).unwrap_or_default()).join(" ");
            Lead { node, line, certainty: Certainty::May, route: Some(name) }
        };
        request.leads = routes.into_iter().map(lead).collect();
    }
}

fn answers(route: &Found, request: &Found, asked: &[&str]) -> bool {
    let (offered, wanted) = (route.field("method"), request.field("method"));
    let served = parts(route.field("path").unwrap_or_default());
    let takes_rest =
        served.last().is_some_and(|last| ["*", "<path:", ":path}", "..."].iter().any(|it| last.contains(it)));
    (offered == wanted || [offered, wanted].contains(&Some("ANY")))
        && (served.len() == asked.len() || takes_rest && served.len() < asked.len())
        && served.iter().zip(asked).all(|(served, asked)| is_parameter(served) || served == asked)
}

/// The path of a URL, unless it names a host that is not this machine or a service beside it.
fn local_path(url: &str) -> Option<&str> {
    let url = url.split(['?', '#']).next()?;
    let Some((_, rest)) = url.split_once("://") else {
        return Some(url.trim_start_matches("{}")).filter(|it| !it.is_empty());
    };
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    (!host.contains('.') || host.starts_with("127.") || host.starts_with("0.0.0.0")).then_some(path)
}

fn parts(path: &str) -> Vec<&str> {
    path.split('/').filter(|part| !part.is_empty()).collect()
}

fn is_parameter(part: &str) -> bool {
    part.contains(['{', '<', '*', '[', '(']) || part.starts_with(':')
}
