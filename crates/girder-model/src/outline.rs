//! The definitions of a file, as answers show them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{DefId, DefKey};

/// A range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, offset: u32) -> bool {
        self.start <= offset && offset < self.end
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// Ordered by where they start; a parent comes before its children.
    pub definitions: Vec<Definition>,
    pub lines: u32,
    /// The first lines of the regions that did not parse or were nested too deeply.
    pub broken_lines: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// As written: `make_response`, or a test's title without quotes.
    pub name: String,
    /// Unique in the file: `Flask.make_response`, `parse~2`, `"cart"."adds 1.5"`.
    pub qualified: String,
    pub key: DefKey,
    pub kind: DefKind,
    pub flags: DefFlags,
    /// The definition that encloses this one in the text. A Go method has none.
    pub parent: Option<DefId>,
    /// Of the name token.
    pub line: u32,
    pub name_offset: u32,
    /// The lines of `span`.
    pub first_line: u32,
    pub end_line: u32,
    /// All of it, with the doc comment, attributes and decorators before it.
    pub span: Span,
    /// The header up to the body. It may run over several lines; for a variable it includes the value.
    pub signature: Span,
    /// The doc comment or docstring with its markers; empty if there is none.
    pub doc: Span,
    /// How many arguments a call through a receiver may pass, where the language enforces that.
    pub arity: Option<Arity>,
    /// All zero unless its kind [has one](DefKind::has_complexity).
    pub complexity: Complexity,
}

/// Counts over a body, with the closures and functions inside it. Each stops at its type's maximum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Complexity {
    /// Each `if`, conditional expression, arm of a switch or a match, and exception handler.
    pub decisions: u16,
    pub loops: u16,
    /// How deep its conditionals, switches and loops nest.
    pub nesting: u8,
    /// Without the receiver.
    pub parameters: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arity {
    pub min: u8,
    /// `u8::MAX` stands for any number.
    pub max: u8,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display, strum::EnumString, strum::EnumIter,
)]
#[strum(serialize_all = "snake_case")]
pub enum DefKind {
    Function,
    Method,
    Constructor,
    /// A getter or setter: reading the member runs it.
    Property,
    Macro,
    Class,
    Struct,
    Enum,
    Interface,
    Trait,
    Alias,
    /// A block that adds members to a type. Its name is its header: `impl Display for Cart`.
    Impl,
    Module,
    Constant,
    Variable,
    Field,
    Variant,
    /// A test that is a call with a title. One written as a function is a function with [`DefFlags::TEST`].
    Test,
    /// A titled group of tests.
    Suite,
    /// A heading and what stands under it, or a notebook's cell.
    Section,
    /// An entry of a data file.
    Key,
    /// A style rule, or an at-rule.
    Rule,
    /// Of a markup language.
    Element,
    /// Of a database: also a view.
    Table,
}

impl DefKind {
    pub fn is_function(self) -> bool {
        matches!(self, Self::Function | Self::Method | Self::Constructor | Self::Property | Self::Macro)
    }

    pub fn has_complexity(self) -> bool {
        self.is_function() || self == Self::Test
    }

    /// Whether it is a part of a text rather than something that code declares.
    pub fn is_part(self) -> bool {
        matches!(self, Self::Section | Self::Key | Self::Rule | Self::Element | Self::Table)
    }

    pub fn is_type(self) -> bool {
        matches!(self, Self::Class | Self::Struct | Self::Enum | Self::Interface | Self::Trait | Self::Alias)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct DefFlags: u16 {
        /// A runner would take it for a test. Some runners also need the file to be named as a test file.
        const TEST = 1;
        /// Compiled for tests only, as under `#[cfg(test)]`.
        const TEST_ONLY = 1 << 1;
        /// Reached through a type or an object, so a call on an untyped receiver could mean it.
        const MEMBER = 1 << 2;
        /// Inside a function.
        const LOCAL = 1 << 3;
        /// Has no body: an interface's member or an abstract method.
        const ABSTRACT = 1 << 4;
        /// One overload signature of a function whose body is a twin of it.
        const OVERLOAD = 1 << 5;
        /// Visible outside its module.
        const EXPORTED = 1 << 6;
        /// Has a decorator or attribute that may register it somewhere.
        const DECORATED = 1 << 7;
        /// The language or its runtime calls it with no call written: `main`, `__eq__`, `init`, a set-up method.
        const IMPLICIT = 1 << 8;
        /// A prototype, or one part of a class that is written in several. Uses of its name may lead to another.
        const STAND_IN = 1 << 9;
        /// A test or suite that runs once for each row of a table, which fills in its title.
        const TABLE = 1 << 13;
        /// A test or suite whose title, when it runs, is not its name here.
        const COMPUTED_NAME = 1 << 14;
        /// A test or suite inside a function that is not a suite's own.
        const WRAPPED = 1 << 15;
    }
}

/// A part of a file that is not plain code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    pub span: Span,
    pub kinds: RegionKinds,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct RegionKinds: u8 {
        const COMMENT = 1;
        /// A docstring too. It is neither a comment nor a string.
        const DOC_COMMENT = 1 << 1;
        const STRING_LITERAL = 1 << 2;
        /// Code inside one of the others.
        const EMBEDDED = 1 << 3;
        /// What a run of the code left in the file. It is neither indexed nor searched.
        const OUTPUT = 1 << 4;
    }
}
