//! Comments and the arguments of macros, cut into tokens here and hidden from the parser.
//!
//! The arguments are parsed as code later. tree-sitter would first spend as long again on making a tree of their
//! tokens, and it makes a tree of each comment too.

use girder_model::{Region, RegionKinds, Span};

use super::{Field, GRAMMAR, Kind};
use crate::budget::Budget;
use crate::syntax::{Graft, Tree};

const MAX_NESTING: usize = 64;
/// Of two characters or more, the longest first.
const SIGNS: [&str; 24] = [
    "<<=", ">>=", "...", "..=", "::", "=>", "->", "==", "!=", "<=", ">=", "&&", "||", "..", "<<", ">>", "+=", "-=",
    "*=", "/=", "%=", "^=", "&=", "|=",
];

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Space,
    Comment,
    Text,
    Name,
    /// A word that the grammar has a node for, or a literal that is no string.
    Value,
    /// Punctuation or a keyword.
    Sign,
    Open,
    Close,
    /// What only the grammar can judge.
    Odd,
}

pub(super) fn parse<'s>(text: &'s str, base: u32, budget: &Budget) -> Option<Tree<'s, Kind, Field>> {
    let (mut grafts, mut comments, mut at, mut before) = (Vec::new(), Vec::new(), 0, [Class::Space; 2]);
    budget.spend_on_scanning(text.len()).ok()?;
    while let Some((class, end)) = token(text, at) {
        if class == Class::Comment {
            comments.push(Span { start: base + at as u32, end: base + end as u32 });
        }
        let is_arguments =
            class == Class::Open && before == [Class::Name, Class::Sign] && text[..at].trim_end().ends_with('!');
        at = if is_arguments { group(text, at, base, &mut grafts) } else { end };
        before = if class == Class::Space { before } else { [before[1], class] };
    }
    GRAMMAR.parse_around(text, base, budget, grafts, comments)
}

/// Adds the group that opens at `start`, unless it is odd. Gives how far it was read.
fn group(text: &str, start: usize, base: u32, grafts: &mut Vec<Graft<Kind, Field>>) -> usize {
    let (mut graft, mut open, mut at) = (Graft::default(), Vec::<(u8, usize)>::new(), start);
    while let Some((class, end)) = token(text, at) {
        let span = Span { start: base + at as u32, end: base + end as u32 };
        let first = text.as_bytes()[std::mem::replace(&mut at, end)];
        match class {
            Class::Space => {}
            Class::Comment => graft.regions.push(Region { span, kinds: RegionKinds::COMMENT }),
            Class::Text => {
                graft.regions.push(Region { span, kinds: RegionKinds::STRING_LITERAL });
                graft.leaf(Some(Kind::Other), span);
            }
            Class::Name => graft.leaf(Some(Kind::Identifier), span),
            Class::Value => graft.leaf(Some(Kind::Other), span),
            Class::Sign => graft.leaf(None, span),
            Class::Open if open.len() < MAX_NESTING => {
                open.push((if first == b'(' { b')' } else { first + (b']' - b'[') }, graft.len()));
                graft.leaf(None, span);
            }
            Class::Close if let Some((_, from)) = open.pop_if(|(closer, _)| *closer == first) => {
                graft.leaf(None, span);
                graft.wrap(from, Kind::TokenTree);
                if open.is_empty() {
                    grafts.push(graft);
                    break;
                }
            }
            Class::Open | Class::Close | Class::Odd => break,
        }
    }
    at
}

/// The token at `at`, and its end. One that is never closed is odd, and takes all the rest.
fn token(text: &str, at: usize) -> Option<(Class, usize)> {
    let rest = &text[at..];
    let (class, length) = match rest.as_bytes() {
        [] => return None,
        [first, ..] if first.is_ascii_whitespace() => (Class::Space, Some(rest.len() - rest.trim_ascii_start().len())),
        [b'(' | b'[' | b'{', ..] => (Class::Open, Some(1)),
        [b')' | b']' | b'}', ..] => (Class::Close, Some(1)),
        [b'/', b'/', marker @ ..] => {
            let is_doc = matches!(marker, [b'/' | b'!', ..]) && !marker.starts_with(b"//");
            (Class::Comment, Some(rest.find('\n').map_or(rest.len(), |end| end + usize::from(is_doc))))
        }
        [b'/', b'*', ..] => (Class::Comment, block_comment(rest.as_bytes())),
        [b'"', ..] => (Class::Text, quoted(rest.as_bytes(), 0)),
        [b'b' | b'c', b'"', ..] => (Class::Text, quoted(rest.as_bytes(), 1)),
        [b'b', b'\'', ..] => (Class::Value, quoted(rest.as_bytes(), 1)),
        [b'\'', next, ..] if *next == b'\\' || rest.chars().nth(2) == Some('\'') => {
            (Class::Value, quoted(rest.as_bytes(), 0))
        }
        [b'$' | b'\\' | b'`' | b'~', ..] => (Class::Odd, Some(1)),
        [first, ..] if first.is_ascii_punctuation() && *first != b'_' => {
            let has_more = rest.as_bytes().get(1).is_some_and(|next| b"=<>:.&|".contains(next));
            let sign = SIGNS.iter().find(|sign| has_more && rest.starts_with(**sign));
            (Class::Sign, Some(sign.map_or(1, |sign| sign.len())))
        }
        _ => word(rest),
    };
    Some(length.map_or((Class::Odd, text.len()), |length| (class, at + length)))
}

fn word(rest: &str) -> (Class, Option<usize>) {
    let length = |text: &str| text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len());
    let (word, after) = rest.split_at(length(rest));
    let class = match word {
        "" => return (Class::Odd, rest.chars().next().map(char::len_utf8)),
        "r" | "br" | "cr" if after.starts_with(['"', '#']) => {
            let hashes = &after[..after.len() - after.trim_start_matches('#').len()];
            let Some(inside) = after[hashes.len()..].strip_prefix('"') else {
                return (Class::Name, Some(word.len() + 1 + length(&after[1..])));
            };
            let end = inside.find(&["\"", hashes].concat());
            return (Class::Text, end.map(|end| word.len() + 2 * (hashes.len() + 1) + end));
        }
        "_" | "as" | "async" | "await" | "break" | "const" | "continue" | "default" | "enum" | "fn" | "for" | "gen"
        | "if" | "impl" | "let" | "loop" | "match" | "mod" | "pub" | "return" | "static" | "struct" | "trait"
        | "type" | "union" | "unsafe" | "use" | "where" | "while" => Class::Sign,
        "mut" | "self" | "super" | "crate" | "true" | "false" | "bool" | "str" | "char" | "f32" | "f64" | "u8"
        | "u16" | "u32" | "u64" | "u128" | "usize" | "i8" | "i16" | "i32" | "i64" | "i128" | "isize" => Class::Value,
        _ if word.starts_with(|first: char| first.is_ascii_digit()) => Class::Value,
        _ => Class::Name,
    };
    (class, Some(word.len()))
}

/// The length up to the quote that closes the one at `open`.
fn quoted(bytes: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    loop {
        at += memchr::memchr2(bytes[open], b'\\', bytes.get(at..)?)?;
        if bytes[at] != b'\\' {
            return Some(at + 1);
        }
        at += 2;
    }
}

fn block_comment(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        (at, depth) = match bytes.get(at..at + 2)? {
            b"/*" => (at + 2, depth + 1),
            b"*/" => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    Some(at)
}
