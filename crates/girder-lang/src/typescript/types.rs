//! Types.

use girder_model::{ClassKind, DefKind, Expr, ExprId, SiteKind, Spaces};

use super::{Field, Kind, Lowering, Node, unquoted};
use crate::builder::{Exprs, ScopeKind, Want};

impl Lowering<'_, '_> {
    /// A value of the type that `node` names.
    pub(super) fn ty(&mut self, node: Node) -> ExprId {
        match node.kind() {
            Kind::TypeAnnotation
            | Kind::ParenthesizedType
            | Kind::ReadonlyType
            | Kind::OptionalType
            | Kind::Constraint
            | Kind::DefaultType => node.first().map_or(ExprId::UNKNOWN, |inner| self.ty(inner)),
            Kind::RequiredParameter | Kind::OptionalParameter => {
                node.field(Field::Type).map_or(ExprId::UNKNOWN, |inner| self.ty(inner))
            }
            Kind::PredefinedType | Kind::LiteralType => match (node.text(), node.child(Kind::String)) {
                (_, Some(literal)) => self.text(literal),
                ("string", _) => self.out.builtin("String", &[]),
                ("void" | "never" | "null" | "undefined", _) => ExprId::NOTHING,
                ("any" | "unknown" | "object", _) => ExprId::UNKNOWN,
                _ => ExprId::PLAIN,
            },
            Kind::TypeIdentifier if node.text() == "undefined" => ExprId::NOTHING,
            Kind::TypeIdentifier | Kind::NestedTypeIdentifier | Kind::GenericType => {
                let name = node.field(Field::Name).filter(|_| node.is(Kind::GenericType)).unwrap_or(node);
                let (class, arguments) =
                    (self.qualified(name, Spaces::TYPE, SiteKind::Type), self.type_arguments(node));
                match (name.text(), &arguments[..]) {
                    ("Awaited", &[pending]) => self.awaited(pending),
                    ("ReturnType" | "InstanceType", &[callable]) => self.out.apply(callable, &[]),
                    _ => self.out.instance(class, &arguments),
                }
            }
            Kind::ThisType => self.frame.class.map_or(ExprId::UNKNOWN, |class| self.out.expr(Expr::This(class))),
            Kind::ArrayType => {
                let element = self.types(node);
                self.out.builtin("Array", &element)
            }
            Kind::TupleType if node.child(Kind::RestType).is_some() => {
                let parts = self.types(node);
                let element = self.out.union(&parts);
                self.out.builtin("Array", &[element])
            }
            Kind::RestType => {
                let rest = node.first().map_or(ExprId::UNKNOWN, |inner| self.ty(inner));
                self.out.projection(rest, "_element")
            }
            Kind::TupleType | Kind::IntersectionType => {
                let parts = self.types(node);
                self.out.listed(if node.is(Kind::TupleType) { Expr::Tuple } else { Expr::Intersection }, &parts)
            }
            Kind::UnionType => {
                let members = self.types(node);
                self.out.union(&members)
            }
            Kind::FunctionType | Kind::ConstructorType => self.function(node, None, Want::Anything, ExprId::UNKNOWN).0,
            Kind::ObjectType => self.object_type(node),
            Kind::TypeQuery => self.optional(node.first()),
            Kind::LookupType => match self.types(node)[..] {
                [base, key] => self.keyed(base, key),
                _ => ExprId::UNKNOWN,
            },
            Kind::ConditionalType => {
                let outer = self.out.enter(ScopeKind::Block);
                let parts = self.types(node);
                self.out.scope = outer;
                self.out.union(parts.get(2..).unwrap_or(&[ExprId::UNKNOWN]))
            }
            Kind::InferType => {
                self.out.declare(
                    self.out.scope,
                    node.first().map_or("", Node::text),
                    Spaces::TYPE,
                    ExprId::UNKNOWN,
                    None,
                );
                ExprId::UNKNOWN
            }
            Kind::IndexTypeQuery | Kind::TemplateLiteralType => {
                self.types(node);
                self.out.builtin("String", &[])
            }
            Kind::CallExpression | Kind::MemberExpression => {
                let class = self.expr(node);
                self.out.instance(class, &[])
            }
            _ => {
                self.types(node);
                ExprId::UNKNOWN
            }
        }
    }

    fn types(&mut self, node: Node) -> Exprs {
        node.children().map(|child| self.ty(child)).collect()
    }

    pub(super) fn text(&mut self, literal: Node) -> ExprId {
        let text = self.out.sym(unquoted(literal));
        self.out.expr(Expr::Text(text))
    }

    pub(super) fn keyed(&mut self, base: ExprId, key: ExprId) -> ExprId {
        let fallback = self.out.projection(base, "_element");
        if key == ExprId::PLAIN { fallback } else { self.out.expr(Expr::Keyed { base, key, fallback }) }
    }

    fn object_type(&mut self, node: Node) -> ExprId {
        let mapping =
            node.child(Kind::IndexSignature).and_then(|entry| Some((entry, entry.child(Kind::MappedTypeClause)?)));
        let Some((entry, clause)) = mapping else {
            let class = self.out.class(ClassKind::Anonymous, "", None);
            self.members(node, class);
            return self.out.instance_of_class(class);
        };
        let outer = self.out.enter(ScopeKind::Block);
        let key = clause.field_text(Field::Name);
        self.out.declare(self.out.scope, key, Spaces::TYPE, ExprId::UNKNOWN, None);
        clause.field(Field::Type).into_iter().for_each(|keys| _ = self.ty(keys));
        let value = entry.field(Field::Type).and_then(Node::first);
        // `{ [K in keyof T]: T[K] }` only restates `T`.
        let restated = value.filter(|value| {
            value.is(Kind::LookupType) && value.children().last().is_some_and(|last| last.text() == key)
        });
        let ty = restated.and_then(Node::first).or(value).map(|ty| self.ty(ty));
        self.out.scope = outer;
        ty.filter(|_| restated.is_some()).unwrap_or_default()
    }

    /// A name that may stand in namespaces.
    pub(super) fn qualified(&mut self, node: Node, spaces: Spaces, kind: SiteKind) -> ExprId {
        match (node.first(), node.children().last()) {
            (Some(base), Some(name)) => {
                let base = self.qualified(base, Spaces::TYPE | Spaces::VALUE, SiteKind::Type);
                self.out.member_site(kind, base, name.word(), spaces)
            }
            _ => self.out.name_site(kind, node.word(), spaces),
        }
    }

    pub(super) fn type_arguments(&mut self, node: Node) -> Exprs {
        node.field(Field::TypeArguments).map(|list| self.types(list)).unwrap_or_default()
    }

    pub(super) fn type_parameters(&mut self, node: Node) -> Exprs {
        let mut names = Exprs::new();
        for parameter in node.children_of(Field::TypeParameters) {
            let bound = parameter.field(Field::Constraint).map_or(ExprId::UNKNOWN, |bound| self.ty(bound));
            let default = parameter.field(Field::Value).map(|default| self.ty(default));
            let default = default.or(Some(bound).filter(|&bound| bound != ExprId::UNKNOWN));
            names.push(self.out.type_parameter(parameter.field_text(Field::Name), bound, default));
        }
        names
    }

    pub(super) fn type_alias(&mut self, node: Node) {
        let Some(name) = node.field(Field::Name) else { return };
        let (def, is_exported) = self.define_statement(node, name.word(), DefKind::Alias);
        let (owner, outer) = (self.out.own(Some(def)), self.out.enter(ScopeKind::Block));
        let alias = self.out.class(ClassKind::Alias, name.text(), Some(def));
        let type_parameters = self.type_parameters(node);
        self.out.set_heritage(alias, &type_parameters, &[]);
        self.out.class_mut(alias).subject = node.field(Field::Value).map(|ty| self.ty(ty));
        (self.out.owner, self.out.scope) = (owner, outer);
        let value = self.out.expr(Expr::Class(alias));
        self.out.declare(outer, name.text(), Spaces::TYPE, value, Some(def));
        self.export_if_wanted(name.text(), is_exported);
    }
}
