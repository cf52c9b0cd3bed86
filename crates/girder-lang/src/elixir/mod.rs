//! Elixir.
//!
//! Macros are not run. The value of one is what its `quote` blocks import, alias and define, and `use` or a call in
//! a module's body brings that in.
//!
//! # Known gaps
//!
//! - A function whose name is computed, as in `def unquote(name)()`, is no definition, and calls of it are unknown.
//! - What a library's macro defines or imports counts as outside the project, though it may call back into it.
//! - Every `quote` in a macro counts, whichever branch it stands in.
//! - Templates are text, in `.heex` files and in sigils alike.
//! - The fields of a struct are no definitions.
//! - A name with no parentheses is a variable, as it has been since Elixir 1.15.

mod attributes;
mod directives;
mod expressions;
mod functions;
mod kernel;
mod modules;
mod shapes;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use girder_model::ExprId;

use self::directives::Aliases;
use self::modules::Module;
use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::lowering::{self, Dialect, Place};
use crate::syntax::Grammar;
use crate::{Depth, Indirection, Language, Preload, Spelling, Words, beam, paths, runner};

pub(crate) static DIALECTS: &[&Language] = &[&ELIXIR];

static ELIXIR: Language = Language {
    name: "elixir",
    depth: Depth::Scoped,
    spelling: &SPELLING,
    rules: &beam::FAMILY,
    indirection: &Indirection {
        module_loaders: Words("apply require_file eval_file compile_file"),
        // A doctest's examples are text here, and like a program may run any code.
        program_starters: &[("System", Words("cmd shell")), ("doctest", Words("doctest"))],
        preload: |path| (paths::file_name(path) == "test_helper.exs").then_some(Preload::Folder),
        ..Indirection::NONE
    },
    test_frameworks: &["ExUnit"],
    extensions: &["ex", "exs"],
    interpreters: &["elixir"],
    lower,
    is_manifest: beam::is_manifest,
    tests_in: |file, _| runner::flagged(file, file.path.ends_with(".exs") || ELIXIR.is_test_file(file.path)),
    is_test_file: |path| paths::is_under_any(path, &["test"]) || path.ends_with("_test.exs"),
    runner: beam::commands,
    ..Language::BASIC
};

/// Control flow is written as calls, so the lowering finds the forks.
static GRAMMAR: LazyLock<Grammar<Kind, Field>> = LazyLock::new(|| {
    Grammar::new(tree_sitter_elixir::LANGUAGE.into(), &Forks::NONE).with_strings(Words("charlist sigil"), Words(""))
});

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        Alias AnonymousFunction Arguments Atom BinaryOperator Bitstring Block Call DoBlock Dot ElseBlock Identifier
        Integer Keywords List Pair Sigil SigilName Source StabClause String Tuple UnaryOperator
    }
    terms! { Field: Key Left Operand Operator Right Target Value }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, Elixir>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, Elixir>;

#[derive(Default)]
struct Elixir {
    atoms: beam::Atoms,
    aliases: Aliases,
    /// The modules and `quote` blocks around the code, outermost first.
    modules: Vec<Module>,
    /// The function or macro around the code, once a `quote` has been met in it.
    expansion: Option<modules::Expansion>,
    /// The code runs when a function is called, and not while its module is compiled.
    in_function: bool,
    /// How many scopes the imports around the code have made.
    import_depth: usize,
}

impl Dialect for Elixir {
    type Kind = Kind;
    type Field = Field;

    fn lower(this: &mut Lowering, node: Node, _: Want) -> ExprId {
        this.expression(node);
        ExprId::UNKNOWN
    }
}

fn lower(out: &mut Builder) {
    Lowering::file(out, &GRAMMAR, Place::File);
}

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "true false nil when and or not in fn do end catch rescue after else";
