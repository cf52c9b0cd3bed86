//! Typed indexes.

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A file of the project. It lasts as long as the path does, and its order means nothing.
    FileId,
    /// A position in [`Outline::definitions`](crate::Outline::definitions). An edit shifts it; see [`DefKey`].
    DefId,
    /// A module or package in a [`Layout`](crate::Layout).
    ModuleId,
    /// A string in a file's [`Names`](crate::Names).
    Sym,
    ScopeId,
    BindingId,
    ClassId,
    FunctionId,
    ExprId,
}

/// A definition's identity within its file, derived from its qualified name, so that it survives edits around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DefKey(pub u32);

impl DefKey {
    /// The file itself, as the target of an import or the owner of top-level code.
    pub const FILE: Self = Self(0);
}

/// A definition anywhere in the project, or a whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Target {
    pub file: FileId,
    pub key: DefKey,
}
