//! Just enough lexing to take a header or a call's arguments apart, in any of the languages.

use std::iter;

pub(crate) fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

/// The offsets at which `word` stands by itself.
pub fn word_offsets<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    // A `$` may lead to a member, as in `self$total`.
    let joins = |letter: char| is_word_letter(letter) && letter != '$';
    let stands_alone = move |&at: &usize| !text[..at].ends_with(joins) && !text[at + word.len()..].starts_with(joins);
    memchr::memmem::find_iter(text.as_bytes(), word).filter(move |_| !word.is_empty()).filter(stands_alone)
}

/// Words, strings and signs, without comments. Unless `single_quotes`, a `'` is a sign, as in a lifetime.
pub(crate) fn tokens(mut text: &str, single_quotes: bool) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        loop {
            text = text.trim_start();
            let first = text.chars().next()?;
            let comment = [("//", "\n"), ("# ", "\n"), ("/*", "*/")].iter().find(|(open, _)| text.starts_with(open));
            if let Some((_, close)) = comment {
                text = text.split_once(close)?.1;
                continue;
            }
            let length = match first {
                '"' | '`' => string_length(text, first),
                '\'' if single_quotes => string_length(text, first),
                _ if is_word_letter(first) => text.find(|letter| !is_word_letter(letter)).unwrap_or(text.len()),
                _ => ["...", "->", "=>", "<-", "==", "::", "**"]
                    .iter()
                    .find(|sign| text.starts_with(**sign))
                    .map_or(first.len_utf8(), |sign| sign.len()),
            };
            let token;
            (token, text) = text.split_at(length);
            return Some(token);
        }
    })
}

fn string_length(text: &str, quote: char) -> usize {
    let mut is_escaped = true;
    let end = text.find(|letter| {
        let ends = letter == quote && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        ends
    });
    end.map_or(text.len(), |end| end + 1)
}

/// How a token changes the depth of brackets, angle brackets included.
pub(crate) fn nesting(token: &str) -> i32 {
    match token {
        "(" | "[" | "{" | "<" => 1,
        ")" | "]" | "}" | ">" => -1,
        _ => 0,
    }
}

/// The position of the first token outside all brackets that is `wanted`.
pub(crate) fn find_outside(tokens: &[&str], wanted: &str) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|&token| {
        let is_found = depth == 0 && token == wanted;
        depth += nesting(token);
        is_found
    })
}
