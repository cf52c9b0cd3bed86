//! Swift.
//!
//! Top-level names are globals, which a file sees in its own target and in those that it imports. An extension is
//! both a part of its type and a block that is found by its members' names, since the type may be from outside.
//!
//! # Known gaps
//!
//! - Operators, subscripts and `callAsFunction` have no call sites, and macros are not expanded.
//! - An extension's `where` clause types its code, and does not decide whether its members apply.
//! - Overloads that differ only in their result or in `async` are all possible, and so is every branch of an `#if`.
//! - A method that only a protocol's extension has is dispatched as a requirement is.
//! - What a type inherits is unknown once it has about sixty extensions.
//! - Xcode projects are not read: the files outside any package's targets see each other.

mod chains;
mod declarations;
mod disguise;
mod expressions;
mod members;
mod patterns;
mod runner;
mod statements;
mod targets;
#[cfg(test)]
mod tests;
mod types;

use std::sync::LazyLock;

use girder_model::{ExprId, ScopeId, Semantics};
use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::family::Family;
use crate::lowering::{self, CONSTRUCTOR, Dialect, Place};
use crate::syntax::{Grammar, Word};
use crate::{Depth, Indirection, Language, Spelling, Words};

pub(crate) static DIALECTS: &[&Language] = &[&SWIFT];

static SWIFT: Language = Language {
    name: "swift",
    depth: Depth::Typed,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        module_loaders: Words("NSClassFromString"),
        program_starters: &[("Process", Words("run launch"))],
        calls_into: Words("c"),
        ..Indirection::NONE
    },
    test_frameworks: &["XCTest", "Swift Testing"],
    extensions: &["swift"],
    interpreters: &["swift"],
    lower,
    is_manifest: |name| name == targets::MANIFEST,
    is_test_file: runner::is_test_file,
    runner: runner::commands,
    ..Language::BASIC
};

const SEMANTICS: Semantics = Semantics {
    constructors: &[CONSTRUCTOR],
    call_operator: "_called",
    root_type: Some("Any"),
    // A text literal can stand for many types, so `String` gets no special treatment.
    text_type: "",
    tuple_type: Some("_Tuple"),
    virtual_methods: true,
    overloading: true,
    named_arguments: true,
    open_globals: true,
    namespaces: true,
    open_types: true,
    labelled_arguments: true,
    separate_statics: true,
    private_to_file: true,
    imported_extensions: true,
    private_reach: targets::SEES_INTERNALS,
    widening: true,
    ..Semantics::BASIC
};

static FAMILY: Family =
    Family::new("swift", SEMANTICS, |files, manifests| Box::new(targets::Targets::new(files, manifests)))
        .with_prelude(&SWIFT, include_str!("prelude.txt"));

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "as break case catch class continue default defer deinit do else enum extension fallthrough false fileprivate \
     for func guard if import in init inout internal is let nil operator private protocol public repeat rethrows \
     return self Self static struct subscript super switch throw throws true try typealias var where while";

const FORKS: Forks = Forks {
    conditionals: Words("if_statement guard_statement ternary_expression"),
    switches: Words("switch_statement"),
    arms: Words("switch_entry catch_block"),
    loops: Words("for_statement while_statement repeat_while_statement"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> = LazyLock::new(|| {
    Grammar::new(tree_sitter_swift::LANGUAGE.into(), &FORKS).with_strings(
        Words("line_string_literal multi_line_string_literal regex_literal"),
        Words("interpolated_expression"),
    )
});

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AdditiveExpression ArrayLiteral ArrayType AsExpression AsOperator Assignment AssociatedtypeDeclaration Attribute
        AvailabilityCondition AwaitExpression BinLiteral BitwiseOperation BooleanLiteral CallExpression CallSuffix
        CaptureList CatchBlock CheckExpression ClassDeclaration ComparisonExpression ComputedProperty
        ConjunctionExpression ConstructorExpression ConstructorSuffix ConsumeExpression ControlTransferStatement
        DeinitDeclaration DictionaryLiteral DictionaryType Directive DirectlyAssignableExpression DisjunctionExpression
        DoStatement Else EnumEntry EnumTypeParameters EqualityExpression ExistentialType ForStatement FunctionBody
        FunctionDeclaration FunctionType GuardStatement HexLiteral Identifier IfStatement ImportDeclaration
        InfixExpression InheritanceConstraint InheritanceSpecifier InitDeclaration IntegerLiteral InterpolatedExpression KeyPathExpression
        LambdaFunctionType LambdaFunctionTypeParameters LambdaLiteral LineStringLiteral MacroDeclaration MacroInvocation
        Metatype Modifiers MultiLineStringLiteral MultiplicativeExpression NavigationExpression NavigationSuffix
        NilCoalescingExpression NilLiteral OctLiteral OpaqueType OpenEndRangeExpression OpenStartRangeExpression
        OperatorDeclaration OptionalType Parameter ParameterModifiers Pattern PostfixExpression
        PrecedenceGroupDeclaration PrefixExpression PropertyDeclaration ProtocolCompositionType ProtocolDeclaration
        ProtocolFunctionDeclaration ProtocolPropertyDeclaration ProtocolPropertyRequirements RangeExpression
        RawStringLiteral RealLiteral RepeatWhileStatement SelfExpression SimpleIdentifier SourceFile Statements
        SubscriptDeclaration SuperExpression SwitchEntry SwitchPattern SwitchStatement TernaryExpression TryExpression
        TryOperator TupleExpression TupleType TupleTypeItem TypeAnnotation TypeArguments TypeConstraints TypeIdentifier
        TypeModifiers TypeParameters TypealiasDeclaration UnsafeExpression UserType ValueArgument ValueArgumentLabel
        ValueArguments ValueBindingPattern WhereClause WhileStatement WillsetDidsetBlock
    }
    terms! { Field:
        Body BoundIdentifier Collection Condition DeclarationKind DefaultValue Expr ExternalName Item Key Name
        ReferenceSpecifier Value
    }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, Swift>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, Swift>;

#[derive(Default)]
struct Swift {
    /// The types and extensions around the code, outermost first.
    owners: Vec<Owner>,
    is_static: bool,
    /// The type that is wanted of the innermost closure, which `$0` is a parameter of.
    closure: Option<ExprId>,
    /// The arguments, by call and position, whose types come from what the call expects. For `.red`, its name as text.
    inferred_arguments: FxHashMap<(ExprId, usize), ExprId>,
    imports_tests: bool,
}

#[derive(Clone, Copy)]
struct Owner {
    /// `self`, with all that a `where` clause says of it.
    this: ExprId,
    /// Where a bare name may mean a member of the instance.
    instance_scope: ScopeId,
    /// That of the members which state none.
    access: Access,
    is_protocol: bool,
    may_hold_tests: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    File,
    Module,
    Public,
}

impl Dialect for Swift {
    type Kind = Kind;
    type Field = Field;

    /// Static code and the code of instances see different members.
    const IMPLICIT_THIS: bool = false;

    fn lower(this: &mut Lowering, node: Node, want: Want) -> ExprId {
        let value = this.expression(node, want);
        match want {
            // The choice of an overload cannot wait for a type that depends on it.
            Want::Argument(call, at) if let Some(&known) = this.state.inferred_arguments.get(&(call, at)) => known,
            Want::Argument(..) if !node.is(Kind::LambdaLiteral) => this.unwrapped(value),
            _ => value,
        }
    }
}

fn lower(out: &mut Builder) {
    let text = out.text();
    let Some(shown) = disguise::disguised(text) else { return Lowering::file(out, &GRAMMAR, Place::Namespace) };
    let Some(mut tree) = GRAMMAR.parse_disguised(text, &shown, &out.budget) else { return };
    // A change to what is hidden is a change too.
    if out.wants_tokens() {
        tree.parsed = GRAMMAR.parse(text, 0, &Budget::default()).and_then(|written| written.parsed).or(tree.parsed);
    }
    out.adopt(&tree);
    Lowering::new(out, Place::Namespace).expr(tree.root());
}

/// A name without its backticks.
fn word(name: Node<'_>) -> Word<'_> {
    match name.text().strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
        Some(text) => Word { text, at: name.start() + 1 },
        None => name.word(),
    }
}

fn modifiers(node: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    node.all(Kind::Modifiers).flat_map(Node::children).chain(node.all(Kind::Attribute))
}

fn has_modifier(node: Node, modifier: &str) -> bool {
    modifiers(node).any(|written| written.text() == modifier)
}

fn attribute_name(attribute: Node<'_>) -> &str {
    attribute.child(Kind::UserType).and_then(|name| name.all(Kind::TypeIdentifier).last()).map_or("", Node::text)
}

fn attribute_names(node: Node<'_>) -> impl Iterator<Item = &str> + Clone {
    modifiers(node).filter(|one| one.is(Kind::Attribute)).map(attribute_name)
}

/// The label that the resolver knows an argument or a parameter by. `unlabelled` counts those without one.
fn label(written: Option<&str>, unlabelled: &mut usize) -> String {
    written.filter(|&label| label != "_").map(str::to_owned).unwrap_or_else(|| {
        *unlabelled += 1;
        format!("_{}", *unlabelled - 1)
    })
}
