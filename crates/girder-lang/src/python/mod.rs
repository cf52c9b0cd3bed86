//! Python.
//!
//! `docs/accuracy.md` lists the known gaps.

mod annotations;
mod brackets;
mod collection;
mod expressions;
mod functions;
pub(crate) mod hosted;
mod indentation;
mod modules;
mod package;
mod patterns;
mod runner;
mod statements;
mod strings;
#[cfg(test)]
mod tests;
mod tokens;

use std::sync::LazyLock;

use girder_model::{
    Ancestry, ClassId, ExprId, Layout, Manifest, Prelude, Rules, ScopeId, Semantics, SourceFile, Spaces,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builder::{Builder, Exprs};
use crate::complexity::Forks;
use crate::prelude::Preludes;
use crate::syntax::{self, Grammar};
use crate::{Depth, Indirection, Language, Preload, Spelling, Words, paths};

pub(crate) static DIALECTS: &[&Language] = &[&PYTHON];

pub(crate) static PYTHON: Language = Language {
    name: "python",
    depth: Depth::Typed,
    spelling: &SPELLING,
    conventions: patterns::find,
    test_frameworks: &["pytest", "unittest"],
    interpreters: &["python", "pypy"],
    file_names: &["SConstruct", "SConscript"],
    rules: &PythonRules,
    indirection: &INDIRECTION,
    extensions: &["py", "pyi", "pyw"],
    lower,
    is_manifest: |name| collection::SETTINGS_FILES.contains(&name),
    manifest_fault: crate::manifest_faults::in_toml,
    package: package::read,
    requirements: package::requirements,
    tests_in: collection::tests_in,
    runner: runner::commands,
    is_test_file: |path| {
        collection::has_usual_name(path)
            || paths::file_name(path) == "conftest.py"
            || paths::is_under_any(path, &["test", "tests"])
    },
    has_formatter_rules: true,
    ..Language::BASIC
};

const SPELLING: Spelling =
    Spelling { misindented_lines: indentation::misindented_lines, ..Spelling::reserving(RESERVED) };
const RESERVED: &str = "False None True and as assert async await break class continue def del elif else except finally for from \
     global if import in is lambda nonlocal not or pass raise return try while with yield";

const FORKS: Forks = Forks {
    conditionals: Words("if_statement conditional_expression"),
    switches: Words("match_statement"),
    arms: Words("elif_clause case_clause except_clause if_clause"),
    loops: Words("for_statement while_statement for_in_clause"),
};

const INDIRECTION: Indirection = Indirection {
    protocol_methods: Words(
        "read readline readinto write writelines flush close seek tell fileno isatty keys items get dumps \
         loads default send throw",
    ),
    module_loaders: Words(
        "import_module __import__ spec_from_file_location run_module run_path iter_modules walk_packages \
         entry_points",
    ),
    namespace_readers: Words("globals eval exec"),
    program_starters: &[
        (
            "subprocess",
            Words(
                "run call check_call check_output Popen getoutput getstatusoutput create_subprocess_exec \
         create_subprocess_shell",
            ),
        ),
        ("os.", Words("system popen execv execvp spawnv")),
        ("pytester", Words("runpytest runpytest_subprocess runpython")),
    ],
    preload: |path| (paths::file_name(path) == "conftest.py").then_some(Preload::Folder),
    ..Indirection::NONE
};

struct PythonRules;

impl Rules for PythonRules {
    fn family(&self) -> &'static str {
        "python"
    }

    fn semantics(&self) -> &Semantics {
        &Semantics {
            ancestry: Ancestry::Linearized,
            constructors: &["__init__", "__new__"],
            call_operator: "__call__",
            root_type: Some("object"),
            text_type: "str",
            tuple_type: Some("tuple"),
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
        PRELUDES.get(position, &PYTHON)
    }
}

static PRELUDES: LazyLock<Preludes> = LazyLock::new(|| Preludes::new(include_str!("prelude.pyi"), "#- "));
static GRAMMAR: LazyLock<Grammar<Kind, Field>> =
    LazyLock::new(|| Grammar::new(tree_sitter_python::LANGUAGE.into(), &FORKS));

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AliasedImport ArgumentList AsPattern AsPatternTarget AssertStatement Assignment Attribute AugmentedAssignment
        Await BinaryOperator Block BooleanOperator BreakStatement Call CaseClause CasePattern ClassDefinition
        ClassPattern ComparisonOperator ConcatenatedString ConditionalExpression ConstrainedType ContinueStatement
        DecoratedDefinition Decorator DefaultParameter Dictionary DictionaryComprehension DictionarySplat
        DictionarySplatPattern DottedName ElifClause Ellipsis ElseClause ExceptClause ExpressionList
        ExpressionStatement False Float ForInClause ForStatement FunctionDefinition FutureImportStatement
        GeneratorExpression GenericType GlobalStatement Identifier IfClause IfStatement ImportFromStatement
        ImportStatement Integer Interpolation KeywordArgument KeywordPattern Lambda List ListComprehension ListPattern
        ListSplat ListSplatPattern MatchStatement MemberType NamedExpression None NonlocalStatement NotOperator Pair
        ParenthesizedExpression PatternList RaiseStatement ReturnStatement Set SetComprehension Slice String
        StringContent Subscript True TryStatement Tuple TuplePattern Type TypeAliasStatement TypeParameter
        TypedDefaultParameter TypedParameter UnionType WhileStatement WildcardImport WithClause WithStatement Yield
    }
    terms! { Field:
        Alias Alternative Argument Arguments Attribute Body Condition Consequence Definition Function Guard Key Left
        ModuleName Name Object Operator Parameters ReturnType Right Subject Subscript Superclasses Type TypeParameters
        Value
    }
}
use terms::{Field, Kind};

type Node<'t> = syntax::Node<'t, Kind, Field>;

/// Python has one namespace.
const NAMES: Spaces = Spaces::VALUE.union(Spaces::TYPE);
/// Attributes set through `self` are fields, which a bare name in the class body does not see.
const ATTRIBUTES: Spaces = NAMES.union(Spaces::FIELD);
/// pytest finds fixtures by the names of parameters, apart from every scope.
const FIXTURES: Spaces = Spaces::MACRO;

struct Lowering<'b, 's> {
    out: &'b mut Builder<'s>,
    frame: Frame,
    /// The subject and class of each `isinstance` call, by where it starts.
    instance_tests: FxHashMap<u32, (ExprId, ExprId)>,
    /// The names in the annotations being lowered, any of which may be a type variable.
    annotation_names: Exprs,
    /// `__all__`, while it is a plain list.
    exported: Option<FxHashSet<String>>,
    /// The names in each `__slots__`, with their class's scope and their offsets.
    slots: Vec<(ScopeId, String, u32)>,
}

/// The function or class body being lowered.
#[derive(Default)]
struct Frame {
    class: Option<ClassId>,
    /// What the enclosing method calls its receiver.
    receiver: Option<String>,
    yields: Exprs,
    /// Names declared `global` or `nonlocal`.
    outer_names: FxHashMap<String, ScopeId>,
}

fn lower(out: &mut Builder) {
    let parse = if out.wants_tokens() { brackets::parse_with_tokens } else { brackets::parse };
    let Some(tree) = parse(out.text(), &out.budget) else { return };
    out.adopt(&tree);
    let mut lowering = Lowering::new(out);
    lowering.block(tree.root());
    lowering.hide_unexported_names();
    lowering.echo_slots();
}

impl<'b, 's> Lowering<'b, 's> {
    fn new(out: &'b mut Builder<'s>) -> Self {
        let (frame, instance_tests) = Default::default();
        Self { out, frame, instance_tests, annotation_names: Exprs::new(), exported: None, slots: Vec::new() }
    }
}

/// The last identifier of a name, an attribute or a call of one: `cast` in `t.cast(...)`.
fn last_name(node: Node<'_>) -> &str {
    match node.kind() {
        Kind::Identifier => node.text(),
        Kind::Attribute => node.field_text(Field::Attribute),
        Kind::MemberType => node.child(Kind::Identifier).map_or("", Node::text),
        Kind::Call | Kind::Subscript | Kind::Decorator | Kind::Type => node.first().map_or("", last_name),
        _ => "",
    }
}
