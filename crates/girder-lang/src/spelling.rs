//! What an edit or a rename has to know of a language, beyond its grammar.

use girder_model::Region;

use crate::Words;

/// The parsers take most reserved words for names wherever a name fits, so they cannot be asked.
pub struct Spelling {
    pub reserved: Words,
    /// A reserved word may still follow a dot.
    pub members_may_be_reserved: bool,
    /// A file must be called after the type that it declares.
    pub names_file_after_type: bool,
    /// The lines whose indentation is an error that the parser lets pass.
    pub misindented_lines: fn(&str, &[Region]) -> Vec<u32>,
}

impl Spelling {
    pub(crate) const fn reserving(words: &'static str) -> Self {
        Self {
            reserved: Words(words),
            members_may_be_reserved: false,
            names_file_after_type: false,
            misindented_lines: |_, _| Vec::new(),
        }
    }

    pub(crate) const fn except_for_members(self) -> Self {
        Self { members_may_be_reserved: true, ..self }
    }
}
