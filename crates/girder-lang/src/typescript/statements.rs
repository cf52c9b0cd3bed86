//! Statements, variables and control flow.

use girder_model::{BindingFlags, DefFlags, DefId, DefKind, EchoKind, Expr, ExprId, ScopeId, SiteKind, Spaces, Span};

use super::{Field, Kind, Lowering, Node, TypeTest, bare, is_function, unquoted};
use crate::builder::{NewDefinition, Reach, ScopeKind, Want};
use crate::syntax::Word;

/// These give back the function that they are given, as far as its callers can tell.
const WRAPPERS: &[&str] = &["memo", "forwardRef", "useCallback", "observer", "debounce", "throttle", "memoize", "once"];

/// How the names in a pattern are bound.
#[derive(Clone, Copy)]
pub(super) struct Declaring<'t> {
    pub(super) scope: ScopeId,
    pub(super) reach: Reach,
    pub(super) flags: BindingFlags,
    /// A top-level declaration and whether it is exported: each of its names is a definition.
    pub(super) top_level: Option<(Node<'t>, bool)>,
}

impl Lowering<'_, '_> {
    /// Gives whether control leaves the block before its end.
    pub(super) fn block(&mut self, block: Node) -> bool {
        block.children().fold(false, |leaves, statement| self.statement(statement) | leaves)
    }

    pub(super) fn statement(&mut self, node: Node) -> bool {
        match node.kind() {
            Kind::ImportStatement => self.import(node),
            Kind::ImportAlias => self.import_alias(node),
            Kind::ExportStatement => self.export(node),
            Kind::AmbientDeclaration => self.ambient(node),
            Kind::InternalModule | Kind::Module => self.namespace(node, false),
            Kind::FunctionDeclaration | Kind::GeneratorFunctionDeclaration | Kind::FunctionSignature => {
                self.function_declaration(node)
            }
            Kind::ClassDeclaration | Kind::AbstractClassDeclaration | Kind::InterfaceDeclaration => {
                self.class_declaration(node)
            }
            Kind::TypeAliasDeclaration => self.type_alias(node),
            Kind::EnumDeclaration => self.enumeration(node),
            Kind::LexicalDeclaration | Kind::VariableDeclaration => self.variables(node),
            Kind::ExpressionStatement | Kind::ElseClause => return self.block(node),
            Kind::StatementBlock => {
                let outer = self.out.enter(ScopeKind::Block);
                let leaves = self.block(node);
                self.out.scope = outer;
                return leaves;
            }
            Kind::IfStatement => return self.if_statement(node),
            Kind::ForStatement | Kind::ForInStatement | Kind::WhileStatement | Kind::DoStatement => {
                self.loop_statement(node)
            }
            Kind::SwitchStatement => {
                self.optional(node.field(Field::Value));
                self.alternatives(node.children_of(Field::Body));
            }
            Kind::TryStatement => self.alternatives(node.children()),
            Kind::ReturnStatement => {
                let value = node.first().map_or(ExprId::NOTHING, |value| self.wanted_expr(value, self.frame.returns));
                self.out.returned(value);
                return true;
            }
            Kind::ThrowStatement => {
                self.optional(node.first());
                return true;
            }
            _ => drop(self.expr(node)),
        }
        false
    }

    /// Parts that may each run or not, sharing one scope.
    fn alternatives<'t>(&mut self, parts: impl Iterator<Item = Node<'t>>) {
        let outer = self.out.enter(ScopeKind::Block);
        for part in parts {
            self.out.open_region(false);
            let shared = self.out.scope;
            if part.is(Kind::CatchClause) || part.is(Kind::StatementBlock) {
                self.out.enter(ScopeKind::Block);
            }
            for child in part.children() {
                if child.is_in(Field::Parameter) {
                    self.pattern(child, ExprId::UNKNOWN, self.local(Reach::Flow));
                } else {
                    self.statement(child);
                }
            }
            self.out.scope = shared;
            self.out.close_region(false);
        }
        self.out.scope = outer;
    }

    fn if_statement(&mut self, node: Node) -> bool {
        let condition = node.field(Field::Condition);
        self.optional(condition);
        let branches = self.out.begin_branches();
        let [then, otherwise] = [(Field::Consequence, true), (Field::Alternative, false)].map(|(field, holds)| {
            let Some(branch) = node.field(field) else { return (false, false) };
            self.out.open_region(false);
            self.assume(condition, holds);
            let leaves = self.statement(branch);
            self.out.close_region(leaves);
            let last = branch.children().last().filter(|_| branch.is(Kind::StatementBlock)).unwrap_or(branch);
            (leaves, leaves || matches!(last.kind(), Kind::BreakStatement | Kind::ContinueStatement))
        });
        self.out.end_branches(branches);
        if then.1 != otherwise.1 {
            self.assume(condition, otherwise.1);
        }
        then.0 && otherwise.0
    }

    /// Records what follows from a condition, already lowered, being true or false.
    pub(super) fn assume(&mut self, condition: Option<Node>, holds: bool) {
        let Some(condition) = condition else { return };
        let operator = condition.field_text(Field::Operator);
        match condition.kind() {
            Kind::ParenthesizedExpression => self.assume(condition.first(), holds),
            Kind::UnaryExpression if operator == "!" => self.assume(condition.first(), !holds),
            Kind::BinaryExpression if operator == if holds { "&&" } else { "||" } => {
                condition.children().for_each(|side| self.assume(Some(side), holds));
            }
            _ => {
                let Some(&(value, test)) = self.type_tests.get(&(condition.start(), condition.end())) else { return };
                let (subject, test) = match test {
                    TypeTest::InstanceOf(class) => (condition.field(Field::Left), self.out.instance(class, &[])),
                    TypeTest::Guard(call) => {
                        (condition.children_of(Field::Arguments).next(), self.out.expr(Expr::Proved(call)))
                    }
                };
                self.out.prove_test(subject.map_or("", Node::text), value, test, holds);
            }
        }
    }

    fn loop_statement(&mut self, node: Node) {
        let outer = self.out.enter(ScopeKind::Block);
        if let Some(target) = node.field(Field::Left) {
            let source = self.optional(node.field(Field::Right));
            let element = if node.has_token("of") {
                self.out.projection(source, "_element")
            } else {
                self.out.builtin("String", &[])
            };
            let element = if node.has_token("await") { self.awaited(element) } else { element };
            match node.field(Field::Kind) {
                Some(_) => self.pattern(target, element, self.local(Reach::Flow)),
                None => self.assign(target, element),
            }
        }
        self.out.open_region(true);
        for part in node.children().filter(|part| !part.is_in(Field::Left) && !part.is_in(Field::Right)) {
            if part.is_in(Field::Body) && !node.is(Kind::DoStatement) {
                self.assume(node.field(Field::Condition), true);
            }
            self.statement(part);
        }
        self.out.close_region(false);
        self.out.scope = outer;
    }

    pub(super) fn local(&self, reach: Reach) -> Declaring<'static> {
        Declaring { scope: self.out.scope, reach, flags: BindingFlags::empty(), top_level: None }
    }

    /// Defines what a statement declares, and gives whether the statement exports it.
    pub(super) fn define_statement(&mut self, node: Node, name: Word, kind: DefKind) -> (DefId, bool) {
        let (span, is_exported) = self.statement.take().unwrap_or((node.span(), false));
        let mut flags = DefFlags::empty();
        flags.set(DefFlags::EXPORTED, span != node.span() || is_exported || self.exports.1);
        flags.set(
            DefFlags::DECORATED,
            node.child(Kind::Decorator).is_some() || self.out.text()[span.start as usize..].starts_with('@'),
        );
        let start = node.parts().find(|part| !part.is(Kind::Decorator)).filter(|_| flags.contains(DefFlags::DECORATED));
        let signature = Span {
            start: start.map_or(span.start, Node::start),
            end: node.field(Field::Body).map_or(node.end(), Node::start),
        };
        (self.out.define(NewDefinition { name, kind, flags, span, signature }), is_exported)
    }

    /// Defines a name that is given a value: a function or a class if the value is one, and otherwise `kind`.
    pub(super) fn define_value(&mut self, node: Node, name: Word, value: Node, kind: DefKind) -> DefId {
        let value = wrapped_function(value).unwrap_or(bare(value));
        let kind = match value.kind() {
            Kind::Class => DefKind::Class,
            _ if is_function(value) && kind == DefKind::Field => DefKind::Method,
            _ if is_function(value) => DefKind::Function,
            _ => kind,
        };
        let (def, _) = self.define_statement(node, name, kind);
        let definition = self.out.definition_mut(def);
        definition.flags.set(DefFlags::MEMBER, matches!(kind, DefKind::Method | DefKind::Field));
        let body = value.field(Field::Body).or(Some(value).filter(|value| value.is(Kind::Object)));
        if let Some(body) = body {
            let start = definition.signature.start;
            let header = self.out.text().get(start as usize..body.start() as usize).unwrap_or_default();
            self.out.definition_mut(def).signature.end = start + header.trim_end().len() as u32;
        }
        def
    }

    /// Lowers the value of a definition, which owns it.
    pub(super) fn defined_value(&mut self, value: Node, def: Option<DefId>, want: Want) -> ExprId {
        let owner = self.out.own(def);
        let lowered = match value.kind() {
            Kind::ArrowFunction | Kind::FunctionExpression | Kind::GeneratorFunction => {
                self.function_expression(value, def, want, None)
            }
            Kind::Class => self.class(value, def),
            _ => self.wanted_expr(value, want),
        };
        self.out.owner = owner;
        lowered
    }

    fn variables(&mut self, node: Node) {
        let (span, is_exported) = self.statement.take().unwrap_or((node.span(), false));
        let is_constant = node.field_text(Field::Kind) == "const";
        let scope = if node.is(Kind::VariableDeclaration) && self.out.in_function() {
            self.frame.variables
        } else {
            self.out.scope
        };
        let is_at_top = self.out.scope_kind(scope) == ScopeKind::Module;
        let declarators = node.children().filter(|child| child.is(Kind::VariableDeclarator));
        let is_alone = declarators.clone().count() == 1;
        for declarator in declarators {
            let Some(target) = declarator.field(Field::Name) else { continue };
            let written = declarator.field(Field::Value);
            let is_import = written.is_some_and(is_required);
            let is_callable = written
                .is_some_and(|value| is_function(value) || value.is(Kind::Class) || wrapped_function(value).is_some());
            let def = (target.is(Kind::Identifier) && !is_import && (is_at_top || is_callable)).then(|| {
                self.statement = Some((if is_alone { span } else { declarator.span() }, is_exported));
                let kind = if is_constant { DefKind::Constant } else { DefKind::Variable };
                let def = self.define_value(declarator, target.word(), written.unwrap_or(target), kind);
                self.out.definition_mut(def).flags.set(DefFlags::EXPORTED, is_exported);
                def
            });
            let owner = self.out.own(def);
            let declared = declarator.field(Field::Type).map(|ty| self.ty(ty));
            let value =
                written.map(|value| self.defined_value(value, def, declared.map_or(Want::Anything, Want::Type)));
            self.out.owner = owner;
            let mut flags = BindingFlags::empty();
            flags.set(BindingFlags::DECLARED, declared.is_some());
            flags.set(BindingFlags::ALIAS, is_import && declared.is_none());
            let reach = if is_constant || declared.is_some() { Reach::Everywhere } else { Reach::Flow };
            let value = declared.or(value).unwrap_or(ExprId::NOTHING);
            if def.is_some() {
                let binding = self.out.bind(scope, reach, target.text(), Spaces::VALUE, value);
                (binding.def, binding.flags) = (def, flags);
                self.export_if_wanted(target.text(), is_exported);
            } else {
                let top_level = (is_at_top && !is_import).then_some((declarator, is_exported));
                self.pattern(target, value, Declaring { scope, reach, flags, top_level });
            }
        }
    }

    pub(super) fn pattern(&mut self, pattern: Node, value: ExprId, declaring: Declaring) {
        match pattern.kind() {
            Kind::Identifier | Kind::ShorthandPropertyIdentifierPattern => {
                let def = declaring
                    .top_level
                    .map(|(declarator, _)| self.define_statement(declarator, pattern.word(), DefKind::Constant).0);
                let binding = self.out.bind(declaring.scope, declaring.reach, pattern.text(), Spaces::VALUE, value);
                (binding.def, binding.flags) = (def, declaring.flags);
                self.export_if_wanted(pattern.text(), declaring.top_level.is_some_and(|(_, is_exported)| is_exported));
            }
            Kind::AssignmentPattern | Kind::ObjectAssignmentPattern => {
                self.optional(pattern.field(Field::Right));
                pattern.field(Field::Left).into_iter().for_each(|inner| self.pattern(inner, value, declaring));
            }
            Kind::RestPattern => pattern.children().for_each(|inner| self.pattern(inner, value, declaring)),
            Kind::ObjectPattern => {
                for property in pattern.children() {
                    let name = property.field(Field::Key).or(property.field(Field::Left)).unwrap_or(property);
                    let kind =
                        if declaring.flags.contains(BindingFlags::ALIAS) { SiteKind::Import } else { SiteKind::Value };
                    if kind == SiteKind::Value && name.is(Kind::ShorthandPropertyIdentifierPattern) {
                        self.out.echo(name.start(), EchoKind::KeyAndBinding { start: name.start() });
                    }
                    let part = match name.kind() {
                        Kind::RestPattern => value,
                        Kind::ComputedPropertyName => self.expr(name),
                        _ => self.out.member_site(
                            kind,
                            value,
                            Word { text: unquoted(name), at: name.start() },
                            Spaces::VALUE,
                        ),
                    };
                    self.pattern(property.field(Field::Value).unwrap_or(property), part, declaring);
                }
            }
            Kind::ArrayPattern => {
                let mut position = 0;
                for part in pattern.parts() {
                    match part.text() {
                        "," => position += 1,
                        "[" | "]" => {}
                        _ => {
                            let element = if part.is(Kind::RestPattern) { value } else { self.nth(value, position) };
                            self.pattern(part, element, declaring);
                        }
                    }
                }
            }
            _ => drop(self.expr(pattern)),
        }
    }

    /// An assignment to something that is already declared.
    pub(super) fn assign(&mut self, target: Node, value: ExprId) {
        self.out.forget(target.text());
        self.expr(target);
        self.reassign(target, value);
    }

    pub(super) fn reassign(&mut self, target: Node, value: ExprId) {
        let Some(scope) = self.out.scope_binding(target.text()).filter(|_| target.is(Kind::Identifier)) else { return };
        let first = self.out.bindings_of(scope, target.text())[0];
        let declaration = self.out.facts[first];
        if !declaration.flags.contains(BindingFlags::DECLARED) {
            let def = declaration.def.filter(|&def| !self.out.definition(def).kind.is_function());
            self.out.bind(scope, Reach::Flow, target.text(), Spaces::VALUE, value).def = def;
        }
    }
}

/// The function in `memo(() => ...)`.
fn wrapped_function(value: Node<'_>) -> Option<Node<'_>> {
    let callee = value.field(Field::Function).filter(|_| value.is(Kind::CallExpression))?;
    let first = value
        .children_of(Field::Arguments)
        .next()
        .filter(|_| WRAPPERS.contains(&callee.field(Field::Property).unwrap_or(callee).text()))?;
    if is_function(first) { Some(bare(first)) } else { wrapped_function(first) }
}

/// `require("x")`, or a member of it.
fn is_required(value: Node) -> bool {
    match value.kind() {
        Kind::CallExpression => value.field_text(Field::Function) == "require",
        Kind::MemberExpression => value.first().is_some_and(is_required),
        _ => false,
    }
}
