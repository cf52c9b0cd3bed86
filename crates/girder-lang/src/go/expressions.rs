//! Statements and expressions.

use girder_model::{DefKind, Expr, ExprId, SiteKind, Spaces};

use super::{Field, Kind, Lowering, NAMES, Node, SELECTED};
use crate::builder::{Exprs, ScopeKind};

impl Lowering<'_, '_> {
    pub(super) fn visit_children(&mut self, node: Node) {
        node.children().for_each(|child| _ = self.expr(child));
    }

    pub(super) fn optional(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(ExprId::UNKNOWN, |node| self.expr(node))
    }

    fn statement(&mut self, node: Node) {
        match node.kind() {
            Kind::PackageClause => self.out.header.package = node.first().map(|name| name.text().to_owned()),
            Kind::ImportSpec => self.import(node),
            Kind::FunctionDeclaration | Kind::MethodDeclaration => self.function_declaration(node),
            Kind::VarDeclaration | Kind::ConstDeclaration | Kind::TypeDeclaration => self.specs(node),
            Kind::ShortVarDeclaration | Kind::ReceiveStatement | Kind::RangeClause if node.has_token(":=") => {
                self.short_declaration(node)
            }
            Kind::TypeSwitchStatement => self.type_switch(node),
            Kind::Block
            | Kind::IfStatement
            | Kind::ForStatement
            | Kind::ExpressionSwitchStatement
            | Kind::ExpressionCase
            | Kind::DefaultCase
            | Kind::CommunicationCase => {
                let outer = self.out.enter(ScopeKind::Block);
                self.visit_children(node);
                self.out.scope = outer;
            }
            _ => self.visit_children(node),
        }
    }

    fn short_declaration(&mut self, node: Node) {
        let names: Vec<Node> = node.children_of(Field::Left).collect();
        let Some(right) = node.field(Field::Right) else { return };
        let literal = right.first().filter(|first| first.is(Kind::FuncLiteral) && names.len() == 1);
        let def = literal.map(|literal| {
            self.define(
                names[0],
                DefKind::Function,
                node.span(),
                literal.field(Field::Body).map_or(node.end(), Node::start),
            )
        });
        let owner = self.out.own(def);
        let values = if node.is(Kind::RangeClause) {
            let source = self.expr(right);
            ["_key", "_element"].map(|name| self.out.projection(source, name)).into_iter().collect()
        } else {
            self.assigned(right, names.len())
        };
        self.out.owner = owner;
        for (name, value) in names.iter().zip(values) {
            // A name that the scope already has is only assigned, and keeps its type.
            if self.out.bindings_of(self.out.scope, name.text()).is_empty() {
                self.bind(name.text(), value, def);
            }
        }
    }

    /// One value for each of `count` names.
    pub(super) fn assigned(&mut self, right: Node, count: usize) -> Exprs {
        let written: Vec<Node> = if right.is(Kind::ExpressionList) { right.children().collect() } else { vec![right] };
        let mut values: Exprs = written.iter().map(|&value| self.expr(value)).collect();
        if let ([only], true) = (&written[..], count > 1) {
            let all = values[0];
            let is_comma_ok = !only.is(Kind::CallExpression);
            values = if is_comma_ok {
                Exprs::from_slice(&[all, ExprId::PLAIN])
            } else {
                (0..count).map(|nth| self.out.part(all, nth)).collect()
            };
        }
        values.resize(count, ExprId::UNKNOWN);
        values
    }

    fn type_switch(&mut self, node: Node) {
        let outer = self.out.enter(ScopeKind::Block);
        self.optional(node.field(Field::Initializer));
        let subject = self.optional(node.field(Field::Value));
        for case in node.children().filter(|case| matches!(case.kind(), Kind::TypeCase | Kind::DefaultCase)) {
            let switch = self.out.enter(ScopeKind::Block);
            let types: Exprs = case.fields(Field::Type).map(|ty| self.ty(ty)).collect();
            if let Some(alias) = node.field(Field::Alias) {
                self.bind(alias.text(), if let [only] = types[..] { only } else { subject }, None);
            }
            case.children().filter(|child| !child.is_in(Field::Type)).for_each(|child| _ = self.expr(child));
            self.out.scope = switch;
        }
        self.out.scope = outer;
    }

    pub(super) fn expr(&mut self, node: Node) -> ExprId {
        match node.kind() {
            Kind::Identifier if node.text() == "_" => ExprId::UNKNOWN,
            Kind::Identifier => self.out.name_site(SiteKind::Value, node.word(), NAMES),
            Kind::SelectorExpression => {
                let base = self.optional(node.field(Field::Operand));
                node.field(Field::Field)
                    .map_or(base, |name| self.out.member_site(SiteKind::Value, base, name.word(), SELECTED))
            }
            Kind::CallExpression => self.call(node),
            Kind::InterpretedStringLiteral | Kind::RawStringLiteral => self.out.builtin("string", &[]),
            Kind::IntLiteral | Kind::FloatLiteral | Kind::RuneLiteral | Kind::True | Kind::False | Kind::Iota => {
                ExprId::PLAIN
            }
            Kind::Nil => ExprId::NOTHING,
            Kind::FuncLiteral => self.function(node, None),
            Kind::ParenthesizedExpression | Kind::LiteralElement => self.optional(node.first()),
            Kind::CompositeLiteral => {
                let ty = self.field_type(node, Field::Type);
                node.field(Field::Body).into_iter().for_each(|body| self.literal(body, ty, node.field(Field::Type)));
                ty
            }
            Kind::UnaryExpression => {
                let operand = self.optional(node.field(Field::Operand));
                if node.field_text(Field::Operator) == "<-" { self.out.projection(operand, "_key") } else { operand }
            }
            Kind::BinaryExpression => {
                let (left, right) = (self.optional(node.field(Field::Left)), self.optional(node.field(Field::Right)));
                match node.field_text(Field::Operator) {
                    "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => ExprId::PLAIN,
                    _ if left == ExprId::PLAIN => right,
                    _ => left,
                }
            }
            Kind::IndexExpression | Kind::SliceExpression => {
                let whole = node.children().map(|part| self.expr(part)).reduce(|whole, _| whole).unwrap_or_default();
                if node.is(Kind::SliceExpression) { whole } else { self.out.projection(whole, "_element") }
            }
            Kind::TypeAssertionExpression => {
                self.optional(node.field(Field::Operand));
                self.field_type(node, Field::Type)
            }
            Kind::TypeConversionExpression => self.conversion(node),
            Kind::TypeIdentifier
            | Kind::QualifiedType
            | Kind::GenericType
            | Kind::PointerType
            | Kind::SliceType
            | Kind::ArrayType
            | Kind::MapType
            | Kind::ChannelType
            | Kind::FunctionType
            | Kind::StructType
            | Kind::InterfaceType => {
                let instance = self.ty(node);
                self.out.expr(Expr::TypeObject(instance))
            }
            _ => {
                self.statement(node);
                ExprId::UNKNOWN
            }
        }
    }

    /// The grammar cannot tell `Convert[T](x)` from a call of a generic function; a call serves for both.
    fn conversion(&mut self, node: Node) -> ExprId {
        let Some(generic) = node.field(Field::Type).filter(|ty| ty.is(Kind::GenericType)) else {
            self.optional(node.field(Field::Operand));
            return self.field_type(node, Field::Type);
        };
        let named = generic.field(Field::Type).map_or(ExprId::UNKNOWN, |name| self.type_path(name));
        let call = self.out.begin_call(named);
        let type_arguments = self.type_arguments(generic);
        let (callee, argument) =
            (self.out.specialized(named, &type_arguments), self.optional(node.field(Field::Operand)));
        self.out.end_call(call, callee, &[argument])
    }

    fn call(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field(Field::Function) else { return ExprId::UNKNOWN };
        let type_argument = function.field(Field::Index).filter(|&index| looks_like_a_type(index));
        let named =
            self.optional(if type_argument.is_some() { function.field(Field::Operand) } else { Some(function) });
        let call = self.out.begin_call(named);
        let mut type_arguments = self.type_arguments(node);
        type_arguments.extend(type_argument.map(|ty| self.ty(ty)));
        let callee = self.out.specialized(named, &type_arguments);
        let mut arguments = Exprs::new();
        for argument in node.children_of(Field::Arguments) {
            let value = self.expr(argument);
            arguments.push(if argument.is(Kind::VariadicArgument) { self.out.expr(Expr::Spread) } else { value });
        }
        self.out.end_call(call, callee, &arguments);
        match (function.text(), arguments.first()) {
            ("make" | "new", Some(&ty)) => self.out.instance(ty, &[]),
            _ => call,
        }
    }

    /// `written` is the literal's type where the source gives it, which tells keys from the names of fields.
    fn literal(&mut self, body: Node, ty: ExprId, written: Option<Node>) {
        let written =
            written.map(|written| written.first().filter(|_| written.is(Kind::PointerType)).unwrap_or(written));
        let inner = written.and_then(|written| written.field(Field::Element).or(written.field(Field::Value)));
        for element in body.children() {
            let key = element.field(Field::Key).filter(|_| element.is(Kind::KeyedElement)).and_then(Node::first);
            match key {
                Some(name) if name.is(Kind::Identifier) && inner.is_none() => {
                    self.out.member_site(SiteKind::Value, ty, name.word(), Spaces::FIELD)
                }
                key => self.optional(key),
            };
            match key.and(element.field(Field::Value)).unwrap_or(element).first() {
                Some(nested) if nested.is(Kind::LiteralValue) => {
                    let element_type = self.out.projection(ty, "_element");
                    self.literal(nested, element_type, inner);
                }
                value => drop(self.optional(value)),
            }
        }
    }
}

fn looks_like_a_type(index: Node) -> bool {
    let name = index.field(Field::Field).unwrap_or(index).text();
    let is_predeclared =
        matches!(name, "any" | "bool" | "byte" | "error" | "string" | "int" | "int64" | "uint64" | "float64");
    is_predeclared || (index.is(Kind::Identifier) && name.starts_with(char::is_uppercase))
}
