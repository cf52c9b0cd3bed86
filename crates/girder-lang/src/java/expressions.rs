//! Statements and expressions.

use girder_model::{Expr, ExprId, ParameterKind, SiteKind, Spaces};

use super::types::dimensions;
use super::{CONSTRUCTOR, Field, Kind, Lowering, Node};
use crate::builder::{Exprs, Reach, ScopeKind, Signature, Want};

/// Before a dot, a name may be a variable, a class or a package.
const QUALIFIERS: Spaces = Spaces::FIELD.union(Spaces::TYPE);

impl Lowering<'_, '_> {
    pub(super) fn visit_children(&mut self, node: Node) {
        node.children().for_each(|child| _ = self.expr(child));
    }

    pub(super) fn expr(&mut self, node: Node) -> ExprId {
        self.wanted_expr(node, Want::Anything)
    }

    pub(super) fn optional(&mut self, node: Option<Node>) -> ExprId {
        self.inner(node, Want::Anything)
    }

    fn inner(&mut self, node: Option<Node>, want: Want) -> ExprId {
        node.map_or(ExprId::UNKNOWN, |node| self.wanted_expr(node, want))
    }

    pub(super) fn bind_variable(&mut self, name: &str, ty: ExprId) {
        self.out.bind(self.out.scope, Reach::Onward, name, Spaces::FIELD, ty);
    }

    fn statement(&mut self, node: Node) {
        match node.kind() {
            Kind::PackageDeclaration => self.package(node),
            Kind::ImportDeclaration => self.import(node),
            Kind::ClassDeclaration
            | Kind::InterfaceDeclaration
            | Kind::EnumDeclaration
            | Kind::RecordDeclaration
            | Kind::AnnotationTypeDeclaration => self.type_declaration(node, false),
            Kind::MethodDeclaration => self.method(node, None),
            Kind::LocalVariableDeclaration => {
                node.fields(Field::Declarator).for_each(|declarator| self.variable(node, declarator))
            }
            Kind::Resource if node.field(Field::Name).is_some() => self.variable(node, node),
            Kind::Block
            | Kind::ForStatement
            | Kind::CatchClause
            | Kind::TryWithResourcesStatement
            | Kind::SwitchRule => {
                let outer = self.out.enter(ScopeKind::Block);
                self.visit_children(node);
                self.out.scope = outer;
            }
            Kind::EnhancedForStatement => self.for_each(node),
            Kind::CatchFormalParameter => {
                let caught: Exprs =
                    node.child(Kind::CatchType).into_iter().flat_map(Node::children).map(|ty| self.ty(ty)).collect();
                self.bind_variable(
                    node.field_text(Field::Name),
                    if let [only] = caught[..] { only } else { ExprId::UNKNOWN },
                );
            }
            Kind::TypePattern | Kind::RecordPatternComponent => {
                let ty = node.first().filter(|ty| ty.text() != "var").map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
                self.bind_variable(node.children().last().map_or("", Node::text), ty);
            }
            Kind::ReturnStatement => {
                let value = self.inner(node.first(), self.returns);
                self.out.returned(value);
            }
            Kind::Annotation | Kind::MarkerAnnotation => {
                node.field(Field::Name).into_iter().for_each(|name| _ = self.class_named(name, SiteKind::Type));
                self.optional(node.field(Field::Arguments));
            }
            Kind::ElementValuePair => drop(self.optional(node.field(Field::Value))),
            Kind::LabeledStatement => drop(self.optional(node.children().last())),
            Kind::BreakStatement | Kind::ContinueStatement | Kind::ModuleDeclaration => {}
            _ => self.visit_children(node),
        }
    }

    fn variable(&mut self, declaration: Node, declarator: Node) {
        let declared =
            (declaration.field_text(Field::Type) != "var").then(|| self.declared_type(declaration, declarator));
        let value = self.inner(declarator.field(Field::Value), declared.map_or(Want::Anything, Want::Type));
        self.bind_variable(declarator.field_text(Field::Name), declared.unwrap_or(value));
    }

    fn for_each(&mut self, node: Node) {
        let source = self.optional(node.field(Field::Value));
        let element = if node.field_text(Field::Type) == "var" {
            let iterator = self.out.implicit_call(source, "iterator", &[]);
            self.out.implicit_call(iterator, "next", &[])
        } else {
            self.declared_type(node, node)
        };
        let outer = self.out.enter(ScopeKind::Block);
        self.bind_variable(node.field_text(Field::Name), element);
        self.optional(node.field(Field::Body));
        self.out.scope = outer;
    }

    pub(super) fn wanted_expr(&mut self, node: Node, want: Want) -> ExprId {
        let is_long = || node.text().ends_with(['l', 'L']);
        match node.kind() {
            Kind::Identifier | Kind::FieldAccess => self.named(node, Spaces::FIELD),
            Kind::This => self.classes.last().map_or(ExprId::UNKNOWN, |&class| self.out.expr(Expr::This(class))),
            Kind::Super => self.classes.last().map_or(ExprId::UNKNOWN, |&class| self.out.expr(Expr::Super(class))),
            Kind::MethodInvocation => self.invocation(node, want),
            Kind::ObjectCreationExpression => self.creation(node),
            Kind::ExplicitConstructorInvocation => self.delegation(node),
            Kind::MethodReference => self.method_reference(node),
            Kind::LambdaExpression => self.lambda(node, want),
            Kind::StringLiteral => self.out.builtin("String", &[]),
            Kind::NullLiteral => ExprId::NOTHING,
            Kind::True | Kind::False => self.primitive("boolean"),
            Kind::CharacterLiteral => self.primitive("char"),
            Kind::DecimalFloatingPointLiteral => {
                self.primitive(if node.text().ends_with(['f', 'F']) { "float" } else { "double" })
            }
            Kind::DecimalIntegerLiteral
            | Kind::HexIntegerLiteral
            | Kind::OctalIntegerLiteral
            | Kind::BinaryIntegerLiteral => self.primitive(if is_long() { "long" } else { "int" }),
            Kind::ClassLiteral => {
                let instance = node.first().map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
                self.out.builtin("Class", &[instance])
            }
            Kind::ParenthesizedExpression | Kind::UpdateExpression => self.inner(node.first(), want),
            Kind::UnaryExpression => {
                let operand = self.optional(node.first());
                if node.text().starts_with('!') { self.primitive("boolean") } else { operand }
            }
            Kind::CastExpression => {
                let ty = self.declared_type(node, node);
                self.inner(node.field(Field::Value), Want::Type(ty));
                ty
            }
            Kind::InstanceofExpression => {
                self.optional(node.field(Field::Left));
                self.optional(node.field(Field::Pattern));
                let ty = node.field(Field::Right).map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
                node.field(Field::Name).into_iter().for_each(|name| self.bind_variable(name.text(), ty));
                self.primitive("boolean")
            }
            Kind::ArrayAccess => {
                let array = self.optional(node.field(Field::Array));
                self.optional(node.field(Field::Index));
                self.out.projection(array, "_element")
            }
            Kind::ArrayCreationExpression => {
                let element = node.field(Field::Type).map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
                node.children().filter(|part| !part.is_in(Field::Type)).for_each(|part| _ = self.expr(part));
                self.array_of(element, dimensions(node))
            }
            Kind::AssignmentExpression => {
                let target = self.optional(node.field(Field::Left));
                self.inner(node.field(Field::Right), Want::Type(target));
                target
            }
            Kind::TernaryExpression => {
                self.optional(node.field(Field::Condition));
                let values = [Field::Consequence, Field::Alternative].map(|field| self.inner(node.field(field), want));
                self.out.union(&values)
            }
            Kind::BinaryExpression => self.binary(node),
            Kind::SwitchExpression => self.switch(node),
            Kind::TypeIdentifier | Kind::ScopedTypeIdentifier | Kind::GenericType | Kind::ArrayType => {
                let instance = self.ty(node);
                self.out.expr(Expr::TypeObject(instance))
            }
            _ => {
                self.statement(node);
                ExprId::UNKNOWN
            }
        }
    }

    fn named(&mut self, node: Node, spaces: Spaces) -> ExprId {
        let (object, name) = match (node.kind(), node.field(Field::Object), node.field(Field::Field)) {
            (Kind::Identifier, ..) => return self.out.name_site(SiteKind::Value, node.word(), spaces),
            (Kind::FieldAccess, Some(object), Some(name)) => (object, name),
            _ => return self.expr(node),
        };
        if name.is(Kind::This) {
            let is_named = |class: &&girder_model::ClassId| {
                self.out.facts.names.get(self.out.facts[**class].name).text == object.text()
            };
            return self
                .classes
                .iter()
                .rev()
                .find(is_named)
                .copied()
                .map_or(ExprId::UNKNOWN, |class| self.out.expr(Expr::This(class)));
        }
        let base = self.named(object, QUALIFIERS);
        self.out.member_site(SiteKind::Value, base, name.word(), spaces)
    }

    fn invocation(&mut self, node: Node, want: Want) -> ExprId {
        let Some(name) = node.field(Field::Name) else { return ExprId::UNKNOWN };
        let receiver = node.field(Field::Object).map(|object| self.receiver(node, object));
        let type_arguments = self.type_arguments(node);
        let named = match receiver {
            Some(receiver) => self.out.member_site(SiteKind::Value, receiver, name.word(), Spaces::METHOD),
            None => self.out.name_site(SiteKind::Value, name.word(), Spaces::METHOD),
        };
        let callee = self.out.specialized(named, &type_arguments);
        let call = self.finish_call(node, named, callee);
        if node.children_of(Field::Arguments).any(|argument| argument.is(Kind::LambdaExpression)) {
            self.out.hint_call(call, want);
        }
        call
    }

    /// In `Outer.super.run()` the name is an enclosing class, or else an interface of this one.
    fn receiver(&mut self, node: Node, object: Node) -> ExprId {
        let is_named = |class: &&girder_model::ClassId| {
            self.out.facts.names.get(self.out.facts[**class].name).text == object.text()
        };
        match self.classes.iter().rev().find(is_named).copied().filter(|_| node.child(Kind::Super).is_some()) {
            Some(class) => self.out.expr(Expr::Super(class)),
            None => self.named(object, QUALIFIERS),
        }
    }

    /// Lowers the arguments of a call whose name was the last site.
    pub(super) fn finish_call(&mut self, node: Node, named: ExprId, callee: ExprId) -> ExprId {
        let call = self.out.begin_call(named);
        let written = node.children_of(Field::Arguments).enumerate();
        let arguments: Exprs =
            written.map(|(position, argument)| self.wanted_expr(argument, Want::Argument(call, position))).collect();
        self.out.end_call(call, callee, &arguments)
    }

    fn creation(&mut self, node: Node) -> ExprId {
        let Some(written) = node.field(Field::Type) else { return ExprId::UNKNOWN };
        let outer = node.first().filter(|first| first.start() == node.start()).map(|outer| self.expr(outer));
        let type_arguments = self.type_arguments(written);
        let named = match outer {
            Some(outer) => {
                self.out.member_site(SiteKind::Type, outer, written.first().unwrap_or(written).word(), Spaces::TYPE)
            }
            None => self.class_named(written, SiteKind::Type),
        };
        let callee = self.out.specialized(named, &type_arguments);
        let call = self.finish_call(node, named, callee);
        let Some(body) = node.child(Kind::ClassBody) else { return call };
        let base = self.out.instance(named, &type_arguments);
        self.anonymous_class(node, body, base)
    }

    /// `this(...)` or `super(...)` in a constructor.
    fn delegation(&mut self, node: Node) -> ExprId {
        let Some(keyword) = node.field(Field::Constructor) else { return ExprId::UNKNOWN };
        self.optional(node.field(Field::Object));
        let owner = self.expr(keyword);
        let constructor = self.out.member(owner, CONSTRUCTOR, Spaces::VALUE);
        self.out.site(SiteKind::Value, keyword.word(), constructor);
        self.finish_call(node, constructor, constructor)
    }

    fn method_reference(&mut self, node: Node) -> ExprId {
        let (Some(object), Some(name)) = (node.first(), node.parts().last()) else { return ExprId::UNKNOWN };
        let owner = self.named(object, QUALIFIERS);
        if name.text() != "new" {
            return self.out.member_site(SiteKind::Value, owner, name.word(), Spaces::METHOD);
        }
        let constructor = self.out.member(owner, CONSTRUCTOR, Spaces::VALUE);
        self.out.site(SiteKind::Value, name.word(), constructor);
        let mut signature = Signature::default();
        signature.parameters.push(self.out.parameter("", ParameterKind::Rest, ExprId::UNKNOWN));
        let made = self.out.instance(owner, &[]);
        self.out.function(None, &signature, made)
    }

    fn lambda(&mut self, node: Node, want: Want) -> ExprId {
        let context = self.out.wanted(want);
        let outer = self.out.enter(ScopeKind::Block);
        let list = node.field(Field::Parameters);
        let parameters =
            list.filter(|only| only.is(Kind::Identifier)).into_iter().chain(node.children_of(Field::Parameters));
        let mut signature = Signature::default();
        for (position, parameter) in parameters.enumerate() {
            let is_typed = parameter.is(Kind::FormalParameter) && parameter.field_text(Field::Type) != "var";
            let ty = if is_typed {
                self.declared_type(parameter, parameter)
            } else {
                self.out.contextual_parameter(context, position)
            };
            self.bind_variable(parameter.field(Field::Name).unwrap_or(parameter).text(), ty);
            signature.parameters.push(self.out.parameter("", ParameterKind::Required, ExprId::UNKNOWN));
        }
        let wanted = context.map_or(Want::Anything, |function| Want::Type(self.out.apply(function, &[])));
        let outer_returns = std::mem::replace(&mut self.returns, wanted);
        self.out.begin_body();
        let value = self.inner(node.field(Field::Body), wanted);
        let returned = self.out.end_body();
        (self.out.scope, self.returns) = (outer, outer_returns);
        let is_block = node.field(Field::Body).is_some_and(|body| body.is(Kind::Block));
        self.out.function(None, &signature, if is_block { returned } else { value })
    }

    /// The prelude's overloads of `arithmetic` say what an operator makes of its operands.
    fn binary(&mut self, node: Node) -> ExprId {
        let operands = [self.optional(node.field(Field::Left)), self.optional(node.field(Field::Right))];
        let text = self.out.builtin("String", &[]);
        match node.field_text(Field::Operator) {
            "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => self.primitive("boolean"),
            "+" if operands.contains(&text) => text,
            "<<" | ">>" | ">>>" => operands[0],
            _ => {
                let operators = self.out.builtin("_Operators", &[]);
                self.out.implicit_call(operators, "arithmetic", &operands)
            }
        }
    }

    /// A bare name after `case` is a constant of the subject's enum, or else any constant in scope.
    fn switch(&mut self, node: Node) -> ExprId {
        let subject = self.optional(node.field(Field::Condition));
        let outer = self.out.enter(ScopeKind::Block);
        let mut values = Exprs::new();
        for case in node.children_of(Field::Body) {
            for part in case.children() {
                let labels = part.children().filter(|label| part.is(Kind::SwitchLabel) && label.is(Kind::Identifier));
                for label in labels.collect::<Vec<_>>() {
                    let (constant, variant) = (
                        self.out.name(label.text(), Spaces::FIELD),
                        self.out.member(subject, label.text(), Spaces::FIELD),
                    );
                    self.out.site(SiteKind::Value, label.word(), constant);
                    self.out.site(SiteKind::Value, label.word(), variant);
                }
                match part
                    .first()
                    .filter(|_| case.is(Kind::SwitchRule) && part.has_token(";") && !part.has_token("throw"))
                {
                    Some(value) => values.push(self.expr(value)),
                    None if part.is(Kind::SwitchLabel) => part
                        .children()
                        .filter(|label| !label.is(Kind::Identifier))
                        .for_each(|label| _ = self.expr(label)),
                    None => drop(self.expr(part)),
                }
            }
        }
        self.out.scope = outer;
        if values.is_empty() { ExprId::UNKNOWN } else { self.out.union(&values) }
    }
}
