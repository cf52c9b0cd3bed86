//! Object literals, and members that assignments add to objects.

use girder_model::{BindingFlags, ClassId, ClassKind, DefId, EchoKind, Expr, ExprId, ScopeId, SiteKind, Spaces};

use super::{Field, Kind, Lowering, Node, bare, is_function, unquoted};
use crate::builder::{Exprs, ScopeKind, Want};
use crate::syntax::Word;

impl Lowering<'_, '_> {
    pub(super) fn object(&mut self, node: Node, want: Want) -> ExprId {
        let class = self.out.class(ClassKind::Anonymous, "", None);
        let (members, object) = (self.out.facts[class].members, self.out.instance_of_class(class));
        let takes_context = |value: Node| is_function(value) || matches!(value.kind(), Kind::Object | Kind::Array);
        let has_code = node
            .children()
            .any(|entry| entry.is(Kind::MethodDefinition) || entry.field(Field::Value).is_some_and(takes_context));
        let wanted = if has_code { self.out.wanted(want) } else { None };
        self.out.set_heritage(class, &[], wanted.as_slice());
        let this = wanted.map_or(object, |wanted| self.out.listed(Expr::Intersection, &[object, wanted]));
        let mut parts = Exprs::from_slice(&[object]);
        for entry in node.children() {
            let name = entry.field(Field::Key).or(entry.field(Field::Name)).unwrap_or(entry);
            let written = entry.field(Field::Value);
            let wanted = wanted.filter(|_| written.is_none_or(takes_context));
            let want = wanted
                .map_or(Want::Anything, |wanted| Want::Type(self.out.member(wanted, unquoted(name), Spaces::VALUE)));
            let (def, value) = match (entry.kind(), written) {
                (Kind::MethodDefinition, _) => {
                    let outer = (std::mem::replace(&mut self.frame.this, this), self.frame.class.take());
                    let (def, value, _) = self.method(entry, name, class, want);
                    (self.frame.this, self.frame.class) = outer;
                    (def, value)
                }
                (Kind::Pair, Some(value)) => {
                    self.optional(name.first().filter(|_| name.is(Kind::ComputedPropertyName)));
                    self.member_value(entry, name, value, want, this)
                }
                (Kind::ShorthandPropertyIdentifier, _) => (None, self.shorthand(name)),
                _ => {
                    parts.insert(1, self.optional(entry.first()));
                    continue;
                }
            };
            // `{ load }` passes a name on, so that a use of the property is a use of what it names.
            let is_alias = def.is_none() && written.is_none_or(|value| value.is(Kind::Identifier));
            self.out
                .declare(members, unquoted(name), Spaces::VALUE, value, def)
                .flags
                .set(BindingFlags::ALIAS, is_alias);
        }
        if parts.len() == 1 { object } else { self.out.listed(Expr::Intersection, &parts) }
    }

    pub(super) fn shorthand(&mut self, name: Node) -> ExprId {
        self.out.echo(name.start(), EchoKind::KeyAndValue);
        self.variable(name.word())
    }

    /// A property's value, which is a definition if it is a function.
    pub(super) fn member_value(
        &mut self,
        entry: Node,
        name: Node,
        value: Node,
        want: Want,
        this: ExprId,
    ) -> (Option<DefId>, ExprId) {
        if !is_function(value) {
            return (None, self.wanted_expr(value, want));
        }
        let def = self.define_member(entry, Word { text: unquoted(name), at: name.start() }, value);
        let owner = self.out.own(Some(def));
        let function = self.function_expression(bare(value), Some(def), want, Some(this));
        self.out.owner = owner;
        (Some(def), function)
    }

    pub(super) fn assignment(&mut self, node: Node) -> ExprId {
        let (Some(target), Some(value)) = (node.field(Field::Left), node.field(Field::Right)) else {
            return ExprId::UNKNOWN;
        };
        let (Some(object), Some(name)) = (target.field(Field::Object), target.field(Field::Property)) else {
            let value = self.expr(value);
            self.assign(target, value);
            if target.is(Kind::Identifier) && !self.is_typed && self.out.scope_binding(target.text()).is_none() {
                self.assign_global(target.text(), ExprId::UNKNOWN, None);
            }
            return value;
        };
        if let Some(export) = self.commonjs_export(target) {
            return self.export_value(node, value, export);
        }
        if let Some((class, is_prototype)) = self.companion_of(object) {
            return self.add_to_companion(node, object, class, is_prototype);
        }
        self.out.forget(target.text());
        let receiver = self.expr(object);
        let member = self.out.member_site(SiteKind::Value, receiver, name.word(), Spaces::VALUE);
        let (def, lowered) = self.member_value(node, name, value, Want::Type(member), receiver);
        if def.is_some() {
            let patch = self.out.class(ClassKind::Patch, "", None);
            self.out.set_heritage(patch, &[], &[receiver]);
            self.out.declare(self.out.facts[patch].members, name.text(), Spaces::VALUE, lowered, def);
        }
        if matches!(object.text(), "window" | "globalThis") {
            self.assign_global(name.text(), lowered, def);
        }
        if object.is(Kind::This) && !self.is_typed {
            match self.frame.class.filter(|_| def.is_some()) {
                Some(class) => {
                    _ = self.out.declare(self.out.facts[class].members, name.text(), Spaces::VALUE, lowered, def)
                }
                None => self.field_from_code(node, name, lowered, BindingFlags::empty()),
            }
        }
        lowered
    }

    /// The class that holds what top-level code assigns to `Name.prototype` or, in plain JavaScript, to `Name`.
    fn companion_of(&mut self, object: Node) -> Option<(ClassId, bool)> {
        let is_prototype = object.field_text(Field::Property) == "prototype";
        let name = if is_prototype { object.field(Field::Object)? } else { object };
        let declaration = *self.out.bindings_of(ScopeId::FILE, name.text()).first()?;
        let girder_model::Binding { def, flags, .. } = self.out.facts[declaration];
        let is_function = def.is_some_and(|def| self.out.definition(def).kind.is_function());
        let is_open =
            (is_function || !self.is_typed) && !flags.intersects(BindingFlags::ALIAS | BindingFlags::DECLARED);
        (is_open && self.out.scope == ScopeId::FILE)
            .then(|| (self.companion(name.text(), is_prototype, def), is_prototype))
    }

    fn companion(&mut self, name: &str, is_prototype: bool, def: Option<DefId>) -> ClassId {
        if let Some(&class) = self.companions.get(&(name.to_owned(), is_prototype)) {
            return class;
        }
        let class = self.out.class(
            if is_prototype { ClassKind::Class } else { ClassKind::Anonymous },
            name,
            def.filter(|_| is_prototype),
        );
        let value =
            self.out.expr(if is_prototype { Expr::Class(class) } else { Expr::Module(self.out.facts[class].members) });
        self.out.bind_beside(ScopeId::FILE, name, value);
        self.companions.insert((name.to_owned(), is_prototype), class);
        class
    }

    /// In plain JavaScript a capitalised function that uses `this` is a constructor. Gives what `this` is in it.
    pub(super) fn companion_class(&mut self, name: &str, function: Node, def: DefId) -> ExprId {
        let is_candidate = !self.is_typed
            && name.starts_with(char::is_uppercase)
            && self.out.scope_kind(self.out.scope) == ScopeKind::Module;
        if !is_candidate || !function.descendants().any(|node| node.is(Kind::This)) {
            return ExprId::UNKNOWN;
        }
        let class = self.companion(name, true, Some(def));
        self.frame.class = Some(class);
        self.out.expr(Expr::This(class))
    }

    fn add_to_companion(&mut self, node: Node, object: Node, class: ClassId, is_prototype: bool) -> ExprId {
        let (Some(name), Some(value)) =
            (node.field(Field::Left).and_then(|left| left.field(Field::Property)), node.field(Field::Right))
        else {
            return ExprId::UNKNOWN;
        };
        let holder = object.field(Field::Object).unwrap_or(object).text();
        let this = if is_prototype { self.out.expr(Expr::This(class)) } else { self.out.name(holder, Spaces::VALUE) };
        let outer = std::mem::replace(&mut self.frame.class, is_prototype.then_some(class));
        let (def, lowered) = self.member_value(node, name, value, Want::Anything, this);
        self.frame.class = outer;
        def.into_iter().for_each(|def| self.out.set_label(def, format!("{holder}.{}", name.text())));
        self.out.declare(self.out.facts[class].members, name.text(), Spaces::VALUE, lowered, def);
        lowered
    }
}
