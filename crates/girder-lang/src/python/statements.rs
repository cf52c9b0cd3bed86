//! Statements: assignments, imports and control flow.

use girder_model::{BindingFlags, DefFlags, DefId, DefKind, EchoKind, Expr, ExprId, GlobKind, ScopeId, SiteKind, Span};

use super::{ATTRIBUTES, Field, Kind, Lowering, NAMES, Node, last_name};
use crate::builder::{NewDefinition, Reach, ScopeKind, Want};
use crate::syntax::Word;

/// What is being assigned, and by which statement.
#[derive(Clone, Copy)]
pub(super) struct Assigned {
    value: ExprId,
    declared: Option<ExprId>,
    /// Set where the assignment may define something.
    statement: Option<Span>,
}

impl Assigned {
    pub(super) fn value(value: ExprId) -> Self {
        Self { value, declared: None, statement: None }
    }
}

impl Lowering<'_, '_> {
    /// Gives whether control leaves the block before its end.
    pub(super) fn block(&mut self, block: Node) -> bool {
        block.children().fold(false, |leaves, statement| self.statement(statement) | leaves)
    }

    fn branch(&mut self, block: Option<Node>) -> bool {
        let leaves = block.is_some_and(|block| self.block(block));
        self.out.close_region(leaves);
        leaves
    }

    pub(super) fn statement(&mut self, node: Node) -> bool {
        match node.kind() {
            Kind::FunctionDefinition | Kind::ClassDefinition | Kind::DecoratedDefinition => self.definition(node),
            Kind::ExpressionStatement | Kind::Block => return self.block(node),
            Kind::Assignment => drop(self.assignment(node)),
            Kind::ImportStatement => self.import(node),
            Kind::ImportFromStatement => self.import_from(node),
            Kind::FutureImportStatement => {}
            Kind::IfStatement => return self.if_statement(node),
            Kind::ForStatement | Kind::WhileStatement => self.loop_statement(node),
            Kind::TryStatement => self.try_statement(node),
            Kind::WithStatement => return self.with_statement(node),
            Kind::MatchStatement => self.match_statement(node),
            Kind::TypeAliasStatement => self.type_alias(node),
            Kind::GlobalStatement | Kind::NonlocalStatement => self.outer_names(node),
            Kind::AssertStatement => {
                self.visit_children(node);
                node.first().into_iter().for_each(|condition| self.assume(condition, true));
            }
            Kind::ReturnStatement => {
                let value = node.first().map_or(ExprId::NOTHING, |value| self.expr(value));
                self.out.returned(value);
                return true;
            }
            Kind::RaiseStatement => {
                self.visit_children(node);
                return true;
            }
            // What follows them in the loop is not reached, but their assignments do reach the code after it.
            Kind::BreakStatement | Kind::ContinueStatement => {}
            _ => drop(self.expr(node)),
        }
        false
    }

    fn if_statement(&mut self, node: Node) -> bool {
        let branches = self.out.begin_branches();
        let mut ruled_out: Vec<Node> = Vec::new();
        let (mut all_leave, mut has_else) = (true, false);
        let mut earlier_all_jump = true;
        let mut false_afterwards = Vec::new();
        for clause in std::iter::once(node).chain(node.fields(Field::Alternative)) {
            let condition = clause.field(Field::Condition);
            let body = clause.field(Field::Consequence).or(clause.field(Field::Body));
            // The first condition always runs, so what it assigns is seen afterwards.
            let always_run = condition.filter(|_| ruled_out.is_empty());
            self.optional(always_run);
            self.out.open_region(false);
            ruled_out.iter().rev().take(8).for_each(|&earlier| self.assume(earlier, false));
            if let Some(condition) = condition {
                self.optional(always_run.is_none().then_some(condition));
                self.assume(condition, true);
                ruled_out.push(condition);
            }
            has_else |= condition.is_none();
            let leaves = self.branch(body);
            all_leave &= leaves;
            let last = body.and_then(|body| body.children().last()).map(Node::kind);
            earlier_all_jump &= leaves || matches!(last, Some(Kind::BreakStatement | Kind::ContinueStatement));
            false_afterwards.extend(condition.filter(|_| earlier_all_jump));
        }
        self.out.end_branches(branches);
        false_afterwards.into_iter().for_each(|condition| self.assume(condition, false));
        all_leave && has_else
    }

    fn loop_statement(&mut self, node: Node) {
        let element = node.field(Field::Right).map(|iterable| self.element_of(iterable, node.has_token("async")));
        self.out.open_region(true);
        if let Some((target, element)) = node.field(Field::Left).zip(element) {
            self.assign(target, Assigned::value(element));
        }
        if let Some(condition) = node.field(Field::Condition) {
            self.expr(condition);
            self.assume(condition, true);
        }
        self.branch(node.field(Field::Body));
        if let Some(otherwise) = node.field(Field::Alternative) {
            self.out.open_region(false);
            self.branch(otherwise.field(Field::Body));
        }
    }

    fn try_statement(&mut self, node: Node) {
        for part in node.children() {
            self.out.open_region(false);
            if part.is(Kind::ExceptClause) {
                self.exception_names(part);
            }
            let leaves = self.block(part.child(Kind::Block).filter(|_| !part.is(Kind::Block)).unwrap_or(part));
            // A handler sees what the body assigned before it failed, even if the body ends by returning.
            self.out.close_region(leaves && part.is(Kind::ExceptClause));
        }
    }

    fn exception_names(&mut self, clause: Node) {
        for caught in clause.fields(Field::Value) {
            let (class, alias) = if caught.is(Kind::AsPattern) {
                (caught.first(), caught.field(Field::Alias))
            } else {
                (Some(caught), clause.field(Field::Alias))
            };
            let class = self.optional(class);
            if let Some(alias) = alias {
                let exception = self.out.instance(class, &[]);
                self.assign(alias, Assigned::value(exception));
            }
        }
    }

    fn with_statement(&mut self, node: Node) -> bool {
        let items = node.child(Kind::WithClause).into_iter().flat_map(Node::children);
        for mut item in items.filter_map(|item| item.field(Field::Value)) {
            if item.is(Kind::ParenthesizedExpression) {
                item = item.first().unwrap_or(item);
            }
            let Some(alias) = item.field(Field::Alias) else {
                self.expr(item);
                continue;
            };
            let manager = self.optional(item.first());
            let entered = if node.has_token("async") {
                let pending = self.out.implicit_call(manager, "__aenter__", &[]);
                self.awaited(pending)
            } else {
                self.out.implicit_call(manager, "__enter__", &[])
            };
            self.assign(alias, Assigned::value(entered));
        }
        // A manager may swallow the exception that ends its body.
        let body = node.field(Field::Body);
        body.is_some_and(|body| {
            self.block(body) && body.children().last().is_some_and(|last| last.is(Kind::ReturnStatement))
        })
    }

    fn match_statement(&mut self, node: Node) {
        let subject = node.field(Field::Subject);
        let value = node.fields(Field::Subject).map(|subject| self.expr(subject)).reduce(|_, _| ExprId::UNKNOWN);
        let branches = self.out.begin_branches();
        for case in node.children_of(Field::Body).filter(|case| case.is(Kind::CaseClause)) {
            self.out.open_region(false);
            for pattern in case.children().filter(|child| child.is(Kind::CasePattern)) {
                let matched = self.case_pattern(pattern, value.unwrap_or_default());
                if let Some(subject) = subject {
                    self.out.prove(subject.text(), matched);
                }
            }
            self.optional(case.field(Field::Guard));
            self.branch(case.field(Field::Consequence));
        }
        self.out.end_branches(branches);
    }

    /// Binds what a pattern captures, and gives the type of what it matches.
    fn case_pattern(&mut self, pattern: Node, value: ExprId) -> ExprId {
        match pattern.kind() {
            Kind::CasePattern => pattern.first().map_or(value, |inner| self.case_pattern(inner, value)),
            Kind::AsPattern => pattern.children().fold(value, |value, part| self.case_pattern(part, value)),
            Kind::Identifier | Kind::DottedName if !pattern.text().contains('.') => {
                self.out.bind(self.out.scope, Reach::Flow, pattern.text(), NAMES, value);
                value
            }
            Kind::DottedName => self.dotted(pattern),
            Kind::ClassPattern => {
                let class = pattern.first().map_or(ExprId::UNKNOWN, |name| self.dotted(name));
                let matched = self.out.instance(class, &[]);
                for argument in pattern.children().skip(1).filter_map(Node::first) {
                    match (argument.kind(), argument.first(), argument.children().nth(1)) {
                        (Kind::KeywordPattern, Some(name), Some(inner)) => {
                            let field = self.out.member_site(SiteKind::Value, matched, name.word(), ATTRIBUTES);
                            self.case_pattern(inner, field)
                        }
                        _ => self.case_pattern(argument, ExprId::UNKNOWN),
                    };
                }
                matched
            }
            _ => {
                pattern.children().for_each(|part| _ = self.case_pattern(part, ExprId::UNKNOWN));
                value
            }
        }
    }

    fn dotted(&mut self, name: Node) -> ExprId {
        let path = name.children().fold(None, |base, part| match base {
            None => Some(self.out.name_site(SiteKind::Value, part.word(), NAMES)),
            Some(base) => Some(self.out.member_site(SiteKind::Value, base, part.word(), ATTRIBUTES)),
        });
        path.unwrap_or_default()
    }

    fn outer_names(&mut self, node: Node) {
        for Word { text: name, at } in node.children().map(Node::word) {
            if node.is(Kind::GlobalStatement) {
                self.out.echo(at, EchoKind::TopLevel);
            }
            let enclosing = self.out.scope_binding(name).filter(|_| node.is(Kind::NonlocalStatement));
            self.frame.outer_names.entry(name.to_owned()).or_insert(enclosing.unwrap_or(ScopeId::FILE));
        }
    }

    pub(super) fn assignment(&mut self, node: Node) -> ExprId {
        let Some(target) = node.field(Field::Left) else { return ExprId::UNKNOWN };
        let (right, annotation) = (node.field(Field::Right), node.field(Field::Type));
        if target.text() == "__all__" {
            self.exported = right.and_then(literal_names).map(FromIterator::from_iter);
            self.echo_exported(node);
        } else if target.text() == "__slots__" {
            let names = node.descendants().filter(|node| node.is(Kind::StringContent));
            self.slots.extend(names.map(|name| (self.out.scope, name.text().to_owned(), name.start())));
        }
        let is_lambda = right.is_some_and(|right| right.is(Kind::Lambda));
        let def = self.define_target(target, node.span(), is_lambda);
        // In `a = b = c`, `b` is no part of `a`.
        let chained = right.filter(|right| right.is(Kind::Assignment)).and_then(|right| right.field(Field::Left));
        let own = def.filter(|_| target.is(Kind::Identifier) || is_lambda);
        let owner = self.out.own(own.filter(|_| chained.is_none()));
        let is_alias = annotation.is_some_and(|annotation| last_name(annotation) == "TypeAlias");
        let declared = annotation.filter(|_| !is_alias).map(|annotation| self.annotation(annotation));
        let declared = declared.filter(|&declared| declared != ExprId::UNKNOWN || right.is_none());
        let variable = right.filter(|right| right.is(Kind::Call) && last_name(*right) == "TypeVar");
        let value = match (right, variable) {
            (_, Some(call)) => self.type_variable_bound(call),
            (Some(right), _) if is_alias => self.annotation_as_value(right),
            (Some(right), _) if is_lambda => self.lambda(right, declared.map_or(Want::Anything, Want::Type), def),
            (Some(right), _) => self.expr(right),
            (None, _) => ExprId::UNKNOWN,
        };
        if let Some(next) = chained.filter(|next| own.is_some() && next.is(Kind::Identifier)) {
            self.out.own(own);
            self.out.name_site(SiteKind::Value, next.word(), NAMES);
        }
        self.out.owner = owner;
        if variable.is_some() {
            self.out.declare(self.out.scope, target.text(), NAMES, value, def).flags = BindingFlags::PARAMETER;
        } else {
            self.assign_defined(target, Assigned { value, declared, statement: Some(node.span()) }, def);
        }
        value
    }

    /// Takes a statement that sets or extends `__all__`.
    pub(super) fn echo_exported(&mut self, statement: Node) {
        for name in statement.descendants().filter(|node| node.is(Kind::StringContent)) {
            self.out.echo(name.start(), EchoKind::TopLevel);
        }
    }

    /// Last, since a slot's field is defined further down.
    pub(super) fn echo_slots(&mut self) {
        for (scope, name, offset) in std::mem::take(&mut self.slots) {
            if let Some(field) = self.out.bindings_of(scope, &name).iter().find_map(|&one| self.out.facts[one].def) {
                self.out.echo(offset, EchoKind::Repeats(self.out.definition(field).name_offset));
            }
        }
    }

    /// The scope and name that an assignment to `target` binds, if it binds any.
    fn place_of<'t>(&self, target: Node<'t>) -> Option<(ScopeId, Node<'t>)> {
        match target.kind() {
            Kind::Identifier => {
                let outer = self.frame.outer_names.get(target.text());
                Some((outer.copied().unwrap_or(self.out.scope), target))
            }
            Kind::Attribute if self.frame.receiver.as_deref() == Some(target.field_text(Field::Object)) => {
                Some((self.out.facts[self.frame.class?].members, target.field(Field::Attribute)?))
            }
            _ => None,
        }
    }

    /// The first assignment to a module's or a class's name defines it, and so does a lambda given any name.
    fn define_target(&mut self, target: Node, statement: Span, is_lambda: bool) -> Option<DefId> {
        let (scope, name) = self.place_of(target)?;
        let is_member = self.out.scope_kind(scope) == ScopeKind::Members;
        let is_local = !is_member && (scope != ScopeId::FILE || self.out.in_function());
        let is_defined = self.out.bindings_of(scope, name.text()).iter().any(|&one| self.out.facts[one].def.is_some());
        if !is_lambda && (is_local || is_defined) {
            return None;
        }
        let kind = match (is_lambda, is_member) {
            (true, true) => DefKind::Method,
            (true, false) => DefKind::Function,
            _ if !name.text().chars().any(char::is_lowercase) => DefKind::Constant,
            (_, true) => DefKind::Field,
            (_, false) => DefKind::Variable,
        };
        let flags = self.flags_for(name.text(), is_member);
        let def =
            self.out.define(NewDefinition { name: name.word(), kind, flags, span: statement, signature: statement });
        if let Some(class) = self.frame.class.filter(|_| target.is(Kind::Attribute)) {
            self.out.definition_mut(def).parent = self.out.facts[class].def;
            self.out.definition_mut(def).flags.remove(DefFlags::LOCAL);
        }
        Some(def)
    }

    pub(super) fn flags_for(&self, name: &str, is_member: bool) -> DefFlags {
        let is_special = name.starts_with("__") && name.ends_with("__");
        let mut flags = DefFlags::empty();
        flags.set(DefFlags::MEMBER, is_member);
        flags.set(DefFlags::EXPORTED, is_special || !name.starts_with('_'));
        flags.set(DefFlags::IMPLICIT, is_special);
        flags
    }

    pub(super) fn assign(&mut self, target: Node, assigned: Assigned) {
        let def = assigned.statement.and_then(|statement| self.define_target(target, statement, false));
        self.assign_defined(target, assigned, def);
    }

    fn assign_defined(&mut self, target: Node, assigned: Assigned, def: Option<DefId>) {
        if let Some((scope, name)) = self.place_of(target) {
            let earlier = self.out.bindings_of(scope, name.text());
            let is_field = target.is(Kind::Attribute);
            let earlier_def = earlier.iter().find_map(|&one| self.out.facts[one].def);
            let earlier_def = earlier_def.filter(|&def| !self.out.definition(def).kind.is_function());
            if let Some(first) = earlier_def.filter(|_| def.is_none() && !is_field) {
                self.out.echo(name.start(), EchoKind::Repeats(self.out.definition(first).name_offset));
            }
            let declared_earlier =
                earlier.iter().map(|&one| self.out.facts[one]).find(|one| one.flags.contains(BindingFlags::DECLARED));
            let narrowed = match assigned.declared.or(declared_earlier.map(|binding| binding.value)) {
                Some(declared) => self.out.expr(Expr::Assigned { value: assigned.value, declared }),
                None => assigned.value,
            };
            let spaces = if is_field { girder_model::Spaces::FIELD } else { NAMES };
            let binding = self.out.bind(scope, Reach::Flow, name.text(), spaces, assigned.declared.unwrap_or(narrowed));
            binding.def = def.or(earlier_def);
            binding.flags.set(BindingFlags::DECLARED, assigned.declared.is_some());
            if is_field {
                let field = self.expr(target);
                self.out.forget(target.text());
                let narrowed = self.out.expr(Expr::Assigned { value: assigned.value, declared: field });
                self.out.prove(target.text(), narrowed);
            }
            return;
        }
        match target.kind() {
            Kind::PatternList | Kind::TuplePattern | Kind::ListPattern | Kind::Tuple | Kind::List => {
                let mut is_after_rest = false;
                for (position, part) in target.children().enumerate() {
                    is_after_rest |= matches!(part.kind(), Kind::ListSplatPattern | Kind::ListSplat);
                    let value = if is_after_rest { ExprId::UNKNOWN } else { self.nth(assigned.value, position) };
                    self.assign(part, Assigned { value, declared: None, ..assigned });
                }
            }
            Kind::AsPatternTarget | Kind::ParenthesizedExpression | Kind::ListSplatPattern | Kind::ListSplat => {
                target.children().for_each(|inner| self.assign(inner, assigned));
            }
            _ => {
                self.out.forget(target.text());
                self.expr(target);
            }
        }
    }

    fn import(&mut self, node: Node) {
        for imported in node.fields(Field::Name) {
            let path = imported.field(Field::Name).unwrap_or(imported);
            let module = self.out.import(path.text());
            self.out.site(SiteKind::Import, path.word(), module);
            let (name, value) = match (imported.field(Field::Alias), path.first()) {
                (None, Some(package)) => (package.text(), self.out.import(package.text())),
                (alias, _) => (alias.map_or("", Node::text), module),
            };
            self.bind_import(name, value);
        }
    }

    fn import_from(&mut self, node: Node) {
        let Some(path) = node.field(Field::ModuleName) else { return };
        let module = self.out.import(path.text());
        self.out.site(SiteKind::Import, path.word(), module);
        if node.child(Kind::WildcardImport).is_some() {
            self.out.glob(self.out.scope, module, GlobKind::Public);
        }
        for imported in node.fields(Field::Name) {
            let name = imported.field(Field::Name).unwrap_or(imported);
            let value = self.out.member_site(SiteKind::Import, module, name.word(), NAMES);
            let alias = imported.field(Field::Alias);
            // `name as name` is how a package says that it exports what it imports.
            if let Some(alias) = alias.filter(|alias| alias.text() == name.text()) {
                self.out.echo(alias.start(), EchoKind::Repeats(name.start()));
            }
            self.bind_import(alias.unwrap_or(name).text(), value);
        }
    }

    fn bind_import(&mut self, name: &str, value: ExprId) {
        self.out.bind(self.out.scope, Reach::Flow, name, NAMES, value).flags = BindingFlags::ALIAS;
    }

    pub(super) fn hide_unexported_names(&mut self) {
        for binding in self.out.all_bindings_in(ScopeId::FILE) {
            let name = self.out.facts.names.get(self.out.facts[binding].name).text;
            let is_public = self.exported.as_ref().map_or(!name.starts_with('_'), |all| all.contains(name));
            self.out.binding_mut(binding).flags.set(BindingFlags::PRIVATE, !is_public);
        }
    }
}

fn literal_names(list: Node) -> Option<Vec<String>> {
    let name = |item: Node| Some(item.child(Kind::StringContent)?.text().to_owned());
    matches!(list.kind(), Kind::List | Kind::Tuple).then(|| list.children().map(name).collect())?
}
