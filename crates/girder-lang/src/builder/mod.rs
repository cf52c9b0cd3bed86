//! What every extractor writes its facts with.
//!
//! An extractor visits code in the order in which it runs. From that order and the regions that it opens, the
//! builder works out which assignments reach each use of a variable.

mod definitions;
mod flow;
mod host;
mod scopes;

use std::borrow::Cow;

use girder_model::{
    Arity, Class, ClassId, ClassKind, DefId, Echo, EchoKind, Expr, ExprId, Extracted, Facts, Function, FunctionId,
    Header, List, Name, Parameter, ParameterKind, Published, Region, RegionKinds, ScopeId, Site, SiteKind, Spaces,
    Span, Subject, Sym, Topic,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use self::definitions::NewDefinition;
use self::definitions::{Draft, Lines};
use self::flow::Flow;
use self::scopes::Scopes;
pub(crate) use self::scopes::{Reach, ScopeKind};
use crate::budget::{Budget, TooComplex};
use crate::complexity::Fork;
use crate::digest::{self, Token};
use crate::syntax::{Term, Tree, Word};

pub(crate) type Exprs = SmallVec<[ExprId; 4]>;

pub(crate) struct Builder<'s> {
    text: &'s str,
    pub(crate) budget: Budget,
    pub(crate) facts: Facts,
    pub(crate) header: Header,
    /// The scope that names are bound and looked up in.
    pub(crate) scope: ScopeId,
    /// The definition that new sites and definitions belong to.
    pub(crate) owner: Option<DefId>,
    /// The usual build leaves out the code being lowered.
    pub(crate) is_dormant: bool,
    /// The macro whose arguments are being lowered as items.
    pub(crate) guard: Option<ExprId>,
    /// Text that is parsed again adds its own.
    pub(crate) forks: Vec<(Span, Fork)>,
    /// The text describes an outside package.
    pub(crate) is_prelude: bool,
    /// The uses of variables that can lead to no definition stay among the sites.
    pub(crate) keeps_variables: bool,
    pub(crate) has_formatter_rules: bool,
    /// Names that differ only in case are one name.
    pub(crate) ignores_case: bool,
    syms: FxHashMap<u64, Sym>,
    builtins: FxHashMap<Sym, ExprId>,
    drafts: Vec<Draft>,
    scopes: Scopes,
    flow: Flow,
    /// What each enclosing function returns, innermost last.
    returns: Vec<Exprs>,
    comments: Vec<Span>,
    broken: Vec<u32>,
    /// Collected only for a digest.
    tokens: Option<Vec<Token>>,
}

/// The type that an expression's surroundings expect. It becomes a fact only if the expression needs it.
#[derive(Clone, Copy, Default)]
pub(crate) enum Want {
    #[default]
    Anything,
    Type(ExprId),
    Argument(ExprId, usize),
}

/// A function's header, gathered before its body is lowered.
#[derive(Default)]
pub(crate) struct Signature {
    pub(crate) type_parameters: Exprs,
    pub(crate) parameters: SmallVec<[Parameter; 4]>,
    pub(crate) takes_receiver: bool,
    pub(crate) is_overload: bool,
    pub(crate) proves: Option<ExprId>,
    pub(crate) extends: Option<ExprId>,
}

impl Signature {
    pub(crate) fn arity(&self) -> Arity {
        let passed = self.parameters.iter().skip(usize::from(self.takes_receiver));
        let min = passed.clone().filter(|parameter| parameter.kind == ParameterKind::Required).count();
        let is_open = passed.clone().any(|one| matches!(one.kind, ParameterKind::Rest | ParameterKind::KeywordRest));
        let byte = |count: usize| u8::try_from(count).unwrap_or(u8::MAX);
        Arity { min: byte(min), max: if is_open { u8::MAX } else { byte(passed.count()) } }
    }
}

impl<'s> Builder<'s> {
    pub(crate) fn new(text: &'s str, wants_tokens: bool) -> Self {
        let mut builder = Self {
            text,
            budget: Budget::default(),
            facts: Facts { exprs: vec![Expr::Unknown, Expr::Nothing, Expr::Plain], ..Facts::default() },
            header: Header::default(),
            scope: ScopeId::FILE,
            owner: None,
            is_dormant: false,
            guard: None,
            forks: Vec::new(),
            is_prelude: false,
            keeps_variables: false,
            has_formatter_rules: false,
            ignores_case: false,
            syms: FxHashMap::default(),
            builtins: FxHashMap::default(),
            drafts: Vec::new(),
            scopes: Scopes::default(),
            flow: Flow::default(),
            returns: Vec::new(),
            comments: Vec::new(),
            broken: Vec::new(),
            tokens: wants_tokens.then(Vec::new),
        };
        builder.new_scope(None, ScopeKind::Module);
        builder
    }

    pub(crate) fn text(&self) -> &'s str {
        self.text
    }

    pub(crate) fn wants_tokens(&self) -> bool {
        self.tokens.is_some()
    }

    /// Takes over what is known of the whole file from its tree.
    pub(crate) fn adopt<K: Term, F: Term>(&mut self, tree: &Tree<K, F>) {
        self.comments.extend_from_slice(&tree.comments);
        self.facts.regions.extend_from_slice(&tree.regions);
        self.broken.extend_from_slice(&tree.broken);
        self.forks.extend_from_slice(&tree.forks);
        if let Some(tokens) = &mut self.tokens {
            *tokens = tree
                .parsed
                .as_ref()
                .map_or_else(Vec::new, |parsed| digest::tokens(parsed, self.text, self.has_formatter_rules));
        }
    }

    /// As [`Self::adopt`], for a tree of `code`, which is the text with spaces in place of its `comments`.
    pub(crate) fn adopt_uncommented<K: Term, F: Term>(&mut self, tree: &Tree<K, F>, code: &str, comments: &[Span]) {
        let tokens = self.tokens.take();
        self.adopt(tree);
        self.tokens = tokens.map(|none| {
            tree.parsed.as_ref().map_or(none, |parsed| digest::tokens(parsed, code, self.has_formatter_rules))
        });
        self.comments.extend_from_slice(comments);
        self.facts.regions.extend(comments.iter().map(|&span| Region { span, kinds: RegionKinds::COMMENT }));
        self.facts.regions.sort_by_key(|region| region.span.start);
    }

    /// As [`Self::adopt`], where the parser was not shown the comments and strings, nor every token.
    pub(crate) fn adopt_with<K: Term, F: Term>(
        &mut self,
        tree: &Tree<K, F>,
        regions: &[Region],
        all: impl Iterator<Item = Span>,
    ) {
        let comments = regions.iter().filter(|region| region.kinds == RegionKinds::COMMENT);
        self.comments.extend(comments.map(|comment| comment.span));
        self.facts.regions.extend_from_slice(regions);
        self.broken.extend_from_slice(&tree.broken);
        self.forks.extend_from_slice(&tree.forks);
        self.set_tokens(all);
    }

    pub(crate) fn set_tokens(&mut self, all: impl Iterator<Item = Span>) {
        if let Some(tokens) = &mut self.tokens {
            *tokens = digest::plain_tokens(self.text, all);
        }
    }

    /// For a language that is read without a parser. They come in the order of their starts.
    pub(crate) fn add_region(&mut self, region: Region) {
        self.comments.extend((region.kinds == RegionKinds::COMMENT).then_some(region.span));
        self.facts.regions.push(region);
    }

    /// For a language that is read without a parser.
    pub(crate) fn mark_broken(&mut self, offset: u32) {
        self.broken.push(offset);
    }

    /// A name as the language compares it.
    pub(crate) fn folded<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.ignores_case { text.to_lowercase().into() } else { text.into() }
    }

    pub(crate) fn sym(&mut self, text: &str) -> Sym {
        self.sym_as_written(&self.folded(text))
    }

    fn sym_as_written(&mut self, text: &str) -> Sym {
        let name = Name::new(text);
        *self.syms.entry(name.hash).or_insert_with(|| self.facts.names.push(name))
    }

    pub(crate) fn expr(&mut self, expr: Expr) -> ExprId {
        self.facts.exprs.push(expr);
        ExprId::new(self.facts.exprs.len() - 1)
    }

    pub(crate) fn list(&mut self, exprs: &[ExprId]) -> List {
        let start = self.facts.expr_lists.len() as u32;
        self.facts.expr_lists.extend_from_slice(exprs);
        List { start, len: exprs.len() as u32 }
    }

    pub(crate) fn wanted(&mut self, want: Want) -> Option<ExprId> {
        match want {
            Want::Anything => None,
            Want::Type(expr) => Some(expr),
            Want::Argument(call, position) => Some(self.expr(Expr::Expected { call, position: position as u32 })),
        }
    }

    pub(crate) fn member(&mut self, base: ExprId, name: &str, spaces: Spaces) -> ExprId {
        let name = self.sym(name);
        self.expr(Expr::Member { scope: self.scope, base, name, spaces })
    }

    /// A member that no source text names, such as a collection's element type.
    pub(crate) fn projection(&mut self, base: ExprId, name: &str) -> ExprId {
        if base == ExprId::UNKNOWN { base } else { self.member(base, name, Spaces::FIELD) }
    }

    /// A call that the language makes without its being written.
    pub(crate) fn implicit_call(&mut self, receiver: ExprId, method: &str, arguments: &[ExprId]) -> ExprId {
        if receiver == ExprId::UNKNOWN {
            return receiver;
        }
        let callee = self.member(receiver, method, Spaces::METHOD | Spaces::VALUE);
        self.apply(callee, arguments)
    }

    /// A call that is not a site.
    pub(crate) fn apply(&mut self, callee: ExprId, arguments: &[ExprId]) -> ExprId {
        let arguments = self.list(arguments);
        self.expr(Expr::Call { callee, arguments })
    }

    pub(crate) fn instance(&mut self, of: ExprId, arguments: &[ExprId]) -> ExprId {
        let arguments = self.list(arguments);
        self.expr(Expr::Instance { of, arguments })
    }

    pub(crate) fn builtin_name(&mut self, name: &str) -> ExprId {
        let name = self.sym(name);
        self.expr(Expr::Builtin(name))
    }

    /// An instance of a type in the prelude's global scope.
    pub(crate) fn builtin(&mut self, name: &str, arguments: &[ExprId]) -> ExprId {
        let sym = self.sym(name);
        if let Some(&shared) = self.builtins.get(&sym).filter(|_| arguments.is_empty()) {
            return shared;
        }
        let class = self.expr(Expr::Builtin(sym));
        let instance = self.instance(class, arguments);
        if arguments.is_empty() {
            self.builtins.insert(sym, instance);
        }
        instance
    }

    pub(crate) fn union(&mut self, members: &[ExprId]) -> ExprId {
        // Long literal lists are alike, and their first elements say all that the rest would.
        const MAX_MEMBERS: usize = 48;
        let mut distinct = Exprs::new();
        for &member in members.iter().filter(|&&member| member != ExprId::NOTHING) {
            if distinct.len() == MAX_MEMBERS {
                distinct.push(ExprId::UNKNOWN);
                break;
            } else if !distinct.contains(&member) {
                distinct.push(member);
            }
        }
        match distinct[..] {
            [] => ExprId::NOTHING,
            [only] => only,
            _ => self.listed(Expr::Union, &distinct),
        }
    }

    pub(crate) fn listed(&mut self, make: fn(List) -> Expr, exprs: &[ExprId]) -> ExprId {
        let list = self.list(exprs);
        self.expr(make(list))
    }

    pub(crate) fn first_known(&mut self, first: ExprId, second: ExprId) -> ExprId {
        if first == ExprId::UNKNOWN { second } else { self.listed(Expr::FirstKnown, &[first, second]) }
    }

    pub(crate) fn part(&mut self, of: ExprId, position: usize) -> ExprId {
        if of == ExprId::UNKNOWN { of } else { self.expr(Expr::Part { of, position: position as u32 }) }
    }

    pub(crate) fn keyword(&mut self, name: &str, value: ExprId) -> ExprId {
        let name = self.sym(name);
        self.expr(Expr::Keyword { name, value })
    }

    pub(crate) fn import(&mut self, path: &str) -> ExprId {
        let path = self.sym_as_written(path);
        self.expr(Expr::Import(path))
    }

    /// Records that `word` refers to `expr`.
    pub(crate) fn site(&mut self, kind: SiteKind, word: Word, expr: ExprId) -> ExprId {
        if !word.text.is_empty() {
            let name = self.sym_as_written(word.text);
            self.facts.sites.push(Site {
                kind,
                name,
                expr,
                line: 0,
                offset: word.at,
                owner: self.owner,
                is_dormant: self.is_dormant,
            });
        }
        expr
    }

    pub(crate) fn echo(&mut self, offset: u32, kind: EchoKind) {
        self.facts.echoes.push(Echo { offset, kind });
    }

    pub(crate) fn name_site(&mut self, kind: SiteKind, word: Word, spaces: Spaces) -> ExprId {
        let expr = self.name(word.text, spaces);
        self.site(kind, word, expr)
    }

    pub(crate) fn member_site(&mut self, kind: SiteKind, base: ExprId, word: Word, spaces: Spaces) -> ExprId {
        let expr = self.member(base, word.text, spaces);
        self.site(kind, word, expr)
    }

    /// Starts a call of the name that was just lowered, so that its arguments can refer to it.
    pub(crate) fn begin_call(&mut self, named: ExprId) -> ExprId {
        let call = self.expr(Expr::Unknown);
        if let Some(site) = self.facts.sites.last_mut().filter(|site| site.expr == named && site.kind != SiteKind::Call)
        {
            site.kind = SiteKind::Call;
            site.expr = call;
        }
        call
    }

    pub(crate) fn end_call(&mut self, call: ExprId, callee: ExprId, arguments: &[ExprId]) -> ExprId {
        self.facts.exprs[call.index()] = Expr::Call { callee, arguments: self.list(arguments) };
        call
    }

    /// Lets a finished call take what its arguments leave open from the type that is wanted of it.
    pub(crate) fn hint_call(&mut self, call: ExprId, want: Want) {
        if let Some(expected) = self.wanted(want) {
            let value = self.expr(self.facts[call]);
            self.facts.exprs[call.index()] = Expr::Hinted { value, expected };
        }
    }

    pub(crate) fn unwrapped(&mut self, value: ExprId, member: &str) -> ExprId {
        let name = self.sym(member);
        self.expr(Expr::Unwrapped { value, name })
    }

    pub(crate) fn specialized(&mut self, generic: ExprId, arguments: &[ExprId]) -> ExprId {
        if arguments.is_empty() {
            return generic;
        }
        let arguments = self.list(arguments);
        self.expr(Expr::Specialized { generic, arguments })
    }

    pub(crate) fn parameter(&mut self, name: &str, kind: ParameterKind, ty: ExprId) -> Parameter {
        Parameter { name: self.sym(name), kind, ty }
    }

    /// The type that the surroundings give to a closure's parameter.
    pub(crate) fn contextual_parameter(&mut self, function: Option<ExprId>, position: usize) -> ExprId {
        function
            .map_or(ExprId::UNKNOWN, |function| self.expr(Expr::ParameterOf { function, position: position as u32 }))
    }

    /// Starts gathering what a body returns.
    pub(crate) fn begin_body(&mut self) {
        self.returns.push(Exprs::new());
        self.open_region(false);
    }

    pub(crate) fn returned(&mut self, value: ExprId) {
        if let Some(values) = self.returns.last_mut() {
            values.push(value);
        }
    }

    pub(crate) fn end_body(&mut self) -> ExprId {
        self.close_region(false);
        let values = self.returns.pop().unwrap_or_default();
        self.union(&values)
    }

    pub(crate) fn in_function(&self) -> bool {
        !self.returns.is_empty()
    }

    pub(crate) fn function_depth(&self) -> usize {
        self.returns.len()
    }

    pub(crate) fn function(&mut self, def: Option<DefId>, signature: &Signature, returns: ExprId) -> ExprId {
        let parameters = List { start: self.facts.parameters.len() as u32, len: signature.parameters.len() as u32 };
        self.facts.parameters.extend_from_slice(&signature.parameters);
        let &Signature { takes_receiver, is_overload, proves, extends, .. } = signature;
        if let Some(definition) = def.map(|def| self.definition_mut(def)).filter(|it| it.kind.has_complexity()) {
            let passed = signature.parameters.len().saturating_sub(usize::from(takes_receiver));
            definition.complexity.parameters = passed.try_into().unwrap_or(u8::MAX);
        }
        let type_parameters = self.list(&signature.type_parameters);
        let function =
            Function { def, type_parameters, parameters, takes_receiver, is_overload, returns, proves, extends };
        self.facts.functions.push(function);
        self.expr(Expr::Function(FunctionId::new(self.facts.functions.len() - 1)))
    }

    /// A class with an empty scope for its members; [`Self::class_mut`] fills in the rest.
    pub(crate) fn class(&mut self, kind: ClassKind, name: &str, def: Option<DefId>) -> ClassId {
        let members = self.new_scope(Some(self.scope), ScopeKind::Members);
        let (name, owner, empty) = (self.sym(name), self.owner, List::default());
        let class =
            Class { kind, name, def, owner, members, type_parameters: empty, bases: empty, subject: None, whole: None };
        self.facts.classes.push(class);
        ClassId::new(self.facts.classes.len() - 1)
    }

    pub(crate) fn class_mut(&mut self, class: ClassId) -> &mut Class {
        &mut self.facts.classes[class.index()]
    }

    pub(crate) fn set_heritage(&mut self, class: ClassId, type_parameters: &[ExprId], bases: &[ExprId]) {
        self.class_mut(class).type_parameters = self.list(type_parameters);
        self.class_mut(class).bases = self.list(bases);
    }

    pub(crate) fn instance_of_class(&mut self, class: ClassId) -> ExprId {
        let of = self.expr(Expr::Class(class));
        self.instance(of, &[])
    }

    pub(crate) fn publish(&mut self, subject: Subject, name: &str, class: impl Into<Option<ClassId>>) {
        let topic = Topic::new(subject, Name::new(&self.folded(name)).hash);
        self.facts.published.push(Published { topic, class: class.into() });
    }

    pub(crate) fn finish(mut self) -> Result<(Extracted, Vec<Token>), TooComplex> {
        self.budget.check()?;
        self.settle_names();
        self.broken.sort_unstable();
        self.header.namespaces.sort_unstable();
        self.header.namespaces.dedup();
        let lines = Lines::new(self.text);
        self.facts.sites.sort_by_key(|site| site.offset);
        for site in &mut self.facts.sites {
            site.line = lines.line_of(site.offset);
        }
        self.facts.published.sort_by_key(|entry| (entry.topic, entry.class));
        self.facts.published.dedup();
        let outline = self.outline(&lines)?;
        self.facts.regions = crate::regions::flatten(&self.facts.regions, self.text, &outline);
        // The facts of a whole project stay in memory while it is resolved.
        self.facts.exprs.shrink_to_fit();
        self.facts.sites.shrink_to_fit();
        self.facts.bindings.shrink_to_fit();
        self.facts.scopes.shrink_to_fit();
        Ok((Extracted { outline, header: self.header, facts: self.facts }, self.tokens.unwrap_or_default()))
    }
}
