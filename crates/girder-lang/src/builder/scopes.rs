//! Scopes and bindings, and the step that ties each use of a variable to the assignments that reach it.

use girder_model::{
    Binding, BindingFlags, BindingId, DefId, Expr, ExprId, Glob, GlobKind, List, Scope, ScopeId, SiteKind, Spaces,
    Subject, Sym,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Builder;
use super::flow::Moment;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ScopeKind {
    Module,
    Members,
    /// Its code runs at some later time than the code around it.
    Function,
    Block,
}

/// Which uses in its scope a binding answers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    /// All of them, as a function declaration does.
    Everywhere,
    /// Those that control flow leads to, as an assignment does.
    Flow,
    /// Those after it, until another takes the name, as a `let` does.
    Onward,
}

#[derive(Clone, Copy)]
struct Bound {
    id: BindingId,
    reach: Reach,
    at: Moment,
}

#[derive(Default)]
pub(super) struct Scopes {
    kinds: Vec<ScopeKind>,
    in_order: Vec<SmallVec<[BindingId; 4]>>,
    bound: FxHashMap<(ScopeId, Sym), SmallVec<[Bound; 1]>>,
    uses: Vec<(ExprId, Moment)>,
}

impl Builder<'_> {
    pub(crate) fn new_scope(&mut self, parent: Option<ScopeId>, kind: ScopeKind) -> ScopeId {
        self.facts.scopes.push(Scope { parent, owner: self.owner, ..Scope::default() });
        self.scopes.kinds.push(kind);
        self.scopes.in_order.push(SmallVec::new());
        ScopeId::new(self.facts.scopes.len() - 1)
    }

    /// Opens a scope inside the current one, which it gives back to be restored.
    pub(crate) fn enter(&mut self, kind: ScopeKind) -> ScopeId {
        let inner = self.new_scope(Some(self.scope), kind);
        std::mem::replace(&mut self.scope, inner)
    }

    pub(crate) fn scope_kind(&self, scope: ScopeId) -> ScopeKind {
        self.scopes.kinds[scope.index()]
    }

    pub(crate) fn scope_mut(&mut self, scope: ScopeId) -> &mut Scope {
        &mut self.facts.scopes[scope.index()]
    }

    pub(crate) fn enclosing_scopes(&self, innermost: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(innermost), |&scope| self.facts[scope].parent)
    }

    /// The scope for names that other files see without importing them.
    pub(crate) fn globals(&mut self) -> ScopeId {
        let globals = self.facts.globals.unwrap_or_else(|| self.new_scope(Some(ScopeId::FILE), ScopeKind::Module));
        *self.facts.globals.insert(globals)
    }

    pub(crate) fn glob(&mut self, scope: ScopeId, source: ExprId, kind: GlobKind) {
        let guard = if self.is_dormant { Some(ExprId::NOTHING) } else { self.guard };
        self.scope_mut(scope).globs.push(Glob { source, kind, guard });
    }

    pub(crate) fn name(&mut self, text: &str, spaces: Spaces) -> ExprId {
        let name = self.sym(text);
        let expr = self.expr(Expr::Name { scope: self.scope, name, spaces });
        self.scopes.uses.push((expr, self.flow.tick()));
        expr
    }

    /// A name as the file's outermost scope has it, whatever hides it here.
    pub(crate) fn global_name(&mut self, text: &str, spaces: Spaces) -> ExprId {
        let name = self.sym(text);
        self.expr(Expr::Name { scope: ScopeId::FILE, name, spaces })
    }

    /// Binds a name with no flags and no definition; the caller sets what it needs.
    pub(crate) fn bind(
        &mut self,
        scope: ScopeId,
        reach: Reach,
        text: &str,
        spaces: Spaces,
        value: ExprId,
    ) -> &mut Binding {
        let name = self.sym(text);
        let id = BindingId::new(self.facts.bindings.len());
        self.facts.bindings.push(Binding {
            name,
            spaces,
            flags: BindingFlags::empty(),
            def: None,
            value,
            default: None,
            guard: None,
        });
        self.scopes.bound.entry((scope, name)).or_default().push(Bound { id, reach, at: self.flow.tick() });
        self.scopes.in_order[scope.index()].push(id);
        if self.scope_kind(scope) != ScopeKind::Members {
            self.flow.forget(text);
        }
        if self.facts.globals == Some(scope) {
            self.publish(Subject::Global, text, None);
        }
        &mut self.facts.bindings[id.index()]
    }

    /// Binds a declaration, which its whole scope sees.
    pub(crate) fn declare(
        &mut self,
        scope: ScopeId,
        text: &str,
        spaces: Spaces,
        value: ExprId,
        def: Option<DefId>,
    ) -> &mut Binding {
        let binding = self.bind(scope, Reach::Everywhere, text, spaces, value);
        binding.def = def;
        binding
    }

    pub(crate) fn alias(&mut self, scope: ScopeId, text: &str, value: ExprId) -> &mut Binding {
        let binding = self.declare(scope, text, Spaces::all(), value, None);
        binding.flags = BindingFlags::ALIAS;
        binding
    }

    /// Binds a type parameter in the current scope, and gives the name that its owner lists it by.
    pub(crate) fn type_parameter(&mut self, text: &str, bound: ExprId, default: Option<ExprId>) -> ExprId {
        let binding = self.declare(self.scope, text, Spaces::TYPE, bound, None);
        binding.flags = BindingFlags::PARAMETER;
        binding.default = default;
        self.name(text, Spaces::TYPE)
    }

    /// The bindings made so far for a name in one scope.
    pub(crate) fn bindings_of(&mut self, scope: ScopeId, text: &str) -> SmallVec<[BindingId; 2]> {
        // The first few decide what a variable is, however often it is assigned.
        let name = self.sym(text);
        self.scopes.bound.get(&(scope, name)).into_iter().flatten().take(8).map(|bound| bound.id).collect()
    }

    pub(crate) fn bindings_named(&mut self, scope: ScopeId, text: &str) -> Vec<BindingId> {
        let name = self.sym(text);
        self.scopes.bound.get(&(scope, name)).into_iter().flatten().rev().take(64).map(|bound| bound.id).collect()
    }

    /// Gives a name a second value beside those that it has, wherever it is used.
    pub(crate) fn bind_beside(&mut self, scope: ScopeId, text: &str, value: ExprId) {
        let name = self.declare(scope, text, Spaces::VALUE, value, None).name;
        self.ignore_order(scope, name);
    }

    /// Every use of a name sees all that it has been given in a scope so far.
    pub(crate) fn ignore_order(&mut self, scope: ScopeId, name: Sym) {
        self.scopes
            .bound
            .get_mut(&(scope, name))
            .into_iter()
            .flatten()
            .for_each(|bound| bound.reach = Reach::Everywhere);
    }

    /// A use of the binding that was made last, whatever else has its name.
    pub(crate) fn last_binding(&mut self) -> ExprId {
        let bindings = List { start: self.facts.binding_lists.len() as u32, len: 1 };
        self.facts.binding_lists.push(BindingId::new(self.facts.bindings.len() - 1));
        self.expr(Expr::Local { bindings, spaces: Spaces::all() })
    }

    /// A use of a name that has any one of several meanings.
    pub(crate) fn either(&mut self, text: &str, meanings: &[ExprId]) -> ExprId {
        let (name, spaces, flags) = (self.sym(text), Spaces::all(), BindingFlags::ALIAS);
        let bindings = List { start: self.facts.binding_lists.len() as u32, len: meanings.len() as u32 };
        for &value in meanings {
            self.facts.binding_lists.push(BindingId::new(self.facts.bindings.len()));
            self.facts.bindings.push(Binding { name, spaces, flags, def: None, value, default: None, guard: None });
        }
        self.expr(Expr::Local { bindings, spaces })
    }

    pub(crate) fn binding_mut(&mut self, binding: BindingId) -> &mut Binding {
        &mut self.facts.bindings[binding.index()]
    }

    /// The innermost scope that has bound a name so far.
    pub(crate) fn scope_binding(&mut self, text: &str) -> Option<ScopeId> {
        let name = self.sym(text);
        self.enclosing_scopes(self.scope).find(|&scope| self.scopes.bound.contains_key(&(scope, name)))
    }

    /// Every binding made so far in one scope.
    pub(crate) fn all_bindings_in(&self, scope: ScopeId) -> Vec<BindingId> {
        self.scopes.in_order[scope.index()].to_vec()
    }

    pub(super) fn settle_names(&mut self) {
        for (expr, used) in std::mem::take(&mut self.scopes.uses) {
            if let Expr::Name { scope, name, spaces } = self.facts[expr] {
                self.facts.exprs[expr.index()] = self.settle(scope, name, spaces, used);
            }
        }
        if !self.keeps_variables {
            self.drop_sites_of_plain_variables();
        }
        let facts = &mut self.facts;
        let mut visible: Vec<(ScopeId, u64, BindingId)> = Vec::with_capacity(facts.bindings.len());
        for (&(scope, name), bound) in &self.scopes.bound {
            // The resolver searches a function's scopes only for what a glob import may hide.
            let is_searched = matches!(self.scopes.kinds[scope.index()], ScopeKind::Module | ScopeKind::Members);
            let kept = bound.iter().filter(|one| is_searched || one.reach == Reach::Everywhere);
            visible.extend(kept.map(|one| (scope, facts.names.hash(name), one.id)));
        }
        visible.sort_unstable();
        for group in visible.chunk_by(|left, right| left.0 == right.0) {
            let start = facts.scope_bindings.len() as u32;
            facts.scope_bindings.extend(group.iter().map(|&(_, _, id)| id));
            let scope = &mut facts.scopes[group[0].0.index()];
            scope.bindings = List { start, len: group.len() as u32 };
            scope.sieve = group.iter().fold(0, |sieve, &(_, name, _)| sieve | Scope::bit(name));
        }
    }

    fn settle(&mut self, innermost: ScopeId, name: Sym, spaces: Spaces, used: Moment) -> Expr {
        let (mut scope, mut runs_later, mut with_globs) = (innermost, false, None);
        loop {
            let kind = self.scope_kind(scope);
            let (seen, reach) = self.seen_in(scope, name, spaces, used, runs_later);
            if !seen.is_empty() {
                let is_for_resolver = match reach {
                    Reach::Everywhere => kind == ScopeKind::Module || with_globs.is_some(),
                    Reach::Flow | Reach::Onward => false,
                };
                if is_for_resolver {
                    return Expr::Name { scope: with_globs.unwrap_or(scope), name, spaces };
                }
                let bindings = List { start: self.facts.binding_lists.len() as u32, len: seen.len() as u32 };
                self.facts.binding_lists.extend(seen);
                return Expr::Local { bindings, spaces };
            }
            if !self.facts[scope].globs.is_empty() {
                with_globs.get_or_insert(scope);
            }
            runs_later |= kind == ScopeKind::Function;
            match self.facts[scope].parent {
                Some(parent) if !self.facts[scope].sealed => scope = parent,
                _ => return Expr::Name { scope: with_globs.unwrap_or(scope), name, spaces },
            }
        }
    }

    fn seen_in(
        &self,
        scope: ScopeId,
        name: Sym,
        spaces: Spaces,
        used: Moment,
        runs_later: bool,
    ) -> (SmallVec<[BindingId; 4]>, Reach) {
        let Some(bound) = self.scopes.bound.get(&(scope, name)) else { return (SmallVec::new(), Reach::Everywhere) };
        let fits = |one: &&Bound| self.facts[one.id].spaces.intersects(spaces);
        let earlier = &bound[..bound.partition_point(|one| one.at.time < used.time)];
        if let Some(latest) = earlier.last().filter(|one| one.reach == Reach::Onward && fits(one)) {
            return (SmallVec::from_slice(&[latest.id]), Reach::Onward);
        }
        if bound[0].reach == Reach::Flow || bound[bound.len() - 1].reach == Reach::Flow {
            let reaching = self.flow.reaching(bound, |one| one.at, used, runs_later);
            let seen: SmallVec<_> =
                reaching.iter().map(|&position| &bound[position]).filter(fits).map(|one| one.id).collect();
            // A class body reads the name from outside until it has assigned it; elsewhere this is a forward reference.
            if !seen.is_empty() || self.scope_kind(scope) == ScopeKind::Members {
                return (seen, Reach::Flow);
            }
        }
        // Past this many, the resolver no longer chooses among them.
        let declared = bound.iter().take(256).filter(|one| one.reach != Reach::Onward).filter(fits);
        let reach = if bound[0].reach == Reach::Flow { Reach::Flow } else { Reach::Everywhere };
        (declared.map(|one| one.id).collect(), reach)
    }

    /// Reading a parameter or a local variable refers to no definition.
    fn drop_sites_of_plain_variables(&mut self) {
        let mut sites = std::mem::take(&mut self.facts.sites);
        let facts = &self.facts;
        let leads_somewhere =
            |id: &BindingId| facts[*id].def.is_some() || facts[*id].flags.contains(BindingFlags::ALIAS);
        sites.retain(|site| match facts[site.expr] {
            Expr::Local { bindings, .. } if site.kind != SiteKind::Call => {
                facts.binding_lists[bindings.range()].iter().any(leads_somewhere)
            }
            _ => true,
        });
        self.facts.sites = sites;
    }
}
