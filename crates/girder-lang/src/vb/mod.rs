//! Visual Basic .NET.
//!
//! It is lowered straight from its tokens, since the one grammar there is has no `(Of T)`, `Handles`, nested types or
//! queries. A generic type is bound with the number of its parameters, as in ``List`1``. A value of type `Object` is
//! bound late, and so has no type here.
//!
//! # Known gaps
//!
//! - A project's root namespace is not a part of its names. The types of a project that it refers to are seen without
//!   an import, and a name that is qualified by the root of that project is unknown.
//! - Imports that the project file makes are not followed, so the names that they bring in are unknown.
//! - A member that a class inherits from a library does not hide a module's member of that name.
//! - A method that lacks `Overloads` does not hide the inherited ones that have other parameters.
//! - A member of what a library gives, or of a field that a tool generates, is taken to be outside the project.
//! - Both branches of an `#If` are read.

mod cursor;
mod declarations;
mod expressions;
mod members;
mod projects;
mod queries;
mod statements;
#[cfg(test)]
mod tests;
mod tokens;
mod types;

use girder_model::{ExprId, ScopeId, Semantics};
use rustc_hash::FxHashSet;

use self::tokens::Token;
use crate::builder::{Builder, Want};
use crate::family::Family;
use crate::lowering::{self, CONSTRUCTOR, Dialect, Place};
use crate::syntax::NoTerm;
use crate::{Depth, Indirection, Language, Spelling, Words, dotnet};

pub(crate) static DIALECTS: &[&Language] = &[&VB];

static VB: Language = Language {
    name: "vbnet",
    depth: Depth::Scoped,
    spelling: &SPELLING,
    rules: &FAMILY,
    indirection: &Indirection {
        module_loaders: Words("CreateInstance GetTypes"),
        namespace_readers: Words("CallByName"),
        program_starters: &[("Process", Words("Start"))],
        calls_into: Words("csharp fsharp"),
        ..Indirection::NONE
    },
    test_frameworks: dotnet::TEST_FRAMEWORKS,
    extensions: &["vb"],
    lower,
    is_manifest: dotnet::is_project,
    is_test_file: dotnet::is_test_file,
    runner: dotnet::commands,
    ..Language::BASIC
};

const SEMANTICS: Semantics = Semantics {
    constructors: &[CONSTRUCTOR],
    root_type: Some("object"),
    text_type: "string",
    virtual_methods: true,
    overloading: true,
    named_arguments: true,
    ignores_case: true,
    open_globals: true,
    namespaces: true,
    open_types: true,
    ..Semantics::BASIC
};

static FAMILY: Family =
    Family::new("vbnet", SEMANTICS, |files, manifests| Box::new(projects::Projects::new(files, manifests)))
        .with_prelude(&VB, include_str!("prelude.txt"));

type Lowering<'b, 's, 't> = lowering::Lowering<'b, 's, Vb<'t>>;

#[derive(Default)]
struct Vb<'t> {
    /// The last is the end of the text.
    tokens: &'t [Token<'t>],
    position: usize,
    depth: usize,
    /// The scope of the file's imports, which the names of every namespace around the code hide.
    imports: ScopeId,
    /// The members being read are a module's, so its namespace has them too.
    in_module: bool,
    /// What a leading dot refers to.
    subject: ExprId,
    /// The variables that hold something to call. Brackets after any other are an index.
    callbacks: FxHashSet<&'t str>,
}

impl Dialect for Vb<'_> {
    type Kind = NoTerm;
    type Field = NoTerm;

    const IGNORES_CASE: bool = true;

    fn lower(_: &mut lowering::Lowering<Self>, _: lowering::Node<Self>, _: Want) -> ExprId {
        unreachable!("there is no tree")
    }
}

fn lower(out: &mut Builder) {
    let (text, folded) = (out.text(), out.text().to_ascii_lowercase());
    let lexed = tokens::lex(text, &folded, &out.budget);
    lexed.regions.iter().for_each(|&region| out.add_region(region));
    out.set_tokens(lexed.tokens.iter().filter_map(Token::for_digest).chain(lexed.directives));
    lexed.broken.iter().for_each(|&offset| out.mark_broken(offset));
    let mut lowering = Lowering::new(out, Place::Namespace);
    lowering.state.tokens = &lexed.tokens;
    lowering.compilation_unit();
}

const SPELLING: Spelling = Spelling::reserving(RESERVED);
const RESERVED: &str = "And As Boolean ByRef ByVal Call Case Catch Class Const Continue Date Default Dim Do Each Else End Enum Error \
     Event Exit False For Function Get Handles If Implements Imports In Inherits Integer Interface Is Loop Me \
     Module Namespace New Next Not Nothing Object Of On Option Or Private Property Public Return Select Set \
     Shared Step Stop String Structure Sub Then Throw To True Try Using When While With";
