//! Records what a resolution looks up, and checks whether a new layout would still give the same answers.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};

use girder_model::{FileId, Imported, Layout, LayoutQuestion, Lookup, ModuleId, Reads};
use rustc_hash::{FxHashMap, FxHashSet};

/// A layout, and all that has been asked of it and of other files.
pub(crate) struct Recorder<'a> {
    layout: &'a dyn Layout,
    lookups: RefCell<FxHashSet<Lookup>>,
    asked: RefCell<Asked>,
}

#[derive(Default)]
struct Asked {
    seen: FxHashSet<LayoutQuestion>,
    questions: Vec<LayoutQuestion>,
    answers: DefaultHasher,
    modules: Vec<ModuleId>,
    module_numbers: FxHashMap<ModuleId, u32>,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(layout: &'a dyn Layout) -> Self {
        Self { layout, lookups: RefCell::default(), asked: RefCell::default() }
    }

    pub(crate) fn look_up(&self, lookup: Lookup) {
        self.lookups.borrow_mut().insert(lookup);
    }

    pub(crate) fn finish(&self) -> Reads {
        let mut lookups = Vec::from_iter(self.lookups.take());
        lookups.sort_unstable();
        let asked = self.asked.take();
        Reads { lookups, layout_questions: asked.questions, layout_answers: asked.answers.finish() }
    }

    /// The first time that an answer names a module, all that can be asked of the module becomes part of it.
    fn note(&self, question: LayoutQuestion, module: Option<ModuleId>, rest: impl Hash) {
        let asked = &mut *self.asked.borrow_mut();
        if !asked.seen.insert(question.clone()) {
            return;
        }
        asked.questions.push(question);
        let number = module.map(|module| {
            *asked.module_numbers.entry(module).or_insert_with(|| {
                (self.layout.files(module), self.layout.declared_name(module)).hash(&mut asked.answers);
                asked.modules.push(module);
                asked.modules.len() as u32 - 1
            })
        });
        (number, rest).hash(&mut asked.answers);
    }

    fn note_import(&self, question: LayoutQuestion, found: Imported) -> Imported {
        match &found {
            Imported::Module(module) => self.note(question, Some(*module), 0),
            Imported::Within(module, path) => self.note(question, Some(*module), (1, path)),
            Imported::Outside { package, submodule } => self.note(question, None, (2, package, submodule)),
            Imported::Missing => self.note(question, None, 3),
        }
        found
    }

    pub(crate) fn import(&self, from: FileId, path: &str) -> Imported {
        self.note_import(LayoutQuestion::Import(from, path.to_owned()), self.layout.import(from, path))
    }

    pub(crate) fn implicit_import(&self, from: FileId, name: &str) -> Imported {
        self.note_import(LayoutQuestion::ImplicitImport(from, name.to_owned()), self.layout.implicit_import(from, name))
    }

    pub(crate) fn submodule(&self, module: ModuleId, name: &str) -> Option<ModuleId> {
        let (found, number) = (self.layout.submodule(module, name), self.asked.borrow().module_numbers[&module]);
        self.note(LayoutQuestion::Submodule(number, name.to_owned()), found, ());
        found
    }

    pub(crate) fn package_of(&self, file: FileId) -> Option<ModuleId> {
        let found = self.layout.package_of(file);
        self.note(LayoutQuestion::PackageOf(file), found, ());
        found
    }

    /// Those of a topic's publishers that are in a package. One that moves has changed, and so has all that it publishes.
    pub(crate) fn within(&self, package: ModuleId, files: &[FileId]) -> Vec<FileId> {
        files.iter().copied().filter(|&file| self.layout.package_of(file) == Some(package)).collect()
    }

    pub(crate) fn is_dormant(&self, file: FileId) -> bool {
        let is_dormant = self.layout.is_dormant(file);
        self.note(LayoutQuestion::IsDormant(file), None, is_dormant);
        is_dormant
    }

    pub(crate) fn distance_to_globals(&self, from: FileId, of: FileId) -> Option<usize> {
        let distance = self.layout.distance_to_globals(from, of);
        self.note(LayoutQuestion::DistanceToGlobals(from, of), None, distance);
        distance
    }

    pub(crate) fn files(&self, module: ModuleId) -> &'a [FileId] {
        self.layout.files(module)
    }

    pub(crate) fn declared_name(&self, module: ModuleId) -> Option<&'a str> {
        self.layout.declared_name(module)
    }
}

/// Whether a layout answers a file's questions as the one did that it was resolved with.
pub fn layout_agrees(layout: &dyn Layout, reads: &Reads) -> bool {
    let recorder = Recorder::new(layout);
    for question in &reads.layout_questions {
        match question {
            LayoutQuestion::Import(from, path) => drop(recorder.import(*from, path)),
            LayoutQuestion::ImplicitImport(from, name) => drop(recorder.implicit_import(*from, name)),
            LayoutQuestion::Submodule(number, name) => {
                let Some(module) = recorder.asked.borrow().modules.get(*number as usize).copied() else { return false };
                recorder.submodule(module, name);
            }
            LayoutQuestion::PackageOf(file) => _ = recorder.package_of(*file),
            LayoutQuestion::IsDormant(file) => _ = recorder.is_dormant(*file),
            LayoutQuestion::DistanceToGlobals(from, of) => _ = recorder.distance_to_globals(*from, *of),
        }
    }
    recorder.finish().layout_answers == reads.layout_answers
}
