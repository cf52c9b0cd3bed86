//! Types. The prelude has a class for each primitive, and one for arrays.

use girder_model::{Expr, ExprId, SiteKind, Spaces};

use super::{Field, Kind, Lowering, Node};
use crate::builder::Exprs;

impl Lowering<'_, '_> {
    /// A value of the type that `node` names.
    pub(super) fn ty(&mut self, node: Node) -> ExprId {
        match node.kind() {
            Kind::VoidType => ExprId::NOTHING,
            Kind::IntegralType | Kind::FloatingPointType | Kind::BooleanType => self.primitive(node.text()),
            Kind::ArrayType => {
                let element = node.first().map_or(ExprId::UNKNOWN, |element| self.ty(element));
                self.array_of(element, dimensions(node))
            }
            Kind::AnnotatedType | Kind::Wildcard => match node.children().last() {
                Some(inner) => self.ty(inner),
                None => self.out.builtin("Object", &[]),
            },
            _ => {
                let (class, arguments) = (self.class_named(node, SiteKind::Type), self.type_arguments(node));
                self.out.instance(class, &arguments)
            }
        }
    }

    pub(super) fn primitive(&mut self, name: &str) -> ExprId {
        self.out.builtin(&format!("_{name}"), &[])
    }

    pub(super) fn array_of(&mut self, element: ExprId, dimensions: usize) -> ExprId {
        (0..dimensions).fold(element, |inner, _| self.out.builtin("_Array", &[inner]))
    }

    /// The type in `declaration`, with any brackets written after the name in `declarator`.
    pub(super) fn declared_type(&mut self, declaration: Node, declarator: Node) -> ExprId {
        let ty = declaration.field(Field::Type).map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
        self.array_of(ty, dimensions(declarator))
    }

    /// The class itself, without its arguments.
    pub(super) fn class_named(&mut self, node: Node, kind: SiteKind) -> ExprId {
        match (node.kind(), node.first(), node.children().last()) {
            (Kind::GenericType, Some(name), _) => self.class_named(name, kind),
            (Kind::ScopedTypeIdentifier | Kind::ScopedIdentifier, Some(outer), Some(name)) => {
                let outer = self.class_named(outer, SiteKind::Type);
                self.out.member_site(kind, outer, name.word(), Spaces::TYPE)
            }
            (Kind::TypeIdentifier | Kind::Identifier, ..) => self.out.name_site(kind, node.word(), Spaces::TYPE),
            _ => ExprId::UNKNOWN,
        }
    }

    pub(super) fn type_arguments(&mut self, node: Node) -> Exprs {
        node.child(Kind::TypeArguments).into_iter().flat_map(Node::children).map(|argument| self.ty(argument)).collect()
    }

    pub(super) fn type_parameters(&mut self, node: Node) -> Exprs {
        let mut names = Exprs::new();
        for parameter in node.children_of(Field::TypeParameters) {
            let bounds: Exprs = parameter
                .child(Kind::TypeBound)
                .into_iter()
                .flat_map(Node::children)
                .map(|bound| self.ty(bound))
                .collect();
            let bound = match bounds[..] {
                [] => self.out.builtin("Object", &[]),
                [only] => only,
                _ => self.out.listed(Expr::Intersection, &bounds),
            };
            names.push(self.out.type_parameter(
                parameter.child(Kind::TypeIdentifier).map_or("", Node::text),
                bound,
                None,
            ));
        }
        names
    }
}

pub(super) fn dimensions(node: Node) -> usize {
    let written = node.fields(Field::Dimensions);
    written.map(|brackets| brackets.parts().filter(|part| part.text() == "[").count()).sum()
}
