//! QML, and the `qmldir` files that list a module's types.
//!
//! A file is a class, and an object that declares members is a subclass of its type. Making an object is a call of
//! that type.
//!
//! # Known gaps
//!
//! - A name that comes from the file which makes this one's objects, from C++ or from a JavaScript file is unknown.
//! - An object's type that is not written in QML is taken to have no members but Qt's best known, and a module that
//!   is not found to hide no type of the file's folder.
//! - An object starts a component of its own only under `Component` or a repeater, or in a property that is named
//!   like a delegate.

mod modules;
mod objects;
mod qmldir;
mod qt;
mod scripts;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use girder_model::{ExprId, ScopeId, Semantics};
use rustc_hash::FxHashSet;

use crate::builder::{Builder, Want};
use crate::checkout::Checkout;
use crate::complexity::Forks;
use crate::family::Family;
use crate::lowering::{self, Dialect, Place};
use crate::runner::{self, FileTests, TestPlan};
use crate::syntax::Grammar;
use crate::{Depth, Indirection, Language, Spelling, Words, paths};

pub(crate) static DIALECTS: &[&Language] = &[&QML, &qmldir::QMLDIR];

static QML: Language = Language {
    name: "qml",
    depth: Depth::Scoped,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        module_loaders: Words("createComponent createQmlObject setSource"),
        namespace_readers: Words("eval"),
        calls_into: Words("c typescript"),
        ..Indirection::NONE
    },
    test_frameworks: &["Qt Quick Test"],
    extensions: &["qml"],
    lower,
    is_manifest: |name| matches!(name, "qmldir" | "CMakeLists.txt"),
    tests_in: |file, _| runner::flagged(file, paths::file_name(file.path).starts_with("tst_")),
    is_test_file: |path| {
        paths::file_name(path).starts_with("tst_") || paths::is_under_any(path, &["test", "tests", "autotests"])
    },
    runner: commands,
    ..Language::BASIC
};

const SEMANTICS: Semantics = Semantics { virtual_methods: true, dynamic: true, namespaces: true, ..Semantics::BASIC };

static FAMILY: Family =
    Family::new("qml", SEMANTICS, |files, manifests| Box::new(modules::Types::new(files, manifests)));

const SPELLING: Spelling = Spelling::reserving(RESERVED).except_for_members();
const RESERVED: &str = "break case catch class const continue default delete do else enum export false finally for function if \
     import in instanceof let new null return super switch this throw true try typeof var void while with";

const FORKS: Forks = Forks {
    conditionals: Words("if_statement ternary_expression"),
    switches: Words("switch_statement"),
    arms: Words("switch_case switch_default catch_clause"),
    loops: Words("for_statement for_in_statement while_statement do_statement"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> =
    LazyLock::new(|| Grammar::new(tree_sitter_qmljs::LANGUAGE.into(), &FORKS));

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        ArrowFunction AsExpression CallExpression CatchClause ClassDeclaration EnumDeclaration
        ExpressionStatement ForInStatement ForStatement FunctionDeclaration FunctionExpression GeneratorFunction
        GeneratorFunctionDeclaration Identifier LexicalDeclaration MemberExpression MethodDefinition NewExpression
        PairPattern ParenthesizedExpression Program ShorthandPropertyIdentifier
        ShorthandPropertyIdentifierPattern StatementBlock String SwitchBody
        UiBinding UiImport UiInlineComponent UiObjectArray UiObjectDefinition UiObjectDefinitionBinding UiPragma
        UiProperty UiPropertyModifier UiRequired UiSignal VariableDeclaration
    }
    terms! { Field:
        Alias Arguments Body Component Constructor Definition Function Initializer Kind Left Name Object Parameter
        Parameters Pattern Property ReturnType Right Source Type TypeName Value
    }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, Qml>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, Qml>;

#[derive(Default)]
struct Qml {
    /// What `import … as` names.
    qualifiers: FxHashSet<String>,
    inline_components: FxHashSet<String>,
    imports_tests: bool,
    context: Context,
}

/// Where the code of an object stands.
#[derive(Clone, Copy, Default)]
struct Context {
    /// The object.
    this: ExprId,
    is_root: bool,
    /// The scope of its component's ids.
    ids: ScopeId,
    /// The scope that the objects inside it see.
    around: ScopeId,
}

impl Dialect for Qml {
    type Kind = Kind;
    type Field = Field;

    const IMPLICIT_THIS: bool = false;

    fn lower(this: &mut Lowering, node: Node, _: Want) -> ExprId {
        this.script(node)
    }
}

fn lower(out: &mut Builder) {
    Lowering::file(out, &GRAMMAR, Place::File);
}

/// Whole files, since a filter needs the name that a `TestCase` has when it runs.
fn commands(files: &[FileTests], _: &dyn Checkout, plan: &mut TestPlan) {
    for file in files {
        plan.add("", &["qmltestrunner", "-input", &runner::path_argument("", file.source.path)], []);
    }
}
