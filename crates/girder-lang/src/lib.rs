//! Lowers source text to facts, and holds each language's module and member rules.
//!
//! # Invariants
//!
//! - No I/O. A language sees text, paths and the text of manifests.
//! - Shared code names no language: `registry.rs` is the only list of them.
//! - A syntax error costs the broken region, not the file.
//! - The work on one file is bounded in steps. Past the bound the whole file is refused, on every machine alike.

// A build with few grammars leaves some of the shared code unused.
#![cfg_attr(not(feature = "default"), allow(dead_code, unused_imports, unused_macros))]

#[cfg(any(feature = "elixir", feature = "erlang"))]
mod beam;
mod budget;
mod builder;
mod checkout;
mod complexity;
mod digest;
mod dotnet;
mod embedded;
mod excerpt;
mod family;
mod indirection;
mod jvm;
mod lowering;
mod manifest_faults;
mod markup;
mod masked;
mod modules;
mod outlines;
mod package;
mod paths;
mod patterns;
mod prelude;
mod readable;
mod regions;
mod registry;
mod repairs;
mod runner;
mod scripts;
mod spelling;
mod syntax;

#[cfg(test)]
mod fixture;
#[cfg(all(test, feature = "default"))]
mod limits;
#[cfg(test)]
mod samples;
#[cfg(test)]
mod test_plans;

#[cfg(feature = "bash")]
mod bash;
#[cfg(feature = "c")]
mod c;
#[cfg(feature = "csharp")]
mod csharp;
#[cfg(feature = "css")]
mod css;
#[cfg(feature = "dart")]
mod dart;
#[cfg(feature = "elixir")]
mod elixir;
#[cfg(feature = "erlang")]
mod erlang;
#[cfg(feature = "fsharp")]
mod fsharp;
#[cfg(feature = "gdscript")]
mod gdscript;
#[cfg(feature = "go")]
mod go;
#[cfg(feature = "gomod")]
mod gomod;
#[cfg(feature = "gosum")]
mod gosum;
#[cfg(feature = "html")]
mod html;
#[cfg(feature = "java")]
mod java;
#[cfg(feature = "json")]
mod json;
#[cfg(feature = "jupyter")]
mod jupyter;
#[cfg(feature = "kotlin")]
mod kotlin;
#[cfg(feature = "lua")]
mod lua;
#[cfg(feature = "markdown")]
mod markdown;
#[cfg(feature = "php")]
mod php;
#[cfg(feature = "powershell")]
mod powershell;
#[cfg(feature = "python")]
mod python;
#[cfg(feature = "qml")]
mod qml;
#[cfg(feature = "r")]
mod r;
#[cfg(feature = "razor")]
mod razor;
#[cfg(feature = "regexp")]
mod regexp;
#[cfg(feature = "ruby")]
mod ruby;
#[cfg(feature = "rust")]
mod rust;
#[cfg(feature = "scala")]
mod scala;
#[cfg(feature = "sql")]
mod sql;
#[cfg(feature = "swift")]
mod swift;
#[cfg(feature = "toml")]
mod toml;
#[cfg(feature = "typescript")]
mod typescript;
#[cfg(feature = "vb")]
mod vb;
#[cfg(feature = "vue")]
mod vue;
#[cfg(feature = "xml")]
mod xml;
#[cfg(feature = "yaml")]
mod yaml;
#[cfg(feature = "zig")]
mod zig;

use girder_model::{DefId, Extracted, Facts, Outline, Rules};

pub use crate::budget::TooComplex;
use crate::builder::Builder;
pub use crate::checkout::{Bases, Checkout, Defined, Manifests, Source};
pub use crate::digest::{Digest, Digested};
use crate::embedded::{Code, Embedded};
pub use crate::indirection::{Indirection, Preload, Words};
pub use crate::manifest_faults::{ManifestFault, manifest_fault};
pub use crate::outlines::MAX_PARTS;
pub use crate::package::{Package, Requirements, package, requirements};
pub use crate::patterns::{Handler, Mount, Pattern, PatternKind, Patterns, Router};
pub use crate::readable::Readable;
use crate::registry::Rival;
pub use crate::registry::{Neighbours, dialect_named, is_manifest, language_in, language_of, languages, may_be_script};
pub use crate::runner::{TestCommand, TestPlan, plan_tests};
pub use crate::spelling::Spelling;

/// Changes whenever the same text would give other facts or links, so that stored ones are dropped.
pub const VERSION: u32 = 14;

/// The stack that extraction and resolution need at their limits of nesting.
pub const STACK_BYTES: usize = 64 << 20;

type Lowered = (Extracted, Vec<digest::Token>);

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Index,
    Digest,
    Rename,
    Prelude,
}

/// One dialect: a grammar, and the rules of the family that it belongs to.
pub struct Language {
    /// As users write it: `python`, `typescript`, `javascript`. Dialects may share one.
    pub name: &'static str,
    pub depth: Depth,
    pub rules: &'static dyn Rules,
    pub indirection: &'static Indirection,
    spelling: &'static Spelling,
    /// Finds the patterns of its frameworks.
    conventions: fn(&patterns::Code, &mut Patterns),
    /// The frameworks whose tests it recognises.
    pub test_frameworks: &'static [&'static str],
    /// A file is a component that has the file's name, so its facts depend on that too.
    pub is_named_by_file: bool,
    /// A file keeps what its code printed, in regions of the kind `OUTPUT` and in lines of any length.
    pub keeps_output: bool,
    extensions: &'static [&'static str],
    /// Whole names, which outrank extensions.
    file_names: &'static [&'static str],
    /// The programs that a `#!` line may name, without their versions.
    interpreters: &'static [&'static str],
    /// For a dialect whose extension another has too.
    rival: Option<Rival>,
    /// Takes a path and a text. Such a file is listed, and not outlined.
    is_bulk_data: fn(&str, &str) -> bool,
    /// Takes a file's name and text, and gives the code inside it with the host's own parts.
    embedded: fn(&str, &str) -> Option<Embedded>,
    /// What a text holds in an encoded form, in order. See [`Readable`].
    decoded: fn(&str) -> Option<Code>,
    lower: fn(&mut Builder),
    /// Whether the digest knows what its formatters add, drop or swap. If not, every token counts as it is written.
    has_formatter_rules: bool,
    /// Takes a file's name, without its folder.
    is_manifest: fn(&str) -> bool,
    /// Takes a manifest's name and text.
    manifest_fault: fn(&str, &str) -> Option<String>,
    /// Takes a manifest's name and text.
    package: fn(&str, &str) -> Option<Package>,
    /// Takes a manifest's name and text.
    requirements: fn(&str, &str) -> Option<Requirements>,
    tests_in: fn(Source, &dyn Checkout) -> Vec<DefId>,
    is_test_file: fn(&str) -> bool,
    runner: runner::Runner,
}

/// How much of a language is understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Depth {
    /// Scopes, imports, the types of receivers, dispatch and overloads.
    Typed,
    /// Definitions and imports. Calls by a plain or a qualified name are proved, and the rest are unknown.
    Scoped,
    /// The host's outline, and the code inside it as that language's.
    Embedded,
    /// Named parts, and no code.
    Outline,
}

impl Language {
    /// What a language has where it says nothing else.
    const BASIC: Self = Self {
        name: "",
        depth: Depth::Outline,
        rules: &family::DOCUMENTS,
        indirection: &Indirection::NONE,
        spelling: &Spelling::reserving(""),
        conventions: |_, _| {},
        test_frameworks: &[],
        is_named_by_file: false,
        keeps_output: false,
        extensions: &[],
        file_names: &[],
        interpreters: &[],
        rival: None,
        is_bulk_data: |_, _| false,
        embedded: |_, _| None,
        decoded: |_| None,
        lower: |_| {},
        has_formatter_rules: false,
        is_manifest: |_| false,
        manifest_fault: |_, _| None,
        package: |_, _| None,
        requirements: |_, _| None,
        tests_in: |file, _| runner::flagged(file, true),
        is_test_file: |path| paths::is_under_any(path, &["test", "tests"]),
        runner: runner::unknown,
    };

    /// Whether it holds no code, so that its files have parts and nothing refers to them.
    pub fn is_document(&self) -> bool {
        self.depth == Depth::Outline
    }

    /// Whether a file is generated data, which is listed and not outlined.
    pub fn is_bulk_data(&self, path: &str, text: &str) -> bool {
        (self.is_bulk_data)(path, text)
    }

    /// For a text that is no file's.
    pub fn extract(&self, text: &str) -> Result<Extracted, TooComplex> {
        self.extract_file("", text)
    }

    /// Needs a stack of [`STACK_BYTES`].
    pub fn extract_file(&self, path: &str, text: &str) -> Result<Extracted, TooComplex> {
        Ok(self.lowered(path, text, Purpose::Index)?.0)
    }

    /// As [`Self::extract_file`] gives them, and with the uses of plain variables among the sites.
    pub fn facts_with_variables(&self, path: &str, text: &str) -> Result<Facts, TooComplex> {
        Ok(self.lowered(path, text, Purpose::Rename)?.0.facts)
    }

    /// For a text that is no file's.
    pub fn digest(&self, text: &str) -> Digested {
        self.digest_file("", text)
    }

    /// Needs a stack of [`STACK_BYTES`].
    pub fn digest_file(&self, path: &str, text: &str) -> Digested {
        match self.lowered(path, text, Purpose::Digest) {
            Ok((extracted, tokens)) => digest::digest(extracted.outline, &tokens),
            Err(TooComplex) => Digested::too_complex(),
        }
    }

    fn lower_once(&self, path: &str, text: &str, purpose: Purpose) -> Result<Lowered, TooComplex> {
        let wants_tokens = purpose == Purpose::Digest;
        let embedded = (self.embedded)(if self.is_named_by_file { paths::file_name(path) } else { "" }, text);
        let is_code = self.depth <= Depth::Scoped;
        let code = embedded.as_ref().map_or(text, |embedded| &embedded.code.text);
        let mut builder = Builder::new(code, wants_tokens && (is_code || embedded.is_some()));
        (builder.is_prelude, builder.keeps_variables) = (purpose == Purpose::Prelude, purpose == Purpose::Rename);
        builder.has_formatter_rules = self.has_formatter_rules;
        if let Some(embedded) = &embedded {
            (embedded.lower)(&mut builder);
            builder.return_to_host(text, embedded);
        }
        (self.lower)(&mut builder);
        let (extracted, mut tokens) = builder.finish()?;
        if wants_tokens && !is_code {
            let words = digest::words(text, &extracted.facts.regions).into_iter();
            tokens.extend(words.filter(|word| !embedded.iter().any(|it| it.host.has_only_code_at(word.start))));
            tokens.sort_by_key(|token| token.start);
        }
        Ok((extracted, tokens))
    }

    /// Parses a broken file a second time, if a repair may save definitions.
    fn lowered(&self, path: &str, text: &str, purpose: Purpose) -> Result<Lowered, TooComplex> {
        let lower = |text: &str| self.lower_once(path, text, purpose);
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

    /// A host has that of the code inside it.
    pub fn spelling(&self) -> &'static Spelling {
        let is_guest = |other: &&&Language| other.depth <= Depth::Scoped && other.rules.family() == self.rules.family();
        let guest = languages().iter().find(is_guest).filter(|_| self.depth == Depth::Embedded);
        guest.map_or(self.spelling, |guest| guest.spelling)
    }

    /// The lines with syntax errors. Needs a stack of [`STACK_BYTES`].
    pub fn broken_lines(&self, path: &str, text: &str) -> Result<Vec<u32>, TooComplex> {
        let Extracted { outline, facts, .. } = self.extract_file(path, text)?;
        let mut lines = [outline.broken_lines, (self.spelling.misindented_lines)(text, &facts.regions)].concat();
        lines.sort_unstable();
        lines.dedup();
        Ok(lines)
    }

    /// Reads what the walk of a file has found, and parses nothing again.
    pub fn patterns(&self, path: &str, text: &str, outline: &Outline, facts: &Facts) -> Patterns {
        patterns::find(self, &patterns::Code::new(path, text, outline, facts))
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
