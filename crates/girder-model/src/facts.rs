//! A file as the resolver sees it: scopes, bindings and small expressions, in no language's syntax.
//!
//! Types and values share one expression language, and every expression evaluates to a type. The annotation `Cart`
//! and the call `Cart()` both give "an instance of `Cart`". Loops, `await` and indexing are lowered to members that
//! the preludes declare, and control flow to [`Expr::Local`], so only sites have positions.

use std::ops::{Index, Range};

use serde::{Deserialize, Serialize};

use crate::{BindingId, ClassId, DefId, DefKey, ExprId, FunctionId, Header, Names, Outline, ScopeId, SiteKind, Sym};

/// All that is taken from a file's text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extracted {
    pub outline: Outline,
    pub header: Header,
    pub facts: Facts,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub names: Names,
    /// The first is the file's own.
    pub scopes: Vec<Scope>,
    pub bindings: Vec<Binding>,
    /// Grouped by scope; within one, ordered by the hash of the name and then as written.
    pub scope_bindings: Vec<BindingId>,
    pub classes: Vec<Class>,
    pub functions: Vec<Function>,
    pub parameters: Vec<Parameter>,
    pub exprs: Vec<Expr>,
    pub expr_lists: Vec<ExprId>,
    pub binding_lists: Vec<BindingId>,
    #[serde(with = "crate::distances")]
    pub sites: Vec<Site>,
    /// By [`DefId`].
    pub def_keys: Vec<DefKey>,
    /// The scope whose names other files see without importing them.
    pub globals: Option<ScopeId>,
    /// What other files find here without importing it, ordered by topic.
    pub published: Vec<Published>,
    /// In order, with no overlap. For search; the resolver does not read them.
    pub regions: Vec<crate::Region>,
    /// For renaming; the resolver does not read them.
    pub echoes: Vec<Echo>,
}

/// A word that a rename must treat with care: it is two names at once, or repeats one without being a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Echo {
    pub offset: u32,
    pub kind: EchoKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EchoKind {
    /// `{ total }` as a value: a key, and the name that fills it.
    KeyAndValue,
    /// `{ total }` as a pattern: a key, and the name that it binds. Spelled out, the key would go at `start`.
    KeyAndBinding { start: u32 },
    /// It has to be the same as the word at this offset, as a closing tag does.
    Repeats(u32),
    /// It means whatever the file's own scope has under that name.
    TopLevel,
}

/// A run of elements in one of the vectors of [`Facts`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct List {
    pub start: u32,
    pub len: u32,
}

impl List {
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    /// The definition that it is in, by which it is recognised after an edit elsewhere in the file.
    pub owner: Option<DefId>,
    /// In `scope_bindings`.
    pub bindings: List,
    /// The [`Scope::bit`] of each name among them, so that most searches that would fail are not made.
    pub sieve: u32,
    pub globs: Vec<Glob>,
    /// For a module whose importers see other names than its own code does.
    pub exports: Option<ScopeId>,
    /// A module's code does not see the names around it.
    pub sealed: bool,
}

impl Scope {
    pub fn bit(name_hash: u64) -> u32 {
        1 << (name_hash % u64::from(u32::BITS))
    }
}

/// An import that does not spell out the names that it binds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Glob {
    pub source: ExprId,
    pub kind: GlobKind,
    /// As for a [`Binding`]: the macro around it, or [`ExprId::NOTHING`] if it is dormant outright.
    pub guard: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GlobKind {
    /// Every public name, which importers of this scope then see too.
    Public,
    /// Every public name, for this scope's own use.
    Private,
    /// Every name of an enclosing module, private ones too.
    Enclosing,
    /// The module itself, under its [`declared_name`](crate::Layout::declared_name).
    DeclaredName,
    /// The members of an implicit receiver, and the extensions that apply to it. Its scope holds nothing else.
    Receiver,
}

bitflags::bitflags! {
    /// Namespaces. A lookup sees the bindings that share one with it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Spaces: u8 {
        const VALUE = 1;
        const TYPE = 1 << 1;
        const FIELD = 1 << 2;
        const METHOD = 1 << 3;
        const MACRO = 1 << 4;
        /// Functions that [extend](Function::extends) a type. With `VALUE`, one that is read and not called.
        const EXTENSION = 1 << 5;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct BindingFlags: u8 {
        /// Its type is written down, so it outranks plain assignments to the same name.
        const DECLARED = 1;
        /// An import or re-export: a use means whatever `value` means. With no value, it hides the name from globs.
        const ALIAS = 1 << 1;
        /// Left out of glob imports.
        const PRIVATE = 1 << 2;
        /// Belongs to the class rather than to its instances.
        const STATIC = 1 << 3;
        /// A type parameter, or a member type left to implementations. `value` is its bound.
        const PARAMETER = 1 << 4;
        /// Absent from the usual build, where it counts only if nothing else has the name.
        const DORMANT = 1 << 5;
        /// Its definition is a function or a property, so a call of the name is a call of that.
        const RUNS = 1 << 6;
        /// Its definition has no body.
        const ABSTRACT = 1 << 7;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub name: Sym,
    pub spaces: Spaces,
    pub flags: BindingFlags,
    pub def: Option<DefId>,
    pub value: ExprId,
    /// What a type parameter stands for when it is not given. For a prototype and its body, an [`Expr::Linkage`].
    pub default: Option<ExprId>,
    /// The macro that it is written inside. If that expands to [`Expr::Nothing`], the binding is dormant.
    pub guard: Option<ExprId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    pub kind: ClassKind,
    pub name: Sym,
    pub def: Option<DefId>,
    /// The definition around it, which stands in for `def` if there is none.
    pub owner: Option<DefId>,
    pub members: ScopeId,
    /// Names; those that turn out not to be type parameters are ignored.
    pub type_parameters: List,
    /// Instances of what it inherits from, embeds or implements.
    pub bases: List,
    /// What an alias stands for, an extension extends, or a named type is made of.
    pub subject: Option<ExprId>,
    /// An instance of the type that this is one part of. All its parts have the members and bases of each.
    pub whole: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClassKind {
    Class,
    /// Calls through it are dispatched.
    Interface,
    /// An object literal or a type with no name. It sees the type parameters around it, and its bases only say
    /// what it implements.
    Anonymous,
    /// A method assigned to an existing object, whose type is its one base.
    Patch,
    Alias,
    Extension,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// For an overload signature, that of the twin with the body, if there is one.
    pub def: Option<DefId>,
    /// Names; those that turn out not to be type parameters are ignored.
    pub type_parameters: List,
    /// In `parameters`.
    pub parameters: List,
    /// The first parameter is the receiver.
    pub takes_receiver: bool,
    /// Set on an overload signature: calls are typed by it, and bound to the twin with the body.
    pub is_overload: bool,
    pub returns: ExprId,
    /// The type that a true result proves of the first argument.
    pub proves: Option<ExprId>,
    /// The type of a receiver that is none of its parameters: an extension's, or one that a closure is given.
    pub extends: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: Sym,
    pub kind: ParameterKind,
    /// As declared; of one element, for a rest parameter.
    pub ty: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParameterKind {
    Required,
    Optional,
    Rest,
    KeywordRest,
}

/// The [`Expr::Keyword`] of a closure that is written after a call, which goes to the last parameter.
pub const TRAILING_ARGUMENT: &str = "@last";
/// As that, among labelled arguments, where it goes to a parameter between those of its neighbours.
pub const TRAILING_CLOSURE: &str = "@between";

/// The field of a class that holds its companion object.
pub const COMPANION: &str = "@companion";

/// The member of a class that holds an instance of the class whose methods it has as a value.
pub const SINGLETON: &str = "@singleton";
/// The members of a class that hold the modules which are searched before it.
pub const PREPENDED: &str = "@prepended";

/// Lists are in `expr_lists` unless said otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Expr {
    Unknown,
    /// Null, or no value at all. It vanishes from unions.
    Nothing,
    /// A value of a built-in type that holds nothing of the project's.
    Plain,
    Text(Sym),
    Name {
        scope: ScopeId,
        name: Sym,
        spaces: Spaces,
    },
    /// The assignments that reach this use of a variable, in `binding_lists`.
    Local {
        bindings: List,
        spaces: Spaces,
    },
    /// A name in the prelude's global scope, whatever shadows it.
    Builtin(Sym),
    Member {
        /// Where it is written, which decides the interfaces that can add members.
        scope: ScopeId,
        base: ExprId,
        name: Sym,
        spaces: Spaces,
    },
    /// A member chosen by a text literal type; failing that, `fallback`.
    Keyed {
        base: ExprId,
        key: ExprId,
        fallback: ExprId,
    },
    Import(Sym),
    Module(ScopeId),
    /// The class as a value.
    Class(ClassId),
    /// A function, a closure or a function type.
    Function(FunctionId),
    Call {
        callee: ExprId,
        arguments: List,
    },
    /// What may be a call, and otherwise gives the callee. Without arguments it is one if the callee names a method,
    /// and with some unless the callee names a value, which they index.
    BareCall(ExprId),
    /// A named argument, or a member type given among type arguments.
    Keyword {
        name: Sym,
        value: ExprId,
    },
    /// An argument that stands for any number of them.
    Spread,
    /// An instance of the type that `of` names.
    Instance {
        of: ExprId,
        arguments: List,
    },
    /// A generic function or class with its type arguments given.
    Specialized {
        generic: ExprId,
        arguments: List,
    },
    /// The type of `0` as a value, which undoes [`Expr::Instance`].
    TypeObject(ExprId),
    /// The receiver inside a class's methods.
    This(ClassId),
    /// That receiver, searched from after the class.
    Super(ClassId),
    /// `value`, searched only for the members of one interface.
    Viewed {
        value: ExprId,
        through: ExprId,
    },
    Union(List),
    Intersection(List),
    Tuple(List),
    /// One element of a tuple.
    Part {
        of: ExprId,
        position: u32,
    },
    /// The first whose type is known.
    FirstKnown(List),
    /// What the first of these names means that leads to a binding, or else what the last does.
    FirstBound(List),
    /// `value`, once it has passed or failed a test for being an instance of `test`.
    Narrowed {
        value: ExprId,
        test: ExprId,
        passed: bool,
    },
    /// A decorated function: `applied` if that is an object of the project's, and otherwise still `original`.
    Decorated {
        applied: ExprId,
        original: ExprId,
    },
    /// The member of `value` with this name if it has one, and otherwise `value` itself, as `await` gives.
    Unwrapped {
        value: ExprId,
        name: Sym,
    },
    /// `value`, with the type arguments that it leaves open taken from `other` if that is of the same class.
    Filled {
        value: ExprId,
        other: ExprId,
    },
    /// `value`, known to be held in some way.
    Held {
        value: ExprId,
        how: Holding,
    },
    /// What a true result of calling `0` proves of its first argument.
    Proved(ExprId),
    /// The type that a call wants for one of its arguments.
    Expected {
        call: ExprId,
        position: u32,
    },
    /// The call `value`, with whatever its arguments leave open filled in from the type that its context wants.
    Hinted {
        value: ExprId,
        expected: ExprId,
    },
    /// `value` as held by a variable that is declared as `declared`, which fills in what the value leaves open.
    Assigned {
        value: ExprId,
        declared: ExprId,
    },
    ParameterOf {
        function: ExprId,
        position: u32,
    },
    /// What a closure of type `function` is given without naming it: its receiver, or else its parameters as one value.
    /// `otherwise` if the type has none.
    Unnamed {
        function: ExprId,
        is_receiver: bool,
        otherwise: ExprId,
    },
    /// What a pattern takes out of `value`: the argument that `constructor` was given, by position or by name.
    Unpacked {
        constructor: ExprId,
        value: ExprId,
        field: Sym,
    },
    /// What ties a prototype to its body, which is bound among the globals as `key`.
    Linkage {
        key: Sym,
        /// The class or namespace that both belong to.
        owner: ExprId,
        /// The types of the parameters as they are written.
        signature: Sym,
    },
}

/// What is known of one value beyond its type. It is lost when the value is stored or returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Holding {
    Unknown,
    /// Of this very class, and no subclass.
    Exact,
    Owned,
    Shared,
    Mutable,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub kind: SiteKind,
    pub name: Sym,
    /// For a call, the whole [`Expr::Call`].
    pub expr: ExprId,
    pub line: u32,
    pub offset: u32,
    pub owner: Option<DefId>,
    /// In code that the usual build leaves out.
    pub is_dormant: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Published {
    pub topic: Topic,
    /// None where the subject is a name.
    pub class: Option<ClassId>,
}

/// A question that is put to the whole project. Different questions may share one: the asker checks the answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Topic(pub u32);

#[derive(Clone, Copy, Debug)]
pub enum Subject {
    /// A top-level name that the rest of the file's package sees.
    PackageName = 1,
    /// A top-level name that every file sees.
    Global,
    /// Extensions of a type with this name.
    ExtensionOf,
    /// Extensions that implement the interface with this name for a type parameter or a type with no name.
    BlanketOf,
    /// Interfaces that have a member with this name.
    InterfaceWith,
    /// The parts of a type with this name.
    PartOf,
    /// Extensions that add a member with this name.
    AddedMember,
    /// A global whose qualified name ends in this one.
    Namesake,
    /// A method with this name, where [members are unchecked](crate::Semantics::unchecked_members).
    Method,
    /// A member that a bare name may mean, through a receiver or an import that is not understood.
    Member,
}

impl Topic {
    pub fn new(subject: Subject, name_hash: u64) -> Self {
        Self((name_hash >> 32) as u32 ^ subject as u32)
    }
}

macro_rules! indexed_by {
    ($($id:ty => $field:ident: $item:ty),* $(,)?) => {$(
        impl Index<$id> for Facts {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    )*};
}

indexed_by! {
    ScopeId => scopes: Scope,
    BindingId => bindings: Binding,
    ClassId => classes: Class,
    FunctionId => functions: Function,
    ExprId => exprs: Expr,
}

impl ExprId {
    /// Every file's first expressions are these.
    pub const UNKNOWN: Self = Self(0);
    pub const NOTHING: Self = Self(1);
    pub const PLAIN: Self = Self(2);
}

impl ScopeId {
    pub const FILE: Self = Self(0);
}
