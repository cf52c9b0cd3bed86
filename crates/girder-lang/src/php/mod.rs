//! PHP.
//!
//! A name's meaning follows from its file's namespace and imports alone, so each is looked up by its whole path.
//! Classes, functions and methods ignore case. Variables, properties and constants do not: see [`exact`].
//!
//! Types are the declared ones and those of doc comments. A variable that a callee takes by reference keeps the type
//! that it had, and a method that `insteadof` or `as` brings in answers no call through a supertype.

mod calls;
mod classes;
mod doc_comments;
mod expressions;
mod functions;
mod names;
mod runner;
#[cfg(test)]
mod tests;
mod types;
mod variables;

use std::sync::LazyLock;

use girder_model::{Ancestry, ExprId, Imported, ParameterStyle, Semantics, Spaces, Span};
use rustc_hash::FxHashSet;

use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::family::Family;
use crate::lowering::{self, CONSTRUCTOR, Dialect, Place};
use crate::modules::Modules;
use crate::syntax::Grammar;
use crate::{Depth, Indirection, Language, Preload, Spelling, Words, manifest_faults, paths};

pub(crate) static DIALECTS: &[&Language] = &[&PHP];

static PHP: Language = Language {
    name: "php",
    depth: Depth::Typed,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        protocol_methods: Words(
            "count getIterator jsonSerialize offsetExists offsetGet offsetSet offsetUnset current key next rewind valid",
        ),
        module_loaders: Words("call_user_func call_user_func_array ReflectionClass"),
        namespace_readers: Words("eval get_class_methods method_exists"),
        program_starters: &[("php", Words("exec shell_exec system passthru proc_open"))],
        preload: |path| matches!(paths::file_name(path), "Pest.php" | "bootstrap.php").then_some(Preload::Folder),
        ..Indirection::NONE
    },
    test_frameworks: &["PHPUnit", "Pest"],
    extensions: &["php", "phtml"],
    interpreters: &["php"],
    lower,
    is_manifest: |name| name == MANIFEST,
    manifest_fault: manifest_faults::in_json,
    is_test_file: |path| path.ends_with("Test.php") || paths::is_under_any(path, &["test", "tests", "Tests"]),
    tests_in: |file, _| crate::runner::flagged(file, PHP.is_test_file(file.path)),
    runner: runner::commands,
    ..Language::BASIC
};

const MANIFEST: &str = "composer.json";

const SEMANTICS: Semantics = Semantics {
    ancestry: Ancestry::DepthFirst,
    constructors: &[CONSTRUCTOR],
    catch_alls: &["__call", "__callstatic"],
    virtual_methods: true,
    bodies_show_through: true,
    dynamic: true,
    named_arguments: true,
    ignores_case: true,
    parameters: ParameterStyle::TypeFirst,
    open_globals: true,
    namespaces: true,
    ..Semantics::BASIC
};

static FAMILY: Family = Family::new("php", SEMANTICS, |files, manifests| {
    let locate = |modules: &Modules, from: &str, path: &str| match modules.beside(from, path) {
        Some(file) => Imported::Module(file),
        None if path.split('/').any(|folder| folder == "vendor") => Imported::outside(path),
        None => Imported::Missing,
    };
    Box::new(Modules::new(files).with_projects(manifests, |name| name == MANIFEST).locating(locate))
});

const SPELLING: Spelling = Spelling::reserving(RESERVED).except_for_members();
const RESERVED: &str = "abstract and array as break callable case catch class clone const continue declare default die do echo else \
     elseif empty eval exit extends final finally fn for foreach function global goto if implements include \
     instanceof interface isset list match namespace new or print private protected public require return static \
     switch throw trait try unset use var while xor yield";

const FORKS: Forks = Forks {
    conditionals: Words("if_statement conditional_expression"),
    switches: Words("switch_statement match_expression"),
    arms: Words(
        "else_if_clause case_statement default_statement match_conditional_expression match_default_expression \
         catch_clause",
    ),
    loops: Words("for_statement foreach_statement while_statement do_statement"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> = LazyLock::new(|| {
    Grammar::new(tree_sitter_php::LANGUAGE_PHP.into(), &FORKS).with_strings(
        Words("encapsed_string heredoc nowdoc shell_command_expression text"),
        Words("variable_name member_access_expression member_call_expression scoped_call_expression"),
    )
});

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AnonymousClass AnonymousFunction AnonymousFunctionUseClause Argument Arguments ArrayCreationExpression
        ArrowFunction AssignmentExpression Attribute AttributeList AugmentedAssignmentExpression BaseClause
        BinaryExpression Boolean BottomType ByRef CaseStatement CastExpression CatchClause
        ClassConstantAccessExpression ClassDeclaration ClassInterfaceClause CloneExpression ConditionalExpression
        ConstDeclaration ConstElement DefaultStatement DisjunctiveNormalFormType DoStatement EncapsedString EnumCase
        EnumDeclaration ErrorSuppressionExpression ExitStatement ExpressionStatement FinallyClause Float ForStatement
        ForeachStatement FunctionCallExpression FunctionDefinition GlobalDeclaration IfStatement IncludeExpression
        IncludeOnceExpression Integer InterfaceDeclaration IntersectionType ListLiteral MatchExpression
        MemberAccessExpression MemberCallExpression MethodDeclaration Name NamedType NamespaceDefinition NamespaceName
        NamespaceUseClause NamespaceUseDeclaration Null NullsafeMemberAccessExpression NullsafeMemberCallExpression
        ObjectCreationExpression OptionalType Pair ParenthesizedExpression PrimitiveType PropertyDeclaration
        PropertyElement PropertyHookList PropertyPromotionParameter QualifiedName ReferenceAssignmentExpression
        RelativeName RelativeScope RequireExpression RequireOnceExpression ReturnStatement ScopedCallExpression
        ScopedPropertyAccessExpression StaticVariableDeclaration String SubscriptExpression ThrowExpression
        TraitDeclaration TryStatement TypeList UnaryOpExpression UnionType UseAsClause UseDeclaration
        UseInsteadOfClause UseList VariableName VariadicParameter VariadicPlaceholder VariadicUnpacking WhileStatement
        YieldExpression BreakStatement ContinueStatement CompoundStatement ColonBlock GotoStatement NamedLabelStatement
    }
    terms! { Field:
        Alias Alternative Argument Arguments Attributes Body Condition DefaultValue Function Initialize Left Name Object
        Operator Parameters ReturnExpression ReturnType Right Scope Type Value
    }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, Php>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, Php>;

#[derive(Default)]
struct Php {
    imports: names::Imports,
    /// Those that start with `/**`, in order.
    doc_comments: Vec<Span>,
    /// The type parameters and type aliases that they declare.
    doc_names: FxHashSet<String>,
    /// The class that `$this` and `self` mean.
    class: Option<classes::Enclosing>,
    /// The variables of this function that other code can assign.
    shared_variables: FxHashSet<String>,
    /// The code runs only where a function or a class does not exist yet.
    is_polyfill: bool,
}

impl Dialect for Php {
    type Kind = Kind;
    type Field = Field;

    const VARIABLES: Spaces = Spaces::VALUE;
    const IMPLICIT_THIS: bool = false;
    const IGNORES_CASE: bool = true;

    fn lower(this: &mut Lowering, node: Node, _: Want) -> ExprId {
        this.expression(node)
    }
}

fn lower(out: &mut Builder) {
    let Some(tree) = GRAMMAR.parse(out.text(), 0, &out.budget) else { return };
    out.adopt(&tree);
    let mut lowering = Lowering::new(out, Place::Namespace);
    lowering.read_doc_comments(&tree.comments);
    lowering.file_code(tree.root());
}

/// The key of a name whose case counts, which stays its own when it is folded.
fn exact(name: &str) -> String {
    name.chars().flat_map(|letter| letter.is_uppercase().then_some('^').into_iter().chain([letter])).collect()
}

fn has_modifier(node: Node, modifier: &str) -> bool {
    node.children().any(|child| !child.is_in(Field::Name) && child.text().eq_ignore_ascii_case(modifier))
}

/// What a string says, if it has no variable and no escape.
fn plain_string(node: Node<'_>) -> Option<crate::syntax::Word<'_>> {
    let is_string = matches!(node.kind(), Kind::String | Kind::EncapsedString) && node.children().count() == 1;
    node.first().filter(|content| is_string && content.first().is_none()).map(Node::word)
}
