//! TypeScript and JavaScript, with JSX and CommonJS.
//!
//! `docs/accuracy.md` lists the known gaps.

mod classes;
mod components;
mod expressions;
mod functions;
mod grammar_gaps;
pub(crate) mod hosted;
mod imports;
mod manifests;
mod modules;
mod nuxt;
mod objects;
mod pages;
pub(crate) mod patterns;
mod runner;
mod statements;
#[cfg(test)]
mod tests;
mod types;

use std::sync::LazyLock;

use girder_model::{
    Ancestry, ClassId, DefId, ExprId, Layout, Manifest, Prelude, Rules, ScopeId, Semantics, SourceFile, Span,
};
use rustc_hash::FxHashMap;

pub(crate) use self::pages::{PAGE_EXTENSIONS, STATIC_FILE};
use crate::builder::{Builder, Exprs, ScopeKind, Want};
use crate::complexity::Forks;
use crate::prelude::Preludes;
use crate::runner::flagged;
use crate::syntax::{self, Grammar};
use crate::{Depth, Indirection, Language, Preload, Spelling, Words, paths};

pub(crate) static TYPESCRIPT: Language =
    dialect("typescript", &["ts", "mts", "cts"], |out| lower(out, &TS_GRAMMAR, true));
pub(crate) static TSX: Language = dialect("typescript", &["tsx"], |out| lower(out, &TSX_GRAMMAR, true));
pub(crate) static JAVASCRIPT: Language = Language {
    interpreters: &["node", "nodejs"],
    ..dialect("javascript", &["js", "jsx", "mjs", "cjs"], |out| lower(out, &JS_GRAMMAR, false))
};

pub(crate) static DIALECTS: &[&Language] = &[&JAVASCRIPT, &TYPESCRIPT, &TSX];

const fn dialect(name: &'static str, extensions: &'static [&'static str], lower: fn(&mut Builder)) -> Language {
    Language {
        name,
        depth: Depth::Typed,
        spelling: &SPELLING,
        conventions: patterns::find,
        test_frameworks: &["Vitest", "Jest", "Mocha", "node:test"],
        rules: &TypeScriptRules,
        indirection: &INDIRECTION,
        extensions,
        lower,
        is_manifest: |name| name == "package.json" || manifests::is_compiler_config(name),
        manifest_fault: crate::manifest_faults::in_json,
        package: manifests::described,
        requirements: manifests::requirements,
        runner: runner::commands,
        tests_in: |file, _| flagged(file, is_test_file(file.path)),
        is_test_file,
        has_formatter_rules: true,
        ..Language::BASIC
    }
}

pub(crate) fn is_test_file(path: &str) -> bool {
    let mut parts = paths::file_name(path).split(['.', '-', '_']).rev().skip(1);
    parts.any(|part| matches!(part, "test" | "tests" | "spec" | "e2e" | "cy"))
        || paths::is_under_any(path, &["test", "tests", "__tests__", "spec", "e2e", "__mocks__"])
}

/// `vitest.config.ts`, `jest.setup.js`, `setupTests.ts`, `global-setup.ts`, `.mocharc.js` and the like.
fn is_runner_setup(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_of_a_runner = ["vite", "jest", "mocha", "babel", "test", "global"].iter().any(|word| name.contains(word));
    name.starts_with("setup.")
        || is_of_a_runner && ["config.", "setup", "rc.", "workspace."].iter().any(|word| name.contains(word))
}

const SPELLING: Spelling = Spelling::reserving(RESERVED).except_for_members();
const RESERVED: &str = "arguments await break case catch class const continue debugger default delete do else enum eval export \
     extends false finally for function if implements import in instanceof interface let new null package private \
     protected public return static super switch this throw true try typeof undefined var void while with yield";

const FORKS: Forks = Forks {
    conditionals: Words("if_statement ternary_expression"),
    switches: Words("switch_statement"),
    arms: Words("switch_case switch_default catch_clause"),
    loops: Words("for_statement for_in_statement while_statement do_statement"),
};

const INDIRECTION: Indirection = Indirection {
    protocol_methods: Words(
        "next return throw handleEvent render get set has apply construct ownKeys write end subscribe start \
         pull cancel transform flush",
    ),
    module_loaders: Words("require import"),
    namespace_readers: Words("eval"),
    program_starters: &[
        ("child_process", Words("spawn spawnSync exec execSync execFile execFileSync fork promisify")),
        ("execa", Words("execa execaSync execaNode execaCommand")),
        ("Worker", Words("Worker")),
    ],
    preload: |path| is_runner_setup(paths::file_name(path)).then_some(Preload::Package),
    ..Indirection::NONE
};

struct TypeScriptRules;

impl Rules for TypeScriptRules {
    fn family(&self) -> &'static str {
        "typescript"
    }

    fn semantics(&self) -> &Semantics {
        &Semantics {
            ancestry: Ancestry::Linearized,
            constructors: &["constructor"],
            call_operator: "@call",
            root_type: Some("_Object"),
            text_type: "String",
            tuple_type: Some("Array"),
            virtual_methods: true,
            dynamic: true,
            open_globals: true,
            ..Semantics::BASIC
        }
    }

    fn layout(&self, files: &[SourceFile], manifests: &[Manifest]) -> Box<dyn Layout> {
        Box::new(modules::Modules::new(files, manifests))
    }

    fn prelude_of(&self, package: &str, submodule: &str) -> Option<usize> {
        PRELUDES.position(package, submodule)
    }

    fn prelude(&self, position: usize) -> Prelude {
        PRELUDES.get(position, &TYPESCRIPT)
    }
}

type Lazy = LazyLock<Grammar<Kind, Field>>;

static PRELUDES: LazyLock<Preludes> = LazyLock::new(|| Preludes::new(include_str!("prelude.txt"), "//- "));
static TS_GRAMMAR: Lazy = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), &FORKS));
static TSX_GRAMMAR: Lazy = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX.into(), &FORKS));
static JS_GRAMMAR: Lazy = LazyLock::new(|| Grammar::new(tree_sitter_javascript::LANGUAGE.into(), &FORKS));

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AbstractClassDeclaration AbstractMethodSignature AccessibilityModifier AmbientDeclaration Array ArrayPattern
        ArrayType ArrowFunction AsExpression Asserts AssertsAnnotation AssignmentExpression AssignmentPattern
        AugmentedAssignmentExpression AwaitExpression BinaryExpression BreakStatement CallExpression CallSignature
        CatchClause Class ClassDeclaration ClassHeritage ComputedPropertyName ConditionalType Constraint
        ConstructSignature ConstructorType ContinueStatement Decorator DefaultType DoStatement ElseClause
        EnumDeclaration ExportClause ExportStatement ExpressionStatement ExtendsClause ExtendsTypeClause False
        FieldDefinition ForInStatement ForStatement FunctionDeclaration FunctionExpression FunctionSignature
        FunctionType GeneratorFunction GeneratorFunctionDeclaration GenericType Identifier IfStatement
        ImplementsClause Import ImportAlias ImportClause ImportRequireClause ImportStatement IndexSignature
        IndexTypeQuery InferType InstantiationExpression InterfaceDeclaration InternalModule IntersectionType
        JsxClosingElement JsxElement JsxOpeningElement JsxSelfClosingElement LexicalDeclaration LiteralType LookupType
        MappedTypeClause MemberExpression MethodDefinition MethodSignature Module NamedImports NamespaceExport
        NamespaceImport NestedIdentifier NestedTypeIdentifier NewExpression NonNullExpression Null Number Object
        ObjectAssignmentPattern ObjectPattern ObjectType OptionalParameter OptionalType Pair PairPattern
        ParenthesizedExpression ParenthesizedType PredefinedType PropertySignature PublicFieldDefinition ReadonlyType
        Regex RequiredParameter RestPattern RestType ReturnStatement SatisfiesExpression SequenceExpression
        ShorthandPropertyIdentifier ShorthandPropertyIdentifierPattern SpreadElement StatementBlock String
        SubscriptExpression Super SwitchStatement TemplateLiteralType TemplateString TernaryExpression This ThisType
        ThrowStatement True TryStatement TupleType TypeAliasDeclaration TypeAnnotation TypeArguments TypeAssertion
        TypeIdentifier TypePredicate TypePredicateAnnotation TypeQuery UnaryExpression Undefined UnionType
        VariableDeclaration VariableDeclarator WhileStatement YieldExpression
    }
    terms! { Field:
        Alias Alternative Argument Arguments Body Condition Consequence Constraint Constructor Declaration Function
        Index Key Kind Left Module Name Object Operator Parameter Parameters Pattern Property ReturnType Right Source
        Type TypeArguments TypeParameters Value
    }
}
use terms::{Field, Kind};

type Node<'t> = syntax::Node<'t, Kind, Field>;

struct Lowering<'b, 's> {
    out: &'b mut Builder<'s>,
    /// Fields are declared, so assigning one defines nothing.
    is_typed: bool,
    frame: Frame,
    /// The scope that `export` binds in, and whether every declaration goes there unasked.
    exports: (ScopeId, bool),
    /// The statement that the next definition stands in, with its `export`.
    statement: Option<(Span, bool)>,
    /// The subject and the type of each condition that may prove one, by its span.
    type_tests: FxHashMap<(u32, u32), (ExprId, TypeTest)>,
    /// The members assigned to a top-level name, and to its prototype.
    companions: FxHashMap<(String, bool), ClassId>,
    is_module: bool,
    /// What was assigned to `module.exports`.
    whole_export: Option<(ExprId, Option<DefId>)>,
    /// The globals that the code assigns without declaring them.
    assigned: Option<ScopeId>,
    /// The component that the whole file is.
    component: Option<components::Component>,
    /// What the page's import map makes of an import path, or of the start of one.
    import_map: &'b [(String, String)],
}

#[derive(Clone, Copy)]
enum TypeTest {
    InstanceOf(ExprId),
    Guard(ExprId),
}

/// The function or class being lowered.
#[derive(Clone, Default)]
struct Frame {
    this: ExprId,
    class: Option<ClassId>,
    /// Where `var` binds.
    variables: ScopeId,
    returns: Want,
    yields: Exprs,
}

fn lower(out: &mut Builder, grammar: &Grammar<Kind, Field>, is_typed: bool) {
    let text = if is_typed { grammar_gaps::bridged(out.text()) } else { out.text().into() };
    let Some(tree) = grammar.parse(&text, 0, &out.budget) else { return };
    out.adopt(&tree);
    Lowering::new(out, is_typed).file(tree.root());
}

impl<'b, 's> Lowering<'b, 's> {
    fn new(out: &'b mut Builder<'s>, is_typed: bool) -> Self {
        let exports = out.new_scope(None, ScopeKind::Module);
        out.scope_mut(ScopeId::FILE).exports = Some(exports);
        Self {
            out,
            is_typed,
            frame: Frame::default(),
            exports: (exports, false),
            statement: None,
            type_tests: FxHashMap::default(),
            companions: FxHashMap::default(),
            is_module: false,
            whole_export: None,
            assigned: None,
            component: None,
            import_map: &[],
        }
    }
}

/// An expression without the parentheses and assertions around it.
fn bare(node: Node<'_>) -> Node<'_> {
    match node.kind() {
        Kind::ParenthesizedExpression | Kind::AsExpression | Kind::SatisfiesExpression | Kind::NonNullExpression => {
            node.first().map_or(node, bare)
        }
        _ => node,
    }
}

fn is_function(node: Node) -> bool {
    matches!(bare(node).kind(), Kind::ArrowFunction | Kind::FunctionExpression | Kind::GeneratorFunction)
}

/// A string's text, or a property's name however it is written.
fn unquoted(node: Node<'_>) -> &str {
    let text = node.text();
    let is_quoted = matches!(node.kind(), Kind::String | Kind::TemplateString);
    text.get(1..text.len().saturating_sub(1)).filter(|_| is_quoted).unwrap_or(text)
}
