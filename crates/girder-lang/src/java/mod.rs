//! Java.
//!
//! `docs/accuracy.md` lists the known gaps.

mod declarations;
mod expressions;
mod maven;
mod modules;
mod patterns;
mod runner;
#[cfg(test)]
mod tests;
mod types;

use std::sync::LazyLock;

use girder_model::{Ancestry, ClassId, Layout, Manifest, Prelude, Rules, ScopeId, Semantics, SourceFile};

use crate::builder::{Builder, ScopeKind, Want};
use crate::complexity::Forks;
use crate::prelude::Preludes;
use crate::runner::flagged;
use crate::syntax::{self, Grammar};
use crate::{Depth, Indirection, Language, Spelling, Words, paths};

pub(crate) static DIALECTS: &[&Language] = &[&JAVA];

pub(crate) static JAVA: Language = Language {
    name: "java",
    depth: Depth::Typed,
    spelling: &SPELLING,
    conventions: patterns::find,
    test_frameworks: &["JUnit", "TestNG"],
    rules: &JavaRules,
    indirection: &INDIRECTION,
    extensions: &["java"],
    lower,
    is_manifest: |name| crate::jvm::builds::BUILD_FILES.contains(&name),
    requirements: maven::requirements,
    runner: runner::commands,
    tests_in: |file, _| flagged(file, is_test_file(file.path)),
    is_test_file,
    has_formatter_rules: true,
    ..Language::BASIC
};

fn is_test_file(path: &str) -> bool {
    let class = paths::file_name(path).trim_end_matches(".java");
    let is_named_so = ["Test", "Tests", "TestCase", "IT"].iter().any(|ending| class.ends_with(ending));
    paths::is_under_any(path, &["test", "tests", "androidTest", "integrationTest"])
        || (is_named_so && !path.contains("src/main/"))
}

const CONSTRUCTOR: &str = "<init>";

const SPELLING: Spelling = Spelling { names_file_after_type: true, ..Spelling::reserving(RESERVED) };
const RESERVED: &str = "abstract assert boolean break byte case catch char class const continue default do double else enum extends \
     false final finally float for goto if implements import instanceof int interface long native new null \
     package private protected public return short static strictfp super switch synchronized this throw throws \
     transient true try void volatile while _";

const FORKS: Forks = Forks {
    conditionals: Words("if_statement ternary_expression"),
    switches: Words("switch_expression"),
    arms: Words("switch_label catch_clause"),
    loops: Words("for_statement enhanced_for_statement while_statement do_statement"),
};

const INDIRECTION: Indirection = Indirection {
    module_loaders: Words("forName loadClass"),
    program_starters: &[("Process", Words("ProcessBuilder exec"))],
    calls_into: Words("kotlin scala"),
    ..Indirection::NONE
};

struct JavaRules;

impl Rules for JavaRules {
    fn family(&self) -> &'static str {
        "java"
    }

    fn semantics(&self) -> &Semantics {
        &Semantics {
            ancestry: Ancestry::Linearized,
            constructors: &[CONSTRUCTOR],
            call_operator: "@call",
            root_type: Some("Object"),
            text_type: "String",
            virtual_methods: true,
            overloading: true,
            open_globals: true,
            imports_names_only: true,
            ..Semantics::BASIC
        }
    }

    fn layout(&self, files: &[SourceFile], _manifests: &[Manifest]) -> Box<dyn Layout> {
        Box::new(modules::Packages::new(files))
    }

    fn prelude_of(&self, package: &str, submodule: &str) -> Option<usize> {
        // The JDK is described once, in the global scope, whatever package it is named through.
        PRELUDES.position(if (package, submodule) == ("java", "") { "" } else { package }, submodule)
    }

    fn prelude(&self, position: usize) -> Prelude {
        PRELUDES.get(position, &JAVA)
    }
}

static PRELUDES: LazyLock<Preludes> = LazyLock::new(|| Preludes::new(include_str!("prelude.txt"), "//- "));
static GRAMMAR: LazyLock<Grammar<Kind, Field>> =
    LazyLock::new(|| Grammar::new(tree_sitter_java::LANGUAGE.into(), &FORKS));

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AnnotatedType Annotation AnnotationTypeDeclaration AnnotationTypeElementDeclaration ArrayAccess
        ArrayCreationExpression ArrayType AssignmentExpression Asterisk BinaryExpression BinaryIntegerLiteral Block
        BooleanType BreakStatement CastExpression CatchClause CatchFormalParameter CatchType CharacterLiteral ClassBody
        ClassDeclaration ClassLiteral CompactConstructorDeclaration ConstantDeclaration ConstructorDeclaration
        ContinueStatement DecimalFloatingPointLiteral DecimalIntegerLiteral ElementValuePair EnhancedForStatement
        EnumBodyDeclarations EnumConstant EnumDeclaration ExplicitConstructorInvocation ExtendsInterfaces False
        FieldAccess FieldDeclaration FloatingPointType ForStatement FormalParameter GenericType HexIntegerLiteral
        Identifier ImportDeclaration InstanceofExpression IntegralType InterfaceDeclaration LabeledStatement
        LambdaExpression LocalVariableDeclaration MarkerAnnotation MethodDeclaration MethodInvocation MethodReference
        Modifiers ModuleDeclaration NullLiteral ObjectCreationExpression OctalIntegerLiteral PackageDeclaration
        ParenthesizedExpression RecordDeclaration RecordPatternComponent Resource ReturnStatement ScopedIdentifier
        ScopedTypeIdentifier SpreadParameter StringLiteral Super SwitchExpression SwitchLabel SwitchRule
        TernaryExpression This Throws True TryWithResourcesStatement TypeArguments TypeBound TypeIdentifier TypePattern
        UnaryExpression UpdateExpression VariableDeclarator VoidType Wildcard
    }
    terms! { Field:
        Alternative Arguments Array Body Condition Consequence Constructor Declarator Dimensions Field Index Interfaces
        Left Name Object Operand Operator Parameters Pattern Right Scope Superclass Type TypeArguments TypeParameters
        Value
    }
}
use terms::{Field, Kind};

type Node<'t> = syntax::Node<'t, Kind, Field>;

struct Lowering<'b, 's> {
    out: &'b mut Builder<'s>,
    /// The classes around the code, outermost first.
    classes: Vec<ClassId>,
    /// What the enclosing method or lambda is to return.
    returns: Want,
    /// Where imports with `*` bind, since the file's own package comes before them.
    on_demand: ScopeId,
}

fn lower(out: &mut Builder) {
    let Some(tree) = GRAMMAR.parse(out.text(), 0, &out.budget) else { return };
    out.adopt(&tree);
    let on_demand = out.new_scope(None, ScopeKind::Module);
    out.scope_mut(ScopeId::FILE).parent = Some(on_demand);
    Lowering { out, classes: Vec::new(), returns: Want::Anything, on_demand }.visit_children(tree.root());
}
