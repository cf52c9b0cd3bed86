//! Types, generics and patterns.

use girder_model::{BindingFlags, EchoKind, Expr, ExprId, Holding, ParameterKind, SiteKind, Spaces};

use super::{Field, Kind, Lowering, Node};
use crate::builder::{Exprs, Reach, Signature};

impl Lowering<'_, '_> {
    /// A value of the type that `node` names.
    pub(super) fn ty(&mut self, node: Node) -> ExprId {
        match node.kind() {
            Kind::TypeIdentifier if node.text() == "_" => ExprId::UNKNOWN,
            Kind::PrimitiveType => self.out.builtin(node.text(), &[]),
            Kind::TypeIdentifier | Kind::ScopedTypeIdentifier | Kind::Identifier | Kind::ScopedIdentifier => {
                let name = self.path(node, Spaces::TYPE, SiteKind::Type);
                self.out.instance(name, &[])
            }
            Kind::GenericType => {
                let name = node
                    .field(Field::Type)
                    .map_or(ExprId::UNKNOWN, |name| self.path(name, Spaces::TYPE, SiteKind::Type));
                let arguments = self.type_arguments(node);
                self.out.instance(name, &arguments)
            }
            Kind::ReferenceType | Kind::HigherRankedTraitBound | Kind::Parameter => self.field_type(node, Field::Type),
            Kind::AbstractType | Kind::DynamicType => self.field_type(node, Field::Trait),
            Kind::PointerType => {
                let target = self.field_type(node, Field::Type);
                self.out.builtin("Pointer", &[target])
            }
            Kind::ArrayType => {
                let element = self.field_type(node, Field::Element);
                self.optional(node.field(Field::Length));
                self.out.builtin("Slice", &[element])
            }
            Kind::BoundedType | Kind::TraitBounds => {
                let bounds = self.bounds(Some(node));
                self.all_of(&bounds)
            }
            Kind::TupleType | Kind::UnitType => {
                let parts: Exprs = node.children().map(|part| self.ty(part)).collect();
                if parts.len() == 1 && !node.has_token(",") { parts[0] } else { self.out.listed(Expr::Tuple, &parts) }
            }
            Kind::QualifiedType => {
                let (value, through) = (self.field_type(node, Field::Type), self.field_type(node, Field::Alias));
                self.out.expr(Expr::Viewed { value, through })
            }
            Kind::FunctionType => {
                let mut signature = Signature::default();
                for parameter in node.children_of(Field::Parameters) {
                    let ty = self.ty(parameter);
                    signature.parameters.push(self.out.parameter("", ParameterKind::Required, ty));
                }
                let returns = node.field(Field::ReturnType).map_or(ExprId::PLAIN, |ty| self.ty(ty));
                self.out.function(None, &signature, returns)
            }
            Kind::NeverType => ExprId::NOTHING,
            _ => {
                self.expr(node);
                ExprId::UNKNOWN
            }
        }
    }

    fn field_type(&mut self, node: Node, field: Field) -> ExprId {
        node.field(field).map_or(ExprId::UNKNOWN, |ty| self.ty(ty))
    }

    /// Like [`Self::ty`], where it matters whether the value is a reference: that may choose between two `impl`s.
    pub(super) fn held_type(&mut self, node: Node) -> ExprId {
        let value = self.ty(node);
        // `Self` is held as its `impl` says.
        if node.text() == "Self" { value } else { self.held_as(node, value) }
    }

    pub(super) fn held_as(&mut self, written: Node, value: ExprId) -> ExprId {
        let how = match (written.has_token("&"), written.child(Kind::MutableSpecifier)) {
            (false, _) => Holding::Owned,
            (true, None) => Holding::Shared,
            (true, Some(_)) => Holding::Mutable,
        };
        self.out.expr(Expr::Held { value, how })
    }

    pub(super) fn type_arguments(&mut self, node: Node) -> Exprs {
        let arguments = node.children_of(Field::TypeArguments).filter(|argument| !argument.is(Kind::Lifetime));
        let lower = |argument: Node| match argument.kind() {
            Kind::TypeBinding => {
                let ty = self.field_type(argument, Field::Type);
                self.out.keyword(argument.field_text(Field::Name), ty)
            }
            _ => self.ty(argument),
        };
        arguments.map(lower).collect()
    }

    /// The traits in a list of bounds, less the markers that have no members.
    pub(super) fn bounds(&mut self, list: Option<Node>) -> Exprs {
        let has_members = |bound: &Node| {
            !matches!(bound.kind(), Kind::Lifetime | Kind::RemovedTraitBound)
                && !matches!(super::last_name(*bound), "Send" | "Sync" | "Sized" | "Unpin" | "UnwindSafe" if !bound.is(Kind::BoundedType))
        };
        list.into_iter().flat_map(Node::children).filter(has_members).map(|bound| self.ty(bound)).collect()
    }

    pub(super) fn all_of(&mut self, bounds: &[ExprId]) -> ExprId {
        match bounds {
            [] => ExprId::UNKNOWN,
            [only] => *only,
            _ => self.out.listed(Expr::Intersection, bounds),
        }
    }

    pub(super) fn future(&mut self, output: ExprId) -> ExprId {
        let output = self.out.keyword("Output", output);
        self.out.builtin("Future", &[output])
    }

    /// Binds an item's type parameters in the current scope, with the bounds from its `where` clause.
    pub(super) fn generics(&mut self, item: Node) -> Exprs {
        let mut names = Exprs::new();
        for parameter in item.children_of(Field::TypeParameters) {
            let name = parameter.field_text(Field::Name);
            if parameter.is(Kind::TypeParameter) {
                let bounds = self.bounds(parameter.field(Field::Bounds));
                let (bound, default) =
                    (self.all_of(&bounds), parameter.field(Field::DefaultType).map(|ty| self.ty(ty)));
                names.push(self.out.type_parameter(name, bound, default));
            } else if parameter.has_token("const") {
                names.push(self.out.type_parameter(name, ExprId::UNKNOWN, None));
                self.out.declare(self.out.scope, name, Spaces::VALUE, ExprId::PLAIN, None);
            }
        }
        for predicate in item.child(Kind::WhereClause).into_iter().flat_map(Node::children) {
            let mut bounds = self.bounds(predicate.field(Field::Bounds));
            let name = predicate.field_text(Field::Left);
            // A method's bound on its `impl`'s parameter is taken to hold throughout the `impl`.
            let declared =
                self.out.scope_binding(name).and_then(|scope| self.out.bindings_of(scope, name).first().copied());
            if let Some(binding) =
                declared.filter(|&binding| self.out.facts[binding].flags.contains(BindingFlags::PARAMETER))
            {
                bounds
                    .insert_many(0, Some(self.out.facts[binding].value).filter(|&earlier| earlier != ExprId::UNKNOWN));
                self.out.binding_mut(binding).value = self.all_of(&bounds);
            }
        }
        names
    }

    /// Binds the variables of a pattern that matches `value`.
    pub(super) fn pattern(&mut self, node: Node, value: ExprId) {
        match node.kind() {
            Kind::Identifier if !node.text().starts_with(char::is_uppercase) => self.bind_variable(node.text(), value),
            Kind::Identifier | Kind::ScopedIdentifier => drop(self.path(node, Spaces::VALUE, SiteKind::Value)),
            Kind::MutPattern | Kind::RefPattern | Kind::ReferencePattern | Kind::OrPattern | Kind::CapturedPattern => {
                node.children().for_each(|inner| self.pattern(inner, value));
            }
            Kind::TuplePattern if !node.has_token(",") => node.children().for_each(|inner| self.pattern(inner, value)),
            Kind::TuplePattern => self.positional(node, |this, position| this.out.part(value, position)),
            Kind::SlicePattern => {
                let element = self.element(value);
                node.children().for_each(|inner| {
                    self.pattern(inner, if inner.is(Kind::CapturedPattern) { value } else { element })
                });
            }
            Kind::TupleStructPattern => {
                let constructor = node
                    .field(Field::Type)
                    .map_or(ExprId::UNKNOWN, |name| self.path(name, Spaces::VALUE, SiteKind::Value));
                self.positional(node, |this, position| this.unpacked(constructor, value, &position.to_string()));
            }
            Kind::StructPattern => {
                let constructor = node
                    .field(Field::Type)
                    .map_or(ExprId::UNKNOWN, |name| self.path(name, Spaces::TYPE, SiteKind::Type));
                for field in node.children().filter(|field| field.is(Kind::FieldPattern)) {
                    let Some(name) = field.field(Field::Name) else { continue };
                    self.field_site(constructor, name);
                    let part = self.unpacked(constructor, value, name.text());
                    match field.field(Field::Pattern) {
                        Some(inner) => self.pattern(inner, part),
                        None => {
                            self.out.echo(name.start(), EchoKind::KeyAndBinding { start: field.start() });
                            self.bind_variable(name.text(), part);
                        }
                    }
                }
            }
            _ => node.children().for_each(|inner| self.pattern(inner, ExprId::UNKNOWN)),
        }
    }

    pub(super) fn bind_variable(&mut self, name: &str, value: ExprId) {
        self.out.bind(self.out.scope, Reach::Onward, name, Spaces::VALUE, value);
    }

    /// A field named in a struct's literal or pattern. A variant's fields are not definitions.
    pub(super) fn field_site(&mut self, constructor: ExprId, name: Node) -> ExprId {
        let is_variant = matches!(self.out.facts[constructor], Expr::Member { base, .. } if self.names_a_type(base));
        if is_variant {
            return self.unpacked(constructor, ExprId::UNKNOWN, name.text());
        }
        let instance = self.out.instance(constructor, &[]);
        self.out.member_site(SiteKind::Value, instance, name.word(), Spaces::FIELD)
    }

    fn names_a_type(&self, path: ExprId) -> bool {
        let (Expr::Name { name, .. } | Expr::Member { name, .. }) = self.out.facts[path] else { return false };
        self.out.facts.names.get(name).text.starts_with(char::is_uppercase)
    }

    fn unpacked(&mut self, constructor: ExprId, value: ExprId, field: &str) -> ExprId {
        let field = self.out.sym(field);
        self.out.expr(Expr::Unpacked { constructor, value, field })
    }

    fn positional(&mut self, node: Node, part_at: impl Fn(&mut Self, usize) -> ExprId) {
        let (mut position, mut is_after_rest) = (0, false);
        for part in node.parts().filter(|part| !part.is_in(Field::Type)) {
            match part.text() {
                "," => position += 1,
                "(" | ")" | "_" => {}
                ".." => is_after_rest = true,
                _ => {
                    let value = if is_after_rest { ExprId::UNKNOWN } else { part_at(self, position) };
                    self.pattern(part, value);
                }
            }
        }
    }
}
