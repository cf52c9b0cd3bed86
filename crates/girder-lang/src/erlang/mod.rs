//! Erlang.
//!
//! # Known gaps
//!
//! - Macros are not expanded. A function or a module that a macro names is unknown, but for `?MODULE`.
//! - Both branches of an `-ifdef` count, so a call of a name that each defines may mean either.
//! - A header does not see the file that includes it.
//! - A module that is generated, as from a `.yrl` file, counts as outside the project.
//! - Parse transforms are not run.

mod disguise;
mod expressions;
mod forms;
mod testing;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use girder_model::{ExprId, ScopeId};
use rustc_hash::FxHashSet;

use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::lowering::{self, Dialect, Place};
use crate::syntax::{Grammar, Word};
use crate::{Depth, Indirection, Language, Spelling, Words, beam, paths};

pub(crate) static DIALECTS: &[&Language] = &[&ERLANG];

static ERLANG: Language = Language {
    name: "erlang",
    depth: Depth::Scoped,
    spelling: &SPELLING,
    rules: &beam::FAMILY,
    indirection: &Indirection {
        module_loaders: Words("apply load_file load_binary"),
        program_starters: &[("os", Words("cmd")), ("spawn", Words("open_port"))],
        ..Indirection::NONE
    },
    test_frameworks: &["EUnit", "Common Test"],
    extensions: &["erl", "hrl", "escript"],
    interpreters: &["escript"],
    lower,
    is_manifest: beam::is_manifest,
    is_test_file: |path| {
        paths::is_under_any(path, &["test", "tests"]) || path.ends_with("_SUITE.erl") || path.ends_with("_tests.erl")
    },
    runner: beam::commands,
    ..Language::BASIC
};

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "after and andalso band begin bnot bor bsl bsr bxor case catch cond div else end fun if let maybe not of or \
     orelse receive rem try when xor";

const FORKS: Forks = Forks {
    conditionals: Words(""),
    switches: Words("case_expr if_expr receive_expr"),
    arms: Words("cr_clause if_clause catch_clause receive_after cond_match_expr"),
    loops: Words("list_comprehension binary_comprehension map_comprehension"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> =
    LazyLock::new(|| Grammar::new(tree_sitter_erlang::LANGUAGE.into(), &FORKS));

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        Atom BehaviourAttribute Call Callback CompileOptionsAttribute ExportAttribute ExprArgs ExternalFun FunDecl
        FunctionClause ImportAttribute InternalFun List MacroCallExpr ModuleAttribute Nominal Opaque ParenExpr Pipe
        PpDefine PpElif PpElse PpEndif PpIf PpIfdef PpIfndef PpInclude PpIncludeLib RecordDecl RecordExpr
        RecordFieldExpr RecordIndexExpr RecordUpdateExpr Remote SourceFile Spec String Tuple TypeAlias Var WildAttribute
    }
    terms! { Field:
        Args Arity Body Clause Expr Field Fields Fun Funs Lhs Module Name Replacement Sigs Ty Value
    }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, Erlang>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, Erlang>;

#[derive(Default)]
struct Erlang {
    atoms: beam::Atoms,
    /// What `?MODULE` means; unknown in a header.
    module: ExprId,
    exports: Option<ScopeId>,
    exported: FxHashSet<String>,
    exports_all: bool,
    /// The functions that are called without a module.
    called: FxHashSet<String>,
    /// For each `-ifdef` around the code, whether its branch is compiled for tests only.
    conditions: Vec<bool>,
    /// What looks like a call names a type.
    in_type: bool,
}

impl Dialect for Erlang {
    type Kind = Kind;
    type Field = Field;

    fn lower(this: &mut Lowering, node: Node, _: Want) -> ExprId {
        this.expression(node);
        ExprId::UNKNOWN
    }
}

fn lower(out: &mut Builder) {
    let Some(tree) = GRAMMAR.parse(out.text(), 0, &out.budget) else { return };
    let disguised = (!tree.broken.is_empty()).then(|| disguise::clause_macros(out.text())).flatten();
    let retried = disguised.as_deref().and_then(|text| GRAMMAR.parse(text, 0, &out.budget));
    let tree = retried.filter(|retried| retried.broken.len() < tree.broken.len()).unwrap_or(tree);
    out.adopt(&tree);
    Lowering::new(out, Place::File).expr(tree.root());
}

/// An atom or a string without its quotes, or a macro's name.
fn unquoted(node: Node<'_>) -> Word<'_> {
    let inside = node.text().strip_prefix(['\'', '"']).and_then(|rest| rest.strip_suffix(['\'', '"']));
    inside.map_or(node.word(), |text| Word { text, at: node.start() + 1 })
}

fn atom_in(node: Node<'_>, field: Field) -> Option<Word<'_>> {
    node.field(field).filter(|name| name.is(Kind::Atom)).map(unquoted)
}

/// Of `name/2`.
fn written_arity(node: Node) -> Option<usize> {
    node.field(Field::Arity)?.field_text(Field::Value).parse().ok()
}

fn argument_count(node: Node) -> usize {
    node.children_of(Field::Args).count()
}
