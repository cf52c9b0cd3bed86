//! Lowers source text to facts, and holds each language's module and member rules.
//!
//! # Invariants
//!
//! - No I/O. A language sees text, paths and the text of manifests.
//! - Shared code names no language: [`LANGUAGES`] is the only list of them.
//! - A syntax error costs the broken region, not the file.
//! - The work on one file is bounded in steps. Past the bound the whole file is refused, on every machine alike.

mod budget;
mod builder;
mod checkout;
mod complexity;
mod digest;
mod excerpt;
mod indirection;
mod manifest_faults;
mod package;
mod paths;
mod prelude;
mod regions;
mod repairs;
mod runner;
mod syntax;

#[cfg(test)]
mod fixture;
#[cfg(test)]
mod limits;

#[cfg(feature = "go")]
mod go;
#[cfg(feature = "java")]
mod java;
#[cfg(feature = "python")]
mod python;
#[cfg(feature = "rust")]
mod rust;
#[cfg(feature = "typescript")]
mod typescript;

use girder_model::{DefId, Extracted, Rules};

pub use crate::budget::TooComplex;
use crate::builder::Builder;
pub use crate::checkout::{Bases, Checkout, Defined, Manifests, Source};
pub use crate::digest::{Digest, Digested};
pub use crate::indirection::{Indirection, Preload, Words};
pub use crate::manifest_faults::{ManifestFault, manifest_fault};
pub use crate::package::{Package, package};
pub use crate::runner::{TestCommand, TestPlan, plan_tests};

/// Changes whenever the same text would give other facts or links, so that stored ones are dropped.
pub const VERSION: u32 = 11;

/// The stack that extraction and resolution need at their limits of nesting.
pub const STACK_BYTES: usize = 64 << 20;

/// One dialect: a grammar, and the rules of the family that it belongs to.
pub struct Language {
    /// As users write it: `python`, `typescript`, `javascript`. Dialects may share one.
    pub name: &'static str,
    pub rules: &'static dyn Rules,
    pub indirection: &'static Indirection,
    extensions: &'static [&'static str],
    lower: fn(&mut Builder),
    /// Takes a file's name, without its folder.
    is_manifest: fn(&str) -> bool,
    /// Takes a manifest's name and text.
    manifest_fault: fn(&str, &str) -> Option<String>,
    /// Takes a manifest's name and text.
    package: fn(&str, &str) -> Option<Package>,
    tests_in: fn(Source, &dyn Checkout) -> Vec<DefId>,
    is_test_file: fn(&str) -> bool,
    runner: runner::Runner,
}

static LANGUAGES: &[&Language] = &[
    #[cfg(feature = "go")]
    &go::GO,
    #[cfg(feature = "java")]
    &java::JAVA,
    #[cfg(feature = "typescript")]
    &typescript::JAVASCRIPT,
    #[cfg(feature = "python")]
    &python::PYTHON,
    #[cfg(feature = "rust")]
    &rust::RUST,
    #[cfg(feature = "typescript")]
    &typescript::TYPESCRIPT,
    #[cfg(feature = "typescript")]
    &typescript::TSX,
];

/// Every dialect in this build.
pub fn languages() -> &'static [&'static Language] {
    LANGUAGES
}

/// The dialect of a path relative to the root.
pub fn language_of(path: &str) -> Option<&'static Language> {
    let (_, extension) = paths::file_name(path).rsplit_once('.')?;
    LANGUAGES.iter().copied().find(|language| language.extensions.contains(&extension))
}

/// Whether some language's layout reads this file.
pub fn is_manifest(path: &str) -> bool {
    let name = paths::file_name(path);
    LANGUAGES.iter().any(|language| (language.is_manifest)(name))
}

impl Language {
    /// Tells it from the others of its name.
    pub fn dialect(&self) -> &'static str {
        self.extensions.first().unwrap_or(&self.name)
    }

    /// Needs a stack of [`STACK_BYTES`].
    pub fn extract(&self, text: &str) -> Result<Extracted, TooComplex> {
        Ok(self.lowered(text, false)?.0)
    }

    /// Needs a stack of [`STACK_BYTES`].
    pub fn digest(&self, text: &str) -> Digested {
        match self.lowered(text, true) {
            Ok((extracted, tokens)) => digest::digest(extracted.outline, &tokens),
            Err(TooComplex) => Digested::too_complex(),
        }
    }

    /// Parses a broken file a second time, if a repair may save definitions.
    fn lowered(&self, text: &str, wants_tokens: bool) -> Result<(Extracted, Vec<digest::Token>), TooComplex> {
        let lower = |text: &str| {
            let mut builder = Builder::new(text, wants_tokens);
            (self.lower)(&mut builder);
            builder.finish()
        };
        let lower_repaired = |repaired: repairs::Repaired| {
            let (mut extracted, tokens) = lower(&repaired.text).ok()?;
            let broken_lines = &mut extracted.outline.broken_lines;
            broken_lines.extend(repaired.lines);
            broken_lines.sort_unstable();
            broken_lines.dedup();
            Some((extracted, tokens))
        };
        let mut as_written = lower(text)?;
        // With carriage returns alone for line ends, the first comment hides all the rest and nothing looks amiss.
        if as_written.0.outline.lines == 1 && text.trim_end().contains('\r') {
            as_written.0.outline.broken_lines = vec![1];
        }
        let outline = &as_written.0.outline;
        // Markers in a file that parses stand in a string or a comment.
        let Some(&first_broken) = outline.broken_lines.first() else { return Ok(as_written) };
        let retried = match repairs::without_markers(text) {
            Some(repaired) => lower_repaired(repaired),
            None => (repairs::without_unfinished_line(text, first_broken).and_then(lower_repaired))
                .filter(|(retried, _)| retried.outline.definitions.len() > outline.definitions.len()),
        };
        Ok(retried.unwrap_or(as_written))
    }

    /// Whether a path holds tests or their support code.
    pub fn is_test_file(&self, path: &str) -> bool {
        (self.is_test_file)(path)
    }

    /// The definitions of a file that the language's runner would run, in order.
    pub fn tests_in(&self, source: Source, checkout: &dyn Checkout) -> Vec<DefId> {
        (self.tests_in)(source, checkout)
    }
}
