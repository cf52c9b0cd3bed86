//! A text with only its code left to read, at the same offsets.

use girder_model::{Region, RegionKinds};

/// What each byte of a string becomes.
pub(crate) const STRING: u8 = b'"';

/// Comments become spaces, and keep their line breaks.
pub(crate) fn masked(text: &str, regions: &[Region]) -> String {
    let mut code = text.as_bytes().to_vec();
    let mut is_in_docstring = false;
    for Region { span, kinds } in regions {
        let Some(written) = text.get(span.range()) else { continue };
        // The code that a doc fences is a region of its own.
        if !written.starts_with("```") {
            is_in_docstring = written.trim_start_matches(char::is_alphabetic).starts_with(['"', '\'']);
        }
        let is_string =
            kinds.contains(RegionKinds::STRING_LITERAL) || kinds.contains(RegionKinds::DOC_COMMENT) && is_in_docstring;
        for byte in code[span.range()].iter_mut().filter(|byte| is_string || **byte != b'\n') {
            *byte = if is_string { STRING } else { b' ' };
        }
    }
    String::from_utf8(code).expect("whole characters were replaced")
}
