//! The tokens of Python's plainest expressions.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Name,
    Keyword,
    Integer,
    Float,
    /// A string with no hole, and the lengths of what opens and closes it.
    Text(u8, u8),
    Comment,
    /// One character of punctuation.
    Sign(u8),
    /// What only the grammar can judge.
    Odd,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub(super) class: Class,
    pub(super) start: usize,
    pub(super) end: usize,
}

/// The first token from `at` on.
pub(super) fn token(text: &[u8], at: usize) -> Token {
    let rest = text[at..].trim_ascii_start();
    let start = text.len() - rest.len();
    let (class, length) = match rest {
        [] => (Class::End, 0),
        [b'#', ..] => (Class::Comment, memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
        [b'"' | b'\'', ..] => string(rest, 0),
        [b'0'..=b'9', ..] => number(rest),
        [first, ..] if is_in_word(first) => word(rest),
        [first, ..] => (Class::Sign(*first), 1),
    };
    Token { class, start, end: start + length }
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

fn word(rest: &[u8]) -> (Class, usize) {
    let (word, after) = rest.split_at(rest.iter().take_while(|byte| is_in_word(byte)).count());
    let class = match word {
        _ if matches!(after, [b'"' | b'\'', ..]) => return string(rest, word.len()),
        b"False" | b"None" | b"True" | b"and" | b"as" | b"assert" | b"async" | b"await" | b"break" | b"class"
        | b"continue" | b"def" | b"del" | b"elif" | b"else" | b"except" | b"finally" | b"for" | b"from" | b"global"
        | b"if" | b"import" | b"in" | b"is" | b"lambda" | b"nonlocal" | b"not" | b"or" | b"pass" | b"raise"
        | b"return" | b"try" | b"while" | b"with" | b"yield" => Class::Keyword,
        _ if word.is_ascii() => Class::Name,
        _ => Class::Odd,
    };
    (class, word.len())
}

fn number(rest: &[u8]) -> (Class, usize) {
    let written = &rest[..rest.iter().take_while(|byte| is_in_word(byte) || **byte == b'.').count()];
    let mut others = written.iter().filter(|byte| !byte.is_ascii_digit());
    let class = match (others.next(), others.next()) {
        (None, _) => Class::Integer,
        (Some(b'.'), None) => Class::Float,
        _ => Class::Odd,
    };
    (class, written.len())
}

/// One that is never closed is odd, and takes the rest of its line, or with three quotes of the text.
fn string(rest: &[u8], prefix: usize) -> (Class, usize) {
    let quote = rest[prefix];
    let closer = &[quote; 3][..if rest[prefix..].starts_with(&[quote; 3]) { 3 } else { 1 }];
    let mut at = prefix + closer.len();
    while let Some(skipped) = rest.get(at..).and_then(|ahead| memchr::memchr3(quote, b'\\', b'\n', ahead)) {
        at += skipped;
        at += match &rest[at..] {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            [b'\n', ..] if closer.len() == 1 => return (Class::Odd, at),
            ahead if ahead.starts_with(closer) => {
                let is_plain = matches!(&rest[..prefix], b"" | b"r" | b"b" | b"u" | b"rb" | b"br");
                let class = Class::Text((prefix + closer.len()) as u8, closer.len() as u8);
                return (if is_plain { class } else { Class::Odd }, at + closer.len());
            }
            _ => 1,
        };
    }
    (Class::Odd, rest.len())
}
