//! Scala 2 and 3.
//!
//! A `def` without parameters is a property, since reading it runs it. One with several lists of parameters is a
//! function that returns another. The members of an implicit class are extensions of what it wraps.
//!
//! # Known gaps
//!
//! - Java's classes are not seen. One in or near a package that has Scala too is unknown, and others count as external.
//! - Givens and implicit conversions are not searched, so a member that one supplies is unknown.
//! - `for`, patterns, prefix operators, `a(i) = x`, setters and `+=` as `+` have no edges to the methods they run.
//! - `items(0)` leads to a property `items`, and not to the `apply` of its result. `private[p]` rules out no overload.
//! - A library that is inherited from or imported whole is taken not to hide a name that the project has in sight.

mod calls;
mod classes;
mod closures;
mod expressions;
mod members;
mod patterns;
mod scopes;
mod testing;
#[cfg(test)]
mod tests;
mod types;

use std::sync::LazyLock;

use girder_model::{ExprId, Semantics};

use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::family::Family;
use crate::jvm::members::{OnJvm, SEMANTICS, unquoted};
use crate::lowering::{self, Dialect, Place};
use crate::modules::Modules;
use crate::runner::flagged;
use crate::syntax::{Grammar, Word};
use crate::{Depth, Indirection, Language, Spelling, Words};

pub(crate) static DIALECTS: &[&Language] = &[&SCALA];

static SCALA: Language = Language {
    name: "scala",
    depth: Depth::Typed,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        protocol_methods: Words("map flatMap withFilter foreach update unapply unapplySeq"),
        module_loaders: Words("forName loadClass"),
        program_starters: &[("Process", Words("ProcessBuilder exec sys.process"))],
        calls_into: Words("java kotlin"),
        ..Indirection::NONE
    },
    test_frameworks: &["ScalaTest", "MUnit", "utest", "JUnit"],
    extensions: &["scala", "sc", "sbt", "mill"],
    interpreters: &["scala", "scala-cli", "amm"],
    lower,
    is_manifest: |name| testing::BUILD_FILES.contains(&name),
    tests_in: |file, _| flagged(file, testing::is_test_file(file.path)),
    is_test_file: testing::is_test_file,
    runner: testing::commands,
    ..Language::BASIC
};

static FAMILY: Family = Family::new(
    "scala",
    Semantics {
        call_operator: APPLY,
        tuple_type: Some("Product"),
        bodies_win: true,
        defaults_may_yield: true,
        ..SEMANTICS
    },
    |files, _| Box::new(Modules::new(files).with_standard_roots(&["scala"])),
)
.with_prelude(&SCALA, include_str!("prelude.txt"));

const APPLY: &str = "apply";

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "abstract case catch class def do else enum export extends false final finally for given if implicit import \
     lazy match new null object override package private protected return sealed super then this throw trait true \
     try type val var while with yield";

const FORKS: Forks = Forks {
    conditionals: Words("if_expression"),
    switches: Words("match_expression"),
    arms: Words("case_clause"),
    loops: Words("for_expression while_expression do_while_expression"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> = LazyLock::new(|| {
    Grammar::new(tree_sitter_scala::LANGUAGE.into(), &FORKS).with_strings(Words("interpolated_string"), Words(""))
});

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AccessModifier AnnotatedType Annotation AppliedConstructorType Arguments ArrowRenamedIdentifier
        AsRenamedIdentifier AscriptionExpression AssignmentExpression Binding Bindings Block BooleanLiteral
        CallExpression CapturePattern CapturingType CaseBlock CaseClassPattern CaseClause CatchClause CharacterLiteral
        ClassDefinition ClassParameter ClassParameters ColonArgument CompilationUnit CompoundType ContextBound
        ContravariantTypeParameter CovariantTypeParameter EndMarker EnumBody EnumCaseDefinitions EnumDefinition
        Enumerator Enumerators ExistentialType ExportDeclaration ExtendsClause ExtensionDefinition FieldExpression
        FinallyClause FloatingPointLiteral ForExpression FullEnumCase FunctionDeclaration FunctionDefinition
        FunctionType GenericFunction GenericType GivenConditional GivenDefinition GivenPattern Guard Identifier
        Identifiers IfExpression ImportDeclaration IndentedBlock IndentedCases InfixExpression InfixPattern InfixType
        InstanceExpression IntegerLiteral InterpolatedString InterpolatedStringExpression Interpolation
        LambdaExpression LazyParameterType MatchExpression MethodValue Modifiers NamedPattern NamespaceSelectors
        NamespaceWildcard NullLiteral ObjectDefinition OpaqueModifier OperatorIdentifier PackageClause PackageObject
        Parameter ParameterTypes Parameters ParenthesizedExpression PostfixExpression PrefixExpression ProjectedType
        Refinement RepeatedParameterType ReturnExpression SelfType SimpleEnumCase SingletonType StableIdentifier
        StableTypeIdentifier String StructuralType TemplateBody ThrowExpression TraitDefinition TryExpression
        TupleExpression TuplePattern TupleType TypeArguments TypeDefinition TypeIdentifier TypeParameters TypedPattern
        Unit LowerBound UpperBound ValDeclaration ValDefinition VarDeclaration VarDefinition Vararg Wildcard WithTemplateBody
    }
    terms! { Field:
        Alias Alternative Arguments Body Condition Consequence DefaultValue Extra Field Function Interpolator
        LambdaStart Left Name Operator Parameters Pattern ReturnType Right Selector Type Value
    }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, Scala>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, Scala>;

#[derive(Default)]
struct Scala {
    /// The list of statements that is being lowered.
    level: scopes::Level,
    /// The name of each class around the code, and what `this` is in it. The innermost is last.
    receivers: Vec<(String, ExprId)>,
    /// What the next `_` stands for.
    placeholders: closures::Placeholders,
    /// The class around the code extends another, which may make calls into tests.
    may_be_suite: bool,
}

impl OnJvm for Scala {}

impl Dialect for Scala {
    type Kind = Kind;
    type Field = Field;

    const IMPLICIT_THIS: bool = false;

    fn lower(this: &mut Lowering, node: Node, want: Want) -> ExprId {
        this.expression(node, want)
    }
}

fn lower(out: &mut Builder) {
    Lowering::file(out, &GRAMMAR, Place::Namespace);
}

fn word(name: Node<'_>) -> Word<'_> {
    unquoted(name.word())
}

fn name_of(node: Node<'_>) -> Option<Word<'_>> {
    node.field(Field::Name).map(word)
}

/// The child in a field that may hold punctuation too.
fn child_in(node: Node<'_>, field: Field) -> Option<Node<'_>> {
    node.fields(field).next()
}

fn has_modifier(node: Node, modifier: &str) -> bool {
    let listed = node.all(Kind::Modifiers).flat_map(Node::parts);
    node.has_token(modifier) || listed.into_iter().any(|written| written.text() == modifier)
}

fn is_name(node: Node) -> bool {
    matches!(node.kind(), Kind::Identifier | Kind::OperatorIdentifier)
}
