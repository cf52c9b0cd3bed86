//! Expressions that stand for types.

use girder_model::{ClassKind, DefKind, Expr, ExprId, ParameterKind, SiteKind};

use super::{ATTRIBUTES, Field, GRAMMAR, Kind, Lowering, NAMES, Node, last_name};
use crate::builder::{Exprs, NewDefinition, Signature};

impl Lowering<'_, '_> {
    /// A value of the type that `node` names.
    pub(super) fn annotation(&mut self, node: Node) -> ExprId {
        match node.kind() {
            Kind::Type | Kind::ParenthesizedExpression | Kind::ExpressionStatement => {
                node.first().map_or(ExprId::UNKNOWN, |inner| self.annotation(inner))
            }
            Kind::None => ExprId::NOTHING,
            Kind::String => self.quoted_annotation(node),
            Kind::UnionType | Kind::BinaryOperator => {
                let members = self.annotations(node.children());
                self.out.union(&members)
            }
            Kind::Identifier | Kind::Attribute | Kind::MemberType => match (last_name(node), self.frame.class) {
                ("Any" | "Final" | "ClassVar" | "Callable", _) => ExprId::UNKNOWN,
                ("NoReturn" | "Never", _) => ExprId::NOTHING,
                ("Self", Some(class)) => self.out.expr(Expr::This(class)),
                _ => {
                    let class = self.type_name(node);
                    self.annotation_names.push(class);
                    self.out.instance(class, &[])
                }
            },
            Kind::Subscript => {
                self.generic(node.field(Field::Value), &node.fields(Field::Subscript).collect::<Vec<_>>())
            }
            Kind::GenericType => {
                let arguments: Vec<_> = node.child(Kind::TypeParameter).into_iter().flat_map(Node::children).collect();
                self.generic(node.first(), &arguments)
            }
            _ => {
                self.expr(node);
                ExprId::UNKNOWN
            }
        }
    }

    pub(super) fn annotation_as_value(&mut self, node: Node) -> ExprId {
        let instance = self.annotation(node);
        self.out.expr(Expr::TypeObject(instance))
    }

    /// Unlike an annotation, a base may be any expression.
    pub(super) fn base_class(&mut self, node: Node) -> ExprId {
        if node.is(Kind::Call) {
            let class = self.expr(node);
            self.out.instance(class, &[])
        } else {
            self.annotation(node)
        }
    }

    fn annotations<'t>(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) -> Exprs {
        nodes.into_iter().map(|node| self.annotation(node)).collect()
    }

    fn type_name(&mut self, node: Node) -> ExprId {
        match (node.kind(), node.first(), node.children().last()) {
            (Kind::Identifier, ..) => self.out.name_site(SiteKind::Type, node.word(), NAMES),
            (Kind::Type, Some(inner), _) => self.type_name(inner),
            (Kind::Attribute | Kind::MemberType, Some(base), Some(name)) => {
                let base = self.type_name(base);
                self.out.member_site(SiteKind::Type, base, name.word(), ATTRIBUTES)
            }
            _ => self.expr(node),
        }
    }

    fn quoted_annotation(&mut self, node: Node) -> ExprId {
        let Some(content) = node.child(Kind::StringContent) else { return ExprId::UNKNOWN };
        let Some(tree) = GRAMMAR.parse(content.text(), content.start(), &self.out.budget) else {
            return ExprId::UNKNOWN;
        };
        let annotation = tree.root().first().filter(|_| tree.broken.is_empty());
        annotation.map_or(ExprId::UNKNOWN, |annotation| self.annotation(annotation))
    }

    fn generic(&mut self, base: Option<Node>, arguments: &[Node]) -> ExprId {
        let (Some(base), Some(&first)) = (base, arguments.first()) else { return ExprId::UNKNOWN };
        match last_name(base) {
            "Literal" | "TypeGuard" | "TypeIs" => ExprId::PLAIN,
            "Optional" | "Union" => {
                let members = self.annotations(arguments.iter().copied());
                self.out.union(&members)
            }
            "Annotated" | "ClassVar" | "Final" | "Required" | "NotRequired" | "InitVar" => {
                arguments[1..].iter().for_each(|&metadata| _ = self.expr(metadata));
                self.annotation(first)
            }
            "Type" | "type" => self.annotation_as_value(first),
            "Tuple" | "tuple" if arguments.last().is_some_and(|last| last.text() == "...") => {
                let element = self.annotation(first);
                self.out.builtin("tuple", &[element])
            }
            "Tuple" | "tuple" => {
                let parts = self.annotations(arguments.iter().copied());
                self.out.listed(Expr::Tuple, &parts)
            }
            "Callable" => self.callable(first, arguments.get(1).copied()),
            _ => {
                let class = self.type_name(base);
                let arguments = self.annotations(arguments.iter().copied());
                self.out.instance(class, &arguments)
            }
        }
    }

    fn callable(&mut self, parameters: Node, result: Option<Node>) -> ExprId {
        let list = parameters.first().filter(|_| parameters.is(Kind::Type)).unwrap_or(parameters);
        let mut signature = Signature::default();
        if list.is(Kind::List) {
            for ty in self.annotations(list.children()) {
                signature.parameters.push(self.out.parameter("", ParameterKind::Required, ty));
            }
        } else {
            signature.parameters.push(self.out.parameter("", ParameterKind::Rest, ExprId::UNKNOWN));
        }
        let returns = result.map_or(ExprId::UNKNOWN, |result| self.annotation(result));
        self.out.function(None, &signature, returns)
    }

    pub(super) fn type_variable_bound(&mut self, call: Node) -> ExprId {
        let limits = call.children_of(Field::Arguments).skip(1).filter_map(|argument| match argument.kind() {
            Kind::KeywordArgument => {
                argument.field(Field::Value).filter(|_| argument.field_text(Field::Name) == "bound")
            }
            _ => Some(argument),
        });
        let limits = self.annotations(limits);
        if limits.is_empty() { ExprId::UNKNOWN } else { self.out.union(&limits) }
    }

    pub(super) fn type_alias(&mut self, node: Node) {
        let Some(left) = node.field(Field::Left).and_then(Node::first) else { return };
        let name = left.first().unwrap_or(left);
        let (flags, span) = (self.flags_for(name.text(), false), node.span());
        let def =
            self.out.define(NewDefinition { name: name.word(), kind: DefKind::Alias, flags, span, signature: span });
        let (owner, scope) = (self.out.own(Some(def)), self.out.scope);
        self.annotation_names.clear();
        self.type_parameters(left.child(Kind::TypeParameter), scope);
        let type_parameters = std::mem::take(&mut self.annotation_names);
        let alias = self.out.class(ClassKind::Alias, name.text(), Some(def));
        self.out.set_heritage(alias, &type_parameters, &[]);
        self.out.class_mut(alias).subject = node.field(Field::Right).map(|right| self.annotation(right));
        (self.out.owner, self.out.scope) = (owner, scope);
        let value = self.out.expr(Expr::Class(alias));
        self.out.declare(scope, name.text(), NAMES, value, Some(def));
    }
}
