//! R.
//!
//! A call passes over variables that hold no function, so what may be called is bound in a space of its own.
//! Top-level names are globals, and the layout says which files share them.
//!
//! # Known gaps
//!
//! - A call of a generic from another package, such as `print`, is external, though it may run a method of the project.
//! - Only the methods of R6 and reference classes are followed after a `$`.
//! - Arguments are taken to be evaluated where they are written, so a column may be read as a use of a global.
//! - A name that the project never assigns is external, though a call may put it in some environment.
//! - `box::use`, `import::from` and mocked bindings are not followed.

mod calls;
mod classes;
mod packages;
mod testing;
#[cfg(test)]
mod tests;
mod variables;

use std::sync::LazyLock;

use girder_model::{ExprId, ScopeId, Semantics, Spaces, Sym};
use rustc_hash::FxHashSet;

use self::variables::Frame;
use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::family::Family;
use crate::lowering::{self, Dialect, Place};
use crate::runner::flagged;
use crate::syntax::{Grammar, Word};
use crate::{Depth, Indirection, Language, Preload, Spelling, Words};

pub(crate) static DIALECTS: &[&Language] = &[&R_LANGUAGE];

static R_LANGUAGE: Language = Language {
    name: "r",
    depth: Depth::Scoped,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        module_loaders: Words("source sys.source"),
        namespace_readers: Words("get get0 mget match.fun getFromNamespace"),
        program_starters: &[("Rscript", Words("system system2 run rscript"))],
        preload: |path| testing::is_helper(path).then_some(Preload::Folder),
        ..Indirection::NONE
    },
    test_frameworks: &["testthat"],
    extensions: &["R", "r"],
    file_names: &[".Rprofile"],
    interpreters: &["Rscript"],
    lower,
    is_manifest: |name| matches!(name, "DESCRIPTION" | "NAMESPACE"),
    tests_in: |file, _| flagged(file, testing::is_collected(file.path)),
    is_test_file: testing::is_test_file,
    runner: testing::commands,
    ..Language::BASIC
};

const SEMANTICS: Semantics = Semantics {
    constructors: &["initialize"],
    virtual_methods: true,
    dynamic: true,
    open_globals: true,
    namespaces: true,
    ..Semantics::BASIC
};

static FAMILY: Family =
    Family::new("r", SEMANTICS, |files, manifests| Box::new(packages::Packages::new(files, manifests)));

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA";

const FORKS: Forks = Forks {
    conditionals: Words("if_statement"),
    switches: Words(""),
    arms: Words(""),
    loops: Words("for_statement while_statement repeat_statement"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> = LazyLock::new(|| Grammar::new(tree_sitter_r::LANGUAGE.into(), &FORKS));

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        Argument BinaryOperator BracedExpression Call Complex Dots ExtractOperator False Float ForStatement
        FunctionDefinition Identifier IfStatement Inf Integer Na NamespaceOperator Nan Null Parameter
        ParenthesizedExpression Program RepeatStatement String Subset Subset2 True UnaryOperator WhileStatement
    }
    terms! { Field:
        Alternative Arguments Body Condition Consequence Content Default Function Lhs Name Operator Parameters Rhs
        Sequence Value Variable
    }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, R>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, R>;

/// Where a name that is called is sought. It is the space in which a layout is asked for what packages supply.
const CALLED: Spaces = Spaces::TYPE;
/// Where a name before a `$` is sought. In this space, one that nothing binds is unknown and not external.
const RECEIVER: Spaces = Spaces::MACRO;
const READ: Spaces = Spaces::VALUE.union(RECEIVER);

#[derive(Default)]
struct R {
    /// Innermost last.
    frames: Vec<Frame>,
    /// The variables that a closure assigns.
    unordered: FxHashSet<(ScopeId, Sym)>,
    /// The code is quoted, so it may run anywhere or not at all.
    is_quoted: bool,
    /// The code is in a class whose members have bare names, so `<<-` assigns a field.
    sees_fields: bool,
}

impl Dialect for R {
    type Kind = Kind;
    type Field = Field;

    const VARIABLES: Spaces = READ;
    const IMPLICIT_THIS: bool = false;

    fn lower(this: &mut Lowering, node: Node, _: Want) -> ExprId {
        this.expression(node)
    }
}

fn lower(out: &mut Builder) {
    let globals = out.globals();
    out.scope_mut(ScopeId::FILE).exports = Some(globals);
    let Some(tree) = GRAMMAR.parse(out.text(), 0, &out.budget) else { return };
    out.adopt(&tree);
    let mut this = Lowering::new(out, Place::Namespace);
    this.expr(tree.root());
    this.state.unordered.into_iter().for_each(|(scope, name)| out.ignore_order(scope, name));
    out.header.submodules.sort_unstable();
    out.header.submodules.dedup();
}

/// A name, however it is quoted.
fn name_of(node: Node<'_>) -> Option<Word<'_>> {
    match node.kind() {
        Kind::String => node.field(Field::Content).map(Node::word),
        Kind::Identifier => Some(match node.text().strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
            Some(text) => Word { text, at: node.start() + 1 },
            None => node.word(),
        }),
        _ => None,
    }
}

fn literal(node: Node<'_>) -> Option<Word<'_>> {
    name_of(node).filter(|_| node.is(Kind::String))
}

/// `f` in `f(x)` and `package::f(x)`.
fn called_name(call: Node<'_>) -> &str {
    let function = call.field(Field::Function).filter(|_| call.is(Kind::Call));
    let name = function.and_then(|it| if it.is(Kind::NamespaceOperator) { it.field(Field::Rhs) } else { Some(it) });
    name.and_then(name_of).map_or("", |name| name.text)
}

fn arguments(call: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    call.children_of(Field::Arguments).filter(|part| part.is(Kind::Argument))
}

fn named_argument<'t>(call: Node<'t>, name: &str) -> Option<Node<'t>> {
    arguments(call).find(|argument| argument.field_text(Field::Name) == name)?.field(Field::Value)
}

/// The value for the last of a function's leading `parameters`, whether it is given by name or by position.
fn argument<'t>(call: Node<'t>, parameters: &[&str]) -> Option<Node<'t>> {
    let (wanted, before) = parameters.split_last()?;
    let position = before.iter().filter(|name| named_argument(call, name).is_none()).count();
    let mut unnamed = arguments(call).filter(|argument| argument.field(Field::Name).is_none());
    named_argument(call, wanted).or_else(|| unnamed.nth(position)?.field(Field::Value))
}
