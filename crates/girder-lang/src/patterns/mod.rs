//! What code does through strings and conventions: routes, requests, SQL, the environment and notes to self.
//!
//! Each language's `patterns.rs` knows its frameworks. Routers may span files, so joining their prefixes is left to
//! the caller.

mod code;
mod markers;
pub(crate) mod sql;

pub(crate) use self::code::{Call, Code, Piece};
use crate::{Language, Words};

pub(crate) const METHODS: Words = Words("get post put patch delete head options");
/// For a route that takes every method, and a request whose method is computed.
pub(crate) const ANY: &str = "ANY";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumIter, strum::VariantNames)]
pub enum PatternKind {
    #[strum(to_string = "http.route")]
    Route,
    #[strum(to_string = "http.request")]
    Request,
    #[strum(to_string = "sql.statement")]
    Sql,
    #[strum(to_string = "env.read")]
    Environment,
    #[strum(to_string = "todo")]
    Todo,
}

#[derive(Debug, Default)]
pub struct Patterns {
    /// In source order.
    pub found: Vec<Pattern>,
    pub mounts: Vec<Mount>,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    pub offset: u32,
    /// In a path or a URL, `{}` stands for what is computed.
    pub fields: Vec<(&'static str, String)>,
    /// What a route is added to.
    pub router: Option<Router>,
    pub handler: Option<Handler>,
}

#[derive(Clone, Copy, Debug)]
pub enum Handler {
    /// What the name at this offset declares or refers to.
    Named(u32),
    /// A closure that starts here.
    Inline(u32),
}

/// Whatever holds routes, as one place refers to it.
#[derive(Clone, Debug)]
pub enum Router {
    /// What a name declares or refers to.
    Named { offset: u32, name: String },
    /// The value of the expression that starts or is called here.
    Made(u32),
    /// The file itself.
    File,
    /// The file whose path ends so.
    OtherFile(String),
}

/// Puts a prefix before a router's routes.
#[derive(Clone, Debug)]
pub struct Mount {
    pub router: Router,
    pub prefix: String,
    /// None if the prefix is the router's own, wherever it is mounted.
    pub parent: Option<Router>,
    /// The router's own prefix gives way to this one.
    pub replaces_own: bool,
}

/// A route before it is filed.
pub(crate) struct Route {
    pub(crate) framework: &'static str,
    pub(crate) offset: usize,
    pub(crate) path: String,
    pub(crate) router: Option<Router>,
    pub(crate) handler: Option<Handler>,
}

impl Patterns {
    fn add(&mut self, kind: PatternKind, offset: usize, mut fields: Vec<(&'static str, String)>) -> &mut Pattern {
        fields.retain(|(name, value)| !value.is_empty() || *name == "path");
        self.found.push_mut(Pattern { kind, offset: offset as u32, fields, router: None, handler: None })
    }

    pub(crate) fn route(&mut self, method: &str, route: &Route) {
        let method = if METHODS.contains(&method.to_lowercase()) { method.to_uppercase() } else { ANY.to_owned() };
        let fields = vec![("method", method), ("path", route.path.clone()), ("framework", route.framework.to_owned())];
        let added = self.add(PatternKind::Route, route.offset, fields);
        (added.router, added.handler) = (route.router.clone(), route.handler);
    }

    pub(crate) fn request(&mut self, call: &Call, client: &str, method: &str, url: String) {
        let method = if METHODS.contains(&method.to_lowercase()) { method.to_uppercase() } else { ANY.to_owned() };
        self.add(PatternKind::Request, call.at, vec![("method", method), ("url", url), ("client", client.to_owned())]);
    }

    pub(crate) fn environment(&mut self, offset: usize, name: Option<String>) {
        self.add(PatternKind::Environment, offset, vec![("name", name.unwrap_or_else(|| "{}".to_owned()))]);
    }

    pub(crate) fn prefix(&mut self, router: Option<Router>, prefix: Option<String>) {
        self.mount_all(router, prefix, None, false);
    }

    pub(crate) fn mount(&mut self, router: Option<Router>, prefix: Option<String>, parent: Option<Router>) {
        self.mount_all(router, Some(prefix.unwrap_or_default()), parent.or(Some(Router::File)), false);
    }

    pub(crate) fn mount_all(
        &mut self,
        router: Option<Router>,
        prefix: Option<String>,
        parent: Option<Router>,
        replaces_own: bool,
    ) {
        self.mounts.extend(router.zip(prefix).map(|(router, prefix)| Mount { router, prefix, parent, replaces_own }));
    }
}

/// Whether a text is a path or a web address, perhaps after a computed base.
pub(crate) fn is_url(text: &str) -> bool {
    ["/", "http://", "https://", "{}/"].iter().any(|start| text.starts_with(start))
}

/// Whether a variable's name says that it sends requests.
pub(crate) fn is_client(name: &str) -> bool {
    let name = name.to_lowercase();
    ["client", "session", "http", "api", "agent"].iter().any(|ending| name.ends_with(ending))
}

pub(crate) fn find(language: &Language, code: &Code) -> Patterns {
    let mut patterns = Patterns::default();
    markers::find(code, &mut patterns);
    if !language.is_document() {
        sql::in_strings(code, &mut patterns);
    }
    (language.conventions)(code, &mut patterns);
    patterns.found.sort_by_key(|pattern| pattern.offset);
    patterns
}
