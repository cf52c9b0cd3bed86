//! Lua.
//!
//! A table is a module, whose members are whatever is assigned to it by name. A variable means all that is ever
//! assigned to it, since any call may run a closure that assigns it.
//!
//! # Known gaps
//!
//! - Metatables and the results of calls are not followed, so `self:draw()` and `new():draw()` are unknown.
//! - A member that is replaced through a parameter or a computed key still means what was assigned by name.
//! - `package.path` is not read. Modules are sought where rockspecs and the usual folders put them.
//! - A file that defines a global means its own, though another may replace it.
//! - `setfenv` and `_ENV` are not followed.
//! - What a test file assigns is not seen from the code that it tests.

mod expressions;
mod modules;
mod tables;
mod testing;
#[cfg(test)]
mod tests;
mod variables;

use std::sync::LazyLock;

use girder_model::{ExprId, ScopeId, Semantics, Spaces, Sym};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builder::{Builder, ScopeKind, Want};
use crate::complexity::Forks;
use crate::family::Family;
use crate::lowering::{self, Dialect, Place};
use crate::runner::flagged;
use crate::syntax::{Grammar, Word};
use crate::{Depth, Indirection, Language, Spelling, Words};

pub(crate) static DIALECTS: &[&Language] = &[&LUA];

static LUA: Language = Language {
    name: "lua",
    depth: Depth::Scoped,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        module_loaders: Words("require dofile loadfile"),
        namespace_readers: Words("load loadstring getfenv"),
        program_starters: &[("os", Words("execute")), ("io", Words("popen"))],
        ..Indirection::NONE
    },
    test_frameworks: &["busted", "LuaUnit"],
    extensions: &["lua"],
    interpreters: &["lua", "luajit", "resty"],
    lower,
    is_manifest: |name| name == ".busted" || name.ends_with(".rockspec"),
    tests_in: |file, _| flagged(file, testing::is_test_file(file.path)),
    is_test_file: testing::is_test_file,
    runner: testing::commands,
    ..Language::BASIC
};

const SEMANTICS: Semantics = Semantics { dynamic: true, namespaces: true, open_modules: true, ..Semantics::BASIC };

static FAMILY: Family =
    Family::new("lua", SEMANTICS, |files, manifests| Box::new(modules::Chunks::new(files, manifests)));

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "and break do else elseif end false for function goto if in local nil not or repeat return then true until \
     while";

const FORKS: Forks = Forks {
    conditionals: Words("if_statement"),
    switches: Words(""),
    arms: Words("elseif_statement"),
    loops: Words("for_statement while_statement repeat_statement"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> =
    LazyLock::new(|| Grammar::new(tree_sitter_lua::LANGUAGE.into(), &FORKS));

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AssignmentStatement Attribute BinaryExpression Block BracketIndexExpression DotIndexExpression ExpressionList
        Field ForNumericClause ForStatement FunctionCall FunctionDeclaration FunctionDefinition GotoStatement Identifier
        LabelStatement MethodIndexExpression Nil ParenthesizedExpression RepeatStatement ReturnStatement String
        TableConstructor VarargExpression VariableDeclaration VariableList
    }
    terms! { Field:
        Arguments Body Clause Condition Content Field Left Method Name Operator Parameters Right Table Value
    }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, Lua>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, Lua>;

/// With `TYPE`, the layout is asked about a name that nothing binds.
const NAMES: Spaces = Spaces::VALUE.union(Spaces::TYPE);
/// What a file returns, among its top-level names.
const RETURNED: &str = "@returned";

#[derive(Default)]
struct Lua {
    /// The scopes that bind each local name, innermost last.
    locals: FxHashMap<Sym, Vec<ScopeId>>,
    /// The locals that are in scope, in the order of their declarations.
    declared: Vec<Sym>,
    /// Locals whose value is not followed, as a parameter's is not.
    opaque: FxHashSet<(ScopeId, Sym)>,
    /// The members of the table that a variable or a member was last given in this file.
    tables: FxHashMap<(ScopeId, Sym), ScopeId>,
    /// Where a name that is no local is sought.
    environment: Option<ScopeId>,
    /// The table that takes the file's globals after a call of `module`.
    module: Option<ScopeId>,
}

impl Dialect for Lua {
    type Kind = Kind;
    type Field = Field;

    fn lower(this: &mut Lowering, node: Node, _: Want) -> ExprId {
        this.expression(node)
    }
}

fn lower(out: &mut Builder) {
    let Some(tree) = GRAMMAR.parse(out.text(), 0, &out.budget) else { return };
    out.adopt(&tree);
    let mut this = Lowering::new(out, Place::File);
    this.state.environment = Some(this.out.new_scope(None, ScopeKind::Module));
    this.visit(tree.root());
}

/// The text of a string literal.
fn literal(node: Node<'_>) -> Option<Word<'_>> {
    node.field(Field::Content).filter(|_| node.is(Kind::String)).map(Node::word)
}

/// The table and the key of `a.b`, `a:b` and `a["b"]`.
fn indexed(node: Node<'_>) -> Option<(Node<'_>, Word<'_>)> {
    let key = match node.kind() {
        Kind::DotIndexExpression => node.field(Field::Field)?.word(),
        Kind::MethodIndexExpression => node.field(Field::Method)?.word(),
        Kind::BracketIndexExpression => literal(node.field(Field::Field)?)?,
        _ => return None,
    };
    Some((node.field(Field::Table)?, key))
}

/// The name that a call starts with, if that is all there is before its arguments.
fn called_name(call: Node<'_>) -> &str {
    call.field(Field::Name)
        .filter(|name| call.is(Kind::FunctionCall) && name.is(Kind::Identifier))
        .map_or("", Node::text)
}
