//! Ruby.
//!
//! Each `class` or `module` body is one part of a class, and of a second class that has its singleton methods.
//! Constants are globals under their whole paths. Types come from `new` and from literals, and are carried by variables,
//! instance variables and results; parameters have none.
//!
//! A block in a method is taken to keep the method's `self`, unless it is given to something that is known to change it.

mod blocks;
mod calls;
mod classes;
mod constants;
mod expressions;
mod macros;
mod methods;
mod runner;
mod specs;
#[cfg(test)]
mod tests;
mod variables;

use std::sync::LazyLock;

use girder_model::{ClassId, ExprId, Imported, ParameterStyle, ScopeId, Semantics, Spaces};
use rustc_hash::FxHashMap;

use crate::builder::{Builder, Want};
use crate::complexity::Forks;
use crate::family::Family;
use crate::lowering::{self, CONSTRUCTOR, Dialect, Place};
use crate::modules::Modules;
use crate::syntax::{Grammar, Word};
use crate::{Depth, Indirection, Language, Preload, Spelling, Words, paths};

pub(crate) static DIALECTS: &[&Language] = &[&RUBY];

static RUBY: Language = Language {
    name: "ruby",
    depth: Depth::Typed,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        protocol_methods: Words("call each to_s to_str to_a to_ary to_h to_hash to_proc to_json as_json coerce succ"),
        module_loaders: Words("const_get constantize safe_constantize load"),
        namespace_readers: Words("send __send__ public_send eval instance_eval class_eval"),
        program_starters: &[("ruby", Words("system spawn exec popen popen3 capture2 capture2e capture3"))],
        preload: |path| {
            let is_helper = matches!(paths::file_name(path), "spec_helper.rb" | "rails_helper.rb" | "test_helper.rb");
            is_helper.then_some(Preload::Folder)
        },
        ..Indirection::NONE
    },
    test_frameworks: &["Minitest", "RSpec", "test-unit"],
    extensions: &["rb", "rake", "gemspec", "ru"],
    file_names: &["Gemfile", "Rakefile", "Guardfile", "Podfile", "Fastfile", "Vagrantfile", "Brewfile"],
    interpreters: &["ruby", "jruby"],
    lower,
    is_manifest: |name| name == runner::GEMFILE || name.ends_with(".gemspec"),
    is_test_file: |path| {
        path.ends_with("_test.rb")
            || path.ends_with("_spec.rb")
            || paths::is_under_any(path, &["test", "tests", "spec"])
    },
    tests_in: |file, _| crate::runner::flagged(file, RUBY.is_test_file(file.path)),
    runner: runner::commands,
    ..Language::BASIC
};

const SEMANTICS: Semantics = Semantics {
    constructors: &[CONSTRUCTOR],
    catch_alls: &["method_missing"],
    root_type: Some("Object"),
    virtual_methods: true,
    dynamic: true,
    named_arguments: true,
    parameters: ParameterStyle::Keywords,
    open_globals: true,
    namespaces: true,
    open_types: true,
    reopened_classes: true,
    ..Semantics::BASIC
};

static FAMILY: Family = Family::new("ruby", SEMANTICS, |files, _| Box::new(Modules::new(files).locating(locate)))
    .with_prelude(&RUBY, include_str!("prelude.txt"));

/// The folders that are usually on the load path.
const LOAD_PATH: [&str; 3] = ["lib", "test", "spec"];

/// `require_relative` gives a path that starts with a dot.
fn locate(modules: &Modules, from: &str, path: &str) -> Imported {
    let file = format!("{}.rb", path.trim_end_matches(".rb"));
    if path.starts_with('.') {
        return modules.beside(from, &file).map_or(Imported::Missing, Imported::Module);
    }
    let files = LOAD_PATH.map(|folder| format!("{folder}/{file}"));
    let own = files.iter().find_map(|file| modules.above(from, file));
    match own.or_else(|| modules.nearest_ending_with(from, &files[0])) {
        Some(module) => Imported::Module(module),
        None if modules.ending_with(&files[0]).next().is_some() => Imported::Missing,
        None => Imported::outside(path),
    }
}

const SPELLING: Spelling = Spelling::reserving(RESERVED).except_for_members();
const RESERVED: &str = "BEGIN END alias and begin break case class def do else elsif end ensure false for if in module next nil not \
     or redo rescue retry return self super then true undef unless until when while yield";

const FORKS: Forks = Forks {
    conditionals: Words("if unless if_modifier unless_modifier conditional"),
    switches: Words("case case_match"),
    arms: Words("elsif when in_clause rescue rescue_modifier"),
    loops: Words("while until for while_modifier until_modifier"),
};

static GRAMMAR: LazyLock<Grammar<Kind, Field>> = LazyLock::new(|| {
    Grammar::new(tree_sitter_ruby::LANGUAGE.into(), &FORKS)
        .with_strings(Words("heredoc_body string_array subshell"), Words(""))
});

mod terms {
    use crate::syntax::terms;

    terms! { Kind:
        Alias ArgumentList Array Assignment Begin Binary Block BlockArgument BlockBody BlockParameter BodyStatement Break
        Call Case CaseMatch Class Conditional Constant DestructuredLeftAssignment DestructuredParameter DoBlock Else
        Elsif Ensure ExpressionReferencePattern For ForwardArgument ForwardParameter Hash HashSplatArgument
        HashSplatParameter HeredocBeginning HeredocBody Identifier If IfModifier InClause InstanceVariable Integer
        KeywordParameter KeywordPattern Lambda LeftAssignmentList MatchPattern Method Module Next Nil OperatorAssignment
        OptionalParameter Pair ParenthesizedStatements Regex Rescue RescueModifier RestAssignment Return ScopeResolution
        Setter SimpleSymbol SingletonClass SingletonMethod SplatArgument SplatParameter String StringArray StringContent
        Super SymbolArray TestPattern Then Unary Undef Unless UnlessModifier Until UntilModifier
        VariableReferencePattern When While WhileModifier
    }
    terms! { Field:
        Alias Alternative Arguments Block Body Condition Consequence Exceptions Guard Handler Key Left Locals Method Name
        Object Operand Operator Parameters Pattern Receiver Right Scope Superclass Value Variable
    }
}
use terms::{Field, Kind};

type Node<'t> = lowering::Node<'t, Ruby>;
type Lowering<'b, 's> = lowering::Lowering<'b, 's, Ruby>;

#[derive(Default)]
struct Ruby {
    context: Context,
    /// The classes and modules that the code is written in, outermost first.
    nesting: Vec<constants::Lexical>,
    parts: FxHashMap<ClassId, classes::Part>,
    /// A scope that binds nothing, from which a name means a global.
    outermost: ScopeId,
    /// A module with no methods, which stands for a `self` that is not known.
    any_object: Option<ClassId>,
}

/// What a block or a body may change for the code inside it.
#[derive(Clone, Default)]
struct Context {
    receiver: Receiver,
    /// The class that `def` and the macros add to.
    definee: Option<ClassId>,
    /// The name of the method that the code is in.
    method: Option<String>,
    is_private: bool,
    /// Methods are the module's own too.
    defines_functions: bool,
    /// The code is the body of a group of examples.
    is_suite: bool,
    /// The class has called test-unit's `data`, whose rows are arguments for its tests.
    has_test_data: bool,
    described_class: Option<ExprId>,
}

/// What `self` is.
#[derive(Clone, Copy, Default, PartialEq)]
enum Receiver {
    #[default]
    Main,
    /// An instance of the class or of a subclass.
    Instance(ClassId),
    Exactly(ClassId),
    Unknown,
}

impl Dialect for Ruby {
    type Kind = Kind;
    type Field = Field;

    const VARIABLES: Spaces = Spaces::VALUE;
    const IMPLICIT_THIS: bool = false;

    fn lower(this: &mut Lowering, node: Node, _: Want) -> ExprId {
        this.expression(node)
    }
}

fn lower(out: &mut Builder) {
    let Some(tree) = GRAMMAR.parse(out.text(), 0, &out.budget) else { return };
    out.adopt(&tree);
    let mut lowering = Lowering::new(out, Place::Namespace);
    lowering.state.outermost = lowering.out.new_scope(None, crate::builder::ScopeKind::Module);
    lowering.in_body(Context::default(), |this| this.visit(tree.root()));
}

/// What a symbol says, or a string with nothing in it but text.
fn literal_name(node: Node<'_>) -> Option<Word<'_>> {
    match node.kind() {
        Kind::SimpleSymbol => Some(Word { text: node.text().get(1..)?, at: node.start() + 1 }),
        Kind::String if node.children().count() == 1 => node.child(Kind::StringContent).map(Node::word),
        _ => None,
    }
}

fn arguments(call: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    call.children_of(Field::Arguments)
}

fn is_constant(node: Node) -> bool {
    matches!(node.kind(), Kind::Constant | Kind::ScopeResolution)
}
