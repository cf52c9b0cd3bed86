//! Modules, `use` and paths.

use girder_model::{BindingFlags, DefKind, Expr, ExprId, GlobKind, SiteKind, Spaces};

use super::attributes::Attributes;
use super::modules::{MODULE_PREFIX, PATH_PREFIX};
use super::{Field, Kind, Lowering, Node};
use crate::builder::{ScopeKind, Want};

const IMPORTED: Spaces = Spaces::VALUE.union(Spaces::TYPE).union(Spaces::MACRO);

impl Lowering<'_, '_> {
    pub(super) fn module(&mut self, node: Node, attributes: &Attributes) {
        let Some(name) = node.field(Field::Name) else { return };
        let folder = attributes.path().unwrap_or(name.text().trim_start_matches("r#"));
        let Some(body) = node.field(Field::Body) else {
            let inline: String = self.modules[1..].iter().map(|(_, folder)| format!("{folder}::")).collect();
            let path =
                format!("{}{inline}{folder}", if attributes.path().is_some() { PATH_PREFIX } else { MODULE_PREFIX });
            let module = self.out.import(&path);
            self.out.site(SiteKind::Import, name.word(), module);
            self.out.header.submodules.push(path);
            self.bind_item(node, name.text(), Spaces::TYPE, module, None).flags |= BindingFlags::ALIAS;
            return;
        };
        let def = self.define(node, name.word(), DefKind::Module, attributes);
        let (owner, outer) = (self.out.own(Some(def)), self.out.enter(ScopeKind::Module));
        let scope = self.out.scope;
        self.out.scope_mut(scope).sealed = true;
        self.modules.push((scope, folder.to_owned()));
        self.statements(body, Want::Anything);
        self.modules.pop();
        (self.out.owner, self.out.scope) = (owner, outer);
        let module = self.out.expr(Expr::Module(scope));
        self.bind_item(node, name.text(), Spaces::TYPE, module, Some(def));
    }

    pub(super) fn extern_crate(&mut self, node: Node) {
        let Some(name) = node.field(Field::Name) else { return };
        let module = self.out.import(if name.text() == "self" { "crate" } else { name.text() });
        self.out.site(SiteKind::Import, name.word(), module);
        if let Some(alias) = node.field(Field::Alias) {
            let globals = self.out.globals();
            self.out.alias(globals, alias.text(), module).spaces = Spaces::TYPE;
        }
        let local = node.field(Field::Alias).unwrap_or(name);
        self.bind_item(node, local.text(), Spaces::TYPE, module, None).flags |= BindingFlags::ALIAS;
    }

    pub(super) fn use_declaration(&mut self, node: Node) {
        node.field(Field::Argument).into_iter().for_each(|tree| self.use_tree(node, tree, None, ""));
    }

    fn use_tree(&mut self, declaration: Node, tree: Node, prefix: Option<ExprId>, prefix_name: &str) {
        match tree.kind() {
            Kind::UseList => tree.children().for_each(|inner| self.use_tree(declaration, inner, prefix, prefix_name)),
            Kind::ScopedUseList => {
                let path = tree.field(Field::Path);
                let prefix = path.map(|path| self.path_from(prefix, path, Spaces::TYPE, None)).or(prefix);
                let name = path.map_or(prefix_name, super::last_name);
                tree.field(Field::List).into_iter().for_each(|list| self.use_tree(declaration, list, prefix, name));
            }
            Kind::UseWildcard => {
                let path = tree.first();
                let source =
                    path.map(|path| self.path_from(prefix, path, Spaces::TYPE, Some(SiteKind::Import))).or(prefix);
                let is_enclosing =
                    path.is_some_and(|path| path.text().split("::").all(|part| matches!(part, "super" | "crate")));
                let kind = match declaration.child(Kind::VisibilityModifier) {
                    _ if is_enclosing => GlobKind::Enclosing,
                    Some(_) => GlobKind::Public,
                    None => GlobKind::Private,
                };
                self.out.glob(self.out.scope, source.unwrap_or_default(), kind);
            }
            _ => {
                let path = tree.field(Field::Path).filter(|_| tree.is(Kind::UseAsClause)).unwrap_or(tree);
                let (value, name, spaces) = match prefix {
                    Some(module) if path.text() == "self" => (module, prefix_name, Spaces::TYPE),
                    _ => (
                        self.path_from(prefix, path, IMPORTED, Some(SiteKind::Import)),
                        super::last_name(path),
                        IMPORTED,
                    ),
                };
                if tree.field(Field::Alias).is_some() {
                    self.bring_into_scope(name, value);
                }
                let name = tree.field(Field::Alias).map_or(name, Node::text);
                self.bind_item(declaration, name, spaces, value, None).flags |= BindingFlags::ALIAS;
            }
        }
    }

    /// Lets a trait's methods be called although its own name is not bound.
    pub(super) fn bring_into_scope(&mut self, name: &str, interface: ExprId) {
        self.out.declare(self.out.scope, name, Spaces::FIELD, interface, None);
    }

    /// A path whose last name is looked up in `spaces`.
    pub(super) fn path(&mut self, node: Node, spaces: Spaces, kind: SiteKind) -> ExprId {
        self.path_from(None, node, spaces, Some(kind))
    }

    fn path_from(&mut self, prefix: Option<ExprId>, node: Node, spaces: Spaces, kind: Option<SiteKind>) -> ExprId {
        let levels = node.text().split("::").try_fold(0, |levels, part| match part {
            "super" => Some(levels + 1),
            "self" => Some(levels),
            _ => None,
        });
        if let Some(levels) = levels.filter(|_| spaces.contains(Spaces::TYPE) && prefix.is_none()) {
            return self.enclosing_module(levels);
        }
        let (base, name) = match node.kind() {
            Kind::Crate => return self.out.import("crate"),
            Kind::ScopedIdentifier | Kind::ScopedTypeIdentifier => {
                // The modules on the way to an import are not uses of their own.
                let on_the_way = kind.filter(|&kind| kind != SiteKind::Import).map(|_| SiteKind::Type);
                let base = node.field(Field::Path).map(|base| self.path_from(prefix, base, Spaces::TYPE, on_the_way));
                let Some(name) = node.field(Field::Name) else { return ExprId::UNKNOWN };
                if base.is_none() && spaces.contains(Spaces::TYPE) {
                    return self.out.import(name.text());
                }
                // In a macro's argument, `Cart<T>::new` parses as a comparison with `::new`.
                (base.or(Some(ExprId::UNKNOWN)), name)
            }
            Kind::GenericType | Kind::GenericTypeWithTurbofish => {
                let generic =
                    node.field(Field::Type).map_or(ExprId::UNKNOWN, |ty| self.path_from(prefix, ty, spaces, kind));
                let arguments = self.type_arguments(node);
                return self.out.specialized(generic, &arguments);
            }
            Kind::BracketedType => {
                let instance = node.first().map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
                return self.out.expr(Expr::TypeObject(instance));
            }
            _ => (prefix, node),
        };
        if self.is_metavariable(name) {
            return ExprId::UNKNOWN;
        }
        let expr = match base {
            Some(base) => self.out.member(base, name.text(), spaces),
            None => self.out.name(name.text(), spaces),
        };
        kind.map_or(expr, |kind| self.out.site(kind, name.word(), expr))
    }

    fn enclosing_module(&mut self, levels: usize) -> ExprId {
        match (self.modules.len() - 1).checked_sub(levels) {
            Some(depth) => self.out.expr(Expr::Module(self.modules[depth].0)),
            None => self.out.import(&vec!["super"; levels + 1 - self.modules.len()].join("::")),
        }
    }
}
