//! Bash, and the POSIX shell.
//!
//! A command means a function of any script that is loaded together with its own, and if several have one, any of
//! those. A variable is bound with its `$`.
//!
//! # Known gaps
//!
//! - The order of loading is not followed, so a function that replaces another only makes the call a `may`.
//! - A script whose path cannot be worked out is taken to replace no function. Nor does a test's stub, for the code
//!   under test.
//! - A path under an unknown folder means the project's file that ends so, if there is just one.
//! - A function that a sourced file with neither an extension nor a `#!` line defines passes for an outside program.
//! - Once a script makes functions with `eval`, only the well-known programs are external. A computed name such as
//!   `cmd_$1` is an unknown call with no candidates.

mod bats;
mod commands;
mod grammar_gaps;
mod runner;
mod statements;
#[cfg(test)]
mod tests;
mod values;

use std::sync::LazyLock;

use girder_model::{ExprId, Semantics, Spaces, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::family::Family;
use crate::lowering::{self, Dialect, Place};
use crate::scripts::{Conventions, Scripts};
use crate::syntax::Grammar;
use crate::{Depth, Indirection, Language, Preload, Spelling, Words, paths};

pub(crate) static DIALECTS: &[&Language] = &[&BASH];

static BASH: Language = Language {
    name: "bash",
    depth: Depth::Scoped,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        namespace_readers: Words("eval compgen"),
        preload: |path| (paths::file_name(path) == "setup_suite.bash").then_some(Preload::Folder),
        ..Indirection::NONE
    },
    test_frameworks: &["Bats", "shunit2"],
    extensions: &["sh", "bash", "bats", "ksh"],
    file_names: &[
        ".bashrc",
        ".bash_aliases",
        ".bash_functions",
        ".bash_login",
        ".bash_logout",
        ".bash_profile",
        ".envrc",
        ".profile",
        "bash.bashrc",
        "bashrc",
        "bash_profile",
        "APKBUILD",
        "PKGBUILD",
    ],
    interpreters: &["sh", "bash", "dash", "ash", "ksh", "bats"],
    lower,
    is_test_file,
    runner: runner::commands,
    ..Language::BASIC
};

const SEMANTICS: Semantics = Semantics { dynamic: true, open_globals: true, namespaces: true, ..Semantics::BASIC };

const CONVENTIONS: Conventions = Conventions { ignores_case: false, is_test_file, sees_its_loader: |_, _| true };

static FAMILY: Family = Family::new("bash", SEMANTICS, |files, _| Box::new(Scripts::new(files, CONVENTIONS)));

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "case coproc do done elif else esac fi for function if in select then time until while";

const FORKS: Forks = Forks {
    conditionals: Words("if_statement ternary_expression"),
    switches: Words("case_statement"),
    arms: Words("case_item elif_clause"),
    loops: Words("for_statement c_style_for_statement while_statement"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> = LazyLock::new(|| {
    Grammar::new(tree_sitter_bash::LANGUAGE.into(), &FORKS)
        .with_strings(Words("raw_string ansi_c_string heredoc_body"), Words("command_substitution"))
});

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AnsiCString Command CommandSubstitution Concatenation DeclarationCommand DoGroup Expansion ForStatement
        FunctionDefinition HeredocBody List Number Program RawString RedirectedStatement SimpleExpansion String
        StringContent Subscript VariableAssignment VariableName Word
    }
    terms! { Field: Argument Body Name Operator Value Variable }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, Bash>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, Bash>;

#[derive(Default)]
struct Bash {
    uses_bats: bool,
    uses_shunit: bool,
    /// The names of all of the file's functions.
    functions: FxHashSet<String>,
    /// What each variable holds, as a path for [`Scripts`].
    values: FxHashMap<String, String>,
    /// The global variables that have a definition so far.
    globals: FxHashSet<String>,
    /// What the name of each well-known program means.
    programs: FxHashMap<String, ExprId>,
    /// How many loops are around the code.
    loops: usize,
}

impl Dialect for Bash {
    type Kind = Kind;
    type Field = Field;

    const VARIABLES: Spaces = Spaces::FIELD;

    fn lower(this: &mut Lowering, node: Node, _: Want) -> ExprId {
        this.statement(node);
        ExprId::UNKNOWN
    }
}

fn lower(out: &mut Builder) {
    let text = out.text();
    let disguised = bats::as_functions(text);
    let Some(tree) = GRAMMAR.parse(&disguised, 0, &out.budget) else { return };
    let simplified = (!tree.broken.is_empty()).then(|| grammar_gaps::simplified(&disguised));
    let retried = simplified.as_ref().and_then(|text| GRAMMAR.parse(text, 0, &out.budget));
    let tree = retried.filter(|retried| retried.broken.len() <= tree.broken.len()).unwrap_or(tree);
    let mut tokens = Vec::new();
    if out.wants_tokens() {
        add_tokens(tree.root(), text, &mut tokens);
    }
    out.adopt_with(&tree, &tree.regions, tokens.into_iter());
    let functions = tree.root().descendants().filter(|node| node.is(Kind::FunctionDefinition));
    let mut lowering = Lowering::new(out, Place::Namespace);
    lowering.state = Bash {
        uses_bats: text.contains("@test") || text.contains("BATS_"),
        uses_shunit: ["shunit", "SHUNIT", "assertEquals", "assertTrue"].iter().any(|sign| text.contains(sign)),
        functions: functions.map(|function| function.field_text(Field::Name).to_owned()).collect(),
        ..Bash::default()
    };
    lowering.expr(tree.root());
}

/// White space parts words and ends commands, so an empty token marks each command, and joined words are one token.
fn add_tokens(node: Node, text: &str, tokens: &mut Vec<Span>) {
    let is_whole = matches!(node.kind(), Kind::String | Kind::Concatenation | Kind::HeredocBody | Kind::Expansion);
    match node.kind() {
        Kind::Program if text.starts_with("#!") => {
            tokens.push(Span { start: 0, end: text.lines().next().map_or(0, str::len) as u32 });
        }
        Kind::Command | Kind::DeclarationCommand => tokens.push(Span { start: node.start(), end: node.start() }),
        Kind::FunctionDefinition => tokens.extend(bats::title_at(text, node.start()).map(bats::span_of)),
        _ => {}
    }
    if !is_whole && (node.is(Kind::Program) || node.parts().next().is_some()) {
        node.parts().for_each(|part| add_tokens(part, text, tokens));
    } else if node.text() != ";" && text.get(node.span().range()).is_some() {
        tokens.push(node.span());
    }
}

fn is_test_file(path: &str) -> bool {
    let name = paths::file_name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    name.ends_with(".bats")
        || paths::is_under_any(path, &["test", "tests", "spec"])
        || stem.starts_with("test_")
        || ["_test", "-test", ".test", "_tests"].iter().any(|ending| stem.ends_with(ending))
}
