//! Zig.
//!
//! A file and each container is a class. Types are values, so one expression serves for both. Pointers, optionals
//! and error unions are erased, and a slice or an array is a tuple of its element.
//!
//! # Known gaps
//!
//! - Nothing is evaluated at compile time: `anytype`, type parameters, `@field` and a type that an `if` or a `switch`
//!   chooses are unknown.
//! - A module's name is followed only where `build.zig` gives it a literal path.
//! - Every file that `build.zig` names is taken for a root of its `test` step.

mod build_script;
mod containers;
mod expressions;
mod grammar_gaps;
mod runner;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use girder_model::{Expr, ExprId, ScopeId, Semantics, Spaces};

use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::family::Family;
use crate::lowering::{self, Dialect, Place};
use crate::syntax::{Grammar, Word};
use crate::{Depth, Indirection, Language, Spelling, Words, paths};

pub(crate) static DIALECTS: &[&Language] = &[&ZIG];

static ZIG: Language = Language {
    name: "zig",
    depth: Depth::Scoped,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        protocol_methods: Words("format jsonStringify jsonParse jsonParseFromValue hash eql"),
        program_starters: &[("std", Words("Child"))],
        calls_into: Words("c"),
        ..Indirection::NONE
    },
    test_frameworks: &["zig test"],
    extensions: &["zig"],
    lower,
    is_test_file: |path| path.ends_with("_test.zig") || paths::is_under_any(path, &["test", "tests"]),
    runner: runner::commands,
    ..Language::BASIC
};

static FAMILY: Family = Family::new("zig", Semantics { namespaces: true, ..Semantics::BASIC }, |files, _| {
    Box::new(build_script::layout(files))
});

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "align and anytype asm break catch comptime const continue defer else enum errdefer error export extern fn \
     for if inline or orelse packed pub return struct switch test try union unreachable var volatile while";

const FORKS: Forks = Forks {
    conditionals: Words("if_statement if_expression"),
    switches: Words("switch_expression"),
    arms: Words("switch_case catch_expression"),
    loops: Words("for_statement for_expression while_statement while_expression"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> = LazyLock::new(|| {
    Grammar::new(tree_sitter_zig::LANGUAGE.into(), &FORKS).with_strings(Words("multiline_string"), Words(""))
});

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AnonymousStructInitializer Arguments ArrayType AssignmentExpression BinaryExpression Block BlockLabel Boolean
        BreakLabel BuiltinFunction BuiltinType CallExpression CatchExpression Character ComptimeExpression
        ContainerField DereferenceExpression ElseClause EnumDeclaration ErrdeferStatement ErrorSetDeclaration ErrorType
        ErrorUnionType FieldExpression FieldInitializer Float ForExpression ForStatement FunctionDeclaration Identifier
        IfExpression IfStatement IfTypeExpression IndexExpression InitializerList Integer MultilineString
        NullCoercionExpression NullableType OpaqueDeclaration Parameter Parameters ParenthesizedExpression Payload
        PointerType RangeExpression ReturnExpression SliceType String StructDeclaration StructInitializer SwitchCase
        SwitchExpression TestDeclaration TryExpression UnaryExpression UnionDeclaration UsingNamespaceDeclaration
        VariableDeclaration WhileExpression WhileStatement
    }
    terms! { Field: Argument Body Condition Function Index Left Member Name Object Operator Right Type }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, Zig>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, Zig>;

/// The file's own container, among its top-level names.
const FILE_CONTAINER: &str = "@This";

#[derive(Default)]
struct Zig {
    /// What each `return` of the enclosing function gives.
    returned: Vec<ExprId>,
}

impl Dialect for Zig {
    type Kind = Kind;
    type Field = Field;

    const VARIABLES: Spaces = Spaces::VALUE;

    fn lower(this: &mut Lowering, node: Node, want: Want) -> ExprId {
        this.expression(node, want)
    }
}

fn lower(out: &mut Builder) {
    let Some(tree) = GRAMMAR.parse(out.text(), 0, &out.budget) else { return };
    let bridged = (!tree.broken.is_empty()).then(|| grammar_gaps::bridged(out.text())).flatten();
    let retried = bridged.as_deref().and_then(|text| GRAMMAR.parse(text, 0, &out.budget));
    let tree = retried.filter(|retried| retried.broken.len() < tree.broken.len()).unwrap_or(tree).over(out.text());
    out.adopt(&tree);
    out.header.submodules = build_script::named_modules(tree.root());
    let class = Lowering::new(out, Place::File).container(tree.root(), None);
    let container = out.expr(Expr::Class(class));
    out.declare(ScopeId::FILE, FILE_CONTAINER, Spaces::VALUE, container, None);
}

/// What stands between the quotes of a string, or of a name that is written `@"so"`.
fn unquoted(node: Node<'_>) -> Word<'_> {
    let text = node.text();
    match text.strip_prefix('@').unwrap_or(text).strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) => Word { text: inner, at: node.end() - 1 - inner.len() as u32 },
        None => node.word(),
    }
}

/// What follows the `=` of a declaration or a field.
fn initializer(node: Node<'_>) -> Option<Node<'_>> {
    node.parts().skip_while(|part| part.text() != "=").nth(1)
}
