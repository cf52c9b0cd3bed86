//! Expressions.

use girder_model::{EchoKind, Expr, ExprId, Holding, ParameterKind, SiteKind, Spaces};

use super::{Field, Kind, Lowering, Node, last_name};
use crate::builder::{Exprs, ScopeKind, Signature, Want};

impl Lowering<'_, '_> {
    pub(super) fn expr(&mut self, node: Node) -> ExprId {
        self.wanted_expr(node, Want::Anything)
    }

    pub(super) fn optional(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(ExprId::UNKNOWN, |node| self.expr(node))
    }

    pub(super) fn values(&mut self, node: Node) -> Exprs {
        node.children().filter(|child| !child.is(Kind::AttributeItem)).map(|child| self.expr(child)).collect()
    }

    fn scoped(&mut self, lower: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let (outer, container) = (self.out.enter(ScopeKind::Block), self.container.take());
        let value = lower(self);
        (self.out.scope, self.container) = (outer, container);
        value
    }

    fn inner(&mut self, node: Option<Node>, want: Want) -> ExprId {
        node.map_or(ExprId::UNKNOWN, |node| self.wanted_expr(node, want))
    }

    pub(super) fn wanted_expr(&mut self, node: Node, want: Want) -> ExprId {
        match node.kind() {
            Kind::Identifier | Kind::ScopedIdentifier => self.path(node, Spaces::VALUE, SiteKind::Value),
            Kind::Other if node.text() == "self" => self.out.name("self", Spaces::VALUE),
            Kind::FieldExpression => self.field(node, Spaces::FIELD),
            Kind::CallExpression => self.call(node, want),
            Kind::GenericFunction => {
                let (generic, arguments) = (self.optional(node.field(Field::Function)), self.type_arguments(node));
                self.out.specialized(generic, &arguments)
            }
            Kind::MacroInvocation => self.macro_invocation(node),
            Kind::StringLiteral | Kind::RawStringLiteral if node.text().starts_with('b') => {
                let byte = self.out.builtin("u8", &[]);
                self.out.builtin("Slice", &[byte])
            }
            Kind::StringLiteral | Kind::RawStringLiteral => self.out.builtin("str", &[]),
            Kind::BooleanLiteral => self.out.builtin("bool", &[]),
            Kind::CharLiteral => self.out.builtin(if node.text().starts_with('b') { "u8" } else { "char" }, &[]),
            Kind::FloatLiteral => self.out.builtin(if node.text().ends_with("f32") { "f32" } else { "f64" }, &[]),
            Kind::IntegerLiteral => match node.text().find(['i', 'u']) {
                Some(suffix) => self.out.builtin(&node.text()[suffix..], &[]),
                None => ExprId::PLAIN,
            },
            Kind::UnitExpression => self.out.listed(Expr::Tuple, &[]),
            Kind::TupleExpression => {
                let parts = self.values(node);
                self.out.listed(Expr::Tuple, &parts)
            }
            Kind::ArrayExpression => {
                let element = self.element_of_array(node);
                self.out.builtin("Slice", &[element])
            }
            Kind::StructExpression => self.struct_literal(node),
            Kind::ClosureExpression => self.closure(node, want),
            Kind::ReferenceExpression => {
                let value = self.inner(node.field(Field::Value), want);
                self.held_as(node, value)
            }
            Kind::ParenthesizedExpression | Kind::UnsafeBlock | Kind::ConstBlock | Kind::ElseClause => {
                self.inner(node.first(), want)
            }
            Kind::Block => self.scoped(|this| this.statements(node, want)),
            Kind::AsyncBlock => {
                let outer = std::mem::take(&mut self.returns);
                let output = self.optional(node.first());
                self.returns = outer;
                self.future(output)
            }
            Kind::UnaryExpression => self.unary(node),
            Kind::BinaryExpression => self.binary(node),
            Kind::RangeExpression => {
                let bounds = self.values(node);
                let bound = self.out.listed(Expr::FirstKnown, &bounds);
                self.out.builtin("Range", &[bound])
            }
            Kind::TypeCastExpression => {
                self.optional(node.field(Field::Value));
                node.field(Field::Type).map_or(ExprId::UNKNOWN, |ty| self.held_type(ty))
            }
            Kind::TryExpression => {
                let wrapped = self.out.wanted(want).map(|output| self.out.builtin("Result", &[output]));
                let fallible = self.inner(node.first(), wrapped.map_or(Want::Anything, Want::Type));
                self.out.implicit_call(fallible, "unwrap", &[])
            }
            Kind::AwaitExpression => {
                let future = self.optional(node.first());
                self.member_type(future, "Output")
            }
            Kind::IndexExpression => match self.values(node)[..] {
                [whole, _] if node.child(Kind::RangeExpression).is_some() => whole,
                [whole, index] => self.out.implicit_call(whole, "index", &[index]),
                _ => ExprId::UNKNOWN,
            },
            Kind::AssignmentExpression => {
                let target = self.optional(node.field(Field::Left));
                self.inner(node.field(Field::Right), Want::Type(target));
                ExprId::PLAIN
            }
            Kind::LetCondition => {
                let value = self.optional(node.field(Field::Value));
                node.field(Field::Pattern).into_iter().for_each(|pattern| self.pattern(pattern, value));
                ExprId::PLAIN
            }
            Kind::IfExpression => {
                let then = self.scoped(|this| {
                    this.optional(node.field(Field::Condition));
                    this.inner(node.field(Field::Consequence), want)
                });
                let otherwise =
                    node.field(Field::Alternative).map_or(ExprId::PLAIN, |other| self.wanted_expr(other, want));
                self.out.union(&[then, otherwise])
            }
            Kind::MatchExpression => self.match_expression(node, want),
            Kind::WhileExpression | Kind::ForExpression => self.scoped(|this| {
                this.optional(node.field(Field::Condition));
                if let Some(pattern) = node.field(Field::Pattern) {
                    let iterable = this.optional(node.field(Field::Value));
                    let element = this.element(iterable);
                    this.pattern(pattern, element);
                }
                this.optional(node.field(Field::Body));
                ExprId::PLAIN
            }),
            Kind::ReturnExpression | Kind::BreakExpression | Kind::ContinueExpression => {
                let want = if node.is(Kind::ReturnExpression) { self.returns } else { Want::Anything };
                self.inner(node.children().find(|value| !value.is(Kind::Label)), want);
                ExprId::NOTHING
            }
            Kind::Label | Kind::Lifetime => ExprId::UNKNOWN,
            _ => {
                self.statements(node, Want::Anything);
                ExprId::UNKNOWN
            }
        }
    }

    pub(super) fn let_declaration(&mut self, node: Node) {
        let declared = node.field(Field::Type).map(|ty| self.ty(ty));
        let value = self.inner(node.field(Field::Value), declared.map_or(Want::Anything, Want::Type));
        self.optional(node.field(Field::Alternative));
        let is_partial = node.field(Field::Type).is_some_and(|ty| ty.descendants().any(|part| part.text() == "_"));
        let ty = match declared {
            Some(declared) if is_partial => self.out.expr(Expr::Filled { value: declared, other: value }),
            _ => declared.unwrap_or(value),
        };
        node.field(Field::Pattern).into_iter().for_each(|pattern| self.pattern(pattern, ty));
    }

    pub(super) fn element_of_array(&mut self, array: Node) -> ExprId {
        let elements = self.values(array);
        let count = if array.field(Field::Length).is_some() { 1 } else { elements.len().min(4) };
        self.out.listed(Expr::FirstKnown, &elements[..count.min(elements.len())])
    }

    pub(super) fn element(&mut self, iterable: ExprId) -> ExprId {
        let iterator = self.out.implicit_call(iterable, "into_iter", &[]);
        self.member_type(iterator, "Item")
    }

    fn member_type(&mut self, of: ExprId, name: &str) -> ExprId {
        let member = self.out.member(of, name, Spaces::TYPE);
        self.out.instance(member, &[])
    }

    fn field(&mut self, node: Node, spaces: Spaces) -> ExprId {
        let base = self.optional(node.field(Field::Value));
        let Some(name) = node.field(Field::Field).filter(|&name| !self.is_metavariable(name)) else {
            return ExprId::UNKNOWN;
        };
        let Ok(position) = name.text().parse() else {
            return self.out.member_site(SiteKind::Value, base, name.word(), spaces);
        };
        let (part, field) = (self.out.part(base, position), self.out.member(base, name.text(), Spaces::FIELD));
        self.out.first_known(part, field)
    }

    fn call(&mut self, node: Node, want: Want) -> ExprId {
        let Some(function) = node.field(Field::Function) else { return ExprId::UNKNOWN };
        let name = function.field(Field::Function).filter(|_| function.is(Kind::GenericFunction)).unwrap_or(function);
        let named = if name.is(Kind::FieldExpression) { self.field(name, Spaces::METHOD) } else { self.expr(name) };
        let call = self.out.begin_call(named);
        let type_arguments =
            if function.is(Kind::GenericFunction) { self.type_arguments(function) } else { Exprs::new() };
        let callee = self.out.specialized(named, &type_arguments);
        let written = node.children_of(Field::Arguments).filter(|argument| !argument.is(Kind::AttributeItem));
        let arguments: Exprs =
            written.enumerate().map(|(position, one)| self.wanted_expr(one, Want::Argument(call, position))).collect();
        self.out.end_call(call, callee, &arguments);
        // `Default::default()` and `.into()` are whatever is wanted of them.
        let may_name_a_trait =
            name.field(Field::Path).is_some_and(|path| last_name(path).starts_with(char::is_uppercase));
        let needs_context = may_name_a_trait || name.field_text(Field::Field) == "into";
        if needs_context || matches!(want, Want::Type(_)) {
            self.out.hint_call(call, want);
        }
        let Expr::Member { base, .. } = self.out.facts[named] else { return call };
        match (name.field_text(Field::Field), &arguments[..]) {
            ("collect", []) => {
                let item = self.member_type(base, "Item");
                let other = self.out.builtin("Vec", &[item]);
                return self.out.expr(Expr::Filled { value: call, other });
            }
            ("push" | "push_back", [_]) => self.learn_contents(name.field_text(Field::Value), "Vec", &arguments),
            ("insert", [_, _]) => self.learn_contents(name.field_text(Field::Value), "HashMap", &arguments),
            _ => {}
        }
        call
    }

    /// A collection that starts empty gets its type from what is first put in it.
    fn learn_contents(&mut self, variable: &str, collection: &str, contents: &[ExprId]) {
        let latest = self
            .out
            .scope_binding(variable)
            .and_then(|scope| self.out.bindings_named(scope, variable).first().copied());
        let Some(binding) = latest else { return };
        let value = self.out.facts[binding].value;
        if !matches!(self.out.facts[value], Expr::Filled { .. }) {
            let other = self.out.builtin(collection, contents);
            self.out.binding_mut(binding).value = self.out.expr(Expr::Filled { value, other });
        }
    }

    fn struct_literal(&mut self, node: Node) -> ExprId {
        let constructor =
            node.field(Field::Name).map_or(ExprId::UNKNOWN, |name| self.path(name, Spaces::TYPE, SiteKind::Type));
        let mut arguments = Exprs::new();
        for entry in node.children_of(Field::Body) {
            let (name, value) = match entry.kind() {
                Kind::FieldInitializer => (entry.field(Field::Field), entry.field(Field::Value)),
                Kind::ShorthandFieldInitializer => (entry.child(Kind::Identifier), entry.child(Kind::Identifier)),
                _ => (None, entry.first()),
            };
            if let Some(name) = name.filter(|_| entry.is(Kind::ShorthandFieldInitializer)) {
                self.out.echo(name.start(), EchoKind::KeyAndValue);
            }
            let wanted = match name {
                Some(name) => self.field_site(constructor, name),
                None => self.out.instance(constructor, &[]),
            };
            let value = self.inner(value, Want::Type(wanted));
            arguments.extend(name.map(|name| self.out.keyword(name.text(), value)));
        }
        self.out.apply(constructor, &arguments)
    }

    fn closure(&mut self, node: Node, want: Want) -> ExprId {
        let context = self.out.wanted(want);
        self.scoped(|this| {
            let mut signature = Signature::default();
            let parameters = node.field(Field::Parameters).into_iter().flat_map(Node::parts);
            for (position, parameter) in parameters.filter(|part| !matches!(part.text(), "|" | ",")).enumerate() {
                let contextual = this.out.contextual_parameter(context, position);
                let declared =
                    parameter.field(Field::Type).filter(|_| parameter.is(Kind::Parameter)).map(|ty| this.ty(ty));
                let ty = this.out.first_known(declared.unwrap_or_default(), contextual);
                this.pattern(declared.and(parameter.field(Field::Pattern)).unwrap_or(parameter), ty);
                signature.parameters.push(this.out.parameter(
                    "",
                    ParameterKind::Required,
                    declared.unwrap_or_default(),
                ));
            }
            let declared = node.field(Field::ReturnType).map(|ty| this.ty(ty));
            let outer = std::mem::replace(&mut this.returns, declared.map_or(Want::Anything, Want::Type));
            let body = this.inner(node.field(Field::Body), this.returns);
            this.returns = outer;
            this.out.function(None, &signature, declared.unwrap_or(body))
        })
    }

    fn match_expression(&mut self, node: Node, want: Want) -> ExprId {
        let subject = self.optional(node.field(Field::Value));
        let mut values = Exprs::new();
        for arm in node.children_of(Field::Body) {
            values.push(self.scoped(|this| {
                for part in arm.children_of(Field::Pattern) {
                    if part.is_in(Field::Condition) { _ = this.expr(part) } else { this.pattern(part, subject) }
                }
                this.inner(arm.field(Field::Value), want)
            }));
        }
        self.out.union(&values)
    }

    /// With references erased, one `*` only follows a raw pointer. A second has gone through a smart one.
    fn unary(&mut self, node: Node) -> ExprId {
        let operand = self.optional(node.first());
        if !node.text().starts_with('*') {
            return operand;
        }
        if !node.text().starts_with("**") {
            let value = self.out.unwrapped(operand, "_pointee");
            return self.out.expr(Expr::Held { value, how: Holding::Unknown });
        }
        let target = self.member_type(operand, "Target");
        self.out.first_known(target, operand)
    }

    fn binary(&mut self, node: Node) -> ExprId {
        let (left, right) = (self.optional(node.field(Field::Left)), self.optional(node.field(Field::Right)));
        let method = match node.field_text(Field::Operator) {
            "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => return self.out.builtin("bool", &[]),
            "+" => "add",
            "-" => "sub",
            "*" => "mul",
            "/" => "div",
            _ => return left,
        };
        let result = self.out.implicit_call(left, method, &[right]);
        self.out.first_known(result, left)
    }
}
