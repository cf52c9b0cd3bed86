//! Dart.
//!
//! A bare name means a variable, then a member that its own class writes, then what the library declares or imports,
//! and only then an inherited member. Reading a name looks among methods, and assigning to it among fields.
//!
//! # Known gaps
//!
//! - Operators and `call` methods have no call sites.
//! - Every branch of a conditional import is possible.
//! - What a missing generated part might declare is unknown.
//! - A member that leaves its types to the one that it overrides has none.

mod classes;
mod directives;
mod expressions;
mod libraries;
mod members;
mod patterns;
mod runner;
mod statements;
#[cfg(test)]
mod tests;
mod types;

use std::sync::LazyLock;

use girder_model::{Ancestry, ExprId, ParameterStyle, ScopeId, Semantics, Spaces};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::family::Family;
use crate::lowering::{self, CONSTRUCTOR, Dialect, Place};
use crate::syntax::Grammar;
use crate::{Depth, Indirection, Language, Spelling, Words, paths};

pub(crate) static DIALECTS: &[&Language] = &[&DART];

static DART: Language = Language {
    name: "dart",
    depth: Depth::Typed,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        protocol_methods: Words("toJson"),
        module_loaders: Words("spawnUri spawnHybridUri"),
        namespace_readers: Words("reflect reflectClass currentMirrorSystem"),
        program_starters: &[("Process", Words("run runSync start"))],
        preload: |path| (paths::file_name(path) == "flutter_test_config.dart").then_some(crate::Preload::Folder),
        ..Indirection::NONE
    },
    test_frameworks: &["package:test", "flutter_test"],
    extensions: &["dart"],
    interpreters: &["dart"],
    lower,
    is_manifest: |name| name == libraries::MANIFEST,
    package: libraries::package,
    tests_in: |file, _| crate::runner::flagged(file, file.path.ends_with(runner::TEST_ENDING)),
    is_test_file: runner::is_test_file,
    runner: runner::commands,
    ..Language::BASIC
};

const SEMANTICS: Semantics = Semantics {
    ancestry: Ancestry::CodeFirst,
    constructors: &[CONSTRUCTOR],
    call_operator: "call",
    root_type: Some("Object"),
    virtual_methods: true,
    named_arguments: true,
    parameters: ParameterStyle::TypeFirst,
    open_globals: true,
    open_types: true,
    separate_statics: true,
    imported_extensions: true,
    private_reach: 0,
    widening: true,
    bodies_show_through: true,
    ..Semantics::BASIC
};

static FAMILY: Family =
    Family::new("dart", SEMANTICS, |files, manifests| Box::new(libraries::Libraries::new(files, manifests)))
        .with_prelude(&DART, include_str!("prelude.txt"));

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "assert break case catch class const continue default do else enum extends false final finally for if in is \
     new null rethrow return super switch this throw true try var void while with";

const FORKS: Forks = Forks {
    conditionals: Words("if_statement if_element conditional_expression"),
    switches: Words("switch_statement switch_expression"),
    arms: Words("switch_statement_case switch_statement_default switch_expression_case catch_clause"),
    loops: Words("for_statement for_element while_statement do_statement"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> =
    LazyLock::new(|| Grammar::new(tree_sitter_dart::LANGUAGE.into(), &FORKS));

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AdditiveExpression Annotation AnnotationArguments Arguments AssignableExpression AssignmentExpression
        AwaitExpression Block BreakStatement CallExpression Cascade CascadeCallExpression CascadeIndexExpression
        CascadeMemberExpression CascadeNullAssertionExpression CascadeNullAwareIndexExpression
        CascadeNullAwareMemberExpression CascadeSection CascadeSelector CastPattern CatchClause ClassDeclaration
        Combinator ConditionalExpression ConfigurableUri ConfigurationUri ConstObjectExpression
        ConstantConstructorSignature ConstantPattern ConstructorInvocation ConstructorSignature ConstructorTearoff
        ContinueStatement DecimalFloatingPointLiteral DecimalIntegerLiteral Declaration DoStatement EnumDeclaration
        EnumEntry EqualityExpression ExpressionStatement ExtensionDeclaration ExtensionTypeDeclaration
        ExtensionTypeName ExtensionTypeRepresentation External ExternalFunctionDeclaration ExternalGetterDeclaration
        ExternalSetterDeclaration ExternalVariableDeclaration FactoryConstructorSignature False FieldFormalParameter
        FieldInitializer ForElement ForStatement FormalParameter FormalParameterList FunctionBody FunctionDeclaration
        FunctionExpression FunctionSignature FunctionType GetterDeclaration GetterSignature HexIntegerLiteral
        Identifier IdentifierDollarEscaped IdentifierList IfElement IfNullExpression IfStatement ImportOrExport
        ImportSpecification IndexExpression InitializedIdentifier InitializedIdentifierList
        InitializedVariableDeclaration InitializerListEntry Initializers InstantiationExpression Interfaces IsOperator
        Label LabeledStatement LibraryExport LibraryName ListLiteral ListPattern LocalFunctionDeclaration
        LogicalAndExpression LogicalOrExpression MapElement MapPattern MemberDeclaration MemberExpression
        MethodDeclaration MethodSignature MixinApplication MixinApplicationClass MixinDeclaration Mixins
        MultiplicativeExpression NamedArgument NamedParameterTypes NegationOperator NewExpression NormalParameterType
        NullAssertPattern NullAssertionExpression NullAwareExpressionElement NullAwareIndexExpression
        NullAwareMapElement NullAwareMemberExpression NullCheckPattern NullLiteral ObjectPattern OperatorSignature
        OptionalFormalParameters OptionalParameterTypes ParameterTypeList ParenthesizedExpression PartDirective
        PartOfDirective PatternAssignment PatternVariableDeclaration PrimaryConstructor
        PrimaryConstructorBodySignature QualifiedName RecordField RecordLiteral RecordPattern RecordType
        RecordTypeField RedirectingFactoryConstructorSignature Redirection RelationalExpression RestPattern
        RethrowStatement ReturnStatement SetOrMapLiteral SetterDeclaration SetterSignature SourceFile SpreadElement
        StaticFinalDeclarationList StaticMemberShorthand StringLiteral SuperFormalParameter Superclass
        SwitchExpression SwitchExpressionCase SwitchStatement SymbolLiteral ThrowExpression
        TopLevelVariableDeclaration True TryStatement Type TypeAlias TypeArguments TypeCast TypeCastExpression
        TypeIdentifier TypeParameters TypeTest TypeTestExpression TypedIdentifier UnaryExpression Uri VariablePattern
        VoidType WhileStatement
    }
    terms! { Field:
        Alias Alternative Body Bound Class Condition Consequence Constructor DefaultValue Function Guard Init Key Left
        Name Object Operator Property ReturnType Right Target TargetConstructor Update Value
    }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, Dart>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, Dart>;

/// Where a name is sought that is read or called. A setter is not there.
const READ: Spaces = Spaces::METHOD.union(Spaces::TYPE);
/// Where a name is sought that is assigned to.
const WRITTEN: Spaces = Spaces::FIELD;

#[derive(Default)]
struct Dart {
    scopes: directives::Scopes,
    /// The names that the file itself declares.
    top_level: FxHashSet<Box<str>>,
    owner: Option<Owner>,
    /// The value that the innermost cascade's sections start from.
    cascaded: ExprId,
    imports_tests: bool,
}

/// The class or extension around the code.
struct Owner {
    /// The names that it writes, each with whether it is static.
    members: FxHashMap<Box<str>, bool>,
    /// Sees the library, and after that all the members of `this`.
    fallback: ScopeId,
    /// Sees the parameters of the primary constructor.
    initializing: ScopeId,
    superclass: Option<ExprId>,
    /// For a mixin, what its `super` may be any subtype of.
    mixed_into: Option<ExprId>,
    /// Only its library sees it.
    is_private_extension: bool,
}

impl Dialect for Dart {
    type Kind = Kind;
    type Field = Field;

    const IMPLICIT_THIS: bool = false;

    fn lower(this: &mut Lowering, node: Node, want: Want) -> ExprId {
        this.expression(node, want)
    }
}

fn lower(out: &mut Builder) {
    Lowering::file(out, &GRAMMAR, Place::Local);
}
