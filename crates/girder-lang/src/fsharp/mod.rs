//! F#.
//!
//! A dotted path is sought as one name. So `List.sum` is the project's where some module `List` in scope has it, and
//! otherwise the library's, as the compiler has it.
//!
//! # Known gaps
//!
//! - Values have no types, so a call on one is unknown, but for a plain member of `this` in a type with no base class.
//! - Overloads are not told apart.
//! - A library that is opened later is taken not to hide a name of the project's.
//! - The custom operations of a computation expression are taken for functions.
//! - A standard operator that another file defines anew is no call.
//! - What a C# project of the same solution defines counts as outside.
//! - A signature file hides nothing, and its members are not outlined.

mod bindings;
mod disguise;
mod expressions;
mod members;
mod modules;
mod names;
mod patterns;
mod projects;
mod shapes;
mod testing;
#[cfg(test)]
mod tests;
mod types;

use std::sync::LazyLock;

use girder_model::{ExprId, Semantics};

use crate::budget::Budget;
use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::family::Family;
use crate::lowering::{self, CONSTRUCTOR, Dialect, Place};
use crate::syntax::{Grammar, Tree};
use crate::{Depth, Indirection, Language, Spelling, Words, dotnet};

pub(crate) static DIALECTS: &[&Language] = &[&IMPLEMENTATION, &SIGNATURE];

const FSHARP: Language = Language {
    name: "fsharp",
    depth: Depth::Scoped,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        module_loaders: Words("CreateInstance GetTypes"),
        program_starters: &[("Process", Words("Start"))],
        calls_into: Words("csharp vbnet"),
        ..Indirection::NONE
    },
    test_frameworks: &["xUnit", "NUnit", "MSTest", "Expecto"],
    is_manifest: dotnet::is_project,
    is_test_file: dotnet::is_test_file,
    runner: testing::commands,
    ..Language::BASIC
};

static IMPLEMENTATION: Language =
    Language { extensions: &["fs", "fsx"], interpreters: &["fsharpi"], lower: |out| lower(out, false), ..FSHARP };
static SIGNATURE: Language = Language { extensions: &["fsi"], lower: |out| lower(out, true), ..FSHARP };

const SEMANTICS: Semantics = Semantics {
    constructors: &[CONSTRUCTOR],
    virtual_methods: true,
    open_globals: true,
    namespaces: true,
    ..Semantics::BASIC
};

static FAMILY: Family = Family::new("fsharp", SEMANTICS, projects::layout);

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "abstract and as assert base begin class const default delegate do done downcast downto elif else end \
     exception extern false finally fixed for fun function global if in inherit inline interface internal lazy \
     let match member module mutable namespace new null of open or override private public rec return static \
     struct then to true try type upcast use val void when while with yield";

const FORKS: Forks = Forks {
    conditionals: Words("if_expression"),
    switches: Words("match_expression function_expression"),
    arms: Words("rule elif_expression"),
    loops: Words("for_expression while_expression short_comp_expression"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> = LazyLock::new(|| grammar(tree_sitter_fsharp::LANGUAGE_FSHARP.into()));
static SIGNATURE_GRAMMAR: LazyLock<Grammar<Kind, Field>> =
    LazyLock::new(|| grammar(tree_sitter_fsharp::LANGUAGE_SIGNATURE.into()));

fn grammar(language: tree_sitter::Language) -> Grammar<Kind, Field> {
    let strings = Words("verbatim_string triple_quoted_string bytearray verbatim_bytearray");
    Grammar::new(language, &FORKS).with_strings(strings, Words("format_string_eval")).with_comments(Words("xml_doc"))
}

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AccessModifier ActivePattern ActivePatternOpName AdditionalConstrDefn AndBang AnonTypeDefn ApplicationExpression
        ArgumentPatterns AsPattern AtomicType Attribute AttributePattern Attributes CeExpression ClassAsReference
        ClassInheritsDecl CompilerDirectiveDecl ConjunctPattern ConsPattern Const CurriedSpec DeclarationExpression
        DelegateTypeDefn DisjunctPattern DotExpression EnumTypeCase EnumTypeCases EnumTypeDefn Error ExceptionDefinition
        ExternBinding FieldInitializer FieldPattern File ForExpression FsiDirectiveDecl FunExpression
        FunctionDeclarationLeft FunctionExpression FunctionOrValueDefn GenericType Identifier IdentifierPattern
        ImportDecl InfixExpression InfixOp InterfaceImplementation InterfaceTypeDefn ArrayPattern ListPattern
        LongIdentifier LongIdentifierOrOp MemberDefn MemberSignature MethodOrPropDefn ModuleAbbrev ModuleDefn NamedField
        NamedFieldPattern NamedModule Namespace ObjectExpression OpIdentifier OptionalPattern ParenExpression
        ParenPattern PostfixType PrefixOp PrefixedExpression PreprocElse PreprocIf PreprocInactive PreprocLine
        PrimaryConstrArgs PropertyAccessor PropertyOrIdent RecordField RecordFields RecordPattern RecordTypeDefn
        RepeatPattern Rule SequentialExpression ShortCompExpression SimpleType TupleExpression TypeAbbrevDefn
        TypeCheckPattern TypeDefinition TypeExtension TypeExtensionElements TypeName TypecastExpression TypedExpression
        TypedPattern UnionTypeCase UnionTypeCases UnionTypeDefn ValueDeclaration ValueDeclarationLeft ValueDefinition
    }
    terms! { Field: Args Base Body Condition ExceptionName Field In Instance Method Name Pattern TypeName }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, FSharp>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, FSharp>;

#[derive(Default)]
struct FSharp {
    names: names::Names,
    /// The files that a script loads, by the name of the module that each is unless it says otherwise.
    loaded: Vec<(String, ExprId)>,
    /// How many modules are around the code.
    module_depth: usize,
    /// The code is in a module or namespace whose names are all known from its start.
    is_recursive: bool,
    /// How many `#if` directives are around the code.
    conditions: usize,
    /// The file names no module or namespace.
    is_script: bool,
    is_signature: bool,
    uses_expecto: bool,
}

impl Dialect for FSharp {
    type Kind = Kind;
    type Field = Field;

    const IMPLICIT_THIS: bool = false;

    fn lower(this: &mut Lowering, node: Node, _: Want) -> ExprId {
        this.expression(node);
        ExprId::UNKNOWN
    }
}

/// Where the grammar misses the end of a declaration it reports nothing, and reads the next one's keyword as a name.
fn parse<'s>(grammar: &Grammar<Kind, Field>, text: &'s str, budget: &Budget) -> Option<Tree<'s, Kind, Field>> {
    let mut tree = grammar.parse(text, 0, budget)?;
    let is_keyword = |name: &Node| matches!(name.text(), "member" | "override" | "interface" | "let" | "module");
    let misread = tree.root().descendants().filter(|node| node.is(Kind::Identifier)).filter(is_keyword);
    let misread: Vec<u32> = misread.map(Node::start).collect();
    tree.broken.extend(misread);
    Some(tree)
}

fn lower(out: &mut Builder, is_signature: bool) {
    let (text, grammar) = (out.text(), if is_signature { &SIGNATURE_GRAMMAR } else { &GRAMMAR });
    let shown = if is_signature { disguise::without_members(text) } else { text.into() };
    let Some(tree) = parse(grammar, &shown, &out.budget) else { return };
    let disguised = (!tree.broken.is_empty()).then(|| disguise::simplified(&shown)).flatten();
    let retried = disguised.as_deref().and_then(|text| parse(grammar, text, &out.budget));
    let tree = retried.filter(|retried| retried.broken.len() < tree.broken.len()).unwrap_or(tree);
    out.adopt(&tree);
    let mut lowering = Lowering::new(out, Place::File);
    (lowering.state.is_signature, lowering.state.uses_expecto) = (is_signature, text.contains("Expecto"));
    lowering.source_file(tree.root());
}
