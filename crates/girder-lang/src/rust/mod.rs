//! Rust.
//!
//! `&T` is `T`, with a note of how it is held where that is written. Macros are not expanded: their arguments and bodies are read as code.
//!
//! `docs/accuracy.md` lists the known gaps.

mod attributes;
mod expressions;
mod imports;
mod items;
mod macros;
mod modules;
mod patterns;
mod plain_arguments;
mod runner;
mod targets;
#[cfg(test)]
mod tests;
mod token_trees;
mod types;

use std::sync::LazyLock;

use girder_model::{Ancestry, ClassId, Layout, Manifest, Prelude, Rules, ScopeId, Semantics, SourceFile};

use rustc_hash::FxHashMap;

use self::macros::MacroItem;
use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::prelude::Preludes;
use crate::runner::flagged;
use crate::syntax::{self, Grammar};
use crate::{Depth, Indirection, Language, Preload, Spelling, Words, paths};

pub(crate) static DIALECTS: &[&Language] = &[&RUST];

pub(crate) static RUST: Language = Language {
    name: "rust",
    depth: Depth::Typed,
    spelling: &SPELLING,
    conventions: patterns::find,
    test_frameworks: &["cargo test"],
    rules: &RustRules,
    indirection: &INDIRECTION,
    extensions: &["rs"],
    lower,
    is_manifest: |name| name == "Cargo.toml",
    manifest_fault: crate::manifest_faults::in_toml,
    package: targets::described,
    requirements: targets::requirements,
    runner: runner::commands,
    tests_in: |file, _| flagged(file, true),
    is_test_file: |path| paths::is_under_any(path, &["tests", "benches"]) || paths::file_name(path) == "tests.rs",
    has_formatter_rules: true,
    ..Language::BASIC
};

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else enum extern false final fn for gen \
     if impl in let loop macro match mod move mut override priv pub ref return self Self static struct super \
     trait true try type typeof unsafe unsized use virtual where while yield _";

const FORKS: Forks = Forks {
    conditionals: Words("if_expression"),
    switches: Words("match_expression"),
    arms: Words("match_arm"),
    loops: Words("for_expression while_expression loop_expression"),
};

const INDIRECTION: Indirection = Indirection {
    program_starters: &[
        ("Command", Words("spawn output status cargo_bin")),
        ("assert_cmd", Words("assert")),
        ("trybuild", Words("compile_fail pass")),
    ],
    // A build script decides what its whole package compiles to.
    preload: |path| (paths::file_name(path) == "build.rs").then_some(Preload::Package),
    calls_into: Words("c"),
    ..Indirection::NONE
};

struct RustRules;

impl Rules for RustRules {
    fn family(&self) -> &'static str {
        "rust"
    }

    fn semantics(&self) -> &Semantics {
        &Semantics {
            ancestry: Ancestry::BreadthFirst,
            constructors: &["@new"],
            call_operator: "@call",
            deref_target: Some("Target"),
            text_type: "str",
            extensions: true,
            variant_calls: true,
            imports_names_only: true,
            ..Semantics::BASIC
        }
    }

    fn layout(&self, files: &[SourceFile], manifests: &[Manifest]) -> Box<dyn Layout> {
        Box::new(modules::Crates::new(files, manifests))
    }

    fn prelude_of(&self, package: &str, submodule: &str) -> Option<usize> {
        // Most of the standard library is described once, in the global scope, whatever module it is named through.
        PRELUDES.position(if (package, submodule) == ("std", "") { "" } else { package }, submodule)
    }

    fn prelude(&self, position: usize) -> Prelude {
        PRELUDES.get(position, &RUST)
    }
}

static PRELUDES: LazyLock<Preludes> = LazyLock::new(|| Preludes::new(include_str!("prelude.txt"), "//- "));
static GRAMMAR: LazyLock<Grammar<Kind, Field>> =
    LazyLock::new(|| Grammar::new(tree_sitter_rust::LANGUAGE.into(), &FORKS));

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AbstractType ArrayExpression ArrayType AssignmentExpression AssociatedType AsyncBlock Attribute AttributeItem
        AwaitExpression BinaryExpression Block BooleanLiteral BoundedType BracketedType BreakExpression CallExpression
        CapturedPattern CharLiteral ClosureExpression ConstBlock ConstItem ContinueExpression Crate DynamicType
        ElseClause EnumItem EnumVariant ExpressionStatement ExternCrateDeclaration FieldDeclaration
        FieldDeclarationList FieldExpression FieldInitializer FieldPattern FloatLiteral ForExpression ForeignModItem
        FunctionItem FunctionModifiers FunctionSignatureItem FunctionType GenericFunction GenericType
        GenericTypeWithTurbofish HigherRankedTraitBound Identifier IfExpression ImplItem IndexExpression
        InnerAttributeItem IntegerLiteral Label LetCondition LetDeclaration Lifetime LoopExpression MacroDefinition
        MacroInvocation MacroRule MatchExpression ModItem MutPattern MutableSpecifier NeverType OrPattern OrderedFieldDeclarationList
        Parameter ParenthesizedExpression PointerType PrimitiveType QualifiedType RangeExpression RawStringLiteral
        RefPattern ReferenceExpression ReferencePattern ReferenceType RemainingFieldPattern RemovedTraitBound
        ReturnExpression ScopedIdentifier ScopedTypeIdentifier ScopedUseList SelfParameter ShorthandFieldInitializer
        SlicePattern StaticItem StringContent StringLiteral StructExpression StructItem StructPattern Super TokenTree
        TraitBounds TraitItem TryExpression TupleExpression TuplePattern TupleStructPattern TupleType TypeBinding
        TypeCastExpression TypeIdentifier TypeItem TypeParameter UnaryExpression UnionItem UnitExpression UnitType
        UnsafeBlock UseAsClause UseDeclaration UseList UseWildcard VisibilityModifier WhereClause WhileExpression
    }
    terms! { Field:
        Alias Alternative Argument Arguments Body Bounds Condition Consequence DefaultType Element Field Function Left
        Length List Macro Name Operator Parameters Path Pattern ReturnType Right Trait Type TypeArguments
        TypeParameters Value
    }
}
use terms::{Field, Kind};

type Node<'t> = syntax::Node<'t, Kind, Field>;

struct Lowering<'b, 's> {
    out: &'b mut Builder<'s>,
    /// The file's scope and the inline modules around the code, outermost first, with their folder names.
    modules: Vec<(ScopeId, String)>,
    /// The trait or `impl` whose members are being lowered.
    container: Option<ClassId>,
    /// What the enclosing function is declared to return.
    returns: Want,
    /// How many macros the code is inside.
    macro_depth: u8,
    /// What the body of each of this file's macros binds, by the macro's name.
    macro_items: FxHashMap<String, Vec<MacroItem>>,
    /// The macro whose arguments are being lowered. A few well-known ones change what their items mean.
    inside_macro: String,
}

fn lower(out: &mut Builder) {
    let Some(mut tree) = token_trees::parse(out.text(), 0, &out.budget) else { return };
    // A digest reads the parser's own tree, which must then have everything.
    if out.wants_tokens() && tree.is_excerpt {
        let Some(whole) = GRAMMAR.parse(out.text(), 0, &out.budget) else { return };
        tree.parsed = whole.parsed;
    }
    out.adopt(&tree);
    let modules = vec![(ScopeId::FILE, String::new())];
    let mut lowering = Lowering {
        out,
        modules,
        container: None,
        returns: Want::Anything,
        macro_depth: 0,
        macro_items: FxHashMap::default(),
        inside_macro: String::new(),
    };
    lowering.statements(tree.root(), Want::Anything);
}

/// The last name in a path or a type: `Cart` in `&shop::Cart<T>`.
fn last_name(node: Node<'_>) -> &str {
    match node.kind() {
        Kind::ScopedIdentifier | Kind::ScopedTypeIdentifier => node.field_text(Field::Name),
        Kind::GenericType | Kind::ReferenceType => node.field(Field::Type).map_or("", last_name),
        Kind::DynamicType | Kind::BoundedType => node.first().map_or("", last_name),
        Kind::ArrayType => "Slice",
        Kind::PointerType => "Pointer",
        Kind::Identifier | Kind::TypeIdentifier | Kind::PrimitiveType => node.text(),
        _ => "",
    }
}
