//! Expressions.

use girder_model::{EchoKind, Expr, ExprId, ScopeId, SiteKind, Spaces};

use super::{Field, Kind, Lowering, Node, TypeTest, is_function};
use crate::builder::{Exprs, Want};
use crate::syntax::Word;

impl Lowering<'_, '_> {
    pub(super) fn expr(&mut self, node: Node) -> ExprId {
        self.wanted_expr(node, Want::Anything)
    }

    pub(super) fn optional(&mut self, node: Option<Node>) -> ExprId {
        self.inner(node, Want::Anything)
    }

    fn inner(&mut self, node: Option<Node>, want: Want) -> ExprId {
        node.map_or(ExprId::UNKNOWN, |node| self.wanted_expr(node, want))
    }

    pub(super) fn wanted_expr(&mut self, node: Node, want: Want) -> ExprId {
        match node.kind() {
            Kind::Identifier | Kind::MemberExpression | Kind::This => {
                let value = self.named(node);
                let value = if node.is(Kind::Identifier) { self.as_a_template_reads(value) } else { value };
                self.out.proved(node.text(), value)
            }
            Kind::Super => self.frame.class.map_or(ExprId::UNKNOWN, |class| self.out.expr(Expr::Super(class))),
            Kind::CallExpression | Kind::NewExpression => self.call(node, want),
            Kind::String => self.out.builtin("String", &[]),
            Kind::TemplateString => {
                self.block(node);
                self.out.builtin("String", &[])
            }
            Kind::Regex => self.out.builtin("RegExp", &[]),
            Kind::Number | Kind::True | Kind::False => ExprId::PLAIN,
            Kind::Null | Kind::Undefined => ExprId::NOTHING,
            Kind::UnaryExpression => {
                self.optional(node.first());
                ExprId::PLAIN
            }
            Kind::ArrowFunction | Kind::FunctionExpression | Kind::GeneratorFunction => {
                self.function_expression(node, None, want, None)
            }
            Kind::Class => self.class(node, None),
            Kind::Object => self.object(node, want),
            Kind::Array => self.array(node, want),
            Kind::SpreadElement => {
                let source = self.optional(node.first());
                self.out.projection(source, "_element")
            }
            Kind::ParenthesizedExpression | Kind::NonNullExpression => self.inner(node.first(), want),
            Kind::SequenceExpression => node.children().map(|part| self.expr(part)).last().unwrap_or_default(),
            Kind::AsExpression | Kind::SatisfiesExpression => {
                let asserted = node.children().nth(1).filter(|ty| ty.text() != "const").map(|ty| self.ty(ty));
                let value = self.inner(node.first(), asserted.map_or(want, Want::Type));
                asserted.filter(|_| node.is(Kind::AsExpression)).unwrap_or(value)
            }
            Kind::TypeAssertion => {
                let asserted = node.first().and_then(Node::first).map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
                self.inner(node.children().nth(1), Want::Type(asserted));
                asserted
            }
            Kind::InstantiationExpression => {
                let (generic, arguments) = (self.optional(node.first()), self.type_arguments(node));
                self.out.specialized(generic, &arguments)
            }
            Kind::AwaitExpression => {
                let pending = self.optional(node.first());
                self.awaited(pending)
            }
            Kind::YieldExpression => {
                let value = self.optional(node.first());
                let yielded = if node.has_token("*") { self.out.projection(value, "_element") } else { value };
                self.frame.yields.push(yielded);
                ExprId::UNKNOWN
            }
            Kind::SubscriptExpression => self.subscript(node),
            Kind::AssignmentExpression => self.assignment(node),
            Kind::AugmentedAssignmentExpression => {
                let sides = [self.optional(node.field(Field::Left)), self.optional(node.field(Field::Right))];
                let Some(target) =
                    node.field(Field::Left).filter(|_| matches!(node.field_text(Field::Operator), "??=" | "||="))
                else {
                    return sides[0];
                };
                let value = self.out.union(&sides);
                self.reassign(target, value);
                value
            }
            Kind::BinaryExpression => self.binary(node, want),
            Kind::TernaryExpression => {
                let condition = node.field(Field::Condition);
                self.optional(condition);
                let values = [(Field::Consequence, true), (Field::Alternative, false)]
                    .map(|(field, holds)| self.assuming(condition, holds, node.field(field), want));
                self.out.union(&values)
            }
            Kind::JsxOpeningElement | Kind::JsxSelfClosingElement => self.element(node),
            Kind::JsxElement => self.element_with_children(node),
            Kind::JsxClosingElement => ExprId::UNKNOWN,
            Kind::TypeAnnotation | Kind::TypeArguments => self.ty(node),
            _ => {
                self.block(node);
                ExprId::UNKNOWN
            }
        }
    }

    /// A name or a member, whatever has been proved of it.
    fn named(&mut self, node: Node) -> ExprId {
        match (node.text(), node.field(Field::Property)) {
            ("this", _) => self.frame.this,
            ("exports" | "module.exports", _) if !self.is_typed && self.out.scope_binding("exports").is_none() => {
                self.out.expr(Expr::Module(ScopeId::FILE))
            }
            (_, Some(name)) => {
                let base = self.optional(node.field(Field::Object));
                match name.text() {
                    "constructor" => self.out.expr(Expr::TypeObject(base)),
                    "prototype" => self.out.instance(base, &[]),
                    _ => self.out.member_site(SiteKind::Value, base, name.word(), Spaces::VALUE),
                }
            }
            (_, None) => self.variable(node.word()),
        }
    }

    fn call(&mut self, node: Node, want: Want) -> ExprId {
        let Some(function) = node.field(Field::Function).or(node.field(Field::Constructor)) else {
            return ExprId::UNKNOWN;
        };
        let path = node.children_of(Field::Arguments).next().filter(|first| first.is(Kind::String));
        match (function.text(), path) {
            ("require", Some(path)) => {
                let module = self.module_at(path);
                return self.required(module);
            }
            ("import", Some(path)) => {
                let module = self.module_at(path);
                return self.out.builtin("Promise", &[module]);
            }
            _ => {}
        }
        let test = self.define_test(node);
        let owner = self.out.own(test);
        // Parentheses and `!` leave the name as it is; an assertion makes it a call of some other type.
        let mut name = function;
        while let Some(inner) =
            name.first().filter(|_| matches!(name.kind(), Kind::ParenthesizedExpression | Kind::NonNullExpression))
        {
            name = inner;
        }
        let named = match name.kind() {
            Kind::Identifier | Kind::MemberExpression => self.named(name),
            Kind::Super => {
                let base = self.expr(name);
                let constructor = self.out.member(base, "constructor", Spaces::VALUE);
                self.out.site(SiteKind::Value, name.word(), constructor)
            }
            _ if name.text() == "import" => self.out.name_site(SiteKind::Value, name.word(), Spaces::VALUE),
            _ => self.expr(name),
        };
        let call = self.out.begin_call(named);
        let type_arguments = self.type_arguments(node);
        let callee = self.out.specialized(named, &type_arguments);
        let mut arguments = Exprs::new();
        let is_template = node.field(Field::Arguments).is_some_and(|list| list.is(Kind::TemplateString));
        for (position, argument) in node.children_of(Field::Arguments).enumerate() {
            let value = self.wanted_expr(argument, Want::Argument(call, position));
            arguments.push(if is_template || argument.is(Kind::SpreadElement) {
                self.out.expr(Expr::Spread)
            } else {
                value
            });
        }
        self.out.owner = owner;
        self.note_compiler_macro(node, &type_arguments, &arguments);
        if let [subject, ..] = arguments[..]
            && node
                .children_of(Field::Arguments)
                .next()
                .is_some_and(|first| matches!(first.kind(), Kind::Identifier | Kind::MemberExpression))
        {
            self.type_tests.insert((node.start(), node.end()), (subject, TypeTest::Guard(call)));
        }
        self.out.end_call(call, callee, &arguments);
        if node.children_of(Field::Arguments).any(is_function) {
            self.out.hint_call(call, want);
        }
        call
    }

    fn element_with_children(&mut self, node: Node) -> ExprId {
        let name_in = |tag| node.child(tag)?.field(Field::Name);
        if let (Some(opening), Some(closing)) = (name_in(Kind::JsxOpeningElement), name_in(Kind::JsxClosingElement))
            && opening.text() == closing.text()
            && (opening.is(Kind::MemberExpression) || !opening.text().starts_with(char::is_lowercase))
        {
            let parts = opening.text().match_indices('.').map(|(dot, _)| dot as u32 + 1);
            for at in parts.chain([0]) {
                self.out.echo(closing.start() + at, EchoKind::Repeats(opening.start() + at));
            }
        }
        self.block(node);
        ExprId::UNKNOWN
    }

    fn element(&mut self, node: Node) -> ExprId {
        let name = node.field(Field::Name);
        // A lower-case tag is the platform's, whatever is in scope.
        if let Some(name) = name.filter(|name| {
            name.is(Kind::MemberExpression)
                || (name.is(Kind::Identifier) && !name.text().starts_with(char::is_lowercase))
        }) {
            let component = self.named(name);
            let call = self.out.begin_call(component);
            self.out.end_call(call, component, &[ExprId::UNKNOWN]);
        }
        node.children().filter(|child| !child.is_in(Field::Name)).for_each(|attribute| _ = self.expr(attribute));
        ExprId::UNKNOWN
    }

    fn array(&mut self, node: Node, want: Want) -> ExprId {
        let takes_context = node.children().any(|element| matches!(element.kind(), Kind::Object | Kind::ArrowFunction));
        let wanted = if takes_context { self.out.wanted(want) } else { None };
        let want = wanted.map_or(Want::Anything, |array| Want::Type(self.out.projection(array, "_element")));
        let elements: Exprs = node.children().map(|element| self.wanted_expr(element, want)).collect();
        match elements.len() {
            0 => self.out.builtin("Array", &[]),
            2..=4 if node.child(Kind::SpreadElement).is_none() => self.out.listed(Expr::Tuple, &elements),
            _ => {
                let element = self.out.union(&elements);
                self.out.builtin("Array", &[element])
            }
        }
    }

    fn subscript(&mut self, node: Node) -> ExprId {
        let base = self.optional(node.field(Field::Object));
        let Some(index) = node.field(Field::Index) else { return ExprId::UNKNOWN };
        if index.is(Kind::String) {
            let name = Word { text: super::unquoted(index), at: index.start() };
            let (member, element) = (
                self.out.member_site(SiteKind::Value, base, name, Spaces::VALUE),
                self.out.projection(base, "_element"),
            );
            return self.out.first_known(member, element);
        }
        let key = self.expr(index);
        match index.text().parse() {
            Ok(position) => self.nth(base, position),
            Err(_) => self.keyed(base, key),
        }
    }

    fn binary(&mut self, node: Node, want: Want) -> ExprId {
        let (first, second) = (node.field(Field::Left), node.field(Field::Right));
        let left = self.optional(first);
        match node.field_text(Field::Operator) {
            "&&" => self.assuming(first, true, second, want),
            "||" | "??" => {
                let right = self.assuming(first, false, second, want);
                self.out.union(&[left, right])
            }
            operator => {
                let right = self.optional(second);
                if operator == "instanceof" {
                    self.type_tests.insert((node.start(), node.end()), (left, TypeTest::InstanceOf(right)));
                }
                if operator == "+" { self.out.builtin("String", &[]) } else { ExprId::PLAIN }
            }
        }
    }

    fn assuming(&mut self, condition: Option<Node>, holds: bool, node: Option<Node>, want: Want) -> ExprId {
        self.out.open_region(false);
        self.assume(condition, holds);
        let value = self.inner(node, want);
        self.out.close_region(false);
        value
    }

    pub(super) fn nth(&mut self, value: ExprId, position: usize) -> ExprId {
        let (part, element) = (self.out.part(value, position), self.out.projection(value, "_element"));
        self.out.first_known(part, element)
    }

    pub(super) fn awaited(&mut self, pending: ExprId) -> ExprId {
        self.out.unwrapped(pending, "_awaited")
    }
}
