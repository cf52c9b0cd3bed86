//! Functions of every form, and tests, which are calls that take one.

use girder_model::{BindingFlags, DefFlags, DefId, DefKind, Expr, ExprId, ParameterKind, Spaces, Span};

use super::statements::Declaring;
use super::{Field, Frame, Kind, Lowering, Node, is_function};
use crate::builder::{Exprs, NewDefinition, Reach, ScopeKind, Signature, Want};
use crate::syntax::Word;

impl Lowering<'_, '_> {
    pub(super) fn function_declaration(&mut self, node: Node) {
        let Some(name) = node.field(Field::Name) else { return };
        let (def, is_exported) = self.define_statement(node, name.word(), DefKind::Function);
        let owner = self.out.own(Some(def));
        let class = self.frame.class.take();
        let this = self.companion_class(name.text(), node, def);
        let (function, _) = self.function(node, Some(def), Want::Anything, this);
        (self.out.owner, self.frame.class) = (owner, class);
        self.mark_overloads(self.out.scope, name.text(), node);
        self.out.declare(self.out.scope, name.text(), Spaces::VALUE, function, Some(def));
        self.export_if_wanted(name.text(), is_exported);
    }

    /// The signatures written just before a body are its overloads.
    pub(super) fn mark_overloads(&mut self, scope: girder_model::ScopeId, name: &str, implementation: Node) {
        if implementation.field(Field::Body).is_none() {
            return;
        }
        for binding in self.out.bindings_named(scope, name) {
            let girder_model::Binding { value, def: Some(def), .. } = self.out.facts[binding] else { continue };
            if matches!(self.out.facts[value], Expr::Function(earlier) if self.out.facts[earlier].is_overload) {
                self.out.definition_mut(def).flags |= DefFlags::OVERLOAD;
            }
        }
    }

    /// `this` is given for a function that is some object's method.
    pub(super) fn function_expression(
        &mut self,
        node: Node,
        def: Option<DefId>,
        want: Want,
        this: Option<ExprId>,
    ) -> ExprId {
        let this = if node.is(Kind::ArrowFunction) { self.frame.this } else { this.unwrap_or_default() };
        let Some(name) = node.field(Field::Name) else { return self.function(node, def, want, this).0 };
        let outer = self.out.enter(ScopeKind::Block);
        let (function, _) = self.function(node, def, want, this);
        self.out.declare(self.out.scope, name.text(), Spaces::VALUE, function, def);
        self.out.scope = outer;
        function
    }

    /// Anything with parameters, with or without a body. Gives the function and what it returns.
    pub(super) fn function(&mut self, node: Node, def: Option<DefId>, want: Want, this: ExprId) -> (ExprId, ExprId) {
        let outer = self.out.enter(ScopeKind::Function);
        let body = node.field(Field::Body);
        let frame = Frame { this, class: self.frame.class, variables: self.out.scope, ..Frame::default() };
        let outer_frame = std::mem::replace(&mut self.frame, frame);
        let is_overload = body.is_none() && !matches!(node.kind(), Kind::FunctionType | Kind::ConstructorType);
        let mut signature =
            Signature { type_parameters: self.type_parameters(node), is_overload, ..Signature::default() };
        let context = self.out.wanted(want);
        self.out.begin_body();
        for parameter in node.children_of(Field::Parameters).chain(node.field(Field::Parameter)) {
            self.parameter(parameter, &mut signature, context, body.is_some());
        }
        let result = node.field(Field::ReturnType).or(node.field(Field::Type));
        let declared = result.map(|ty| self.result_type(ty, &mut signature));
        let wanted = declared.or_else(|| context.map(|function| self.out.apply(function, &[])));
        let wanted = wanted.map(|wanted| if node.has_token("async") { self.awaited(wanted) } else { wanted });
        self.frame.returns = wanted.map_or(Want::Anything, Want::Type);
        match body {
            Some(block) if block.is(Kind::StatementBlock) => drop(self.block(block)),
            value => {
                let value = value.map_or(ExprId::UNKNOWN, |value| self.wanted_expr(value, self.frame.returns));
                self.out.returned(value);
            }
        }
        let returned = self.out.end_body();
        let yields: Exprs = std::mem::replace(&mut self.frame, outer_frame).yields;
        self.out.scope = outer;
        let returns = declared.unwrap_or_else(|| match () {
            () if node.has_token("*") => {
                let element = self.out.union(&yields);
                self.out.builtin("Iterator", &[element])
            }
            () if node.has_token("async") => {
                let settled = self.awaited(returned);
                self.out.builtin("Promise", &[settled])
            }
            () => returned,
        });
        (self.out.function(def, &signature, returns), returns)
    }

    fn result_type(&mut self, annotation: Node, signature: &mut Signature) -> ExprId {
        let predicate = std::iter::successors(Some(annotation), |node| node.first())
            .take(2)
            .find(|node| node.is(Kind::TypePredicate));
        match predicate.and_then(|predicate| predicate.field(Field::Type)) {
            Some(proved) => {
                signature.proves = Some(self.ty(proved));
                ExprId::PLAIN
            }
            None => self.ty(annotation),
        }
    }

    fn parameter(&mut self, node: Node, signature: &mut Signature, context: Option<ExprId>, has_body: bool) {
        let is_annotated = matches!(node.kind(), Kind::RequiredParameter | Kind::OptionalParameter);
        let pattern = node.field(Field::Pattern).filter(|_| is_annotated).unwrap_or(node);
        self.decorators(node);
        let declared = node.field(Field::Type).map(|ty| self.ty(ty));
        if pattern.is(Kind::This) {
            self.frame.this = declared.unwrap_or_default();
            return;
        }
        let default =
            node.field(Field::Value).map(|value| self.wanted_expr(value, declared.map_or(Want::Anything, Want::Type)));
        let contextual =
            self.out.contextual_parameter(context.filter(|_| declared.is_none()), signature.parameters.len());
        let contextual =
            if pattern.is(Kind::RestPattern) { self.out.builtin("Array", &[contextual]) } else { contextual };
        let ty =
            declared.unwrap_or_else(|| default.map_or(contextual, |default| self.out.first_known(contextual, default)));
        let (kind, accepted) = match pattern.kind() {
            Kind::RestPattern => (ParameterKind::Rest, self.out.projection(declared.unwrap_or_default(), "_element")),
            _ if node.is(Kind::RequiredParameter) && default.is_none() => {
                (ParameterKind::Required, declared.unwrap_or_default())
            }
            _ => (ParameterKind::Optional, declared.unwrap_or_default()),
        };
        signature.parameters.push(self.out.parameter("", kind, accepted));
        if has_body {
            let flags = if declared.is_some() { BindingFlags::DECLARED } else { BindingFlags::empty() };
            self.pattern(pattern, ty, Declaring { flags, ..self.local(Reach::Flow) });
        }
        if node.child(Kind::AccessibilityModifier).is_some() || node.has_token("readonly") {
            self.field_from_code(node, pattern, ty, BindingFlags::DECLARED);
        }
    }

    /// Defines the test or the group that a call such as `it("adds", () => {})` makes.
    pub(super) fn define_test(&mut self, call: Node) -> Option<DefId> {
        let mut arguments = call.children_of(Field::Arguments);
        let title = arguments.next()?;
        let callee = call.field(Field::Function)?;
        let mut names = callee.text().split(['.', '(', '`', '<']).map(str::trim);
        let kind = match (names.next()?, names.next()) {
            (
                "describe" | "fdescribe" | "xdescribe" | "suite" | "context",
                None
                | Some("only" | "skip" | "each" | "shuffle" | "concurrent" | "sequential" | "skipIf" | "runIf" | "for"),
            )
            | ("test", Some("describe")) => DefKind::Suite,
            (
                "it" | "test",
                Some("step" | "extend" | "use" | "beforeEach" | "afterEach" | "beforeAll" | "afterAll"),
            ) => return None,
            ("it" | "fit" | "xit" | "test" | "xtest" | "specify", _) => DefKind::Test,
            _ => return None,
        };
        let is_titled = matches!(title.kind(), Kind::String | Kind::TemplateString);
        let body = arguments.find(|&argument| is_function(argument) || is_titled)?;
        let mut flags = if kind == DefKind::Test { DefFlags::TEST } else { DefFlags::empty() };
        flags.set(
            DefFlags::TABLE,
            callee.text().split(['.', '(', '`', '<']).any(|name| matches!(name.trim(), "each" | "for")),
        );
        flags.set(DefFlags::COMPUTED_NAME, !is_titled || title.text().contains('\n'));
        let around = std::iter::successors(self.out.owner, |&outer| self.out.definition(outer).parent);
        let titled = around.filter(|&outer| matches!(self.out.definition(outer).kind, DefKind::Test | DefKind::Suite));
        flags.set(DefFlags::WRAPPED, self.out.function_depth() > titled.count());
        let written = self.out.text().get(title.span().range()).unwrap_or_default();
        let text =
            written.get(1..written.len().saturating_sub(1)).filter(|_| is_titled).map_or(written.to_owned(), unescaped);
        let signature = Span { start: call.start(), end: body.field(Field::Body).map_or(title.end(), Node::start) };
        let name = Word { text: &text, at: call.start() };
        let def = self.out.define(NewDefinition { name, kind, flags, span: call.span(), signature });
        self.out.definition_mut(def).flags.remove(DefFlags::LOCAL);
        self.out.set_label(def, format!("\"{text}\""));
        Some(def)
    }
}

/// A title on one line, as the runner prints it.
fn unescaped(title: &str) -> String {
    let lines: Vec<&str> = title.lines().map(str::trim_end).collect();
    let title = if lines.len() > 1 { lines.join(" ") } else { title.to_owned() };
    title.replace("\\'", "'").replace("\\\"", "\"").replace("\\`", "`").replace("\\\\", "\\")
}
