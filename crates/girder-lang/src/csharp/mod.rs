//! C#.
//!
//! A generic type is bound with the number of its parameters, as in ``List`1``, since that tells types apart.

mod components;
mod declarations;
mod expressions;
pub(crate) mod hosted;
mod members;
#[cfg(test)]
mod tests;
mod types;

use std::sync::LazyLock;

use girder_model::{ExprId, ScopeId, Semantics};

pub(crate) use self::components::identifier;
use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::family::Family;
use crate::lowering::{self, CONSTRUCTOR, Dialect, Place};
use crate::modules::Modules;
use crate::syntax::Grammar;
use crate::{Depth, Indirection, Language, Spelling, Words, dotnet};

pub(crate) static DIALECTS: &[&Language] = &[&CSHARP];

pub(crate) static CSHARP: Language = Language {
    name: "csharp",
    depth: Depth::Typed,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &INDIRECTION,
    test_frameworks: dotnet::TEST_FRAMEWORKS,
    extensions: &["cs", "csx"],
    lower,
    is_manifest: dotnet::is_project,
    is_test_file: dotnet::is_test_file,
    runner: dotnet::commands,
    ..Language::BASIC
};

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "abstract as base bool break byte case catch char checked class const continue decimal default delegate do \
     double else enum event explicit extern false finally fixed float for foreach goto if implicit in int \
     interface internal is lock long namespace new null object operator out override params private protected \
     public readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true \
     try typeof uint ulong unchecked unsafe ushort using virtual void volatile while";

pub(crate) const INDIRECTION: Indirection = Indirection {
    module_loaders: Words("CreateInstance GetTypes"),
    program_starters: &[("Process", Words("Start"))],
    calls_into: Words("fsharp vbnet"),
    ..Indirection::NONE
};

const SEMANTICS: Semantics = Semantics {
    constructors: &[CONSTRUCTOR],
    root_type: Some("Object"),
    virtual_methods: true,
    overloading: true,
    named_arguments: true,
    open_globals: true,
    namespaces: true,
    open_types: true,
    private_to_file: true,
    ..Semantics::BASIC
};

pub(crate) static FAMILY: Family = Family::new("csharp", SEMANTICS, |files, manifests| {
    components::layout(files, manifests, |files| {
        Modules::new(files).with_projects(manifests, dotnet::is_project).with_standard_roots(&["System"])
    })
})
.with_prelude(&CSHARP, include_str!("prelude.txt"));

const FORKS: Forks = Forks {
    conditionals: Words("if_statement conditional_expression"),
    switches: Words("switch_statement switch_expression"),
    arms: Words("switch_section switch_expression_arm catch_clause"),
    loops: Words("for_statement foreach_statement while_statement do_statement"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> = LazyLock::new(|| {
    Grammar::new(tree_sitter_c_sharp::LANGUAGE.into(), &FORKS)
        .with_strings(Words("verbatim_string_literal interpolated_string_expression"), Words(""))
});

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        AliasQualifiedName AnonymousMethodExpression Argument ArgumentList ArrayCreationExpression ArrayType
        ArrowExpressionClause AsExpression AssignmentExpression Attribute AttributeList AwaitExpression BaseList
        BinaryExpression Block BooleanLiteral CastExpression CatchClause CatchDeclaration CharacterLiteral
        ClassDeclaration CollectionElement CollectionExpression CompilationUnit ConditionalAccessExpression ConditionalExpression ConstructorDeclaration
        ConstructorInitializer ConversionOperatorDeclaration DeclarationExpression DeclarationPattern DefaultExpression
        DelegateDeclaration DestructorDeclaration ElementAccessExpression ElementBindingExpression EnumDeclaration
        EnumMemberDeclaration EventDeclaration EventFieldDeclaration ExplicitInterfaceSpecifier ExpressionElement
        ExtensionBody
        ExtensionDeclaration FieldDeclaration FileScopedNamespaceDeclaration ForStatement ForeachStatement FromClause
        GenericName GotoStatement Identifier ImplicitArrayCreationExpression ImplicitObjectCreationExpression
        ImplicitParameter ImplicitType IndexerDeclaration IntegerLiteral InterfaceDeclaration
        InterpolatedStringExpression InvocationExpression IsExpression IsPatternExpression JoinClause JoinIntoClause
        LambdaExpression LetClause LocalFunctionStatement MemberAccessExpression MemberBindingExpression
        MethodDeclaration Modifier NamespaceDeclaration NullLiteral NullableType ObjectCreationExpression
        OperatorDeclaration Parameter ParameterList ParenthesizedExpression ParenthesizedVariableDesignation PointerType
        PostfixUnaryExpression PredefinedType PrefixUnaryExpression PreprocElif PreprocIf PrimaryConstructorBaseType
        PropertyDeclaration QualifiedName RawStringLiteral RealLiteral ReceiverParameter RecordDeclaration
        RecursivePattern RefExpression RefType ReturnStatement ScopedType StringLiteral StructDeclaration Subpattern
        SwitchExpression SwitchExpressionArm SwitchSection ThrowExpression TupleExpression TupleType TypeArgumentList
        TypeParameter TypeParameterConstraint TypeParameterConstraintsClause TypeParameterList TypeofExpression
        UnionDeclaration UsingDirective UsingStatement VarPattern VariableDeclaration VariableDeclarator
        VerbatimStringLiteral WithExpression
    }
    terms! { Field:
        Accessors Alternative Arguments Body Condition Consequence Expression Function Initializer Left Name Operator
        Parameters Qualifier Returns Right Subscript Type Value
    }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, CSharp>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, CSharp>;

#[derive(Default)]
struct CSharp {
    /// What stands before the `?.` that the code is after, or what its initializer fills.
    conditional_receiver: ExprId,
    global_usings: Option<ScopeId>,
    generated: hosted::Generated,
}

impl Dialect for CSharp {
    type Kind = Kind;
    type Field = Field;

    fn lower(this: &mut Lowering, node: Node, want: Want) -> ExprId {
        this.expression(node, want)
    }
}

fn lower(out: &mut Builder) {
    Lowering::file(out, &GRAMMAR, Place::Namespace);
}

fn has_modifier(node: Node, modifier: &str) -> bool {
    node.all(Kind::Modifier).any(|written| written.text() == modifier) || node.has_token(modifier)
}
