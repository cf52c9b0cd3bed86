//! Valid TypeScript that the grammar does not parse, rewritten without moving a byte.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// The `in` and `out` of `<in out T>`, which mean nothing here.
static VARIANCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|[<,])[ \t]*((?:in )?out|in) [A-Z_$][\w$]*(?: extends| =|[,>]|\r?$)"));
/// A line that starts with type parameters.
static GENERIC_SIGNATURE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[ \t]+<(?:[A-Z_]|const |\r?$)"));

/// Read in pairs, so that an escaped backslash hides no backtick.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\[\\`]"));

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?m-u){text}")).expect("the pattern is valid")
}

pub(super) fn bridged(text: &str) -> Cow<'_, str> {
    let (mut bridged, mut from) = (Cow::Borrowed(text), 0);
    while let Some(marker) = VARIANCE.captures_at(text, from).and_then(|found| found.get(1)) {
        bridged.to_mut().replace_range(marker.range(), &" ".repeat(marker.len()));
        from = marker.end();
    }
    // A template literal type cannot have an escaped backtick.
    for escape in ESCAPE.find_iter(text).filter(|escape| escape.as_str().ends_with('`')) {
        bridged.to_mut().replace_range(escape.range(), "__");
    }
    // With no `;` before it, a call signature is taken for the type arguments of the member above.
    let mut previous = 0;
    for line in GENERIC_SIGNATURE.find_iter(text) {
        if ends_a_member(&text[previous..line.start()]) {
            bridged.to_mut().replace_range(line.start()..=line.start(), ";");
        }
        previous = line.start();
    }
    bridged
}

fn ends_a_member(mut before: &str) -> bool {
    loop {
        before = before.trim_end();
        let (above, line) = before.rsplit_once('\n').unwrap_or(("", before));
        before = match before.strip_suffix("*/").and_then(|inside| inside.rsplit_once("/**")) {
            Some((code, _)) => code,
            None if line.trim_start().starts_with("//") => above,
            None => break,
        };
    }
    let ends_a_type = before.ends_with(|last: char| last.is_alphanumeric() || ">)]}\"'".contains(last));
    ends_a_type && !["=>", " async", " extends", " as", " default"].iter().any(|opener| before.ends_with(opener))
}
