//! Which definitions pytest and `unittest` take for tests, and under which classes.

use std::collections::BTreeSet;
use std::sync::Arc;

use configparser::ini::Ini;
use girder_model::{DefFlags, DefId, DefKind};
use globset::{Glob, GlobMatcher};
use rustc_hash::FxHashMap;
use toml_edit::DocumentMut;

use crate::checkout::{Bases, Checkout, Defined, Source, member_of, slice};
use crate::paths;
use crate::runner::below;

/// In pytest's order of preference.
pub(super) const SETTINGS_FILES: &[&str] =
    &["pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];

/// Outside classes that make no test case of a subclass.
const PLAIN_BASES: &[&str] = &["object", "ABC", "Generic", "Protocol"];

/// pytest's settings. An empty list stands for the default.
#[derive(Default)]
pub(super) struct Settings {
    files: Vec<GlobMatcher>,
    classes: Vec<GlobMatcher>,
    functions: Vec<GlobMatcher>,
    folders: Vec<GlobMatcher>,
}

impl Settings {
    pub(super) fn read(name: &str, text: &str) -> Option<Self> {
        let is_only_pytests = name.contains("pytest");
        if name.ends_with(".toml") {
            let document: DocumentMut = text.parse().ok()?;
            let table =
                if is_only_pytests { document.get("pytest") } else { Some(document.get("tool")?.get("pytest")?) };
            return Some(Self::new(|key| {
                let value = table.and_then(|table| table.get("ini_options").unwrap_or(table).get(key));
                let listed = value.and_then(|value| value.as_array()).into_iter().flatten();
                let listed = listed.filter_map(|item| item.as_str().map(String::from));
                listed.chain(words(value.and_then(|value| value.as_str()).unwrap_or_default())).collect()
            }));
        }
        let mut ini = Ini::new_cs();
        ini.set_multiline(true);
        let sections = ini.read(text.to_owned()).ok()?;
        let section = if name == "setup.cfg" { "tool:pytest" } else { "pytest" };
        (is_only_pytests || sections.contains_key(section))
            .then(|| Self::new(|key| words(&ini.get(section, key).unwrap_or_default()).collect()))
    }

    fn new(list: impl Fn(&str) -> Vec<String>) -> Self {
        let globs = |key, pattern: fn(&str) -> String| -> Vec<GlobMatcher> {
            list(key).iter().filter_map(|one| Some(Glob::new(&pattern(one)).ok()?.compile_matcher())).collect()
        };
        let prefix = |one: &str| if one.contains(['*', '?', '[']) { one.to_owned() } else { format!("{one}*") };
        Self {
            files: globs("python_files", |one| if one.contains('/') { format!("**/{one}") } else { one.to_owned() }),
            classes: globs("python_classes", prefix),
            functions: globs("python_functions", prefix),
            folders: globs("testpaths", |one| paths::join("", one).unwrap_or_default()),
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split_whitespace().map(|word| word.trim_matches(['"', '\'']).to_owned())
}

fn fits(globs: &[GlobMatcher], name: &str, default_prefix: &str) -> bool {
    if globs.is_empty() { name.starts_with(default_prefix) } else { globs.iter().any(|glob| glob.is_match(name)) }
}

/// Whether a path has one of the names that need no setting.
pub(super) fn has_usual_name(path: &str) -> bool {
    let name = paths::file_name(path);
    name.starts_with("test_") || name.ends_with("_test.py") || matches!(name, "test.py" | "tests.py")
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Collected {
    No,
    /// It depends on code outside the project. Naming such a test could fail the whole command.
    Maybe,
    /// By pytest alone.
    ByName,
    AsTestCase,
}

/// A test as the runner sees it: a function, or a method under one of the classes that have it.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub(super) class: Option<Defined<'a>>,
    pub(super) test: Defined<'a>,
    pub(super) collected: Collected,
}

impl<'a> Item<'a> {
    pub(super) fn file(self) -> Source<'a> {
        self.class.unwrap_or(self.test).file
    }

    /// The classes, then the function.
    pub(super) fn names(self) -> Vec<&'a str> {
        let parts = self.class.into_iter().flat_map(Defined::lineage).chain([self.test]);
        parts.map(|part| part.definition().name.as_str()).collect()
    }
}

struct Class<'a> {
    collected: Collected,
    bases: Bases<'a>,
    heirs: Option<Vec<Defined<'a>>>,
}

pub(super) struct Collector<'a> {
    checkout: &'a dyn Checkout,
    classes: FxHashMap<(&'a str, DefId), Class<'a>>,
    /// Whether pytest, or only `unittest`, looks in each file.
    files: FxHashMap<&'a str, (Collected, Arc<Settings>)>,
}

/// The tests that are written in a file, wherever they are collected.
pub(super) fn tests_in(source: Source, checkout: &dyn Checkout) -> Vec<DefId> {
    let mut collector = Collector::new(checkout);
    source.definitions().filter(|&one| collector.is_test(one)).map(|test| test.id).collect()
}

impl<'a> Collector<'a> {
    pub(super) fn new(checkout: &'a dyn Checkout) -> Self {
        Self { checkout, classes: FxHashMap::default(), files: FxHashMap::default() }
    }

    fn is_test(&mut self, test: Defined<'a>) -> bool {
        self.item(test.outer(), test).is_some() || !self.inherited(test).is_empty()
    }

    /// Each way in which a function is run.
    pub(super) fn items_of(&mut self, test: Defined<'a>) -> Vec<Item<'a>> {
        self.item(test.outer(), test).into_iter().chain(self.inherited(test)).collect()
    }

    /// How many tests naming a file would run.
    pub(super) fn count_in(&mut self, source: Source<'a>) -> usize {
        let mut names = BTreeSet::new();
        for one in source.definitions() {
            names.extend(self.item(one.outer(), one).map(Item::names));
            if one.kind == DefKind::Class && self.class(one).collected != Collected::No {
                let inherited: Vec<_> = self.class(one).bases.project.iter().flat_map(|base| base.members()).collect();
                for test in inherited {
                    names.extend(self.item_if_inherited(one, test).map(Item::names));
                }
            }
        }
        names.len()
    }

    fn inherited(&mut self, test: Defined<'a>) -> Vec<Item<'a>> {
        let Some(own) = test.outer().filter(|own| own.kind == DefKind::Class) else { return Vec::new() };
        if !self.is_named_as_test(test, test.file.path) {
            return Vec::new();
        }
        let checkout = self.checkout;
        let heirs = self.class(own).heirs.get_or_insert_with(|| checkout.subclasses(own)).clone();
        heirs.into_iter().filter_map(|heir| self.item_if_inherited(heir, test)).collect()
    }

    fn item_if_inherited(&mut self, heir: Defined<'a>, test: Defined<'a>) -> Option<Item<'a>> {
        let item = self.item(Some(heir), test)?;
        (member_of(heir, &self.class(heir).bases, &test.name)?.key() == test.key()).then_some(item)
    }

    fn item(&mut self, class: Option<Defined<'a>>, test: Defined<'a>) -> Option<Item<'a>> {
        let path = class.unwrap_or(test).file.path;
        if !self.is_named_as_test(test, path) {
            return None;
        }
        let collected = match class {
            Some(class) => self.class(class).collected,
            None if self.file(path).0 == Collected::ByName => Collected::ByName,
            None => Collected::No,
        };
        // A test case's methods follow `unittest`'s rule, whatever pytest's settings say.
        let is_named_so = match collected {
            Collected::No => false,
            Collected::AsTestCase => test.flags.contains(DefFlags::TEST),
            Collected::ByName => fits(&self.file(path).1.functions, &test.name, "test"),
            Collected::Maybe => true,
        };
        is_named_so.then_some(Item { class, test, collected })
    }

    fn is_named_as_test(&mut self, one: Defined, path: &'a str) -> bool {
        if !matches!(one.kind, DefKind::Function | DefKind::Method) || one.flags.contains(DefFlags::LOCAL) {
            return false;
        }
        if one.flags.contains(DefFlags::TEST) || one.name.starts_with("test") {
            return one.flags.contains(DefFlags::TEST);
        }
        let is_fixture = |text: &str| {
            text.get(one.span.start as usize..one.signature.start as usize)
                .is_some_and(|above| above.contains("fixture"))
        };
        fits(&self.file(path).1.functions, &one.name, "test") && !is_fixture(&self.checkout.text(one.file.path))
    }

    fn file(&mut self, path: &'a str) -> &(Collected, Arc<Settings>) {
        let manifests = self.checkout.manifests();
        self.files.entry(path).or_insert_with(|| {
            let configured = manifests.nearest(path, SETTINGS_FILES, Settings::read);
            let is_for_unittest = configured.is_none() && paths::file_name(path).starts_with("test");
            let (folder, settings) = configured.unwrap_or_default();
            let inner = below(folder, path);
            let is_named_so = match settings.files.as_slice() {
                [] => has_usual_name(path),
                globs => globs.iter().any(|glob| {
                    glob.is_match(paths::file_name(path)) || glob.glob().glob().contains('/') && glob.is_match(inner)
                }),
            };
            // `testpaths` only speaks for a run from its own folder, which a nested project's is not.
            let is_searched = settings.folders.is_empty()
                || manifests.folder_above(path, SETTINGS_FILES) != Some(folder)
                || paths::ancestors(inner).any(|part| settings.folders.iter().any(|glob| glob.is_match(part)));
            let collected = match () {
                () if !path.ends_with(".py") || !is_searched => Collected::No,
                () if is_named_so => Collected::ByName,
                () if is_for_unittest => Collected::AsTestCase,
                () => Collected::No,
            };
            (collected, settings)
        })
    }

    fn class(&mut self, class: Defined<'a>) -> &mut Class<'a> {
        if !self.classes.contains_key(&class.key()) {
            let bases = self.checkout.bases(class);
            let collected = self.judge(class, &bases);
            self.classes.insert(class.key(), Class { collected, bases, heirs: None });
        }
        self.classes.get_mut(&class.key()).expect("it has just been added")
    }

    fn judge(&mut self, class: Defined<'a>, bases: &Bases<'a>) -> Collected {
        let (file, settings) = self.file(class.file.path).clone();
        let is_hidden = class.outer().is_some_and(|outer| {
            outer.kind != DefKind::Class || matches!(self.class(outer).collected, Collected::No | Collected::AsTestCase)
        });
        if file == Collected::No || class.kind != DefKind::Class || is_hidden {
            return Collected::No;
        }
        let written = |one: Defined| slice(&self.checkout.text(one.file.path), one.signature).to_owned();
        let switch = member_of(class, bases, "__test__").map(|switch| written(switch).ends_with("True"));
        let outside = || bases.outside.iter().filter_map(|name| name.rsplit('.').next());
        let is_opaque = || {
            let is_unresolved = bases.project.is_empty() && outside().all(|name| name == "object");
            let has_bases = || written(class).trim_end_matches("()").trim_end_matches("(object)").contains('(');
            outside().any(|name| !PLAIN_BASES.contains(&name)) || is_unresolved && has_bases()
        };
        let may_be_abstract = class.members().any(|member| member.flags.contains(DefFlags::ABSTRACT));
        let is_named_so = switch == Some(true) || fits(&settings.classes, &class.name, "Test");
        let has_constructor = ["__init__", "__new__"].iter().any(|name| member_of(class, bases, name).is_some());
        let collected = match () {
            () if switch == Some(false) => Collected::No,
            () if outside().any(|name| name.ends_with("TestCase")) => Collected::AsTestCase,
            () if is_opaque() => Collected::Maybe,
            () if is_named_so && !has_constructor && file == Collected::ByName => Collected::ByName,
            () => Collected::No,
        };
        if may_be_abstract { collected.min(Collected::Maybe) } else { collected }
    }
}
