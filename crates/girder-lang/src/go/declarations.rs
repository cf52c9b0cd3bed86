//! Declarations and types.

use girder_model::{
    BindingFlags, ClassId, ClassKind, DefFlags, DefId, DefKind, Expr, ExprId, GlobKind, ParameterKind, ScopeId,
    SiteKind, Spaces, Span, Subject,
};

use super::{Field, Kind, Lowering, NAMES, Node, type_name};
use crate::builder::{Exprs, NewDefinition, Reach, ScopeKind, Signature};
use crate::syntax::Word;

const SUITE_METHODS: &[&str] =
    &["Test", "SetupSuite", "SetupTest", "SetupSubTest", "TearDown", "BeforeTest", "AfterTest"];

impl Lowering<'_, '_> {
    pub(super) fn import(&mut self, spec: Node) {
        let Some(literal) = spec.field(Field::Path) else { return };
        let path = literal.text().trim_matches(['"', '`']);
        let module = self.out.import(path);
        self.out.site(SiteKind::Import, Word { text: path, at: literal.start() }, module);
        match spec.field_text(Field::Name) {
            "_" => {}
            "." => self.out.glob(ScopeId::FILE, module, GlobKind::Private),
            "" => {
                self.out.alias(ScopeId::FILE, usual_name(path), module).flags |= BindingFlags::PRIVATE;
                self.out.glob(ScopeId::FILE, module, GlobKind::DeclaredName);
            }
            alias => self.out.alias(ScopeId::FILE, alias, module).flags |= BindingFlags::PRIVATE,
        }
    }

    pub(super) fn define(&mut self, name: Node, kind: DefKind, span: Span, signature_end: u32) -> DefId {
        let mut flags = DefFlags::empty();
        flags.set(DefFlags::EXPORTED, name.text().starts_with(char::is_uppercase));
        flags.set(DefFlags::MEMBER, matches!(kind, DefKind::Method | DefKind::Field));
        if kind == DefKind::Function && !self.out.in_function() {
            let rest = ["Test", "Fuzz", "Example"].iter().find_map(|prefix| name.text().strip_prefix(prefix));
            let is_implicit = matches!(name.text(), "main" | "init" | "TestMain");
            flags.set(DefFlags::IMPLICIT, is_implicit);
            flags.set(DefFlags::TEST, !is_implicit && rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase)));
        }
        // A suite's methods are found by reflection, from the test function that is given their type.
        if kind == DefKind::Method && SUITE_METHODS.iter().any(|start| name.text().starts_with(start)) {
            flags |= DefFlags::IMPLICIT;
        }
        let signature = Span { start: span.start, end: signature_end };
        self.out.define(NewDefinition { name: name.word(), kind, flags, span, signature })
    }

    /// The package sees a top-level name; a local one is seen by what follows it.
    pub(super) fn bind(&mut self, name: &str, value: ExprId, def: Option<DefId>) {
        if self.out.scope == ScopeId::FILE {
            self.out.publish(Subject::PackageName, name, None);
            self.out.declare(ScopeId::FILE, name, NAMES, value, def);
        } else if name != "_" {
            self.out.bind(self.out.scope, Reach::Onward, name, NAMES, value).def = def;
        }
    }

    pub(super) fn function_declaration(&mut self, node: Node) {
        let Some(name) = node.field(Field::Name) else { return };
        let receiver = node.children_of(Field::Receiver).next();
        let kind = if receiver.is_some() { DefKind::Method } else { DefKind::Function };
        let def = self.define(name, kind, node.span(), node.field(Field::Body).map_or(node.end(), Node::start));
        let (owner, outer) = (self.out.own(Some(def)), self.out.enter(ScopeKind::Block));
        let extension = receiver.and_then(|receiver| self.extension(receiver, def));
        let function = self.function(node, Some(def));
        (self.out.owner, self.out.scope) = (owner, outer);
        match extension {
            Some(class) => self.bind_method(class, name.text(), function, def),
            None if receiver.is_none() => self.bind(name.text(), function, Some(def)),
            None => {}
        }
    }

    fn bind_method(&mut self, class: ClassId, name: &str, function: ExprId, def: DefId) {
        self.out.declare(self.out.facts[class].members, name, Spaces::VALUE | Spaces::METHOD, function, Some(def));
    }

    /// A method extends its receiver's type, whose type parameters it names afresh.
    fn extension(&mut self, receiver: Node, def: DefId) -> Option<ClassId> {
        let written = receiver.field(Field::Type)?;
        let name = type_name(written)?;
        let parameters =
            written.descendants().filter(|part| part.is(Kind::TypeIdentifier) && part.start() > name.start());
        let type_parameters: Exprs =
            parameters.map(|one| self.out.type_parameter(one.text(), ExprId::UNKNOWN, None)).collect();
        let subject = self.ty(written);
        let class = self.out.class(ClassKind::Extension, "", None);
        self.out.set_heritage(class, &type_parameters, &[]);
        self.out.class_mut(class).subject = Some(subject);
        self.out.publish(Subject::ExtensionOf, name.text(), class);
        self.out.set_label(def, format!("{}.{}", name.text(), self.out.definition(def).name));
        receiver.field(Field::Name).into_iter().for_each(|variable| self.bind(variable.text(), subject, None));
        Some(class)
    }

    /// Anything with parameters: a declaration, a literal, a function type or an interface's method.
    pub(super) fn function(&mut self, node: Node, def: Option<DefId>) -> ExprId {
        let outer = self.out.enter(ScopeKind::Block);
        let mut signature = Signature { type_parameters: self.type_parameters(node), ..Signature::default() };
        let mut variables = Vec::new();
        for (name, kind, ty) in self.declared(node.field(Field::Parameters)) {
            signature.parameters.push(self.out.parameter("", kind, ty));
            variables.push((name, if kind == ParameterKind::Rest { self.out.builtin("_slice", &[ty]) } else { ty }));
        }
        let results: Exprs = match node.field(Field::Result) {
            Some(single) if !single.is(Kind::ParameterList) => Exprs::from_slice(&[self.ty(single)]),
            list => {
                let results = self.declared(list);
                variables.extend(results.iter().map(|&(name, _, ty)| (name, ty)));
                results.iter().map(|&(.., ty)| ty).collect()
            }
        };
        if let Some(body) = node.field(Field::Body) {
            self.out.begin_body();
            variables.into_iter().filter(|(name, _)| !name.is_empty()).for_each(|(name, ty)| self.bind(name, ty, None));
            self.visit_children(body);
            self.out.end_body();
        }
        self.out.scope = outer;
        def.into_iter().for_each(|def| self.out.definition_mut(def).arity = Some(with_spread_results(&signature)));
        let returns = if let [only] = results[..] { only } else { self.out.listed(Expr::Tuple, &results) };
        self.out.function(def, &signature, returns)
    }

    fn declared<'t>(&mut self, list: Option<Node<'t>>) -> Vec<(&'t str, ParameterKind, ExprId)> {
        let mut declared = Vec::new();
        for group in list.into_iter().flat_map(Node::children) {
            let ty = self.field_type(group, Field::Type);
            let kind = if group.is(Kind::VariadicParameterDeclaration) {
                ParameterKind::Rest
            } else {
                ParameterKind::Required
            };
            let names = group.fields(Field::Name).map(Node::text);
            declared.extend(names.chain(group.field(Field::Name).is_none().then_some("")).map(|name| (name, kind, ty)));
        }
        declared
    }

    fn type_parameters(&mut self, node: Node) -> Exprs {
        let mut names = Exprs::new();
        for group in node.children_of(Field::TypeParameters) {
            let bound = self.field_type(group, Field::Type);
            names.extend(group.fields(Field::Name).map(|name| self.out.type_parameter(name.text(), bound, None)));
        }
        names
    }

    /// The specs of `var`, `const` and `type`. One that stands alone takes in the keyword, and the comment above it.
    pub(super) fn specs(&mut self, declaration: Node) {
        let is_spec =
            |node: &Node| matches!(node.kind(), Kind::VarSpec | Kind::ConstSpec | Kind::TypeSpec | Kind::TypeAlias);
        let list = declaration.first().filter(|first| !is_spec(first)).unwrap_or(declaration);
        let mut previous_type = ExprId::UNKNOWN;
        for spec in list.children().filter(is_spec) {
            let span = if list.has_token("(") { spec.span() } else { declaration.span() };
            if matches!(spec.kind(), Kind::TypeSpec | Kind::TypeAlias) {
                self.type_spec(spec, span);
            } else {
                previous_type = self.value_spec(spec, span, previous_type);
            }
        }
    }

    /// A constant with neither type nor value repeats the one before it.
    fn value_spec(&mut self, spec: Node, span: Span, previous_type: ExprId) -> ExprId {
        let names: Vec<Node> = spec.fields(Field::Name).collect();
        let is_function = spec.children_of(Field::Value).map(Node::kind).eq([Kind::FuncLiteral]);
        let kind = match spec.kind() {
            _ if is_function => DefKind::Function,
            Kind::ConstSpec => DefKind::Constant,
            _ => DefKind::Variable,
        };
        let is_definition = is_function || self.out.scope == ScopeId::FILE;
        let body = spec.children_of(Field::Value).next().and_then(|value| value.field(Field::Body));
        let mut define = |name: &Node| self.define(*name, kind, span, body.map_or(span.end, Node::start));
        let defs: Vec<_> =
            names.iter().map(|name| (is_definition && name.text() != "_").then(|| define(name))).collect();
        let owner = self.out.own(defs.first().copied().flatten());
        let declared = spec.field(Field::Type).map(|ty| self.ty(ty));
        let values = spec.field(Field::Value).map(|values| self.assigned(values, names.len()));
        self.out.owner = owner;
        let mut ty = previous_type;
        for (position, (name, def)) in names.iter().zip(defs).enumerate() {
            ty = declared.or(values.as_ref().map(|values| values[position])).unwrap_or(previous_type);
            self.bind(name.text(), ty, def);
        }
        ty
    }

    fn type_spec(&mut self, spec: Node, span: Span) {
        let (Some(name), Some(written)) = (spec.field(Field::Name), spec.field(Field::Type)) else { return };
        let (kind, class_kind) = match written.kind() {
            _ if spec.is(Kind::TypeAlias) => (DefKind::Alias, ClassKind::Alias),
            Kind::InterfaceType => (DefKind::Interface, ClassKind::Interface),
            Kind::StructType => (DefKind::Struct, ClassKind::Class),
            _ => (DefKind::Alias, ClassKind::Class),
        };
        let brace = written.text().find('{').filter(|_| kind != DefKind::Alias);
        let def = self.define(name, kind, span, brace.map_or(span.end, |brace| written.start() + brace as u32));
        let class = self.out.class(class_kind, name.text(), Some(def));
        let value = self.out.expr(Expr::Class(class));
        self.bind(name.text(), value, Some(def));
        let (owner, outer) = (self.out.own(Some(def)), self.out.enter(ScopeKind::Block));
        let type_parameters = self.type_parameters(spec);
        let bases = if kind == DefKind::Alias {
            self.out.class_mut(class).subject = Some(self.ty(written));
            Exprs::new()
        } else {
            self.members(written, class)
        };
        self.out.set_heritage(class, &type_parameters, &bases);
        (self.out.owner, self.out.scope) = (owner, outer);
    }

    /// Fills in a struct or an interface, and gives what it embeds.
    fn members(&mut self, written: Node, class: ClassId) -> Exprs {
        let list = written.first().filter(|_| written.is(Kind::StructType)).unwrap_or(written);
        let (members, is_named) = (self.out.facts[class].members, self.out.facts[class].def.is_some());
        let mut embedded = Exprs::new();
        for member in list.children() {
            match (member.kind(), member.field(Field::Name)) {
                (Kind::MethodElem, Some(name)) => {
                    let def = self.define(name, DefKind::Method, member.span(), member.end());
                    self.out.definition_mut(def).flags |= DefFlags::ABSTRACT;
                    let owner = self.out.own(Some(def));
                    let function = self.function(member, Some(def));
                    self.out.owner = owner;
                    self.bind_method(class, name.text(), function, def);
                }
                (_, Some(_)) => {
                    let mut define =
                        |name| (name, is_named.then(|| self.define(name, DefKind::Field, member.span(), member.end())));
                    let fields: Vec<_> = member.fields(Field::Name).map(&mut define).collect();
                    let owner = self.out.own(fields.first().and_then(|&(_, def)| def));
                    let ty = self.field_type(member, Field::Type);
                    self.out.owner = owner;
                    fields
                        .into_iter()
                        .for_each(|(name, def)| _ = self.out.declare(members, name.text(), Spaces::FIELD, ty, def));
                }
                (_, None) => {
                    let base = member.field(Field::Type).unwrap_or(member);
                    let ty = self.ty(base);
                    if let Some(name) = type_name(base).filter(|name| !matches!(name.text(), "any" | "comparable")) {
                        embedded.push(ty);
                        self.out.declare(members, name.text(), Spaces::FIELD, ty, None);
                    }
                }
            }
        }
        embedded
    }

    pub(super) fn field_type(&mut self, node: Node, field: Field) -> ExprId {
        node.field(field).map_or(ExprId::UNKNOWN, |ty| self.ty(ty))
    }

    /// A value of the type that `node` names.
    pub(super) fn ty(&mut self, node: Node) -> ExprId {
        match node.kind() {
            Kind::PointerType | Kind::ParenthesizedType | Kind::TypeElem | Kind::TypeConstraint => {
                let members: Exprs = node.children().map(|inner| self.ty(inner)).collect();
                self.out.union(&members)
            }
            Kind::SliceType | Kind::ArrayType | Kind::ImplicitLengthArrayType | Kind::ChannelType => {
                self.optional(node.field(Field::Length));
                let is_channel = node.is(Kind::ChannelType);
                let element = self.field_type(node, if is_channel { Field::Value } else { Field::Element });
                self.out.builtin(if is_channel { "_channel" } else { "_slice" }, &[element])
            }
            Kind::MapType => {
                let arguments = [self.field_type(node, Field::Key), self.field_type(node, Field::Value)];
                self.out.builtin("_map", &arguments)
            }
            Kind::FunctionType => self.function(node, None),
            Kind::InterfaceType if node.first().is_none() => ExprId::UNKNOWN,
            Kind::StructType | Kind::InterfaceType => {
                let class = self.out.class(
                    if node.is(Kind::StructType) { ClassKind::Class } else { ClassKind::Interface },
                    "",
                    None,
                );
                let embedded = self.members(node, class);
                self.out.set_heritage(class, &[], &embedded);
                self.out.instance_of_class(class)
            }
            Kind::GenericType => {
                let generic = node.field(Field::Type).map_or(ExprId::UNKNOWN, |name| self.type_path(name));
                let arguments = self.type_arguments(node);
                self.out.instance(generic, &arguments)
            }
            _ => {
                let class = self.type_path(node);
                self.out.instance(class, &[])
            }
        }
    }

    pub(super) fn type_arguments(&mut self, node: Node) -> Exprs {
        node.children_of(Field::TypeArguments).map(|argument| self.ty(argument)).collect()
    }

    pub(super) fn type_path(&mut self, node: Node) -> ExprId {
        match (node.kind(), node.field(Field::Name)) {
            (Kind::QualifiedType, Some(name)) => {
                let package = self.out.name(node.field_text(Field::Package), NAMES);
                self.out.member_site(SiteKind::Type, package, name.word(), NAMES)
            }
            (Kind::TypeIdentifier, _) => self.out.name_site(SiteKind::Type, node.word(), NAMES),
            _ => self.expr(node),
        }
    }
}

/// One argument may be a call that returns them all.
fn with_spread_results(signature: &Signature) -> girder_model::Arity {
    let arity = signature.arity();
    girder_model::Arity { min: arity.min.min(1), ..arity }
}

/// What a package with this path most likely calls itself. One of the project's is asked instead.
fn usual_name(path: &str) -> &str {
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    let last = last.trim_start_matches("go-").trim_start_matches("go.").trim_end_matches("-go");
    last.split('.').next().and_then(|stem| stem.rsplit('-').next()).unwrap_or(last)
}
