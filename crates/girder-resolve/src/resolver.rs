//! The state of one file's resolution: where facts come from, and what has been worked out so far.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bumpalo::Bump;
use girder_model::{
    Binding, BindingId, Class, ClassId, DefId, ExprId, Facts, FileId, Function, FunctionId, List, Lookup, ModuleId,
    Name, Rules, Scope, ScopeId, Selector, Semantics, Spaces, Sym, Target, Topic,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Project;
use crate::builds::{Build, Kept};
use crate::extensions::{Extension, MemberIndex};
use crate::meaning::Meaning;
use crate::recording::Recorder;
use crate::ty::Ty;

/// How many evaluations one site may cost, and how deeply they may nest. Past either, the answer is `Unknown`.
const STEPS_PER_SITE: u32 = 20_000;
const MAX_DEPTH: u32 = 600;
const USUAL_QUESTIONS: usize = 1500;

/// A file of the project, or a prelude.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'a>(&'a UnitData<'a>);

pub(crate) struct UnitData<'a> {
    pub(crate) facts: &'a Facts,
    pub(crate) file: Option<FileId>,
    /// For a prelude, the package that it describes.
    pub(crate) package: &'a str,
    /// None for a prelude, which never changes, and for the file being resolved, which is resolved whenever it does.
    recorder: Option<&'a Recorder<'a>>,
    /// The hash of the name that was recorded last. One search goes through many scopes.
    last_sought: Cell<Option<u64>>,
}

impl<'a> std::ops::Deref for Unit<'a> {
    type Target = &'a UnitData<'a>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl PartialEq for Unit<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Unit<'_> {}

impl Hash for Unit<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl<'a> Unit<'a> {
    pub(crate) fn at<T>(self, id: T) -> At<'a, T> {
        At { unit: self, id }
    }

    pub(crate) fn name(self, sym: Sym) -> Name<'a> {
        self.facts.names.get(sym)
    }

    pub(crate) fn exprs(self, list: List) -> impl ExactSizeIterator<Item = At<'a, ExprId>> + Clone {
        self.facts.expr_lists[list.range()].iter().map(move |&id| self.at(id))
    }

    fn record(self, lookup: impl FnOnce(FileId) -> Lookup) {
        if let Some((recorder, file)) = self.recorder.zip(self.file) {
            recorder.look_up(lookup(file));
        }
    }

    /// For a lookup that is answered from [`At::name_hashes`].
    pub(crate) fn record_name(self, name: Name) {
        if self.last_sought.replace(Some(name.hash)) != Some(name.hash) {
            self.record(|file| Lookup::name(file, name.hash));
        }
    }

    /// None in a prelude.
    pub(crate) fn target(self, def: Option<DefId>) -> Option<Target> {
        Some(Target { file: self.file?, key: self.facts.def_keys[def?.index()] })
    }
}

/// An id, and the unit whose facts it points into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct At<'a, T> {
    pub(crate) unit: Unit<'a>,
    pub(crate) id: T,
}

impl<'a> At<'a, BindingId> {
    pub(crate) fn get(self) -> &'a Binding {
        &self.unit.facts[self.id]
    }
}

impl<'a> At<'a, FunctionId> {
    pub(crate) fn get(self) -> &'a Function {
        &self.unit.facts[self.id]
    }
}

impl<'a> At<'a, ClassId> {
    pub(crate) fn get(self) -> &'a Class {
        &self.unit.facts[self.id]
    }

    pub(crate) fn name(self) -> Name<'a> {
        self.unit.name(self.get().name)
    }

    pub(crate) fn members(self) -> At<'a, ScopeId> {
        self.unit.at(self.get().members)
    }

    /// Their names, flags and definitions may be read; their types are for a lookup by name to find.
    pub(crate) fn all_members(self) -> impl Iterator<Item = At<'a, BindingId>> {
        self.unit.record(|file| Lookup::members(file, self.name().hash));
        let facts = self.unit.facts;
        facts.scope_bindings[facts[self.get().members].bindings.range()].iter().map(move |&id| self.unit.at(id))
    }
}

impl<'a> At<'a, ScopeId> {
    /// Not recorded: whoever looks a name up among these calls [`Unit::record_name`].
    pub(crate) fn name_hashes(self) -> impl Iterator<Item = u64> {
        let facts = self.unit.facts;
        facts.scope_bindings[facts[self.id].bindings.range()].iter().map(|&id| facts.names.hash(facts[id].name))
    }

    pub(crate) fn bindings(
        self,
        name: Name,
        spaces: Spaces,
    ) -> impl Iterator<Item = At<'a, BindingId>> + Clone + use<'a> {
        let (facts, hash) = (self.unit.facts, name.hash);
        self.unit.record_name(name);
        let scope = &facts[self.id];
        let all = if scope.sieve & Scope::bit(hash) == 0 { &[] } else { &facts.scope_bindings[scope.bindings.range()] };
        let hash_of = move |id: BindingId| facts.names.hash(facts[id].name);
        let named =
            all[all.partition_point(|&id| hash_of(id) < hash)..].iter().take_while(move |&&id| hash_of(id) == hash);
        named.filter(move |&&id| facts[id].spaces.intersects(spaces)).map(move |&id| self.unit.at(id))
    }
}

/// Something that is worked out once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Question<'a> {
    Meaning(At<'a, ExprId>, Spaces),
    Name(At<'a, ScopeId>, u64, Spaces),
    Builtin(u64, Spaces),
    Exported(At<'a, ScopeId>, u64, Spaces, bool),
    InPackage(ModuleId, u64, Spaces),
    Global(FileId, u64, Spaces),
    Bodies(At<'a, BindingId>),
}

#[derive(Clone, Copy)]
enum Progress<'a> {
    Unasked,
    AskedAtDepth(u32),
    Answered(Kept<Meaning<'a>>),
}

pub(crate) struct Resolver<'a> {
    pub(crate) arena: &'a Bump,
    pub(crate) rules: &'a dyn Rules,
    pub(crate) semantics: &'a Semantics,
    pub(crate) layout: &'a Recorder<'a>,
    project: &'a dyn Project,
    /// The file being resolved.
    pub(crate) own: FileId,
    pub(crate) build: Build,
    /// Grows whenever an answer rests on passing over a variant that another build has.
    pub(crate) variants_passed: usize,
    pub(crate) lineages: FxHashMap<At<'a, ClassId>, Kept<&'a [Ty<'a>]>>,
    pub(crate) extensions: FxHashMap<(Topic, Option<Unit<'a>>), Kept<&'a [Extension<'a>]>>,
    pub(crate) member_indexes: FxHashMap<(Topic, Option<Unit<'a>>), MemberIndex<'a>>,
    /// The selectors of the interfaces that calls have gone through.
    pub(crate) required: FxHashMap<At<'a, ClassId>, Kept<&'a [Selector]>>,
    /// How many glob imports have been searched in scopes that have very many.
    pub(crate) glob_searches: usize,
    pub(crate) imports: FxHashMap<(Unit<'a>, Sym), Kept<Meaning<'a>>>,

    files: FxHashMap<FileId, Unit<'a>>,
    preludes: FxHashMap<usize, Unit<'a>>,
    questions: FxHashMap<Question<'a>, &'a Cell<Progress<'a>>>,
    /// By expression of the file being resolved, which most questions are about: the first one asked of it.
    own_questions: Vec<Option<(Spaces, &'a Cell<Progress<'a>>)>>,
    depth: u32,
    /// The depth of the outermost open question that was asked again.
    cycle_depth: u32,
    steps_left: u32,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(
        arena: &'a Bump,
        rules: &'a dyn Rules,
        layout: &'a Recorder<'a>,
        project: &'a dyn Project,
        build: Build,
        own: FileId,
    ) -> Self {
        Self {
            arena,
            rules,
            semantics: rules.semantics(),
            layout,
            project,
            own,
            build,
            variants_passed: 0,
            lineages: FxHashMap::default(),
            extensions: FxHashMap::default(),
            member_indexes: FxHashMap::default(),
            required: FxHashMap::default(),
            glob_searches: 0,
            imports: FxHashMap::default(),

            files: FxHashMap::default(),
            preludes: FxHashMap::default(),
            questions: FxHashMap::with_capacity_and_hasher(USUAL_QUESTIONS, FxBuildHasher),
            own_questions: vec![None; project.facts(own).exprs.len()],
            depth: 0,
            cycle_depth: u32::MAX,
            steps_left: STEPS_PER_SITE,
        }
    }

    pub(crate) fn file(&mut self, file: FileId) -> Unit<'a> {
        *self.files.entry(file).or_insert_with(|| {
            let recorder = (file != self.own).then_some(self.layout);
            let unit = Unit(self.arena.alloc(UnitData {
                facts: self.project.facts(file),
                file: Some(file),
                package: "",
                recorder,
                last_sought: Cell::default(),
            }));
            unit.record(Lookup::file);
            unit
        })
    }

    pub(crate) fn publishers(&self, topic: Topic) -> Arc<[FileId]> {
        self.layout.look_up(Lookup::topic(topic));
        self.project.publishers(topic)
    }

    pub(crate) fn prelude(&mut self, package: &str, submodule: &str) -> Option<Unit<'a>> {
        let position = self.rules.prelude_of(package, submodule)?;
        Some(*self.preludes.entry(position).or_insert_with(|| {
            let prelude = self.rules.prelude(position);
            Unit(self.arena.alloc(UnitData {
                facts: prelude.facts,
                file: None,
                package: prelude.package,
                recorder: None,
                last_sought: Cell::default(),
            }))
        }))
    }

    pub(crate) fn slice<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(items)
    }

    /// For a site, and for what is remembered beyond the site that first needs it.
    pub(crate) fn with_own_budget<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.steps_left, STEPS_PER_SITE);
        let result = work(self);
        self.steps_left = outer;
        result
    }

    /// Runs a step of a recursion that no question guards, unless the budget is spent.
    pub(crate) fn step<T>(&mut self, otherwise: T, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.steps_left == 0 || self.depth == MAX_DEPTH {
            return otherwise;
        }
        self.steps_left -= 1;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// A question that needs its own answer finds nothing there. What rests on such a cut is not remembered.
    pub(crate) fn ask(&mut self, question: Question<'a>, work: impl FnOnce(&mut Self) -> Meaning<'a>) -> Meaning<'a> {
        let progress = self.progress(question);
        match progress.get() {
            Progress::Answered(meaning) => return self.recall(meaning),
            Progress::AskedAtDepth(depth) => {
                self.cycle_depth = self.cycle_depth.min(depth);
                return Meaning::CIRCULAR;
            }
            Progress::Unasked => {}
        }
        let depth = self.depth;
        progress.set(Progress::AskedAtDepth(depth));
        let outer_cycle = std::mem::replace(&mut self.cycle_depth, u32::MAX);
        let meaning = self.keep(|this| this.step(Meaning::UNTYPED, work));
        let is_cut = self.cycle_depth < depth;
        let is_whole = !is_cut && (self.steps_left > 0 || depth == 0);
        progress.set(if is_whole { Progress::Answered(meaning) } else { Progress::Unasked });
        self.cycle_depth = if is_cut { self.cycle_depth.min(outer_cycle) } else { outer_cycle };
        self.recall(meaning)
    }

    fn progress(&mut self, question: Question<'a>) -> &'a Cell<Progress<'a>> {
        let unasked = || &*self.arena.alloc(Cell::new(Progress::Unasked));
        if let Question::Meaning(expr, spaces) = question
            && expr.unit.file == Some(self.own)
        {
            let (first, progress) = *self.own_questions[expr.id.index()].get_or_insert_with(|| (spaces, unasked()));
            if first == spaces {
                return progress;
            }
        }
        self.questions.entry(question).or_insert_with(unasked)
    }
}
