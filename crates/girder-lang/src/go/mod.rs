//! Go.
//!
//! Pointers are erased, so `*T` is `T`.
//!
//! `docs/accuracy.md` lists the known gaps.

mod constraints;
mod declarations;
mod expressions;
mod modules;
mod patterns;
mod runner;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use girder_model::{Ancestry, Layout, Manifest, Prelude, Rules, Semantics, SourceFile, Spaces};

use crate::builder::Builder;
use crate::complexity::Forks;
use crate::prelude::Preludes;
use crate::runner::flagged;
use crate::syntax::{self, Grammar};
use crate::{Depth, Indirection, Language, Package, Spelling, Words, paths};

pub(crate) static DIALECTS: &[&Language] = &[&GO];

pub(crate) static GO: Language = Language {
    name: "go",
    depth: Depth::Typed,
    spelling: &SPELLING,
    conventions: patterns::find,
    test_frameworks: &["go test"],
    rules: &GoRules,
    indirection: &INDIRECTION,
    extensions: &["go"],
    lower,
    is_manifest: |name| name == "go.mod",
    manifest_fault: |_, text| modules::module_path(text).is_none().then(|| "no `module` line".to_owned()),
    package: |_, text| Some(Package { name: modules::module_path(text)?.to_owned(), ..Package::default() }),
    requirements: |_, text| modules::requirements(text),
    runner: runner::commands,
    tests_in: |file, _| {
        flagged(file, file.path.ends_with("_test.go") && !paths::is_under_any(file.path, &["testdata"]))
    },
    is_test_file: |path| path.ends_with("_test.go") || paths::is_under_any(path, &["testdata"]),
    has_formatter_rules: true,
    ..Language::BASIC
};

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "break case chan const continue default defer else fallthrough for func go goto if import interface map \
     package range return select struct switch type var _";

const FORKS: Forks = Forks {
    conditionals: Words("if_statement"),
    switches: Words("expression_switch_statement type_switch_statement select_statement"),
    arms: Words("expression_case type_case communication_case default_case"),
    loops: Words("for_statement"),
};

const INDIRECTION: Indirection = Indirection {
    protocol_methods: Words(
        "Error Unwrap Is As String GoString Format Read Write Close Seek ReadAt WriteAt ReadFrom WriteTo \
         ReadByte WriteByte ReadRune WriteString Flush Len Less Swap Push Pop Set Scan Value Deadline Done \
         Err Open Stat Readdir ReadDir ServeHTTP RoundTrip Header WriteHeader Hijack Accept Addr Lock Unlock \
         Timeout Temporary MarshalJSON UnmarshalJSON MarshalText UnmarshalText MarshalBinary UnmarshalBinary \
         MarshalYAML UnmarshalYAML MarshalXML UnmarshalXML GobEncode GobDecode LogValue Equal IsZero Generate",
    ),
    program_starters: &[("os/exec", Words("Command CommandContext"))],
    folder_loads_as_one: true,
    calls_into: Words("c"),
    ..Indirection::NONE
};

struct GoRules;

impl Rules for GoRules {
    fn family(&self) -> &'static str {
        "go"
    }

    fn semantics(&self) -> &Semantics {
        &Semantics {
            ancestry: Ancestry::BreadthFirst,
            constructors: &[],
            call_operator: "@call",
            text_type: "string",
            structural_interfaces: true,
            extensions: true,
            extensions_stay_in_package: true,
            ..Semantics::BASIC
        }
    }

    fn layout(&self, files: &[SourceFile], manifests: &[Manifest]) -> Box<dyn Layout> {
        Box::new(modules::Packages::new(files, manifests))
    }

    fn prelude_of(&self, package: &str, submodule: &str) -> Option<usize> {
        PRELUDES.position(package, submodule)
    }

    fn prelude(&self, position: usize) -> Prelude {
        PRELUDES.get(position, &GO)
    }
}

static PRELUDES: LazyLock<Preludes> = LazyLock::new(|| Preludes::new(include_str!("prelude.txt"), "//- "));
static GRAMMAR: LazyLock<Grammar<Kind, Field>> =
    LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE.into(), &FORKS));

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        ArrayType BinaryExpression Block CallExpression ChannelType CommunicationCase CompositeLiteral
        ConstDeclaration ConstSpec DefaultCase ExpressionCase ExpressionList ExpressionSwitchStatement False
        FloatLiteral ForStatement FuncLiteral FunctionDeclaration FunctionType GenericType Identifier IfStatement
        ImplicitLengthArrayType ImportSpec IndexExpression IntLiteral InterfaceType InterpretedStringLiteral Iota
        KeyedElement LiteralElement LiteralValue MapType MethodDeclaration MethodElem Nil PackageClause ParameterList
        ParenthesizedExpression ParenthesizedType PointerType QualifiedType RangeClause RawStringLiteral
        ReceiveStatement RuneLiteral SelectorExpression ShortVarDeclaration SliceExpression SliceType StructType True
        TypeAlias TypeAssertionExpression TypeCase TypeConstraint TypeConversionExpression TypeDeclaration TypeElem
        TypeIdentifier TypeSpec TypeSwitchStatement UnaryExpression VarDeclaration VarSpec VariadicArgument
        VariadicParameterDeclaration
    }
    terms! { Field:
        Alias Arguments Body Element Field Function Index Initializer Key Left Length Name Operand Operator Package
        Parameters Path Receiver Result Right Type TypeArguments TypeParameters Value
    }
}
use terms::{Field, Kind};

type Node<'t> = syntax::Node<'t, Kind, Field>;

/// Go has one namespace.
const NAMES: Spaces = Spaces::VALUE.union(Spaces::TYPE);
const SELECTED: Spaces = NAMES.union(Spaces::FIELD).union(Spaces::METHOD);

struct Lowering<'b, 's> {
    out: &'b mut Builder<'s>,
}

fn lower(out: &mut Builder) {
    let Some(tree) = GRAMMAR.parse(out.text(), 0, &out.budget) else { return };
    out.adopt(&tree);
    out.header.is_dormant = constraints::is_constrained_to_another_build(out.text());
    Lowering { out }.visit_children(tree.root());
}

/// The name in a type: `Cart` in `*shop.Cart[T]`.
fn type_name(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        Kind::TypeIdentifier => Some(node),
        Kind::QualifiedType => node.field(Field::Name),
        Kind::PointerType | Kind::GenericType | Kind::ParenthesizedType | Kind::TypeElem => type_name(node.first()?),
        _ => None,
    }
}
