//! Imports, classes and their members.

use girder_model::{
    BindingFlags, ClassId, ClassKind, DefFlags, DefId, DefKind, Expr, ExprId, GlobKind, ParameterKind, ScopeId,
    SiteKind, Spaces, Span, Subject,
};

use super::{CONSTRUCTOR, Field, Kind, Lowering, Node};
use crate::builder::{Exprs, NewDefinition, ScopeKind, Signature, Want};
use crate::syntax::Word;

const TEST_ANNOTATIONS: &[&str] = &["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"];
const INERT_ANNOTATIONS: &[&str] =
    &["Override", "Deprecated", "SuppressWarnings", "SafeVarargs", "FunctionalInterface"];
const CALLED_BY_THE_RUNTIME: &[&str] = &[
    "main",
    "equals",
    "hashCode",
    "toString",
    "finalize",
    "readObject",
    "writeObject",
    "readResolve",
    "writeReplace",
    "serialVersionUID",
    "serialPersistentFields",
    "setUp",
    "tearDown",
];

fn has_modifier(node: Node, modifier: &str) -> bool {
    node.child(Kind::Modifiers).is_some_and(|modifiers| modifiers.has_token(modifier))
}

fn annotation_names(node: Node<'_>) -> impl Iterator<Item = &str> {
    let annotations = node.child(Kind::Modifiers).into_iter().flat_map(Node::children);
    annotations.filter_map(|annotation| annotation.field_text(Field::Name).rsplit('.').next())
}

impl Lowering<'_, '_> {
    pub(super) fn package(&mut self, node: Node) {
        let Some(name) = node.children().last().map(Node::text) else { return };
        self.out.header.package = Some(name.to_owned());
        let package = self.out.import(name);
        self.out.glob(ScopeId::FILE, package, GlobKind::Private);
    }

    pub(super) fn import(&mut self, node: Node) {
        let Some(path) = node.first() else { return };
        let mut names: Vec<Node> = path.descendants().filter(|part| part.is(Kind::Identifier)).collect();
        let is_on_demand = node.child(Kind::Asterisk).is_some();
        let imported = if is_on_demand { None } else { names.pop() };
        let in_package = names.iter().take_while(|name| !name.text().starts_with(char::is_uppercase)).count();
        let package = names[..in_package].iter().map(|name| name.text()).collect::<Vec<_>>().join(".");
        let package = self.out.import(if names.is_empty() { path.text() } else { &package });
        let owner = names[in_package..]
            .iter()
            .fold(package, |outer, name| self.out.member_site(SiteKind::Import, outer, name.word(), Spaces::TYPE));
        let Some(name) = imported else { return self.out.glob(self.on_demand, owner, GlobKind::Private) };
        let spaces =
            if node.has_token("static") { Spaces::TYPE | Spaces::FIELD | Spaces::METHOD } else { Spaces::TYPE };
        let value = self.out.member_site(SiteKind::Import, owner, name.word(), spaces);
        let binding = self.out.alias(ScopeId::FILE, name.text(), value);
        binding.spaces = spaces;
        binding.flags |= BindingFlags::PRIVATE;
    }

    fn is_in_interface(&self) -> bool {
        self.classes.last().is_some_and(|&class| self.out.facts[class].kind == ClassKind::Interface)
    }

    fn define(&mut self, node: Node, name: Word, kind: DefKind) -> DefId {
        let is_public = has_modifier(node, "public") || has_modifier(node, "protected") || self.is_in_interface();
        let is_old_test = name.text.starts_with("test") && is_public && node.field_text(Field::Parameters) == "()";
        let is_test = kind == DefKind::Method
            && (is_old_test || annotation_names(node).any(|name| TEST_ANNOTATIONS.contains(&name)));
        let is_set_up = annotation_names(node).any(|name| name.starts_with("Before") || name.starts_with("After"));
        let mut flags = DefFlags::empty();
        flags.set(DefFlags::EXPORTED, is_public || kind == DefKind::Variant);
        flags.set(DefFlags::MEMBER, !kind.is_type());
        flags.set(DefFlags::TEST, is_test && node.field(Field::Body).is_some());
        flags.set(
            DefFlags::ABSTRACT,
            kind == DefKind::Method && node.field(Field::Body).is_none() && !has_modifier(node, "native"),
        );
        flags.set(DefFlags::IMPLICIT, is_set_up || CALLED_BY_THE_RUNTIME.contains(&name.text));
        flags.set(
            DefFlags::DECORATED,
            !is_test && annotation_names(node).any(|name| !INERT_ANNOTATIONS.contains(&name)),
        );
        let is_annotation = |part: &Node| matches!(part.kind(), Kind::Annotation | Kind::MarkerAnnotation);
        let mut header =
            node.parts().flat_map(|part| if part.is(Kind::Modifiers) { part.parts().collect() } else { vec![part] });
        let start = header.find(|part| !is_annotation(part)).map_or(node.start(), Node::start);
        let signature = Span { start, end: node.field(Field::Body).map_or(node.end(), Node::start) };
        let def = self.out.define(NewDefinition { name, kind, flags, span: node.span(), signature });
        let owner = self.out.own(Some(def));
        self.optional(node.child(Kind::Modifiers));
        self.out.owner = owner;
        def
    }

    fn bind_member(&mut self, node: Node, name: &str, spaces: Spaces, value: ExprId, def: Option<DefId>) {
        let scope = self.classes.last().map_or(ScopeId::FILE, |&class| self.out.facts[class].members);
        let binding = self.out.declare(scope, name, spaces, value, def);
        binding.flags.set(BindingFlags::STATIC, has_modifier(node, "static"));
        binding.flags.set(BindingFlags::PRIVATE, has_modifier(node, "private"));
    }

    pub(super) fn type_declaration(&mut self, node: Node, is_member: bool) {
        let Some(name) = node.field(Field::Name) else { return };
        let (kind, class_kind) = match node.kind() {
            Kind::InterfaceDeclaration | Kind::AnnotationTypeDeclaration => (DefKind::Interface, ClassKind::Interface),
            Kind::EnumDeclaration => (DefKind::Enum, ClassKind::Class),
            _ => (DefKind::Class, ClassKind::Class),
        };
        let def = self.define(node, name.word(), kind);
        let class = self.out.class(class_kind, name.text(), Some(def));
        let value = self.out.expr(Expr::Class(class));
        if is_member {
            self.bind_member(node, name.text(), Spaces::TYPE, value, Some(def));
        } else {
            self.out.declare(self.out.scope, name.text(), Spaces::TYPE, value, Some(def));
        }
        if self.out.scope == ScopeId::FILE {
            self.out.publish(Subject::PackageName, name.text(), None);
        }
        let (owner, outer) = (self.out.own(Some(def)), self.out.enter(ScopeKind::Block));
        let type_parameters = self.type_parameters(node);
        let interfaces = node.field(Field::Interfaces).or(node.child(Kind::ExtendsInterfaces)).and_then(Node::first);
        let written = node.children_of(Field::Superclass).chain(interfaces.into_iter().flat_map(Node::children));
        let mut bases: Exprs = written.map(|base| self.ty(base)).collect();
        if kind == DefKind::Enum {
            bases.insert(0, self.out.builtin("Enum", &[]));
        } else if node.field(Field::Superclass).is_none() && name.text() != "Object" {
            bases.push(self.out.builtin("Object", &[]));
        }
        self.out.set_heritage(class, &type_parameters, &bases);
        self.class_body(node, node.field(Field::Body), class);
        (self.out.owner, self.out.scope) = (owner, outer);
    }

    /// An instance of a class with no name that extends or implements `base`.
    pub(super) fn anonymous_class(&mut self, node: Node, body: Node, base: ExprId) -> ExprId {
        let class = self.out.class(ClassKind::Class, "", None);
        self.out.set_heritage(class, &[], &[base]);
        self.class_body(node, Some(body), class);
        self.out.instance_of_class(class)
    }

    /// Code in a class sees its members by their bare names, inherited ones too.
    fn class_body(&mut self, node: Node, body: Option<Node>, class: ClassId) {
        let (outer, members) = (self.out.scope, self.out.facts[class].members);
        self.out.scope_mut(members).parent = Some(outer);
        self.out.scope = self.out.new_scope(Some(members), ScopeKind::Block);
        let this = self.out.expr(Expr::This(class));
        self.out.glob(self.out.scope, this, GlobKind::Private);
        self.classes.push(class);
        let components = self.record_components(node);
        body.into_iter().for_each(|body| self.members(body, &components));
        if node.is(Kind::EnumDeclaration) {
            let one = self.out.instance_of_class(class);
            let all = self.array_of(one, 1);
            self.generated_method("values", &Signature::default(), all);
            let by_name = Signature {
                parameters: [self.out.parameter("", ParameterKind::Required, ExprId::UNKNOWN)].into_iter().collect(),
                ..Signature::default()
            };
            self.generated_method("valueOf", &by_name, one);
        }
        // Constructors are not inherited, so one that is not written must still be found here.
        if self.out.bindings_of(members, CONSTRUCTOR).is_empty() {
            let constructor = self.out.function(None, &components, ExprId::NOTHING);
            self.out.declare(members, CONSTRUCTOR, Spaces::VALUE, constructor, None);
        }
        for component in components.parameters {
            let name = self.out.facts.names.get(component.name).text.to_owned();
            if let [field] = self.out.bindings_of(members, &name)[..] {
                let def = self.out.facts[field].def;
                let accessor = self.out.function(def, &Signature::default(), component.ty);
                self.out.declare(members, &name, Spaces::METHOD, accessor, def);
            }
        }
        self.classes.pop();
        self.out.scope = outer;
    }

    fn generated_method(&mut self, name: &str, signature: &Signature, returns: ExprId) {
        let Some(&class) = self.classes.last() else { return };
        let function = self.out.function(self.out.facts[class].def, signature, returns);
        self.out.declare(self.out.facts[class].members, name, Spaces::METHOD, function, None).flags =
            BindingFlags::STATIC;
    }

    /// Binds a record's fields, and gives the signature of the constructor that takes them.
    fn record_components(&mut self, node: Node) -> Signature {
        let mut signature = Signature::default();
        for component in node.children_of(Field::Parameters) {
            let Some((name, kind, ty)) = self.formal(component) else { continue };
            let def = self.define(component, name.word(), DefKind::Field);
            self.bind_member(component, name.text(), Spaces::FIELD, ty, Some(def));
            signature.parameters.push(self.out.parameter(name.text(), kind, ty));
        }
        signature
    }

    fn members(&mut self, body: Node, components: &Signature) {
        for member in body.children() {
            match member.kind() {
                Kind::EnumBodyDeclarations => self.members(member, components),
                Kind::EnumConstant => self.enum_constant(member),
                Kind::FieldDeclaration | Kind::ConstantDeclaration => self.fields(member),
                Kind::MethodDeclaration | Kind::ConstructorDeclaration | Kind::AnnotationTypeElementDeclaration => {
                    self.method(member, None)
                }
                Kind::CompactConstructorDeclaration => self.method(member, Some(components)),
                Kind::ClassDeclaration
                | Kind::InterfaceDeclaration
                | Kind::EnumDeclaration
                | Kind::RecordDeclaration
                | Kind::AnnotationTypeDeclaration => self.type_declaration(member, true),
                _ => drop(self.expr(member)),
            }
        }
    }

    fn enum_constant(&mut self, node: Node) {
        let (Some(name), Some(&class)) = (node.field(Field::Name), self.classes.last()) else { return };
        let def = self.define(node, name.word(), DefKind::Variant);
        let owner = self.out.own(Some(def));
        let (enumeration, instance) = (self.out.expr(Expr::Class(class)), self.out.instance_of_class(class));
        let constructor = self.out.member(enumeration, CONSTRUCTOR, Spaces::VALUE);
        self.out.site(SiteKind::Value, name.word(), constructor);
        self.finish_call(node, constructor, constructor);
        node.field(Field::Body).into_iter().for_each(|body| _ = self.anonymous_class(node, body, instance));
        self.out.owner = owner;
        self.bind_member(node, name.text(), Spaces::FIELD, instance, Some(def));
    }

    fn fields(&mut self, node: Node) {
        let is_constant =
            node.is(Kind::ConstantDeclaration) || (has_modifier(node, "static") && has_modifier(node, "final"));
        for declarator in node.fields(Field::Declarator) {
            let Some(name) = declarator.field(Field::Name).filter(|_| self.out.budget.check().is_ok()) else {
                continue;
            };
            let def = self.define(node, name.word(), if is_constant { DefKind::Constant } else { DefKind::Field });
            let owner = self.out.own(Some(def));
            let ty = self.declared_type(node, declarator);
            declarator.field(Field::Value).into_iter().for_each(|value| _ = self.wanted_expr(value, Want::Type(ty)));
            self.out.owner = owner;
            self.bind_member(node, name.text(), Spaces::FIELD, ty, Some(def));
        }
    }

    /// A parameter's name, its kind, and the type of each argument that it takes.
    pub(super) fn formal<'t>(&mut self, node: Node<'t>) -> Option<(Node<'t>, ParameterKind, ExprId)> {
        self.optional(node.child(Kind::Modifiers));
        if node.is(Kind::SpreadParameter) {
            let ty = self.ty(node.children().find(|part| !part.is(Kind::Modifiers))?);
            return Some((node.child(Kind::VariableDeclarator)?.field(Field::Name)?, ParameterKind::Rest, ty));
        }
        Some((node.field(Field::Name)?, ParameterKind::Required, self.declared_type(node, node)))
    }

    pub(super) fn method(&mut self, node: Node, implied: Option<&Signature>) {
        let Some(name) = node.field(Field::Name) else { return };
        let is_constructor = node.field(Field::Type).is_none();
        let def = self.define(node, name.word(), if is_constructor { DefKind::Constructor } else { DefKind::Method });
        let (owner, outer) = (self.out.own(Some(def)), self.out.enter(ScopeKind::Block));
        let mut signature = Signature { type_parameters: self.type_parameters(node), ..Signature::default() };
        signature.parameters.extend(implied.into_iter().flat_map(|implied| implied.parameters.iter().copied()));
        for parameter in node.children_of(Field::Parameters) {
            let Some((name, kind, ty)) = self.formal(parameter) else { continue };
            signature.parameters.push(self.out.parameter("", kind, ty));
            let variable = self.array_of(ty, usize::from(kind == ParameterKind::Rest));
            self.bind_variable(name.text(), variable);
        }
        let returns = if is_constructor { ExprId::NOTHING } else { self.declared_type(node, node) };
        node.child(Kind::Throws).into_iter().flat_map(Node::children).for_each(|thrown| _ = self.ty(thrown));
        let outer_returns = std::mem::replace(&mut self.returns, Want::Type(returns));
        self.out.begin_body();
        self.optional(node.field(Field::Body));
        self.out.end_body();
        (self.out.owner, self.out.scope, self.returns) = (owner, outer, outer_returns);
        self.out.set_arity(def, signature.arity());
        let function = self.out.function(Some(def), &signature, returns);
        let (name, spaces) = if is_constructor { (CONSTRUCTOR, Spaces::VALUE) } else { (name.text(), Spaces::METHOD) };
        self.bind_member(node, name, spaces, function, Some(def));
    }
}
