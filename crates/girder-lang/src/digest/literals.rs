//! What strings, numbers, counted constants and directives mean, however they are spelt.

use super::hash;
use super::node::Node;
use super::tokens::is_comment;

const DIRECTIVE_STARTS: &[&str] = &["//go:", "//export ", "//line ", "/// <reference", "#!"];
const DIRECTIVE_WORDS: &[&str] = &["@jsx", "@jest-environment", "@vitest-environment"];
/// The comments from here to the end of a Go example are what it must print.
const EXPECTED_OUTPUT: &[&str] = &["// Output:", "// Unordered output:"];

/// What the letters before a string's quote say.
#[derive(Default)]
pub(super) struct Quoting {
    is_raw: bool,
    is_formatted: bool,
    /// Tells bytes and templates from text.
    pub(super) mark: &'static str,
}

impl Quoting {
    pub(super) fn of(string: &str) -> Self {
        let has = |letter| string.bytes().take_while(u8::is_ascii_alphabetic).any(|it| it | 0x20 == letter);
        let mark = [(b'b', "\0b"), (b't', "\0t")].iter().find(|(letter, _)| has(*letter)).map_or("", |(_, mark)| mark);
        Self { is_raw: has(b'r'), is_formatted: has(b'f') || has(b't'), mark }
    }

    /// The text between the quotes, with no escape that depends on which quote it is.
    pub(super) fn content(&self, written: &str) -> String {
        let mut text = written.replace("\r\n", "\n");
        if self.is_formatted {
            text = text.replace("{{", "{").replace("}}", "}");
        }
        if self.is_raw {
            return text.replace('\\', "\\\\");
        }
        let (mut content, mut letters) = (String::with_capacity(text.len()), text.chars());
        while let Some(letter) = letters.next() {
            match (letter == '\\').then(|| letters.next()).flatten() {
                None => content.push(letter),
                Some(quote @ ('"' | '\'')) => content.push(quote),
                Some(escape) => {
                    let digits = [('x', 2), ('u', 4), ('U', 8)].iter().find(|it| it.0 == escape).map_or(0, |it| it.1);
                    let digits = letters.as_str().bytes().take(digits).take_while(u8::is_ascii_hexdigit).count();
                    content.extend(['\\', escape]);
                    content.extend(letters.by_ref().take(digits).map(|digit| digit.to_ascii_lowercase()));
                }
            }
        }
        content
    }
}

/// JSX drops the white space around a line break at either end of a text.
pub(super) fn markup_text(written: &str) -> String {
    let kept = |space: &str| if space.is_empty() || space.contains('\n') { "" } else { " " };
    let words = written.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    if words.is_empty() {
        return kept(written).to_owned();
    }
    let before = &written[..written.len() - written.trim_ascii_start().len()];
    [kept(before), &words, kept(&written[written.trim_ascii_end().len()..])].concat()
}

pub(super) fn number(kind: &str, written: &str) -> Option<String> {
    // A leading zero before a digit may make it octal.
    let is_octal = written.starts_with('0') && written[1..].starts_with(|it: char| it.is_ascii_digit());
    match (kind, written.parse::<f64>()) {
        ("number" | "float", Ok(value)) if !is_octal => Some(format!("{value:?}")),
        ("number" | "float" | "integer" | "int_literal" | "float_literal" | "integer_literal", _) => {
            Some(written.to_ascii_lowercase())
        }
        _ => None,
    }
}

/// Go's constants in one group, which repeat the last value written and may count with `iota`.
#[derive(Default)]
pub(super) struct Counter {
    position: u32,
    value: String,
}

impl Counter {
    /// What a constant takes from its place in the group.
    pub(super) fn next(&mut self, constant: Node, source: &str) -> Option<u64> {
        self.position += 1;
        let own = constant.child_by_field_name("value");
        if let Some(value) = own {
            let start = constant.child_by_field_name("type").unwrap_or(value).start_byte();
            self.value = source.get(start..value.end_byte())?.split_whitespace().collect();
        }
        let position = self.value.contains("iota").then_some(self.position);
        (own.is_none() || position.is_some()).then(|| hash((own.is_none().then_some(&self.value), position)))
    }
}

/// The comments among some siblings that are no mere comments.
pub(super) fn directives<'t>(siblings: &[Node<'t>], source: &str) -> Vec<(Node<'t>, u64)> {
    let written = |node: Node| source.get(node.byte_range()).unwrap_or_default();
    let (mut found, mut is_output) = (Vec::new(), false);
    for comments in siblings.split_inclusive(|&node| !is_comment(node)) {
        // The comments above `import "C"` are C.
        let is_c =
            comments.last().is_some_and(|&it| it.kind() == "import_declaration" && written(it).ends_with("\"C\""));
        for &comment in comments.iter().filter(|&&node| is_comment(node)) {
            let text = written(comment);
            is_output |= EXPECTED_OUTPUT.iter().any(|start| text.starts_with(start));
            let is_directive = DIRECTIVE_STARTS.iter().any(|start| text.starts_with(start))
                || DIRECTIVE_WORDS.iter().any(|word| text.contains(word))
                || (text.starts_with("// +build ") && !source[..comment.start_byte()].contains("//go:build "));
            if is_c || is_output || is_directive {
                found.push((comment, hash(text.split_whitespace().collect::<Vec<_>>())));
            }
        }
    }
    found
}
