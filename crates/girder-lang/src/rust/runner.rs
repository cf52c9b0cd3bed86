//! `cargo test`, one command for each target and set of features.
//!
//! A test's name is the chain of `mod` declarations that leads to it, and the `cfg` attributes on the way say which
//! features it needs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use girder_model::{DefFlags, DefKind, Span};
use regex::Regex;
use rustc_hash::FxHashMap;

use super::targets::Package;
use crate::checkout::{Checkout, Defined, Source, slice};
use crate::paths;
use crate::runner::{FileTests, TestPlan, below};

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The attributes with which `rstest` and `test_case` make a module of cases from a function.
static CASES: LazyLock<Regex> =
    LazyLock::new(|| regex(r"#\[(\w+::)*((test_case|test_matrix|case|values|files|apply)\b|rstest\()"));
static CONDITION: LazyLock<Regex> = LazyLock::new(|| regex(r"(?ms)^[^/\n]*?#\[cfg\((.*?)\)\]"));
static FILE_CONDITION: LazyLock<Regex> = LazyLock::new(|| regex(r"(?ms)^#!\[cfg\((.*?)\)\]"));
static PREDICATE_PART: LazyLock<Regex> = LazyLock::new(|| regex(r#"\bfeature\s*=\s*"([^"]*)"|(\w*)\s*\(|\)"#));
/// The end of a top-level block, or the start of one such as `cfg_net! {`, which hides a condition.
static BLOCK_EDGE: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^(\}|cfg_\w+! *\{)"));

/// Files that are each declared twice double their places at every level.
const MAX_PLACES: usize = 256;

/// A module, as one crate has it.
#[derive(Clone, Default)]
struct Place {
    /// The package's folder and name.
    package: (String, String),
    selector: Vec<String>,
    names: Vec<String>,
    /// `names` may lack its start, since no declaration of some file on the way was found.
    is_partial: bool,
    enabled: BTreeSet<String>,
    disabled: BTreeSet<String>,
    has_hidden_condition: bool,
    /// It is in a block such as `cfg_not_net! {`.
    has_hidden_negation: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Matching {
    Exact,
    Part,
}

struct Places<'a> {
    checkout: &'a dyn Checkout,
    of_files: FxHashMap<&'a str, Vec<Place>>,
}

pub(super) fn commands(files: &[FileTests], checkout: &dyn Checkout, plan: &mut TestPlan) {
    let mut places = Places { checkout, of_files: FxHashMap::default() };
    let mut found = Vec::new();
    for file in files {
        let Some((_, package)) = checkout.manifests().nearest(file.source.path, &["Cargo.toml"], Package::read) else {
            plan.without_runner.push(file.source.path.to_owned());
            continue;
        };
        let tests = file.tests.iter().flat_map(|&test| places.of_test(test));
        found.extend(tests.map(|(place, last)| (package.clone(), place, last)));
    }
    // A crate that hides some of its conditions may not build its other tests with only the features that they name.
    let hiding = found.iter().map(|(_, place, _)| place).filter(|place| place.has_hidden_condition);
    let hiding: BTreeSet<_> = hiding.map(|place| (place.package.clone(), place.selector.clone())).collect();
    let mut runs = BTreeMap::<_, BTreeSet<String>>::new();
    for (package, place, last) in found {
        let hides = hiding.contains(&(place.package.clone(), place.selector.clone()));
        let matching = if place.is_partial || last.is_none() { Matching::Part } else { Matching::Exact };
        let flags = [place.selector.clone(), place.feature_flags(&package, hides)].concat();
        let name = [place.names, vec![last.unwrap_or_default()]].concat().join("::");
        runs.entry((place.package, flags, matching)).or_default().insert(name);
    }
    for (((folder, package), flags, matching), names) in runs {
        let mut start = vec!["cargo", "test", "-p", &package];
        start.extend(flags.iter().map(String::as_str));
        if names.contains("") {
            plan.add(&folder, &start, []);
            continue;
        }
        start.push("--");
        start.extend((matching == Matching::Exact).then_some("--exact"));
        plan.add_batches(&folder, &start, names);
    }
}

impl<'a> Places<'a> {
    /// The modules that hold a test, each with its name there, or with none if all of the module must run.
    fn of_test(&mut self, test: Defined<'a>) -> Vec<(Place, Option<String>)> {
        let text = self.checkout.text(test.file.path);
        if let Some(maker) = test.lineage().into_iter().find(|outer| outer.kind == DefKind::Macro) {
            let uses = self.checkout.uses(maker.file.path, Some(maker.id)).into_iter();
            let invocations =
                uses.filter(|&(file, offset)| file.path != maker.file.path || !maker.span.contains(offset));
            let mut found = Vec::new();
            for (file, offset) in invocations {
                let around = file.around(offset);
                let is_in_macro = around.iter().any(|outer| outer.kind == DefKind::Macro);
                match around.last() {
                    Some(&made) if made.flags.contains(DefFlags::TEST) && !is_in_macro => {
                        found.extend(self.of_test(made))
                    }
                    _ => found.extend(self.at(file, offset).into_iter().map(|place| (place, None))),
                }
            }
            return found;
        }
        let mut places = self.at(test.file, test.signature.start);
        let name = if slice(&text, test.signature).split_once('!').is_some_and(|(name, _)| !name.contains("fn ")) {
            is_only_test_of_its_macro(test, &text).then(|| test.name.clone())
        } else if CASES.is_match(slice(&text, Span { start: test.span.start, end: test.signature.end })) {
            places.iter_mut().for_each(|place| place.names.push(test.name.clone()));
            None
        } else {
            Some(test.name.clone())
        };
        places.into_iter().map(|place| (place, name.clone())).collect()
    }

    /// The module around an offset, under the conditions of the definitions around that.
    fn at(&mut self, file: Source<'a>, offset: u32) -> Vec<Place> {
        let (text, around) = (self.checkout.text(file.path), file.around(offset));
        let before = text.get(..offset as usize).filter(|before| before.contains("cfg_"));
        let last_edge = before.and_then(|before| BLOCK_EDGE.find_iter(before).last());
        let block = last_edge.map_or("}", |edge| edge.as_str());
        let is_hidden = !["}", "cfg_if!", "cfg_select!", "cfg_not_"].iter().any(|start| block.starts_with(start));
        let mut places = self.of_file(file.path);
        for place in &mut places {
            place.has_hidden_condition |= is_hidden;
            place.has_hidden_negation |= block.starts_with("cfg_not_");
            for outer in &around {
                place.require(&CONDITION, slice(&text, Span { start: outer.span.start, end: outer.signature.start }));
                place.names.extend((outer.kind == DefKind::Module).then(|| outer.name.clone()));
            }
        }
        places
    }

    fn of_file(&mut self, path: &'a str) -> Vec<Place> {
        if let Some(known) = self.of_files.get(path) {
            return known.clone();
        }
        // Ends a cycle of declarations.
        self.of_files.insert(path, Vec::new());
        let mut places = Vec::new();
        let package = self.checkout.manifests().nearest(path, &["Cargo.toml"], Package::read);
        if let Some((folder, package)) = &package {
            places.extend(package.target_at(below(folder, path)).map(|target| Place {
                package: (folder.to_string(), package.name.clone()),
                selector: target.selector,
                enabled: target.required_features.into_iter().collect(),
                ..Place::default()
            }));
        }
        if places.is_empty() {
            places = self.declarations_of(path);
        }
        if let Some((folder, package)) = package.filter(|_| places.is_empty() || places.len() > MAX_PLACES) {
            places = vec![self.undeclared(path, folder, &package)];
        }
        let text = self.checkout.text(path);
        places.iter_mut().for_each(|place| place.require(&FILE_CONDITION, &text));
        self.of_files.insert(path, places.clone());
        places
    }

    fn declarations_of(&mut self, path: &str) -> Vec<Place> {
        let mut places = Vec::new();
        for (file, offset) in self.checkout.uses(path, None) {
            let text = self.checkout.text(file.path);
            let Some((before, after)) = text.split_at_checked(offset as usize) else { continue };
            let (Some(before), Some((name, _))) = (before.trim_end().strip_suffix("mod"), after.split_once(';')) else {
                continue;
            };
            let attributes = before.rsplit([';', '{', '}']).next().unwrap_or_default();
            for mut place in self.at(file, offset) {
                place.require(&CONDITION, attributes);
                place.names.push(name.trim().to_owned());
                places.push(place);
            }
        }
        if places.iter().any(|place| !place.has_hidden_negation) {
            places.retain(|place| !place.has_hidden_negation);
        }
        places
    }

    /// A file that a macro brings in, taken to be part of the crate that its folder is named after.
    fn undeclared(&self, path: &str, folder: &str, package: &Package) -> Place {
        let inner = below(folder, path);
        let roots = paths::ancestors(paths::parent(inner))
            .flat_map(|parent| [".rs", "/lib.rs", "/main.rs"].map(|ending| format!("{parent}{ending}")));
        let exists = |root: &String| paths::join(folder, root).is_some_and(|root| self.checkout.has_file(&root));
        let target = roots.filter(exists).find_map(|root| package.target_at(&root));
        Place {
            package: (folder.to_owned(), package.name.clone()),
            selector: target.as_ref().map_or_else(|| vec!["--all-targets".to_owned()], |one| one.selector.clone()),
            enabled: target.into_iter().flat_map(|one| one.required_features).collect(),
            is_partial: true,
            ..Place::default()
        }
    }
}

/// Whether the invocation that is taken for a test makes that test and no other.
fn is_only_test_of_its_macro(test: Defined, text: &str) -> bool {
    let name = slice(text, test.signature).split('!').next().unwrap_or_default().trim();
    let mut makers = test.file.definitions().filter(|one| one.kind == DefKind::Macro && one.name == name);
    makers.all(|maker| {
        let mut tests = maker.inside().filter(|one| one.flags.contains(DefFlags::TEST));
        let is_single = tests.next().is_some_and(|only| only.parent == Some(maker.id)) && tests.next().is_none();
        is_single && !slice(text, maker.span).contains("$(")
    })
}

impl Place {
    /// Notes the features that the `cfg` attributes in a text speak of. Of alternatives, the first is taken.
    fn require(&mut self, attribute: &Regex, text: &str) {
        for predicate in attribute.captures_iter(text) {
            // For each open operator: its name, and whether a feature in it has been met.
            let mut open = Vec::<(&str, bool)>::new();
            for part in PREDICATE_PART.captures_iter(&predicate[1]) {
                match (part.get(1), part.get(2)) {
                    (Some(feature), _) => {
                        let is_negated = open.iter().filter(|(operator, _)| *operator == "not").count() % 2 == 1;
                        let is_spare = open.last() == Some(&("any", true)) && !is_negated;
                        open.iter_mut().for_each(|(_, is_met)| *is_met = true);
                        if !is_spare {
                            let features = if is_negated { &mut self.disabled } else { &mut self.enabled };
                            features.insert(feature.as_str().to_owned());
                        }
                    }
                    (_, Some(operator)) => open.push((operator.as_str(), false)),
                    _ => drop(open.pop()),
                }
            }
        }
    }

    fn feature_flags(&self, package: &Package, has_hidden_conditions: bool) -> Vec<String> {
        if has_hidden_conditions && self.disabled.is_empty() && !self.has_hidden_negation {
            return vec!["--all-features".to_owned()];
        }
        let keeps_defaults = self.disabled.iter().all(|feature| !package.is_default(feature));
        let is_needed = |feature: &&str| {
            (package.has_feature(feature) || feature.contains('/')) && !(keeps_defaults && package.is_default(feature))
        };
        let needed: Vec<_> = self.enabled.iter().map(String::as_str).filter(is_needed).collect();
        let mut flags = Vec::from_iter((!keeps_defaults).then(|| "--no-default-features".to_owned()));
        flags.extend((!needed.is_empty()).then(|| format!("--features={}", needed.join(","))));
        flags
    }
}
