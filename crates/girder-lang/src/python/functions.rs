//! Functions, lambdas and classes.

use girder_model::{
    BindingFlags, ClassKind, DefFlags, DefId, DefKind, Expr, ExprId, ParameterKind, ScopeId, SiteKind, Span,
};

use super::{FIXTURES, Field, Frame, Kind, Lowering, NAMES, Node, last_name};
use crate::builder::{Exprs, NewDefinition, Reach, ScopeKind, Signature, Want};

const SET_UP_METHODS: &[&str] = &[
    "setUp",
    "tearDown",
    "setUpClass",
    "tearDownClass",
    "setUpModule",
    "tearDownModule",
    "asyncSetUp",
    "asyncTearDown",
    "setup_method",
    "teardown_method",
    "setup_class",
    "teardown_class",
    "setup_module",
    "teardown_module",
];

/// A definition with whatever decorates it.
#[derive(Clone, Copy)]
struct Decorated<'t> {
    whole: Node<'t>,
    definition: Node<'t>,
}

impl<'t> Decorated<'t> {
    fn decorators(self) -> impl Iterator<Item = Node<'t>> {
        self.whole.children().filter(|child| child.is(Kind::Decorator))
    }

    fn has(self, names: &[&str]) -> bool {
        self.decorators().any(|decorator| names.contains(&last_name(decorator)))
    }

    fn is_property(self) -> bool {
        self.has(&["getter", "setter", "deleter"]) || self.decorators().any(|one| last_name(one).ends_with("property"))
    }

    fn is_parametrized_by(self, name: &str) -> bool {
        let names = self.decorators().filter_map(|one| one.first()?.field(Field::Arguments)?.first());
        names
            .flat_map(|names| names.text().split(|one: char| !one.is_alphanumeric() && one != '_'))
            .any(|one| one == name)
    }
}

impl Lowering<'_, '_> {
    pub(super) fn definition(&mut self, whole: Node) {
        let definition = whole.field(Field::Definition).unwrap_or(whole);
        let Some(name) = definition.field(Field::Name) else { return self.visit_children(whole) };
        let decorated = Decorated { whole, definition };
        let is_member = self.out.scope_kind(self.out.scope) == ScopeKind::Members;
        let def = self.define(decorated, name, is_member);
        let owner = self.out.own(Some(def));
        // `@size.setter` is part of the property, not a use of it.
        let written = decorated.decorators().filter(|&one| !matches!(last_name(one), "getter" | "setter" | "deleter"));
        let decorators: Exprs = written.filter_map(Node::first).map(|one| self.decorator(one)).collect();
        let mut flags = BindingFlags::empty();
        let value = if definition.is(Kind::ClassDefinition) {
            self.class(definition, name.text(), def)
        } else {
            let (function, result) = self.function(decorated, def, is_member);
            flags.set(BindingFlags::STATIC, decorated.has(&["classmethod", "staticmethod"]));
            if decorated.has(&["fixture"]) {
                self.bind_fixture(decorated, name.text(), result, def);
            }
            match decorators.first() {
                _ if decorated.has(&["setter", "deleter"]) => ExprId::NOTHING,
                _ if decorated.is_property() => result,
                Some(&outermost) if !is_member => {
                    let applied = self.out.apply(outermost, &[function]);
                    self.out.expr(Expr::Decorated { applied, original: function })
                }
                _ => function,
            }
        };
        self.out.owner = owner;
        // Overloads and a property's accessors add to a name; they do not replace it.
        let scope = self.out.scope;
        let adds = decorated.has(&["overload"])
            || self.out.bindings_of(scope, name.text()).iter().any(|&earlier| {
                self.out.facts[earlier]
                    .def
                    .is_some_and(|def| self.out.definition(def).flags.contains(DefFlags::OVERLOAD))
            });
        let binding =
            self.out.bind(scope, if adds { Reach::Everywhere } else { Reach::Flow }, name.text(), NAMES, value);
        binding.def = Some(def);
        binding.flags = flags;
    }

    fn define(&mut self, decorated: Decorated, name: Node, is_member: bool) -> DefId {
        let Decorated { whole, definition } = decorated;
        let kind = match name.text() {
            _ if definition.is(Kind::ClassDefinition) => DefKind::Class,
            _ if !is_member => DefKind::Function,
            "__init__" | "__new__" => DefKind::Constructor,
            _ if decorated.is_property() => DefKind::Property,
            _ => DefKind::Method,
        };
        let mut flags = self.flags_for(name.text(), is_member);
        let inert = ["overload", "staticmethod", "classmethod", "abstractmethod", "property", "override", "dataclass"];
        let is_test = kind.is_function() && name.text().starts_with("test") && !decorated.has(&["fixture"]);
        flags.set(DefFlags::TEST, is_test && !self.out.in_function());
        flags.set(DefFlags::OVERLOAD, decorated.has(&["overload"]));
        flags.set(DefFlags::ABSTRACT, decorated.has(&["abstractmethod"]));
        flags.set(DefFlags::DECORATED, decorated.decorators().any(|one| !inert.contains(&last_name(one))));
        if SET_UP_METHODS.contains(&name.text())
            || decorated.decorators().any(|one| one.text().contains("autouse=True"))
        {
            flags |= DefFlags::IMPLICIT;
        }
        let colon = definition.parts().filter(|part| part.text() == ":").last();
        let signature = Span { start: definition.start(), end: colon.map_or(name.end(), Node::start) };
        let def = self.out.define(NewDefinition { name: name.word(), kind, flags, span: whole.span(), signature });
        let first = definition.children_of(Field::Body).next();
        let first = first.map(|first| first.first().filter(|_| first.is(Kind::ExpressionStatement)).unwrap_or(first));
        if let Some(docstring) = first.filter(|first| first.is(Kind::String)) {
            self.out.definition_mut(def).doc = docstring.span();
        }
        def
    }

    fn decorator(&mut self, node: Node) -> ExprId {
        let decorator = self.expr(node);
        if !node.is(Kind::Call) {
            let call = self.out.begin_call(decorator);
            self.out.end_call(call, decorator, &[ExprId::UNKNOWN]);
        }
        decorator
    }

    fn bind_fixture(&mut self, decorated: Decorated, name: &str, value: ExprId, def: DefId) {
        let arguments =
            decorated.decorators().filter_map(Node::first).flat_map(|call| call.children_of(Field::Arguments));
        let renamed = arguments.filter(|argument| argument.field_text(Field::Name) == "name").last();
        let renamed = renamed.and_then(|argument| argument.field(Field::Value)?.child(Kind::StringContent));
        let globals = self.out.globals();
        self.out.declare(globals, renamed.map_or(name, Node::text), FIXTURES, value, Some(def));
    }

    /// The scope that nested code sees: a class body's names are hidden from the functions in it.
    fn lexical_scope(&self) -> ScopeId {
        let mut scopes = self.out.enclosing_scopes(self.out.scope);
        scopes.find(|&scope| self.out.scope_kind(scope) != ScopeKind::Members).unwrap_or(ScopeId::FILE)
    }

    /// Gives the function, and what it returns or, as a fixture, yields.
    fn function(&mut self, decorated: Decorated, def: DefId, is_member: bool) -> (ExprId, ExprId) {
        let node = decorated.definition;
        let (outer, lexical) = (self.out.scope, self.lexical_scope());
        let mut signature = Signature { is_overload: decorated.has(&["overload"]), ..Signature::default() };
        let generics = self.type_parameters(node.field(Field::TypeParameters), lexical);
        self.annotation_names.clear();
        let mut variables = self.parameters(node.field(Field::Parameters), &mut signature, None);
        let declared = node.field(Field::ReturnType).map(|annotation| self.annotation(annotation));
        signature.type_parameters = std::mem::take(&mut self.annotation_names);

        let class = self.frame.class;
        let mut receiver = self.frame.receiver.clone().filter(|_| !is_member);
        let is_positional = signature.parameters.first().is_some_and(|first| first.kind == ParameterKind::Required);
        if let Some(class) = class.filter(|_| is_member && is_positional && !decorated.has(&["staticmethod"])) {
            let this = self.out.expr(Expr::This(class));
            let name = node.field_text(Field::Name);
            let is_of_class = decorated.has(&["classmethod"]) || matches!(name, "__new__" | "__init_subclass__");
            variables[0].1 = Some(if is_of_class { self.out.expr(Expr::TypeObject(this)) } else { this });
            signature.takes_receiver = true;
            receiver = Some(variables[0].0.text().to_owned());
        }
        self.out.set_arity(def, signature.arity());
        let takes_fixtures = self.out.definition(def).flags.contains(DefFlags::TEST) || decorated.has(&["fixture"]);
        let frame = std::mem::replace(&mut self.frame, Frame { class, receiver, ..Frame::default() });
        self.out.scope = self.out.new_scope(Some(generics.unwrap_or(lexical)), ScopeKind::Function);
        self.out.begin_body();
        for (position, (name, declared)) in variables.into_iter().enumerate() {
            let is_receiver = position == 0 && signature.takes_receiver;
            let is_fixture = takes_fixtures && !is_receiver && !decorated.is_parametrized_by(name.text());
            let fixture = is_fixture.then(|| self.out.name_site(SiteKind::Value, name.word(), FIXTURES));
            self.bind_parameter(name, declared, fixture.unwrap_or_default());
        }
        let body = node.field(Field::Body);
        body.into_iter().for_each(|body| _ = self.block(body));
        let returned = self.out.end_body();
        let yields = std::mem::replace(&mut self.frame, frame).yields;
        self.out.scope = outer;

        // A body that returns nothing is often a placeholder for overrides that do.
        let returned = if returned == ExprId::NOTHING { ExprId::UNKNOWN } else { returned };
        let is_generator = !yields.is_empty();
        let yielded = self.out.union(&yields);
        let yielded = match declared {
            Some(iterator) if is_generator => self.element(iterator, node.has_token("async")),
            _ => yielded,
        };
        let result = declared.unwrap_or(returned);
        let returns = match () {
            () if decorated.has(&["contextmanager", "asynccontextmanager"]) => self.out.builtin("_Managed", &[yielded]),
            () if is_generator => declared.unwrap_or_else(|| self.out.builtin("_Iterator", &[yielded])),
            () if node.has_token("async") => self.out.builtin("_Awaitable", &[result]),
            () => result,
        };
        let is_yielding_fixture = is_generator && decorated.has(&["fixture"]);
        (self.out.function(Some(def), &signature, returns), if is_yielding_fixture { yielded } else { returns })
    }

    fn bind_parameter(&mut self, name: Node, declared: Option<ExprId>, otherwise: ExprId) {
        let binding = self.out.bind(self.out.scope, Reach::Flow, name.text(), NAMES, declared.unwrap_or(otherwise));
        binding.flags.set(BindingFlags::DECLARED, declared.is_some());
    }

    /// Fills in the signature, and gives each parameter's name with its type as a variable, if it has one.
    fn parameters<'t>(
        &mut self,
        list: Option<Node<'t>>,
        signature: &mut Signature,
        context: Option<ExprId>,
    ) -> Vec<(Node<'t>, Option<ExprId>)> {
        let mut variables = Vec::new();
        for (position, node) in list.into_iter().flat_map(Node::children).enumerate() {
            let pattern = if node.is(Kind::TypedParameter) { node.first() } else { node.field(Field::Name) };
            let pattern = pattern.unwrap_or(node);
            let name = pattern.first().unwrap_or(pattern);
            if !name.is(Kind::Identifier) {
                continue;
            }
            let declared = node.field(Field::Type).map(|annotation| self.annotation(annotation));
            self.optional(node.field(Field::Value));
            let ty = declared.unwrap_or_default();
            let (kind, variable) = match pattern.kind() {
                Kind::ListSplatPattern => (ParameterKind::Rest, Some(self.out.builtin("tuple", &[ty]))),
                Kind::DictionarySplatPattern => {
                    let key = self.out.builtin("str", &[]);
                    (ParameterKind::KeywordRest, Some(self.out.builtin("dict", &[key, ty])))
                }
                _ if node.field(Field::Value).is_some() => (ParameterKind::Optional, declared),
                _ if context.is_some() => {
                    (ParameterKind::Required, Some(self.out.contextual_parameter(context, position)))
                }
                _ => (ParameterKind::Required, declared),
            };
            signature.parameters.push(self.out.parameter(name.text(), kind, ty));
            variables.push((name, variable));
        }
        variables
    }

    pub(super) fn lambda(&mut self, node: Node, want: Want, def: Option<DefId>) -> ExprId {
        let mut signature = Signature::default();
        let context = self.out.wanted(want);
        let variables = self.parameters(node.field(Field::Parameters), &mut signature, context);
        let outer = self.out.scope;
        self.out.scope = self.out.new_scope(Some(self.lexical_scope()), ScopeKind::Function);
        self.out.begin_body();
        variables.into_iter().for_each(|(name, ty)| self.bind_parameter(name, ty, ExprId::UNKNOWN));
        let returns = self.optional(node.field(Field::Body));
        self.out.end_body();
        self.out.scope = outer;
        self.out.function(def, &signature, returns)
    }

    fn class(&mut self, node: Node, name: &str, def: DefId) -> ExprId {
        let (outer, lexical) = (self.out.scope, self.lexical_scope());
        self.annotation_names.clear();
        let generics = self.type_parameters(node.field(Field::TypeParameters), lexical);
        let (mut bases, mut type_parameters) = (Exprs::new(), std::mem::take(&mut self.annotation_names));
        let mut kind = ClassKind::Class;
        for base in node.children_of(Field::Superclasses) {
            if base.is(Kind::KeywordArgument) {
                self.optional(base.field(Field::Value));
                continue;
            }
            let instance = self.base_class(base);
            let mentioned = std::mem::take(&mut self.annotation_names);
            match last_name(base) {
                "Generic" => type_parameters.insert_from_slice(0, &mentioned),
                "Protocol" => {
                    kind = ClassKind::Interface;
                    type_parameters.insert_from_slice(0, &mentioned);
                }
                "object" | "ABC" => {}
                _ => {
                    bases.push(instance);
                    type_parameters.extend(mentioned.into_iter().filter(|_| base.is(Kind::Subscript)));
                }
            }
        }
        self.out.scope = generics.unwrap_or(lexical);
        let class = self.out.class(kind, name, Some(def));
        self.out.set_heritage(class, &type_parameters, &bases);
        self.out.scope = self.out.facts[class].members;
        let frame = std::mem::replace(&mut self.frame, Frame { class: Some(class), ..Frame::default() });
        node.field(Field::Body).into_iter().for_each(|body| _ = self.block(body));
        self.frame = frame;
        self.out.scope = outer;
        self.out.expr(Expr::Class(class))
    }

    /// Enters a scope for `[T, U: Bound]`, if there is such a list.
    pub(super) fn type_parameters(&mut self, list: Option<Node>, parent: ScopeId) -> Option<ScopeId> {
        let list = list?;
        self.out.scope = self.out.new_scope(Some(parent), ScopeKind::Block);
        for parameter in list.children().filter_map(Node::first) {
            let mut parts = parameter.children().filter(|_| parameter.is(Kind::ConstrainedType));
            let name = parts.next().unwrap_or(parameter);
            let listed = self.annotation_names.len();
            let bound = parts.next().map_or(ExprId::UNKNOWN, |bound| self.annotation(bound));
            self.annotation_names.truncate(listed);
            let name = self.out.type_parameter(name.text(), bound, None);
            self.annotation_names.push(name);
        }
        Some(self.out.scope)
    }
}
