//! GDScript.
//!
//! A file is a class, which is called `script` if it has no `class_name`.
//!
//! # Known gaps
//!
//! - Scenes are not read, so `$Child` and an autoloaded scene have no type, and the signals that they connect are unseen.
//! - A member with no written or inferred type is unknown, as is the result of a function that declares none.
//! - The engine's classes are not described. A call on one is external unless some script has a method of that name.

mod classes;
mod disguise;
mod expressions;
mod project;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use girder_model::{ExprId, Semantics, Spaces, Sym};
use rustc_hash::FxHashSet;

use self::disguise::Disguise;
use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::family::Family;
use crate::lowering::{self, Dialect, Place};
use crate::runner::flagged;
use crate::syntax::{Grammar, Word};
use crate::{Depth, Indirection, Language, Spelling, Words};

pub(crate) static DIALECTS: &[&Language] = &[&GDSCRIPT];

static GDSCRIPT: Language = Language {
    name: "gdscript",
    depth: Depth::Scoped,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        module_loaders: Words("load preload instantiate instance"),
        namespace_readers: Words("call callv call_deferred"),
        program_starters: &[("OS", Words("execute create_process create_instance"))],
        calls_into: Words("csharp c"),
        ..Indirection::NONE
    },
    test_frameworks: &["GUT", "gdUnit4"],
    extensions: &["gd"],
    lower,
    is_manifest: |name| name == project::SETTINGS || name.ends_with(".gd.uid"),
    tests_in: |file, _| flagged(file, project::is_test_file(file.path)),
    is_test_file: project::is_test_file,
    runner: project::commands,
    ..Language::BASIC
};

const CONSTRUCTOR: &str = "_init";

const SEMANTICS: Semantics = Semantics {
    constructors: &[CONSTRUCTOR],
    virtual_methods: true,
    dynamic: true,
    open_globals: true,
    namespaces: true,
    unchecked_members: true,
    ..Semantics::BASIC
};

static FAMILY: Family =
    Family::new("gdscript", SEMANTICS, |files, manifests| Box::new(project::Projects::new(files, manifests)));

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "and as assert await break breakpoint class class_name const continue elif else enum extends false for func \
     if in is match not null or pass preload return self signal static super true var void while";

const FORKS: Forks = Forks {
    conditionals: Words("if_statement conditional_expression"),
    switches: Words("match_statement"),
    arms: Words("elif_clause pattern_section"),
    loops: Words("for_statement while_statement"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> = LazyLock::new(|| {
    Grammar::new(tree_sitter_gdscript::LANGUAGE.into(), &FORKS).with_strings(Words("string_name node_path"), Words(""))
});

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        Annotation Annotations Array Assignment Attribute AttributeCall AttributeSubscript AwaitExpression BaseCall
        BinaryOperator Body Call ClassDefinition ClassNameStatement ConstStatement ConstructorDefinition Dictionary
        EnumDefinition ExportVariableStatement ExtendsStatement False Float ForStatement FunctionDefinition GetBody
        GetNode Getter Identifier InferredType Integer Lambda NodePath Null OnreadyVariableStatement Pair Parameters
        ParenthesizedExpression PatternBinding PatternSection SetBody Setter SignalStatement StaticKeyword String
        StringName Subscript True Type UnaryOperator VariableStatement VariadicParameter
    }
    terms! { Field: Arguments Body Extends Left Name Op Parameters ReturnType Right Setget Type Value }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, GdScript>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, GdScript>;

/// Among a file's top-level names: its class, and the instance of it that an autoload is.
const SCRIPT: &str = "@script";
const SINGLETON: &str = "@singleton";

#[derive(Default)]
struct GdScript {
    /// The names that the enclosing member assigns to.
    reassigned: FxHashSet<Sym>,
    /// The enclosing method, which `super()` calls in the base.
    method: String,
    is_static: bool,
}

impl Dialect for GdScript {
    type Kind = Kind;
    type Field = Field;

    const VARIABLES: Spaces = Spaces::FIELD.union(Spaces::TYPE);

    fn lower(this: &mut Lowering, node: Node, _: Want) -> ExprId {
        this.expression(node)
    }
}

fn lower(out: &mut Builder) {
    let Disguise { code, comments, shown } = Disguise::of(out.text());
    let Some(tree) = GRAMMAR.parse(&shown, 0, &out.budget).map(|tree| tree.over(&code)) else { return };
    out.adopt_uncommented(&tree, &code, &comments);
    Lowering::new(out, Place::File).script(tree.root());
}

/// What stands between the quotes of `"text"` or `&"text"`.
fn literal(node: Node<'_>) -> Option<Word<'_>> {
    let quoted = matches!(node.kind(), Kind::String | Kind::StringName).then(|| node.text().trim_start_matches('&'))?;
    let text = quoted.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
    Some(Word { text, at: node.end() - 1 - text.len() as u32 })
}
