//! Classes, interfaces and enums, and the members that they share with object types.

use girder_model::{BindingFlags, ClassId, ClassKind, DefFlags, DefId, DefKind, Expr, ExprId, Spaces, Span};

use super::{Field, Frame, Kind, Lowering, Node, unquoted};
use crate::builder::{Exprs, ScopeKind, Want};
use crate::syntax::Word;

impl Lowering<'_, '_> {
    pub(super) fn class_declaration(&mut self, node: Node) {
        let Some(name) = node.field(Field::Name) else { return };
        let is_interface = node.is(Kind::InterfaceDeclaration);
        let (def, is_exported) =
            self.define_statement(node, name.word(), if is_interface { DefKind::Interface } else { DefKind::Class });
        let owner = self.out.own(Some(def));
        let class = self.class(node, Some(def));
        self.out.owner = owner;
        let spaces = if is_interface { Spaces::TYPE } else { Spaces::TYPE | Spaces::VALUE };
        self.out.declare(self.out.scope, name.text(), spaces, class, Some(def));
        self.export_if_wanted(name.text(), is_exported);
    }

    pub(super) fn class(&mut self, node: Node, def: Option<DefId>) -> ExprId {
        self.decorators(node);
        let outer = self.out.enter(ScopeKind::Block);
        let kind = if node.is(Kind::InterfaceDeclaration) { ClassKind::Interface } else { ClassKind::Class };
        let class = self.out.class(kind, node.field_text(Field::Name), def);
        let value = self.out.expr(Expr::Class(class));
        if let Some(name) = node.field(Field::Name).filter(|_| node.is(Kind::Class)) {
            self.out.declare(self.out.scope, name.text(), Spaces::TYPE | Spaces::VALUE, value, def);
        }
        let frame = Frame { this: self.out.expr(Expr::This(class)), class: Some(class), ..self.frame.clone() };
        let outer_frame = std::mem::replace(&mut self.frame, frame);
        let (type_parameters, bases) = (self.type_parameters(node), self.heritage(node));
        self.out.set_heritage(class, &type_parameters, &bases);
        node.field(Field::Body).into_iter().for_each(|body| self.members(body, class));
        (self.frame, self.out.scope) = (outer_frame, outer);
        value
    }

    fn heritage(&mut self, node: Node) -> Exprs {
        let clauses = node
            .child(Kind::ClassHeritage)
            .into_iter()
            .flat_map(Node::children)
            .chain(node.child(Kind::ExtendsTypeClause));
        let mut bases = Exprs::new();
        for clause in clauses {
            if matches!(clause.kind(), Kind::ImplementsClause | Kind::ExtendsTypeClause) {
                bases.extend(clause.children().map(|base| self.ty(base)));
            } else {
                let base =
                    self.expr(clause.field(Field::Value).filter(|_| clause.is(Kind::ExtendsClause)).unwrap_or(clause));
                let arguments = self.type_arguments(clause);
                bases.push(self.out.instance(base, &arguments));
            }
        }
        bases
    }

    pub(super) fn decorators(&mut self, node: Node) {
        node.children().filter(|child| child.is(Kind::Decorator)).for_each(|decorator| self.decorator(decorator));
    }

    fn decorator(&mut self, node: Node) {
        let Some(inner) = node.first() else { return };
        let value = self.expr(inner);
        if !inner.is(Kind::CallExpression) {
            let call = self.out.begin_call(value);
            self.out.end_call(call, value, &[ExprId::UNKNOWN]);
        }
    }

    /// The body of a class, an interface or an object type.
    pub(super) fn members(&mut self, body: Node, class: ClassId) {
        let mut decorators: Vec<Node> = Vec::new();
        for member in body.children() {
            match member.kind() {
                Kind::Decorator => decorators.push(member),
                Kind::CallSignature | Kind::ConstructSignature => {
                    let (function, _) = self.function(member, None, Want::Anything, ExprId::UNKNOWN);
                    let name = if member.is(Kind::CallSignature) { "@call" } else { "@new" };
                    self.out.declare(self.out.facts[class].members, name, Spaces::VALUE, function, None);
                }
                Kind::IndexSignature => {
                    let element = member.field(Field::Type).map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
                    self.out.declare(self.out.facts[class].members, "_element", Spaces::FIELD, element, None);
                }
                _ => match member.field(Field::Name).or(member.field(Field::Property)) {
                    Some(name) => self.member(member, name, class, &std::mem::take(&mut decorators)),
                    None => drop(self.block(member)),
                },
            }
        }
    }

    fn member(&mut self, node: Node, name: Node, class: ClassId, decorators: &[Node]) {
        let is_static = node.has_token("static") || node.has_token("static get");
        let instance = self.frame.this;
        if is_static {
            self.frame.this = self.out.expr(Expr::TypeObject(instance));
        }
        self.statement = decorators.first().map(|first| (Span { start: first.start(), end: node.end() }, false));
        let is_field =
            matches!(node.kind(), Kind::PublicFieldDefinition | Kind::FieldDefinition | Kind::PropertySignature);
        let (def, value, mut flags) =
            if is_field { self.field(node, name, class) } else { self.method(node, name, class, Want::Anything) };
        let owner = self.out.own(def);
        decorators.iter().for_each(|&decorator| self.decorator(decorator));
        self.decorators(node);
        (self.out.owner, self.frame.this) = (owner, instance);
        flags.set(BindingFlags::STATIC, is_static);
        // Preludes give the types that loops and `await` take out of a value as members that code cannot name.
        let spaces = if matches!(name.text(), "_element" | "_awaited") { Spaces::FIELD } else { Spaces::VALUE };
        self.out.declare(self.out.facts[class].members, unquoted(name), spaces, value, def).flags = flags;
    }

    fn field(&mut self, node: Node, name: Node, class: ClassId) -> (Option<DefId>, ExprId, BindingFlags) {
        let written = node.field(Field::Value);
        // The properties of a type written inline, such as a function's options, are not worth naming.
        let is_named = self.out.facts[class].def.is_some() || written.is_some() || self.is_in_type_alias();
        let word = Word { text: unquoted(name), at: name.start() };
        // A bare number is what stands in for a half-typed line.
        let is_named = is_named && !node.text().bytes().all(|byte| byte.is_ascii_digit());
        let def = is_named.then(|| self.define_member(node, word, written.unwrap_or(name)));
        let owner = self.out.own(def);
        let declared = node.field(Field::Type).map(|ty| self.ty(ty));
        let value = written.map(|value| self.defined_value(value, def, declared.map_or(Want::Anything, Want::Type)));
        self.out.owner = owner;
        let flags = if declared.is_some() { BindingFlags::DECLARED } else { BindingFlags::empty() };
        (def, declared.or(value).unwrap_or(ExprId::NOTHING), flags)
    }

    fn is_in_type_alias(&self) -> bool {
        self.out.owner.is_some_and(|owner| self.out.definition(owner).kind == DefKind::Alias)
    }

    pub(super) fn define_member(&mut self, node: Node, name: Word, value: Node) -> DefId {
        let def = self.define_value(node, name, value, DefKind::Field);
        self.set_visibility(def, node);
        def
    }

    fn set_visibility(&mut self, def: DefId, node: Node) {
        let is_private = node.child(Kind::AccessibilityModifier).is_some_and(|modifier| modifier.text() == "private");
        let definition = self.out.definition_mut(def);
        definition.flags.set(DefFlags::EXPORTED, !is_private && !definition.name.starts_with('#'));
        definition.flags |= DefFlags::MEMBER;
    }

    pub(super) fn method(
        &mut self,
        node: Node,
        name: Node,
        class: ClassId,
        want: Want,
    ) -> (Option<DefId>, ExprId, BindingFlags) {
        let (is_getter, is_setter) = (node.has_token("get") || node.has_token("static get"), node.has_token("set"));
        let kind = match name.text() {
            "constructor" => DefKind::Constructor,
            _ if is_getter || is_setter => DefKind::Property,
            _ => DefKind::Method,
        };
        let (def, _) = self.define_statement(node, Word { text: unquoted(name), at: name.start() }, kind);
        self.set_visibility(def, node);
        let flags = &mut self.out.definition_mut(def).flags;
        flags.set(DefFlags::ABSTRACT, node.field(Field::Body).is_none());
        flags.set(
            DefFlags::IMPLICIT,
            name.is(Kind::ComputedPropertyName) || matches!(name.text(), "toString" | "toJSON" | "valueOf" | "then"),
        );
        let owner = self.out.own(Some(def));
        self.optional(name.first().filter(|_| name.is(Kind::ComputedPropertyName)));
        let (function, returns) = self.function(node, Some(def), want, self.frame.this);
        self.out.owner = owner;
        let members = self.out.facts[class].members;
        self.mark_overloads(members, unquoted(name), node);
        if name.text().ends_with("terator]") {
            let element = self.out.projection(returns, "_element");
            self.out.declare(members, "_element", Spaces::FIELD, element, None);
        }
        let value = match () {
            () if is_setter => ExprId::NOTHING,
            () if is_getter => returns,
            () => function,
        };
        (Some(def), value, BindingFlags::empty())
    }

    /// A field that a constructor's parameter or an assignment to `this` makes.
    pub(super) fn field_from_code(&mut self, node: Node, name: Node, value: ExprId, flags: BindingFlags) {
        let Some(class) = self.frame.class else { return };
        let members = self.out.facts[class].members;
        let earlier = self.out.bindings_of(members, name.text()).first().map(|&binding| self.out.facts[binding].def);
        let def = earlier.unwrap_or_else(|| {
            let def = self.define_member(node, name.word(), name);
            self.out.definition_mut(def).parent = self.out.facts[class].def.or(self.out.facts[class].owner);
            self.out.definition_mut(def).flags.remove(DefFlags::LOCAL);
            Some(def)
        });
        let def = def.filter(|&def| !self.out.definition(def).kind.is_function());
        self.out.declare(members, name.text(), Spaces::VALUE, value, def).flags = flags;
    }

    pub(super) fn enumeration(&mut self, node: Node) {
        let Some(name) = node.field(Field::Name) else { return };
        let (def, is_exported) = self.define_statement(node, name.word(), DefKind::Enum);
        let owner = self.out.own(Some(def));
        let class = self.out.class(ClassKind::Class, name.text(), Some(def));
        for member in node.children_of(Field::Body) {
            let name = member.field(Field::Name).unwrap_or(member);
            let (variant, _) =
                self.define_statement(member, Word { text: unquoted(name), at: name.start() }, DefKind::Variant);
            self.set_visibility(variant, member);
            member
                .field(Field::Value)
                .into_iter()
                .for_each(|value| _ = self.defined_value(value, Some(variant), Want::Anything));
            self.out.declare(
                self.out.facts[class].members,
                unquoted(name),
                Spaces::VALUE | Spaces::TYPE,
                ExprId::PLAIN,
                Some(variant),
            );
        }
        self.out.owner = owner;
        let value = self.out.expr(Expr::Class(class));
        self.out.declare(self.out.scope, name.text(), Spaces::TYPE | Spaces::VALUE, value, Some(def));
        self.export_if_wanted(name.text(), is_exported);
    }
}
