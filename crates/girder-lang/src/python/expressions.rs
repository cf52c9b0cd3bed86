//! Expressions, and what conditions prove.

use girder_model::{Expr, ExprId, SiteKind};

use super::statements::Assigned;
use super::{ATTRIBUTES, Field, Kind, Lowering, NAMES, Node, last_name};
use crate::builder::{Exprs, ScopeKind, Want};

impl Lowering<'_, '_> {
    pub(super) fn optional(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(ExprId::UNKNOWN, |node| self.expr(node))
    }

    /// Also how the contents of a broken region are reached, statements included.
    pub(super) fn visit_children(&mut self, node: Node) {
        node.children().for_each(|child| _ = self.expr(child));
    }

    fn values(&mut self, node: Node) -> Exprs {
        node.children().map(|child| self.expr(child)).collect()
    }

    pub(super) fn expr(&mut self, node: Node) -> ExprId {
        match node.kind() {
            Kind::Identifier | Kind::Attribute => {
                let value = self.named(node);
                self.out.proved(node.text(), value)
            }
            Kind::Call => self.call(node),
            Kind::String | Kind::ConcatenatedString => {
                let holes = node.children().filter(|inner| matches!(inner.kind(), Kind::Interpolation | Kind::String));
                holes.for_each(|hole| _ = self.expr(hole));
                self.path_in_string(node);
                self.out.builtin("str", &[])
            }
            Kind::Integer | Kind::Float | Kind::True | Kind::False => ExprId::PLAIN,
            Kind::None => ExprId::NOTHING,
            Kind::NotOperator | Kind::ComparisonOperator => {
                self.visit_children(node);
                ExprId::PLAIN
            }
            Kind::ParenthesizedExpression => self.optional(node.first()),
            Kind::Tuple | Kind::ExpressionList
                if node.child(Kind::ListSplat).is_none() && node.children().count() <= 8 =>
            {
                let parts = self.values(node);
                self.out.listed(Expr::Tuple, &parts)
            }
            Kind::Tuple | Kind::ExpressionList => self.collection("tuple", node),
            Kind::List => self.collection("list", node),
            Kind::Set => self.collection("set", node),
            Kind::ListSplat => node.first().map_or(ExprId::UNKNOWN, |inner| self.element_of(inner, false)),
            Kind::Dictionary => self.dictionary(node),
            Kind::ListComprehension => self.comprehension("list", node),
            Kind::SetComprehension => self.comprehension("set", node),
            Kind::DictionaryComprehension => self.comprehension("dict", node),
            Kind::GeneratorExpression => self.comprehension("_Iterator", node),
            Kind::Subscript => self.subscript(node),
            Kind::Await => {
                let pending = self.optional(node.first());
                self.awaited(pending)
            }
            Kind::Lambda => self.lambda(node, Want::Anything, None),
            Kind::BinaryOperator => self.binary(node),
            Kind::BooleanOperator => self.boolean(node),
            Kind::ConditionalExpression => self.conditional(node),
            Kind::Assignment => self.assignment(node),
            Kind::AugmentedAssignment => {
                if node.field_text(Field::Left) == "__all__" {
                    self.exported = None;
                    self.echo_exported(node);
                }
                self.visit_children(node);
                ExprId::UNKNOWN
            }
            Kind::NamedExpression => {
                let value = self.optional(node.field(Field::Value));
                node.field(Field::Name).into_iter().for_each(|name| self.assign(name, Assigned::value(value)));
                value
            }
            Kind::Yield => {
                let yielded = match node.first() {
                    Some(source) if node.has_token("from") => self.element_of(source, false),
                    value => value.map_or(ExprId::NOTHING, |value| self.expr(value)),
                };
                self.frame.yields.push(yielded);
                ExprId::UNKNOWN
            }
            Kind::KeywordArgument => self.optional(node.field(Field::Value)),
            Kind::FunctionDefinition
            | Kind::ClassDefinition
            | Kind::DecoratedDefinition
            | Kind::ImportStatement
            | Kind::ImportFromStatement => {
                self.statement(node);
                ExprId::UNKNOWN
            }
            _ => {
                self.visit_children(node);
                ExprId::UNKNOWN
            }
        }
    }

    /// A name or an attribute, whatever has been proved of it.
    fn named(&mut self, node: Node) -> ExprId {
        let Some(name) = node.field(Field::Attribute) else {
            return self.out.name_site(SiteKind::Value, node.word(), NAMES);
        };
        let base = self.optional(node.field(Field::Object));
        if name.text() == "__class__" {
            return self.out.expr(Expr::TypeObject(base));
        }
        self.out.member_site(SiteKind::Value, base, name.word(), ATTRIBUTES)
    }

    fn call(&mut self, node: Node) -> ExprId {
        let Some(function) = node.field(Field::Function) else { return ExprId::UNKNOWN };
        let is_named = matches!(function.kind(), Kind::Identifier | Kind::Attribute);
        let callee = if is_named { self.named(function) } else { self.expr(function) };
        let call = self.out.begin_call(callee);
        self.exported.take_if(|_| function.field_text(Field::Object) == "__all__");
        let is_cast = is_named
            && last_name(function) == "cast"
            && matches!(function.field_text(Field::Object), "" | "t" | "typing");
        let mut arguments = Exprs::new();
        match node.field(Field::Arguments) {
            Some(list) if list.is(Kind::ArgumentList) => {
                for (position, argument) in list.children().enumerate() {
                    let is_type = is_cast && position == 0 && list.children().count() == 2;
                    arguments.push(if is_type {
                        self.annotation(argument)
                    } else {
                        self.argument(argument, call, position)
                    });
                }
            }
            generator => arguments.push(self.optional(generator)),
        }
        self.out.end_call(call, callee, &arguments);
        self.names_in_call(node, &arguments);
        match (function.text(), &arguments[..], self.frame.class) {
            ("super", _, Some(class)) => self.out.expr(Expr::Super(class)),
            ("type", &[value], _) => self.out.expr(Expr::TypeObject(value)),
            ("isinstance", &[value, class], _) => {
                self.instance_tests.insert(node.start(), (value, class));
                ExprId::PLAIN
            }
            (_, &[ty, _], _) if is_cast => self.out.first_known(ty, call),
            _ => call,
        }
    }

    fn argument(&mut self, node: Node, call: ExprId, position: usize) -> ExprId {
        match (node.kind(), node.field(Field::Value)) {
            (Kind::KeywordArgument, Some(value)) => {
                let value = self.argument(value, call, position);
                self.out.keyword(node.field_text(Field::Name), value)
            }
            (Kind::ListSplat | Kind::DictionarySplat, _) => {
                self.visit_children(node);
                self.out.expr(Expr::Spread)
            }
            (Kind::Lambda, _) => self.lambda(node, Want::Argument(call, position), None),
            _ => self.expr(node),
        }
    }

    fn collection(&mut self, class: &str, node: Node) -> ExprId {
        let elements = self.values(node);
        let element = if elements.is_empty() { ExprId::UNKNOWN } else { self.out.union(&elements) };
        self.out.builtin(class, &[element])
    }

    fn dictionary(&mut self, node: Node) -> ExprId {
        let (mut keys, mut values) = (Exprs::new(), Exprs::new());
        for entry in node.children() {
            keys.push(self.optional(entry.field(Field::Key)));
            values.push(self.expr(entry.field(Field::Value).unwrap_or(entry)));
        }
        let arguments = [self.out.union(&keys), self.out.union(&values)];
        self.out.builtin("dict", if keys.is_empty() { &[] } else { &arguments })
    }

    fn comprehension(&mut self, class: &str, node: Node) -> ExprId {
        let outer = self.out.enter(ScopeKind::Block);
        self.out.open_region(false);
        for clause in node.children().filter(|clause| !clause.is_in(Field::Body)) {
            match (clause.field(Field::Left), clause.field(Field::Right), clause.first()) {
                (Some(target), Some(source), _) => {
                    let element = self.element_of(source, clause.has_token("async"));
                    self.assign(target, Assigned::value(element));
                }
                (.., Some(condition)) => {
                    self.expr(condition);
                    self.assume(condition, true);
                }
                _ => {}
            }
        }
        let arguments = match node.field(Field::Body) {
            Some(pair) if pair.is(Kind::Pair) => self.values(pair),
            body => Exprs::from_slice(&[self.optional(body)]),
        };
        self.out.close_region(false);
        self.out.scope = outer;
        self.out.builtin(class, &arguments)
    }

    fn subscript(&mut self, node: Node) -> ExprId {
        let name = last_name(node);
        let is_class_name = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        let is_of_name = node.first().is_some_and(|base| matches!(base.kind(), Kind::Identifier | Kind::Attribute));
        let is_builtin_class = matches!(node.field_text(Field::Value), "list" | "dict" | "set" | "tuple" | "type");
        if is_of_name && (is_class_name || (is_builtin_class && !self.out.in_function())) {
            return self.annotation_as_value(node);
        }
        let base = self.optional(node.field(Field::Value));
        let key = node.fields(Field::Subscript).map(|key| self.expr(key)).last().unwrap_or_default();
        match node.field(Field::Subscript) {
            Some(index) if index.is(Kind::Slice) => base,
            index => {
                let item = self.out.implicit_call(base, "__getitem__", &[key]);
                let Some(position) = index.and_then(|index| index.text().parse().ok()) else { return item };
                let part = self.out.part(base, position);
                self.out.first_known(part, item)
            }
        }
    }

    fn binary(&mut self, node: Node) -> ExprId {
        let (left, right) = (self.optional(node.field(Field::Left)), self.optional(node.field(Field::Right)));
        let method = match node.field_text(Field::Operator) {
            _ if left == ExprId::PLAIN && right == ExprId::PLAIN => return left,
            "+" => "__add__",
            "-" => "__sub__",
            "*" => "__mul__",
            "/" => "__truediv__",
            "%" => "__mod__",
            "&" => "__and__",
            "|" => "__or__",
            "@" => "__matmul__",
            _ => return ExprId::UNKNOWN,
        };
        let result = self.out.implicit_call(left, method, &[right]);
        if method != "__or__" || self.out.in_function() {
            return result;
        }
        let alias = self.out.union(&[left, right]);
        self.out.first_known(result, alias)
    }

    fn boolean(&mut self, node: Node) -> ExprId {
        let (first, is_and) = (node.field(Field::Left), node.field_text(Field::Operator) == "and");
        let left = self.optional(first);
        let right = self.assuming(first, is_and, node.field(Field::Right));
        if is_and { right } else { self.out.union(&[left, right]) }
    }

    fn conditional(&mut self, node: Node) -> ExprId {
        let mut parts = node.children();
        let (then, condition, otherwise) = (parts.next(), parts.next(), parts.next());
        self.optional(condition);
        let values = [self.assuming(condition, true, then), self.assuming(condition, false, otherwise)];
        self.out.union(&values)
    }

    fn assuming(&mut self, condition: Option<Node>, holds: bool, node: Option<Node>) -> ExprId {
        self.out.open_region(false);
        condition.into_iter().for_each(|condition| self.assume(condition, holds));
        let value = self.optional(node);
        self.out.close_region(false);
        value
    }

    /// Records what follows from a condition, already lowered, being true or false.
    pub(super) fn assume(&mut self, condition: Node, holds: bool) {
        match condition.kind() {
            Kind::ParenthesizedExpression => condition.children().for_each(|inner| self.assume(inner, holds)),
            Kind::NotOperator => condition.children().for_each(|inner| self.assume(inner, !holds)),
            Kind::BooleanOperator if (condition.field_text(Field::Operator) == "and") == holds => {
                condition.children().for_each(|side| self.assume(side, holds));
            }
            Kind::Call if last_name(condition) == "isinstance" => {
                let subject = condition.children_of(Field::Arguments).next();
                if let Some((subject, &(value, class))) = subject.zip(self.instance_tests.get(&condition.start())) {
                    let test = self.out.instance(class, &[]);
                    self.out.prove_test(subject.text(), value, test, holds);
                }
            }
            _ => {}
        }
    }

    pub(super) fn element_of(&mut self, iterable: Node, is_async: bool) -> ExprId {
        let iterable = self.expr(iterable);
        self.element(iterable, is_async)
    }

    pub(super) fn element(&mut self, iterable: ExprId, is_async: bool) -> ExprId {
        let iterator = self.out.implicit_call(iterable, if is_async { "__aiter__" } else { "__iter__" }, &[]);
        let next = self.out.implicit_call(iterator, if is_async { "__anext__" } else { "__next__" }, &[]);
        if is_async { self.awaited(next) } else { next }
    }

    /// What unpacking gives for one position.
    pub(super) fn nth(&mut self, value: ExprId, position: usize) -> ExprId {
        let (part, element) = (self.out.part(value, position), self.element(value, false));
        self.out.first_known(part, element)
    }

    pub(super) fn awaited(&mut self, pending: ExprId) -> ExprId {
        self.out.member(pending, "_awaited", ATTRIBUTES)
    }
}
