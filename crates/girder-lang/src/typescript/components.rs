//! A Vue component as a class: its scripts, the options that it exports, and the code of its template.

use girder_model::{
    BindingFlags, ClassId, ClassKind, DefFlags, DefId, DefKind, Expr, ExprId, GlobKind, ScopeId, SiteKind, Spaces, Span,
};

use super::hosted::Syntax;
use super::imports::IMPORTED;
use super::{Field, Kind, Lowering, Node, bare, is_function, unquoted};
use crate::Words;
use crate::builder::{Builder, Exprs, NewDefinition, Reach, ScopeKind, Want};
use crate::syntax::Word;

/// Starts the import path of a component that a framework offers by its name.
pub(super) const OFFERED_COMPONENT: &str = "<component>";

const OPTIONS_WRAPPERS: Words = Words("defineComponent defineNuxtComponent Vue.extend");
/// The options that make members, with those first that the others' code may assign to.
const MEMBER_OPTIONS: [&str; 6] = ["props", "inject", "data", "computed", "methods", "filters"];
/// All that a template sees of the global scope.
const TEMPLATE_GLOBALS: Words = Words(
    "Infinity NaN isFinite isNaN parseFloat parseInt decodeURI decodeURIComponent encodeURI encodeURIComponent Math \
     Number Date Array Object Boolean String RegExp Map Set JSON Intl BigInt console Error Symbol",
);

#[derive(Default)]
pub(crate) struct SingleFile {
    pub(crate) name: String,
    pub(crate) scripts: Vec<(Span, Syntax)>,
    /// The addresses of scripts that are files of their own.
    pub(crate) loaded: Vec<Span>,
    /// One script is a `<script setup>`, so the template sees the top-level names of both.
    pub(crate) has_setup: bool,
    pub(crate) template: Vec<Step>,
}

/// A piece of a template. Spans are in the gathered code.
pub(crate) enum Step {
    Code(Span),
    Name(Span),
    /// It may use `$event`.
    Handler(Span),
    /// Starts a scope with the parameters of an arrow function. The first is an element of `source`.
    Enter {
        parameters: Span,
        source: Option<Span>,
    },
    Leave,
    /// A tag that may be a component, with the names that it may be registered under. The last is in Pascal case.
    Tag(u32, Vec<String>),
    /// A name that is a use only if `<script setup>` binds it.
    IfBound(u32, String),
}

pub(super) struct Component {
    class: ClassId,
    has_setup: bool,
    /// What else the instance has members from. An earlier one hides a later.
    bases: Exprs,
    /// The `components` option, and the names in it.
    registered: (ExprId, Vec<String>),
    is_in_template: bool,
}

pub(crate) fn lower_component(out: &mut Builder, file: &SingleFile) {
    let (name, nowhere) = (Word { text: &file.name, at: 0 }, Span::default());
    let (kind, flags) = (DefKind::Class, DefFlags::EXPORTED);
    let def = out.define(NewDefinition { name, kind, flags, span: nowhere, signature: nowhere });
    out.owner = Some(def);
    let mut this = Lowering::new(out, false);
    let class = this.out.class(ClassKind::Class, &file.name, Some(def));
    let (bases, registered) = Default::default();
    this.component = Some(Component { class, has_setup: file.has_setup, bases, registered, is_in_template: false });
    for &address in &file.loaded {
        this.import_file(address, this.word(address).text);
    }
    for &(script, syntax) in &file.scripts {
        this.unit(script, syntax, |this, root| root.children().for_each(|statement| this.top_level(statement)));
    }
    let is_typed = file.scripts.iter().any(|&(_, syntax)| syntax != Syntax::JavaScript);
    this.as_a_function(|this| this.template(file, if is_typed { Syntax::TypeScript } else { Syntax::JavaScript }));
    let mut bases = std::mem::take(&mut this.component().bases);
    // Plugins and global mixins add members too.
    bases.extend([this.out.builtin("_Component", &[]), ExprId::UNKNOWN]);
    this.out.set_heritage(class, &[], &bases);
    let value = this.out.expr(Expr::Class(class));
    this.out.declare(this.exports.0, "default", IMPORTED, value, Some(def));
}

/// `UserCard` for `user-card`.
pub(crate) fn pascal_case(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let letters = words.flat_map(|word| word.chars().enumerate());
    letters.map(|(position, letter)| if position == 0 { letter.to_ascii_uppercase() } else { letter }).collect()
}

fn key_of(entry: Node<'_>) -> Node<'_> {
    entry.field(Field::Key).or(entry.field(Field::Name)).unwrap_or(entry)
}

fn key_word(key: Node<'_>) -> Word<'_> {
    Word { text: unquoted(key), at: key.start() }
}

/// The object literal that is exported, with or without a call that only gives it a type.
fn options_in(value: Node<'_>) -> Option<Node<'_>> {
    let value = bare(value);
    let argument = value.children_of(Field::Arguments).next();
    let inner = argument.filter(|_| OPTIONS_WRAPPERS.contains(value.field_text(Field::Function))).map_or(value, bare);
    inner.is(Kind::Object).then_some(inner)
}

/// The object literal that a function ends by returning.
fn returned_object(entry: Node<'_>) -> Option<Node<'_>> {
    let body = entry.field(Field::Value).unwrap_or(entry).field(Field::Body)?;
    let last = body.last().filter(|last| last.is(Kind::ReturnStatement)).and_then(Node::first);
    Some(bare(last.unwrap_or(body))).filter(|value| value.is(Kind::Object))
}

impl Lowering<'_, '_> {
    fn component(&mut self) -> &mut Component {
        self.component.as_mut().expect("only a component's code comes here")
    }

    fn top_level(&mut self, statement: Node) {
        if !(statement.is(Kind::ExportStatement) && statement.has_token("default")) {
            self.statement(statement);
        } else if let Some(class) = statement.field(Field::Declaration) {
            self.decorators(statement);
            self.statement(class);
            let named = self.out.name(class.field_text(Field::Name), IMPORTED);
            let instance = self.out.instance(named, &[]);
            self.component().bases.push(instance);
        } else if let Some(value) = statement.field(Field::Value) {
            match options_in(value) {
                Some(options) => self.options(options),
                None => _ = self.expr(value),
            }
        }
    }

    fn options(&mut self, options: Node) {
        let class = self.component().class;
        (self.frame.this, self.frame.class) = (self.out.expr(Expr::This(class)), Some(class));
        let mut entries = Vec::from_iter(options.children());
        let rank = |entry: &Node| MEMBER_OPTIONS.iter().position(|&it| it == unquoted(key_of(*entry)));
        entries.sort_by_cached_key(|entry| rank(entry).unwrap_or(MEMBER_OPTIONS.len()));
        for entry in entries {
            let value = entry.field(Field::Value).map(bare);
            let listed = value.filter(|value| matches!(value.kind(), Kind::Object | Kind::Array));
            match (unquoted(key_of(entry)), listed) {
                ("props" | "inject", Some(names)) => names.children().for_each(|name| self.given_member(name)),
                ("data" | "setup", None) => self.state(entry),
                (option @ ("computed" | "methods" | "filters"), Some(members)) => {
                    members.children().for_each(|member| self.declared_member(member, option == "computed"));
                }
                ("watch", Some(watchers)) => watchers.children().for_each(|watcher| self.watcher(watcher)),
                ("components", Some(registered)) => {
                    let names = registered.children().map(|entry| unquoted(key_of(entry)).to_owned()).collect();
                    self.component().registered = (self.expr(registered), names);
                }
                ("mixins", Some(mixins)) => {
                    Vec::from_iter(mixins.children()).iter().rev().for_each(|&it| self.mix_in(it))
                }
                ("extends", None) => value.into_iter().for_each(|base| self.mix_in(base)),
                _ => _ = self.called_by_the_framework(entry),
            }
        }
        (self.frame.this, self.frame.class) = (ExprId::UNKNOWN, None);
    }

    fn add_member(&mut self, name: Node, value: ExprId, def: Option<DefId>) -> &mut girder_model::Binding {
        let class = self.component().class;
        self.out.declare(self.out.facts[class].members, unquoted(name), Spaces::VALUE, value, def)
    }

    /// One whose value comes from outside.
    fn given_member(&mut self, entry: Node) {
        let name = key_of(entry);
        if entry.is(Kind::SpreadElement) {
            self.expr(entry);
            return;
        }
        let def = self.define_member(entry, key_word(name), name);
        self.defined_value(entry.field(Field::Value).unwrap_or(name), Some(def), Want::Anything);
        self.add_member(name, ExprId::UNKNOWN, Some(def));
    }

    /// Gives the entry's definition if it is a function, its value, and what it returns.
    fn entry(&mut self, entry: Node) -> (Option<DefId>, ExprId, ExprId) {
        let (name, class) = (key_of(entry), self.component().class);
        let (def, value) = match (entry.kind(), entry.field(Field::Value)) {
            (Kind::MethodDefinition, _) => {
                let (def, value, _) = self.method(entry, name, class, Want::Anything);
                (def, value)
            }
            (Kind::Pair, Some(value)) => {
                // An arrow function does not get the instance.
                let this = std::mem::take(&mut self.frame.this);
                let lowered = self.member_value(entry, name, value, Want::Anything, this);
                self.frame.this = this;
                lowered
            }
            (Kind::ShorthandPropertyIdentifier, _) => (None, self.shorthand(name)),
            _ => (None, self.expr(entry)),
        };
        (def, value, self.out.apply(value, &[]))
    }

    fn called_by_the_framework(&mut self, entry: Node) -> (Option<DefId>, ExprId) {
        let (def, _, returns) = self.entry(entry);
        def.into_iter().for_each(|def| self.out.definition_mut(def).flags |= DefFlags::IMPLICIT);
        (def, returns)
    }

    /// The instance has the members of what `data` or `setup` returns.
    fn state(&mut self, entry: Node) {
        let (_, returns) = self.called_by_the_framework(entry);
        self.component().bases.push(returns);
        let fields = returned_object(entry).filter(|_| unquoted(key_of(entry)) == "data");
        let is_field = |it: &Node| it.is(Kind::Pair) && !it.field(Field::Value).is_some_and(is_function);
        for field in fields.into_iter().flat_map(Node::children).filter(is_field) {
            let name = key_of(field);
            let def = self.define_member(field, key_word(name), name);
            let value = self.out.member(returns, unquoted(name), Spaces::VALUE);
            self.add_member(name, value, Some(def));
        }
    }

    fn declared_member(&mut self, entry: Node, is_computed: bool) {
        let (name, written) = (key_of(entry), entry.field(Field::Value));
        let (def, value) = match written.filter(|value| !is_function(*value) && !value.is(Kind::Identifier)) {
            Some(accessors) if is_computed && accessors.is(Kind::Object) => {
                (Some(self.holding_functions(entry, accessors)), ExprId::UNKNOWN)
            }
            Some(made) => {
                let def = self.define_value(entry, key_word(name), made, DefKind::Field);
                (Some(def), self.defined_value(made, Some(def), Want::Anything))
            }
            None => {
                let (def, value, returns) = self.entry(entry);
                (def, if is_computed { returns } else { value })
            }
        };
        if let Some(def) = def.filter(|_| is_computed) {
            self.out.definition_mut(def).kind = DefKind::Property;
        }
        if !entry.is(Kind::SpreadElement) {
            self.add_member(name, value, def).flags.set(BindingFlags::ALIAS, def.is_none() && !is_computed);
        }
    }

    /// One definition for `{ get() {}, set() {} }` or `{ handler() {} }`, whose functions get the instance.
    fn holding_functions(&mut self, entry: Node, object: Node) -> DefId {
        let def = self.define_member(entry, key_word(key_of(entry)), object);
        self.out.definition_mut(def).kind = DefKind::Method;
        let owner = self.out.own(Some(def));
        for inner in object.children() {
            match inner.field(Field::Value).map(bare) {
                None if inner.is(Kind::MethodDefinition) => {
                    _ = self.function(inner, None, Want::Anything, self.frame.this)
                }
                Some(value) if value.is(Kind::FunctionExpression) => {
                    self.function(value, None, Want::Anything, self.frame.this);
                }
                value => _ = self.expr(value.unwrap_or(inner)),
            }
        }
        self.out.owner = owner;
        def
    }

    fn watcher(&mut self, entry: Node) {
        let name = key_word(key_of(entry));
        let def = match entry.field(Field::Value) {
            Some(object) if object.is(Kind::Object) => Some(self.holding_functions(entry, object)),
            Some(method) if method.is(Kind::String) => {
                self.out.member_site(SiteKind::Value, self.frame.this, key_word(method), Spaces::VALUE);
                None
            }
            _ => self.entry(entry).0,
        };
        if let Some(def) = def {
            self.out.set_label(def, format!("watch.{}", name.text));
            self.out.definition_mut(def).flags |= DefFlags::IMPLICIT;
        }
    }

    /// Takes another component, or an object of options.
    fn mix_in(&mut self, mixin: Node) {
        let mixin = self.expr(mixin);
        let (instance, methods) = (self.out.instance(mixin, &[]), self.out.member(mixin, "methods", Spaces::VALUE));
        let base = self.out.first_known(instance, methods);
        self.component().bases.push(base);
    }

    /// Takes a call that has been lowered, and what it was given.
    pub(super) fn note_compiler_macro(&mut self, call: Node, type_arguments: &[ExprId], arguments: &[ExprId]) {
        let Some(component) = &mut self.component else { return };
        match call.field_text(Field::Function) {
            "defineExpose" => component.bases.extend(arguments.first().copied()),
            "defineProps" => {
                component.bases.extend(type_arguments.first().copied());
                for prop in call.children_of(Field::Arguments).flat_map(Node::children) {
                    self.add_member(key_of(prop), ExprId::UNKNOWN, None);
                }
            }
            _ => {}
        }
    }

    fn template(&mut self, file: &SingleFile, syntax: Syntax) {
        let class = self.component().class;
        self.component().is_in_template = true;
        self.frame.this = self.out.expr(Expr::This(class));
        let mut outer = Vec::new();
        for step in &file.template {
            match *step {
                Step::Code(code) => self.unit(code, syntax, |this, root| _ = this.block(root)),
                Step::Name(name) => _ = self.variable(self.word(name)),
                Step::Handler(code) => self.as_a_function(|this| {
                    this.bind_unknown("$event");
                    this.unit(code, syntax, |this, root| _ = this.block(root));
                }),
                Step::Enter { parameters, source } => {
                    let mut element = ExprId::UNKNOWN;
                    if let Some(source) = source {
                        self.unit(source, syntax, |this, root| {
                            let source = this.optional(root.first().and_then(Node::first));
                            element = this.out.projection(source, "_element");
                        });
                    }
                    outer.push(self.out.enter(ScopeKind::Block));
                    self.unit(parameters, syntax, |this, root| this.template_variables(root, element));
                }
                Step::Leave => self.out.scope = outer.pop().unwrap_or(self.out.scope),
                Step::Tag(at, ref names) => self.tag(at, names, &file.name),
                Step::IfBound(at, ref name) if self.is_seen_by_template(name) => {
                    self.out.name_site(SiteKind::Value, Word { text: name, at }, Spaces::VALUE);
                }
                Step::IfBound(..) => {}
            }
        }
    }

    fn template_variables(&mut self, root: Node, mut value: ExprId) {
        let function = root.first().and_then(Node::first);
        for parameter in function.into_iter().flat_map(|function| function.children_of(Field::Parameters)) {
            let declared = parameter.field(Field::Type).map(|ty| self.ty(ty));
            let pattern = parameter.field(Field::Pattern).unwrap_or(parameter);
            self.pattern(pattern, declared.unwrap_or(std::mem::take(&mut value)), self.local(Reach::Flow));
        }
    }

    /// Whether a name is the template's own variable, or one that the scripts offer it.
    fn is_seen_by_template(&mut self, name: &str) -> bool {
        let has_setup = self.component().has_setup;
        self.out.scope_binding(name).is_some_and(|scope| has_setup || scope != ScopeId::FILE)
    }

    /// A use of a plain name. In a template, most of them are members of the instance.
    pub(super) fn variable(&mut self, word: Word) -> ExprId {
        let Some(Component { class, has_setup, is_in_template: true, .. }) = self.component else {
            return self.out.name_site(SiteKind::Value, word, Spaces::VALUE);
        };
        if self.is_seen_by_template(word.text) {
            return self.out.name_site(SiteKind::Value, word, Spaces::VALUE);
        }
        let (this, is_global) = (self.out.expr(Expr::This(class)), TEMPLATE_GLOBALS.contains(word.text));
        if !is_global && (!has_setup || word.text.starts_with('$')) {
            return self.out.member_site(SiteKind::Value, this, word, Spaces::VALUE);
        }
        // This scope sees none of the scripts' names. What is no prop may be imported by the build, or be anything.
        let (scope, name) = (self.out.new_scope(None, ScopeKind::Module), self.out.sym(word.text));
        for source in [this, ExprId::UNKNOWN].into_iter().filter(|_| !is_global) {
            self.out.glob(scope, source, GlobKind::Private);
        }
        let meant = self.out.expr(Expr::Name { scope, name, spaces: Spaces::VALUE });
        self.out.site(SiteKind::Value, word, meant)
    }

    /// A template reads the value of a ref.
    pub(super) fn as_a_template_reads(&mut self, value: ExprId) -> ExprId {
        match self.component {
            Some(Component { is_in_template: true, .. }) => self.out.unwrapped(value, "_unwrapped"),
            _ => value,
        }
    }

    fn tag(&mut self, at: u32, names: &[String], own_name: &str) {
        let Some(pascal) = names.last() else { return };
        let (holder, member) = pascal.split_once('.').unwrap_or((pascal, ""));
        let Component { class, has_setup, registered: (registry, ref registered), .. } = *self.component();
        let registered = names.iter().find(|name| registered.contains(name));
        let is_bound = |name: &&str| has_setup && self.out.scope_binding(name) == Some(ScopeId::FILE);
        let bound = names.iter().map(String::as_str).chain([holder]).find(is_bound);
        let word = |text| Word { text, at };
        let (name, meant) = match (bound, registered) {
            (Some(_), _) if !member.is_empty() => {
                let holder_value = self.out.name_site(SiteKind::Value, word(holder), Spaces::VALUE);
                let name = Word { text: member, at: at + holder.len() as u32 + 1 };
                (name, self.out.member(holder_value, member, Spaces::VALUE))
            }
            (Some(name), _) => {
                let name_sym = self.out.sym(name);
                (word(name), self.out.expr(Expr::Name { scope: ScopeId::FILE, name: name_sym, spaces: Spaces::VALUE }))
            }
            (None, Some(name)) => (word(pascal), self.out.member(registry, name, Spaces::VALUE)),
            (None, None) if pascal == own_name => (word(pascal), self.out.expr(Expr::Class(class))),
            (None, None) => {
                let module = self.out.import(&[OFFERED_COMPONENT, pascal].concat());
                (word(pascal), self.out.member(module, "default", Spaces::VALUE))
            }
        };
        self.out.site(SiteKind::Value, name, meant);
        let call = self.out.begin_call(meant);
        self.out.end_call(call, meant, &[ExprId::UNKNOWN]);
    }
}
