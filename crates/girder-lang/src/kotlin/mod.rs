//! Kotlin.
//!
//! Each implicit receiver has a scope of its own. Where a lambda is given to a function whose signature is not known,
//! so is its receiver, and a bare name inside it is never `must` unless it is a local or a class.
//!
//! # Known gaps
//!
//! - Java's classes are not seen. One in or near a package that has Kotlin too is unknown, and others count as external.
//! - Operators, indexing, destructuring, `for` and delegated properties carry types, and have no edges.
//! - A call through `by` leads to the interface's member.
//! - Whether a type admits null does not choose among overloads.
//! - A library's class that is inherited from is taken not to hide a name that the project has in sight.
//! - Of a class's and its ancestors' companions, only the nearest is seen.
//! - Contracts and context parameters are not read, and an `expect` and its `actual`s are all possible targets.

mod calls;
mod casts;
mod classes;
mod expressions;
mod files;
mod grammar_gaps;
mod members;
mod testing;
#[cfg(test)]
mod tests;
mod types;

use std::sync::LazyLock;

use girder_model::{ExprId, ScopeId, Semantics};
use rustc_hash::FxHashMap;

use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::family::Family;
use crate::jvm::builds::BUILD_FILES;
use crate::jvm::members::{OnJvm, SEMANTICS, unquoted};
use crate::lowering::{self, Dialect, Place};
use crate::modules::Modules;
use crate::syntax::{Grammar, Word};
use crate::{Depth, Indirection, Language, Spelling, Words};

pub(crate) static DIALECTS: &[&Language] = &[&KOTLIN];

static KOTLIN: Language = Language {
    name: "kotlin",
    depth: Depth::Typed,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        module_loaders: Words("forName loadClass"),
        program_starters: &[("Process", Words("ProcessBuilder exec"))],
        calls_into: Words("java scala"),
        ..Indirection::NONE
    },
    test_frameworks: &["JUnit", "kotlin.test", "Kotest"],
    extensions: &["kt", "kts"],
    interpreters: &["kotlin", "kscript"],
    lower,
    is_manifest: |name| BUILD_FILES.contains(&name),
    is_test_file: testing::is_test_file,
    runner: testing::commands,
    ..Language::BASIC
};

static FAMILY: Family =
    Family::new("kotlin", Semantics { call_operator: "invoke", implicit_receivers: true, ..SEMANTICS }, |files, _| {
        Box::new(Modules::new(files).with_standard_roots(&["kotlin", "kotlinx"]))
    })
    .with_prelude(&KOTLIN, include_str!("prelude.txt"));

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "as break class continue do else false for fun if in interface is null object package return super this throw \
     true try typealias typeof val var when while";

const FORKS: Forks = Forks {
    conditionals: Words("if_expression"),
    switches: Words("when_expression"),
    arms: Words("when_entry catch_block"),
    loops: Words("for_statement while_statement do_while_statement"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> = LazyLock::new(|| {
    Grammar::new(tree_sitter_kotlin_sg::LANGUAGE.into(), &FORKS)
        .with_strings(Words(""), Words("interpolated_expression interpolated_identifier"))
});

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AdditiveExpression AnnotatedLambda Annotation AnonymousFunction AnonymousInitializer AsExpression Assignment
        BinLiteral BindingPatternKind BooleanLiteral CallExpression CallSuffix CallableReference CatchBlock
        CharacterLiteral CheckExpression ClassBody ClassDeclaration ClassParameter CompanionObject ComparisonExpression
        ConjunctionExpression ConstructorDelegationCall ConstructorInvocation ControlStructureBody DelegationSpecifier
        DestructuringDeclaration DirectlyAssignableExpression DisjunctionExpression DoWhileStatement ElvisExpression
        EnumClassBody EnumEntry EqualityExpression ExplicitDelegation FileAnnotation FinallyBlock ForStatement
        FunctionBody FunctionDeclaration FunctionType FunctionTypeParameters FunctionValueParameters Getter
        GuardCondition HexLiteral Identifier IfExpression ImportAlias ImportHeader ImportList IndexingExpression
        IndexingSuffix InfixExpression IntegerLiteral InterpolatedExpression InterpolatedIdentifier JumpExpression Label
        LambdaLiteral LambdaParameters LongLiteral Modifiers MultiVariableDeclaration MultiplicativeExpression
        NavigationExpression NavigationSuffix NotNullableType NullLiteral NullableType ObjectDeclaration ObjectLiteral
        PackageHeader Parameter ParameterModifiers ParameterWithOptionalType ParenthesizedExpression ParenthesizedType
        PostfixExpression PrefixExpression PrimaryConstructor PropertyDeclaration PropertyDelegate RangeExpression
        RealLiteral ReceiverType SecondaryConstructor Setter SimpleIdentifier SourceFile SpreadExpression Statements
        StringLiteral SuperExpression ThisExpression TryExpression TypeAlias TypeArguments TypeConstraint
        TypeConstraints TypeIdentifier TypeParameter TypeParameters TypeTest UserType ValueArgument ValueArguments
        VariableDeclaration WhenCondition WhenEntry WhenExpression WhenSubject WhileStatement WildcardImport
    }
    terms! { Field: Alternative Condition Consequence }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, Kotlin>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, Kotlin>;

#[derive(Default)]
struct Kotlin {
    /// What `this` may mean, each with its label. The innermost is last.
    receivers: Vec<(String, ExprId)>,
    /// The name of the function that is being given arguments, which labels its lambdas.
    callee: String,
    /// A plain `return` leaves the function around the lambda.
    in_lambda: bool,
    /// The class around the code is one of Kotest's.
    in_spec: bool,
    /// The scopes of the class whose members are being declared.
    class_scopes: ClassScopes,
    /// What each `is` proves of its subject, by where the test ends.
    type_tests: FxHashMap<u32, ExprId>,
}

#[derive(Clone, Copy, Default)]
struct ClassScopes {
    /// Holds the nested classes and an enum's entries.
    nested: ScopeId,
    /// For code that has no instance of the class, and sees its companion.
    without_instance: ScopeId,
    /// For code that sees the constructor's parameters.
    initializers: ScopeId,
}

impl OnJvm for Kotlin {}

impl Dialect for Kotlin {
    type Kind = Kind;
    type Field = Field;

    const IMPLICIT_THIS: bool = false;
    const SEES_OUTER_NAMESPACES: bool = false;

    fn lower(this: &mut Lowering, node: Node, want: Want) -> ExprId {
        this.expression(node, want)
    }
}

fn lower(out: &mut Builder) {
    let text = grammar_gaps::bridged(out.text());
    let Some(first) = GRAMMAR.parse(&text, 0, &out.budget) else { return };
    let plain = grammar_gaps::without_ambiguity(&text, first.root());
    let second = plain.as_ref().and_then(|plain| GRAMMAR.parse(plain, 0, &out.budget));
    let tree = second.filter(|second| second.broken.len() <= first.broken.len()).unwrap_or(first);
    out.adopt(&tree);
    if plain.is_some() {
        grammar_gaps::misread_keywords(tree.root()).for_each(|keyword| out.mark_broken(keyword.start()));
    }
    Lowering::new(out, Place::Namespace).expr(tree.root());
}

fn word(name: Node<'_>) -> Word<'_> {
    unquoted(name.word())
}

/// The name that a declaration gives.
fn name_of(node: Node<'_>) -> Option<Word<'_>> {
    node.child(Kind::SimpleIdentifier).or(node.child(Kind::TypeIdentifier)).map(word)
}

fn modifiers(node: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    node.all(Kind::Modifiers).flat_map(Node::children)
}

fn has_modifier(node: Node, modifier: &str) -> bool {
    modifiers(node).any(|written| written.text() == modifier)
}

/// What stands after a node's `=`.
fn assigned(node: Node<'_>) -> Option<Node<'_>> {
    node.parts().skip_while(|part| part.text() != "=").nth(1)
}
