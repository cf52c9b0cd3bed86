//! PowerShell.
//!
//! It is lowered straight from its text, since the grammar fails on a fifth of the files of real projects. A command
//! means a function of any script that is loaded together with its own, and if several have one, any of those. A
//! variable is bound with its `$`, a class with its brackets, and a method with the number of its parameters.
//!
//! # Known gaps
//!
//! - Scopes are taken to be lexical. A function that the caller defines, or a mock, replaces none in what it calls.
//! - A module that dot-sources computed paths, or whose root is yet to be built, is taken to hold every script below
//!   its folder. Its importers see the functions that it does not export too.
//! - A path under an unknown folder means the project's file that ends so, if there is just one.
//! - A cmdlet or a class that the project writes in C# or makes from text passes for a library's.

mod classes;
mod commands;
mod expressions;
mod paths;
mod runner;
mod scanner;
mod statements;
#[cfg(test)]
mod tests;
mod words;

use girder_model::{DefFlags, DefId, ExprId, Semantics, Spaces, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builder::{Builder, Want};
use crate::family::Family;
use crate::lowering::{self, CONSTRUCTOR, Dialect, Place};
use crate::scripts::{Conventions, Scripts};
use crate::syntax::NoTerm;
use crate::{Depth, Indirection, Language, Spelling, Words};

pub(crate) static DIALECTS: &[&Language] = &[&SCRIPT, &MODULE, &DATA];

static SCRIPT: Language =
    Language { interpreters: &["pwsh", "powershell"], ..dialect(&["ps1"], |out| lower(out, Role::Script)) };
static MODULE: Language = dialect(&["psm1"], |out| lower(out, Role::Module));
static DATA: Language = dialect(&["psd1"], |out| lower(out, Role::Data));

const fn dialect(extensions: &'static [&'static str], lower: fn(&mut Builder)) -> Language {
    Language {
        name: "powershell",
        depth: Depth::Scoped,
        spelling: &SPELLING,
        rules: &FAMILY,
        indirection: &Indirection {
            namespace_readers: Words("Invoke-Expression iex"),
            calls_into: Words("csharp"),
            ..Indirection::NONE
        },
        test_frameworks: &["Pester"],
        extensions,
        lower,
        is_test_file,
        runner: runner::commands,
        ..Language::BASIC
    }
}

const SEMANTICS: Semantics = Semantics {
    constructors: &[CONSTRUCTOR],
    virtual_methods: true,
    dynamic: true,
    ignores_case: true,
    open_globals: true,
    namespaces: true,
    ..Semantics::BASIC
};

const CONVENTIONS: Conventions = Conventions { ignores_case: true, is_test_file, sees_its_loader };

static FAMILY: Family = Family::new("powershell", SEMANTICS, |files, _| Box::new(Scripts::new(files, CONVENTIONS)));

type Lowering<'b, 's> = lowering::Lowering<'b, 's, PowerShell>;

#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    #[default]
    Script,
    Module,
    /// A manifest, or other data.
    Data,
}

#[derive(Default)]
struct PowerShell {
    role: Role,
    at: usize,
    /// Where the last token that was read ends.
    end: usize,
    depth: usize,
    /// Collected only for a digest.
    tokens: Vec<Span>,
    /// What each variable holds, as a path for [`Scripts`].
    values: FxHashMap<String, String>,
    /// The variables that have a definition so far.
    globals: FxHashSet<String>,
    /// How many loops and script blocks are around the code.
    loops: usize,
    /// The functions that a module may export.
    functions: Vec<DefId>,
    /// What `Export-ModuleMember` lists, if it is used.
    exports: Option<FxHashSet<String>>,
    header: Header,
}

/// What the first statements inside the current function say of it.
#[derive(Default)]
struct Header {
    aliases: Vec<String>,
    parameters: usize,
}

impl Dialect for PowerShell {
    type Kind = NoTerm;
    type Field = NoTerm;

    const VARIABLES: Spaces = Spaces::FIELD;
    const IMPLICIT_THIS: bool = false;
    const IGNORES_CASE: bool = true;

    fn lower(_: &mut Lowering, _: lowering::Node<Self>, _: Want) -> ExprId {
        unreachable!("there is no tree")
    }
}

fn lower(out: &mut Builder, role: Role) {
    let mut lowering = Lowering::new(out, Place::Namespace);
    lowering.state.role = role;
    lowering.statements(None);
    let PowerShell { tokens, functions, exports, .. } = lowering.state;
    for function in functions.into_iter().filter(|_| role == Role::Module) {
        let definition = out.definition_mut(function);
        let is_listed =
            |names: &FxHashSet<String>| names.contains("*") || names.contains(&definition.name.to_lowercase());
        definition.flags.set(DefFlags::EXPORTED, exports.as_ref().is_none_or(is_listed));
    }
    out.set_tokens(tokens.into_iter());
}

fn is_test_file(path: &str) -> bool {
    let path = path.to_lowercase();
    path.ends_with(".tests.ps1") || crate::paths::is_under_any(&path, &["test", "tests", "tst"])
}

/// A module has a scope of its own, which only the parts that its manifest lists share.
fn sees_its_loader(path: &str, loader: &str) -> bool {
    !path.ends_with(".psd1") && (!path.ends_with(".psm1") || loader.ends_with(".psd1"))
}

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "begin break catch class continue data do else elseif end enum exit filter finally for foreach function if in \
     param process return switch throw trap try until using while";
