//! Items: functions, types, traits and their implementations.

use girder_model::{
    Binding, BindingFlags, ClassId, ClassKind, DefFlags, DefId, DefKind, Expr, ExprId, ParameterKind, ScopeId,
    SiteKind, Spaces, Span, Subject,
};

use super::attributes::Attributes;
use super::{Field, Kind, Lowering, Node, last_name};
use crate::builder::{Exprs, NewDefinition, Reach, ScopeKind, Signature, Want};
use crate::syntax::Word;

impl Lowering<'_, '_> {
    /// Lowers the contents of a file, a block or a body of items, and gives the value of its last expression.
    pub(super) fn statements(&mut self, list: Node, want: Want) -> ExprId {
        let mut attributes = Attributes::default();
        let mut value = ExprId::PLAIN;
        let mut nodes =
            list.children().filter(|node| !matches!(node.kind(), Kind::Label | Kind::InnerAttributeItem)).peekable();
        while let Some(node) = nodes.next() {
            if node.is(Kind::AttributeItem) {
                attributes.push(node);
                continue;
            }
            let attributes = std::mem::take(&mut attributes);
            let was_dormant = self.out.is_dormant;
            self.out.is_dormant |= attributes.is_dormant();
            let result = self.statement(node, &attributes, if nodes.peek().is_none() { want } else { Want::Anything });
            self.out.is_dormant = was_dormant;
            if value != ExprId::NOTHING {
                value = result;
            }
        }
        value
    }

    fn statement(&mut self, node: Node, attributes: &Attributes, want: Want) -> ExprId {
        match node.kind() {
            Kind::FunctionItem | Kind::FunctionSignatureItem => self.function(node, attributes),
            Kind::StructItem | Kind::UnionItem | Kind::EnumItem => self.data_type(node, attributes),
            Kind::TraitItem => self.trait_item(node, attributes),
            Kind::ImplItem => self.impl_item(node, attributes),
            Kind::TypeItem | Kind::AssociatedType => self.type_item(node, attributes),
            Kind::ConstItem | Kind::StaticItem => self.constant(node, attributes),
            Kind::ModItem => self.module(node, attributes),
            Kind::UseDeclaration => self.use_declaration(node),
            Kind::ExternCrateDeclaration => self.extern_crate(node),
            Kind::MacroDefinition => self.macro_definition(node, attributes),
            Kind::LetDeclaration => self.let_declaration(node),
            Kind::ForeignModItem => {
                node.field(Field::Body).into_iter().for_each(|body| _ = self.statements(body, want))
            }
            Kind::ExpressionStatement => {
                let value = node.first().map_or(ExprId::PLAIN, |inner| self.statement(inner, attributes, want));
                return if node.has_token(";") && value != ExprId::NOTHING { ExprId::PLAIN } else { value };
            }
            _ => return self.wanted_expr(node, want),
        }
        ExprId::PLAIN
    }

    pub(super) fn define(&mut self, node: Node, name: Word, kind: DefKind, attributes: &Attributes) -> DefId {
        let is_member = self.container.is_some() || matches!(kind, DefKind::Field | DefKind::Variant);
        let is_of_trait = self.container.is_some_and(|class| self.is_trait_or_its_impl(class));
        let mut flags = attributes.flags();
        flags.set(DefFlags::MEMBER, is_member);
        flags.set(
            DefFlags::EXPORTED,
            is_of_trait
                || kind == DefKind::Variant
                || attributes.has("macro_export")
                || node.child(Kind::VisibilityModifier).is_some(),
        );
        flags.set(DefFlags::IMPLICIT, name.text == "main" && self.out.scope == ScopeId::FILE);
        flags.set(
            DefFlags::ABSTRACT,
            is_member && matches!(node.kind(), Kind::FunctionSignatureItem | Kind::AssociatedType),
        );
        let body = node.field(Field::Body).filter(|body| !body.is(Kind::OrderedFieldDeclarationList));
        let end = if kind == DefKind::Macro {
            name.at + name.text.len() as u32
        } else {
            body.map_or(node.end(), Node::start)
        };
        let signature = Span { start: node.start(), end };
        let def = self.out.define(NewDefinition { name, kind, flags, span: attributes.span_with(node), signature });
        let owner = self.out.own(Some(def));
        attributes
            .all()
            .filter_map(|(_, one)| one.field(Field::Arguments))
            .for_each(|arguments| self.paths_in_attribute(arguments));
        self.out.owner = owner;
        def
    }

    fn is_trait_or_its_impl(&self, class: ClassId) -> bool {
        self.out.facts[class].kind == ClassKind::Interface || self.out.facts[class].bases.len > 0
    }

    /// Binds an item in the trait or `impl` around it, or else in the current scope.
    pub(super) fn bind_item(
        &mut self,
        node: Node,
        name: &str,
        spaces: Spaces,
        value: ExprId,
        def: Option<DefId>,
    ) -> &mut Binding {
        let scope = self.container.map_or(self.out.scope, |class| self.out.facts[class].members);
        if let Some(class) = self.container.filter(|&class| self.out.facts[class].kind == ClassKind::Interface) {
            self.out.publish(Subject::InterfaceWith, name, class);
        }
        let (is_dormant, guard) = (self.out.is_dormant, self.out.guard);
        let binding = self.out.declare(scope, name, spaces, value, def);
        binding.guard = guard;
        binding.flags.set(BindingFlags::PRIVATE, node.child(Kind::VisibilityModifier).is_none());
        binding.flags.set(BindingFlags::DORMANT, is_dormant);
        binding
    }

    /// Runs `lower` inside an item: owned by its definition, and seeing its type parameters.
    fn inside<T>(&mut self, node: Node, def: DefId, lower: impl FnOnce(&mut Self, Exprs) -> T) -> T {
        let (owner, scope, container) =
            (self.out.own(Some(def)), self.out.enter(ScopeKind::Block), self.container.take());
        let type_parameters = self.generics(node);
        let result = lower(self, type_parameters);
        (self.out.owner, self.out.scope, self.container) = (owner, scope, container);
        result
    }

    fn function(&mut self, node: Node, attributes: &Attributes) {
        let Some(name) = node.field(Field::Name) else { return };
        let kind = if self.container.is_some() { DefKind::Method } else { DefKind::Function };
        let def = self.define(node, name.word(), kind, attributes);
        let (value, takes_receiver) = self.inside(node, def, |this, type_parameters| {
            let mut signature = Signature { type_parameters, ..Signature::default() };
            let declared = node.field(Field::ReturnType).map_or(ExprId::PLAIN, |ty| this.ty(ty));
            this.out.enter(ScopeKind::Function);
            this.out.begin_body();
            node.children_of(Field::Parameters).for_each(|parameter| this.parameter(parameter, &mut signature));
            let outer = std::mem::replace(&mut this.returns, Want::Type(declared));
            node.field(Field::Body).into_iter().for_each(|body| _ = this.statements(body, this.returns));
            this.returns = outer;
            this.out.end_body();
            this.out.set_arity(def, signature.arity());
            let is_async = node.child(Kind::FunctionModifiers).is_some_and(|modifiers| modifiers.has_token("async"));
            let returns = if is_async { this.future(declared) } else { declared };
            (this.out.function(Some(def), &signature, returns), signature.takes_receiver)
        });
        let spaces = if takes_receiver { Spaces::VALUE | Spaces::METHOD } else { Spaces::VALUE };
        self.bind_item(node, name.text(), spaces, value, Some(def));
    }

    fn parameter(&mut self, node: Node, signature: &mut Signature) {
        let pattern = node.field(Field::Pattern);
        let ty = match node.kind() {
            Kind::AttributeItem => return,
            Kind::SelfParameter => {
                let own_type = self.out.name("Self", Spaces::TYPE);
                let this = self.out.instance(own_type, &[]);
                if node.has_token("&") { self.held_as(node, this) } else { this }
            }
            _ => self.held_type(node.field(Field::Type).unwrap_or(node)),
        };
        if node.is(Kind::SelfParameter) || pattern.is_some_and(|pattern| pattern.text() == "self") {
            signature.takes_receiver = true;
            self.out.bind(self.out.scope, Reach::Onward, "self", Spaces::VALUE, ty);
        } else if let Some(pattern) = pattern {
            self.pattern(pattern, ty);
        }
        signature.parameters.push(self.out.parameter("", ParameterKind::Required, ty));
    }

    fn bind_self(&mut self, instance: ExprId) {
        let value = self.out.expr(Expr::TypeObject(instance));
        self.out.declare(self.out.scope, "Self", Spaces::TYPE | Spaces::VALUE, value, None);
    }

    fn data_type(&mut self, node: Node, attributes: &Attributes) {
        let Some(name) = node.field(Field::Name) else { return };
        let kind = if node.is(Kind::EnumItem) { DefKind::Enum } else { DefKind::Struct };
        let def = self.define(node, name.word(), kind, attributes);
        let body = node.field(Field::Body);
        let (class_value, value) = self.inside(node, def, |this, type_parameters| {
            let class = this.out.class(ClassKind::Class, name.text(), Some(def));
            this.out.set_heritage(class, &type_parameters, &[]);
            let class_value = this.out.expr(Expr::Class(class));
            let arguments: Exprs = type_parameters.iter().map(|&parameter| this.out.instance(parameter, &[])).collect();
            let itself = this.out.instance(class_value, &arguments);
            this.bind_self(itself);
            attributes.derived().for_each(|derived| this.derive(derived, name.text(), itself, &type_parameters));
            let members = this.out.facts[class].members;
            let signature = || Signature { type_parameters: type_parameters.clone(), ..Signature::default() };
            let value = match body {
                Some(body) if kind == DefKind::Enum => {
                    this.variants(body, members, class_value, itself, signature);
                    None
                }
                Some(body) => {
                    let signature = this.fields(body, Some(members), signature());
                    if this.inside_macro == "pin_project" || attributes.has("pin_project") {
                        this.pin_projection(body, members, &signature);
                    }
                    let constructor = this.out.function(Some(def), &signature, itself);
                    this.out.declare(members, "@new", Spaces::VALUE, constructor, None);
                    body.is(Kind::OrderedFieldDeclarationList).then_some(constructor)
                }
                None => Some(this.out.instance(class_value, &[])),
            };
            (class_value, value)
        });
        self.bind_item(node, name.text(), Spaces::TYPE, class_value, Some(def));
        if let Some(value) = value {
            self.bind_item(node, name.text(), Spaces::VALUE, value, Some(def));
        }
    }

    /// `project()` gives a struct's fields back, those marked `#[pin]` pinned.
    fn pin_projection(&mut self, fields: Node, members: ScopeId, constructor: &Signature) {
        let projected = self.out.class(ClassKind::Anonymous, "", None);
        let (mut parameters, mut is_pinned) = (constructor.parameters.iter(), false);
        for node in fields.children() {
            is_pinned |= node.text() == "#[pin]";
            let Some(field) = node.is(Kind::FieldDeclaration).then(|| parameters.next()).flatten() else { continue };
            let ty = if std::mem::take(&mut is_pinned) { self.out.builtin("Pin", &[field.ty]) } else { field.ty };
            let name = node.field_text(Field::Name);
            let def = self.out.bindings_of(members, name).first().and_then(|&binding| self.out.facts[binding].def);
            self.out.declare(self.out.facts[projected].members, name, Spaces::FIELD, ty, def);
        }
        let returns = self.out.instance_of_class(projected);
        let project = self.out.function(None, &Signature::default(), returns);
        ["project", "project_ref"]
            .into_iter()
            .for_each(|name| _ = self.out.declare(members, name, Spaces::METHOD, project, None));
    }

    /// A derived implementation has no members of its own, so its calls go to the trait.
    fn derive(&mut self, derived: Node, type_name: &str, subject: ExprId, type_parameters: &[ExprId]) {
        let name = self.out.name_site(SiteKind::Type, derived.word(), Spaces::TYPE);
        let built_in = self.out.builtin_name(derived.text());
        let name = self.out.first_known(name, built_in);
        let interface = self.out.instance(name, &[]);
        let extension = self.out.class(ClassKind::Extension, "", None);
        self.out.set_heritage(extension, type_parameters, &[interface]);
        self.out.class_mut(extension).subject = Some(subject);
        self.out.publish(Subject::ExtensionOf, type_name, extension);
    }

    /// Adds each field to the signature of a constructor, and to `members` if it is a struct's.
    fn fields(&mut self, list: Node, members: Option<ScopeId>, mut signature: Signature) -> Signature {
        let mut attributes = Attributes::default();
        for node in list.children() {
            if node.is(Kind::AttributeItem) {
                attributes.push(node);
            } else if node.is(Kind::FieldDeclaration) || node.is_in(Field::Type) {
                let attributes = std::mem::take(&mut attributes);
                let name = node.field(Field::Name).filter(|_| node.is(Kind::FieldDeclaration));
                let def = name
                    .filter(|_| members.is_some())
                    .map(|name| self.define(node, name.word(), DefKind::Field, &attributes));
                let owner = self.out.own(def);
                let ty = self.held_type(name.and(node.field(Field::Type)).unwrap_or(node));
                self.out.owner = owner;
                let label = name.map_or_else(|| signature.parameters.len().to_string(), |name| name.text().to_owned());
                signature.parameters.push(self.out.parameter(&label, ParameterKind::Optional, ty));
                if let Some(members) = members {
                    self.out
                        .declare(members, &label, Spaces::FIELD, ty, def)
                        .flags
                        .set(BindingFlags::DORMANT, attributes.is_dormant());
                }
            }
        }
        signature
    }

    fn variants(
        &mut self,
        list: Node,
        members: ScopeId,
        class: ExprId,
        itself: ExprId,
        signature: impl Fn() -> Signature,
    ) {
        let mut attributes = Attributes::default();
        for node in list.children() {
            let Some(name) = node.field(Field::Name).filter(|_| node.is(Kind::EnumVariant)) else {
                attributes.push(node);
                continue;
            };
            let def = self.define(node, name.word(), DefKind::Variant, &std::mem::take(&mut attributes));
            let owner = self.out.own(Some(def));
            self.optional(node.field(Field::Value));
            let body = node.field(Field::Body);
            let value = match body {
                Some(body) => {
                    let signature = self.fields(body, None, signature());
                    self.out.function(Some(def), &signature, itself)
                }
                None => self.out.instance(class, &[]),
            };
            self.out.owner = owner;
            let has_names = body.is_some_and(|body| body.is(Kind::FieldDeclarationList));
            self.out.declare(
                members,
                name.text(),
                if has_names { Spaces::TYPE } else { Spaces::VALUE },
                value,
                Some(def),
            );
        }
    }

    fn members(&mut self, node: Node, class: ClassId) {
        self.container = Some(class);
        node.field(Field::Body).into_iter().for_each(|body| _ = self.statements(body, Want::Anything));
    }

    fn trait_item(&mut self, node: Node, attributes: &Attributes) {
        let Some(name) = node.field(Field::Name) else { return };
        let def = self.define(node, name.word(), DefKind::Trait, attributes);
        let value = self.inside(node, def, |this, type_parameters| {
            let class = this.out.class(ClassKind::Interface, name.text(), Some(def));
            let itself = this.out.expr(Expr::This(class));
            this.bind_self(itself);
            let supertraits = this.bounds(node.field(Field::Bounds));
            this.out.set_heritage(class, &type_parameters, &supertraits);
            this.members(node, class);
            this.out.expr(Expr::Class(class))
        });
        self.bind_item(node, name.text(), Spaces::TYPE, value, Some(def));
    }

    fn impl_item(&mut self, node: Node, attributes: &Attributes) {
        let Some(subject) = node.field(Field::Type) else { return };
        let interface = node.field(Field::Trait);
        let written = |node: Node| {
            let text = self.out.text().get(node.span().range()).unwrap_or_default();
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let type_name = last_name(subject);
        let is_nameless =
            type_name.is_empty() || !written(subject).contains(type_name) || self.is_metavariable(subject);
        let label = if is_nameless { written(subject) } else { type_name.to_owned() };
        let header = interface
            .map_or_else(|| format!("impl {label}"), |interface| format!("impl {} for {label}", last_name(interface)));
        let def = self.define(node, Word { text: &header, at: subject.start() }, DefKind::Impl, attributes);
        let longer = interface.map(|interface| format!("{label}.{}", last_name(interface)));
        self.out.set_member_labels(def, label, longer);
        self.inside(node, def, |this, type_parameters| {
            let class = this.out.class(ClassKind::Extension, "", Some(def));
            let is_blanket = type_name.is_empty() || !this.out.bindings_of(this.out.scope, type_name).is_empty();
            let bases = Exprs::from_iter(interface.map(|interface| this.ty(interface)));
            if let Some((written, &implemented)) = interface.zip(bases.first()) {
                let implemented = this.out.expr(Expr::TypeObject(implemented));
                this.bring_into_scope(last_name(written), implemented);
            }
            let subject = this.held_type(subject);
            this.out.set_heritage(class, &type_parameters, &bases);
            this.out.class_mut(class).subject = Some(subject);

            match interface {
                _ if node.has_token("!") => this.out.class_mut(class).subject = None,
                Some(interface) if is_blanket => this.out.publish(Subject::BlanketOf, last_name(interface), class),
                _ => this.publish_extension(type_name, class),
            }
            this.bind_self(subject);
            this.members(node, class);
        });
    }

    /// Also under the name that a `use` in this file renamed.
    fn publish_extension(&mut self, type_name: &str, class: ClassId) {
        self.out.publish(Subject::ExtensionOf, type_name, class);
        let module = self.modules.last().map_or(ScopeId::FILE, |&(scope, _)| scope);
        for binding in self.out.bindings_of(module, type_name) {
            if let Expr::Member { name, .. } = self.out.facts[self.out.facts[binding].value] {
                let original = self.out.facts.names.get(name).text.to_owned();
                self.out.publish(Subject::ExtensionOf, &original, class);
            }
        }
    }

    fn type_item(&mut self, node: Node, attributes: &Attributes) {
        let Some(name) = node.field(Field::Name) else { return };
        let def = self.define(node, name.word(), DefKind::Alias, attributes);
        let is_member = self.container.is_some();
        let value = self.inside(node, def, |this, type_parameters| {
            let Some(target) = node.field(Field::Type).map(|ty| this.ty(ty)) else {
                let bounds = this.bounds(node.field(Field::Bounds));
                return this.all_of(&bounds);
            };
            if is_member {
                return this.out.expr(Expr::TypeObject(target));
            }
            let alias = this.out.class(ClassKind::Alias, name.text(), Some(def));
            this.out.set_heritage(alias, &type_parameters, &[]);
            this.out.class_mut(alias).subject = Some(target);
            this.out.expr(Expr::Class(alias))
        });
        let binding = self.bind_item(node, name.text(), Spaces::TYPE, value, Some(def));
        binding.flags.set(BindingFlags::PARAMETER, node.is(Kind::AssociatedType));
    }

    fn constant(&mut self, node: Node, attributes: &Attributes) {
        let Some(name) = node.field(Field::Name) else { return };
        let kind = if node.is(Kind::ConstItem) { DefKind::Constant } else { DefKind::Variable };
        let def = (name.text() != "_").then(|| self.define(node, name.word(), kind, attributes));
        let (owner, container) = (self.out.own(def), self.container.take());
        let ty = node.field(Field::Type).map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
        node.field(Field::Value).into_iter().for_each(|value| _ = self.wanted_expr(value, Want::Type(ty)));
        (self.out.owner, self.container) = (owner, container);
        let ty = match self.inside_macro.as_str() {
            name if name.ends_with("thread_local") => self.out.builtin("LocalKey", &[ty]),
            // Only a macro can make a static with no value, and it will have wrapped the type.
            name if !name.is_empty() && node.is(Kind::StaticItem) && node.field(Field::Value).is_none() => {
                ExprId::UNKNOWN
            }
            _ => ty,
        };
        self.bind_item(node, name.text(), Spaces::VALUE, ty, def);
    }
}
