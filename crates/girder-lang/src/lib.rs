//! Lowers source text to facts, and holds each language's module and member rules.
//!
//! # Invariants
//!
//! - No I/O. A language sees text, paths and the text of manifests.
//! - Shared code names no language: [`LANGUAGES`] is the only list of them.
//! - A syntax error costs the broken region, not the file.

use girder_model::{DefFlags, Definition, Extracted, Outline, Rules};

/// Changes whenever the same text would give other facts or links, so that stored ones are dropped.
pub const VERSION: u32 = 1;

/// One dialect: a grammar, and the rules of the family that it belongs to.
pub struct Language {
    /// As users write it: `python`, `typescript`, `javascript`. Dialects may share one.
    pub name: &'static str,
    pub rules: &'static dyn Rules,
}

static LANGUAGES: &[&Language] = &[];

/// Every dialect in this build.
pub fn languages() -> &'static [&'static Language] {
    LANGUAGES
}

/// The dialect of a path relative to the root.
pub fn language_of(_path: &str) -> Option<&'static Language> {
    None
}

/// Whether some language's layout reads this file.
pub fn is_manifest(_path: &str) -> bool {
    false
}

/// An outline with hashes that ignore comments and formatting, for comparing two versions of a file.
pub struct Digested {
    pub outline: Outline,
    /// By `DefId`.
    pub digests: Vec<Digest>,
    /// Of the code outside every definition.
    pub top_level: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest {
    /// Of the header, without the name.
    pub signature: u64,
    /// Of the rest, without the name and without nested definitions.
    pub body: u64,
}

impl Language {
    /// Needs a stack of [`STACK_BYTES`].
    pub fn extract(&self, _text: &str) -> Extracted {
        Extracted::default()
    }

    /// Needs a stack of [`STACK_BYTES`].
    pub fn digest(&self, _text: &str) -> Digested {
        Digested { outline: Outline::default(), digests: Vec::new(), top_level: 0 }
    }

    /// Whether a path holds tests or their support code.
    pub fn is_test_file(&self, _path: &str) -> bool {
        false
    }

    /// Whether the language's runner would run this definition.
    pub fn is_test(&self, _path: &str, definition: &Definition) -> bool {
        definition.flags.contains(DefFlags::TEST)
    }
}

/// The stack that extraction and resolution need at their limits of nesting.
pub const STACK_BYTES: usize = 64 << 20;
