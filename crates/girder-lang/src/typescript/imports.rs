//! Imports and exports, in both module systems, and namespaces.

use girder_model::{DefId, DefKind, Expr, ExprId, GlobKind, ScopeId, SiteKind, Spaces, Subject};

use super::{Field, Kind, Lowering, Node, is_function, unquoted};
use crate::builder::{ScopeKind, Want};
use crate::syntax::Word;

/// What `module.exports =` and `export =` bind.
const WHOLE_EXPORT: &str = "export=";
pub(super) const IMPORTED: Spaces = Spaces::VALUE.union(Spaces::TYPE);

impl Lowering<'_, '_> {
    pub(super) fn file(&mut self, root: Node) {
        let exports = self.exports.0;
        self.block(root);
        let itself = self.out.expr(Expr::Module(ScopeId::FILE));
        if let Some((value, def)) = self.whole_export {
            self.out.glob(exports, value, GlobKind::Public);
            let has_more = !self.out.all_bindings_in(exports).is_empty();
            let value = if has_more { self.out.union(&[value, itself]) } else { value };
            for name in [WHOLE_EXPORT, "default"] {
                self.out.declare(exports, name, IMPORTED, value, def);
            }
        } else if !self.is_typed && self.out.bindings_of(exports, "default").is_empty() {
            self.out.declare(exports, "default", IMPORTED, itself, None);
        }
        self.export_assigned_globals();
        if !self.is_module {
            self.publish_top_level();
        }
    }

    /// A script's top-level names are every other script's too.
    pub(super) fn publish_top_level(&mut self) {
        if self.out.facts.globals.is_none() {
            self.out.facts.globals = Some(ScopeId::FILE);
            for binding in self.out.all_bindings_in(ScopeId::FILE) {
                let name = self.out.facts.names.get(self.out.facts[binding].name).text.to_owned();
                self.out.publish(Subject::Global, &name, None);
            }
        }
    }

    pub(super) fn module_at(&mut self, path: Node) -> ExprId {
        self.is_module = true;
        let module = self.out.import(&super::hosted::mapped(self.import_map, unquoted(path)));
        self.out.site(SiteKind::Import, Word { text: unquoted(path), at: path.start() }, module)
    }

    /// What `require` gives.
    pub(super) fn required(&mut self, module: ExprId) -> ExprId {
        self.out.unwrapped(module, WHOLE_EXPORT)
    }

    pub(super) fn import(&mut self, node: Node) {
        let scope = self.out.scope;
        if let Some(clause) = node.child(Kind::ImportRequireClause) {
            let module = clause.field(Field::Source).map_or(ExprId::UNKNOWN, |path| self.module_at(path));
            let value = self.required(module);
            self.out.alias(scope, clause.first().map_or("", Node::text), value);
        }
        let Some(module) = node.field(Field::Source).map(|path| self.module_at(path)) else { return };
        for part in node.child(Kind::ImportClause).into_iter().flat_map(Node::children) {
            match part.kind() {
                Kind::NamedImports => {
                    part.children().for_each(|specifier| self.specifier(specifier, Some(module), scope))
                }
                Kind::NamespaceImport => drop(self.out.alias(scope, part.first().map_or("", Node::text), module)),
                _ => {
                    let value = self.out.member(module, "default", IMPORTED);
                    self.out.site(SiteKind::Import, part.word(), value);
                    self.out.alias(scope, part.text(), value);
                }
            }
        }
    }

    fn specifier(&mut self, specifier: Node, module: Option<ExprId>, scope: ScopeId) {
        let Some(name) = specifier.field(Field::Name) else { return };
        let word = Word { text: unquoted(name), at: name.start() };
        let value = match module {
            Some(module) => self.out.member_site(SiteKind::Import, module, word, IMPORTED),
            None => self.out.name_site(SiteKind::Import, word, IMPORTED),
        };
        self.out.alias(scope, specifier.field(Field::Alias).map_or(word.text, unquoted), value);
    }

    pub(super) fn import_alias(&mut self, node: Node) {
        let (Some(name), Some(target)) = (node.first(), node.children().nth(1)) else { return };
        let value = self.qualified(target, IMPORTED, SiteKind::Import);
        self.out.alias(self.out.scope, name.text(), value);
        self.export_if_wanted(name.text(), self.statement.is_some_and(|(_, is_exported)| is_exported));
    }

    pub(super) fn export(&mut self, node: Node) {
        self.is_module = true;
        let (exports, is_default) = (self.exports.0, node.has_token("default"));
        let module = node.field(Field::Source).map(|path| self.module_at(path));
        if let Some(declaration) = node.field(Field::Declaration) {
            self.statement = Some((node.span(), !is_default));
            let first_site = self.out.facts.sites.len();
            self.decorators(node);
            let decorators = first_site..self.out.facts.sites.len();
            self.statement(declaration);
            self.statement = None;
            self.give_sites_to(decorators, declaration.field_text(Field::Name));
            if is_default {
                let value = self.out.name(declaration.field_text(Field::Name), IMPORTED);
                self.out.alias(exports, "default", value);
            }
        } else if let Some(clause) = node.child(Kind::ExportClause) {
            clause.children().for_each(|specifier| self.specifier(specifier, module, exports));
        } else if let Some(module) = module {
            match node.child(Kind::NamespaceExport) {
                Some(name) => drop(self.out.alias(exports, name.first().map_or("default", unquoted), module)),
                None => self.out.glob(exports, module, GlobKind::Public),
            }
        } else if let Some(value) = node.field(Field::Value).or(node.first().filter(|_| node.has_token("="))) {
            self.export_value(node, value, is_default.then_some("default"));
        }
    }

    /// Decorators that stand before `export` belong to the class after it.
    fn give_sites_to(&mut self, sites: std::ops::Range<usize>, class: &str) {
        let def = self.out.bindings_of(self.out.scope, class).first().and_then(|&binding| self.out.facts[binding].def);
        self.out.facts.sites[sites].iter_mut().for_each(|site| site.owner = def.or(site.owner));
    }

    /// Exports an expression under a name, or as the whole module.
    pub(super) fn export_value(&mut self, statement: Node, value: Node, name: Option<&str>) -> ExprId {
        self.is_module = true;
        let exports = self.exports.0;
        if let Some(name) = name.filter(|_| value.is(Kind::Identifier)) {
            let target = self.out.name_site(SiteKind::Import, value.word(), IMPORTED);
            return self.out.alias(exports, name, target).value;
        }
        let is_definition =
            is_function(value) || value.is(Kind::Class) || (name.is_some() && !value.is(Kind::AssignmentExpression));
        let def = is_definition.then(|| self.define_export(statement, value, name));
        let first_echo = self.out.facts.echoes.len();
        let lowered = self.defined_value(value, def, Want::Anything);
        // `module.exports = { load }` exports `load` under whatever name it has.
        if name.is_none() && value.children().all(|entry| entry.is(Kind::ShorthandPropertyIdentifier)) {
            self.out.facts.echoes.truncate(first_echo);
        }
        match name {
            Some(name) => drop(self.out.declare(exports, name, IMPORTED, lowered, def)),
            None => self.whole_export = Some((lowered, def)),
        }
        lowered
    }

    fn define_export(&mut self, statement: Node, value: Node, name: Option<&str>) -> DefId {
        let property =
            statement.field(Field::Left).and_then(|left| left.field(Field::Property)).filter(|_| name.is_some());
        let word =
            property.or(value.field(Field::Name)).map_or(Word { text: "default", at: value.start() }, Node::word);
        self.statement = Some((statement.span(), true));
        self.define_value(statement, word, value, DefKind::Constant)
    }

    pub(super) fn export_if_wanted(&mut self, name: &str, is_exported: bool) {
        let (exports, exports_all) = self.exports;
        let is_at_top = self.out.scope_kind(self.out.scope) == ScopeKind::Module;
        if (is_exported || exports_all) && is_at_top && self.out.bindings_of(exports, name).is_empty() {
            let value = self.out.name(name, IMPORTED);
            self.out.alias(exports, name, value);
        }
    }

    /// The name that `exports.name` or `module.exports.name` stands for; none inside for `module.exports` itself.
    pub(super) fn commonjs_export<'t>(&mut self, target: Node<'t>) -> Option<Option<&'t str>> {
        match target.field_text(Field::Object) {
            "module" if target.field_text(Field::Property) == "exports" => Some(None),
            "exports" | "module.exports" => Some(Some(target.field_text(Field::Property))),
            _ => None,
        }
    }

    pub(super) fn namespace(&mut self, node: Node, is_ambient: bool) {
        let Some(name) = node.field(Field::Name) else { return };
        let (def, is_exported) =
            self.define_statement(node, Word { text: unquoted(name), at: name.start() }, DefKind::Module);
        let (owner, outer) = (self.out.own(Some(def)), self.out.enter(ScopeKind::Module));
        let (scope, exports) = (self.out.scope, self.out.new_scope(None, ScopeKind::Module));
        self.out.scope_mut(scope).exports = Some(exports);
        let outer_exports = self.exports;
        self.exports = (exports, is_ambient || outer_exports.1);
        let was_module = self.is_module;
        node.field(Field::Body).into_iter().for_each(|body| _ = self.block(body));
        (self.out.owner, self.out.scope, self.exports, self.is_module) = (owner, outer, outer_exports, was_module);
        let mut value = self.out.expr(Expr::Module(scope));
        let mut names = name.text().rsplit('.').peekable();
        while let Some(inner) = names.next() {
            let holder = if names.peek().is_some() { self.out.new_scope(None, ScopeKind::Module) } else { outer };
            self.out.declare(holder, inner, IMPORTED, value, Some(def));
            value = self.out.expr(Expr::Module(holder));
        }
        self.export_if_wanted(name.text().split('.').next().unwrap_or_default(), is_exported);
    }

    pub(super) fn ambient(&mut self, node: Node) {
        for inner in node.children() {
            match inner.kind() {
                Kind::InternalModule | Kind::Module => self.namespace(inner, true),
                Kind::StatementBlock => {
                    let globals = self.out.globals();
                    let outer = std::mem::replace(&mut self.out.scope, globals);
                    self.block(inner);
                    self.out.scope = outer;
                }
                _ => {
                    self.statement.get_or_insert((node.span(), false));
                    self.statement(inner);
                }
            }
        }
    }
}
