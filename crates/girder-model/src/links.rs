//! What the names in one file mean.
//!
//! Links hold only what can be decided without knowing who else implements or is named something. Overrides
//! ([`Dispatch`]) and candidates by name ([`Guess`]) are stored as questions and expanded when asked, since sites
//! times candidates grows quadratically.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{DefId, Target};

/// Ordered from the most certain, so the certainty of a path is the `max` of its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Certainty {
    Must,
    May,
    Unknown,
    External,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Links {
    /// In source order: every call and import, and the other references that may lead into the project.
    #[serde(with = "crate::distances")]
    pub sites: Vec<Link>,
    /// Shared between sites.
    pub answers: Vec<Answer>,
    pub types: Vec<TypeRecord>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub kind: SiteKind,
    /// Of the name token.
    pub line: u32,
    pub offset: u32,
    /// The innermost definition around the site; none for top-level code.
    pub owner: Option<DefId>,
    /// How many arguments a call passes, unless it spreads some.
    pub arguments: Option<u8>,
    /// A position in [`Links::answers`].
    pub answer: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum SiteKind {
    /// A call, a construction, a decorator, a JSX tag or a macro invocation.
    Call,
    /// Any other use of a value: a callback, a constant, a field, a fixture.
    Value,
    Type,
    /// A module, or one name taken from it.
    Import,
    /// The name of a [stand-in](crate::DefFlags::STAND_IN), which leads to what it stands for.
    Declaration,
}

/// A query reads many thousands, so the usual one needs no allocation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Answer {
    /// The last identifier as written, or an imported module's path.
    pub name: CompactString,
    /// Before expansion. `Must` and `External` become `May` when `dispatches` adds a target.
    pub certainty: Certainty,
    pub rule: Rule,
    /// In the usual build: every feature on, no custom flag set. In code that it leaves out, in any build.
    pub targets: SmallVec<[Target; 2]>,
    /// What the name means instead under other features, flags or platforms.
    pub in_other_builds: Box<[Target]>,
    pub dispatches: Box<[Dispatch]>,
    /// With `Unknown`: which definitions of this name, in the same language family, could be meant too.
    pub guess: Option<Guess>,
}

/// What decided an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
pub enum Rule {
    #[strum(to_string = "scope")]
    Scope,
    #[strum(to_string = "import")]
    Import,
    #[strum(to_string = "path")]
    Path,
    #[strum(to_string = "receiver type")]
    Receiver,
    #[strum(to_string = "outside the project")]
    Outside,
    #[strum(to_string = "receiver has no type")]
    UntypedReceiver,
    #[strum(to_string = "no such member on the receiver's type")]
    MissingMember,
    #[strum(to_string = "name is not bound")]
    Unbound,
    #[strum(to_string = "too many definitions have the name")]
    TooManyNamesakes,
    #[strum(to_string = "calls a value")]
    CalledValue,
    #[strum(to_string = "no overload takes these arguments")]
    NoOverloadFits,
    #[strum(to_string = "imported from a compiler")]
    Compiler,
}

/// Candidates are never [`LOCAL`](crate::DefFlags::LOCAL), unless they are members.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Guess {
    /// Definitions with [`MEMBER`](crate::DefFlags::MEMBER) whose arity admits the call.
    Members,
    /// Definitions without it.
    Free,
    /// Both: the receiver could be a module, or the path could name a type.
    Any,
}

/// A call that other implementations may answer: those filed under `selector` by the matching [`TypeRecord`]s.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Dispatch {
    pub receiver: Receiver,
    pub selector: Selector,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Receiver {
    /// Records that have this among their `supertypes`.
    SubtypeOf(TypeKey),
    /// `structural` records whose `methods` and `promoted` have all of these selectors.
    HavingAll(Vec<Selector>),
}

/// Equal for a method and those that override or implement it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Selector(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TypeKey {
    Project(Target),
    /// Its package and last name, such as `serde.Serialize`.
    Outside(String),
}

/// A class, an interface, an `impl` block or an object literal, and what it contributes to dispatch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TypeRecord {
    /// Where it is written; for one with no name, the definition around it.
    pub def: Option<DefId>,
    /// The type that it describes or extends; none if that has no name.
    pub subject: Option<TypeKey>,
    /// All of them, nearest first. The first `direct` are the ones written.
    pub supertypes: Vec<TypeKey>,
    pub direct: u8,
    /// Its own methods, and inherited ones that answer for another of its supertypes. If `structural`, all.
    pub methods: Vec<(Selector, Target)>,
    /// If `structural`: the methods that it also has, from embedded interfaces and outside types.
    pub promoted: Vec<Selector>,
    /// It implements every interface whose methods it has, without saying so.
    pub structural: bool,
    /// For an interface that is implemented so: the selectors that it takes.
    pub requires: Vec<Selector>,
}
