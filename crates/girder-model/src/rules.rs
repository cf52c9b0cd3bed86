//! How a language plugs into the resolver.

use serde::{Deserialize, Serialize};

use crate::{Facts, FileId, ModuleId};

/// The rules of a family of dialects that can import each other. No edge leaves a family.
pub trait Rules: Sync {
    /// The family's name, such as `python`.
    fn family(&self) -> &'static str;

    fn semantics(&self) -> &Semantics;

    /// Works out the family's modules. `files` are its own and `manifests` everyone's, both ordered by path.
    fn layout(&self, files: &[SourceFile], manifests: &[Manifest]) -> Box<dyn Layout>;

    /// The position of the prelude that describes an outside package. The empty name is the global scope.
    fn prelude_of(&self, package: &str, submodule: &str) -> Option<usize>;

    fn prelude(&self, position: usize) -> Prelude;
}

/// Signatures of one outside package, enough to carry types through it.
#[derive(Clone, Copy)]
pub struct Prelude {
    pub package: &'static str,
    pub facts: &'static Facts,
}

#[derive(Clone, Copy, Debug)]
pub struct SourceFile<'a> {
    pub id: FileId,
    /// Relative to the root, with `/`.
    pub path: &'a str,
    pub header: &'a Header,
}

#[derive(Clone, Copy, Debug)]
pub struct Manifest<'a> {
    pub path: &'a str,
    pub text: &'a str,
}

/// The little of a file's content that decides which module it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// The package that the file says it is in.
    pub package: Option<String>,
    /// The import paths of the files that it declares as its submodules, or whose globals it sees.
    pub submodules: Vec<String>,
    /// It says that the usual build leaves it out.
    pub is_dormant: bool,
    /// The namespaces that it adds names to, each with dots between its parts.
    pub namespaces: Vec<String>,
}

/// What the paths of another checkout's files start with, when they are resolved beside the project's. The project
/// uses their packages, wherever its manifests say that those come from.
pub const LIBRARY_FOLDER: &str = "~library~";

/// The [distance](Layout::distance_to_globals) of globals that may not be loaded at all. A use of one is unknown.
pub const UNPROVEN_DISTANCE: usize = usize::MAX - 1;

/// Where a family's import paths lead.
pub trait Layout: Send + Sync {
    fn import(&self, from: FileId, path: &str) -> Imported;

    /// The files whose top-level names a module offers, ordered by path.
    fn files(&self, module: ModuleId) -> &[FileId];

    /// A module reached as a member of another without being bound in it. In a namespace, it may be a file that
    /// binds that name.
    fn submodule(&self, _module: ModuleId, _name: &str) -> Option<ModuleId> {
        None
    }

    /// The module whose names a file sees without importing them.
    fn package_of(&self, _file: FileId) -> Option<ModuleId> {
        None
    }

    /// The name that a module gives itself, which an import binds unless it chooses another.
    fn declared_name(&self, _module: ModuleId) -> Option<&str> {
        None
    }

    /// Whether the usual build leaves a file out.
    fn is_dormant(&self, _file: FileId) -> bool {
        false
    }

    /// How far off the [`globals`](Facts::globals) of a file are, if they are seen at all. The nearest win.
    fn distance_to_globals(&self, _from: FileId, _of: FileId) -> Option<usize> {
        Some(0)
    }

    /// What a name that no scope binds means, where the names of packages need no import.
    fn implicit_import(&self, _from: FileId, _name: &str) -> Imported {
        Imported::Missing
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Imported {
    Module(ModuleId),
    /// A module written inside another, by the names that lead to it.
    Within(ModuleId, Vec<String>),
    /// A package outside the project, and the last name of the path into it, if the path goes further.
    Outside {
        package: String,
        submodule: String,
    },
    /// The path should lead into the project, and does not.
    Missing,
}

impl Imported {
    pub fn outside(package: &str) -> Self {
        Self::Outside { package: package.to_owned(), submodule: String::new() }
    }
}

/// Where a family's member lookup and calls differ from the others'.
#[derive(Clone, Debug)]
pub struct Semantics {
    pub ancestry: Ancestry,
    /// The members that calling a class runs, and the one that calling an instance runs.
    pub constructors: &'static [&'static str],
    pub call_operator: &'static str,
    /// The members that answer for any that a class lacks.
    pub catch_alls: &'static [&'static str],
    /// The member type through which a lookup goes on when a type lacks a member.
    pub deref_target: Option<&'static str>,
    /// The prelude type that every other inherits from.
    pub root_type: Option<&'static str>,
    /// The prelude types of a text literal and of a tuple.
    pub text_type: &'static str,
    pub tuple_type: Option<&'static str>,
    /// A subclass may override any method. If not, only calls through interfaces are dispatched.
    pub virtual_methods: bool,
    /// Methods of one name add up through inheritance, and a call means the most specific that its arguments fit.
    pub overloading: bool,
    /// Types implement interfaces without saying so.
    pub structural_interfaces: bool,
    /// Members are added to types by blocks elsewhere.
    pub extensions: bool,
    /// Only a type's own package can do that.
    pub extensions_stay_in_package: bool,
    /// Values of any type pass through untyped code, and modules are values. An outside function may then return
    /// an object of the project's without having been given one.
    pub dynamic: bool,
    /// The runtime supplies globals that no prelude can list, so a name that nothing binds is outside the project.
    pub open_globals: bool,
    /// Any file may add names to a namespace. They are [`globals`](Facts::globals), under the namespace's
    /// [`declared_name`](Layout::declared_name), a dot and their own. Equal overloads are then different definitions.
    pub namespaces: bool,
    /// Types have parts, or get members from extensions that are found by the member's name.
    pub open_types: bool,
    /// Extensions are functions in [`Spaces::EXTENSION`](crate::Spaces::EXTENSION) that scopes and imports bring in.
    /// A function that is read and needs no arguments is called, and so is an object's `call_operator`.
    pub scoped_extensions: bool,
    /// With those, a bare name is sought on each [receiver](crate::GlobKind::Receiver) and in each scope until the
    /// arguments fit.
    pub implicit_receivers: bool,
    /// A member with a body overrides an abstract one, even one that is nearer in the lineage.
    pub bodies_win: bool,
    /// Some versions of the language prefer an overload that needs no default argument to a more specific one.
    pub defaults_may_yield: bool,
    /// Another family may add types to its namespaces, so a capitalised name that is not found may be the project's.
    pub shares_namespaces: bool,
    /// Modules are tables. One may be called, and an extension whose subject is a module assigns to its members.
    pub open_modules: bool,
    /// A value of an outside type may be asked for a method that only some subclass has.
    pub unchecked_members: bool,
    /// The names of parameters tell overloads apart, and a method from a property. Unlabelled ones are `_0`, `_1`.
    /// Constructors are methods, and what the project adds to an outside type or module overloads what that has.
    /// An argument that is [text](crate::Expr::Text) names a static member of whatever type is wanted.
    pub labelled_arguments: bool,
    /// A type and its instances see none of each other's members, and a type's own may be overridden.
    pub separate_statics: bool,
    /// A private member is seen only in its own file.
    pub private_to_file: bool,
    /// An extension counts where its file's [globals](Layout::distance_to_globals) are seen, for bare names too.
    pub imported_extensions: bool,
    /// The greatest such distance at which a private global, or a private member of such an extension, is seen.
    pub private_reach: usize,
    /// The branches of an expression, and the arguments of a constructor, may be of any subtype of what is inferred.
    pub widening: bool,
    /// A part of a class may define a method again, and nothing declares a type: a field holds what any related class
    /// assigns, and an override may return anything. A class's own methods are its [`SINGLETON`](crate::SINGLETON)'s.
    pub reopened_classes: bool,
    /// An abstract member does not hide a body that is inherited.
    pub bodies_show_through: bool,
    /// A file is compiled with the text of those that it imports, so their names mean what they do in that file.
    pub textual_imports: bool,
    /// An argument may be converted to any other primitive, or by a constructor of the type that is wanted.
    pub implicit_conversions: bool,
    /// Names are the same in any case.
    pub ignores_case: bool,
    /// A call may name a parameter, also as `name: value`.
    pub named_arguments: bool,
    /// A call of a capitalised name builds a variant, and runs no code.
    pub variant_calls: bool,
    /// An import has a site for the name that it takes, and none for its package.
    pub imports_names_only: bool,
    pub parameters: ParameterStyle,
}

impl Semantics {
    /// Functions and plain classes, with nothing more.
    pub const BASIC: Self = Self {
        ancestry: Ancestry::Linearized,
        constructors: &[],
        call_operator: "@call",
        catch_alls: &[],
        deref_target: None,
        root_type: None,
        text_type: "String",
        tuple_type: None,
        virtual_methods: false,
        overloading: false,
        structural_interfaces: false,
        extensions: false,
        extensions_stay_in_package: false,
        dynamic: false,
        open_globals: false,
        namespaces: false,
        open_types: false,
        scoped_extensions: false,
        implicit_receivers: false,
        bodies_win: false,
        defaults_may_yield: false,
        shares_namespaces: false,
        open_modules: false,
        unchecked_members: false,
        labelled_arguments: false,
        separate_statics: false,
        private_to_file: false,
        imported_extensions: false,
        private_reach: 0,
        widening: false,
        reopened_classes: false,
        bodies_show_through: false,
        textual_imports: false,
        implicit_conversions: false,
        ignores_case: false,
        named_arguments: false,
        variant_calls: false,
        imports_names_only: false,
        parameters: ParameterStyle::Usual,
    };

    pub fn is_same_name(&self, one: &str, other: &str) -> bool {
        one == other || self.ignores_case && one.eq_ignore_ascii_case(other)
    }
}

/// How a header writes a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterStyle {
    /// `name: Type` or `name As Type`. With neither sign, the type comes first if there is overloading.
    Usual,
    /// `Type name`. Optional ones may stand in `[]`, and named ones in `{}`.
    TypeFirst,
    /// With no type: `name:` is passed by name and may have a default, and `&name` takes a block.
    Keywords,
    /// A pattern, with any default after two backslashes.
    Patterns,
}

/// The order in which bases are searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ancestry {
    /// Left to right, each class before its own bases.
    Linearized,
    /// Left to right, each where it is first met.
    DepthFirst,
    /// The shallowest first.
    BreadthFirst,
    /// As the first, with the classes whose code is inherited before those that are only implemented. Among a
    /// class's bases, [`Nothing`](crate::Expr::Nothing) stands between the two.
    CodeFirst,
}
