//! A language's preludes: one text in that language, with a section for each outside package.

use std::sync::OnceLock;

use girder_model::{Facts, Prelude};
use rustc_hash::FxHashMap;

use crate::Language;

/// Sections are extracted when a project first reaches them.
pub(crate) struct Preludes {
    sections: Vec<Section>,
    /// By package and submodule.
    positions: FxHashMap<(&'static str, &'static str), usize>,
}

struct Section {
    /// The package or `package::submodule`, and any others that offer the same names.
    packages: Vec<&'static str>,
    text: &'static str,
    facts: OnceLock<Facts>,
}

impl Preludes {
    /// A line that starts with `marker` names the packages of the section below it. The first section is global.
    pub(crate) fn new(text: &'static str, marker: &str) -> Self {
        let mut parts = text.split(marker);
        let global = parts.next().map(|text| (vec![""], text));
        let named = parts
            .filter_map(|part| part.split_once('\n'))
            .map(|(names, text)| (names.split_whitespace().collect(), text));
        let sections = global.into_iter().chain(named);
        let sections: Vec<_> =
            sections.map(|(packages, text)| Section { packages, text, facts: OnceLock::new() }).collect();
        let mut positions = FxHashMap::default();
        for (position, section) in sections.iter().enumerate() {
            for &name in &section.packages {
                for key in [(name, "")].into_iter().chain(name.split_once("::")) {
                    positions.entry(key).or_insert(position);
                }
            }
        }
        Self { sections, positions }
    }

    pub(crate) fn position(&self, package: &str, submodule: &str) -> Option<usize> {
        self.positions.get(&(package, submodule)).copied()
    }

    pub(crate) fn get(&'static self, position: usize, language: &Language) -> Prelude {
        let section = &self.sections[position];
        let facts = section.facts.get_or_init(|| {
            let (extracted, _) =
                language.lower_once("", section.text, crate::Purpose::Prelude).expect("a prelude is small");
            debug_assert_eq!(extracted.outline.broken_lines, [0; 0], "in the prelude of {:?}", section.packages);
            extracted.facts
        });
        Prelude { package: section.packages[0], facts }
    }
}
