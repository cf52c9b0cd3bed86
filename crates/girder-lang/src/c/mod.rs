//! C and C++, which are one family since they share headers.
//!
//! The preprocessor's part is done here: the parser is shown no directive, and few macros.

mod conditionals;
mod declarations;
mod disguise;
mod expressions;
mod functions;
mod includes;
mod macros;
mod plain;
mod platforms;
#[cfg(all(test, feature = "cpp"))]
mod tests;
mod tokens;
mod types;

use std::sync::LazyLock;

use girder_model::{BindingFlags, ExprId, RegionKinds, ScopeId, Semantics, Spaces};
use rustc_hash::FxHashSet;

use self::conditionals::{Dormancy, Fate};
use self::tokens::{Class, Token, span_of};
use crate::builder::{Builder, Exprs, Want};
use crate::complexity::Forks;
use crate::family::Family;
use crate::lowering::{self, CONSTRUCTOR, Dialect, Place};
use crate::runner::flagged;
use crate::syntax::{Grammar, Tree};
use crate::{Depth, Indirection, Language, Spelling, Words, paths};

pub(crate) static DIALECTS: &[&Language] = &[
    &C_SOURCE,
    &C_HEADER,
    #[cfg(feature = "cpp")]
    &cpp::SOURCE,
    #[cfg(feature = "cpp")]
    &cpp::HEADER,
];

const EITHER: Language = Language {
    name: "c",
    depth: Depth::Typed,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        module_loaders: Words("dlsym GetProcAddress"),
        program_starters: &[("", Words("system popen execv execvp execve posix_spawn"))],
        ..Indirection::NONE
    },
    test_frameworks: &["Unity", "cmocka", "Check", "Criterion"],
    tests_in: |file, _| flagged(file, is_test_file(file.path)),
    is_test_file,
    ..Language::BASIC
};

static C_SOURCE: Language = Language { extensions: &["c"], lower: |out| lower(out, &GRAMMAR, C::default()), ..EITHER };
static C_HEADER: Language = Language {
    extensions: &["h"],
    #[cfg(feature = "cpp")]
    rival: Some(crate::Rival { language: &cpp::HEADER, is_evident_in: cpp::is_evident_in }),
    lower: |out| lower(out, &GRAMMAR, C { is_header: true, ..C::default() }),
    ..EITHER
};

#[cfg(feature = "cpp")]
mod cpp {
    use super::*;

    const CPP: Language =
        Language { name: "cpp", test_frameworks: &["GoogleTest", "Catch2", "doctest", "Boost.Test"], ..EITHER };

    pub(super) static SOURCE: Language = Language {
        extensions: &["cpp", "cc", "cxx", "c++", "C"],
        lower: |out| lower(out, &GRAMMAR, C { is_cpp: true, ..C::default() }),
        ..CPP
    };
    pub(super) static HEADER: Language = Language {
        extensions: &["hpp", "hh", "hxx", "h++", "ipp", "tpp", "inl"],
        lower: |out| lower(out, &GRAMMAR, C { is_cpp: true, is_header: true, ..C::default() }),
        ..CPP
    };

    static GRAMMAR: LazyLock<Grammar<Kind, Field>> =
        LazyLock::new(|| Grammar::new(tree_sitter_cpp::LANGUAGE.into(), &FORKS));

    /// Whether a line starts as only a line of C++ does.
    pub(super) fn is_evident_in(text: &str) -> bool {
        static ONLY_CPP: LazyLock<regex::Regex> = LazyLock::new(|| {
            let start = r"template\s*<|namespace(\s+[\w:]+)?\s*\{|using\s+namespace\s|class(\s+\w+){1,3}\s*[{:]|struct\s+\w+\s*:\s*\w|(public|private):\s*$|(\w+\s+)*std::|#\s*include\s*<[a-z_]+>";
            regex::Regex::new(&format!(r"(?mR-u)^[ \t]*({start})")).expect("the pattern is valid")
        });
        ONLY_CPP.is_match(text)
    }
}

const SEMANTICS: Semantics = Semantics {
    constructors: &[CONSTRUCTOR],
    call_operator: "operator()",
    text_type: "string",
    virtual_methods: true,
    overloading: true,
    open_globals: true,
    namespaces: true,
    textual_imports: true,
    implicit_conversions: true,
    ..Semantics::BASIC
};

static FAMILY: Family = {
    let family = Family::new("c", SEMANTICS, |files, _| Box::new(includes::Includes::new(files)));
    #[cfg(feature = "cpp")]
    let family = family.with_prelude(&cpp::HEADER, include_str!("prelude.txt"));
    family
};

fn is_test_file(path: &str) -> bool {
    let stem = paths::file_name(path).split('.').next().unwrap_or_default();
    paths::is_under_any(path, &["test", "tests", "unittest", "unittests", "selftests"])
        || stem.split(['_', '-']).any(|word| matches!(word, "test" | "tests" | "unittest"))
        || stem.ends_with("Test")
        || stem.ends_with("Tests")
}

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "auto break case char const continue default do double else enum extern float for goto if inline int long \
     register restrict return short signed sizeof static struct switch typedef union unsigned void volatile while \
     and bool catch class constexpr delete explicit false friend mutable namespace new not nullptr operator or \
     private protected public template this throw true try typename using virtual";

const FORKS: Forks = Forks {
    conditionals: Words("if_statement conditional_expression"),
    switches: Words("switch_statement"),
    arms: Words("case_statement catch_clause"),
    loops: Words("for_statement for_range_loop while_statement do_statement"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> = LazyLock::new(|| Grammar::new(tree_sitter_c::LANGUAGE.into(), &FORKS));

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AbstractArrayDeclarator AbstractFunctionDeclarator AbstractParenthesizedDeclarator AbstractPointerDeclarator
        AbstractReferenceDeclarator AccessSpecifier AliasDeclaration ArgumentList ArrayDeclarator AssignmentExpression
        AttributeDeclaration AttributedDeclarator BaseClassClause BinaryExpression CallExpression CastExpression
        CatchClause CharLiteral ClassSpecifier CompoundLiteralExpression CompoundStatement ConcatenatedString
        ConditionalExpression Declaration DeclarationList Decltype DependentName DependentType EnumSpecifier
        ExpressionStatement False FieldDeclaration FieldExpression FieldIdentifier FieldInitializer FieldInitializerList
        ForRangeLoop ForStatement FriendDeclaration FunctionDeclarator FunctionDefinition Identifier IfStatement
        InitDeclarator InitializerList LambdaCaptureInitializer LambdaExpression NamespaceAliasDefinition
        NamespaceDefinition NamespaceIdentifier NewExpression Null NumberLiteral OperatorCast OperatorName
        OptionalParameterDeclaration ParameterDeclaration ParameterList ParameterPackExpansion ParenthesizedDeclarator
        ParenthesizedExpression PlaceholderTypeSpecifier PointerDeclarator PointerExpression PrimitiveType
        PureVirtualClause QualifiedIdentifier RawStringLiteral RefQualifier ReferenceDeclarator ReturnStatement
        SizedTypeSpecifier SizeofExpression StorageClassSpecifier StringLiteral StructSpecifier
        StructuredBindingDeclarator SubscriptExpression SwitchStatement TemplateDeclaration TemplateFunction
        TemplateInstantiation TemplateMethod TemplateType This TrailingReturnType TranslationUnit True TryStatement
        TypeDefinition TypeDescriptor TypeIdentifier TypeQualifier UnaryExpression UnionSpecifier UpdateExpression
        UsingDeclaration VariadicDeclarator VariadicParameter VariadicParameterDeclaration WhileStatement
    }
    terms! { Field:
        Argument Arguments Body Captures Declarator DefaultType DefaultValue Field Function Index Indices Initializer
        Left Name Operator Parameters Placement Right Scope Type Value
    }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, C>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, C>;

/// Where variables and functions are sought.
const VALUES: Spaces = Spaces::FIELD.union(Spaces::METHOD);

#[derive(Default)]
struct C {
    is_cpp: bool,
    is_header: bool,
    /// Runs of hidden tokens, the next one last.
    unscanned: Vec<Run>,
    /// Macro calls that stand for the headers of functions, the next one last.
    macro_headers: Vec<Vec<Token>>,
    /// The header of the declaration being lowered.
    template: Template,
    /// The names of those that the file has opened.
    namespaces: FxHashSet<String>,
    static_prototypes: FxHashSet<String>,
    dormancy: Dormancy,
}

/// Tokens that the parser is not shown.
struct Run {
    tokens: Vec<Token>,
    is_plain: bool,
}

impl Run {
    fn loose(tokens: &[Token]) -> Self {
        Self { tokens: tokens.to_vec(), is_plain: false }
    }

    fn start(&self) -> u32 {
        span_of(&self.tokens).start
    }
}

#[derive(Default)]
struct Template {
    start: Option<u32>,
    parameters: Exprs,
}

impl C {
    /// No other file sees into a C source, so its many static names need not be published.
    fn outermost(&self) -> Place {
        if self.is_cpp || self.is_header { Place::Namespace } else { Place::File }
    }
}

impl Dialect for C {
    type Kind = Kind;
    type Field = Field;

    fn lower(this: &mut Lowering, node: Node, want: Want) -> ExprId {
        this.expression(node, want)
    }
}

fn has_specifier(node: Node, word: &str) -> bool {
    node.parts()
        .any(|part| matches!(part.kind(), Kind::StorageClassSpecifier | Kind::TypeQualifier) && part.text() == word)
}

/// An error may swallow the functions after it. These are the insides of those, for the parser to go without.
fn lost_bodies<'t>(tree: &Tree<Kind, Field>, bodies: impl Iterator<Item = &'t [Token]>) -> Vec<&'t [Token]> {
    if tree.broken.is_empty() {
        return Vec::new();
    }
    let functions = tree.root().descendants().filter(|node| node.is(Kind::FunctionDefinition));
    let found: FxHashSet<_> =
        functions.filter_map(|node| node.field(Field::Body)).map(|it| (it.start(), it.end())).collect();
    let lost = bodies.filter(|body| body.len() > 2 && !found.contains(&(span_of(body).start, span_of(body).end)));
    lost.map(|body| &body[1..body.len() - 1]).collect()
}

fn lower(out: &mut Builder, grammar: &Grammar<Kind, Field>, mut state: C) {
    let text = out.text();
    let lexed = tokens::lex(text);
    let fates = conditionals::fates(text, &lexed, state.is_cpp, &out.budget);
    let directives = || lexed.directives.iter().map(|directive| &lexed.in_directives[directive.tokens.clone()]);
    let comments = lexed.regions.iter().filter(|region| region.kinds == RegionKinds::COMMENT);
    let mut hidden: Vec<_> = directives().map(span_of).chain(comments.map(|comment| comment.span)).collect();
    hidden.extend(&lexed.continuations);
    let (mut parsed, mut rest) = (Vec::with_capacity(lexed.code.len()), &lexed.code[..]);
    for alike in fates.of_code.chunk_by(Fate::eq) {
        let tokens = rest.split_off(..alike.len()).unwrap_or_default();
        match alike[0] {
            Fate::Parsed => parsed.extend_from_slice(tokens),
            fate => {
                hidden.push(span_of(tokens));
                state.unscanned.extend((fate == Fate::Scanned).then(|| Run::loose(tokens)));
            }
        }
    }
    let disguise = disguise::disguise(text, &parsed, state.is_cpp);
    hidden.extend(disguise.hidden);
    state.unscanned.extend(disguise.scanned.into_iter().map(|range| Run::loose(&parsed[range])));
    state
        .unscanned
        .extend(disguise.plain.into_iter().map(|range| Run { is_plain: true, ..Run::loose(&parsed[range]) }));
    state.macro_headers = disguise.headers.into_iter().rev().map(|range| parsed[range].to_vec()).collect();

    let disguised = String::from_utf8(disguise.text).expect("only whole tokens and spaces are written over");
    let Some(mut tree) = grammar.parse_without(&disguised, hidden.clone(), &out.budget) else { return };
    let lost = lost_bodies(&tree, disguise.bodies.into_iter().map(|range| &parsed[range]));
    if !lost.is_empty() {
        hidden.extend(lost.iter().map(|inside| span_of(inside)));
        let Some(again) = grammar.parse_without(&disguised, hidden, &out.budget) else { return };
        tree.broken = std::mem::replace(&mut tree, again).broken;
        let is_lost =
            |at| lost.get(lost.partition_point(|it| span_of(it).end <= at)).is_some_and(|it| span_of(it).contains(at));
        state.unscanned.retain(|run| !is_lost(run.start()));
        state.unscanned.extend(lost.iter().map(|inside| Run::loose(inside)));
    }
    state.unscanned.sort_by_key(|run| std::cmp::Reverse(run.start()));
    out.adopt_with(&tree, &lexed.regions, lexed.code.iter().chain(&lexed.in_directives).map(|token| token.span));
    let mut lowering = Lowering::new(out, state.outermost());
    lowering.state = C { dormancy: fates.dormancy, ..state };
    let all: Vec<&[Token]> = directives().collect();
    let name = |at: usize| all.get(at)?.get(2).filter(|name| name.class == Class::Word).map(|name| name.text(text));
    let opens_guard = |at: usize| name(at).is_some() && name(at) == name(at + 1) && all[at][1].text(text) == "ifndef";
    for (position, tokens) in all.iter().enumerate().filter(|&(at, _)| fates.is_directive_dead.get(at) == Some(&false))
    {
        lowering.directive(tokens, opens_guard(position) || position.checked_sub(1).is_some_and(opens_guard));
    }
    lowering.expr(tree.root());
    lowering.scan_up_to(u32::MAX);
    // The standard library's names are reached only through `std`.
    if out.is_prelude {
        for binding in out.all_bindings_in(ScopeId::FILE) {
            out.binding_mut(binding).flags |= BindingFlags::PRIVATE;
        }
    }
}
